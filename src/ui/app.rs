//! The application state and its per-frame update.

use egui::{CentralPanel, Context, Frame, Panel, Ui, ViewportCommand};
use serde::{Deserialize, Serialize};

use super::{
    banners, canvas, dialogs, dock, feature::FEATURES, inspector, keyboard_focus, keys, menus, panels, projects, rules,
    software_gl, sprites, status_bar, theme, thumbnails::ThumbnailCache, toolbar, widgets,
};
use crate::editor::{Editor, InspectorTarget, Settings, UiRequest};

pub struct App {
    pub editor: Editor,
    pub(super) canvas: canvas::Canvas,
    pub(super) dock: dock::Dock,
    pub(super) panels: panels::State,
    pub(super) inspector: inspector::State,
    pub(super) dialogs: dialogs::State,
    pub(super) banners: banners::State,
    pub(super) keys: keys::State,
    pub(super) thumbnails: ThumbnailCache,
    pub(super) projects: projects::State,
    pub(super) rules: rules::State,
    pub(super) sprites: sprites::State,
    pub(super) should_focus_menu_bar: bool,
    title: String,
    is_quitting: bool,
    last_focused: Option<egui::Id>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct WindowState {
    size: [f32; 2],
    maximized: bool,
}

impl WindowState {
    const KEY: &str = "window";

    pub fn from_settings(settings: &Settings) -> Self {
        let stored = settings.other.get(Self::KEY).and_then(|value| Self::deserialize(value).ok());
        stored.unwrap_or(Self { size: [1360.0, 820.0], maximized: false })
    }

    pub fn apply_to(self, builder: egui::ViewportBuilder) -> egui::ViewportBuilder {
        builder.with_inner_size(self.size).with_maximized(self.maximized)
    }
}

impl App {
    pub fn new(ctx: &Context, editor: Editor) -> Self {
        theme::install(ctx);
        ctx.add_plugin(dock::DividerLabelPlugin);
        Self {
            dock: dock::Dock::new(&editor.settings),
            editor,
            canvas: Default::default(),
            panels: Default::default(),
            inspector: Default::default(),
            dialogs: Default::default(),
            banners: Default::default(),
            keys: Default::default(),
            thumbnails: Default::default(),
            projects: Default::default(),
            rules: Default::default(),
            sprites: Default::default(),
            should_focus_menu_bar: false,
            title: String::new(),
            is_quitting: false,
            last_focused: None,
        }
    }

    /// The canvas viewport of the last frame.
    pub fn viewport(&self) -> Option<super::Viewport> {
        self.canvas.viewport
    }

    /// False while a stale texture is displayed for part of the map.
    pub fn is_canvas_drawn(&self) -> bool {
        self.canvas.pages.is_complete
    }

    /// The screen rectangle of `tile` in the palette or the tileset tab, as of the last frame.
    pub fn palette_rect(&self, tile: crate::model::TileId) -> Option<egui::Rect> {
        let is_tileset_tab = self.editor.document().is_some_and(crate::editor::Document::shows_sheet);
        if is_tileset_tab { &self.panels.tileset_page } else { &self.panels.palette }.tile_rect(tile)
    }

    fn handle_window_events(&mut self, ctx: &Context) {
        let (dropped_files, refocused, close_requested) = ctx.input(|input| {
            let refocused = input.events.contains(&egui::Event::WindowFocused(true));
            (input.raw.dropped_files.clone(), refocused, input.viewport().close_requested())
        });
        dropped_files.iter().for_each(|file| self.editor.open_path(file.path()));
        if refocused {
            self.editor.check_file_changes();
        }
        if close_requested && !self.is_quitting {
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            self.editor.messages.clear_prompts();
            self.editor.quit();
        }
    }

    fn handle_requests(&mut self, ctx: &Context) {
        for request in self.editor.messages.take_requests() {
            ctx.request_repaint();
            match request {
                UiRequest::ShowForm(form) => self.dialogs.open(form, &mut self.editor),
                UiRequest::EnterPath(prompt) => self.dialogs.prompt_for_path(prompt),
                UiRequest::Copy(text) => ctx.copy_text(text),
                UiRequest::Paste { in_place } => {
                    self.keys.should_paste_in_place = in_place;
                    ctx.send_viewport_cmd(ViewportCommand::RequestPaste);
                }
                UiRequest::RenameCurrent if self.editor.acts_on_objects() => {
                    self.editor.update_selection(|_, selection| selection.inspector_target = InspectorTarget::Object);
                    self.dock.reveal_panel(inspector::PANEL_ID);
                    self.inspector.object.should_focus_name = true;
                }
                UiRequest::RenameCurrent => {
                    self.dock.reveal_panel(panels::LAYERS_PANEL_ID);
                    self.panels.layers.start_renaming_current(&self.editor);
                }
                UiRequest::ShowPanel(id) => self.dock.reveal_panel(id),
                UiRequest::FocusNextPanel => self.dock.focus_next_panel(ctx),
                UiRequest::FocusMenuBar => self.should_focus_menu_bar = true,
                UiRequest::TogglePanels => self.dock.is_hidden ^= true,
                UiRequest::ResetLayout => self.dock = dock::Dock::new(&Settings::default()),
                UiRequest::ToggleFullScreen => ctx.send_viewport_cmd(ViewportCommand::Fullscreen(
                    ctx.input(|input| input.viewport().fullscreen != Some(true)),
                )),
                UiRequest::ContextMenu => self.canvas.should_open_menu = true,
                UiRequest::Quit => {
                    self.is_quitting = true;
                    ctx.send_viewport_cmd(ViewportCommand::Close);
                }
            }
        }
    }

