//! `<properties>`, with classes and lists inside.

use super::{Node, Reader};
use crate::model::{Properties, TypedValue, Value, ValueKind};

/// The type of a property or a list item. `None` if it is unknown.
pub fn read_value_kind<'a>(node: impl Node<'a>) -> Option<ValueKind> {
    match node.attribute("type").filter(|name| !name.trim().is_empty()) {
        Some(name) => name.trim().parse().ok(),
        None if node.child("properties").is_some() => Some(ValueKind::Class),
        None => Some(ValueKind::String),
    }
}

impl Reader<'_> {
    pub(super) fn read_properties<'a>(&self, owner: impl Node<'a>) -> Properties {
        self.merge_properties(std::iter::once(owner))
    }

    /// The properties of all `owners`. Of two with one name, the last wins.
    pub(super) fn merge_properties<'a, N: Node<'a>>(&self, owners: impl Iterator<Item = N>) -> Properties {
        let nodes = owners
            .flat_map(|owner| owner.children_named("properties"))
            .flat_map(|list| list.children_named("property"));
        nodes.map(|node| (node.get_string("name"), self.read_value(node))).collect()
    }

    fn read_value<'a>(&self, node: impl Node<'a>) -> TypedValue {
        let kind = read_value_kind(node);
        let value = match kind {
            Some(ValueKind::Class) => Value::Class(self.read_properties(node)),
            Some(ValueKind::List) => {
                Value::List(node.children_named("item").map(|item| self.read_value(item)).collect())
            }
            _ => {
                let text = match node.attribute("value") {
                    Some(text) if !text.is_empty() => text,
                    // Beside `value=""`, whitespace is indentation.
                    Some(empty) => Some(node.text()).filter(|text| !text.trim_ascii().is_empty()).unwrap_or(empty),
                    None => node.text(),
                };
                let parsed = kind.and_then(|kind| Value::parse(kind, &text, &self.context.directory));
                parsed
                    .unwrap_or_else(|| Value::Unknown { kind: node.get_string("type").into(), text: text.into_owned() })
            }
        };
        TypedValue { value, custom_type: node.get_string("propertytype") }
    }
}
