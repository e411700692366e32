//! The attributes and child elements that the reader loads into the model, or that carry no information.

use std::str::FromStr;

use super::read::{CHUNK_SIDE_RANGE, Syntax, parse_color_key, parse_real};
use crate::model::{
    Alignment, BlendMode, Cell, Color, FillMode, Gid, HorizontalAlign, OverlayOrientation, RenderOrder, RenderSize,
    StaggerAxis, StaggerIndex, VerticalAlign, WangKind, limits,
};

/// The values of an attribute that reach the model unchanged.
#[derive(Clone, Copy)]
pub enum AttributeType {
    /// Any value is kept, rejected by the reader, or recomputed by the writer.
    Any,
    Integer(i64, i64),
    Real,
    Flag,
    /// An obsolete attribute that is dropped, and has no effect when it is 0.
    Zero,
    Gid,
    Parsed(fn(&str) -> bool),
}

impl AttributeType {
    pub fn accepts(self, text: &str, syntax: Syntax) -> bool {
        match self {
            Self::Any => true,
            _ if text.trim().is_empty() => true,
            Self::Integer(min, max) => syntax.parse_integer(text).is_some_and(|number| (min..=max).contains(&number)),
            Self::Real => parse_real(text).is_some(),
            Self::Flag => syntax.parse_flag(text).is_some(),
            Self::Zero => parse_real(text) == Some(0.0),
            Self::Gid => syntax.parse_integer(text).and_then(Cell::from_signed).is_some(),
            Self::Parsed(parses) => parses(text.trim()),
        }
    }
}

fn parsed_as<T: FromStr>() -> AttributeType {
    AttributeType::Parsed(|text| text.parse::<T>().is_ok())
}

/// Pseudo-element: a `<tileset>` with a `source`.
pub const TILESET_REFERENCE: &str = "tileset reference";
/// Pseudo-element: a `<tile>` inside layer data.
pub const CELL: &str = "cell";

/// `None` for an attribute that `element` does not have.
pub fn attribute_type(element: &str, attribute: &str) -> Option<AttributeType> {
    use AttributeType::{Any, Flag, Integer, Real, Zero};
    const UNSIGNED: AttributeType = Integer(0, u32::MAX as i64);
    const TILE_OR_NONE: AttributeType = Integer(-1, u32::MAX as i64);
    const PIXELS: AttributeType = Integer(-(limits::MAX_IMAGE_SIDE as i64), limits::MAX_IMAGE_SIDE as i64);
    const PIXEL_SIZE: AttributeType = Integer(0, limits::MAX_IMAGE_SIDE as i64);
    const SIGNED: AttributeType = Integer(i32::MIN as i64, i32::MAX as i64);
    let is_layer = super::LAYER_NAMES.contains(&element);
    let element =
        if ["wangedgecolor", "wangcornercolor", "terrain"].contains(&element) { "wangcolor" } else { element };
    Some(match (element, attribute) {
        ("map" | "tileset", "version" | "tiledversion" | "class") => Any,
        ("map" | "tileset", "backgroundcolor") => parsed_as::<Color>(),
        ("map" | "tileset", "tilewidth" | "tileheight") => UNSIGNED,
        ("map", "orientation" | "nextlayerid" | "nextobjectid") => Any,
        ("map" | "layer" | "chunk", "width" | "height") => UNSIGNED,
        ("map", "renderorder") => parsed_as::<RenderOrder>(),
        ("map", "compressionlevel") => SIGNED,
        ("map", "infinite") => Flag,
        ("map", "hexsidelength" | "skewx" | "skewy") => PIXELS,
        ("map", "staggeraxis") => parsed_as::<StaggerAxis>(),
        ("map", "staggerindex") => parsed_as::<StaggerIndex>(),
        ("map", "parallaxoriginx" | "parallaxoriginy") => Real,
        ("chunksize", "width" | "height") => Integer(0, (*CHUNK_SIDE_RANGE.end()).into()),
        ("export", "target" | "format") => Any,

        ("tileset" | TILESET_REFERENCE, "firstgid") => Integer(0, Gid::MAX.0.into()),
        ("tileset" | TILESET_REFERENCE, "source") => Any,
        ("tileset", "name" | "tilecount" | "columns") => Any,
        ("tileset", "spacing" | "margin") => PIXEL_SIZE,
        ("tileset", "objectalignment") => parsed_as::<Alignment>(),
        ("tileset", "tilerendersize") => parsed_as::<RenderSize>(),
        ("tileset", "fillmode") => parsed_as::<FillMode>(),
        ("tileoffset" | "tile", "x" | "y") => PIXELS,
        ("grid", "orientation") => parsed_as::<OverlayOrientation>(),
        ("grid" | "tile", "width" | "height") => PIXEL_SIZE,
        ("transformations", "hflip" | "vflip" | "rotate" | "preferuntransformed") => Flag,
        ("image", "source" | "format" | "width" | "height") => Any,
        ("image", "trans") => AttributeType::Parsed(|text| parse_color_key(text).is_some()),
        ("tile", "id") => UNSIGNED,
        ("tile", "type" | "class") => Any,
        ("tile", "terrain") => AttributeType::Parsed(|corners| corners.split(',').count() == 4),
        ("tile" | "wangcolor", "probability") => Real,
        ("frame", "tileid" | "duration") | ("wangtile", "tileid") => UNSIGNED,
        ("wangset" | "wangcolor", "name" | "class") | ("wangtile", "wangid") => Any,
        ("wangset" | "wangcolor", "tile") => TILE_OR_NONE,
        ("wangset", "type") => parsed_as::<WangKind>(),
        ("wangtile", "hflip" | "vflip" | "dflip") => Zero,
        ("wangcolor" | "objectgroup" | "text", "color") => parsed_as::<Color>(),

        (_, "name" | "class") if is_layer => Any,
        (_, "id") if is_layer => UNSIGNED,
        (_, "visible" | "locked") if is_layer => Flag,
        (_, "opacity" | "offsetx" | "offsety" | "parallaxx" | "parallaxy") if is_layer => Real,
        (_, "tintcolor") if is_layer => parsed_as::<Color>(),
        (_, "mode") if is_layer => parsed_as::<BlendMode>(),
        ("layer" | "chunk", "x" | "y") => SIGNED,
        ("objectgroup" | "group", "x" | "y") => Zero,
        // Old versions of Tiled wrote the map's size on every layer.
        ("objectgroup" | "imagelayer" | "group", "width" | "height") => Any,
        ("objectgroup", "draworder") | ("data", "encoding" | "compression") => Any,
        ("imagelayer", "x" | "y") => Real,
        ("imagelayer", "repeatx" | "repeaty") => Flag,
        (CELL | "object", "gid") => AttributeType::Gid,

        ("object", "id") => UNSIGNED,
        ("object", "template" | "name" | "type" | "class") => Any,
        ("object", "x" | "y" | "width" | "height" | "rotation" | "opacity") => Real,
        ("object", "visible") => Flag,
        ("polygon" | "polyline", "points") | ("text", "fontfamily") => Any,
        ("text", "pixelsize") => UNSIGNED,
        ("text", "wrap" | "bold" | "italic" | "underline" | "strikeout" | "kerning") => Flag,
        ("text", "halign") => parsed_as::<HorizontalAlign>(),
        ("text", "valign") => parsed_as::<VerticalAlign>(),
        ("property", "name") | ("property" | "item", "type" | "propertytype" | "value") => Any,
        _ => return None,
    })
}

