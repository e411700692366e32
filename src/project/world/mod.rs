//! Tiled's `.world` files, which position maps relative to each other.

pub(super) mod auto_layout;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use fancy_regex::{Regex, RegexBuilder};
use serde_json::{Value as Json, json};

use super::{
    Project,
    config::json_text::{self, get_items, get_string},
};
use crate::{
    formats::{FileError, parent_directory},
    model::{FileRef, WorldDelta, WorldPos, WorldRect, WorldSize},
};

/// The backtracking steps that a pattern may take on one file name.
const BACKTRACK_LIMIT: usize = 100_000;

#[derive(Clone, Debug, PartialEq)]
pub struct WorldMap {
    pub path: PathBuf,
    /// The world position of the map's (0, 0).
    pub origin: WorldPos,
    pub bounds: WorldRect,
    /// Its position is derived from its file name, so it cannot be dragged.
    pub is_from_pattern: bool,
}

impl WorldMap {
    pub fn translate(&mut self, delta: WorldDelta) {
        (self.origin, self.bounds) = (self.origin + delta, self.bounds.translate(delta));
    }
}

/// Why a pattern is ignored. The rest of its world is still used.
#[derive(Clone, Debug, thiserror::Error)]
pub enum PatternError {
    #[error("the pattern {pattern:?} is not valid: {detail}")]
    Syntax { pattern: String, detail: String },
    #[error("the pattern {pattern:?} must capture two numbers; it has {}", super::format_count(*.group_count as u64, "group"))]
    GroupCount { pattern: String, group_count: usize },
    #[error("the pattern {pattern:?} has a {key} of 0")]
    ZeroMultiplier { pattern: String, key: &'static str },
    #[error("the pattern {pattern:?} is past the limit of {BACKTRACK_LIMIT} backtracking steps on {file_name:?}")]
    BacktrackLimit { pattern: String, file_name: String },
}

/// Positions the maps whose names match it.
#[derive(Clone, Debug)]
struct Pattern {
    regex: Regex,
    multiplier: WorldDelta,
    offset: WorldPos,
}

impl Pattern {
    fn parse(entry: &Json) -> Result<Self, PatternError> {
        let pattern = get_string(&entry["regexp"]).to_owned();
        let regex = RegexBuilder::new(&pattern).backtrack_limit(BACKTRACK_LIMIT).build();
        let regex =
            regex.map_err(|error| PatternError::Syntax { pattern: pattern.clone(), detail: error.to_string() })?;
        if regex.captures_len() != 3 {
            return Err(PatternError::GroupCount { pattern, group_count: regex.captures_len() - 1 });
        }
        let keys = ["multiplierX", "multiplierY"];
        if let Some(key) = keys.into_iter().find(|key| get_number(entry, key, 1.0) == 0.0) {
            return Err(PatternError::ZeroMultiplier { pattern, key });
        }
        let offset = ["offsetX", "offsetY"].map(|key| get_number(entry, key, 0.0));
        Ok(Self { regex, multiplier: keys.map(|key| get_number(entry, key, 1.0)).into(), offset: offset.into() })
    }

    fn find_origin(&self, file_name: &str) -> Result<Option<WorldPos>, PatternError> {
        let captures = self.regex.captures(file_name).map_err(|_| PatternError::BacktrackLimit {
            pattern: self.regex.as_str().to_owned(),
            file_name: file_name.to_owned(),
        })?;
        let parse_group = |index| captures.as_ref()?.get(index)?.as_str().parse::<i32>().ok().map(f64::from);
        let steps = parse_group(1).zip(parse_group(2)).map(WorldDelta::from);
        Ok(steps.map(|steps| self.offset + steps.component_mul(self.multiplier)))
    }
}

#[derive(Clone, Debug)]
pub struct World {
    path: PathBuf,
    text: String,
    root: Json,
    patterns: Vec<Result<Pattern, PatternError>>,
}

fn get_number(entry: &Json, key: &str, default: f64) -> f64 {
    entry[key].as_f64().unwrap_or(default)
}

impl World {
    pub const EXTENSION: &str = "world";

