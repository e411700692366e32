//! The dialog that edits a project's classes and enums. Each edit is written as soon as it is finished.

use egui::{Key, ScrollArea, Ui};
use lucide_icons::Icon;

use super::{rename::RenameDialog, type_forms};
use crate::{
    editor::Editor,
    project::{Class, Enum, RenameTarget, TypeId, Types},
    ui::{
        App,
        dialogs::{self, Dialog},
        inspector::value::{show_right_to_left, show_small_button},
        keyboard_focus::FollowFocus,
        widgets,
    },
};

const LIST_WIDTH: f32 = 210.0;

pub struct TypeEditorDialog {
    /// By id, because classes with different usages may share a name.
    selected: Option<TypeId>,
    /// The name of a type that was just added, and gets its id when it is written.
    added_name: Option<String>,
    /// True if the dialog was opened with no type selected.
    should_focus_name: bool,
    new_name: String,
    /// The uncommitted edit, while it is being typed or dragged.
    draft: Option<Types>,
    /// Shown in place of the list.
    renaming: Option<RenameDialog>,
    forms: type_forms::State,
}

impl TypeEditorDialog {
    pub fn new(selected: Option<TypeId>) -> Self {
        Self {
            should_focus_name: selected.is_none(),
            selected,
            added_name: None,
            new_name: String::new(),
            draft: None,
            renaming: None,
            forms: type_forms::State::default(),
        }
    }

    fn commit(&mut self, editor: &mut Editor) {
        self.draft
            .take()
            .into_iter()
            .for_each(|draft| editor.edit_types("Edit Classes and Enums", |types| *types = draft));
    }

    fn show_list(&mut self, ui: &mut Ui, types: &mut Types) {
        let field = ui.add(
            egui::TextEdit::singleline(&mut self.new_name)
                .hint_text("Name of a new type")
                .desired_width(f32::INFINITY)
                .margin(egui::vec2(5.0, 3.0)),
        );
        let field = field.accessible_name("Name of a new type");
        if !self.new_name.is_empty() {
            super::completion::show_suggestions(ui, &field, &mut self.new_name, |vocabulary| {
                vocabulary.classes().into_iter().filter(|name| types.class(name).is_none()).collect()
            });
        }
        let enter_pressed = ui.input(|input| input.key_pressed(Key::Enter));
        let name = self.new_name.trim().replace(char::is_control, "");
        ui.horizontal(|ui| {
            let (is_name_available, type_count) =
                (!name.is_empty() && types.names().all(|existing_name| existing_name != name), types.names().count());
            let mut add_button = |label| {
                ui.add_enabled(is_name_available, egui::Button::new(label))
                    .on_disabled_hover_text("Type a name that is not taken")
                    .clicked()
            };
            let is_submitted = is_name_available && field.lost_focus() && enter_pressed;
            types.classes.extend((add_button("Add Class") || is_submitted).then(|| Class::new(&name)));
            types.enums.extend(add_button("Add Enum").then(|| Enum::new(&name, [""; 0])));
            if types.names().count() > type_count {
                (self.added_name, self.new_name) = (Some(name), String::new());
            }
        });
        let classes = types.classes.iter().map(|class| (&class.name, class.id, Icon::Braces, "class"));
        let enums = types.enums.iter().map(|enumeration| (&enumeration.name, enumeration.id, Icon::List, "enum"));
        let mut entries: Vec<_> = classes.chain(enums).collect();
        entries.sort_by_cached_key(|(name, .., kind)| (*kind, name.to_lowercase()));
        if let Some((_, id, ..)) = entries.iter().find(|(name, ..)| Some(*name) == self.added_name.as_ref()) {
            self.selected = Some(*id);
            self.added_name.take_if(|_| *id != TypeId::default());
        } else if entries.iter().all(|(_, id, ..)| Some(*id) != self.selected) {
            self.selected = entries.first().map(|(_, id, ..)| *id);
        }
        super::show_rows(ui, "types", entries.len(), None, |ui, index| {
            let (name, id, icon, kind) = entries[index];
            if widgets::show_text_row(ui, ui.scope_id().with("row"), Some(icon), name, kind, Some(id) == self.selected)
                .clicked()
            {
                self.selected = Some(id);
            }
        });
    }

