//! The corners and edges that adjacent cells share, on any grid.

use super::WangIndex;
use crate::{
    edit::line,
    model::{CellDelta, CellPos, Grid, StaggerAxis, WangKind, WorldPos},
};

/// A corner, edge or center of a cell, in half cells along the axes of the tile images.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LatticePoint(CellPos);

/// Treats a staggered grid as the equivalent isometric grid.
#[derive(Clone, Copy)]
pub struct Lattice(pub Grid);

impl Lattice {
    fn stagger_offset(&self, index: i32) -> i32 {
        self.0.is_shifted(index).into()
    }

    fn center(&self, cell: CellPos) -> LatticePoint {
        let (column, row) = match self.0.stagger_axis {
            _ if !self.0.is_staggered() => return LatticePoint(cell * 2 + CellDelta::one()),
            StaggerAxis::X => (cell.x, 2 * cell.y + self.stagger_offset(cell.x)),
            StaggerAxis::Y => (2 * cell.x + self.stagger_offset(cell.y), cell.y),
        };
        LatticePoint(CellPos::new(row + column - self.stagger_offset(0) + 1, row - column - self.stagger_offset(0) + 1))
    }

    fn cell_centered_on(&self, center: CellPos) -> CellPos {
        let (column, row) = ((center.x - center.y) / 2, (center.x + center.y) / 2 + self.stagger_offset(0) - 1);
        match self.0.stagger_axis {
            _ if !self.0.is_staggered() => center.map(|coordinate| coordinate >> 1),
            StaggerAxis::X => CellPos::new(column, row >> 1),
            StaggerAxis::Y => CellPos::new(column >> 1, row),
        }
    }

    pub fn point(&self, cell: CellPos, wang_index: WangIndex) -> LatticePoint {
        LatticePoint(self.center(cell).0 + wang_index.direction())
    }

    /// The cell across an edge or corner.
    pub fn neighbor(&self, cell: CellPos, wang_index: WangIndex) -> CellPos {
        self.cell_centered_on(self.center(cell).0 + wang_index.direction() * 2)
    }

    /// The two or four cells that meet at `point`, each with the `WangIndex` of the point in that cell.
    pub fn cells_at(&self, point: LatticePoint) -> impl Iterator<Item = (CellPos, WangIndex)> + use<> {
        let lattice = *self;
        let centers = WangIndex::all().map(move |wang_index| (point.0 - wang_index.direction(), wang_index));
        centers
            .filter(|(position, _)| position.x & position.y & 1 == 1)
            .map(move |(position, wang_index)| (lattice.cell_centered_on(position), wang_index))
    }

    /// The world position of `wang_index` in `cell`.
    pub fn position(&self, cell: CellPos, wang_index: WangIndex) -> WorldPos {
        self.0.cell_center(cell).lerp(self.0.cell_center(self.neighbor(cell, wang_index)), 0.5)
    }

    pub fn find_nearest(&self, kind: WangKind, position: WorldPos) -> (CellPos, WangIndex) {
        let cell = self.0.cell_at(position);
        let distance = |wang_index: &WangIndex| self.position(cell, *wang_index).distance_to(position);
        let nearest = WangIndex::for_kind(kind).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        (cell, nearest.unwrap_or(WangIndex::nearest(kind, (0.0, 0.0))))
    }

    /// The points that a set of `kind` uses on the line from `from` to `to`, with no gaps.
    pub fn points_between(kind: WangKind, from: LatticePoint, to: LatticePoint) -> Vec<LatticePoint> {
        if kind == WangKind::Corner {
            return line(from.0 / 2, to.0 / 2).map(|position| LatticePoint(position * 2)).collect();
        }
        let is_of_kind = |position: &CellPos| match (position.x & 1) + (position.y & 1) {
            0 => kind == WangKind::Mixed,
            odd_axes => odd_axes == 1,
        };
        line(from.0, to.0).filter(is_of_kind).map(LatticePoint).collect()
    }

    /// The cells from `from` to `to`, each sharing an edge with the previous one.
    pub fn cells_between(&self, from: CellPos, to: CellPos) -> Vec<CellPos> {
        let [from, to] = [from, to].map(|cell| self.center(cell).0.map(|coordinate| coordinate >> 1));
        let mut previous = from;
        let steps = line(from, to)
            .flat_map(|position| [CellPos::new(position.x, std::mem::replace(&mut previous, position).y), position]);
        let mut cells: Vec<_> = steps.map(|position| self.cell_centered_on(position * 2 + CellDelta::one())).collect();
        cells.dedup();
        cells
    }
}
