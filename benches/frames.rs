//! Times every frame of the real window while it replays common editing gestures.
//!
//! `cargo bench --bench frames -- MAP_OR_SPRITESET [JOB]...`, on a display of at least 1600 x 900. Input arrives 60
//! times a second. A frame is timed from its input until it is presented.

use std::{
    collections::VecDeque,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use egui::{Event, Key, Modifiers, MouseWheelUnit, PointerButton, Pos2, TouchPhase, ViewportCommand, pos2, vec2};
use tilewright::{
    edit::Region,
    editor::{AppDirectories, Editor, UiRequest, Zoom},
    ui::{self, App},
};

const FRAME_INTERVAL: Duration = Duration::from_micros(16_667);
const GESTURE_FRAME_COUNT: usize = 120;
const DRAGGED_OBJECT_COUNT: usize = 1000;
const CANVAS_CENTER: Pos2 = pos2(780.0, 480.0);
const OBJECT_LIST_POSITION: Pos2 = pos2(1400.0, 250.0);
const PALETTE_POSITION: Pos2 = pos2(1400.0, 600.0);

enum ScriptStep {
    Prepare(Box<dyn FnOnce(&mut App)>),
    /// Waits until the map is drawn and no job is running.
    Start,
    /// The same wait, between gestures.
    WaitUntilIdle,
    Untimed(Vec<Event>),
    Timed(Vec<Event>),
    /// Timed frames until the canvas is up to date. The total is recorded too.
    Redraw,
    /// Prints the times since the last report under this name.
    Report(String),
}

fn build_prepare_step(callback: impl FnOnce(&mut App) + 'static) -> ScriptStep {
    ScriptStep::Prepare(Box::new(callback))
}

fn build_key_events(key: Key, modifiers: Modifiers) -> Vec<Event> {
    [true, false].map(|pressed| Event::Key { key, physical_key: None, pressed, repeat: false, modifiers }).into()
}

fn build_button_events(button: PointerButton, pos: Pos2, pressed: bool, modifiers: Modifiers) -> Vec<Event> {
    let modifiers_event = Event::ModifiersChanged(if pressed { modifiers } else { Modifiers::NONE });
    vec![Event::PointerMoved(pos), Event::PointerButton { pos, button, pressed, modifiers }, modifiers_event]
}

/// A figure-eight path that covers most of the canvas.
fn compute_pointer_position(frame: usize) -> Pos2 {
    let angle = frame as f32 / GESTURE_FRAME_COUNT as f32 * std::f32::consts::TAU;
    CANVAS_CENTER + vec2(400.0 * angle.sin(), 250.0 * (2.0 * angle).sin())
}

/// One figure eight, split into `stroke_count` strokes.
fn drag(pointer_button: PointerButton, modifiers: Modifiers, stroke_count: usize) -> impl Iterator<Item = ScriptStep> {
    (0..GESTURE_FRAME_COUNT).map(move |frame| {
        let (position, length) = (compute_pointer_position(frame), GESTURE_FRAME_COUNT / stroke_count);
        ScriptStep::Timed(match frame % length {
            0 => build_button_events(pointer_button, position, true, modifiers),
            last if last + 1 == length => build_button_events(pointer_button, position, false, modifiers),
            _ => vec![Event::PointerMoved(position)],
        })
    })
}

fn set_zoom(zoom: Option<Zoom>) -> ScriptStep {
    build_prepare_step(move |app| {
        if let Some(bounds) = app.editor.document().map(|document| document.bounds())
            && let Some(view) = app.editor.documents.active_view_mut()
        {
            view.fit(bounds);
            view.zoom = zoom.unwrap_or(view.zoom);
        }
    })
}

fn select_lowest_layer(app: &mut App) {
    app.editor.update_selection(|map, selection| selection.select_layers(map.layers.first().map(|layer| layer.key)));
}

fn select_center_objects(app: &mut App) {
    let center = app.editor.document().map(|document| document.bounds().center()).unwrap_or_default();
    app.editor.update_selection(|map, selection| {
        let mut objects: Vec<_> = map.objects().map(|(_, object)| object).collect();
        objects.sort_by_key(|object| map.grid.to_world(object.position).distance_to(center) as u64);
        selection.select_objects(map, objects.iter().take(DRAGGED_OBJECT_COUNT).map(|object| object.key));
    });
}

/// Selects the central quarter of the visible area.
fn select_center_cells(app: &mut App) {
    let Some(visible) = app.editor.document().map(|document| document.view.visible_rect()) else { return };
    let center = visible.inflate(-visible.width() / 4.0, -visible.height() / 4.0);
    app.editor.update_selection(|map, selection| {
        selection.cells = Arc::new(Region::rect(map.grid.cells_intersecting(center)).clipped_to(map.cell_bounds()))
    });
}

fn hover() -> impl Iterator<Item = ScriptStep> {
    (0..GESTURE_FRAME_COUNT).map(|frame| ScriptStep::Timed(vec![Event::PointerMoved(compute_pointer_position(frame))]))
}

/// Scrolls down for half of the frames, then up.
fn scroll_wheel(position: Pos2, points: f32, modifiers: Modifiers) -> impl Iterator<Item = ScriptStep> {
    let (unit, phase, source) = (MouseWheelUnit::Point, TouchPhase::Move, egui::MouseWheelSource::Trackpad);
    let build_wheel_step = move |frame| {
        let delta = vec2(0.0, if frame < GESTURE_FRAME_COUNT / 2 { -points } else { points });
        ScriptStep::Timed(vec![Event::MouseWheel { unit, delta, phase, source, modifiers }])
    };
    [ScriptStep::Untimed(vec![Event::PointerMoved(position)]), ScriptStep::WaitUntilIdle]
        .into_iter()
        .chain((0..GESTURE_FRAME_COUNT).map(build_wheel_step))
}

fn press_key(key_code: Key, modifiers: Modifiers) -> [ScriptStep; 2] {
    [ScriptStep::Untimed(build_key_events(key_code, modifiers)), ScriptStep::WaitUntilIdle]
}

/// Alternates between the two shortcuts, and waits for the redraw after each.
fn repeat_shortcuts(key_codes: [Key; 2]) -> impl Iterator<Item = ScriptStep> {
    key_codes.into_iter().cycle().take(10).flat_map(|key_code| {
        let idle_frames = (0..10).map(|_| ScriptStep::Timed(Vec::new()));
        [ScriptStep::Timed(build_key_events(key_code, Modifiers::COMMAND)), ScriptStep::Redraw]
            .into_iter()
            .chain(idle_frames)
    })
}

fn build_report_step(job: &str, zoom: Option<Zoom>) -> [ScriptStep; 1] {
    [ScriptStep::Report(format!("{job} | {}", zoom.map_or("whole map".into(), |zoom| zoom.to_string())))]
}

fn add_tile_gestures(steps: &mut VecDeque<ScriptStep>, zoom: Option<Zoom>) {
    let (no_modifiers, undo) = (Modifiers::NONE, || press_key(Key::Z, Modifiers::COMMAND));
    steps.extend(
        [build_prepare_step(select_lowest_layer), set_zoom(zoom)].into_iter().chain(press_key(Key::B, no_modifiers)),
    );
    steps.extend(drag(PointerButton::Middle, no_modifiers, 1).chain(build_report_step("Pan", zoom)));

    let pick_tile = [true, false].map(|is_pressed| {
        ScriptStep::Untimed(build_button_events(PointerButton::Secondary, CANVAS_CENTER, is_pressed, no_modifiers))
    });
    steps.extend([set_zoom(zoom), ScriptStep::WaitUntilIdle].into_iter().chain(pick_tile));
    steps.extend(
        drag(PointerButton::Primary, no_modifiers, 4)
            .chain(build_report_step("Paint", zoom))
            .chain([ScriptStep::WaitUntilIdle]),
    );
    steps.extend(repeat_shortcuts([Key::H; 2]).chain(build_report_step("Toggle a layer", zoom)));
    if zoom.is_some_and(|zoom| zoom != Zoom::ACTUAL_SIZE) {
        return;
    }
    steps.extend(repeat_shortcuts([Key::Z, Key::Y]).chain(build_report_step("Undo and redo", zoom)));
    steps.extend(
        press_key(Key::F, no_modifiers)
            .into_iter()
            .chain(hover())
            .chain(build_report_step("Hover with the bucket", zoom)),
    );
    steps.extend(press_key(Key::P, no_modifiers));
    steps.extend(
        drag(PointerButton::Primary, no_modifiers, 1).chain(build_report_step("Fill a shape", zoom)).chain(undo()),
    );
    steps.extend([build_prepare_step(select_center_cells)].into_iter().chain(press_key(Key::R, no_modifiers)));
    steps.extend(
        drag(PointerButton::Primary, no_modifiers, 1).chain(build_report_step("Move a selection", zoom)).chain(undo()),
    );
    steps.extend(press_key(Key::A, Modifiers::COMMAND | Modifiers::SHIFT));
    steps.extend(
        scroll_wheel(CANVAS_CENTER, 6.0, Modifiers::COMMAND)
            .chain(build_report_step("Zoom", zoom))
            .chain([set_zoom(zoom)]),
    );
}

fn add_object_gestures(steps: &mut VecDeque<ScriptStep>, zoom: Option<Zoom>) {
    steps.extend([build_prepare_step(select_center_objects)].into_iter().chain(press_key(Key::S, Modifiers::NONE)));
    steps.extend(drag(PointerButton::Primary, Modifiers::ALT, 1).chain(build_report_step("Drag objects", zoom)));
    steps.extend(press_key(Key::Z, Modifiers::COMMAND));
    steps.extend([ScriptStep::Timed(build_key_events(Key::A, Modifiers::COMMAND)), ScriptStep::Timed(Vec::new())]);
    steps.extend(build_report_step("Select all objects", zoom).into_iter().chain([ScriptStep::WaitUntilIdle]));
    steps.extend(hover().chain(build_report_step("Hover, all objects selected", zoom)));
}

fn build_script(editor: &Editor) -> VecDeque<ScriptStep> {
    let (no_modifiers, mut steps) = (Modifiers::NONE, VecDeque::new());
    // Without input, the window draws these first frames by itself.
    steps.extend([ScriptStep::Start].into_iter().chain((0..4).map(|_| ScriptStep::Untimed(Vec::new()))));
    if editor.spriteset_tileset().is_some() {
        steps.extend(drag(PointerButton::Middle, no_modifiers, 1).chain(build_report_step("Pan", None)));
        steps.extend(press_key(Key::A, Modifiers::COMMAND));
        steps.extend(hover().chain(build_report_step("Hover, all objects selected", None)));
        steps.extend(drag(PointerButton::Primary, no_modifiers, 1).chain(build_report_step("Drag objects", None)));
        return steps;
    }
    let has_objects = editor.map().is_some_and(|map| map.objects().next().is_some());
    for zoom in [None, Some(Zoom(0.25)), Some(Zoom::ACTUAL_SIZE), Some(Zoom(4.0))] {
        add_tile_gestures(&mut steps, zoom);
        if has_objects {
            add_object_gestures(&mut steps, zoom);
        }
    }
    steps.extend(
        scroll_wheel(PALETTE_POSITION, 30.0, no_modifiers)
            .chain(build_report_step("Scroll the palette", Some(Zoom(4.0)))),
    );
    if has_objects {
        steps.push_back(build_prepare_step(|app| app.editor.requests.push(UiRequest::ShowPanel("Objects"))));
        steps.extend(
            scroll_wheel(OBJECT_LIST_POSITION, 90.0, no_modifiers)
                .chain(build_report_step("Scroll the object list", Some(Zoom(4.0)))),
        );
    }
    steps
}

/// Removes the timed frames of every job that is not in `jobs`. An empty `jobs` selects all.
fn filter_steps(jobs: &[String], steps: VecDeque<ScriptStep>) -> VecDeque<ScriptStep> {
    let mut is_selected = true;
    let should_keep = |step: &ScriptStep| {
        if let ScriptStep::Report(name) = step {
            is_selected = jobs.is_empty() || jobs.iter().any(|job| name.starts_with(job));
        }
        is_selected || matches!(step, ScriptStep::Prepare(_) | ScriptStep::Untimed(_) | ScriptStep::Start)
    };
    steps.into_iter().rev().filter(should_keep).collect::<Vec<_>>().into_iter().rev().collect()
}

struct ScriptRunner {
    app: App,
    jobs: Vec<String>,
    /// Built once the map is open.
    steps: Option<VecDeque<ScriptStep>>,
    frame_start: Instant,
    is_timed: bool,
    frame_times: Vec<Duration>,
    redraw_start: Instant,
    redraw_times: Vec<Duration>,
}

/// In milliseconds. `times` is sorted.
fn format_percentile(times: &[Duration], percent: usize) -> String {
    let time = times.get((times.len() * percent).div_ceil(100).saturating_sub(1));
    time.map(|time| format!("{:.1}", time.as_secs_f64() * 1000.0)).unwrap_or_default()
}

impl ScriptRunner {
    fn print_report(&mut self, job: &str) {
        let [mut frame_times, mut redraw_times] = [&mut self.frame_times, &mut self.redraw_times].map(std::mem::take);
        frame_times.sort();
        redraw_times.sort();
        println!(
            "| {job} | {} | {} | {} |",
            format_percentile(&frame_times, 50),
            format_percentile(&frame_times, 99),
            format_percentile(&redraw_times, 50)
        );
    }

    /// The input for the next frame; `None` at the end of the script.
    fn advance(&mut self) -> Option<Vec<Event>> {
        let is_drawn = self.app.is_canvas_drawn() || self.app.editor.spriteset_tileset().is_some();
        if self.app.editor.map().is_none() {
            return Some(Vec::new());
        }
        let steps = self.steps.get_or_insert_with(|| filter_steps(&self.jobs, build_script(&self.app.editor)));
        let step = steps.pop_front()?;
        self.is_timed = matches!(step, ScriptStep::Timed(_) | ScriptStep::Redraw);
        match step {
            ScriptStep::Start | ScriptStep::WaitUntilIdle if !is_drawn || !self.app.editor.jobs.is_idle() => {
                steps.push_front(step)
            }
            ScriptStep::Redraw if !is_drawn => steps.push_front(step),
            ScriptStep::Redraw => self.redraw_times.push(self.redraw_start.elapsed()),
            ScriptStep::Start | ScriptStep::WaitUntilIdle => std::thread::sleep(Duration::from_millis(700)),
            ScriptStep::Prepare(callback) => callback(&mut self.app),
            ScriptStep::Report(job) => self.print_report(&job),
            ScriptStep::Untimed(events) | ScriptStep::Timed(events) => {
                std::thread::sleep(FRAME_INTERVAL.saturating_sub(self.frame_start.elapsed()));
                self.redraw_start = Instant::now();
                return Some(events);
            }
        }
        Some(Vec::new())
    }
}

impl eframe::App for ScriptRunner {
    fn raw_input_hook(&mut self, ctx: &egui::Context, input: &mut egui::RawInput) {
        self.frame_times.extend(self.is_timed.then(|| self.frame_start.elapsed()));
        match self.advance() {
            Some(events) => input.events = events,
            None => self.app.editor.requests.push(UiRequest::Quit),
        }
        self.frame_start = Instant::now();
        ctx.request_repaint();
    }

    fn logic(&mut self, ctx: &egui::Context, frame: &mut eframe::Frame) {
        if ctx.cumulative_frame_nr() == 0 {
            ctx.send_viewport_cmd(ViewportCommand::InnerSize(vec2(1600.0, 900.0)));
            ctx.send_viewport_cmd(ViewportCommand::OuterPosition(Pos2::ZERO));
        }
        self.app.logic(ctx, frame);
    }

    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        self.app.ui(ui, frame);
    }

    fn clear_color(&self, visuals: &egui::Visuals) -> [f32; 4] {
        self.app.clear_color(visuals)
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let map = arguments
        .next()
        .map(PathBuf::from)
        .filter(|path| path.is_file())
        .ok_or("expected the path of a map or spriteset as the first argument")?;
    let jobs = arguments.collect();
    let (directory, now) = (tempfile::tempdir()?, Instant::now());
    println!("| Job | Zoom | Median, ms | 99th percentile, ms | Whole redraw, ms |\n|---|---|---|---|---|");
    let (frame_times, redraw_times) = Default::default();
    let create_runner = move |app| ScriptRunner {
        app,
        jobs,
        steps: None,
        frame_start: now,
        is_timed: false,
        frame_times: frame_times,
        redraw_start: now,
        redraw_times: redraw_times,
    };
    Ok(ui::run_with_wrapper(AppDirectories::from_root(directory.path()), &[map], create_runner)?)
}
