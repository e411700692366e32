//! What `list_unsupported_content` reports for XML and JSON sources.

use tilewright::formats::{Loader, SourceDocument};

use crate::{common::*, support::*};

fn list_unsupported(name: &str, source: &str) -> Vec<String> {
    let path = project_path("tests/cases/compatibility").join(name);
    SourceDocument::list_unsupported_content(
        &Loader::default().open_bytes(source.into(), &path).expect("the source opens").source_document,
    )
}

#[test]
fn reports_comments_elements_and_attributes_with_lines() {
    let source_document = open_document(&project_path("tests/cases/safety/conversion/unknown.tmx"));
    let expected =
        ["comment (line 3)", "element <lighting> in <map> (line 4)", r#"attribute "depth" of <layer> (line 6)"#];
    assert_eq!(SourceDocument::list_unsupported_content(&source_document), expected);
}

#[test]
fn xml_is_checked_at_every_depth() {
    let children = r#"<tileset firstgid="1" source="tiles.tsx" name="old"><tile id="0"/></tileset>
<group x="2" tintcolor="123456">stray<layer width="2" height="1"><data encoding="csv">1,<!-- a -->2</data></layer>
<objectgroup><object><ellipse/><point/><properties><property name="a" value="1"/>
<property name="a" type="list"><item type="int" value="1" unit="m"><range/></item></property>
</properties></object></objectgroup></group><?editor x?>"#;
    let expected = [
        "comment (lines 1, 3)",
        r#"attribute "name" of <tileset> (line 2)"#,
        "element <tile> in <tileset> (line 2)",
        r#"value "2" of attribute "x" of <group> (line 3)"#,
        r#"value "123456" of attribute "tintcolor" of <group> (line 3)"#,
        "text in <group> (line 3)",
        "element <ellipse> in <object>, which a later <point> overrides (line 4)",
        r#"property "a", which a later one overrides (line 4)"#,
        r#"attribute "unit" of <item> (line 5)"#,
        "element <range> in <item> (line 5)",
        "processing instruction (line 6)",
        "text after the root element (line 7)",
    ];
    assert_eq!(list_unsupported("a.tmx", &format!("<!-- licence -->{}</map>", xml_map("", children))), expected);
    assert_eq!(
        list_unsupported("a.tsx", &xml_tileset(r#"<tile id="0" mass="1"/>"#)),
        [r#"attribute "mass" of <tile> (line 1)"#]
    );
    assert_eq!(
        list_unsupported("a.tx", "<template><object/>\n<script/></template>"),
        ["element <script> in <template> (line 2)"]
    );
}

#[test]
fn json_is_checked_at_every_depth() {
    let members = r#""engine":{"z":1},"unset":null,
"tilesets":[{"firstgid":1,"name":"a","tiles":[{"id":0,"animation":[{"tileid":1,"duration":5,"sound":"x"}]}]}],
"layers":[{"type":"group","opacity":"half","layers":[{"type":"objectgroup","objects":[
{"polygon":[{"x":0,"y":0,"z":1}],"point":true},
{"properties":[{"name":"a","type":"vec2","value":{"x":1}},
{"name":"b","type":"class","value":{"z":[{"type":"int","value":1,"unit":"m"}]}}]}]}]},
{"type":"tilelayer","name":"Ground","width":2,"height":1,"startx":1,"data":[1,1]}]"#;
    let expected = [
        r#"key "engine" of map (line 2)"#,
        r#"key "sound" of frame (line 3)"#,
        r#"value "half" of key "opacity" of group (line 4)"#,
        r#"key "polygon" of object, which another shape overrides (line 5)"#,
        r#"key "z" of polygon point (line 5)"#,
        r#"value "{\"x\":1}" of a property of type "vec2" (line 6)"#,
        r#"key "unit" of item (line 7)"#,
        r#"tiles outside the 2 x 1 cells of layer "Ground""#,
    ];
    assert_eq!(list_unsupported("a.tmj", &json_map(members)), expected);
    assert_eq!(
        list_unsupported("a.tj", r#"{"type":"template","object":{"mass":1}}"#),
        [r#"key "mass" of object (line 1)"#]
    );
}

#[test]
fn repeated_parts_are_grouped() {
    let objects = "<object depth=\"1\"/>\n".repeat(200_000);
    let source = xml_map("", &format!("<objectgroup>{objects}</objectgroup>"));
    assert_eq!(
        list_unsupported("a.tmx", &source),
        [r#"attribute "depth" of <object> (lines 2, 3, 4, 5, 6 and 199995 more)"#]
    );
}

#[test]
fn writer_output_has_no_unsupported_content() {
    let directories = ["tests/cases/tmx", "assets/sample"].map(project_path);
    let opened_files = directories
        .iter()
        .flat_map(|directory| list_files(directory))
        .filter_map(|path| Loader::default().open(&path).ok());
    let mut checked_count = 0;
    for source_document in opened_files.map(|opened| opened.source_document) {
        for name in ["fresh.xml", "fresh.json"] {
            let text = String::from_utf8(serialize_content(
                &source_document.path.with_file_name(name),
                &source_document.content,
                None,
            ));
            assert_eq!(list_unsupported(name, &text.expect("UTF-8")), [""; 0], "{}", source_document.path.display());
            checked_count += 1;
        }
    }
    assert!(checked_count > 60, "only {checked_count} files were checked");
}
