//! The geometry of an object in world space, for drawing, hit testing and handles.

use std::f64::consts::{FRAC_PI_2, TAU};

use euclid::{Box2D, Transform2D, point2, vec2};

use super::{Alignment, Map, Object, ObjectSize, Orientation, Shape, WorldPos, WorldRect, WorldSpace, corners};

/// An object's local space: its position is the origin, and it is neither rotated nor projected.
pub enum LocalSpace {}
pub type LocalPos = euclid::Point2D<f64, LocalSpace>;
pub type LocalRect = Box2D<f64, LocalSpace>;

/// The side of the marker for a rectangle or ellipse of zero size.
const ZERO_SIZE_MARKER_SIDE: f64 = 20.0;
const ARC_STEPS: u32 = 16;

/// Excludes the offset of the object's layer.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub rect: LocalRect,
    pub to_world: Transform2D<f64, LocalSpace, WorldSpace>,
}

impl Alignment {
    /// The named point, as fractions of a box's width and height.
    fn to_fractions(self, orientation: Orientation) -> (f64, f64) {
        match self {
            Self::TopLeft => (0.0, 0.0),
            Self::Top => (0.5, 0.0),
            Self::TopRight => (1.0, 0.0),
            Self::Left => (0.0, 0.5),
            Self::Center => (0.5, 0.5),
            Self::Right => (1.0, 0.5),
            Self::Unspecified if orientation == Orientation::Isometric => (0.5, 1.0),
            Self::Unspecified | Self::BottomLeft => (0.0, 1.0),
            Self::Bottom => (0.5, 1.0),
            Self::BottomRight => (1.0, 1.0),
        }
    }
}

impl Placement {
    pub fn new(map: &Map, object: &Object) -> Self {
        let mut size = object.size();
        let is_unprojected = object.is_tile() || matches!(object.shape(), Shape::Text(_));
        let rect = if object.is_tile() {
            let tile = map.object_tile(object);
            if size.width == 0.0 || size.height == 0.0 {
                let tile_size =
                    tile.map(|tile| tile.map_tileset.tileset.tile_image_size(tile.id)).filter(|size| !size.is_empty());
                let tile_size = tile_size.unwrap_or(map.grid.tile_size).to_f64();
                let or_default = |side: f64, default_side: f64| if side == 0.0 { default_side } else { side };
                size =
                    ObjectSize::new(or_default(size.width, tile_size.width), or_default(size.height, tile_size.height));
            }
            let alignment = tile.map(|tile| tile.map_tileset.tileset.alignment).unwrap_or_default();
            let (x, y) = alignment.to_fractions(map.grid.orientation);
            LocalRect::from_origin_and_size(point2(-x * size.width, -y * size.height), size.cast_unit())
        } else {
            match object.shape() {
                Shape::Point => LocalRect::zero(),
                Shape::Polygon(points) | Shape::Polyline(points) => {
                    LocalRect::from_points(points.iter().map(|point| point.to_point().cast_unit()))
                }
                _ => LocalRect::from_points([LocalPos::zero(), size.to_vector().to_point().cast_unit()]),
            }
        };
        let projection = map.grid.projection();
        let mut to_world = if is_unprojected {
            Transform2D::identity()
        } else {
            Transform2D::new(projection.m11, projection.m12, projection.m21, projection.m22, 0.0, 0.0)
        };
        if object.rotation().0 != 0.0 {
            to_world = to_world.then_rotate(object.rotation().to_angle());
        }
        Self { rect, to_world: to_world.then_translate(map.grid.to_world(object.position).to_vector()) }
    }

    pub fn origin(&self) -> WorldPos {
        self.to_world.transform_point(LocalPos::zero())
    }

    pub fn corners(&self) -> [WorldPos; 4] {
        corners(self.rect).map(|corner| self.to_world.transform_point(corner))
    }

    pub fn bounds(&self) -> WorldRect {
        self.to_world.outer_transformed_box(&self.rect)
    }

