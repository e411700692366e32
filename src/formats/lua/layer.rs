//! Layers and objects as Lua tables.

use std::{
    collections::BTreeSet,
    io::{self, Write},
    sync::Arc,
};

use base64::Engine;
use rustc_hash::FxHashMap;

use super::{
    Writer, serialize_color, serialize_point, to_keyword,
    value::{Lua, Table},
};
use crate::{
    formats::export::{collect_used_cells, group_by_tileset},
    model::{
        BlendMode, Cell, CellGrid, CellPos, CellRect, Encoding, Gid, Layer, LayerKind, Map, MapTileset, Object,
        Placement, Shape, Text, TileLayer, TilesetKey,
    },
};

/// Maps cells to contiguous gids, with no gaps or overlaps between tilesets, as Lua loaders require.
pub struct GidMapping<'a> {
    map: &'a Map,
    first_gids: FxHashMap<TilesetKey, Gid>,
    cells: FxHashMap<Cell, Cell>,
}

impl<'a> GidMapping<'a> {
    pub fn from_map(map: &'a Map) -> Self {
        let mut used_cells_by_tileset = group_by_tileset(map, collect_used_cells(map));
        let (mut first_gids, mut cells, mut next_gid) = (FxHashMap::default(), FxHashMap::default(), 1u32);
        for map_tileset in &map.tilesets {
            let packed = MapTileset { first_gid: Gid(next_gid), ..map_tileset.clone() };
            let mut span = map_tileset.tileset.id_span();
            for (cell, tile) in used_cells_by_tileset.remove(&map_tileset.key).unwrap_or_default() {
                span = span.max(tile.id.0 + 1);
                cells.insert(cell, packed.cell(tile.id, tile.flips));
            }
            first_gids.insert(map_tileset.key, packed.first_gid);
            next_gid = next_gid.saturating_add(span);
        }
        Self { map, first_gids, cells }
    }

    pub fn first_gid(&self, map_tileset: &MapTileset) -> Gid {
        self.first_gids.get(&map_tileset.key).copied().unwrap_or(map_tileset.first_gid)
    }

    fn remap_cell(&self, cell: Cell) -> u32 {
        self.cells.get(&cell).map_or(0, |cell| cell.0)
    }

    fn add_cells(&self, table: Table, tiles: &TileLayer) -> io::Result<Table> {
        let table = match tiles.encoding {
            Encoding::Csv | Encoding::Xml => table.set("encoding", "lua"),
            Encoding::Base64 => table.set("encoding", "base64"),
            compressed => table.set("encoding", "base64").set("compression", to_keyword(compressed)),
        };
        let mut cells = tiles.cells.clone();
        cells.replace_tiles(|cell| Cell(self.remap_cell(cell)));
        if !self.map.grid.infinite {
            return Ok(table.set("data", encode_cells(&cells, tiles.encoding, CellRect::from_size(tiles.size))?));
        }
        let size = self.map.chunk_size;
        let chunk_origin = |position: CellPos| {
            (position.y - position.y.rem_euclid(size.height), position.x - position.x.rem_euclid(size.width))
        };
        let chunk_origins: BTreeSet<_> = tiles.cells.tiles().map(|(position, _)| chunk_origin(position)).collect();
        let chunks = chunk_origins.into_iter().map(|(y, x)| {
            let data = encode_cells(&cells, tiles.encoding, CellRect::from_origin_and_size(CellPos::new(x, y), size))?;
            Ok(serialize_point(x, y).set("width", size.width).set("height", size.height).set("data", data))
        });
        Ok(table.set("chunks", chunks.collect::<io::Result<Lua>>()?))
    }
}

fn write_rows<W: Write>(mut writer: W, cells: &CellGrid, rect: CellRect) -> io::Result<W> {
    let mut row = vec![Cell::EMPTY; rect.width().max(0) as usize];
    for y in rect.y_range() {
        cells.read_row(CellPos::new(rect.min.x, y), &mut row);
        row.iter_mut().for_each(|cell| cell.0 = cell.0.to_le());
        writer.write_all(bytemuck::cast_slice(&row))?;
    }
    Ok(writer)
}

fn encode_cells(cells: &CellGrid, encoding: Encoding, rect: CellRect) -> io::Result<Lua> {
    let level = flate2::Compression::default();
    let bytes = match encoding {
        Encoding::Csv | Encoding::Xml => return Ok(Lua::Rows(cells.clone(), rect)),
        Encoding::Base64 => write_rows(Vec::new(), cells, rect)?,
        Encoding::Gzip => write_rows(flate2::write::GzEncoder::new(Vec::new(), level), cells, rect)?.finish()?,
        Encoding::Zlib => write_rows(flate2::write::ZlibEncoder::new(Vec::new(), level), cells, rect)?.finish()?,
        Encoding::Zstd => {
            let mut encoder = zstd::Encoder::new(Vec::new(), 0)?;
            // Loaders size their buffer from the frame header.
            encoder.set_pledged_src_size(Some(rect.size().cast::<u64>().area() * size_of::<Cell>() as u64))?;
            write_rows(encoder, cells, rect)?.finish()?
        }
    };
    Ok(Lua::String(base64::engine::general_purpose::STANDARD.encode(bytes)))
}

fn new_typed_table(kind: &str) -> Table {
    Table::default().set("type", kind)
}

