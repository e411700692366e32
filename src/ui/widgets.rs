//! Small widgets that the panels and dialogs share.

use egui::{
    Align, Align2, Button, Color32, ComboBox, DragValue, Id, Layout, Rect, Response, RichText, Role, Sense, TextEdit,
    Ui, WidgetInfo, pos2, vec2,
};
use lucide_icons::Icon;

use super::theme::{self, ROW_HEIGHT};
use crate::{editor::Editor, model::Color};

pub fn build_icon_text(icon: Icon) -> RichText {
    RichText::new(icon.unicode()).font(theme::icon_font(14.0))
}

pub fn paint_icon(ui: &Ui, center: egui::Pos2, icon: Icon, size: f32, color: Color32) {
    ui.painter().text(center, Align2::CENTER_CENTER, icon.unicode(), theme::icon_font(size), color);
}

/// An icon button in `rect`, for placing inside a row.
pub fn show_icon_button_at(
    ui: &mut Ui,
    rect: Rect,
    id: Id,
    icon: Icon,
    name: &str,
    color: Color32,
    is_selected: bool,
) -> Response {
    let (response, colors) = (ui.interact(rect, id, Sense::click()), theme::colors(ui.visuals()));
    response.widget_info(|| WidgetInfo::selected(Role::Button, ui.is_enabled(), is_selected, name));
    if is_selected || response.hovered() || response.has_focus() {
        let outline = egui::Stroke::new(1.0, if response.has_focus() { colors.accent } else { Color32::TRANSPARENT });
        ui.painter().rect(
            rect,
            5.0,
            if is_selected { colors.selected } else { colors.hover },
            outline,
            egui::StrokeKind::Inside,
        );
    }
    paint_icon(
        ui,
        rect.center(),
        icon,
        (rect.height() * 0.62).round(),
        if is_selected { colors.strong } else { color },
    );
    response
}

fn show_sized_icon_button(ui: &mut Ui, size: f32, icon: Icon, name: &str, is_selected: bool) -> Response {
    let (id, rect) = ui.allocate_space(vec2(size, size));
    show_icon_button_at(ui, rect, id, icon, name, ui.visuals().text_color(), is_selected)
}

/// `name` is the tooltip and the accessible name.
pub fn show_icon_button(ui: &mut Ui, icon: Icon, name: &str) -> Response {
    show_icon_toggle(ui, icon, name, false)
}

pub fn show_icon_toggle(ui: &mut Ui, icon: Icon, name: &str, is_selected: bool) -> Response {
    show_sized_icon_button(ui, ROW_HEIGHT, icon, name, is_selected).on_hover_text(name)
}

/// Shows the icon button for command `id`, with its shortcut in the tooltip.
pub fn show_command_icon(ui: &mut Ui, editor: &mut Editor, id: &str, size: f32) {
    let Some(command) = editor.commands.find(id) else { return };
    let (icon, is_selected) = (command.icon.unwrap_or(Icon::Circle), command.is_checked(editor) == Some(true));
    let response = ui
        .add_enabled_ui(command.is_enabled(editor), |ui| {
            show_sized_icon_button(ui, size, icon, command.label.as_str(), is_selected)
        })
        .inner;
    let tooltip = |ui: &mut Ui| {
        ui.horizontal(|ui| {
            ui.label(command.label.as_str());
            command.chords(editor).first().map(|chord| ui.weak(chord.label()));
        });
    };
    if response.on_hover_ui(tooltip).on_disabled_hover_ui(tooltip).clicked() {
        command.run(editor);
    }
}

/// Shows a labelled button for command `id`.
pub fn show_command_button(ui: &mut Ui, editor: &mut Editor, id: &str) {
    let Some(command) = editor.commands.find(id) else { return };
    let button = command.icon.map_or_else(
        || Button::new(command.label.as_str()),
        |icon| Button::new((build_icon_text(icon), command.label.as_str())),
    );
    if ui.add_enabled(command.is_enabled(editor), button).accessible_name(&command.label).clicked() {
        command.run(editor);
    }
}

