//! Objects and layers so large that superlinear rendering would not finish.

use crate::{common::*, *};

const FILL_ALPHA: u8 = 50;

fn render_objects(side: u32, objects: &str) -> RgbaImage {
    let directory = copy_to_temp_dir("tests/cases/reports");
    let body = format!(r#"<tileset firstgid="1" source="tiles.tsx"/><objectgroup>{objects}</objectgroup>"#);
    write_file(directory.path(), "map.tmx", build_map(side, side, &body));
    render_map(directory.path(), "map.tmx", &[])
}

#[test]
fn self_intersecting_outline_renders_in_linear_time() {
    let points: String = (0..400_000).map(|index| format!("{},{} ", index * 37 % 16, index * 11 % 15)).collect();
    for shape in ["polygon", "polyline"] {
        let image =
            render_objects(32, &format!(r#"<object id="1"><{shape} points="{}"/></object>"#, points.trim_end()));
        assert_eq!(get_pixels(&image, [(8, 8), (24, 24)]), [[160, 160, 164, 255], TRANSPARENT], "{shape}");
    }
}

#[test]
fn subdivided_polygon_matches_simple_polygon() {
    let corners = [(10.0, 10.0), (190.0, 40.0), (20.0, 190.0), (100.0, -30.0), (230.0, 170.0), (10.0, 10.0)];
    let render_polygon = |step_count: u32| {
        let points = corners.array_windows().flat_map(|[(x0, y0), (x1, y1)]| {
            let fractions = (0..step_count).map(move |step| f64::from(step) / f64::from(step_count));
            fractions.map(move |fraction| format!("{},{}", x0 + (x1 - x0) * fraction, y0 + (y1 - y0) * fraction))
        });
        render_objects(
            200,
            &format!(r#"<object id="1"><polygon points="{}"/></object>"#, points.collect::<Vec<_>>().join(" ")),
        )
    };
    let (simple, subdivided) = (render_polygon(1), render_polygon(200));
    let max_difference = simple.pixels().zip(subdivided.pixels()).map(|(a, b)| a[3].abs_diff(b[3])).max();
    assert!(max_difference < Some(FILL_ALPHA), "{max_difference:?}");
    assert_eq!(subdivided.get_pixel(50, 35)[3], FILL_ALPHA);
}

#[test]
fn huge_objects_cover_the_image() {
    for side in [1e6, 1e12, 1e18] {
        let geometry = format!(r#"id="1" x="{0}" y="{0}" width="{side}" height="{side}""#, -side / 2.0);
        for shape in ["", "<ellipse/>", "<capsule/>"] {
            let image = render_objects(32, &format!("<object {geometry}>{shape}</object>"));
            assert!(image.pixels().all(|pixel| pixel[3] == FILL_ALPHA), "{side} {shape}");
        }
        let image = render_objects(
            32,
            &format!(
                r#"<object id="1" gid="2" x="{0}" y="{1}" width="{side}" height="{side}"/>"#,
                -side / 2.0,
                side / 2.0
            ),
        );
        assert!(image.pixels().all(|pixel| pixel.0 == GREEN), "{side}");
    }
}

#[test]
fn long_text_renders_like_its_visible_part() {
    let render_text = |attributes: &str, line_count: usize| {
        let text = "Wide text ".repeat(line_count);
        render_objects(
            512,
            &format!(r#"<object id="1" width="90" height="9"><text {attributes}>{text}</text></object>"#),
        )
    };
    for attributes in [r#"wrap="1" underline="1""#, r#"wrap="0""#, r#"pixelsize="1""#] {
        let expected = render_text(attributes, 320);
        assert!(expected.pixels().any(|pixel| pixel[3] > 0), "{attributes}");
        assert!(render_text(attributes, 100_000) == expected, "{attributes}");
    }
}

#[test]
fn repeated_image_layer_costs_output_pixels_only() {
    let directory = copy_to_temp_dir("tests/cases/reports");
    RgbaImage::from_pixel(1, 1, BLUE.into()).save(directory.path().join("dot.png")).expect("the image is written");
    let layer = build_image_layer("dot.png").replace("<imagelayer", r#"<imagelayer repeatx="1" repeaty="1""#);
    write_file(
        directory.path(),
        "map.tmx",
        build_map(16_384, 16_384, &layer).replace(r#"="1" tileheight="1""#, r#"="64" tileheight="64""#),
    );
    assert_eq!(render_map(directory.path(), "map.tmx", &["--size", "64"]), RgbaImage::from_pixel(64, 64, BLUE.into()));
}

#[test]
fn source_rectangle_far_past_its_image_is_a_placeholder() {
    let directory = copy_to_temp_dir("tests/cases/reports");
    let body = r#"<tileset firstgid="1" name="tiles" tilewidth="8" tileheight="8" columns="0">
        <tile id="0" x="0" y="0" width="32000" height="32000"><image source="tiles.png"/></tile></tileset>
        <objectgroup><object id="1" gid="1" y="8" width="8" height="8"/></objectgroup>"#;
    write_file(directory.path(), "map.tmx", build_map(8, 8, body));
    assert_eq!(get_pixels(&render_map(directory.path(), "map.tmx", &[]), [(4, 0)]), [PLACEHOLDER]);
}
