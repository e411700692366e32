//! Merges the values that only a map has into its rules.

use std::{collections::BTreeMap, sync::Arc};

use super::{Mismatch, MismatchKind, SharedValues, ValueDefinition};
use crate::{
    edit::rules::RuleMap,
    model::{Map, TileId, TileRef, TilesetKey},
};

/// How to resolve a value whose tile is used by rules and has a different value elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resolution {
    /// The rules for the tile are those of the other value.
    MoveToFreeTile,
    /// The rules for the tile are those of this value.
    KeepTile,
}

#[derive(Debug, thiserror::Error)]
pub enum MergeError {
    #[error("{0}, and it has no resolution")]
    Unresolved(Box<Mismatch>),
    #[error("the tileset has no free tile for the value {0:?}")]
    NoFreeTile(String),
}

pub struct MergedValue {
    old_tile: TileId,
    pub tile: TileId,
    pub value: ValueDefinition,
}

pub struct Merge {
    tileset: TilesetKey,
    pub values: Vec<MergedValue>,
}

impl Merge {
    /// `is_disputed` tells whether another map has a different value on the tile of an unshared one.
    pub fn plan(
        shared: &SharedValues,
        map: &Map,
        rule_maps: &[Arc<RuleMap>],
        resolutions: &BTreeMap<TileId, Resolution>,
        is_disputed: impl Fn(&Mismatch) -> bool,
    ) -> Result<Self, MergeError> {
        let (tiles_in_rules, mut free_tiles) =
            (shared.tiles_in_rules(map, rule_maps), shared.free_tiles(map, rule_maps));
        let pending: Vec<_> = shared.mismatches().into_iter().filter(Mismatch::is_pending).collect();
        let find_elsewhere = |mismatch: &Mismatch| {
            let mut others = shared.definitions.iter().filter(|(tile, _)| **tile != mismatch.tile);
            others.find(|(_, value)| value.is_same_value(&mismatch.value)).map(|(tile, value)| (*tile, value.clone()))
        };
        let mut merge_value = |mismatch: &Mismatch| {
            let Mismatch { tile, value, kind } = mismatch;
            let has_rules = tiles_in_rules.contains(tile);
            let is_destination = pending.iter().filter_map(find_elsewhere).any(|(destination, _)| destination == *tile);
            let user_resolution =
                || resolutions.get(tile).copied().ok_or_else(|| MergeError::Unresolved(mismatch.clone().into()));
            let resolution = match (kind, find_elsewhere(mismatch)) {
                (MismatchKind::RenamedLocally(_) | MismatchKind::Outdated(_), _) => Resolution::KeepTile,
                (_, Some(existing)) => return Ok(existing),
                (MismatchKind::Conflict(_), _) if has_rules && !is_destination => user_resolution()?,
                (MismatchKind::Conflict(_), _) => Resolution::MoveToFreeTile,
                (MismatchKind::Unshared, _) if has_rules && is_disputed(mismatch) => user_resolution()?,
                (MismatchKind::Unshared, _) => Resolution::KeepTile,
            };
            Ok(match (resolution, shared.definition(*tile)) {
                (Resolution::KeepTile, Some(existing)) => (*tile, existing.with_name(&value.name)),
                (Resolution::KeepTile, None) => (*tile, value.clone()),
                (Resolution::MoveToFreeTile, _) => {
                    (free_tiles.next().ok_or_else(|| MergeError::NoFreeTile(value.name.clone()))?, value.clone())
                }
            })
        };
        let values = pending.iter().map(|mismatch| {
            merge_value(mismatch).map(|(tile, value)| MergedValue { old_tile: mismatch.tile, tile, value })
        });
        Ok(Self { tileset: shared.local.key, values: values.collect::<Result<_, _>>()? })
    }

    /// Moves each value to its tile, together with its cells, objects and tile properties.
    pub fn apply(&self, map: &mut Map) {
        let moved = || self.values.iter().filter(|merged| merged.tile != merged.old_tile);
        if let Some(max_tile_id) = moved().map(|merged| merged.tile).max() {
            map.reserve_gids(self.tileset, TileId(0)..=max_tile_id);
            let map_tilesets = map.tilesets.clone();
            map.replace_cells(|cell| {
                let tile = TileRef::find(&map_tilesets, cell).filter(|tile| tile.map_tileset.key == self.tileset);
                let renumbered = tile.and_then(|tile| {
                    Some(tile.map_tileset.cell(moved().find(|merged| merged.old_tile == tile.id)?.tile, tile.flips))
                });
                renumbered.unwrap_or(cell)
            });
        }
        let Some(local) = map.tileset_mut(self.tileset) else { return };
        let tileset = Arc::make_mut(&mut local.tileset);
        let tiles: Vec<_> =
            moved().filter_map(|merged| Some((merged.tile, tileset.tiles.remove(&merged.old_tile)?))).collect();
        tileset.tiles.extend(tiles);
        for merged in &self.values {
            merged.value.write(tileset, merged.tile);
        }
    }
}
