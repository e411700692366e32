//! The dockable panels around the canvas, and persistence of their layout.

use std::ops::RangeInclusive;

use egui::{Context, Id, Margin, Rect, Stroke, Ui, WidgetText};
use egui_dock::{DockArea, DockState, Node, NodeIndex, Split, TabViewer};
use lucide_icons::Icon;
use serde::Deserialize;

use super::{App, banners, canvas, feature::FEATURES, keyboard_focus, menus, panels, start_page, tabs, theme, widgets};
use crate::editor::Settings;

const CANVAS: &str = "Canvas";
/// Width ranges of the default layout's side panels, in points: just wide enough for all labels.
const LEFT_WIDTH: RangeInclusive<f32> = 256.0..=320.0;
const RIGHT_WIDTH: RangeInclusive<f32> = 280.0..=420.0;
const SETTINGS_KEY: &str = "layout";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DockLocation {
    Left,
    UpperRight,
    LowerRight,
    Bottom,
}

pub struct Panel {
    /// Stable: stored layouts and `UiRequest::ShowPanel` refer to it, so it must not change when `title` does.
    pub id: &'static str,
    /// The text of the panel's tab.
    pub title: &'static str,
    pub location: DockLocation,
    /// Whether the default layout includes it. Other panels open from View > Panels.
    pub starts_open: bool,
    pub show: fn(&mut Ui, &mut App),
}

pub fn all_panels() -> impl Iterator<Item = &'static Panel> {
    panels::PANELS.iter().chain(FEATURES.iter().flat_map(|feature| feature.panels))
}

pub struct Dock {
    state: DockState<String>,
    pub is_hidden: bool,
    /// The panels drawn in the last frame, for F6.
    visible_panels: Vec<String>,
    focused_panel: Option<String>,
    should_take_focus: bool,
    is_stored: bool,
    /// False for the default layout until the window's width is known.
    is_fitted: bool,
}

fn build_default_layout() -> DockState<String> {
    let panel_ids = |location| {
        all_panels()
            .filter(|panel| panel.location == location && panel.starts_open)
            .map(|panel| panel.id.to_owned())
            .collect::<Vec<_>>()
    };
    let mut state = DockState::new(vec![CANVAS.to_owned()]);
    let tree = state.main_surface_mut();
    let [center, right] = tree.split_right(NodeIndex::root(), 0.775, panel_ids(DockLocation::UpperRight));
    tree.split_below(right, 0.36, panel_ids(DockLocation::LowerRight));
    tree.split_left(center, 0.26, panel_ids(DockLocation::Left));
    state
}

/// Sizes the side panels of the default layout for a window of `width` points.
fn fit_side_panels(state: &mut DockState<String>, width: f32) {
    let side_width = |fraction: f32, range: RangeInclusive<f32>| {
        (width * fraction).clamp(*range.start(), *range.end()).min(width * 0.3)
    };
    let (left, right) = (side_width(0.2, LEFT_WIDTH), side_width(0.225, RIGHT_WIDTH));
    let root = NodeIndex::root();
    for (index, fraction) in [(root, 1.0 - right / width), (root.left(), left / (width - right))] {
        if let Node::Horizontal(split) = &mut state.main_surface_mut()[index] {
            split.fraction = fraction;
        }
    }
}

impl Dock {
    pub fn new(settings: &Settings) -> Self {
        let stored = settings.other.get(SETTINGS_KEY).and_then(|value| DockState::<String>::deserialize(value).ok());
        let stored = stored.filter(|state| state.find_tab(&CANVAS.to_owned()).is_some());
        let (is_fitted, state) = (stored.is_some(), stored.unwrap_or_else(build_default_layout));
        Self {
            state,
            is_hidden: false,
            visible_panels: Vec::new(),
            focused_panel: None,
            should_take_focus: false,
            is_stored: false,
            is_fitted,
        }
    }

