//! Entities, their tile render modes and their fields.

use serde_json::{Value as Json, json};
use tilewright::model::*;

use super::fixture::*;
use crate::support::*;

/// The entity's top left corner is at (16, 8), and its tile is the 8 x 8 square at (8, 0).
fn import_entity(
    definition: Json,
    (width, height): (i32, i32),
    (pivot_x, pivot_y): (f64, f64),
    overrides: Json,
) -> Import {
    let entity = json!({"defUid": 3, "width": width, "height": height, "__pivot": [pivot_x, pivot_y],
        "px": [16.0 + pivot_x * f64::from(width), 8.0 + pivot_y * f64::from(height)],
        "__tile": {"tilesetUid": 1, "x": 8, "y": 0, "w": 8, "h": 8}});
    let definitions = json!({"entities": [merge_json(json!({"identifier": "Chest", "uid": 3}), definition)]});
    let entities = json!({"entityInstances": [merge_json(entity, overrides)]});
    import_project(&create_single_layer_project(definitions, create_layer("Entities", entities)))
}

/// Asserts that the entity is one object with its bounds.
fn import_render_mode(mode: &str, size: (i32, i32), pivot: (f64, f64)) -> Import {
    let import =
        import_entity(json!({"tileRenderMode": mode, "nineSliceBorders": [1, 2, 3, 4]}), size, pivot, json!({}));
    let bounds = Placement::new(&import.map, import.first_object()).bounds().to_i32();
    assert_eq!((import.map.objects().count(), bounds.min.to_tuple(), bounds.size().to_tuple()), (1, (16, 8), size));
    import
}

#[test]
fn stretch_fills_the_bounds_from_the_tileset_image() {
    let import = import_render_mode("Stretch", (24, 16), (0.5, 1.0));
    import.assert_sources(&[((16, 8), Some((8, 0))), ((19, 10), Some((9, 1))), ((39, 23), Some((15, 7)))]);
    assert!(import.map.images().all(|image| image.file().unwrap().file_name() == "gradient.png"));
}

#[test]
fn fit_inside_aligns_to_the_pivot() {
    let import = import_render_mode("FitInside", (32, 16), (1.0, 0.0));
    import.assert_sources(&[((31, 8), None), ((32, 8), Some((8, 0))), ((47, 23), Some((15, 7)))]);
    let import = import_render_mode("FitInside", (4, 16), (0.0, 0.0));
    assert_eq!(Vec::from_iter(import.render_sources(&[(19, 11), (19, 12)]).iter().map(Option::is_some)), [true, false]);
}

#[test]
fn cover_crops_around_the_pivot() {
    import_render_mode("Cover", (16, 8), (0.0, 1.0))
        .assert_sources(&[((16, 8), Some((8, 4))), ((31, 15), Some((15, 7)))]);
    let fractional = import_render_mode("Cover", (32, 12), (0.5, 0.5));
    fractional.assert_sources(&[((16, 9), Some((8, 2))), ((16, 10), Some((8, 3))), ((16, 19), Some((8, 5)))]);
}

#[test]
fn repeat_starts_at_the_top_left_corner() {
    let import = import_render_mode("Repeat", (20, 10), (0.5, 1.0));
    import.assert_sources(&[
        ((16, 8), Some((8, 0))),
        ((25, 8), Some((9, 0))),
        ((35, 17), Some((11, 1))),
        ((36, 8), None),
    ]);
}

#[test]
fn full_size_cropped_is_unscaled() {
    let import = import_render_mode("FullSizeCropped", (4, 16), (0.5, 1.0));
    import.assert_sources(&[((16, 15), None), ((16, 16), Some((10, 0))), ((19, 23), Some((13, 7))), ((20, 23), None)]);
}

#[test]
fn nine_slice_keeps_borders_and_repeats_the_middle() {
    import_render_mode("NineSlice", (20, 12), (0.0, 0.0)).assert_sources(&[
        ((19, 8), Some((11, 0))),
        ((22, 13), Some((12, 1))),
        ((33, 16), Some((13, 4))),
        ((34, 17), Some((14, 5))),
        ((35, 19), Some((15, 7))),
    ]);
}

