//! Visits everything in a file that has a class and properties.
//!
//! External tilesets and templates are separate files, and are not visited.

use std::{path::Path, sync::Arc};

use crate::{
    formats::Content,
    model::{Layer, Map, Object, Properties, Tileset, TypedValue, Value},
    project::{Class, FilePart, ObjectLocation, PropertySources, Types, Usage},
};

#[derive(Clone, Copy)]
pub struct PropertyOwner<'a> {
    pub part: FilePart,
    pub usage: Usage,
    /// The kind of owner, for messages: "layer", "object".
    pub noun: &'static str,
    pub name: &'a str,
    /// For an object, the effective class.
    pub class: &'a str,
    pub properties: &'a Properties,
    /// Set for the objects of a map.
    pub object: Option<(&'a Map, &'a Object)>,
}

/// `exit "to-cave"`, or `exit 12` for one with no name.
pub fn describe_object(class: &str, object: &Object) -> String {
    let noun = if class.is_empty() { "object" } else { class };
    match object.name() {
        "" if object.id.0 == 0 => format!("{noun} at {}, {}", object.position.x, object.position.y),
        "" => format!("{noun} {}", object.id.0),
        name => format!("{noun} {name:?}"),
    }
}

impl<'a> PropertyOwner<'a> {
    pub fn property_sources(&self) -> PropertySources<'a> {
        match self.object {
            Some((map, object)) => PropertySources::from_object(map, object),
            None => PropertySources::new(self.usage, self.class, self.properties),
        }
    }

    pub fn describe(&self) -> String {
        match (self.object, self.part) {
            (Some((_, object)), _) => describe_object(self.class, object),
            (_, FilePart::Tile(_, id)) => format!("{} {}", self.noun, id.0),
            _ if self.name.is_empty() => format!("the {}", self.noun),
            _ => format!("{} {:?}", self.noun, self.name),
        }
    }
}

fn create_owner<'a>(
    part: FilePart,
    usage: Usage,
    name: &'a str,
    class: &'a str,
    properties: &'a Properties,
) -> PropertyOwner<'a> {
    let noun = match (usage, part) {
        (Usage::Object, FilePart::Tile(..)) => "a shape of tile",
        (Usage::Object, FilePart::File) => "template",
        (Usage::WangSet, _) => "terrain set",
        (Usage::WangColor, _) => "terrain",
        (Usage::Map, _) => "map",
        (Usage::Layer, _) => "layer",
        (Usage::Tileset, _) => "tileset",
        (Usage::Tile, _) => "tile",
        (Usage::Object | Usage::Property | Usage::Project, _) => "object",
    };
    PropertyOwner { part, usage, noun, name, class, properties, object: None }
}

fn collect_tileset_owners<'a>(owners: &mut Vec<PropertyOwner<'a>>, index: usize, tileset: &'a Tileset) {
    let tileset_part = FilePart::Tileset(index);
    owners.push(create_owner(tileset_part, Usage::Tileset, &tileset.name, &tileset.class, &tileset.properties));
    for (id, tile) in &tileset.tiles {
        let part = FilePart::Tile(index, *id);
        owners.push(create_owner(part, Usage::Tile, "", &tile.class, &tile.properties));
        let shapes = tile.collision.iter().flat_map(|layer| layer.objects());
        owners.extend(
            shapes.map(|shape| create_owner(part, Usage::Object, shape.name(), shape.class(), &shape.properties)),
        );
    }
    for set in &tileset.wang_sets {
        owners.push(create_owner(tileset_part, Usage::WangSet, &set.name, &set.class, &set.properties));
        owners.extend(
            set.colors.iter().map(|color| {
                create_owner(tileset_part, Usage::WangColor, &color.name, &color.class, &color.properties)
            }),
        );
    }
}

