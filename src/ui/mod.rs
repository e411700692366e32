//! The GUI. Panels draw the editor's state and send it commands.

mod app;
mod banners;
mod canvas;
mod dialogs;
mod dock;
mod feature;
mod file_picker;
mod inspector;
mod keyboard_focus;
mod keys;
mod lazy_rows;
mod menus;
mod pages;
mod panels;
mod projects;
mod rules;
mod software_gl;
mod sprites;
mod start_page;
mod status_bar;
mod tabs;
mod theme;
mod thumbnails;
mod tileset_view;
mod toolbar;
mod viewport;
mod widgets;

use std::{
    path::PathBuf,
    sync::{Arc, OnceLock},
};

pub use app::App;
pub use viewport::Viewport;

use crate::editor::{AppDirectories, Editor};

const ICON: &[u8] = include_bytes!("../../assets/icon.png");

/// The window or its graphics context could not be created.
#[derive(Debug, thiserror::Error)]
#[error("the window could not be opened: {0}. The commands listed by --help need no display")]
pub struct WindowError(eframe::Error);

/// Opens the editor and returns when it is closed.
pub fn run(files: &[PathBuf]) -> Result<(), WindowError> {
    run_with_wrapper(AppDirectories::for_current_user(), files, |app| app)
}

/// Like `run`, but `wrap` can wrap the app, for example to drive or benchmark it.
pub fn run_with_wrapper<A: eframe::App>(
    directories: AppDirectories,
    files: &[PathBuf],
    wrap: impl FnOnce(App) -> A,
) -> Result<(), WindowError> {
    // Start loading `files` while the window is being created.
    let shared_ctx: Arc<OnceLock<egui::Context>> = Arc::default();
    let waker_ctx = Arc::clone(&shared_ctx);
    let waker = move || waker_ctx.get().into_iter().for_each(egui::Context::request_repaint);
    let mut editor = Editor::new(directories, Arc::new(file_picker::NativePicker), Arc::new(waker));
    files.iter().for_each(|file| editor.open_path(file));
    editor.poll();

    let viewport = egui::ViewportBuilder::default()
        .with_title("Tilewright")
        .with_app_id("tilewright")
        .with_icon(eframe::icon_data::from_png_bytes(ICON).unwrap_or_default())
        .with_min_inner_size([800.0, 520.0]);
    let viewport = app::WindowState::from_settings(&editor.settings).apply_to(viewport);
    let options = eframe::NativeOptions { viewport, dithering: false, ..Default::default() };
    let create_app = |cc: &eframe::CreationContext| {
        shared_ctx.get_or_init(|| cc.egui_ctx.clone());

        Ok(Box::new(wrap(App::new(&cc.egui_ctx, editor))) as Box<dyn eframe::App>)
    };
    eframe::run_native("Tilewright", options, Box::new(create_app)).map_err(WindowError)
}
