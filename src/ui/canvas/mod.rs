//! The map canvas.

mod input;
mod overlays;

use std::{collections::BTreeSet, sync::Arc};

use egui::{EventFilter, Id, Popup, Role, Sense, Ui, WidgetInfo};

use super::{App, Viewport, feature::FEATURES, menus, pages::PageCache, theme};
use crate::{
    edit::objects,
    editor::{
        Document, DocumentId, Editor, Zoom,
        commands::Menu,
        tools::{EDIT_POINTS, LayerScope},
    },
    model::{Color, Parallax},
    project::Types,
    render::{GridLines, Options, Scene},
};

/// Above this many selected objects, outlines are rendered into the cached pages instead of being drawn every frame.
const MAX_VECTOR_OUTLINES: usize = 200;

pub fn id() -> Id {
    Id::unique("canvas")
}

#[derive(Default)]
pub struct Canvas {
    pub viewport: Option<Viewport>,
    pub should_open_menu: bool,
    /// The tool's preview must be recomputed.
    pub is_stale: bool,
    pub pages: PageCache,
    document_id: Option<DocumentId>,
    pointer: input::PointerState,
}

impl App {
    /// The scene that the canvas last drew.
    pub fn canvas_scene(&self) -> Option<&Scene> {
        self.canvas.pages.scene()
    }
}

fn build_render_options(ui: &Ui, editor: &Editor, document: &Document) -> Options {
    let (preferences, map) = (&editor.settings.preferences, document.displayed_map());
    let has_parallax = preferences.parallax && map.all_layers().any(|layer| layer.parallax != Parallax::one());
    Options {
        collision_shapes: preferences.show_collision && document.collision_tile().is_none(),
        animated: preferences.animate,
        backdrop_color: Some(theme::from_egui(theme::colors(ui.visuals()).map_background)),
        grid: preferences
            .show_grid
            .then(|| GridLines { color: Color::BLACK.with_alpha(46), offset: editor.current_layer_offset() }),
        highlighted_layer: document.selection.layer().filter(|_| preferences.highlight_layer),
        outlined_objects: Some(&document.selection.objects).filter(|keys| keys.len() > MAX_VECTOR_OUTLINES).cloned(),
        camera: has_parallax.then_some(document.view.center),
        class_colors: editor.projects.class_colors(),
        unfilled_classes: Arc::new(list_unfilled_classes(&editor.projects.types())),
        ..Options::default()
    }
}

fn list_unfilled_classes(types: &Types) -> BTreeSet<String> {
    types.object_classes().filter(|class| !class.draw_fill).map(|class| class.name.clone()).collect()
}

