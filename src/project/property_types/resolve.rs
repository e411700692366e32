//! Property inheritance: a value comes from its owner, else the owner's template, its tile or its class.
//!
//! A value replaces an inherited one as a whole. The members that a class value omits come from its class.

use std::{path::Path, sync::Arc};

use crate::{
    formats::{Cause, Content, FileError, parent_directory},
    model::{Layer, Map, Object, Properties, TileRef, Tileset, TypedValue, Value, limits},
    project::{Class, Types, Usage},
};

/// The class defaults that resolving may add to one map, layer, tile or object.
const MAX_DEFAULTS_PER_OWNER: u64 = 10_000;
/// The class defaults that resolving may add to one file.
const MAX_DEFAULTS_PER_FILE: u64 = 5_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InheritedFrom {
    Template,
    Tile,
    Class,
}

/// The sources of the properties of one map, layer, tileset, tile, terrain or object.
#[derive(Clone, Copy)]
pub struct PropertySources<'a> {
    pub usage: Usage,
    pub class_name: &'a str,
    pub properties: &'a Properties,
    pub template: Option<&'a Properties>,
    pub tile: Option<&'a Properties>,
}

impl<'a> PropertySources<'a> {
    pub fn new(usage: Usage, class_name: &'a str, properties: &'a Properties) -> Self {
        Self { usage, class_name, properties, template: None, tile: None }
    }

    pub fn from_object(map: &'a Map, object: &'a Object) -> Self {
        Self {
            template: object.loaded_template().map(|template| &template.object.properties),
            tile: map.object_tile(object).and_then(TileRef::data).map(|tile| &tile.properties),
            ..Self::new(Usage::Object, map.object_class(object), &object.properties)
        }
    }

    pub fn find_class(&self, types: &'a Types) -> Option<&'a Class> {
        types.find_class_for_usage(self.class_name, self.usage)
    }

    /// The value that the owner, its template or its tile sets. Class defaults do not count.
    pub fn find_explicit(&self, name: &str) -> Option<&'a TypedValue> {
        [Some(self.properties), self.template, self.tile].into_iter().find_map(|source| source?.get(name))
    }

    /// The effective value if the owner does not set `name`.
    pub fn find_inherited(&self, types: &'a Types, name: &str) -> Option<(&'a TypedValue, InheritedFrom)> {
        let from_template = || Some((self.template?.get(name)?, InheritedFrom::Template));
        let from_tile = || Some((self.tile?.get(name)?, InheritedFrom::Tile));
        let from_class = || Some((&self.find_class(types)?.member(name)?.default, InheritedFrom::Class));
        from_template().or_else(from_tile).or_else(from_class)
    }

    pub fn find_value(&self, types: &'a Types, name: &str) -> Option<&'a TypedValue> {
        self.properties.get(name).or_else(|| Some(self.find_inherited(types, name)?.0))
    }

    /// Every value in effect, with its declared type. Class values are not expanded. File paths in untyped members
    /// are relative to `directory`.
    pub fn merge_values(&self, types: &Types, directory: &Arc<Path>) -> Properties {
        let class = types.find_class_for_usage(self.class_name, self.usage);
        let mut merged = class.map(Class::defaults).unwrap_or_default();
        for source in [self.tile, self.template, Some(self.properties)].into_iter().flatten() {
            match class {
                Some(class) => merged.overlay(&class.apply_member_types(source, directory)),
                None => merged.overlay(source),
            }
        }
        merged
    }
}

#[derive(Debug, thiserror::Error)]
enum ExpansionError {
    #[error("the number of default values that class {0:?} expands to")]
    OwnerDefaults(String),
    #[error("the number of default values that its classes expand to")]
    FileDefaults,
    #[error("the nesting depth of class {0:?}")]
    Depth(String),
}

impl ExpansionError {
    fn limit(&self) -> u64 {
        match self {
            Self::OwnerDefaults(_) => MAX_DEFAULTS_PER_OWNER,
            Self::FileDefaults => MAX_DEFAULTS_PER_FILE,
            Self::Depth(_) => limits::MAX_NESTING_DEPTH as u64,
        }
    }
}

struct Resolver<'a> {
    types: &'a Types,
    directory: Arc<Path>,
    /// The classes that are being expanded, the outermost first.
    class_stack: Vec<&'a Class>,
    owner_default_count: u64,
    file_default_count: u64,
    /// The first error. Nothing is expanded after it.
    error: Option<ExpansionError>,
}

/// A value counts once, and so does each value nested in it.
fn count_values(value: &Value) -> u64 {
    1 + match value {
        Value::Class(members) => members.iter().map(|(_, member)| count_values(&member.value)).sum(),
        Value::List(items) => items.iter().map(|item| count_values(&item.value)).sum(),
        _ => 0,
    }
}

impl<'a> Resolver<'a> {
    fn enter_class(&mut self, class: &'a Class) {
        self.class_stack.push(class);
        let default_count: u64 = class.members.iter().map(|member| count_values(&member.default.value)).sum();
        self.owner_default_count += default_count;
        self.file_default_count += default_count;
        let outermost_name = || self.class_stack[0].name.clone();
        if self.class_stack.len() > limits::MAX_NESTING_DEPTH {
            self.error = Some(ExpansionError::Depth(outermost_name()));
        } else if self.owner_default_count > MAX_DEFAULTS_PER_OWNER {
            self.error = Some(ExpansionError::OwnerDefaults(outermost_name()));
        } else if self.file_default_count > MAX_DEFAULTS_PER_FILE {
            self.error = Some(ExpansionError::FileDefaults);
        }
    }

