//! A reference from one file to another.

use std::{
    borrow::Cow,
    path::{Path, PathBuf},
    sync::Arc,
};

use path_clean::PathClean;

/// Stores both the resolved path and the raw path, so that a save preserves the text and a save to another directory
/// preserves the target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileRef {
    path: PathBuf,
    raw_path: String,
    /// The directory that `raw_path` is relative to. `None` if `raw_path` is absolute, a URI or empty.
    base_directory: Option<Arc<Path>>,
}

fn has_drive_letter(text: &str) -> bool {
    matches!(text.as_bytes(), [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic())
}

/// Whether `text` starts with an RFC 3986 scheme, such as `event:`.
fn has_uri_scheme(text: &str) -> bool {
    let is_scheme = |scheme: &str| {
        scheme.starts_with(|first: char| first.is_ascii_alphabetic())
            && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
    };
    !has_drive_letter(text) && text.split_once(':').is_some_and(|(scheme, _)| is_scheme(scheme))
}

/// Absolute paths of any platform, URLs and Tiled's `:/` resources.
fn is_rooted(raw_path: &str) -> bool {
    has_drive_letter(raw_path)
        || raw_path.starts_with(['/', '\\', ':'])
        || raw_path.contains("://")
        || raw_path.starts_with("qrc:")
}

/// Prefixes `./` to a relative path that would be read as a URI, such as `a:b.png`.
fn escape_uri_scheme(path: String) -> String {
    if has_uri_scheme(&path) { format!("./{path}") } else { path }
}

impl FileRef {
    /// Resolves `raw_path`, read from a file in `directory`. An empty `raw_path` gives an empty reference.
    pub fn from_raw_path(raw_path: &str, directory: &Arc<Path>) -> Self {
        let normalized = raw_path.replace('\\', "/");
        let is_absolute = raw_path.is_empty() || is_rooted(raw_path);
        let path = if is_absolute { normalized.into() } else { directory.join(normalized).clean() };
        Self { path, raw_path: raw_path.to_owned(), base_directory: (!is_absolute).then(|| Arc::clone(directory)) }
    }

    /// Like `from_raw_path`, but any `text` with a scheme is a URI, such as `game:blocks/stone`. For file properties.
    pub fn from_uri_or_path(text: &str, directory: &Arc<Path>) -> Self {
        if has_uri_scheme(text) {
            Self { path: text.into(), raw_path: text.to_owned(), base_directory: None }
        } else {
            Self::from_raw_path(text, directory)
        }
    }

    /// True for a URI or one of Tiled's `:/` resources. It is never rewritten, and names no file of the project.
    pub fn is_uri(&self) -> bool {
        let text = &self.raw_path;
        self.base_directory.is_none() && (has_uri_scheme(text) || text.starts_with(':') || text.contains("://"))
    }

    /// A new reference to the absolute `path`. It is saved relative to the referring file.
    pub fn from_path(path: &Path) -> Self {
        let path = path.clean();
        let raw_path = escape_uri_scheme(path.file_name().unwrap_or_default().to_string_lossy().into_owned());
        Self { base_directory: path.parent().map(Arc::from), path, raw_path }
    }

    pub fn empty() -> Self {
        Self { path: PathBuf::new(), raw_path: String::new(), base_directory: None }
    }

    /// Keeps the raw path but resolves it to `path`, which differs in case.
    #[must_use]
    pub fn with_resolved_path(self, path: PathBuf) -> Self {
        Self { path, ..self }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_empty(&self) -> bool {
        self.raw_path.is_empty()
    }

    pub fn file_name(&self) -> Cow<'_, str> {
        self.path.file_name().unwrap_or_default().to_string_lossy()
    }

    /// The text for this reference in a file in `directory`.
    pub fn to_raw_path(&self, directory: &Path) -> Cow<'_, str> {
        if self.base_directory.as_deref().is_none_or(|base| base == directory) {
            return Cow::Borrowed(&self.raw_path);
        }
        let relative = pathdiff::diff_paths(&self.path, directory).unwrap_or_else(|| self.path.clone());
        match relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/") {
            relative_path if relative_path.is_empty() => Cow::Borrowed("."),
            raw_path => Cow::Owned(escape_uri_scheme(raw_path)),
        }
    }
}
