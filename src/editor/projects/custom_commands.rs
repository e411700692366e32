//! Runs a project's custom commands, after the user has confirmed them.

use std::{
    collections::VecDeque,
    io::{BufRead, BufReader},
    process::Child,
    sync::{Arc, Mutex, PoisonError},
};

use sha2::{Digest, Sha256};

use super::panel;
use crate::{
    edit::objects,
    editor::{Editor, Prompt, UiRequest},
    formats::Content,
    project::{CommandError, CommandVariables, CustomCommand, Invocation},
};

/// The settings key that lists the commands that the user trusts.
const TRUSTED_COMMANDS_KEY: &str = "trusted-commands";
const MAX_OUTPUT_LINES: usize = 5000;

pub struct CommandRun {
    pub invocation: Invocation,
    pub output_lines: VecDeque<String>,
    /// Describes how the process exited; `None` while it runs.
    pub exit_message: Option<String>,
    child: Arc<Mutex<Child>>,
}

impl CommandRun {
    pub fn stop(&self) {
        // The process may have just exited.
        let _ = self.child.lock().unwrap_or_else(PoisonError::into_inner).kill();
    }
}

/// Starts a command that was waiting for saves, unless they failed.
pub fn poll(editor: &mut Editor) {
    // A save may be waiting for a file dialog.
    let is_saving = !editor.jobs.is_idle();
    if let Some(command) = editor.projects.pending_command.take_if(|_| !is_saving) {
        match editor.documents.iter().find(|document| document.path.is_some() && document.is_unsaved()) {
            Some(document) => {
                editor.warn(format!("{} was not run, because {} is not saved.", command.name, document.title()))
            }
            None => editor.start_command(&command),
        }
    }
}

impl Editor {
    fn collect_variables(&self) -> CommandVariables {
        let (document, project) = (self.document(), self.projects.project());
        let object = document.and_then(|document| {
            Some((document.map(), objects::iter_selected(document.map(), &document.selection.objects).next()?.1))
        });
        CommandVariables {
            project_directory: project.map(|project| project.config.root.clone()).unwrap_or_default(),
            map_file: self.current_path().map(Into::into),
            export_file: document.and_then(|document| {
                let target = match document.content().ok()? {
                    Content::Map(map) => map.export.clone(),
                    Content::Tileset(tileset) => tileset.export.clone(),
                    Content::Template(_) => None,
                };
                target.filter(|target| !target.file.is_empty()).map(|target| target.file.path().to_owned())
            }),
            world_file: project
                .zip(self.current_path())
                .and_then(|(project, map)| Some(project.find_world(map)?.0.path().to_owned())),
            layer_name: document
                .and_then(|document| Some(document.map().layer(document.selection.layer()?)?.name.clone())),
            object_id: object.map(|(_, object)| object.id.0),
            object_class: object.map(|(map, object)| map.object_class(object).to_owned()),
            tile_ids: document.iter().flat_map(|document| &document.selection.tiles).map(|tile| tile.0).collect(),
        }
    }

    /// Expands `command` with the current variable values.
    pub fn build_invocation(&self, command: &CustomCommand) -> Result<Invocation, CommandError> {
        command.create_invocation(&self.collect_variables())
    }

    pub fn custom_commands(&self) -> Vec<CustomCommand> {
        self.projects.config().map(|config| config.project_file.commands()).unwrap_or_default()
    }

    /// Prompts first, unless this exact command is already trusted for this project.
    pub fn run_custom_command(&mut self, command: CustomCommand) {
        let invocation = match self.build_invocation(&command) {
            Ok(invocation) => invocation,
            Err(error) => return self.report_error("The command was not run", error),
        };
        let root = self.collect_variables().project_directory;
        let identity =
            serde_json::json!([root.to_string_lossy(), command.program, command.arguments, command.working_directory]);
        let hash: String = Sha256::digest(identity.to_string()).iter().map(|byte| format!("{byte:02x}")).collect();
        let mut trusted =
            self.settings.other.get(TRUSTED_COMMANDS_KEY).and_then(|list| list.as_array()).cloned().unwrap_or_default();
        if trusted.iter().any(|trusted_hash| *trusted_hash == hash) {
            return self.save_and_start(command);
        }
        let lines = [
            "This command comes from the project file. It can do anything that you can, so run it only if you trust the project.".into(),
            invocation.to_string(),
            format!("It runs in {}", invocation.working_directory.display()),
        ];
        self.show_prompt(Prompt::new(format!("Run {:?}?", command.name), lines).with_destructive_action(
            "Trust and Run",
            move |editor| {
                trusted.push(hash.into());
                editor.settings.other.insert(TRUSTED_COMMANDS_KEY.into(), trusted.into());
                editor.save_and_start(command);
            },
        ));
    }

    fn save_and_start(&mut self, command: CustomCommand) {
        if !command.save_before_execute {
            return self.start_command(&command);
        }
        if self.documents.iter().any(|document| document.path.is_some() && document.is_unsaved()) {
            self.save_all();
        }
        self.projects.pending_command = Some(command);
        poll(self);
    }

    fn start_command(&mut self, command: &CustomCommand) {
        let started = self.build_invocation(command).and_then(|invocation| Ok((invocation.spawn()?, invocation)));
        let ((child, output), invocation) = match started {
            Ok(started) => started,
            Err(error) => return self.report_error("The command was not run", error),
        };
        let (child, sender) = (Arc::new(Mutex::new(child)), self.jobs.sender());
        self.projects.command_run = Some(CommandRun {
            invocation,
            output_lines: VecDeque::new(),
            exit_message: None,
            child: Arc::clone(&child),
        });
        if command.show_output {
            self.messages.push_request(UiRequest::ShowPanel(panel::OUTPUT));
        }
        std::thread::spawn(move || {
            let update = |change: Box<dyn FnOnce(&mut CommandRun) + Send>| {
                let process = Arc::clone(&child);
                sender.send(move |editor| {
                    editor
                        .projects
                        .command_run
                        .iter_mut()
                        .find(|run| Arc::ptr_eq(&run.child, &process))
                        .map(change)
                        .unwrap_or_default()
                });
            };
            for line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
                update(Box::new(move |run| {
                    run.output_lines.push_back(String::from_utf8_lossy(&line).trim_end().to_owned());
                    run.output_lines.drain(..run.output_lines.len().saturating_sub(MAX_OUTPUT_LINES));
                }));
            }
            // Not `wait`, which would hold the lock that `CommandRun::stop` needs.
            let exit_message = loop {
                let state = child.lock().unwrap_or_else(PoisonError::into_inner).try_wait();
                match state {
                    Ok(None) => std::thread::sleep(std::time::Duration::from_millis(50)),
                    Ok(Some(status)) if status.success() => break "Finished".to_owned(),
                    Ok(Some(status)) => break format!("Ended with {status}"),
                    Err(error) => break error.to_string(),
                }
            };
            update(Box::new(|run| run.exit_message = Some(exit_message)));
        });
    }
}
