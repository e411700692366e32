//! Distinguishes a previous export from a hand-written config.

use std::{path::Path, sync::Arc};

use rustc_hash::FxHashSet;

use super::{EXTRA_PROPERTY, Orx, config::Config, parse};
use crate::{
    formats::{Loader, tiled},
    model::{Map, Value},
};

fn parse_extra_sections(map: &Map, path: &Path) -> Option<Config> {
    let Value::String(text) = map.properties.value(EXTRA_PROPERTY)? else { return None };
    parse::parse_config(text, path).ok()
}

/// Whether `existing` is a map with no comment, no include, and no other section that `map` lacks.
pub fn is_previous_export(path: &Path, existing: &[u8], map: &Map) -> bool {
    let formats = tiled::create_registry(vec![Arc::new(Orx)]);
    let Ok(loaded) = Loader::with_formats(&formats).open_bytes(existing.to_vec(), path) else { return false };
    let source_document = loaded.source_document;
    let Some((old_map, source)) =
        source_document.content.map().zip(source_document.source.downcast_ref::<super::Source>())
    else {
        return false;
    };
    let [old, new] = [&**old_map, map].map(|map| parse_extra_sections(map, path).unwrap_or_default());
    let new_names: FxHashSet<&str> = new.sections.keys().map(String::as_str).collect();
    !source.is_hand_written && old.sections.keys().map(String::as_str).all(|name| new_names.contains(name))
}