pub fn show_primary_button(ui: &mut Ui, label: &str) -> Response {
    ui.add(Button::new(RichText::new(label).color(Color32::WHITE)).fill(theme::PRIMARY).min_size(vec2(84.0, 26.0)))
}

/// Shows a full-width list row. The caller paints its contents.
pub fn show_list_row(ui: &mut Ui, id: Id, name: &str, is_selected: bool, sense: Sense) -> Response {
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
    let (response, colors) = (ui.interact(rect, id, sense), theme::colors(ui.visuals()));
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_selected, name));
    super::keyboard_focus::handle_row_navigation(&response);
    if is_selected || response.contains_pointer() || response.has_focus() {
        ui.painter().rect_filled(rect, 4.0, if is_selected { colors.selected } else { colors.control });
    }
    response
}

/// Paints one left-aligned line of `text`, truncated to `rect`. Returns the x coordinate of its end.
pub fn paint_text_line(ui: &Ui, rect: Rect, text: &str, color: Color32) -> f32 {
    let mut job = egui::text::LayoutJob::simple_singleline(
        text.replace('\n', " "),
        egui::TextStyle::Body.resolve(ui.style()),
        color,
    );
    job.wrap = egui::text::TextWrapping::truncate_at_width(rect.width().max(1.0));
    let galley = ui.painter().layout_job(job);
    let size = galley.size();
    ui.painter().galley(pos2(rect.left(), rect.center().y - size.y / 2.0), galley, color);
    rect.left() + size.x
}

/// Shows a list row with an icon, a name and dimmed detail text.
pub fn show_text_row(ui: &mut Ui, id: Id, icon: Option<Icon>, name: &str, detail: &str, is_selected: bool) -> Response {
    let (response, colors) = (show_list_row(ui, id, name, is_selected, Sense::click()), theme::colors(ui.visuals()));
    let rect = response.rect.shrink2(vec2(6.0, 0.0));
    icon.into_iter().for_each(|icon| paint_icon(ui, rect.left_center() + vec2(8.0, 0.0), icon, 14.0, colors.weak));
    let end =
        paint_text_line(ui, rect.with_min_x(rect.left() + if icon.is_some() { 22.0 } else { 0.0 }), name, colors.text);
    if end + 30.0 < rect.right() {
        paint_text_line(ui, rect.with_min_x(end + 8.0), detail, colors.weak);
    }
    response
}

pub fn show_search_field(ui: &mut Ui, text: &mut String, hint: &str) -> Response {
    ui.add(
        TextEdit::singleline(text)
            .prefix(build_icon_text(Icon::Search).weak())
            .hint_text(hint)
            .desired_width(ui.available_width()),
    )
    .accessible_name(hint)
}

/// Shows placeholder text in an empty panel.
pub fn show_empty_hint(ui: &mut Ui, text: &str) {
    ui.add_space(10.0);
    ui.vertical_centered(|ui| ui.weak(text));
    ui.add_space(6.0);
}

pub fn show_heading(ui: &mut Ui, text: &str) {
    ui.add_space(6.0);
    ui.separator();
    ui.label(RichText::new(text).strong());
}

/// Shows `label` on the left and a control in the remaining width. `label` is the control's accessible name.
pub fn show_labelled_control(
    ui: &mut Ui,
    label: impl Into<RichText>,
    add_control: impl FnOnce(&mut Ui) -> Response,
) -> (Response, Response) {
    let (width, height) = ((ui.available_width() * 0.36).clamp(76.0, 150.0), ui.spacing().interact_size.y);
    let row = ui.horizontal_top(|ui| {
        let left = ui.allocate_ui_with_layout(vec2(width, height), Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(vec2(width, height));
            ui.add(egui::Label::new(label.into()).truncate().sense(Sense::CLICK))
        });
        let control = add_control(ui).labelled_by(left.inner.id);
        (left.inner, control)
    });
    row.inner
}

