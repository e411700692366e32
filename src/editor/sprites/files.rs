//! Creates spritesets, exports their headers, and keeps the linked TSX that maps use in sync.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use rustc_hash::FxHashMap;

use crate::{
    editor::{
        Editor,
        files::{FileDialogMode, FileDialogRequest},
    },
    formats::{
        self, Content, FileError, Format, Loader,
        spriteset::{Header, Subsurfer, build_linked_tileset, linked_tileset_path},
    },
    model::{FileRef, Image, ImageSource, PixelSize, Spriteset, Tileset},
};

const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// The modification time of each spriteset that an open map's tileset is derived from.
#[derive(Default)]
pub struct LinkedTilesets {
    modified_times: FxHashMap<PathBuf, Option<SystemTime>>,
    last_poll: Option<Instant>,
}

/// Prompts for a path, starting from `suggested_path`, and writes `tileset` there.
fn prompt_and_write(
    editor: &mut Editor,
    format: Arc<dyn Format>,
    suggested_path: &Path,
    tileset: Arc<Tileset>,
    on_success: fn(&mut Editor, &Path),
) {
    let extensions = format.extensions(formats::ContentKind::Tileset);
    let default_extension = extensions.first().copied().unwrap_or_default().to_owned();
    let name = suggested_path
        .with_extension(&default_extension)
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned();
    let request = FileDialogRequest::new(format!("Save the {}", format.name()), FileDialogMode::NewFile(name))
        .with_filter(format.name(), extensions.iter().copied());
    let directory = suggested_path.parent().filter(|directory| directory.is_dir()).map(Path::to_owned);
    editor.pick_path(FileDialogRequest { directory, ..request }, move |editor, selected_path| {
        let (selected_path, content) = (formats::to_absolute_path(&selected_path), Content::Tileset(tileset));
        let path = if selected_path.extension().is_some() {
            selected_path.clone()
        } else {
            selected_path.with_extension(&default_extension)
        };
        // The dialog confirmed overwriting only for the name as typed, without the extension.
        if path != selected_path && path.exists() {
            return editor.report_error("The file was not written", format!("{} already exists.", path.display()));
        }
        editor.write_new_file(path, Some(format), &content, on_success);
    });
}

pub fn create_spriteset(editor: &mut Editor) {
    editor.pick_path(
        FileDialogRequest::new("Choose the texture of the new spriteset", FileDialogMode::File).with_image_filter(),
        |editor, path| {
            let (path, mut tileset) = (formats::to_absolute_path(&path), Tileset::default());
            let texture = Image {
                source: ImageSource::File(FileRef::from_path(&path)),
                color_key: None,
                size: PixelSize::zero(),
            };
            if let Err(error) = editor.images.get(&texture) {
                return editor.report_error("The picture cannot be used", format!("{}: {error}", path.display()));
            }
            Spriteset { texture: Some(texture), ..Spriteset::default() }.write_to_tileset(&mut tileset);
            prompt_and_write(editor, Arc::new(Subsurfer), &path, Arc::new(tileset), Editor::open_path);
        },
    );
}

pub fn export_header(editor: &mut Editor) {
    let Some(tileset) = editor.spriteset_tileset().map(|map_tileset| Arc::clone(&map_tileset.tileset)) else { return };
    let suggested_path =
        editor.document().and_then(|document| document.path.clone()).unwrap_or_else(|| "sprites".into());
    prompt_and_write(editor, Arc::new(Header), &suggested_path, tileset, |editor, path| {
        editor.notify(format!("Exported {}", path.file_name().unwrap_or_default().display()));
    });
}

/// Writes the TSX derived from `spriteset`, unless it is up to date.
fn update_linked_tileset(spriteset: &Path) -> Result<Arc<Tileset>, FileError> {
    let ((tileset, bytes), path) =
        (build_linked_tileset(&Loader::default(), spriteset)?, linked_tileset_path(spriteset));
    if formats::read_file(&path).ok().as_ref() != Some(&bytes) {
        formats::write_atomically(&path, &bytes)?;
    }
    Ok(tileset)
}

pub fn prompt_for_spriteset(editor: &mut Editor) {
    let request =
        FileDialogRequest::new("Add a spriteset", FileDialogMode::File).with_filter("Spritesets", ["spriteset", "xml"]);
    editor.pick_path(request, |editor, path| editor.add_spriteset(&formats::to_absolute_path(&path)));
}

impl Editor {
    /// Adds the TSX derived from the spriteset at `path` to the current map.
    pub fn add_spriteset(&mut self, path: &Path) {
        match update_linked_tileset(path) {
            Ok(tileset) => {
                let file = FileRef::from_path(&linked_tileset_path(path));
                self.notify(format!("Added {}, which follows the spriteset", file.file_name()));
                self.add_tileset(Some(file), tileset);
            }
            Err(error) => self.report_error("The spriteset was not added", error),
        }
    }
}

/// Another program may have changed a spriteset, now or while its map was closed.
pub fn refresh_linked_tilesets(editor: &mut Editor) {
    let Some(map) = editor.map().cloned() else { return };
    let linked_tilesets = &mut editor.sprites.linked_tilesets;
    let is_due = linked_tilesets.last_poll.is_none_or(|last_poll| last_poll.elapsed() > POLL_INTERVAL);
    linked_tilesets.last_poll = if is_due { Some(Instant::now()) } else { linked_tilesets.last_poll };
    for (tileset_file, source) in map
        .tilesets
        .iter()
        .filter_map(|map_tileset| Some((map_tileset.file.as_ref()?, map_tileset.tileset.spriteset_file()?.path())))
    {
        let modified_times = &mut editor.sprites.linked_tilesets.modified_times;
        if !is_due && modified_times.contains_key(source) || tileset_file.path() != linked_tileset_path(source) {
            continue;
        }
        let modified_time = source.metadata().and_then(|file| file.modified()).ok();
        if modified_times.insert(source.to_owned(), modified_time) != Some(modified_time) {
            let source = source.to_owned();
            editor.jobs.spawn(
                "",
                move || update_linked_tileset(&source),
                |editor, result| match result {
                    Ok(_) => editor.check_file_changes(),
                    Err(error) => editor.warn(format!("The map keeps the sprites that it had: {error}")),
                },
            );
        }
    }
}
