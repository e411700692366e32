//! `convert` and `render` as scripts use them.

use tilewright::model::Encoding;

use crate::common::*;

#[test]
fn every_encoding_round_trips() {
    let directory = copy_to_temp_dir("assets/sample");
    let original =
        to_canonical_xml(&clone_map(&open_document(&directory.path().join("village.tmx"))), directory.path());
    for (encoding_name, encoding) in [
        ("base64", Encoding::Base64),
        ("GZIP", Encoding::Gzip),
        ("zlib", Encoding::Zlib),
        ("zstd", Encoding::Zstd),
        ("xml", Encoding::Xml),
    ] {
        assert_succeeds(directory.path(), &["convert", "village.tmx", "packed.tmx", "--encoding", encoding_name]);
        let map = clone_map(&open_document(&directory.path().join("packed.tmx")));
        assert_eq!((map.encoding(), to_canonical_xml(&map, directory.path())), (encoding, original.clone()));
        assert_succeeds(directory.path(), &["convert", "packed.tmx", "back.tmx", "--encoding", "csv"]);
        assert_eq!(read_text(&directory.path().join("back.tmx")), read_text(&directory.path().join("village.tmx")));
    }
}

#[test]
fn references_resolve_from_another_directory() {
    let directory = copy_to_temp_dir("tests/cases/tmx");
    std::fs::create_dir(directory.path().join("out")).expect("the directory is created");
    for (name, reference) in
        [("template-override", "../crate.tx"), ("property-types", "../tiles.png"), ("wrong-case-image", "../tiles.png")]
    {
        for extension in ["tmx", "tmj"] {
            let target = format!("out/{name}.{extension}");
            assert_succeeds(directory.path(), &["convert", &format!("{name}.tmx"), &target]);
            assert!(read_text(&directory.path().join(&target)).contains(reference), "{target}");
            assert_eq!(stderr_text(&run_tilewright(directory.path(), &["render", &target, "out.png"])), "");
        }
    }
}

