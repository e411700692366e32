//! The terrain brush and its selected terrain.

use std::{
    cell::Cell,
    sync::{Arc, Weak},
};

use crate::{
    edit::{
        Region,
        paint::Target,
        terrain::{self, Dab, Palette, PatternIndex, Terrain},
        tilesets,
    },
    editor::{Editor, tools},
    model::{CellPos, Map, MapTileset, WangSet},
};

/// What the terrain brush paints at each position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::VariantArray)]
pub enum BrushTip {
    /// One corner or edge, as in Tiled.
    #[default]
    Fine,
    #[strum(to_string = "Whole tile")]
    Whole,
    /// A tile that connects to adjacent tiles of the same terrain, as walls and blobs do.
    Joined,
}

#[derive(Clone)]
pub struct TerrainSelection {
    pub tileset: MapTileset,
    /// An index into the tileset's sets.
    pub set_index: usize,
    pub terrain: Terrain,
    pub catalogue: Arc<PatternIndex>,
}

impl TerrainSelection {
    /// `None` if there is no such set.
    pub fn new(tileset: &MapTileset, set_index: usize, terrain: Terrain) -> Option<Self> {
        let wang_set = tileset.tileset.wang_sets.get(set_index)?;
        let terrain = Terrain(terrain.0.min(u8::try_from(wang_set.colors.len()).unwrap_or(u8::MAX)));
        Some(Self {
            tileset: tileset.clone(),
            set_index,
            terrain,
            catalogue: Arc::new(PatternIndex::new(&tileset.tileset, wang_set)),
        })
    }

    pub fn wang_set(&self) -> &WangSet {
        &self.tileset.tileset.wang_sets[self.set_index]
    }

    fn palette(&self, seed: u64) -> Palette<'_> {
        Palette { tileset: &self.tileset, pattern_index: &self.catalogue, seed }
    }
}

#[derive(Default)]
pub struct TerrainBrush {
    pub selection: Option<TerrainSelection>,
    pub tip: BrushTip,
    /// Terrain fill mode: the stamp, bucket and shapes paint terrain.
    pub fill_mode: bool,
    /// In fill mode, use any matching tiles of the set, as in Tiled, instead of the selected terrain.
    pub fills_with_any_terrain: bool,
    /// The cells for which the last paint found no tile. A `Cell`, since painting takes `&self`.
    last_unmatched_cells: Cell<Region>,
    /// The unmatched cells of each snapshot or preview.
    unmatched_cells: Vec<(Weak<Map>, Region)>,
}

impl TerrainBrush {
    /// The reason why the brush cannot paint, if any.
    pub fn unusable_reason(&self) -> Option<&'static str> {
        self.selection.is_none().then_some("This map's tilesets have no terrain yet. Make one in the Terrain panel.")
    }

    pub(super) fn paint(&self, map: &mut Map, target: Target, dabs: &[Dab], seed: u64) {
        if let Some(selection) = &self.selection {
            self.last_unmatched_cells.set(terrain::paint(
                map,
                target,
                selection.palette(seed),
                selection.terrain,
                dabs,
            ));
        }
    }

    pub fn fill(&self, map: &mut Map, target: Target, region: &Region, seed: u64) {
        match &self.selection {
            Some(selection) if self.fills_with_any_terrain => {
                self.last_unmatched_cells.set(terrain::fill_random(map, target, selection.palette(seed), region))
            }
            _ => {
                self.paint(map, target, &region.cells().map(|cell| self.whole_tile_dab(cell)).collect::<Vec<_>>(), seed)
            }
        }
    }

    /// Associates the last paint's unmatched cells with its result, `map`.
    pub(super) fn record_unmatched_cells(&mut self, map: &Arc<Map>) {
        let cells = self.last_unmatched_cells.take();
        self.unmatched_cells.retain(|(map, _)| map.strong_count() > 0);
        self.unmatched_cells.extend((!cells.is_empty()).then(|| (Arc::downgrade(map), cells)));
    }

    pub(super) fn whole_tile_dab(&self, cell: CellPos) -> Dab {
        if self.tip == BrushTip::Joined { Dab::Joined(cell) } else { Dab::Tile(cell) }
    }

    pub fn select_terrain(&mut self, tileset: &MapTileset, set_index: usize, terrain: Terrain) {
        let is_same_set =
            self.selection.as_ref().is_some_and(|old| (old.tileset.key, old.set_index) == (tileset.key, set_index));
        self.selection = TerrainSelection::new(tileset, set_index, terrain);
        if !is_same_set {
            self.tip = if self.selection.as_ref().is_some_and(|new| new.catalogue.is_connecting_set()) {
                BrushTip::Joined
            } else {
                BrushTip::Fine
            };
        }
    }
}

