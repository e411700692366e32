//! Commands on the tileset in the palette, and on its selected tiles.

use std::{path::Path, sync::Arc};

use super::layers::is_editing_map;
use crate::{
    edit::{Region, collision, layers, search, tilesets},
    editor::{
        Editor, FormKind, Prompt,
        files::{FileDialogMode, FileDialogRequest},
    },
    formats::{self, Content, ContentKind, Loader},
    images::SheetGrid,
    model::{FileRef, Grid, Image, ImageSource, Map, MapTileset, PixelSize, TileId, Tileset, TilesetKey},
};

impl Editor {
    /// The tileset in the palette.
    pub fn current_tileset(&self) -> Option<&MapTileset> {
        let document = self.document()?;
        document.file_map().tileset(document.selection.tileset?)
    }

    /// Makes the first visible tile the stamp, so that a click paints immediately.
    pub fn select_first_tile(&mut self) {
        let Some(map_tileset) = self.current_tileset().cloned() else { return };
        let has_visible_pixel = |id: &TileId| {
            let bitmap = map_tileset
                .tileset
                .tile_image(*id)
                .and_then(|(image, rect)| Some(self.images.get(image).ok()?.crop(rect)));
            bitmap.is_some_and(|bitmap| bitmap.pixels().iter().any(|pixel| pixel.alpha() > 0))
        };
        let Some(tile) = map_tileset.tileset.tile_ids().into_iter().take(4096).find(has_visible_pixel) else { return };
        self.update_selection(|_, selection| selection.tiles = vec![tile]);
        self.brush.set_stamp(crate::edit::Stamp::from_tiles(&map_tileset, [(Default::default(), tile)]));
        self.select_painting_tool();
    }

    /// Adds a tileset to the open map, or opens it in a tab when there is none.
    pub fn add_tileset(&mut self, file: Option<FileRef>, tileset: Arc<Tileset>) {
        if is_editing_map(self) {
            self.edit_or_warn("Add Tileset", |map, selection| {
                selection.select_tiles(tilesets::add(map, file, tileset), Vec::new())
            });
        } else {
            self.add_untitled(&Content::Tileset(tileset));
        }
    }
}

fn get_file_stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn create_sheet_tileset(path: &Path, size: PixelSize, sheet_grid: SheetGrid) -> Tileset {
    let image =
        Some(Image { source: ImageSource::File(FileRef::from_path(path)), color_key: sheet_grid.color_key, size });
    Tileset {
        name: get_file_stem(path),
        tile_size: sheet_grid.tile_size,
        margin: sheet_grid.margin,
        spacing: sheet_grid.spacing,
        image,
        ..Tileset::default()
    }
}

/// A map with one empty tile layer.
pub fn create_map_for_sheet(grid: Grid, tileset: Option<Tileset>) -> Map {
    let mut map = Map::new(grid);
    let kind = map.create_empty_tiles();
    layers::add(&mut map, "Tile Layer 1", kind, None);
    tileset.into_iter().for_each(|tileset| _ = tilesets::add(&mut map, None, Arc::new(tileset)));
    map
}

fn get_selected_tiles(editor: &Editor) -> Option<(TilesetKey, Vec<TileId>)> {
    Some((editor.current_tileset()?.key, editor.selection()?.tiles.clone()))
}

pub fn has_tileset(editor: &Editor) -> bool {
    editor.current_tileset().is_some()
}

pub fn has_tiles(editor: &Editor) -> bool {
    has_tileset(editor) && editor.selection().is_some_and(|selection| !selection.tiles.is_empty())
}

pub fn is_in_map(editor: &Editor) -> bool {
    is_editing_map(editor) && has_tileset(editor)
}

pub fn is_external(editor: &Editor) -> bool {
    is_editing_map(editor)
        && editor.current_tileset().is_some_and(|map_tileset| map_tileset.file.is_some() && !map_tileset.is_missing)
}

pub fn is_embedded(editor: &Editor) -> bool {
    is_editing_map(editor) && editor.current_tileset().is_some_and(|map_tileset| map_tileset.file.is_none())
}

pub fn is_collection(editor: &Editor) -> bool {
    editor.current_tileset().is_some_and(|map_tileset| map_tileset.tileset.is_collection() && !map_tileset.is_missing)
}

pub fn create_from_image(editor: &mut Editor) {
    editor.pick_path(
        FileDialogRequest::new("Choose a sheet of tiles", FileDialogMode::File).with_image_filter(),
        |editor, path| editor.show_form(FormKind::ImportSheet(path)),
    );
}

