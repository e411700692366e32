//! SVG images: their features and their limits.

use base64::{Engine, prelude::BASE64_STANDARD};

use crate::{common::*, *};

fn build_svg(body: &str) -> String {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="32" height="16">{body}</svg>"#)
}

/// Repeats `build_level(index, next_index)` for `level_count` levels.
fn build_chain(level_count: usize, build_level: impl Fn(usize, usize) -> String) -> String {
    (0..level_count).map(|index| build_level(index, index + 1)).collect()
}

#[track_caller]
fn assert_rejected(svg: &str, expected_message: &str) {
    let directory = copy_to_temp_dir("tests/cases/safety/svg");
    write_file(directory.path(), "sheet.svg", svg);
    let (image, warnings) = render_with_warnings(directory.path(), "m.tmx", &[]);
    let is_reported = ["sheet.svg", expected_message, "past the limit"].iter().all(|part| warnings.contains(part));
    assert!(is_reported, "expected {expected_message:?}; found {warnings:?}");
    assert_eq!(get_pixels(&image, [(4, 0)]), [PLACEHOLDER]);
}

#[test]
fn svg_draws_embedded_image_text_and_color_key() {
    let directory = copy_to_temp_dir("tests/cases/compatibility");
    let render = |name| render_map(directory.path(), name, &[]);
    assert_eq!(get_pixels(&render("svg-raster.svg.tmx"), [(4, 4), (12, 4)]), [[255, 0, 0, 255], [0, 255, 0, 255]]);
    assert!(render("svg-text.svg.tmx").pixels().filter(|pixel| pixel[3] > 64).count() > 20);
    assert!(render("svg-key.svg.tmx").pixels().all(|pixel| pixel.0 == TRANSPARENT));
}

