//! An upper estimate of the pixels that resvg allocates and processes for a tree.

use resvg::tiny_skia::{PathSegment, Point};
use resvg::usvg::{ClipPath, Group, Image, ImageKind, Mask, Node, Paint, Path, Rect, Transform, Tree, filter::Filter};

use crate::images::ImageError;

/// Pixels in the temporary buffers that exist at one time.
const MAX_BUFFER_PIXELS: u64 = 1 << 27;
/// Pixels processed in total.
const MAX_PROCESSED_PIXELS: u64 = 1 << 31;
/// resvg clips a filter's buffer to this multiple of the output's width and height.
const FILTER_REGION_FACTOR: f64 = 5.0;
/// The cost of a pixel of a filter primitive and of a solid fill, relative to a pixel of a buffer.
const FILTER_WEIGHT: f64 = 8.0;
const FILL_WEIGHT: f64 = 0.125;
/// The cost of one pixel of a dash's width, and of two edges that cross.
const DASH_WEIGHT: f64 = 16.0;
const CROSSING_WEIGHT: f64 = 0.5;

/// The buffer that a node is drawn into.
#[derive(Clone, Copy)]
struct Target {
    transform: Transform,
    width: f64,
    height: f64,
    /// Pixels in this buffer and the temporary buffers that enclose it.
    buffer_pixels: f64,
}

impl Target {
    fn area(&self) -> f64 {
        self.width * self.height
    }

    /// The size of `rect` in pixels, at most `max_size`.
    fn measure_rect(&self, rect: Rect, max_size: [f64; 2]) -> [f64; 2] {
        let Some(rect) = rect.transform(self.transform) else { return max_size };
        [(f64::from(rect.width()) + 4.0).min(max_size[0]), (f64::from(rect.height()) + 4.0).min(max_size[1])]
    }
}

/// The work for the edges of `path`, which is `height` pixels tall. The rasterizer keeps the edges of each row sorted,
/// so its time grows with the number of crossings, and every dash adds edges.
fn estimate_edge_work(path: &Path, transform: Transform, height: f64) -> f64 {
    let (mut length, mut slanted_rows, mut slanted_count) = (0.0, 0.0, 0.0);
    let mut previous = Point::zero();
    for segment in path.data().segments() {
        let mut end = match segment {
            PathSegment::MoveTo(end) | PathSegment::LineTo(end) => end,
            PathSegment::QuadTo(_, end) | PathSegment::CubicTo(_, _, end) => end,
            PathSegment::Close => continue,
        };
        transform.map_point(&mut end);
        let delta = end - std::mem::replace(&mut previous, end);
        if !matches!(segment, PathSegment::MoveTo(_)) {
            length += f64::from(delta.length());
            if delta.x != 0.0 {
                slanted_rows += f64::from(delta.y.abs()).min(height);
                slanted_count += 1.0;
            }
        }
    }
    let crossing_count = f64::min(slanted_count * slanted_count, slanted_rows * slanted_rows / height);
    let scale = f64::from(transform.get_scale().0);
    let dash_work = path.stroke().and_then(|stroke| {
        let dashes = stroke.dasharray()?;
        let mean_length = f64::from(dashes.iter().sum::<f32>()) * scale / dashes.len() as f64;
        Some(length / mean_length * (f64::from(stroke.width().get()) * scale + DASH_WEIGHT) * DASH_WEIGHT)
    });
    crossing_count * CROSSING_WEIGHT + dash_work.filter(|work| !work.is_nan()).unwrap_or(0.0)
}

struct CostEstimator {
    max_filter_size: [f64; 2],
    processed_pixels: f64,
}

impl CostEstimator {
    fn add_work(&mut self, pixel_count: f64) -> Result<(), ImageError> {
        self.processed_pixels += pixel_count + 1.0;
        let quantity = "the number of pixels that drawing the SVG processes";
        ImageError::check_limit(quantity, self.processed_pixels as u64, MAX_PROCESSED_PIXELS)
    }

    /// Returns the target for `count` new buffers of `width` by `height` pixels inside `parent`.
    fn add_buffers(&mut self, parent: Target, [width, height]: [f64; 2], count: f64) -> Result<Target, ImageError> {
        let pixel_count = width * height * count;
        let buffer_pixels = parent.buffer_pixels + pixel_count;
        let quantity = "the number of pixels in the SVG's patterns, filters, masks and images";
        ImageError::check_limit(quantity, buffer_pixels as u64, MAX_BUFFER_PIXELS)?;
        self.add_work(pixel_count)?;
        Ok(Target { width, height, buffer_pixels, ..parent })
    }

    fn add_children(&mut self, group: &Group, target: Target) -> Result<(), ImageError> {
        group.children().iter().try_for_each(|node| match node {
            Node::Group(group) => self.add_group(group, target),
            Node::Path(path) => self.add_path(path, target),
            Node::Image(image) => self.add_image(image, target),
            Node::Text(text) => self.add_group(text.flattened(), target),
        })
    }

