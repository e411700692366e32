//! Tiles that no tileset has.

use std::path::Path;

use super::{Fix, Problem, ProblemCode};
use crate::{
    model::{Cell, Map, MapTileset, TileRef},
    project::{FilePart, ObjectLocation, TileUsage, format_count, index::property_owners::describe_object},
};

/// False if the tileset or its image is missing: that is a separate problem, and it may have any tile.
pub fn is_unknown_tile(tilesets: &[MapTileset], cell: Cell) -> bool {
    let Some(TileRef { map_tileset, id, .. }) = TileRef::find(tilesets, cell) else { return !cell.is_empty() };
    match &map_tileset.tileset.image {
        _ if map_tileset.is_missing => false,
        Some(sheet) => !sheet.size.is_empty() && id.0 >= map_tileset.tileset.tile_count(),
        None => {
            map_tileset.tileset.tile(id).is_none()
                && id.0
                    >= if map_tileset.tileset.tiles.is_empty() { map_tileset.tileset.declared_tile_count } else { 0 }
        }
    }
}

/// One problem for all the cells of a map, and one for all its objects.
pub fn check_unknown_tiles(path: &Path, map: &Map, tiles: &[TileUsage]) -> Vec<Problem> {
    let unknown: Vec<&TileUsage> =
        tiles.iter().filter(|usage| is_unknown_tile(&map.tilesets, Cell(usage.gid.0))).collect();
    let cell_problem = unknown.first().map(|first| {
        let cells = format_count(unknown.iter().map(|usage| usage.count).sum(), "cell");
        let position = if let FilePart::Cell(_, position_text) = first.first_cell {
            format!(" at {}, {}", position_text.x, position_text.y)
        } else {
            String::new()
        };
        let message = format!("no tileset has the tile in {cells}, such as gid {}{position}", first.gid.0);
        Problem::new(path, first.first_cell, ProblemCode::UnknownTile, message).with_fix(Some(Fix::EraseUnknownTiles))
    });
    let mut objects = ObjectLocation::iter_objects(map)
        .filter(|(_, object)| object.cell.is_some_and(|cell| is_unknown_tile(&map.tilesets, cell)));
    let object_problem = objects.next().map(|(location, object)| {
        let others = Some(objects.count() as u64)
            .filter(|count| *count > 0)
            .map(|count| format!(" or of {}", format_count(count, "other object")));
        let message = format!(
            "no tileset has the tile of {}{}",
            describe_object(object.class(), object),
            others.unwrap_or_default()
        );
        Problem::new(path, FilePart::Object(location), ProblemCode::UnknownTile, message)
    });
    cell_problem.into_iter().chain(object_problem).collect()
}