#[test]
fn linked_image_is_relative_to_svg() {
    let directory = copy_to_temp_dir("tests/cases/reports");
    std::fs::create_dir(directory.path().join("art")).expect("the directory is created");
    write_file(directory.path(), "art/sheet.svg", build_svg(r#"<image href="../tiles.png" width="32" height="16"/>"#));
    write_file(directory.path(), "map.tmx", build_map(1, 1, &build_image_layer("art/sheet.svg")));
    assert_eq!(get_pixels(&render_map(directory.path(), "map.tmx", &[]), [(4, 4), (12, 4)]), [RED, GREEN]);
}

#[test]
fn svg_within_limits_draws_pattern_filter_and_mask() {
    let directory = copy_to_temp_dir("tests/cases/safety/svg");
    assert_eq!(
        get_pixels(&render_map(directory.path(), "m.tmx", &[]), [(9, 1), (14, 6)]),
        [[0, 0, 0, 255], TRANSPARENT]
    );
    let body = r##"<filter id="f" x="-1e5" y="-1e5" width="2e5" height="2e5" filterUnits="userSpaceOnUse">
        <feFlood flood-color="#00f"/></filter><mask id="m"><rect width="8" height="1e6" fill="#fff"/></mask>
        <rect width="1e6" height="1e6" filter="url(#f)" mask="url(#m)"/>"##;
    write_file(directory.path(), "sheet.svg", build_svg(body));
    assert_eq!(
        get_pixels(&render_map(directory.path(), "m.tmx", &[]), [(4, 4), (12, 4)]),
        [[0, 0, 255, 255], TRANSPARENT]
    );
}

#[test]
fn oversized_buffers_are_rejected() {
    const MESSAGE: &str = "patterns, filters, masks and images";
    let large_pattern = read_text(&project_path("tests/cases/safety/svg/large-pattern.svg"));
    assert_rejected(&large_pattern, MESSAGE);
    let pattern = r#"<pattern id="p" width="8" height="8" patternUnits="userSpaceOnUse" patternTransform="scale(1e5)">
        <rect width="4" height="4"/></pattern>"#;
    for body in [
        r#"<rect width="32" height="16" stroke="url(#p)"/>"#,
        r#"<text y="10" fill="url(#p)">M</text>"#,
        r#"<mask id="m"><rect width="9" height="9" fill="url(#p)"/></mask><rect width="9" height="9" mask="url(#m)"/>"#,
        r##"<defs><rect id="r" width="9" height="9" fill="url(#p)"/></defs><filter id="f"><feImage href="#r"/></filter>
            <rect width="9" height="9" filter="url(#f)"/>"##,
        r#"<filter id="f"><feOffset/></filter><rect width="1e6" height="1e6" filter="url(#f)" transform="skewX(89.99)"/>"#,
    ] {
        assert_rejected(&build_svg(&format!("{pattern}{body}")), MESSAGE);
    }
    // A GIF header for 60,000 x 60,000 pixels.
    for data in [&b"GIF89a\x60\xEA\x60\xEA\0\0\0;"[..], large_pattern.as_bytes()] {
        let href = format!("data:;base64,{}", BASE64_STANDARD.encode(data));
        assert_rejected(&build_svg(&format!(r#"<image width="8" height="8" href="{href}"/>"#)), MESSAGE);
    }
}

#[test]
fn exponential_references_are_rejected() {
    const MESSAGE: &str = "references expanded";
    let uses = build_chain(40, |index, next| {
        format!(r##"<g id="g{index}"><use href="#g{next}"/><use href="#g{next}"/></g>"##)
    });
    assert_rejected(&build_svg(&uses), MESSAGE);
    let masks = build_chain(30, |index, next| {
        format!(
            r#"<mask id="m{index}">{}</mask>"#,
            format!(r#"<rect width="9" height="9" mask="url(#m{next})"/>"#).repeat(3)
        )
    });
    assert_rejected(&build_svg(&format!(r#"{masks}<rect width="9" height="9" mask="url(#m0)"/>"#)), MESSAGE);
    let path = |index| format!(r#"<path class="c{index}" d="M0 0{}"/>"#, "h1v1".repeat(50));
    let markers = build_chain(8, |index, next| {
        format!(
            r#"<style>.c{index} {{ marker-mid: url(#k{index}) }}</style><marker id="k{index}">{}</marker>"#,
            path(next)
        )
    });
    assert_rejected(&build_svg(&(markers + &path(0))), MESSAGE);
    let entities =
        format!(r#"<!DOCTYPE svg [<!ENTITY a "{}"><!ENTITY b '{}'>]>"#, "x".repeat(100_000), "&a;".repeat(250));
    assert_rejected(&(entities + &build_svg(&format!("<desc>{}</desc>", "&b;".repeat(1000)))), MESSAGE);
}

#[test]
fn deep_nesting_is_rejected() {
    assert_rejected(&build_svg(&["<g>".repeat(100_000), "</g>".repeat(100_000)].concat()), "depth");
    let clip_paths = build_chain(50_000, |index, next| {
        format!(r#"<clipPath id="c{index}" clip-path="url(#c{next})"><rect width="9" height="9"/></clipPath>"#)
    });
    assert_rejected(&build_svg(&format!(r#"{clip_paths}<rect width="9" height="9" clip-path="url(#c0)"/>"#)), "depth");
}

#[test]
fn excessive_work_is_rejected() {
    let pattern = r#"<pattern id="p" width="8000" height="8000" patternUnits="userSpaceOnUse"><rect width="4" height="4"/></pattern>"#;
    let rects = r#"<rect width="9" height="9" fill="url(#p)"/>"#.repeat(1000);
    assert_rejected(&build_svg(&format!("{pattern}{rects}")), "processes");
    let points: String = (0..400_000).map(|index| format!("{},{} ", index * 37 % 16, index * 11 % 15)).collect();
    assert_rejected(&build_svg(&format!(r#"<polygon points="{points}"/>"#)), "processes");
    let dashes = r#"<path d="M0 0L32 16" stroke="red" stroke-width="400" stroke-dasharray="0.00002"/>"#;
    assert_rejected(&build_svg(dashes), "processes");
    let filter =
        format!(r#"<filter id="f"><feConvolveMatrix order="200" kernelMatrix="{}"/></filter>"#, "1 ".repeat(40_000));
    assert_rejected(&build_svg(&filter), "kernelMatrix");
    let filter = r#"<filter id="f"><feTurbulence numOctaves="2000000000"/></filter>"#;
    assert_rejected(&build_svg(&format!(r#"{filter}<rect width="9" height="9" filter="url(#f)"/>"#)), "numOctaves");
}
