//! A project's classes and enums.

pub(super) mod object_types;
pub(super) mod resolve;
pub(super) mod type_json;

use std::{path::Path, sync::Arc};

use crate::model::{Color, Properties, TypedValue, Value, ValueKind, word_enum};

/// Stays the same when a type is renamed. 0 until the type is first written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId(pub u64);

word_enum!(
    /// The kinds of owner that a class applies to.
    Usage {
        Property,
        Map,
        Layer,
        #[default]
        Object,
        Tile,
        Tileset,
        #[strum(serialize = "wangcolor")]
        WangColor,
        #[strum(serialize = "wangset")]
        WangSet,
        Project,
    }
);
word_enum!(
    /// Whether files store an enum's values by name or by number.
    Storage {
        #[default]
        String,
        Int
    }
);

/// The constraints that the project check enforces on a member. Tiled's project file has no field for them, so they are
/// stored in `tilewright.toml`.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MemberRule {
    /// Neither the class's default nor an empty value satisfies this.
    pub required: bool,
    pub min: Option<f64>,
    pub max: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub name: String,
    /// Also gives the member's type.
    pub default: TypedValue,
    pub rule: MemberRule,
}

impl Member {
    pub fn new(name: impl Into<String>, default: impl Into<TypedValue>) -> Self {
        Self { name: name.into(), default: default.into(), rule: MemberRule::default() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Class {
    pub id: TypeId,
    pub name: String,
    pub color: Color,
    pub draw_fill: bool,
    pub usage: Vec<Usage>,
    pub members: Vec<Member>,
}

impl Class {
    pub const DEFAULT_COLOR: Color = Color::rgb(0xa0, 0xa0, 0xa4);

    pub fn new(name: impl Into<String>) -> Self {
        Self {
            id: TypeId::default(),
            name: name.into(),
            color: Self::DEFAULT_COLOR,
            draw_fill: true,
            usage: <Usage as strum::VariantArray>::VARIANTS.to_vec(),
            members: Vec::new(),
        }
    }

    pub fn member(&self, name: &str) -> Option<&Member> {
        self.members.iter().find(|member| member.name == name)
    }

    pub fn defaults(&self) -> Properties {
        self.members.iter().map(|member| (member.name.clone(), member.default.clone())).collect()
    }

    /// `members` with their declared types, which JSON files omit. File paths are relative to `directory`.
    pub fn apply_member_types(&self, members: &Properties, directory: &Arc<Path>) -> Properties {
        let apply_type = |name: &str, typed: &TypedValue| {
            let Some(Member { default, .. }) = self.member(name) else { return typed.clone() };
            let value = match (&typed.value, default.value.kind()) {
                (Value::String(_), kind @ (ValueKind::File | ValueKind::Color))
                | (Value::Int(_), kind @ (ValueKind::Float | ValueKind::Object))
                | (Value::Float(_), kind @ ValueKind::Int) => {
                    Value::parse(kind, &typed.value.text(directory), directory)
                }
                _ => None,
            };
            let custom_type = if typed.custom_type.is_empty() { &default.custom_type } else { &typed.custom_type };
            TypedValue { value: value.unwrap_or_else(|| typed.value.clone()), custom_type: custom_type.clone() }
        };
        members.iter().map(|(name, typed)| (name.to_owned(), apply_type(name, typed))).collect()
    }

    /// Whether both have the same name and could apply to the same owner.
    pub fn conflicts_with(&self, other: &Self) -> bool {
        self.name == other.name
            && (self.usage == other.usage || self.usage.iter().any(|usage| other.usage.contains(usage)))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Enum {
    pub id: TypeId,
    pub name: String,
    pub storage: Storage,
    pub values: Vec<String>,
    /// Any number of the values can be set at once.
    pub flags: bool,
}

impl Enum {
    /// Tiled keeps flags in a signed 32-bit number.
    pub const MAX_FLAGS: usize = 31;

    pub fn new(name: impl Into<String>, values: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { name: name.into(), values: values.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// The indexes in `values` that the stored `value` names; `None` if it names anything else.
    pub fn decode_value(&self, value: &Value) -> Option<Vec<usize>> {
        let find_index = |name: &str| self.values.iter().position(|candidate| candidate == name);
        match (value, self.flags) {
            (Value::String(name), _) if name.is_empty() => Some(Vec::new()),
            (Value::String(name), false) => Some(vec![find_index(name)?]),
            (Value::String(names), true) => names.split(',').map(find_index).collect(),
            (Value::Int(index), false) => {
                usize::try_from(*index).ok().filter(|index| *index < self.values.len()).map(|index| vec![index])
            }
            (Value::Int(bits), true) => {
                let set_bits: Vec<usize> = (0..64).filter(|bit| bits >> bit & 1 == 1).collect();
                set_bits.iter().all(|bit| *bit < self.values.len()).then_some(set_bits)
            }
            _ => None,
        }
    }

    /// The stored form of the values at `indexes`.
    pub fn encode_value(&self, indexes: &[usize]) -> TypedValue {
        let value = match (self.storage, self.flags) {
            (Storage::String, _) => {
                let names: Vec<&str> =
                    indexes.iter().filter_map(|index| self.values.get(*index)).map(String::as_str).collect();
                Value::String(names.join(","))
            }
            (Storage::Int, false) => Value::Int(indexes.first().map_or(0, |index| *index as i64)),
            (Storage::Int, true) => Value::Int(
                indexes.iter().filter(|index| **index < Self::MAX_FLAGS).fold(0, |bits, index| bits | 1 << index),
            ),
        };
        TypedValue { value, custom_type: self.name.clone() }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Types {
    pub classes: Vec<Class>,
    pub enums: Vec<Enum>,
}

impl Types {
    pub fn is_empty(&self) -> bool {
        self.classes.is_empty() && self.enums.is_empty()
    }

    /// The classes called `name`. Several may share a name, each for another usage. The empty name means no class.
    pub fn classes_named<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a Class> {
        self.classes.iter().filter(move |class| !name.is_empty() && class.name == name)
    }

    /// The first class called `name`, of any usage. To find the class of an owner or a value, use
    /// `find_class_for_usage`.
    pub fn class(&self, name: &str) -> Option<&Class> {
        self.classes_named(name).next()
    }

    /// The class that `name` means for an owner of the kind `usage`.
    pub fn find_class_for_usage(&self, name: &str, usage: Usage) -> Option<&Class> {
        self.classes_named(name).find(|class| class.usage.contains(&usage))
    }

    /// The class that an owner's properties are written for. A tile with no tile class passes them on to objects, and
    /// a class value has the member types of the class that it names even if that is not meant for values.
    pub fn find_property_class(&self, name: &str, usage: Usage) -> Option<&Class> {
        self.find_class_for_usage(name, usage).or_else(|| match usage {
            Usage::Tile => self.find_class_for_usage(name, Usage::Object),
            Usage::Property => self.class(name),
            _ => None,
        })
    }

    /// The classes that apply to objects, one for each name.
    pub fn object_classes(&self) -> impl Iterator<Item = &Class> {
        let mut names = rustc_hash::FxHashSet::from_iter([""]);
        self.classes.iter().filter(move |class| class.usage.contains(&Usage::Object) && names.insert(&class.name))
    }

    pub fn class_mut(&mut self, name: &str) -> Option<&mut Class> {
        self.classes.iter_mut().find(|class| class.name == name)
    }

    /// The empty name means no enum.
    pub fn enumeration(&self, name: &str) -> Option<&Enum> {
        self.enums.iter().find(|enumeration| !name.is_empty() && enumeration.name == name)
    }

    /// The enum names, then the class names.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.enums
            .iter()
            .map(|enumeration| enumeration.name.as_str())
            .chain(self.classes.iter().map(|class| class.name.as_str()))
    }

    pub fn find_name(&self, id: TypeId) -> Option<&str> {
        let class_name = self.classes.iter().find(|class| class.id == id).map(|class| class.name.as_str());
        class_name.or_else(|| Some(&self.enums.iter().find(|enumeration| enumeration.id == id)?.name))
    }

    /// The value that a new property of this class or enum starts with.
    pub fn create_default_value(&self, name: &str) -> Option<TypedValue> {
        let class_value = || TypedValue { value: Value::empty(ValueKind::Class), custom_type: name.to_owned() };
        let enum_value = self
            .enumeration(name)
            .map(|enumeration| enumeration.encode_value(if enumeration.flags { &[] } else { &[0] }));
        enum_value.or_else(|| self.find_class_for_usage(name, Usage::Property).map(|_| class_value()))
    }

    /// Adds the types in `other`. One that conflicts with an old one replaces it, and keeps its id.
    pub fn merge(&mut self, other: Self) {
        for class in other.classes {
            match self.classes.iter_mut().find(|existing| existing.conflicts_with(&class)) {
                Some(existing) => *existing = Class { id: existing.id, ..class },
                None => self.classes.push(Class { id: TypeId::default(), ..class }),
            }
        }
        for new in other.enums {
            match self.enums.iter_mut().find(|existing| existing.name == new.name) {
                Some(existing) => *existing = Enum { id: existing.id, ..new },
                None => self.enums.push(Enum { id: TypeId::default(), ..new }),
            }
        }
    }

    /// Whether `outer_class` is `inner_class` or contains a member of that class at any depth.
    pub fn contains_nested(&self, outer_class: &str, inner_class: &str) -> bool {
        let (mut visited, mut pending) = (rustc_hash::FxHashSet::default(), vec![outer_class]);
        while let Some(name) = pending.pop() {
            if visited.insert(name) {
                let members =
                    self.find_class_for_usage(name, Usage::Property).into_iter().flat_map(|class| &class.members);
                pending.extend(members.map(|member| member.default.custom_type.as_str()));
            }
        }
        visited.contains(inner_class)
    }

    /// `Class::apply_member_types` for the members of a value of the class `class_name`.
    pub fn resolve_member_types(&self, class_name: &str, members: &Properties, directory: &Arc<Path>) -> Properties {
        let class = self.find_property_class(class_name, Usage::Property);
        class.map_or_else(|| members.clone(), |class| class.apply_member_types(members, directory))
    }

    /// `typed` with the declared types of its members, at any depth.
    pub fn resolve_value_types(&self, typed: &TypedValue, directory: &Arc<Path>) -> TypedValue {
        let value = match &typed.value {
            Value::Class(members) => {
                let members = self.resolve_member_types(&typed.custom_type, members, directory);
                let members =
                    members.iter().map(|(name, member)| (name.to_owned(), self.resolve_value_types(member, directory)));
                Value::Class(members.collect())
            }
            Value::List(items) => {
                Value::List(items.iter().map(|item| self.resolve_value_types(item, directory)).collect())
            }
            other => other.clone(),
        };
        TypedValue { value, custom_type: typed.custom_type.clone() }
    }
}
