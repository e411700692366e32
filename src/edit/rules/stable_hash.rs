//! A stable hash for random choices. Saved live layers depend on its exact output, which must never change.

use crate::model::{CellPos, TileRef};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct StableHash(pub u64);

impl StableHash {
    /// One step of SplitMix64. A library's hasher could differ between versions or platforms.
    pub fn with(self, value: u64) -> Self {
        let mut bits = (self.0 ^ value).wrapping_add(0x9E37_79B9_7F4A_7C15);
        bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        Self(bits ^ bits >> 31)
    }

    pub fn with_position(self, cell: CellPos) -> Self {
        self.with(u64::from(cell.x as u32) << 32 | u64::from(cell.y as u32))
    }

    /// Excludes the first gid, which Tiled renumbers whenever it saves.
    pub fn with_tile(self, tile: Option<TileRef>) -> Self {
        let bits =
            |tile: TileRef| tile.map_tileset.cell(tile.id, tile.flips).0.wrapping_sub(tile.map_tileset.first_gid.0);
        self.with(tile.map_or(u64::MAX, |tile| bits(tile).into()))
    }

    /// A number in `0.0..1.0`.
    pub fn to_fraction(self) -> f64 {
        (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }
}