#[test]
fn class_members_in_json_get_their_types_from_the_project() {
    let directory = copy_to_temp_dir("assets/sample");
    let map = r#"{"type":"map","orientation":"orthogonal","width":1,"height":1,"tilewidth":8,"tileheight":8,"layers":[],
"properties":[{"name":"next","type":"class","propertytype":"exit","value":{"map":"cellar.tmx"}}]}"#;
    std::fs::write(directory.path().join("a.tmj"), map).expect("the write succeeds");
    std::fs::create_dir(directory.path().join("out")).expect("the directory is created");
    for (target, member) in [("out/a.tmj", r#""map":"../cellar.tmx""#), ("a.tmx", r#"type="file" value="cellar.tmx""#)]
    {
        assert_succeeds(directory.path(), &["convert", "a.tmj", target]);
        assert!(
            read_text(&directory.path().join(target)).contains(member),
            "{}",
            read_text(&directory.path().join(target))
        );
    }
}

#[test]
fn embed_and_detach_produce_self_contained_map_with_same_rendering() {
    let directory = copy_to_temp_dir("tests/cases/tmx");
    assert_succeeds(directory.path(), &["render", "template-override.tmx", "before.png"]);
    assert_succeeds(
        directory.path(),
        &["convert", "template-override.tmx", "alone.tmj", "--embed-tilesets", "--detach-templates"],
    );
    ["crate.tx", "tiles.tsx"]
        .iter()
        .for_each(|name| std::fs::remove_file(directory.path().join(name)).expect("the file is removed"));
    assert_succeeds(directory.path(), &["convert", "alone.tmj", "after.png"]);
    assert_eq!(read_bytes(&directory.path().join("after.png")), read_bytes(&directory.path().join("before.png")));
    assert_eq!(json_at(&read_json(&directory.path().join("alone.tmj")), "layers.0.objects.0.properties.0.value"), 3);
}

#[test]
fn json_export_extracts_embedded_image() {
    let directory = copy_to_temp_dir("tests/cases/tmx");
    assert_succeeds(directory.path(), &["convert", "embedded-image.tmx", "out.tmj"]);
    assert_eq!(json_at(&read_json(&directory.path().join("out.tmj")), "tilesets.0.image"), "out-inline.png");
    assert_eq!(image::image_dimensions(directory.path().join("out-inline.png")).ok(), Some((24, 16)));
}

#[test]
fn render_accepts_tmxrasterizer_flags() {
    let directory = copy_to_temp_dir("assets/sample");
    let render = |flags: &[&str]| {
        assert_succeeds(directory.path(), &[&["render", "cellar.tmx", "out.png"], flags].concat());
        image::open(directory.path().join("out.png")).expect("the image decodes").into_rgba8()
    };
    assert_eq!(render(&["-s", "2"]).dimensions(), (704, 512));
    assert_eq!(render(&["--scale", "2", "--tilesize", "4"]).dimensions(), (88, 64));
    assert_eq!(render(&["--size", "176", "--no-smoothing", "-a"]).dimensions(), (176, 128));
    assert_eq!(render(&["--show-layer", "things"]), render(&["--hide-tile-layers"]));
    assert!(render(&["--hide-tile-layers", "--hide-object-layers"]).pixels().all(|pixel| pixel[3] == 0));
    assert_ne!(render(&["--advance-animations", "400"]), render(&[]));
    assert_ne!(render(&["--hide-shapes"]), render(&[]));
    assert_succeeds(
        directory.path(),
        &["render", "cellar.tmx", "frame.png", "--frames", "2", "--frame-duration", "400"],
    );
    assert_eq!(
        image::open(directory.path().join("frame1.png")).expect("the image decodes").into_rgba8(),
        render(&["--advance-animations", "400"])
    );
}

#[test]
fn usage_error_exits_with_2_and_rejected_input_with_1() {
    let directory = copy_to_temp_dir("assets/sample");
    let get_exit_code = |arguments: &[&str]| run_tilewright(directory.path(), arguments).status.code();
    assert_eq!(get_exit_code(&["convert", "village.tmx"]), Some(2));
    assert_eq!(get_exit_code(&["convert", "village.tmx", "a.tmx", "--encoding", "rar"]), Some(2));
    assert_eq!(get_exit_code(&["render", "village.tmx", "a.png", "--scale", "0"]), Some(2));
    assert_eq!(get_exit_code(&["convert", "nowhere.tmx", "a.tmx"]), Some(1));
    assert_eq!(get_exit_code(&["convert", "village.tmx", "a.docx"]), Some(1));
    assert_eq!(get_exit_code(&["render", "village.tmx", "a.png", "--scale", "9999"]), Some(1));
}

#[test]
fn missing_tile_placeholder_has_one_pixel_lines() {
    let directory = tempfile::tempdir().expect("the temporary directory is created");
    let map = "<map orientation='orthogonal' width='1' height='1' tilewidth='16' tileheight='16'>\
<tileset firstgid='1' source='gone.tsx'/><layer width='1' height='1'><data encoding='csv'>1</data></layer></map>";
    std::fs::write(directory.path().join("a.tmx"), map).expect("the write succeeds");
    assert_succeeds(directory.path(), &["render", "a.tmx", "a.png"]);
    let bitmap = image::open(directory.path().join("a.png")).expect("the image decodes").into_rgba8();
    let row: String = (0..16).map(|x| if bitmap[(x, 3)].0 == [255, 0, 0, 255] { '#' } else { '.' }).collect();
    assert_eq!((row.as_str(), bitmap[(0, 0)].0), ("#..#........#..#", [255, 0, 0, 223]));
}

#[test]
fn completions_include_commands_and_options() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let output = run_tilewright(&project_path(""), &["completions", shell]);
        let script = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && script.contains("convert") && script.contains("hide-shapes"), "{shell}");
    }
    assert_eq!(run_tilewright(&project_path(""), &["completions", "tcsh"]).status.code(), Some(2));
}

#[test]
fn json_round_trip_preserves_order_of_many_objects() {
    let directory = copy_to_temp_dir("tests/cases/tmx");
    let objects: String = (1..=5000).map(|id| format!("  <object id=\"{id}\" x=\"{id}\" y=\"2\"/>\n")).collect();
    let layer = format!(" <objectgroup id=\"1\" name=\"Crowd\">\n{objects} </objectgroup>\n");
    let map =
        format!(r#"<map orientation="orthogonal" width="1" height="1" tilewidth="8" tileheight="8">{layer}</map>"#);
    std::fs::write(directory.path().join("crowd.tmx"), map).expect("the write succeeds");
    assert_succeeds(directory.path(), &["convert", "crowd.tmx", "crowd.tmj"]);
    assert_succeeds(directory.path(), &["convert", "crowd.tmj", "again.tmx"]);
    assert!(read_text(&directory.path().join("again.tmx")).ends_with(&format!("{layer}</map>\n")));
}

#[test]
fn json_reader_skips_non_layer_items() {
    let directory = copy_to_temp_dir("tests/cases/tmx");
    let layer = r#"{"type": "objectgroup", "name": "Kept"}"#;
    for (layers, layer_count) in [("{}".into(), 0), (format!("[{{}}, {layer}]"), 1), (format!("[null, {layer}, 7]"), 1)]
    {
        let map = format!(
            r#"{{"orientation": "orthogonal", "width": 1, "height": 1, "tilewidth": 8, "tileheight": 8, "layers": {layers}}}"#
        );
        std::fs::write(directory.path().join("odd.tmj"), map).expect("the write succeeds");
        assert_eq!(clone_map(&open_document(&directory.path().join("odd.tmj"))).layers.len(), layer_count, "{layers}");
    }
}