    /// Ends the current undo step when a drag ends or a text field loses focus.
    fn end_gestures(&mut self, ctx: &Context) {
        let focused = ctx.memory(|memory| memory.focused());
        let is_input_held =
            ctx.input(|input| input.pointer.any_down() || keys::ARROW_KEYS.iter().any(|(key, _)| input.key_down(*key)));
        let focus_changed = std::mem::replace(&mut self.last_focused, focused) != focused;
        if !is_input_held && (focus_changed || !ctx.text_edit_focused()) {
            self.editor.end_gesture();
        }
    }

    fn update_window(&mut self, ctx: &Context) {
        let document = self.editor.document();
        let title = document.map_or("Tilewright".into(), |document| {
            format!("{}{} – Tilewright", document.title(), if document.is_unsaved() { " •" } else { "" })
        });
        if title != self.title {
            ctx.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
        let (size, maximized, full_screen) = ctx.input(|input| {
            (
                input.content_rect().size(),
                input.viewport().maximized == Some(true),
                input.viewport().fullscreen == Some(true),
            )
        });
        let previous_state = WindowState::from_settings(&self.editor.settings);
        let state = WindowState {
            maximized,
            size: if maximized || full_screen { previous_state.size } else { (size * ctx.zoom_factor()).into() },
        };
        self.editor.settings.other.insert(WindowState::KEY.into(), serde_json::to_value(state).unwrap_or_default());
    }
}

impl eframe::App for App {
    /// Also runs while the window is hidden, so that saves and reloads still finish.
    fn logic(&mut self, ctx: &Context, _frame: &mut eframe::Frame) {
        self.editor.poll();
        self.handle_window_events(ctx);
        self.handle_requests(ctx);
    }

    fn ui(&mut self, ui: &mut Ui, frame: &mut eframe::Frame) {
        let ctx = ui.ctx().clone();
        frame.gl().into_iter().for_each(|gl| software_gl::install_if_needed(&ctx, gl));
        keyboard_focus::begin_frame(&ctx);
        theme::apply_preferences(&ctx, &self.editor.settings.preferences);
        FEATURES.iter().for_each(|feature| (feature.on_frame)(ui, self));
        keys::handle_events(&ctx, self);
        self.editor.poll();

        let bar_frame = theme::bar_frame(ui);
        Panel::top("menus").frame(bar_frame).show_separator_line(false).show(ui, |ui| menus::show_menu_bar(ui, self));
        if self.editor.documents.is_empty() && !self.editor.projects.is_open() {
            CentralPanel::default().frame(Frame::NONE).show(ui, |ui| super::start_page::show(ui, self));
        } else {
            Panel::top("toolbar").frame(bar_frame).show(ui, |ui| toolbar::show(ui, self));
            Panel::bottom("status").frame(bar_frame).show(ui, |ui| status_bar::show(ui, self));
            CentralPanel::default().frame(Frame::NONE).show(ui, |ui| dock::show(ui, self));
        }
        dialogs::show(&ctx, self);
        keyboard_focus::end_frame(&ctx);
        widgets::take_number_parse_error().into_iter().for_each(|message| self.editor.warn(message));
        status_bar::show_notifications(&ctx, &mut self.editor.messages);

        self.handle_requests(&ctx);
        self.end_gestures(&ctx);
        self.keys.end_frame(&ctx);
        self.thumbnails.end_frame();
        self.update_window(&ctx);
        let shows_canvas = self.editor.projects.world_view.is_none()
            && self.editor.document().is_some_and(|document| !document.shows_sheet());
        let is_edited =
            self.editor.document().is_some_and(|document| document.history.position() > 0 && document.is_unsaved());
        if !shows_canvas || self.is_canvas_drawn() || is_edited {
            self.editor.confirm_displayed();
        }
        self.editor.persist();
    }

    /// The canvas backdrop color: clearing is cheaper than painting it.
    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        theme::colors(visuals).backdrop.to_normalized_gamma_f32()
    }

    fn on_exit(&mut self, _gl: Option<&eframe::glow::Context>) {
        self.editor.shut_down();
    }
}
