//! The file paths in Orx config text: includes, textures and texture directories.
//!
//! A map's model holds only the textures of its tiles, so renames patch the text of the map and of its includes.

use std::{
    collections::BTreeMap,
    ops::Range,
    path::{Path, PathBuf},
    sync::Arc,
};

use indexmap::IndexMap;

use crate::{
    formats::{Cause, Content, FileError, Loader, SourceText, parent_directory, read_file},
    model::{FileRef, Value},
    project::{
        FileRewrite, Transaction,
        index::{file_kind::get_extension, file_lookup::PathResolver},
    },
};

/// The map property that holds the sections that are neither layers, tiles nor objects, as config text.
const EXTRA_PROPERTY: &str = "orx.extra";

pub fn is_orx_file(path: &Path) -> bool {
    get_extension(path) == "ini"
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum PathKind {
    Include,
    Texture,
    /// An item of `Texture` in the section `Resource`.
    TextureDirectory,
}

#[derive(Default)]
struct Scan {
    /// For a value in quotes, the span is inside them.
    paths: Vec<(PathKind, Range<usize>)>,
    has_map_key: bool,
    has_grid_key: bool,
}

/// The span of `part`, which is a slice of `text`.
fn get_span(text: &str, part: &str) -> Range<usize> {
    let start = crate::project::config::json_text::get_offset(part, text);
    start..start + part.len()
}

/// Splits `text`, which follows a `=`, into the items of the value and the text after it.
fn split_value(text: &str) -> (Vec<&str>, &str) {
    let mut rest = text.trim_start_matches([' ', '\t']);
    if rest.bytes().take(3).take_while(|byte| *byte == b'"').count() % 2 == 1 {
        let mut end = 1;
        loop {
            let Some(length) = rest[end..].find('"') else { return (Vec::new(), "") };
            end += length + 1;
            if !rest[end..].starts_with('"') {
                return (vec![&rest[1..end - 1]], &rest[end..]);
            }
            end += 1;
        }
    }
    let mut items = Vec::new();
    loop {
        let (line, after) = rest.split_at(rest.find(['\r', '\n']).unwrap_or(rest.len()));
        let value = line.split(';').next().unwrap_or_default().trim_end();
        items.extend(value.split('#').map(str::trim));
        if !value.ends_with('#') || value.ends_with("##") || after.is_empty() {
            return (items, after);
        }
        rest = after.strip_prefix("\r\n").unwrap_or(&after[1..]);
    }
}

fn scan_text(text: &str) -> Scan {
    let (mut scan, mut section, mut rest) = (Scan::default(), "", text.trim_start());
    while !rest.is_empty() {
        let line = rest.split(['\r', '\n']).next().unwrap_or_default();
        let mut after = &rest[line.len()..];
        if let Some(header) = line.trim_start_matches(['!', ' ', '\t']).strip_prefix('[') {
            section = header.split([']', '@']).next().unwrap_or_default().trim();
        } else if let Some(include) = line.strip_prefix('@') {
            // An include with `?` is conditional, and is never read.
            let name = include.split_once('@').map(|(name, _)| name.trim()).filter(|name| !name.contains('?'));
            scan.paths.extend(name.map(|name| (PathKind::Include, get_span(text, name))));
        } else if let Some((key, _)) = line.split_once('=').filter(|_| !line.starts_with([';', '%'])) {
            let (items, remainder) = split_value(&rest[key.len() + 1..]);
            after = &remainder[remainder.find(['\r', '\n']).unwrap_or(remainder.len())..];
            match key.trim_end_matches(['+', ' ', '\t']) {
                "Map" => scan.has_map_key = true,
                "GridSize" => scan.has_grid_key = true,
                "Texture" => {
                    let kind = if section == "Resource" { PathKind::TextureDirectory } else { PathKind::Texture };
                    let literals = items.into_iter().filter(|item| !item.is_empty() && !item.starts_with(['@', '%']));
                    scan.paths.extend(literals.map(|item| (kind, get_span(text, item))));
                }
                _ => {}
            }
        }
        rest = after.trim_start();
    }
    scan
}

struct ConfigFile {
    source: SourceText,
    scan: Scan,
}

impl ConfigFile {
    fn read(path: &Path) -> Option<Self> {
        let source = SourceText::decode(read_file(path).ok()?, None, path).ok()?;
        Some(Self { scan: scan_text(&source.text), source })
    }

    fn list_paths(&self, expected_kind: PathKind) -> impl Iterator<Item = &str> {
        let matching = self.scan.paths.iter().filter(move |(kind, _)| *kind == expected_kind);
        matching.map(|(_, span)| &self.source.text[span.clone()])
    }
}

fn resolve_path(text: &str, directory: &Path) -> PathBuf {
    FileRef::from_raw_path(text, &Arc::from(directory)).path().to_owned()
}

/// The map at `path` and its includes, at any depth; `None` for one that cannot be read. Includes are relative to the
/// map's directory.
fn read_with_includes(path: &Path) -> IndexMap<PathBuf, Option<ConfigFile>> {
    let (mut files, mut pending) = (IndexMap::new(), vec![path.to_owned()]);
    while let Some(next) = pending.pop() {
        if let indexmap::map::Entry::Vacant(entry) = files.entry(next) {
            let file = ConfigFile::read(entry.key());
            let includes = file.iter().flat_map(|file| file.list_paths(PathKind::Include));
            pending.extend(includes.map(|name| resolve_path(name, parent_directory(path))));
            entry.insert(file);
        }
    }
    files
}

/// The files that the map at `path` includes, at any depth, whether they exist or not.
pub fn list_includes(path: &Path) -> Vec<PathBuf> {
    read_with_includes(path).into_keys().skip(1).collect()
}

/// Whether the config at `path` has the keys of a layer. One that only includes a whole map is not a map itself.
pub fn may_be_map(path: &Path) -> bool {
    let files = read_with_includes(path);
    let has_map_key = |file: &Option<ConfigFile>| file.as_ref().is_some_and(|file| file.scan.has_map_key);
    let mut included_layers = files.iter().skip(1).filter(|(_, file)| has_map_key(file)).peekable();
    files.values().flatten().any(|file| file.scan.has_grid_key)
        && (has_map_key(&files[0])
            || (included_layers.peek().is_some()
                && included_layers.all(|(include, _)| Loader::default().open(include).is_err())))
}

/// Whether the config at `path` itself has the keys of a layer, so that a failure to read it as a map is a problem.
pub fn has_layer_keys(path: &Path) -> bool {
    ConfigFile::read(path).is_some_and(|file| file.scan.has_map_key && file.scan.has_grid_key)
}

/// Computes the paths that one map needs after a move.
struct PathUpdater<'a, F> {
    resolver: &'a PathResolver<'a>,
    find_moved_path: &'a F,
    old_directory: &'a Path,
    new_directory: PathBuf,
    /// The texture search directories, before and after the move, in order. The map's directory is the first.
    texture_directories: Vec<(PathBuf, PathBuf)>,
}

