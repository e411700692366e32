//! Tiled's export flags, so that a build script can call `tilewright` instead of `tiled`.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use clap::{
    CommandFactory,
    builder::{PossibleValuesParser, TypedValueParser},
    error::ErrorKind,
};
use rustc_hash::FxHashSet;
use strum::VariantArray;

use super::{CliError, output};
use crate::{
    formats::{self, Content, ContentKind, Format, FormatRegistry, Loader, WriteJob},
    model::{CompatibilityVersion, Object, Tileset},
    project::{Config, ProjectFile, SerializeOptions},
};

#[derive(clap::Args)]
#[command(next_help_heading = "Exporting as Tiled does")]
#[group(id = "tiled-export")]
pub struct Arguments {
    /// Take the files as [FORMAT] MAP TARGET, and write TARGET whatever is lost
    #[arg(long, conflicts_with = "export_tileset")]
    export_map: bool,
    /// The same for a tileset
    #[arg(long)]
    export_tileset: bool,
    /// List the values for FORMAT
    #[arg(long)]
    export_formats: bool,
    #[command(flatten)]
    inlining: InlineOptions,
    /// State the class and properties that each object takes from its tile and its class
    #[arg(long)]
    resolve_types_and_properties: bool,
    /// Leave out indents and line breaks
    #[arg(long)]
    minimize: bool,
    /// The Tiled project that defines the classes
    #[arg(long, value_name = "FILE")]
    project: Option<PathBuf>,
    /// The oldest Tiled that must read the file; the default is the project's compatibility version
    #[arg(long, value_name = "VERSION", value_parser = version_parser())]
    export_version: Option<CompatibilityVersion>,
    #[command(flatten)]
    overwrite: output::OverwriteOptions,
}

fn version_parser() -> impl TypedValueParser<Value = CompatibilityVersion> {
    PossibleValuesParser::new(CompatibilityVersion::VARIANTS.iter().map(<&str>::from))
        .try_map(|text| text.parse::<CompatibilityVersion>())
}

/// The options that copy referenced files into the output.
#[derive(clap::Args)]
pub struct InlineOptions {
    /// Copy external tilesets into the map
    #[arg(long)]
    embed_tilesets: bool,
    /// Turn template instances into plain objects
    #[arg(long)]
    detach_templates: bool,
}

fn iter_collision_shapes(tileset: &Tileset) -> impl Iterator<Item = &Arc<Object>> {
    tileset.tiles.values().filter_map(|tile| tile.collision.as_ref()).flat_map(|layer| layer.objects())
}

impl InlineOptions {
    /// Prints a warning for each part of a copied file that the model does not hold.
    pub fn apply(&self, content: &mut Content) {
        let mut copied_paths = if self.detach_templates { self.list_template_paths(content) } else { Vec::new() };
        match content {
            Content::Map(map) => {
                let map = Arc::make_mut(map);
                if self.detach_templates {
                    map.detach_all_templates();
                }
                for map_tileset in
                    map.tilesets.iter_mut().filter(|map_tileset| self.embed_tilesets && !map_tileset.is_missing)
                {
                    if let Some(file) = map_tileset.file.take() {
                        copied_paths.push(file.path().to_owned());
                        // The export target belongs to the tileset's file.
                        Arc::make_mut(&mut map_tileset.tileset).export = None;
                    }
                }
            }
            Content::Tileset(tileset) if self.detach_templates => tileset.detach_templates(),
            Content::Tileset(_) | Content::Template(_) => {}
        }
        let loader = Loader::default();
        for opened in copied_paths
            .iter()
            .filter_map(|path| loader.open(path).ok())
            .filter(|opened| opened.source_document.format.capabilities().is_tiled)
        {
            for part in opened.source_document.list_unsupported_content() {
                eprintln!("warning: {}: not kept in the new file: {part}", opened.source_document.path.display());
            }
        }
    }