    fn add_group(&mut self, group: &Group, parent: Target) -> Result<(), ImageError> {
        let mut target = Target { transform: parent.transform.pre_concat(group.transform()), ..parent };
        if group.should_isolate() {
            let Some(bounds) = group.layer_bounding_box() else { return Ok(()) };
            let max_size = match group.filters() {
                [] => [parent.width, parent.height],
                // A filter is applied before the rotation and skew, which enlarge the clip rectangle.
                _ if target.transform.has_skew() => [f64::INFINITY; 2],
                _ => self.max_filter_size,
            };
            target = self.add_buffers(target, target.measure_rect(bounds.to_rect(), max_size), 1.0)?;
            group.filters().iter().try_for_each(|filter| self.add_filter(filter, target))?;
            group.clip_path().map_or(Ok(()), |clip_path| self.add_clip_path(clip_path, target))?;
            group.mask().map_or(Ok(()), |mask| self.add_mask(mask, target))?;
        }
        self.add_children(group, target)
    }

    fn add_filter(&mut self, filter: &Filter, parent: Target) -> Result<(), ImageError> {
        let primitive_count = filter.nodes().len() as f64;
        let target = self.add_buffers(parent, [parent.width, parent.height], primitive_count + 1.0)?;
        self.add_work(target.area() * primitive_count * FILTER_WEIGHT)?;
        (**filter).as_ref().try_map_images(|root| self.add_children(root, target)).map(drop)
    }

    fn add_clip_path(&mut self, clip_path: &ClipPath, parent: Target) -> Result<(), ImageError> {
        let target = self.add_buffers(parent, [parent.width, parent.height], 1.0)?;
        let transform = target.transform.pre_concat(clip_path.transform());
        self.add_children(clip_path.root(), Target { transform, ..target })?;
        clip_path.clip_path().map_or(Ok(()), |next| self.add_clip_path(next, target))
    }

    fn add_mask(&mut self, mask: &Mask, parent: Target) -> Result<(), ImageError> {
        let target = self.add_buffers(parent, [parent.width, parent.height], 1.0)?;
        self.add_children(mask.root(), target)?;
        mask.mask().map_or(Ok(()), |next| self.add_mask(next, target))
    }

    fn add_path(&mut self, path: &Path, parent: Target) -> Result<(), ImageError> {
        let [width, height] = parent.measure_rect(path.data().bounds(), [parent.width, parent.height]);
        self.add_work(width * height * FILL_WEIGHT)?;
        self.add_work(estimate_edge_work(path, parent.transform, height))?;
        let paints = [path.fill().map(|fill| fill.paint()), path.stroke().map(|stroke| stroke.paint())];
        for paint in paints.into_iter().flatten().filter(|_| path.is_visible()) {
            if let Paint::Pattern(pattern) = paint {
                let (scale_x, scale_y) = parent.transform.pre_concat(pattern.transform()).get_scale();
                let size = [pattern.rect().width() * scale_x, pattern.rect().height() * scale_y];
                let target = self.add_buffers(parent, size.map(|side| f64::from(side).ceil().max(1.0)), 1.0)?;
                let transform = Transform::from_scale(scale_x, scale_y);
                self.add_children(pattern.root(), Target { transform, ..target })?;
            }
        }
        Ok(())
    }

    fn add_image(&mut self, image: &Image, parent: Target) -> Result<(), ImageError> {
        let ImageKind::SVG(tree) = image.kind() else {
            // One buffer for the decoder and one for the premultiplied copy.
            return self
                .add_buffers(parent, [image.size().width(), image.size().height()].map(f64::from), 2.0)
                .map(drop);
        };
        let target = self.add_buffers(parent, [parent.width, parent.height], 1.0)?;
        self.add_tree(tree, target)
    }

    fn add_tree(&mut self, tree: &Tree, target: Target) -> Result<(), ImageError> {
        let max_filter_size = [target.width, target.height].map(|side| side * FILTER_REGION_FACTOR);
        let outer_size = std::mem::replace(&mut self.max_filter_size, max_filter_size);
        self.add_children(tree.root(), target)?;
        self.max_filter_size = outer_size;
        Ok(())
    }
}

/// Fails if rendering `tree` at its natural size would exceed `MAX_BUFFER_PIXELS` or `MAX_PROCESSED_PIXELS`.
pub fn check_render_cost(tree: &Tree) -> Result<(), ImageError> {
    let (width, height) = (tree.size().width().into(), tree.size().height().into());
    let target = Target { transform: Transform::identity(), width, height, buffer_pixels: 0.0 };
    CostEstimator { max_filter_size: [0.0; 2], processed_pixels: 0.0 }.add_tree(tree, target)
}