    /// An empty world, not yet written.
    pub fn new(path: &Path) -> Self {
        let root = json!({ "maps": [], "onlyShowAdjacentMaps": false, "type": "world" });
        Self { path: path.to_owned(), text: String::new(), root, patterns: Vec::new() }
    }

    pub fn open(path: &Path) -> Result<Self, FileError> {
        let text = super::read_text(path)?;
        let root = json_text::parse(&text, path)?;
        let patterns = get_items(&root["patterns"]).iter().map(Pattern::parse).collect();
        Ok(Self { path: path.to_owned(), text, root, patterns })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn to_text(&self) -> String {
        json_text::patch_text(&self.text, &self.root)
    }

    pub fn shows_only_adjacent(&self) -> bool {
        self.root["onlyShowAdjacentMaps"] == true
    }

    /// The maps that are listed explicitly, in order.
    pub fn listed_maps(&self) -> Vec<PathBuf> {
        let directory = Arc::from(parent_directory(&self.path));
        get_items(&self.root["maps"])
            .iter()
            .map(|entry| FileRef::from_raw_path(get_string(&entry["fileName"]), &directory).path().to_owned())
            .collect()
    }

    /// The origins of those of `maps` that a pattern matches, and the errors of the patterns.
    fn match_patterns<'a>(
        &self,
        maps: impl Iterator<Item = &'a Path>,
    ) -> (Vec<(&'a Path, WorldPos)>, Vec<PatternError>) {
        let mut errors: Vec<_> = self.patterns.iter().filter_map(|pattern| pattern.as_ref().err()).cloned().collect();
        let (mut patterns, mut origins) = (Vec::from_iter(self.patterns.iter().flatten()), Vec::new());
        for map in maps.filter(|map| !self.patterns.is_empty() && map.parent() == self.path.parent()) {
            let (file_name, mut origin) = (map.file_name().unwrap_or_default().to_string_lossy(), None);
            // A pattern that reaches the limit is not tried again.
            patterns.retain(|pattern| {
                origin.is_some()
                    || pattern
                        .find_origin(&file_name)
                        .map(|matched_origin| origin = matched_origin)
                        .map_err(|error| errors.push(error))
                        .is_ok()
            });
            origins.extend(origin.map(|origin| (map, origin)));
        }
        (origins, errors)
    }

    pub fn matches_pattern(&self, map: &Path) -> bool {
        !self.match_patterns([map].into_iter()).0.is_empty()
    }

    pub fn list_pattern_errors(&self, project: &Project) -> Vec<PatternError> {
        self.match_patterns(project.maps().map(|(path, _)| path)).1
    }

    /// The maps that exist, at their real sizes.
    pub fn maps(&self, project: &Project) -> Vec<WorldMap> {
        let create_world_map = |path: &Path, origin: WorldPos, is_from_pattern| {
            let bounds =
                project.summary(path).filter(|summary| summary.map().is_some())?.bounds.translate(origin.to_vector());
            Some(WorldMap { path: path.to_owned(), origin, bounds, is_from_pattern })
        };
        let listed = self.listed_maps();
        let explicit = listed.iter().zip(get_items(&self.root["maps"]));
        let explicit = explicit.filter_map(|(path, entry)| {
            create_world_map(path, WorldPos::new(get_number(entry, "x", 0.0), get_number(entry, "y", 0.0)), false)
        });
        let listed_paths: rustc_hash::FxHashSet<&Path> = listed.iter().map(PathBuf::as_path).collect();
        let (origins, _) = self.match_patterns(project.maps().map(|(path, _)| path));
        let unlisted = origins.into_iter().filter(|(path, _)| !listed_paths.contains(path));
        explicit.chain(unlisted.filter_map(|(path, origin)| create_world_map(path, origin, true))).collect()
    }

    fn create_entry(&self, map: &Path, origin: WorldPos, size: WorldSize) -> Json {
        let (origin, size) = (origin.round().to_i64(), size.round().to_i64());
        let name = FileRef::from_path(map).to_raw_path(parent_directory(&self.path)).into_owned();
        json!({ "fileName": name, "height": size.height, "width": size.width, "x": origin.x, "y": origin.y })
    }

    fn entries_mut(&mut self) -> Option<&mut Vec<Json>> {
        self.root.as_object_mut()?.entry("maps").or_insert(json!([])).as_array_mut()
    }

    /// Updates the positions of `maps`, and adds those that are not listed.
    pub fn set_map_positions(&mut self, maps: &[WorldMap]) {
        let listed: rustc_hash::FxHashMap<PathBuf, usize> = self.listed_maps().into_iter().zip(0..).collect();
        for map in maps {
            let new = self.create_entry(&map.path, map.origin, map.bounds.size());
            let Some(entries) = self.entries_mut() else { return };
            match listed.get(&map.path).and_then(|index| entries.get_mut(*index)).filter(|old| old.is_object()) {
                Some(old) => (old["x"], old["y"]) = (new["x"].clone(), new["y"].clone()),
                None => entries.push(new),
            }
        }
    }

    /// Moves each entry of `map` by `shift`, and sets the size of those that state one. Returns whether it is listed.
    pub fn resize_map(&mut self, map: &Path, shift: WorldDelta, size: WorldSize) -> bool {
        let listed = self.listed_maps();
        let entries = self.root.get_mut("maps").and_then(Json::as_array_mut).into_iter().flatten();
        for (entry, _) in entries.zip(&listed).filter(|(entry, path)| *path == map && entry.is_object()) {
            for (key, distance) in [("x", shift.x), ("y", shift.y)].into_iter().filter(|(_, distance)| *distance != 0.0)
            {
                entry[key] = json!((get_number(entry, key, 0.0) + distance).round() as i64);
            }
            for (key, length) in [("width", size.width), ("height", size.height)] {
                if entry[key].as_f64().is_some_and(|old_length| old_length != length.round()) {
                    entry[key] = json!(length.round() as i64);
                }
            }
        }
        listed.iter().any(|path| path == map)
    }

    pub fn remove(&mut self, map: &Path) {
        if let Some(index) = self.listed_maps().iter().position(|path| path == map) {
            self.entries_mut().map(|entries| entries.remove(index));
        }
    }

    /// Updates the paths, this world's included, for which `find_moved_path` returns a new path. A map whose new name
    /// no longer matches a pattern is listed explicitly at its old position.
    pub fn update_moved_paths(&mut self, project: &Project, find_moved_path: impl Fn(&Path) -> Option<PathBuf>) {
        let (listed, before, old_path) = (self.listed_maps(), self.maps(project), self.path.clone());
        self.path = find_moved_path(&old_path).unwrap_or_else(|| old_path.clone());
        for (index, (old_target, current_target)) in listed.iter().zip(self.listed_maps()).enumerate() {
            let target = find_moved_path(old_target).unwrap_or_else(|| old_target.clone());
            let name = FileRef::from_path(&target).to_raw_path(parent_directory(&self.path)).into_owned();
            if let Some(raw_path) =
                self.root.pointer_mut(&format!("/maps/{index}/fileName")).filter(|_| current_target != target)
            {
                *raw_path = json!(name);
            }
        }
        let pattern_maps = before.into_iter().filter(|map| map.is_from_pattern);
        let renamed = pattern_maps.map(|map| WorldMap { path: find_moved_path(&map.path).unwrap_or(map.path), ..map });
        self.set_map_positions(&renamed.filter(|map| !self.matches_pattern(&map.path)).collect::<Vec<_>>());
    }
}

impl Project {
    /// The first world that contains `map`, with all its maps.
    pub fn find_world(&self, map: &Path) -> Option<(&Arc<World>, Vec<WorldMap>)> {
        self.worlds()
            .map(|world| (world, world.maps(self)))
            .find(|(_, maps)| maps.iter().any(|world_map| world_map.path == map))
    }
}
