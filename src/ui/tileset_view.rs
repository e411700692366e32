//! A tileset in a scrollable grid. It is rendered as a map, so the cost depends only on the visible area.

use std::sync::Arc;

use egui::{Pos2, Rect, Response, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};
use rustc_hash::FxHashMap;

use super::{Viewport, keys, pages::PageCache, theme};
use crate::{
    editor::Zoom,
    images::ImageStore,
    model::{
        AtlasLayout, CellDelta, CellGrid, CellPos, CellRect, CellSize, Color, FillMode, Flips, Gid, Grid, Layer,
        LayerKind, Map, MapTileset, PixelSize, RenderSize, TileId, TileLayer, Tileset, WorldPos, cells_spanning,
    },
    render::{GridLines, Options, Scale},
};

/// The cell size for an image collection, whose images differ in size.
const COLLECTION_CELL_SIZE: i32 = 56;
/// The sheet is fitted to the panel's width only while its tiles stay within these sizes, in points.
const AUTO_FIT_TILE_SIZE: std::ops::RangeInclusive<f64> = 14.0..=64.0;

/// Builds a map of `tiles` in rows of `columns`, each scaled to fit `cell_size`. Animations are removed, so that every
/// tile shows its own image.
pub fn build_dense_sheet_map(tileset: &Tileset, tiles: &[TileId], columns: i32, cell_size: PixelSize) -> Map {
    build_sparse_sheet_map(tileset, tiles.iter().copied().map(Some), columns, cell_size)
}

/// Like `build_dense_sheet_map`, with an empty cell for each `None`.
fn build_sparse_sheet_map(
    tileset: &Tileset,
    tiles: impl ExactSizeIterator<Item = Option<TileId>>,
    columns: i32,
    cell_size: PixelSize,
) -> Map {
    let mut static_tileset = Tileset {
        offset: Default::default(),
        render_size: RenderSize::Grid,
        fill_mode: FillMode::PreserveAspectFit,
        wang_sets: Vec::new(),
        ..tileset.clone()
    };
    static_tileset.tiles.values_mut().for_each(|tile| tile.animation.clear());
    let map_tileset = MapTileset::new(Gid(1), None, Arc::new(static_tileset));
    let size = CellSize::new(columns, tiles.len().div_ceil(columns as usize) as i32);
    let mut cells: Vec<_> =
        tiles.map(|id| id.map(|id| map_tileset.cell(id, Flips::NONE)).unwrap_or_default()).collect();
    cells.resize(size.area() as usize, Default::default());
    let layer =
        TileLayer { size, cells: CellGrid::from_rows(CellRect::from_size(size), &cells), ..TileLayer::default() };
    let layers = vec![Arc::new(Layer::new("Tiles", LayerKind::Tiles(layer)))];
    Map {
        tilesets: vec![map_tileset],
        layers,
        background: tileset.background,
        ..Map::new(Grid::orthogonal(size, cell_size.max(PixelSize::splat(1))))
    }
}

/// Matches `query` against the tile's id, class, property names and values, and image file name.
fn matches_query(tileset: &Tileset, id: TileId, query: &str) -> bool {
    let contains_query = |text: &str| text.to_lowercase().contains(query);
    let tile_matches = |tile: &crate::model::Tile| {
        contains_query(&tile.class)
            || tile
                .properties
                .iter()
                .any(|(name, typed)| contains_query(name) || contains_query(&typed.value.text("".as_ref())))
            || tile.image.as_ref().and_then(|image| image.file()).is_some_and(|file| contains_query(&file.file_name()))
    };
    query.is_empty() || query.parse() == Ok(id.0) || tileset.tile(id).is_some_and(tile_matches)
}

/// The direction of the arrow key pressed while `response` has focus, and whether Shift is held.
pub fn read_arrow_step(response: &Response) -> Option<(CellDelta, bool)> {
    let filter = egui::EventFilter { horizontal_arrows: true, vertical_arrows: true, ..Default::default() };
    response.ctx.memory_mut(|memory| memory.set_focus_lock_filter(response.id, filter));
    let read_step = |event: &egui::Event| {
        let egui::Event::Key { key, pressed: true, modifiers, .. } = event else { return None };
        let (_, step) = keys::ARROW_KEYS.into_iter().find(|(arrow, _)| arrow == key)?;
        Some((CellDelta::from(step), modifiers.shift))
    };
    response.ctx.input(|input| input.events.iter().find_map(read_step)).filter(|_| response.has_focus())
}

