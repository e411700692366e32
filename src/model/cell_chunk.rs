//! One square chunk of a grid. It stores two bytes per cell as long as every gid fits in 12 bits.

use std::{ops::Range, sync::Arc};

use super::Cell;

pub const SIDE: usize = 32;
pub type Cells = [Cell; SIDE * SIDE];

/// Four flip flags and twelve bits of gid.
#[derive(Clone, Copy)]
pub struct PackedCell(u16);

impl PackedCell {
    const FLAGS_MASK: u32 = 0xF000_0000;
    const GID_MASK: u32 = 0x0000_0FFF;

    fn can_pack(cells: &[Cell]) -> bool {
        cells.iter().fold(0, |bits, cell| bits | cell.0) & !(Self::FLAGS_MASK | Self::GID_MASK) == 0
    }

    fn from_cell(cell: Cell) -> Self {
        Self(((cell.0 >> 16) | cell.0) as u16)
    }

    #[inline]
    fn to_cell(self) -> Cell {
        Cell((u32::from(self.0) << 16) & Self::FLAGS_MASK | u32::from(self.0) & Self::GID_MASK)
    }
}

/// Copy-on-write: a clone shares its cells until either is modified.
#[derive(Clone)]
pub enum Chunk {
    Empty,
    Narrow(Arc<[PackedCell; SIDE * SIDE]>),
    Wide(Arc<Cells>),
}

impl Chunk {
    #[inline]
    pub fn get(&self, index: usize) -> Cell {
        match self {
            Self::Empty => Cell::EMPTY,
            Self::Narrow(stored) => stored[index].to_cell(),
            Self::Wide(stored) => stored[index],
        }
    }

    #[inline]
    pub fn read(&self, start: usize, cells: &mut [Cell]) {
        match self {
            Self::Empty => cells.fill(Cell::EMPTY),
            Self::Narrow(stored) => {
                cells.iter_mut().zip(&stored[start..]).for_each(|(cell, packed)| *cell = packed.to_cell())
            }
            Self::Wide(stored) => cells.copy_from_slice(&stored[start..][..cells.len()]),
        }
    }

    pub fn to_cells(&self) -> Cells {
        let mut cells = [Cell::EMPTY; SIDE * SIDE];
        self.read(0, &mut cells);
        cells
    }

    /// `run` is at most one row.
    pub fn matches_run(&self, start: usize, run: &[Cell]) -> bool {
        let buffer = &mut [Cell::EMPTY; SIDE][..run.len()];
        self.read(start, buffer);
        bytemuck::cast_slice::<_, u8>(buffer) == bytemuck::cast_slice::<_, u8>(run)
    }

    /// `range` is at most one row.
    pub fn is_equal_in(&self, other: &Self, range: Range<usize>) -> bool {
        let buffer = &mut [Cell::EMPTY; SIDE][..range.len()];
        self.read(range.start, buffer);
        other.matches_run(range.start, buffer)
    }

    /// Writes `runs`, each a start index and its cells.
    pub fn write<'a>(&mut self, runs: impl Iterator<Item = (usize, &'a [Cell])> + Clone) {
        match self {
            Self::Wide(stored) => {
                let stored = Arc::make_mut(stored);
                return runs.for_each(|(start, run)| stored[start..][..run.len()].copy_from_slice(run));
            }
            _ if !runs.clone().all(|(_, run)| PackedCell::can_pack(run)) => {
                *self = Self::Wide(Arc::new(self.to_cells()))
            }
            Self::Empty => *self = Self::Narrow(Arc::new([PackedCell(0); SIDE * SIDE])),
            Self::Narrow(stored) => {
                let stored = Arc::make_mut(stored);
                return runs.for_each(|(start, run)| {
                    stored[start..]
                        .iter_mut()
                        .zip(run)
                        .for_each(|(packed, cell)| *packed = PackedCell::from_cell(*cell));
                });
            }
        }
        self.write(runs);
    }

    pub fn is_shared_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Empty, Self::Empty) => true,
            (Self::Narrow(left), Self::Narrow(right)) => Arc::ptr_eq(left, right),
            (Self::Wide(left), Self::Wide(right)) => Arc::ptr_eq(left, right),
            _ => false,
        }
    }

    pub fn byte_count(&self) -> usize {
        match self {
            Self::Empty => 0,
            Self::Narrow(stored) => size_of_val(&**stored),
            Self::Wide(stored) => size_of_val(&**stored),
        }
    }
}
