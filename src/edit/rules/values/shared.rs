//! Compares a map's copy of the values with those of its rules, which are the originals.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    definition::{ValueDefinition, is_renamed_locally, used_tile_ids},
    is_value_tileset,
};
use crate::{
    edit::{rules::RuleMap, tilesets},
    model::{Map, MapTileset, TileId, Tileset, TilesetKey},
};

#[derive(Clone, Debug, PartialEq)]
pub enum MismatchKind {
    /// The rules have renamed the value. `synchronize` applies the new name.
    Outdated(ValueDefinition),
    /// The map has renamed this value of the rules.
    RenamedLocally(ValueDefinition),
    /// The rules have this other value on the tile.
    Conflict(ValueDefinition),
    /// The rules have no value on the tile.
    Unshared,
}

/// A value of a map that its rules do not have on the same tile under the same name.
#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    pub tile: TileId,
    pub value: ValueDefinition,
    pub kind: MismatchKind,
}

impl Mismatch {
    /// Whether resolving it changes the rules or the map's cells, and so requires confirmation.
    pub fn is_pending(&self) -> bool {
        !matches!(self.kind, MismatchKind::Outdated(_))
    }
}

impl std::fmt::Display for Mismatch {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (name, tile) = (&self.value.name, self.tile.0);
        match &self.kind {
            MismatchKind::Outdated(shared) => {
                write!(f, "value {name:?} has been renamed to {:?} in the rules", shared.name)
            }
            MismatchKind::RenamedLocally(shared) => write!(f, "value {name:?} is named {:?} in the rules", shared.name),
            MismatchKind::Conflict(shared) => {
                write!(f, "value {name:?} is tile {tile}, which is {:?} in the rules", shared.name)
            }
            MismatchKind::Unshared => write!(f, "value {name:?} (tile {tile}) is not in the rules"),
        }
    }
}

/// The values that the rule maps of a map define for one of its tilesets.
pub struct SharedValues {
    /// The map's copy.
    pub local: MapTileset,
    pub(super) definitions: BTreeMap<TileId, ValueDefinition>,
}

/// Whether `rule_tileset`, of a rule map, is the original of the tileset `key` of `map`.
pub fn is_original_of(rule_tileset: &MapTileset, map: &Map, key: TilesetKey) -> bool {
    is_value_tileset(&rule_tileset.tileset)
        && tilesets::find_similar(map, rule_tileset).is_some_and(|local| local.key == key)
}

