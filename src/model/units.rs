//! Coordinate spaces and units. Mixing two of them is a compile error.

use euclid::{Box2D, Point2D, Size2D, Vector2D};

/// Columns and rows of a map.
pub enum CellSpace {}
/// Where objects are stored. It equals `WorldSpace` except on isometric and oblique maps.
pub enum ObjectSpace {}
/// Pixels of the map as drawn at 100%.
pub enum WorldSpace {}
/// Pixels of an image.
pub enum ImageSpace {}

pub type CellPos = Point2D<i32, CellSpace>;
pub type CellDelta = Vector2D<i32, CellSpace>;
pub type CellSize = Size2D<i32, CellSpace>;
/// `max` is exclusive.
pub type CellRect = Box2D<i32, CellSpace>;

pub type ObjectPos = Point2D<f64, ObjectSpace>;
pub type ObjectDelta = Vector2D<f64, ObjectSpace>;
pub type ObjectSize = Size2D<f64, ObjectSpace>;

pub type WorldPos = Point2D<f64, WorldSpace>;
pub type WorldDelta = Vector2D<f64, WorldSpace>;
pub type WorldSize = Size2D<f64, WorldSpace>;
pub type WorldRect = Box2D<f64, WorldSpace>;
pub type WorldTransform = euclid::Transform2D<f64, WorldSpace, WorldSpace>;

pub type PixelPos = Point2D<i32, ImageSpace>;
pub type PixelDelta = Vector2D<i32, ImageSpace>;
pub type PixelSize = Size2D<i32, ImageSpace>;
/// `max` is exclusive.
pub type PixelRect = Box2D<i32, ImageSpace>;

/// A clockwise angle.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Degrees(pub f64);

impl Degrees {
    pub fn to_angle(self) -> euclid::Angle<f64> {
        euclid::Angle::degrees(self.0)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Millis(pub u64);

/// The smallest rectangle that contains both cells.
pub fn cells_spanning(a: CellPos, b: CellPos) -> CellRect {
    CellRect::new(a.min(b), a.max(b) + CellDelta::one())
}

/// The positions in `rect`, row by row.
pub fn positions(rect: CellRect) -> impl Iterator<Item = CellPos> {
    rect.y_range().flat_map(move |y| rect.x_range().map(move |x| CellPos::new(x, y)))
}