/// Prompts for image files, and passes the readable ones to `on_success`.
fn prompt_for_images(editor: &mut Editor, on_success: impl FnOnce(&mut Editor, Vec<Image>) + Send + 'static) {
    editor.pick_paths(
        FileDialogRequest::new("Choose pictures, one for each tile", FileDialogMode::Files).with_image_filter(),
        |editor, paths| {
            let mut images = Vec::new();
            for path in paths {
                let source = ImageSource::File(FileRef::from_path(&path));
                match Loader::default().probe_image_size(&source) {
                    Ok(size) => images.push(Image { source, color_key: None, size }),
                    Err(error) => editor.warn(format!("{}: {error}", path.display())),
                }
            }
            if !images.is_empty() {
                on_success(editor, images);
            }
        },
    );
}

fn append_images(tileset: &mut Tileset, images: Vec<Image>) {
    for image in images {
        tileset.tile_size = tileset.tile_size.max(image.size);
        tileset.edit_tile(TileId(tileset.id_span()), |tile| tile.image = Some(image));
    }
}

pub fn create_collection(editor: &mut Editor) {
    prompt_for_images(editor, |editor, images| {
        let name = images
            .first()
            .and_then(Image::file)
            .map(|file| get_file_stem(formats::parent_directory(file.path())))
            .unwrap_or_default();
        let mut tileset = Tileset { name, ..Tileset::default() };
        append_images(&mut tileset, images);
        editor.add_tileset(None, Arc::new(tileset));
    });
}

pub fn add_tiles(editor: &mut Editor) {
    let Some((key, _)) = get_selected_tiles(editor) else { return };
    prompt_for_images(editor, move |editor, images| {
        editor.edit_tileset(key, "Add Tiles", |tileset| append_images(tileset, images))
    });
}

pub fn remove_tiles(editor: &mut Editor) {
    let Some((key, tiles)) = get_selected_tiles(editor) else { return };
    editor.edit_tileset(key, "Remove Tiles", |tileset| tileset.tiles.retain(|id, _| !tiles.contains(id)));
    editor.update_selection(|_, selection| selection.select_tiles(key, Vec::new()));
}

fn prompt_for_tileset(
    editor: &mut Editor,
    title: &str,
    on_success: impl FnOnce(&mut Editor, FileRef, Arc<Tileset>) + Send + 'static,
) {
    editor.pick_path(
        FileDialogRequest::new(title, FileDialogMode::File).with_content_filter(
            &editor.formats,
            "Tilesets",
            &[ContentKind::Tileset],
            &[],
        ),
        |editor, path| match Loader::with_formats(&editor.formats)
            .open(&path)
            .map(|opened| opened.source_document.content.clone())
        {
            Ok(Content::Tileset(tileset)) => {
                on_success(editor, FileRef::from_path(&formats::to_absolute_path(&path)), tileset)
            }
            Ok(other) => {
                editor.report_error("That is not a tileset", format!("{} is a {}.", path.display(), other.kind()))
            }
            Err(error) => editor.report_error("The tileset was not opened", error),
        },
    );
}

fn is_tiled_file(path: &Path) -> bool {
    Loader::default().open(path).is_ok_and(|opened| opened.source_document.format.capabilities().is_tiled)
}

pub fn add_external(editor: &mut Editor) {
    prompt_for_tileset(editor, "Add an external tileset", |editor, file, tileset| {
        // Tiled cannot read a spriteset, so the map references a TSX derived from it.
        if is_tiled_file(file.path()) {
            editor.add_tileset(Some(file), tileset)
        } else {
            editor.add_spriteset(file.path())
        }
    });
}

pub fn replace_tileset(editor: &mut Editor) {
    let Some((key, _)) = get_selected_tiles(editor) else { return };
    prompt_for_tileset(editor, "Replace the tileset", move |editor, file, tileset| {
        editor.edit_or_warn("Replace Tileset", |map, _| {
            map.tileset_mut(key).into_iter().for_each(|map_tileset| {
                (map_tileset.file, map_tileset.tileset, map_tileset.is_missing) =
                    (Some(file.clone()), Arc::clone(&tileset), false)
            })
        });
    });
}

pub fn open_in_tab(editor: &mut Editor) {
    editor
        .current_tileset()
        .and_then(|map_tileset| map_tileset.file.clone())
        .into_iter()
        .for_each(|file| editor.open_path(file.path()));
}

pub fn embed_tileset(editor: &mut Editor) {
    editor.edit_or_warn("Embed Tileset", |map, selection| {
        selection
            .tileset
            .and_then(|key| map.tileset_mut(key))
            .into_iter()
            .for_each(|map_tileset| map_tileset.file = None)
    });
}

