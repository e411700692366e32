//! Tilesets as Lua tables.

use super::{
    Writer, serialize_color, serialize_point, to_keyword,
    value::{Lua, Table},
};
use crate::model::{Gid, Image, Map, MapTileset, Tile, TileId, Tileset, WangSet};

fn serialize_tile_id(tile: Option<TileId>) -> i64 {
    tile.map_or(-1, |tile| tile.0.into())
}

impl Writer<'_> {
    /// An embedded image becomes a companion file, since the Lua format can only reference image files.
    pub(super) fn serialize_image_path(&mut self, label: &str, image: &Image) -> String {
        self.companions.get_or_add_image_file(label, image).to_raw_path(self.directory).into_owned()
    }

    pub(super) fn serialize_map_tileset(&mut self, map_tileset: &MapTileset, first_gid: Gid) -> Table {
        let table = Table::default().set("name", &map_tileset.tileset.name).set("firstgid", first_gid.0);
        let Some(file) = &map_tileset.file else { return self.serialize_tileset(table, &map_tileset.tileset) };
        let export_file =
            map_tileset.tileset.export.as_ref().map(|target| &target.file).filter(|file| !file.is_empty());
        table
            .set("filename", file.to_raw_path(self.directory))
            .set_optional("exportfilename", export_file.map(|file| file.to_raw_path(self.directory)))
    }

    pub(super) fn serialize_tileset(&mut self, table: Table, tileset: &Tileset) -> Table {
        let size = if tileset.is_collection() { tileset.max_tile_size() } else { tileset.tile_size };
        let mut table = table
            .set("class", &tileset.class)
            .set("tilewidth", size.width)
            .set("tileheight", size.height)
            .set("spacing", tileset.spacing)
            .set("margin", tileset.margin)
            .set("columns", tileset.columns());
        if let Some(image) = &tileset.image {
            table = table
                .set("image", self.serialize_image_path(&tileset.name, image))
                .set("imagewidth", image.size.width)
                .set("imageheight", image.size.height)
                .set_optional("transparentcolor", image.color_key.map(|key| key.to_string()));
        }
        let out_of_range_tiles =
            tileset.tiles.range(TileId(tileset.tile_count())..).filter(|_| !tileset.is_collection());
        let overlay = tileset.overlay_grid.map(|grid| (grid.orientation, grid.size));
        let (orientation, cell_size) = overlay.unwrap_or((Default::default(), tileset.tile_size));
        let grid = Table::default().set("orientation", to_keyword(orientation)).set("width", cell_size.width);
        let default_tile = Tile::default();
        let entries = tileset.export_entry_ids().into_iter().map(|id| (id, tileset.tile(id).unwrap_or(&default_tile)));
        table
            .set_optional("backgroundcolor", tileset.background.map(serialize_color))
            .set("objectalignment", to_keyword(tileset.alignment))
            .set("tilerendersize", to_keyword(tileset.render_size))
            .set("fillmode", to_keyword(tileset.fill_mode))
            .set("tileoffset", serialize_point(tileset.offset.x, tileset.offset.y))
            .set("grid", grid.set("height", cell_size.height))
            .set("properties", self.serialize_properties(&tileset.properties))
            .set("wangsets", Lua::from_iter(tileset.wang_sets.iter().map(|set| self.serialize_wang_set(set))))
            .set("tilecount", tileset.tile_count() + out_of_range_tiles.count() as u32)
            .set("tiles", Lua::from_iter(entries.map(|(id, tile)| self.serialize_tile(tileset, id, tile))))
    }

    fn serialize_tile(&mut self, tileset: &Tileset, id: TileId, tile: &Tile) -> Table {
        let mut properties = tile.properties.clone();
        tile.sequence
            .iter()
            .flat_map(|sequence| sequence.to_properties())
            .for_each(|(name, value)| properties.set(name, value));
        let mut table = Table::default()
            .set("id", id.0)
            .apply_if(!tile.class.is_empty(), |table| table.set(self.class_key, &tile.class))
            .apply_if(!properties.is_empty(), |table| table.set("properties", self.serialize_properties(&properties)));
        if let Some((image, rect)) = tileset.tile_image(id).filter(|_| tile.image.is_some()) {
            table = table
                .set("image", self.serialize_image_path(&tileset.name, image))
                .apply_if(tile.sub_rect.is_some(), |table| table.set("x", rect.min.x).set("y", rect.min.y))
                .apply_if(!rect.is_empty(), |table| table.set("width", rect.width()).set("height", rect.height()));
        }
        let empty_map = Map::new(Default::default());
        let shapes = tile
            .collision
            .as_ref()
            .map(|shapes| self.serialize_object_layer(shapes, &super::layer::GidMapping::from_map(&empty_map)));
        let frames = tile.animation.iter();
        let frames = frames.map(|frame| Table::default().set("tileid", frame.tile.0).set("duration", frame.duration.0));
        table
            .apply_if(tile.probability != 1.0, |table| table.set("probability", tile.probability))
            .set_optional("objectGroup", shapes)
            .apply_if(!tile.animation.is_empty(), |table| table.set("animation", Lua::from_iter(frames)))
    }

    fn serialize_wang_set(&self, set: &WangSet) -> Table {
        let colors = set.colors.iter().map(|terrain| {
            Table::default()
                .set("color", serialize_color(terrain.color))
                .set("name", &terrain.name)
                .set("class", &terrain.class)
                .set("probability", terrain.probability)
                .set("tile", serialize_tile_id(terrain.tile))
                .set("properties", self.serialize_properties(&terrain.properties))
        });
        let tiles = set.tiles.iter();
        let tiles = tiles.map(|(id, wang)| Table::default().set("wangid", Lua::from_iter(wang.0)).set("tileid", id.0));
        Table::default()
            .set("name", &set.name)
            .set("class", &set.class)
            .set("tile", serialize_tile_id(set.tile))
            .set("wangsettype", to_keyword(set.kind))
            .set("properties", self.serialize_properties(&set.properties))
            .set("colors", Lua::from_iter(colors))
            .set("wangtiles", Lua::from_iter(tiles))
    }
}
