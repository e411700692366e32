//! UI tests of projects.

mod custom_commands;
mod linking;
mod renaming;
mod resizing;
mod search;
mod types;
mod walking;
mod watching;
mod world;

use crate::{driver::UiTestDriver, fixture::GameFixture};

impl GameFixture {
    /// Opens the project, and then one of its maps.
    fn open_window(&self, map: &str) -> UiTestDriver {
        let mut driver = UiTestDriver::start_with_file(&self.path(""), "");
        driver.open(&self.path(map));
        driver.click("Properties");
        driver.wait_for_index();
        driver
    }
}

impl UiTestDriver {
    /// Waits until the index includes every edit so far.
    fn wait_for_index(&mut self) {
        self.wait_until_idle();
        self.editor().projects.wait_for_index();
        self.wait_until_idle();
    }

    fn select_object_at(&mut self, cell: (i32, i32)) {
        self.run_command("tool.select-objects");
        self.drag_cells(&[cell]);
        self.wait_for_index();
    }

    fn document_title(&self) -> String {
        self.editor().document().expect("a document is open").title()
    }

    fn selected_names(&self) -> Vec<String> {
        let selection = &self.editor().selection().expect("a document is open").objects;
        self.objects()
            .iter()
            .filter(|object| selection.contains(&object.key))
            .map(|object| object.name().to_owned())
            .collect()
    }

    fn has_unsaved_changes(&self) -> bool {
        self.editor().documents.iter().any(|document| document.is_unsaved())
    }

    fn click_context_menu_item(&mut self, label: &str, item: &str) {
        self.drag(egui::PointerButton::Secondary, &[self.find_rect(label).center()]);
        self.click(item);
    }
}
