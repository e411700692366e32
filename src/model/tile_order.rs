//! The order in which a palette shows a tileset's tiles. Files store it as the order of their tile entries.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{TileId, Tileset};

/// A permutation of tile ids. The listed tiles exchange positions, and every other tile keeps its position.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TileOrder(Vec<TileId>);

impl TileOrder {
    /// True when the tiles are in id order.
    pub fn is_default(&self) -> bool {
        self.0.is_empty()
    }

    /// The listed ids, in display order.
    pub fn ids(&self) -> impl Iterator<Item = TileId> {
        self.0.iter().copied()
    }

    /// Permutes `ascending_ids`, which must contain every listed id.
    fn permute(&self, ascending_ids: impl Iterator<Item = TileId>) -> impl Iterator<Item = TileId> {
        let mut positions = self.0.clone();
        positions.sort_unstable();
        let id_at: FxHashMap<TileId, TileId> = positions.into_iter().zip(self.ids()).collect();
        ascending_ids.map(move |id| id_at.get(&id).copied().unwrap_or(id))
    }
}

/// From ids in display order. Only the first occurrence of an id counts.
impl FromIterator<TileId> for TileOrder {
    fn from_iter<I: IntoIterator<Item = TileId>>(ids: I) -> Self {
        let mut seen = FxHashSet::default();
        let ids: Vec<_> = ids.into_iter().filter(|id| seen.insert(*id)).collect();
        if ids.is_sorted() { Self::default() } else { Self(ids) }
    }
}

impl Tileset {
    /// The ids of `tile_ids`, in display order.
    pub fn display_ids(&self) -> Box<dyn Iterator<Item = TileId> + '_> {
        if self.is_collection() {
            return Box::new(self.entry_ids().into_iter());
        }
        let count = self.tile_count();
        let out_of_range_ids: BTreeSet<_> = self.tile_order.ids().filter(|id| id.0 >= count).collect();
        Box::new(self.tile_order.permute((0..count).map(TileId).chain(out_of_range_ids)).filter(move |id| id.0 < count))
    }

    /// The tiles that a file must list to store both their data and their order, in display order.
    pub fn entry_ids(&self) -> Vec<TileId> {
        self.entry_ids_with(0)
    }

    /// Like `entry_ids`, but a reordered sheet lists every tile, as in Tiled's output.
    pub fn export_entry_ids(&self) -> Vec<TileId> {
        /// A larger sheet lists only the necessary entries, which give the same order.
        const MAX_ENTRY_COUNT: u32 = 1 << 16;
        let lists_all = !self.tile_order.is_default() && !self.is_collection() && self.tile_count() <= MAX_ENTRY_COUNT;
        self.entry_ids_with(if lists_all { self.tile_count() } else { 0 })
    }

    /// The necessary entries and all ids below `id_limit`.
    fn entry_ids_with(&self, id_limit: u32) -> Vec<TileId> {
        let with_data = self.tiles.keys().copied();
        if self.tile_order.is_default() {
            return with_data.collect();
        }
        let ids: BTreeSet<_> = with_data.chain(self.tile_order.ids()).chain((0..id_limit).map(TileId)).collect();
        let exists = |id: &TileId| !self.is_collection() || self.tiles.contains_key(id);
        self.tile_order.permute(ids.into_iter()).filter(exists).collect()
    }
}
