//! Tile layers as comma-separated tile ids, a file for each, as Tiled exports them.

use std::{borrow::Cow, path::Path, sync::Arc};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    ContentKind, FileError, Format, Loss, LossKind, WriteJob, WriteOutput,
    export::{DocumentPart, Feature, FlatMap, check_cell_count, file_stem, list_map_losses},
    parent_directory,
};
use crate::model::{Cell, CellPos, CellRect, Gid, Layer, Map, TileLayer};

/// A tile with this property is written as its value.
const NAME_PROPERTY: &str = "name";

/// The cell limit over all layers: eight layers of 4096 x 4096.
const MAX_CELLS: u64 = 1 << 27;

pub struct Csv;

/// Each tile layer, with the names of its groups and its name joined by `_`.
fn collect_named_layers<'a>(layers: &'a [Arc<Layer>], prefix: &str) -> Vec<(String, &'a TileLayer)> {
    let flatten_layer = |layer: &'a Arc<Layer>| {
        let is_forbidden = |character: char| character.is_control() || r#"<>:"/\|?*"#.contains(character);
        let name = format!("{prefix}_{}", layer.name.replace(is_forbidden, "_"));
        layer.tiles().map_or_else(|| collect_named_layers(layer.children(), &name), |tiles| vec![(name.clone(), tiles)])
    };
    layers.iter().flat_map(flatten_layer).collect()
}

fn quote_field(text: String) -> String {
    if text.contains([',', '"', '\n', '\r']) { format!("\"{}\"", text.replace('"', "\"\"")) } else { text }
}

fn format_cell(map: &Map, cell: Cell, directory: &Path) -> String {
    let Some(tile) = map.tile(cell) else { return "-1".into() };
    match tile.data().and_then(|data| data.properties.value(NAME_PROPERTY)) {
        Some(name) => quote_field(name.text(directory)),
        // Signed, so a horizontal flip makes it negative.
        None => Cell::new(Gid(tile.id.0), tile.flips).0.cast_signed().to_string(),
    }
}

fn exported_area(map: &Map, tiles: &TileLayer) -> CellRect {
    if map.grid.infinite { tiles.cells.bounds().unwrap_or_default() } else { CellRect::from_size(tiles.size) }
}

fn serialize_layer(map: &Map, tiles: &TileLayer, job: &WriteJob) -> Result<Vec<u8>, FileError> {
    let area = exported_area(map, tiles);
    FlatMap::find_size_error(area).map_or(Ok(()), |reason| Err(job.rejection_error(vec![reason])))?;
    let (mut text, mut fields) = (String::new(), FxHashMap::default());
    let mut row = vec![Cell::EMPTY; area.width().max(0) as usize];
    for y in area.y_range().filter(|_| !area.is_empty()) {
        tiles.cells.read_row(CellPos::new(area.min.x, y), &mut row);
        for cell in &row {
            text.push_str(fields.entry(*cell).or_insert_with(|| format_cell(map, *cell, parent_directory(job.path))));
            text.push(',');
        }
        text.pop();
        text.push('\n');
    }
    Ok(text.into_bytes())
}

fn list_losses(map: &Map) -> Vec<String> {
    let mut losses = list_map_losses(map, &|part, feature| match (part, feature) {
        (DocumentPart::Layer(layer), Feature::Itself) => layer.tiles().is_some(),
        (DocumentPart::Tile(_), Feature::Property(name, _)) => name == NAME_PROPERTY,
        (_, feature) => matches!(feature, Feature::Itself | Feature::Name | Feature::Overhang),
    });
    for layer in map.all_layers() {
        let cells = layer.tiles().into_iter().flat_map(|tiles| tiles.cells.tiles());
        let mut tileset_keys = cells.filter_map(|(_, cell)| Some(map.tile(cell)?.map_tileset.key));
        if tileset_keys.next().is_some_and(|first| tileset_keys.any(|other| other != first)) {
            losses.push(format!("layer {:?}: which tileset each tile is from", layer.name));
        }
    }
    losses
}

impl Format for Csv {
    fn id(&self) -> &str {
        "csv"
    }

    fn name(&self) -> &str {
        "CSV"
    }

    fn extensions(&self, kind: ContentKind) -> Vec<&str> {
        if kind == ContentKind::Map { vec!["csv"] } else { vec![] }
    }

    /// With several layers there are only companions, and `bytes` is empty.
    fn write(&self, job: &WriteJob) -> Result<WriteOutput, FileError> {
        let map = job.require_map()?;
        let areas = map.all_layers().filter_map(|layer| Some(exported_area(map, layer.tiles()?)));
        check_cell_count(areas, MAX_CELLS).map_err(|error| job.rejection_error(vec![error.to_string()]))?;
        let mut output = WriteOutput {
            losses: Loss::from_descriptions(LossKind::Dropped, list_losses(map)),
            ..WriteOutput::default()
        };
        match collect_named_layers(&map.layers, &file_stem(job.path)).as_slice() {
            [] => return Err(job.rejection_error(vec!["the map has no tile layer".into()])),
            [(_, tiles)] => output.bytes = serialize_layer(map, tiles, job)?,
            layers => {
                let mut used_names = FxHashSet::default();
                for (name, tiles) in layers {
                    let candidates =
                        std::iter::once(Cow::from(name)).chain((2..).map(|suffix| format!("{name}_{suffix}").into()));
                    let name = { candidates }.find(|name| used_names.insert(name.to_lowercase())).unwrap_or_default();
                    output
                        .companions
                        .push((job.path.with_file_name(format!("{name}.csv")), serialize_layer(map, tiles, job)?));
                }
            }
        }
        Ok(output)
    }

    /// True if all rows have one length, and each field is a tile id or the name of one of the map's tiles.
    fn can_replace(&self, _path: &Path, existing: &[u8], job: &WriteJob) -> bool {
        let tiles = job
            .require_map()
            .into_iter()
            .flat_map(|map| &map.tilesets)
            .flat_map(|map_tileset| map_tileset.tileset.tiles.values());
        let names = tiles.filter_map(|tile| {
            Some(quote_field(tile.properties.value(NAME_PROPERTY)?.text(parent_directory(job.path))))
        });
        let (multi_field_names, names): (FxHashSet<_>, FxHashSet<_>) = names.partition(|name| name.starts_with('"'));
        let mut text = String::from_utf8_lossy(existing);
        for name in &multi_field_names {
            text = text.replace(name, "0").into();
        }
        let count_fields = |row: &str| {
            row.split(',').try_fold(0, |count, field| {
                (field.parse::<i32>().is_ok() || names.contains(field)).then_some(count + 1)
            })
        };
        let mut counts = text.lines().map(count_fields);
        counts.next().flatten().is_some_and(|first| counts.all(|count| count == Some(first)))
    }
}
