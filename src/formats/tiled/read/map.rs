//! `<map>`.

use super::{Node, Reader, tileset::read_pixels};
use crate::{
    formats::{Cause, FileError},
    model::{CellSize, Grid, LayerId, Map, ObjectId, PixelDelta, PixelSize, WorldPos, limits},
};

pub const CHUNK_SIDE_RANGE: std::ops::RangeInclusive<i32> = 4..=1024;

impl Reader<'_> {
    pub(super) fn read_map<'a>(&self, node: impl Node<'a>) -> Result<Map, FileError> {
        let grid = self.read_grid(node)?;
        self.check_cell_limits(node, &mut 0)?;
        let tilesets = node
            .children_named("tileset")
            .map(|tileset| self.read_map_tileset(tileset))
            .collect::<Result<Vec<_>, _>>()?;
        let chunk_side = |name| {
            let declared =
                node.child("editorsettings").and_then(|settings| settings.child("chunksize")?.get_integer(name));
            declared.filter(|side| *side != 0).map_or(Map::DEFAULT_CHUNK_SIZE.width, |side: i32| {
                side.clamp(*CHUNK_SIDE_RANGE.start(), *CHUNK_SIDE_RANGE.end())
            })
        };
        let mut map = Map {
            class: node.get_string("class"),
            render_order: self.read_keyword(node, "renderorder"),
            compression_level: node.get_integer("compressionlevel").filter(|level| *level != -1),
            parallax_origin: WorldPos::new(
                node.get_real("parallaxoriginx").unwrap_or(0.0),
                node.get_real("parallaxoriginy").unwrap_or(0.0),
            ),
            background: node.get_parsed("backgroundcolor"),
            chunk_size: CellSize::new(chunk_side("width"), chunk_side("height")),
            export: self.read_export_target(node),
            properties: self.read_properties(node),
            layers: self.read_layers(node, &tilesets)?,
            tilesets,
            ..Map::new(grid)
        };
        let next_id = |max_id: Option<u32>, counter| {
            max_id.unwrap_or(0).saturating_add(1).max(node.get_integer(counter).unwrap_or(1))
        };
        map.next_layer_id = LayerId(next_id(map.all_layers().map(|layer| layer.id.0).max(), "nextlayerid"));
        map.next_object_id = ObjectId(next_id(map.objects().map(|(_, object)| object.id.0).max(), "nextobjectid"));
        Ok(map)
    }

    fn read_grid<'a>(&self, node: impl Node<'a>) -> Result<Grid, FileError> {
        let orientation = node.get_parsed("orientation").ok_or_else(|| {
            let choices = "orthogonal, isometric, staggered, hexagonal or oblique";
            self.invalid_at(
                node,
                format!("the map's orientation is {:?}; expected {choices}", node.get_string("orientation")),
            )
        })?;
        let infinite = node.get_flag("infinite").unwrap_or(false);
        let read_map_side =
            |name| self.read_bounded_integer(node, name, if infinite { i32::MAX } else { limits::MAX_MAP_SIDE });
        let read_tile_side = |name| self.read_bounded_integer(node, name, limits::MAX_TILE_SIDE);
        let tile_size = PixelSize::new(read_tile_side("tilewidth")?, read_tile_side("tileheight")?);
        Ok(Grid {
            orientation,
            size: CellSize::new(read_map_side("width")?, read_map_side("height")?),
            tile_size: tile_size.max(PixelSize::splat(1)),
            infinite,
            hex_side: read_pixels(node, "hexsidelength"),
            stagger_axis: self.read_keyword(node, "staggeraxis"),
            stagger_index: self.read_keyword(node, "staggerindex"),
            skew: PixelDelta::new(read_pixels(node, "skewx"), read_pixels(node, "skewy")),
        })
    }

    /// Rejects a map that exceeds the cell limits before any layer is decoded.
    fn check_cell_limits<'a>(&self, parent: impl Node<'a>, total: &mut u64) -> Result<(), FileError> {
        for group in parent.children_named("group") {
            self.check_cell_limits(group, total)?;
        }
        for layer in parent.children_named("layer") {
            let chunks: Vec<_> = layer.children_named("data").flat_map(|data| data.children_named("chunk")).collect();
            let has_unchunked_data =
                |data| Node::child(data, "tile").is_some() || !Node::raw_text(data).trim_ascii().is_empty();
            let unchunked_layer =
                (chunks.is_empty() || layer.children_named("data").any(has_unchunked_data)).then_some(layer);
            let mut cell_count = 0;
            for part in chunks.into_iter().chain(unchunked_layer) {
                cell_count += self.read_cell_rect(part)?.size().cast::<u64>().area();
            }
            *total += cell_count;
            let (subject, limit) = match cell_count {
                _ if cell_count > limits::MAX_LAYER_CELLS => {
                    (format!("{}, with {cell_count} cells,", layer.label()), limits::MAX_LAYER_CELLS)
                }
                _ if *total > limits::MAX_MAP_CELLS => {
                    ("the number of cells in all layers".into(), limits::MAX_MAP_CELLS)
                }
                _ => continue,
            };
            return Err(self.error_at(layer, Cause::Limit { what: subject, limit }));
        }
        Ok(())
    }
}
