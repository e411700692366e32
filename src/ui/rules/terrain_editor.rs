//! The terrain editor, which replaces the canvas: shows the tileset's terrain patterns, and the missing ones.

use egui::{Frame, Key, Panel, PointerButton, Pos2, Rect, Response, ScrollArea, StrokeKind, Ui, Vec2, vec2};
use lucide_icons::Icon;

use super::{
    patterns::{self, PatternStyle},
    shared_widgets, terrain_panel,
};
use crate::{
    edit::terrain::{Terrain, WangIndex, wang_sets},
    editor::{Editor, UndoMode, Zoom, commands::localize_modifier_names, rules::TerrainSelection},
    model::{CellDelta, CellPos, MapTileset, TileId, Tileset, WangColor, WangId, WangKind},
    ui::{
        App,
        keyboard_focus::FollowFocus,
        keys, theme,
        tileset_view::{self, TilesetView},
        widgets,
    },
};

const MAX_MISSING_PATTERNS: usize = 256;
const PATTERN_SIZE: f32 = 26.0;
const SET_KINDS: [(WangKind, &str, &str); 3] = [
    (WangKind::Corner, "Corner Set", "For areas, such as grass and water"),
    (WangKind::Edge, "Edge Set", "For lines, such as roads and fences"),
    (WangKind::Mixed, "Mixed Set", "Corners and edges, as in 47-tile blobs"),
];

/// What a click on the sheet does.
#[derive(Clone, Copy, Default, PartialEq)]
enum ClickMode {
    #[default]
    AssignTerrain,
    AddTerrain,
    SetBaseTile,
    AssignPattern(WangId),
}

#[derive(Default)]
pub struct State {
    pub sheet: TilesetView,
    click_mode: ClickMode,
    /// The keyboard cursor: a cell, and the direction from its center to a corner or an edge.
    cursor: Option<(CellPos, CellDelta)>,
    should_take_focus: bool,
}

impl State {
    /// The arrow keys move between tiles, or with Shift between a tile's center, corners and edges.
    fn update_keyboard_cursor(&mut self, response: &Response) {
        if std::mem::take(&mut self.should_take_focus) {
            response.request_focus();
            self.cursor = Some(Default::default());
        }
        self.cursor
            .take_if(|_| !response.has_focus() || response.ctx.input(|input| input.pointer.delta() != Vec2::ZERO));
        let Some((step, is_within_tile)) = tileset_view::read_arrow_step(response) else { return };
        let (cell, direction) = match self.cursor {
            None => Default::default(),
            Some((cell, direction)) if is_within_tile => {
                (cell, (direction + step).clamp(CellDelta::splat(-1), CellDelta::one()))
            }
            Some((cell, direction)) => (cell + step, direction),
        };
        if let Some(tile) = self.sheet.tile_in_cell_checked(cell) {
            self.cursor = Some((cell, direction));
            self.sheet.scroll_to(tile);
        }
    }
}

/// An arrow key that no control captures moves the focus to the sheet.
pub fn handle_keys(ui: &mut Ui, app: &mut App) {
    let is_pressed = |(key, _): &(Key, _)| ui.input_mut(|input| input.consume_key(egui::Modifiers::NONE, *key));
    if app.editor.is_editing_terrains()
        && keys::is_keyboard_available(ui.ctx(), app)
        && keys::ARROW_KEYS.iter().any(is_pressed)
    {
        ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        app.rules.terrain_editor.should_take_focus = true;
    }
}

pub fn show(ui: &mut Ui, app: &mut App) -> bool {
    let Some(map_tileset) = app.editor.current_tileset().filter(|_| app.editor.is_editing_terrains()).cloned() else {
        return false;
    };
    let choice = app.editor.brush.terrain.selection.clone().filter(|choice| choice.tileset.key == map_tileset.key);
    let frame = Frame::new().fill(theme::colors(ui.visuals()).panel).inner_margin(8);
    Panel::top("terrain heading").frame(frame).show(ui, |ui| show_header(ui, app, &map_tileset));
    Panel::left("terrain set").frame(frame).exact_size(220.0).resizable(false).show(ui, |ui| {
        ScrollArea::vertical().auto_shrink(false).show_following_focus(ui, |ui| match &choice {
            Some(choice) => show_set_fields(ui, app, choice),
            None => {
                widgets::show_empty_hint(ui, "This tileset has no terrain set yet. Add one:");
                ui.vertical_centered_justified(|ui| show_new_set_buttons(ui, app));
            }
        });
    });
    if let Some(choice) = &choice {
        let bottom_panel = Panel::bottom("missing patterns").frame(frame).exact_size(104.0).resizable(false);
        bottom_panel.show(ui, |ui| show_missing_patterns(ui, &mut app.rules.terrain_editor, choice));
    }
    Frame::new().inner_margin(8).show(ui, |ui| show_sheet(ui, app, &map_tileset, choice.as_ref()));
    true
}

