//! Commands on the selection: cells on a tile layer, objects on an object layer.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::{
    edit::{
        Region, objects,
        selection::{self, SelectionTransform},
    },
    editor::{
        Editor, UndoMode,
        tools::{self, LayerScope, ToolInput},
    },
    model::{Degrees, MapTileset, ObjectDelta},
};

pub fn has_cells(editor: &Editor) -> bool {
    editor.document().is_some_and(|document| document.is_editing_map() && !document.selection.cells.is_empty())
}

pub fn has_selection(editor: &Editor) -> bool {
    has_cells(editor) || (super::layers::is_editing_map(editor) && editor.acts_on_objects())
}

pub fn select_all(editor: &mut Editor) {
    select_none(editor);
    invert_selection(editor);
}

/// The tileset of the current tab, if the tab shows a sheet. The selection there is of tiles.
fn get_displayed_sheet(editor: &Editor) -> Option<MapTileset> {
    editor.document().filter(|document| document.shows_sheet()).and(editor.current_tileset()).cloned()
}

pub fn select_none(editor: &mut Editor) {
    if let Some(map_tileset) = get_displayed_sheet(editor) {
        return editor.update_selection(|_, selection| selection.select_tiles(map_tileset.key, Vec::new()));
    }
    editor.update_selection(|map, selection| {
        selection.cells = Arc::default();
        selection.select_objects(map, []);
    });
}

pub fn invert_selection(editor: &mut Editor) {
    if let Some(map_tileset) = get_displayed_sheet(editor) {
        return editor.update_selection(|_, selection| {
            let selected: FxHashSet<_> = selection.tiles.iter().copied().collect();
            let unselected = map_tileset.tileset.tile_ids().into_iter().filter(|id| !selected.contains(id));
            selection.select_tiles(map_tileset.key, unselected.collect());
        });
    }
    let selects_objects = editor.toolbox.layer_scope() == LayerScope::Objects;
    let filter = editor.toolbox.object_filter.clone();
    editor.update_selection(|map, selection| {
        if !selects_objects {
            selection.cells = Arc::new(Region::rect(map.cell_bounds()).difference(&selection.cells));
            return;
        }
        let unselected = map.objects().filter(|(layer, object)| {
            let is_candidate =
                filter.as_ref().map_or(selection.layers.contains(&layer.key), |keys| keys.contains(&object.key));
            is_candidate && !selection.objects.contains(&object.key) && !object.is_locked()
        });
        selection.select_objects(map, unselected.map(|(_, object)| object.key).collect::<Vec<_>>());
    });
}

/// Acts on the selected objects, on the tile selection while a selection tool is active, and otherwise on the stamp.
pub fn rotate_or_flip(editor: &mut Editor, motion: SelectionTransform) {
    let label = if matches!(motion, SelectionTransform::Flip(_)) { "Flip" } else { "Rotate" };
    let (toolbox, moves_objects) = (&editor.toolbox, editor.brush.moves_objects);
    if editor.acts_on_objects()
        && toolbox.active_tool().scope == LayerScope::Objects
        && !toolbox.is_active(&tools::TILE_OBJECT)
    {
        editor.edit_or_warn(label, |map, selection| match motion {
            SelectionTransform::Rotate { clockwise } => {
                let center = objects::compute_bounds(map, &selection.objects).unwrap_or_default().center();
                objects::rotate(map, &selection.objects, center, Degrees(if clockwise { 90.0 } else { -90.0 }));
            }
            SelectionTransform::Flip(axis) => objects::flip(map, &selection.objects, axis),
            _ => {}
        });
    } else if has_cells(editor) && toolbox.is_any_active(&[&tools::SELECT_TILES, &tools::WAND, &tools::SAME_TILE]) {
        editor.edit_or_warn(label, |map, selection| {
            let moved_objects = if moves_objects {
                selection::find_objects_in_region(map, &selection.cells, &selection.layers)
            } else {
                Default::default()
            };
            selection.cells =
                Arc::new(selection::transform_region(map, &selection.layers, &selection.cells, &moved_objects, motion));
        });
    } else if let Some(grid) = editor.map().map(|map| map.grid) {
        editor.brush.transform_stamps(|stamp| motion.apply_to(stamp, &grid));
    }
}

impl Editor {
    /// An arrow key moves the selected objects by a pixel, or with Shift by a tile; else it pans.
    pub fn nudge(&mut self, (x, y): (f64, f64), by_tiles: bool) {
        const PAN_POINTS: f64 = 64.0;
        if self.is_map_hidden() {
            return;
        }
        if self.acts_on_objects() && self.toolbox.active_tool().scope == LayerScope::Objects {
            return self.edit_or_warn(UndoMode::gesture("nudge-objects", "Nudge Objects"), |map, selection| {
                let step = if by_tiles { map.grid.object_cell_size().to_vector() } else { ObjectDelta::one() };
                objects::transform(map, &selection.objects, |_, object, _, _| {
                    objects::translate_by(object, step.component_mul((x, y).into()))
                });
            });
        }
        if let Some(view) = self.documents.active_mut().map(|document| &mut document.view) {
            view.center += euclid::vec2(x, y) * view.world_length(PAN_POINTS * if by_tiles { 4.0 } else { 1.0 });
        }
    }

    /// Cancels one level: a gesture, a tool, the selection or a collision edit session.
    pub fn handle_escape(&mut self) {
        if self.is_editing_terrains() {
            self.rules.terrain_editor = None;
            return;
        }
        if get_displayed_sheet(self).is_some() {
            return select_none(self);
        }
        match self.handle_tool_input(ToolInput::Escape) {
            true => {}
            false if has_cells(self) || self.acts_on_objects() => select_none(self),
            false => self.leave_collision_session(),
        }
    }
}
