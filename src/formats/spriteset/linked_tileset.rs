//! The linked tileset: a TSX next to a spriteset, through which maps use its sprites.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::SpriteState;
use crate::{
    formats::{Cause, Content, FileError, Format, Loader, SourceDocument, WriteJob, parent_directory, tiled},
    model::{FileRef, Spriteset, Tile, TileId, Tileset, Value},
};

/// Stores the tiles of deleted sprites as TSX text. A restored sprite regains its id and data.
const REMOVED_TILES_PROPERTY: &str = "ss.removed";

pub fn linked_tileset_path(spriteset_path: &Path) -> PathBuf {
    spriteset_path.with_extension("tsx")
}

fn create_tiled_loader() -> Loader {
    Loader::with_formats(&tiled::create_registry(Vec::new()))
}

/// The TSX next to `spriteset_path`, if it exists and is linked to that file.
fn open_linked_tileset(spriteset_path: &Path) -> Option<(Arc<SourceDocument>, Tileset)> {
    let source_document = create_tiled_loader().open(&linked_tileset_path(spriteset_path)).ok()?.source_document;
    let Content::Tileset(tileset) = source_document.content.clone() else { return None };
    (tileset.spriteset_file()?.path() == spriteset_path).then(|| (source_document, Arc::unwrap_or_clone(tileset)))
}

pub fn has_linked_tileset(spriteset_path: &Path) -> bool {
    open_linked_tileset(spriteset_path).is_some()
}

fn read_removed_tiles(tileset: &Tileset, path: &Path) -> Option<BTreeMap<TileId, Tile>> {
    let Value::String(text) = tileset.properties.value(REMOVED_TILES_PROPERTY)? else { return None };
    match &create_tiled_loader().open_bytes(text.clone().into_bytes(), path).ok()?.source_document.content {
        Content::Tileset(removed) => Some(removed.tiles.clone()),
        _ => None,
    }
}

fn serialize_linked_tileset(
    mut tileset: Tileset,
    spriteset: &Spriteset,
    previous_states: &[SpriteState],
    path: &Path,
    source_document: Option<&SourceDocument>,
) -> Result<(Arc<Tileset>, Vec<u8>), FileError> {
    let removed_before = read_removed_tiles(&tileset, path).unwrap_or_default();
    let tiles = tileset.sync_with_spriteset(spriteset, previous_states, removed_before.clone());
    if tiles.is_empty() {
        tileset.properties.remove(REMOVED_TILES_PROPERTY);
    } else if !tiles.keys().eq(removed_before.keys()) {
        let removed = Content::Tileset(Arc::new(Tileset { tiles, tile_size: tileset.tile_size, ..Tileset::default() }));
        let text = tiled::to_xml_text(&removed, parent_directory(path), &Default::default());
        tileset
            .properties
            .set(REMOVED_TILES_PROPERTY, Value::String(text.map_err(|cause| FileError::new(path, cause))?));
    }
    let tileset = Arc::new(tileset);
    let content = Content::Tileset(Arc::clone(&tileset));
    let output =
        tiled::Xml.write(&WriteJob { path, content: &content, source_document, cache: &Default::default() })?;
    Ok((tileset, output.bytes))
}

/// The linked tileset's path and new bytes, if it exists and saving `spriteset` changes it.
pub(super) fn update_linked_tileset(
    spriteset_path: &Path,
    spriteset: &Spriteset,
    previous_states: &[SpriteState],
) -> Result<Option<(PathBuf, Vec<u8>)>, FileError> {
    let Some((source_document, tileset)) = open_linked_tileset(spriteset_path) else { return Ok(None) };
    let (tileset, bytes) =
        serialize_linked_tileset(tileset, spriteset, previous_states, &source_document.path, Some(&source_document))?;
    Ok((source_document.content != Content::Tileset(tileset)).then(|| (source_document.path.clone(), bytes)))
}

/// The tileset linked to the spriteset at the absolute `spriteset_path`, and the bytes to write to
/// `linked_tileset_path`. Modifies no file, and fails if an unrelated file has that path.
pub fn build_linked_tileset(loader: &Loader, spriteset_path: &Path) -> Result<(Arc<Tileset>, Vec<u8>), FileError> {
    let spriteset = match &loader.open(spriteset_path)?.source_document.content {
        Content::Tileset(tileset) if tileset.is_spriteset() => Spriteset::from_tileset(tileset),
        _ => return Err(FileError::new(spriteset_path, Cause::Invalid("it is not a spriteset".into()))),
    };
    let path = linked_tileset_path(spriteset_path);
    match open_linked_tileset(spriteset_path) {
        Some((source_document, tileset)) => {
            serialize_linked_tileset(tileset, &spriteset, &[], &path, Some(&source_document))
        }
        None if path.exists() => {
            let reason = "it already exists and does not follow the spriteset; rename one of the two";
            Err(FileError::new(&path, Cause::Rejected(vec![reason.into()])))
        }
        None => serialize_linked_tileset(
            Tileset::from_spriteset_file(FileRef::from_path(spriteset_path)),
            &spriteset,
            &[],
            &path,
            None,
        ),
    }
}
