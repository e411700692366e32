//! Image formats, and detection of a sheet's tile grid.

use tilewright::{
    images::{self, Bitmap, Pixel, SheetGrid},
    model::{Color, FileRef, ImageSource, PixelPos, PixelRect, PixelSize},
};

use crate::common::*;

#[test]
fn every_format_is_detected_from_content() {
    let directory = tempfile::tempdir().expect("the temporary directory is created");
    // Black on the left and white on the right.
    let expected = Bitmap::from_fn(PixelSize::new(16, 8), |position| {
        if position.x < 8 { Color::BLACK } else { Color::WHITE }.into()
    });
    use image::ImageFormat::{Bmp, Gif, Jpeg, Png, Tiff, WebP};
    let encoded = [Bmp, Gif, Jpeg, Png, Tiff, WebP]
        .map(|format| images::encode(expected.clone(), format).expect("the image encodes"));
    let repeat_row = |row: &str, separator: &str| [row; 8].join(separator);
    let text_formats = [
        format!("P1\n16 8\n{}", repeat_row("1 1 1 1 1 1 1 1 0 0 0 0 0 0 0 0", "\n")),
        format!("P2\n16 8\n9\n{}", repeat_row("0 0 0 0 0 0 0 0 9 9 9 9 9 9 9 9", "\n")),
        format!("P3\n16 8\n9\n{}", repeat_row(&["0 0 0 ".repeat(8), "9 9 9 ".repeat(8)].concat(), "\n")),
        format!(
            "#define a_width 16\n#define a_height 8\nstatic unsigned char a_bits[] = {{\n{} }};\n",
            repeat_row("0xff, 0x00", ", ")
        ),
        format!(
            "/* XPM */\nstatic char *a[] = {{\n\"16 8 2 1\",\n\"b c #000000\",\n\"w c #FFFFFF\",\n{}\n}};\n",
            repeat_row("\"bbbbbbbbwwwwwwww\"", ",\n")
        ),
    ];
    for (index, file) in encoded.into_iter().chain(text_formats.map(String::into_bytes)).enumerate() {
        let path = directory.path().join("misnamed.png");
        std::fs::write(&path, file).expect("the write succeeds");
        let bitmap = images::decode(&ImageSource::File(FileRef::from_path(&path)), None)
            .unwrap_or_else(|error| panic!("format {index}: {error}"));
        let brightness = [2, 13].map(|x| bitmap.get(PixelPos::new(x, 4)).0[1] > 128);
        assert_eq!((bitmap.size(), brightness), (expected.size(), [false, true]), "format {index}");
    }
}

#[test]
fn oversized_image_is_rejected_from_header() {
    let error = images::probe_size(&ImageSource::Embedded(b"P5\n30000 30000\n255\n"[..].into()))
        .expect_err("the image exceeds the size limit");
    assert!(error.to_string().contains("30000 x 30000 pixels is past the limit"));
}

#[test]
fn sheet_grid_is_detected() {
    let sheet =
        images::decode(&ImageSource::File(FileRef::from_path(&project_path("assets/sample/overworld.png"))), None)
            .expect("the image decodes");
    for (scale, margin, spacing, color_key) in
        [(1, 0, 0, None), (2, 0, 0, None), (1, 0, 1, None), (1, 1, 2, None), (3, 2, 2, Some(Color::rgb(255, 0, 255)))]
    {
        let (tile_side, background) = (16 * scale, color_key.map_or(Pixel::TRANSPARENT, Pixel::from));
        let mut spaced_sheet = Bitmap::from_fn(
            PixelSize::new(16, 15) * (tile_side + spacing) + PixelSize::splat(2 * margin - spacing),
            |_| background,
        );
        for (x, y) in (0..240).map(|index| (index % 16, index / 16)) {
            let original_tile =
                sheet.crop(PixelRect::from_origin_and_size(PixelPos::new(x, y) * 16, PixelSize::splat(16)));
            let scaled_tile = Bitmap::from_fn(PixelSize::splat(tile_side), |position| {
                original_tile.get(position / scale).blend_over(background)
            });
            spaced_sheet
                .paste(&scaled_tile, PixelPos::new(x, y) * (tile_side + spacing) + euclid::vec2(margin, margin));
        }
        assert_eq!(
            images::detect_grid(&spaced_sheet),
            SheetGrid { tile_size: PixelSize::splat(tile_side), margin, spacing, color_key }
        );
    }
}
