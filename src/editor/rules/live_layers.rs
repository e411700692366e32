//! Creates live layers, and the values that their source layer is painted with.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::RULES_PANEL;
use crate::{
    edit::{
        layers,
        rules::{
            live::{self, LiveSettings},
            sheet::{Condition, PatternRule, RuleSheet},
            values,
        },
        tilesets,
    },
    editor::{
        Editor, UiRequest, UndoMode,
        files::{FileDialogMode, FileDialogRequest},
    },
    formats::{self, Companions, Content, ContentKind, EncodingCache, FileError, WriteJob},
    model::{FileRef, Flips, LayerKey, Map, TileId, TileRef},
};

const DEFAULT_VALUE_NAMES: [&str; 3] = ["Wall", "Floor", "Water"];
const SOURCE_LAYER_NAME: &str = "Plan";
const SEED_RANGE: std::ops::Range<i64> = 1..10_000;

/// The state of a live layer, as shown in the Rules panel.
pub struct LiveLayerInfo {
    pub key: LayerKey,
    pub name: String,
    /// `None` while its properties are invalid.
    pub settings: Option<LiveSettings>,
    /// The layer to paint values on.
    pub source: Option<LayerKey>,
    pub rule_maps: Vec<PathBuf>,
    pub problem: Option<String>,
}

fn find_tile_layer(map: &Map, name: &str) -> Option<LayerKey> {
    map.all_layers().find(|layer| layer.name == name && layer.tiles().is_some()).map(|layer| layer.key)
}

impl Editor {
    /// The current layer if it is live, else the nearest live one above it, else the nearest below.
    pub fn current_live_layer(&self) -> Option<LayerKey> {
        let (map, current) = (self.map()?, self.selection()?.layer());
        let above = map.all_layers().skip_while(|layer| Some(layer.key) != current).find(|layer| live::is_live(layer));
        above.or_else(|| map.all_layers().filter(|layer| live::is_live(layer)).last()).map(|layer| layer.key)
    }

    pub fn describe_live_layer(&mut self) -> Option<LiveLayerInfo> {
        let (key, map) = (self.current_live_layer()?, Arc::clone(self.map()?));
        let layer = map.layer(key)?;
        let settings = LiveSettings::from_layer(layer).ok().flatten();

        let (problems, sources, rule_maps) = self.with_live_rules(|context| {
            let rule_maps = settings
                .as_ref()
                .and_then(|settings| context.library.load_rules(settings.rules.path(), context.map_path).ok());
            (
                live::collect_errors(&map, context),
                live::list_source_layers(&map, key, context),
                rule_maps.unwrap_or_default(),
            )
        });

        let inputs = rule_maps.iter().flat_map(|rules| rules.layers_read());
        let mut sources =
            sources.iter().map(String::as_str).chain(inputs).filter_map(|name| find_tile_layer(&map, name));
        Some(LiveLayerInfo {
            key,
            name: layer.name.clone(),
            source: sources.find(|source| map.layer(*source).is_some_and(|source| !live::is_live(source))),
            rule_maps: rule_maps.iter().map(|rules| rules.path.clone()).collect(),
            problem: problems.into_iter().find(|problem| problem.layer == key).map(|problem| problem.cause.to_string()),
            settings,
        })
    }

    pub fn set_live_seed(&mut self, undo_mode: UndoMode, seed: i64) {
        if let Some(layer) = self.current_live_layer() {
            self.edit_or_warn(undo_mode, |map, _| LiveSettings::edit(map, layer, |settings| settings.seed = seed));
        }
    }
}

pub(super) fn randomize_seed(editor: &mut Editor) {
    editor.set_live_seed(UndoMode::Step("Reshuffle"), fastrand::i64(SEED_RANGE));
}

/// Releases the overrides inside the tile selection, or all if there is none.
pub(super) fn release_overrides(editor: &mut Editor) {
    if let Some(layer) = editor.current_live_layer() {
        editor.edit_or_warn("Release Overrides", |map, selection| live::clear_overrides(map, layer, selection.mask()));
    }
}

pub(super) fn freeze_live_layer(editor: &mut Editor) {
    if let Some(layer) = editor.current_live_layer() {
        editor.edit_or_warn("Make Ordinary Layer", |map, _| {
            map.layer_mut(layer).into_iter().for_each(LiveSettings::remove_from)
        });
    }
}