fn get_template_class(template: &crate::model::Template) -> &str {
    let tile =
        template.object.cell.and_then(|cell| crate::model::TileRef::find(template.tileset.as_slice(), cell)?.data());
    Some(template.object.class())
        .filter(|class| !class.is_empty())
        .or(tile.map(|tile| &*tile.class))
        .unwrap_or_default()
}

pub fn list_property_owners(content: &Content) -> Vec<PropertyOwner<'_>> {
    let mut owners = Vec::new();
    match content {
        Content::Tileset(tileset) => collect_tileset_owners(&mut owners, 0, tileset),
        Content::Template(template) => {
            let object = &template.object;
            owners.push(create_owner(
                FilePart::File,
                Usage::Object,
                object.name(),
                get_template_class(template),
                &object.properties,
            ));
        }
        Content::Map(map) => {
            owners.push(create_owner(FilePart::File, Usage::Map, "", &map.class, &map.properties));
            for (index, map_tileset) in
                map.tilesets.iter().enumerate().filter(|(_, map_tileset)| map_tileset.file.is_none())
            {
                collect_tileset_owners(&mut owners, index, &map_tileset.tileset);
            }
            let layers = map.all_layers().enumerate();
            owners.extend(layers.map(|(index, layer)| {
                create_owner(FilePart::Layer(index), Usage::Layer, &layer.name, &layer.class, &layer.properties)
            }));
            owners.extend(ObjectLocation::iter_objects(map).map(|(location, object)| PropertyOwner {
                object: Some((map, object)),
                ..create_owner(
                    FilePart::Object(location),
                    Usage::Object,
                    object.name(),
                    map.object_class(object),
                    &object.properties,
                )
            }));
        }
    }
    owners
}

pub struct PropertyOwnerMut<'a> {
    pub usage: Usage,
    /// The effective class before the edit.
    pub class: &'a str,
    /// Empty when the class is inherited.
    pub explicit_class: &'a mut String,
    pub properties: &'a mut Properties,
}

/// Replaces the `Arc` only if `edit` changes its value.
pub fn edit_shared<T: Clone + PartialEq>(shared: &mut Arc<T>, edit: impl FnOnce(&mut T)) {
    let mut copy = T::clone(shared);
    edit(&mut copy);
    if copy != **shared {
        *shared = Arc::new(copy);
    }
}

struct OwnerVisitor<F>(F);

impl<F: Fn(PropertyOwnerMut)> OwnerVisitor<F> {
    fn visit_owner(&self, usage: Usage, explicit_class: &mut String, properties: &mut Properties) {
        self.0(PropertyOwnerMut { usage, class: &explicit_class.clone(), explicit_class, properties });
    }

    fn visit_object(&self, class: &str, object: &mut Object) {
        let mut explicit_class = object.class.clone().unwrap_or_default();
        self.0(PropertyOwnerMut {
            usage: Usage::Object,
            class,
            explicit_class: &mut explicit_class,
            properties: &mut object.properties,
        });
        object.class = (object.class.is_some() || !explicit_class.is_empty()).then_some(explicit_class);
    }

    fn visit_layer(&self, layer: &mut Layer, class_of: impl Fn(&Object) -> String) {
        self.visit_owner(Usage::Layer, &mut layer.class, &mut layer.properties);
        let Some(layer) = layer.object_layer_mut() else { return };
        let mut objects = layer.objects.to_vec();
        objects
            .iter_mut()
            .for_each(|object| edit_shared(object, |object| self.visit_object(&class_of(object), object)));
        if *objects != *layer.objects {
            layer.objects = objects.into();
        }
    }

    fn visit_tileset(&self, tileset: &mut Tileset) {
        self.visit_owner(Usage::Tileset, &mut tileset.class, &mut tileset.properties);
        for tile in tileset.tiles.values_mut() {
            self.visit_owner(Usage::Tile, &mut tile.class, &mut tile.properties);
            if let Some(shapes) = &mut tile.collision {
                edit_shared(shapes, |shapes| self.visit_layer(shapes, |shape| shape.class().to_owned()));
            }
        }
        for set in &mut tileset.wang_sets {
            self.visit_owner(Usage::WangSet, &mut set.class, &mut set.properties);
            set.colors
                .iter_mut()
                .for_each(|color| self.visit_owner(Usage::WangColor, &mut color.class, &mut color.properties));
        }
    }
}

