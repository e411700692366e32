//! Exports maps and tilesets as Lua tables, in the same structure as Tiled.

mod layer;
mod tileset;
mod value;

use std::{path::Path, sync::Arc};

use value::{Lua as LuaValue, Table};

use super::{
    Companions, Compatibility, Content, ContentKind, FileError, Format, Loss, LossKind, WriteJob, WriteOutput,
    export::{
        DocumentPart, Feature, clone_without_templates, collect_used_cells, list_map_losses, list_tileset_losses,
    },
    parent_directory,
    syntax::minimize::minimize_outside_strings,
    tiled::check_output_size,
};
use crate::model::{Color, Map, Orientation, Properties, Value};

pub struct Lua;

struct Writer<'a> {
    directory: &'a Path,
    companions: Companions<'a>,
    /// The key for the class of an object or a tile.
    class_key: &'static str,
}

fn to_keyword(value: impl Into<&'static str>) -> &'static str {
    value.into()
}

fn serialize_color(color: Color) -> LuaValue {
    [color.r, color.g, color.b].into_iter().chain((color.a != 255).then_some(color.a)).collect()
}

fn serialize_point(x: impl Into<LuaValue>, y: impl Into<LuaValue>) -> Table {
    Table::default().set("x", x).set("y", y)
}

fn is_supported(_: DocumentPart, feature: Feature) -> bool {
    !matches!(feature, Feature::Locked | Feature::LayerColor | Feature::Transformations | Feature::CustomType(_))
}

impl Writer<'_> {
    fn serialize_value(&self, value: &Value) -> LuaValue {
        match value {
            Value::Int(number) => (*number).into(),
            Value::Float(number) => (*number).into(),
            Value::Bool(flag) => (*flag).into(),
            Value::Object(id) => Table::default().set("id", id.0).into(),
            Value::Class(members) => self.serialize_properties(members).into(),
            Value::List(items) => items.iter().map(|item| self.serialize_value(&item.value)).collect(),
            text => text.text(self.directory).into(),
        }
    }

    fn serialize_properties(&self, properties: &Properties) -> Table {
        let mut sorted = Vec::from_iter(properties.iter());
        sorted.sort_by_key(|(name, _)| *name);
        sorted.into_iter().fold(Table::default(), |table, (name, typed_value)| {
            table.set_quoted(name, self.serialize_value(&typed_value.value))
        })
    }

    fn serialize_map(&mut self, table: Table, map: &Map) -> std::io::Result<Table> {
        let (grid, gids) = (&map.grid, layer::GidMapping::from_map(map));
        let tilesets =
            map.tilesets.iter().map(|map_tileset| self.serialize_map_tileset(map_tileset, gids.first_gid(map_tileset)));
        let tilesets: LuaValue = tilesets.collect();
        Ok(table
            .set("class", &map.class)
            .set("orientation", to_keyword(grid.orientation))
            .set("renderorder", to_keyword(map.render_order))
            .set("width", grid.size.width)
            .set("height", grid.size.height)
            .set("tilewidth", grid.tile_size.width)
            .set("tileheight", grid.tile_size.height)
            .set("nextlayerid", map.next_layer_id.0)
            .set("nextobjectid", map.next_object_id.0)
            .set_optional("hexsidelength", (grid.orientation == Orientation::Hexagonal).then_some(grid.hex_side))
            .apply_if(grid.is_staggered(), |table| {
                table
                    .set("staggeraxis", to_keyword(grid.stagger_axis))
                    .set("staggerindex", to_keyword(grid.stagger_index))
            })
            .set_optional("skewx", Some(grid.skew.x).filter(|skew| *skew != 0))
            .set_optional("skewy", Some(grid.skew.y).filter(|skew| *skew != 0))
            .apply_if(map.parallax_origin != Default::default(), |table| {
                table.set("parallaxorigin", serialize_point(map.parallax_origin.x, map.parallax_origin.y))
            })
            .set_optional("backgroundcolor", map.background.map(serialize_color))
            .set("properties", self.serialize_properties(&map.properties))
            .set("tilesets", tilesets)
            .set("layers", self.serialize_layers(&map.layers, &gids)?))
    }
}

impl Format for Lua {
    fn id(&self) -> &str {
        "lua"
    }

    fn name(&self) -> &str {
        "Lua"
    }

    fn extensions(&self, kind: ContentKind) -> Vec<&str> {
        if kind == ContentKind::Template { vec![] } else { vec!["lua"] }
    }

    fn can_replace(&self, _path: &Path, existing: &[u8], _job: &WriteJob) -> bool {
        let head = String::from_utf8_lossy(&existing[..existing.len().min(256)]);
        head.starts_with("return") && head.contains("luaversion")
    }

    fn minimize(&self, bytes: Vec<u8>, path: &Path) -> Result<Vec<u8>, FileError> {
        minimize_outside_strings(bytes, path)
    }

    fn write(&self, job: &WriteJob) -> Result<WriteOutput, FileError> {
        self.write_compatible(job, Compatibility::default())
    }

    fn write_compatible(&self, job: &WriteJob, compatibility: Compatibility) -> Result<WriteOutput, FileError> {
        check_output_size(job.content, None, |_| "0, ".len() as u64).map_err(|cause| job.error(cause))?;
        let version = compatibility.version;
        let class_key = version.class_key().into();
        let mut writer =
            Writer { directory: parent_directory(job.path), companions: Companions::new(job.path), class_key };
        let versions = Table::default()
            .set("version", version.format_version())
            .set("luaversion", "5.1")
            .set("tiledversion", "1.12.2");
        let (table, losses) = if let Content::Tileset(tileset) = job.content {
            let mut tileset = Arc::clone(tileset);
            tileset.detach_templates();
            (
                writer.serialize_tileset(versions.set("name", &tileset.name), &tileset),
                list_tileset_losses(&tileset, &is_supported),
            )
        } else {
            let mut map = clone_without_templates(job.require_map()?);
            map.assign_missing_ids();
            let table =
                writer.serialize_map(versions, &map).map_err(|error| job.rejection_error(vec![error.to_string()]))?;
            let orphan = collect_used_cells(&map).into_iter().find(|cell| map.tile(*cell).is_none());
            let orphan_loss =
                orphan.map(|cell| format!("tiles that belong to no tileset, such as gid {}", cell.gid().0));
            // An external tileset is only referenced, so it has no losses.
            map.tilesets.retain(|map_tileset| map_tileset.file.is_none());
            let is_supported_detached =
                |part: DocumentPart, feature: Feature| is_supported(part, feature) && feature != Feature::Template;
            (table, list_map_losses(&map, &is_supported_detached).into_iter().chain(orphan_loss).collect())
        };
        let mut text = String::from("return ");
        LuaValue::from(table).print(&mut text, "\n");
        Ok(WriteOutput {
            bytes: (text + "\n").into_bytes(),
            companions: writer.companions.files,
            losses: Loss::from_descriptions(LossKind::Dropped, losses),
        })
    }
}
