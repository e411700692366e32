//! Compares the Lua and CSV exports with Tiled's, by value, for the maps of the corpus.

use std::{io::Read, path::Path};

use base64::Engine;
use rayon::prelude::*;

use crate::{common::*, list_corpus_files, run_program};

/// Debian's Tiled is 1.8, which drops or misreads these.
const UNSUPPORTED_FEATURES: [&str; 6] =
    [r#"type="list""#, r#"type="class""#, r#" class=""#, r#" mode=""#, "oblique", ":/automap-tiles"];

/// Maps whose exports differ intentionally, with the reason.
const EXPECTED_DIFFERENCES: [(&str, &str); 5] = [
    ("fixtures/test_base64_gzip.tmx", "Lua cannot embed images: Tiled drops them, and we write them to files"),
    ("assets/templates/example.tmx", TEMPLATE_TILESET),
    ("assets/tiled_object_template.tmx", TEMPLATE_TILESET),
    ("map_tests/template/map.tmx", TEMPLATE_TILESET),
    (
        "test_cross_template/map.tmx",
        "an image is missing: Tiled gives that tileset no gids, and we use its declared size",
    ),
];
const TEMPLATE_TILESET: &str = "a template's tileset is not in the map: Tiled writes gid 0, and we add the tileset";

fn decompress_cells(text: &str) -> Option<Vec<u8>> {
    let (bytes, mut cells) = (base64::engine::general_purpose::STANDARD.decode(text).ok()?, Vec::new());
    match bytes.first()? {
        0x1F => flate2::read::GzDecoder::new(&bytes[..]).read_to_end(&mut cells),
        0x28 => zstd::Decoder::new(&bytes[..]).ok()?.read_to_end(&mut cells),
        _ => flate2::read::ZlibDecoder::new(&bytes[..]).read_to_end(&mut cells),
    }
    .ok()
    .map(|_| cells)
}

/// `line` is a path and the two values that `compare.lua` found there.
fn is_same_value(line: &str, has_old_terrain: bool) -> bool {
    let [path, expected, actual] = line.split('\t').collect::<Vec<_>>()[..] else { return false };
    match path {
        // Tilewright's counters exceed every ID in use, even where the map's counters are too low.
        ".nextlayerid" | ".nextobjectid" => expected.parse::<u32>().ok() < actual.parse().ok(),
        _ if path.ends_with(".data") => {
            decompress_cells(expected).is_some_and(|cells| Some(cells) == decompress_cells(actual))
        }
        // Terrain from before Tiled 1.5 has no colours, so each program generates its own.
        _ => has_old_terrain && path.contains(".colors.") && path.contains(".color."),
    }
}

/// Returns `None` for a map that either program cannot load completely.
fn compare_exports(map: &Path) -> Option<Vec<String>> {
    let opened = tilewright::formats::Loader::default().open(map).ok()?;
    let (directory, source) = (tempfile::tempdir().expect("the temporary directory is created"), map.to_string_lossy());
    let tilesets = &opened.source_document.content.map()?.tilesets;
    if tilesets.iter().any(|map_tileset| map_tileset.is_missing) {
        return None;
    }
    for extension in ["lua", "csv"] {
        run_program(directory.path(), "tiled", &["--export-map", &source, &format!("theirs.{extension}")]).ok()?;
        run_tilewright(directory.path(), &["--export-map", &source, &format!("ours.{extension}")]);
    }
    let script = project_path("tests/engines/compare.lua");
    let lua_differences =
        run_program(directory.path(), "lua5.4", &[&script.to_string_lossy(), "theirs.lua", "ours.lua"])
            .unwrap_or_else(|error| error);
    let has_old_terrain = read_text(map).contains("<terraintypes");
    let mut differences: Vec<String> =
        lua_differences.lines().filter(|line| !is_same_value(line, has_old_terrain)).map(str::to_owned).collect();

    let files = list_files(directory.path())
        .into_iter()
        .filter(|path| path.extension().is_some_and(|extension| extension == "csv"));
    let tables: Vec<_> = files
        .map(|path| (path.file_stem().unwrap_or_default().to_string_lossy().into_owned(), read_text(&path)))
        .collect();
    for (layer, expected) in tables.iter().filter_map(|(name, table)| Some((name.strip_prefix("theirs")?, table))) {
        // Of layers with the same name Tiled keeps the last, and Tilewright numbers them.
        let is_matching_export = |name: &str| {
            name.strip_prefix(&format!("ours{layer}"))
                .is_some_and(|rest| rest.trim_matches(|character| matches!(character, '_' | '0'..='9')).is_empty())
        };
        differences.extend(
            (!tables.iter().any(|(name, actual)| is_matching_export(name) && actual == expected))
                .then(|| format!("the CSV of layer {layer:?}")),
        );
    }
    Some(differences)
}

#[test]
fn lua_and_csv_values_match_tiled_exports() {
    let mut maps = list_corpus_files(&["tmx"]);
    maps.retain(|map| !UNSUPPORTED_FEATURES.iter().any(|feature| read_text(map).contains(feature)));
    let compared: Vec<_> = maps.par_iter().filter_map(|map| Some((map, compare_exports(map)?))).collect();
    let is_expected = |map: &Path| EXPECTED_DIFFERENCES.iter().any(|(name, _)| map.ends_with(name));
    let failures = compared.iter().filter(|(map, differences)| differences.is_empty() == is_expected(map));
    let failures: Vec<_> =
        failures.map(|(map, differences)| format!("{}: {:.300}", map.display(), differences.join("; "))).collect();
    println!("{} maps compared, {} different on purpose", compared.len(), EXPECTED_DIFFERENCES.len());
    assert!(failures.is_empty() && compared.len() >= 200, "{}", failures.join("\n"));
}
