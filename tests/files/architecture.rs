//! Checks the direction of module dependencies that ARCHITECTURE.md specifies.

use crate::common::*;

const MODULES: [&str; 9] = ["model", "images", "render", "formats", "edit", "project", "editor", "ui", "cli"];

/// The first segment of every path that starts with `crate::`, braces included.
fn list_referenced_modules(source: &str) -> Vec<String> {
    let mut modules = Vec::new();
    for rest in source.split("crate::").skip(1) {
        let (mut depth, mut starts_path) = (0, true);
        for token in rest.split_inclusive(|character: char| !character.is_alphanumeric() && character != '_') {
            let (identifier, delimiter) = token.split_at(token.char_indices().last().map_or(0, |(index, _)| index));
            if !identifier.is_empty() && std::mem::take(&mut starts_path) {
                modules.push(identifier.to_owned());
            }
            depth += i32::from(delimiter == "{") - i32::from(delimiter == "}");
            starts_path |= delimiter == "," && depth == 1;
            if depth == 0 {
                break;
            }
        }
    }
    modules
}

#[test]
fn modules_depend_only_on_lower_layers() {
    assert_eq!(
        list_referenced_modules("use crate::{edit::{a, ui}, model::B}; crate::cli::run()"),
        ["edit", "model", "cli"]
    );
    for (rank, module) in MODULES.iter().enumerate() {
        for file in list_files(&project_path("src").join(module)) {
            let source = read_text(&file);
            let higher_layers: Vec<_> = list_referenced_modules(&source)
                .into_iter()
                .filter(|referenced| MODULES[rank + 1..].contains(&referenced.as_str()))
                .collect();
            assert!(higher_layers.is_empty(), "{} uses {higher_layers:?}", file.display());
            assert!(*module == "ui" || !source.contains("egui::"), "{} uses egui", file.display());
        }
    }
}

#[test]
fn only_the_rule_library_reads_files_in_edit() {
    let library = project_path("src/edit/rules/library");
    for file in list_files(&project_path("src/edit")).iter().filter(|file| !file.starts_with(&library)) {
        for word in ["Loader", "read_file", "fs::", ".exists()", ".is_file()"] {
            assert!(!read_text(file).contains(word), "{} uses {word}", file.display());
        }
    }
}
