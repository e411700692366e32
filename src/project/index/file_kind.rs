//! Identifies a project's files by name or content, with constant memory for the files that are unrelated.

use std::{
    ffi::OsString,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use rusqlite::{Connection, OpenFlags};

use crate::{formats::ContentKind, project::refactor::orx_paths};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Content(ContentKind),
    World,
    Image,
}

impl FileKind {
    pub const MAP: Self = Self::Content(ContentKind::Map);
    const TILESET: Self = Self::Content(ContentKind::Tileset);
    const TEMPLATE: Self = Self::Content(ContentKind::Template);
}

const IMAGE_EXTENSIONS: [&str; 10] = ["png", "bmp", "gif", "jpg", "jpeg", "webp", "tif", "tiff", "xpm", "svg"];
/// `.tsx` is also TypeScript's.
const TEXT_EXTENSIONS: [&str; 3] = ["json", "xml", "tsx"];
const DATABASE_EXTENSIONS: [&str; 3] = ["level", "db", "sqlite"];
/// The bytes at the start of a file that must hold its root element or its opening brace.
const HEAD_BYTES: u64 = 1 << 14;
const SCAN_CHUNK_BYTES: u64 = 1 << 18;

pub fn get_extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The kind of content that a Tiled file extension denotes.
pub fn identify_tiled_name(path: &Path) -> Option<FileKind> {
    match get_extension(path).as_str() {
        "tmx" | "tmj" => Some(FileKind::MAP),
        "tsj" => Some(FileKind::TILESET),
        "tx" | "tj" => Some(FileKind::TEMPLATE),
        _ => None,
    }
}

pub fn identify_by_name(path: &Path) -> Option<FileKind> {
    identify_tiled_name(path).or_else(|| match get_extension(path).as_str() {
        "map3" => Some(FileKind::MAP),
        "spriteset" => Some(FileKind::TILESET),
        "world" => Some(FileKind::World),
        other => IMAGE_EXTENSIONS.contains(&other).then_some(FileKind::Image),
    })
}

pub fn is_ldtk_file(path: &Path) -> bool {
    ["ldtk", "ldtkl"].contains(&get_extension(path).as_str())
}

/// The paths of the files in which SQLite keeps the pending changes to the database at `path`.
pub fn list_journal_paths(path: &Path) -> [PathBuf; 2] {
    ["-wal", "-journal"].map(|suffix| OsString::from_iter([path.as_os_str(), suffix.as_ref()]).into())
}

/// Whether a file with this name can belong to a project.
pub fn is_candidate(path: &Path) -> bool {
    let extension = get_extension(path);
    identify_by_name(path).is_some()
        || orx_paths::is_orx_file(path)
        || is_ldtk_file(path)
        || TEXT_EXTENSIONS.iter().chain(&DATABASE_EXTENSIONS).any(|candidate| *candidate == extension)
}

/// `None` for a file that is unrelated or cannot be read.
pub fn identify_by_content(path: &Path) -> Option<FileKind> {
    if is_ldtk_file(path) {
        return None;
    }
    let (mut file, mut head) = (File::open(path).ok()?, Vec::new());
    file.by_ref().take(HEAD_BYTES).read_to_end(&mut head).ok()?;
    if head.starts_with(b"SQLite format 3\0") {
        return has_level_tables(path).unwrap_or(false).then_some(FileKind::MAP);
    }
    let head_text = encoding_rs::UTF_8.decode(&head).0;
    let reader = head.as_slice().chain(file);
    match head_text.trim_start().chars().next()? {
        _ if orx_paths::is_orx_file(path) => {
            let is_text = !head_text.contains('\0');
            let is_small = (head.len() as u64) < HEAD_BYTES;
            let has_keys =
                || find_words(reader, ["GridSize", "Tiles", ".ini@"]).is_ok_and(|found| found.contains(&true));
            (is_text && (is_small || has_keys()) && orx_paths::may_be_map(path)).then_some(FileKind::MAP)
        }
        '{' => identify_json(reader),
        '<' if find_root_tag(&head_text)?.0 == "spriteset" => {
            head_text.contains("<texture").then_some(FileKind::TILESET)
        }
        _ => identify_xml(&head_text),
    }
}

/// The kind of content that `bytes` hold in one of Tiled's formats.
pub fn identify_tiled_content(bytes: &[u8]) -> Option<FileKind> {
    let head = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(HEAD_BYTES as usize)]).0;
    if head.trim_start().starts_with('{') { identify_json(bytes) } else { identify_xml(&head) }
}

/// Whether each of `words` occurs in `reader`.
pub fn find_words<const N: usize>(mut reader: impl Read, words: [&str; N]) -> io::Result<[bool; N]> {
    let overlap = words.iter().map(|word| word.len()).max().unwrap_or(0);
    let (mut found, mut buffer) = ([false; N], Vec::new());
    while reader.by_ref().take(SCAN_CHUNK_BYTES).read_to_end(&mut buffer)? > 0 {
        for (word, is_found) in words.iter().zip(&mut found) {
            *is_found = *is_found || memchr::memmem::find(&buffer, word.as_bytes()).is_some();
        }
        buffer.drain(..buffer.len().saturating_sub(overlap));
    }
    Ok(found)
}

fn identify_json(reader: impl Read) -> Option<FileKind> {
    let keys = [
        "\"tilewidth\"",
        "\"orientation\"",
        "\"layers\"",
        "\"spacing\"",
        "\"margin\"",
        "\"template\"",
        "\"object\"",
        "\"rotation\"",
    ];
    match find_words(reader, keys).ok()? {
        [true, true, true, ..] => Some(FileKind::MAP),
        [true, _, false, true, true, ..] => Some(FileKind::TILESET),
        [.., true, true, true] => Some(FileKind::TEMPLATE),
        _ => None,
    }
}

/// The name and text of the root element's start tag.
fn find_root_tag(head: &str) -> Option<(&str, &str)> {
    use quick_xml::events::Event;
    let head = Some(head.trim_start()).filter(|head| head.starts_with('<'))?;
    let mut reader = quick_xml::Reader::from_str(head);
    let root = loop {
        let start = reader.buffer_position() as usize;
        match reader.read_event() {
            Ok(Event::Start(_) | Event::Empty(_)) => break head.get(start..reader.buffer_position() as usize)?,
            // A damaged start tag still identifies the file, so that it is reported.
            Err(_) => break head.get(start..)?,
            Ok(Event::Eof) => return None,
            Ok(_) => {}
        }
    };
    Some((root.strip_prefix('<')?.split([' ', '\t', '\r', '\n', '>']).next()?, root))
}

fn identify_xml(head: &str) -> Option<FileKind> {
    let (name, root) = find_root_tag(head)?;
    match name {
        "map" if root.contains("orientation") => Some(FileKind::MAP),
        "tileset" if root.contains("tilewidth") => Some(FileKind::TILESET),
        "template" if head.contains("<object") => Some(FileKind::TEMPLATE),
        _ => None,
    }
}

/// Reads only the schema. An immutable connection takes no lock and creates no file beside the database.
fn has_level_tables(path: &Path) -> rusqlite::Result<bool> {
    let encoded_path: String = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let query =
        "SELECT count(*) = 2 FROM sqlite_master WHERE type = 'table' AND lower(name) IN ('level', 'levelsprite')";
    Connection::open_with_flags(format!("file:{encoded_path}?immutable=1"), flags)?
        .query_row(query, [], |row| row.get(0))
}
