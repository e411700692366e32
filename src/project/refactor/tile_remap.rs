//! Renumbers a sheet's tiles in every file that uses them, after its image has changed.

use std::{path::PathBuf, sync::Arc};

use crate::{
    edit::{
        rules::{self, live},
        tilesets,
    },
    formats::Content,
    model::{Cell, Image, Map, MapTileset, TileRef, Tileset},
    project::{
        ChangeError, Project, TileIdMapping, Transaction, TransactionBuilder, format_count,
        index::{file_kind::get_extension, property_owners::edit_shared},
    },
};

const MAX_LISTED_CHANGES: usize = 8;

pub struct TileRemap {
    /// Represents every tileset with the same image, tile size, margin and spacing.
    pub sheet: Arc<Tileset>,
    /// `None` derives the mapping from the column count that each tileset's file states.
    pub mapping: Option<TileIdMapping>,
}

fn list_tilesets(content: &Content) -> Vec<&Tileset> {
    match content {
        Content::Map(map) => map.tilesets.iter().map(|map_tileset| &*map_tileset.tileset).collect(),
        Content::Tileset(tileset) => vec![tileset],
        Content::Template(template) => template.tileset.iter().map(|map_tileset| &*map_tileset.tileset).collect(),
    }
}

/// Edits a tileset file's tileset, or a map's embedded tilesets.
fn edit_contained_tilesets(content: &mut Content, edit: impl Fn(&mut Tileset)) {
    match content {
        Content::Tileset(tileset) => edit_shared(tileset, edit),
        Content::Map(map) => edit_shared(map, |map| {
            map.tilesets
                .iter_mut()
                .filter(|map_tileset| map_tileset.file.is_none())
                .for_each(|map_tileset| edit_shared(&mut map_tileset.tileset, &edit));
        }),
        Content::Template(_) => {}
    }
}

impl TileRemap {
    fn applies_to(&self, tileset: &Tileset) -> bool {
        let get_layout = |tileset: &Tileset| {
            (
                tileset.image.as_ref().and_then(Image::file).map(|file| file.path().to_owned()),
                tileset.tile_size,
                tileset.margin,
                tileset.spacing,
            )
        };
        get_layout(tileset) == get_layout(&self.sheet) && !tileset.is_spriteset()
    }

    fn find_mapping(&self, tileset: &Tileset) -> Option<TileIdMapping> {
        self.applies_to(tileset)
            .then(|| self.mapping.clone().or_else(|| TileIdMapping::from_columns(tileset)))
            .flatten()
    }

    fn remap_tileset(&self, tileset: &mut Tileset) {
        let Some(mapping) = self.find_mapping(tileset) else { return };
        tileset.tile_order = tileset.tile_order.ids().map(|id| mapping.new_id(id)).collect();
        tileset.tiles =
            std::mem::take(&mut tileset.tiles).into_iter().map(|(id, tile)| (mapping.new_id(id), tile)).collect();
        tileset
            .tiles
            .values_mut()
            .flat_map(|tile| &mut tile.animation)
            .for_each(|frame| frame.tile = mapping.new_id(frame.tile));
        for set in &mut tileset.wang_sets {
            set.tiles = set.tiles.iter().map(|(id, terrains)| (mapping.new_id(*id), *terrains)).collect();
            let icon_tiles = set.colors.iter_mut().map(|color| &mut color.tile).chain([&mut set.tile]);
            icon_tiles.flatten().for_each(|id| *id = mapping.new_id(*id));
        }
        (tileset.declared_columns, tileset.declared_tile_count) = (tileset.columns(), tileset.tile_count());
    }

    fn remap_cells(&self, map: &mut Map) {
        for map_tileset in map.tilesets.clone() {
            let Some(mapping) = self.find_mapping(&map_tileset.tileset) else { continue };
            let layer_cells = map
                .all_layers()
                .filter_map(|layer| layer.tiles())
                .flat_map(|tiles| tiles.cells.tiles().map(|(_, cell)| cell));
            let used_tiles = layer_cells
                .chain(map.objects().filter_map(|(_, object)| object.cell))
                .filter_map(|cell| map.tile(cell));
            let Some(max_id) = used_tiles
                .filter(|tile| tile.map_tileset.key == map_tileset.key)
                .map(|tile| mapping.new_id(tile.id))
                .max()
            else {
                continue;
            };
            tilesets::reserve_gids(map, map_tileset.key, max_id);
            let map_tilesets = map.tilesets.clone();
            tilesets::replace_cells(map, |cell| remap_cell(&map_tilesets, &map_tileset, &mapping, cell));
        }
    }

