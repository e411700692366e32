//! Commands that change the view.

use crate::editor::{Editor, InspectorTarget, UiRequest, Zoom};

/// Zooms about the pointer if it is on the canvas, else about the center.
pub fn change_zoom(editor: &mut Editor, change: fn(Zoom) -> Zoom) {
    let pointer = editor.toolbox.pointer;
    if let Some(view) = editor.documents.active_mut().map(|document| &mut document.view) {
        view.zoom_at(pointer.unwrap_or(view.center), change(view.zoom));
    }
}

pub fn fit_to_view(editor: &mut Editor) {
    if let Some(document) = editor.documents.active_mut() {
        document.view.fit(document.bounds());
    }
}

/// Returns the item at `index + step`, wrapping around.
pub fn get_wrapping<T>(items: &[T], index: Option<usize>, step: isize) -> Option<&T> {
    items.get((index? as isize + step).checked_rem_euclid(items.len() as isize)? as usize)
}

pub fn switch_tab(editor: &mut Editor, step: isize) {
    let index = editor.documents.iter().position(|document| Some(document.id) == editor.documents.active_id());
    if let Some(id) = get_wrapping(&editor.documents, index, step).map(|document| document.id) {
        editor.activate_document(id);
    }
}

pub fn show_inspector(editor: &mut Editor, target: InspectorTarget) {
    editor.update_selection(|_, selection| selection.inspector_target = target);
    editor.messages.push_request(UiRequest::ShowPanel("Properties"));
}