#[test]
fn full_size_uncropped_overhangs_and_keeps_the_size_as_properties() {
    let import = import_entity(json!({"tileRenderMode": "FullSizeUncropped"}), (4, 2), (0.5, 1.0), json!({}));
    import.assert_sources(&[((14, 2), Some((8, 0))), ((21, 9), Some((15, 7))), ((21, 10), None)]);
    let properties = format_properties(&import.first_object().properties);
    assert_eq!(properties, ["ldtk.height=2", "ldtk.pivotX=0.5", "ldtk.pivotY=1", "ldtk.width=4"]);
}

#[test]
fn opacity_and_shape_come_from_the_definition() {
    for definition in
        [json!({"tileOpacity": 0.25}), json!({"hollow": true}), json!({"renderMode": "Tile", "fillOpacity": 0.25})]
    {
        assert_eq!(import_entity(definition, (8, 8), (0.0, 0.0), json!({})).first_object().opacity(), 0.25);
    }
    let import = import_entity(
        json!({"renderMode": "Ellipse", "tags": ["a", "b"]}),
        (8, 8),
        (0.0, 0.0),
        json!({"__tile": null}),
    );
    assert_eq!(*import.first_object().shape(), Shape::Ellipse);
    assert_eq!(format_properties(&import.first_object().properties), ["ldtk.tags=a,b"]);
    assert_contains_all(&import.stderr, &["definitions of the entities \"Chest\""]);
}

#[test]
fn tile_without_an_image_file_is_reported() {
    let import = import_entity(json!({}), (8, 8), (0.0, 0.0), json!({"__tile": {"tilesetUid": 9, "w": 8, "h": 8}}));
    assert!(!import.first_object().is_tile());
    assert_contains_all(&import.stderr, &["imported as shapes: \"Chest\""]);
}

#[test]
fn every_field_type_becomes_a_typed_property() {
    let fields = [
        ("Int", json!(-3), ValueKind::Int, "-3", ""),
        ("Float", json!(2), ValueKind::Float, "2", ""),
        ("Bool", json!(true), ValueKind::Bool, "true", ""),
        ("String", json!("a\\nb"), ValueKind::String, "a\\nb", ""),
        ("Multilines", json!("a\nb"), ValueKind::String, "a\nb", ""),
        ("Color", json!("#102030"), ValueKind::Color, "#ff102030", ""),
        ("FilePath", json!("tiles.png"), ValueKind::File, "tiles.png", ""),
        ("ExternEnum.Item", json!("Key"), ValueKind::String, "Key", "Item"),
        ("EntityRef", json!({"entityIid": "self"}), ValueKind::Object, "1", ""),
        ("Array<EntityRef>", json!([{"entityIid": "other"}, null]), ValueKind::List, "", ""),
        ("Point", json!({"cx": 1, "cy": 2}), ValueKind::Class, "", "Point"),
        ("Tile", json!({"tilesetUid": 1, "x": 8, "y": 0, "w": 8, "h": 8}), ValueKind::Class, "", "Tile"),
    ];
    let instances =
        fields.each_ref().map(|(kind, value, ..)| json!({"__identifier": kind, "__type": kind, "__value": value}));
    let import = import_entity(json!({}), (8, 8), (0.0, 0.0), json!({"iid": "self", "fieldInstances": instances}));
    let properties = &import.first_object().properties;
    for (name, _, kind, text, custom_type) in fields {
        let TypedValue { value, custom_type: actual_type } = properties.get(name).unwrap();
        assert_eq!((value.kind(), &*value.text(import.cases.directory()), &**actual_type), (kind, text, custom_type));
    }
    let Some(Value::List(references)) = properties.value("Array<EntityRef>") else { panic!("expected a list") };
    assert!(matches!(&references[0].value, Value::Class(members) if format_properties(members) == ["entityIid=other"]));
    assert_eq!(references.len(), 2);
}
