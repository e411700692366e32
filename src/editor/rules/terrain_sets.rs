//! Creates and edits terrain sets.

use std::{path::PathBuf, sync::Arc};

use strum::VariantArray;

use super::TERRAIN_PANEL;
use crate::{
    edit::terrain::{self, Layout, Terrain, rpg_maker, wang_sets},
    editor::{Editor, Prompt, UiRequest, UndoMode},
    formats::{self, Companions, FileError},
    images::Bitmap,
    model::{CellSize, Image, ImageSource, MapTileset, TileId, Tileset, WangKind, WangSet},
};

/// A preset for creating a terrain from the tiles selected in the palette.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TerrainPreset {
    Layout(Layout),
    RpgMaker,
}

impl std::fmt::Display for TerrainPreset {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Layout(layout) => layout.fmt(f),
            Self::RpgMaker => f.write_str("RPG Maker autotile"),
        }
    }
}

fn generate_set_name(tileset: &Tileset) -> String {
    let names = (1..).map(|number| format!("Terrain {number}"));
    names.into_iter().find(|name| tileset.wang_sets.iter().all(|set| set.name != *name)).unwrap_or_default()
}

/// The reason why an RPG Maker autotile was not expanded.
#[derive(Debug, thiserror::Error)]
enum AutotileError {
    #[error("Only a sheet can hold an autotile.")]
    NoSheet,
    #[error("An autotile is 2 × 3 or 3 × 4 tiles.")]
    InvalidSize,
    #[error("Save this file first: the new picture goes beside it.")]
    UnsavedDocument,
    #[error(transparent)]
    Image(#[from] crate::images::ImageError),
    #[error(transparent)]
    File(#[from] FileError),
}

impl Editor {
    /// The top left tile and the size of the bounding box of a sheet's selected tiles.
    fn selected_tile_block(&self) -> Option<(TileId, CellSize)> {
        let (tileset, tiles) = (&self.current_tileset()?.tileset, &self.selection()?.tiles);
        let columns =
            Some(tileset.columns()).filter(|columns| *columns > 0 && !tileset.is_collection() && !tiles.is_empty())?;
        let block = euclid::default::Box2D::from_points(
            tiles.iter().map(|tile| euclid::point2(tile.0 % columns, tile.0 / columns)),
        );
        Some((TileId(block.min.y * columns + block.min.x), block.size().to_i32().cast_unit() + CellSize::splat(1)))
    }

    /// The presets that match the size of the selected block.
    pub fn list_terrain_presets(&self) -> Vec<TerrainPreset> {
        let Some((_, size)) = self.selected_tile_block() else { return Vec::new() };
        let layouts =
            Layout::VARIANTS.iter().filter(|layout| layout.size() == size).map(|layout| TerrainPreset::Layout(*layout));
        layouts.chain(rpg_maker::BLOCK_SIZES.contains(&size).then_some(TerrainPreset::RpgMaker)).collect()
    }

    pub fn apply_terrain_preset(&mut self, preset: TerrainPreset) {
        let (Some(map_tileset), Some((corner, size))) = (self.current_tileset().cloned(), self.selected_tile_block())
        else {
            return;
        };
        match preset {
            TerrainPreset::Layout(layout) => {
                let set = layout.create_terrain_set(
                    &map_tileset.tileset,
                    corner,
                    &generate_set_name(&map_tileset.tileset),
                    &self.images,
                );
                set.into_iter().for_each(|set| self.add_terrain_set(&map_tileset, set));
            }
            TerrainPreset::RpgMaker => match self.expand_autotile(&map_tileset.tileset, corner, size) {
                Ok(tileset) => self.add_tileset(None, Arc::new(tileset)),
                Err(error) => return self.report_error("The autotile was not expanded", error),
            },
        }
        if let Some(map_tileset) = self.current_tileset().cloned() {
            self.paint_with_terrain(&map_tileset, map_tileset.tileset.wang_sets.len().saturating_sub(1), Terrain(1));
        }
        self.messages.push_request(UiRequest::ShowPanel(TERRAIN_PANEL));
    }

    /// Creates a tileset of the 47 tiles. Its image is written to the source image's directory.
    fn expand_autotile(&self, source: &Tileset, corner: TileId, block: CellSize) -> Result<Tileset, AutotileError> {
        let image = source.image.as_ref().ok_or(AutotileError::NoSheet)?;
        let bitmap = self.images.get(image)?;
        let tile_at = |x: i32, y: i32| {
            let rect =
                source.tile_image(TileId(corner.0 + y as u32 * source.columns() + x as u32)).map(|(_, rect)| rect);
            rect.map_or_else(Bitmap::default, |rect| bitmap.crop(rect))
        };
        let sheet = rpg_maker::expand_autotile(block, source.tile_size, tile_at).ok_or(AutotileError::InvalidSize)?;
        let base_path: Option<PathBuf> =
            image.file().map(|file| file.path().to_owned()).or_else(|| self.document()?.path.clone());
        let base_path = base_path.ok_or(AutotileError::UnsavedDocument)?.with_extension("png");
        let (size, mut files) = (sheet.size(), Companions::new(&base_path));
        let write = || -> Result<_, FileError> {
            let file = files.add("autotile", "png", &formats::encode_bitmap(&base_path, Ok(sheet))?);
            files.files.iter().try_for_each(|(path, bytes)| formats::write_atomically(path, bytes)).map(|()| file)
        };
        let file = write()?;
        let name = file.path().file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let image = Some(Image { source: ImageSource::File(file), color_key: None, size });
        let mut tileset = Tileset { name, tile_size: source.tile_size, image, ..Tileset::default() };
        tileset.wang_sets.extend(rpg_maker::LAYOUT.create_terrain_set(&tileset, TileId(0), "Autotile", &self.images));
        Ok(tileset)
    }

    fn add_terrain_set(&mut self, map_tileset: &MapTileset, set: WangSet) {
        self.edit_tileset(map_tileset.key, "New Terrain Set", |tileset| tileset.wang_sets.push(set));
        if let Some(changed) =
            self.document().and_then(|document| document.file_map().tileset(map_tileset.key)).cloned()
        {
            self.brush.terrain.select_terrain(&changed, map_tileset.tileset.wang_sets.len(), Terrain(1));
        }
    }

    /// Adds an empty set to the palette's tileset.
    pub fn create_terrain_set(&mut self, kind: WangKind) {
        if let Some(map_tileset) = self.current_tileset().cloned() {
            self.add_terrain_set(
                &map_tileset,
                WangSet { name: generate_set_name(&map_tileset.tileset), kind, ..WangSet::default() },
            );
        }
    }

    pub fn remove_terrain_set(&mut self) {
        if let Some(selection) = self.brush.terrain.selection.take() {
            self.edit_tileset(selection.tileset.key, "Remove Terrain Set", |tileset| {
                if selection.set_index < tileset.wang_sets.len() {
                    tileset.wang_sets.remove(selection.set_index);
                }
            });
        }
        self.sync_terrain_selection();
    }

    /// Edits the selected terrain set.
    pub fn edit_terrain_set<'a>(&mut self, undo_mode: impl Into<UndoMode<'a>>, change: impl FnOnce(&mut WangSet)) {
        if let Some((key, set_index)) =
            self.brush.terrain.selection.as_ref().map(|selection| (selection.tileset.key, selection.set_index))
        {
            self.edit_tileset(key, undo_mode, |tileset| {
                tileset.wang_sets.get_mut(set_index).map(change).unwrap_or_default()
            });
            self.sync_terrain_selection();
        }
    }

    /// Adds a terrain to the selected set and selects it. `solid_tile` is a tile that the terrain covers entirely.
    pub fn add_terrain(&mut self, solid_tile: Option<TileId>) {
        let mut added = None;
        self.edit_terrain_set("Add Terrain", |set| {
            added = wang_sets::add_terrain(set, &format!("Terrain {}", set.colors.len() + 1), None, solid_tile);
            if let (Some(terrain), Some(tile)) = (added, solid_tile) {
                wang_sets::label_tile(set, tile, terrain::WangIndex::for_kind(set.kind), terrain);
            }
        });
        match (added, &mut self.brush.terrain.selection) {
            (Some(terrain), Some(selection)) => selection.terrain = terrain,
            _ => self.warn("A set holds at most 254 terrains."),
        }
    }

    /// Marks those of `tiles` that have no marks yet, from their pixels.
    pub fn propose_terrain_marks(&mut self, tiles: &[TileId]) {
        let Some(selection) = self.brush.terrain.selection.clone() else { return };
        let set = selection.wang_set();
        if let Some(color) = set.colors.iter().find(|color| color.tile.is_none()) {
            return self.warn(format!("Point at a plain tile of {:?} first.", color.name));
        }
        let unmarked: Vec<_> = tiles.iter().copied().filter(|tile| !set.tiles.contains_key(tile)).collect();
        let proposal = terrain::propose_patterns(&selection.tileset.tileset, set, &unmarked, &self.images);
        self.notify(format!(
            "Marked {} of {} unmarked tiles. Check them, and right-click any that do not belong.",
            proposal.len(),
            unmarked.len()
        ));
        self.edit_terrain_set("Propose Terrain Marks", |set| set.tiles.extend(proposal));
    }
}

pub(super) fn create_terrain_from_selection(editor: &mut Editor) {
    match editor.list_terrain_presets()[..] {
        [] => {
            let layouts = Layout::VARIANTS.iter().map(|layout| format!("• {layout}"));
            let lines =
                ["In the Tilesets panel, drag over a block in one of these layouts:".into()].into_iter().chain(layouts);
            let lines = lines.chain([
                "• RPG Maker autotile, 2 × 3 or 3 × 4".into(),
                "Any other sheet can be marked from its pixels in the terrain editor.".into(),
            ]);
            editor.show_prompt(
                Prompt::new("Select a block of tiles", lines)
                    .with_action("Open the Terrain Editor", Editor::open_terrain_editor),
            );
        }
        [preset] => editor.apply_terrain_preset(preset),
        ref presets => {
            let prompt = Prompt::new(
                "Which layout is this block in?",
                ["Corner tiles make areas, such as grass. Edge tiles make lines, such as walls.".into()],
            );
            let prompt = presets.iter().fold(prompt, |prompt, &preset| {
                prompt.with_action(&preset.to_string(), move |editor| editor.apply_terrain_preset(preset))
            });
            editor.show_prompt(prompt);
        }
    }
}
