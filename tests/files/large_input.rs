//! Inputs on which quadratic cost would not finish, and small inputs whose output would be too large.

use crate::support::*;

const ITEM_COUNT: usize = 100_000;

fn repeat_numbered(separator: &str, item: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..ITEM_COUNT).rev().map(item)).join(separator)
}

#[test]
fn many_properties_cost_linear_time() {
    let workspace = Workspace::new();
    let property = |index| format!(r#"<property name="p{index}" value="1"/>"#);
    let entries =
        repeat_numbered("", |index| format!(r#"<tile id="0"><properties>{}</properties></tile>"#, property(index)));
    workspace.write("entries.tsx", xml_tileset(&entries));
    assert_eq!(workspace.export("--export-tileset entries.tsx", "lua").matches("[\"p").count(), ITEM_COUNT);

    let properties = format!("<properties>{}</properties>", repeat_numbered("", property));
    workspace.write("a.tx", format!("<template><object>{}</object></template>", properties.replace("\"p", "\"pp")));
    workspace.write(
        "a.tmx",
        xml_map("", &format!(r#"<objectgroup><object template="a.tx">{properties}</object></objectgroup>"#)),
    );
    assert_eq!(workspace.export("--export-map a.tmx", "lua").matches("[\"p").count(), 2 * ITEM_COUNT);

    let [values, types] = ["1", "\"int\""].map(|value| repeat_numbered(",", |index| format!("\"p{index}\":{value}")));
    workspace.write("old.tmj", json_map(&format!(r#""properties":{{{values}}},"propertytypes":{{{types}}}"#)));
    assert_eq!(workspace.export("--export-map old.tmj", "tmx").matches("type=\"int\"").count(), ITEM_COUNT);
}

#[test]
fn many_errors_cost_linear_time() {
    let workspace = Workspace::new();
    workspace.write("warnings.tmx", xml_map("", &"<group mode=\"hue\"/>\n".repeat(ITEM_COUNT)));
    assert_eq!(workspace.run("convert warnings.tmx copy.tmx").matches("unknown mode").count(), 20);
    workspace.write("errors.tmx", xml_map("", &"<objectgroup draworder=\"x\"/>\n".repeat(ITEM_COUNT)));
    assert_contains(&workspace.run_with_status("convert errors.tmx out/a.tmx", 1), "line 2: ");
}

#[test]
fn many_object_layers_are_saved_in_linear_time() {
    let workspace = Workspace::new();
    let source = xml_map("", &"<objectgroup/>\n".repeat(ITEM_COUNT));
    workspace.write("a.tmx", &source);
    workspace.run("convert a.tmx b.tmx");
    assert!(workspace.read("b.tmx") == source);
}

#[test]
fn output_that_could_not_be_opened_is_rejected() {
    let workspace = Workspace::new();
    workspace.write("empty.tmx", xml_map("", &r#"<layer width="16384" height="16384"/>"#.repeat(2)));
    let chunks: String =
        (0..300).map(|x| format!(r#"<chunk x="{}" y="0" width="1" height="1">1</chunk>"#, x * 1024)).collect();
    let children = format!(
        r#"<editorsettings><chunksize width="1024" height="1024"/></editorsettings><layer><data encoding="csv">{chunks}</data></layer>"#
    );
    workspace.write("sparse.tmx", xml_map(r#"infinite="1""#, &children));
    for name in ["empty.tmx", "sparse.tmx"] {
        for target in ["out/a.tmj", "out/a.lua", "out/a.tmx --encoding xml"] {
            assert_contains(&workspace.run_with_status(&format!("convert {name} {target}"), 1), "is past the limit");
        }
        workspace.run(&format!("convert {name} copy-{name}"));
    }
}
