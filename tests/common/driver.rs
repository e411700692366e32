//! Drives the UI through widget labels and map cells.
#![allow(dead_code, reason = "each test program uses some of these")]

use std::{
    collections::VecDeque,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use egui::{Event, Key, Modifiers, PointerButton, Pos2};
use egui_kittest::{
    Harness,
    kittest::{NodeT, Queryable},
};
use tilewright::{
    editor::{
        AppDirectories, Editor,
        commands::Chord,
        files::{FileDialogRequest, FilePicker},
    },
    model::{CellPos, Map, Object, TileId, WorldPos},
    ui::App,
};

/// Responds to file dialogs from a queue, and cancels them when it is empty.
#[derive(Default)]
struct MockFilePicker(Mutex<VecDeque<Vec<PathBuf>>>, Mutex<Option<FileDialogRequest>>);

impl FilePicker for MockFilePicker {
    fn pick_paths(&self, request: &FileDialogRequest) -> Option<Vec<PathBuf>> {
        *self.1.lock().expect("the mutex is not poisoned") = Some(request.clone());
        Some(self.0.lock().expect("the mutex is not poisoned").pop_front().unwrap_or_default())
    }
}

pub struct UiTestDriver {
    pub harness: Harness<'static, App>,
    file_picker: Arc<MockFilePicker>,
    modifiers: Modifiers,
    /// The text that the UI last copied to the system clipboard.
    pub clipboard: String,
}

impl UiTestDriver {
    /// The editor's application files are stored in `directory/.home`.
    pub fn start(directory: &Path) -> Self {
        Self::start_with_hook(directory, || {})
    }

    /// Runs `before_first_frame` when the editor has started but has no window yet.
    pub fn start_with_hook(directory: &Path, before_first_frame: impl FnOnce()) -> Self {
        let file_picker = Arc::<MockFilePicker>::default();
        let editor =
            Editor::new(AppDirectories::from_root(&directory.join(".home")), file_picker.clone(), Arc::new(|| {}));
        before_first_frame();
        let builder = Harness::builder().with_size([1400.0, 1000.0]).with_step_dt(0.1).allow_missing_glyphs();
        let harness = builder.build_eframe(|cc| App::new(&cc.egui_ctx, editor));
        let mut driver = Self { harness, file_picker, modifiers: Modifiers::NONE, clipboard: String::new() };
        driver.wait_until_idle();
        driver
    }

    /// Starts the editor and opens the file `name` in `directory`.
    pub fn start_with_file(directory: &Path, name: &str) -> Self {
        let mut driver = Self::start(directory);
        driver.open(&directory.join(name));
        driver
    }

    pub fn open(&mut self, path: &Path) {
        self.queue_dialog_path(path);
        self.press_keys("Ctrl+O");
    }

    pub fn drop_file(&mut self, path: &Path) {
        #[derive(Debug)]
        struct MockDroppedFile(PathBuf);
        impl egui::DroppedFile for MockDroppedFile {
            fn path(&self) -> &Path {
                &self.0
            }

            fn bytes(&self) -> Result<Vec<u8>, String> {
                std::fs::read(&self.0).map_err(|error| error.to_string())
            }
        }
        self.harness.input_mut().dropped_files.push(Arc::new(MockDroppedFile(path.to_owned())));
        self.wait_until_idle();
    }

    /// Exits normally. Dropping a `UiTestDriver` without this simulates a crash.
    pub fn quit(mut self) {
        eframe::App::on_exit(self.harness.state_mut(), None);
    }

    /// Queues `path` as the result of the next file dialog.
    pub fn queue_dialog_path(&self, path: &Path) {
        self.file_picker.0.lock().expect("the mutex is not poisoned").push_back(vec![path.to_owned()]);
    }

    pub fn last_file_dialog(&self) -> FileDialogRequest {
        self.file_picker.1.lock().expect("the mutex is not poisoned").clone().expect("a file dialog was shown")
    }

    pub fn editor(&self) -> &Editor {
        &self.harness.state().editor
    }

    pub fn map(&self) -> &Arc<Map> {
        self.editor().map().expect("a document is open")
    }

    pub fn objects(&self) -> Vec<Object> {
        self.map().objects().map(|(_, object)| Object::clone(object)).collect()
    }

    fn step(&mut self) {
        self.harness.step();
        let output = self.harness.output();
        for command in &output.platform_output.commands {
            if let egui::OutputCommand::CopyText(text) = command {
                self.clipboard.clone_from(text);
            }
        }
        if output
            .viewport_output
            .values()
            .any(|viewport| viewport.commands.contains(&egui::ViewportCommand::RequestPaste))
        {
            self.harness.event(Event::Paste(self.clipboard.clone()));
        }
    }

    /// Runs frames until `condition` is true.
    #[track_caller]
    pub fn wait_until(&mut self, condition: impl Fn(&Self) -> bool) {
        let start_time = Instant::now();
        while !condition(self) {
            assert!(start_time.elapsed() < Duration::from_secs(120), "timed out after 120 s waiting for the condition");
            std::thread::sleep(Duration::from_millis(5));
            self.step();
        }
    }

    /// Waits until background jobs finish and the layout is stable.
    pub fn wait_until_idle(&mut self) {
        self.step();
        self.wait_until(|driver| driver.editor().jobs.is_idle());
        self.step();
        self.step();
    }

    pub fn send_event(&mut self, event: Event) {
        self.harness.event(event);
        self.step();
    }

    /// Holds `modifiers` down until the next call.
    pub fn set_modifiers(&mut self, modifiers: Modifiers) {
        self.modifiers = modifiers;
        self.send_event(Event::ModifiersChanged(modifiers));
    }

    /// `keys` uses the syntax of the command table, such as `Ctrl+Shift+D`.
    pub fn press_keys(&mut self, keys: &str) {
        let Chord { modifiers, key } = Chord::parse(keys);
        let key = Key::from_name(&key).expect("the key name is valid");
        let modifiers = Modifiers {
            alt: modifiers.alt,
            shift: modifiers.shift,
            ctrl: modifiers.ctrl,
            command: modifiers.ctrl,
            mac_cmd: false,
        };
        for pressed in [true, false] {
            self.send_event(Event::Key { key, physical_key: None, pressed, repeat: false, modifiers });
        }
        self.wait_until_idle();
    }

    pub fn type_text(&mut self, text: &str) {
        self.send_event(Event::Text(text.into()));
    }

    pub fn has_label(&self, label: &str) -> bool {
        self.harness.query_all_by_label_contains(label).next().is_some()
    }

    /// Returns the rectangle of the enabled widget with `label`. Of several, the one drawn last, which is on top.
    #[track_caller]
    pub fn find_rect(&self, label: &str) -> egui::Rect {
        let mut nodes = self.harness.query_all_by_label(label).filter(|node| !node.accesskit_node().is_disabled());
        nodes.next_back().unwrap_or_else(|| panic!("no enabled widget has the label {label:?}")).rect()
    }

    #[track_caller]
    pub fn click(&mut self, label: &str) {
        self.drag(PointerButton::Primary, &[self.find_rect(label).center()]);
    }

    /// Presses and releases within one frame, as on a touchpad.
    #[track_caller]
    pub fn tap(&mut self, label: &str) {
        let (pos, button, modifiers) = (self.find_rect(label).center(), PointerButton::Primary, self.modifiers);
        self.hover(pos);
        let events = [true, false].map(|pressed| Event::PointerButton { pos, button, pressed, modifiers });
        self.harness.input_mut().events.extend(events);
        self.wait_until_idle();
    }

    /// Replaces a field's text and confirms it with Enter.
    #[track_caller]
    pub fn submit_text(&mut self, label: &str, text: &str) {
        self.replace_text(label, text);
        self.press_keys("Enter");
    }

    /// Replaces a field's text and keeps keyboard focus in it.
    #[track_caller]
    pub fn replace_text(&mut self, label: &str, text: &str) {
        self.click(label);
        self.press_keys("Ctrl+A");
        self.type_text(text);
    }

    /// Selects an entry of a drop-down or a pop-up menu.
    #[track_caller]
    pub fn select_option(&mut self, list: &str, entry: &str) {
        self.click(list);
        self.click(entry);
    }

    /// Runs a command from the command palette.
    #[track_caller]
    pub fn run_command(&mut self, id: &str) {
        let label = &self.editor().commands.find(id).expect("the command id is registered").label;
        self.press_keys("Ctrl+Shift+P");
        self.type_text(label);
        self.wait_until_idle();
        self.click(label);
    }

    pub fn hover(&mut self, position: Pos2) {
        self.send_event(Event::PointerMoved(position));
    }

    pub fn send_button(&mut self, button: PointerButton, pos: Pos2, pressed: bool) {
        self.send_event(Event::PointerButton { pos, button, pressed, modifiers: self.modifiers });
    }

    /// Presses at the first position of `path`, moves through the others and releases. A single position is a click.
    pub fn drag(&mut self, button: PointerButton, path: &[Pos2]) {
        self.hover(path[0]);
        self.send_button(button, path[0], true);
        path[1..].iter().for_each(|position| self.hover(*position));
        self.send_button(button, path[path.len() - 1], false);
        self.wait_until_idle();
    }

    pub fn double_click(&mut self, position: Pos2) {
        self.hover(position);
        [true, false, true, false]
            .into_iter()
            .for_each(|pressed| self.send_button(PointerButton::Primary, position, pressed));
        self.wait_until_idle();
    }

    /// Converts a world position to a screen position.
    pub fn world_to_screen(&self, position: WorldPos) -> Pos2 {
        self.harness.state().viewport().expect("the canvas is showing").to_screen(position)
    }

    pub fn cell_to_screen(&self, (x, y): (i32, i32)) -> Pos2 {
        self.world_to_screen(self.map().grid.cell_center(CellPos::new(x, y)))
    }

    pub fn drag_cells_with(&mut self, button: PointerButton, cells: &[(i32, i32)]) {
        self.drag(button, &cells.iter().map(|cell| self.cell_to_screen(*cell)).collect::<Vec<_>>());
    }

    pub fn drag_cells(&mut self, cells: &[(i32, i32)]) {
        self.drag_cells_with(PointerButton::Primary, cells);
    }

    /// Drags through `points`, given in world coordinates.
    pub fn drag_points(&mut self, points: &[(f64, f64)]) {
        self.drag(
            PointerButton::Primary,
            &points.iter().map(|point| self.world_to_screen((*point).into())).collect::<Vec<_>>(),
        );
    }

    /// Clicks one tile of the palette, or drags from one to another.
    pub fn select_tiles(&mut self, tiles: &[u32]) {
        let tile_center =
            |tile: &u32| self.harness.state().palette_rect(TileId(*tile)).expect("the tile is in the palette").center();
        self.drag(PointerButton::Primary, &tiles.iter().map(tile_center).collect::<Vec<_>>());
    }

    /// Formats a finite tile layer as text: a dot for an empty cell, else the gid in base 36.
    pub fn layer_rows(&self, layer_name: &str) -> Vec<String> {
        let tiles = self
            .map()
            .all_layers()
            .find(|candidate| candidate.name == layer_name)
            .and_then(|layer| layer.tiles())
            .expect("the map has a tile layer with that name");
        let cell_character = |x, y| {
            Some(tiles.cells.get(CellPos::new(x, y)).gid().0)
                .filter(|gid| *gid > 0)
                .map_or('.', |gid| char::from_digit(gid, 36).unwrap_or('?'))
        };
        (0..tiles.size.height).map(|y| (0..tiles.size.width).map(|x| cell_character(x, y)).collect()).collect()
    }
}
