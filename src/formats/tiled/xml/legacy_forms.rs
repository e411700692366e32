//! Handles source elements in a legacy or alternative form that the serializer does not produce.
//!
//! The patcher removes what the loaded tree has and the current one lacks. When such an element is edited, the loaded
//! tree is rewritten to match the source, so that the legacy form is removed.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::XmlNode;
use crate::{
    formats::tiled::{
        element::{Body, Element, Scalar},
        read::Node,
    },
    model::is_legacy_animation_property,
};

/// A value that differs from every value the serializer produces.
const SENTINEL: &str = "\0";

pub fn apply_legacy_forms<'e>(source: XmlNode, before: &'e Element<'e>, after: &Element) -> Cow<'e, Element<'e>> {
    let mut adjusted = Cow::Borrowed(before);
    let differs = |name| before.get(name) != after.get(name);
    match before.name {
        // An image layer's `x` and `y` are its offset whenever there is no `offsetx`.
        "imagelayer"
            if (differs("offsetx") || differs("offsety"))
                && ["x", "y"].iter().any(|name| source.attribute(name).is_some()) =>
        {
            let attributes = &mut adjusted.to_mut().attributes;
            attributes.retain(|(name, _)| !name.starts_with("offset"));
            attributes.extend(["x", "y", "offsetx", "offsety"].map(|name| (name, SENTINEL.into())));
        }
        // A value may be in the attribute or in the element text, regardless of its line count.
        "property" | "item" if (differs("value") || before.body != after.body) && before.children().is_empty() => {
            let adjusted = adjusted.to_mut();
            adjusted.attributes.retain(|(name, _)| *name != "value");
            adjusted.attributes.push(("value", SENTINEL.into()));
            adjusted.body = if source.text().is_empty() || source.children().next().is_some() {
                Body::Empty
            } else {
                Body::Text(SENTINEL.into())
            };
        }
        // A size applies only when both `width` and `height` are specified.
        "object" | "tile" if differs("width") || differs("height") => {
            let is_unspecified = |name: &str| {
                ["width", "height"].contains(&name) && source.get_real(name).is_none_or(|side| side == 0.0)
            };
            adjusted.to_mut().attributes.retain(|(name, _)| !is_unspecified(name));
            if before.name == "object" {
                let ignored_sides =
                    ["width", "height"].into_iter().filter(|name| before.get(name).is_none() && !is_unspecified(name));
                adjusted.to_mut().attributes.extend(ignored_sides.map(|name| (name, SENTINEL.into())));
            }
        }
        "tileset" if source.child("terraintypes").is_some() && before.child("wangsets") != after.child("wangsets") => {
            let mut children: Vec<_> =
                before.children().iter().filter(|child| child.name != "wangsets").cloned().collect();
            let tile_id = |child: &Element| match child.get("id") {
                Some(Scalar::Int(id)) if child.name == "tile" => Some(*id),
                _ => None,
            };
            let tile_indices: FxHashMap<i64, usize> =
                children.iter().enumerate().filter_map(|(index, child)| Some((tile_id(child)?, index))).collect();
            for id in source
                .children_named("tile")
                .filter(|tile| tile.attribute("terrain").is_some())
                .filter_map(|tile| tile.get_integer::<i64>("id"))
            {
                match tile_indices.get(&id) {
                    Some(index) => children[*index].attributes.push(("terrain", SENTINEL.into())),
                    None => children.push(Element::new("tile").set("id", id).set("terrain", SENTINEL)),
                }
            }
            children.push(Element::new("terraintypes"));
            children.extend(
                source.child("wangsets").map(|_| Element::new("wangsets").with_body(Body::Text(SENTINEL.into()))),
            );
            adjusted.to_mut().body = Body::Children(children);
        }
        "wangset" if source.children().any(|child| ["wangedgecolor", "wangcornercolor"].contains(&child.name())) => {
            let adjusted = adjusted.to_mut();
            adjusted.attributes.retain(|(name, _)| *name != "type");
            adjusted.body = Body::Text(SENTINEL.into());
        }
        // The legacy terrain set is first among the loaded sets, but is not a child of this element.
        "wangsets" if source.children_named("wangset").count() != before.children().len() => {
            adjusted.to_mut().body = Body::Text(SENTINEL.into())
        }
        _ => {}
    }
    if before.name == "tile" {
        remove_derived_animation(source, &mut adjusted, after);
        restore_collision_properties(source, &mut adjusted, after);
    }
    adjusted
}

fn list_properties<'a, 'e>(tile: &'a Element<'e>) -> &'a [Element<'e>] {
    tile.child("properties").map_or(&[], Element::children)
}

/// An animation that was read from properties is written as an element once either is edited.
fn remove_derived_animation(source: XmlNode, before: &mut Cow<Element>, after: &Element) {
    let is_legacy = |property: &&Element| property.get_text("name").is_some_and(is_legacy_animation_property);
    let is_derived = before.child("animation").is_some()
        && source.child("animation").is_none_or(|frames| frames.child("frame").is_none());
    let is_edited = || {
        before.child("animation") != after.child("animation")
            || !list_properties(before).iter().filter(is_legacy).eq(list_properties(after).iter().filter(is_legacy))
    };
    if is_derived
        && is_edited()
        && let Body::Children(children) = &mut before.to_mut().body
    {
        children.retain(|child| child.name != "animation");
    }
}

/// The reader moves a collision layer's properties to its tile. If an edit would drop one or make a deleted one
/// reappear, they are also moved in the file.
fn restore_collision_properties<'e>(source: XmlNode, before: &mut Cow<'e, Element<'e>>, after: &Element) {
    let collect_property_names = |owner: XmlNode| -> FxHashSet<String> {
        owner
            .children_named("properties")
            .flat_map(|list| list.children_named("property"))
            .map(|entry| entry.get_string("name"))
            .collect()
    };
    let layer_names = source.child("objectgroup").map(collect_property_names).unwrap_or_default();
    let is_edited = before.child("properties") != after.child("properties") || after.child("objectgroup").is_none();
    if layer_names.is_empty() || !is_edited {
        return;
    }
    let tile_names = collect_property_names(source);
    let Body::Children(children) = &mut before.to_mut().body else { return };
    for child in children {
        match (child.name, &mut child.body) {
            ("properties", Body::Children(entries)) => {
                entries.retain(|entry| entry.get_text("name").is_some_and(|name| tile_names.contains(name)));
            }
            ("objectgroup", _) => {
                let entries = layer_names.iter().map(|name| Element::new("property").set("name", name.clone()));
                *child = child.clone().add_children([Element::new("properties").add_children(entries)]);
            }
            _ => {}
        }
    }
}
