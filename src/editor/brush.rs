//! The stamp and options that the tile tools paint with.

use std::{hash::BuildHasher, sync::Arc};

use super::rules::TerrainBrush;
use crate::{
    edit::{
        Region, Stamp,
        paint::{self, Target},
    },
    model::{CellPos, CellRect, CellSize, Flips, Map, TileRef},
};

/// The largest number of cells that a preview can repaint on every frame.
pub(super) const MAX_PREVIEW_CELLS: u64 = 150_000;

/// How a new tile selection combines with the existing one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::VariantArray)]
pub enum SelectMode {
    #[default]
    Replace,
    Add,
    Subtract,
    Intersect,
}

pub struct Brush {
    pub stamp: Arc<Stamp>,
    /// Alternative stamps. Each painted position uses `stamp` or one of these, chosen at random.
    pub variations: Vec<Arc<Stamp>>,
    /// Each cell gets a random tile of the stamp.
    pub random: bool,
    /// The random seed, constant until the next stroke so that a preview equals its result.
    pub seed: u64,
    /// The diameter in cells, for the eraser and for a single-tile stamp.
    pub size: i32,
    pub round: bool,
    /// Painting is repeated across the middle of the map.
    pub mirror_horizontally: bool,
    pub mirror_vertically: bool,
    /// The shape fill draws ellipses.
    pub ellipse: bool,
    pub select_mode: SelectMode,
    /// Dragging a tile selection also moves the objects inside it.
    pub moves_objects: bool,
    pub terrain: TerrainBrush,
}

impl Default for Brush {
    fn default() -> Self {
        Self {
            stamp: Arc::default(),
            variations: Vec::new(),
            random: false,
            seed: fastrand::u64(..),
            size: 1,
            round: false,
            mirror_horizontally: false,
            mirror_vertically: false,
            ellipse: false,
            select_mode: SelectMode::default(),
            moves_objects: true,
            terrain: TerrainBrush::default(),
        }
    }
}

/// One of the copies that mirrored painting makes.
#[derive(Clone, Copy)]
struct Reflection {
    horizontal: bool,
    vertical: bool,
    /// Twice the position of the mirror.
    span: CellSize,
}

impl Reflection {
    fn reflect_rect(self, rect: CellRect) -> CellRect {
        let corner = CellPos::new(
            if self.horizontal { self.span.width - rect.max.x } else { rect.min.x },
            if self.vertical { self.span.height - rect.max.y } else { rect.min.y },
        );
        CellRect::from_origin_and_size(corner, rect.size())
    }

    fn reflect_region(self, region: &Region) -> Region {
        let runs = region
            .runs()
            .map(|(y, run)| self.reflect_rect(CellRect::new(CellPos::new(run.start, y), CellPos::new(run.end, y + 1))));
        runs.map(|run| (run.min.y, run.x_range())).collect()
    }

    fn reflect_stamp(self, map: &Map, stamp: &Stamp) -> Stamp {
        let axes = [(self.horizontal, Flips::HORIZONTAL), (self.vertical, Flips::VERTICAL)]
            .into_iter()
            .filter(|(is_mirrored, _)| *is_mirrored);
        axes.fold(stamp.clone(), |stamp, (_, axis)| stamp.flipped(&map.grid, axis))
    }
}

impl Brush {
    pub const MAX_SIZE: i32 = 64;

    /// Also ends terrain fill mode.
    pub fn set_stamp(&mut self, stamp: Stamp) {
        self.terrain.fill_mode = false;
        (self.stamp, self.variations) = (Arc::new(stamp), Vec::new());
    }

    pub fn transform_stamps(&mut self, change: impl Fn(&Stamp) -> Stamp) {
        self.variations.iter_mut().chain([&mut self.stamp]).for_each(|stamp| *stamp = Arc::new(change(stamp)));
    }

