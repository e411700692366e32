//! Builds LDtk projects, and converts and renders them with the binary.

use serde_json::{Value as Json, json};
use tilewright::{model::*, render::compute_export_bounds};

use crate::{common::*, support::*};

const GRADIENT_SIZE: (u32, u32) = (32, 16);

/// A position in `gradient.png`, or `None` for a transparent pixel.
pub type SourcePixel = Option<(u8, u8)>;

/// Replaces or adds the members of `overrides`, and removes those that are null.
pub fn merge_json(mut object: Json, overrides: Json) -> Json {
    let members = object.as_object_mut().expect("an object");
    for (name, value) in overrides.as_object().expect("an object") {
        if value.is_null() {
            members.remove(name);
        } else {
            members.insert(name.clone(), value.clone());
        }
    }
    object
}

pub fn create_layer(kind: &str, overrides: Json) -> Json {
    let layer =
        json!({"__identifier": "Layer", "__type": kind, "__gridSize": 8, "layerDefUid": 2, "__tilesetDefUid": 1});
    merge_json(layer, overrides)
}

pub fn create_level(name: &str, layers: &[Json], overrides: Json) -> Json {
    let level =
        json!({"identifier": name, "worldX": 0, "worldY": 0, "pxWid": 64, "pxHei": 32, "layerInstances": layers});
    merge_json(level, overrides)
}

pub fn create_tileset(overrides: Json) -> Json {
    let (width, height) = GRADIENT_SIZE;
    let image = json!({"identifier": "Tiles", "uid": 1, "relPath": "gradient.png", "pxWid": width, "pxHei": height});
    merge_json(merge_json(image, json!({"tileGridSize": 8})), overrides)
}

pub fn create_project(definitions: Json, levels: &[Json]) -> Json {
    let definitions = merge_json(json!({"tilesets": [create_tileset(json!({}))]}), definitions);
    json!({"jsonVersion": "1.5.3", "defaultGridSize": 8, "worldLayout": "Free", "defs": definitions, "levels": levels})
}

pub fn create_single_layer_project(definitions: Json, layer: Json) -> Json {
    create_project(definitions, &[create_level("Level", &[layer], json!({}))])
}

/// Writes `project.ldtk`, and `gradient.png`, in which a pixel's color encodes its position.
pub fn write_project(project: &Json) -> Cases {
    let (cases, (width, height)) = (Cases::new(), GRADIENT_SIZE);
    let gradient = image::RgbaImage::from_fn(width, height, |x, y| image::Rgba([x as u8, y as u8, 0, 255]));
    gradient.save(cases.path("gradient.png")).expect("the image is written");
    cases.write("project.ldtk", format!("{project:#}"));
    cases
}

/// A project after `tilewright convert`.
pub struct Import {
    pub cases: Cases,
    pub map: Map,
    pub stderr: String,
}

pub fn import_project(project: &Json) -> Import {
    convert_file(write_project(project), &["project.ldtk"])
}

pub fn convert_file(cases: Cases, arguments: &[&str]) -> Import {
    let output = run_tilewright(cases.directory(), &[&["convert"], arguments, &["map.tmx"]].concat());
    assert!(output.status.success(), "{}", stderr_text(&output));
    Import { map: cases.load_map("map.tmx"), cases, stderr: stderr_text(&output) }
}

/// The error message of `tilewright convert`.
pub fn expect_rejection(project: &Json) -> String {
    let output = run_tilewright(write_project(project).directory(), &["convert", "project.ldtk", "map.tmx"]);
    assert_eq!(output.status.code(), Some(1), "{}", stderr_text(&output));
    stderr_text(&output)
}

impl Import {
    pub fn first_object(&self) -> &Object {
        self.map.objects().next().expect("an object").1
    }

    /// For each map position, the position in `gradient.png` that is drawn there.
    pub fn render_sources(&self, positions: &[(i32, i32)]) -> Vec<SourcePixel> {
        assert_succeeds(self.cases.directory(), &["render", "map.tmx", "map.png", "--hide-shapes"]);
        let image = image::open(self.cases.path("map.png")).expect("the image is readable").into_rgba8();
        let origin = compute_export_bounds(&self.map).min.to_i32();
        let get_source = |(x, y): &(i32, i32)| {
            let [red, green, _, alpha] = image.get_pixel((x - origin.x) as u32, (y - origin.y) as u32).0;
            (alpha > 0).then_some((red, green))
        };
        positions.iter().map(get_source).collect()
    }

    #[track_caller]
    pub fn assert_sources(&self, expected: &[((i32, i32), SourcePixel)]) {
        let positions: Vec<_> = expected.iter().map(|(position, _)| *position).collect();
        assert_eq!(Vec::from_iter(positions.iter().copied().zip(self.render_sources(&positions))), expected);
    }
}
