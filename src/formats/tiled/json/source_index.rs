//! Finds the source text of layers and objects by their keys.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::{from_elements::Value, to_nodes::is_layer};
use crate::{
    formats::{
        syntax::raw_json::RawJson,
        tiled::{LAYER_NAMES, align::Identity, read::Syntax},
    },
    model::AnyKey,
};

/// Finds the source of a layer or object that has moved.
pub struct SourceIndex<'a> {
    pub text: &'a str,
    root: RawJson<'a>,
    before: &'a Value<'a>,
    by_key: OnceLock<FxHashMap<AnyKey, (RawJson<'a>, &'a Value<'a>)>>,
}

impl<'a> SourceIndex<'a> {
    pub fn new(text: &'a str, root: RawJson<'a>, before: &'a Value<'a>) -> Self {
        Self { text, root, before, by_key: OnceLock::new() }
    }

    pub fn find(&self, key: AnyKey) -> Option<(RawJson<'a>, &'a Value<'a>)> {
        let build_index = || {
            let (mut by_key, mut pending) = (FxHashMap::default(), vec![(self.root, self.before)]);
            while let Some((source, before)) = pending.pop() {
                for array_key in ["layers", "tilesets", "objects"] {
                    let Some((loaded, items)) = before
                        .member(array_key)
                        .and_then(|loaded| Some((loaded.items(), source.member(array_key)?.items())))
                    else {
                        continue;
                    };
                    let loaded_items = items
                        .iter()
                        .zip(list_source_identities(&items, loaded, loaded))
                        .filter(|(_, identity)| identity.is_some());
                    for ((item, _), (identity, value)) in loaded_items.zip(loaded) {
                        if let Identity::Key(key) = identity {
                            by_key.insert(*key, (*item, value));
                            pending.push((*item, value));
                        }
                    }
                }
            }
            by_key
        };
        self.by_key.get_or_init(build_index).get(&key).copied()
    }
}

pub fn list_source_identities<'a>(
    items: &[RawJson<'a>],
    before: &[(Identity<'a>, Value<'a>)],
    after: &[(Identity<'a>, Value<'a>)],
) -> Vec<Option<Identity<'a>>> {
    let Some((kind, sample)) = before.first().or(after.first()) else { return vec![None; items.len()] };
    let are_layers = LAYER_NAMES.contains(&sample.element_name());
    let mut keys = before.iter().map(|(key, _)| key.clone());
    let identify = |(index, item): (usize, &RawJson<'a>)| match kind {
        Identity::Key(_) if are_layers && !is_layer(*item) => None,
        Identity::Key(_) => keys.next(),
        Identity::Named(_) => Some(Identity::Named(item.member("name").map(RawJson::text).unwrap_or_default())),
        Identity::Numbered(_) => Syntax::Json
            .parse_integer(&item.member("tileid").or_else(|| item.member("id"))?.text())
            .map(Identity::Numbered),
        Identity::Nth(..) => Some(Identity::Nth("", index)),
    };
    items.iter().enumerate().map(identify).collect()
}
