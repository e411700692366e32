//! A terrain set, indexed by pattern for painting.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{
    Terrain, WangIndex,
    pattern::{self, PatternConstraint, build_pattern},
};
use crate::model::{CellPos, Flips, TileId, Tileset, Transformations, WangId, WangKind, WangSet};

/// The name that a standard layout gives the terrain surrounding its main terrain.
pub(super) const GROUND_NAME: &str = "Ground";

#[derive(Clone, Copy, Debug)]
pub(super) struct Variant {
    pub tile: TileId,
    pub flips: Flips,
    weight: f64,
}

#[derive(Debug)]
pub(super) struct PatternEntry {
    pub pattern: WangId,
    /// Empty for the empty pattern, unless the set has an isolated tile.
    variants: Vec<Variant>,
}

impl PatternEntry {
    pub fn weight(&self) -> f64 {
        self.variants.iter().map(|variant| variant.weight).sum()
    }

    pub fn choose_variant(&self, rng: &mut fastrand::Rng) -> Option<Variant> {
        choose_weighted(&self.variants, |variant| variant.weight, rng).map(|index| self.variants[index])
    }
}

/// Deterministic in `seed` and `cell`, so that a preview equals its result.
pub(super) fn create_cell_rng(seed: u64, cell: CellPos) -> fastrand::Rng {
    fastrand::Rng::with_seed(FxBuildHasher.hash_one((seed, cell)))
}

pub(super) fn choose_weighted<T>(items: &[T], weight: impl Fn(&T) -> f64, rng: &mut fastrand::Rng) -> Option<usize> {
    let mut remaining = rng.f64() * items.iter().map(&weight).sum::<f64>();
    items.iter().position(|item| {
        remaining -= weight(item);
        remaining < 0.0
    })
}

#[derive(Debug)]
pub struct PatternIndex {
    pub kind: WangKind,
    terrain_count: u8,
    tile_patterns: FxHashMap<TileId, WangId>,
    pub(super) entries: Vec<PatternEntry>,
    by_pattern: FxHashMap<WangId, usize>,
    /// Whether some tile is a transition to the empty terrain. If none is, an empty cell matches any tile.
    pub(super) has_empty_transitions: bool,
    /// The background terrain of the others, if it is unambiguous.
    pub(super) ground: Option<Terrain>,
    /// For each terrain, those that share a tile with it.
    adjacency: Vec<Vec<Terrain>>,
}

fn list_allowed_flips(allowed: Transformations) -> Vec<Flips> {
    let mut combinations = vec![Flips::NONE];
    if allowed.rotate {
        combinations =
            std::iter::successors(Some(Flips::NONE), |flips| Some(flips.rotate_clockwise())).take(4).collect();
    }
    for (is_allowed, flag) in
        [(allowed.flip_horizontally, Flips::HORIZONTAL), (allowed.flip_vertically, Flips::VERTICAL)]
    {
        let mirrored: Vec<_> = combinations
            .iter()
            .map(|flips| flips.toggle(flag))
            .filter(|flips| is_allowed && !combinations.contains(flips))
            .collect();
        combinations.extend(mirrored);
    }
    combinations
}

impl PatternIndex {
    pub fn new(tileset: &Tileset, set: &WangSet) -> Self {
        let terrain_count = u8::try_from(set.colors.len()).unwrap_or(u8::MAX);
        let mut pattern_index = Self {
            kind: set.kind,
            terrain_count,
            tile_patterns: FxHashMap::default(),
            entries: Vec::new(),
            by_pattern: FxHashMap::default(),
            has_empty_transitions: false,
            ground: None,
            adjacency: vec![Vec::new(); usize::from(terrain_count) + 1],
        };
        let flips = list_allowed_flips(tileset.transformations);
        for (&tile, &raw_pattern) in &set.tiles {
            let valid_terrain = |wang_index: WangIndex| {
                Some(wang_index.terrain_in(raw_pattern)).filter(|terrain| terrain.0 <= terrain_count)
            };
            let tile_pattern = build_pattern(set.kind, |wang_index| valid_terrain(wang_index).unwrap_or_default());
            if tile_pattern == WangId::default() && raw_pattern != tile_pattern {
                continue;
            }
            pattern_index.tile_patterns.insert(tile, tile_pattern);
            let terrains = WangIndex::for_kind(set.kind)
                .filter_map(|wang_index| set.colors.get(wang_index.terrain_in(tile_pattern).index()?));
            let tile_probability = tileset.tile(tile).map_or(1.0, |tile| tile.probability);
            let weight = terrains
                .map(|color| color.probability)
                .chain([tile_probability])
                .map(|factor| factor.max(0.0))
                .product();
            for &flips in flips.iter().filter(|_| weight > 0.0) {
                pattern_index.entry_mut(pattern::flip_pattern(tile_pattern, flips)).variants.push(Variant {
                    tile,
                    flips,
                    weight,
                });
            }
        }
        for entry in pattern_index.entries.iter_mut().filter(|_| tileset.transformations.prefer_untransformed) {
            if entry.variants.iter().any(|variant| variant.flips == Flips::NONE) {
                entry.variants.retain(|variant| variant.flips == Flips::NONE);
            }
        }
        for entry in &pattern_index.entries {
            let terrains = || WangIndex::for_kind(set.kind).map(|wang_index| wang_index.terrain_in(entry.pattern));
            for (terrain, other) in terrains().flat_map(|terrain| terrains().map(move |other| (terrain, other))) {
                let adjacent = &mut pattern_index.adjacency[usize::from(terrain.0)];
                adjacent.extend((terrain != other && !adjacent.contains(&other)).then_some(other));
            }
        }
        pattern_index.has_empty_transitions = !pattern_index.adjacency[0].is_empty();
        if pattern_index.has_empty_transitions {
            pattern_index.entry_mut(WangId::default());
        } else {
            let rank = |terrain: &Terrain| {
                let name = terrain.index().and_then(|index| set.colors.get(index)).map(|color| &*color.name);
                (pattern_index.adjacency[usize::from(terrain.0)].len(), name == Some(GROUND_NAME))
            };
            let mut terrains: Vec<_> = (1..=terrain_count).map(Terrain).collect();
            terrains.sort_by_key(rank);
            pattern_index.ground = match terrains[..] {
                [.., second_best, best] if rank(&second_best) < rank(&best) => Some(best),
                _ => None,
            };
        }
        pattern_index
    }

