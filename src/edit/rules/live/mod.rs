//! Live layers: ordinary tile layers whose cells are generated from a source layer, rules and a seed.

mod plan;
mod reconcile;
mod settings;

use std::{path::Path, sync::Arc};

pub use reconcile::{ReconcileReport, adjust_checksums, reconcile};
pub use settings::{LiveSettings, RULES_PROPERTY, SettingsError, clear_overrides, is_live, move_overrides};

use self::plan::UpdatePlan;
use super::{
    RuleLibrary, RuleMap,
    automap::find_changed_cells,
    search::{find_layer_by_name, partition_into_blocks},
};
use crate::{
    edit::Region,
    formats::FileError,
    model::{CellRect, Layer, LayerKey, Map},
};

/// The reason that a live layer was not updated.
#[derive(Debug, thiserror::Error)]
#[error("live layer {name:?} is not updated: {cause}")]
pub struct LiveLayerError {
    pub layer: LayerKey,
    pub name: String,
    pub cause: FileError,
}

/// The inputs for loading a map's live rules.
pub struct LiveContext<'a> {
    pub library: &'a mut RuleLibrary,
    /// The map's own file, for the filters in a `rules.txt` and for messages.
    pub map_path: &'a Path,
}

/// Calls `visit` on each live layer from the bottom up, so that each reads the updated layers below it.
fn for_each_live_layer(
    map: &mut Map,
    context: &mut LiveContext,
    mut visit: impl FnMut(&mut Map, &UpdatePlan),
) -> Vec<LiveLayerError> {
    let live_layers: Vec<_> = map.all_layers().filter(|layer| is_live(layer)).cloned().collect();
    let errors = live_layers.iter().filter_map(|layer| match UpdatePlan::new(map, layer, context) {
        Ok(plan) => {
            visit(map, &plan);
            None
        }
        Err(cause) => Some(LiveLayerError { layer: layer.key, name: layer.name.clone(), cause }),
    });
    errors.collect()
}

/// The rule maps of those `layers` that are live, each once. Rules that cannot be loaded are left out.
pub fn load_rule_maps<'a>(
    layers: impl IntoIterator<Item = &'a Arc<Layer>>,
    context: &mut LiveContext,
) -> Vec<Arc<RuleMap>> {
    let paths = layers.into_iter().filter_map(|layer| settings::rules_file(layer));
    let rule_maps =
        paths.flat_map(|file| context.library.load_rules(file.path(), context.map_path).unwrap_or_default());
    let mut seen = rustc_hash::FxHashSet::default();
    rule_maps.filter(|rules| seen.insert(Arc::as_ptr(rules))).collect()
}

/// Returns the error of each live layer that cannot be updated.
pub fn collect_errors(map: &Map, context: &mut LiveContext) -> Vec<LiveLayerError> {
    for_each_live_layer(&mut map.clone(), context, |_, _| {})
}

/// The names of the layers that a live layer's rules read.
pub fn list_source_layers(map: &Map, layer: LayerKey, context: &mut LiveContext) -> Vec<String> {
    let plan = map.layer(layer).and_then(|layer| UpdatePlan::new(map, layer, context).ok());
    plan.map(|plan| plan.sources).unwrap_or_default()
}

/// Recomputes every live layer completely. Only recorded overrides are preserved.
pub fn recompute(map: &mut Map, context: &mut LiveContext) -> Vec<LiveLayerError> {
    for_each_live_layer(map, context, |map, plan| plan.recompute(map))
}

/// Updates the live layers after an edit that turned `before` into `map`. The cost is proportional to the size of the
/// edit. Cells painted on a live layer become overrides.
pub fn update(before: &Map, map: &mut Map, context: &mut LiveContext) -> Vec<LiveLayerError> {
    // Such an edit is followed by a full recompute, which preserves only the recorded overrides.
    if !has_same_layers(before, map) {
        for_each_live_layer(map, context, |map, plan| {
            if let Some(painted) = find_painted_cells(before, map, plan) {
                LiveSettings::edit(map, plan.layer, |settings| settings.overrides = settings.overrides.union(&painted));
            }
        });
    }
    for_each_live_layer(map, context, |map, plan| {
        if update_layer(before, map, plan).is_none() {
            plan.recompute(map);
        }
    })
}

fn has_same_layers(before: &Map, map: &Map) -> bool {
    before.all_layers().map(|layer| (layer.key, &layer.name)).eq(map.all_layers().map(|layer| (layer.key, &layer.name)))
}

/// Whether cell positions and gids mean the same in both maps.
fn are_cells_comparable(before: &Map, map: &Map) -> bool {
    before.grid == map.grid
        && before.tilesets.iter().all(|old| map.tileset(old.key).is_some_and(|new| new.first_gid == old.first_gid))
}

/// Returns `None` for an edit that also changes a source layer, such as erasing on all layers: that is not manual
/// painting.
fn find_painted_cells(before: &Map, map: &Map, plan: &UpdatePlan) -> Option<Region> {
    are_cells_comparable(before, map).then_some(())?;
    for name in &plan.sources {
        let (old, new) =
            (find_layer_by_name(before, name, false)?.tiles()?, find_layer_by_name(map, name, false)?.tiles()?);
        old.cells.changed_rects(&new.cells).next().is_none().then_some(())?;
    }
    let (old, new) = (before.layer(plan.layer)?.tiles()?, map.layer(plan.layer)?.tiles()?);
    Some(find_changed_cells(&old.cells, &new.cells)).filter(|painted| !painted.is_empty())
}

/// Returns `None` if anything other than cells changed.
fn update_layer(before: &Map, map: &mut Map, plan: &UpdatePlan) -> Option<()> {
    let old_layer = before.layer(plan.layer)?;
    let (old, old_cells) = (LiveSettings::from_layer(old_layer).ok()??, &old_layer.tiles()?.cells);

    let has_same_rules = old.rules.path() == plan.settings.rules.path() && old.seed == plan.settings.seed;
    (has_same_rules && are_cells_comparable(before, map) && has_same_layers(before, map)).then_some(())?;

    let mut dirty: Vec<CellRect> = Vec::new();
    for name in &plan.sources {
        let (old, new) =
            (find_layer_by_name(before, name, false)?.tiles()?, find_layer_by_name(map, name, false)?.tiles()?);
        dirty.extend(old.cells.changed_rects(&new.cells).flat_map(|changed| plan.find_affected_areas(changed, map)));
    }
    let mut settings = plan.settings.clone();
    let cells = &map.layer(plan.layer)?.tiles()?.cells;
    if let Some(painted) = find_painted_cells(before, map, plan) {
        settings.overrides = settings.overrides.union(&painted);
    }
    dirty.extend(old_cells.changed_rects(cells));
    dirty.extend(
        iter_row_rects(&old.overrides.difference(&settings.overrides))
            .chain(iter_row_rects(&settings.overrides.difference(&old.overrides))),
    );
    if dirty.is_empty() {
        return Some(());
    }
    let dirty = partition_into_blocks(dirty);
    let cells = plan.generate(map, &dirty, &settings.overrides);
    let removed_checksum = reconcile::compute_checksum(before, old_cells, &dirty, &old.overrides);
    let added_checksum = reconcile::compute_checksum(map, &cells, &dirty, &settings.overrides);
    settings.checksum = old.checksum.wrapping_sub(removed_checksum).wrapping_add(added_checksum);
    plan.store(map, cells, &settings);
    Some(())
}

fn iter_row_rects(region: &Region) -> impl Iterator<Item = CellRect> {
    region.runs().map(|(y, run)| CellRect::new((run.start, y).into(), (run.end, y + 1).into()))
}
