//! The export target stored in a map or tileset, in the form that Tiled uses.

use std::{path::Path, sync::Arc};

use crate::{
    editor::{DocumentId, Editor},
    formats::{Content, ContentKind, Format},
    images,
    model::{ExportTarget, FileRef},
};

/// Tiled's name for the format where it has one, so that its Export works on the same target.
fn get_stored_name(format: &dyn Format, kind: ContentKind) -> &str {
    let extensions = format.extensions(kind);
    if extensions.contains(&"json") { "json" } else { extensions.first().copied().unwrap_or_default() }
}

/// A rendered image of a map is not an export target.
fn is_image_format(format: &dyn Format, kind: ContentKind) -> bool {
    images::IMAGE_EXTENSIONS.contains(&get_stored_name(format, kind))
}

/// As in Tiled, an exported file has no export target of its own.
pub(super) fn strip_export_target(mut content: Content) -> Content {
    match &mut content {
        Content::Map(map) if map.export.is_some() => Arc::make_mut(map).export = None,
        Content::Tileset(tileset) if tileset.export.is_some() => Arc::make_mut(tileset).export = None,
        _ => {}
    }
    content
}

impl Editor {
    pub(super) fn export_target(&self, id: DocumentId) -> Option<ExportTarget> {
        let target = match self.documents.find(id)?.content().ok()? {
            Content::Map(map) => map.export.clone(),
            Content::Tileset(tileset) => tileset.export.clone(),
            Content::Template(_) => None,
        };
        target.filter(|target| !target.file.is_empty() && !target.file.path().is_dir())
    }

    /// The format of the document's export target, if Tilewright supports it.
    pub(super) fn export_format(&self, id: DocumentId) -> Option<Arc<dyn Format>> {
        let kind = self.documents.find(id)?.kind;
        self.formats
            .find_by_extension(&self.export_target(id)?.format, kind)
            .filter(|format| !is_image_format(&**format, kind))
    }

    /// Exports to the document's stored target, in its stored format.
    pub fn repeat_export(&mut self, id: DocumentId) {
        match (self.export_target(id), self.export_format(id)) {
            (Some(target), Some(format)) => return self.export_to(id, target.file.path(), format),
            (Some(target), None) if !target.format.is_empty() && !images::is_image_path(target.file.path()) => self
                .warn(format!(
                    "{} was exported in the format {:?}, which Tilewright does not have.",
                    target.file.file_name(),
                    target.format
                )),
            _ => {}
        }
        self.export_as(id);
    }

    pub(super) fn store_export_target(&mut self, id: DocumentId, path: &Path, format: &dyn Format) {
        let Some(kind) = self.documents.find(id).map(|document| document.kind) else { return };
        let is_stored = self.export_target(id).is_some_and(|target| target.file.path() == path)
            && self.export_format(id).is_some_and(|stored| stored.id() == format.id());
        if is_stored || is_image_format(format, kind) {
            return;
        }
        let target =
            Some(ExportTarget { file: FileRef::from_path(path), format: get_stored_name(format, kind).into() });
        self.edit_document(id, "Set Export Target", |map, _| match (kind, map.tilesets.first_mut()) {
            (ContentKind::Map, _) => map.export = target,
            (ContentKind::Tileset, Some(map_tileset)) => Arc::make_mut(&mut map_tileset.tileset).export = target,
            _ => {}
        });
    }
}
