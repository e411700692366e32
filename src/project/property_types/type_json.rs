//! Reads and writes the classes and enums in the `propertyTypes` of a `.tiled-project`.

use std::{path::Path, sync::Arc};

use serde_json::{Value as Json, json};

use crate::{
    model::{Properties, TypedValue, Value, ValueKind},
    project::{
        Class, Enum, Member, TypeId, Types,
        config::json_text::{get_items, get_string},
    },
};

/// Each entry's id. One that is absent or repeated gets an unused number, deterministically.
fn assign_ids(entries: &[Json]) -> Vec<TypeId> {
    let mut next_id = entries.iter().filter_map(|entry| entry["id"].as_u64()).max().unwrap_or(0);
    let (mut ids, mut used_ids) = (Vec::new(), rustc_hash::FxHashSet::default());
    for entry in entries {
        let stated = entry["id"].as_u64().map(TypeId).filter(|id| id.0 > 0 && used_ids.insert(*id));
        next_id = next_id.saturating_add(stated.is_none().into());
        ids.push(stated.unwrap_or(TypeId(next_id)));
    }
    ids
}

/// File paths are relative to `directory`.
pub fn read_types(entries: &[Json], directory: &Arc<Path>) -> Types {
    let mut types = Types::default();
    for (entry, id) in entries.iter().zip(assign_ids(entries)).filter(|(entry, _)| entry.is_object()) {
        let name = get_string(&entry["name"]).to_owned();
        match get_string(&entry["type"]) {
            "class" => {
                let default_class = Class::new(name);
                let stated_usage =
                    |words: &Vec<Json>| words.iter().filter_map(|word| get_string(word).parse().ok()).collect();
                types.classes.push(Class {
                    id,
                    color: get_string(&entry["color"]).parse().unwrap_or(default_class.color),
                    draw_fill: entry["drawFill"].as_bool().unwrap_or(true),
                    usage: entry["useAs"].as_array().map_or(default_class.usage, stated_usage),
                    members: get_items(&entry["members"]).iter().map(|member| read_member(member, directory)).collect(),
                    name: default_class.name,
                });
            }
            "enum" | "" => types.enums.push(Enum {
                id,
                storage: get_string(&entry["storageType"]).parse().unwrap_or_default(),
                flags: entry["valuesAsFlags"].as_bool().unwrap_or(false),
                ..Enum::new(name, get_items(&entry["values"]).iter().map(get_string))
            }),
            _ => {}
        }
    }
    // A default's nested file paths are relative to this file, not to the map that inherits them.
    let untyped = types.clone();
    for member in types.classes.iter_mut().flat_map(|class| &mut class.members) {
        let mut typed = untyped.resolve_value_types(&member.default, directory);
        // JSON has no syntax for a member's custom type, so the default does not state it.
        typed.value.visit_mut(&mut |value| {
            if let Value::Class(members) = value {
                *members =
                    members.iter().map(|(name, member)| (name.to_owned(), member.value.clone().into())).collect();
            }
        });
        member.default = typed;
    }
    types
}

pub fn read_member(entry: &Json, directory: &Arc<Path>) -> Member {
    Member::new(get_string(&entry["name"]), read_typed_value(entry, directory))
}

fn read_typed_value(entry: &Json, directory: &Arc<Path>) -> TypedValue {
    let custom_type = entry["propertyType"].as_str().unwrap_or(get_string(&entry["propertytype"])).to_owned();
    TypedValue { value: read_value(&entry["value"], get_string(&entry["type"]).parse().ok(), directory), custom_type }
}

fn read_value(json: &Json, kind: Option<ValueKind>, directory: &Arc<Path>) -> Value {
    let (text, inferred_kind) = match json {
        Json::Object(members) => {
            let member = |(name, json): (&String, &Json)| (name.clone(), read_value(json, None, directory).into());
            return Value::Class(members.iter().map(member).collect::<Properties>());
        }
        Json::Array(items) => return Value::List(items.iter().map(|item| read_typed_value(item, directory)).collect()),
        Json::Null => (String::new(), ValueKind::String),
        Json::String(text) => (text.clone(), ValueKind::String),
        Json::Bool(flag) => (flag.to_string(), ValueKind::Bool),
        Json::Number(number) => (number.to_string(), if number.is_i64() { ValueKind::Int } else { ValueKind::Float }),
    };
    let kind = kind.unwrap_or(inferred_kind);
    Value::parse(kind, &text, directory).unwrap_or_else(|| Value::empty(kind))
}

