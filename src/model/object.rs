//! Objects and the templates that they inherit from.

use std::sync::Arc;

use super::{
    Cell, Color, Degrees, FileRef, MapTileset, ObjectDelta, ObjectKey, ObjectPos, ObjectSize, Properties, word_enum,
};

/// The class of an object at which the player arrives.
pub const SPAWN_CLASS: &str = "spawn";
/// The class of an area that leads to a spawn.
pub const EXIT_CLASS: &str = "exit";

/// TMX has no attribute for a locked object, and Tiled would drop a custom attribute.
pub const LOCKED_PROPERTY: &str = "tilewright.locked";

/// The id that the file gives an object. It may repeat; `ObjectKey` does not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub u32);

impl ObjectId {
    pub const NONE: Self = Self(0);
}

word_enum!(HorizontalAlign {
    #[default]
    Left,
    Center,
    Right,
    Justify
});
word_enum!(VerticalAlign {
    #[default]
    Top,
    Center,
    Bottom
});

#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    pub text: String,
    pub font_family: String,
    pub pixel_size: u32,
    pub wrap: bool,
    pub color: Color,
    pub bold: bool,
    pub italic: bool,
    pub underline: bool,
    pub strikeout: bool,
    pub kerning: bool,
    pub horizontal: HorizontalAlign,
    pub vertical: VerticalAlign,
}

impl Default for Text {
    fn default() -> Self {
        Self {
            text: String::new(),
            font_family: "sans-serif".into(),
            pixel_size: 16,
            wrap: false,
            color: Color::BLACK,
            bold: false,
            italic: false,
            underline: false,
            strikeout: false,
            kerning: true,
            horizontal: HorizontalAlign::Left,
            vertical: VerticalAlign::Top,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Shape {
    #[default]
    Rectangle,
    Ellipse,
    Capsule,
    Point,
    /// Points are relative to the object's position.
    Polygon(Vec<ObjectDelta>),
    Polyline(Vec<ObjectDelta>),
    Text(Box<Text>),
}

impl Shape {
    pub fn points(&self) -> Option<&[ObjectDelta]> {
        match self {
            Self::Polygon(points) | Self::Polyline(points) => Some(points),
            _ => None,
        }
    }

    pub fn points_mut(&mut self) -> Option<&mut Vec<ObjectDelta>> {
        match self {
            Self::Polygon(points) | Self::Polyline(points) => Some(points),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Template {
    /// The tileset in which the object's gid is resolved.
    pub tileset: Option<MapTileset>,
    pub object: Object,
}

/// Shared by all instances of one template.
#[derive(Clone, Debug, PartialEq)]
pub struct TemplateRef {
    pub file: FileRef,
    /// `None` while the file cannot be read.
    pub template: Option<Arc<Template>>,
}

/// A field that is `None` is inherited from the template, or else has the default. The methods of the same names return
/// the effective value.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Object {
    pub key: ObjectKey,
    pub id: ObjectId,
    pub template: Option<Arc<TemplateRef>>,
    pub position: ObjectPos,
    pub name: Option<String>,
    pub class: Option<String>,
    /// Resolved in the map's tilesets. See `Map::object_tile`.
    pub cell: Option<Cell>,
    pub size: Option<ObjectSize>,
    pub rotation: Option<Degrees>,
    pub opacity: Option<f64>,
    pub visible: Option<bool>,
    pub shape: Option<Shape>,
    /// Excludes inherited properties. See `Map::inherited_properties`.
    pub properties: Properties,
}

impl Object {
    pub fn loaded_template(&self) -> Option<&Template> {
        self.template.as_ref()?.template.as_deref()
    }

    fn resolve_field<'a, T>(&'a self, field: impl Fn(&'a Self) -> Option<T>) -> Option<T> {
        field(self).or_else(|| field(&self.loaded_template()?.object))
    }

    /// An empty name does not override the template's.
    pub fn name(&self) -> &str {
        self.resolve_field(|object| object.name.as_deref().filter(|name| !name.is_empty())).unwrap_or_default()
    }

    /// The object's class or its template's. `Map::object_class` also falls back to its tile's.
    pub fn class(&self) -> &str {
        self.resolve_field(|object| object.class.as_deref().filter(|class| !class.is_empty())).unwrap_or_default()
    }

    /// A size overrides the template's only if both sides are above 0.
    pub fn size(&self) -> ObjectSize {
        self.resolve_field(|object| object.size.filter(|size| !size.is_empty() || object.loaded_template().is_none()))
            .unwrap_or_default()
    }

    pub fn rotation(&self) -> Degrees {
        self.resolve_field(|object| object.rotation).unwrap_or_default()
    }

    pub fn opacity(&self) -> f64 {
        self.resolve_field(|object| object.opacity).unwrap_or(1.0)
    }

    pub fn visible(&self) -> bool {
        self.resolve_field(|object| object.visible).unwrap_or(true)
    }

    pub fn shape(&self) -> &Shape {
        static RECTANGLE: Shape = Shape::Rectangle;
        self.resolve_field(|object| object.shape.as_ref()).unwrap_or(&RECTANGLE)
    }

    /// The shape as an override that can be edited.
    pub fn shape_mut(&mut self) -> &mut Shape {
        let shape = self.shape().clone();
        self.shape.insert(shape)
    }

    /// A locked object cannot be picked on the canvas, moved or deleted.
    pub fn is_locked(&self) -> bool {
        self.properties.value(LOCKED_PROPERTY) == Some(&super::Value::Bool(true))
    }

    pub fn set_locked(&mut self, locked: bool) {
        if locked {
            self.properties.set(LOCKED_PROPERTY, super::Value::Bool(true))
        } else {
            drop(self.properties.remove(LOCKED_PROPERTY))
        }
    }

    pub fn is_tile(&self) -> bool {
        self.resolve_field(|object| object.cell).is_some_and(|cell| !cell.is_empty())
    }
}
