//! Paints and erases tiles on layers.

use std::{hash::BuildHasher, ops::Range};

use super::{Region, Stamp, layers, region, tilesets};
use crate::model::{Cell, CellPos, LayerKey, LayerKind, Map, TileId, TilesetKey};

/// The layer and the cells that a paint operation may modify.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub layer: LayerKey,
    /// The tile selection. Nothing outside it changes.
    pub mask: Option<&'a Region>,
}

impl Target<'_> {
    pub fn unmasked(layer: LayerKey) -> Self {
        Self { layer, mask: None }
    }
}

/// Calls `edit_row` on each run, clipped to the layer's extent and the mask of `target`. Locked layers are not
/// modified.
pub fn edit_runs(
    map: &mut Map,
    target: Target,
    runs: impl Iterator<Item = (i32, Range<i32>)>,
    mut edit_row: impl FnMut(CellPos, &mut [Cell]),
) {
    let unlocked = map.effective_layer_state(target.layer).is_some_and(|effective_state| !effective_state.locked);
    let Some(extent) = map
        .layer(target.layer)
        .and_then(|layer| layer.tiles())
        .filter(|_| unlocked)
        .map(|tiles| map.layer_extent(tiles).translate(tiles.shift))
    else {
        return;
    };
    let Some(tiles) = map.tiles_mut(target.layer) else { return };
    let clipped_runs = runs.filter(|(y, _)| extent.y_range().contains(y));
    let clipped_runs = clipped_runs.map(|(y, run)| (y, run.start.max(extent.min.x)..run.end.min(extent.max.x)));
    let allowed = clipped_runs.filter(|(_, run)| !run.is_empty()).flat_map(|(y, run)| {
        let parts = target.mask.map(|mask| mask.clip_run(y, run.clone()));
        target.mask.is_none().then_some(run).into_iter().chain(parts.into_iter().flatten()).map(move |part| (y, part))
    });
    for block in region::merge_runs_into_blocks(allowed) {
        let mut cells = tiles.cells.read_rect(block.translate(-tiles.shift));
        for (row, y) in cells.chunks_exact_mut(block.width() as usize).zip(block.y_range()) {
            edit_row(CellPos::new(block.min.x, y), row);
        }
        tiles.cells.write_rect(block.translate(-tiles.shift), &cells);
    }
}

pub fn erase(map: &mut Map, target: Target, region: &Region) {
    edit_runs(map, target, region.runs(), |_, row| row.fill(Cell::EMPTY));
}

/// A single-layer stamp paints on `target`. Each layer of a multi-layer stamp paints on the map layer of the same name,
/// which is created if missing.
fn resolve_target_layer<'a>(map: &mut Map, target: Target<'a>, stamp: &Stamp, index: usize) -> Target<'a> {
    if stamp.layers.len() == 1 {
        return target;
    }
    let name = &stamp.layers[index].name;
    let duplicate_index = stamp.layers[..index].iter().filter(|layer| layer.name == *name).count();
    let existing_key = map
        .all_layers()
        .filter(|layer| layer.name == *name && layer.tiles().is_some())
        .nth(duplicate_index)
        .map(|layer| layer.key);
    Target { layer: existing_key.unwrap_or_else(|| layers::add(map, name, map.create_empty_tiles(), None)), ..target }
}

/// Empty cells of `paint` leave `row` unchanged.
fn overlay_row<'a>(row: &mut [Cell], paint: impl IntoIterator<Item = &'a Cell>) {
    row.iter_mut().zip(paint).for_each(|(cell, new)| *cell = if new.is_empty() { *cell } else { *new });
}

/// Paints the stamp with its top left at each of `corners`.
pub fn stamp(map: &mut Map, target: Target, stamp: &Stamp, corners: &[CellPos]) {
    let restaggered = corners.iter().find_map(|corner| stamp.restaggered(&map.grid, *corner));
    for index in 0..stamp.layers.len() {
        let target = resolve_target_layer(map, target, stamp, index);
        let variants = [Some(stamp), restaggered.as_ref()].map(|variant| {
            variant.map(|variant| tilesets::import_grid(map, &variant.tilesets, &variant.layers[index].cells))
        });
        let variant_bounds =
            variants.each_ref().map(|cells| cells.as_ref().and_then(|cells| cells.bounds()).unwrap_or_default());
        let mut source = Vec::new();
        for corner in corners.iter().map(|corner| corner.to_vector()) {
            let variant = usize::from(!stamp.matches_stagger(&map.grid, corner.to_point()));
            let Some(cells) = &variants[variant] else { continue };
            let blocks = cells
                .chunk_rects()
                .filter_map(|chunk| chunk.intersection(&variant_bounds[variant]))
                .map(|block| block.translate(corner));
            edit_runs(
                map,
                target,
                blocks.flat_map(|block| block.y_range().map(move |y| (y, block.x_range()))),
                |start, row| {
                    source.resize(row.len(), Cell::EMPTY);
                    cells.read_row(start - corner, &mut source);
                    overlay_row(row, &source);
                },
            );
        }
    }
}