    fn remap_content(&self, content: &mut Content, may_feed_live_layers: bool) {
        match content {
            Content::Map(map) => edit_shared(map, |map| {
                let before = map.clone();
                self.remap_cells(map);
                live::adjust_checksums(&before, map);
                if may_feed_live_layers && rules::is_rule_map(map) {
                    rules::preserve_rule_seeds(&before, map);
                }
            }),
            Content::Template(template) => edit_shared(template, |template| {
                if let Some((map_tileset, mapping)) = template
                    .tileset
                    .as_ref()
                    .and_then(|map_tileset| Some((map_tileset, self.find_mapping(&map_tileset.tileset)?)))
                {
                    template.object.cell = template
                        .object
                        .cell
                        .map(|cell| remap_cell(template.tileset.as_slice(), map_tileset, &mapping, cell));
                }
            }),
            Content::Tileset(_) => {}
        }
        edit_contained_tilesets(content, |tileset| self.remap_tileset(tileset));
    }

    fn list_notes(&self) -> Vec<String> {
        let Some(mapping) = self.find_mapping(&self.sheet) else { return Vec::new() };
        let cause = match self.mapping {
            Some(_) => "The picture has changed, and its tiles were matched by their pixels.".to_owned(),
            None => format!(
                "The picture has {} columns, where the tileset states {}.",
                self.sheet.columns(),
                self.sheet.declared_columns
            ),
        };
        let listed: Vec<_> = mapping
            .changes()
            .take(MAX_LISTED_CHANGES)
            .map(|(old, new)| format!("{} is now {}", old.0, new.0))
            .collect();
        let count = mapping.changes().count();
        let changes_note = format!(
            "New ids for {}: {}{}",
            format_count(count as u64, "tile"),
            listed.join(", "),
            if count > listed.len() { ", …" } else { "." }
        );
        let unmatched_note = (mapping.unmatched_count > 0).then(|| {
            format!(
                "No place was found for {}. Problems will list their uses.",
                format_count(mapping.unmatched_count as u64, "tile")
            )
        });
        [format!("{cause} Apply renumbers them, so that every map looks as it did."), changes_note]
            .into_iter()
            .chain(unmatched_note)
            .collect()
    }
}

fn remap_cell(map_tilesets: &[MapTileset], map_tileset: &MapTileset, mapping: &TileIdMapping, cell: Cell) -> Cell {
    let tile = TileRef::find(map_tilesets, cell).filter(|tile| tile.map_tileset.key == map_tileset.key);
    tile.map_or(cell, |tile| tile.map_tileset.cell(mapping.new_id(tile.id), tile.flips))
}

impl Project {
    /// `external_maps` are maps outside the project that are remapped too, such as saved stamps.
    pub fn remap_tiles(&self, remap: &TileRemap, external_maps: Vec<PathBuf>) -> Result<Transaction, ChangeError> {
        let mut builder = TransactionBuilder::new(self, format!("Remap the Tiles of {}", remap.sheet.name));
        let dependents = self.summaries().filter(|(_, summary)| {
            list_tilesets(&summary.content).into_iter().any(|tileset| remap.applies_to(tileset))
        });
        // A Map3 file addresses tiles by column and row, so once it is read it no longer has the old ids.
        let is_closed_map3 =
            |path: &PathBuf| get_extension(path) == "map3" && !self.open_documents().contains_key(path);
        let (map3_dependents, dependents): (Vec<_>, Vec<_>) =
            dependents.map(|(path, _)| path.to_owned()).partition(is_closed_map3);
        let map3_notes = map3_dependents.iter().map(|path| {
            format!("{} is left as it is: it names its tiles by column and row.", self.config.display_path(path))
        });
        let mut layers = self.maps().filter_map(|(_, summary)| summary.map()).flat_map(|map| map.all_layers());
        let has_live_layers = layers.any(|layer| live::is_live(layer));
        builder.edit_files(dependents.into_iter().chain(external_maps), |_, content| {
            remap.remap_content(content, has_live_layers)
        })?;
        // The reader takes the size and columns from the image, so the writer would not update their stale values,
        // which engines use.
        builder.edit_baselines(|content| {
            edit_contained_tilesets(content, |tileset| {
                if remap.applies_to(tileset) {
                    (tileset.declared_columns, tileset.declared_tile_count) = (0, 0);
                    tileset.image.iter_mut().for_each(|image| image.size = Default::default());
                }
            });
        });
        Ok(Transaction {
            notes: remap.list_notes().into_iter().chain(map3_notes).collect(),
            skipped: self.failures().map(|(path, _)| path.to_owned()).collect(),
            ..builder.build()?
        })
    }
}