fn show_header(ui: &mut Ui, app: &mut App, map_tileset: &MapTileset) {
    shared_widgets::show_right_to_left_row(ui, |ui| {
        if widgets::show_primary_button(ui, "Done").clicked() {
            app.editor.rules.terrain_editor = None;
            app.rules.terrain_editor.click_mode = ClickMode::AssignTerrain;
        }
        for (icon, name, change) in [
            (Icon::ZoomIn, "Larger Sheet", Zoom::step_in as fn(Zoom) -> Zoom),
            (Icon::ZoomOut, "Smaller Sheet", Zoom::step_out),
        ] {
            widgets::show_icon_button(ui, icon, name)
                .clicked()
                .then(|| app.rules.terrain_editor.sheet.change_zoom(change));
        }
        let title = egui::RichText::new(format!("Terrains of {}", map_tileset.tileset.name)).strong();
        widgets::add_full_width_left(ui, egui::Label::new(title).truncate());
    });
}

fn show_new_set_buttons(ui: &mut Ui, app: &mut App) {
    for (kind, name, tooltip) in SET_KINDS {
        if ui.button(name).on_hover_text(tooltip).clicked() {
            app.editor.create_terrain_set(kind);
            app.rules.terrain_editor.click_mode = ClickMode::AddTerrain;
        }
    }
}

fn show_set_fields(ui: &mut Ui, app: &mut App, choice: &TerrainSelection) {
    shared_widgets::show_right_to_left_row(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        widgets::show_icon_button(ui, Icon::Trash, "Remove Terrain Set")
            .clicked()
            .then(|| app.editor.remove_terrain_set());
        egui::Popup::menu(&widgets::show_icon_button(ui, Icon::Plus, "New Terrain Set"))
            .show(|ui| show_new_set_buttons(ui, app));
        terrain_panel::show_set_combo(
            ui,
            &mut app.editor,
            std::slice::from_ref(&choice.tileset),
            choice,
            "Set being edited",
        );
    });
    let (mut name, mut kind) = (choice.wang_set().name.clone(), choice.wang_set().kind);
    if widgets::show_form_row(ui, "Set name", |ui| widgets::show_text_field(ui, &mut name, false)).changed() {
        app.editor
            .edit_terrain_set(UndoMode::gesture("rename-terrain-set", "Rename Terrain Set"), |set| set.name = name);
    }
    if widgets::show_form_row(ui, "Marks", |ui| widgets::show_enum_combo(ui, &mut kind)).changed() {
        app.editor.edit_terrain_set("Change Terrain Set", |set| set.kind = kind);
    }

    widgets::show_heading(ui, "Terrains");
    let is_assigning = app.rules.terrain_editor.click_mode == ClickMode::AssignTerrain;
    let clicked = ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        shared_widgets::show_terrain_rows(ui, app, choice, is_assigning.then_some(choice.terrain))
    });
    if let Some(terrain) = clicked.inner {
        app.editor.brush.terrain.select_terrain(&choice.tileset, choice.set_index, terrain);
        app.rules.terrain_editor.click_mode = ClickMode::AssignTerrain;
    }
    ui.vertical_centered_justified(|ui| {
        let state = &mut app.rules.terrain_editor;
        show_mode_toggle(ui, state, ClickMode::AddTerrain, "Point at Plain Tiles")
            .on_hover_text("Each tile that you click becomes a terrain");
        if ui.button("Add a Terrain with No Tile").clicked() {
            app.editor.add_terrain(None);
            state.click_mode = ClickMode::AssignTerrain;
        }
        let selected_tiles =
            app.editor.selection().map(|selection| selection.tiles.clone()).filter(|tiles| tiles.len() > 1);
        let label = selected_tiles
            .as_ref()
            .map_or("Propose from Pixels".into(), |tiles| format!("Propose for {} Picked Tiles", tiles.len()));
        let propose_button = ui
            .add_enabled_ui(!choice.wang_set().colors.is_empty(), |ui| {
                shared_widgets::show_icon_text_button(ui, Icon::Sparkles, &label)
            })
            .inner;
        if propose_button
            .on_hover_text("Marks the tiles that have no marks yet. Pick a block in the Tilesets panel to keep to it.")
            .clicked()
        {
            app.editor.propose_terrain_marks(&selected_tiles.unwrap_or_else(|| choice.tileset.tileset.tile_ids()));
            state.click_mode = ClickMode::AssignTerrain;
        }
    });
    show_terrain_fields(ui, app, choice);
}