    fn entry_mut(&mut self, pattern: WangId) -> &mut PatternEntry {
        let index = *self.by_pattern.entry(pattern).or_insert_with(|| {
            self.entries.push(PatternEntry { pattern, variants: Vec::new() });
            self.entries.len() - 1
        });
        &mut self.entries[index]
    }

    pub(super) fn entry(&self, pattern: WangId) -> Option<&PatternEntry> {
        self.by_pattern.get(&pattern).map(|index| &self.entries[*index])
    }

    pub(super) fn matching_entries(&self, constraint: PatternConstraint) -> impl Iterator<Item = &PatternEntry> {
        self.entries.iter().filter(move |entry| constraint.matches(entry.pattern))
    }

    /// `None` for a tile that is not in the set.
    pub fn pattern_of(&self, tile: TileId, flips: Flips) -> Option<WangId> {
        self.tile_patterns.get(&tile).map(|tile_pattern| pattern::flip_pattern(*tile_pattern, flips))
    }

    pub(super) fn max_tile_id(&self) -> Option<TileId> {
        self.tile_patterns.keys().copied().max()
    }

    /// The number of transitions from `from` to each terrain; `None` for an unreachable one.
    pub(super) fn distances_from(&self, from: Terrain) -> Vec<Option<u32>> {
        let mut distances = vec![None; self.adjacency.len()];
        let mut queue = std::collections::VecDeque::from([(from, 0)]);
        while let Some((terrain, distance)) = queue.pop_front() {
            if let Some(slot @ None) = distances.get_mut(usize::from(terrain.0)) {
                *slot = Some(distance);
                queue.extend(self.adjacency[usize::from(terrain.0)].iter().map(|next| (*next, distance + 1)));
            }
        }
        distances
    }

    /// Whether it is one terrain drawn tile by tile, as walls, fences and 47-tile blobs are.
    pub fn is_connecting_set(&self) -> bool {
        self.terrain_count == 1 && self.kind != WangKind::Corner && self.is_blob_of(Terrain(1))
    }

    fn is_blob_of(&self, terrain: Terrain) -> bool {
        self.entries.iter().all(|entry| pattern::is_blob(entry.pattern, terrain))
    }

    /// The patterns that no tile has, even with the flips that the tileset allows. There can be billions.
    pub fn missing_patterns(&self) -> impl Iterator<Item = WangId> {
        let min_terrain = u8::from(!self.has_empty_transitions && self.terrain_count > 1);
        let terrain_choices = u64::from(self.terrain_count) + 1 - u64::from(min_terrain);
        let pattern_count = terrain_choices.saturating_pow(WangIndex::for_kind(self.kind).count() as u32);
        // A blob set is complete without the patterns that a blob cannot have.
        let may_be_blob = self.kind == WangKind::Mixed && terrain_choices == 2 && self.entries.len() > 2;
        let blob = (1..=self.terrain_count).map(Terrain).find(|terrain| may_be_blob && self.is_blob_of(*terrain));
        let patterns = (0..pattern_count).map(move |mut number| {
            build_pattern(self.kind, |_| {
                let digit = number % terrain_choices;
                number /= terrain_choices;
                Terrain(min_terrain + digit as u8)
            })
        });
        patterns.filter(move |pattern| {
            *pattern != WangId::default()
                && self.entry(*pattern).is_none()
                && blob.is_none_or(|terrain| pattern::is_blob(*pattern, terrain))
        })
    }
}
