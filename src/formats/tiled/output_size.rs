//! Rejects, before anything is encoded, a map whose file would be too large to open.

use rustc_hash::FxHashMap;

use super::chunks::list_chunks;
use crate::{
    formats::{Cause, Content},
    model::{Encoding, Map, TileLayer, limits},
};

/// Chunks up to this many cells are not counted: their text is at most a small multiple of their size in memory.
const MAX_UNCOUNTED_CHUNK_AREA: i32 = 64 * 64;

fn count_written_cells(map: &Map, tiles: &TileLayer) -> u64 {
    match map.grid.infinite {
        false => tiles.size.cast::<u64>().area(),
        true if map.chunk_size.area() <= MAX_UNCOUNTED_CHUNK_AREA => 0,
        true => list_chunks(&tiles.cells, map.chunk_size).len() as u64 * map.chunk_size.cast::<u64>().area(),
    }
}

/// Layers that are unchanged since `loaded` are copied from the source, and are not counted. `min_cell_bytes` returns
/// the minimum text length of one cell in the CSV or XML encoding.
pub fn check_output_size(
    content: &Content,
    loaded: Option<&Content>,
    min_cell_bytes: impl Fn(Encoding) -> u64,
) -> Result<(), Cause> {
    let Some(map) = content.map() else { return Ok(()) };
    let loaded = loaded.and_then(Content::map).filter(|loaded| loaded.grid.infinite == map.grid.infinite);
    let loaded_layers: FxHashMap<_, _> =
        loaded.iter().flat_map(|map| map.all_layers()).filter_map(|layer| Some((layer.key, layer.tiles()?))).collect();
    let (mut total_cells, mut total_bytes) = (0, 0);
    for (layer, tiles) in map.all_layers().filter_map(|layer| Some((layer, layer.tiles()?))) {
        let is_copied = |loaded: &&TileLayer| {
            loaded.encoding == tiles.encoding
                && (map.grid.infinite || (loaded.size == tiles.size && loaded.cells.is_shared_with(&tiles.cells)))
        };
        if loaded_layers.get(&layer.key).is_some_and(is_copied) {
            continue;
        }
        let cell_count = count_written_cells(map, tiles);
        total_cells += cell_count;
        total_bytes += match tiles.encoding {
            Encoding::Csv | Encoding::Xml => cell_count * min_cell_bytes(tiles.encoding),
            Encoding::Base64 => cell_count * 16 / 3,
            Encoding::Gzip | Encoding::Zlib | Encoding::Zstd => 0,
        };
        let (subject, limit) = if cell_count > limits::MAX_LAYER_CELLS {
            (format!("layer {:?}, with {cell_count} cells in its chunks,", layer.name), limits::MAX_LAYER_CELLS)
        } else if total_cells > limits::MAX_MAP_CELLS {
            ("the number of cells in all layers".into(), limits::MAX_MAP_CELLS)
        } else if total_bytes >= limits::MAX_FILE_BYTES {
            (format!("the file's size with uncompressed layers, over {total_bytes} bytes,"), limits::MAX_FILE_BYTES)
        } else {
            continue;
        };
        return Err(Cause::Limit { what: subject, limit });
    }
    Ok(())
}