fn serialize_value(value: &Value, directory: &Path) -> Json {
    match value {
        Value::Int(number) => json!(number),
        Value::Float(number) if number.fract() == 0.0 && number.abs() < 1e15 => json!(*number as i64),
        Value::Float(number) => json!(number),
        Value::Bool(flag) => json!(flag),
        Value::Object(id) => json!(id.0),
        Value::Class(members) => Json::Object(
            members.iter().map(|(name, member)| (name.to_owned(), serialize_value(&member.value, directory))).collect(),
        ),
        Value::List(items) => items.iter().map(|item| serialize_typed_value(json!({}), item, directory)).collect(),
        _ => json!(value.text(directory)),
    }
}

fn serialize_typed_value(mut entry: Json, typed: &TypedValue, directory: &Path) -> Json {
    if !typed.custom_type.is_empty() {
        entry["propertyType"] = json!(typed.custom_type);
    }
    entry["type"] = json!(typed.value.kind().to_string());
    entry["value"] = serialize_value(&typed.value, directory);
    entry
}

fn serialize_types(types: &Types, directory: &Path) -> Vec<Json> {
    let member = |member: &Member| serialize_typed_value(json!({ "name": member.name }), &member.default, directory);
    let classes = types.classes.iter().map(|class| {
        json!({
            "color": class.color.to_argb_hex(),
            "drawFill": class.draw_fill,
            "id": class.id.0,
            "members": class.members.iter().map(member).collect::<Json>(),
            "name": class.name,
            "type": "class",
            "useAs": class.usage.iter().map(ToString::to_string).collect::<Json>(),
        })
    });
    let enums = types.enums.iter().map(|enumeration| {
        json!({
            "id": enumeration.id.0,
            "name": enumeration.name,
            "storageType": enumeration.storage.to_string(),
            "type": "enum",
            "values": enumeration.values,
            "valuesAsFlags": enumeration.flags,
        })
    });
    enums.chain(classes).collect()
}

/// `raw`, which was parsed as `old`, changed only where `new` differs from `old`.
fn merge_changes(raw: &Json, old: &Json, new: &Json) -> Json {
    match (raw, old, new) {
        _ if old == new => raw.clone(),
        (Json::Object(raw), Json::Object(old), Json::Object(new)) => {
            let mut result = raw.clone();
            result.retain(|key, _| new.contains_key(key) || !old.contains_key(key));
            for (key, value) in new.iter().filter(|(key, value)| old.get(*key) != Some(value)) {
                let before = raw.get(key).zip(old.get(key));
                result.insert(key.clone(), before.map_or(value.clone(), |(raw, old)| merge_changes(raw, old, value)));
            }
            Json::Object(result)
        }
        (Json::Array(raw), Json::Array(old), Json::Array(new)) if raw.len() == old.len() => {
            let item = |(index, item): (usize, &Json)| {
                let same_name_index =
                    old.iter().position(|old_item| old_item["name"].is_string() && old_item["name"] == item["name"]);
                let old_index = same_name_index.or((old.len() == new.len()).then_some(index));
                old_index
                    .map_or(item.clone(), |matched_index| merge_changes(&raw[matched_index], &old[matched_index], item))
            };
            new.iter().enumerate().map(item).collect()
        }
        _ => new.clone(),
    }
}

/// The entries for `types`, preserving the order and the unknown keys of the `raw` entries.
pub fn update_entries(raw: &[Json], types: &Types, directory: &Arc<Path>) -> Vec<Json> {
    let (old, mut new) = (serialize_types(&read_types(raw, directory), directory), serialize_types(types, directory));
    let ids = assign_ids(raw);
    let mut entries = Vec::new();
    for (entry, id) in raw.iter().zip(&ids) {
        let has_id = |candidate: &Json| candidate["id"] == id.0;
        match (old.iter().find(|candidate| has_id(candidate)), new.iter().position(has_id)) {
            (Some(old), Some(matched_index)) => entries.push(merge_changes(entry, old, &new.remove(matched_index))),
            (Some(_), None) => {}
            (None, _) => entries.push(entry.clone()),
        }
    }
    let max_id = ids.iter().max().map_or(0, |id| id.0);
    for (mut entry, increment) in new.into_iter().zip(1..) {
        entry["id"] = json!(max_id.saturating_add(increment));
        entries.push(entry);
    }
    entries
}
