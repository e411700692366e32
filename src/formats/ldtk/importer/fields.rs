//! Converts the fields of entities and levels to properties.

use serde_json::Value as Json;

use super::Importer;
use crate::formats::ldtk::schema::Field;
use crate::model::{FileRef, Properties, TypedValue, Value};

impl Field {
    /// The type of the value, or of each item of an array.
    fn item_type(&self) -> &str {
        self.kind.strip_prefix("Array<").and_then(|inner| inner.strip_suffix('>')).unwrap_or(&self.kind)
    }

    pub fn enum_name(&self) -> Option<&str> {
        parse_enum_name(self.item_type())
    }
}

/// The `Name` of `LocalEnum.Name` or `ExternEnum.Name`.
fn parse_enum_name(type_name: &str) -> Option<&str> {
    type_name.split_once("Enum.").map(|(_, name)| name)
}

/// Sets a string property unless `text` is absent or empty.
pub fn set_text(properties: &mut Properties, name: &str, text: Option<&str>) {
    if let Some(text) = text.filter(|text| !text.is_empty()) {
        properties.set(name, Value::String(text.into()));
    }
}

impl Importer<'_> {
    /// A field whose value is null has no property.
    pub fn import_fields(&self, fields: &[Field]) -> Properties {
        let to_property =
            |field: &Field| Some((field.identifier.clone(), self.convert_value(field.item_type(), &field.value)?));
        fields.iter().filter_map(to_property).collect()
    }

    fn convert_value(&self, type_name: &str, json: &Json) -> Option<TypedValue> {
        if let Some(id) = json["entityIid"].as_str().and_then(|iid| self.entity_ids.get(iid)) {
            return Some(Value::Object(*id).into());
        }
        let (value, custom_type) = match json {
            Json::Null => return None,
            Json::Bool(flag) => (Value::Bool(*flag), ""),
            Json::Number(number) => {
                let integer = number.as_i64().filter(|_| type_name != "Float");
                (integer.map(Value::Int).or(number.as_f64().map(Value::Float))?, "")
            }
            Json::String(text) => match type_name {
                "Color" if let Ok(color) = text.parse() => (Value::Color(Some(color)), ""),
                "FilePath" => (Value::File(Box::new(FileRef::from_raw_path(text, &self.loaded.directory))), ""),
                // Before 0.6, line breaks are escaped twice.
                "String" if self.definitions.version < (0, 6) => (Value::String(text.replace("\\n", "\n")), ""),
                _ => (Value::String(text.clone()), parse_enum_name(type_name).unwrap_or_default()),
            },
            Json::Array(items) => {
                // A null becomes an empty string, so that later items keep their indices.
                let convert_item =
                    |item| self.convert_value(type_name, item).unwrap_or_else(|| Value::String(String::new()).into());
                (Value::List(items.iter().map(convert_item).collect()), "")
            }
            // A point, a tile, or a reference to an entity that is not in this map.
            Json::Object(members) => {
                let members =
                    members.iter().filter_map(|(name, member)| Some((name.clone(), self.convert_value("", member)?)));
                (Value::Class(members.collect()), type_name)
            }
        };
        Some(TypedValue { value, custom_type: custom_type.into() })
    }
}
