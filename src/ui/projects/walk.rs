//! Walk mode's keys and marker.

use egui::{Color32, Event, Key, Modifiers, Response, Shape, Stroke, Ui};

use super::{arrows, overlay};
use crate::{
    editor::Editor,
    model::{WorldDelta, cells_spanning, positions},
    ui::{App, Viewport},
};

const ARROW_KEYS: [(Key, (f64, f64)); 4] = [
    (Key::ArrowLeft, (-1.0, 0.0)),
    (Key::ArrowRight, (1.0, 0.0)),
    (Key::ArrowUp, (0.0, -1.0)),
    (Key::ArrowDown, (0.0, 1.0)),
];
/// The key repeat delay and interval, in seconds.
const REPEAT_DELAY: f64 = 0.22;
const REPEAT_INTERVAL: f64 = 0.09;
/// The radius around the marker, in cells, within which walls are shown.
const WALL_DISPLAY_RADIUS: i32 = 5;

#[derive(Default)]
pub struct State {
    next_step_at: f64,
}

pub fn handle_keys(ui: &Ui, app: &mut App) {
    if app.editor.projects.walk.is_none() {
        return;
    }
    if ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape)) {
        return app.editor.toggle_walk();
    }
    let key_direction = |key: &Key| {
        ARROW_KEYS.iter().find(|(arrow_key, _)| arrow_key == key).map(|(_, direction)| WorldDelta::from(*direction))
    };
    let mut steps = Vec::new();
    let (now, held_directions) = ui.input_mut(|input| {
        input.events.retain(|event| {
            let Event::Key { key, pressed, repeat, modifiers, .. } = event else { return true };
            let direction = key_direction(key).filter(|_| modifiers.is_none());
            steps.extend(direction.filter(|_| *pressed && !repeat));
            direction.is_none()
        });
        (input.time, input.keys_down.iter().filter_map(key_direction).collect::<Vec<_>>())
    });
    let state = &mut app.projects.walk;
    if !steps.is_empty() {
        state.next_step_at = now + REPEAT_DELAY;
    } else if !held_directions.is_empty() && now >= state.next_step_at {
        (state.next_step_at, steps) = (now + REPEAT_INTERVAL, held_directions.clone());
    }
    if !held_directions.is_empty() {
        ui.ctx().request_repaint_after_secs((state.next_step_at - now) as f32);
    }
    ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
    steps.into_iter().for_each(|direction| app.editor.step_walker(direction));
}

/// True while walking.
pub fn show(ui: &Ui, canvas: &Response, viewport: &Viewport, editor: &mut Editor) -> bool {
    let Some(walker) = editor.projects.walk.as_ref().map(|walk| &walk.walker) else { return false };
    let (grid, cell, bounds) = (walker.map().grid, walker.cell(), walker.map().cell_bounds());
    for nearby_cell in positions(cells_spanning(cell, cell).inflate(WALL_DISPLAY_RADIUS, WALL_DISPLAY_RADIUS))
        .filter(|nearby_cell| bounds.contains(*nearby_cell) && walker.is_blocked(*nearby_cell))
    {
        let opacity = 1.0 - (nearby_cell - cell).to_f32().length() / (WALL_DISPLAY_RADIUS as f32 + 1.0);
        let corners = grid.cell_outline(nearby_cell).into_iter().map(|corner| viewport.to_screen(corner)).collect();
        ui.painter().add(Shape::convex_polygon(
            corners,
            arrows::BROKEN_LINK_COLOR.gamma_multiply(0.55 * opacity.max(0.0)),
            Stroke::NONE,
        ));
    }
    let radius = ((grid.world_tile_size().width.min(grid.world_tile_size().height) * viewport.scale.get()
        / viewport.pixel_ratio()) as f32
        * 0.42)
        .clamp(9.0, 28.0);
    arrows::paint_pin(ui.painter(), viewport.to_screen(walker.position()), radius, Color32::WHITE);
    arrows::paint_pin(
        ui.painter(),
        viewport.to_screen(walker.position()),
        radius * 0.6,
        Color32::from_rgb(0xFF, 0x4F, 0xA3),
    );
    let has_walls = editor.projects.config().is_some_and(|config| config.settings().solid.is_set());
    let walls_hint = if has_walls { "" } else { "\nNothing is solid yet: see Project > Exits and Walls" };
    overlay::paint_mode_banner(ui, viewport, &format!("Arrow keys: walk  ·  Click: jump  ·  Esc: stop{walls_hint}"));
    if let Some(position) = canvas.interact_pointer_pos().filter(|_| canvas.clicked()) {
        editor.move_walker_to(viewport.to_world(position));
        ui.ctx().request_repaint();
    }
    true
}
