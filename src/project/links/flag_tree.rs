//! A byte of flags for each cell of a rectangle, as a quadtree: its size is proportional to the outlines in it, not to
//! its area.

use crate::model::{CellDelta, CellPos, CellRect, positions};

const LEAF_SIDE: i32 = 32;

#[derive(Clone)]
enum Node {
    Uniform(u8),
    /// Row by row.
    Branch(Box<[Node; 4]>),
    Leaf(Box<[u8; (LEAF_SIDE * LEAF_SIDE) as usize]>),
}

#[derive(Clone)]
pub struct FlagTree {
    bounds: CellRect,
    /// The side of the root's square, which starts at `bounds.min`. A power of two.
    side: i32,
    root: Node,
}

/// `offset` is from the root's corner, and `half_side` is the side of a child.
fn get_child_index(offset: CellDelta, half_side: i32) -> usize {
    usize::from(offset.x & half_side != 0) + 2 * usize::from(offset.y & half_side != 0)
}

fn get_leaf_index(offset: CellDelta) -> usize {
    ((offset.y & (LEAF_SIDE - 1)) * LEAF_SIDE + (offset.x & (LEAF_SIDE - 1))) as usize
}

impl Node {
    fn split(&mut self, side: i32) {
        if let Self::Uniform(flags) = *self {
            *self = match side {
                LEAF_SIDE => Self::Leaf(Box::new([flags; _])),
                _ => Self::Branch(Box::new(std::array::from_fn(|_| Self::Uniform(flags)))),
            };
        }
    }

    /// `square` is this node's. It and `area` are relative to the root's corner.
    fn add_flags(&mut self, square: CellRect, area: CellRect, flags: u8) {
        let Some(overlap) = square.intersection(&area) else { return };
        match self {
            Self::Uniform(existing) if overlap == square || *existing & flags == flags => *existing |= flags,
            Self::Uniform(_) => {
                self.split(square.width());
                self.add_flags(square, area, flags);
            }
            Self::Branch(children) => {
                let half_side = square.width() / 2;
                for (child, index) in children.iter_mut().zip(0..) {
                    let corner = square.min + CellDelta::new(index % 2, index / 2) * half_side;
                    child.add_flags(CellRect::new(corner, corner + CellDelta::splat(half_side)), area, flags);
                }
            }
            Self::Leaf(cells) => positions(overlap).for_each(|cell| cells[get_leaf_index(cell.to_vector())] |= flags),
        }
    }
}

impl FlagTree {
    /// `None` if `bounds` is empty or a side is longer than 2^30 cells.
    pub fn new(bounds: CellRect) -> Option<Self> {
        let size = bounds.to_i64().size();
        let longest_side = u32::try_from(size.width.max(size.height).max(LEAF_SIDE.into())).ok()?;
        let side = i32::try_from(longest_side.checked_next_power_of_two()?).ok()?;
        (!bounds.is_empty()).then_some(Self { bounds, side, root: Node::Uniform(0) })
    }

    pub fn bounds(&self) -> CellRect {
        self.bounds
    }

    /// The flags of `cell`, and the side of the aligned square around it that is known to have the same flags. `None`
    /// outside the bounds.
    fn find_square(&self, cell: CellPos) -> Option<(u8, i32)> {
        let offset = self.bounds.contains(cell).then(|| cell - self.bounds.min)?;
        let (mut node, mut side) = (&self.root, self.side);
        loop {
            match node {
                Node::Uniform(flags) => return Some((*flags, side)),
                Node::Leaf(cells) => return Some((cells[get_leaf_index(offset)], 1)),
                Node::Branch(children) => {
                    side /= 2;
                    node = &children[get_child_index(offset, side)];
                }
            }
        }
    }

    /// `None` outside the bounds.
    pub fn get(&self, cell: CellPos) -> Option<u8> {
        self.find_square(cell).map(|(flags, _)| flags)
    }

    /// The square of cells that is stored as one value together with `cell`, if there is one. It may extend past the
    /// bounds.
    pub fn find_uniform_block(&self, cell: CellPos) -> Option<CellRect> {
        let (_, side) = self.find_square(cell).filter(|(_, side)| *side > 1)?;
        let corner = self.bounds.min + (cell - self.bounds.min) / side * side;
        Some(CellRect::new(corner, corner + CellDelta::splat(side)))
    }

    pub fn add_to_cell(&mut self, cell: CellPos, flags: u8) {
        let Some(offset) = self.bounds.contains(cell).then(|| cell - self.bounds.min) else { return };
        let (mut node, mut side) = (&mut self.root, self.side);
        loop {
            node.split(side);
            side /= 2;
            match node {
                Node::Branch(children) => node = &mut children[get_child_index(offset, side)],
                Node::Leaf(cells) => return cells[get_leaf_index(offset)] |= flags,
                Node::Uniform(_) => return,
            }
        }
    }

    pub fn add_to_area(&mut self, area: CellRect, flags: u8) {
        let square = CellRect::new(CellPos::zero(), CellPos::splat(self.side));
        self.root.add_flags(square, area.translate(-self.bounds.min.to_vector()), flags);
    }
}
