//! The `tilewright` table, which stores the whole map and its images alongside the game's tables.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use rusqlite::{Connection, Result};
use sha2::{Digest, Sha256};

use super::database::{BACKGROUND_COLUMN, Sql, Tables, has_table};
use crate::{
    formats::{Cause, Content, FileError, Loader, parent_directory, read_file, tiled},
    images,
    model::{FileRef, Image, ImageSource, LayerKind, Map},
};

pub const TABLE: &str = "tilewright";
const VERSION: &[u8] = b"1";

/// The rows of the table.
pub type Entries = BTreeMap<String, Vec<u8>>;

/// Why the table cannot be written or used.
#[derive(Debug, thiserror::Error)]
pub enum StoredMapError {
    #[error("it is from another version of Tilewright")]
    Version,
    #[error("another program has changed the level")]
    Outdated,
    #[error("entry map.tmx is not a map")]
    NotAMap,
    #[error(transparent)]
    MapText(Cause),
    #[error(transparent)]
    Image(FileError),
    #[error(transparent)]
    Sql(#[from] rusqlite::Error),
}

fn encode_hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A hash of the game's tables, which detects edits by another program.
pub fn compute_digest(connection: &Connection, tables: &Tables) -> Result<Vec<u8>> {
    let mut hash = Sha256::new();
    let mut add = |tag: u8, bytes: &[u8]| {
        hash.update([tag]);
        hash.update((bytes.len() as u64).to_le_bytes());
        hash.update(bytes);
    };
    for table in [&tables.level, &tables.sprites, &tables.placements] {
        add(b'T', &[]);
        for stored_row in &table.rows {
            add(b'R', &[]);
            for (name, value) in &stored_row.row.0 {
                add(b'C', name.as_bytes());
                match value {
                    Sql::Null => {}
                    Sql::Integer(number) => add(b'i', &number.to_le_bytes()),
                    Sql::Real(number) => add(b'r', &number.to_le_bytes()),
                    Sql::Text(text) => add(b't', text.as_bytes()),
                    Sql::Blob(_)
                        if std::ptr::eq(table, &tables.level) && name.eq_ignore_ascii_case(BACKGROUND_COLUMN) =>
                    {
                        table.read_background(connection, |bytes| add(b'b', bytes))?
                    }
                    Sql::Blob(bytes) => add(b'b', bytes),
                }
            }
        }
    }
    Ok(encode_hex(&hash.finalize()).into_bytes())
}

fn edit_images(map: &mut Map, mut edit: impl FnMut(&mut Image)) {
    map.tilesets
        .iter_mut()
        .flat_map(|map_tileset| Arc::make_mut(&mut map_tileset.tileset).images_mut())
        .for_each(&mut edit);
    map.edit_layers(|layer| {
        if let LayerKind::Image(image_layer) = &mut layer.kind {
            image_layer.image.iter_mut().for_each(&mut edit);
        }
    });
}

fn image_entry_name(file: &FileRef, directory: &Path) -> String {
    format!("image:{}", file.to_raw_path(directory))
}

/// Every entry except the digest. The map must have no templates.
pub fn build_entries(map: &Map, path: &Path) -> Result<Entries, StoredMapError> {
    let (directory, mut map) = (parent_directory(path), map.clone());
    let (mut entries, mut read_error) = (Entries::from([("version".into(), VERSION.to_vec())]), None);
    map.tilesets.iter_mut().for_each(|map_tileset| map_tileset.file = None);
    let mut embedded_files: Vec<(Arc<[u8]>, FileRef)> = Vec::new();
    edit_images(&mut map, |image| match &image.source {
        ImageSource::File(file) if entries.contains_key(&image_entry_name(file, directory)) => {}
        ImageSource::File(file) => match read_file(file.path()) {
            Ok(bytes) => _ = entries.insert(image_entry_name(file, directory), bytes),
            Err(error) => read_error = Some(StoredMapError::Image(error)),
        },
        // Many tiles may share one image, which the TMX text would repeat for each.
        ImageSource::Embedded(bytes) => {
            let existing_file = embedded_files
                .iter()
                .find(|(embedded_bytes, _)| Arc::ptr_eq(embedded_bytes, bytes))
                .map(|(_, file)| file.clone());
            image.source = ImageSource::File(existing_file.unwrap_or_else(|| {
                let file = FileRef::from_path(
                    &directory.join(format!("embedded-{}", encode_hex(&Sha256::digest(bytes)[..8]))),
                );
                entries.insert(image_entry_name(&file, directory), bytes.to_vec());
                embedded_files.push((Arc::clone(bytes), file.clone()));
                file
            }));
        }
    });
    let text = tiled::to_xml_text(&Content::Map(Arc::new(map)), directory, &Default::default());
    entries.insert("map.tmx".into(), text.map_err(StoredMapError::MapText)?.into_bytes());
    read_error.map_or(Ok(entries), Err)
}

/// The TMX text of the stored map. Empty if there is none.
pub fn read_map_text(connection: &Connection) -> String {
    let query = format!("SELECT CAST(data AS TEXT) FROM {TABLE} WHERE name = 'map.tmx'");
    connection.query_row(&query, [], |row| row.get(0)).unwrap_or_default()
}

/// Whether a property in `map_text` fills `column`.
pub fn has_column_property(map_text: &str, column: &str) -> bool {
    let name = quick_xml::escape::partial_escape(column).replace('"', "&quot;");
    [super::COLUMN_PREFIX, super::BLOB_PREFIX]
        .iter()
        .any(|prefix| map_text.contains(&format!("name=\"{prefix}{name}\"")))
}

pub fn read_entries(connection: &Connection) -> Result<Option<Entries>> {
    if !has_table(connection, TABLE)? {
        return Ok(None);
    }
    let mut query = connection.prepare(&format!("SELECT name, CAST(data AS BLOB) FROM {TABLE} WHERE data NOT NULL"))?;
    query.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect::<Result<_>>().map(Some)
}

/// Returns whether the table changed.
pub fn write_entries(connection: &Connection, entries: &Entries) -> Result<bool> {
    if read_entries(connection).ok().flatten().as_ref() == Some(entries) {
        return Ok(false);
    }
    connection.execute_batch(&format!(
        "DROP TABLE IF EXISTS {TABLE}; CREATE TABLE {TABLE}(name TEXT PRIMARY KEY, data BLOB)"
    ))?;
    let mut insert = connection.prepare(&format!("INSERT INTO {TABLE} VALUES (?, ?)"))?;
    entries.iter().try_for_each(|entry| insert.execute(entry).map(drop))?;
    Ok(true)
}

/// Returns the stored map, or the reason why it cannot be used. An image is read from its file if that still exists.
pub fn load_map(
    mut entries: Entries,
    connection: &Connection,
    tables: &Tables,
    path: &Path,
) -> Result<Map, StoredMapError> {
    if entries.get("version").is_none_or(|version| version != VERSION) {
        return Err(StoredMapError::Version);
    }
    if entries.get("digest") != Some(&compute_digest(connection, tables)?) {
        return Err(StoredMapError::Outdated);
    }
    let text = entries.remove("map.tmx").unwrap_or_default();
    let loaded = Loader::with_formats(&tiled::create_registry(Vec::new()))
        .open_bytes(text, &path.with_file_name("map.tmx"))
        .map_err(|error| StoredMapError::MapText(error.cause))?;
    let mut map = Map::clone(loaded.source_document.content.map().ok_or(StoredMapError::NotAMap)?);
    let images_by_name: BTreeMap<String, Arc<[u8]>> =
        entries.into_iter().map(|(name, bytes)| (name, bytes.into())).collect();
    edit_images(&mut map, |image| {
        let missing_file = image.file().filter(|file| !file.path().is_file());
        if let Some(bytes) =
            missing_file.and_then(|file| images_by_name.get(&image_entry_name(file, parent_directory(path))))
        {
            image.source = ImageSource::Embedded(Arc::clone(bytes));
            image.size = images::probe_size(&image.source).unwrap_or(image.size);
        }
    });
    Ok(map)
}
