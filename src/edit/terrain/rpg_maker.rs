//! Expands an RPG Maker autotile, whose tiles are composed of quarter tiles, into all 47 tiles.

use super::{Layout, WangIndex, layouts::has_terrain_bit};
use crate::{
    images::Bitmap,
    model::{CellSize, PixelPos, PixelRect, PixelSize, WangKind},
};

/// The layout of the output of `expand_autotile`.
pub const LAYOUT: Layout = Layout::BlobInOrder;
/// In tiles: VX, MV and MZ, then XP.
pub const BLOCK_SIZES: [CellSize; 2] = [CellSize::new(2, 3), CellSize::new(3, 4)];

/// `tile_at` returns the block's tile at a column and row. Returns `None` unless `block_size` is in `BLOCK_SIZES`.
pub fn expand_autotile(
    block_size: CellSize,
    tile_size: PixelSize,
    tile_at: impl Fn(i32, i32) -> Bitmap,
) -> Option<Bitmap> {
    BLOCK_SIZES.contains(&block_size).then_some(())?;
    let mut sheet =
        Bitmap::new(PixelSize::new(LAYOUT.size().width * tile_size.width, LAYOUT.size().height * tile_size.height));
    // Below its first row the block is a square. A quarter comes from the square's border on a side that is not joined,
    // and otherwise from its interior.
    let last = block_size.width - 1;
    let source_coordinate = |side: i32, joined: bool| match (side > 0, joined) {
        (is_far_side, false) => last * i32::from(is_far_side),
        (true, true) => last - 1,
        (false, true) => 1,
    };
    let half = |side: i32, length: i32| if side < 0 { 0..length / 2 } else { length / 2..length };
    for (position, bits) in LAYOUT.tiles() {
        for corner in WangIndex::for_kind(WangKind::Corner) {
            let side = corner.direction();
            let is_joined = |horizontal: bool| {
                corner
                    .adjacent()
                    .iter()
                    .any(|edge| (edge.direction().x != 0) == horizontal && has_terrain_bit(bits, *edge))
            };
            let source = match (is_joined(true), is_joined(false)) {
                (true, true) if !has_terrain_bit(bits, corner) => tile_at(last, 0),
                (horizontal, vertical) => {
                    tile_at(source_coordinate(side.x, horizontal), 1 + source_coordinate(side.y, vertical))
                }
            };
            let (columns, rows) = (half(side.x, tile_size.width), half(side.y, tile_size.height));
            let quarter = PixelRect::new((columns.start, rows.start).into(), (columns.end, rows.end).into());
            sheet.paste(
                &source.crop(quarter),
                PixelPos::new(position.x * tile_size.width, position.y * tile_size.height) + quarter.min.to_vector(),
            );
        }
    }
    Some(sheet)
}
