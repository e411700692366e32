//! The types of class members, which JSON does not state and a project declares.

use std::{collections::BTreeSet, path::Path, sync::Arc};

use crate::{
    formats::{Content, Format, WriteJob, parent_directory},
    model::{FileRef, Properties, Value, ValueKind},
    project::{
        Types, Usage,
        index::property_owners::{edit_property_owners, list_property_owners, visit_values},
    },
};

/// Gives the class members in `content`, which was read from JSON in `directory`, their declared types.
pub fn resolve_member_types(content: &mut Content, types: &Types, directory: &Arc<Path>) {
    edit_property_owners(content, |owner| *owner.properties = retype_properties(owner.properties, types, directory));
}

/// The content to write, and what the new file does not state although the source does or implies.
///
/// Members read from JSON get their declared types, since a file member is plain text there, which
/// would not resolve from another directory and would become a string in TMX.
pub fn convert_member_types(format: &dyn Format, job: &WriteJob, types: &Types) -> (Content, Vec<String>) {
    let is_json = |format: &dyn Format| format.capabilities().has_untyped_members;
    let (mut content, source) =
        (job.content.clone(), job.source_document.map_or(job.path, |source_document| &source_document.path));
    let (is_from_json, is_moved) = (
        job.source_document.is_some_and(|source_document| is_json(&*source_document.format)),
        parent_directory(source) != parent_directory(job.path),
    );
    let keeps_representation = is_from_json == is_json(format) && !(is_from_json && is_moved);
    if keeps_representation || !has_members(&content) {
        return (content, Vec::new());
    }
    let directory = Arc::from(parent_directory(source));
    if is_from_json {
        resolve_member_types(&mut content, types, &directory);
    }
    let mut omissions = BTreeSet::new();
    for owner in list_property_owners(&content) {
        visit_values(owner.properties, &mut |_, typed| {
            let Value::Class(members) = &typed.value else { return };
            let class = &typed.custom_type;
            let is_declared = |name| {
                types.find_property_class(class, Usage::Property).is_some_and(|class| class.member(name).is_some())
            };
            for (name, member) in members.iter().filter(|(name, _)| !is_declared(name)) {
                let omission = match &member.value {
                    Value::String(text) if is_from_json => (is_moved
                        && FileRef::from_raw_path(text, &directory).path().is_file())
                    .then(|| format!("the target of member {name:?} of class {class:?}, if it is a file")),
                    _ if is_from_json => None,
                    value => name_unstated_type(value.kind(), &member.custom_type)
                        .map(|type_name| format!("the type {type_name} of member {name:?} of class {class:?}")),
                };
                omissions.extend(
                    omission.map(|omission| omission + " (JSON does not state it, and no project declares it)"),
                );
            }
        });
    }
    (content, omissions.into_iter().collect())
}

/// The type of a member, if its JSON value does not imply it.
fn name_unstated_type(kind: ValueKind, custom_type: &str) -> Option<String> {
    match kind {
        _ if !custom_type.is_empty() => Some(format!("{custom_type:?}")),
        ValueKind::Color | ValueKind::File | ValueKind::Object => Some(kind.to_string()),
        _ => None,
    }
}

fn has_members(content: &Content) -> bool {
    let mut values = list_property_owners(content).into_iter().flat_map(|owner| owner.properties.iter());
    values.any(|(_, typed)| matches!(typed.value, Value::Class(_) | Value::List(_)))
}

fn retype_properties(properties: &Properties, types: &Types, directory: &Arc<Path>) -> Properties {
    properties.iter().map(|(name, typed)| (name.to_owned(), types.resolve_value_types(typed, directory))).collect()
}
