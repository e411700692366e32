//! Converts the serializer's element tree to Tiled's JSON structure.

use rayon::prelude::*;

use crate::{
    formats::tiled::{
        LAYER_NAMES,
        align::Identity,
        chunks::compute_chunk_bounds,
        element::{Body, DataLayout, Deferred, Element, LayerData, Scalar},
    },
    model::Encoding,
};

#[derive(Clone, Debug, PartialEq)]
pub enum Value<'a> {
    Scalar(Scalar<'a>),
    /// A float in a class member. It has no declared type, so it is printed with a fraction even when it is integral.
    MemberFloat(f64),
    /// The name of the corresponding TMX element, if any, and the members.
    Object(&'a str, Vec<(&'a str, Value<'a>)>),
    Array(Vec<(Identity<'a>, Value<'a>)>),
    Cells(LayerData<'a>),
    /// Placeholder for the named element, which is unchanged since loading.
    Unedited(&'a str),
    Deferred(Deferred<'a>),
}

impl<'a> Value<'a> {
    pub fn from_scalar(scalar: impl Into<Scalar<'a>>) -> Self {
        Self::Scalar(scalar.into())
    }

    pub fn members(&self) -> &[(&'a str, Self)] {
        if let Self::Object(_, members) = self { members } else { &[] }
    }

    pub fn element_name(&self) -> &'a str {
        if let Self::Object(name, _) | Self::Unedited(name) = self { name } else { "" }
    }

    pub fn items(&self) -> &[(Identity<'a>, Self)] {
        if let Self::Array(items) = self { items } else { &[] }
    }

    pub fn member(&self, name: &str) -> Option<&Self> {
        self.members().iter().find(|(member_name, _)| *member_name == name).map(|(_, value)| value)
    }

    /// Sorts every property list by name, as in a new file.
    pub fn sort_properties(&mut self) {
        match self {
            Self::Object(_, members) => members.iter_mut().for_each(|(_, value)| value.sort_properties()),
            Self::Array(items) => {
                items.iter_mut().for_each(|(_, item)| item.sort_properties());
                items.sort_by(|a, b| {
                    if let ((Identity::Named(a), _), (Identity::Named(b), _)) = (a, b) {
                        a.cmp(b)
                    } else {
                        std::cmp::Ordering::Equal
                    }
                });
            }
            _ => {}
        }
    }

    fn from_items(items: impl Iterator<Item = Self>) -> Self {
        Self::Array(items.enumerate().map(|(index, item)| (Identity::Nth("", index), item)).collect())
    }
}

pub fn convert_document<'a>(root: &'a Element<'a>) -> Value<'a> {
    convert_object(root, vec![("type", Value::from_scalar(root.name))])
}

/// The default members that Tiled always writes in JSON but omits in XML.
fn list_default_members<'a>(element: &Element) -> Vec<(&'a str, Value<'a>)> {
    let layer_defaults = |kind: &'a str| {
        vec![
            ("type", Value::from_scalar(kind)),
            ("name", Value::from_scalar("")),
            ("x", Value::from_scalar(0)),
            ("y", Value::from_scalar(0)),
            ("opacity", Value::from_scalar(1.0)),
            ("visible", Value::from_scalar(true)),
        ]
    };
    let empty_array = || Value::Array(Vec::new());
    match element.name {
        "map" => {
            vec![("compressionlevel", Value::from_scalar(-1)), ("layers", empty_array()), ("tilesets", empty_array())]
        }
        "tileset" if element.get("source").is_none() => {
            vec![("margin", Value::from_scalar(0)), ("spacing", Value::from_scalar(0))]
        }
        "layer" => layer_defaults("tilelayer"),
        "objectgroup" => [
            layer_defaults("objectgroup"),
            vec![("draworder", Value::from_scalar("topdown")), ("objects", empty_array())],
        ]
        .concat(),
        "imagelayer" => [layer_defaults("imagelayer"), vec![("image", Value::from_scalar(""))]].concat(),
        "group" => [layer_defaults("group"), vec![("layers", empty_array())]].concat(),
        "wangset" => vec![("colors", empty_array()), ("wangtiles", empty_array())],
        "object" if element.get("template").is_none() => {
            let mut defaults = vec![
                ("name", Value::from_scalar("")),
                ("opacity", Value::from_scalar(1.0)),
                ("visible", Value::from_scalar(true)),
            ];
            defaults.extend(["width", "height", "rotation"].map(|name| (name, Value::from_scalar(0.0))));
            defaults
        }
        _ => Vec::new(),
    }
}

fn identify_element<'a>(element: &'a Element<'a>, index: usize) -> Identity<'a> {
    match (element.key, element.name, element.attributes.first()) {
        (Some(key), ..) => Identity::Key(key),
        (_, "property", Some((_, Scalar::Text(name)))) => Identity::Named(name.as_ref().into()),
        (_, "tile" | "wangtile", Some((_, Scalar::Int(id)))) => Identity::Numbered(*id),
        _ => Identity::Nth("", index),
    }
}

fn convert_array<'a>(elements: &'a [Element<'a>], convert: fn(&'a Element<'a>) -> Value<'a>) -> Value<'a> {
    let convert_item = |(index, element)| (identify_element(element, index), convert(element));
    Value::Array(if elements.len() < 1024 {
        elements.iter().enumerate().map(convert_item).collect()
    } else {
        elements.par_iter().enumerate().map(convert_item).collect()
    })
}

fn convert_scalar<'a>(value: &'a Scalar<'a>) -> Value<'a> {
    match value {
        Scalar::Text(text) => Value::from_scalar(&**text),
        other => Value::Scalar(other.clone()),
    }
}

/// The key of the array that contains `child`, if `parent` lists such children directly.
fn find_array_key(parent: &Element, child: &Element) -> Option<&'static str> {
    match (parent.name, child.name) {
        ("map" | "group", name) if LAYER_NAMES.contains(&name) => Some("layers"),
        ("map", "tileset") => Some("tilesets"),
        ("objectgroup", "object") => Some("objects"),
        (_, "tile") => Some("tiles"),
        (_, "wangcolor") => Some("colors"),
        (_, "wangtile") => Some("wangtiles"),
        _ => None,
    }
}

pub fn convert_element<'a>(element: &'a Element<'a>) -> Value<'a> {
    match element.body {
        Body::Unedited => Value::Unedited(element.name),
        Body::Deferred(deferred) => Value::Deferred(deferred),
        _ => convert_object(element, Vec::new()),
    }
}

fn convert_object<'a>(element: &'a Element<'a>, mut members: Vec<(&'a str, Value<'a>)>) -> Value<'a> {
    members.extend(list_default_members(element));
    members.extend(element.attributes.iter().map(|(name, value)| (*name, convert_scalar(value))));
    if let Body::Text(text) = &element.body {
        members.push(("text", Value::from_scalar(&**text)));
    }
    for run in element.children().chunk_by(|a, b| {
        find_array_key(element, a).is_some() && find_array_key(element, a) == find_array_key(element, b)
    }) {
        let child = &run[0];
        if let Some(array_key) = find_array_key(element, child) {
            members.push((array_key, convert_array(run, convert_element)));
            continue;
        }
        match (child.name, &child.body, child.get("points")) {
            ("properties", ..) => members.push(("properties", convert_array(child.children(), convert_typed_value))),
            ("animation" | "wangsets", ..) => {
                members.push((child.name, convert_array(child.children(), convert_element)))
            }
            ("ellipse" | "capsule" | "point", ..) => members.push((child.name, Value::from_scalar(true))),
            (_, _, Some(Scalar::Points(points))) => {
                let points = points.iter().map(|point| {
                    Value::Object("", vec![("x", Value::from_scalar(point.x)), ("y", Value::from_scalar(point.y))])
                });
                members.push((child.name, Value::from_items(points)));
            }
            ("image", ..) => {
                let renamed = [("source", "image"), ("width", "imagewidth"), ("height", "imageheight")];
                members.extend(
                    renamed
                        .into_iter()
                        .filter_map(|(xml_name, json_key)| Some((json_key, convert_scalar(child.get(xml_name)?)))),
                );
                members.extend(
                    child.get_text("trans").map(|key| ("transparentcolor", Value::from_scalar(format!("#{key}")))),
                );
            }
            (_, Body::LayerData(cells), _) => members.extend(convert_layer_data(child, *cells)),
            _ => members.push((child.name, convert_element(child))),
        }
    }
    // Sorted as Tiled sorts them. Of two members with one name, the later, explicit value overrides the default.
    members.reverse();
    members.sort_by_key(|(name, _)| *name);
    members.dedup_by_key(|(name, _)| *name);
    Value::Object(element.name, members)
}

fn convert_layer_data<'a>(element: &'a Element<'a>, mut cells: LayerData<'a>) -> Vec<(&'a str, Value<'a>)> {
    let mut members = Vec::new();
    if matches!(cells.encoding, Encoding::Csv | Encoding::Xml) {
        cells.encoding = Encoding::Csv;
    } else {
        members.extend([
            ("encoding", Value::from_scalar("base64")),
            ("compression", Value::from_scalar(element.get_text("compression").unwrap_or_default())),
        ]);
    }
    match cells.layout {
        DataLayout::Contiguous(_) => members.push(("data", Value::Cells(cells))),
        DataLayout::Chunks(size) => {
            let bounds = compute_chunk_bounds(cells.grid, size);
            let bounds_members = [
                ("startx", bounds.min.x),
                ("starty", bounds.min.y),
                ("width", bounds.width()),
                ("height", bounds.height()),
            ];
            members.extend(bounds_members.map(|(name, number)| (name, Value::from_scalar(number))));
            members.push(("chunks", Value::Cells(cells)));
        }
    }
    members
}