impl Writer<'_> {
    pub(super) fn serialize_layers(&mut self, layers: &[Arc<Layer>], gids: &GidMapping) -> io::Result<Lua> {
        layers.iter().map(|layer| self.serialize_layer(layer, gids)).collect()
    }

    fn serialize_layer(&mut self, layer: &Layer, gids: &GidMapping) -> io::Result<Table> {
        Ok(match &layer.kind {
            LayerKind::Tiles(tiles) => {
                let table = new_typed_table("tilelayer").set("x", tiles.shift.x).set("y", tiles.shift.y);
                let table = table.set("width", tiles.size.width).set("height", tiles.size.height);
                gids.add_cells(self.add_common_fields(table, layer), tiles)?
            }
            LayerKind::Objects(_) => self.serialize_object_layer(layer, gids),
            LayerKind::Group(layers) => self
                .add_common_fields(new_typed_table("group"), layer)
                .set("layers", self.serialize_layers(layers, gids)?),
            LayerKind::Image(image_layer) => {
                let path = image_layer.image.as_ref().map(|image| self.serialize_image_path(&layer.name, image));
                let color_key =
                    image_layer.image.as_ref().and_then(|image| image.color_key).map(|color_key| color_key.to_string());
                let table = new_typed_table("imagelayer").set("image", path.unwrap_or_default());
                let table = self.add_common_fields(table.set_optional("transparentcolor", color_key), layer);
                table.set("repeatx", image_layer.repeat_x).set("repeaty", image_layer.repeat_y)
            }
        })
    }

    fn add_common_fields(&self, table: Table, layer: &Layer) -> Table {
        table
            .apply_if(layer.id.0 != 0, |table| table.set("id", layer.id.0))
            .set("name", &layer.name)
            .set("class", &layer.class)
            .set("visible", layer.visible)
            .set("opacity", layer.opacity)
            .set("offsetx", layer.offset.x)
            .set("offsety", layer.offset.y)
            .set("parallaxx", layer.parallax.x)
            .set("parallaxy", layer.parallax.y)
            .set_optional("tintcolor", layer.tint.map(serialize_color))
            .apply_if(layer.blend != BlendMode::Normal, |table| table.set("mode", to_keyword(layer.blend)))
            .set("properties", self.serialize_properties(&layer.properties))
    }

    pub(super) fn serialize_object_layer(&self, layer: &Layer, gids: &GidMapping) -> Table {
        let draw_order = layer.object_layer().map(|object_layer| object_layer.draw_order).unwrap_or_default();
        let objects = layer.objects().iter().map(|object| self.serialize_object(object, gids));
        self.add_common_fields(new_typed_table("objectgroup").set("draworder", to_keyword(draw_order)), layer)
            .set("objects", Lua::from_iter(objects))
    }

    fn serialize_object(&self, object: &Object, gids: &GidMapping) -> Table {
        let shape = match object.shape() {
            Shape::Rectangle => "rectangle",
            Shape::Ellipse => "ellipse",
            Shape::Capsule => "capsule",
            Shape::Point => "point",
            Shape::Polygon(_) => "polygon",
            Shape::Polyline(_) => "polyline",
            Shape::Text(_) => "text",
        };
        let size =
            if object.is_tile() { Placement::new(gids.map, object).rect.size().cast_unit() } else { object.size() };
        let points = object
            .shape()
            .points()
            .map(|points| Lua::from_iter(points.iter().map(|position| serialize_point(position.x, position.y))));
        let table = Table::default()
            .set("id", object.id.0)
            .set("name", object.name())
            .set(self.class_key, object.class())
            .set("shape", shape)
            .set("x", object.position.x)
            .set("y", object.position.y)
            .set("width", size.width)
            .set("height", size.height)
            .set("rotation", object.rotation().0)
            .set("opacity", object.opacity())
            .set_optional("gid", object.cell.filter(|cell| !cell.is_empty()).map(|cell| gids.remap_cell(cell)))
            .set("visible", object.visible())
            .set_optional(shape, points);
        let table = if let Shape::Text(text) = object.shape() { add_text_fields(table, text) } else { table };
        table.set("properties", self.serialize_properties(&object.properties))
    }
}

fn add_text_fields(table: Table, text: &Text) -> Table {
    let defaults = Text::default();
    let styles = [
        ("wrap", text.wrap),
        ("bold", text.bold),
        ("italic", text.italic),
        ("underline", text.underline),
        ("strikeout", text.strikeout),
    ];
    let table = table
        .set("text", &text.text)
        .apply_if(text.font_family != defaults.font_family, |table| table.set("fontfamily", &text.font_family))
        .apply_if(text.pixel_size != defaults.pixel_size, |table| table.set("pixelsize", text.pixel_size))
        .apply_if(text.color != defaults.color, |table| table.set("color", serialize_color(text.color)))
        .apply_if(!text.kerning, |table| table.set("kerning", false))
        .apply_if(text.horizontal != defaults.horizontal, |table| table.set("halign", to_keyword(text.horizontal)))
        .apply_if(text.vertical != defaults.vertical, |table| table.set("valign", to_keyword(text.vertical)));
    styles.into_iter().filter(|(_, enabled)| *enabled).fold(table, |table, (style, enabled)| table.set(style, enabled))
}
