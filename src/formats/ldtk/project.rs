//! Reads a project's files and selects the levels to import.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::{
    scalars::Name,
    schema::{Level, Neighbour, Project, Uid, World},
};
use crate::{
    formats::{FileError, ReadContext, SourceText, export::convert_json_error, parent_directory},
    model::FileRef,
};

pub struct LoadedProject {
    /// Its `worlds` contain the levels to import, with their layers. Its `levels` is empty.
    pub project: Project,
    /// The directory that the project's paths are relative to.
    pub directory: Arc<Path>,
    /// The files that were read, besides the one that was opened.
    pub files: Vec<PathBuf>,
    pub level_names: LevelNames,
}

/// The identifiers of all levels, including those that are not imported.
#[derive(Default)]
pub struct LevelNames {
    by_iid: FxHashMap<String, Name>,
    by_uid: FxHashMap<Uid, Name>,
}

impl LevelNames {
    fn new(worlds: &[World]) -> Self {
        let mut names = Self::default();
        for level in worlds.iter().flat_map(|world| &world.levels) {
            names.by_iid.extend(level.iid.clone().map(|iid| (iid, level.identifier.clone())));
            names.by_uid.extend(level.uid.map(|uid| (uid, level.identifier.clone())));
        }
        names
    }

    pub fn get(&self, neighbour: &Neighbour) -> Option<&str> {
        let by_iid = neighbour.level_iid.as_ref().and_then(|iid| self.by_iid.get(iid));
        by_iid.or_else(|| self.by_uid.get(&neighbour.level_uid?)).map(|name| &**name)
    }
}

pub fn parse_json<T: serde::de::DeserializeOwned>(text: &str, path: &Path) -> Result<T, FileError> {
    serde_json::from_str(text).map_err(|error| convert_json_error(path, &error))
}

fn parse_bytes<T: serde::de::DeserializeOwned>(bytes: Vec<u8>, path: &Path) -> Result<T, FileError> {
    parse_json(&SourceText::decode(bytes, None, path)?.text, path)
}

/// A reference to a file that will be read, found even if the letter case of `relative_path` is wrong.
pub fn locate_file(relative_path: &str, directory: &Arc<Path>, context: &ReadContext) -> FileRef {
    let file = FileRef::from_raw_path(relative_path, directory);
    if context.file_system().exists(file.path()) {
        return file;
    }
    let located = context.resolve_reference(&file.path().to_string_lossy());
    file.with_resolved_path(located.path().to_owned())
}

/// A level file is in a directory that is named after its project.
fn find_project_path(context: &ReadContext) -> PathBuf {
    let [ldtk, json] = ["ldtk", "json"].map(|extension| context.directory.with_added_extension(extension));
    if !context.file_system().exists(&ldtk) && context.file_system().exists(&json) { json } else { ldtk }
}

/// Removes every level but the one at (world index, level index).
fn retain_level(worlds: &mut Vec<World>, (world_index, level_index): (usize, usize)) {
    let mut world = worlds.swap_remove(world_index);
    world.levels = vec![world.levels.swap_remove(level_index)];
    *worlds = vec![world];
}

fn enumerate_levels(worlds: &[World]) -> impl Iterator<Item = ((usize, usize), &World, &Level)> {
    worlds.iter().enumerate().flat_map(|(world_index, world)| {
        world.levels.iter().enumerate().map(move |(level_index, level)| ((world_index, level_index), world, level))
    })
}

fn select_level(worlds: &mut Vec<World>, name: &str, context: &ReadContext) -> Result<(), FileError> {
    let qualified_name = |world: &World, level: &Level| match worlds.len() {
        1 => level.identifier.to_string(),
        _ => format!("{}/{}", &*world.identifier, &*level.identifier),
    };
    let matches: Vec<_> = enumerate_levels(worlds)
        .filter(|(_, world, level)| {
            *level.identifier == *name || name.split_once('/') == Some((&world.identifier, &level.identifier))
        })
        .collect();
    let Some(&(index, world, level)) = matches.first() else {
        let names: Vec<_> = enumerate_levels(worlds).map(|(_, world, level)| qualified_name(world, level)).collect();
        return Err(context.invalid_error(format!("there is no level {name:?}; expected one of {}", names.join(", "))));
    };
    if matches.len() > 1 {
        let (count, selected) = (matches.len(), qualified_name(world, level));
        context.warn_invalid(format!("{count} levels are named {name:?}; the first, {selected:?}, is imported"));
    }
    retain_level(worlds, index);
    Ok(())
}

/// Replaces the levels of `worlds` with `level`, in the world that lists it.
fn select_external_level(worlds: &mut Vec<World>, level: Level) {
    let listed = enumerate_levels(worlds).find(|(_, _, listed)| listed.iid == level.iid && listed.uid == level.uid);
    match listed.map(|(index, ..)| index) {
        Some(index) => {
            retain_level(worlds, index);
            worlds[0].levels = vec![level];
        }
        None => {
            *worlds = vec![World { identifier: Name::default(), iid: None, levels: vec![level], world_layout: None }]
        }
    }
}

/// Returns the paths of the files.
fn load_external_levels(
    worlds: &mut [World],
    directory: &Arc<Path>,
    context: &ReadContext,
) -> Result<Vec<PathBuf>, FileError> {
    let mut paths = IndexSet::new();
    for level in worlds.iter_mut().flat_map(|world| &mut world.levels) {
        if let (None, Some(relative_path)) = (&level.layer_instances, level.external_rel_path.as_deref()) {
            let path = locate_file(relative_path, directory, context).path().to_owned();
            if !paths.insert(path.clone()) {
                return Err(
                    context.invalid_error(format!("more than one level has the externalRelPath {relative_path:?}"))
                );
            }
            *level = parse_bytes(context.file_system().read_file(&path)?, &path)?;
        }
    }
    Ok(Vec::from_iter(paths))
}

/// `bytes` is a project or an external level.
pub fn load_project(bytes: Vec<u8>, context: &ReadContext) -> Result<LoadedProject, FileError> {
    let mut files = Vec::new();
    let (mut project, directory, external_level): (Project, Arc<Path>, Option<Level>) =
        if context.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ldtkl")) {
            let (level, path) = (parse_bytes(bytes, context.path)?, find_project_path(context));
            files.push(path.clone());
            (parse_bytes(context.file_system().read_file(&path)?, &path)?, parent_directory(&path).into(), Some(level))
        } else {
            (parse_bytes(bytes, context.path)?, Arc::clone(&context.directory), None)
        };
    let levels = std::mem::take(&mut project.levels);
    let worlds = &mut project.worlds;
    worlds.insert(0, World { identifier: Name::default(), iid: None, levels, world_layout: project.world_layout });
    worlds.retain(|world| !world.levels.is_empty());
    let level_names = LevelNames::new(worlds);
    match (external_level, &project.selected_level) {
        (Some(level), _) => select_external_level(worlds, level),
        (None, Some(name)) => select_level(worlds, name, context)?,
        (None, None) => {}
    }
    files.extend(load_external_levels(worlds, &directory, context)?);
    Ok(LoadedProject { project, directory, files, level_names })
}
