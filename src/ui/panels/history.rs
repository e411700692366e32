//! The History panel: lists the undo history, and jumps to the clicked entry.

use egui::{ScrollArea, Sense, Ui};

use crate::ui::{App, keyboard_focus::FollowFocus, theme, widgets};

pub fn show(ui: &mut Ui, app: &mut App) {
    let Some(document) = app.editor.document() else {
        return widgets::show_empty_hint(ui, "Open a map to see its edits.");
    };
    let (id, entries, position, mut clicked_index) =
        (document.id, document.history.entries(), document.history.position(), None);
    let document_label = document.history.next_entry(false).map(|entry| entry.label.as_str());
    if let Some(project_label) = app.editor.next_history_label(false).filter(|label| Some(*label) != document_label) {
        ui.add(
            egui::Label::new(
                egui::RichText::new(format!("Undo first takes back, in other files: {project_label}")).weak(),
            )
            .wrap(),
        );
    }
    ui.spacing_mut().item_spacing.y = 0.0;
    ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true).show_rows_following_focus(
        ui,
        theme::ROW_HEIGHT,
        entries.len(),
        |ui, rows| {
            for index in rows {
                let row = widgets::show_list_row(
                    ui,
                    ui.scope_id().with(index),
                    &format!("Step {index}: {}", entries[index].label),
                    index == position,
                    Sense::click(),
                );
                let color = if index > position { ui.visuals().weak_text_color() } else { ui.visuals().text_color() };
                widgets::paint_text_line(ui, row.rect.shrink2([8.0, 0.0].into()), &entries[index].label, color);
                clicked_index = row.clicked().then_some(index).or(clicked_index);
            }
        },
    );
    clicked_index.into_iter().for_each(|position| app.editor.navigate_history(id, position));
}
