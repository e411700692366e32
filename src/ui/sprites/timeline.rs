//! The timeline of the current animation: its player, a track of steps for each sequence, and the selected step.

use egui::{
    Align2, ComboBox, FontId, Frame, Panel, Rect, Role, ScrollArea, Sense, Slider, StrokeKind, Ui, WidgetInfo, vec2,
};
use lucide_icons::Icon;

use super::{
    OpenSpriteset,
    bars::{POSITION_RANGE, show_label_field, show_number_field, show_row},
    player,
};
use crate::{
    editor::{Editor, UndoMode, sprites::StepLocation},
    model::{Animation, Sequence, SequenceStep, TileId, Timeline},
    ui::{App, theme, widgets},
};

const TRACK_HEIGHT: f32 = 50.0;
/// A frame's width is proportional to its delay, clamped to this range.
const FRAME_WIDTH_RANGE: std::ops::RangeInclusive<f32> = 46.0..=200.0;
const POINTS_PER_SECOND: f32 = 420.0;

fn format_animation_name(index: usize, animation: &Animation) -> String {
    if animation.label.is_empty() { format!("Animation {index}") } else { format!("{index}  {}", animation.label) }
}

pub fn show(ui: &mut Ui, app: &mut App, spriteset: &OpenSpriteset) {
    let Some(animation) = spriteset.set.animations.get(app.editor.sprites.sprite_editor.animation_index) else {
        return show_row(ui, |ui| {
            widgets::show_command_button(ui, &mut app.editor, "sprites.add-animation");
            ui.weak("It plays the selected sprites, in the order that you picked them.");
        });
    };
    ui.take_available_space();
    let runs: Vec<Timeline> = animation.sequences.values().map(Sequence::to_timeline).collect();
    player::advance_playback(ui, app, spriteset, &runs);
    show_row(ui, |ui| {
        show_animation_selector(ui, &mut app.editor, spriteset, animation);
        show_playback_controls(ui, &mut app.editor, spriteset, &runs);
    });
    let frameless = |panel: Panel| panel.frame(Frame::NONE).resizable(false).show_separator_line(false);
    frameless(Panel::bottom("step fields")).show(ui, |ui| {
        ui.add_space(4.0);
        show_row(ui, |ui| show_step_fields(ui, &mut app.editor, spriteset, animation));
    });
    let player_size = ui.available_height().min(ui.available_width() / 3.0);
    frameless(Panel::left("player"))
        .exact_size(player_size)
        .show(ui, |ui| player::show(ui, app, spriteset, animation, &runs));
    Frame::NONE.inner_margin(egui::Margin { left: 8, ..egui::Margin::ZERO }).show(ui, |ui| {
        ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            for (sequence_index, ((id, sequence), run)) in animation.sequences.iter().zip(&runs).enumerate() {
                ui.push_id(id, |ui| {
                    ui.horizontal(|ui| show_track(ui, app, spriteset, (sequence_index, *id), sequence, run))
                });
            }
            if ui.button("Add Sequence").on_hover_text("The sequences of an animation play together").clicked() {
                let index = app.editor.sprites.sprite_editor.animation_index;
                app.editor.edit_sprites("Add Sequence", |set| _ = set.add_sequence(index, Sequence::default()));
            }
        });
    });
}

fn show_animation_selector(ui: &mut Ui, editor: &mut Editor, spriteset: &OpenSpriteset, animation: &Animation) {
    let current = editor.sprites.sprite_editor.animation_index;
    let combo = ComboBox::from_id_salt("animation")
        .width(120.0)
        .truncate()
        .selected_text(format_animation_name(current, animation));
    let list = combo.show_ui(ui, |ui| {
        for (index, other) in spriteset.set.animations.iter().enumerate() {
            if ui.selectable_label(index == current, format_animation_name(index, other)).clicked() {
                editor.sprites.sprite_editor.select_animation(index);
            }
        }
    });
    list.response.accessible_name("Animation in the timeline");
    if let Some(label) = ui.push_id(current, |ui| show_label_field(ui, "Animation label", &animation.label)).inner {
        editor.edit_sprites(UndoMode::gesture("label-animation", "Label Animation"), |set| {
            set.animations[current].label = label
        });
    }
    widgets::show_command_icon(ui, editor, "sprites.add-animation", theme::ROW_HEIGHT);
    if widgets::show_icon_button(ui, Icon::Trash, "Delete Animation").clicked() {
        editor.edit_sprites("Delete Animation", |set| drop(set.animations.remove(current)));
    }
}