impl<'a, F: Fn(&Path) -> Option<PathBuf>> PathUpdater<'a, F> {
    fn new(
        map: &'a Path,
        files: &IndexMap<PathBuf, Option<ConfigFile>>,
        resolver: &'a PathResolver<'a>,
        find_moved_path: &'a F,
    ) -> Self {
        let (old_directory, new_path) = (parent_directory(map), find_moved_path(map).unwrap_or_else(|| map.to_owned()));
        let new_directory = parent_directory(&new_path).to_owned();
        let texture_directories = vec![(old_directory.to_owned(), new_directory.clone())];
        let mut updater = Self { resolver, find_moved_path, old_directory, new_directory, texture_directories };
        for text in files.values().flatten().flat_map(|file| file.list_paths(PathKind::TextureDirectory)) {
            let new_text = updater.update_path(PathKind::TextureDirectory, text);
            let new_directory = resolve_path(new_text.as_deref().unwrap_or(text), &updater.new_directory);
            updater.texture_directories.push((resolve_path(text, old_directory), new_directory));
        }
        updater
    }

    /// The replacement for `text` after the move. `None` if it names no file, so that any text is valid.
    fn update_path(&self, kind: PathKind, text: &str) -> Option<String> {
        let directories =
            &self.texture_directories[..if kind == PathKind::Texture { self.texture_directories.len() } else { 1 }];
        let existing = directories
            .iter()
            .find_map(|(old, new)| Some((self.resolver.resolve(&resolve_path(text, old))?, old, new)));
        let (real_path, old_directory, new_directory) = match existing {
            Some((real_path, old, new)) => (Some(real_path), old.as_path(), new),
            None => (None, self.old_directory, &self.new_directory),
        };
        let raw_path = resolve_path(text, old_directory);
        let moved_path = (self.find_moved_path)(&raw_path).or_else(|| (self.find_moved_path)(real_path.as_deref()?));
        let target = moved_path.or(real_path.map(|_| raw_path))?;
        if resolve_path(text, new_directory) == target {
            return Some(text.to_owned());
        }
        let base = if target.starts_with(new_directory) { new_directory } else { &self.new_directory };
        Some(FileRef::from_path(&target).to_raw_path(base).into_owned())
    }

    /// For each path in `text`, the text that it must have.
    fn update_paths(&self, text: &str) -> Vec<Option<String>> {
        scan_text(text).paths.into_iter().map(|(kind, span)| self.update_path(kind, &text[span])).collect()
    }
}

