//! Finds the source text of layers and objects by their keys.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::XmlNode;
use crate::{
    formats::tiled::{LAYER_NAMES, element::Element, read::Node},
    model::AnyKey,
};

/// Finds the source of a layer or object that has moved.
pub struct SourceIndex<'a> {
    root: XmlNode<'a>,
    before: &'a Element<'a>,
    by_key: OnceLock<FxHashMap<AnyKey, (XmlNode<'a>, &'a Element<'a>)>>,
}

impl<'a> SourceIndex<'a> {
    pub fn new(root: XmlNode<'a>, before: &'a Element<'a>) -> Self {
        Self { root, before, by_key: OnceLock::new() }
    }

    pub fn find(&self, key: AnyKey) -> Option<(XmlNode<'a>, &'a Element<'a>)> {
        let build_index = || {
            let (mut by_key, mut pending) = (FxHashMap::default(), vec![(self.root, self.before)]);
            while let Some((source, before)) = pending.pop() {
                for pair in pair_loaded_children(source, before).filter_map(|(node, loaded)| Some((node, loaded?))) {
                    by_key.extend(pair.1.key.map(|key| (key, pair)));
                    pending.extend(LAYER_NAMES.contains(&pair.1.name).then_some(pair));
                }
            }
            by_key
        };
        self.by_key.get_or_init(build_index).get(&key).copied()
    }
}

/// Pairs each child of `source` with the keyed element that was loaded from it. The reader loads keyed children in
/// order, so the nth source child with a given name is the nth loaded one.
pub fn pair_loaded_children<'a, 'e>(
    source: XmlNode<'a>,
    before: &'e Element<'e>,
) -> impl Iterator<Item = (XmlNode<'a>, Option<&'e Element<'e>>)> {
    let names = ["object", "tileset"].into_iter().chain(LAYER_NAMES);
    let mut queues: Vec<_> = names.map(|name| (name, before.children().iter())).collect();
    source.children().map(move |node| {
        let queue = queues.iter_mut().find(|(name, _)| *name == node.name());
        (node, queue.and_then(|(name, queue)| queue.find(|child| child.name == *name && child.key.is_some())))
    })
}
