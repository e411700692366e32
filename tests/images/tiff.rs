//! TIFF images of each color model, bit depth and layout.

use crate::{common::*, *};

/// `NAME-variant.tif` has the pixels of `NAME.png`.
#[test]
fn tiff_variants_match_their_png() {
    let directory = copy_to_temp_dir("tests/cases/tiff");
    let paths = list_files(directory.path());
    let names = paths.iter().filter_map(|path| path.file_name()?.to_str()).filter(|name| name.ends_with(".tif"));
    let names: Vec<_> = names.collect();
    assert_eq!(names.len(), 23);
    for name in names {
        write_file(directory.path(), "map.tmx", build_map(1, 1, &build_image_layer(name)));
        let actual = render_map(directory.path(), "map.tmx", &[]);
        let stem = name.split('-').next().expect("the name has a stem");
        let expected = image::open(directory.path().join(format!("{stem}.png"))).expect("the PNG decodes").into_rgba8();
        assert_eq!(actual.dimensions(), expected.dimensions(), "{name}");
        let max_difference = actual.iter().zip(expected.iter()).map(|(a, b)| a.abs_diff(*b)).max();
        assert!(max_difference <= Some(if name.contains("ycbcr") { 4 } else { 1 }), "{name}: {max_difference:?}");
    }
}

#[test]
fn palette_tiff_applies_color_key() {
    let image = render_map(copy_to_temp_dir("tests/cases/compatibility").path(), "palette.tif.tmx", &[]);
    assert_eq!(get_pixels(&image, [(4, 4), (12, 4), (20, 4)]), [TRANSPARENT, [0, 255, 0, 255], [0, 0, 255, 255]]);
}

#[test]
fn truncated_tiff_is_reported() {
    let directory = copy_to_temp_dir("tests/cases/tiff");
    write_file(directory.path(), "short.tif", &read_bytes(&directory.path().join("color-ycbcr.tif"))[..400]);
    write_file(directory.path(), "map.tmx", build_map(1, 1, &build_image_layer("short.tif")));
    let (_, warnings) = render_with_warnings(directory.path(), "map.tmx", &[]);
    assert!(warnings.contains("short.tif"), "{warnings}");
}