/// `text` with its paths replaced by `new_paths`, which has an entry for each.
fn replace_paths(text: &str, new_paths: &[Option<String>]) -> Result<String, Cause> {
    let (mut result, mut copied_end) = (String::new(), 0);
    for ((kind, span), new_path) in scan_text(text).paths.into_iter().zip(new_paths) {
        let Some(new_path) = new_path.as_ref().filter(|new_path| **new_path != text[span.clone()]) else { continue };
        let (before, after) = (&text[..span.start], &text[span.end..]);
        let is_quoted = before.ends_with('"');
        let is_in_list = before.trim_end().ends_with('#') || after.trim_start_matches([' ', '\t']).starts_with('#');
        let needs_quotes = new_path.contains([';', '#', '~']) || new_path.starts_with(['@', '"']);
        let serialized = match kind {
            PathKind::Include if !new_path.contains(['@', '?']) => new_path.clone(),
            PathKind::Texture | PathKind::TextureDirectory if is_quoted => new_path.replace('"', "\"\""),
            PathKind::Texture | PathKind::TextureDirectory if !needs_quotes => new_path.clone(),
            PathKind::Texture | PathKind::TextureDirectory if !is_in_list => {
                format!("\"{}\"", new_path.replace('"', "\"\""))
            }
            _ => {
                return Err(Cause::Invalid(format!(
                    "Orx has no syntax for the path {new_path:?} in an include or a list"
                )));
            }
        };
        result.extend([&text[copied_end..span.start], &serialized]);
        copied_end = span.end;
    }
    Ok(result + &text[copied_end..])
}

/// Updates the paths in the `orx.extra` property of the open map at `path`, to match its patched file.
pub fn update_extra_sections(
    path: &Path,
    content: &mut Content,
    resolver: &PathResolver,
    find_moved_path: &impl Fn(&Path) -> Option<PathBuf>,
) {
    let Content::Map(map) = content else { return };
    let Some(Value::String(text)) = map.properties.value(EXTRA_PROPERTY) else { return };
    let new_paths = PathUpdater::new(path, &read_with_includes(path), resolver, find_moved_path).update_paths(text);
    if let Some(new_text) = replace_paths(text, &new_paths).ok().filter(|new_text| new_text != text) {
        Arc::make_mut(map).properties.set(EXTRA_PROPERTY, Value::String(new_text));
    }
}

/// Adds to `transaction` the changes to the paths in `maps` and in their includes.
pub fn update_moved_paths<'a>(
    transaction: &mut Transaction,
    maps: impl Iterator<Item = &'a Path>,
    resolver: &PathResolver,
    find_moved_path: &impl Fn(&Path) -> Option<PathBuf>,
) {
    struct Patch {
        source: SourceText,
        new_paths: Result<Vec<Option<String>>, Cause>,
    }
    let mut patches: BTreeMap<PathBuf, Patch> = BTreeMap::new();
    for map in maps {
        let files = read_with_includes(map);
        let updater = PathUpdater::new(map, &files, resolver, find_moved_path);
        for (path, file) in files.into_iter().filter_map(|(path, file)| Some((path, file?))) {
            let edited = transaction.rewrites.iter().find(|rewrite| rewrite.path == path);
            let edited = edited.and_then(|rewrite| SourceText::decode(rewrite.after.clone()?, None, &path).ok());
            let source = edited.unwrap_or(file.source);
            let new_paths = updater.update_paths(&source.text);
            let patch = patches.entry(path).or_insert(Patch { source, new_paths: Ok(vec![None; new_paths.len()]) });
            let Ok(merged) = &mut patch.new_paths else { continue };
            if merged
                .iter()
                .zip(&new_paths)
                .any(|(first, second)| first.is_some() && second.is_some() && first != second)
            {
                let reason = "maps in different directories include it, and they would need different paths in it";
                patch.new_paths = Err(Cause::Invalid(reason.into()));
            } else {
                merged.iter_mut().zip(new_paths).for_each(|(first, second)| *first = first.take().or(second));
            }
        }
    }
    for (path, Patch { source, new_paths }) in patches {
        match new_paths.and_then(|new_paths| replace_paths(&source.text, &new_paths)) {
            Ok(text) if text == source.text => {}
            Ok(text) => {
                let after = Some(source.encode(text));
                match transaction.rewrites.iter_mut().find(|rewrite| rewrite.path == path) {
                    Some(rewrite) => rewrite.after = after,
                    None => transaction.rewrites.push(FileRewrite {
                        before: Some(source.encode(source.text.clone())),
                        path,
                        after,
                    }),
                }
            }
            Err(cause) => transaction.unwritable.push(Arc::new(FileError::new(&path, cause))),
        }
    }
    transaction.rewrites.sort_by(|a, b| a.path.cmp(&b.path));
}
