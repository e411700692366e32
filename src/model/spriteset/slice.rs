//! Detects the sprites on a texture.

use euclid::vec2;

use crate::model::{PixelDelta, PixelPos, PixelRect, PixelSize};

/// Slicing fails above this many sprites: the settings are wrong, or the image is noise.
pub const MAX_SLICE_COUNT: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SliceGrid {
    pub cell_size: PixelSize,
    pub margin: i32,
    pub spacing: i32,
}

fn iter_pixels(rect: PixelRect) -> impl Iterator<Item = PixelPos> {
    rect.y_range().flat_map(move |y| rect.x_range().map(move |x| PixelPos::new(x, y)))
}

/// The complete cells of `grid` that contain a visible pixel, in row-major order.
pub fn slice_by_grid(
    size: PixelSize,
    grid: SliceGrid,
    is_visible: impl Fn(PixelPos) -> bool,
) -> Option<Vec<PixelRect>> {
    let cell_size = grid.cell_size.max(PixelSize::splat(1));
    let starts =
        |length: i32, side: i32| (grid.margin.max(0)..=length - side).step_by((side + grid.spacing.max(0)) as usize);
    let cells: Vec<_> = starts(size.height, cell_size.height)
        .flat_map(|y| starts(size.width, cell_size.width).map(move |x| PixelPos::new(x, y)))
        .map(|origin| PixelRect::from_origin_and_size(origin, cell_size))
        .filter(|rect| iter_pixels(*rect).any(&is_visible))
        .take(MAX_SLICE_COUNT + 1)
        .collect();
    (cells.len() <= MAX_SLICE_COUNT).then_some(cells)
}

/// The bounding boxes of the connected components of visible pixels, in reading order. Components with fewer than `gap`
/// transparent pixels between their boxes are merged.
pub fn slice_by_gaps(size: PixelSize, gap: i32, is_visible: impl Fn(PixelPos) -> bool) -> Option<Vec<PixelRect>> {
    let mut boxes: Vec<PixelRect> = Vec::new();
    for mut component in find_connected_components(size, is_visible) {
        while let Some(nearby_index) = boxes.iter().rposition(|other| other.inflate(gap, gap).intersects(&component)) {
            component = component.union(&boxes.swap_remove(nearby_index));
        }
        if boxes.len() == MAX_SLICE_COUNT {
            return None;
        }
        boxes.push(component);
    }
    // A row is every box that starts above the bottom of the row's topmost one.
    boxes.sort_by_key(|rect| rect.min.y);
    let mut rest = boxes.as_mut_slice();
    while let Some(bottom) = rest.first().map(|rect| rect.max.y) {
        let row;
        (row, rest) = rest.split_at_mut(rest.partition_point(|rect| rect.min.y < bottom));
        row.sort_by_key(|rect| rect.min.x);
    }
    Some(boxes)
}

fn find_connected_components(size: PixelSize, is_visible: impl Fn(PixelPos) -> bool) -> Vec<PixelRect> {
    const NEIGHBOR_OFFSETS: [PixelDelta; 4] = [vec2(1, 0), vec2(-1, 0), vec2(0, 1), vec2(0, -1)];
    let image_rect = PixelRect::from_size(size);
    let mut is_unvisited: Vec<bool> = iter_pixels(image_rect).map(is_visible).collect();
    let mut visit = |position: PixelPos| {
        image_rect.contains(position)
            && std::mem::take(&mut is_unvisited[position.y as usize * size.width as usize + position.x as usize])
    };
    let pixel_rect = |position: PixelPos| PixelRect::from_origin_and_size(position, PixelSize::splat(1));
    let flood_fill = |start: PixelPos| {
        let (mut bounds, mut stack) = (pixel_rect(start), visit(start).then(|| vec![start])?);
        while let Some(position) = stack.pop() {
            bounds = bounds.union(&pixel_rect(position));
            stack.extend(NEIGHBOR_OFFSETS.iter().map(|offset| position + *offset).filter(|next| visit(*next)));
        }
        Some(bounds)
    };
    iter_pixels(image_rect).filter_map(flood_fill).collect()
}
