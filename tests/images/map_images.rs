//! Maps used as images.

use crate::{common::*, *};

#[test]
fn tileset_image_may_be_map() {
    let image = render_map(copy_to_temp_dir("tests/cases/reports").path(), "metatile.tmx", &[]);
    assert_eq!(get_pixels(&image, [(4, 4), (12, 4), (20, 4), (28, 4)]), [BLUE, YELLOW, RED, GREEN]);
}

#[test]
fn collection_tile_and_image_layer_may_be_nested_maps() {
    let directory = copy_to_temp_dir("tests/cases/reports");
    assert_succeeds(directory.path(), &["convert", "metatile.tmx", "metatile.tmj"]);
    let collection = r#"<tileset firstgid="1" name="maps" tilewidth="32" tileheight="16" columns="0">
        <tile id="0"><image source="metatile.tmj" trans="f0dc28"/></tile></tileset>
        <objectgroup><object id="1" gid="1" x="0" y="32"/></objectgroup>"#;
    write_file(
        directory.path(),
        "map.tmx",
        build_map(32, 32, &format!("{collection}{}", build_image_layer("metatile-source.tmx"))),
    );
    let image = render_map(directory.path(), "map.tmx", &[]);
    assert_eq!(get_pixels(&image, [(4, 4), (4, 20), (12, 20), (20, 20)]), [RED, BLUE, TRANSPARENT, RED]);
}

#[test]
fn map_image_includes_background_color() {
    let directory = copy_to_temp_dir("tests/cases/reports");
    write_file(directory.path(), "sky.tmx", build_map(4, 2, "").replace("<map", r##"<map backgroundcolor="#2850dc""##));
    write_file(directory.path(), "map.tmx", build_map(1, 1, &build_image_layer("sky.tmx")));
    assert_eq!(render_map(directory.path(), "map.tmx", &[]), RgbaImage::from_pixel(4, 2, BLUE.into()));
}

#[test]
fn cycle_is_reported_and_other_layers_are_drawn() {
    let directory = copy_to_temp_dir("tests/cases/reports");
    write_file(directory.path(), "a.tmx", build_map(1, 1, &build_image_layer("b.tmx")));
    write_file(directory.path(), "b.tmx", build_map(1, 1, &["a.tmx", "tiles.png"].map(build_image_layer).concat()));
    let (image, warnings) = render_with_warnings(directory.path(), "a.tmx", &[]);
    assert!(warnings.contains("b.tmx") && warnings.contains("inside itself"), "{warnings}");
    assert_eq!(get_pixels(&image, [(4, 4)]), [RED]);
}

/// Each of `level_count` maps uses the next one 40 times, so every map must be rendered only once.
fn render_nested_maps(level_count: usize) -> (RgbaImage, String) {
    let directory = copy_to_temp_dir("tests/cases/reports");
    for level in 0..level_count {
        let source = if level + 1 == level_count { "tiles.png".into() } else { format!("{}.tmx", level + 1) };
        write_file(directory.path(), &format!("{level}.tmx"), build_map(1, 1, &build_image_layer(&source).repeat(40)));
    }
    render_with_warnings(directory.path(), "0.tmx", &[])
}

#[test]
fn nesting_depth_is_limited() {
    let (image, warnings) = render_nested_maps(9);
    assert_eq!((get_pixels(&image, [(4, 4)]), &*warnings), ([RED], ""));
    let (_, warnings) = render_nested_maps(10);
    assert!(warnings.contains("9.tmx") && warnings.contains("past the limit of 8"), "{warnings}");
}

#[test]
fn oversized_or_invalid_map_image_is_reported() {
    let directory = copy_to_temp_dir("tests/cases/reports");
    write_file(directory.path(), "map.tmx", build_map(1, 1, &build_image_layer("source.tmx")));
    for (source, expected) in [
        (build_map(16_000, 16_000, "").replace(r#"h="1""#, r#"h="4""#), "past the limit"),
        ("<map".into(), "not valid XML"),
    ] {
        write_file(directory.path(), "source.tmx", source);
        let (image, warnings) = render_with_warnings(directory.path(), "map.tmx", &[]);
        assert!(warnings.contains("source.tmx") && warnings.contains(expected), "{warnings}");
        assert_eq!(image.dimensions(), (1, 1));
    }
}
