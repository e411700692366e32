//! The Problems panel.

use egui::{Align, Button, Color32, Layout, RichText, Sense, Ui, vec2};
use lucide_icons::Icon;

use crate::{
    editor::{
        Editor, UiRequest,
        projects::{ProjectDialog, panel},
    },
    project::{ArrivalRule, Config, LinkSuggestion, Problem, ProjectSnapshot, Severity, format_count},
    ui::{App, theme, widgets},
};

pub fn get_severity_style(ui: &Ui, severity: Severity) -> (Icon, Color32) {
    match severity {
        Severity::Error => (Icon::CircleX, theme::colors(ui.visuals()).danger),
        Severity::Warning => (Icon::TriangleAlert, theme::colors(ui.visuals()).warning),
    }
}

/// Cancelling closes the project, since its checks and renames need every file.
fn show_indexing_progress(ui: &mut Ui, editor: &mut Editor, files_read: u64) {
    ui.weak(format!("Reading the project: {}…", format_count(files_read, "file")));
    ui.add_space(6.0);
    if ui.small_button("Cancel").accessible_name("Stop reading the project").clicked() {
        editor.run_command("project.close");
    }
    ui.ctx().request_repaint_after(std::time::Duration::from_millis(250));
}

/// Shows the problem count as a button.
pub fn show_badge(ui: &mut Ui, editor: &mut Editor) {
    if let Some(files_read) = editor.projects.indexing_progress() {
        return show_indexing_progress(ui, editor, files_read);
    }
    let Some(snapshot) = editor.projects.snapshot() else { return };
    let colors = theme::colors(ui.visuals());
    let ((icon, color), text) = match snapshot.problems.first() {
        _ if !snapshot.is_complete => ((Icon::Hourglass, colors.weak), "Checking…".to_owned()),
        Some(worst_problem) => (
            get_severity_style(ui, worst_problem.code.severity()),
            format_count(snapshot.problems.len() as u64, "problem"),
        ),
        None if snapshot.watch_error.is_some() => {
            (get_severity_style(ui, Severity::Warning), "Checks may be late".to_owned())
        }
        None if !snapshot.suggestions.is_empty() => ((Icon::Lightbulb, colors.accent), "Exits found".to_owned()),
        None => ((Icon::CircleCheck, colors.weak), "No problems".to_owned()),
    };
    let button = Button::new((widgets::build_icon_text(icon).color(color), RichText::new(&text).color(color)))
        .frame_when_inactive(false);
    if ui.add(button).accessible_name(text).on_hover_text("Show the Problems panel").clicked() {
        editor.messages.push_request(UiRequest::ShowPanel(panel::PROBLEMS));
    }
}

fn describe_suggestion(LinkSuggestion { rule, exit_count: exits }: &LinkSuggestion) -> String {
    let arrival = match &rule.arrival {
        ArrivalRule::Anywhere => String::new(),
        ArrivalRule::Object { property, .. } => format!(" and a place in {property:?}"),
        ArrivalRule::Cell { x, y } => format!(" and a cell in {x:?} and {y:?}"),
    };
    format!("Objects of class {:?} look like exits: {exits} of them name a map in {:?}{arrival}.", rule.class, rule.map)
}

/// Suggests the exit rules that the maps appear to use. Returns true if they are accepted.
pub fn show_suggestions(ui: &mut Ui, snapshot: &ProjectSnapshot) -> bool {
    if snapshot.suggestions.is_empty() {
        return false;
    }
    let frame = egui::Frame::new().fill(theme::colors(ui.visuals()).selected).corner_radius(5.0).inner_margin(6.0);
    let add_contents = |ui: &mut Ui| {
        let is_accepted = widgets::show_primary_button(ui, "Treat as Exits").clicked();
        let text = snapshot.suggestions.iter().map(describe_suggestion).collect::<Vec<_>>().join("\n");
        ui.with_layout(Layout::top_down(Align::Min), |ui| ui.add(egui::Label::new(text).wrap()));
        is_accepted
    };
    frame.show(ui, |ui| ui.with_layout(Layout::right_to_left(Align::Min), add_contents).inner).inner
}

fn show_row(ui: &mut Ui, editor: &mut Editor, config: &Config, problem: &Problem) {
    let (row, colors) = (
        widgets::show_list_row(ui, ui.scope_id().with("row"), &problem.message, false, Sense::click()),
        theme::colors(ui.visuals()),
    );
    let (file, mut rect) = (config.display_path(&problem.location.file), row.rect.shrink2(vec2(4.0, 1.0)));
    rect.max.x -= 8.0;
    if let Some(fix) = &problem.fix {
        let mut fix_ui = ui.new_child(
            egui::UiBuilder::new()
                .max_rect(rect.with_min_x(rect.right() - rect.width() * 0.35))
                .layout(Layout::right_to_left(Align::Center)),
        );
        let label = fix.label(config);
        let button = fix_ui
            .add(Button::new((widgets::build_icon_text(Icon::Wrench), label.as_str())).small().truncate())
            .accessible_name(&label);
        rect.max.x = button.rect.left() - 6.0;
        if button.clicked() {
            editor.fix_problem(problem);
        }
    }
    let (icon, color) = get_severity_style(ui, problem.code.severity());
    widgets::paint_icon(ui, rect.left_center() + vec2(8.0, 0.0), icon, 14.0, color);
    let name_rect = rect.with_min_x(rect.left() + 22.0).with_max_x(rect.left() + rect.width() * 0.3);
    let end = widgets::paint_text_line(ui, name_rect, &super::format_file_name(&problem.location.file), colors.weak);
    widgets::paint_text_line(ui, rect.with_min_x(end + 8.0), &problem.message, colors.text);
    if row.on_hover_text(format!("{file}\n{}", problem.message)).clicked() {
        editor.reveal_location(problem.location.clone());
    }
}

pub fn show(ui: &mut Ui, app: &mut App) {
    let editor = &mut app.editor;
    let Some(snapshot) = editor.projects.snapshot().cloned() else {
        return widgets::show_empty_hint(ui, "Open or save a map to have it checked.");
    };
    if let Some(error) = &snapshot.watch_error {
        ui.colored_label(ui.visuals().warn_fg_color, format!("Changes on disk may show late: {error}"));
    }
    if show_suggestions(ui, &snapshot) {
        editor.adopt_suggested_links();
    }
    ui.horizontal_wrapped(|ui| {
        let errors = snapshot.problems.partition_point(|problem| problem.code.severity() == Severity::Error);
        let counts = [
            (errors, "error"),
            (snapshot.problems.len() - errors, "warning"),
            (snapshot.project.maps().count(), "map"),
        ];
        let [errors, warnings, maps] = counts.map(|(count, noun)| format_count(count as u64, noun));
        ui.weak(if snapshot.is_complete {
            format!("{errors} and {warnings} in {maps}.")
        } else {
            "Checking…".into()
        });
        if !editor.projects.has_directory() && ui.link("Check the whole folder").clicked() {
            editor.require_project();
        }
        if !snapshot.project.config.settings().solid.is_set()
            && ui.link("Say what is solid, to check walls too").clicked()
        {
            editor.show_project_dialog(ProjectDialog::Settings);
        }
    });
    super::show_rows(ui, "problems", snapshot.problems.len(), None, |ui, index| {
        show_row(ui, editor, &snapshot.project.config, &snapshot.problems[index])
    });
}
