//! Converts JSON, including legacy forms, to a node tree with the structure of TMX, so that one reader serves both.

use std::{borrow::Cow, path::Path};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    formats::{
        Cause, FileError, line_at,
        syntax::raw_json::{RawJson, ShallowObject},
        tiled::{
            read::{Node, Syntax},
            schema::SHAPE_NAMES,
        },
    },
    model::limits,
};

pub struct NodeData<'a> {
    name: &'static str,
    source: RawJson<'a>,
    attributes: Vec<(Cow<'a, str>, Cow<'a, str>)>,
    children: Vec<NodeData<'a>>,
    text: Cow<'a, str>,
}

#[derive(Clone, Copy)]
pub struct JsonNode<'a> {
    node_data: &'a NodeData<'a>,
    file_text: &'a str,
}

impl<'a> Node<'a> for JsonNode<'a> {
    const SYNTAX: Syntax = Syntax::Json;

    fn name(self) -> &'a str {
        self.node_data.name
    }

    fn attribute(self, name: &str) -> Option<Cow<'a, str>> {
        self.node_data.attribute(name).map(Cow::Borrowed)
    }

    fn children(self) -> impl Iterator<Item = Self> {
        self.node_data.children.iter().map(move |node_data| Self { node_data, ..self })
    }

    fn text(self) -> Cow<'a, str> {
        Cow::Borrowed(&self.node_data.text)
    }

    fn raw_text(self) -> Cow<'a, str> {
        self.text()
    }

    fn line(self) -> u32 {
        line_at(self.file_text, self.node_data.source.offset_in(self.file_text))
    }
}

/// Each variant contains the offending value.
enum ConvertError<'a> {
    TooDeep(RawJson<'a>),
    UnknownLayerType(RawJson<'a>),
}

impl ConvertError<'_> {
    fn into_file_error(self, text: &str, path: &Path) -> FileError {
        let (value, cause) = match self {
            Self::TooDeep(value) => {
                (value, Cause::Limit { what: "the nesting of values".into(), limit: limits::MAX_NESTING_DEPTH as u64 })
            }
            Self::UnknownLayerType(layer) => {
                let label = layer.member("name").map_or("a layer".into(), |name| format!("layer {:?}", name.text()));
                let kind = layer.member("type");
                let actual = kind.map_or("no type".into(), |kind| format!("the unknown type {:?}", kind.text()));
                let expected = "expected tilelayer, objectgroup, imagelayer or group";
                (kind.unwrap_or(layer), Cause::Invalid(format!("{label} has {actual}; {expected}")))
            }
        };
        FileError::at_line(path, line_at(text, value.offset_in(text)), cause)
    }
}

type Result<'a, T> = std::result::Result<T, ConvertError<'a>>;

pub fn parse_document<'a>(text: &'a str, path: &Path) -> std::result::Result<NodeData<'a>, FileError> {
    // Layers are nearly all of a map's text, and each level that is parsed separately scans it again.
    let ShallowObject { members, layers } = match serde_json::from_str::<ShallowObject<true>>(text) {
        Ok(object) => object,
        // Either the text is not valid JSON, or its layers are not all objects.
        Err(_) => ShallowObject { members: RawJson::parse(text, path)?.members(), layers: None },
    };
    let members = Members::new(members).without_duplicates();
    let has_key = |name| members.get(name).is_some();
    let name = match members.get("type").map(RawJson::text).as_deref() {
        Some("map") => "map",
        Some("tileset") => "tileset",
        Some("template") => "template",
        _ if (has_key("layers") || layers.is_some()) && has_key("orientation") => "map",
        _ if has_key("tilewidth") && (has_key("image") || has_key("tiles")) => "tileset",
        _ => {
            return Err(FileError::at_line(
                path,
                1,
                Cause::Invalid(format!(
                    "the JSON root is not a map, tileset or template; its type is {:.40}",
                    members.get("type").map_or("missing", |kind| kind.0)
                )),
            ));
        }
    };
    let with_layers = |mut root: NodeData<'a>| {
        let convert =
            |object: ShallowObject<'a>| Some(convert_layer(object.find_source(text)?, Members::new(object.members), 0));
        let layers = layers.unwrap_or_default().into_par_iter().filter(|_| name == "map").filter_map(convert);
        root.children.extend(layers.collect::<Result<Vec<_>>>()?);
        Ok(root)
    };
    convert_members(name, RawJson(text.trim_ascii()), &members, 0)
        .and_then(with_layers)
        .map_err(|error| error.into_file_error(text, path))
}

struct Members<'a>(Vec<(Cow<'a, str>, RawJson<'a>)>);

