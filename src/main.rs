// Prevents Windows from opening a console beside the window.
#![cfg_attr(windows, windows_subsystem = "windows")]

/// A `windows` subsystem program starts without a console, so this attaches to the parent process's, if any.
#[cfg(windows)]
#[expect(unsafe_code, reason = "the standard library has no call for this")]
fn attach_console() {
    use windows_sys::Win32::System::Console::{ATTACH_PARENT_PROCESS, AttachConsole};
    // SAFETY: it takes no pointers, and does nothing when there is no console.
    unsafe { AttachConsole(ATTACH_PARENT_PROCESS) };
}

fn main() -> std::process::ExitCode {
    #[cfg(windows)]
    attach_console();
    // With a handler, a write past `ulimit -f` fails with an error. By default it ends the process.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(
        signal_hook::consts::SIGXFSZ,
        std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false)),
    );
    tilewright::cli::run()
}
