//! One command: its label, menu position, key bindings and handler.

use std::sync::Arc;

use lucide_icons::Icon;

use super::chord::Chord;
use crate::editor::{
    Editor, collision_session,
    tools::{LayerScope, ToolEntry},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::VariantArray)]
pub enum Menu {
    File,
    Edit,
    View,
    Tools,
    Map,
    Layer,
    Object,
    Tileset,
    Project,
    Help,
}

type Predicate = Arc<dyn Fn(&Editor) -> bool + Send + Sync>;

#[derive(Clone)]
enum CommandAction {
    Run(Arc<dyn Fn(&mut Editor) + Send + Sync>),
    /// Selects the tool that has the command's ID.
    SelectTool,
}

/// An entry of the `CommandRegistry`.
#[derive(Clone)]
pub struct Command {
    /// Stable: users' key maps refer to it.
    pub id: String,
    pub label: String,
    pub menu: Menu,
    /// Empty for the menu itself.
    pub submenu: String,
    /// A separator is drawn above it.
    pub starts_section: bool,
    pub icon: Option<Icon>,
    /// The kind of layer on which its keys take precedence over another command's.
    pub scope: LayerScope,
    default_chords: Vec<Chord>,
    enabled: Predicate,
    checked: Option<Predicate>,
    action: CommandAction,
}

impl Command {
    /// Enabled whenever a document is open, unless `enabled_when` overrides that.
    pub fn new(
        menu: Menu,
        id: impl Into<String>,
        label: impl Into<String>,
        run: impl Fn(&mut Editor) + Send + Sync + 'static,
    ) -> Self {
        Self {
            id: id.into(),
            label: label.into(),
            menu,
            submenu: String::new(),
            starts_section: false,
            icon: None,
            scope: LayerScope::Any,
            default_chords: Vec::new(),
            enabled: Arc::new(|editor| editor.document().is_some()),
            checked: None,
            action: CommandAction::Run(Arc::new(run)),
        }
    }

    /// Creates the command that selects `tool`. It also gets a button in the toolbar.
    pub(in crate::editor) fn tool(tool: impl Into<ToolEntry>) -> Self {
        let ToolEntry { id, label, icon, scope, .. } = tool.into();
        Self { icon: Some(icon), scope, action: CommandAction::SelectTool, ..Self::new(Menu::Tools, id, label, |_| {}) }
    }

    /// Sets the default key bindings, in the format of `Chord::parse`: `Ctrl+Shift+D`.
    pub fn keys(self, keys: &[&str]) -> Self {
        Self { default_chords: keys.iter().map(|keys| Chord::parse(keys)).collect(), ..self }
    }

    pub fn icon(self, icon: Icon) -> Self {
        Self { icon: Some(icon), ..self }
    }

    pub fn enabled_when(self, enabled: impl Fn(&Editor) -> bool + Send + Sync + 'static) -> Self {
        Self { enabled: Arc::new(enabled), ..self }
    }

    pub fn always_enabled(self) -> Self {
        self.enabled_when(|_| true)
    }

    pub fn checked(self, checked: impl Fn(&Editor) -> bool + Send + Sync + 'static) -> Self {
        Self { checked: Some(Arc::new(checked)), ..self }
    }

    pub fn section(self) -> Self {
        Self { starts_section: true, ..self }
    }

    pub fn in_submenu(self, submenu: impl Into<String>) -> Self {
        Self { submenu: submenu.into(), ..self }
    }

    /// The ID of the tool that this command selects, if any.
    pub fn tool_id(&self) -> Option<&str> {
        matches!(self.action, CommandAction::SelectTool).then_some(&self.id)
    }

    pub fn is_enabled(&self, editor: &Editor) -> bool {
        let is_unsupported_tool = editor.has_collision_session()
            && self.tool_id().is_some_and(|tool| !collision_session::is_collision_tool(tool));
        (self.enabled)(editor) && !is_unsupported_tool && !(editor.is_map_hidden() && self.requires_visible_map())
    }

    fn requires_visible_map(&self) -> bool {
        let is_general = ["edit.undo", "edit.redo", "edit.preferences", "edit.shortcuts"].contains(&self.id.as_str());
        matches!(self.menu, Menu::Edit | Menu::Map | Menu::Object) && !is_general
    }

    /// `None` for a command that is not a toggle.
    pub fn is_checked(&self, editor: &Editor) -> Option<bool> {
        match self.tool_id() {
            Some(id) => Some(editor.toolbox.active_tool().id == id),
            None => self.checked.as_ref().map(|checked| checked(editor)),
        }
    }

    pub fn default_chords(&self) -> impl Iterator<Item = Chord> {
        self.default_chords.iter().cloned()
    }

    /// The user's key bindings if set, else the defaults.
    pub fn chords(&self, editor: &Editor) -> Vec<Chord> {
        let custom_keys = editor.settings.preferences.shortcuts.get(&self.id);
        custom_keys.map_or_else(
            || self.default_chords().collect(),
            |custom_keys| custom_keys.iter().map(|keys| Chord::parse(keys)).collect(),
        )
    }

    pub fn run(&self, editor: &mut Editor) {
        match &self.action {
            _ if !self.is_enabled(editor) => {}
            CommandAction::Run(run) => run(editor),
            CommandAction::SelectTool => {
                editor.rules.terrain_editor = None;
                editor.select_tool(&self.id);
            }
        }
    }
}
