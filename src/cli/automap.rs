//! `tilewright automap`.

use std::{path::PathBuf, sync::Arc};

use super::{CliError, output};
use crate::{
    edit::rules::{self, Scope, live, values::SharedValues},
    editor::rules::{create_library, find_rules_file},
    formats::{self, Content, ContentKind, EncodingCache, WriteJob},
    model::Map,
};

#[derive(clap::Args)]
pub struct Arguments {
    map: PathBuf,
    /// A rules.txt or one rule map [default: the rules.txt beside the map, else the project's]
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    /// Where to write the result [default: over the map]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Seeds the rules' random choices; the same seed gives the same result
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    overwrite: output::OverwriteOptions,
}

pub fn run(arguments: &Arguments) -> Result<(), CliError> {
    let source_document = super::open_document(&arguments.map)?;
    let create_error = |reason: &str| CliError::Other(format!("{}: {reason}", source_document.path.display()));
    let mut map = Map::clone(
        source_document
            .content
            .map()
            .ok_or_else(|| create_error(&format!("expected a map; found a {}", source_document.content.kind())))?,
    );
    let rules_path = match &arguments.rules {
        Some(path) => Some(formats::to_absolute_path(path)),
        None => find_rules_file(&source_document.path).map_err(|error| CliError::Other(error.to_string()))?,
    };
    if rules_path.is_none() && !map.all_layers().any(|layer| live::is_live(layer)) {
        return Err(create_error(
            "the map has no live layers and no rules.txt was found; specify the rules with --rules",
        ));
    }

    let mut library = create_library();
    let rule_maps =
        rules_path.map(|path| library.load_rules(&path, &source_document.path)).transpose()?.unwrap_or_default();
    for warning in rules::collect_warnings(&rule_maps) {
        eprintln!("warning: {warning}");
    }
    let context = &mut live::LiveContext { library: &mut library, map_path: &source_document.path };
    let reconciled = live::reconcile(&mut map, context);
    if !reconciled.errors.is_empty() {
        return Err(create_error(&reconciled.errors.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")));
    }
    reconciled.messages().iter().for_each(|note| eprintln!("note: {note}"));
    for shared in SharedValues::from_rule_maps(&map, &live::load_rule_maps(map.all_layers(), context)) {
        for mismatch in shared.mismatches().iter().filter(|mismatch| mismatch.is_pending()) {
            eprintln!("warning: {}: {mismatch}", source_document.path.display());
        }
        shared.synchronize(&mut map);
    }
    let original_map = map.clone();
    rules::automap(&mut map, &rule_maps, Scope::from_map(&original_map), arguments.seed)?;
    live::update(&original_map, &mut map, context).iter().for_each(|problem| eprintln!("warning: {problem}"));

    let path = arguments.output.as_deref().map_or_else(|| source_document.path.clone(), formats::to_absolute_path);
    let format = if path == source_document.path {
        Arc::clone(&source_document.format)
    } else {
        formats::FormatRegistry::default().find_for_writing(&path, ContentKind::Map)?
    };
    let content = Content::Map(Arc::new(map));
    let job = WriteJob {
        path: &path,
        content: &content,
        source_document: Some(&source_document),
        cache: &EncodingCache::default(),
    };
    let mut pending = output::serialize(&*format, job, Default::default())?;
    if !pending.output.losses.is_empty() {
        return Err(formats::FileError::new(&path, formats::Cause::from_losses(&pending.output.losses)).into());
    }
    pending.protect(library.loaded_paths().map(PathBuf::from));
    arguments.overwrite.commit(pending)
}
