//! Terrain, automapping and live layers.

mod automapping;
mod classes;
mod live_layer_cache;
mod live_layers;
mod rule_editing;
mod terrain_brush;
mod terrain_sets;
mod terrain_tool;
mod value_editing;

use std::sync::Arc;
use std::sync::LazyLock;

pub use automapping::find_rules_file;
pub use classes::create_library;
pub use live_layers::LiveLayerInfo;
use lucide_icons::Icon;
pub use terrain_brush::{BrushTip, TerrainBrush, TerrainSelection};
pub use terrain_sets::TerrainPreset;
pub use terrain_tool::TERRAIN;

use super::{
    Document, DocumentId, Editor, UiRequest,
    commands::{Command, Menu},
};
use crate::{
    edit::rules::{RuleLibrary, live},
    model::{Map, TilesetKey},
};

pub const TERRAIN_PANEL: &str = "Terrain";
pub const RULES_PANEL: &str = "Rules";

fn is_editing_map(editor: &Editor) -> bool {
    editor.document().is_some_and(Document::is_editing_map)
}

fn has_tileset(editor: &Editor) -> bool {
    editor.current_tileset().is_some()
}

fn has_live_layer(editor: &Editor) -> bool {
    editor.current_live_layer().is_some()
}

#[rustfmt::skip]
pub static COMMANDS: LazyLock<Vec<Command>> = LazyLock::new(|| vec![
    Command::tool(&TERRAIN).keys(&["T"]),
    Command::new(Menu::Tools, "terrain.fill-mode", "Terrain Fill Mode", terrain_brush::toggle_fill_mode).checked(|e| e.brush.terrain.fill_mode).icon(Icon::LandPlot).in_submenu("Brush"),
    Command::new(Menu::Tileset, "terrain.set-up", "Make Terrain from Picked Tiles", terrain_sets::create_terrain_from_selection).icon(Icon::MountainSnow).enabled_when(has_tileset).section(),
    Command::new(Menu::Tileset, "terrain.edit", "Edit Terrains…", Editor::open_terrain_editor).icon(Icon::Mountain).enabled_when(has_tileset),
    Command::new(Menu::Map, "rules.automap", "AutoMap", automapping::run_automap).keys(&["Ctrl+M"]).icon(Icon::Sparkles).enabled_when(is_editing_map).section(),
    Command::new(Menu::Map, "rules.while-drawing", "AutoMap While Drawing", automapping::toggle_while_drawing).checked(|e| e.rules.automap_while_drawing),
    Command::new(Menu::Layer, "live.new", "New Live Layer", live_layers::create_live_layer).icon(Icon::Zap).enabled_when(is_editing_map).section(),
    Command::new(Menu::Layer, "live.from-rules", "Live Layers from Rules…", live_layers::prompt_for_rules).in_submenu("Live Layer").enabled_when(is_editing_map),
    Command::new(Menu::Layer, "live.edit", "Edit Rules…", Editor::open_rule_editor).in_submenu("Live Layer").enabled_when(has_live_layer),
    Command::new(Menu::Layer, "live.reshuffle", "Reshuffle", live_layers::randomize_seed).icon(Icon::Dices).in_submenu("Live Layer").enabled_when(has_live_layer),
    Command::new(Menu::Layer, "live.release", "Release Overrides", live_layers::release_overrides).in_submenu("Live Layer").enabled_when(has_live_layer),
    Command::new(Menu::Layer, "live.freeze", "Make Ordinary Layer", live_layers::freeze_live_layer).in_submenu("Live Layer").enabled_when(has_live_layer),
]);

pub struct RulesState {
    pub automap_while_drawing: bool,
    /// The document whose tab shows the terrain editor instead of the canvas.
    pub terrain_editor: Option<DocumentId>,
    library: RuleLibrary,
    live_layer_cache: live_layer_cache::LiveLayerCache,
    automapping: automapping::AutomapState,
    cached_sheet: Option<rule_editing::CachedSheet>,
    /// The tileset of values that the rules of the current live layer use.
    value_tileset: Option<TilesetKey>,
}

impl Default for RulesState {
    fn default() -> Self {
        let (live_layer_cache, automapping) = Default::default();
        let library = create_library();
        Self {
            automap_while_drawing: false,
            terrain_editor: None,
            library,
            live_layer_cache,
            automapping,
            cached_sheet: None,
            value_tileset: None,
        }
    }
}

impl Editor {
    pub fn open_terrain_editor(&mut self) {
        self.cancel_gesture();
        self.rules.terrain_editor = self.documents.active_id();
        self.sync_terrain_selection();
    }

    pub fn is_editing_terrains(&self) -> bool {
        self.documents.active_id().is_some()
            && self.rules.terrain_editor == self.documents.active_id()
            && self.current_tileset().is_some()
    }

    pub fn open_rule_editor(&mut self) {
        self.messages.push_request(UiRequest::ShowPanel(RULES_PANEL));
    }

    /// Runs `callback` with the current map's live rule context.
    fn with_live_rules<T>(&mut self, callback: impl FnOnce(&mut live::LiveContext) -> T) -> T {
        let path = self.document().map(live_layer_cache::get_path_or_title).unwrap_or_default();
        callback(&mut live::LiveContext { library: &mut self.rules.library, map_path: &path })
    }
}

/// Runs before each frame.
pub(super) fn poll(editor: &mut Editor) {
    editor.sync_terrain_selection();
    live_layer_cache::update_live_layers(editor);
    value_editing::select_value_tileset(editor);
}

/// Applies automapping and live layer updates to an edit or preview of the current map.
pub(super) fn apply_derived_changes(editor: &mut Editor, before: &Arc<Map>, after: &mut Arc<Map>) {
    if !is_editing_map(editor) {
        return;
    }
    automapping::automap_while_drawing(editor, before, after);
    if after.all_layers().any(|layer| live::is_live(layer)) {
        let new_problems = editor.with_live_rules(|context| {
            let mut problems = live::update(before, Arc::make_mut(after), context);
            // Existing problems are already shown in the Rules panel.
            problems.retain(|new| live::collect_errors(before, context).iter().all(|old| old.layer != new.layer));
            problems
        });
        new_problems.iter().for_each(|problem| editor.warn(problem.to_string()));
        editor.rules.live_layer_cache.inherit_validity(before, after);
    }
    editor.brush.terrain.record_unmatched_cells(after);
}