pub fn extract_tileset(editor: &mut Editor) {
    let Some(MapTileset { key, tileset, .. }) = editor.current_tileset().cloned() else { return };
    let request = FileDialogRequest::new("Save the tileset", FileDialogMode::NewFile(format!("{}.tsx", tileset.name)))
        .with_filter("Tilesets", ["tsx", "tsj", "json"]);
    editor.pick_path(request, move |editor, path| {
        let Some(id) = editor.documents.active_id() else { return };
        editor.write_new_file(
            formats::to_absolute_path(&path),
            None,
            &Content::Tileset(tileset),
            move |editor, path| {
                editor.edit_document(id, "Save Tileset as a File", |map, _| {
                    if let Some(map_tileset) = map.tileset_mut(key) {
                        map_tileset.file = Some(FileRef::from_path(path));
                    }
                });
            },
        );
    });
}

pub fn remove_tileset(editor: &mut Editor) {
    let Some((map_tileset, map)) = editor.current_tileset().zip(editor.map()) else { return };
    let (key, uses) = (map_tileset.key, tilesets::count_uses(map, map_tileset.key));
    let remove = move |editor: &mut Editor| editor.edit_or_warn("Remove Tileset", |map, _| tilesets::remove(map, key));
    if uses == 0 {
        return remove(editor);
    }
    let line = format!(
        "{uses} cells and objects show tiles of {}. They are removed with it; Undo brings them back.",
        map_tileset.tileset.name
    );
    editor
        .show_prompt(Prompt::new("Remove a tileset that is in use?", [line]).with_destructive_action("Remove", remove));
}

pub fn switch_tileset(editor: &mut Editor, step: isize) {
    editor.update_selection(|map, selection| {
        let index = map.tilesets.iter().position(|map_tileset| Some(map_tileset.key) == selection.tileset);
        (selection.tileset, selection.tiles) = (
            super::views::get_wrapping(&map.tilesets, index, step)
                .map(|map_tileset| map_tileset.key)
                .or(selection.tileset),
            Vec::new(),
        );
    });
}

pub fn edit_collision(editor: &mut Editor) {
    match (editor.document().and_then(|document| document.collision_tile()), get_selected_tiles(editor)) {
        (Some(_), _) => editor.leave_collision_session(),
        (None, Some((key, tiles))) => tiles.first().into_iter().for_each(|tile| editor.edit_collision(key, *tile)),
        _ => {}
    }
}

pub fn detect_collision(editor: &mut Editor, trace: bool) {
    let (Some((key, tiles)), images) = (get_selected_tiles(editor), Arc::clone(&editor.images)) else { return };
    editor.edit_tileset(key, "Detect Collision", |tileset| {
        for id in tiles {
            let Some(bitmap) =
                tileset.tile_image(id).and_then(|(image, rect)| Some(images.get(image).ok()?.crop(rect)))
            else {
                continue;
            };
            let shapes =
                if trace { collision::trace_outlines(&bitmap) } else { collision::create_bounding_box(&bitmap) };
            tileset.edit_tile(id, |tile| tile.collision = collision::build_shape_layer(shapes));
        }
    });
}

pub fn copy_collision_shapes(editor: &mut Editor) {
    let Some((key, tiles)) = get_selected_tiles(editor) else { return };
    editor.edit_tileset(key, "Copy Collision Shapes", |tileset| {
        let Some(source_shapes) = tiles.iter().find_map(|id| tileset.tile(*id)?.collision.clone()) else { return };
        for id in tiles {
            let copies = || {
                collision::build_shape_layer(source_shapes.objects().iter().map(|object| (**object).clone()).collect())
            };
            tileset.edit_tile(id, |tile| {
                tile.collision =
                    tile.collision.take().filter(|collision| Arc::ptr_eq(collision, &source_shapes)).or_else(copies)
            });
        }
    });
}

/// Selects every cell and object that uses one of the selected tiles.
pub fn select_usages(editor: &mut Editor) {
    let Some((key, tiles)) = get_selected_tiles(editor) else { return };
    let mut counts = (0, 0);
    editor.update_selection(|map, selection| {
        let is_match =
            |cell| map.tile(cell).is_some_and(|tile| tile.map_tileset.key == key && tiles.contains(&tile.id));
        let layers = map.all_layers().filter_map(|layer| layer.tiles());
        let regions = layers.map(|tiles| {
            search::find_matching(&tiles.cells, map.layer_extent(tiles), is_match).translated(tiles.shift)
        });
        selection.cells = Arc::new(regions.fold(Region::default(), |union, region| union.union(&region)));
        selection.objects = Arc::new(
            map.objects()
                .filter(|(_, object)| object.cell.is_some_and(is_match))
                .map(|(_, object)| object.key)
                .collect(),
        );
        counts = (selection.cells.area(), selection.objects.len());
    });
    editor.notify(format!("Used in {} cells and by {} objects", counts.0, counts.1));
}
