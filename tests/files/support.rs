//! A scratch directory in which tests write sources, run the binary and read its output.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use serde_json::Value;
use tilewright::{formats::Content, model::Tileset};

use crate::common::*;

pub struct Workspace(tempfile::TempDir);

impl Workspace {
    /// A copy of `tests/cases/{name}` with an empty subdirectory `out`.
    pub fn from_cases(name: &str) -> Self {
        let directory = copy_to_temp_dir(&format!("tests/cases/{name}"));
        std::fs::create_dir(directory.path().join("out")).expect("the directory is created");
        Self(directory)
    }

    /// Has `tiles.png`, `tiles.tsx` (four 8-pixel tiles in one row) and `chest.tx`.
    pub fn new() -> Self {
        Self::from_cases("compatibility")
    }

    pub fn directory(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).expect("the file is written");
    }

    pub fn read(&self, name: &str) -> String {
        read_text(&self.path(name))
    }

    /// Runs `arguments`, split at spaces, expects `status` and returns standard error.
    #[track_caller]
    pub fn run_with_status(&self, arguments: &str, status: i32) -> String {
        let output = run_tilewright(self.directory(), &Vec::from_iter(arguments.split(' ')));
        assert_eq!(output.status.code(), Some(status), "{arguments}: {}", stderr_text(&output));
        stderr_text(&output)
    }

    #[track_caller]
    pub fn run(&self, arguments: &str) -> String {
        self.run_with_status(arguments, 0)
    }

    /// Runs `arguments` with an output file in the subdirectory, and returns that file's text.
    #[track_caller]
    pub fn export(&self, arguments: &str, extension: &str) -> String {
        let name = format!("out/exported.{extension}");
        _ = std::fs::remove_file(self.path(&name));
        self.run(&format!("{arguments} {name}"));
        self.read(&name)
    }

    #[track_caller]
    pub fn export_json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.export(arguments, "json")).expect("the output is JSON")
    }

    /// Saves the tileset `name` after `edit`, checks that it reopens as edited, and returns its text.
    #[track_caller]
    pub fn edit_tileset(&self, name: &str, edit: impl FnOnce(&mut Tileset)) -> String {
        let source_document = open_document(&self.path(name));
        let Content::Tileset(mut tileset) = source_document.content.clone() else { panic!("{name} is not a tileset") };
        edit(Arc::make_mut(&mut tileset));
        let edited = Content::Tileset(tileset);
        self.write(name, serialize_content(&source_document.path, &edited, Some(&source_document)));
        let normalize =
            |content: &Content| String::from_utf8(serialize_content(&self.path("normal.tsj"), content, None));
        assert_eq!(normalize(&open_document(&source_document.path).content), normalize(&edited), "{}", self.read(name));
        self.read(name)
    }
}

/// A map of 2 x 1 cells.
pub fn xml_map(attributes: &str, children: &str) -> String {
    format!(
        r#"<map version="1.10" orientation="orthogonal" width="2" height="1" tilewidth="8" tileheight="8" {attributes}>
{children}
</map>"#
    )
}

/// A map of 2 x 1 cells. `members` start on line 2.
pub fn json_map(members: &str) -> String {
    format!(
        r#"{{"type":"map","version":"1.10","orientation":"orthogonal","width":2,"height":1,"tilewidth":8,"tileheight":8,
{members}}}"#
    )
}

/// A sheet of four tiles.
pub fn xml_tileset(children: &str) -> String {
    format!(r#"<tileset name="tiles" tilewidth="8" tileheight="8"><image source="tiles.png"/>{children}</tileset>"#)
}

/// A sheet of four tiles.
pub fn json_tileset(members: &str) -> String {
    format!(r#"{{"type":"tileset","name":"tiles","tilewidth":8,"tileheight":8,"image":"tiles.png",{members}}}"#)
}

/// The member `key` of each item of `array`.
pub fn pluck(array: &Value, key: &str) -> Value {
    array.as_array().expect("an array").iter().map(|item| item[key].clone()).collect()
}

#[track_caller]
pub fn assert_contains(text: &str, expected: &str) {
    assert!(text.contains(expected), "expected {expected:?} in {text:.3000}");
}
