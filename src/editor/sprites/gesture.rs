//! Drawing, moving and resizing sprites on the texture. A drag edits nothing until it ends.

use crate::{
    editor::Editor,
    model::{PixelDelta, PixelPos, PixelRect, Spriteset, TileId, WorldPos, WorldRect},
};

/// What a drag from the pointer position would act on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DragTarget {
    Texture,
    Body(TileId),
    /// For each axis, -1 for the near edge, 1 for the far one and 0 for neither.
    Edges(TileId, PixelDelta),
}

impl DragTarget {
    /// Edges are draggable only when one sprite is selected. `tolerance` is the hit distance, in pixels.
    pub fn hit_test(spriteset: &Spriteset, selected: &[TileId], position: WorldPos, tolerance: f64) -> Self {
        let area =
            |id: &TileId| spriteset.sprites.get(id).map(|sprite| -> WorldRect { sprite.rect.to_f64().cast_unit() });
        if let [id] = selected
            && let Some(rect) = area(id).filter(|rect| rect.inflate(tolerance, tolerance).contains(position))
        {
            // The middle of a small sprite must stay free for moving it.
            let side = |coordinate: f64, near: f64, far: f64| {
                let inset = tolerance.min((far - near) / 4.0);
                i32::from(coordinate > far - inset) - i32::from(coordinate < near + inset)
            };
            let edges =
                PixelDelta::new(side(position.x, rect.min.x, rect.max.x), side(position.y, rect.min.y, rect.max.y));
            return if edges == PixelDelta::zero() { Self::Body(*id) } else { Self::Edges(*id, edges) };
        }
        let hits = spriteset.sprites.iter().filter(|(id, _)| area(id).is_some_and(|rect| rect.contains(position)));
        hits.min_by_key(|(_, sprite)| sprite.rect.to_i64().area()).map_or(Self::Texture, |(id, _)| Self::Body(*id))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct SpriteDrag {
    pub target: DragTarget,
    pub from: WorldPos,
    pub to: WorldPos,
}

/// A new sprite has no id yet.
type SpriteRects = Vec<(Option<TileId>, PixelRect)>;

/// Sprites stay inside the texture, and those that already extend outside it cannot move further out.
fn compute_allowed_bounds(spriteset: &Spriteset, rect: PixelRect) -> PixelRect {
    PixelRect::from_size(spriteset.texture.as_ref().map(|texture| texture.size).unwrap_or_default()).union(&rect)
}

pub(super) fn apply_sprite_rects(spriteset: &mut Spriteset, rects: SpriteRects) -> Vec<TileId> {
    let apply_rect = |(id, rect): (Option<TileId>, PixelRect)| {
        let id = id.unwrap_or_else(|| spriteset.add_sprite(rect));
        spriteset.sprites.entry(id).and_modify(|sprite| sprite.rect = rect);
        id
    };
    rects.into_iter().map(apply_rect).collect()
}

impl SpriteDrag {
    pub(super) fn translate_sprites(spriteset: &Spriteset, sprites: &[TileId], delta: PixelDelta) -> SpriteRects {
        let rects = || sprites.iter().filter_map(|id| Some((*id, spriteset.sprites.get(id)?.rect)));
        let bounds = rects().map(|(_, rect)| rect).reduce(|a, b| a.union(&b)).unwrap_or_default();
        let delta = delta.clamp(
            compute_allowed_bounds(spriteset, bounds).min - bounds.min,
            compute_allowed_bounds(spriteset, bounds).max - bounds.max,
        );
        rects().map(|(id, rect)| (Some(id), rect.translate(delta))).collect()
    }

    /// Where the sprites would be if the drag ended now.
    pub fn compute_rects(&self, spriteset: &Spriteset, selected: &[TileId]) -> SpriteRects {
        let round_to_pixel = |position: WorldPos| -> PixelPos {
            position.clamp(WorldPos::splat(-1e6), WorldPos::splat(1e6)).round().to_i32().cast_unit()
        };
        let delta = round_to_pixel((self.to - self.from).to_point()).to_vector();
        match self.target {
            DragTarget::Body(_) => Self::translate_sprites(spriteset, selected, delta),
            DragTarget::Texture => {
                let drawn = PixelRect::from_points([round_to_pixel(self.from), round_to_pixel(self.to)]);
                Vec::from_iter(
                    drawn.intersection(&compute_allowed_bounds(spriteset, PixelRect::zero())).map(|rect| (None, rect)),
                )
            }
            DragTarget::Edges(id, edges) => Vec::from_iter(spriteset.sprites.get(&id).map(|sprite| {
                let (rect, allowed_bounds, one) =
                    (sprite.rect, compute_allowed_bounds(spriteset, sprite.rect), PixelDelta::one());
                let edge_delta = |side: i32| delta.component_mul(edges.map(|edge| i32::from(edge == side)));
                let min = (rect.min + edge_delta(-1)).clamp(allowed_bounds.min, rect.max - one);
                (Some(id), PixelRect::new(min, (rect.max + edge_delta(1)).clamp(min + one, allowed_bounds.max)))
            })),
        }
    }
}

impl Editor {
    /// With `toggle`, the clicked sprite is added to or removed from the selection.
    pub fn click_texture(&mut self, target: DragTarget, toggle: bool) {
        let mut selected = if toggle { self.selected_sprites() } else { Vec::new() };
        if let DragTarget::Body(id) | DragTarget::Edges(id, _) = target {
            match selected.iter().position(|selected_id| *selected_id == id) {
                Some(index) => _ = selected.remove(index),
                None => selected.push(id),
            }
        }
        self.select_sprites(selected);
    }

    pub fn begin_sprite_drag(&mut self, target: DragTarget, from: WorldPos) {
        if !matches!(target, DragTarget::Body(id) if self.selected_sprites().contains(&id)) {
            self.click_texture(target, false);
        }
        self.sprites.sprite_editor.drag = Some(SpriteDrag { target, from, to: from });
    }

    pub fn end_sprite_drag(&mut self) {
        let Some(drag) = self.sprites.sprite_editor.drag.take() else { return };
        let label = match drag.target {
            DragTarget::Texture => "Add Sprite",
            DragTarget::Body(_) => "Move Sprites",
            DragTarget::Edges(..) => "Resize Sprite",
        };
        let mut selected = self.selected_sprites();
        self.edit_sprites(label, |spriteset| {
            selected = apply_sprite_rects(spriteset, drag.compute_rects(spriteset, &selected))
        });
        self.select_sprites(selected);
    }
}