    /// The reason why the brush cannot paint, if any.
    pub fn unusable_reason(&self) -> Option<&'static str> {
        if self.terrain.fill_mode {
            return self.terrain.unusable_reason();
        }
        if self.stamp.is_empty() {
            return Some("Pick a tile in the Tilesets panel first, or right-drag on the map to copy some.");
        }
        let is_never_chosen = |tile: TileRef| tile.data().is_some_and(|tile| tile.probability <= 0.0);
        (self.random && self.stamp.tiles().all(is_never_chosen))
            .then_some("Random mode never chooses tiles whose probability is 0. Pick others, or switch it off.")
    }

    fn reflections(&self, map: &Map) -> Vec<Reflection> {
        let span = if map.grid.infinite { CellSize::zero() } else { map.grid.size };
        let combinations = [(true, true), (false, true), (true, false), (false, false)].into_iter();
        let enabled = combinations.filter(|(horizontal, vertical)| {
            (self.mirror_horizontally || !horizontal) && (self.mirror_vertically || !vertical)
        });
        enabled.map(|(horizontal, vertical)| Reflection { horizontal, vertical, span }).collect()
    }

    /// The cells that the brush's size and shape cover along a path.
    pub fn footprint(&self, path: &[CellPos]) -> Region {
        let block = CellRect::from_size(CellSize::splat(self.size)).translate(euclid::Vector2D::splat(-self.size / 2));
        let tip = if self.round { Region::ellipse(block) } else { Region::rect(block) };
        path.iter()
            .flat_map(|position| {
                tip.runs().map(move |(y, run)| (y + position.y, run.start + position.x..run.end + position.x))
            })
            .collect()
    }

    /// A larger fill is not previewed, so that hovering stays within a frame.
    pub fn max_preview_cells(&self) -> u64 {
        if self.terrain.fill_mode { 4_000 } else { MAX_PREVIEW_CELLS }
    }

    fn paints_cell_by_cell(&self) -> bool {
        self.random || self.terrain.fill_mode || (self.size > 1 && self.stamp.size == CellSize::splat(1))
    }

    /// The cells under the brush at `position`.
    pub fn outline(&self, position: CellPos) -> Region {
        match self.paints_cell_by_cell() || self.stamp.size.is_empty() {
            true => self.footprint(&[position]),
            false => {
                Region::rect(CellRect::from_origin_and_size(self.stamp.corner_for_center(position), self.stamp.size))
            }
        }
    }

    /// Paints at each cell of a path.
    pub fn paint_path(&self, map: &mut Map, target: Target, path: &[CellPos]) {
        if self.paints_cell_by_cell() {
            return self.fill(map, target, &self.footprint(path));
        }
        let variation = |position: &CellPos| {
            fastrand::Rng::with_seed(rustc_hash::FxBuildHasher.hash_one((self.seed, position)))
                .usize(..=self.variations.len())
        };
        for segment in path.chunk_by(|a, b| variation(a) == variation(b)) {
            let stamp = self.variations.get(variation(&segment[0])).unwrap_or(&self.stamp);
            for reflection in self.reflections(map) {
                let corner = |position: &CellPos| {
                    reflection
                        .reflect_rect(CellRect::from_origin_and_size(stamp.corner_for_center(*position), stamp.size))
                        .min
                };
                paint::stamp(
                    map,
                    target,
                    &reflection.reflect_stamp(map, stamp),
                    &segment.iter().map(corner).collect::<Vec<_>>(),
                );
            }
        }
    }

    pub fn fill(&self, map: &mut Map, target: Target, region: &Region) {
        if self.terrain.fill_mode {
            let copies = self.reflections(map).into_iter().map(|reflection| reflection.reflect_region(region));
            return self.terrain.fill(
                map,
                target,
                &copies.fold(Region::default(), |union, copy| union.union(&copy)),
                self.seed,
            );
        }
        for reflection in self.reflections(map) {
            let (stamp, region) = (reflection.reflect_stamp(map, &self.stamp), reflection.reflect_region(region));
            if self.random {
                paint::scatter(map, target, &stamp, &region, self.seed)
            } else {
                paint::fill(map, target, &stamp, &region)
            }
        }
    }

    pub fn erase(&self, map: &mut Map, target: Target, region: &Region) {
        self.reflections(map)
            .into_iter()
            .for_each(|reflection| paint::erase(map, target, &reflection.reflect_region(region)));
    }
}