#[derive(Clone, Copy)]
pub enum Multiplicity {
    Many,
    /// Of the children in the named group, only the last is read.
    Last(&'static str),
}

/// `None` for a child that `element` does not have. The children of a property depend on its type, and are not here.
pub fn child_multiplicity(element: &str, child: &str) -> Option<Multiplicity> {
    let (many, single): (&[&str], &[&'static str]) = match element {
        "map" => (&["properties", "tileset", "layer", "objectgroup", "imagelayer", "group"], &["editorsettings"]),
        "group" => (&["properties", "layer", "objectgroup", "imagelayer", "group"], &[]),
        "template" => (&[], &["tileset", "object"]),
        "editorsettings" => (&[], &["chunksize", "export"]),
        "tileset" => (
            &["properties", "tile", "wangsets"],
            &["editorsettings", "tileoffset", "grid", "transformations", "image", "terraintypes"],
        ),
        "tile" => (&["properties"], &["image", "objectgroup", "animation"]),
        "image" => (&[], &["data"]),
        "animation" => (&["frame"], &[]),
        "terraintypes" => (&["terrain"], &[]),
        "wangsets" => (&["wangset"], &[]),
        "wangset" => (&["properties", "wangcolor", "wangedgecolor", "wangcornercolor", "wangtile"], &[]),
        "wangcolor" | "wangedgecolor" | "wangcornercolor" | "terrain" => (&["properties"], &[]),
        "layer" => (&["properties"], &["data"]),
        "data" => (&["tile", "chunk"], &[]),
        "chunk" => (&["tile"], &[]),
        "objectgroup" => (&["properties", "object"], &[]),
        "imagelayer" => (&["properties"], &["image"]),
        "object" if SHAPE_NAMES.contains(&child) => return Some(Multiplicity::Last("shape")),
        "object" => (&["properties"], &[]),
        "properties" => (&["property"], &[]),
        _ => return None,
    };
    let single = single.iter().find(|name| **name == child).map(|name| Multiplicity::Last(name));
    single.or(many.contains(&child).then_some(Multiplicity::Many))
}

/// An object's shapes. In JSON, a later one takes precedence.
pub const SHAPE_NAMES: [&str; 6] = ["polygon", "polyline", "ellipse", "capsule", "point", "text"];
