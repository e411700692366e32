//! The serializer for both syntaxes: converts the model to an `Element` tree in Tiled's order, omitting defaults.

use std::{borrow::Cow, path::Path, sync::Arc};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    element::{Body, ClassStyle, DataLayout, Deferred, Element, LayerData, Scalar},
    read::Syntax,
};
use crate::{
    formats::{Content, SourceDocument, WriteJob, parent_directory},
    model::{
        AnyKey, CellRect, ClassKey, Color, CompatibilityVersion, Encoding, ExportTarget, Gid, Image, ImageSource,
        Layer, LayerKind, Map, MapTileset, Object, ObjectKey, ObjectLayer, Orientation, Properties, Shape, Template,
        Text, Tile, TileId, Tileset, Transformations, TypedValue, Value, ValueKind, WangSet,
    },
};

/// Some engines' readers require this attribute. It names the release whose format we write.
const TILED_VERSION: &str = "1.12.2";

/// Options that vary between the element trees of the same content.
#[derive(Clone, Copy, Default)]
pub struct Dialect {
    version: CompatibilityVersion,
    class_style: ClassStyle,
}

impl Dialect {
    /// `source_class_key` is the key that the source text uses, which takes precedence over that of `version`.
    pub fn new(syntax: Syntax, version: CompatibilityVersion, source_class_key: Option<ClassKey>) -> Self {
        let key = source_class_key.unwrap_or(version.class_key());
        Self { version, class_style: ClassStyle { key, writes_empty: syntax == Syntax::Json } }
    }
}

/// Renumbers the tiles of `content` if a first gid is 0, except where the output keeps that entry from `loaded`.
pub fn make_first_gids_positive<'a>(content: &'a Content, loaded: Option<&Content>) -> Cow<'a, Content> {
    let is_unchanged = |map_tileset: &MapTileset| match loaded {
        Some(Content::Map(map)) => {
            map.tileset(map_tileset.key).is_some_and(|old| old.file.is_some() == map_tileset.file.is_some())
        }
        other => other.is_some(),
    };
    let is_invalid = |map_tileset: &MapTileset| map_tileset.first_gid == Gid(0) && !is_unchanged(map_tileset);
    let mut content = Cow::Borrowed(content);
    match &*content {
        Content::Map(map) if map.tilesets.iter().any(is_invalid) => {
            let mut map = Map::clone(map);
            map.make_first_gids_positive();
            content = Cow::Owned(Content::Map(Arc::new(map)));
        }
        Content::Template(template) if template.tileset.iter().any(is_invalid) => {
            let mut template = Template::clone(template);
            template.make_first_gid_positive();
            content = Cow::Owned(Content::Template(Arc::new(template)));
        }
        _ => {}
    }
    content
}

struct Serializer<'a, 's> {
    directory: &'a Path,
    dialect: Dialect,
    /// `None` if every element must be treated as edited.
    edited: Option<&'s FxHashSet<AnyKey>>,
    /// True for a file that has no source.
    is_new_file: bool,
}

fn to_keyword(value: impl Into<&'static str>) -> &'static str {
    value.into()
}

fn format_color(color: Option<Color>) -> Option<String> {
    color.map(|color| color.to_string())
}

fn to_tile_number(tile: Option<TileId>) -> i64 {
    tile.map_or(-1, |tile| tile.0.into())
}

/// Builds the tree for a file that has no source. Its objects are built lazily as they are printed: built eagerly, they
/// would use ten times the file's size in memory.
pub fn build_new_tree<'a>(content: &'a Content, directory: &'a Path, dialect: Dialect) -> Element<'a> {
    Serializer { is_new_file: true, ..Serializer::new(directory, dialect) }.serialize_content(content)
}

impl<'a> Deferred<'a> {
    pub fn build(self) -> Element<'a> {
        Serializer::new(self.directory, Dialect { class_style: self.class_style, ..Dialect::default() })
            .serialize_object(self.object)
    }
}