    /// `is_default` is true if `sources` is itself part of a class default.
    fn expand_members(&mut self, sources: PropertySources, is_default: bool) -> Properties {
        if self.error.is_some() {
            return Properties::default();
        }
        let depth = self.class_stack.len();
        if let Some(class) = self.types.find_class_for_usage(sources.class_name, sources.usage) {
            self.enter_class(class);
        }
        let merged = sources.merge_values(self.types, &self.directory);
        let expanded = merged.iter().map(|(name, typed)| {
            (name.to_owned(), self.expand_value(typed, is_default || sources.find_explicit(name).is_none()))
        });
        let expanded = expanded.collect();
        self.class_stack.truncate(depth);
        expanded
    }

    fn expand_value(&mut self, typed: &TypedValue, is_default: bool) -> TypedValue {
        let class_name = &typed.custom_type;
        let is_cycle = |class: &&Class| class.name == *class_name && class.usage.contains(&Usage::Property);
        let value = match &typed.value {
            Value::Class(members) if !(is_default && self.class_stack.iter().any(is_cycle)) => {
                let sources = PropertySources::new(Usage::Property, class_name, members);
                Value::Class(self.expand_members(sources, is_default))
            }
            Value::List(items) => Value::List(items.iter().map(|item| self.expand_value(item, is_default)).collect()),
            other => other.clone(),
        };
        TypedValue { value, custom_type: class_name.clone() }
    }

    fn resolve_sources(&mut self, sources: PropertySources) -> Properties {
        self.owner_default_count = 0;
        self.expand_members(sources, false)
    }

    fn resolve_properties(&mut self, usage: Usage, class_name: &str, properties: &mut Properties) {
        *properties = self.resolve_sources(PropertySources::new(usage, class_name, properties));
    }

    /// What a template provides stays in the template, and is not overridden by a tile's or a class's value.
    fn resolve_object(&mut self, map: &Map, object: &mut Object) {
        if object.class().is_empty() && object.cell.is_some() && !map.object_class(object).is_empty() {
            object.class = Some(map.object_class(object).to_owned());
        }
        let sources = PropertySources { class_name: object.class(), ..PropertySources::from_object(map, object) };
        let mut resolved = self.resolve_sources(PropertySources { template: None, ..sources });
        for (name, _) in sources.template.iter().flat_map(|template| template.iter()) {
            if object.properties.get(name).is_none() {
                resolved.remove(name);
            }
        }
        object.properties = resolved;
    }

    fn resolve_collision(&mut self, layer: &mut Layer) {
        self.resolve_properties(Usage::Layer, &layer.class, &mut layer.properties);
        let Some(layer) = layer.object_layer_mut() else { return };
        for shape in layer.objects_mut().iter_mut().map(Arc::make_mut) {
            shape.properties =
                self.resolve_sources(PropertySources::new(Usage::Object, shape.class(), &shape.properties));
        }
    }

    fn resolve_tileset(&mut self, tileset: &mut Tileset) {
        self.resolve_properties(Usage::Tileset, &tileset.class, &mut tileset.properties);
        for tile in tileset.tiles.values_mut() {
            self.resolve_properties(Usage::Tile, &tile.class, &mut tile.properties);
            if let Some(collision) = &mut tile.collision {
                self.resolve_collision(Arc::make_mut(collision));
            }
        }
        for set in &mut tileset.wang_sets {
            self.resolve_properties(Usage::WangSet, &set.class, &mut set.properties);
            for color in &mut set.colors {
                self.resolve_properties(Usage::WangColor, &color.class, &mut color.properties);
            }
        }
    }

    fn resolve_map(&mut self, map: &mut Map) {
        let unresolved = map.clone();
        map.edit_objects(|_| true, |object| self.resolve_object(&unresolved, object));
        map.edit_layers(|layer| self.resolve_properties(Usage::Layer, &layer.class, &mut layer.properties));
        self.resolve_properties(Usage::Map, &map.class, &mut map.properties);
        for map_tileset in map.tilesets.iter_mut().filter(|map_tileset| map_tileset.file.is_none()) {
            self.resolve_tileset(Arc::make_mut(&mut map_tileset.tileset));
        }
    }
}

impl Types {
    /// Writes the classes and properties that are inherited from tiles and classes into `content`, which was read
    /// from `path`. If the classes expand past a limit, `content` is unchanged.
    pub fn resolve_content(&self, content: &mut Content, path: &Path) -> Result<(), FileError> {
        let mut resolver = Resolver {
            types: self,
            directory: parent_directory(path).into(),
            class_stack: Vec::new(),
            owner_default_count: 0,
            file_default_count: 0,
            error: None,
        };
        let mut resolved = content.clone();
        match &mut resolved {
            Content::Map(map) => resolver.resolve_map(Arc::make_mut(map)),
            Content::Tileset(tileset) => resolver.resolve_tileset(Arc::make_mut(tileset)),
            Content::Template(_) => {}
        }
        if let Some(error) = resolver.error {
            return Err(FileError::new(path, Cause::Limit { what: error.to_string(), limit: error.limit() }));
        }
        *content = resolved;
        Ok(())
    }
}
