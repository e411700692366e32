//! Resolves an exit's map name to a file, and formats a file's path as a map name.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use rustc_hash::FxHashMap;

use crate::{
    formats::parent_directory,
    model::FileRef,
    project::{
        FileKind, MapName, Project,
        index::file_lookup::{MAP_EXTENSIONS, PathResolver},
    },
};

/// What a map name is relative to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MapNameBase {
    /// The directory of the map that contains the exit.
    SourceDirectory,
    Directory(PathBuf),
    /// Only the file name, in any directory.
    FileName,
}

/// A convention for naming maps with strings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MapNameStyle {
    pub base: MapNameBase,
    pub has_extension: bool,
}

impl MapNameStyle {
    /// The name that an exit of the map at `source` uses for `target`.
    pub fn format_name(&self, source: &Path, target: &Path) -> String {
        let target = if self.has_extension { target.to_owned() } else { target.with_extension("") };
        let directory = match &self.base {
            MapNameBase::SourceDirectory => parent_directory(source),
            MapNameBase::Directory(directory) => directory,
            MapNameBase::FileName => parent_directory(&target),
        };
        FileRef::from_path(&target).to_raw_path(directory).into_owned()
    }
}

pub struct ResolvedMap {
    pub path: PathBuf,
    /// `None` for a file property.
    pub name_style: Option<MapNameStyle>,
    pub has_wrong_case: bool,
}

pub struct MapResolver<'a> {
    project: &'a Project,
    path_resolver: &'a PathResolver<'a>,
    /// By file name, with and without the extension.
    by_name: FxHashMap<&'a std::ffi::OsStr, Vec<&'a Path>>,
}

fn count_common_components(a: &Path, b: &Path) -> usize {
    a.components().zip(b.components()).take_while(|(a, b)| a == b).count()
}

impl<'a> MapResolver<'a> {
    pub fn new(project: &'a Project, path_resolver: &'a PathResolver<'a>) -> Self {
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (path, _) in project.files().filter(|(_, kind)| *kind == FileKind::MAP) {
            path.file_name()
                .into_iter()
                .chain(path.file_stem())
                .for_each(|name| by_name.entry(name).or_default().push(path));
        }
        Self { project, path_resolver, by_name }
    }

    pub fn resolve(&self, source: &Path, name: &MapName) -> Option<ResolvedMap> {
        match name {
            MapName::SameMap => Some(ResolvedMap { path: source.to_owned(), name_style: None, has_wrong_case: false }),
            MapName::File(file) => self.resolve_path(file.path(), None),
            MapName::Text(text) => self.resolve_indexed(source, text).or_else(|| self.resolve_unindexed(source, text)),
        }
    }

    fn resolve_path(&self, path: &Path, name_style: Option<MapNameStyle>) -> Option<ResolvedMap> {
        let resolved = match self.project.file_kind(path) {
            Some(kind) => (kind == FileKind::MAP).then(|| path.to_owned())?,
            None => self.path_resolver.resolve(path).filter(|resolved| resolved.is_file())?,
        };
        Some(ResolvedMap { has_wrong_case: resolved != path, path: resolved, name_style })
    }

    /// Of several maps with the name, the one nearest to `source`.
    pub fn resolve_indexed(&self, source: &Path, text: &str) -> Option<ResolvedMap> {
        let portable = text.trim().replace('\\', "/");
        let relative_path = Path::new(portable.trim_start_matches('/'));
        let candidates = self.by_name.get(relative_path.file_name()?)?;
        let from_source = FileRef::from_raw_path(&portable, &Arc::from(parent_directory(source)));
        let matches = candidates.iter().filter_map(|path| {
            let has_extension = path.file_name() == relative_path.file_name();
            let full_path = if has_extension { path.to_path_buf() } else { path.with_extension("") };
            let base = match relative_path.components().count() {
                // A name with an extension, in the directory of the exit's map, is a relative path.
                1 if !(has_extension && full_path == from_source.path()) => MapNameBase::FileName,
                _ if full_path == from_source.path() => MapNameBase::SourceDirectory,
                count => MapNameBase::Directory(
                    full_path.ancestors().nth(count).filter(|_| full_path.ends_with(relative_path))?.to_owned(),
                ),
            };
            let has_same_extension = path.extension() == source.extension();
            let rank = (
                full_path == from_source.path(),
                count_common_components(source, path),
                has_same_extension,
                std::cmp::Reverse(*path),
            );
            Some((rank, *path, MapNameStyle { base, has_extension }))
        });
        let (_, path, name_style) = matches.max_by(|a, b| a.0.cmp(&b.0))?;
        Some(ResolvedMap { path: path.to_owned(), name_style: Some(name_style), has_wrong_case: false })
    }

    fn resolve_unindexed(&self, source: &Path, text: &str) -> Option<ResolvedMap> {
        let root = &self.project.config.root;
        let bases =
            [(parent_directory(source), MapNameBase::SourceDirectory), (root, MapNameBase::Directory(root.clone()))];
        bases.into_iter().find_map(|(directory, base)| {
            let path = FileRef::from_raw_path(text.trim(), &Arc::from(directory)).path().to_owned();
            let name_style = |has_extension| Some(MapNameStyle { base: base.clone(), has_extension });
            let resolve_with_extension =
                |extension| self.resolve_path(&path.with_added_extension(extension), name_style(false));
            // Without an extension it is a name, not a path, so its letter case must match on every file system.
            let by_name = || {
                MAP_EXTENSIONS[..2].iter().find_map(resolve_with_extension).filter(|resolved| !resolved.has_wrong_case)
            };
            self.resolve_path(&path, name_style(true)).or_else(by_name)
        })
    }
}

/// The paths at which a new file could become the map that an exit of `source` names, besides the indexed directories.
pub fn list_possible_paths(root: &Path, source: &Path, name: &MapName) -> Vec<PathBuf> {
    match name {
        MapName::SameMap => Vec::new(),
        MapName::File(file) => vec![file.path().to_owned()],
        MapName::Text(text) => {
            let paths = [parent_directory(source), root]
                .map(|base| FileRef::from_raw_path(text.trim(), &base.into()).path().to_owned());
            let with_extensions = paths
                .iter()
                .flat_map(|path| MAP_EXTENSIONS[..2].iter().map(|extension| path.with_added_extension(extension)));
            with_extensions.chain(paths.clone()).collect()
        }
    }
}
