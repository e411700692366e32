//! Creates and edits exits and spawns, following the project's conventions.

use std::path::{Path, PathBuf};

use euclid::vec2;

use super::{
    footprint::{Footprint, list_covered_cells},
    map_names::{MapNameBase, MapNameStyle},
    walls::{Obstacles, Walls},
};
use crate::{
    edit,
    model::{
        CellPos, FileRef, LayerKey, LayerKind, Map, Object, ObjectKey, ObjectLayer, ObjectPos, Shape, TypedValue,
        Value, WorldPos,
    },
    project::{Arrival, ArrivalRule, Link, LinkRule, MapName, Project},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Destination {
    pub map: PathBuf,
    pub arrival: Arrival,
}

/// Replaces a value, and keeps its custom type.
pub fn set_property_value(object: &mut Object, name: &str, value: Value) {
    let custom_type = object.properties.get(name).map(|old| old.custom_type.clone()).unwrap_or_default();
    object.properties.set(name, TypedValue { value, custom_type });
}

/// `stem`, or the first of `stem-2`, `stem-3` and so on that no object of `map` has as its name.
pub fn find_unused_object_name(map: &Map, stem: &str) -> String {
    find_unused_name(stem, |name| map.objects().any(|(_, object)| object.name() == name))
}

/// `stem`, else `stem-2`, `stem-3` and so on.
pub fn find_unused_name(stem: &str, is_used: impl Fn(&str) -> bool) -> String {
    let mut names = std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}-{number}")));
    names.find(|name| !is_used(name)).unwrap_or_default()
}

fn get_file_stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// The layer that contains objects of `class`, else the top object layer, else a new one.
fn find_or_add_layer(map: &mut Map, class: &str) -> LayerKey {
    let class_layer = map.objects().find(|(_, object)| map.object_class(object) == class).map(|(layer, _)| layer.key);
    let top_layer = map.all_layers().filter(|layer| layer.object_layer().is_some()).last().map(|layer| layer.key);
    class_layer
        .or(top_layer)
        .unwrap_or_else(|| edit::layers::add(map, "Objects", LayerKind::Objects(ObjectLayer::default()), None))
}

/// Adds an object at `world_position`, which includes the layer's offset.
fn add_object(map: &mut Map, class: &str, name: &str, world_position: WorldPos, object: Object) -> Option<ObjectKey> {
    let layer = find_or_add_layer(map, class);
    let position: ObjectPos =
        edit::objects::round_point(map.grid.to_object(world_position - map.effective_layer_state(layer)?.offset));
    let object =
        Object { name: Some(find_unused_object_name(map, name)), class: Some(class.to_owned()), position, ..object };
    edit::objects::add(map, layer, object)
}

impl Project {
    /// The link rule for the class of `object`.
    pub fn find_link_rule(&self, map: &Map, object: &Object) -> Option<&LinkRule> {
        self.config.settings().links.iter().find(|rule| rule.class == map.object_class(object))
    }

    /// The style in which the project's exits of `rule` name their maps; `None` for file properties.
    fn infer_name_style(&self, rule: &LinkRule) -> Option<MapNameStyle> {
        let class = self.config.types.find_class_for_usage(&rule.class, crate::project::Usage::Object);
        let declared = class.and_then(|class| class.member(&rule.map)).map(|member| &member.default.value);
        let mut examples = self.links.all().iter().filter(|link| link.exit.rule == *rule && link.map.is_some());
        let Some(example) = examples.clone().find(|link| link.exit.map != MapName::SameMap) else {
            let as_path = MapNameStyle { base: MapNameBase::SourceDirectory, has_extension: true };
            return matches!(declared, Some(Value::String(_))).then_some(as_path);
        };
        // A bare name of a map in the same directory is ambiguous, so prefer an exit that is not.
        let unambiguous_style = examples
            .find_map(|link| link.name_style.clone().filter(|style| style.base != MapNameBase::SourceDirectory));
        example.name_style.clone().map(|first| unambiguous_style.unwrap_or(first))
    }

    /// The value by which an exit of the map at `source` names `target`.
    pub fn create_map_value(&self, rule: &LinkRule, source: &Path, target: &Path) -> Value {
        match self.infer_name_style(rule) {
            Some(name_style) => Value::String(name_style.format_name(source, target)),
            None if source == target => Value::File(Box::new(FileRef::empty())),
            None => Value::File(Box::new(FileRef::from_path(target))),
        }
    }

    /// Links `exit`, an object of the map at `source`, to `destination`.
    pub fn link_exit(&self, rule: &LinkRule, source: &Path, exit: &mut Object, destination: &Destination) {
        set_property_value(exit, &rule.map, self.create_map_value(rule, source, &destination.map));
        match (&rule.arrival, &destination.arrival) {
            (ArrivalRule::Object { property, .. }, Arrival::Named(name)) => {
                set_property_value(exit, property, Value::String(name.clone()))
            }
            (ArrivalRule::Object { property, .. }, _) => {
                set_property_value(exit, property, Value::String(String::new()))
            }
            (ArrivalRule::Cell { x, y }, Arrival::Cell(cell)) => {
                for (name, number) in [(x, cell.x), (y, cell.y)] {
                    let was_text = matches!(exit.properties.value(name), Some(Value::String(_)));
                    set_property_value(
                        exit,
                        name,
                        if was_text { Value::String(number.to_string()) } else { Value::Int(number.into()) },
                    );
                }
            }
            _ => {}
        }
    }