pub fn show_form_row(ui: &mut Ui, label: &str, add_control: impl FnOnce(&mut Ui) -> Response) -> Response {
    show_labelled_control(ui, RichText::new(label).weak(), add_control).1
}

/// Adds `widget`, stretched to the available width.
pub fn add_full_width(ui: &mut Ui, widget: impl egui::Widget) -> Response {
    ui.add_sized([ui.available_width(), ui.spacing().interact_size.y], widget)
}

thread_local! {
    /// The last rejected input. egui's number parser callback has no access to the application state.
    static INVALID_NUMBER_TEXT: std::cell::Cell<Option<String>> = const { std::cell::Cell::new(None) };
}

/// Takes the warning message, if non-numeric text was committed in a number field.
pub fn take_number_parse_error() -> Option<String> {
    INVALID_NUMBER_TEXT
        .take()
        .map(|text| format!("“{text}” is not a number, so the value is as it was. Type digits only."))
}

/// A number field that shows full precision and does not clamp an existing out-of-range value.
pub fn build_number_field<N: egui::emath::Numeric>(value: &mut N, range: std::ops::RangeInclusive<N>) -> DragValue<'_> {
    let parse = |text: &str| {
        let number = text.trim().replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite());
        if number.is_none() && !text.trim().is_empty() {
            INVALID_NUMBER_TEXT.set(Some(text.trim().to_owned()));
        }
        number
    };
    DragValue::new(value)
        .range(range)
        .clamp_existing_to_range(false)
        .update_while_editing(false)
        .custom_formatter(|number, _| number.to_string())
        .custom_parser(parse)
}

/// Shows two number fields side by side, with `names` as their accessible names.
pub fn show_number_pair<N: egui::emath::Numeric>(
    ui: &mut Ui,
    values: [&mut N; 2],
    names: [&str; 2],
    range: std::ops::RangeInclusive<N>,
) -> Response {
    let size = vec2((ui.available_width() - ui.spacing().item_spacing.x) / 2.0, ui.spacing().interact_size.y);
    // Minimize padding, or a long number would widen the panel.
    ui.spacing_mut().button_padding.x = 1.0;
    let mut response = ui.response();
    for (value, name) in values.into_iter().zip(names) {
        if ui
            .add_sized(size, build_number_field(value, range.clone()))
            .accessible_name(name)
            .on_hover_text(name)
            .changed()
        {
            response.mark_changed();
        }
    }
    response
}

/// Converts `color-dodge` to `Color dodge`.
pub fn to_sentence_case(word: &str) -> String {
    let word = if word == "topdown" { "top-down" } else { word };
    let mut characters = word.chars().map(|character| if character == '-' { ' ' } else { character });
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}

/// A drop-down of an enum's values.
pub fn show_enum_combo<T: strum::VariantArray + PartialEq + Copy + ToString>(ui: &mut Ui, value: &mut T) -> Response {
    let previous = *value;
    let combo = ComboBox::from_id_salt(ui.next_auto_id())
        .width(ui.available_width())
        .truncate()
        .selected_text(to_sentence_case(&value.to_string()));
    let mut response = combo
        .show_ui(ui, |ui| {
            T::VARIANTS
                .iter()
                .for_each(|variant| _ = ui.selectable_value(value, *variant, to_sentence_case(&variant.to_string())))
        })
        .response;
    if *value != previous {
        response.mark_changed();
    }
    response
}

/// Control characters are invalid in XML, so they are removed as they are typed or pasted.
pub fn show_text_field(ui: &mut Ui, value: &mut String, multi_line: bool) -> Response {
    let newline_modifiers = if multi_line { egui::Modifiers::SHIFT } else { egui::Modifiers::NONE };
    let edit = if multi_line { TextEdit::multiline(value).desired_rows(1) } else { TextEdit::singleline(value) };
    let response = ui.add(
        edit.return_key(egui::KeyboardShortcut::new(newline_modifiers, egui::Key::Enter))
            .desired_width(ui.available_width())
            .margin(vec2(5.0, 3.0)),
    );
    if response.changed() {
        value.retain(|character| !character.is_control() || character == '\n' || character == '\t');
    }
    let is_unshifted_enter = |event: &egui::Event| matches!(event, egui::Event::Key { key: egui::Key::Enter, pressed: true, modifiers, .. } if !modifiers.shift);
    if multi_line && response.has_focus() && ui.input(|input| input.events.iter().any(is_unshifted_enter)) {
        response.surrender_focus();
    }
    response
}