impl<'a> Members<'a> {
    fn new(members: Vec<(RawJson<'a>, RawJson<'a>)>) -> Self {
        let non_null = members.into_iter().filter(|(_, value)| value.0 != "null");
        Self(non_null.map(|(key, value)| (key.text(), value)).collect())
    }

    fn from_object(object: RawJson<'a>) -> Self {
        Self::new(object.members())
    }

    /// Of two members with one key, the last wins.
    fn without_duplicates(mut self) -> Self {
        let mut seen_keys = FxHashSet::default();
        self.0.reverse();
        self.0.retain(|(key, _)| seen_keys.insert(key.clone()));
        self.0.reverse();
        self
    }

    /// Indexes the members by key, for an object that may have very many.
    fn build_index(object: Option<RawJson<'a>>) -> FxHashMap<Cow<'a, str>, RawJson<'a>> {
        object.into_iter().flat_map(|object| Self::from_object(object).0).collect()
    }

    fn get(&self, name: &str) -> Option<RawJson<'a>> {
        self.0.iter().rfind(|(key, _)| key == name).map(|(_, value)| *value)
    }

    fn items(&self, name: &str) -> Vec<RawJson<'a>> {
        self.get(name).map(RawJson::items).unwrap_or_default()
    }
}

pub fn as_attribute(value: RawJson<'_>) -> Cow<'_, str> {
    match value.0 {
        "true" => "1".into(),
        "false" => "0".into(),
        _ if value.is_array() => value.inner_text().into(),
        _ => value.text(),
    }
}

impl<'a> NodeData<'a> {
    fn new(name: &'static str, source: RawJson<'a>) -> Self {
        Self { name, source, attributes: Vec::new(), children: Vec::new(), text: "".into() }
    }

    /// Deallocates the tree on all cores.
    pub fn drop_in_parallel(self) {
        const MIN_PARALLEL_COUNT: usize = 1024;
        match self.children.len() {
            MIN_PARALLEL_COUNT.. => self.children.into_par_iter().with_min_len(MIN_PARALLEL_COUNT).for_each(drop),
            _ => self.children.into_iter().for_each(Self::drop_in_parallel),
        }
    }

    pub fn as_node(&'a self, file_text: &'a str) -> JsonNode<'a> {
        JsonNode { node_data: self, file_text }
    }

    fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().rfind(|(attribute_name, _)| attribute_name == name).map(|(_, value)| &**value)
    }

    fn with_attribute(mut self, name: &'static str, value: Option<Cow<'a, str>>) -> Self {
        self.attributes.extend(value.map(|value| (name.into(), value)));
        self
    }

    fn with_children(name: &'static str, source: RawJson<'a>, children: Vec<Self>) -> Option<Self> {
        (!children.is_empty()).then(|| Self { children, ..Self::new(name, source) })
    }
}

fn convert_object<'a>(name: &'static str, raw: RawJson<'a>, depth: usize) -> Result<'a, NodeData<'a>> {
    let members = Members::from_object(raw);
    // In these, one member's node depends on other members, so it must be built only once.
    let members = if ["tileset", "tile"].contains(&name) { members.without_duplicates() } else { members };
    convert_members(name, raw, &members, depth + 1)
}

fn convert_objects<'a>(name: &'static str, items: Vec<RawJson<'a>>, depth: usize) -> Result<'a, Vec<NodeData<'a>>> {
    items.into_par_iter().with_min_len(256).map(|item| convert_object(name, item, depth)).collect()
}

/// False for an empty item of `layers`, such as `null` or `{}`.
pub fn is_layer(item: RawJson) -> bool {
    item.is_object() && !item.inner_text().trim_ascii().is_empty()
}

/// The TMX name of a layer; `None` for an unknown type.
pub fn to_layer_element_name(kind: &str) -> Option<&'static str> {
    match kind {
        "tilelayer" => Some("layer"),
        _ => ["objectgroup", "imagelayer", "group"].into_iter().find(|name| *name == kind),
    }
}

fn convert_layer<'a>(raw: RawJson<'a>, members: Members<'a>, depth: usize) -> Result<'a, NodeData<'a>> {
    let name = members
        .get("type")
        .and_then(|kind| to_layer_element_name(&kind.text()))
        .ok_or(ConvertError::UnknownLayerType(raw))?;
    convert_members(name, raw, &members.without_duplicates(), depth + 1)
}

