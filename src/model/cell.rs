//! One cell: a tile's global id and its flip flags, as the file stores them.

/// A tile's number within a map. 0 is no tile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Gid(pub u32);

impl Gid {
    pub const MAX: Self = Self(0x0FFF_FFFF);
}

/// A tile's number within its tileset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TileId(pub u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flips(u32);

impl Flips {
    pub const NONE: Self = Self(0);
    pub const HORIZONTAL: Self = Self(0x8000_0000);
    pub const VERTICAL: Self = Self(0x4000_0000);
    /// Swaps x and y before the other flips. On hexagonal maps it rotates by 60 degrees.
    pub const DIAGONAL: Self = Self(0x2000_0000);
    /// Rotates by 120 degrees on hexagonal maps.
    pub const HEX_ROTATION: Self = Self(0x1000_0000);

    pub fn contains(self, flag: Self) -> bool {
        self.0 & flag.0 != 0
    }

    #[must_use]
    pub fn with(self, flag: Self, is_set: bool) -> Self {
        Self(if is_set { self.0 | flag.0 } else { self.0 & !flag.0 })
    }

    #[must_use]
    pub fn toggle(self, flag: Self) -> Self {
        Self(self.0 ^ flag.0)
    }

    /// The flags for the same tile rotated a further 90 degrees clockwise.
    #[must_use]
    pub fn rotate_clockwise(self) -> Self {
        self.with(Self::HORIZONTAL, !self.contains(Self::VERTICAL))
            .with(Self::VERTICAL, self.contains(Self::HORIZONTAL))
            .toggle(Self::DIAGONAL)
    }

    /// The clockwise rotation on a hexagonal map, in steps of 60 degrees.
    pub fn hex_rotation_steps(self) -> i32 {
        i32::from(self.contains(Self::DIAGONAL)) + 2 * i32::from(self.contains(Self::HEX_ROTATION))
    }

    /// Rotates by `steps` of 60 degrees on a hexagonal map, where 180 degrees is both flips.
    #[must_use]
    pub fn rotate_hex(self, steps: i32) -> Self {
        let total = (self.hex_rotation_steps() + steps).rem_euclid(6);
        let rotated = self.with(Self::DIAGONAL, total % 3 == 1).with(Self::HEX_ROTATION, total % 3 == 2);
        if total >= 3 { rotated.toggle(Self::HORIZONTAL).toggle(Self::VERTICAL) } else { rotated }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Cell(pub u32);

impl Cell {
    pub const EMPTY: Self = Self(0);

    pub fn new(gid: Gid, flips: Flips) -> Self {
        Self(gid.0 | flips.0)
    }

    /// Also takes the negative number that JavaScript's `gid | 0x80000000` gives. A small negative number is not a
    /// flipped tile.
    pub fn from_signed(number: i64) -> Option<Self> {
        let is_flipped = (i64::from(i32::MIN)..-(1 << 27)).contains(&number);
        u32::try_from(if is_flipped { number + (1 << 32) } else { number }).ok().map(Self)
    }

    pub fn gid(self) -> Gid {
        Gid(self.0 & Gid::MAX.0)
    }

    pub fn flips(self) -> Flips {
        Flips(self.0 & !Gid::MAX.0)
    }

    pub fn is_empty(self) -> bool {
        self.gid() == Gid(0)
    }

    #[must_use]
    pub fn with_flips(self, flips: Flips) -> Self {
        if self.is_empty() { self } else { Self::new(self.gid(), flips) }
    }
}