struct Layout {
    tileset: Arc<Tileset>,
    query: String,
    /// In row-major order.
    tiles: Vec<Option<TileId>>,
    /// Each tile's index in `tiles`. Empty when `tiles` is sorted.
    indices: FxHashMap<TileId, usize>,
    map: Arc<Map>,
}

#[derive(Default)]
pub struct TilesetView {
    /// `None` fits the width.
    pub zoom: Option<Zoom>,
    effective_zoom: Option<Zoom>,
    layout: Option<Layout>,
    /// The last tileset shown, and its `atlas_layout`.
    atlas: Option<(Arc<Tileset>, Option<Arc<AtlasLayout>>)>,
    pages: PageCache,
    viewport: Option<Viewport>,
    scroll_target: Option<TileId>,
}

impl TilesetView {
    pub fn change_zoom(&mut self, change: fn(Zoom) -> Zoom) {
        self.zoom = self.zoom.or(self.effective_zoom).map(change).map(|zoom| Zoom(zoom.0.clamp(1.0 / 32.0, 16.0)));
    }

    pub fn scroll_to(&mut self, tile: TileId) {
        self.scroll_target = Some(tile);
    }

    pub fn is_empty(&self) -> bool {
        self.layout.as_ref().is_none_or(|layout| layout.tiles.is_empty())
    }

    /// The cell nearest to the screen `position`.
    pub fn cell_at(&self, position: Pos2) -> Option<CellPos> {
        let grid = self.layout.as_ref()?.map.grid;
        Some(
            grid.cell_at(self.viewport?.to_world(position))
                .min(grid.size.to_vector().to_point() - euclid::vec2(1, 1))
                .max(CellPos::zero()),
        )
    }

    pub fn tile_in_cell(&self, cell: CellPos) -> Option<TileId> {
        let layout = self.layout.as_ref()?;
        layout.tiles.get(usize::try_from(cell.y * layout.map.grid.size.width + cell.x).ok()?).copied().flatten()
    }

    pub fn tile_at(&self, position: Pos2) -> Option<TileId> {
        self.tile_in_cell(self.cell_at(position)?)
            .filter(|tile| self.tile_rect(*tile).is_some_and(|rect| rect.contains(position)))
    }

    pub fn tile_cell(&self, tile: TileId) -> Option<CellPos> {
        let layout = self.layout.as_ref()?;
        let index = if layout.indices.is_empty() {
            layout.tiles.binary_search(&Some(tile)).ok()?
        } else {
            *layout.indices.get(&tile)?
        };
        let (index, columns) = (index as i32, layout.map.grid.size.width);
        Some(CellPos::new(index % columns, index / columns))
    }

    /// The tile in `cell`, or `None` if `cell` is outside the sheet.
    pub fn tile_in_cell_checked(&self, cell: CellPos) -> Option<TileId> {
        self.tile_in_cell(cell).filter(|tile| self.tile_cell(*tile) == Some(cell))
    }

    pub fn cells_rect(&self, cells: CellRect) -> Option<Rect> {
        Some(self.viewport?.rect_to_screen(self.layout.as_ref()?.map.grid.rect_bounds(cells)))
    }

    pub fn tile_rect(&self, tile: TileId) -> Option<Rect> {
        self.tile_cell(tile).and_then(|cell| self.cells_rect(cells_spanning(cell, cell)))
    }

    fn load_atlas_layout(&mut self, tileset: &Arc<Tileset>) -> Option<Arc<AtlasLayout>> {
        let cached = self.atlas.take().filter(|(cached_tileset, _)| Arc::ptr_eq(cached_tileset, tileset));
        self.atlas
            .insert(cached.unwrap_or_else(|| (Arc::clone(tileset), tileset.atlas_layout().map(Arc::new))))
            .1
            .clone()
    }

