//! The dialog for the project's exit rules and solid tile settings.

use std::collections::BTreeSet;

use egui::{ComboBox, Frame, ScrollArea, Ui};
use lucide_icons::Icon;

use super::completion;
use crate::{
    editor::Editor,
    project::{ArrivalRule, CompletionIndex, LinkRule, ProjectSnapshot, SolidSettings},
    ui::{App, dialogs, inspector::value, keyboard_focus::FollowFocus, theme, widgets},
};

pub struct ProjectSettingsDialog {
    links: Vec<LinkRule>,
    solid: SolidSettings,
}

fn show_completing_field(
    ui: &mut Ui,
    label: &str,
    text: &mut String,
    list_candidates: impl FnOnce(&CompletionIndex) -> Vec<&str>,
) {
    widgets::show_form_row(ui, label, |ui| {
        let field = widgets::show_text_field(ui, text, false);
        completion::show_suggestions(ui, &field, text, list_candidates);
        field
    });
}

fn show_optional_completing_field(
    ui: &mut Ui,
    label: &str,
    value: &mut Option<String>,
    list_candidates: impl FnOnce(&CompletionIndex) -> Vec<&str>,
) {
    let mut text = value.take().unwrap_or_default();
    show_completing_field(ui, label, &mut text, list_candidates);
    *value = Some(text).filter(|text| !text.is_empty());
}

fn show_rule_fields(ui: &mut Ui, rule: &mut LinkRule) {
    let class = rule.class.clone();
    show_completing_field(ui, "Class of the exit", &mut rule.class, CompletionIndex::classes);
    show_completing_field(ui, "Map property", &mut rule.map, |vocabulary| vocabulary.property_names(&class));
    widgets::show_form_row(ui, "It arrives at", |ui| {
        let kinds = [
            ("An object", LinkRule::default().arrival),
            ("A cell", ArrivalRule::Cell { x: "x".into(), y: "y".into() }),
            ("Just the map", ArrivalRule::Anywhere),
        ];
        for (label, kind) in kinds {
            let is_chosen = std::mem::discriminant(&kind) == std::mem::discriminant(&rule.arrival);
            if ui.radio(is_chosen, label).clicked() && !is_chosen {
                rule.arrival = kind;
            }
        }
        ui.response()
    });
    match &mut rule.arrival {
        ArrivalRule::Anywhere => {}
        ArrivalRule::Object { property, class: spawn_class } => {
            show_completing_field(ui, "Name property", property, |vocabulary| vocabulary.property_names(&class));
            show_optional_completing_field(ui, "Class of the spawn", spawn_class, CompletionIndex::classes);
        }
        ArrivalRule::Cell { x, y } => {
            show_completing_field(ui, "Column property", x, |vocabulary| vocabulary.property_names(&class));
            show_completing_field(ui, "Row property", y, |vocabulary| vocabulary.property_names(&class));
        }
    }
}

impl ProjectSettingsDialog {
    pub fn new(editor: &Editor) -> Self {
        let settings = editor.projects.settings();
        Self { links: settings.links, solid: settings.solid }
    }

    fn show_link_fields(&mut self, ui: &mut Ui, snapshot: &ProjectSnapshot) {
        widgets::show_heading(ui, "What makes an exit");
        let is_new = |suggestion: &crate::project::LinkSuggestion| {
            self.links.iter().all(|rule| rule.class != suggestion.rule.class)
        };
        if snapshot.suggestions.iter().any(is_new) && super::problems::show_suggestions(ui, snapshot) {
            self.links = snapshot.project.merge_link_rules(&snapshot.suggestions);
        }
        let (rule_count, mut index) = (self.links.len(), 0);
        self.links.retain_mut(|rule| {
            index += 1;
            let frame =
                Frame::new().stroke((1.0, theme::colors(ui.visuals()).line)).corner_radius(5.0).inner_margin(6.0);
            let add_fields = |ui: &mut Ui| {
                show_rule_fields(ui, rule);
                rule_count == 1
                    || !value::show_right_to_left(ui, |ui| {
                        value::show_small_button(ui, Icon::Trash, "Remove This Kind of Exit").clicked()
                    })
            };
            ui.push_id(index, |ui| frame.show(ui, add_fields).inner).inner
        });
        if ui.button("Add Another Kind of Exit").clicked() {
            self.links.push(LinkRule { class: String::new(), ..LinkRule::default() });
        }
    }

    fn show_solid_fields(&mut self, ui: &mut Ui, snapshot: &ProjectSnapshot) {
        ui.strong("What blocks walking");
        let layers = &mut self.solid.layers;
        widgets::show_form_row(ui, "Everything on layers", |ui| {
            let selected_text = if layers.is_empty() { "None".into() } else { layers.join(", ") };
            let list =
                ComboBox::from_id_salt("layers").width(ui.available_width()).truncate().selected_text(selected_text);
            let add_checkboxes = |ui: &mut Ui| {
                let map_layers = snapshot
                    .project
                    .playable_maps()
                    .filter_map(|(_, summary)| summary.map())
                    .flat_map(|map| map.all_layers());
                let names: BTreeSet<&String> = map_layers.map(|layer| &layer.name).collect();
                for name in names.into_iter().cloned().chain(layers.clone()).collect::<BTreeSet<_>>() {
                    let mut is_solid = layers.contains(&name);
                    if ui.checkbox(&mut is_solid, &name).changed() {
                        layers.retain(|layer_name| *layer_name != name);
                        layers.extend(is_solid.then_some(name));
                    }
                }
            };
            list.close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside).show_ui(ui, add_checkboxes).response
        });
        show_optional_completing_field(ui, "Tiles with the property", &mut self.solid.property, |vocabulary| {
            vocabulary.property_names("")
        });
        widgets::show_form_row(ui, "Tiles' collision shapes", |ui| {
            ui.add(egui::Checkbox::without_text(&mut self.solid.shapes))
        });
    }
}

impl dialogs::Dialog for ProjectSettingsDialog {
    fn title(&self) -> String {
        "Exits and Walls".into()
    }

    fn width(&self) -> f32 {
        540.0
    }

    fn show(&mut self, ui: &mut Ui, app: &mut App) -> bool {
        let Some(snapshot) = app.editor.projects.snapshot().cloned() else { return true };
        ScrollArea::vertical()
            .max_height(super::compute_body_height(ui))
            .min_scrolled_height(super::compute_body_height(ui))
            .show_following_focus(ui, |ui| {
                self.show_solid_fields(ui, &snapshot);
                self.show_link_fields(ui, &snapshot);
            });
        let has_empty_field = self
            .links
            .iter_mut()
            .any(|rule| rule.class.is_empty() || rule.properties_mut().iter().any(|name| name.is_empty()));
        dialogs::show_accept_cancel_buttons(
            ui,
            "Save",
            has_empty_field.then_some("Each kind of exit needs a class and its properties' names."),
        )
        .run_if_accepted(|| {
            app.editor.configure_project("Change Exits and Walls", |config| {
                let settings = config.settings_mut();
                (settings.links, settings.solid) = (self.links.clone(), self.solid.clone());
            });
        })
    }
}
