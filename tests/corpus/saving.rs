//! Saves change only what was edited, and Tiled reads the edits back.

use std::{path::Path, process::Command, sync::Arc};

use tilewright::{
    formats::{Content, Loader, SourceDocument, parent_directory},
    model::{Cell, CellPos, Encoding, Flips, Map, Value},
};

use crate::{check_all, common::*, list_tiled_files, shared_path};

/// Exports with Debian's Tiled; `None` when it cannot read the file.
pub fn export_with_tiled(path: &Path) -> Option<serde_json::Value> {
    let directory = tempfile::tempdir().expect("the temporary directory is created");
    let export = directory.path().join("export.json");
    let mut command = Command::new("tiled");
    command
        .env("QT_QPA_PLATFORM", "offscreen")
        .env("HOME", directory.path())
        .args(["--export-map", "json"])
        .arg(path)
        .arg(&export);
    command.output().expect("Tiled is installed").status.success().then(|| read_json(&export))
}

fn reopen_map(source_document: &SourceDocument, bytes: Vec<u8>) -> Result<Map, String> {
    Loader::default()
        .open_bytes(bytes, &source_document.path)
        .map(|opened| clone_map(&opened.source_document))
        .map_err(|error| error.to_string())
}

#[test]
fn every_file_opens_and_saves_byte_for_byte() {
    let files = list_tiled_files(&shared_path("corpus"));
    assert!(files.len() > 400);
    check_all(&files, |path| match Loader::default().open(path) {
        Ok(opened)
            if serialize_content(path, &opened.source_document.content, Some(&opened.source_document))
                == read_bytes(path) =>
        {
            Ok(())
        }
        Ok(_) => Err(format!("{}: the bytes differ", path.display())),
        Err(_)
            if export_with_tiled(path).is_none()
                && !shared_path("rendered")
                    .join(path.strip_prefix(shared_path("corpus")).expect("the path is under corpus/"))
                    .with_added_extension("png")
                    .exists() =>
        {
            Ok(())
        }
        Err(error) => Err(error.to_string()),
    });
}

fn open_maps(directory: &Path) -> Vec<Arc<SourceDocument>> {
    let opened = list_tiled_files(directory).into_iter().filter_map(|path| Loader::default().open(&path).ok());
    opened
        .map(|opened| opened.source_document)
        .filter(|source_document| source_document.content.map().is_some())
        .collect()
}

#[test]
fn every_map_round_trips_through_new_xml_and_json() {
    let source_documents = open_maps(&shared_path("corpus"));
    // One of the 305 has an unknown layer type, and Tiled rejects it too.
    assert!(source_documents.len() >= 304);
    check_all(&source_documents, |source_document| {
        let (directory, map) = (parent_directory(&source_document.path), clone_map(source_document));
        let xml = Loader::default()
            .open_bytes(
                serialize_content(&directory.join("new.tmx"), &source_document.content, None),
                &directory.join("new.tmx"),
            )
            .map_err(|error| error.to_string())?;
        let (old, new) = diff_lines(
            to_canonical_xml(&map, directory).as_bytes(),
            to_canonical_xml(&clone_map(&xml.source_document), directory).as_bytes(),
        );
        let to_json = |content: &Content| serialize_content(&directory.join("new.tmj"), content, None);
        let json = Loader::default()
            .open_bytes(to_json(&source_document.content), &directory.join("new.tmj"))
            .map_err(|error| error.to_string())?;
        let (old_json, new_json) =
            diff_lines(&to_json(&source_document.content), &to_json(&json.source_document.content));
        match old.first().or(new.first()).or(old_json.first()).or(new_json.first()) {
            Some(line) => Err(format!("{}: differs at {line}", source_document.path.display())),
            None => Ok(()),
        }
    });
}

const MOVED_X: f64 = 4321.5;

fn flip_first_cell(map: &mut Map) -> Option<(CellPos, Cell)> {
    let (key, (position, cell)) =
        map.all_layers().find_map(|layer| Some((layer.key, layer.tiles()?.cells.tiles().next()?)))?;
    let flipped = cell.with_flips(cell.flips().toggle(Flips::VERTICAL));
    map.tiles_mut(key)?.cells.set(position, flipped);
    Some((position, flipped))
}

