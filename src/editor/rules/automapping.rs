//! AutoMap, by command and while drawing.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::live_layer_cache;
use crate::{
    edit::rules::{self, RuleMap, Scope},
    editor::{Editor, Prompt, tools},
    formats::FileError,
    model::Map,
    project::Config,
};

#[derive(Default)]
pub(super) struct AutomapState {
    /// The last map's path and the path of its rules, so that drawing does not search directories.
    cached_rules_path: Option<(PathBuf, Option<PathBuf>)>,
    /// Set during the AutoMap command, whose edit must not trigger AutoMap While Drawing.
    is_running: bool,
}

/// The reason why the current map's rule maps were not loaded.
#[derive(Debug, thiserror::Error)]
enum RuleLoadError {
    #[error("Save the map first: its rules are listed in a rules.txt beside it.")]
    UnsavedMap,
    #[error(
        "There is no rules.txt beside this map, and no project names a rules file. A rules.txt lists rule maps, one on each line."
    )]
    NoRulesFile,
    #[error(transparent)]
    File(#[from] Arc<FileError>),
}

/// The `rules.txt` in the map's directory, else the rules file of the project that contains it.
pub fn find_rules_file(map_path: &Path) -> Result<Option<PathBuf>, Arc<FileError>> {
    if let Some(sibling_path) = rules::find_adjacent_rules(map_path) {
        return Ok(Some(sibling_path));
    }
    let mut project = Config::find(map_path);
    project.failures.pop().map_or_else(|| Ok(project.project_file.automapping_rules()), Err)
}

fn load_current_rule_maps(editor: &mut Editor) -> Result<Vec<Arc<RuleMap>>, RuleLoadError> {
    let Some(path) = editor.document().and_then(|document| document.path.clone()) else {
        let rules_path = editor.projects.config().and_then(|config| config.project_file.automapping_rules());
        let rules_path = rules_path.ok_or(RuleLoadError::UnsavedMap)?;
        return load_rule_maps(editor, &rules_path, Path::new("")).map_err(|error| Arc::new(error).into());
    };
    let rules_path = match editor.rules.automapping.cached_rules_path.take().filter(|(map_path, _)| *map_path == path) {
        Some((_, rules_path)) => rules_path,
        None => find_rules_file(&path)?,
    };
    editor.rules.automapping.cached_rules_path = Some((path.clone(), rules_path.clone()));
    let rules_path = rules_path.ok_or(RuleLoadError::NoRulesFile)?;
    load_rule_maps(editor, &rules_path, &path).map_err(|error| Arc::new(error).into())
}

fn load_rule_maps(editor: &mut Editor, rules_path: &Path, map_path: &Path) -> Result<Vec<Arc<RuleMap>>, FileError> {
    // The first pass discovers the files in use, and the second uses the tabs' versions of those that are open.
    editor.rules.library.load_rules(rules_path, map_path)?;
    live_layer_cache::refresh_library(editor);
    editor.rules.library.load_rules(rules_path, map_path)
}

/// Leaves `map` unchanged after an error.
fn apply_rules(map: &mut Map, rule_maps: &[Arc<RuleMap>], scope: Scope, seed: u64) -> Result<(), FileError> {
    let mut updated_map = map.clone();
    rules::automap(&mut updated_map, rule_maps, scope, seed)?;
    *map = updated_map;
    Ok(())
}

fn load_rule_maps_or_report(editor: &mut Editor) -> Option<Vec<Arc<RuleMap>>> {
    editor.rules.automapping.cached_rules_path = None;
    load_current_rule_maps(editor).map_err(|error| editor.report_error("AutoMap cannot run", error)).ok()
}

pub(super) fn run_automap(editor: &mut Editor) {
    let (Some(rule_maps), Some(before)) = (load_rule_maps_or_report(editor), editor.map().cloned()) else { return };
    editor.rules.automapping.is_running = true;
    let result = editor.edit("AutoMap", |map, selection| {
        let scope = selection.mask().map_or_else(|| Scope::from_map(map), |region| Scope::from_region(region.clone()));
        rules::automap(map, &rule_maps, scope, fastrand::u64(..))?;
        Ok(())
    });
    editor.rules.automapping.is_running = false;
    if let Err(error) = result {
        return editor.report_error("AutoMap cannot run", error);
    }
    if editor.map() == Some(&before) {
        editor.notify("AutoMap changed nothing");
    }
    let warnings = rules::collect_warnings(&rule_maps);
    if !warnings.is_empty() {
        editor.show_prompt(Prompt::new("AutoMap ran, with warnings", warnings));
    }
}

pub(super) fn toggle_while_drawing(editor: &mut Editor) {
    editor.rules.automap_while_drawing =
        !editor.rules.automap_while_drawing && load_rule_maps_or_report(editor).is_some();
}

pub(super) fn automap_while_drawing(editor: &mut Editor, before: &Map, after: &mut Arc<Map>) {
    let is_drawing = editor.toolbox.active_tool().scope == tools::LayerScope::Tiles && before.grid == after.grid;
    if !editor.rules.automap_while_drawing || editor.rules.automapping.is_running || !is_drawing {
        return;
    }
    let scope = Scope::from_changes(before, after);
    if scope.region.is_empty() {
        return;
    }
    match load_current_rule_maps(editor) {
        Ok(rule_maps) => {
            if let Err(error) = apply_rules(Arc::make_mut(after), &rule_maps, scope, editor.brush.seed) {
                editor.warn(error.to_string());
            }
        }
        // A map without rules is not an error.
        Err(error) if matches!(editor.rules.automapping.cached_rules_path, Some((_, Some(_)))) => {
            editor.warn(error.to_string())
        }
        Err(_) => {}
    }
}
