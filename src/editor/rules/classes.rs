//! Resolves a project's classes in rule maps.

use std::{path::Path, sync::Arc};

use crate::{
    edit::rules::{MATCH_TYPE_PROPERTY, MatchTypes, RuleLibrary},
    formats::{Content, parent_directory},
    model::Map,
    project::{self, Config, Types, Usage},
};

/// A library that takes `MatchType` defaults and the types of class members from the project.
pub fn create_library() -> RuleLibrary {
    RuleLibrary::with_class_resolver(resolve_classes)
}

pub(super) fn collect_match_types(types: &Types) -> MatchTypes {
    let candidates = types.classes.iter().filter(|class| class.member(MATCH_TYPE_PROPERTY).is_some());
    let tile_classes = candidates.filter_map(|class| types.find_class_for_usage(&class.name, Usage::Tile));
    let defaults = tile_classes.filter_map(|class| Some((class, &class.member(MATCH_TYPE_PROPERTY)?.default)));
    defaults.map(|(class, default)| (class.name.clone(), default.value.clone())).collect()
}

/// Uses the rule map's project, else that of the map at `user_path`.
fn resolve_classes(rule_map: &mut Map, path: &Path, user_path: &Path) -> MatchTypes {
    let types = Config::find(if Config::find_root(path).is_some() { path } else { user_path }).types;
    if !types.is_empty() {
        let mut content = Content::Map(Arc::new(rule_map.clone()));
        project::resolve_member_types(&mut content, &types, &parent_directory(path).into());
        if let Content::Map(resolved) = content {
            rule_map.layers = Arc::unwrap_or_clone(resolved).layers;
        }
    }
    collect_match_types(&types)
}
