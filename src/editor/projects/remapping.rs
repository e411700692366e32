//! Offers to renumber tiles across the project when a sheet's image has changed.

use std::{path::Path, sync::Arc};

use crate::{
    editor::Editor,
    images::Bitmap,
    model::{Image, Tileset},
    project::{TileIdMapping, TileRemap},
};

impl Editor {
    /// The open sheets that use the image at `path`, each with its bitmap as last drawn.
    pub(in crate::editor) fn collect_sheets_using(&self, path: &Path) -> Vec<(Arc<Tileset>, Arc<Bitmap>)> {
        let tilesets = self
            .documents
            .iter()
            .flat_map(|document| &document.file_map().tilesets)
            .map(|map_tileset| &map_tileset.tileset);
        let uses_image = |tileset: &&Arc<Tileset>| {
            tileset.image.as_ref().and_then(Image::file).is_some_and(|file| file.path() == path)
        };
        let mut seen_grids = rustc_hash::FxHashSet::default();
        let sheets = tilesets.filter(uses_image).filter(|tileset| {
            !tileset.is_spriteset() && seen_grids.insert((tileset.tile_size, tileset.margin, tileset.spacing))
        });
        sheets
            .filter_map(|tileset| Some((Arc::clone(tileset), self.images.get(tileset.image.as_ref()?).ok()?)))
            .collect()
    }

    /// Offers no remap if tiles were only repainted, or appended at the bottom.
    pub(in crate::editor) fn detect_moved_tiles(&mut self, sheet: Arc<Tileset>, old_bitmap: Arc<Bitmap>) {
        let images = Arc::clone(&self.images);
        let compare = move || {
            let new_bitmap = images.get(sheet.image.as_ref()?).ok()?;
            let moves = Some(TileIdMapping::from_pixels(&sheet, &old_bitmap, &new_bitmap))
                .filter(|moves| moves.changes().next().is_some());
            moves.is_some().then_some(TileRemap { sheet, mapping: moves })
        };
        self.jobs.spawn("Comparing the tiles", compare, |editor, remap| {
            remap.into_iter().for_each(|remap| editor.preview_remap(remap))
        });
    }

    /// The sheet in the palette, if its image no longer has the column count that its file declares.
    pub fn sheet_with_new_columns(&self) -> Option<&Arc<Tileset>> {
        self.current_tileset().map(|map_tileset| &map_tileset.tileset).filter(|tileset| {
            tileset.declared_columns > 0 && tileset.columns() != tileset.declared_columns && !tileset.is_spriteset()
        })
    }

    pub(super) fn remap_by_columns(&mut self) {
        self.sheet_with_new_columns()
            .cloned()
            .into_iter()
            .for_each(|sheet| self.preview_remap(TileRemap { sheet, mapping: None }));
    }

    fn preview_remap(&mut self, remap: TileRemap) {
        if self.require_project() {
            // The stamp, the prefab and the tile selections still have the old ids.
            self.brush.set_stamp(Default::default());
            self.toolbox.prefab = None;
            self.documents.iter_mut().for_each(|document| document.selection.tiles.clear());
            let library_directories =
                ["stamps", "prefabs"].map(|directory| self.directories.data.join(directory).read_dir());
            let library_files = library_directories.into_iter().flatten().flatten().flatten().map(|entry| entry.path());
            let library_files = library_files.filter(|path| crate::formats::Loader::default().open(path).is_ok());
            self.preview_change(move |project| project.remap_tiles(&remap, library_files.collect()));
        }
    }
}