fn move_first_object(map: &mut Map) {
    let first = map.objects().next().map(|(_, object)| object.key);
    map.edit_objects(|object| Some(object.key) == first, |object| object.position.x = MOVED_X);
}

fn add_property(map: &mut Map) {
    map.properties.set("zz edited", Value::String("a <\"new\"> & 'odd' välue".into()));
}

#[test]
fn one_edit_changes_only_its_lines() {
    /// An edit, and the maximum numbers of lines that it may remove and add.
    type Edit = (fn(&mut Map), usize, usize);
    let edits: [Edit; 3] = [(|map| _ = flip_first_cell(map), 1, 1), (move_first_object, 1, 1), (add_property, 1, 8)];
    check_all(&open_maps(&shared_path("corpus")), |source_document| {
        for (edit_index, (edit, max_removed, max_added)) in edits.iter().enumerate() {
            let mut map = clone_map(source_document);
            edit(&mut map);
            let (source, result) = (read_bytes(&source_document.path), serialize_map(source_document, &map));
            let (removed, added) = diff_lines(&source, &result);
            // JSON from before Tiled 1.2 has its properties in a legacy form, which is replaced entirely.
            let is_legacy_form = edit_index == 2
                && ["\"propertytypes\"", "\"properties\":\n    {"]
                    .iter()
                    .any(|marker| read_text(&source_document.path).contains(marker));
            if !is_legacy_form && (removed.len() > *max_removed || added.len() > *max_added) {
                return Err(format!(
                    "{}: edit {edit_index} turned {} lines into {}",
                    source_document.path.display(),
                    removed.len(),
                    added.len()
                ));
            }
            if to_canonical_xml(&reopen_map(source_document, result)?, parent_directory(&source_document.path))
                != to_canonical_xml(&map, parent_directory(&source_document.path))
            {
                return Err(format!("{}: edit {edit_index} reads back differently", source_document.path.display()));
            }
        }
        Ok(())
    });
}

#[test]
fn tiled_reads_the_edits_back() {
    let corpus_copy = tempfile::tempdir().expect("the temporary directory is created");
    copy_directory(&shared_path("corpus"), corpus_copy.path());
    check_all(&open_maps(corpus_copy.path()), |source_document| {
        let mut map = clone_map(source_document);
        let flipped = flip_first_cell(&mut map);
        move_first_object(&mut map);
        add_property(&mut map);
        let edited_path = source_document
            .path
            .with_extension(format!("edited.{}", source_document.path.extension().unwrap_or_default().display()));
        std::fs::write(&edited_path, serialize_map(source_document, &map)).expect("the copy is writable");
        let fail = |reason: &str| Err(format!("{}: {reason}", source_document.path.display()));
        let Some(export) = export_with_tiled(&edited_path) else {
            return if export_with_tiled(&source_document.path).is_some() {
                fail("Tiled no longer reads it")
            } else {
                Ok(())
            };
        };
        let mut exported = reopen_map(source_document, export.to_string().into_bytes())?;
        exported.set_encoding(Encoding::Csv);
        // Tiled renumbers gids, so only the flips can be compared.
        let exported_flips = |position| {
            exported
                .all_layers()
                .filter_map(|layer| layer.tiles())
                .find(|tiles| !tiles.cells.is_empty())
                .map(|tiles| tiles.cells.get(position).flips())
        };
        match () {
            () if flipped.is_some_and(|(position, cell)| exported_flips(position) != Some(cell.flips())) => {
                fail("the flips of the edited cell differ")
            }
            () if exported.objects().next().map(|(_, object)| object.position.x)
                != map.objects().next().map(|_| MOVED_X) =>
            {
                fail("the x of the moved object differs")
            }
            () if exported.properties.get("zz edited") != map.properties.get("zz edited") => {
                fail("the added property differs")
            }
            () => Ok(()),
        }
    });
}

#[test]
fn unsupported_content_is_only_what_tiled_does_not_write() {
    let expected = ["comment", r#"value "123456" of attribute "tintcolor""#];
    check_all(&list_tiled_files(&shared_path("corpus")), |path| {
        let Ok(opened) = Loader::default().open(path) else { return Ok(()) };
        let mut parts = opened.source_document.list_unsupported_content();
        parts.retain(|part| !expected.iter().any(|prefix| part.starts_with(prefix)));
        if parts.is_empty() { Ok(()) } else { Err(format!("{}: {parts:?}", path.display())) }
    });
}