impl Editor {
    /// The cells for which the last stroke, or the one being previewed, found no tile.
    pub fn unmatched_terrain_cells(&self) -> Region {
        let Some(document) = self.document() else { return Region::default() };
        let is_displayed =
            |map: &Weak<Map>| [document.map(), document.displayed_map()].map(Arc::as_ptr).contains(&map.as_ptr());
        let displayed = self.brush.terrain.unmatched_cells.iter().filter(|(map, _)| is_displayed(map));
        displayed.flat_map(|(_, cells)| cells.runs()).collect()
    }

    /// Keeps the selected terrain valid and up to date for the current document. While the terrain editor is open, it
    /// is restricted to the palette's tileset.
    pub(super) fn sync_terrain_selection(&mut self) {
        let Some(map) = self.document().map(|document| Arc::clone(document.file_map())) else { return };
        let edited_key = self
            .current_tileset()
            .filter(|_| self.rules.terrain_editor == self.documents.active_id())
            .map(|map_tileset| map_tileset.key);
        let is_candidate = |map_tileset: &&MapTileset| edited_key.is_none_or(|key| key == map_tileset.key);
        let brush = &mut self.brush.terrain;
        brush.selection = brush.selection.take().and_then(|old| {
            let current_tileset = tilesets::find_similar(&map, &old.tileset).filter(is_candidate)?;
            let is_unchanged =
                current_tileset.key == old.tileset.key && Arc::ptr_eq(&current_tileset.tileset, &old.tileset.tileset);
            if is_unchanged { Some(old) } else { TerrainSelection::new(current_tileset, old.set_index, old.terrain) }
        });
        let first =
            map.tilesets.iter().filter(is_candidate).find(|map_tileset| !map_tileset.tileset.wang_sets.is_empty());
        if let (None, Some(map_tileset)) = (&brush.selection, first) {
            brush.select_terrain(map_tileset, 0, Terrain(1));
        }
    }

    /// Also activates the terrain brush, unless the active tool is already painting terrain.
    pub fn paint_with_terrain(&mut self, tileset: &MapTileset, set_index: usize, terrain: Terrain) {
        self.brush.terrain.select_terrain(tileset, set_index, terrain);
        self.brush.terrain.fills_with_any_terrain = false;
        if super::is_editing_map(self) && !(self.brush.terrain.fill_mode && self.is_stamping_tool_active()) {
            self.select_tool(super::TERRAIN.id);
        }
    }

    /// Whether terrain fill mode applies to the active tool.
    pub fn is_stamping_tool_active(&self) -> bool {
        self.toolbox.is_any_active(&[&tools::STAMP, &tools::BUCKET, &tools::SHAPE_FILL])
    }
}

pub(super) fn toggle_fill_mode(editor: &mut Editor) {
    editor.brush.terrain.fill_mode ^= true;
    if editor.brush.terrain.fill_mode {
        editor.select_painting_tool();
        editor.messages.push_request(crate::editor::UiRequest::ShowPanel(super::TERRAIN_PANEL));
    }
}
