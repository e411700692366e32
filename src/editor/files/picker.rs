//! File and directory dialogs.

use std::{path::PathBuf, sync::Arc};

use crate::{
    editor::{Document, Editor, UiRequest},
    formats::{ContentKind, FormatRegistry, parent_directory},
    images::IMAGE_EXTENSIONS,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileDialogMode {
    File,
    Files,
    /// Contains the suggested file name.
    NewFile(String),
    Directory,
}

#[derive(Clone, Debug)]
pub struct FileDialogRequest {
    pub title: String,
    pub mode: FileDialogMode,
    /// Pairs of filter name and extensions.
    pub filters: Vec<(String, Vec<String>)>,
    /// The initial directory. `Editor::pick_paths` sets it if it is `None`.
    pub directory: Option<PathBuf>,
}

impl FileDialogRequest {
    pub fn new(title: impl Into<String>, mode: FileDialogMode) -> Self {
        Self { title: title.into(), mode, filters: Vec::new(), directory: None }
    }

    pub fn with_filter<'a>(mut self, name: &str, extensions: impl IntoIterator<Item = &'a str>) -> Self {
        self.filters.push((name.into(), extensions.into_iter().map(str::to_owned).collect()));
        self
    }

    pub fn with_image_filter(self) -> Self {
        self.with_filter("Pictures", IMAGE_EXTENSIONS.iter().copied())
    }

    /// A filter for each format that writes this kind.
    pub fn with_format_filters(self, formats: &FormatRegistry, kind: ContentKind, with_exports: bool) -> Self {
        let formats = formats
            .iter()
            .filter(|format| (with_exports || format.capabilities().can_reopen) && !format.extensions(kind).is_empty());
        formats.fold(self, |request, format| request.with_filter(format.name(), format.extensions(kind)))
    }

    /// Moves the filter that has `extension` to the front, where a dialog selects it.
    pub fn with_preferred_extension(mut self, extension: &str) -> Self {
        self.filters.sort_by_key(|(_, extensions)| !extensions.iter().any(|supported| supported == extension));
        self
    }

    /// One filter for all formats that store any of `kinds`.
    pub fn with_content_filter(
        self,
        formats: &FormatRegistry,
        name: &str,
        kinds: &[ContentKind],
        extra_extensions: &[&str],
    ) -> Self {
        let formats = formats.iter().rev().filter(|format| format.capabilities().can_reopen);
        let extensions = formats
            .flat_map(|format| kinds.iter().flat_map(|kind| format.extensions(*kind)))
            .chain(extra_extensions.iter().copied());
        self.with_filter(name, extensions).with_filter("All files", ["*"])
    }
}

type PathsCallback = Box<dyn FnOnce(&mut Editor, Vec<PathBuf>) + Send>;

pub struct PathPrompt {
    pub request: FileDialogRequest,
    /// Never called with an empty list.
    pub on_success: PathsCallback,
}

pub trait FilePicker: Send + Sync {
    /// Blocks until the dialog closes. Returns an empty list if it is cancelled, and `None` if no dialog can be shown.
    fn pick_paths(&self, request: &FileDialogRequest) -> Option<Vec<PathBuf>>;
}

impl Editor {
    /// The directory of the current file, else of its images, else of the most recent file.
    fn default_directory(&self) -> Option<PathBuf> {
        let document_path = self.document().and_then(Document::location);
        let image_path = self.map().and_then(|map| map.images().find_map(|image| image.file())).map(|file| file.path());
        let files =
            document_path.into_iter().chain(image_path).chain(self.settings.recent_files.iter().map(PathBuf::as_path));
        files
            .filter(|file| !self.is_sample(file))
            .map(parent_directory)
            .find(|directory| directory.is_dir())
            .map(Into::into)
            .or_else(dirs::home_dir)
    }

    pub fn pick_paths(
        &mut self,
        mut request: FileDialogRequest,
        on_success: impl FnOnce(&mut Self, Vec<PathBuf>) + Send + 'static,
    ) {
        self.cancel_gesture();
        request.directory = request.directory.or_else(|| self.default_directory());
        let (picker, job_request) = (Arc::clone(&self.file_picker), request.clone());
        self.jobs.spawn(
            request.title.clone(),
            move || picker.pick_paths(&job_request),
            |editor, paths| match paths {
                None => editor
                    .messages
                    .push_request(UiRequest::EnterPath(PathPrompt { request, on_success: Box::new(on_success) })),
                Some(paths) if paths.is_empty() => {}
                Some(paths) => on_success(editor, paths),
            },
        );
    }

    pub fn pick_path(
        &mut self,
        request: FileDialogRequest,
        on_success: impl FnOnce(&mut Self, PathBuf) + Send + 'static,
    ) {
        self.pick_paths(request, |editor, paths| {
            paths.into_iter().next().map(|path| on_success(editor, path)).unwrap_or_default()
        });
    }
}
