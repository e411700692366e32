//! Converts between cell, object and world coordinates, for every orientation.

use euclid::{Transform2D, point2, vec2};

use super::{
    CellDelta, CellPos, CellRect, CellSize, ObjectPos, ObjectSpace, PixelDelta, PixelSize, WorldPos, WorldRect,
    WorldSize, WorldSpace, cells_spanning, limits, positions, word_enum,
};

word_enum!(Orientation {
    #[default]
    Orthogonal,
    Isometric,
    Staggered,
    Hexagonal,
    Oblique
});
word_enum!(StaggerAxis {
    X,
    #[default]
    Y
});
word_enum!(StaggerIndex {
    #[default]
    Odd,
    Even
});

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Grid {
    pub orientation: Orientation,
    pub size: CellSize,
    /// Never zero.
    pub tile_size: PixelSize,
    pub infinite: bool,
    pub hex_side: i32,
    pub stagger_axis: StaggerAxis,
    pub stagger_index: StaggerIndex,
    pub skew: PixelDelta,
}

/// The dimensions of a staggered or hexagonal cell.
#[derive(Clone, Copy)]
struct HexMetrics {
    /// The slanted part of the outline, along each axis.
    slant: WorldSize,
    /// The slant plus the straight side.
    pitch: WorldSize,
}

fn floor_to_cell(x: f64, y: f64) -> CellPos {
    let limit = f64::from(limits::MAX_CELL_COORDINATE) * 2.0;
    let floor = |value: f64| value.floor().clamp(-limit, limit) as i32;
    point2(floor(x), floor(y))
}

impl Grid {
    pub fn orthogonal(size: CellSize, tile_size: PixelSize) -> Self {
        Self { size, tile_size, ..Self::default() }
    }

    pub fn is_staggered(&self) -> bool {
        matches!(self.orientation, Orientation::Staggered | Orientation::Hexagonal)
    }

    pub fn world_tile_size(&self) -> WorldSize {
        self.tile_size.to_f64().cast_unit()
    }

    fn hex_metrics(&self) -> HexMetrics {
        let side = if self.orientation == Orientation::Hexagonal { self.hex_side } else { 0 };
        let side = match self.stagger_axis {
            StaggerAxis::X => PixelSize::new(side, 0),
            StaggerAxis::Y => PixelSize::new(0, side),
        };
        let slant = (self.tile_size - side) / 2;
        let pitch = (slant + side).max(PixelSize::splat(1));
        HexMetrics { slant: slant.to_f64().cast_unit(), pitch: pitch.to_f64().cast_unit() }
    }

    /// Whether row or column `index` of a staggered map is offset by half a cell.
    pub fn is_shifted(&self, index: i32) -> bool {
        (index & 1 == 1) == (self.stagger_index == StaggerIndex::Odd)
    }

    /// The transform from object space to world space.
    pub fn projection(&self) -> Transform2D<f64, ObjectSpace, WorldSpace> {
        let tile_size = self.world_tile_size();
        match self.orientation {
            Orientation::Isometric => {
                let x_scale = tile_size.width / tile_size.height / 2.0;
                let origin = (f64::from(self.size.height) * tile_size.width / 2.0).floor();
                Transform2D::new(x_scale, 0.5, -x_scale, 0.5, origin, 0.0)
            }
            Orientation::Oblique => {
                let skew = self.skew.to_f64();
                Transform2D::new(1.0, skew.y / tile_size.width, skew.x / tile_size.height, 1.0, 0.0, 0.0)
            }
            _ => Transform2D::identity(),
        }
    }

    pub fn to_world(&self, position: ObjectPos) -> WorldPos {
        let projection = self.projection();
        if self.orientation != Orientation::Isometric {
            return projection.transform_point(position);
        }
        // Converts through cell coordinates, so that a position exactly between two pixels rounds as it does in Tiled.
        let (tile_size, cells) = (self.world_tile_size(), position / self.world_tile_size().height);
        point2(
            (cells.x - cells.y) * tile_size.width / 2.0 + projection.m31,
            (cells.x + cells.y) * tile_size.height / 2.0,
        )
    }

    pub fn to_object(&self, position: WorldPos) -> ObjectPos {
        self.projection().inverse().map_or(position.cast_unit(), |inverse| inverse.transform_point(position))
    }

    /// The size of one cell in object space.
    pub fn object_cell_size(&self) -> super::ObjectSize {
        let tile_size = self.world_tile_size().cast_unit();
        if self.orientation == Orientation::Isometric { euclid::Size2D::splat(tile_size.height) } else { tile_size }
    }

