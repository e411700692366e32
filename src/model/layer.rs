//! The four kinds of layer.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{
    CellDelta, CellGrid, CellSize, Color, Image, LayerKey, Object, ObjectKey, ObjectList, Properties, WorldDelta,
    word_enum,
};

/// The id that the file gives a layer; 0 for none. It may repeat; `LayerKey` does not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LayerId(pub u32);

word_enum!(BlendMode {
    #[default]
    Normal,
    Add,
    Multiply,
    Screen,
    Overlay,
    Darken,
    Lighten,
    ColorDodge,
    ColorBurn,
    HardLight,
    SoftLight,
    Difference,
    Exclusion,
});
word_enum!(DrawOrder {
    #[default]
    #[strum(serialize = "topdown")]
    TopDown,
    Index
});
word_enum!(
    /// How a tile layer's cells are stored. The compressed ones are also base64.
    Encoding {
        #[default]
        Csv,
        Base64,
        Gzip,
        Zlib,
        Zstd,
        Xml
    }
);

/// How fast a layer scrolls, relative to the camera.
pub type Parallax = euclid::default::Vector2D<f64>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TileLayer {
    /// May differ from the map's size. Ignored on an infinite map.
    pub size: CellSize,
    /// The obsolete `x` and `y`, which shift the layer by whole cells.
    pub shift: CellDelta,
    pub encoding: Encoding,
    pub cells: CellGrid,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ObjectLayer {
    pub color: Option<Color>,
    pub draw_order: DrawOrder,
    pub objects: ObjectList,
}

impl ObjectLayer {
    pub fn objects_mut(&mut self) -> &mut Vec<Arc<Object>> {
        self.objects.to_mut()
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ImageLayer {
    pub image: Option<Image>,
    pub repeat_x: bool,
    pub repeat_y: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LayerKind {
    Tiles(TileLayer),
    Objects(ObjectLayer),
    Image(ImageLayer),
    /// From the bottom up.
    Group(Vec<Arc<Layer>>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    pub key: LayerKey,
    pub id: LayerId,
    pub name: String,
    pub class: String,
    pub visible: bool,
    pub locked: bool,
    pub opacity: f64,
    pub tint: Option<Color>,
    pub offset: WorldDelta,
    pub parallax: Parallax,
    pub blend: BlendMode,
    pub properties: Properties,
    pub kind: LayerKind,
}

impl Layer {
    /// A layer without an id. `Map::create_layer` assigns one.
    pub fn new(name: impl Into<String>, kind: LayerKind) -> Self {
        Self {
            key: LayerKey::default(),
            id: LayerId::default(),
            name: name.into(),
            class: String::new(),
            visible: true,
            locked: false,
            opacity: 1.0,
            tint: None,
            offset: WorldDelta::zero(),
            parallax: Parallax::one(),
            blend: BlendMode::Normal,
            properties: Properties::default(),
            kind,
        }
    }

    pub fn tiles(&self) -> Option<&TileLayer> {
        if let LayerKind::Tiles(tiles) = &self.kind { Some(tiles) } else { None }
    }

    pub fn tiles_mut(&mut self) -> Option<&mut TileLayer> {
        if let LayerKind::Tiles(tiles) = &mut self.kind { Some(tiles) } else { None }
    }

    pub fn object_layer(&self) -> Option<&ObjectLayer> {
        if let LayerKind::Objects(objects) = &self.kind { Some(objects) } else { None }
    }

    pub fn object_layer_mut(&mut self) -> Option<&mut ObjectLayer> {
        if let LayerKind::Objects(objects) = &mut self.kind { Some(objects) } else { None }
    }

    /// Empty unless this is an object layer.
    pub fn objects(&self) -> &[Arc<Object>] {
        self.object_layer().map_or(&[], |layer| &layer.objects)
    }

    /// The objects whose key is in `keys`, from the bottom up.
    pub fn objects_by_keys<'a>(&'a self, keys: &'a FxHashSet<ObjectKey>) -> impl Iterator<Item = &'a Arc<Object>> {
        self.object_layer()
            .into_iter()
            .flat_map(|layer| layer.objects.indices_of(keys).map(|index| &layer.objects[index]))
    }

    /// Empty unless this is a group.
    pub fn children(&self) -> &[Arc<Self>] {
        if let LayerKind::Group(children) = &self.kind { children } else { &[] }
    }

    pub fn children_mut(&mut self) -> Option<&mut Vec<Arc<Self>>> {
        if let LayerKind::Group(children) = &mut self.kind { Some(children) } else { None }
    }

    pub fn image(&self) -> Option<&Image> {
        if let LayerKind::Image(layer) = &self.kind { layer.image.as_ref() } else { None }
    }
}

/// A layer's settings combined with those of its ancestor groups.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EffectiveLayerState {
    pub visible: bool,
    pub locked: bool,
    pub opacity: f64,
    pub tint: Color,
    pub offset: WorldDelta,
    pub parallax: Parallax,
    /// The number of ancestor groups.
    pub depth: usize,
}

impl EffectiveLayerState {
    pub(super) fn new(layer: &Layer, parent: Option<Self>) -> Self {
        let local = Self {
            visible: layer.visible,
            locked: layer.locked,
            opacity: layer.opacity,
            tint: layer.tint.unwrap_or(Color::WHITE),
            offset: layer.offset,
            parallax: layer.parallax,
            depth: 0,
        };
        parent.map_or(local, |parent| Self {
            visible: local.visible && parent.visible,
            locked: local.locked || parent.locked,
            opacity: local.opacity * parent.opacity,
            tint: local.tint.multiply(parent.tint),
            offset: local.offset + parent.offset,
            parallax: local.parallax.component_mul(parent.parallax),
            depth: parent.depth + 1,
        })
    }
}