    /// Activates the panel `id`. A closed panel opens next to a panel with the same default location.
    pub fn reveal_panel(&mut self, id: &str) {
        let find_tab = |state: &DockState<String>, id: &str| state.find_tab_from(|tab| tab == id);
        if let Some(panel) = all_panels().find(|panel| panel.id == id && find_tab(&self.state, id).is_none()) {
            let sibling = all_panels()
                .filter(|other| other.location == panel.location)
                .find_map(|other| find_tab(&self.state, other.id));
            match (sibling.and_then(|path| self.state.leaf_mut(path.node_path()).ok()), panel.location) {
                (Some(leaf), _) => leaf.append_tab(id.into()),
                (None, location) => {
                    let (split, fraction) = match location {
                        DockLocation::Left => (Split::Left, 0.26),
                        DockLocation::Bottom => (Split::Below, 0.72),
                        DockLocation::UpperRight | DockLocation::LowerRight => (Split::Right, 0.72),
                    };
                    find_tab(&self.state, CANVAS)
                        .map(|canvas| self.state.split(canvas.node_path(), split, fraction, Node::leaf(id.into())));
                }
            }
        }
        find_tab(&self.state, id).map(|path| self.state.set_active_tab(path));
        (self.is_hidden, self.is_stored) = (false, false);
    }

    pub fn focus_next_panel(&mut self, ctx: &Context) {
        let on_canvas = ctx.memory(|memory| memory.focused()).is_none_or(|id| id == canvas::id());
        let current = self.visible_panels.iter().position(|id| !on_canvas && Some(id) == self.focused_panel.as_ref());
        self.focused_panel = self.visible_panels.get(current.map_or(0, |index| index + 1)).cloned();
        self.should_take_focus = self.focused_panel.is_some();
        ctx.memory_mut(|memory| memory.focused().into_iter().for_each(|id| memory.surrender_focus(id)));
    }

    /// Zeroes the rectangles first: they are infinite before the first layout pass, and JSON has no infinity.
    fn serialize_layout(&self) -> serde_json::Value {
        let mut state = self.state.clone();
        for (_, node) in state.iter_all_nodes_mut() {
            node.set_rect(Rect::ZERO);
            node.get_leaf_mut().into_iter().for_each(|leaf| leaf.viewport = Rect::ZERO);
        }
        serde_json::to_value(state).unwrap_or_default()
    }
}

/// The entries of View > Panels.
pub fn show_panels_menu(ui: &mut Ui, app: &mut App) {
    for panel in all_panels() {
        let tab_path = app.dock.state.find_tab_from(|tab| tab == panel.id);
        if menus::show_entry(ui, tab_path.map(|_| Icon::Check), panel.title).clicked() {
            match tab_path {
                Some(path) => drop(app.dock.state.remove_tab(path)),
                None => app.dock.reveal_panel(panel.id),
            }
        }
    }
}

/// The tabs, the banners and the current document.
fn show_central_area(ui: &mut Ui, app: &mut App) {
    let spacing = std::mem::take(&mut ui.spacing_mut().item_spacing.y);
    if !app.editor.documents.is_empty() {
        tabs::show_tab_bar(ui, &mut app.editor);
    }
    banners::show(ui, app);
    ui.spacing_mut().item_spacing.y = spacing;
    app.canvas.viewport = None;
    if FEATURES.iter().any(|feature| (feature.show_central)(ui, app)) {
        return;
    }
    match app.editor.document() {
        Some(document) if document.shows_sheet() => panels::show_tileset_page(ui, app),
        Some(_) => canvas::show(ui, app),
        None if app.editor.documents.is_empty() => start_page::show(ui, app),
        None => widgets::show_empty_hint(ui, "Opening…"),
    }
}

struct PanelViewer<'a>(&'a mut App);

impl TabViewer for PanelViewer<'_> {
    type Tab = String;

    fn id(&mut self, tab: &mut String) -> Id {
        Id::unique(("panel", &*tab))
    }

    fn title(&mut self, tab: &mut String) -> WidgetText {
        all_panels().find(|panel| panel.id == tab).map_or(tab.as_str(), |panel| panel.title).into()
    }

    fn ui(&mut self, ui: &mut Ui, tab: &mut String) {
        let (panel, dock) = (all_panels().find(|panel| panel.id == tab), &mut self.0.dock);
        // An editor that replaces the canvas has focusable controls, like a panel.
        if panel.is_some() || self.0.canvas.viewport.is_none() {
            dock.visible_panels.push(tab.clone());
        }
        if dock.focused_panel.as_ref() == Some(tab) && std::mem::take(&mut dock.should_take_focus) {
            keyboard_focus::focus_next_control(ui);
        }
        let Some(panel) = panel else { return show_central_area(ui, self.0) };
        egui::Frame::new().inner_margin(Margin::symmetric(8, 6)).show(ui, |ui| (panel.show)(ui, self.0));
    }

    fn is_closeable(&self, tab: &String) -> bool {
        tab != CANVAS
    }

    fn allowed_in_windows(&self, tab: &mut String) -> bool {
        tab != CANVAS
    }

    fn clear_background(&self, tab: &String) -> bool {
        tab != CANVAS
    }

    fn scroll_bars(&self, _tab: &String) -> [bool; 2] {
        [false, false]
    }
}