    /// Returns the response of the tile area and a painter clipped to it. `query` filters the tiles.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        name: &str,
        tileset: &Arc<Tileset>,
        query: &str,
        images: &Arc<ImageStore>,
    ) -> (Response, egui::Painter) {
        let (query, available_width, pixel_ratio) =
            (query.trim().to_lowercase(), f64::from(ui.available_width()), f64::from(ui.pixels_per_point()));
        let atlas = self.load_atlas_layout(tileset);
        let is_loose_collection = tileset.is_collection() && atlas.is_none();
        let cell_size = match &atlas {
            Some(atlas) => atlas.cell_size,
            None if is_loose_collection => tileset.max_tile_size().min(PixelSize::splat(COLLECTION_CELL_SIZE)),
            None => tileset.tile_size,
        }
        .max(PixelSize::splat(1));
        let natural_columns =
            atlas.as_ref().map_or(tileset.columns().clamp(1, 1 << 16) as i32, |atlas| atlas.column_count as i32);
        let fit_zoom = match is_loose_collection {
            true => f64::from(COLLECTION_CELL_SIZE / cell_size.width.max(cell_size.height)),
            false => {
                (available_width / f64::from(natural_columns))
                    .clamp(*AUTO_FIT_TILE_SIZE.start(), *AUTO_FIT_TILE_SIZE.end())
                    / f64::from(cell_size.width)
            }
        };
        // A whole number of pixels for each tile keeps the grid even.
        let zoom = self.zoom.unwrap_or(Zoom(
            (fit_zoom * f64::from(cell_size.width) * pixel_ratio).floor().max(1.0)
                / f64::from(cell_size.width)
                / pixel_ratio,
        ));
        let wraps = is_loose_collection || !query.is_empty();
        let columns = if wraps {
            (available_width / (f64::from(cell_size.width) * zoom.0)).max(1.0) as i32
        } else {
            natural_columns
        };
        let is_current = |layout: &Layout| {
            Arc::ptr_eq(&layout.tileset, tileset) && layout.query == query && layout.map.grid.size.width == columns
        };
        let layout = self.layout.take().filter(is_current).unwrap_or_else(|| {
            const MAX_TILES: usize = 1 << 22;
            let tiles: Vec<_> = match atlas.filter(|_| query.is_empty()) {
                Some(atlas) => atlas.cells.clone(),
                None => tileset
                    .display_ids()
                    .filter(|id| matches_query(tileset, *id, &query))
                    .take(MAX_TILES)
                    .map(Some)
                    .collect(),
            };
            let indexed = tiles.iter().enumerate().filter_map(|(index, id)| Some(((*id)?, index)));
            Layout {
                indices: if tiles.is_sorted() { FxHashMap::default() } else { indexed.collect() },
                map: Arc::new(build_sparse_sheet_map(tileset, tiles.iter().copied(), columns, cell_size)),
                tileset: Arc::clone(tileset),
                query,
                tiles,
            }
        });
        let map = Arc::clone(&self.layout.insert(layout).map);
        self.effective_zoom = Some(zoom);

        let size = map.grid.rect_bounds(map.cell_bounds()).size() * zoom.0;
        let area = ScrollArea::both().id_salt((name, &tileset.name)).auto_shrink(false).scroll_source(
            egui::scroll_area::ScrollSource { drag: egui::scroll_area::DragScroll::Never, ..Default::default() },
        );
        let output = area.show(ui, |ui| {
            let (content_rect, response) =
                ui.allocate_exact_size(vec2(size.width as f32, size.height as f32), Sense::click_and_drag());
            response.widget_info(|| WidgetInfo::labeled(Role::Image, true, name));
            let visible = content_rect.intersect(ui.clip_rect());
            let scroll_offset =
                WorldPos::new((visible.min.x - content_rect.min.x).into(), (visible.min.y - content_rect.min.y).into())
                    / zoom.0;
            let viewport = *self.viewport.insert(Viewport::new(
                visible,
                scroll_offset,
                Scale::new(zoom.0 * pixel_ratio),
                ui.pixels_per_point(),
            ));
            let grid = Some(GridLines { color: Color::BLACK.with_alpha(70), offset: Default::default() });
            if visible.is_positive() {
                let options = Options {
                    backdrop_color: Some(theme::from_egui(theme::colors(ui.visuals()).map_background)),
                    grid,
                    ..Options::default()
                };
                self.pages.paint(ui.painter(), &viewport, &map, options, images);
            }
            if let Some(rect) = self.scroll_target.take().and_then(|tile| self.tile_rect(tile)) {
                ui.scroll_to_rect(rect, None);
            }
            if response.dragged_by(egui::PointerButton::Middle) {
                ui.scroll_with_delta_animation(response.drag_delta(), egui::style::ScrollAnimation::none());
            }
            (response, ui.painter().clone())
        });
        let zoom_delta = ui.input(|input| input.zoom_delta());
        if zoom_delta != 1.0 && ui.rect_contains_pointer(output.inner_rect) {
            self.zoom = Some(Zoom((zoom.0 * f64::from(zoom_delta)).clamp(1.0 / 32.0, 16.0)));
        }
        output.inner
    }
}
