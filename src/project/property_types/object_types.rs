//! Imports classes from Tiled's `objecttypes.xml`, its JSON form, or exported property types.

use std::{path::Path, sync::Arc};

use serde_json::Value as Json;

use super::type_json;
use crate::{
    formats::{
        Cause, FileError, parent_directory, read_file,
        tiled::{Node, XmlTree},
    },
    model::Value,
    project::{
        Class, Member, Types, Usage,
        config::json_text::{get_items, get_string},
    },
};

pub fn import_types(path: &Path) -> Result<Types, FileError> {
    let (bytes, directory) = (read_file(path)?, Arc::from(parent_directory(path)));
    if bytes.trim_ascii_start().starts_with(b"[") {
        let to_syntax_error = |error: serde_json::Error| {
            FileError::at_line(path, error.line() as u32, Cause::Syntax { language: "JSON", detail: error.to_string() })
        };
        return Ok(read_json_types(&serde_json::from_slice::<Vec<Json>>(&bytes).map_err(to_syntax_error)?, &directory));
    }
    let tree = XmlTree::parse(bytes, path)?;
    let root = tree.root();
    if root.name() != "objecttypes" {
        let reason = format!("it holds <{}>, not <objecttypes>", root.name());
        return Err(FileError::at_line(path, root.line(), Cause::Invalid(reason)));
    }
    let classes = root.children_named("objecttype").map(|node| {
        let members = node.children_named("property").map(|member| {
            let kind = member.get_keyword("type");
            let value =
                Value::parse(kind, &member.get_string("default"), &directory).unwrap_or_else(|| Value::empty(kind));
            let mut result = Member::new(member.get_string("name"), value);
            result.default.custom_type = member.get_string("propertytype");
            result
        });
        create_object_class(&node.get_string("name"), &node.get_string("color"), members.collect())
    });
    Ok(Types { classes: classes.collect(), enums: Vec::new() })
}

fn create_object_class(name: &str, color: &str, members: Vec<Member>) -> Class {
    let color = color.parse().unwrap_or(Class::DEFAULT_COLOR);
    Class { color, members, usage: vec![Usage::Object, Usage::Tile], ..Class::new(name) }
}

fn read_json_types(entries: &[Json], directory: &Arc<Path>) -> Types {
    if entries.iter().any(|entry| entry["type"].is_string()) {
        return type_json::read_types(entries, directory);
    }
    let classes = entries.iter().map(|entry| {
        let members = get_items(&entry["properties"]).iter().map(|member| type_json::read_member(member, directory));
        create_object_class(get_string(&entry["name"]), get_string(&entry["color"]), members.collect())
    });
    Types { classes: classes.collect(), enums: Vec::new() }
}
