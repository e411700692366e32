//! Reads and edits rule maps for the visual rule editor. Edits go to the rule map's document, so they are undone and
//! saved together with the map from whose tab they were made.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{
    edit::rules::sheet::RuleSheet,
    editor::{Editor, UndoMode},
    formats::{FileError, Loader},
};

/// Invalidated whenever a rule file changes.
pub(super) struct CachedSheet {
    path: PathBuf,
    sheet: Result<Arc<RuleSheet>, Arc<FileError>>,
}

impl Editor {
    fn read_sheet(&self, path: &Path) -> Result<RuleSheet, FileError> {
        match self.documents.find_by_path(path).filter(|document| document.is_loaded()) {
            Some(document) => RuleSheet::read(document.file_map(), path),
            None => RuleSheet::read(
                &crate::editor::document::wrap_in_map(&Loader::default().open(path)?.source_document.content),
                path,
            ),
        }
    }

    /// Returns a rule map's rules, or the reason why a pattern grid cannot show them.
    pub fn load_rule_sheet(&mut self, path: &Path) -> Result<Arc<RuleSheet>, Arc<FileError>> {
        let cached = self.rules.cached_sheet.take().filter(|entry| entry.path == path).map(|entry| entry.sheet);
        let sheet = cached.unwrap_or_else(|| self.read_sheet(path).map(Arc::new).map_err(Arc::new));
        self.rules.cached_sheet = Some(CachedSheet { path: path.to_owned(), sheet: sheet.clone() });
        sheet
    }

    pub fn edit_rules<'a>(
        &mut self,
        path: &Path,
        undo_mode: impl Into<UndoMode<'a>>,
        change: impl FnOnce(&mut RuleSheet),
    ) {
        let Some(id) = self.open_blocking(path) else { return };
        let changed = self.read_sheet(path).and_then(|mut sheet| {
            change(&mut sheet);
            sheet.to_map()
        });
        match changed {
            Ok(changed) => self.edit_document(id, undo_mode, |map, _| *map = changed),
            Err(error) => self.report_error("The rules were not changed", error),
        }
        self.rules.cached_sheet = None;
        super::live_layer_cache::update_live_layers(self);
    }
}
