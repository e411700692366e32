//! The background images of levels.

use serde_json::{Value as Json, json};

use super::fixture::*;
use crate::support::*;

fn create_background_level(overrides: Json) -> Json {
    create_level("Level", &[], merge_json(json!({"bgRelPath": "gradient.png"}), overrides))
}

fn import_background(overrides: Json) -> Import {
    import_project(&create_project(json!({}), &[create_background_level(overrides)]))
}

#[test]
fn stored_crop_scale_and_position_apply() {
    let geometry = json!({"topLeftPx": [4, 2], "scale": [4, 2], "cropRect": [8.5, 4, 8, 8]});
    let import = import_background(json!({"bgPos": "Cover", "__bgPos": geometry}));
    import.assert_sources(&[((3, 2), None), ((5, 2), Some((8, 4))), ((6, 4), Some((9, 5))), ((36, 2), None)]);
    assert_eq!(import.stderr, "");
    assert!(
        get_property_text(&find_layer(&import.map, "Background").properties, "ldtk.image")
            .unwrap()
            .ends_with("gradient.png")
    );
}

#[test]
fn every_mode_is_computed_from_the_pivot() {
    let modes = [
        ("Unscaled", [None, None, Some((31, 15))]),
        ("Contain", [None, Some((0, 0)), Some((31, 15))]),
        ("Cover", [Some((16, 0)), Some((16, 8)), Some((31, 15))]),
        ("CoverDirty", [Some((0, 0)), Some((0, 8)), Some((31, 15))]),
        ("Repeat", [Some((0, 0)), Some((0, 0)), Some((31, 15))]),
    ];
    for (mode, expected) in modes {
        let import = import_background(json!({"bgPos": mode, "bgPivotX": 1, "bgPivotY": 1, "pxHei": 64}));
        assert_eq!(import.render_sources(&[(0, 0), (0, 32), (63, 63)]), expected, "{mode}");
    }
}

#[test]
fn repetition_ends_at_the_level_bounds_in_a_world() {
    let geometry = json!({"topLeftPx": [4, 0], "scale": [1, 1], "cropRect": [0, 0, 32, 16]});
    let levels = [0, 56]
        .map(|x| create_background_level(json!({"bgPos": "Repeat", "__bgPos": geometry, "worldX": x, "pxWid": 40})));
    let import = import_project(&create_project(json!({}), &levels));
    import.assert_sources(&[
        ((0, 0), Some((28, 0))),
        ((39, 17), Some((3, 1))),
        ((40, 0), None),
        ((60, 0), Some((0, 0))),
    ]);
}

#[test]
fn background_too_large_to_generate_becomes_a_tile_object() {
    let import = import_background(json!({"bgPos": "Cover", "pxWid": 16_000, "pxHei": 16_000}));
    let tile = import.map.object_tile(import.first_object()).unwrap();
    assert_eq!(get_tile_rect(&tile.map_tileset.tileset, tile.id.0), Some([8, 0, 16, 16]));
    assert_eq!(import.first_object().size().to_tuple(), (16_000.0, 16_000.0));
}

#[test]
fn missing_unscaled_image_stays_an_image_layer() {
    let geometry = json!({"topLeftPx": [4, 2], "scale": [1, 1], "cropRect": [0, 0, 8, 8]});
    let import = import_background(json!({"bgRelPath": "missing.png", "__bgPos": geometry}));
    let background = find_layer(&import.map, "Background");
    assert_eq!((background.image().is_some(), background.offset.to_tuple()), (true, (4.0, 2.0)));
    assert_contains_all(&import.stderr, &["missing.png"]);
}
