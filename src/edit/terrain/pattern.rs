//! The eight edges and corners of a tile, and the terrains at them.

use crate::model::{CellDelta, Flips, WangId, WangKind};

/// A terrain's number in its set, from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Terrain(pub u8);

impl Terrain {
    /// No terrain, which means empty.
    pub const NONE: Self = Self(0);

    /// Its index in the set's `colors`.
    pub fn index(self) -> Option<usize> {
        usize::from(self.0).checked_sub(1)
    }
}

/// An edge or corner of a tile, clockwise from the top edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WangIndex(usize);

const DIRECTIONS: [(i32, i32); 8] = [(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)];

impl WangIndex {
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..8).map(Self)
    }

    /// The indices that a set of `kind` uses.
    pub fn for_kind(kind: WangKind) -> impl Iterator<Item = Self> + Clone {
        Self::all()
            .filter(move |wang_index| kind == WangKind::Mixed || wang_index.is_corner() == (kind == WangKind::Corner))
    }

    /// For a point given as a fraction of the tile's width and height.
    pub fn nearest(kind: WangKind, (x, y): (f64, f64)) -> Self {
        let distance = |wang_index: &Self| {
            let (index_x, index_y) = wang_index.position();
            (index_x - x).hypot(index_y - y)
        };
        Self::for_kind(kind).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(Self(0))
    }

    pub fn is_corner(self) -> bool {
        self.0 % 2 == 1
    }

    /// The offset from the center of the tile, in half tiles.
    pub fn direction(self) -> CellDelta {
        DIRECTIONS[self.0].into()
    }

    /// As a fraction of the tile's width and height.
    pub fn position(self) -> (f64, f64) {
        (self.direction().to_f64() / 2.0 + euclid::vec2(0.5, 0.5)).to_tuple()
    }

    /// The previous and the next index.
    pub fn adjacent(self) -> [Self; 2] {
        [Self((self.0 + 7) % 8), Self((self.0 + 1) % 8)]
    }

    pub fn terrain_in(self, pattern: WangId) -> Terrain {
        Terrain(pattern.0[self.0])
    }

    pub fn set_in(self, pattern: &mut WangId, terrain: Terrain) {
        pattern.0[self.0] = terrain.0;
    }

    pub fn mirrored(self, horizontal: bool, vertical: bool) -> Self {
        self.flipped(Flips::NONE.with(Flips::HORIZONTAL, horizontal).with(Flips::VERTICAL, vertical))
    }

    fn flipped(self, flips: Flips) -> Self {
        let mut index = self.0;
        // Each flag is a reflection, which maps `index` to `axis_index - index` modulo 8.
        for (flag, axis_index) in [(Flips::DIAGONAL, 6), (Flips::HORIZONTAL, 0), (Flips::VERTICAL, 4)] {
            if flips.contains(flag) {
                index = (8 + axis_index - index) % 8;
            }
        }
        Self(index)
    }
}

pub(super) fn build_pattern(kind: WangKind, mut terrain_at: impl FnMut(WangIndex) -> Terrain) -> WangId {
    let mut pattern = WangId::default();
    WangIndex::for_kind(kind).for_each(|wang_index| wang_index.set_in(&mut pattern, terrain_at(wang_index)));
    pattern
}

/// The pattern of a tile that is rendered with `flips`.
pub(super) fn flip_pattern(pattern: WangId, flips: Flips) -> WangId {
    let mut flipped_pattern = WangId::default();
    WangIndex::all()
        .for_each(|wang_index| wang_index.flipped(flips).set_in(&mut flipped_pattern, wang_index.terrain_in(pattern)));
    flipped_pattern
}

/// Whether `terrain` has a corner only where it has both edges beside it, as in a 47-tile set.
pub(super) fn is_blob(pattern: WangId, terrain: Terrain) -> bool {
    let has_terrain = |wang_index: WangIndex| wang_index.terrain_in(pattern) == terrain;
    WangIndex::for_kind(WangKind::Corner)
        .all(|corner| !has_terrain(corner) || corner.adjacent().into_iter().all(has_terrain))
}

/// A pattern in which some indices are unconstrained.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct PatternConstraint {
    terrains: u64,
    mask: u64,
}

impl PatternConstraint {
    pub fn from_fn(kind: WangKind, mut terrain_at: impl FnMut(WangIndex) -> Option<Terrain>) -> Self {
        let constrained =
            WangIndex::for_kind(kind).filter_map(|wang_index| Some((8 * wang_index.0, terrain_at(wang_index)?)));
        constrained.fold(Self::default(), |Self { terrains, mask }, (shift, terrain)| Self {
            terrains: terrains | u64::from(terrain.0) << shift,
            mask: mask | 0xFF << shift,
        })
    }

    pub fn get(self, wang_index: WangIndex) -> Option<Terrain> {
        (self.mask >> (8 * wang_index.0) & 1 == 1).then_some(Terrain((self.terrains >> (8 * wang_index.0)) as u8))
    }

    pub fn matches(self, pattern: WangId) -> bool {
        u64::from_le_bytes(pattern.0) & self.mask == self.terrains
    }
}
