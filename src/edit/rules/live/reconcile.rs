//! Reconciles live layers with changes made in another editor.
//!
//! A cell that differs from the rule output was either painted manually, or is stale because the source or the rules
//! changed. The checksum is a sum over cells, so it distinguishes the two.

use super::{LiveContext, LiveLayerError, for_each_live_layer, iter_row_rects, plan::UpdatePlan};
use crate::{
    edit::{
        Region,
        rules::{areas::find_connected_components, automap::find_changed_cells, stable_hash::StableHash},
    },
    model::{CellGrid, CellRect, Map, positions},
};

/// Every subset of up to this many connected patches is tested against the checksum.
const MAX_PATCHES: usize = 12;

#[derive(Debug, Default)]
pub struct ReconcileReport {
    /// Cells that were painted manually, and are now overrides.
    pub override_count: u64,
    /// Stale cells that were repainted.
    pub refreshed_count: u64,
    /// Cells that could be either. They also become overrides, since that loses no data.
    pub ambiguous_count: u64,
    pub errors: Vec<LiveLayerError>,
}

impl ReconcileReport {
    /// One message for each nonzero count.
    pub fn messages(&self) -> Vec<String> {
        let messages = [
            (self.override_count, "painted by hand on live layers, now kept as overrides"),
            (self.refreshed_count, "of live layers brought up to date"),
            (
                self.ambiguous_count,
                "kept as overrides that may only be out of date; release them to let the rules decide",
            ),
        ];
        let format_message =
            |(count, description)| format!("{count} {} {description}", if count == 1 { "cell" } else { "cells" });
        messages.into_iter().filter(|(count, _)| *count > 0).map(format_message).collect()
    }
}

/// Sums the hashes of the tiles in `areas`, which must not overlap, except those in `skipped`.
pub(super) fn compute_checksum(map: &Map, cells: &CellGrid, areas: &[CellRect], skipped: &Region) -> u32 {
    let mut read = cells.reader();
    let tiles = areas.iter().copied().flat_map(positions).map(|position| (position, read(position)));
    let counted = tiles.filter(|(position, cell)| !cell.is_empty() && !skipped.contains(*position));
    counted.fold(0, |sum, (position, cell)| {
        sum.wrapping_add(StableHash(0).with_position(position).with_tile(map.tile(cell)).0 as u32)
    })
}

/// `map` is `before` with its tiles renumbered. Adjusts its checksums so that they reconcile as those of `before` did.
pub fn adjust_checksums(before: &Map, map: &mut Map) {
    for layer in before.all_layers() {
        let Ok(Some(settings)) = super::LiveSettings::from_layer(layer) else { continue };
        let sum = |map: &Map| {
            let cells = &map.layer(layer.key)?.tiles()?.cells;
            Some(compute_checksum(map, cells, &cells.chunk_rects().collect::<Vec<_>>(), &settings.overrides))
        };
        if let Some(checksum_delta) = sum(map)
            .zip(sum(before))
            .map(|(new, old)| new.wrapping_sub(old))
            .filter(|checksum_delta| *checksum_delta != 0)
        {
            super::LiveSettings::edit(map, layer.key, |settings| {
                settings.checksum = settings.checksum.wrapping_add(checksum_delta)
            });
        }
    }
}

/// Call on a map that has just been loaded. An up-to-date map is unchanged.
pub fn reconcile(map: &mut Map, context: &mut LiveContext) -> ReconcileReport {
    let mut report = ReconcileReport::default();
    report.errors = for_each_live_layer(map, context, |map, plan| reconcile_layer(map, plan, &mut report));
    report
}

fn reconcile_layer(map: &mut Map, plan: &UpdatePlan, report: &mut ReconcileReport) {
    let (all_blocks, overrides) = (plan.covering_blocks(map), &plan.settings.overrides);
    let generated = plan.generate(map, &all_blocks, overrides);
    let stored = plan.cells(map);
    let differing = find_changed_cells(&stored, &generated);
    let generated_checksum = compute_checksum(map, &generated, &all_blocks, overrides);
    if differing.is_empty() {
        return plan.store(
            map,
            generated,
            &super::LiveSettings { checksum: generated_checksum, ..plan.settings.clone() },
        );
    }
    // The difference that a patch makes to the checksum if it is stale, that is, if the rules once wrote it.
    let patch_delta = |patch: &Region| {
        let patch: Vec<_> = iter_row_rects(patch).collect();
        compute_checksum(map, &stored, &patch, overrides)
            .wrapping_sub(compute_checksum(map, &generated, &patch, overrides))
    };
    let stale_delta = plan.settings.checksum.wrapping_sub(generated_checksum);
    let manual_cells = if stale_delta == 0 {
        Some(differing.clone())
    } else if stale_delta == patch_delta(&differing) {
        Some(Region::default())
    } else {
        Some(find_connected_components(&differing)).filter(|patches| patches.len() <= MAX_PATCHES).and_then(|patches| {
            let patch_deltas: Vec<u32> = patches.iter().map(patch_delta).collect();
            let indices_in = |stale_mask: u32| (0..patches.len()).filter(move |index| stale_mask >> index & 1 == 1);
            let sum = |stale_mask: &u32| {
                indices_in(*stale_mask).fold(0, |sum: u32, index| sum.wrapping_add(patch_deltas[index]))
            };
            let stale_mask = (0..1 << patches.len()).find(|stale_mask| sum(stale_mask) == stale_delta)?;
            Some(indices_in(!stale_mask).flat_map(|index| patches[index].runs()).collect())
        })
    };
    match &manual_cells {
        Some(manual_cells) => {
            report.override_count += manual_cells.area();
            report.refreshed_count += differing.area() - manual_cells.area();
        }
        None => report.ambiguous_count += differing.area(),
    }
    plan.recompute_with_overrides(map, overrides.union(&manual_cells.unwrap_or(differing)));
}
