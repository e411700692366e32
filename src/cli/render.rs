//! `tilewright render`, with the flags of `tmxrasterizer`.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{CliError, output};
use crate::{
    edit::layers,
    formats::{self, Loader, WriteJob, WriteOutput},
    images::ImageStore,
    model::{LayerKind, Map, Millis, WorldDelta, WorldRect},
    project::PendingWrite,
    render::{Options, Scale, Scene, compute_export_bounds, render_area},
};

#[derive(clap::Args)]
#[command(args_override_self = true)]
pub struct Arguments {
    input: PathBuf,
    /// The output image; its extension chooses the format
    output: PathBuf,
    /// Scale the image by this factor
    #[arg(short, long, value_parser = parse_positive)]
    scale: Option<f64>,
    /// Draw each tile as a square of this many pixels; overrides --scale
    #[arg(short, long, value_parser = parse_positive)]
    tilesize: Option<f64>,
    /// Shrink the image to fit a square of this many pixels; overrides --tilesize
    #[arg(long, value_parser = parse_positive)]
    size: Option<f64>,
    /// Ignored, for compatibility with tmxrasterizer: shapes are always antialiased
    #[arg(short, long)]
    anti_aliasing: bool,
    /// Ignored, for compatibility with tmxrasterizer: images are never smoothed
    #[arg(long)]
    no_smoothing: bool,
    /// Draw hidden layers too
    #[arg(long)]
    ignore_visibility: bool,
    /// Draw only the layers and groups with this name; may be repeated
    #[arg(long, value_name = "NAME")]
    show_layer: Vec<String>,
    /// Leave out the layers and groups with this name; may be repeated
    #[arg(long, value_name = "NAME")]
    hide_layer: Vec<String>,
    /// Draw only the objects with this name; may be repeated
    #[arg(long, value_name = "NAME")]
    show_object: Vec<String>,
    /// Leave out the objects with this name; may be repeated
    #[arg(long, value_name = "NAME")]
    hide_object: Vec<String>,
    /// Leave out every tile layer
    #[arg(long)]
    hide_tile_layers: bool,
    /// Leave out every object layer
    #[arg(long)]
    hide_object_layers: bool,
    /// Leave out every image layer
    #[arg(long)]
    hide_image_layers: bool,
    /// Leave out every object but tile objects
    #[arg(long)]
    hide_shapes: bool,
    /// Start the animations this many milliseconds in
    #[arg(long, value_name = "MS", default_value_t = 0)]
    advance_animations: u32,
    /// Write this many images, numbered from 0
    #[arg(long, value_name = "N")]
    frames: Option<u32>,
    /// Milliseconds between two of those images
    #[arg(long, value_name = "MS", default_value_t = 100)]
    frame_duration: u32,
    #[command(flatten)]
    overwrite: output::OverwriteOptions,
}

fn parse_positive(text: &str) -> Result<f64, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && *number > 0.0)
        .ok_or("expected a finite number greater than 0")
}

fn matches_filter(name: &str, included_names: &[String], excluded_names: &[String]) -> bool {
    let contains_name =
        |names: &[String]| names.iter().any(|candidate| candidate.to_lowercase() == name.to_lowercase());
    !contains_name(excluded_names) && (included_names.is_empty() || contains_name(included_names))
}

fn apply_filters(map: &mut Map, arguments: &Arguments) {
    let matching_layers = map.all_layers().filter(|layer| matches_filter(&layer.name, &arguments.show_layer, &[]));
    let included_keys = layers::with_descendants(map, &matching_layers.map(|layer| layer.key).collect::<Vec<_>>());
    map.edit_layers(|layer| {
        let is_included = match layer.kind {
            LayerKind::Group(_) => true,
            LayerKind::Tiles(_) if arguments.hide_tile_layers => false,
            LayerKind::Objects(_) if arguments.hide_object_layers => false,
            LayerKind::Image(_) if arguments.hide_image_layers => false,
            _ => included_keys.contains(&layer.key),
        };
        layer.visible = is_included
            && matches_filter(&layer.name, &[], &arguments.hide_layer)
            && (layer.visible || arguments.ignore_visibility);
    });
    map.edit_objects(
        |object| !matches_filter(object.name(), &arguments.show_object, &arguments.hide_object),
        |object| object.visible = Some(false),
    );
}

