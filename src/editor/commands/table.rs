//! The commands, in menu order. Longer handlers are in the sibling modules, by subject.

use std::sync::LazyLock;

use lucide_icons::Icon;

use super::{
    command::{
        Command,
        Menu::{Edit, File, Help, Layer, Map, Object, Tileset, Tools, View},
    },
    layers::{self, is_editing_map},
    maps, objects, selection, tilesets, views,
};
use crate::{
    edit::{objects::ZOrderChange, selection::SelectionTransform},
    editor::{
        Editor, FormKind, InspectorTarget, Snap, Theme, UiRequest,
        tools::{self, PointEdit, ToolInput},
    },
    model::{Flips, ImageLayer, LayerKind, ObjectLayer},
};

fn with_current_document(editor: &mut Editor, run: fn(&mut Editor, crate::editor::DocumentId)) {
    editor.documents.active_id().into_iter().for_each(|id| run(editor, id));
}

fn has_file(editor: &Editor) -> bool {
    editor.document().is_some_and(|document| document.path.is_some())
}

fn has_tabs(editor: &Editor) -> bool {
    !editor.documents.is_empty()
}

fn is_editing_points(editor: &Editor) -> bool {
    editor.toolbox.is_active(&tools::EDIT_POINTS)
}

/// A command that toggles one flag of the editor.
macro_rules! switch {
    ($menu:expr, $id:literal, $label:literal, $($flag:ident).+) => {
        Command::new($menu, $id, $label, |e| e.$($flag).+ ^= true).checked(|e| e.$($flag).+).always_enabled()
    };
}

/// A command that sets one preference to one of its values.
macro_rules! choice {
    ($submenu:literal, $id:literal, $label:literal, $field:ident = $value:expr) => {
        Command::new(View, $id, $label, |e| e.settings.preferences.$field = $value)
            .checked(|e| e.settings.preferences.$field == $value)
            .in_submenu($submenu)
            .always_enabled()
    };
}

