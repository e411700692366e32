//! The exits and spawns of one map, as the project's link rules define them.

use std::path::Path;

use crate::{
    model::{CellPos, FileRef, Map, Object, Placement, Value, WorldDelta, WorldPos, WorldRect},
    project::{
        ArrivalRule, Config, LinkRule, ObjectLocation, PropertySources, index::property_owners::describe_object,
    },
};

/// Where in an exit's target map the player arrives.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Arrival {
    Unspecified,
    Named(String),
    Cell(CellPos),
}

/// How an exit names its map.
#[derive(Clone, Debug, PartialEq)]
pub enum MapName {
    SameMap,
    File(FileRef),
    /// A path or a file name, with or without its extension.
    Text(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Exit {
    pub location: ObjectLocation,
    /// Its class and name, for messages.
    pub label: String,
    pub rule: LinkRule,
    pub map: MapName,
    pub arrival: Arrival,
    pub bounds: WorldRect,
}

/// An object that an exit may name.
#[derive(Clone, Debug, PartialEq)]
pub struct Spawn {
    pub location: ObjectLocation,
    pub name: String,
    pub class: String,
    pub position: WorldPos,
    /// A rule names its class as the spawn class. False if it only matches a rule that names no class.
    pub is_declared: bool,
}

impl Exit {
    /// `None` for an object of an exit's class with no map property, which can only be a spawn.
    pub fn from_object(
        config: &Config,
        map: &Map,
        location: ObjectLocation,
        object: &Object,
        offset: WorldDelta,
    ) -> Option<Self> {
        let class = map.object_class(object);
        let value = |name: &str| {
            PropertySources::from_object(map, object).find_value(&config.types, name).map(|typed| &typed.value)
        };
        let text =
            |name: &str| value(name).map(|value| value.text(Path::new(""))).filter(|text| !text.trim().is_empty());
        let integer = |name: &str| Some(text(name)?.trim().parse::<f64>().ok()?.floor() as i32);
        config.settings().links.iter().filter(|rule| rule.class == class).find_map(|rule| {
            let arrival = match &rule.arrival {
                ArrivalRule::Anywhere => None,
                ArrivalRule::Object { property, .. } => text(property).map(Arrival::Named),
                ArrivalRule::Cell { x, y } => integer(x).zip(integer(y)).map(|cell| Arrival::Cell(cell.into())),
            };
            let name = match value(&rule.map) {
                // The game resolves a URI, so it is not a link between files.
                Some(Value::File(file)) if file.is_uri() => return None,
                Some(Value::File(file)) if !file.is_empty() => MapName::File(FileRef::clone(file)),
                Some(_) => text(&rule.map).map_or(MapName::SameMap, MapName::Text),
                None if arrival.is_some() && *rule == LinkRule::default() => MapName::SameMap,
                None => return None,
            };
            let is_spawn_only = name == MapName::SameMap && arrival.is_none() && rule.spawn_class() == Some(class);
            (!is_spawn_only).then(|| Self {
                location,
                label: describe_object(class, object),
                rule: rule.clone(),
                map: name,
                arrival: arrival.unwrap_or(Arrival::Unspecified),
                bounds: Placement::new(map, object).bounds().translate(offset),
            })
        })
    }

    /// Whether it specifies neither a map nor an arrival.
    pub fn is_unlinked(&self) -> bool {
        self.map == MapName::SameMap && self.arrival == Arrival::Unspecified
    }
}

impl Spawn {
    pub fn from_object(
        config: &Config,
        map: &Map,
        location: ObjectLocation,
        object: &Object,
        offset: WorldDelta,
    ) -> Option<Self> {
        let (class, rules) = (map.object_class(object), &config.settings().links);
        let is_declared = rules.iter().any(|rule| rule.spawn_class() == Some(class));
        let can_be_named = !object.name().is_empty() && rules.iter().any(|rule| rule.accepts_spawn_class(class));
        (is_declared || can_be_named).then(|| Self {
            location,
            name: object.name().to_owned(),
            class: class.to_owned(),
            position: Placement::new(map, object).bounds().center() + offset,
            is_declared,
        })
    }
}

/// Each object with its location and the offset of its layer.
pub fn iter_objects_with_offsets(map: &Map) -> impl Iterator<Item = (ObjectLocation, &Object, WorldDelta)> {
    let objects = map.layers_with_state().flat_map(|(layer, effective_state)| {
        layer.objects().iter().map(move |object| (object, effective_state.offset))
    });
    objects.enumerate().map(|(index, (object, offset))| (ObjectLocation { index, id: object.id }, &**object, offset))
}

pub fn list_exits(config: &Config, map: &Map) -> Vec<Exit> {
    iter_objects_with_offsets(map)
        .filter_map(|(location, object, offset)| Exit::from_object(config, map, location, object, offset))
        .collect()
}

pub fn list_spawns(config: &Config, map: &Map) -> Vec<Spawn> {
    iter_objects_with_offsets(map)
        .filter_map(|(location, object, offset)| Spawn::from_object(config, map, location, object, offset))
        .collect()
}