pub fn show(ui: &mut Ui, app: &mut App) {
    let (_, rect) = ui.allocate_space(ui.available_size());
    // Tab on the canvas toggles the panels, so Tab navigation must skip the canvas.
    let is_tabbing = ui.input(|input| input.key_pressed(egui::Key::Tab)) && !ui.memory(|memory| memory.has_focus(id()));
    let response =
        ui.interact(rect, id(), if is_tabbing { Sense::CLICK | Sense::DRAG } else { Sense::click_and_drag() });
    response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Map canvas"));
    // The canvas takes keyboard focus whenever no other widget has it.
    if (response.is_pointer_button_down_on() || ui.memory(|memory| memory.focused().is_none()))
        && !is_tabbing
        && !Popup::is_any_open(ui.ctx())
        && !app.dialogs.is_open(&app.editor)
    {
        response.request_focus();
    }
    ui.memory_mut(|memory| {
        memory.set_focus_lock_filter(
            id(),
            EventFilter { tab: true, horizontal_arrows: true, vertical_arrows: true, escape: true },
        )
    });

    let Some(document) = app.editor.document().filter(|_| rect.is_positive()) else { return };
    let (document_id, mut view) = (document.id, document.view);
    view.pixel_ratio = ui.pixels_per_point().into();
    view.size = euclid::size2(rect.width(), rect.height()).to_f64() * view.pixel_ratio;
    if !view.is_initialized {
        view.initialize(document.bounds(), Zoom(if document.collision_tile().is_some() { 24.0 } else { 4.0 }));
    }
    if let Some(active_view) = app.editor.documents.active_view_mut() {
        *active_view = view;
    }
    if app.canvas.document_id.replace(document_id) != Some(document_id) {
        app.canvas.pages = PageCache::default();
    }
    let is_captured = std::mem::take(&mut app.canvas.pointer.is_captured);
    input::handle_pointer_input(ui, &response, app, is_captured);

    let Some(viewport) = app.editor.document().map(|document| Viewport::from_view(rect, &document.view)) else {
        return;
    };
    let painter = ui.painter_at(rect);
    app.canvas.viewport = Some(viewport);
    FEATURES.iter().for_each(|feature| (feature.paint_underlay)(&painter, &viewport, app));
    if let Some(document) = app.editor.document() {
        app.canvas.pages.paint(
            &painter,
            &viewport,
            document.displayed_map(),
            build_render_options(ui, &app.editor, document),
            &app.editor.images,
        );
    }
    overlays::paint(&painter, &viewport, app.canvas.pages.scene(), &mut app.editor);
    let mut overlay_ui = ui.new_child(egui::UiBuilder::new().max_rect(rect));
    overlay_ui.set_clip_rect(rect);
    app.canvas.pointer.is_captured =
        FEATURES.iter().filter(|feature| (feature.show_overlay)(&mut overlay_ui, &response, &viewport, app)).count()
            > 0;

    app.canvas.should_open_menu |= ui.memory(|memory| memory.focused()).is_none_or(|focused| focused == id())
        && menus::is_context_menu_key_pressed(ui.ctx());
    // Open the menu after the button is released, or the same click would close it.
    let should_open = !ui.input(|input| input.pointer.any_down() || input.pointer.any_released())
        && std::mem::take(&mut app.canvas.should_open_menu);
    if app.canvas.should_open_menu && !ui.input(|input| input.pointer.any_down()) {
        ui.ctx().request_repaint();
    }
    Popup::menu(&response).open_memory(should_open.then_some(true.into())).at_pointer_fixed().show(|ui| {
        super::keyboard_focus::focus_first_menu_item(ui);
        show_context_menu(ui, &mut app.editor)
    });
}

pub fn show_context_menu(ui: &mut Ui, editor: &mut Editor) {
    if editor.toolbox.is_active(&EDIT_POINTS) {
        let ids = [
            "object.join-points",
            "object.split-segments",
            "object.delete-segment",
            "object.extend",
            "",
            "edit.delete",
        ];
        return menus::show_commands(ui, editor, &ids);
    }
    if !editor.acts_on_objects() && editor.toolbox.active_tool().scope == LayerScope::Objects {
        return menus::show_commands(ui, editor, &["edit.paste", "edit.paste-in-place", "edit.select-all"]);
    }
    menus::show_commands(ui, editor, &["edit.cut", "edit.copy", "edit.paste", "edit.delete", ""]);
    if !editor.acts_on_objects() {
        return menus::show_enabled_commands(
            ui,
            editor,
            &[
                "edit.flip-x",
                "edit.flip-y",
                "edit.rotate-right",
                "edit.rotate-left",
                "",
                "layer.via-copy",
                "map.crop",
                "edit.save-prefab",
            ],
        );
    }
    let layers =
        editor.map().into_iter().flat_map(|map| map.all_layers()).filter(|layer| layer.object_layer().is_some());
    let layers: Vec<_> = layers.map(|layer| (layer.key, layer.name.clone())).collect();
    menus::show_submenu(ui, "Move to Layer", |ui| {
        for (key, name) in layers.into_iter().rev() {
            if ui.add_enabled(editor.acts_on_objects(), egui::Button::new(name)).clicked() {
                editor.edit_or_warn("Move to Layer", |map, selection| {
                    objects::move_to_layer(map, &selection.objects, key);
                    selection.layers = vec![key];
                });
            }
        }
    });
    menus::show_menu_contents(ui, editor, Menu::Object);
}
