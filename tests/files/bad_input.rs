//! Malformed files and files that exceed the limits produce an error with the file and line, never a panic.

use tilewright::formats::Loader;

use crate::common::*;

fn build_xml_map(children: &str) -> String {
    format!(
        "<map orientation=\"orthogonal\" width=\"2\" height=\"2\" tilewidth=\"8\" tileheight=\"8\">\n{children}\n</map>"
    )
}

fn build_json_map(layers: &str) -> String {
    format!("{{\"type\":\"map\",\"orientation\":\"orthogonal\",\"layers\":[{layers}]}}")
}

fn build_layer(size: &str, data: &str) -> String {
    format!("<layer name=\"Cave\" width=\"{size}\" height=\"{size}\">\n{data}</layer>")
}

#[test]
fn errors_report_file_and_line() {
    let compressed_zeros = {
        let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
        std::io::Write::write_all(&mut encoder, &vec![0; 1 << 22]).expect("compression succeeds");
        base64::Engine::encode(&base64::prelude::BASE64_STANDARD, encoder.finish().expect("compression succeeds"))
    };
    let cases = [
        (
            build_xml_map(&build_layer("2", "<data encoding=\"csv\">\n1,2,\n3,x</data>")),
            "line 5: layer \"Cave\" has \"x\" where a tile number should be",
        ),
        (
            build_xml_map(&build_layer("2", "<data encoding=\"csv\">1,2,3</data>")),
            "line 3: layer \"Cave\" has 3 cells, but its size needs 4",
        ),
        (build_xml_map(&build_layer("2", "<data encoding=\"base64\">!!</data>")), "line 3: layer \"Cave\" has damaged base64"),
        (
            build_xml_map(&build_layer("1024", &format!("<data encoding=\"base64\" compression=\"zlib\">{compressed_zeros}!</data>"))),
            "line 3: layer \"Cave\" has damaged base64",
        ),
        (
            build_xml_map(&build_layer("2", "<data encoding=\"base64\" compression=\"lzma\">AA</data>")),
            "unknown compression \"lzma\"",
        ),
        (
            build_xml_map(&build_layer("2", &format!("<data encoding=\"base64\" compression=\"zlib\">{compressed_zeros}</data>"))),
            "has more cells than the 4",
        ),
        (build_xml_map(&build_layer("70000", "")), "line 2: the width of layer \"Cave\", 70000, is past the limit of 65536"),
        (build_xml_map(&build_layer("20000", "")), "with 400000000 cells, is past the limit"),
        (build_xml_map(&build_layer("16384", "").repeat(5)), "the number of cells in all layers is past the limit"),
        (build_xml_map(&build_layer("-1", "")), "is negative"),
        (build_xml_map(&"<group>".repeat(5000)), "the nesting of elements is past the limit of 100"),
        (build_xml_map("<objectgroup name=\"a &b; c\"/>"), "line 2: not valid XML"),
        (build_xml_map("<group></layer>"), "line 2: not valid XML"),
        (build_xml_map("").replace("orthogonal", "round"), "line 1: the map's orientation is \"round\""),
        (build_xml_map("<objectgroup name=\"Things\" draworder=\"random\"/>"), "line 2: objectgroup \"Things\" has the unknown draworder \"random\""),
        (
            "<tileset><wangsets><wangset name=\"Paths\">\n<wangtile tileid=\"0\" wangid=\"1,2\"/></wangset></wangsets></tileset>".into(),
            "line 2: wangset \"Paths\" has the invalid wangid \"1,2\"",
        ),
        (
            build_xml_map(&build_layer("65536", "<data encoding=\"base64\">AAAA<chunk width=\"1\" height=\"1\"/></data>")),
            "with 4294967297 cells, is past the limit",
        ),
        (read_text(&project_path("tests/cases/safety/conversion/layer-type.tmj")), "line 1: layer \"Ground\" has the unknown type \"TileLayer\""),
        (build_json_map("{\"type\":\"group\",\"layers\":[\n{\"name\":\"Fog\",\"type\":\"fog\"}]}"), "line 2: layer \"Fog\" has the unknown type \"fog\""),
        (build_json_map("{\"name\":\"Fog\"}"), "layer \"Fog\" has no type"),
        ("<svg/>".into(), "not a map, tileset or template"),
        (String::new(), "the file is empty"),
        ("{\"type\":\"map\",\n\"layers\":[}".into(), "line 2: not valid JSON"),
        (
            format!(
                "{{\"type\":\"map\",\"layers\":{}{}}}",
                "[{\"type\":\"group\",\"layers\":".repeat(500),
                "[]".to_owned() + &"}]".repeat(500)
            ),
            "the nesting of values is past the limit",
        ),
    ];
    let directory = tempfile::tempdir().expect("the temporary directory is created");
    for (source, expected) in cases {
        std::fs::write(directory.path().join("bad.tmx"), &source).expect("the write succeeds");
        let output = run_tilewright(directory.path(), &["convert", "bad.tmx", "out.tmx"]);
        assert_eq!(output.status.code(), Some(1), "{expected}");
        assert!(
            stderr_text(&output).contains("bad.tmx, line ") && stderr_text(&output).contains(expected),
            "{expected}: {}",
            stderr_text(&output)
        );
        assert!(!directory.path().join("out.tmx").exists());
    }
}

#[test]
fn file_truncated_at_any_length_is_rejected() {
    for name in ["compressions.tmx", "property-types.tmx"] {
        let path = project_path("tests/cases/tmx").join(name);
        let source = read_text(&path);
        for length in 0..source.trim_end().len() {
            assert!(
                Loader::default().open_bytes(source.as_bytes()[..length].to_vec(), &path).is_err(),
                "{name} cut at {length}"
            );
        }
    }
}

#[test]
fn circular_references_open_with_warning() {
    let directory = tempfile::tempdir().expect("the temporary directory is created");
    let files = [
        ("a.tmx", build_xml_map("<objectgroup><object template=\"b.tx\"/></objectgroup>")),
        ("b.tx", "<template><tileset firstgid=\"1\" source=\"c.tsx\"/><object gid=\"1\"/></template>".into()),
        (
            "c.tsx",
            "<tileset><tile id=\"0\"><objectgroup><object template=\"b.tx\"/></objectgroup></tile></tileset>".into(),
        ),
    ];
    files
        .iter()
        .for_each(|(name, source)| std::fs::write(directory.path().join(name), source).expect("the write succeeds"));
    let output = run_tilewright(directory.path(), &["convert", "a.tmx", "out.tmx"]);
    assert!(output.status.success() && stderr_text(&output).contains("warning:"), "{}", stderr_text(&output));
}

#[test]
fn reads_doctype_entities_and_comments_in_csv() {
    let source = format!(
        "<!DOCTYPE map [<!ENTITY who \"Ann\">]>{}",
        build_xml_map(&build_layer("2", "<data encoding='CSV'>1,<!-- 9, -->2,<![CDATA[3]]>,4</data>"))
            .replace("Cave", "&who;")
    );
    let map = clone_map(
        &Loader::default().open_bytes(source.into(), "/a.tmx".as_ref()).expect("the map opens").source_document,
    );
    let cells = map.layers[0].tiles().expect("tiles").cells.read_rect(map.cell_bounds());
    assert_eq!(
        (map.layers[0].name.as_str(), cells.iter().map(|cell| cell.0).collect::<Vec<_>>()),
        ("Ann", vec![1, 2, 3, 4])
    );
}
