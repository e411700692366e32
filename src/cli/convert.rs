//! `tilewright convert`.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantArray;

use super::{CliError, export::InlineOptions, output};
use crate::{
    edit,
    formats::{self, Cause, Content, EncodingCache, FileError, WriteJob, spriteset},
    images,
    model::{Encoding, FileRef, ImageSource, PixelSize, limits},
};

#[derive(clap::Args)]
pub struct Arguments {
    input: PathBuf,
    /// Its extension chooses the format
    output: PathBuf,
    /// How to store every tile layer; csv gives plain arrays in JSON
    #[arg(long, ignore_case = true, value_parser = encoding_parser())]
    encoding: Option<Encoding>,
    #[command(flatten)]
    inlining: InlineOptions,
    /// Slice an image into a map of tiles of this many pixels per side
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i32).range(1..=i64::from(limits::MAX_TILE_SIDE)))]
    tile_size: Option<i32>,
    /// Of an LDtk project, convert only this level (Level or World/Level)
    #[arg(long, value_name = "NAME")]
    level: Option<String>,
    /// Of a spriteset, write or update the TSX beside it, keeping the ids of its tiles
    #[arg(long)]
    follow: bool,
    /// Write the file even if the format cannot hold everything
    #[arg(long)]
    lossy: bool,
    #[command(flatten)]
    overwrite: output::OverwriteOptions,
}

fn encoding_parser() -> impl TypedValueParser<Value = Encoding> {
    PossibleValuesParser::new(Encoding::VARIANTS.iter().map(<&str>::from)).try_map(|text| text.parse::<Encoding>())
}

fn convert_image_to_map(path: &Path, tile_size: Option<i32>) -> Result<Content, CliError> {
    let missing_size_error =
        || CliError::Other(format!("{}: converting an image requires --tile-size", path.display()));
    let (tile_size, name) = (
        PixelSize::splat(tile_size.ok_or_else(missing_size_error)?),
        path.file_stem().unwrap_or_default().to_string_lossy(),
    );
    let bitmap = images::decode(&ImageSource::File(FileRef::from_path(&formats::to_absolute_path(path))), None);
    let map = bitmap.and_then(|bitmap| edit::from_bitmap::map_from_bitmap(&bitmap, tile_size, &name));
    Ok(Content::Map(Arc::new(map.map_err(|error| FileError::new(path, Cause::Image(error)))?)))
}

pub fn run(arguments: &Arguments) -> Result<(), CliError> {
    let (input, path) = (&arguments.input, formats::to_absolute_path(&arguments.output));
    let absolute_input = formats::to_absolute_path(input);
    // Rewriting a synchronized tileset from scratch would renumber the tiles that maps refer to.
    if arguments.follow
        || path == spriteset::linked_tileset_path(&absolute_input) && spriteset::has_linked_tileset(&absolute_input)
    {
        return write_synced_tileset(&absolute_input, &path);
    }
    let source_document = match &arguments.level {
        _ if images::is_image_path(input) => None,
        _ if arguments.tile_size.is_some() => {
            return Err(CliError::Other(format!("{}: --tile-size requires an image as the input", input.display())));
        }
        Some(name) => Some(super::report_warnings(formats::ldtk::open_level(input, name)?)),
        None => Some(super::open_document(input)?),
    };
    let mut content = source_document.as_ref().map_or_else(
        || convert_image_to_map(input, arguments.tile_size),
        |source_document| Ok(source_document.content.clone()),
    )?;
    let format = match &source_document {
        Some(source_document) if source_document.path == path && source_document.format.capabilities().can_reopen => {
            Arc::clone(&source_document.format)
        }
        _ => formats::FormatRegistry::default().find_for_writing(&path, content.kind())?,
    };
    arguments.inlining.apply(&mut content);
    if let (Content::Map(map), Some(encoding)) = (&mut content, arguments.encoding) {
        Arc::make_mut(map).set_encoding(encoding);
    }
    let job = WriteJob {
        path: &path,
        content: &content,
        source_document: source_document.as_deref(),
        cache: &EncodingCache::default(),
    };
    let mut pending = output::serialize(&*format, job, Default::default())?;
    if !pending.output.losses.is_empty() && !arguments.lossy {
        return Err(CliError::Other(format!(
            "{}: nothing was written; add --lossy to accept these losses",
            path.display()
        )));
    }
    pending.protect(source_document.is_none().then_some(absolute_input));
    arguments.overwrite.commit(pending)?;
    // Dropping a large map is slow, and the process is about to exit.
    std::mem::forget((source_document, content));
    Ok(())
}

fn write_synced_tileset(spriteset_path: &Path, path: &Path) -> Result<(), CliError> {
    let expected_path = spriteset::linked_tileset_path(spriteset_path);
    if expected_path != path {
        return Err(CliError::Other(format!(
            "expected the output path {} for this spriteset's tileset; found {}",
            expected_path.display(),
            path.display()
        )));
    }
    let (_, bytes) = spriteset::build_linked_tileset(&formats::Loader::default(), spriteset_path)?;
    Ok(formats::write_atomically(path, &bytes)?)
}
