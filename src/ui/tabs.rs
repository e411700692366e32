//! The tab bar of open documents above the canvas.

use egui::{Frame, Role, ScrollArea, Sense, Ui, WidgetInfo, pos2, vec2};
use lucide_icons::Icon;

use super::{menus, theme, widgets};
use crate::{
    editor::{DocumentId, Editor},
    formats::ContentKind,
    ui::keyboard_focus::FollowFocus,
};

pub const HEIGHT: f32 = 28.0;

pub fn show_tab_bar(ui: &mut Ui, editor: &mut Editor) {
    Frame::new().fill(theme::colors(ui.visuals()).bar).show(ui, |ui| {
        ui.set_min_width(ui.available_width());
        let bar_rect = ui.available_rect_before_wrap();
        let area = ScrollArea::horizontal().id_salt("tabs").max_width(bar_rect.width() - HEIGHT).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                editor
                    .documents
                    .iter()
                    .map(|document| document.id)
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|id| show_tab(ui, editor, id));
            });
        });
        if area.content_size.x > area.inner_rect.width() + 1.0 {
            let button_rect = bar_rect.with_min_x(bar_rect.right() - HEIGHT).with_max_y(bar_rect.top() + HEIGHT);
            show_overflow_menu(ui, editor, button_rect.shrink(3.0));
        }
    });
}

/// Shows a button that lists all tabs, for when they overflow the bar.
fn show_overflow_menu(ui: &mut Ui, editor: &mut Editor, rect: egui::Rect) {
    const NAME: &str = "All Tabs";
    let (id, color) = (ui.scope_id().with(NAME), ui.visuals().text_color());
    let button = widgets::show_icon_button_at(ui, rect, id, Icon::ChevronDown, NAME, color, false).on_hover_text(NAME);
    let tabs: Vec<_> = editor.documents.iter().map(|document| (document.id, document.title())).collect();
    egui::Popup::menu(&button).show(|ui| {
        ScrollArea::vertical().show_following_focus(ui, |ui| {
            for (id, title) in tabs {
                if menus::show_entry(ui, (editor.documents.active_id() == Some(id)).then_some(Icon::Check), &title)
                    .clicked()
                {
                    editor.activate_document(id);
                }
            }
        });
    });
}

fn show_tab(ui: &mut Ui, editor: &mut Editor, id: DocumentId) {
    let Some(document) = editor.documents.find(id) else { return };
    let (colors, title, is_current, is_unsaved) = (
        theme::colors(ui.visuals()),
        document.title(),
        editor.documents.active_id() == Some(id),
        document.is_unsaved(),
    );
    let text_width = ui
        .painter()
        .layout_no_wrap(title.clone(), egui::TextStyle::Body.resolve(ui.style()), colors.text)
        .size()
        .x
        .min(220.0);
    let (_, rect) = ui.allocate_space(vec2(text_width + 62.0, HEIGHT));
    let response = ui.interact(rect, ui.scope_id().with(id), Sense::click_and_drag());
    response.widget_info(|| {
        WidgetInfo::selected(
            Role::Tab,
            true,
            is_current,
            format!("{title}{}", if is_unsaved { " (unsaved)" } else { "" }),
        )
    });
    if is_current || response.contains_pointer() {
        ui.painter().rect_filled(rect, 0.0, if is_current { colors.panel } else { colors.control });
    }
    if is_current {
        ui.painter().hline(rect.x_range(), rect.top() + 1.0, (2.0, colors.accent));
        // Scroll the tab into view when it becomes current, and again when the bar's width changes.
        let (scroll_key, state_id) = ((id, ui.clip_rect().width()), ui.scope_id().with("shown"));
        if ui.data_mut(|data| data.get_temp_mut_or_default::<Option<(DocumentId, f32)>>(state_id).replace(scroll_key))
            != Some(scroll_key)
        {
            response.scroll_to_me(None);
        }
    }
    let icon = match document.kind {
        ContentKind::Map => Icon::Map,
        ContentKind::Tileset => Icon::LayoutGrid,
        ContentKind::Template => Icon::Component,
    };
    widgets::paint_icon(ui, rect.left_center() + vec2(17.0, 0.0), icon, 13.0, colors.weak);
    widgets::paint_text_line(
        ui,
        rect.with_min_x(rect.left() + 30.0).with_max_x(rect.right() - 28.0),
        &title,
        if is_current { colors.strong } else { colors.weak },
    );
    let response = response
        .on_hover_text(document.path.as_ref().map_or("Not saved yet".into(), |path| path.display().to_string()));

    let button_rect = egui::Rect::from_center_size(pos2(rect.right() - 16.0, rect.center().y), vec2(20.0, 20.0));
    let shows_dot = is_unsaved && !ui.rect_contains_pointer(button_rect);
    let color = if shows_dot { egui::Color32::TRANSPARENT } else { colors.weak };
    let close_button = widgets::show_icon_button_at(
        ui,
        button_rect,
        response.id.with("close"),
        Icon::X,
        &format!("Close {title}"),
        color,
        false,
    );
    if shows_dot {
        ui.painter().circle_filled(button_rect.center(), 4.0, colors.warning);
    }
    if close_button.clicked() || response.middle_clicked() {
        editor.close_documents(vec![id]);
    } else if response.clicked() || response.drag_started() || menus::is_context_menu_requested(&response) {
        editor.activate_document(id);
    }
    response.dnd_set_drag_payload(id);
    if let Some(dragged_id) = response.dnd_release_payload::<DocumentId>() {
        editor.documents.move_tab(*dragged_id, id);
    }
    menus::show_context_menu(&response, |ui| {
        menus::show_commands(
            ui,
            editor,
            &["file.save", "file.save-as", "file.reload", "file.versions", "", "file.close", "file.close-all"],
        )
    });
}
