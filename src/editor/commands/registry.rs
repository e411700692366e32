//! The registered commands, and their dispatch by ID or key.

use std::sync::Arc;

use super::{chord::Chord, command::Command, table};
use crate::editor::{Editor, RegistryError, projects, rules, sprites};

/// The commands that the menus, toolbar, command palette and key bindings offer, in menu order.
pub struct CommandRegistry {
    commands: Vec<Arc<Command>>,
}

impl CommandRegistry {
    /// Creates a registry with the commands of the static tables.
    pub fn with_builtins() -> Self {
        let tables = [&table::COMMANDS, &projects::COMMANDS, &rules::COMMANDS, &sprites::COMMANDS];
        Self { commands: tables.into_iter().flat_map(|table| table.iter().cloned().map(Arc::new)).collect() }
    }

    /// Adds `command` at the end of its menu or submenu. Fails if its ID is already registered.
    pub fn register(&mut self, command: Command) -> Result<(), RegistryError> {
        if self.find(&command.id).is_some() {
            return Err(RegistryError::DuplicateId(command.id));
        }
        let last_in_submenu = self.commands.iter().rposition(|other| {
            !command.submenu.is_empty() && other.menu == command.menu && other.submenu == command.submenu
        });
        self.commands.insert(last_in_submenu.map_or(self.commands.len(), |index| index + 1), Arc::new(command));
        Ok(())
    }

    /// Removes the command `id`. The user's key bindings for it stay in the settings.
    pub fn unregister(&mut self, id: &str) -> Result<(), RegistryError> {
        let index = self.commands.iter().position(|command| command.id == id);
        self.commands.remove(index.ok_or_else(|| RegistryError::UnknownId(id.into()))?);
        Ok(())
    }

    /// Returns a shared handle, so that the command can run against the editor that owns this registry.
    pub fn find(&self, id: &str) -> Option<Arc<Command>> {
        self.iter().find(|command| command.id == id).cloned()
    }

    /// Iterates over the commands in menu order.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Command>> {
        self.commands.iter()
    }
}

impl Editor {
    /// Runs the command `id`, if it is registered and enabled.
    pub fn run_command(&mut self, id: &str) {
        if let Some(command) = self.commands.find(id) {
            command.run(self);
        }
    }

    /// Whether another view replaces the canvas, so that an edit to the map would not be visible.
    pub fn is_map_hidden(&self) -> bool {
        self.is_editing_terrains() || self.projects.world_view.is_some()
    }

    /// Runs the command bound to `chord`, preferring one scoped to the current kind of layer.
    pub fn handle_chord(&mut self, chord: &Chord) -> bool {
        let matching =
            self.commands.iter().filter(|command| command.chords(self).contains(chord) && command.is_enabled(self));
        let Some(command) = matching.min_by_key(|command| command.scope != self.toolbox.layer_scope()).cloned() else {
            return false;
        };
        match command.tool_id() {
            Some(id) if !self.is_map_hidden() => self.toggle_tool(id),
            _ => command.run(self),
        }
        true
    }
}