    /// The outline of `object`. That of a point object is only its position.
    pub fn outline(&self, object: &Object) -> Outline {
        let is_zero_sized = self.rect.min == self.rect.max;
        let rect = if is_zero_sized {
            self.rect.inflate(ZERO_SIZE_MARKER_SIDE / 2.0, ZERO_SIZE_MARKER_SIDE / 2.0)
        } else {
            self.rect
        };
        let half_size = rect.size() / 2.0;
        let local_points: Vec<LocalPos> = match object.shape() {
            _ if object.is_tile() => corners(rect).into(),
            Shape::Rectangle | Shape::Text(_) => corners(rect).into(),
            Shape::Point => vec![LocalPos::zero()],
            Shape::Ellipse => build_rounded_rect(rect, half_size.width, half_size.height),
            Shape::Capsule => {
                build_rounded_rect(rect, half_size.width.min(half_size.height), half_size.width.min(half_size.height))
            }
            Shape::Polygon(points) | Shape::Polyline(points) => {
                points.iter().map(|point| point.to_point().cast_unit()).collect()
            }
        };
        let is_open = !object.is_tile() && matches!(object.shape(), Shape::Polyline(_) | Shape::Point);
        Outline {
            points: local_points.into_iter().map(|point| self.to_world.transform_point(point)).collect(),
            is_closed: !is_open,
        }
    }
}

/// A rectangle whose corners are quarters of an ellipse.
fn build_rounded_rect(rect: LocalRect, radius_x: f64, radius_y: f64) -> Vec<LocalPos> {
    let centers = corners(rect.inflate(-radius_x, -radius_y));
    let arcs = centers.into_iter().zip(0..).flat_map(|(center, quarter): (LocalPos, u32)| {
        (0..=ARC_STEPS).map(move |step| {
            let angle = TAU / 2.0 + FRAC_PI_2 * (f64::from(quarter) + f64::from(step) / f64::from(ARC_STEPS));
            center + vec2(angle.cos() * radius_x, angle.sin() * radius_y)
        })
    });
    arcs.collect()
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    pub points: Vec<WorldPos>,
    pub is_closed: bool,
}

impl Outline {
    pub fn segments(&self) -> impl Iterator<Item = (WorldPos, WorldPos)> {
        let count = self.points.len();
        let segment_count = if self.is_closed || count == 1 { count } else { count.saturating_sub(1) };
        (0..segment_count).map(move |index| (self.points[index], self.points[(index + 1) % count]))
    }

    /// By the even-odd rule. An open line contains nothing.
    pub fn contains(&self, point: WorldPos) -> bool {
        let crosses = |(a, b): &(WorldPos, WorldPos)| {
            (a.y > point.y) != (b.y > point.y) && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x)
        };
        self.is_closed && self.segments().filter(crosses).count() % 2 == 1
    }

    /// The nearest segment's index, and the nearest point on it.
    pub fn find_nearest_point(&self, point: WorldPos) -> Option<(usize, WorldPos)> {
        let projections = self.segments().map(|(a, b)| {
            let fraction = (point - a).dot(b - a) / (b - a).square_length().max(f64::MIN_POSITIVE);
            a.lerp(b, fraction.clamp(0.0, 1.0))
        });
        projections.enumerate().min_by(|(_, a), (_, b)| a.distance_to(point).total_cmp(&b.distance_to(point)))
    }

    /// Whether any part of the shape lies in `area`.
    pub fn intersects(&self, area: WorldRect) -> bool {
        let intersects_area = |(a, b): (WorldPos, WorldPos)| {
            let span = WorldRect::from_points([a, b]);
            let overlaps = span.min.x <= area.max.x
                && span.max.x >= area.min.x
                && span.min.y <= area.max.y
                && span.max.y >= area.min.y;
            let sides = corners(area).map(|corner| (b - a).cross(corner - a));
            overlaps && sides.iter().any(|side| *side >= 0.0) && sides.iter().any(|side| *side <= 0.0)
        };
        self.segments().any(intersects_area) || self.contains(area.center())
    }
}
