//! Infers terrain labels from pixels, given one reference tile for each terrain.
//!
//! Each terrain is modeled as a color density. The pixels near a corner or edge vote for the most likely terrain, and a
//! tile with a corner or edge that matches no terrain is left unlabeled.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Terrain, WangIndex, pattern::build_pattern, wang_sets};
use crate::{
    images::{ImageStore, Pixel},
    model::{PixelPos, TileId, Tileset, WangId, WangKind, WangSet},
};

/// Tiles are sampled on a square of this side, whatever their size.
const SAMPLE_SIDE: usize = 16;
/// The distance, in 8-bit steps, within which two colors count as similar.
const COLOR_SPREAD: f64 = 12.0;
/// The density below which a color is more likely an outlier than a terrain.
const OUTLIER_DENSITY: f64 = 1e-4;
/// The radius around a corner or edge within which pixels vote, as a fraction of the tile.
const VOTE_SPREAD: f64 = 0.13;
/// The minimum fraction of the votes at a corner or edge that must go to some terrain.
const MIN_MATCH_FRACTION: f64 = 0.3;

type Samples = Vec<Pixel>;

fn sample_points() -> impl Iterator<Item = (f64, f64)> {
    let fraction = |index: usize| (index as f64 + 0.5) / SAMPLE_SIDE as f64;
    (0..SAMPLE_SIDE * SAMPLE_SIDE).map(move |index| (fraction(index % SAMPLE_SIDE), fraction(index / SAMPLE_SIDE)))
}

fn sample_tile(tileset: &Tileset, tile: TileId, images: &ImageStore) -> Option<Samples> {
    let (image, rect) = tileset.tile_image(tile).filter(|(_, rect)| !rect.is_empty())?;
    let (bitmap, label_transform) = (images.get(image).ok()?, wang_sets::compute_label_transform(tileset, rect.size()));
    let pixel = |point: (f64, f64)| {
        let position = label_transform.transform_point(point.into());
        let position = PixelPos::new(
            (position.x as i32).clamp(0, rect.width() - 1),
            (position.y as i32).clamp(0, rect.height() - 1),
        );
        bitmap.get(rect.min + position.to_vector())
    };
    Some(sample_points().map(pixel).collect())
}

struct ColorModel {
    terrain: Terrain,
    /// Each color with its relative frequency.
    colors: Vec<(Pixel, f64)>,
}

impl ColorModel {
    fn new(terrain: Terrain, pixels: &[Pixel]) -> Self {
        let mut frequencies: FxHashMap<Pixel, f64> = FxHashMap::default();
        pixels.iter().for_each(|pixel| *frequencies.entry(*pixel).or_default() += 1.0 / pixels.len() as f64);
        Self { terrain, colors: frequencies.into_iter().collect() }
    }

    fn density(&self, pixel: Pixel) -> f64 {
        let kernel = |other: Pixel| {
            let squared_distance: f64 =
                pixel.0.iter().zip(other.0).map(|(a, b)| f64::from(a.abs_diff(b)).powi(2)).sum();
            // A heavy-tailed kernel, so that the shaded border of a terrain is still classified as that terrain.
            (1.0 + squared_distance / (4.0 * COLOR_SPREAD * COLOR_SPREAD)).powi(-4)
        };
        self.colors.iter().map(|(color, probability)| probability * kernel(*color)).sum()
    }
}

/// `is_masked` is true where even a reference tile is transparent, as outside an isometric diamond.
fn classify(samples: &Samples, models: &[ColorModel], is_masked: &[bool], kind: WangKind) -> Option<WangId> {
    let mut probabilities: FxHashMap<Pixel, Vec<f64>> = FxHashMap::default();
    for pixel in samples {
        probabilities.entry(*pixel).or_insert_with(|| {
            let densities: Vec<f64> = models.iter().map(|model| model.density(*pixel)).collect();
            let total = densities.iter().sum::<f64>() + OUTLIER_DENSITY;
            densities.iter().map(|density| density / total).collect()
        });
    }
    let mut is_recognized = true;
    let pattern = build_pattern(kind, |wang_index: WangIndex| {
        let (index_x, index_y) = wang_index.position();
        let (mut votes, mut total) = (vec![0.0; models.len()], 0.0);
        let unmasked_samples = sample_points()
            .zip(samples)
            .zip(is_masked)
            .filter(|((_, pixel), masked)| !**masked || pixel.alpha() == u8::MAX);
        for (((x, y), pixel), _) in unmasked_samples {
            let weight = (-((x - index_x).hypot(y - index_y) / VOTE_SPREAD).powi(2)).exp();
            total += weight;
            votes.iter_mut().zip(&probabilities[pixel]).for_each(|(vote, probability)| *vote += weight * probability);
        }
        is_recognized &= votes.iter().sum::<f64>() >= MIN_MATCH_FRACTION * total;
        let winner = models.iter().zip(votes).max_by(|(_, a), (_, b)| a.total_cmp(b));
        winner.map_or(Terrain::NONE, |(model, _)| model.terrain)
    });
    (is_recognized && pattern != WangId::default()).then_some(pattern)
}

/// Returns patterns for those of `tiles` that match the set's terrains. Each terrain's `tile` is its reference tile,
/// and transparent pixels are `Terrain::NONE`.
pub fn propose_patterns(
    tileset: &Tileset,
    set: &WangSet,
    tiles: &[TileId],
    images: &ImageStore,
) -> BTreeMap<TileId, WangId> {
    let numbered = set.colors.iter().zip(1..=u8::MAX);
    let reference_samples: Vec<_> = numbered
        .filter_map(|(color, number)| Some((Terrain(number), sample_tile(tileset, color.tile?, images)?)))
        .collect();
    let is_masked: Vec<bool> = (0..SAMPLE_SIDE * SAMPLE_SIDE)
        .map(|index| reference_samples.iter().any(|(_, pixels)| pixels[index].alpha() == 0))
        .collect();
    let models = reference_samples.into_iter().map(|(terrain, mut pixels)| {
        pixels.retain(|pixel| pixel.alpha() > 0);
        ColorModel::new(terrain, &pixels)
    });
    let models: Vec<ColorModel> = models.chain([ColorModel::new(Terrain::NONE, &[Pixel::TRANSPARENT])]).collect();
    let classify_tile =
        |tile: &TileId| Some((*tile, classify(&sample_tile(tileset, *tile, images)?, &models, &is_masked, set.kind)?));
    tiles.par_iter().filter_map(classify_tile).collect()
}
