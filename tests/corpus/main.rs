//! Real maps from `../shared/corpus`, checked against Tiled's rendered images and against other readers.

mod automapping;
#[path = "../common/mod.rs"]
mod common;
mod other_readers;
mod rendering;
mod saving;
mod terrain;

use std::path::{Path, PathBuf};

fn shared_path(relative_path: &str) -> PathBuf {
    tilewright::formats::to_absolute_path(&common::project_path("../shared").join(relative_path))
}

/// Lists every map, tileset and template under `directory`.
fn list_tiled_files(directory: &Path) -> Vec<PathBuf> {
    let is_tiled = |path: &PathBuf| match path.extension().and_then(|extension| extension.to_str()) {
        Some("tmx" | "tsx" | "tx" | "tmj" | "tsj" | "tj") => true,
        Some("json") => common::read_text(path).contains("\"tilewidth\""),
        _ => false,
    };
    common::list_files(directory).into_iter().filter(is_tiled).collect()
}

/// Runs `check` on every item and reports all failures at once.
fn check_all<T: Sync>(items: &[T], check: impl Fn(&T) -> Result<(), String> + Sync) {
    use rayon::prelude::*;
    let failures: Vec<String> = items.par_iter().filter_map(|item| check(item).err()).collect();
    assert!(failures.is_empty(), "{} of {} failed:\n{}", failures.len(), items.len(), failures.join("\n"));
}