fn convert_members<'a>(
    name: &'static str,
    raw: RawJson<'a>,
    members: &Members<'a>,
    depth: usize,
) -> Result<'a, NodeData<'a>> {
    if depth >= limits::MAX_NESTING_DEPTH {
        return Err(ConvertError::TooDeep(raw));
    }
    // Exact capacities: unused capacity in each of many thousand objects would double the memory use.
    let children = Vec::from_iter(convert_properties(members.get("properties"), members.get("propertytypes"), depth)?);
    let mut node = NodeData { children, attributes: Vec::with_capacity(members.0.len()), ..NodeData::new(name, raw) };
    let children = &mut node.children;
    for (key, value) in &members.0 {
        let convert_items = |child| convert_objects(child, value.items(), depth);
        match (name, &**key) {
            (_, "properties" | "propertytypes") => {}
            ("map" | "group", "layers") => {
                let convert_item = |item: RawJson<'a>| convert_layer(item, Members::from_object(item), depth);
                children.extend(
                    value
                        .items()
                        .into_par_iter()
                        .filter(|item| is_layer(*item))
                        .map(convert_item)
                        .collect::<Result<Vec<_>>>()?,
                );
            }
            ("map", "tilesets") => children.extend(convert_items("tileset")?),
            ("objectgroup", "objects") => children.extend(convert_items("object")?),
            ("tileset", "tiles") if value.is_array() => children.extend(convert_items("tile")?),
            ("tileset", "tiles") => {
                for (id, tile) in value.members() {
                    children.push(convert_object("tile", tile, depth)?.with_attribute("id", Some(id.text())));
                }
            }
            ("tileset", "tileproperties") => {
                let types = Members::build_index(members.get("tilepropertytypes"));
                for (id, values) in Members::from_object(*value).without_duplicates().0 {
                    let tile_properties = convert_properties(Some(values), types.get(&id).copied(), depth)?;
                    children.extend(
                        NodeData::with_children("tile", values, tile_properties.into_iter().collect())
                            .map(|tile| tile.with_attribute("id", Some(id))),
                    );
                }
            }
            ("tileset", "wangsets") => {
                children.extend(NodeData::with_children("wangsets", *value, convert_items("wangset")?))
            }
            ("tileset", "terrains") => {
                children.extend(NodeData::with_children("terraintypes", *value, convert_items("terrain")?))
            }
            ("tile", "animation") => {
                children.extend(NodeData::with_children("animation", *value, convert_items("frame")?))
            }
            ("wangset", "colors") => children.extend(convert_items("wangcolor")?),
            ("wangset", "edgecolors") => children.extend(convert_items("wangedgecolor")?),
            ("wangset", "cornercolors") => children.extend(convert_items("wangcornercolor")?),
            ("wangset", "wangtiles") => children.extend(convert_items("wangtile")?),
            ("tileset" | "tile" | "imagelayer", "image") => children.push(
                [
                    ("source", "image"),
                    ("trans", "transparentcolor"),
                    ("width", "imagewidth"),
                    ("height", "imageheight"),
                ]
                .into_iter()
                .fold(NodeData::new("image", *value), |image, (xml_name, json_key)| {
                    image.with_attribute(xml_name, members.get(json_key).map(RawJson::text))
                }),
            ),
            ("layer", "data" | "chunks") => {
                if (key == "chunks") == is_chunked(members.get("data"), members.get("chunks")) {
                    children.push(convert_layer_data(members, *value, depth)?);
                }
            }
            ("chunk", "data") | ("text", "text") => node.text = as_attribute(*value),
            ("object", "ellipse" | "capsule" | "point") => {
                let marker = ["ellipse", "capsule", "point"]
                    .into_iter()
                    .find(|marker| marker == key)
                    .filter(|_| Syntax::Json.parse_flag(&value.text()) == Some(true));
                children.extend(marker.map(|marker| NodeData::new(marker, *value)));
            }
            ("object", "polygon") if value.is_array() => children.push(convert_points("polygon", *value)),
            ("object", "polyline") if value.is_array() => children.push(convert_points("polyline", *value)),
            _ if value.is_object() => {
                let element_names = [
                    "editorsettings",
                    "chunksize",
                    "export",
                    "tileoffset",
                    "grid",
                    "transformations",
                    "objectgroup",
                    "text",
                    "tileset",
                    "object",
                ];
                children.extend(
                    element_names
                        .into_iter()
                        .find(|element_name| element_name == key)
                        .map(|element_name| convert_object(element_name, *value, depth))
                        .transpose()?,
                );
            }
            _ => node.attributes.push((key.clone(), as_attribute(*value))),
        }
    }
    match name {
        "object" => children.sort_by_key(|child| SHAPE_NAMES.iter().position(|shape| *shape == child.name)),
        // Legacy edge colours are numbered before legacy corner colours.
        "wangset" => children
            .sort_by_key(|child| ["wangedgecolor", "wangcornercolor"].iter().position(|name| *name == child.name)),
        // Tiles that are keyed by id have no order.
        "tileset" if ["tiles", "tileproperties"].iter().any(|key| members.get(key).is_some_and(RawJson::is_object)) => {
            children.sort_by_cached_key(|child| child.attribute("id").and_then(|id| Syntax::Json.parse_integer(id)));
        }
        _ => {}
    }
    Ok(node)
}

