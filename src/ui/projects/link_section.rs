//! The inspector section for exits and spawns.

use egui::{Button, Label, RichText, Ui};
use lucide_icons::Icon;

use super::format_file_name;
use crate::{
    editor::{Editor, InspectorTarget, projects::LinkableObject},
    project::{Arrival, Link, Project, ResolvedArrival, format_count},
    ui::{App, theme, widgets},
};

const MAX_INCOMING_LINKS: usize = 50;

fn show_command_button(ui: &mut Ui, editor: &mut Editor, id: &str, label: &str) {
    let Some(command) = editor.commands.find(id) else { return };
    let shortcut_text =
        command.chords(editor).first().map(|chord| format!("  ({})", chord.label())).unwrap_or_default();
    let button = Button::new((widgets::build_icon_text(command.icon.unwrap_or(Icon::Pencil)), label));
    if ui.add(button).accessible_name(label).on_hover_text(format!("{}{shortcut_text}", command.label)).clicked() {
        command.run(editor);
    }
}

pub fn show_link_buttons(ui: &mut Ui, editor: &mut Editor, selected: &LinkableObject) {
    ui.spacing_mut().item_spacing.x = 3.0;
    ui.spacing_mut().button_padding.x = 6.0;
    show_command_button(ui, editor, "link.choose", "Link…");
    if selected.exit.as_ref().is_some_and(|exit| !exit.is_unlinked()) {
        show_command_button(ui, editor, "link.follow", "Go");
        show_command_button(ui, editor, "link.way-back", "Way Back");
    }
}

fn format_destination(ui: &Ui, link: Option<&Link>) -> RichText {
    let Some(link) = link.filter(|link| !link.exit.is_unlinked()) else { return RichText::new("Nowhere yet").weak() };
    let map = link.map.as_deref().map_or("A missing map".into(), format_file_name);
    let text = match &link.exit.arrival {
        Arrival::Unspecified => map,
        Arrival::Named(name) => format!("{map}, at {name}"),
        Arrival::Cell(cell) => format!("{map}, at cell {}, {}", cell.x, cell.y),
    };
    match link.resolved_arrival {
        ResolvedArrival::Missing => RichText::new(format!("{text} (broken)")).color(theme::colors(ui.visuals()).danger),
        _ => RichText::new(text),
    }
}

fn show_incoming_links(ui: &mut Ui, editor: &mut Editor, project: &Project, selected: &LinkableObject, name: &str) {
    let links: Vec<&Link> = project.links.incoming_to_spawn(&selected.file, name).collect();
    widgets::show_heading(ui, "Exits that arrive here");
    if links.is_empty() {
        ui.weak("None yet.");
    }
    for (index, link) in links.iter().take(MAX_INCOMING_LINKS).enumerate() {
        let label = format!("From {}", format_file_name(&link.source));
        if widgets::show_text_row(
            ui,
            ui.scope_id().with(("arrival", index)),
            Some(Icon::DoorOpen),
            &label,
            &link.exit.label,
            false,
        )
        .clicked()
        {
            editor.reveal_location(link.location());
        }
    }
    if links.len() > MAX_INCOMING_LINKS {
        ui.weak(format!("And {} more.", links.len() - MAX_INCOMING_LINKS));
    }
    // A spawn that was just renamed has no incoming links, while the links to its old name are broken.
    let broken_links = project
        .links
        .incoming(&selected.file)
        .filter(|link| links.is_empty() && link.resolved_arrival == ResolvedArrival::Missing);
    let mut names: Vec<&String> = broken_links
        .filter_map(|link| if let Arrival::Named(old) = &link.exit.arrival { Some(old) } else { None })
        .collect();
    names.sort();
    for group in names.chunk_by(|a, b| a == b).take(3) {
        let text = format!(
            "No spawn is called {:?}, which is named by {}.",
            group[0],
            format_count(group.len() as u64, "exit")
        );
        ui.add(Label::new(RichText::new(text).color(ui.visuals().warn_fg_color)).wrap());
        if ui.button("Point Them Here").clicked() {
            editor.redirect_exits(selected.file.clone(), group[0].clone(), name.to_owned());
        }
    }
    show_command_button(ui, editor, "link.rename-spawn", "Rename Everywhere…");
}

pub fn show(ui: &mut Ui, app: &mut App) {
    let editor = &mut app.editor;
    let selected = editor
        .selected_linkable_object()
        .filter(|_| editor.selection().is_some_and(|selection| selection.inspector_target == InspectorTarget::Object));
    let Some((selected, snapshot)) = selected.zip(editor.projects.snapshot().cloned()) else { return };
    if selected.rule.is_some() {
        widgets::show_heading(ui, "Leads to");
        ui.add(
            Label::new(format_destination(ui, snapshot.project.links.find_by_exit(&selected.file, selected.location)))
                .wrap(),
        );
        ui.horizontal_wrapped(|ui| show_link_buttons(ui, editor, &selected));
    }
    if let Some(spawn) = selected.spawn.as_ref().filter(|spawn| !spawn.name.is_empty())
        && (spawn.is_declared || snapshot.project.links.incoming_to_spawn(&selected.file, &spawn.name).next().is_some())
    {
        show_incoming_links(ui, editor, &snapshot.project, &selected, &spawn.name);
    }
}