fn build_dock_style(ui: &Ui) -> egui_dock::Style {
    let (mut style, colors) = (egui_dock::Style::from_egui(ui.style()), theme::colors(ui.visuals()));
    (style.main_surface_border_stroke, style.dock_area_padding) = (Stroke::NONE, None);
    (style.separator.color_idle, style.separator.color_hovered, style.separator.color_dragged) =
        (colors.line, colors.accent, colors.accent);
    style.separator.extra = 120.0;
    // The canvas has its own document tabs, so disable the button that restores a hidden tab bar.
    (style.buttons.show_tab_bar_size, style.buttons.show_tab_bar_hover_expand) = (0.0, 0.0);
    let bar = &mut style.tab_bar;
    (bar.bg_fill, bar.height, bar.hline_color, bar.corner_radius) = (colors.bar, tabs::HEIGHT, colors.bar, 0.into());
    let body = &mut style.tab.tab_body;
    (body.inner_margin, body.stroke, body.corner_radius, body.bg_fill, body.hidden_tab_bar_drag_height) =
        (Margin::ZERO, Stroke::NONE, 0.into(), colors.panel, Some(0.0));
    let tab = &mut style.tab;
    let highlighted = [
        &mut tab.active,
        &mut tab.focused,
        &mut tab.hovered,
        &mut tab.active_with_kb_focus,
        &mut tab.focused_with_kb_focus,
        &mut tab.inactive_with_kb_focus,
    ];
    for (tab_style, fill, text) in highlighted
        .map(|tab_style| (tab_style, colors.panel, colors.strong))
        .into_iter()
        .chain([(&mut tab.inactive, colors.bar, colors.weak)])
    {
        (tab_style.bg_fill, tab_style.outline_color, tab_style.text_color, tab_style.corner_radius) =
            (fill, fill, text, 0.into());
    }
    style
}

pub fn show(ui: &mut Ui, app: &mut App) {
    if app.dock.is_hidden {
        return show_central_area(ui, app);
    }
    let mut state = std::mem::replace(&mut app.dock.state, DockState::new(Vec::new()));
    if ui.available_width() > 0.0 && !std::mem::replace(&mut app.dock.is_fitted, true) {
        fit_side_panels(&mut state, ui.available_width());
    }
    state.retain_tabs(|tab| tab == CANVAS || all_panels().any(|panel| panel.id == tab));
    state.iter_leaves_mut().for_each(|(_, leaf)| leaf.tab_bar_hidden = leaf.tabs == [CANVAS]);
    app.dock.visible_panels.clear();
    let area = DockArea::new(&mut state).style(build_dock_style(ui)).hidable_tab_bars(true).show_close_buttons(false);
    area.show_leaf_collapse_buttons(false).show_leaf_close_all_buttons(false).show_inside(ui, &mut PanelViewer(app));
    app.dock.state = state;
    if !std::mem::replace(&mut app.dock.is_stored, true) || ui.input(|input| input.pointer.any_released()) {
        app.editor.settings.other.insert(SETTINGS_KEY.into(), app.dock.serialize_layout());
    }
}

/// Adds accessibility labels to egui_dock's dividers, which have none.
pub struct DividerLabelPlugin;

impl egui::Plugin for DividerLabelPlugin {
    fn debug_name(&self) -> &'static str {
        "DividerLabelPlugin"
    }

    fn output_hook(&mut self, _ctx: &Context, output: &mut egui::FullOutput) {
        let nodes = output
            .platform_output
            .accesskit_update
            .iter_mut()
            .flat_map(|update| &mut update.nodes)
            .map(|(_, node)| node);
        nodes
            .filter(|node| node.role() == egui::Role::Splitter && node.label().is_none())
            .for_each(|node| node.set_label("Resize panels"));
    }
}
