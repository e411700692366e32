//! Lists the parts of a project that a map cannot contain.

use super::schema::Project;

/// `None` if there are no `names`.
pub fn describe_named_part<'a>(part: &str, names: impl Iterator<Item = &'a str>, remark: &str) -> Option<String> {
    let names: Vec<_> = names.map(|name| format!("{name:?}")).collect();
    (!names.is_empty()).then(|| format!("{part} {} ({remark})", names.join(", ")))
}

pub fn list_unread_parts(project: &Project) -> Vec<String> {
    let definitions = &project.defs;
    let rules = definitions.layers.iter().filter(|layer| !layer.auto_rule_groups.is_empty() || !layer.rules.is_empty());
    let rules =
        rules.map(|layer| format!("the rules of layer {:?} (the tiles that they placed are kept)", &*layer.identifier));
    let enums = definitions.enums.iter().chain(&definitions.external_enums);
    let other_parts = [
        describe_named_part(
            "the definitions of the entities",
            definitions.entities.iter().map(|entity| &*entity.identifier),
            "colors, outlines, defaults and constraints; the instances are kept",
        ),
        describe_named_part(
            "the definitions of the enums",
            enums.map(|definition| &*definition.identifier),
            "the values in use are kept",
        ),
        describe_named_part(
            "the definitions of the level fields",
            definitions.level_fields.iter().map(|field| &*field.identifier),
            "their values are kept",
        ),
        (!project.toc.is_empty()).then(|| "the table of contents (its entities are kept)".into()),
        (!project.custom_commands.is_empty()).then(|| "the project's custom commands".into()),
    ];
    rules.chain(other_parts.into_iter().flatten()).collect()
}