    /// The top corner of a cell, on a grid that is not staggered.
    pub fn cell_corner(&self, cell: CellPos) -> WorldPos {
        let step = self.object_cell_size();
        self.to_world(point2(f64::from(cell.x) * step.width, f64::from(cell.y) * step.height))
    }

    /// The bottom left of the box in which a cell's tile is drawn.
    pub fn cell_anchor(&self, cell: CellPos) -> WorldPos {
        let (tile_size, x, y) = (self.world_tile_size(), f64::from(cell.x), f64::from(cell.y));
        match self.orientation {
            Orientation::Orthogonal => point2(x * tile_size.width, (y + 1.0) * tile_size.height),
            Orientation::Oblique => {
                let skew = self.skew.to_f64();
                point2(x * tile_size.width + (y + 1.0) * skew.x, (y + 1.0) * tile_size.height + x * skew.y)
            }
            Orientation::Isometric => {
                // Odd sizes round as in Tiled.
                let left = ((x - y - 1.0) * tile_size.width / 2.0).floor();
                let bottom = ((x + y + 2.0) * tile_size.height / 2.0).floor() + f64::from(self.tile_size.height & 1);
                point2(self.projection().m31 + left, bottom)
            }
            Orientation::Staggered | Orientation::Hexagonal => {
                let HexMetrics { slant, pitch } = self.hex_metrics();
                let shift = |index| f64::from(u8::from(self.is_shifted(index)));
                let top_left: WorldPos = match self.stagger_axis {
                    StaggerAxis::X => point2(x * pitch.width, (2.0 * y + shift(cell.x)) * pitch.height),
                    StaggerAxis::Y => point2((2.0 * x + shift(cell.y)) * pitch.width, y * pitch.height),
                };
                top_left + vec2(0.0, pitch.height + slant.height)
            }
        }
    }

    /// The corners of a cell, clockwise.
    pub fn cell_outline(&self, cell: CellPos) -> Vec<WorldPos> {
        if !self.is_staggered() {
            return self.rect_outline(cells_spanning(cell, cell)).to_vec();
        }
        let HexMetrics { slant, pitch } = self.hex_metrics();
        let size = slant + pitch;
        let top_left = self.cell_anchor(cell) - vec2(0.0, size.height);
        let mut corners: Vec<WorldPos> = [
            (slant.width, 0.0),
            (pitch.width, 0.0),
            (size.width, slant.height),
            (size.width, pitch.height),
            (pitch.width, size.height),
            (slant.width, size.height),
            (0.0, pitch.height),
            (0.0, slant.height),
        ]
        .map(|(x, y)| top_left + vec2(x, y))
        .into();
        corners.dedup();
        corners
    }

    /// The corners of a block of cells. On a staggered grid, those of its bounding box.
    pub fn rect_outline(&self, cells: CellRect) -> [WorldPos; 4] {
        if self.is_staggered() {
            return corners(self.rect_bounds(cells));
        }
        corners(cells).map(|cell| self.cell_corner(cell))
    }

    pub fn cell_center(&self, cell: CellPos) -> WorldPos {
        if self.is_staggered() {
            let HexMetrics { slant, pitch } = self.hex_metrics();
            return self.cell_anchor(cell) + vec2(slant.width + pitch.width, -slant.height - pitch.height) / 2.0;
        }
        self.cell_corner(cell).lerp(self.cell_corner(cell + CellDelta::one()), 0.5)
    }

    /// The cell whose outline contains `position`.
    pub fn cell_at(&self, position: WorldPos) -> CellPos {
        if !self.is_staggered() {
            let (position, step) = (self.to_object(position), self.object_cell_size());
            return floor_to_cell(position.x / step.width, position.y / step.height);
        }
        let HexMetrics { slant, pitch } = self.hex_metrics();
        let estimate = match self.stagger_axis {
            StaggerAxis::X => floor_to_cell(position.x / pitch.width, position.y / pitch.height / 2.0),
            StaggerAxis::Y => floor_to_cell(position.x / pitch.width / 2.0, position.y / pitch.height),
        };
        let (half, flat) = ((slant + pitch) / 2.0, (pitch - slant) / 2.0);
        // The signed distance of `position` from the outline, in an arbitrary but consistent unit. Negative inside.
        let signed_distance = |cell: &CellPos| {
            let distance = (position - self.cell_center(*cell)).abs();
            let slant_distance =
                (distance.x - flat.width) / slant.width.max(1e-9) + (distance.y - flat.height) / slant.height.max(1e-9);
            (slant_distance - 1.0).max(distance.x / half.width - 1.0).max(distance.y / half.height - 1.0)
        };
        let candidates = positions(cells_spanning(estimate - CellDelta::one(), estimate));
        candidates.min_by(|a, b| signed_distance(a).total_cmp(&signed_distance(b))).unwrap_or(estimate)
    }

