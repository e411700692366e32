//! Finds the keys and values of a JSON source that the model does not represent.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::to_nodes::{as_attribute, is_chunked, to_layer_element_name};
use crate::formats::{
    ContentKind,
    syntax::raw_json::RawJson,
    tiled::{
        LAYER_NAMES,
        findings::{Findings, quote_excerpt},
        read::Syntax,
        schema::{AttributeType, SHAPE_NAMES, TILESET_REFERENCE, attribute_type, child_multiplicity},
    },
};

/// Pseudo-element: an item of `polygon` or `polyline`.
const POINT: &str = "polygon point";

/// `text` must be a document that the reader has accepted, which bounds the nesting of the parts that are visited.
pub fn list_unsupported(text: &str, kind: ContentKind) -> Vec<String> {
    let mut walker = Walker { text, findings: Findings::default() };
    walker.visit(RawJson(text.trim_ascii()), &kind.to_string());
    walker.findings.into_messages(text)
}

/// The type that the reader expects for a member.
enum MemberType {
    Scalar(AttributeType),
    Object(&'static str),
    Array(&'static str),
    Layers,
    Tiles,
    Properties,
    TileProperties,
    /// Validated by the reader.
    Opaque,
}

fn find_member_type(element: &str, key: &str) -> Option<MemberType> {
    use MemberType::{Array, Object, Opaque, Scalar};
    let has_image = ["tileset", "tile", "imagelayer"].contains(&element);
    let has_properties = child_multiplicity(element, "properties").is_some();
    Some(match (element, key) {
        (_, "properties") if has_properties => MemberType::Properties,
        (_, "propertytypes") if has_properties => Opaque,
        ("map" | "tileset" | "template", "type" | "version" | "tiledversion") => Opaque,
        (_, "type") if LAYER_NAMES.contains(&element) => Opaque,
        ("map" | "group", "layers") => MemberType::Layers,
        ("map", "tilesets") => Array("tileset"),
        ("map" | "tileset", "editorsettings") => Object("editorsettings"),
        ("editorsettings", "chunksize") => Object("chunksize"),
        ("editorsettings", "export") => Object("export"),
        ("template", "tileset") => Object("tileset"),
        ("template", "object") => Object("object"),
        ("tileset", "tileoffset") => Object("tileoffset"),
        ("tileset", "grid") => Object("grid"),
        ("tileset", "transformations") => Object("transformations"),
        ("tileset", "tiles") => MemberType::Tiles,
        ("tileset", "tileproperties") => MemberType::TileProperties,
        ("tileset", "tilepropertytypes") | ("tile", "terrain") | ("wangtile", "wangid") => Opaque,
        ("tileset", "terrains") => Array("terrain"),
        ("tileset", "wangsets") => Array("wangset"),
        ("wangset", "colors" | "edgecolors" | "cornercolors") => Array("wangcolor"),
        ("wangset", "wangtiles") => Array("wangtile"),
        ("tile", "objectgroup") => Object("objectgroup"),
        ("tile", "animation") => Array("frame"),
        (_, "image" | "imagewidth" | "imageheight") if has_image => Scalar(AttributeType::Any),
        (_, "transparentcolor") if has_image => Scalar(attribute_type("image", "trans")?),
        ("layer" | "chunk", "data") | ("layer", "encoding" | "compression" | "startx" | "starty") => Opaque,
        ("layer", "chunks") => Array("chunk"),
        ("objectgroup", "objects") => Array("object"),
        ("object", "ellipse" | "capsule" | "point") => Scalar(AttributeType::Flag),
        ("object", "polygon" | "polyline") => Array(POINT),
        ("object", "text") => Object("text"),
        (POINT, "x" | "y") => Scalar(AttributeType::Real),
        ("text", "text") => Scalar(AttributeType::Any),
        ("property" | "item", "value") => Opaque,
        _ => Scalar(attribute_type(element, key)?),
    })
}

fn is_empty_container(value: RawJson) -> bool {
    (value.is_array() || value.is_object()) && value.inner_text().trim_ascii().is_empty()
}

struct Walker<'a> {
    text: &'a str,
    findings: Findings,
}

impl<'a> Walker<'a> {
    fn add(&mut self, location: RawJson, description: String) {
        self.findings.add(location.offset_in(self.text), description);
    }

    /// The members that are read: those that are not null, and of two with one key the last.
    fn read_members(&mut self, object: RawJson<'a>) -> FxHashMap<Cow<'a, str>, RawJson<'a>> {
        let mut members = FxHashMap::default();
        for (key, value) in object.members().into_iter().filter(|(_, value)| value.0 != "null") {
            if let Some(earlier) = members.insert(key.text(), value).filter(|earlier| earlier.0 != value.0) {
                self.add(earlier, format!("key {:?}, which a later one overrides", key.text()));
            }
        }
        members
    }