/// Shows a text field for a value that the caller parses and formats. The raw input is preserved while the field has
/// focus, and is returned whenever it changes.
pub fn show_parsed_text_field(ui: &mut Ui, current: String, hint: &str) -> (Response, Option<String>) {
    let id = ui.next_auto_id().with("raw text");
    let mut input = ui
        .data(|data| data.get_temp::<String>(id))
        .filter(|_| ui.memory(|memory| memory.has_focus(id)))
        .unwrap_or(current);
    let response = ui.add(
        TextEdit::singleline(&mut input)
            .id(id)
            .hint_text(hint)
            .desired_width(ui.available_width())
            .margin(vec2(5.0, 3.0)),
    );
    input.retain(|character| !character.is_control());
    ui.data_mut(|data| data.insert_temp(id, input.clone()));
    let changed = response.changed();
    (response, changed.then_some(input))
}

/// Shows a swatch that opens a color picker, and a hex field. Clearing the field sets `value` to `None`.
pub fn show_color_field(ui: &mut Ui, value: &mut Option<Color>) -> Response {
    let Color { r, g, b, a } = value.unwrap_or(Color::WHITE);
    let mut channels = [r, g, b, a];
    ui.spacing_mut().interact_size.x = 28.0;
    let swatch = ui.color_edit_button_srgba_unmultiplied(&mut channels).accessible_name("Pick a colour");
    if swatch.changed() {
        let [r, g, b, a] = channels;
        *value = Some(Color { r, g, b, a });
    } else if value.is_none() {
        ui.painter().rect_filled(swatch.rect.shrink(1.0), 3.0, ui.visuals().extreme_bg_color);
        paint_icon(ui, swatch.rect.center(), Icon::Pipette, 13.0, ui.visuals().weak_text_color());
    }
    let (mut response, input) =
        show_parsed_text_field(ui, value.map(|color| color.to_string()).unwrap_or_default(), "None");
    match input.as_deref().map(|input| input.trim().trim_start_matches('#')) {
        Some("") => *value = None,
        Some(digits) => *value = format!("#{digits}").parse().ok().or(*value),
        None => {}
    }
    if swatch.changed() {
        response.mark_changed();
    }
    response
}

/// Gives a text field the focus, with all its text selected so that typing replaces it.
pub fn focus_and_select(ui: &Ui, field: &Response) {
    use egui::text::{CCursor, CCursorRange};
    let mut state = TextEdit::load_state(ui.ctx(), field.id).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(usize::MAX / 2))));
    state.store(ui.ctx(), field.id);
    field.request_focus();
    ui.ctx().request_repaint();
}

/// Like `add_full_width`, but left-aligned.
pub fn add_full_width_left(ui: &mut Ui, widget: impl egui::Widget) -> Response {
    ui.allocate_ui_with_layout(
        vec2(ui.available_width(), ui.spacing().interact_size.y),
        Layout::left_to_right(Align::Center),
        |ui| ui.add(widget),
    )
    .inner
}

/// Paints light text on a dark background, legible over any map.
pub fn paint_badge(painter: &egui::Painter, position: egui::Pos2, anchor: Align2, text: &str) -> Rect {
    let galley = painter.layout_no_wrap(text.to_owned(), egui::FontId::proportional(12.5), Color32::WHITE);
    let rect = anchor.anchor_size(position, galley.size() + vec2(12.0, 4.0));
    painter.rect_filled(rect, 4.0, Color32::from_black_alpha(200));
    painter.galley(rect.min + vec2(6.0, 2.0), galley, Color32::WHITE);
    rect
}
