//! Finds a file by its path or a part of its name.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use nucleo_matcher::{
    Matcher, Utf32Str,
    pattern::{CaseMatching, Normalization, Pattern},
};
use rustc_hash::FxHashMap;

/// The extensions that an exit may omit from a map's name.
pub const MAP_EXTENSIONS: [&str; 4] = ["tmx", "tmj", "json", "xml"];

/// The file names in a directory, keyed by their lower-case forms.
type DirectoryListing = FxHashMap<String, Vec<OsString>>;

/// Resolves paths through directory listings, which give the real letter case on every platform. Each directory is read
/// once and cached, so create a new resolver for each pass.
pub struct PathResolver<'a> {
    root: &'a Path,
    listings: Mutex<FxHashMap<PathBuf, Option<Arc<DirectoryListing>>>>,
}

impl<'a> PathResolver<'a> {
    /// `root` is assumed to have the correct letter case.
    pub fn new(root: &'a Path) -> Self {
        Self { root, listings: Mutex::default() }
    }

    fn read_listing(&self, directory: &Path) -> Option<Arc<DirectoryListing>> {
        let read = || {
            let mut listing = DirectoryListing::default();
            for name in directory.read_dir().ok()?.flatten().map(|entry| entry.file_name()) {
                listing.entry(name.to_string_lossy().to_lowercase()).or_default().push(name);
            }
            Some(Arc::new(listing))
        };
        let mut listings = self.listings.lock().unwrap_or_else(PoisonError::into_inner);
        listings.entry(directory.to_owned()).or_insert_with(read).clone()
    }

    /// `path` in the letter case that it has on disk, if the file exists in any letter case.
    pub fn resolve(&self, path: &Path) -> Option<PathBuf> {
        let Some((parent, name)) = path.parent().zip(path.file_name()).filter(|_| !self.root.starts_with(path)) else {
            return Some(path.to_owned());
        };
        let directory = self.resolve(parent)?;
        let Some(listing) = self.read_listing(&directory) else {
            return Some(directory.join(name)).filter(|path| path.exists());
        };
        let names = listing.get(&name.to_string_lossy().to_lowercase())?;
        Some(directory.join(names.iter().find(|candidate| *candidate == name).or(names.iter().min())?))
    }
}

/// The items whose text fuzzily matches `query`, best match first. An empty `query` preserves their order.
pub fn filter_fuzzy<T>(query: &str, items: impl IntoIterator<Item = T>, get_text: impl Fn(&T) -> &str) -> Vec<T> {
    let pattern = Pattern::parse(query, CaseMatching::Ignore, Normalization::Smart);
    let (mut matcher, mut characters) = (Matcher::new(nucleo_matcher::Config::DEFAULT.match_paths()), Vec::new());
    let score = |item: T| Some((pattern.score(Utf32Str::new(get_text(&item), &mut characters), &mut matcher)?, item));
    let mut scored: Vec<(u32, T)> = items.into_iter().filter_map(score).collect();
    if !query.trim().is_empty() {
        scored.sort_by_key(|(score, item)| (std::cmp::Reverse(*score), get_text(item).len()));
    }
    scored.into_iter().map(|(_, item)| item).collect()
}
