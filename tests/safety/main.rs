//! No write, recovery or conversion loses data, and no small input takes unbounded time or memory.

#[path = "../common/mod.rs"]
mod common;
mod conversion;
#[cfg(feature = "gui")]
#[path = "../common/driver.rs"]
mod driver;
#[cfg(feature = "gui")]
mod exporting;
mod format_pairs;
mod levels;
mod limits;
mod overwrite;
#[cfg(feature = "gui")]
mod recovery;
#[cfg(feature = "gui")]
mod released_files;
mod spritesets;

use std::path::{Path, PathBuf};

use tempfile::TempDir;

/// A temporary copy of a directory under `tests/cases`.
struct Case(TempDir);

impl Case {
    fn new(name: &str) -> Self {
        Self(common::copy_to_temp_dir(&format!("tests/cases/{name}")))
    }

    fn directory(&self) -> &Path {
        self.0.path()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.directory().join(name)
    }

    fn read(&self, name: &str) -> String {
        common::read_text(&self.path(name))
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().expect("the path has a parent"))
            .expect("the directory is created");
        std::fs::write(self.path(name), content).expect("the file is written");
    }

    #[track_caller]
    fn replace(&self, name: &str, old: &str, new: &str) {
        assert_contains(&self.read(name), &[old]);
        self.write(name, self.read(name).replace(old, new));
    }

    fn snapshot_files(&self) -> Vec<(PathBuf, Vec<u8>)> {
        common::list_files(self.directory()).into_iter().map(|path| (path.clone(), common::read_bytes(&path))).collect()
    }

    /// Runs `command_line`, which is split at spaces, and returns its standard error.
    #[track_caller]
    fn run(&self, command_line: &str) -> String {
        let output = common::run_tilewright(self.directory(), &Vec::from_iter(command_line.split(' ')));
        assert!(output.status.success(), "{command_line}: {}", common::stderr_text(&output));
        common::stderr_text(&output)
    }

    /// Asserts that the command exits with 1, prints each of `expected`, and changes no file.
    #[track_caller]
    fn assert_rejected(&self, command_line: &str, expected: &[&str]) {
        let before = self.snapshot_files();
        let output = common::run_tilewright(self.directory(), &Vec::from_iter(command_line.split(' ')));
        assert_eq!(output.status.code(), Some(1), "{command_line}: {}", common::stderr_text(&output));
        assert_contains(&common::stderr_text(&output), expected);
        assert!(self.snapshot_files() == before, "{command_line} changed a file");
    }

    #[cfg(feature = "gui")]
    fn open_editor(&self, name: &str) -> driver::UiTestDriver {
        driver::UiTestDriver::start_with_file(self.directory(), name)
    }
}

#[track_caller]
fn assert_contains(text: &str, expected: &[&str]) {
    for part in expected {
        assert!(text.contains(part), "{part:?} is not in: {text}");
    }
}
