//! Formats registered at run time, used through the window.

use std::sync::Arc;

use tilewright::{
    formats::{Capabilities, Content, ContentKind, FileError, Format, ParsedFile, ReadContext, WriteJob, WriteOutput},
    model::{Grid, LayerKind, Map},
};

use crate::{common::*, driver::UiTestDriver, extension_points::Names};

/// Stores each object layer's name as a line, and reads it back.
struct LayerList;

impl Format for LayerList {
    fn id(&self) -> &str {
        "layer-list"
    }

    fn name(&self) -> &str {
        "Layer list"
    }

    fn extensions(&self, kind: ContentKind) -> Vec<&str> {
        if kind == ContentKind::Map { vec!["layers"] } else { vec![] }
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { can_reopen: true, ..Capabilities::default() }
    }

    fn can_read(&self, extension: &str, _bytes: &[u8]) -> bool {
        extension == "layers"
    }

    fn read(&self, bytes: Vec<u8>, _context: &ReadContext) -> Result<ParsedFile, FileError> {
        let mut map = Map::new(Grid::orthogonal((4, 4).into(), (16, 16).into()));
        for name in String::from_utf8_lossy(&bytes).lines() {
            let layer = map.create_layer(name.to_owned(), LayerKind::Objects(Default::default()));
            map.layers.push(Arc::new(layer));
        }
        Ok(ParsedFile::new(Content::Map(Arc::new(map)), ()))
    }

    fn write(&self, job: &WriteJob) -> Result<WriteOutput, FileError> {
        let lines = job.require_map()?.all_layers().map(|layer| format!("{}\n", layer.name));
        Ok(WriteOutput { bytes: lines.collect::<String>().into(), ..WriteOutput::default() })
    }
}

fn last_dialog_offers(driver: &UiTestDriver, extension: &str) -> bool {
    driver
        .last_file_dialog()
        .filters
        .iter()
        .any(|(_, extensions)| extensions.iter().any(|offered| offered == extension))
}

#[test]
fn registered_exporter_is_available_until_it_is_unregistered() {
    let directory = tempfile::tempdir().unwrap();
    let path = |name: &str| directory.path().join(name);
    let map = r#"<map orientation="orthogonal" width="1" height="1" tilewidth="8" tileheight="8">
        <objectgroup id="1" name="Doors"/></map>"#;
    std::fs::write(path("a.tmx"), map).unwrap();
    let mut driver = UiTestDriver::start_with_file(directory.path(), "a.tmx");
    driver.harness.state_mut().editor.formats.register(Arc::new(Names)).unwrap();

    driver.press_keys("Ctrl+Shift+S");
    assert!(!last_dialog_offers(&driver, "names"));
    driver.queue_dialog_path(&path("a.names"));
    driver.press_keys("Ctrl+Shift+E");
    assert!(last_dialog_offers(&driver, "names"));
    assert_eq!(read_text(&path("a.names")), "\"Doors\"\n");

    assert!(driver.harness.state_mut().editor.formats.unregister("names").is_some());
    driver.queue_dialog_path(&path("b.names"));
    driver.press_keys("Ctrl+Shift+E");
    assert!(!last_dialog_offers(&driver, "names"));
    assert!(driver.has_label("must end in one of") && !path("b.names").exists());
}

#[test]
fn registered_format_works_in_open_and_save_as() {
    let directory = tempfile::tempdir().unwrap();
    let path = |name: &str| directory.path().join(name);
    std::fs::write(path("a.layers"), "Doors\nKeys\n").unwrap();
    let mut driver = UiTestDriver::start(directory.path());
    driver.harness.state_mut().editor.formats.register(Arc::new(LayerList)).unwrap();

    driver.queue_dialog_path(&path("a.layers"));
    driver.press_keys("Ctrl+O");
    assert!(last_dialog_offers(&driver, "layers"));
    assert_eq!(driver.map().layers.len(), 2);

    driver.queue_dialog_path(&path("b.layers"));
    driver.press_keys("Ctrl+Shift+S");
    assert_eq!(read_text(&path("b.layers")), "Doors\nKeys\n");
    assert_eq!(driver.editor().document().unwrap().path, Some(path("b.layers")));
}
