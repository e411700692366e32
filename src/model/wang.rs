//! Terrain (Wang) sets.

use std::collections::BTreeMap;

use super::{Color, Properties, TileId, word_enum};

word_enum!(WangKind {
    Corner,
    Edge,
    #[default]
    Mixed
});

/// Terrain numbers clockwise from the top edge: even indices are edges, and odd indices are corners. The numbers start
/// at 1, and 0 is unset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct WangId(pub [u8; 8]);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct WangSet {
    pub name: String,
    pub class: String,
    pub kind: WangKind,
    /// The tile that represents the set in lists.
    pub tile: Option<TileId>,
    pub colors: Vec<WangColor>,
    pub tiles: BTreeMap<TileId, WangId>,
    pub properties: Properties,
}

#[derive(Clone, Debug, PartialEq)]
pub struct WangColor {
    pub name: String,
    pub class: String,
    pub color: Color,
    pub tile: Option<TileId>,
    pub probability: f64,
    pub properties: Properties,
}
