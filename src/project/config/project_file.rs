//! Tiled's `.tiled-project` file.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::{Value as Json, json};

use super::json_text::{self, get_items, get_string};
use crate::{
    formats::{FileError, parent_directory},
    model::FileRef,
    project::{CustomCommand, Types, property_types::type_json},
};

/// The file's text and its parsed JSON. Edits change only the affected lines.
#[derive(Clone, Debug, PartialEq)]
pub struct ProjectFile {
    path: PathBuf,
    text: String,
    root: Json,
}

impl ProjectFile {
    pub const EXTENSION: &str = "tiled-project";

    /// A project for the parent directory of `path`, not yet written.
    pub fn new(path: &Path) -> Self {
        let root = json!({
            "automappingRulesFile": "",
            "commands": [],
            "extensionsPath": "extensions",
            "folders": ["."],
            "propertyTypes": [],
        });
        Self { path: path.to_owned(), text: String::new(), root }
    }

    pub fn open(path: &Path) -> Result<Self, FileError> {
        let text = crate::project::read_text(path)?;
        Ok(Self { path: path.to_owned(), root: json_text::parse(&text, path)?, text })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn to_text(&self) -> String {
        json_text::patch_text(&self.text, &self.root)
    }

    fn directory(&self) -> Arc<Path> {
        parent_directory(&self.path).into()
    }

    fn resolve_path(&self, raw_path: &Json) -> Option<PathBuf> {
        let file = FileRef::from_raw_path(get_string(raw_path), &self.directory());
        (!file.is_empty()).then(|| file.path().to_owned())
    }

    pub fn indexed_directories(&self) -> Vec<PathBuf> {
        get_items(&self.root["folders"]).iter().filter_map(|raw_path| self.resolve_path(raw_path)).collect()
    }

    pub fn automapping_rules(&self) -> Option<PathBuf> {
        self.resolve_path(&self.root["automappingRulesFile"])
    }

    /// The oldest Tiled that must read the project's files: 1080 for 1.8, 1090 for 1.9, 1100 for 1.10, 65535 for the
    /// latest. `None` if the key is absent.
    pub fn compatibility_version(&self) -> Option<u32> {
        self.root["compatibilityVersion"].as_u64()?.try_into().ok()
    }

    /// Projects from before Tiled 1.9 keep their classes in a separate file.
    pub fn object_types_file(&self) -> Option<PathBuf> {
        self.resolve_path(&self.root["objectTypesFile"])
    }

    /// Updates the file and directory paths for which `find_moved_path` returns a new path.
    pub fn update_moved_paths(&mut self, find_moved_path: impl Fn(&Path) -> Option<PathBuf>) {
        let directory_pointers = (0..get_items(&self.root["folders"]).len()).map(|index| format!("/folders/{index}"));
        for pointer in directory_pointers.chain(["/automappingRulesFile".into(), "/objectTypesFile".into()]) {
            let target =
                self.root.pointer(&pointer).and_then(|raw_path| find_moved_path(&self.resolve_path(raw_path)?));
            if let Some((target, raw_path)) = target.zip(self.root.pointer_mut(&pointer)) {
                *raw_path = json!(FileRef::from_path(&target).to_raw_path(parent_directory(&self.path)));
            }
        }
    }

    /// Without the members' rules, which are in `tilewright.toml`.
    pub fn types(&self) -> Types {
        type_json::read_types(get_items(&self.root["propertyTypes"]), &self.directory())
    }

    pub fn set_types(&mut self, types: &Types) {
        let entries = type_json::update_entries(get_items(&self.root["propertyTypes"]), types, &self.directory());
        if entries != get_items(&self.root["propertyTypes"]) {
            self.root["propertyTypes"] = entries.into();
        }
    }

    pub fn commands(&self) -> Vec<CustomCommand> {
        let read = |entry: &Json| serde_json::from_value(entry.clone()).unwrap_or_default();
        get_items(&self.root["commands"]).iter().map(read).collect()
    }

    pub fn set_commands(&mut self, commands: &[CustomCommand]) {
        let old = self.commands();
        let entry = |command: &CustomCommand| match old.iter().position(|old_command| old_command == command) {
            Some(index) => self.root["commands"][index].clone(),
            None => json!(command),
        };
        if old != commands {
            self.root["commands"] = commands.iter().map(entry).collect();
        }
    }
}