fn show_mode_toggle(ui: &mut Ui, state: &mut State, click_mode: ClickMode, label: &str) -> Response {
    let response = ui.add(egui::Button::new(label).selected(state.click_mode == click_mode));
    if response.clicked() {
        state.click_mode = if state.click_mode == click_mode { ClickMode::AssignTerrain } else { click_mode };
    }
    response
}

fn edit_terrain(editor: &mut Editor, undo: UndoMode, terrain: Terrain, change: impl FnOnce(&mut WangColor)) {
    editor.edit_terrain_set(undo, |set| {
        terrain.index().and_then(|index| set.colors.get_mut(index)).map(change).unwrap_or_default()
    });
}

fn show_terrain_fields(ui: &mut Ui, app: &mut App, choice: &TerrainSelection) {
    let Some(old) = choice.terrain.index().and_then(|index| choice.wang_set().colors.get(index)) else { return };
    let (mut new, mut color) = (old.clone(), Some(old.color));
    ui.separator();
    widgets::show_form_row(ui, "Name", |ui| widgets::show_text_field(ui, &mut new.name, false));
    widgets::show_form_row(ui, "Mark colour", |ui| widgets::show_color_field(ui, &mut color));
    widgets::show_form_row(ui, "Probability", |ui| {
        widgets::add_full_width(ui, widgets::build_number_field(&mut new.probability, 0.0..=1000.0).speed(0.01))
    });
    new.color = color.unwrap_or(old.color);
    if new != *old {
        edit_terrain(
            &mut app.editor,
            UndoMode::gesture("change-terrain", "Change Terrain"),
            choice.terrain,
            |terrain| *terrain = new,
        );
    }
    ui.horizontal(|ui| {
        show_mode_toggle(ui, &mut app.rules.terrain_editor, ClickMode::SetBaseTile, "Choose Plain Tile");
        if ui.button("Remove").accessible_name("Remove Terrain").clicked() {
            app.editor.edit_terrain_set("Remove Terrain", |set| wang_sets::remove_terrain(set, choice.terrain));
        }
    });
}

fn show_missing_patterns(ui: &mut Ui, state: &mut State, choice: &TerrainSelection) {
    let missing: Vec<_> = choice.catalogue.missing_patterns().take(MAX_MISSING_PATTERNS + 1).collect();
    ui.strong(match missing.len() {
        0 if choice.wang_set().colors.is_empty() => "Missing patterns are listed here".into(),
        0 => "No patterns are missing".into(),
        count if count > MAX_MISSING_PATTERNS => format!("More than {MAX_MISSING_PATTERNS} missing patterns"),
        count => crate::project::format_count(count as u64, "missing pattern"),
    });
    ScrollArea::vertical().auto_shrink(false).show_following_focus(ui, |ui| {
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = vec2(8.0, 8.0);
            for (pattern, number) in missing.into_iter().zip(1..) {
                let (is_active, colors) =
                    (state.click_mode == ClickMode::AssignPattern(pattern), theme::colors(ui.visuals()));
                let response = shared_widgets::allocate_button(
                    ui,
                    vec2(PATTERN_SIZE, PATTERN_SIZE),
                    &format!("Missing pattern {number}"),
                    is_active,
                );
                let outline = (2.0, if is_active { colors.accent } else { egui::Color32::TRANSPARENT });
                ui.painter().rect(response.rect, 0.0, colors.map_background, outline, StrokeKind::Outside);
                let to_screen = |(x, y): (f64, f64)| response.rect.lerp_inside(vec2(x as f32, y as f32));
                patterns::paint_pattern(ui.painter(), choice.wang_set(), pattern, PatternStyle::Solid, to_screen);
                if response.on_hover_text("Click, then click the tile that shows this pattern").clicked() {
                    state.click_mode =
                        if is_active { ClickMode::AssignTerrain } else { ClickMode::AssignPattern(pattern) };
                }
            }
        });
    });
}

/// The transform from the unit square of a tile's terrain pattern to screen coordinates.
fn build_face_transform(tileset: &Tileset, tile: TileId, cell: Rect) -> euclid::default::Transform2D<f64> {
    let size = tileset.tile_image_size(tile).max(euclid::size2(1, 1));
    let scale = f64::from((cell.width() / size.width as f32).min(cell.height() / size.height as f32));
    let corner =
        euclid::vec2(cell.center().x, cell.center().y).to_f64() - size.to_f64().to_untyped().to_vector() * scale / 2.0;
    wang_sets::compute_label_transform(tileset, size).then_scale(scale, scale).then_translate(corner)
}

