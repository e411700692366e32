//! Flags of `render`. The expected values are those of `tmxrasterizer`.

use crate::{common::*, *};

#[test]
fn layer_flags_match_group_names() {
    let directory = copy_to_temp_dir("tests/cases/compatibility");
    let list_drawn_layers = |flags: &[&str]| {
        get_pixels(&render_map(directory.path(), "show-group.tmx", flags), [(4, 4), (12, 4)]).map(|pixel| pixel[3] > 0)
    };
    assert_eq!(list_drawn_layers(&["--show-layer", "house"]), [true, false]);
    assert_eq!(list_drawn_layers(&["--show-layer", "Walls"]), [true, false]);
    assert_eq!(list_drawn_layers(&["--hide-layer", "House", "--ignore-visibility"]), [false, true]);
    assert_eq!(list_drawn_layers(&["--show-layer", "House", "--hide-layer", "Walls"]), [false, false]);
    assert_eq!(list_drawn_layers(&["--show-layer", "House", "--show-layer", "Trees"]), [true, true]);
}

#[test]
fn tilesize_scales_each_axis() {
    let directory = copy_to_temp_dir("tests/cases/compatibility");
    let original = render_map(directory.path(), "tilesize-non-square.tmx", &[]);
    let expected = RgbaImage::from_fn(32, 16, |x, y| *original.get_pixel(x / 2, y / 4));
    assert_eq!(render_map(directory.path(), "tilesize-non-square.tmx", &["-t", "16"]), expected);
    let expected = RgbaImage::from_fn(2, 1, |x, _| *original.get_pixel(x * 8, 0));
    assert_eq!(render_map(directory.path(), "tilesize-non-square.tmx", &["-t", "1"]), expected);
}

#[test]
fn image_size_is_rounded_down() {
    let directory = copy_to_temp_dir("tests/cases/compatibility");
    let get_size = |flags: &[&str]| render_map(directory.path(), "show-group.tmx", flags).dimensions();
    assert_eq!(get_size(&["--scale", "0.99"]), (15, 7));
    assert_eq!(get_size(&["--size", "11"]), (11, 5));
    assert_eq!(get_size(&["--scale", "5", "--scale", "2"]), (32, 16));
}

#[test]
fn animation_advances_after_frame_duration() {
    let directory = copy_to_temp_dir("tests/cases/reports");
    let body = r#"<tileset firstgid="1" name="tiles" tilewidth="8" tileheight="8"><image source="tiles.png"/>
        <tile id="0"><animation><frame tileid="0" duration="100"/><frame tileid="1" duration="100"/></animation></tile>
        </tileset><objectgroup><object id="1" gid="1" y="8"/></objectgroup>"#;
    write_file(directory.path(), "map.tmx", build_map(8, 8, body));
    let get_color = |time| render_map(directory.path(), "map.tmx", &["--advance-animations", time]).get_pixel(4, 4).0;
    assert_eq!(["0", "100", "101", "200", "201"].map(get_color), [RED, RED, GREEN, GREEN, RED]);
}