#[rustfmt::skip]
pub static COMMANDS: LazyLock<Vec<Command>> = LazyLock::new(|| vec![
    Command::new(File, "file.new-map", "New Map…", |e| e.show_form(FormKind::NewMap)).keys(&["Ctrl+N"]).icon(Icon::FilePlus).always_enabled(),
    Command::new(File, "file.new-like", "New Map Like This One", maps::create_like_current).enabled_when(is_editing_map),
    Command::new(File, "file.new-from-picture", "New Map from a Mock-up…", maps::create_from_image).always_enabled(),
    Command::new(File, "file.open", "Open…", maps::prompt_and_open).keys(&["Ctrl+O"]).icon(Icon::FolderOpen).always_enabled(),
    Command::new(File, "file.reopen", "Reopen Closed File", Editor::reopen_closed_file).keys(&["Ctrl+Shift+T"]).enabled_when(Editor::has_closed_files),
    Command::new(File, "file.save", "Save", |e| with_current_document(e, Editor::save_document)).keys(&["Ctrl+S"]).icon(Icon::Save).section(),
    Command::new(File, "file.save-as", "Save As…", |e| with_current_document(e, Editor::save_as)).keys(&["Ctrl+Shift+S"]),
    Command::new(File, "file.save-all", "Save All", Editor::save_all).keys(&["Ctrl+Alt+S"]).icon(Icon::SaveAll),
    Command::new(File, "file.export", "Export Again", |e| with_current_document(e, Editor::repeat_export)).keys(&["Ctrl+E"]).section(),
    Command::new(File, "file.export-as", "Export As…", |e| with_current_document(e, Editor::export_as)).keys(&["Ctrl+Shift+E"]).icon(Icon::Upload),
    Command::new(File, "file.reload", "Reload", |e| with_current_document(e, Editor::reload_document)).keys(&["Ctrl+R"]).icon(Icon::RefreshCw).enabled_when(has_file).section(),
    Command::new(File, "file.versions", "Earlier Versions…", |e| e.show_form(FormKind::Versions)).icon(Icon::Clock).enabled_when(has_file),
    Command::new(File, "file.close", "Close", |e| e.close_documents(e.documents.active_id().into_iter().collect())).keys(&["Ctrl+W"]).enabled_when(has_tabs).section(),
    Command::new(File, "file.close-all", "Close All", |e| e.close_documents(e.documents.iter().map(|tab| tab.id).collect())).keys(&["Ctrl+Shift+W"]).enabled_when(has_tabs),
    Command::new(File, "file.quit", "Quit", Editor::quit).keys(&["Ctrl+Q"]).always_enabled(),

    Command::new(Edit, "edit.undo", "Undo", |e| e.step_history(false)).keys(&["Ctrl+Z"]).icon(Icon::Undo2).enabled_when(|e| e.can_step_history(false)),
    Command::new(Edit, "edit.redo", "Redo", |e| e.step_history(true)).keys(&["Ctrl+Y", "Ctrl+Shift+Z"]).icon(Icon::Redo2).enabled_when(|e| e.can_step_history(true)),
    Command::new(Edit, "edit.cut", "Cut", |e| if e.copy_selection() { e.delete_selection("Cut") }).keys(&["Ctrl+X"]).icon(Icon::Scissors).section(),
    Command::new(Edit, "edit.copy", "Copy", |e| _ = e.copy_selection()).keys(&["Ctrl+C"]).icon(Icon::Copy),
    Command::new(Edit, "edit.paste", "Paste", |e| e.messages.push_request(UiRequest::Paste { in_place: false })).keys(&["Ctrl+V"]).icon(Icon::ClipboardPaste),
    Command::new(Edit, "edit.paste-in-place", "Paste in Place", |e| e.messages.push_request(UiRequest::Paste { in_place: true })).keys(&["Ctrl+Shift+V"]),
    Command::new(Edit, "edit.delete", "Delete", |e| if !e.handle_tool_input(ToolInput::Delete) { e.delete_selection("Delete") }).keys(&["Delete"]).icon(Icon::Trash),
    Command::new(Edit, "edit.rename", "Rename", |e| e.messages.push_request(UiRequest::RenameCurrent)).keys(&["F2"]),
    Command::new(Edit, "edit.select-all", "Select All", selection::select_all).keys(&["Ctrl+A"]).section(),
    Command::new(Edit, "edit.select-none", "Select None", selection::select_none).keys(&["Ctrl+Shift+A"]),
    Command::new(Edit, "edit.select-inverse", "Invert Selection", selection::invert_selection).keys(&["Ctrl+I"]),
    Command::new(Edit, "edit.flip-x", "Flip Horizontally", |e| selection::rotate_or_flip(e, SelectionTransform::Flip(Flips::HORIZONTAL))).keys(&["X"]).icon(Icon::FlipVertical2).section(),
    Command::new(Edit, "edit.flip-y", "Flip Vertically", |e| selection::rotate_or_flip(e, SelectionTransform::Flip(Flips::VERTICAL))).keys(&["Y"]).icon(Icon::FlipHorizontal2),
    Command::new(Edit, "edit.rotate-right", "Rotate Right", |e| selection::rotate_or_flip(e, SelectionTransform::Rotate { clockwise: true })).keys(&["Z"]).icon(Icon::RotateCw),
    Command::new(Edit, "edit.rotate-left", "Rotate Left", |e| selection::rotate_or_flip(e, SelectionTransform::Rotate { clockwise: false })).keys(&["Shift+Z"]).icon(Icon::RotateCcw),
    Command::new(Edit, "edit.save-prefab", "Save Selection as Prefab…", |e| e.show_form(FormKind::SavePrefab)).icon(Icon::Blocks).enabled_when(selection::has_cells).section(),
    Command::new(Edit, "edit.preferences", "Preferences…", |e| e.show_form(FormKind::Preferences)).keys(&["Ctrl+Comma"]).icon(Icon::Settings).always_enabled().section(),
    Command::new(Edit, "edit.shortcuts", "Keyboard Shortcuts…", |e| e.show_form(FormKind::Shortcuts)).icon(Icon::Keyboard).always_enabled(),

    Command::new(View, "view.commands", "Find a Command…", |e| e.show_form(FormKind::CommandPalette)).keys(&["Ctrl+Shift+P"]).icon(Icon::Search).always_enabled(),
    Command::new(View, "view.zoom-in", "Zoom In", |e| views::change_zoom(e, |zoom| zoom.step_in())).keys(&["Ctrl+Plus", "Plus", "Ctrl+Equals", "Equals"]).icon(Icon::ZoomIn).section(),
    Command::new(View, "view.zoom-out", "Zoom Out", |e| views::change_zoom(e, |zoom| zoom.step_out())).keys(&["Ctrl+Minus", "Minus"]).icon(Icon::ZoomOut),
    Command::new(View, "view.zoom-actual", "Actual Size", |e| views::change_zoom(e, |_| crate::editor::Zoom::ACTUAL_SIZE)).keys(&["Ctrl+0"]),
    Command::new(View, "view.fit", "Fit Map in View", views::fit_to_view).keys(&["Ctrl+Slash"]).icon(Icon::Maximize),
    switch!(View, "view.grid", "Show Grid", settings.preferences.show_grid).keys(&["Ctrl+G"]).icon(Icon::Grid3x3).section(),
    switch!(View, "view.highlight", "Highlight Current Layer", settings.preferences.highlight_layer).keys(&["H"]).icon(Icon::Highlighter),
    switch!(View, "view.names", "Show Object Names", settings.preferences.show_object_names).icon(Icon::Tag),
    switch!(View, "view.collision", "Show Collision Shapes", settings.preferences.show_collision),
    switch!(View, "view.animate", "Play Animations", settings.preferences.animate),
    switch!(View, "view.parallax", "Show Parallax", settings.preferences.parallax),
    choice!("Snapping", "view.snap-none", "No Snapping", snap = Snap::Nothing).section(),
    choice!("Snapping", "view.snap-pixels", "Snap to Pixels", snap = Snap::Pixels),
    choice!("Snapping", "view.snap-fine", "Snap to Fine Grid", snap = Snap::FineGrid),
    choice!("Snapping", "view.snap-grid", "Snap to Grid", snap = Snap::Grid),
    choice!("Theme", "view.theme-dark", "Dark Theme", theme = Theme::Dark),
    choice!("Theme", "view.theme-light", "Light Theme", theme = Theme::Light),
    choice!("Theme", "view.theme-system", "System Theme", theme = Theme::System),
    Command::new(View, "view.next-tab", "Next Tab", |e| views::switch_tab(e, 1)).keys(&["Ctrl+Tab", "Alt+Right"]).enabled_when(has_tabs).section(),
    Command::new(View, "view.previous-tab", "Previous Tab", |e| views::switch_tab(e, -1)).keys(&["Ctrl+Shift+Tab", "Alt+Left"]).enabled_when(has_tabs),
    Command::new(View, "view.next-panel", "Focus Next Panel", |e| e.messages.push_request(UiRequest::FocusNextPanel)).keys(&["F6"]).section(),
    Command::new(View, "view.menu-bar", "Focus the Menu Bar", |e| e.messages.push_request(UiRequest::FocusMenuBar)).keys(&["F10"]).always_enabled(),
    Command::new(View, "view.panels", "Hide or Show Panels", |e| e.messages.push_request(UiRequest::TogglePanels)).keys(&["Tab"]),
    Command::new(View, "view.reset-layout", "Reset Layout", |e| e.messages.push_request(UiRequest::ResetLayout)).always_enabled(),
    Command::new(View, "view.full-screen", "Full Screen", |e| e.messages.push_request(UiRequest::ToggleFullScreen)).keys(&["F11"]).always_enabled(),

    Command::tool(&tools::STAMP).keys(&["B"]),
    Command::tool(&tools::BUCKET).keys(&["F"]),
    Command::tool(&tools::SHAPE_FILL).keys(&["P"]),
    Command::tool(&tools::ERASER).keys(&["E"]),
    Command::tool(&tools::SELECT_TILES).keys(&["R"]),
    Command::tool(&tools::WAND).keys(&["W"]),
    Command::tool(&tools::SAME_TILE).keys(&["S"]),
    Command::tool(&tools::SELECT_OBJECTS).keys(&["S"]).section(),
    Command::tool(&tools::EDIT_POINTS).keys(&["O"]),
    Command::tool(&tools::SPAWN).keys(&["Shift+S"]),
    Command::tool(&tools::EXIT).keys(&["Shift+E"]),
    Command::tool(&tools::RECTANGLE).keys(&["R"]),
    Command::tool(&tools::ELLIPSE).keys(&["C"]),
    Command::tool(&tools::CAPSULE).keys(&["Shift+C"]),
    Command::tool(&tools::POINT).keys(&["I"]),
    Command::tool(&tools::POLYGON).keys(&["P"]),
    Command::tool(&tools::TILE_OBJECT).keys(&["T"]),
    Command::tool(&tools::TEXT).keys(&["E"]),
    Command::tool(&tools::OFFSET_LAYER).keys(&["M"]).enabled_when(is_editing_map).section(),
    switch!(Tools, "brush.random", "Random Mode", brush.random).keys(&["D"]).icon(Icon::Dices).in_submenu("Brush").section(),
    Command::new(Tools, "brush.larger", "Larger Brush", |e| e.brush.size = (e.brush.size + 1).min(crate::editor::Brush::MAX_SIZE)).keys(&["Period"]).in_submenu("Brush"),
    Command::new(Tools, "brush.smaller", "Smaller Brush", |e| e.brush.size = (e.brush.size - 1).max(1)).keys(&["Comma"]).in_submenu("Brush"),
    switch!(Tools, "brush.round", "Round Brush", brush.round).icon(Icon::CircleDot).in_submenu("Brush"),
    switch!(Tools, "brush.mirror-x", "Mirror Left and Right", brush.mirror_horizontally).icon(Icon::Columns2).in_submenu("Brush"),
    switch!(Tools, "brush.mirror-y", "Mirror Top and Bottom", brush.mirror_vertically).icon(Icon::Rows2).in_submenu("Brush"),
    switch!(Tools, "brush.ellipse", "Fill Ellipses", brush.ellipse).icon(Icon::Ellipse).in_submenu("Brush"),
    switch!(Tools, "brush.carry-objects", "Selection Takes Objects Along", brush.moves_objects).icon(Icon::Package).in_submenu("Brush"),

    Command::new(Map, "map.resize", "Resize Map…", |e| e.show_form(FormKind::Resize)).icon(Icon::Scaling).enabled_when(is_editing_map),
    Command::new(Map, "map.offset", "Offset Map…", |e| e.show_form(FormKind::Offset)).enabled_when(is_editing_map),
    Command::new(Map, "map.crop", "Crop to Selection", maps::crop_to_selection).icon(Icon::Crop).enabled_when(selection::has_cells),
    Command::new(Map, "map.autocrop", "Autocrop", maps::autocrop).enabled_when(is_editing_map),
    Command::new(Map, "map.go-to", "Go to Tile…", |e| e.show_form(FormKind::GoToCell)).keys(&["Ctrl+Shift+G"]).section(),
    Command::new(Map, "map.copy-position", "Copy Tile Position", maps::copy_position).keys(&["Alt+C"]),
    Command::new(Map, "map.properties", "Map Properties", |e| views::show_inspector(e, InspectorTarget::Map)).icon(Icon::SlidersHorizontal).enabled_when(is_editing_map).section(),

    Command::new(Layer, "layer.new-tiles", "New Tile Layer", |e| layers::add_layer(e, "Tile Layer", crate::model::Map::create_empty_tiles)).icon(Icon::Grid2x2).enabled_when(is_editing_map),
    Command::new(Layer, "layer.new-objects", "New Object Layer", |e| layers::add_layer(e, "Object Layer", |_| LayerKind::Objects(ObjectLayer::default()))).icon(Icon::Shapes).enabled_when(is_editing_map),
    Command::new(Layer, "layer.new-image", "New Image Layer", |e| layers::add_layer(e, "Image Layer", |_| LayerKind::Image(ImageLayer::default()))).icon(Icon::Image).enabled_when(is_editing_map),
    Command::new(Layer, "layer.new-group", "New Group Layer", |e| layers::add_layer(e, "Group", |_| LayerKind::Group(Vec::new()))).icon(Icon::Folder).enabled_when(is_editing_map),
    Command::new(Layer, "layer.via-copy", "Layer via Copy", |e| layers::create_from_selection(e, false)).keys(&["Ctrl+J"]).enabled_when(selection::has_selection),
    Command::new(Layer, "layer.via-cut", "Layer via Cut", |e| layers::create_from_selection(e, true)).keys(&["Ctrl+Shift+J"]).enabled_when(selection::has_selection),
    Command::new(Layer, "layer.duplicate", "Duplicate Layers", layers::duplicate_layers).keys(&["Ctrl+Shift+D"]).icon(Icon::Copy).enabled_when(layers::has_layer).section(),
    Command::new(Layer, "layer.merge-down", "Merge Layer Down", layers::merge_down).enabled_when(layers::can_merge),
    Command::new(Layer, "layer.group", "Group Layers", layers::group_layers).enabled_when(layers::has_layer),
    Command::new(Layer, "layer.ungroup", "Ungroup Layers", layers::ungroup_layers).enabled_when(layers::has_layer),
    Command::new(Layer, "layer.remove", "Remove Layers", layers::remove_layers).icon(Icon::Trash).enabled_when(layers::has_layer),
    Command::new(Layer, "layer.select-above", "Select Layer Above", |e| layers::select_adjacent_layer(e, 1)).keys(&["Ctrl+PageUp"]).enabled_when(layers::has_layer).section(),
    Command::new(Layer, "layer.select-below", "Select Layer Below", |e| layers::select_adjacent_layer(e, -1)).keys(&["Ctrl+PageDown"]).enabled_when(layers::has_layer),
    Command::new(Layer, "layer.raise", "Raise Layers", |e| layers::reorder_layers(e, true)).keys(&["Ctrl+Shift+Up"]).icon(Icon::ArrowUp).enabled_when(layers::has_layer),
    Command::new(Layer, "layer.lower", "Lower Layers", |e| layers::reorder_layers(e, false)).keys(&["Ctrl+Shift+Down"]).icon(Icon::ArrowDown).enabled_when(layers::has_layer),
    Command::new(Layer, "layer.toggle-visible", "Show or Hide Layers", |e| layers::toggle_flag(e, layers::LayerFlag::Hidden, false)).keys(&["Ctrl+H"]).icon(Icon::Eye).enabled_when(layers::has_layer).section(),
    Command::new(Layer, "layer.toggle-lock", "Lock or Unlock Layers", |e| layers::toggle_flag(e, layers::LayerFlag::Locked, false)).keys(&["Ctrl+L"]).icon(Icon::Lock).enabled_when(layers::has_layer),
    Command::new(Layer, "layer.others-visible", "Show or Hide Other Layers", |e| layers::toggle_flag(e, layers::LayerFlag::Hidden, true)).keys(&["Ctrl+Shift+H"]).enabled_when(layers::has_layer),
    Command::new(Layer, "layer.others-lock", "Lock or Unlock Other Layers", |e| layers::toggle_flag(e, layers::LayerFlag::Locked, true)).keys(&["Ctrl+Shift+L"]).enabled_when(layers::has_layer),

    Command::new(Object, "object.duplicate", "Duplicate Objects", objects::duplicate_objects).keys(&["Ctrl+D"]).icon(Icon::CopyPlus).enabled_when(Editor::acts_on_objects),
    Command::new(Object, "object.lock", "Lock or Unlock Objects", objects::toggle_lock).icon(Icon::Lock).enabled_when(Editor::acts_on_objects),
    Command::new(Object, "object.raise", "Raise", |e| objects::restack_objects(e, ZOrderChange::Raise)).keys(&["PageUp"]).enabled_when(Editor::acts_on_objects).in_submenu("Order").section(),
    Command::new(Object, "object.lower", "Lower", |e| objects::restack_objects(e, ZOrderChange::Lower)).keys(&["PageDown"]).enabled_when(Editor::acts_on_objects).in_submenu("Order"),
    Command::new(Object, "object.to-top", "Raise to Top", |e| objects::restack_objects(e, ZOrderChange::Top)).keys(&["Home"]).enabled_when(Editor::acts_on_objects).in_submenu("Order"),
    Command::new(Object, "object.to-bottom", "Lower to Bottom", |e| objects::restack_objects(e, ZOrderChange::Bottom)).keys(&["End"]).enabled_when(Editor::acts_on_objects).in_submenu("Order"),
    Command::new(Object, "object.align-left", "Align Left", |e| objects::align_objects(e, (1.0, 0.0), 0.0)).icon(Icon::AlignStartVertical).enabled_when(objects::has_multiple_selected).in_submenu("Align"),
    Command::new(Object, "object.align-center", "Align Centres", |e| objects::align_objects(e, (1.0, 0.0), 0.5)).icon(Icon::AlignCenterVertical).enabled_when(objects::has_multiple_selected).in_submenu("Align"),
    Command::new(Object, "object.align-right", "Align Right", |e| objects::align_objects(e, (1.0, 0.0), 1.0)).icon(Icon::AlignEndVertical).enabled_when(objects::has_multiple_selected).in_submenu("Align"),
    Command::new(Object, "object.align-top", "Align Top", |e| objects::align_objects(e, (0.0, 1.0), 0.0)).icon(Icon::AlignStartHorizontal).enabled_when(objects::has_multiple_selected).in_submenu("Align"),
    Command::new(Object, "object.align-middle", "Align Middles", |e| objects::align_objects(e, (0.0, 1.0), 0.5)).icon(Icon::AlignCenterHorizontal).enabled_when(objects::has_multiple_selected).in_submenu("Align"),
    Command::new(Object, "object.align-bottom", "Align Bottom", |e| objects::align_objects(e, (0.0, 1.0), 1.0)).icon(Icon::AlignEndHorizontal).enabled_when(objects::has_multiple_selected).in_submenu("Align"),
    Command::new(Object, "object.distribute-x", "Distribute Horizontally", |e| objects::distribute_objects(e, (1.0, 0.0))).icon(Icon::AlignHorizontalDistributeCenter).enabled_when(objects::has_multiple_selected).in_submenu("Align"),
    Command::new(Object, "object.distribute-y", "Distribute Vertically", |e| objects::distribute_objects(e, (0.0, 1.0))).icon(Icon::AlignVerticalDistributeCenter).enabled_when(objects::has_multiple_selected).in_submenu("Align"),
    Command::new(Object, "object.join-points", "Join Points", |e| _ = e.handle_tool_input(ToolInput::Points(PointEdit::Join))).enabled_when(is_editing_points).in_submenu("Points"),
    Command::new(Object, "object.split-segments", "Split Segments", |e| _ = e.handle_tool_input(ToolInput::Points(PointEdit::Split))).enabled_when(is_editing_points).in_submenu("Points"),
    Command::new(Object, "object.delete-segment", "Delete Segment", |e| _ = e.handle_tool_input(ToolInput::Points(PointEdit::DeleteSegment))).enabled_when(is_editing_points).in_submenu("Points"),
    Command::new(Object, "object.extend", "Extend Polyline", |e| e.select_tool(tools::POLYGON.id)).enabled_when(is_editing_points).in_submenu("Points"),
    Command::new(Object, "object.replace-tile", "Replace Tile with the Picked One", objects::replace_tile).enabled_when(objects::has_tile).section(),
    Command::new(Object, "object.reset-size", "Reset Tile Size", objects::reset_tile_size).enabled_when(objects::has_tile),
    Command::new(Object, "object.to-polygon", "Convert to Polygon", objects::convert_to_polygon).enabled_when(Editor::acts_on_objects),
    Command::new(Object, "object.open-template", "Edit Template", objects::open_template).enabled_when(objects::has_instance).section(),
    Command::new(Object, "object.reset-template", "Reset to Template", objects::reset_to_template).enabled_when(objects::has_instance),
    Command::new(Object, "object.detach", "Detach from Template", objects::detach_from_template).enabled_when(objects::has_instance),

    Command::new(Tileset, "tileset.new", "New Tileset from Picture…", tilesets::create_from_image).icon(Icon::ImagePlus).always_enabled(),
    Command::new(Tileset, "tileset.new-collection", "New Collection of Pictures…", tilesets::create_collection).icon(Icon::Images).always_enabled(),
    Command::new(Tileset, "tileset.add-external", "Add External Tileset…", tilesets::add_external).icon(Icon::Link).enabled_when(is_editing_map),
    Command::new(Tileset, "tileset.properties", "Tileset Properties", |e| views::show_inspector(e, InspectorTarget::Tileset)).icon(Icon::SlidersHorizontal).enabled_when(tilesets::has_tileset).section(),
    Command::new(Tileset, "tileset.open", "Open Tileset in a Tab", tilesets::open_in_tab).enabled_when(tilesets::is_external),
    Command::new(Tileset, "tileset.embed", "Embed Tileset", tilesets::embed_tileset).enabled_when(tilesets::is_external),
    Command::new(Tileset, "tileset.extract", "Save Tileset as a File…", tilesets::extract_tileset).enabled_when(tilesets::is_embedded),
    Command::new(Tileset, "tileset.replace", "Replace Tileset…", tilesets::replace_tileset).enabled_when(tilesets::is_in_map),
    Command::new(Tileset, "tileset.remove", "Remove Tileset", tilesets::remove_tileset).icon(Icon::Trash).enabled_when(tilesets::is_in_map),
    Command::new(Tileset, "tileset.add-tiles", "Add Pictures to Collection…", tilesets::add_tiles).enabled_when(tilesets::is_collection).in_submenu("Collection").section(),
    Command::new(Tileset, "tileset.remove-tiles", "Remove Tiles from Collection", tilesets::remove_tiles).enabled_when(|e| tilesets::is_collection(e) && tilesets::has_tiles(e)).in_submenu("Collection"),
    Command::new(Tileset, "tile.collision", "Edit Collision Shapes", tilesets::edit_collision).keys(&["Ctrl+Shift+O"]).icon(Icon::Hexagon).enabled_when(tilesets::has_tiles).in_submenu("Collision"),
    Command::new(Tileset, "tile.collision-box", "Collision from Bounding Box", |e| tilesets::detect_collision(e, false)).enabled_when(tilesets::has_tiles).in_submenu("Collision"),
    Command::new(Tileset, "tile.collision-trace", "Collision from Outline", |e| tilesets::detect_collision(e, true)).enabled_when(tilesets::has_tiles).in_submenu("Collision"),
    Command::new(Tileset, "tile.collision-spread", "Give All Picked Tiles the First One's Shapes", tilesets::copy_collision_shapes).enabled_when(tilesets::has_tiles).in_submenu("Collision"),
    Command::new(Tileset, "tile.find", "Select Where These Tiles Are Used", tilesets::select_usages).icon(Icon::LocateFixed).enabled_when(|e| is_editing_map(e) && tilesets::has_tiles(e)).section(),
    Command::new(Tileset, "tile.replace", "Replace Tile…", |e| e.show_form(FormKind::ReplaceTile)).icon(Icon::Replace).enabled_when(|e| is_editing_map(e) && tilesets::has_tiles(e)),
    Command::new(Tileset, "tileset.next", "Next Tileset", |e| tilesets::switch_tileset(e, 1)).keys(&["CloseBracket"]).enabled_when(tilesets::has_tileset).section(),
    Command::new(Tileset, "tileset.previous", "Previous Tileset", |e| tilesets::switch_tileset(e, -1)).keys(&["OpenBracket"]).enabled_when(tilesets::has_tileset),
    Command::new(Tileset, "tileset.reload", "Reload Tilesets", Editor::reload_linked_files).keys(&["Ctrl+T"]).icon(Icon::RefreshCw),

    Command::new(Help, "help.sample", "Open the Sample Game", Editor::open_sample).icon(Icon::Gamepad2).always_enabled(),
    Command::new(Help, "help.about", "About Tilewright", |e| e.show_form(FormKind::About)).icon(Icon::Info).always_enabled(),
]);
