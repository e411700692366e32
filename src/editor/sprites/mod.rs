//! Spritesets and the other engine formats.

mod collision;
mod files;
mod gesture;
mod state;

use std::sync::LazyLock;
use std::{path::Path, sync::Arc};

pub use collision::is_painting_collision;
pub use gesture::{DragTarget, SpriteDrag};
use lucide_icons::Icon;
pub use state::{Slicing, SpriteEditorState, StepLocation};

use super::{
    Editor, UndoMode,
    commands::{Command, Menu},
};
use crate::editor::EditorEvent;
use crate::{
    formats::{self, ContentKind, level::Level},
    model::{MapTileset, Spriteset, TileId},
};

fn is_editing_sprites(editor: &Editor) -> bool {
    editor.spriteset_tileset().is_some()
}

fn is_map(editor: &Editor) -> bool {
    editor.document().is_some_and(|document| document.is_editing_map())
}

#[rustfmt::skip]
pub static COMMANDS: LazyLock<Vec<Command>> = LazyLock::new(|| vec![
    Command::new(Menu::Layer, "layer.collision-ids", "Paint Collision IDs (Map3)", collision::start_collision_painting).icon(Icon::Hash).enabled_when(is_map).section(),
    Command::new(Menu::Tileset, "sprites.new", "New Spriteset…", files::create_spriteset).in_submenu("Sprites").always_enabled().section(),
    Command::new(Menu::Tileset, "sprites.add", "Add Spriteset to Map…", files::prompt_for_spriteset).in_submenu("Sprites").enabled_when(is_map),
    Command::new(Menu::Tileset, "sprites.slice", "Slice…", state::toggle_slicing).icon(Icon::Scissors).in_submenu("Sprites").enabled_when(is_editing_sprites).section(),
    Command::new(Menu::Tileset, "sprites.add-animation", "Add Animation", state::add_animation).icon(Icon::Plus).in_submenu("Sprites").enabled_when(is_editing_sprites),
    Command::new(Menu::Tileset, "sprites.play", "Play or Pause", |editor| editor.sprites.sprite_editor.is_playing ^= true).keys(&["Space"]).in_submenu("Sprites").enabled_when(is_editing_sprites),
    Command::new(Menu::Tileset, "sprites.header", "Export C Header…", files::export_header).icon(Icon::FileCode).in_submenu("Sprites").enabled_when(is_editing_sprites),
]);

#[derive(Default)]
pub struct SpritesState {
    pub sprite_editor: SpriteEditorState,
    linked_tilesets: files::LinkedTilesets,
    palette: collision::PaletteState,
}

/// Runs before each frame.
pub(super) fn poll(editor: &mut Editor) {
    files::refresh_linked_tilesets(editor);
    collision::sync_palette_with_layer(editor);
}

/// Checks for changed files after a tileset is saved, since saving a spriteset also rewrites the TSX that maps use.
pub(super) fn handle_event(editor: &mut Editor, event: EditorEvent) {
    if let EditorEvent::Saved(id) = event
        && editor.documents.find(id).is_some_and(|document| document.kind == ContentKind::Tileset)
    {
        editor.check_file_changes();
    }
}

impl Editor {
    /// The tileset that the sprite editor shows. A TSX derived from a spriteset is not edited there, since its sprites
    /// would be overwritten.
    pub fn spriteset_tileset(&self) -> Option<&MapTileset> {
        let document = self
            .document()
            .filter(|document| document.kind == ContentKind::Tileset && document.collision_tile().is_none())?;
        let map_tileset = document.file_map().tilesets.first()?;
        (map_tileset.tileset.is_spriteset() && map_tileset.tileset.spriteset_file().is_none()).then_some(map_tileset)
    }

    /// Returns the open spriteset, after synchronizing the sprite editor's state with it.
    pub fn current_spriteset(&mut self) -> Option<Arc<Spriteset>> {
        let (document, tileset) = (self.documents.active_id()?, Arc::clone(&self.spriteset_tileset()?.tileset));
        Some(self.sprites.sprite_editor.synchronize(document, tileset, &self.images))
    }

    pub fn edit_sprites<'a>(&mut self, undo_mode: impl Into<UndoMode<'a>>, change: impl FnOnce(&mut Spriteset)) {
        let (Some(before), Some(key)) =
            (self.current_spriteset(), self.spriteset_tileset().map(|map_tileset| map_tileset.key))
        else {
            return;
        };
        let mut spriteset = Spriteset::clone(&before);
        change(&mut spriteset);
        if spriteset != *before {
            self.edit_tileset(key, undo_mode, |tileset| spriteset.write_to_tileset(tileset));
        }
    }

    /// In selection order.
    pub fn selected_sprites(&mut self) -> Vec<TileId> {
        let spriteset = self.current_spriteset().unwrap_or_default();
        self.selection()
            .iter()
            .flat_map(|selection| &selection.tiles)
            .copied()
            .filter(|id| spriteset.sprites.contains_key(id))
            .collect()
    }

    pub fn select_sprites(&mut self, sprites: Vec<TileId>) {
        if let Some(key) = self.spriteset_tileset().map(|map_tileset| map_tileset.key) {
            self.sprites.sprite_editor.selected_step = None;
            self.update_selection(|_, selection| selection.select_tiles(key, sprites));
        }
    }

    /// Whether the current map is an SQLite level, or is exported to one.
    pub fn is_level(&self) -> bool {
        let is_level = |path: &Path| {
            self.formats
                .find_for_writing(path, ContentKind::Map)
                .is_ok_and(|format| format.id() == formats::Format::id(&Level))
        };
        self.document().filter(|document| document.is_editing_map()).is_some_and(|document| {
            let target = document.map().export.as_ref().map(|target| target.file.path());
            document.path.as_deref().into_iter().chain(target).any(is_level)
        })
    }
}
