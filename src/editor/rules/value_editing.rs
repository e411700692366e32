//! Adds, renames and shares values. Edits go to the rule maps' documents, and every open map is updated.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::live_layer_cache;
use crate::{
    edit::{
        Stamp,
        rules::{
            RuleMap, live,
            values::{self, Merge, MergeError, Mismatch, MismatchKind, Resolution, SharedValues, ValueDefinition},
        },
    },
    editor::{Editor, Prompt, UndoMode},
    formats::{self, Loader},
    model::{CellPos, Map, MapTileset, TileId},
};

/// The current map, the rule maps of its live layers, and the values that the Rules panel shows.
struct ValueContext {
    map: Arc<Map>,
    rule_maps: Vec<Arc<RuleMap>>,
    shared: SharedValues,
}

/// Selects the tileset of values that the rules of the current live layer use.
pub(super) fn select_value_tileset(editor: &mut Editor) {
    let (Some(key), Some(map)) = (editor.current_live_layer(), editor.map().cloned()) else { return };
    let rule_maps = editor.with_live_rules(|context| live::load_rule_maps(map.layer(key), context));
    editor.rules.value_tileset = SharedValues::from_rule_maps(&map, &rule_maps).first().map(|shared| shared.local.key);
}

impl Editor {
    /// The current map's tileset of values for the current live layer.
    pub fn value_tileset(&self) -> Option<&MapTileset> {
        let map = self.map()?;
        self.rules.value_tileset.and_then(|key| map.tileset(key)).or_else(|| values::find_value_tileset(map))
    }

    fn build_value_context(&mut self) -> Option<ValueContext> {
        select_value_tileset(self);
        let map = Arc::clone(self.map()?);
        let rule_maps = self.with_live_rules(|context| live::load_rule_maps(map.all_layers(), context));
        let local = self.value_tileset()?;
        let shared =
            SharedValues::from_rule_maps(&map, &rule_maps).into_iter().find(|shared| shared.local.key == local.key);
        Some(ValueContext { shared: shared.unwrap_or_else(|| SharedValues::without_rules(local)), map, rule_maps })
    }

    /// The values of the current map that Share Values would merge into its rules.
    pub fn list_pending_values(&mut self) -> Vec<Mismatch> {
        let context = self.build_value_context().filter(|context| context.defining_tilesets().next().is_some());
        context.into_iter().flat_map(|context| context.shared.mismatches()).filter(Mismatch::is_pending).collect()
    }

    /// Makes `value` the stamp, and selects the layer that it is painted on.
    pub fn paint_with_value(&mut self, value: TileId) {
        select_value_tileset(self);
        let Some(map_tileset) = self.value_tileset().cloned() else { return };
        let source = self.describe_live_layer().and_then(|live| live.source);
        self.brush.set_stamp(Stamp::from_tiles(&map_tileset, [(CellPos::zero(), value)]));
        self.update_selection(|_, selection| source.into_iter().for_each(|source| selection.select_layers([source])));
        self.select_painting_tool();
    }

    pub fn add_value(&mut self) {
        let Some(context) = self.build_value_context() else { return };
        let Some(tile) = context.shared.free_tiles(&context.map, &context.rule_maps).next() else {
            return self.warn("Every colour of the Values tileset is in use. Any other tile can serve as a value too.");
        };
        let value = ValueDefinition::generate(format!("Value {}", tile.0 + 1));
        self.store_value(&context, UndoMode::Step("Add Value"), tile, &value);
        self.paint_with_value(tile);
    }

    pub fn rename_value(&mut self, tile: TileId, name: &str) {
        let Some(context) = self.build_value_context().filter(|_| !name.trim().is_empty()) else { return };
        let (undo_mode, local) = (UndoMode::gesture("rename-value", "Rename Value"), &context.shared.local);
        if self.list_pending_values().iter().any(|mismatch| mismatch.tile == tile) {
            self.edit_tileset(local.key, undo_mode, |tileset| {
                tileset.edit_tile(tile, |tile| name.clone_into(&mut tile.class))
            });
        } else if let Some(value) = ValueDefinition::read(&local.tileset, tile) {
            self.store_value(&context, undo_mode, tile, &value.with_name(name));
        }
    }

    fn store_value(&mut self, context: &ValueContext, undo_mode: UndoMode, tile: TileId, value: &ValueDefinition) {
        let local = &context.shared.local;
        if local.file.is_some() || context.defining_tilesets().next().is_none() {
            self.edit_tileset(local.key, undo_mode, |tileset| value.write(tileset, tile));
        } else {
            self.write_to_rules(context, undo_mode, &[(tile, value)]);
        }
        live_layer_cache::update_live_layers(self);
    }

    /// Returns `None` if a file cannot be opened, and then changes nothing.
    fn write_to_rules(
        &mut self,
        context: &ValueContext,
        undo_mode: UndoMode,
        values: &[(TileId, &ValueDefinition)],
    ) -> Option<()> {
        let mut documents = Vec::new();
        for (rules, original) in context.defining_tilesets() {
            // The library gets an external tileset through the rule map's tab.
            let rule_map = self.open_blocking(&rules.path)?;
            documents.push(original.file.as_ref().map_or(Some(rule_map), |file| self.open_blocking(file.path()))?);
        }
        // The first rule map takes precedence, so its edit is the first to be undone.
        for id in documents.into_iter().rev() {
            self.edit_document(id, undo_mode, |map, _| {
                let is_original = |tileset: &&mut MapTileset| {
                    tileset.file.is_none() && values::is_original_of(tileset, &context.map, context.shared.local.key)
                };
                for original in map.tilesets.iter_mut().filter(is_original) {
                    for (tile, value) in values {
                        values::write_to_rules(Arc::make_mut(&mut original.tileset), *tile, value);
                    }
                }
            });
        }
        Some(())
    }

