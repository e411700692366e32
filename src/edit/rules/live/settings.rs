//! The layer properties that make a tile layer live.

use crate::{
    edit::Region,
    model::{CellPos, FileRef, Layer, LayerKey, Map, Value, limits},
};

pub const RULES_PROPERTY: &str = "live-rules";
const SEED_PROPERTY: &str = "live-seed";
const OVERRIDES_PROPERTY: &str = "live-overrides";
const CHECKSUM_PROPERTY: &str = "live-checksum";

#[derive(Clone, Debug, PartialEq)]
pub struct LiveSettings {
    /// A rule map or a `rules.txt`.
    pub rules: FileRef,
    pub seed: i64,
    /// Manually painted cells, which the rules do not overwrite.
    pub overrides: Region,
    /// The checksum of the cells that the rules wrote. It distinguishes manual painting in another editor from stale
    /// output.
    pub(super) checksum: u32,
}

pub fn is_live(layer: &Layer) -> bool {
    layer.tiles().is_some() && layer.properties.get(RULES_PROPERTY).is_some()
}

pub(super) fn rules_file(layer: &Layer) -> Option<&FileRef> {
    match layer.properties.value(RULES_PROPERTY)? {
        Value::File(file) if is_live(layer) && !file.is_empty() => Some(file),
        _ => None,
    }
}

/// `3,7` is one cell and `3..5,7` three in a row.
fn parse_run(token: &str) -> Option<(i32, std::ops::Range<i32>)> {
    let parse_coordinate = |text: &str| {
        text.parse()
            .ok()
            .filter(|coordinate| (-limits::MAX_CELL_COORDINATE..=limits::MAX_CELL_COORDINATE).contains(coordinate))
    };
    let (columns, row) = token.split_once(',')?;
    let (first, last) = columns.split_once("..").unwrap_or((columns, columns));
    let run = parse_coordinate(first)?..parse_coordinate(last)? + 1;
    (1..=limits::MAX_MAP_SIDE as usize).contains(&run.len()).then_some((parse_coordinate(row)?, run))
}

fn serialize_overrides(overrides: &Region) -> String {
    let tokens = overrides.runs().map(|(y, run)| match run.len() {
        1 => format!("{},{y}", run.start),
        _ => format!("{}..{},{y}", run.start, run.end - 1),
    });
    tokens.collect::<Vec<_>>().join(" ")
}

/// An invalid property of a live layer.
#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("its property {RULES_PROPERTY} must be of type file, and name a rule map or a rules.txt")]
    Rules,
    #[error("its property {SEED_PROPERTY}, {0:?}, is not an integer")]
    Seed(String),
    #[error("{0:?} in its property {OVERRIDES_PROPERTY} is not x,y or x..x,y")]
    Override(String),
}

impl LiveSettings {
    pub fn new(rules: FileRef, seed: i64) -> Self {
        Self { rules, seed, overrides: Region::default(), checksum: 0 }
    }

    /// `None` for a layer that is not live; an error for an invalid property.
    pub fn from_layer(layer: &Layer) -> Result<Option<Self>, SettingsError> {
        let text = |name| layer.properties.value(name).map(|value| value.text("".as_ref())).unwrap_or_default();
        let rules = match rules_file(layer) {
            _ if !is_live(layer) => return Ok(None),
            Some(file) => file.clone(),
            _ => return Err(SettingsError::Rules),
        };
        let seed = match text(SEED_PROPERTY).trim() {
            "" => 0,
            seed => seed.parse().map_err(|_| SettingsError::Seed(seed.into()))?,
        };
        let parse_token = |token: &str| parse_run(token).ok_or_else(|| SettingsError::Override(token.into()));
        let overrides = text(OVERRIDES_PROPERTY);
        let overrides = overrides.split_whitespace().map(parse_token).collect::<Result<_, _>>()?;
        Ok(Some(Self {
            rules,
            seed,
            overrides,
            checksum: u32::from_str_radix(&text(CHECKSUM_PROPERTY), 16).unwrap_or(0),
        }))
    }

    pub fn write_to(&self, layer: &mut Layer) {
        let properties = &mut layer.properties;
        properties.set(RULES_PROPERTY, Value::File(Box::new(self.rules.clone())));
        properties.set(SEED_PROPERTY, Value::Int(self.seed));
        properties.set(CHECKSUM_PROPERTY, Value::String(format!("{:08x}", self.checksum)));
        if self.overrides.is_empty() {
            properties.remove(OVERRIDES_PROPERTY);
        } else {
            properties.set(OVERRIDES_PROPERTY, Value::String(serialize_overrides(&self.overrides)));
        }
    }

    /// Makes the layer an ordinary one that keeps its tiles.
    pub fn remove_from(layer: &mut Layer) {
        for name in [RULES_PROPERTY, SEED_PROPERTY, OVERRIDES_PROPERTY, CHECKSUM_PROPERTY] {
            layer.properties.remove(name);
        }
    }

    /// Does nothing to a layer that is not live.
    pub fn edit(map: &mut Map, layer: LayerKey, edit: impl FnOnce(&mut Self)) {
        if let Some(mut settings) = map.layer(layer).and_then(|layer| Self::from_layer(layer).ok()?)
            && let Some(layer) = map.layer_mut(layer)
        {
            edit(&mut settings);
            settings.write_to(layer);
        }
    }
}

/// Removes the overrides in `area`, or all of them for `None`. `update` then regenerates those cells.
pub fn clear_overrides(map: &mut Map, layer: LayerKey, area: Option<&Region>) {
    LiveSettings::edit(map, layer, |settings| {
        settings.overrides = area.map(|area| settings.overrides.difference(area)).unwrap_or_default();
    });
}

/// Applies `map_position` to each override, for edits that move a layer's cells. A result of `None` removes the
/// override.
pub fn move_overrides(map: &mut Map, layer: LayerKey, map_position: impl Fn(CellPos) -> Option<CellPos>) {
    LiveSettings::edit(map, layer, |settings| {
        settings.overrides = settings.overrides.cells().filter_map(map_position).collect()
    });
}