    /// The templates of the objects that will be written, each once.
    fn list_template_paths(&self, content: &Content) -> Vec<PathBuf> {
        let objects: Vec<&Arc<Object>> = match content {
            Content::Map(map) => {
                let written =
                    map.tilesets.iter().filter(|map_tileset| self.embed_tilesets || map_tileset.file.is_none());
                map.objects()
                    .map(|(_, object)| object)
                    .chain(written.flat_map(|map_tileset| iter_collision_shapes(&map_tileset.tileset)))
                    .collect()
            }
            Content::Tileset(tileset) => iter_collision_shapes(tileset).collect(),
            Content::Template(_) => Vec::new(),
        };
        let mut seen = FxHashSet::default();
        let paths = objects.into_iter().filter_map(|object| Some(object.template.as_ref()?.file.path()));
        paths.filter(|path| seen.insert(*path)).map(Path::to_owned).collect()
    }
}

impl Arguments {
    pub fn is_requested(&self) -> bool {
        self.export_map || self.export_tileset || self.export_formats
    }
}

fn print_formats() {
    let formats = FormatRegistry::default();
    for (title, kind) in [("Map", ContentKind::Map), ("Tileset", ContentKind::Tileset)] {
        let mut names = formats.list_extensions(kind);
        names.sort_unstable();
        println!("{title} export formats:\n {}", names.join("\n "));
    }
}

fn find_format(name: &Path, kind: ContentKind) -> Result<Arc<dyn Format>, CliError> {
    FormatRegistry::default().find_by_extension(&name.to_string_lossy(), kind).ok_or_else(|| {
        CliError::Other(format!("{} is not a format for a {kind}; --export-formats lists them", name.display()))
    })
}

pub fn run(arguments: &Arguments, operands: &[PathBuf]) -> Result<(), CliError> {
    if arguments.export_formats {
        print_formats();
        return Ok(());
    }
    let kind = if arguments.export_map { ContentKind::Map } else { ContentKind::Tileset };
    let (format, source, target) = match operands {
        [source, target] => (FormatRegistry::default().find_for_writing(target, kind)?, source, target),
        [name, source, target] => (find_format(name, kind)?, source, target),
        _ => super::Arguments::command()
            .error(ErrorKind::WrongNumberOfValues, format!("--export-{kind} takes [FORMAT] SOURCE TARGET"))
            .exit(),
    };
    let open_project = |path: &Path| ProjectFile::open(&formats::to_absolute_path(path)).map(|_| Config::find(path));
    let project = arguments.project.as_deref().map(open_project).transpose()?;
    let (source_document, path) = (super::open_document(source)?, formats::to_absolute_path(target));
    let mut content = source_document.content.clone();
    arguments.inlining.apply(&mut content);
    match (&mut content, kind) {
        (Content::Map(map), ContentKind::Map) => Arc::make_mut(map).export = None,
        (Content::Tileset(tileset), ContentKind::Tileset) => Arc::make_mut(tileset).export = None,
        (other, _) => {
            return Err(CliError::Other(format!("{}: expected a {kind}; found a {}", source.display(), other.kind())));
        }
    }
    if arguments.resolve_types_and_properties {
        let types = project.as_ref().map(|project| Arc::clone(&project.types)).unwrap_or_default();
        types.resolve_content(&mut content, &source_document.path)?;
    }
    let job = WriteJob {
        path: &path,
        content: &content,
        source_document: Some(&source_document),
        cache: &Default::default(),
    };
    let options = SerializeOptions {
        project: project.as_ref(),
        version: arguments.export_version,
        is_export: true,
        ..SerializeOptions::default()
    };
    let mut pending = output::serialize(&*format, job, options)?;
    if arguments.minimize {
        pending.output.bytes = format.minimize(pending.output.bytes, &path)?;
    }
    pending.protect(arguments.project.clone());
    arguments.overwrite.commit(pending)
}