fn show_playback_controls(ui: &mut Ui, editor: &mut Editor, spriteset: &OpenSpriteset, runs: &[Timeline]) {
    let sprite_editor = &mut editor.sprites.sprite_editor;
    ui.add_space(8.0);
    let (icon, name) = if sprite_editor.is_playing { (Icon::Pause, "Pause") } else { (Icon::Play, "Play") };
    sprite_editor.is_playing ^= widgets::show_icon_toggle(ui, icon, name, sprite_editor.is_playing).clicked();
    // The playhead follows the longest sequence, and wraps when it loops.
    let mut tick = runs
        .iter()
        .max_by_key(|run| run.total_ticks())
        .map_or(0, |run| run.wrap_tick(sprite_editor.current_tick(&spriteset.set)));
    let length = player::compute_length_in_ticks(runs);
    ui.spacing_mut().slider_width = (ui.available_size_before_wrap().x - 116.0).max(50.0);
    if ui
        .add(Slider::new(&mut tick, 0..=length.saturating_sub(1)).show_value(false))
        .accessible_name("Playhead")
        .changed()
    {
        sprite_editor.pause_at(&spriteset.set, tick);
    }
    ui.weak(format!("{tick} / {length} at {} fps", spriteset.set.fps().0));
}

fn show_track(
    ui: &mut Ui,
    app: &mut App,
    spriteset: &OpenSpriteset,
    (sequence_index, id): (usize, TileId),
    sequence: &Sequence,
    run: &Timeline,
) {
    ui.spacing_mut().item_spacing = vec2(2.0, 2.0);
    ui.vertical(|ui| {
        ui.weak(format!("Sequence {sequence_index}"));
        ui.horizontal(|ui| {
            if widgets::show_icon_button(
                ui,
                Icon::Plus,
                &format!("Add the Selected Sprites to Sequence {sequence_index}"),
            )
            .clicked()
            {
                app.editor.add_frames(id);
            }
            if widgets::show_icon_button(ui, Icon::Repeat, &format!("Add a Goto to Sequence {sequence_index}"))
                .clicked()
            {
                app.editor.add_goto(id);
            }
            if widgets::show_icon_button(ui, Icon::Trash, &format!("Delete Sequence {sequence_index}")).clicked() {
                app.editor.edit_sprites("Delete Sequence", |set| {
                    set.animations.iter_mut().for_each(|animation| drop(animation.sequences.remove(&id)));
                });
            }
        });
    });
    if sequence.steps.is_empty() {
        ui.weak("  Select sprites on the texture, then press +");
    }
    let playing_index =
        run.pose_at(app.editor.sprites.sprite_editor.current_tick(&spriteset.set)).map(|(index, _)| index);
    for (index, step) in sequence.steps.iter().enumerate() {
        let location = StepLocation { sequence: id, index };
        let name = format!("Step {index} of sequence {sequence_index}");
        if show_step_button(ui, app, spriteset, (location, &name), *step, playing_index == Some(index)) {
            app.editor.sprites.sprite_editor.select_step(&spriteset.set, location);
        }
    }
}

/// Returns true if clicked.
fn show_step_button(
    ui: &mut Ui,
    app: &mut App,
    spriteset: &OpenSpriteset,
    (location, name): (StepLocation, &str),
    step: SequenceStep,
    is_playing: bool,
) -> bool {
    let seconds = if let SequenceStep::Show(pose) = step {
        spriteset.set.fps().to_millis(pose.duration()).0 as f32 / 1000.0
    } else {
        0.0
    };
    let width = (seconds * POINTS_PER_SECOND).clamp(*FRAME_WIDTH_RANGE.start(), *FRAME_WIDTH_RANGE.end());
    let (rect, response) = ui.allocate_exact_size(vec2(width, TRACK_HEIGHT), Sense::CLICK);
    let (colors, is_selected) =
        (theme::colors(ui.visuals()), app.editor.sprites.sprite_editor.selected_step == Some(location));
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_selected, name));
    let fill = if is_selected {
        colors.selected
    } else if response.hovered() {
        colors.hover
    } else {
        colors.control
    };
    ui.painter().rect(rect, 4.0, fill, (1.5, if is_playing { colors.accent } else { fill }), StrokeKind::Inside);
    let thumbnail_rect = Rect::from_center_size(rect.center_top() + vec2(0.0, 19.0), vec2(30.0, 30.0));
    let (caption, tooltip) = match step {
        SequenceStep::Goto(position) => {
            widgets::paint_icon(ui, thumbnail_rect.center(), Icon::Repeat, 16.0, colors.text);
            (format!("to {position}"), format!("Go to step {position}"))
        }
        SequenceStep::Show(pose) => {
            app.thumbnails.paint_tile(ui, thumbnail_rect, &app.editor.images, &spriteset.tileset, pose.sprite);
            (
                format!("×{}", pose.delay.0),
                format!("{} for {} ticks", spriteset.sprite_name(pose.sprite), pose.duration().0),
            )
        }
    };
    let font = FontId::proportional(11.0);
    ui.painter().text(
        rect.left_bottom() + vec2(4.0, -2.0),
        Align2::LEFT_BOTTOM,
        location.index,
        font.clone(),
        colors.weak,
    );
    ui.painter().text(rect.right_bottom() - vec2(4.0, 2.0), Align2::RIGHT_BOTTOM, caption, font, colors.text);
    response.on_hover_text(tooltip).clicked()
}

