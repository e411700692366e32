//! Standard autotile layouts, so that a block of tiles needs no manual labeling.

use super::{Terrain, WangIndex, pattern::build_pattern, wang_sets};
use crate::{
    images::ImageStore,
    model::{CellPos, CellRect, CellSize, TileId, Tileset, WangKind, WangSet, positions},
};

/// A position in a layout that has no tile of the terrain.
const GAP: u16 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
pub enum Layout {
    #[strum(to_string = "47-tile blob, 7 × 7")]
    BlobSquare,
    #[strum(to_string = "47-tile blob, 12 × 4")]
    BlobWide,
    #[strum(to_string = "47-tile blob, 8 × 6")]
    BlobInOrder,
    #[strum(to_string = "16-tile corners, 4 × 4")]
    Corners,
    #[strum(to_string = "16-tile edges, 4 × 4")]
    Edges,
    #[strum(to_string = "3 × 3 with inner corners, 5 × 3")]
    BoxWithInnerCorners,
    #[strum(to_string = "3 × 3 above inner corners, 3 × 5")]
    BoxAboveInnerCorners,
}

/// Whether the terrain covers `wang_index`. `bits` has one bit per index, clockwise from the top edge.
pub(super) fn has_terrain_bit(bits: u16, wang_index: WangIndex) -> bool {
    WangIndex::all().zip(0..).any(|(candidate, bit)| candidate == wang_index && bits >> bit & 1 == 1)
}

impl Layout {
    pub fn size(self) -> CellSize {
        CellSize::from(match self {
            Self::BlobSquare => (7, 7),
            Self::BlobWide => (12, 4),
            Self::BlobInOrder => (8, 6),
            Self::Corners | Self::Edges => (4, 4),
            Self::BoxWithInnerCorners => (5, 3),
            Self::BoxAboveInnerCorners => (3, 5),
        })
    }

    pub fn kind(self) -> WangKind {
        match self {
            Self::BlobSquare | Self::BlobWide | Self::BlobInOrder => WangKind::Mixed,
            Self::Edges => WangKind::Edge,
            Self::Corners | Self::BoxWithInnerCorners | Self::BoxAboveInnerCorners => WangKind::Corner,
        }
    }

    #[rustfmt::skip]
    fn bitmask_table(self) -> Vec<u16> {
        match self {
            Self::BlobSquare => vec![
                 0,   4,  92, 124, 116,  80, GAP,
                16,  20,  87, 223, 241,  21,  64,
                29, 117,  85,  71, 221, 125, 112,
                31, 253, 113,  28, 127, 247, 209,
                23, 199, 213,  95, 255, 245,  81,
                 5,  84,  93, 119, 215, 193,  17,
               GAP,   1,   7, 197,  69,  68,  65,
            ],
            Self::BlobWide => vec![
                16, 20, 84, 80, 213,  92, 116,  87, 28, 125, 124, 112,
                17, 21, 85, 81,  29, 127, 253, 113, 31, 119, GAP, 245,
                 1,  5, 69, 65,  23, 223, 247, 209, 95, 255, 221, 241,
                 0,  4, 68, 64, 117,  71, 197,  93,  7, 199, 215, 193,
            ],
            Self::BlobInOrder => {
                let pattern = |bits| build_pattern(WangKind::Mixed, |wang_index| Terrain(has_terrain_bit(bits, wang_index).into()));
                (0..256).filter(|bits| super::pattern::is_blob(pattern(*bits), Terrain(1))).collect()
            }
            Self::Corners => vec![
                 32,  10, 168,  40,
                136,  42, 170, 162,
                  2, 130, 138, 160,
                  0,   8,  34, 128,
            ],
            Self::Edges => Self::BlobWide.bitmask_table().chunks(12).flat_map(|row| row[..4].to_vec()).collect(),
            Self::BoxWithInnerCorners => vec![
                 8,  40,  32, 162, 138,
                10, 170, 160, 168,  42,
                 2, 130, 128, GAP, GAP,
            ],
            Self::BoxAboveInnerCorners => vec![
                  8,  40,  32,
                 10, 170, 160,
                  2, 130, 128,
                162, 138, GAP,
                168,  42, GAP,
            ],
        }
    }

    /// Each tile's position in the block, and its bits for `has_terrain_bit`.
    pub(super) fn tiles(self) -> impl Iterator<Item = (CellPos, u16)> {
        positions(CellRect::from_size(self.size())).zip(self.bitmask_table()).filter(|(_, bits)| *bits != GAP)
    }

    /// Creates the set for the block whose top left tile is `corner`; `None` if the block exceeds the tileset image.
    pub fn create_terrain_set(
        self,
        tileset: &Tileset,
        corner: TileId,
        name: &str,
        images: &ImageStore,
    ) -> Option<WangSet> {
        let (columns, size) = (tileset.columns(), self.size().to_u32());
        let tile_at =
            |position: CellPos| TileId(corner.0.saturating_add(position.y as u32 * columns + position.x as u32));
        let is_in_bounds = corner.0.checked_rem(columns)? + size.width <= columns
            && tile_at((self.size() - CellSize::splat(1)).to_vector().to_point()).0 < tileset.tile_count();
        let tile_with = |expected_bits: u16| {
            self.tiles().find(|(_, bits)| *bits == expected_bits).map(|(position, _)| tile_at(position))
        };
        let has_visible_pixels = |tile: &TileId| {
            let bitmap = tileset.tile_image(*tile).and_then(|(image, rect)| Some(images.get(image).ok()?.crop(rect)));
            bitmap.is_none_or(|bitmap| bitmap.pixels().iter().any(|pixel| pixel.alpha() > 0))
        };
        let (full_tile, background_tile) =
            (self.tiles().map(|(_, bits)| bits).max().and_then(tile_with), tile_with(0).filter(has_visible_pixels));

        let mut set = WangSet { name: name.to_owned(), kind: self.kind(), tile: full_tile, ..WangSet::default() };
        let inside = wang_sets::add_terrain(&mut set, name, None, full_tile).filter(|_| is_in_bounds)?;
        // In a corner set, the tile without the terrain is the surrounding ground. In other sets it is an isolated
        // tile.
        let outside = match background_tile {
            Some(_) if self.kind() == WangKind::Corner => {
                wang_sets::add_terrain(&mut set, super::pattern_index::GROUND_NAME, None, background_tile)?
            }
            _ => Terrain::NONE,
        };
        let pattern = |bits| {
            build_pattern(self.kind(), |wang_index| if has_terrain_bit(bits, wang_index) { inside } else { outside })
        };
        let tiles = self.tiles().filter(|(_, bits)| *bits != 0 || background_tile.is_some());
        set.tiles = tiles.map(|(position, bits)| (tile_at(position), pattern(bits))).collect();
        Some(set)
    }
}
