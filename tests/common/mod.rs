//! Helpers for all the test programs.
#![allow(dead_code, reason = "each test program uses some of these")]

use std::{
    path::{Path, PathBuf},
    process::{Command, Output},
    sync::Arc,
};

use tilewright::{
    formats::{self, Content, EncodingCache, Loader, SourceDocument, WriteJob},
    model::Map,
};

pub fn project_path(relative_path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative_path)
}

pub fn copy_directory(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).expect("the directory can be created");
    for entry in from.read_dir().expect("the directory exists").flatten() {
        if entry.path().is_dir() {
            copy_directory(&entry.path(), &to.join(entry.file_name()));
        } else {
            // Not `fs::copy`, which would keep a read-only file read-only.
            std::fs::write(to.join(entry.file_name()), read_bytes(&entry.path())).expect("the copy can be written");
        }
    }
}

/// Copies the project directory `relative_path` to a temporary directory.
pub fn copy_to_temp_dir(relative_path: &str) -> tempfile::TempDir {
    let directory = tempfile::tempdir().expect("a temporary directory can be created");
    copy_directory(&project_path(relative_path), directory.path());
    directory
}

pub fn list_files(directory: &Path) -> Vec<PathBuf> {
    let entries = directory.read_dir().expect("the directory exists").flatten().map(|entry| entry.path());
    let mut files: Vec<_> =
        entries.flat_map(|path| if path.is_dir() { list_files(&path) } else { vec![path] }).collect();
    files.sort();
    files
}

pub fn read_bytes(path: &Path) -> Vec<u8> {
    std::fs::read(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

pub fn read_text(path: &Path) -> String {
    String::from_utf8_lossy(&read_bytes(path)).into_owned()
}

pub fn open_document(path: &Path) -> Arc<SourceDocument> {
    Loader::default().open(path).unwrap_or_else(|error| panic!("{error}")).source_document
}

pub fn clone_map(source_document: &SourceDocument) -> Map {
    Map::clone(source_document.content.map().expect("the file is a map"))
}

/// Returns the bytes that saving `content` to `path` would write.
pub fn serialize_content(path: &Path, content: &Content, source_document: Option<&SourceDocument>) -> Vec<u8> {
    let format = formats::FormatRegistry::default()
        .find_for_writing(path, content.kind())
        .unwrap_or_else(|error| panic!("{error}"));
    format
        .write(&WriteJob { path, content, source_document, cache: &EncodingCache::default() })
        .unwrap_or_else(|error| panic!("{error}"))
        .bytes
}

/// Returns the bytes that saving the edited `map` over its source file would write.
pub fn serialize_map(source_document: &SourceDocument, map: &Map) -> Vec<u8> {
    serialize_content(&source_document.path, &Content::Map(Arc::new(map.clone())), Some(source_document))
}

/// Serializes the map's content independently of keys and of its file's formatting.
pub fn to_canonical_xml(map: &Map, directory: &Path) -> String {
    let mut map = map.clone();
    map.set_encoding(tilewright::model::Encoding::Csv);
    formats::tiled::to_xml_text(&Content::Map(Arc::new(map)), directory, &EncodingCache::default())
        .expect("the map can be written")
}

/// Returns the lines of `before` and of `after` between their common prefix and suffix.
pub fn diff_lines(before: &[u8], after: &[u8]) -> (Vec<String>, Vec<String>) {
    let [before, after] =
        [before, after].map(|text| String::from_utf8_lossy(text).split('\n').map(str::to_owned).collect::<Vec<_>>());
    let prefix_length = before.iter().zip(&after).take_while(|(a, b)| a == b).count();
    let suffix_length = before[prefix_length..]
        .iter()
        .rev()
        .zip(after[prefix_length..].iter().rev())
        .take_while(|(a, b)| a == b)
        .count();
    (
        before[prefix_length..before.len() - suffix_length].to_vec(),
        after[prefix_length..after.len() - suffix_length].to_vec(),
    )
}

/// Runs the `tilewright` binary in `directory`.
pub fn run_tilewright(directory: &Path, arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_tilewright"))
        .current_dir(directory)
        .env("TILEWRIGHT_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("home"))
        .args(arguments)
        .output()
        .expect("the program starts")
}

pub fn stderr_text(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[track_caller]
pub fn assert_succeeds(directory: &Path, arguments: &[&str]) {
    let output = run_tilewright(directory, arguments);
    assert!(output.status.success(), "{arguments:?}: {}", stderr_text(&output));
}

pub fn read_json(path: &Path) -> serde_json::Value {
    serde_json::from_slice(&read_bytes(path)).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// Looks up `layers.0.name`.
pub fn json_at<'a>(value: &'a serde_json::Value, dotted_path: &str) -> &'a serde_json::Value {
    value.pointer(&format!("/{}", dotted_path.replace('.', "/"))).unwrap_or(&serde_json::Value::Null)
}
