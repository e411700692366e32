//! Image decoding and `tilewright render`, through the command line.

#[path = "../common/mod.rs"]
mod common;
mod large_objects;
mod map_images;
mod render_flags;
mod svg;
mod tiff;

use std::path::Path;

use image::RgbaImage;

type Rgba = [u8; 4];

/// The first four tiles of `tiles.tsx` in `tests/cases/reports`.
const RED: Rgba = [220, 40, 40, 255];
const GREEN: Rgba = [40, 180, 40, 255];
const BLUE: Rgba = [40, 80, 220, 255];
const YELLOW: Rgba = [240, 220, 40, 255];
const TRANSPARENT: Rgba = [0; 4];
/// The top edge of the placeholder for an unreadable image.
const PLACEHOLDER: Rgba = [255, 0, 0, 255];

fn write_file(directory: &Path, name: &str, contents: impl AsRef<[u8]>) {
    std::fs::write(directory.join(name), contents).expect("the file is written");
}

/// A map of `width` by `height` pixels with 1 x 1 cells.
fn build_map(width: u32, height: u32, body: &str) -> String {
    format!(
        r#"<map orientation="orthogonal" width="{width}" height="{height}" tilewidth="1" tileheight="1">{body}</map>"#
    )
}

fn build_image_layer(source: &str) -> String {
    format!(r#"<imagelayer name="image"><image source="{source}"/></imagelayer>"#)
}

/// Returns the image and the standard error of a successful `render`.
#[track_caller]
fn render_with_warnings(directory: &Path, map_name: &str, flags: &[&str]) -> (RgbaImage, String) {
    let output = common::run_tilewright(directory, &[&["render", map_name, "output.png"], flags].concat());
    assert!(output.status.success(), "{map_name}: {}: {}", output.status, common::stderr_text(&output));
    let output_path = directory.join("output.png");
    let image = image::open(&output_path).expect("the output is an image").into_rgba8();
    std::fs::remove_file(output_path).expect("the output is removed");
    (image, common::stderr_text(&output))
}

#[track_caller]
fn render_map(directory: &Path, map_name: &str, flags: &[&str]) -> RgbaImage {
    let (image, warnings) = render_with_warnings(directory, map_name, flags);
    assert_eq!(warnings, "", "{map_name}");
    image
}

fn get_pixels<const N: usize>(image: &RgbaImage, positions: [(u32, u32); N]) -> [Rgba; N] {
    positions.map(|(x, y)| image.get_pixel(x, y).0)
}