    /// Merges the values that only the current map has into its rules.
    pub fn share_values(&mut self) {
        self.merge_values(BTreeMap::new());
    }

    fn merge_values(&mut self, resolutions: BTreeMap<TileId, Resolution>) {
        let Some(context) = self.build_value_context() else { return };
        let other_maps = std::cell::LazyCell::new(|| self.find_other_live_maps(&context));
        let find_conflict = |mismatch: &Mismatch| {
            other_maps.iter().find_map(|(path, tileset)| {
                let conflict = ValueDefinition::read(&tileset.tileset, mismatch.tile)?;
                (!conflict.is_same_value(&mismatch.value)).then(|| (conflict.name, path.clone()))
            })
        };
        let has_conflict = |mismatch: &Mismatch| find_conflict(mismatch).is_some();
        match Merge::plan(&context.shared, &context.map, &context.rule_maps, &resolutions, has_conflict) {
            Ok(merge) => {
                let values: Vec<_> = merge.values.iter().map(|merged| (merged.tile, &merged.value)).collect();
                if self.write_to_rules(&context, UndoMode::Step("Share Values"), &values).is_some() {
                    self.edit_or_warn("Share Values", |map, _| merge.apply(map));
                    // The stamp may still reference a value's former tile.
                    self.brush.set_stamp(Stamp::default());
                    live_layer_cache::update_live_layers(self);
                }
            }
            Err(MergeError::Unresolved(mismatch)) => {
                let prompt = build_prompt(&mismatch, find_conflict(&mismatch), &resolutions);
                self.show_prompt(prompt);
            }
            Err(error) => self.report_error("The values were not shared", error),
        }
    }

    /// The copies of the values in other maps: those of the project, and those beside the map or its rules.
    fn find_other_live_maps(&self, context: &ValueContext) -> Vec<(PathBuf, MapTileset)> {
        let current_path = self.document().map(live_layer_cache::get_path_or_title).unwrap_or_default();
        let open = self.documents.iter().filter(|document| document.is_loaded());
        let mut maps: BTreeMap<_, _> = open
            .map(|document| (live_layer_cache::get_path_or_title(document), Arc::clone(document.file_map())))
            .collect();
        for (path, summary) in self.projects.project().into_iter().flat_map(|project| project.maps()) {
            if let Some(map) = summary.map() {
                maps.entry(path.to_owned()).or_insert_with(|| Arc::clone(map));
            }
        }
        let files = context.rule_maps.iter().map(|rules| &rules.path).chain([&current_path]);
        let entries = files.filter_map(|file| formats::parent_directory(file).read_dir().ok()).flatten().flatten();
        for path in entries.map(|entry| entry.path()) {
            if !maps.contains_key(&path)
                && let Some(map) = load_live_map(&path)
            {
                maps.insert(path, map);
            }
        }
        maps.remove(&current_path);
        let live_maps = maps.into_iter().filter(|(_, map)| map.all_layers().any(|layer| live::is_live(layer)));
        live_maps
            .filter_map(|(path, map)| Some((path, context.shared.local.find_similar(&map.tilesets)?.clone())))
            .collect()
    }
}

impl ValueContext {
    /// The rule maps that define the values, each with its value tileset.
    fn defining_tilesets(&self) -> impl Iterator<Item = (&RuleMap, &MapTileset)> {
        let tilesets =
            self.rule_maps.iter().flat_map(|rules| rules.tilesets().iter().map(|tileset| (&**rules, tileset)));
        tilesets.filter(|(_, tileset)| values::is_original_of(tileset, &self.map, self.shared.local.key))
    }
}

/// Parses only the Tiled maps whose text mentions a live layer.
fn load_live_map(path: &Path) -> Option<Arc<Map>> {
    ["tmx", "tmj", "json", "xml"].contains(&path.extension()?.to_str()?).then_some(())?;
    let bytes = formats::read_file(path).ok()?;
    memchr::memmem::find(&bytes, live::RULES_PROPERTY.as_bytes())?;
    Loader::default().open_bytes(bytes, path).ok()?.source_document.content.map().cloned()
}

/// `conflict` is the name that another map has for the tile, and that map's path.
fn build_prompt(
    mismatch: &Mismatch,
    conflict: Option<(String, PathBuf)>,
    resolutions: &BTreeMap<TileId, Resolution>,
) -> Prompt {
    let (name, tile) = (&mismatch.value.name, mismatch.tile);
    let (other, location, effect_of_keeping) = match (&mismatch.kind, conflict.unwrap_or_default()) {
        (MismatchKind::Conflict(shared), _) => {
            (shared.name.clone(), "the rules".into(), format!("{} is renamed to {name} in every map", shared.name))
        }
        (_, (other, path)) => {
            let file_name = path.file_name().unwrap_or_default().display().to_string();
            let effect = format!("the tile's rules are for {name}, and {other} will need a new tile");
            (other, file_name, effect)
        }
    };
    let lines = [
        format!("Tile {} is {name} in this map and {other} in {location}, so the same rules apply to both.", tile.0),
        format!("Move to a New Tile: {name} keeps its cells and starts with no rules."),
        format!("Keep the Tile: {effect_of_keeping}."),
    ];
    let resolve = |resolution| {
        let mut resolutions = resolutions.clone();
        resolutions.insert(tile, resolution);
        move |editor: &mut Editor| editor.merge_values(resolutions)
    };
    Prompt::new(format!("Which tile should {name} have?"), lines)
        .with_action("Move to a New Tile", resolve(Resolution::MoveToFreeTile))
        .with_action("Keep the Tile", resolve(Resolution::KeepTile))
}