fn show_step_fields(ui: &mut Ui, editor: &mut Editor, spriteset: &OpenSpriteset, animation: &Animation) {
    let selected = editor.sprites.sprite_editor.selected_step.and_then(|location| {
        let sequence = animation.sequences.get(&location.sequence)?;
        Some((location, sequence, *sequence.steps.get(location.index)?))
    });
    let Some((location, sequence, old_step)) = selected else {
        return drop(ui.weak("Click a step to set its delay, offset or goto."));
    };
    let (mut step, mut offset, last_index) = (old_step, sequence.offset, sequence.steps.len() - 1);
    match &mut step {
        SequenceStep::Goto(position) => {
            _ = show_number_field(ui, "Go to step", "Goto position", position, 0..=last_index)
        }
        SequenceStep::Show(pose) => {
            let combo = ComboBox::from_id_salt("sprite")
                .width(92.0)
                .truncate()
                .selected_text(spriteset.sprite_name(pose.sprite));
            let add_options = |ui: &mut Ui| {
                spriteset
                    .set
                    .sprites
                    .keys()
                    .for_each(|id| _ = ui.selectable_value(&mut pose.sprite, *id, spriteset.sprite_name(*id)))
            };
            combo.show_ui(ui, add_options).response.accessible_name("Sprite of the frame");
            show_number_field(ui, "Delay", "Delay in ticks", &mut pose.delay.0, 0..=i32::MAX as u32);
            show_number_field(ui, "X", "Frame offset x", &mut pose.offset.x, POSITION_RANGE);
            show_number_field(ui, "Y", "Frame offset y", &mut pose.offset.y, POSITION_RANGE);
        }
    }
    let moves = [
        (Icon::ChevronLeft, "Move Step Earlier", location.index.checked_sub(1)),
        (Icon::ChevronRight, "Move Step Later", Some(location.index + 1)),
    ];
    for (icon, name, index) in moves {
        let index = index.filter(|index| *index <= last_index);
        if let Some(index) = ui
            .add_enabled_ui(index.is_some(), |ui| widgets::show_icon_button(ui, icon, name))
            .inner
            .clicked()
            .then_some(index)
            .flatten()
        {
            editor.edit_sequence("Move Step", location.sequence, |edited_sequence| {
                edited_sequence.swap_steps(location.index, index)
            });
            editor.sprites.sprite_editor.selected_step = Some(StepLocation { index, ..location });
        }
    }
    if widgets::show_icon_button(ui, Icon::Trash, "Delete Step").clicked() {
        editor.delete_sprite_selection();
    }
    ui.add_space(8.0);
    ui.weak("Sequence");
    show_number_field(ui, "X", "Sequence offset x", &mut offset.x, POSITION_RANGE);
    show_number_field(ui, "Y", "Sequence offset y", &mut offset.y, POSITION_RANGE);
    if (step, offset) != (old_step, sequence.offset) {
        editor.edit_sequence(UndoMode::gesture("change-step", "Change Step"), location.sequence, |edited_sequence| {
            edited_sequence.steps.get_mut(location.index).into_iter().for_each(|edited_step| *edited_step = step);
            edited_sequence.offset = offset;
        });
        editor.current_spriteset().into_iter().for_each(|set| editor.sprites.sprite_editor.select_step(&set, location));
    }
}