impl SharedValues {
    /// Returns one for each value tileset that both `map` and `rule_tilesets` have. Where rule maps conflict, the first
    /// takes precedence.
    pub fn find_all<'a>(map: &Map, rule_tilesets: impl Iterator<Item = &'a MapTileset>) -> Vec<Self> {
        let mut shared_values: Vec<Self> = Vec::new();
        for original in rule_tilesets.filter(|original| is_value_tileset(&original.tileset)) {
            let Some(local) = tilesets::find_similar(map, original).filter(|local| is_value_tileset(&local.tileset))
            else {
                continue;
            };
            let index =
                shared_values.iter().position(|shared| shared.local.key == local.key).unwrap_or(shared_values.len());
            if index == shared_values.len() {
                shared_values.push(Self { local: local.clone(), definitions: BTreeMap::new() });
            }
            for (id, value) in ValueDefinition::read_all(&original.tileset) {
                shared_values[index].definitions.entry(id).or_insert(value);
            }
        }
        shared_values
    }

    pub fn from_rule_maps(map: &Map, rule_maps: &[Arc<RuleMap>]) -> Vec<Self> {
        Self::find_all(map, rule_maps.iter().flat_map(|rules| rules.tilesets()))
    }

    /// Empty for an external tileset: that file, not the rules, is what its maps share.
    pub fn mismatches(&self) -> Vec<Mismatch> {
        let compare = |(tile, value): (TileId, ValueDefinition)| {
            let kind = match self.definitions.get(&tile).cloned() {
                None => MismatchKind::Unshared,
                Some(shared) if shared.name == value.name => return None,
                Some(shared) if !shared.is_same_value(&value) => MismatchKind::Conflict(shared),
                Some(shared) if is_renamed_locally(&self.local.tileset, tile) => MismatchKind::RenamedLocally(shared),
                Some(shared) => MismatchKind::Outdated(shared),
            };
            Some(Mismatch { tile, value, kind })
        };
        ValueDefinition::read_all(&self.local.tileset)
            .filter(|_| self.local.file.is_none())
            .filter_map(compare)
            .collect()
    }

    /// Copies the values that the rules have added or renamed into the map's tileset. Cells and pending mismatches are
    /// unchanged.
    pub fn synchronize(&self, map: &mut Map) {
        if self.local.file.is_some() {
            return;
        }
        let mut tileset = Arc::clone(&self.local.tileset);
        let mut pending: Vec<_> = self.mismatches().into_iter().filter(Mismatch::is_pending).collect();
        // An unused value whose addition to the rules has been undone.
        let is_reverted = |mismatch: &mut Mismatch| {
            mismatch.kind == MismatchKind::Unshared
                && mismatch.value.has_identity_property()
                && !is_renamed_locally(&self.local.tileset, mismatch.tile)
                && !used_tile_ids(map, self.local.key).contains(&mismatch.tile)
        };
        for reverted in pending.extract_if(.., is_reverted) {
            ValueDefinition::clear(Arc::make_mut(&mut tileset), reverted.tile);
        }
        for (&id, value) in &self.definitions {
            let local_value = ValueDefinition::read(&tileset, id);
            let is_pending = |mismatch: &Mismatch| {
                mismatch.tile == id || (local_value.is_none() && mismatch.value.is_same_value(value))
            };
            let is_current = local_value.as_ref() == Some(value) && !is_renamed_locally(&tileset, id);
            if !is_current && !pending.iter().any(is_pending) {
                value.write(Arc::make_mut(&mut tileset), id);
            }
        }
        if let Some(local) = map.tileset_mut(self.local.key) {
            local.tileset = tileset;
        }
    }

    /// The tiles that `rule_maps` test for or write.
    pub(super) fn tiles_in_rules(&self, map: &Map, rule_maps: &[Arc<RuleMap>]) -> Vec<TileId> {
        let in_rule_map = |rules: &RuleMap| {
            let originals = rules.tilesets().iter().filter(|original| is_original_of(original, map, self.local.key));
            let keys: Vec<_> = originals.map(|original| original.key).collect();
            rules
                .used_tiles()
                .filter(|tile| keys.contains(&tile.map_tileset.key))
                .map(|tile| tile.id)
                .collect::<Vec<_>>()
        };
        crate::edit::rules::compile::collect_distinct(rule_maps.iter().flat_map(|rules| in_rule_map(rules)))
    }

    /// The tiles that have no name and no use, in the map or in its rules.
    pub fn free_tiles(&self, map: &Map, rule_maps: &[Arc<RuleMap>]) -> impl Iterator<Item = TileId> {
        let used_ids = [used_tile_ids(map, self.local.key), self.tiles_in_rules(map, rule_maps)].concat();
        let is_named = |id: &TileId| {
            self.definitions.contains_key(id) || ValueDefinition::read(&self.local.tileset, *id).is_some()
        };
        (0..self.local.tileset.tile_count()).map(TileId).filter(move |id| !is_named(id) && !used_ids.contains(id))
    }

    /// For a tileset that no rule map has.
    pub fn without_rules(local: &MapTileset) -> Self {
        Self { local: local.clone(), definitions: BTreeMap::new() }
    }

    pub fn definition(&self, tile: TileId) -> Option<&ValueDefinition> {
        self.definitions.get(&tile)
    }
}

/// Writes `value` to a rule map's tileset, unless that has another value on the tile.
pub fn write_to_rules(tileset: &mut Tileset, tile: TileId, value: &ValueDefinition) {
    if ValueDefinition::read(tileset, tile).is_none_or(|existing| existing.is_same_value(value)) {
        value.write(tileset, tile);
    }
}