/// Returns the keys of the object layers and objects that differ between `before` and `after`.
fn find_edited_keys(before: &Map, after: &Map) -> FxHashSet<AnyKey> {
    let mut edited = FxHashSet::default();
    let [old, new] = [(before, after), (after, before)].map(|(map, other)| {
        let mut displaced = FxHashMap::default();
        let other_layers: FxHashMap<_, _> = other.all_layers().map(|layer| (layer.key, layer)).collect();
        for layer in map.all_layers().filter(|layer| layer.object_layer().is_some()) {
            let counterpart = other_layers.get(&layer.key).copied();
            if counterpart != Some(layer) {
                edited.insert(layer.key.into());
                let other_objects = counterpart.map_or(&[][..], |counterpart| counterpart.objects());
                let objects = layer.objects().iter().enumerate();
                let moved = objects.filter(|(index, object)| {
                    other_objects.get(*index).is_none_or(|counterpart| !Arc::ptr_eq(object, counterpart))
                });
                displaced.extend(moved.map(|(_, object)| (Arc::as_ptr(object), object)));
            }
        }
        displaced
    });
    for (displaced, other) in [(&old, &new), (&new, &old)] {
        let unshared = displaced.iter().filter(|(address, _)| !other.contains_key(address));
        edited.extend(unshared.map(|(_, object)| AnyKey::from(object.key)));
    }
    edited
}

/// Builds the trees of the loaded and the current content. Objects and object layers that both share are not built, so
/// the cost of a save is proportional to the edit.
pub fn build_patch_trees<'a>(
    source_document: &'a SourceDocument,
    job: &WriteJob<'a>,
    dialect: Dialect,
) -> (Element<'a>, Element<'a>) {
    let (old_directory, new_directory) = (parent_directory(&source_document.path), parent_directory(job.path));
    let maps = source_document.content.map().zip(job.content.map());
    let edited = maps.filter(|_| old_directory == new_directory).map(|(before, after)| find_edited_keys(before, after));
    let build_tree = |content, directory| {
        Serializer { edited: edited.as_ref(), ..Serializer::new(directory, dialect) }.serialize_content(content)
    };
    let mut loaded = build_tree(&source_document.content, old_directory);
    if let (Content::Map(before), Content::Map(after)) = (&source_document.content, job.content) {
        // A missing or too low counter was derived from the highest ID. If that ID is deleted, the counter must be
        // written.
        let find_max_ids = |map: &Map| {
            [map.all_layers().map(|layer| layer.id.0).max(), map.objects().map(|(_, object)| object.id.0).max()]
                .map(Option::unwrap_or_default)
        };
        for ((counter, before), after) in
            ["nextlayerid", "nextobjectid"].into_iter().zip(find_max_ids(before)).zip(find_max_ids(after))
        {
            loaded.attributes.retain(|(name, _)| *name != counter || after >= before);
        }
    }
    match (&source_document.content, job.content, &mut loaded.body) {
        (Content::Tileset(before), Content::Tileset(after), _) => remove_stale_sizes(&mut loaded, before, after),
        (Content::Map(before), Content::Map(after), Body::Children(children)) => {
            let current: FxHashMap<_, _> =
                after.tilesets.iter().map(|map_tileset| (map_tileset.key, &map_tileset.tileset)).collect();
            for (element, before) in children.iter_mut().filter(|child| child.name == "tileset").zip(&before.tilesets) {
                if let Some(after) = current.get(&before.key) {
                    remove_stale_sizes(element, &before.tileset, after);
                }
            }
        }
        _ => {}
    }
    (loaded, build_tree(job.content, new_directory))
}

/// The reader takes sizes from the image file, so stale sizes compare as unedited. Once tiles have been renumbered for
/// the new image, the sizes must be written, or the next reader would renumber again.
fn remove_stale_sizes(loaded: &mut Element, before: &Tileset, after: &Tileset) {
    if (before.declared_columns, before.declared_tile_count) == (after.declared_columns, after.declared_tile_count) {
        return;
    }
    loaded.attributes.retain(|(name, _)| !["columns", "tilecount"].contains(name));
    if let Body::Children(children) = &mut loaded.body {
        for image in children.iter_mut().filter(|child| child.name == "image") {
            image.attributes.retain(|(name, _)| !["width", "height"].contains(name));
        }
    }
}

