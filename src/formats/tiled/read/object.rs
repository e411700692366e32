//! `<object>` and its shapes.

use super::{Node, Reader};
use crate::{
    formats::FileError,
    model::{
        Degrees, MapTileset, Object, ObjectDelta, ObjectId, ObjectKey, ObjectPos, ObjectSize, Shape, Text, TileRef,
    },
};

impl Reader<'_> {
    pub(super) fn read_object<'a>(&self, node: impl Node<'a>, tilesets: &[MapTileset]) -> Result<Object, FileError> {
        let template = node.attribute("template").and_then(|raw_path| self.templates.get(&*raw_path)).cloned();
        let cell = node.cell().filter(|cell| !cell.is_empty());
        let declared_size =
            ObjectSize::new(node.get_real("width").unwrap_or(0.0), node.get_real("height").unwrap_or(0.0));
        let size = if template.is_some() {
            Some(declared_size).filter(|size| !size.is_empty())
        } else if let Some(tile) =
            cell.filter(|_| declared_size.is_empty()).and_then(|cell| TileRef::find(tilesets, cell))
        {
            let tile_size = tile.map_tileset.tileset.tile_image_size(tile.id).to_f64();
            let or_tile_side = |side: f64, tile_side: f64| if side == 0.0 { tile_side } else { side };
            Some(ObjectSize::new(
                or_tile_side(declared_size.width, tile_size.width),
                or_tile_side(declared_size.height, tile_size.height),
            ))
        } else {
            Some(declared_size)
        };
        let mut shape = None;
        for child in node.children() {
            shape = self.read_shape(child)?.or(shape);
        }
        Ok(Object {
            key: ObjectKey::default(),
            id: ObjectId(node.get_integer("id").unwrap_or(0)),
            name: node.attribute("name").filter(|name| template.is_none() || !name.is_empty()).map(Into::into),
            template,
            position: ObjectPos::new(node.get_real("x").unwrap_or(0.0), node.get_real("y").unwrap_or(0.0)),
            class: node.class(),
            cell,
            size,
            rotation: node.get_real("rotation").map(Degrees),
            opacity: node.get_real("opacity"),
            visible: node.get_flag("visible"),
            shape,
            properties: self.read_properties(node),
        })
    }

    fn read_shape<'a>(&self, node: impl Node<'a>) -> Result<Option<Shape>, FileError> {
        Ok(Some(match node.name() {
            "ellipse" => Shape::Ellipse,
            "capsule" => Shape::Capsule,
            "point" => Shape::Point,
            "polygon" => Shape::Polygon(self.read_points(node)?),
            "polyline" => Shape::Polyline(self.read_points(node)?),
            "text" => Shape::Text(Box::new(self.read_text(node))),
            _ => return Ok(None),
        }))
    }

    fn read_points<'a>(&self, node: impl Node<'a>) -> Result<Vec<ObjectDelta>, FileError> {
        let list = node.attribute("points").unwrap_or_default();
        let tokens = list.split(|next: char| next == ',' || next.is_whitespace()).filter(|token| !token.is_empty());
        let finite_or_zero = |number: f64| {
            if !number.is_finite() {
                self.warn(node, || format!("a point of a {} is {number}, and is read as 0", node.name()));
            }
            if number.is_finite() { number } else { 0.0 }
        };
        let numbers: Option<Vec<f64>> = tokens.map(|token| token.parse().ok().map(finite_or_zero)).collect();
        match numbers {
            Some(numbers) if numbers.len() % 2 == 0 => {
                Ok(numbers.chunks(2).map(|pair| ObjectDelta::new(pair[0], pair[1])).collect())
            }
            _ => Err(self.invalid_at(
                node,
                format!("the points of a {} must be pairs of numbers, such as 0,0 16,8", node.name()),
            )),
        }
    }

    fn read_text<'a>(&self, node: impl Node<'a>) -> Text {
        let default = Text::default();
        let flag = |name| node.get_flag(name).unwrap_or(false);
        Text {
            text: node.text().into_owned(),
            font_family: node.attribute("fontfamily").map_or(default.font_family, Into::into),
            pixel_size: node.get_integer("pixelsize").filter(|size| *size > 0).unwrap_or(default.pixel_size),
            wrap: flag("wrap"),
            color: node.get_parsed("color").unwrap_or(default.color),
            bold: flag("bold"),
            italic: flag("italic"),
            underline: flag("underline"),
            strikeout: flag("strikeout"),
            kerning: node.get_flag("kerning").unwrap_or(true),
            horizontal: self.read_keyword(node, "halign"),
            vertical: self.read_keyword(node, "valign"),
        }
    }
}
