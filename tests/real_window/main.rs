//! The real program in a real window, under Xvfb, driven with xdotool.

#[path = "../common/mod.rs"]
mod common;

use std::{
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use common::*;

/// Kills the process when dropped, which simulates a crash.
struct ChildGuard(Child);

impl Drop for ChildGuard {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

struct Desktop {
    display: String,
    frame_buffer: tempfile::TempDir,
    _processes: [ChildGuard; 2],
}

#[track_caller]
fn wait_until(mut condition: impl FnMut() -> bool) {
    let start_time = Instant::now();
    while !condition() {
        assert!(start_time.elapsed() < Duration::from_secs(120), "timed out after 120 s waiting for the condition");
        std::thread::sleep(Duration::from_millis(100));
    }
}

impl Desktop {
    fn start() -> Self {
        let frame_buffer = tempfile::tempdir().expect("a temporary directory can be created");
        // By default the server resets when its last client disconnects, and rejects any that is connecting.
        let xvfb = Command::new("Xvfb")
            .args(["-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "1400x900x24", "-fbdir"])
            .arg(frame_buffer.path())
            .stdout(Stdio::piped())
            .spawn();
        let (mut xvfb, mut display_number) = (ChildGuard(xvfb.expect("Xvfb is installed")), String::new());
        BufReader::new(xvfb.0.stdout.take().expect("stdout is piped"))
            .read_line(&mut display_number)
            .expect("Xvfb prints its display number");
        let display = format!(":{}", display_number.trim());
        let window_manager = Command::new("openbox")
            .env("DISPLAY", &display)
            .stderr(Stdio::null())
            .spawn()
            .expect("openbox is installed");
        let desktop = Self { display, frame_buffer, _processes: [ChildGuard(window_manager), xvfb] };
        wait_until(|| !desktop.run_xdotool("get_num_desktops").is_empty());
        desktop
    }

    /// Returns an empty string on failure, where xdotool still prints a zero.
    fn run_xdotool(&self, script: &str) -> String {
        let output = Command::new("xdotool")
            .env("DISPLAY", &self.display)
            .args(script.split(' '))
            .output()
            .expect("xdotool is installed");
        String::from_utf8_lossy(if output.status.success() { &output.stdout } else { &[] }).trim().to_owned()
    }

    fn spawn_editor(&self, directory: &Path, files: &[&str]) -> ChildGuard {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tilewright"));
        command
            .args(files)
            .current_dir(directory)
            .env("DISPLAY", &self.display)
            .env_remove("WAYLAND_DISPLAY")
            .env("TILEWRIGHT_HOME", directory.join(".home"));
        ChildGuard(command.spawn().expect("the editor starts"))
    }

    /// The screen's pixels, once they have stopped changing.
    fn capture_stable_frame(&self) -> Vec<u8> {
        let capture_frame = || {
            let file = read_bytes(&self.frame_buffer.path().join("Xvfb_screen0"));
            file[file.len() - 1400 * 900 * 4..].chunks(4).flat_map(|pixel| &pixel[..3]).copied().collect::<Vec<_>>()
        };
        let mut previous_frame = Vec::new();
        wait_until(|| {
            std::thread::sleep(Duration::from_millis(700));
            std::mem::replace(&mut previous_frame, capture_frame()) == previous_frame
        });
        previous_frame
    }

    #[track_caller]
    fn wait_for_title(&self, title: &str) {
        wait_until(|| self.run_xdotool("getactivewindow getwindowname") == format!("{title} – Tilewright"));
    }
}

#[test]
fn edit_is_recovered_after_kill_and_save_changes_one_line() {
    let (desktop, directory) = (Desktop::start(), copy_to_temp_dir("assets/sample"));
    let (path, app_directory) = (directory.path().join("village.tmx"), directory.path().join(".home"));
    let original = read_bytes(&path);

    let editor = desktop.spawn_editor(directory.path(), &["village.tmx"]);
    desktop.wait_for_title("village.tmx");
    desktop.run_xdotool("key e sleep 1 getactivewindow mousemove --window %1 600 560 sleep 1 click 1");
    desktop.wait_for_title("village.tmx •");
    wait_until(|| {
        list_files(&app_directory).iter().any(|file| file.extension().is_some_and(|extension| extension == "unsaved"))
    });
    drop(editor);
    assert_eq!(read_bytes(&path), original);

    let mut editor = desktop.spawn_editor(directory.path(), &[]);
    wait_until(|| desktop.run_xdotool("getactivewindow getwindowpid") == editor.0.id().to_string());
    desktop.wait_for_title("village.tmx •");
    desktop.run_xdotool("key ctrl+s");
    desktop.wait_for_title("village.tmx");
    let (removed, added) = diff_lines(&original, &read_bytes(&path));
    assert_eq!((removed.len(), added.len()), (1, 1));
    assert_eq!(
        removed[0]
            .split(',')
            .zip(added[0].split(','))
            .filter(|(old, new)| old != new)
            .map(|(_, new)| new)
            .collect::<Vec<_>>(),
        ["0"]
    );

    desktop.run_xdotool("key ctrl+q");
    wait_until(|| editor.0.try_wait().is_ok_and(|status| status.is_some()));
    assert!(editor.0.wait().is_ok_and(|status| status.success()));
}

/// With no GPU, the parts of the window that have not changed are not drawn again.
#[test]
fn incremental_redraw_equals_full_redraw() {
    let (desktop, directory) = (Desktop::start(), copy_to_temp_dir("assets/sample"));
    let settings = directory.path().join(".home/settings.json");
    std::fs::create_dir(directory.path().join(".home")).expect("the settings directory can be created");
    std::fs::write(settings, r#"{"preferences": {"animate": false}}"#).expect("the settings file can be written");
    let _editor = desktop.spawn_editor(directory.path(), &["cellar.tmx"]);
    desktop.wait_for_title("cellar.tmx");
    desktop.run_xdotool("getactivewindow windowmove 0 0 windowsize 1300 800");
    let initial_frame = desktop.capture_stable_frame();
    for gesture in [
        "key e mousemove 560 400 mousedown 1 sleep 0.3 mousemove 700 470 sleep 0.3 mouseup 1",
        "mousedown 2 sleep 0.3 mousemove 633 421 sleep 0.3 mouseup 2",
        "mousemove 28 36 click 1 sleep 0.5 key Escape",
        "key ctrl+h sleep 0.5 key ctrl+plus sleep 0.5 key ctrl+h",
        "mousemove 500 560 mousedown 1 sleep 0.3 mousemove 640 500 sleep 0.3 mouseup 1 mousemove 1390 890",
    ] {
        desktop.run_xdotool(gesture);
        desktop.capture_stable_frame();
    }
    let incremental_frame = desktop.capture_stable_frame();
    assert!(incremental_frame != initial_frame, "the gestures change the picture");

    // Hiding and showing a layer recomposites every page.
    desktop.run_xdotool("key ctrl+h getactivewindow windowsize 1300 790");
    desktop.capture_stable_frame();
    desktop.run_xdotool("key ctrl+h getactivewindow windowsize 1300 800");
    let differing_bytes = incremental_frame
        .iter()
        .zip(desktop.capture_stable_frame())
        .filter(|(incremental, redrawn)| *incremental != redrawn)
        .count();
    assert_eq!(differing_bytes, 0);
}
