//! Code shared by the formats that cannot represent a whole document.

mod detach;
mod flat;
mod losses;
mod read_checks;
mod splice;

use std::path::Path;

pub(super) use detach::clone_without_templates;
pub(super) use flat::{
    FlatMap, MAX_TOKEN_CELLS, check_cell_count, check_tile_count, collect_distinct_cells, collect_used_cells,
    group_by_tileset,
};
pub(super) use losses::{DocumentPart, Feature, list_map_losses, list_tileset_losses};
pub(super) use read_checks::convert_json_error;
pub(super) use splice::{apply_text_edits, expand_to_whole_lines};

use super::error::Rejection;

pub(super) fn file_stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Returns `Ok(value)` if `reasons` is empty.
pub(super) fn ok_if_no_errors<T>(value: T, reasons: Vec<String>) -> Result<T, Rejection> {
    if reasons.is_empty() { Ok(value) } else { Err(Rejection { reasons }) }
}

/// The entries of `losses` that are not in `baseline`. The file being overwritten already lacks those in `baseline`.
pub(super) fn filter_new_losses<T: Eq + std::hash::Hash>(mut losses: Vec<T>, baseline: &[T]) -> Vec<T> {
    let baseline_set: rustc_hash::FxHashSet<&T> = baseline.iter().collect();
    losses.retain(|line| !baseline_set.contains(line));
    losses
}