fn show_sheet(ui: &mut Ui, app: &mut App, map_tileset: &MapTileset, choice: Option<&TerrainSelection>) {
    let (editor, state, tileset) = (&mut app.editor, &mut app.rules.terrain_editor, &map_tileset.tileset);
    let hint = match state.click_mode {
        _ if choice.is_none() => "",
        ClickMode::AssignTerrain if state.cursor.is_some() => {
            "Enter: mark · Shift+arrows: one corner or edge · Delete: clear the tile"
        }
        ClickMode::AssignTerrain => "Drag, or use the arrows, to mark · Ctrl: whole tile · Right-click: clear",
        ClickMode::AddTerrain => "Click one plain tile of each terrain, then propose the rest from pixels",
        ClickMode::SetBaseTile => "Click a tile that is all of this terrain",
        ClickMode::AssignPattern(_) => "Click the tile that shows this pattern",
    };
    ui.add(egui::Label::new(localize_modifier_names(hint)).truncate());
    let (response, painter) = state.sheet.show(ui, "Tiles to mark", tileset, "", &editor.images);
    state.update_keyboard_cursor(&response);
    let Some(choice) = choice else { return };
    let set = choice.wang_set();
    let paint_tile_pattern = |tile: TileId, pattern: WangId, style: PatternStyle| {
        if let Some(cell) = state.sheet.tile_rect(tile).filter(|cell| painter.clip_rect().intersects(*cell)) {
            let face = build_face_transform(tileset, tile, cell);
            patterns::paint_pattern(&painter, set, pattern, style, |point| {
                Pos2::from(face.transform_point(point.into()).to_f32().to_tuple())
            });
        }
    };
    set.tiles.iter().for_each(|(tile, pattern)| paint_tile_pattern(*tile, *pattern, PatternStyle::Overlay));

    let hit_test = |point: Pos2| {
        let tile = state.sheet.tile_at(point)?;
        let face_point = build_face_transform(tileset, tile, state.sheet.tile_rect(tile)?)
            .inverse()?
            .transform_point(euclid::point2(point.x, point.y).to_f64());
        Some((tile, WangIndex::nearest(set.kind, face_point.to_tuple())))
    };
    let pointer_target = response.interact_pointer_pos().or(response.hover_pos()).and_then(hit_test);
    let keyboard_target = state.cursor.and_then(|(cell, direction)| {
        Some((
            state.sheet.tile_in_cell(cell)?,
            WangIndex::nearest(set.kind, (direction.to_f64() / 2.0 + euclid::vec2(0.5, 0.5)).to_tuple()),
        ))
    });
    let Some((tile, nearest)) = keyboard_target.or(pointer_target) else { return };
    let is_at_center = state.cursor.is_some_and(|(_, direction)| direction == CellDelta::zero());
    let is_whole_tile =
        state.click_mode != ClickMode::AssignTerrain || is_at_center || ui.input(|input| input.modifiers.command);
    let positions = || WangIndex::for_kind(set.kind).filter(move |position| is_whole_tile || *position == nearest);
    let mut preview = WangId::default();
    match state.click_mode {
        ClickMode::AssignPattern(pattern) => preview = pattern,
        ClickMode::AssignTerrain | ClickMode::SetBaseTile => {
            positions().for_each(|position| position.set_in(&mut preview, choice.terrain))
        }
        ClickMode::AddTerrain => {}
    }
    paint_tile_pattern(tile, preview, PatternStyle::Preview);
    state
        .sheet
        .tile_rect(tile)
        .map(|cell| painter.rect_stroke(cell, 0.0, (1.0, egui::Color32::WHITE), StrokeKind::Inside));

    let is_held = |button| {
        response.clicked_by(button)
            || (response.is_pointer_button_down_on() && ui.input(|input| input.pointer.button_down(button)))
    };
    let should_clear = state.cursor.is_some() && ui.input(|input| input.key_pressed(Key::Delete));
    match state.click_mode {
        _ if should_clear || is_held(PointerButton::Secondary) => editor
            .edit_terrain_set(UndoMode::gesture("clear-terrain-marks", "Clear Terrain Marks"), |set| {
                _ = set.tiles.remove(&tile)
            }),
        ClickMode::AssignTerrain if response.clicked() || is_held(PointerButton::Primary) => {
            editor.edit_terrain_set(UndoMode::gesture("mark-terrain", "Mark Terrain"), |set| {
                wang_sets::label_tile(set, tile, positions(), choice.terrain)
            });
        }
        _ if !response.clicked() => {}
        ClickMode::AddTerrain => editor.add_terrain(Some(tile)),
        ClickMode::SetBaseTile => {
            edit_terrain(editor, UndoMode::Step("Choose Plain Tile"), choice.terrain, |terrain| {
                terrain.tile = Some(tile)
            });
            state.click_mode = ClickMode::AssignTerrain;
        }
        ClickMode::AssignPattern(pattern) => {
            editor.edit_terrain_set("Mark Terrain", |set| _ = set.tiles.insert(tile, pattern));
            state.click_mode = ClickMode::AssignTerrain;
        }
        ClickMode::AssignTerrain => {}
    }
}
