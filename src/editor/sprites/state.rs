//! The sprite editor's selection and playback state, and the edits that depend on it.

use std::{sync::Arc, time::Duration};

use super::SpriteDrag;
use crate::{
    editor::{DocumentId, Editor, UndoMode},
    images::ImageStore,
    model::{
        Animation, Millis, PixelDelta, PixelRect, Pose, Sequence, SequenceStep, SliceGrid, Spriteset, Ticks, TileId,
        Tileset, slice_by_gaps, slice_by_grid,
    },
};

/// Ten frames a second, whatever the player's rate.
const DEFAULT_FRAME_DURATION: Millis = Millis(100);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slicing {
    Grid(SliceGrid),
    /// The minimum number of transparent pixels between two sprites.
    Gaps(i32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StepLocation {
    pub sequence: TileId,
    pub index: usize,
}

#[derive(Default)]
pub struct SpriteEditorState {
    pub animation_index: usize,
    pub selected_step: Option<StepLocation>,
    pub is_playing: bool,
    /// The time elapsed since the animation started.
    pub time: Duration,
    pub slicing: Option<Slicing>,
    pub drag: Option<SpriteDrag>,
    cached_spriteset: Option<(DocumentId, Arc<Tileset>, Arc<Spriteset>)>,
    cached_slices: Option<SliceCache>,
}

/// The result of `slicing` on the texture, valid for this `generation` of the image store.
struct SliceCache {
    slicing: Slicing,
    generation: u64,
    rects: Option<Vec<PixelRect>>,
}

impl SpriteEditorState {
    pub(super) fn synchronize(
        &mut self,
        document: DocumentId,
        tileset: Arc<Tileset>,
        images: &ImageStore,
    ) -> Arc<Spriteset> {
        match &self.cached_spriteset {
            Some((cached_document, source, spriteset))
                if *cached_document == document && Arc::ptr_eq(source, &tileset) =>
            {
                return Arc::clone(spriteset);
            }
            Some((cached_document, ..)) if *cached_document == document => {}
            _ => *self = Self::default(),
        }
        let mut spriteset = Spriteset::from_tileset(&tileset);
        if let Some(texture) = &mut spriteset.texture {
            texture.size = images.get(texture).map_or(texture.size, |bitmap| bitmap.size());
        }
        self.animation_index = self.animation_index.min(spriteset.animations.len().saturating_sub(1));
        self.selected_step = self.selected_step.filter(|location| self.step_at(&spriteset, *location).is_some());
        Arc::clone(&self.cached_spriteset.insert((document, tileset, Arc::new(spriteset))).2)
    }

    pub fn step_at(&self, spriteset: &Spriteset, location: StepLocation) -> Option<SequenceStep> {
        spriteset
            .animations
            .get(self.animation_index)?
            .sequences
            .get(&location.sequence)?
            .steps
            .get(location.index)
            .copied()
    }

    pub fn current_tick(&self, spriteset: &Spriteset) -> u64 {
        (self.time.as_secs_f64() * f64::from(spriteset.fps().0.get())) as u64
    }

    /// Pauses in the middle of `tick`, so that rounding cannot show an adjacent tick.
    pub fn pause_at(&mut self, spriteset: &Spriteset, tick: u64) {
        (self.is_playing, self.time) =
            (false, Duration::from_secs_f64((tick as f64 + 0.5) / f64::from(spriteset.fps().0.get())));
    }

    pub fn select_animation(&mut self, index: usize) {
        (self.animation_index, self.selected_step, self.time) = (index, None, Duration::ZERO);
    }

    /// Also seeks to the time at which the step first plays.
    pub fn select_step(&mut self, spriteset: &Spriteset, location: StepLocation) {
        self.selected_step = Some(location);
        let run = spriteset
            .sequences()
            .find(|(id, _)| *id == location.sequence)
            .map(|(_, sequence)| sequence.to_timeline())
            .unwrap_or_default();
        if let Some(pose_index) = run.poses.iter().position(|(index, _)| *index == location.index) {
            self.pause_at(
                spriteset,
                run.poses[..pose_index].iter().map(|(_, pose)| u64::from(pose.duration().0)).sum(),
            );
        }
    }

    /// The sprites that the chosen slicing would add. `None` if there are too many.
    pub fn compute_slices(&mut self, spriteset: &Spriteset, images: &ImageStore) -> Option<Vec<PixelRect>> {
        let Some((slicing, bitmap)) =
            self.slicing.and_then(|slicing| Some((slicing, images.get(spriteset.texture.as_ref()?).ok()?)))
        else {
            return Some(Vec::new());
        };
        let generation = images.generation();
        let cached =
            self.cached_slices.take().filter(|cache| (cache.slicing, cache.generation) == (slicing, generation));
        let is_visible = |position| bitmap.get(position).alpha() > 0;
        let slice_texture = || match slicing {
            Slicing::Grid(grid) => slice_by_grid(bitmap.size(), grid, is_visible),
            Slicing::Gaps(gap) => slice_by_gaps(bitmap.size(), gap, is_visible),
        };
        let cache = self.cached_slices.insert(cached.unwrap_or_else(|| SliceCache {
            slicing,
            generation,
            rects: slice_texture(),
        }));
        cache.rects.clone().map(|rects| spriteset.filter_uncovered(rects))
    }
}

pub(super) fn toggle_slicing(editor: &mut Editor) {
    let slicing = &mut editor.sprites.sprite_editor.slicing;
    *slicing = slicing.is_none().then_some(Slicing::Gaps(1));
}

fn build_frame_steps(spriteset: &Spriteset, sprites: &[TileId]) -> Vec<SequenceStep> {
    let delay: Ticks = spriteset.fps().to_ticks(DEFAULT_FRAME_DURATION);
    sprites
        .iter()
        .map(|sprite| SequenceStep::Show(Pose { sprite: *sprite, delay, offset: PixelDelta::zero() }))
        .collect()
}

/// Adds an animation that loops over the selected sprites, if there are any.
pub(super) fn add_animation(editor: &mut Editor) {
    let (sprites, mut index) = (editor.selected_sprites(), 0);
    editor.edit_sprites("Add Animation", |spriteset| {
        let mut steps = build_frame_steps(spriteset, &sprites);
        steps.extend((!steps.is_empty()).then_some(SequenceStep::Goto(0)));
        index = spriteset.animations.len();
        spriteset.animations.push(Animation::default());
        spriteset.add_sequence(index, Sequence { steps, ..Sequence::default() });
    });
    editor.sprites.sprite_editor.select_animation(index);
}

impl Editor {
    pub fn add_slices(&mut self) {
        let Some(spriteset) = self.current_spriteset() else { return };
        let rects = self.sprites.sprite_editor.compute_slices(&spriteset, &self.images).unwrap_or_default();
        let mut added = Vec::new();
        self.edit_sprites("Slice", |spriteset| added.extend(rects.into_iter().map(|rect| spriteset.add_sprite(rect))));
        self.select_sprites(added);
        self.sprites.sprite_editor.slicing = None;
    }

    pub fn edit_sequence<'a>(
        &mut self,
        undo_mode: impl Into<UndoMode<'a>>,
        id: TileId,
        change: impl FnOnce(&mut Sequence),
    ) {
        let mut would_hang = false;
        self.edit_sprites(undo_mode, |spriteset| {
            let Some(sequence) = spriteset.sequence_mut(id) else { return };
            let mut changed = sequence.clone();
            change(&mut changed);
            would_hang = changed.find_goto_cycle().is_some();
            if !would_hang {
                *sequence = changed;
            }
        });
        if would_hang {
            self.warn("A goto must lead to a frame: a loop of gotos alone would hang the player.");
        }
    }

    /// Inserts after the selected step if it is in `sequence`, else before a trailing goto or at the end.
    fn insert_steps(&mut self, label: &str, sequence: TileId, steps: Vec<SequenceStep>) {
        let selected = self
            .sprites
            .sprite_editor
            .selected_step
            .filter(|location| location.sequence == sequence)
            .map(|location| location.index + 1);
        let mut last = None;
        self.edit_sequence(label, sequence, |edited| {
            let ends_with_goto = matches!(
                (edited.steps.last(), steps.first()),
                (Some(SequenceStep::Goto(_)), Some(SequenceStep::Show(_)))
            );
            let start = selected.unwrap_or(edited.steps.len()).min(edited.steps.len() - usize::from(ends_with_goto));
            for (step, index) in steps.into_iter().zip(start..) {
                edited.insert_step(index, step);
                last = Some(StepLocation { sequence, index });
            }
        });
        if let Some((spriteset, location)) = self.current_spriteset().zip(last) {
            self.sprites.sprite_editor.select_step(&spriteset, location);
        }
    }

    pub fn add_frames(&mut self, sequence: TileId) {
        let (sprites, spriteset) = (self.selected_sprites(), self.current_spriteset().unwrap_or_default());
        if sprites.is_empty() {
            return self.warn("Select the sprites to add on the texture first.");
        }
        self.insert_steps("Add Frame", sequence, build_frame_steps(&spriteset, &sprites));
    }

    pub fn add_goto(&mut self, sequence: TileId) {
        self.sprites.sprite_editor.selected_step = None;
        self.insert_steps("Add Goto", sequence, vec![SequenceStep::Goto(0)]);
    }

    /// Deletes the selected step, else the selected sprites.
    pub fn delete_sprite_selection(&mut self) {
        if let Some(location) = self.sprites.sprite_editor.selected_step.take() {
            return self
                .edit_sequence("Delete Step", location.sequence, |sequence| sequence.remove_step(location.index));
        }
        let sprites = self.selected_sprites();
        self.edit_sprites("Delete Sprites", |spriteset| sprites.into_iter().for_each(|id| spriteset.remove_sprite(id)));
        self.select_sprites(Vec::new());
    }

    /// Moves the selected frame's offset, else the selected sprites.
    pub fn nudge_sprite_selection(&mut self, delta: PixelDelta) {
        if let Some(location) = self.sprites.sprite_editor.selected_step {
            return self.edit_sequence(UndoMode::gesture("move-frame", "Move Frame"), location.sequence, |sequence| {
                if let Some(SequenceStep::Show(pose)) = sequence.steps.get_mut(location.index) {
                    pose.offset += delta;
                }
            });
        }
        let sprites = self.selected_sprites();
        self.edit_sprites(UndoMode::gesture("move-sprites", "Move Sprites"), |spriteset| {
            let moved = SpriteDrag::translate_sprites(spriteset, &sprites, delta);
            super::gesture::apply_sprite_rects(spriteset, moved);
        });
    }
}