    /// `element` is the object's name in the schema.
    fn visit(&mut self, object: RawJson<'a>, element: &str) {
        if !object.is_object() && object.0 != "null" {
            return self.add(object, format!("value {} in place of {element}", quote_excerpt(&object.text())));
        }
        let members = self.read_members(object);
        let is_reference = element == "tileset" && members.get("source").is_some_and(|path| !path.text().is_empty());
        let element = if is_reference { TILESET_REFERENCE } else { element };
        for (key, value) in &members {
            let Some(expected) = find_member_type(element, key) else {
                self.add(*value, format!("key {key:?} of {element}"));
                continue;
            };
            if !self.visit_member(*value, expected) {
                self.add(*value, format!("value {} of key {key:?} of {element}", quote_excerpt(&value.text())));
            }
        }
        let get = |key: &str| members.get(key).copied();
        match element {
            "property" | "item" => self.visit_typed_value(get("value"), get("type")),
            "layer" if is_chunked(get("data"), get("chunks")) => {
                if let Some(data) = get("data").filter(|data| !is_empty_container(*data) && !data.text().is_empty()) {
                    self.add(data, "key \"data\" of layer, which \"chunks\" overrides".into());
                }
            }
            "object" => {
                let is_set = |value: &RawJson| Syntax::Json.parse_flag(&value.text()) != Some(false);
                let shapes = SHAPE_NAMES.into_iter().filter_map(|name| Some((name, get(name).filter(is_set)?)));
                for (name, value) in shapes.rev().skip(1).filter(|(_, value)| !is_empty_container(*value)) {
                    self.add(value, format!("key {name:?} of object, which another shape overrides"));
                }
            }
            _ => {}
        }
    }

    /// Returns false if `value` is not of the `expected` type.
    fn visit_member(&mut self, value: RawJson<'a>, expected: MemberType) -> bool {
        match expected {
            MemberType::Opaque => {}
            MemberType::Scalar(scalar) => {
                return !value.is_array() && !value.is_object() && scalar.accepts(&as_attribute(value), Syntax::Json);
            }
            MemberType::Object(element) if value.is_object() => self.visit(value, element),
            MemberType::Array(element) if value.is_array() => self.visit_all(value.items(), element),
            MemberType::Tiles if value.is_array() => self.visit_all(value.items(), "tile"),
            MemberType::Tiles if value.is_object() => {
                self.visit_all(value.members().into_iter().map(|(_, tile)| tile), "tile")
            }
            MemberType::Layers if value.is_array() => {
                for layer in value.items() {
                    let element = layer.member("type").and_then(|kind| to_layer_element_name(&kind.text()));
                    self.visit(layer, element.unwrap_or("layer"));
                }
            }
            MemberType::Properties if value.is_array() => self.visit_properties(value.items()),
            MemberType::Properties | MemberType::TileProperties if value.is_object() => self.visit_value(value),
            _ => return is_empty_container(value) || value.0 == "false",
        }
        true
    }

    fn visit_all(&mut self, objects: impl IntoIterator<Item = RawJson<'a>>, element: &str) {
        for object in objects {
            self.visit(object, element);
        }
    }

    fn visit_properties(&mut self, entries: Vec<RawJson<'a>>) {
        let mut seen_names = FxHashSet::default();
        for entry in entries.into_iter().rev() {
            let name = entry.member("name").map(RawJson::text).unwrap_or_default();
            if seen_names.insert(name.clone()) {
                self.visit(entry, "property");
            } else {
                self.add(entry, format!("property {name:?}, which a later one overrides"));
            }
        }
    }

    fn visit_typed_value(&mut self, value: Option<RawJson<'a>>, declared_type: Option<RawJson<'a>>) {
        let Some(value) = value else { return };
        let declared_type = declared_type.map(|name| name.text().trim().to_ascii_lowercase());
        let matches_type = match declared_type.as_deref() {
            None => true,
            Some("class") => value.is_object(),
            Some("") if value.is_object() => true,
            Some("list") => value.is_array(),
            Some(_) => !value.is_object() && !value.is_array(),
        };
        if matches_type {
            self.visit_value(value);
        } else if !is_empty_container(value) && !value.text().is_empty() {
            let (excerpt, declared_type) = (quote_excerpt(&value.text()), declared_type.unwrap_or_default());
            self.add(value, format!("value {excerpt} of a property of type {declared_type:?}"));
        }
    }

    /// A class value or a list, at any depth.
    fn visit_value(&mut self, value: RawJson<'a>) {
        for member in self.read_members(value).into_values() {
            self.visit_value(member);
        }
        for item in value.items() {
            if item.is_object() { self.visit(item, "item") } else { self.visit_value(item) }
        }
    }
}
