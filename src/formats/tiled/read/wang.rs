//! Terrain sets, in the current form and the two legacy forms.

use std::collections::BTreeMap;

use super::{Node, Reader};
use crate::{
    formats::FileError,
    model::{Color, TileId, WangColor, WangId, WangKind, WangSet},
};

/// Default colours for legacy terrains, which had none.
const TERRAIN_COLORS: [Color; 6] = [
    Color::rgb(230, 70, 70),
    Color::rgb(70, 190, 90),
    Color::rgb(70, 120, 230),
    Color::rgb(240, 160, 50),
    Color::rgb(60, 200, 210),
    Color::rgb(200, 90, 210),
];

impl Reader<'_> {
    pub(super) fn read_wang_sets<'a>(&self, tileset: impl Node<'a>) -> Result<Vec<WangSet>, FileError> {
        let sets = tileset
            .children_named("wangsets")
            .flat_map(|sets| sets.children_named("wangset"))
            .map(|set| self.read_wang_set(set));
        self.read_legacy_terrains(tileset).into_iter().map(Ok).chain(sets).collect()
    }

    fn read_wang_color<'a>(&self, node: impl Node<'a>, index: usize) -> WangColor {
        WangColor {
            name: node.get_string("name"),
            class: node.get_string("class"),
            color: node.get_parsed("color").unwrap_or(TERRAIN_COLORS[index % TERRAIN_COLORS.len()]),
            tile: node.get_integer("tile").map(TileId),
            probability: node.get_real("probability").unwrap_or(1.0),
            properties: self.read_properties(node),
        }
    }

    fn read_wang_set<'a>(&self, node: impl Node<'a>) -> Result<WangSet, FileError> {
        let mut colors = Vec::new();
        // Before Tiled 1.5, edge and corner colours were numbered separately, each from 1.
        let mut color_number_maps = [vec![0], vec![0]];
        for child in
            node.children().filter(|child| ["wangcolor", "wangedgecolor", "wangcornercolor"].contains(&child.name()))
        {
            colors.push(self.read_wang_color(child, colors.len()));
            if let Some(kind_index) = ["wangedgecolor", "wangcornercolor"].iter().position(|name| *name == child.name())
            {
                color_number_maps[kind_index].push(colors.len() as u8);
            }
        }
        let legacy_kind = match color_number_maps.each_ref().map(|numbers| numbers.len() > 1) {
            [false, false] => None,
            [true, false] => Some(WangKind::Edge),
            [false, true] => Some(WangKind::Corner),
            [true, true] => Some(WangKind::Mixed),
        };
        let is_unflipped =
            |tile: &_| ["hflip", "vflip", "dflip"].iter().all(|flip| Node::get_flag(*tile, flip) != Some(true));
        let tiles = node.children_named("wangtile").filter(is_unflipped).map(|tile| {
            let text = tile.attribute("wangid").unwrap_or_default();
            let expected = "expected 8 colour numbers or a hexadecimal number";
            let invalid =
                || self.invalid_at(tile, format!("{} has the invalid wangid {text:?}; {expected}", node.label()));
            let mut id = parse_wang_id(&text).ok_or_else(invalid)?;
            for (index, number) in id.0.iter_mut().enumerate().filter(|_| legacy_kind.is_some()) {
                *number = color_number_maps[index % 2].get(usize::from(*number)).copied().unwrap_or(0);
            }
            Ok((TileId(tile.get_integer("tileid").unwrap_or(0)), id))
        });
        let mut tiles = tiles.collect::<Result<BTreeMap<_, _>, FileError>>()?;
        tiles.retain(|_, id| *id != WangId::default());
        Ok(WangSet {
            name: node.get_string("name"),
            class: node.get_string("class"),
            kind: legacy_kind.unwrap_or_else(|| self.read_keyword(node, "type")),
            tile: node.get_integer("tile").map(TileId),
            tiles,
            colors,
            properties: self.read_properties(node),
        })
    }

    fn read_legacy_terrains<'a>(&self, tileset: impl Node<'a>) -> Option<WangSet> {
        let terrains =
            tileset.child("terraintypes").filter(|types| types.child("terrain").is_some())?.children_named("terrain");
        let colors = terrains.enumerate().map(|(index, terrain)| self.read_wang_color(terrain, index)).collect();
        let mut tiles = BTreeMap::new();
        for tile in tileset.children_named("tile") {
            let corners = tile.attribute("terrain").filter(|corners| corners.split(',').count() == 4);
            let (Some(id), Some(corners)) = (tile.get_integer("id"), corners) else { continue };
            let mut wang_id = WangId::default();
            // Top left, top right, bottom left, bottom right.
            for (index, terrain) in [7, 1, 5, 3].into_iter().zip(corners.split(',')) {
                wang_id.0[index] = terrain.trim().parse::<u8>().map_or(0, |terrain| terrain.saturating_add(1));
            }
            tiles.extend((wang_id != WangId::default()).then_some((TileId(id), wang_id)));
        }
        Some(WangSet { name: "Terrains".into(), kind: WangKind::Corner, colors, tiles, ..WangSet::default() })
    }
}

fn parse_wang_id(text: &str) -> Option<WangId> {
    if !text.contains(',') {
        let digits = text.trim().trim_start_matches("0x").trim_start_matches("0X");
        let nibbles = if digits.is_empty() { 0 } else { u32::from_str_radix(digits, 16).ok()? };
        return Some(WangId(std::array::from_fn(|index| (nibbles >> (4 * index) & 15) as u8)));
    }
    let numbers: Vec<u8> = text.split(',').map(|number| number.trim().parse().ok()).collect::<Option<_>>()?;
    numbers.try_into().ok().map(WangId)
}
