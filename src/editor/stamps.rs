//! Saved stamps and prefabs. Each is an ordinary TMX file in the user's data directory.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{Editor, tools};
use crate::{
    edit::{Stamp, selection},
    editor::commands::localize_modifier_names,
    formats::{Cause, Content, FileError, Loader, parent_directory, tiled, write_atomically},
    model::Map,
};

/// Tiles of several layers with their objects.
#[derive(Clone)]
pub struct Prefab {
    pub name: String,
    pub path: PathBuf,
    pub map: Arc<Map>,
}

#[derive(Default)]
pub struct StampLibrary {
    /// The variations on each of the keys 1 to 9.
    pub stamps: BTreeMap<u8, Vec<Arc<Stamp>>>,
    pub prefabs: Vec<Prefab>,
}

fn load_maps(directory: &Path, loader: &Loader) -> Vec<Prefab> {
    let mut paths: Vec<_> = directory.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    let read = |path: PathBuf| {
        let map = Arc::clone(loader.open(&path).ok()?.source_document.content.map()?);
        Some(Prefab { name: path.file_stem()?.to_string_lossy().into_owned(), path, map })
    };
    paths
        .into_iter()
        .filter(|path| path.extension().is_some_and(|extension| extension == "tmx"))
        .filter_map(read)
        .collect()
}

fn write_map(path: &Path, map: Arc<Map>) -> Result<(), FileError> {
    std::fs::create_dir_all(parent_directory(path)).map_err(|error| FileError::new(path, Cause::Write(error)))?;
    // Absolute references, since the data directory and the project move independently.
    let text = tiled::to_xml_text(&Content::Map(map), Path::new(""), &Default::default())
        .map_err(|cause| FileError::new(path, cause))?;
    write_atomically(path, text.as_bytes())
}

impl Editor {
    fn stamp_path(&self, key: u8, variation: usize) -> PathBuf {
        self.directories.data.join(format!("stamps/{key}-{variation:03}.tmx"))
    }

    pub(super) fn load_stamp_library(&mut self) {
        let data_directory = self.directories.data.clone();
        let load = move || {
            let (loader, mut stamp_library) = (Loader::default(), StampLibrary::default());
            for stamp_file in load_maps(&data_directory.join("stamps"), &loader) {
                if let Some(key) = stamp_file.name.split('-').next().and_then(|key| key.parse().ok()) {
                    stamp_library.stamps.entry(key).or_default().push(Arc::new(Stamp::from_map(&stamp_file.map)));
                }
            }
            StampLibrary { prefabs: load_maps(&data_directory.join("prefabs"), &loader), ..stamp_library }
        };
        self.jobs.spawn("", load, |editor, stamp_library| editor.stamp_library = stamp_library);
    }

    pub fn recall_stamp(&mut self, key: u8) {
        let Some((first, others)) = self.stamp_library.stamps.get(&key).and_then(|stamps| stamps.split_first()) else {
            return self.warn(localize_modifier_names(&format!(
                "No stamp is stored on {key}. Ctrl+{key} stores the current one."
            )));
        };
        (self.brush.stamp, self.brush.variations) = (Arc::clone(first), others.to_vec());
        self.select_painting_tool();
    }

    pub fn delete_stamp(&mut self, key: u8) {
        let count = self.stamp_library.stamps.remove(&key).map_or(0, |stamps| stamps.len());
        (0..count).for_each(|variation| _ = std::fs::remove_file(self.stamp_path(key, variation)));
    }

    /// Stores the tile selection if there is one, else the brush.
    pub fn store_stamp(&mut self, key: u8, as_variation: bool) {
        let Some(document) = self.document() else { return };
        let captured = document
            .selection
            .mask()
            .map(|region| Arc::new(Stamp::capture(document.map(), &document.selection.layers, region)));
        let stamp = captured.unwrap_or_else(|| Arc::clone(&self.brush.stamp));
        let map = Arc::new(stamp.to_map(&document.map().grid));
        if stamp.is_empty() {
            return self.warn("Pick or select some tiles first.");
        }
        if !as_variation {
            self.delete_stamp(key);
        }
        let variation = self.stamp_library.stamps.get(&key).map_or(0, Vec::len);
        match write_map(&self.stamp_path(key, variation), map) {
            Ok(()) => self.notify(format!("Stored on key {key}")),
            Err(error) => self.report_error("The stamp will be forgotten when you quit", error),
        }
        self.stamp_library.stamps.entry(key).or_default().push(stamp);
    }

    /// Saves the contents of the tile selection on every visible layer.
    pub fn save_prefab(&mut self, name: &str) {
        let extract_selection =
            |document: &super::Document| Some(selection::extract_prefab(document.map(), document.selection.mask()?));
        let Some(mut map) = self.document().and_then(extract_selection) else { return };
        self.create_member_resolver().resolve_members(&mut map);
        let map = Arc::new(map);
        let name: String = name
            .trim()
            .chars()
            .map(|character| if character.is_alphanumeric() || " -_".contains(character) { character } else { '_' })
            .collect();
        let directory = self.directories.data.join("prefabs");
        let names = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name} {number}")));
        let Some((path, name)) =
            names.map(|name| (directory.join(format!("{name}.tmx")), name)).find(|(path, _)| !path.exists())
        else {
            return;
        };
        match write_map(&path, Arc::clone(&map)) {
            Ok(()) => self.stamp_library.prefabs.push(Prefab { name, path, map }),
            Err(error) => self.report_error("The prefab was not saved", error),
        }
    }

    pub fn select_prefab(&mut self, prefab: &Prefab) {
        self.toolbox.prefab = Some(Arc::clone(&prefab.map));
        self.select_tool(tools::PREFAB.id);
    }

    pub fn delete_prefab(&mut self, path: &Path) {
        match std::fs::remove_file(path) {
            Ok(()) => self.stamp_library.prefabs.retain(|prefab| prefab.path != path),
            Err(error) => self.report_error("The prefab was not deleted", FileError::new(path, Cause::Write(error))),
        }
    }
}