pub fn edit_property_owners(content: &mut Content, edit: impl Fn(PropertyOwnerMut)) {
    let visitor = OwnerVisitor(edit);
    match content {
        Content::Tileset(tileset) => edit_shared(tileset, |tileset| visitor.visit_tileset(tileset)),
        Content::Template(template) => {
            let class = get_template_class(template).to_owned();
            edit_shared(template, |template| visitor.visit_object(&class, &mut template.object));
        }
        Content::Map(map) => {
            let before = Arc::clone(map);
            edit_shared(map, |map| {
                visitor.visit_owner(Usage::Map, &mut map.class, &mut map.properties);
                let embedded = map.tilesets.iter_mut().filter(|map_tileset| map_tileset.file.is_none());
                embedded.for_each(|map_tileset| {
                    edit_shared(&mut map_tileset.tileset, |tileset| visitor.visit_tileset(tileset))
                });
                map.edit_layers(|layer| visitor.visit_layer(layer, |object| before.object_class(object).to_owned()));
            });
        }
    }
}

/// Edits each value at any depth, nested values first, with the member types that JSON files omit applied. A value that
/// `edit` does not change stays as it was read.
pub struct ValueEditor<'a, F> {
    pub types: &'a Types,
    pub directory: &'a Arc<Path>,
    pub edit: F,
}

impl<F: Fn(&mut TypedValue)> ValueEditor<'_, F> {
    pub fn edit_members(&self, class: Option<&Class>, members: &mut Properties) {
        let typed_members =
            class.map_or_else(|| members.clone(), |class| class.apply_member_types(members, self.directory));
        for (name, typed) in typed_members.iter() {
            let mut edited = typed.clone();
            self.edit_value(&mut edited);
            if edited != *typed {
                // An enum type that the file omits stays omitted.
                if edited.value.kind() != crate::model::ValueKind::Class
                    && members.get(name).is_some_and(|member| member.custom_type.is_empty())
                {
                    edited.custom_type.clear();
                }
                members.set(name, edited);
            }
        }
    }

    pub fn edit_value(&self, typed: &mut TypedValue) {
        match &mut typed.value {
            Value::Class(members) => {
                self.edit_members(self.types.find_property_class(&typed.custom_type, Usage::Property), members)
            }
            Value::List(items) => items.iter_mut().for_each(|item| self.edit_value(item)),
            _ => {}
        }
        (self.edit)(typed);
    }

    pub fn edit_content(&self, content: &mut Content) {
        edit_property_owners(content, |owner| {
            self.edit_members(self.types.find_property_class(owner.class, owner.usage), owner.properties)
        });
    }

    pub fn edit_defaults(&self, types: &mut Types) {
        let members = types.classes.iter_mut().flat_map(|class| &mut class.members);
        members.for_each(|member| self.edit_value(&mut member.default));
    }
}

/// Visits each value at any depth, with a name such as `loot[2].item`.
pub fn visit_values(properties: &Properties, visit: &mut impl FnMut(&str, &TypedValue)) {
    fn visit_nested(name: &str, typed: &TypedValue, visit: &mut impl FnMut(&str, &TypedValue)) {
        visit(name, typed);
        match &typed.value {
            Value::Class(members) => members
                .iter()
                .for_each(|(member_name, member)| visit_nested(&format!("{name}.{member_name}"), member, visit)),
            Value::List(items) => {
                items.iter().zip(0..).for_each(|(item, index)| visit_nested(&format!("{name}[{index}]"), item, visit))
            }
            _ => {}
        }
    }
    properties.iter().for_each(|(name, typed)| visit_nested(name, typed, visit));
}