/// The horizontal and vertical scale for a map whose exported area is `bounds`.
fn compute_scales(map: &Map, bounds: WorldRect, arguments: &Arguments) -> WorldDelta {
    match (arguments.size, arguments.tilesize) {
        (Some(side), _) => WorldDelta::splat((side / bounds.width().max(bounds.height())).min(1.0)),
        (None, Some(side)) => WorldDelta::splat(side).component_div(map.grid.world_tile_size().to_vector()),
        (None, None) => WorldDelta::splat(arguments.scale.unwrap_or(1.0)),
    }
}

/// Shrinks `bounds` to a whole number of output pixels: `tmxrasterizer` rounds the image's size down.
fn truncate_bounds(bounds: WorldRect, scales: WorldDelta) -> WorldRect {
    let pixel_size = bounds.size().to_vector().component_mul(scales).floor();
    WorldRect::from_origin_and_size(bounds.min, pixel_size.component_div(scales).to_size())
}

pub fn run(arguments: &Arguments) -> Result<(), CliError> {
    let source_document = super::open_document(&arguments.input)?;
    let wrong_kind_error = || {
        CliError::Other(format!(
            "{}: expected a map; found a {}",
            arguments.input.display(),
            source_document.content.kind()
        ))
    };
    let mut map = Map::clone(source_document.content.map().ok_or_else(wrong_kind_error)?);
    apply_filters(&mut map, arguments);
    let bounds = compute_export_bounds(&map);
    let scales = compute_scales(&map, bounds, arguments);
    let bounds = truncate_bounds(bounds, scales);
    let options = Options {
        scale: Scale::new(scales.x),
        vertical_stretch: scales.y / scales.x,
        shapes: !arguments.hide_shapes,
        animated: true,
        ..Options::default()
    };
    let images = Arc::new(ImageStore::default());
    images.preload(map.images());
    // An image with an unreadable header was already reported when the map was opened.
    for image in map.images() {
        if let Some(error) =
            images.find_error(image).filter(|_| Loader::default().probe_image_size(&image.source).is_ok())
        {
            eprintln!("warning: {}: {error}", image.file().map_or(&*arguments.input, |file| file.path()).display());
        }
    }
    let scene = Scene::new(Arc::new(map), options, &images, None);
    let frame_path = |frame: u32| {
        let mut path = formats::to_absolute_path(&arguments.output);
        if arguments.frames.is_some_and(|count| count > 0) {
            let [stem, extension] = [path.file_stem(), path.extension()]
                .map(|part| part.unwrap_or_default().to_string_lossy().into_owned());
            path.set_file_name(format!("{stem}{frame}.{extension}"));
        }
        path
    };
    let prepare_frame = |frame: u32, path: &Path| {
        let elapsed = u64::from(arguments.advance_animations) + u64::from(frame) * u64::from(arguments.frame_duration);
        // `tmxrasterizer` shows a frame until its duration is exceeded, not until it is reached.
        let bytes = formats::encode_bitmap(path, render_area(&scene, bounds, Millis(elapsed.saturating_sub(1))))?;
        let job = WriteJob {
            path,
            content: &source_document.content,
            source_document: Some(&source_document),
            cache: &Default::default(),
        };
        arguments.overwrite.check(PendingWrite::new(
            &formats::ImageExport,
            job,
            WriteOutput { bytes, ..WriteOutput::default() },
        ))
    };
    let frames = (0..arguments.frames.unwrap_or(1).max(1)).map(|frame| (frame, frame_path(frame)));
    // Frames that replace a file are checked first, so that a rejection leaves no partial sequence.
    let replacing = frames.clone().filter(|(_, path)| path.exists());
    let mut checked: BTreeMap<_, _> =
        replacing.map(|(frame, path)| Ok((frame, prepare_frame(frame, &path)?))).collect::<Result<_, CliError>>()?;
    for (frame, path) in frames {
        output::commit_checked(&checked.remove(&frame).map_or_else(|| prepare_frame(frame, &path), Ok)?)?;
    }
    Ok(())
}