pub(super) fn create_live_layer(editor: &mut Editor) {
    let (Some(path), Some(map)) = (editor.document().and_then(|document| document.path.clone()), editor.map()) else {
        return editor.warn("Save the map first: a live layer keeps its rules in a file beside it.");
    };
    let (mut map, stamp) = (Map::clone(map), Arc::clone(&editor.brush.stamp));
    let existing = editor.describe_live_layer().and_then(|live| Some((live.source?, live.key)));
    let current = editor.selection().and_then(|selection| selection.layer());
    let (source, above) = existing.unwrap_or_else(|| {
        let name = if find_tile_layer(&map, SOURCE_LAYER_NAME).is_some() {
            layers::generate_unique_name(&map, SOURCE_LAYER_NAME)
        } else {
            SOURCE_LAYER_NAME.into()
        };
        let kind = map.create_empty_tiles();
        let source = layers::add(&mut map, &name, kind, current);
        (source, source)
    });
    let output_tile = stamp.tiles().next().filter(|tile| !values::is_value_tileset(&tile.map_tileset.tileset));
    match add_with_new_rules(&mut map, &path, source, above, output_tile) {
        Ok(layer) => {
            editor.edit_or_warn("New Live Layer", |current_map, selection| {
                *current_map = map;
                selection.select_layers([layer]);
            });
            if existing.is_none() {
                editor.paint_with_value(TileId(0));
            }
            editor.open_rule_editor();
        }
        Err(error) => editor.report_error("The live layer was not made", error),
    }
}

/// Writes the value tileset's image, and a rule map with one rule that outputs `output_tile` for the first value.
fn add_with_new_rules(
    map: &mut Map,
    path: &Path,
    source: LayerKey,
    above: LayerKey,
    output_tile: Option<TileRef>,
) -> Result<LayerKey, FileError> {
    let (mut files, tile_size) = (Companions::new(path), map.grid.tile_size);
    if values::find_value_tileset(map).is_none() {
        let png_bytes = formats::encode_bitmap(&path.with_extension("png"), Ok(values::render_sheet(tile_size)))?;
        tilesets::add(
            map,
            None,
            Arc::new(values::create_tileset(files.add("values", "png", &png_bytes), tile_size, &DEFAULT_VALUE_NAMES)),
        );
    }
    let name = layers::generate_unique_name(map, "Live");
    let (mut sheet, mut rule) =
        (RuleSheet::new(&map.grid), PatternRule::new(map.layer(source).map_or("", |layer| &layer.name), &name));
    let first_value = values::find_value_tileset(map)
        .map(|map_tileset| sheet.import_tile(TileRef { map_tileset, id: TileId(0), flips: Flips::NONE }));
    rule.conditions.set(rule.center(), first_value.map(Condition::Is));
    rule.outputs.extend(output_tile.map(|tile| [(rule.center(), sheet.import_tile(tile))].into_iter().collect()));
    sheet.rules.push(rule);
    let job = WriteJob {
        path,
        content: &Content::Map(Arc::new(sheet.to_map()?)),
        source_document: None,
        cache: &EncodingCache::default(),
    };
    let rules = files.add("rules", "tmx", &formats::Format::write(&formats::tiled::Xml, &job)?.bytes);
    files.files.iter().try_for_each(|(path, bytes)| formats::write_atomically(path, bytes))?;
    let kind = map.create_empty_tiles();
    let layer = layers::add(map, &name, kind, Some(above));
    map.layer_mut(layer)
        .into_iter()
        .for_each(|layer| LiveSettings::new(rules.clone(), fastrand::i64(SEED_RANGE)).write_to(layer));
    Ok(layer)
}

pub(super) fn prompt_for_rules(editor: &mut Editor) {
    let request = FileDialogRequest::new("Choose a rule map or a rules.txt", FileDialogMode::File).with_content_filter(
        &editor.formats,
        "Rules",
        &[ContentKind::Map],
        &["txt"],
    );
    editor.pick_path(request, |editor, path| editor.add_live_layers_from(&formats::to_absolute_path(&path)));
}

impl Editor {
    /// Adds the input layers of the rules at `path`, and makes their output layers live.
    pub fn add_live_layers_from(&mut self, path: &Path) {
        let rule_maps = match self.with_live_rules(|context| context.library.load_rules(path, context.map_path)) {
            Ok(rule_maps) => rule_maps,
            Err(error) => return self.report_error("The rules cannot be used", error),
        };
        let settings = LiveSettings::new(FileRef::from_path(path), fastrand::i64(SEED_RANGE));
        self.edit_or_warn("Add Live Layers", |map, selection| {
            for rules in &rule_maps {
                if let Some(values) =
                    rules.tilesets().iter().find(|map_tileset| values::is_value_tileset(&map_tileset.tileset))
                {
                    tilesets::find_or_add(map, values);
                }
                for (name, is_written) in
                    rules.layers_read().map(|name| (name, false)).chain(rules.layers_written().map(|name| (name, true)))
                {
                    let kind = map.create_empty_tiles();
                    let key =
                        find_tile_layer(map, name).unwrap_or_else(|| layers::add(map, name, kind, selection.layer()));
                    map.layer_mut(key)
                        .filter(|layer| is_written && !live::is_live(layer))
                        .into_iter()
                        .for_each(|layer| settings.write_to(layer));
                    selection.select_layers([key]);
                }
            }
        });
        self.messages.push_request(UiRequest::ShowPanel(RULES_PANEL));
    }
}
