//! The four kinds of layer, and tile data.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use rayon::prelude::*;

use super::{Node, Reader, Syntax, parse_keyword};
use crate::{
    formats::{
        Cause, FileError, line_at,
        tiled::{
            LAYER_NAMES,
            cell_codec::{DecodeError, decode_cells},
        },
    },
    model::{
        CellDelta, CellGrid, CellPos, CellRect, CellSize, Encoding, ImageLayer, Layer, LayerId, LayerKind, MapTileset,
        ObjectLayer, Parallax, TileLayer, WorldDelta, limits, positions,
    },
};

impl Reader<'_> {
    pub(super) fn read_layers<'a>(
        &self,
        parent: impl Node<'a>,
        tilesets: &[MapTileset],
    ) -> Result<Vec<Arc<Layer>>, FileError> {
        let nodes: Vec<_> = parent.children().filter(|child| LAYER_NAMES.contains(&child.name())).collect();
        // The first error in the file is reported, and the layers after it are skipped.
        let first_error_index = AtomicUsize::new(usize::MAX);
        let read_unless_failed = |(index, node)| {
            (index < first_error_index.load(Ordering::Relaxed)).then(|| {
                self.read_layer(node, tilesets)
                    .inspect_err(|_| _ = first_error_index.fetch_min(index, Ordering::Relaxed))
            })
        };
        let layers: Vec<_> = nodes.into_par_iter().with_max_len(1).enumerate().filter_map(read_unless_failed).collect();
        layers.into_iter().collect()
    }

    pub(super) fn read_layer<'a>(&self, node: impl Node<'a>, tilesets: &[MapTileset]) -> Result<Arc<Layer>, FileError> {
        let flag = |name| node.get_flag(name).unwrap_or(false);
        let kind = match node.name() {
            "layer" => LayerKind::Tiles(self.read_tile_layer(node)?),
            "objectgroup" => {
                let nodes: Vec<_> = node.children_named("object").collect();
                let objects = nodes
                    .into_par_iter()
                    .with_min_len(512)
                    .map(|object| self.read_object(object, tilesets).map(Arc::new));
                let objects = objects.collect::<Result<Vec<_>, _>>()?.into();
                LayerKind::Objects(ObjectLayer {
                    color: node.get_parsed("color"),
                    draw_order: parse_keyword(node, "draworder")
                        .map_err(|error| self.invalid_at(node, error.describe(node)))?,
                    objects,
                })
            }
            "imagelayer" => LayerKind::Image(ImageLayer {
                image: self.read_image(node)?,
                repeat_x: flag("repeatx"),
                repeat_y: flag("repeaty"),
            }),
            _ => LayerKind::Group(self.read_layers(node, tilesets)?),
        };
        let has_legacy_position = node.name() == "imagelayer" && node.attribute("offsetx").is_none();
        let offset = |name, legacy_name| {
            node.get_real(name).or_else(|| node.get_real(legacy_name).filter(|_| has_legacy_position)).unwrap_or(0.0)
        };
        Ok(Arc::new(Layer {
            id: LayerId(node.get_integer("id").unwrap_or(0)),
            class: node.get_string("class"),
            visible: node.get_flag("visible").unwrap_or(true),
            locked: flag("locked"),
            opacity: node.get_real("opacity").unwrap_or(1.0),
            tint: node.get_parsed("tintcolor"),
            offset: WorldDelta::new(offset("offsetx", "x"), offset("offsety", "y")),
            parallax: Parallax::new(
                node.get_real("parallaxx").unwrap_or(1.0),
                node.get_real("parallaxy").unwrap_or(1.0),
            ),
            blend: self.read_keyword(node, "mode"),
            properties: self.read_properties(node),
            ..Layer::new(node.get_string("name"), kind)
        }))
    }

    /// The cells that a layer or chunk covers.
    pub(super) fn read_cell_rect<'a>(&self, node: impl Node<'a>) -> Result<CellRect, FileError> {
        let size = CellSize::new(
            self.read_bounded_integer(node, "width", limits::MAX_MAP_SIDE)?,
            self.read_bounded_integer(node, "height", limits::MAX_MAP_SIDE)?,
        );
        Ok(CellRect::from_origin_and_size(self.read_cell_position(node, ["x", "y"])?, size))
    }

    fn read_cell_position<'a>(&self, node: impl Node<'a>, [x, y]: [&str; 2]) -> Result<CellPos, FileError> {
        let coordinate = |name| match node.get_integer::<i64>(name).unwrap_or(0) {
            value if value.unsigned_abs() > limits::MAX_CELL_COORDINATE as u64 => {
                let subject = format!("the {name} of {}, {value},", node.label());
                Err(self.error_at(node, Cause::Limit { what: subject, limit: limits::MAX_CELL_COORDINATE as u64 }))
            }
            value => Ok(value as i32),
        };
        Ok(CellPos::new(coordinate(x)?, coordinate(y)?))
    }

    fn read_tile_layer<'a, N: Node<'a>>(&self, node: N) -> Result<TileLayer, FileError> {
        let data = node.child("data");
        let rect = match data {
            // With chunks, the declared size is ignored and may be arbitrarily large.
            Some(data) if data.children().next().is_some_and(|first| first.name() == "chunk") => {
                self.read_cell_rect(node).unwrap_or_default()
            }
            _ => self.read_cell_rect(node)?,
        };
        let mut tiles =
            TileLayer { size: rect.size(), shift: CellDelta::new(rect.min.x, rect.min.y), ..TileLayer::default() };
        let Some(data) = data else { return Ok(tiles) };
        tiles.encoding = self.read_encoding(node, data)?;
        let has_start = N::SYNTAX == Syntax::Json && data.children().next().is_none();
        let start = if has_start { self.read_cell_position(node, ["startx", "starty"])? } else { CellPos::zero() };
        self.read_cells(
            node,
            data,
            CellRect::from_origin_and_size(start, tiles.size),
            tiles.encoding,
            &mut tiles.cells,
        )?;
        for chunk in data.children_named("chunk") {
            self.read_cells(node, chunk, self.read_cell_rect(chunk)?, tiles.encoding, &mut tiles.cells)?;
        }
        Ok(tiles)
    }

    fn read_encoding<'a, N: Node<'a>>(&self, layer: N, data: N) -> Result<Encoding, FileError> {
        let keyword = |name| data.get_string(name).trim().to_ascii_lowercase();
        match (keyword("encoding").as_str(), keyword("compression").as_str()) {
            ("", _) => Ok(Encoding::Xml),
            ("csv", _) => Ok(Encoding::Csv),
            ("base64", "") => Ok(Encoding::Base64),
            ("base64", "gzip") => Ok(Encoding::Gzip),
            ("base64", "zlib") => Ok(Encoding::Zlib),
            ("base64", "zstd") => Ok(Encoding::Zstd),
            ("base64", other) => {
                Err(self.invalid_at(data, format!("{} has the unknown compression {other:?}", layer.label())))
            }
            (other, _) => Err(self.invalid_at(data, format!("{} has the unknown encoding {other:?}", layer.label()))),
        }
    }

    fn read_cells<'a, N: Node<'a>>(
        &self,
        layer: N,
        container: N,
        rect: CellRect,
        encoding: Encoding,
        grid: &mut CellGrid,
    ) -> Result<(), FileError> {
        let to_file_error = |error: DecodeError| self.invalid_at(container, format!("{} {error}", layer.label()));
        let mut cell_positions = positions(rect);
        for tile in container.children_named("tile") {
            let too_many = || to_file_error(DecodeError::TooManyCells { expected: rect.size().cast::<u64>().area() });
            grid.set(cell_positions.next().ok_or_else(too_many)?, tile.cell().unwrap_or_default());
        }
        let text = container.raw_text();
        decode_cells(grid, rect, encoding, &text).map_err(|error| {
            let line_offset =
                if let DecodeError::InvalidGid { offset, .. } = error { line_at(&text, offset) - 1 } else { 0 };
            FileError { line: Some(container.line() + line_offset), ..to_file_error(error) }
        })
    }
}
