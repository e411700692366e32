//! Helpers that open, edit and describe the fixtures in `tests/cases/formats`.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use tilewright::{
    formats::{self, Content, FileError, Loader, SourceDocument, WriteJob, WriteOutput},
    model::*,
};

use crate::common::*;

/// A temporary copy of the fixtures.
pub struct Cases(tempfile::TempDir);

impl Cases {
    pub fn new() -> Self {
        Self(copy_to_temp_dir("tests/cases/formats"))
    }

    pub fn directory(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).expect("the file can be written");
    }

    pub fn read_text(&self, name: &str) -> String {
        read_text(&self.path(name))
    }

    pub fn load_map(&self, name: &str) -> Map {
        clone_map(&open_document(&self.path(name)))
    }

    pub fn load_tileset(&self, name: &str) -> Tileset {
        clone_tileset(&open_document(&self.path(name)))
    }

    pub fn load_warnings(&self, name: &str) -> Vec<String> {
        Loader::default()
            .open(&self.path(name))
            .expect("the file opens")
            .warnings
            .iter()
            .map(ToString::to_string)
            .collect()
    }

    pub fn load_error(&self, name: &str) -> String {
        Loader::default().open(&self.path(name)).err().unwrap_or_else(|| panic!("{name} opens")).to_string()
    }

    fn save(
        &self,
        name: &str,
        content: &Content,
        source_document: Option<&SourceDocument>,
    ) -> Result<WriteOutput, FileError> {
        let path = self.path(name);
        let format = source_document.map_or_else(
            || formats::FormatRegistry::default().find_for_writing(&path, content.kind()),
            |source_document| Ok(Arc::clone(&source_document.format)),
        )?;
        let output = format.write(&WriteJob { path: &path, content, source_document, cache: &Default::default() })?;
        formats::write_output(&path, &output).map(|()| output)
    }

    /// Writes a new file, and returns the losses or the error message.
    pub fn export(&self, name: &str, content: Content) -> Result<Vec<String>, String> {
        self.save(name, &content, None).map(|output| format_losses(&output)).map_err(|error| error.to_string())
    }

    pub fn export_map(&self, name: &str, map: &Map) -> Result<Vec<String>, String> {
        self.export(name, Content::Map(Arc::new(map.clone())))
    }

    /// Opens a map, edits it, saves over its file and returns the losses.
    pub fn edit_map(&self, name: &str, edit: impl FnOnce(&mut Map)) -> Vec<String> {
        let source_document = open_document(&self.path(name));
        let mut map = clone_map(&source_document);
        edit(&mut map);
        format_losses(
            &self
                .save(name, &Content::Map(Arc::new(map)), Some(&source_document))
                .unwrap_or_else(|error| panic!("{error}")),
        )
    }

    pub fn edit_spriteset(&self, name: &str, edit: impl FnOnce(&mut Spriteset)) {
        let source_document = open_document(&self.path(name));
        let mut tileset = clone_tileset(&source_document);
        let mut spriteset = Spriteset::from_tileset(&tileset);
        edit(&mut spriteset);
        spriteset.write_to_tileset(&mut tileset);
        self.save(name, &Content::Tileset(Arc::new(tileset)), Some(&source_document))
            .unwrap_or_else(|error| panic!("{error}"));
    }

    /// Returns the file names of the original, its direct export, its conversion to `tiled_extension`, and the export
    /// of that.
    pub fn convert_round_trips(&self, name: &str, tiled_extension: &str) -> [String; 4] {
        let extension = name.rsplit('.').next().filter(|extension| *extension != "xml").unwrap_or("spriteset");
        let [direct, tiled, indirect] =
            [format!("direct.{extension}"), format!("between.{tiled_extension}"), format!("indirect.{extension}")];
        for (from, to) in [(name, &direct), (name, &tiled), (&tiled, &indirect)] {
            assert_succeeds(self.directory(), &["convert", from, to, "--lossy"]);
        }
        [name.into(), direct, tiled, indirect]
    }
}

pub fn clone_tileset(source_document: &SourceDocument) -> Tileset {
    let Content::Tileset(tileset) = &source_document.content else { panic!("the file is not a tileset") };
    Tileset::clone(tileset)
}

pub fn find_layer<'a>(map: &'a Map, name: &str) -> &'a Layer {
    map.all_layers().find(|layer| layer.name == name).unwrap_or_else(|| panic!("there is no layer {name}"))
}

pub fn layer_names(map: &Map) -> Vec<&str> {
    map.all_layers().map(|layer| layer.name.as_str()).collect()
}

/// Uses the notation of the fixtures' README. `prefixes` has one entry per tileset of the map.
pub fn format_layer_rows(map: &Map, name: &str, prefixes: &[&str]) -> String {
    let format_cell = |cell: &Cell| {
        let Some(tile) = map.tile(*cell) else { return ".".into() };
        let prefix = map
            .tilesets
            .iter()
            .zip(prefixes)
            .find(|(map_tileset, _)| map_tileset.key == tile.map_tileset.key)
            .map_or("", |(_, prefix)| prefix);
        format!("{prefix}{}{}", tile.id.0, if tile.flips.contains(Flips::HORIZONTAL) { "h" } else { "" })
    };
    let cells = find_layer(map, name).tiles().expect("a tile layer").cells.read_rect(map.cell_bounds());
    let rows = cells
        .chunks(map.cell_bounds().width() as usize)
        .map(|row| row.iter().map(format_cell).collect::<Vec<_>>().join(" "));
    rows.collect::<Vec<_>>().join(" / ")
}

pub fn set_layer_tile(map: &mut Map, name: &str, (x, y): (i32, i32), tileset_index: usize, id: u32) {
    let (key, cell) = (find_layer(map, name).key, map.tilesets[tileset_index].cell(TileId(id), Flips::NONE));
    map.tiles_mut(key).expect("a tile layer").cells.set(CellPos::new(x, y), cell);
}

/// `name=value`, sorted.
pub fn format_properties(properties: &Properties) -> Vec<String> {
    let mut entries: Vec<_> = properties
        .iter()
        .map(|(name, typed_value)| format!("{name}={}", typed_value.value.text(Path::new(""))))
        .collect();
    entries.sort();
    entries
}

pub fn get_property_text(properties: &Properties, name: &str) -> Option<String> {
    properties.value(name).map(|value| value.text(Path::new("")))
}

pub fn get_tile_rect(tileset: &Tileset, id: u32) -> Option<[i32; 4]> {
    tileset.tile_image(TileId(id)).map(|(_, rect)| [rect.min.x, rect.min.y, rect.width(), rect.height()])
}

/// Asserts that there is one line per group in `substrings`, and that each group is contained in some line.
#[track_caller]
pub fn assert_lines_contain(lines: &[String], substrings: &[&[&str]]) {
    assert_eq!(lines.len(), substrings.len(), "{lines:#?}");
    for substrings in substrings {
        assert!(
            lines.iter().any(|line| substrings.iter().all(|substring| line.contains(substring))),
            "{substrings:?} is not in {lines:#?}"
        );
    }
}

#[track_caller]
pub fn assert_contains_all(text: &str, substrings: &[&str]) {
    substrings.iter().for_each(|substring| assert!(text.contains(substring), "{substring:?} is not in: {text}"));
}

fn format_losses(output: &WriteOutput) -> Vec<String> {
    output.losses.iter().map(ToString::to_string).collect()
}
