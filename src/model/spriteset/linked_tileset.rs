//! A tileset that is synchronized with a spriteset. A spriteset numbers its sprites by index, so deleting one renumbers
//! the rest, but maps need stable ids.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::model::{Animation, FileRef, Gid, Sprite, Spriteset, Tile, TileId, Tileset, Value};

const SOURCE_PROPERTY: &str = "ss.source";
/// Above every id ever allocated, so that a deleted sprite's id is not reused.
const NEXT_ID_PROPERTY: &str = "ss.next_id";

/// An item and its index in its list.
type Indexed<'a, T> = (usize, &'a T);
type MatchPredicate<'t, T> = &'t dyn Fn(Indexed<T>, Indexed<T>) -> bool;

/// For each item of `new`, the index of its match in `old`. Each predicate applies to the items that the previous ones
/// left unmatched.
fn match_items<T>(old: &[&T], new: &[&T], predicates: &[MatchPredicate<T>]) -> Vec<Option<usize>> {
    let (mut unmatched, mut matches): (Vec<usize>, _) = ((0..old.len()).collect(), vec![None; new.len()]);
    for predicate in predicates {
        for (index, matched_index) in
            matches.iter_mut().enumerate().filter(|(_, matched_index)| matched_index.is_none())
        {
            let position =
                unmatched.iter().position(|old_index| predicate((*old_index, old[*old_index]), (index, new[index])));
            *matched_index = position.map(|position| unmatched.remove(position));
        }
    }
    matches
}

/// The first `current_count` of `old` exist, and the rest were deleted earlier.
fn match_sprites(old: &[&Sprite], current_count: usize, new: &[&Sprite]) -> Vec<Option<usize>> {
    match_items(
        old,
        new,
        &[
            &|(_, a), (_, b)| a == b,
            &|(_, a), (_, b)| !a.label.is_empty() && a.label == b.label,
            &|(i, a), (_, b)| i < current_count && a.rect == b.rect,
            &|(i, a), (_, b)| {
                i < current_count && (a.rect.contains(b.rect.center()) || b.rect.contains(a.rect.center()))
            },
            &|(i, a), (j, b)| i < current_count && i == j && a.label == b.label && a.rect.size() == b.rect.size(),
        ],
    )
}

/// For each animation of `new`, the index of its match in `old`. Both must use the same sprite ids.
pub fn match_animations(old: &[Animation], new: &[Animation]) -> Vec<Option<usize>> {
    let has_same_steps = |a: &Animation, b: &Animation| a.sequences.values().eq(b.sequences.values());
    match_items(
        &Vec::from_iter(old),
        &Vec::from_iter(new),
        &[
            &|(_, a), (_, b)| a.label == b.label && has_same_steps(a, b),
            &|(_, a), (_, b)| !a.label.is_empty() && a.label == b.label,
            &|(_, a), (_, b)| has_same_steps(a, b),
            &|(i, a), (j, b)| i == j && (a.label == b.label || old.len() == new.len()),
        ],
    )
}

impl Tileset {
    /// An empty tileset that is linked to the spriteset in `file`. `sync_with_spriteset` fills it.
    pub fn from_spriteset_file(file: FileRef) -> Self {
        let name = file.path().file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let mut tileset = Self { name, ..Self::default() };
        tileset.properties.set(SOURCE_PROPERTY, Value::File(Box::new(file)));
        tileset
    }

    pub fn spriteset_file(&self) -> Option<&FileRef> {
        if let Value::File(file) = self.properties.value(SOURCE_PROPERTY)? { Some(file) } else { None }
    }

    /// Copies the sprites and animations of `source`. Existing ones keep their tile ids, and so do those restored from
    /// `removed`. Returns the tiles that are removed after this call.
    ///
    /// `previous_states` are states of `source` with the same ids. If this tileset was last synchronized with one of
    /// them, a sprite is matched by its value in that state, however it has changed since.
    pub fn sync_with_spriteset(
        &mut self,
        source: &Spriteset,
        previous_states: &[BTreeMap<TileId, Sprite>],
        removed: BTreeMap<TileId, Tile>,
    ) -> BTreeMap<TileId, Tile> {
        let mut removed = Self { tiles: removed, ..Self::default() };
        removed.tiles.retain(|id, _| !self.tiles.contains_key(id));
        let (old, deleted, mut new) =
            (Spriteset::from_tileset(self), Spriteset::from_tileset(&removed), source.clone());
        let stored_next_id = match self.properties.value(NEXT_ID_PROPERTY) {
            Some(Value::Int(id)) => (*id).clamp(0, Gid::MAX.0.into()) as u32,
            _ => 0,
        };
        let mut next_id = stored_next_id.max(self.id_span());
        let mut reuse_or_allocate_id = |existing_id: Option<TileId>| {
            next_id += u32::from(existing_id.is_none());
            existing_id.unwrap_or_else(|| TileId(next_id - 1))
        };

        let (old_ids, old_sprites): (Vec<TileId>, Vec<_>) = old.sprites.iter().chain(&deleted.sprites).unzip();
        let synced_sprites: FxHashSet<&Sprite> = old.sprites.values().collect();
        let synced_state = previous_states.iter().rfind(|state| FxHashSet::from_iter(state.values()) == synced_sprites);
        let sprites_at_sync =
            source.sprites.iter().map(|(id, sprite)| synced_state.and_then(|state| state.get(id)).unwrap_or(sprite));
        let matches = match_sprites(&old_sprites, old.sprites.len(), &Vec::from_iter(sprites_at_sync));
        let new_ids =
            matches.into_iter().map(|matched_index| reuse_or_allocate_id(matched_index.map(|index| old_ids[index])));
        let ids: BTreeMap<TileId, TileId> = source.sprites.keys().copied().zip(new_ids).collect();
        new.sprites = source.sprites.iter().map(|(id, sprite)| (ids[id], sprite.clone())).collect();
        for sequence in new.animations.iter_mut().flat_map(|animation| animation.sequences.values_mut()) {
            sequence.renumber_sprites(|id| ids.get(&id).copied().unwrap_or(id));
        }

        let sequences = removed.tiles.iter().filter_map(|(id, tile)| Some((*id, &tile.sequence.as_ref()?.sequence)));
        let mut deleted_sequences: Vec<_> = sequences.collect();
        let matches = match_animations(&old.animations, &new.animations);
        for (animation, matched_index) in new.animations.iter_mut().zip(matches) {
            let (old_ids, old_sequences): (Vec<TileId>, Vec<_>) =
                matched_index.iter().flat_map(|index| &old.animations[*index].sequences).unzip();
            let sequences = std::mem::take(&mut animation.sequences);
            let predicates: [MatchPredicate<_>; 2] = [&|(_, a), (_, b)| a == b, &|_, _| true];
            let matches = match_items(&old_sequences, &Vec::from_iter(sequences.values()), &predicates);
            for (matched_index, sequence) in matches.into_iter().zip(sequences.into_values()) {
                let take_deleted = || deleted_sequences.extract_if(.., |(_, deleted)| **deleted == sequence).next();
                let existing_id = matched_index.map(|index| old_ids[index]).or_else(|| Some({ take_deleted }()?.0));
                animation.sequences.insert(reuse_or_allocate_id(existing_id), sequence);
            }
        }
        self.tiles.append(&mut removed.tiles);
        let mut all_tiles = self.tiles.clone();
        new.write_to_tileset(self);
        self.properties.set(NEXT_ID_PROPERTY, Value::Int(next_id.into()));
        all_tiles.retain(|id, _| !self.tiles.contains_key(id));
        all_tiles
    }
}