fn convert_typed_value<'a>(element: &'a Element<'a>) -> Value<'a> {
    let mut members: Vec<_> = ["name", "propertytype"]
        .into_iter()
        .filter_map(|name| Some((name, convert_scalar(element.get(name)?))))
        .collect();
    members.extend([
        ("type", Value::from_scalar(element.get_text("type").unwrap_or("string"))),
        ("value", convert_untyped_value(element)),
    ]);
    Value::Object(element.name, members)
}

fn convert_untyped_value<'a>(element: &'a Element<'a>) -> Value<'a> {
    match (element.get_text("type"), element.get("value"), &element.body) {
        (_, _, Body::Text(text)) => Value::from_scalar(&**text),
        (Some("bool"), Some(Scalar::Text(text)), _) if text == "true" || text == "false" => {
            Value::from_scalar(text == "true")
        }
        (_, Some(value), _) => convert_scalar(value),
        (Some("list"), ..) => convert_array(element.children(), convert_typed_value),
        _ => {
            let members = element.child("properties").map_or(&[][..], Element::children);
            let member_value = |member| match convert_untyped_value(member) {
                Value::Scalar(Scalar::Float(number)) => Value::MemberFloat(number),
                other => other,
            };
            Value::Object(
                "",
                members
                    .iter()
                    .map(|member| (member.get_text("name").unwrap_or_default(), member_value(member)))
                    .collect(),
            )
        }
    }
}