/// Repeats the stamp over a region, from the region's top left.
pub fn fill(map: &mut Map, target: Target, stamp: &Stamp, region: &Region) {
    let corner = region.bounds().min;
    for index in (0..stamp.layers.len()).filter(|_| !stamp.size.is_empty()) {
        let target = resolve_target_layer(map, target, stamp, index);
        let cells = tilesets::import_grid(map, &stamp.tilesets, &stamp.layers[index].cells);
        let mut pattern = vec![Cell::EMPTY; stamp.size.width as usize];
        edit_runs(map, target, region.runs(), |start, row| {
            cells.read_row(CellPos::new(0, (start.y - corner.y) % stamp.size.height), &mut pattern);
            let repeated = pattern.iter().cycle().skip(((start.x - corner.x) % stamp.size.width) as usize);
            overlay_row(row, repeated);
        });
    }
}

/// Fills each cell with one of the stamp's tiles, weighted by probability. The choice depends only on `seed` and the
/// cell position, so a preview equals its result.
pub fn scatter(map: &mut Map, target: Target, stamp: &Stamp, region: &Region, seed: u64) {
    let cells = || stamp.layers.iter().flat_map(|layer| layer.cells.tiles()).map(|(_, cell)| cell);
    let import = tilesets::create_cell_importer(map, &stamp.tilesets, cells());
    let mut total_weight = 0.0;
    let weighted_cells = cells().map(|cell| {
        total_weight += crate::model::TileRef::find(&stamp.tilesets, cell)
            .and_then(|tile| tile.data())
            .map_or(1.0, |tile| tile.probability.max(0.0));
        (total_weight, import(cell))
    });
    let choices: Vec<(f64, Cell)> = weighted_cells.collect();
    edit_runs(map, target, region.runs().filter(|_| total_weight > 0.0), |start, row| {
        for (cell, x) in row.iter_mut().zip(start.x..) {
            let sample =
                fastrand::Rng::with_seed(rustc_hash::FxBuildHasher.hash_one((seed, x, start.y))).f64() * total_weight;
            *cell = choices
                .get(choices.partition_point(|(cumulative_weight, _)| *cumulative_weight <= sample))
                .map_or(*cell, |(_, choice)| *choice);
        }
    });
}

/// Replaces the tiles `old_ids` of `tileset` with `new_id`, in the cells and objects of every unlocked layer.
pub fn replace_tiles(map: &mut Map, tileset: TilesetKey, old_ids: &[TileId], new_id: TileId, region: Option<&Region>) {
    let original_map = map.clone();
    let replace_cell = |cell: Cell| {
        original_map
            .tile(cell)
            .filter(|tile| tile.map_tileset.key == tileset && old_ids.contains(&tile.id))
            .map_or(cell, |tile| tile.map_tileset.cell(new_id, tile.flips))
    };
    let root_layers: Vec<_> = map.layers.iter().map(|layer| layer.key).collect();
    let objects_in_region = region.map(|region| super::selection::find_objects_in_region(map, region, &root_layers));
    for (layer, _) in original_map.layers_with_state().filter(|(_, effective_state)| !effective_state.locked) {
        match (region, map.layer_mut(layer.key).map(|layer| &mut layer.kind)) {
            (None, Some(LayerKind::Tiles(tiles))) => tiles.cells.replace_tiles(replace_cell),
            (Some(region), Some(LayerKind::Tiles(_))) => {
                edit_runs(map, Target::unmasked(layer.key), region.runs(), |_, row| {
                    row.iter_mut().for_each(|cell| *cell = replace_cell(*cell))
                })
            }
            (_, Some(LayerKind::Objects(object_layer))) => {
                let objects = object_layer.objects_mut().iter_mut().filter(|object| {
                    object.cell.map(replace_cell) != object.cell
                        && objects_in_region.as_ref().is_none_or(|keys| keys.contains(&object.key))
                });
                objects.map(std::sync::Arc::make_mut).for_each(|object| object.cell = object.cell.map(replace_cell));
            }
            _ => {}
        }
    }
}