    /// Returns the item that the user asked to rename, if any.
    fn show_form(&mut self, ui: &mut Ui, editor: &mut Editor, types: &mut Types) -> Option<RenameTarget> {
        if types.is_empty() {
            widgets::show_empty_hint(
                ui,
                "A class gives objects a set of properties with defaults. An enum is a list of choices.\nType a name on the left to add one.",
            );
            return None;
        }
        let (id, mut rename_target) = (self.selected?, None);
        let name = types.find_name(id)?.to_owned();
        show_right_to_left(ui, |ui| {
            if show_small_button(ui, Icon::Trash, &format!("Delete {name}")).clicked() {
                types.classes.retain(|class| class.id != id);
                types.enums.retain(|enumeration| enumeration.id != id);
            }
            rename_target = show_small_button(ui, Icon::Pencil, &format!("Rename {name}"))
                .clicked()
                .then(|| RenameTarget::Type(name.clone()));
            widgets::add_full_width_left(ui, egui::Label::new(egui::RichText::new(&name).heading()).truncate());
        });
        let form = ScrollArea::vertical().id_salt(&name).auto_shrink(false).show_following_focus(ui, |ui| {
            ui.set_max_width(ui.available_width() - 10.0);
            ui.push_id(&name, |ui| self.forms.show(ui, editor, types, id)).inner
        });
        rename_target.or(form.inner)
    }
}

impl Dialog for TypeEditorDialog {
    fn title(&self) -> String {
        self.renaming.as_ref().map_or("Classes and Enums".into(), RenameDialog::title)
    }

    fn width(&self) -> f32 {
        860.0
    }

    fn consumes_escape(&self) -> bool {
        true
    }

    fn show(&mut self, ui: &mut Ui, app: &mut App) -> bool {
        let escape_pressed = self.forms.had_no_popup && ui.input(|input| input.key_pressed(Key::Escape));
        self.forms.had_no_popup = !egui::Popup::is_any_open(ui.ctx());
        if let Some(rename) = &mut self.renaming {
            if rename.show(ui, app) || escape_pressed {
                self.renaming = None;
                ui.ctx().request_repaint();
            }
            return false;
        }
        if self.should_focus_name {
            app.dialogs.focus_next_field(ui);
        }
        let (editor, height) = (&mut app.editor, super::compute_body_height(ui));
        let stored = editor.projects.types();
        let mut types = self.draft.take().unwrap_or_else(|| Types::clone(&stored));
        let rename_target = ui.horizontal_top(|ui| {
            super::show_fixed_pane(ui, LIST_WIDTH, height, |ui| self.show_list(ui, &mut types));
            ui.add_space(8.0);
            super::show_fixed_pane(ui, ui.available_width(), height, |ui| self.show_form(ui, editor, &mut types))
        });
        self.draft = Some(types).filter(|types| *types != *stored);
        let (is_closed, should_import) = dialogs::show_button_row(ui, |ui| {
            let clicks = (
                widgets::show_primary_button(ui, "Close").clicked(),
                dialogs::show_secondary_button(ui, "Import Object Types…").clicked(),
            );
            widgets::add_full_width_left(
                ui,
                egui::Label::new(egui::RichText::new("Changes are saved as you make them.").weak()),
            );
            clicks
        });
        let is_done = is_closed || should_import || escape_pressed;
        if is_done
            || rename_target.inner.is_some()
            || !(ui.ctx().text_edit_focused() || ui.input(|input| input.pointer.any_down()))
        {
            self.commit(editor);
        }
        self.renaming = rename_target.inner.map(|target| RenameDialog::new(editor, target).with_type_id(self.selected));
        if should_import {
            editor.run_command("project.import-types");
        }
        is_done
    }
}
