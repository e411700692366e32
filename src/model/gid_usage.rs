//! Usage counts of gids.

use std::collections::BTreeMap;

use super::{CellPos, Gid};

/// Gids below this are counted in an array, which is several times faster than a map.
const DENSE_GID_LIMIT: u32 = 1 << 16;

#[derive(Clone, Copy)]
pub struct GidUsage {
    pub gid: Gid,
    pub count: u32,
    pub first_position: CellPos,
}

/// Returns one entry per gid, in ascending order, with the first position that `usages` has for it.
pub fn merge_gid_usage(usages: impl Iterator<Item = GidUsage>) -> Vec<GidUsage> {
    let (mut dense, mut sparse) = (Vec::<(u32, CellPos)>::new(), BTreeMap::new());
    usages.for_each(|GidUsage { gid, count, first_position }| {
        if gid.0 < DENSE_GID_LIMIT && gid.0 as usize >= dense.len() {
            dense.resize(gid.0 as usize + 1, Default::default());
        }
        let (total, earliest) = dense.get_mut(gid.0 as usize).unwrap_or_else(|| sparse.entry(gid).or_default());
        if *total == 0 {
            *earliest = first_position;
        }
        *total = total.saturating_add(count);
    });
    let merged = (0..).map(Gid).zip(dense).chain(sparse).filter(|(_, (count, _))| *count > 0);
    merged.map(|(gid, (count, first_position))| GidUsage { gid, count, first_position }).collect()
}
