//! Loads and caches the rule maps that a `rules.txt` lists. No other module of `edit` reads files.

pub(super) mod list;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{MatchTypes, RuleLists, RuleMap};
use crate::{
    formats::{Cause, Content, FileError, Loader, read_file},
    model::{FileRef, Map, Tileset},
};

/// Applies the classes of a project to a rule map. The paths are those of the rule map and of the
/// map that uses it.
pub type ClassResolver = fn(&mut Map, &Path, &Path) -> MatchTypes;

#[derive(Default)]
pub struct RuleLibrary {
    lists: RuleLists,
    maps: FxHashMap<PathBuf, Arc<RuleMap>>,
    /// For each rule map, the map for which it was last loaded.
    referrer_paths: FxHashMap<PathBuf, PathBuf>,
    class_resolver: Option<ClassResolver>,
}

/// The warnings of `rule_maps`, each with its file, and once even if a rule map is listed repeatedly.
pub fn collect_warnings(rule_maps: &[Arc<RuleMap>]) -> Vec<String> {
    let mut seen = FxHashSet::default();
    let distinct = rule_maps.iter().filter(|rules| seen.insert(&rules.path));
    distinct
        .flat_map(|rules| rules.warnings.iter().map(|warning| format!("{}: {warning}", rules.path.display())))
        .collect()
}

/// Loads the built-in tileset of Ignore, Empty and the other special tiles.
pub(super) fn load_special_tiles() -> Result<(FileRef, Arc<Tileset>), FileError> {
    let file = FileRef::from_raw_path(":/automap-tiles.tsx", &Path::new("").into());
    match &Loader::default().open_bytes(read_file(file.path())?, file.path())?.source_document.content {
        Content::Tileset(tileset) => Ok((file, Arc::clone(tileset))),
        other => {
            Err(FileError::new(file.path(), Cause::Invalid(format!("expected a tileset; found a {}", other.kind()))))
        }
    }
}

impl RuleLibrary {
    pub fn with_class_resolver(class_resolver: ClassResolver) -> Self {
        Self { class_resolver: Some(class_resolver), ..Self::default() }
    }

    /// The rule maps, in order, that a `rules.txt` or a single rule map has for the map at `map_path`.
    pub fn load_rules(&mut self, path: &Path, map_path: &Path) -> Result<Vec<Arc<RuleMap>>, FileError> {
        let (mut lists, mut rule_maps) = (std::mem::take(&mut self.lists), Vec::new());
        let result = lists.visit_rule_maps(path, map_path, |rule_map_path| {
            if !self.maps.contains_key(rule_map_path) {
                self.load_rule_map(rule_map_path, map_path)?;
            }
            rule_maps.extend(self.maps.get(rule_map_path).cloned());
            Ok(())
        });
        self.lists = lists;
        result.map(|()| rule_maps)
    }

    /// Compiles and caches `map`, overriding the file at `path`.
    pub fn insert_rule_map(&mut self, path: &Path, map: &Map) -> Result<(), FileError> {
        let (mut map, referrer_path) = (map.clone(), self.referrer_paths.get(path).map_or(path, PathBuf::as_path));
        let match_types = self.class_resolver.map(|resolve| resolve(&mut map, path, referrer_path)).unwrap_or_default();
        self.maps.insert(path.to_owned(), Arc::new(RuleMap::compile_with(&map, path, &match_types)?));
        Ok(())
    }

    /// Removes `path` from the cache, so that the next use reads the file again.
    pub fn invalidate(&mut self, path: &Path) {
        self.lists.remove(path);
        self.maps.remove(path);
    }

    /// Every list and rule map that has been read.
    pub fn loaded_paths(&self) -> impl Iterator<Item = &Path> {
        self.lists.paths().chain(self.maps.keys()).map(PathBuf::as_path)
    }

    fn load_rule_map(&mut self, path: &Path, map_path: &Path) -> Result<(), FileError> {
        let source_document = Loader::default().open(path)?.source_document;
        let wrong_kind = || Cause::Invalid(format!("expected a rule map; found a {}", source_document.content.kind()));
        self.referrer_paths.insert(path.to_owned(), map_path.to_owned());
        self.insert_rule_map(path, source_document.content.map().ok_or_else(|| FileError::new(path, wrong_kind()))?)
    }
}