    /// A faster `cell_at` that treats staggered cells as rectangles, so it may return a neighbor.
    pub fn approximate_cell_at(&self, position: WorldPos) -> CellPos {
        if !self.is_staggered() {
            return self.cell_at(position);
        }
        let HexMetrics { slant, pitch } = self.hex_metrics();
        let lines = floor_to_cell(
            (position.x - slant.width / 2.0) / pitch.width,
            (position.y - slant.height / 2.0) / pitch.height,
        );
        let unstagger =
            |coordinate: f64, pitch: f64, line: i32| (coordinate / pitch - f64::from(self.is_shifted(line))) / 2.0;
        match self.stagger_axis {
            StaggerAxis::X => floor_to_cell(lines.x.into(), unstagger(position.y, pitch.height, lines.x)),
            StaggerAxis::Y => floor_to_cell(unstagger(position.x, pitch.width, lines.y), lines.y.into()),
        }
    }

    /// The bounding box of a block of cells.
    pub fn rect_bounds(&self, cells: CellRect) -> WorldRect {
        if !self.is_staggered() {
            return WorldRect::from_points(self.rect_outline(cells));
        }
        let HexMetrics { slant, pitch } = self.hex_metrics();
        let (min, size) = (cells.min.to_f64(), cells.size().to_f64());
        let overhang = |count: f64, half_cell: f64| if count > 1.0 { half_cell } else { 0.0 };
        let (corner, size) = match self.stagger_axis {
            StaggerAxis::X => (
                point2(min.x * pitch.width, min.y * 2.0 * pitch.height),
                (
                    size.width * pitch.width + slant.width,
                    size.height * 2.0 * pitch.height + overhang(size.width, pitch.height),
                ),
            ),
            StaggerAxis::Y => (
                point2(min.x * 2.0 * pitch.width, min.y * pitch.height),
                (
                    size.width * 2.0 * pitch.width + overhang(size.height, pitch.width),
                    size.height * pitch.height + slant.height,
                ),
            ),
        };
        let single_line_offset = match self.stagger_axis {
            StaggerAxis::X if cells.width() == 1 && self.is_shifted(cells.min.x) => vec2(0.0, pitch.height),
            StaggerAxis::Y if cells.height() == 1 && self.is_shifted(cells.min.y) => vec2(pitch.width, 0.0),
            _ => vec2(0.0, 0.0),
        };
        WorldRect::from_origin_and_size(corner + single_line_offset, size.into())
    }

    /// A block that contains every cell that intersects `area`.
    pub fn cells_intersecting(&self, area: WorldRect) -> CellRect {
        let corner_cells = CellRect::from_points(corners(area).map(|corner| self.cell_at(corner)));
        let margin = i32::from(self.orientation != Orientation::Orthogonal);
        cells_spanning(corner_cells.min, corner_cells.max).inflate(margin, margin)
    }

    /// The cells that share an edge with `cell`.
    pub fn neighbors(&self, cell: CellPos) -> impl Iterator<Item = CellPos> + use<> {
        let mut steps: [Option<CellDelta>; 6] = [None; 6];
        if self.is_staggered() {
            let staggers_rows = self.stagger_axis == StaggerAxis::Y;
            let first_offset = i32::from(self.is_shifted(if staggers_rows { cell.y } else { cell.x })) - 1;
            let offsets =
                [(first_offset, -1), (first_offset + 1, -1), (first_offset, 1), (first_offset + 1, 1), (-1, 0), (1, 0)];
            let count = if self.orientation == Orientation::Hexagonal { 6 } else { 4 };
            for (step, (along, across)) in steps.iter_mut().zip(offsets).take(count) {
                *step = Some(if staggers_rows { vec2(along, across) } else { vec2(across, along) });
            }
        } else {
            steps[..4].copy_from_slice(&[vec2(-1, 0), vec2(1, 0), vec2(0, -1), vec2(0, 1)].map(Some));
        }
        steps.into_iter().flatten().map(move |step| cell + step)
    }
}

/// Clockwise from the top left.
pub fn corners<T: Copy, Space>(rect: euclid::Box2D<T, Space>) -> [euclid::Point2D<T, Space>; 4] {
    [rect.min, point2(rect.max.x, rect.min.y), rect.max, point2(rect.min.x, rect.max.y)]
}