/// Some programs write both members and leave the unused one empty.
pub fn is_chunked(data: Option<RawJson>, chunks: Option<RawJson>) -> bool {
    let has_content =
        |value: RawJson| value.is_string() || value.is_array() && !value.inner_text().trim_ascii().is_empty();
    chunks.is_some_and(|chunks| has_content(chunks) || !data.is_some_and(has_content))
}

fn convert_layer_data<'a>(layer: &Members<'a>, value: RawJson<'a>, depth: usize) -> Result<'a, NodeData<'a>> {
    let chunks = layer.items("chunks");
    let is_chunked = is_chunked(layer.get("data"), layer.get("chunks"));
    let sample = if is_chunked { chunks.first().and_then(|chunk| chunk.member("data")) } else { Some(value) };
    let encoding = match sample {
        Some(cells) if cells.is_string() => "base64".into(),
        Some(_) => "csv".into(),
        None => layer.get("encoding").map(RawJson::text).filter(|name| !name.is_empty()).unwrap_or("csv".into()),
    };
    let text = if is_chunked { "".into() } else { as_attribute(value) };
    let node = NodeData { text, children: convert_objects("chunk", chunks, depth)?, ..NodeData::new("data", value) };
    Ok(node
        .with_attribute("encoding", Some(encoding))
        .with_attribute("compression", layer.get("compression").map(RawJson::text)))
}

fn convert_points<'a>(name: &'static str, list: RawJson<'a>) -> NodeData<'a> {
    let pairs = list
        .items()
        .into_iter()
        .map(Members::from_object)
        .map(|point| ["x", "y"].map(|axis| point.get(axis).map_or("0".into(), RawJson::text)).join(","));
    NodeData::new(name, list).with_attribute("points", Some(pairs.collect::<Vec<_>>().join(" ").into()))
}

/// Converts an array of entries, or an object keyed by name: a class's members, or the legacy form with separate
/// `types`.
fn convert_properties<'a>(
    list: Option<RawJson<'a>>,
    types: Option<RawJson<'a>>,
    depth: usize,
) -> Result<'a, Option<NodeData<'a>>> {
    let Some(list) = list else { return Ok(None) };
    let types = Members::build_index(types);
    let keyed = Members::from_object(list).0.into_iter().map(|(name, value)| {
        convert_typed_value("property", value, types.get(&name).copied().map(RawJson::text), depth)
            .map(|node| node.with_attribute("name", Some(name)))
    });
    let listed = list.items().into_iter().map(|entry| convert_entry("property", entry, depth));
    let mut nodes = keyed.chain(listed).collect::<Result<Vec<_>>>()?;
    nodes.shrink_to_fit();
    Ok(NodeData::with_children("properties", list, nodes))
}

fn convert_entry<'a>(name: &'static str, entry: RawJson<'a>, depth: usize) -> Result<'a, NodeData<'a>> {
    let members = Members::from_object(entry);
    let text = |key| members.get(key).map(RawJson::text);
    let node = match members.get("value") {
        Some(value) => convert_typed_value(name, value, text("type"), depth)?,
        None if entry.is_object() || entry.0 == "null" => {
            NodeData::new(name, entry).with_attribute("type", text("type"))
        }
        None => convert_typed_value(name, entry, None, depth)?,
    };
    Ok(node.with_attribute("name", text("name")).with_attribute("propertytype", text("propertytype")))
}

fn convert_typed_value<'a>(
    name: &'static str,
    value: RawJson<'a>,
    kind: Option<Cow<'a, str>>,
    depth: usize,
) -> Result<'a, NodeData<'a>> {
    if depth >= limits::MAX_NESTING_DEPTH {
        return Err(ConvertError::TooDeep(value));
    }
    let mut node = NodeData::new(name, value);
    let inferred_type = match value.0 {
        "true" | "false" => "bool",
        _ if value.is_object() => "class",
        _ if value.is_array() => "list",
        _ if value.is_string() => "string",
        number if number.parse::<i64>().is_ok() => "int",
        _ => "float",
    };
    match inferred_type {
        "class" => node.children.extend(convert_properties(Some(value), None, depth + 2)?),
        "list" => {
            node.children =
                value.items().into_iter().map(|item| convert_entry("item", item, depth + 1)).collect::<Result<_>>()?
        }
        _ => node = node.with_attribute("value", Some(value.text())),
    }
    Ok(node.with_attribute("type", kind.or(Some(inferred_type.into()))))
}