impl<'a> Serializer<'a, '_> {
    fn new(directory: &'a Path, dialect: Dialect) -> Self {
        Self { directory, dialect, edited: None, is_new_file: false }
    }

    fn is_unedited(&self, key: impl Into<AnyKey>) -> bool {
        self.edited.is_some_and(|edited| !edited.contains(&key.into()))
    }

    fn serialize_content(&self, content: &'a Content) -> Element<'a> {
        let create_root = |name| {
            Element::new(name).set("version", self.dialect.version.format_version()).set("tiledversion", TILED_VERSION)
        };
        match content {
            Content::Map(map) => self.serialize_map(create_root("map"), map),
            Content::Tileset(tileset) => self.serialize_tileset(create_root("tileset"), tileset),
            Content::Template(template) => {
                let mut object = self.serialize_object(&template.object);
                object.key = None;
                object.attributes.retain(|(name, _)| !["id", "x", "y"].contains(name));
                let tileset = template
                    .tileset
                    .iter()
                    .map(|map_tileset| Element { key: None, ..self.serialize_map_tileset(map_tileset) });
                Element::new("template").add_children(tileset).add_children([object])
            }
        }
    }

    fn serialize_map(&self, element: Element<'a>, map: &'a Map) -> Element<'a> {
        let grid = &map.grid;
        let chunk_size = (map.chunk_size != Map::DEFAULT_CHUNK_SIZE)
            .then(|| Element::new("chunksize").set("width", map.chunk_size.width).set("height", map.chunk_size.height));
        element
            .set_non_default("class", map.class.as_str())
            .set("orientation", to_keyword(grid.orientation))
            .set("renderorder", to_keyword(map.render_order))
            .set_optional("compressionlevel", map.compression_level)
            .set("width", grid.size.width)
            .set("height", grid.size.height)
            .set("tilewidth", grid.tile_size.width)
            .set("tileheight", grid.tile_size.height)
            .set("infinite", grid.infinite)
            .set_optional("hexsidelength", (grid.orientation == Orientation::Hexagonal).then_some(grid.hex_side))
            .set_optional("staggeraxis", grid.is_staggered().then(|| to_keyword(grid.stagger_axis)))
            .set_optional("staggerindex", grid.is_staggered().then(|| to_keyword(grid.stagger_index)))
            .set_non_default("skewx", grid.skew.x)
            .set_non_default("skewy", grid.skew.y)
            .set_non_default("parallaxoriginx", map.parallax_origin.x)
            .set_non_default("parallaxoriginy", map.parallax_origin.y)
            .set_optional("backgroundcolor", format_color(map.background))
            .set("nextlayerid", map.next_layer_id.0)
            .set("nextobjectid", map.next_object_id.0)
            .add_children(
                Element::new("editorsettings")
                    .add_children(chunk_size)
                    .add_children(self.serialize_export_target(&map.export))
                    .into_non_empty(),
            )
            .add_children(self.serialize_properties(&map.properties))
            .add_children(map.tilesets.iter().map(|map_tileset| self.serialize_map_tileset(map_tileset)))
            .add_children(map.layers.iter().map(|layer| self.serialize_layer(layer, Some(map))))
    }

    fn serialize_export_target(&self, target: &'a Option<ExportTarget>) -> Option<Element<'a>> {
        let target = target.as_ref()?;
        Some(
            Element::new("export")
                .set_non_default("target", target.file.to_raw_path(self.directory))
                .set_non_default("format", target.format.as_str()),
        )
    }

    fn serialize_map_tileset(&self, map_tileset: &'a MapTileset) -> Element<'a> {
        let element = Element::keyed("tileset", map_tileset.key).set("firstgid", map_tileset.first_gid.0);
        match &map_tileset.file {
            Some(file) => element.set("source", file.to_raw_path(self.directory)),
            None => self.serialize_tileset(element, &map_tileset.tileset),
        }
    }

    fn serialize_tileset(&self, element: Element<'a>, tileset: &'a Tileset) -> Element<'a> {
        let offset = (tileset.offset != Default::default())
            .then(|| Element::new("tileoffset").set("x", tileset.offset.x).set("y", tileset.offset.y));
        let grid = tileset.overlay_grid.map(|grid| {
            Element::new("grid")
                .set("orientation", to_keyword(grid.orientation))
                .set("width", grid.size.width)
                .set("height", grid.size.height)
        });
        let transformations = Some(tileset.transformations)
            .filter(|transformations| *transformations != Transformations::default())
            .map(|transformations| {
                Element::new("transformations")
                    .set("hflip", transformations.flip_horizontally)
                    .set("vflip", transformations.flip_vertically)
                    .set("rotate", transformations.rotate)
                    .set("preferuntransformed", transformations.prefer_untransformed)
            });
        let entry_ids = if self.is_new_file { tileset.export_entry_ids() } else { tileset.entry_ids() };
        let build_entry = |id: TileId| {
            tileset.tile(id).map_or_else(|| Element::new("tile").set("id", id.0), |tile| self.serialize_tile(id, tile))
        };
        element
            .set("name", tileset.name.as_str())
            .set_non_default("class", tileset.class.as_str())
            .set("tilewidth", tileset.tile_size.width)
            .set("tileheight", tileset.tile_size.height)
            .set_non_default("spacing", tileset.spacing)
            .set_non_default("margin", tileset.margin)
            .set("tilecount", tileset.tile_count())
            .set("columns", tileset.columns())
            .set_optional("backgroundcolor", format_color(tileset.background))
            .set_keyword("objectalignment", tileset.alignment)
            .set_keyword("tilerendersize", tileset.render_size)
            .set_keyword("fillmode", tileset.fill_mode)
            .add_children(
                Element::new("editorsettings")
                    .add_children(self.serialize_export_target(&tileset.export))
                    .into_non_empty(),
            )
            .add_children(offset)
            .add_children(grid)
            .add_children(transformations)
            .add_children(self.serialize_properties(&tileset.properties))
            .add_children(self.serialize_image(tileset.image.as_ref()))
            .add_children(entry_ids.into_iter().map(build_entry))
            .add_children(
                Element::new("wangsets")
                    .add_children(tileset.wang_sets.iter().map(|set| self.serialize_wang_set(set)))
                    .into_non_empty(),
            )
    }

    fn serialize_tile(&self, id: TileId, tile: &'a Tile) -> Element<'a> {
        let mut element = Element::new("tile").set("id", id.0);
        if let Some(rect) = tile.sub_rect {
            element = element
                .set("x", rect.min.x)
                .set("y", rect.min.y)
                .set("width", rect.width())
                .set("height", rect.height());
        }
        let frames = tile
            .animation
            .iter()
            .map(|frame| Element::new("frame").set("tileid", frame.tile.0).set("duration", frame.duration.0 as i64));
        element
            .set_non_default(to_keyword(self.dialect.class_style.key), tile.class.as_str())
            .set_unless("probability", tile.probability, 1.0)
            .add_children(self.serialize_tile_properties(tile))
            .add_children(self.serialize_image(tile.image.as_ref()))
            .add_children(
                tile.collision.iter().map(|shapes| Element { key: None, ..self.serialize_layer(shapes, None) }),
            )
            .add_children(Element::new("animation").add_children(frames).into_non_empty())
    }

    /// A sequence has no dedicated element, and is serialized as properties.
    fn serialize_tile_properties(&self, tile: &'a Tile) -> Option<Element<'a>> {
        let properties = self.serialize_properties(&tile.properties);
        let Some(sequence) = &tile.sequence else { return properties };
        let sequence_properties = sequence.to_properties().map(|(name, value)| {
            let property = Element::new("property").set("name", name);
            match value {
                Value::Int(number) => property.set("type", to_keyword(ValueKind::Int)).set("value", number),
                text => property.set("value", text.text(self.directory)),
            }
        });
        Some(properties.unwrap_or(Element::new("properties")).add_children(sequence_properties))
    }

    fn serialize_image(&self, image: Option<&'a Image>) -> Option<Element<'a>> {
        let image = image?;
        let element = match &image.source {
            ImageSource::File(file) => Element::new("image").set("source", file.to_raw_path(self.directory)),
            ImageSource::Embedded(bytes) => Element::new("image")
                .set_optional(
                    "format",
                    image::guess_format(bytes).ok().and_then(|format| format.extensions_str().first().copied()),
                )
                .add_children([Element::new("data").set("encoding", "base64").with_body(Body::Bytes(bytes))]),
        };
        let key = image.color_key.map(|key| key.to_string().split_off(1));
        Some(
            element
                .set_optional("trans", key)
                .set_non_default("width", image.size.width)
                .set_non_default("height", image.size.height),
        )
    }

    fn serialize_wang_set(&self, set: &'a WangSet) -> Element<'a> {
        let colors = set.colors.iter().map(|terrain| {
            Element::new("wangcolor")
                .set("name", terrain.name.as_str())
                .set_non_default("class", terrain.class.as_str())
                .set("color", terrain.color.to_string())
                .set("tile", to_tile_number(terrain.tile))
                .set("probability", terrain.probability)
                .add_children(self.serialize_properties(&terrain.properties))
        });
        let tiles = set
            .tiles
            .iter()
            .map(|(id, wang)| Element::new("wangtile").set("tileid", id.0).set("wangid", Scalar::Numbers(&wang.0)));
        Element::new("wangset")
            .set("name", set.name.as_str())
            .set_non_default("class", set.class.as_str())
            .set("type", to_keyword(set.kind))
            .set("tile", to_tile_number(set.tile))
            .add_children(colors)
            .add_children(tiles)
            .add_children(self.serialize_properties(&set.properties))
    }

    fn serialize_layer(&self, layer: &'a Layer, map: Option<&'a Map>) -> Element<'a> {
        let mut element = match &layer.kind {
            LayerKind::Tiles(_) => Element::keyed("layer", layer.key),
            LayerKind::Objects(_) if map.is_some() && self.is_unedited(layer.key) => {
                return Element::keyed("objectgroup", layer.key).with_body(Body::Unedited);
            }
            LayerKind::Objects(objects) => Element::keyed("objectgroup", layer.key)
                .set_optional("color", format_color(objects.color))
                .set_keyword("draworder", objects.draw_order),
            LayerKind::Image(_) => Element::keyed("imagelayer", layer.key),
            LayerKind::Group(_) => Element::keyed("group", layer.key),
        };
        element = element
            .set_non_default("id", layer.id.0)
            .set_non_default("name", layer.name.as_str())
            .set_non_default("class", layer.class.as_str());
        if let Some(tiles) = layer.tiles() {
            element = element
                .set_non_default("x", tiles.shift.x)
                .set_non_default("y", tiles.shift.y)
                .set("width", tiles.size.width)
                .set("height", tiles.size.height);
        }
        let offset = Some(layer.offset).filter(|offset| *offset != Default::default());
        element = element
            .set_unless("visible", layer.visible, true)
            .set_non_default("locked", layer.locked)
            .set_unless("opacity", layer.opacity, 1.0)
            .set_optional("tintcolor", format_color(layer.tint))
            .set_optional("offsetx", offset.map(|offset| offset.x))
            .set_optional("offsety", offset.map(|offset| offset.y))
            .set_unless("parallaxx", layer.parallax.x, 1.0)
            .set_unless("parallaxy", layer.parallax.y, 1.0)
            .set_keyword("mode", layer.blend)
            .add_children(self.serialize_image(layer.image()))
            .add_children(self.serialize_properties(&layer.properties));
        match &layer.kind {
            LayerKind::Tiles(tiles) => {
                let (encoding, compression) = match tiles.encoding {
                    Encoding::Xml => ("", ""),
                    Encoding::Csv | Encoding::Base64 => (to_keyword(tiles.encoding), ""),
                    compressed => ("base64", to_keyword(compressed)),
                };
                let layout = match map {
                    Some(map) if map.grid.infinite => DataLayout::Chunks(map.chunk_size),
                    _ => DataLayout::Contiguous(CellRect::from_size(tiles.size)),
                };
                let level = map.and_then(|map| map.compression_level);
                let cells = LayerData {
                    layer: layer.key,
                    grid: &tiles.cells,
                    encoding: tiles.encoding,
                    layout,
                    compression_level: level,
                };
                element.add_children([Element::new("data")
                    .set_non_default("encoding", encoding)
                    .set_non_default("compression", compression)
                    .with_body(Body::LayerData(cells))])
            }
            LayerKind::Objects(objects) if self.is_new_file => {
                element.add_children(objects.objects.iter().map(|object| {
                    Element::keyed("object", object.key).with_body(Body::Deferred(Deferred {
                        object,
                        directory: self.directory,
                        class_style: self.dialect.class_style,
                    }))
                }))
            }
            LayerKind::Objects(ObjectLayer { objects, .. }) => {
                let build_child =
                    |(object, key): (&'a Arc<Object>, &ObjectKey)| match map.is_some() && self.is_unedited(*key) {
                        true => Element::keyed("object", *key).with_body(Body::Unedited),
                        false => self.serialize_object(object),
                    };
                element.add_children(
                    objects.par_iter().zip(objects.keys()).with_min_len(1024).map(build_child).collect::<Vec<_>>(),
                )
            }
            LayerKind::Image(image) => {
                element.set_non_default("repeatx", image.repeat_x).set_non_default("repeaty", image.repeat_y)
            }
            LayerKind::Group(layers) => {
                element.add_children(layers.iter().map(|layer| self.serialize_layer(layer, map)))
            }
        }
    }

    fn serialize_object(&self, object: &'a Object) -> Element<'a> {
        /// A template instance writes every override; any other object omits defaults.
        fn filter_explicit<T: PartialEq>(object: &Object, value: Option<T>, default: T) -> Option<T> {
            value.filter(|value| object.template.is_some() || *value != default)
        }
        let shape = object.shape.as_ref().and_then(|shape| match shape {
            Shape::Rectangle => None,
            Shape::Ellipse => Some(Element::new("ellipse")),
            Shape::Capsule => Some(Element::new("capsule")),
            Shape::Point => Some(Element::new("point")),
            Shape::Polygon(points) => Some(Element::new("polygon").set("points", Scalar::Points(points))),
            Shape::Polyline(points) => Some(Element::new("polyline").set("points", Scalar::Points(points))),
            Shape::Text(text_shape) => Some(serialize_text(text_shape)),
        });
        // An instance cannot override its template's name, class or size with an empty one.
        let ClassStyle { key, writes_empty } = self.dialect.class_style;
        let class = object.class.as_deref().unwrap_or_default();
        let has_class_key = !class.is_empty() || (writes_empty && object.template.is_none());
        let size = object.size.filter(|size| object.template.is_none() || !size.is_empty());
        Element::keyed("object", object.key)
            .set_non_default("id", object.id.0)
            .set_optional(
                "template",
                object.template.as_ref().map(|template| template.file.to_raw_path(self.directory)),
            )
            .set_non_default("name", object.name.as_deref().unwrap_or_default())
            .set_optional(to_keyword(key), has_class_key.then_some(class))
            .set_optional("gid", object.cell.map(|cell| cell.0))
            .set("x", object.position.x)
            .set("y", object.position.y)
            .set_optional("width", filter_explicit(object, size.map(|size| size.width), 0.0))
            .set_optional("height", filter_explicit(object, size.map(|size| size.height), 0.0))
            .set_optional("rotation", filter_explicit(object, object.rotation.map(|rotation| rotation.0), 0.0))
            .set_optional("opacity", filter_explicit(object, object.opacity, 1.0))
            .set_optional("visible", filter_explicit(object, object.visible, true))
            .add_children(self.serialize_properties(&object.properties))
            .add_children(shape)
    }

    fn serialize_properties(&self, properties: &'a Properties) -> Option<Element<'a>> {
        let entries = properties
            .iter()
            .map(|(name, value)| self.serialize_value(Element::new("property").set("name", name), value));
        Element::new("properties").add_children(entries).into_non_empty()
    }

    fn serialize_value(&self, element: Element<'a>, typed_value: &'a TypedValue) -> Element<'a> {
        let kind = if let Value::Unknown { kind, .. } = &typed_value.value {
            kind
        } else {
            to_keyword(typed_value.value.kind())
        };
        let element = element
            .set_unless("type", kind, to_keyword(ValueKind::String))
            .set_non_default("propertytype", typed_value.custom_type.as_str());
        match &typed_value.value {
            Value::Class(members) => element.add_children(self.serialize_properties(members)),
            Value::List(items) => {
                element.add_children(items.iter().map(|item| self.serialize_value(Element::new("item"), item)))
            }
            Value::String(text) | Value::Unknown { text, .. }
                if text.contains('\n') && !text.trim_ascii().is_empty() =>
            {
                element.with_body(Body::Text(text.into()))
            }
            Value::String(text) => element.set("value", text.as_str()),
            Value::Int(number) => element.set("value", *number),
            Value::Float(number) => element.set("value", *number),
            Value::Object(id) => element.set("value", id.0),
            other => element.set("value", other.text(self.directory)),
        }
    }
}

fn serialize_text(text: &Text) -> Element<'_> {
    let default = Text::default();
    Element::new("text")
        .set_optional("fontfamily", (text.font_family != default.font_family).then_some(text.font_family.as_str()))
        .set_unless("pixelsize", text.pixel_size, default.pixel_size)
        .set_non_default("wrap", text.wrap)
        .set_optional("color", format_color(Some(text.color).filter(|text_color| *text_color != default.color)))
        .set_non_default("bold", text.bold)
        .set_non_default("italic", text.italic)
        .set_non_default("underline", text.underline)
        .set_non_default("strikeout", text.strikeout)
        .set_unless("kerning", text.kerning, true)
        .set_keyword("halign", text.horizontal)
        .set_keyword("valign", text.vertical)
        .with_body(Body::Text(text.text.as_str().into()))
}
