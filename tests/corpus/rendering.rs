//! Compares `render --hide-shapes` with the images that Tiled 1.12 renders.

use crate::{check_all, common::*, shared_path};

/// These two use an SVG tileset, whose curves no other rasteriser antialiases exactly as Qt does. Only the edges of
/// their icons differ; every map with a bitmap tileset has a tolerance of 0.1%.
const SVG_TILESETS: [&str; 2] = ["automapping/inputnot/rules.tmx", "automapping/match-type/rules.tmx"];

#[test]
fn every_map_matches_tiled_rendering() {
    let reference_images: Vec<_> = list_files(&shared_path("rendered"))
        .into_iter()
        .filter(|path| path.extension().is_some_and(|extension| extension == "png"))
        .collect();
    assert!(reference_images.len() > 290);
    check_all(&reference_images, |reference| {
        let name =
            reference.strip_prefix(shared_path("rendered")).expect("the image is under rendered/").with_extension("");
        let directory = tempfile::tempdir().expect("the temporary directory is created");
        assert_succeeds(
            directory.path(),
            &["render", "--hide-shapes", &shared_path("corpus").join(&name).to_string_lossy(), "out.png"],
        );
        let [actual, expected] = [&directory.path().join("out.png"), reference]
            .map(|path| image::open(path).expect("the image decodes").into_rgba8());
        if actual.dimensions() != expected.dimensions() {
            return Err(format!("{}: {:?}, not {:?}", name.display(), actual.dimensions(), expected.dimensions()));
        }
        let differs = |(a, b): &(&[u8], &[u8])| {
            a != b && (a[3] > 0 || b[3] > 0) && a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 3)
        };
        let mismatch_count = actual.as_raw().chunks(4).zip(expected.as_raw().chunks(4)).filter(differs).count();
        let mismatch_ratio = mismatch_count as f64 / f64::from(actual.width() * actual.height());
        if mismatch_ratio > if SVG_TILESETS.iter().any(|map| name.ends_with(map)) { 0.04 } else { 0.001 } {
            Err(format!("{}: {:.3}% of the pixels differ", name.display(), mismatch_ratio * 100.0))
        } else {
            Ok(())
        }
    });
}