    /// Creates an arrival at `position` in `map`, for exits of the map at `source`.
    pub fn add_arrival(&self, rule: &LinkRule, map: &mut Map, position: WorldPos, source: &Path) -> Arrival {
        match &rule.arrival {
            ArrivalRule::Anywhere => Arrival::Unspecified,
            ArrivalRule::Cell { .. } => Arrival::Cell(map.grid.cell_at(position)),
            ArrivalRule::Object { class, .. } => {
                let class = class.as_deref().unwrap_or(crate::model::SPAWN_CLASS);
                let (position, point) = (
                    map.grid.cell_center(map.grid.cell_at(position)),
                    Object { shape: Some(Shape::Point), ..Object::default() },
                );
                let key = add_object(map, class, &format!("from-{}", get_file_stem(source)), position, point);
                key.and_then(|key| map.object(key))
                    .map_or(Arrival::Unspecified, |(_, spawn)| Arrival::Named(spawn.name().to_owned()))
            }
        }
    }

    /// Adds an exit of one cell to `map`, which is the file at `source`.
    pub fn add_exit(
        &self,
        rule: &LinkRule,
        source: &Path,
        map: &mut Map,
        cell: CellPos,
        destination: &Destination,
    ) -> Option<ObjectKey> {
        let size = map.grid.object_cell_size();
        let corner = map.grid.to_world(map.grid.to_object(map.grid.cell_center(cell)) - size.to_vector() / 2.0);
        let mut exit = Object { size: Some(size), ..Object::default() };
        self.link_exit(rule, source, &mut exit, destination);
        add_object(map, &rule.class, &format!("to-{}", get_file_stem(&destination.map)), corner, exit)
    }

    /// The free cell adjacent to `cells` that is furthest from the map's center if `direction` is positive, else
    /// nearest.
    fn find_adjacent_free_cell(&self, map: &Map, cells: &[CellPos], direction: f64) -> Option<CellPos> {
        let walls = Walls::new(&Obstacles { map, config: &self.config }).ok();
        let exits = super::exits::list_exits(&self.config, map);
        let footprints = Footprint::from_exits(map, &exits);
        let center = map.grid.rect_bounds(map.cell_bounds()).center() + vec2(0.0, 0.5);
        let distance = |cell: &CellPos| direction * map.grid.cell_center(*cell).distance_to(center);
        let is_free = |cell: &CellPos| {
            !footprints.iter().any(|footprint| footprint.contains(*cell))
                && walls.as_ref().is_none_or(|walls| walls.is_walkable(*cell))
        };
        let adjacent_cells = cells.iter().flat_map(|cell| map.grid.neighbors(*cell)).filter(is_free);
        adjacent_cells.max_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// Step 1 of a return link: adds an arrival next to the exit of `link`, in `map`, which contains that exit. An exit
    /// that is also a spawn, such as a door, is itself the arrival.
    pub fn add_return_point(&self, link: &Link, map: &mut Map) -> Option<Destination> {
        let (rule, target) = (&link.exit.rule, link.map.as_deref()?);
        let arrival = if rule.spawn_class() == Some(&rule.class) {
            let exit_name = link.exit.location.find(map)?.1.name();
            let name = if exit_name.is_empty() {
                find_unused_object_name(map, &format!("to-{}", get_file_stem(target)))
            } else {
                exit_name.to_owned()
            };
            link.exit.location.edit(map, |exit| exit.name = Some(name.clone()));
            Arrival::Named(name)
        } else {
            let cell = self.find_adjacent_free_cell(map, &list_covered_cells(map, link.exit.location), -1.0)?;
            let position = map.grid.cell_center(cell);
            let is_near = |spawn: &crate::project::Spawn| {
                let max_distance = map.grid.world_tile_size().width.max(map.grid.world_tile_size().height) * 1.5;
                spawn.is_declared
                    && !spawn.name.is_empty()
                    && rule.accepts_spawn_class(&spawn.class)
                    && spawn.position.distance_to(position) < max_distance
            };
            match super::exits::list_spawns(&self.config, map).into_iter().find(is_near) {
                Some(spawn) => Arrival::Named(spawn.name),
                None => self.add_arrival(rule, map, position, target),
            }
        };
        Some(Destination { map: link.source.clone(), arrival })
    }

    /// Step 2 of a return link: adds an exit to `destination` next to the arrival of `link`, in `map`, which is its
    /// target.
    pub fn add_return_exit(&self, link: &Link, map: &mut Map, destination: &Destination) -> Option<ObjectKey> {
        let (rule, path) = (&link.exit.rule, link.map.as_deref()?);
        if let crate::project::ResolvedArrival::Spawn(door) = &link.resolved_arrival
            && door.class == rule.class
        {
            door.location.edit(map, |door| self.link_exit(rule, path, door, destination));
            return Some(door.location.find(map)?.1.key);
        }
        let arrival_cell = map.grid.cell_at(link.resolved_arrival.position()?);
        let cell = self.find_adjacent_free_cell(map, &[arrival_cell], 1.0)?;
        self.add_exit(rule, path, map, cell, destination)
    }
}
