//! Renames or moves a file or directory, and updates every reference to it.

use std::{
    fs::File,
    path::{Path, PathBuf},
    sync::Arc,
};

use rustc_hash::FxHashMap;

use super::orx_paths::{self, is_orx_file};
use crate::{
    formats::{Cause, Content, FileError, parent_directory, spriteset::linked_tileset_path},
    model::{FileRef, Object, Value},
    project::{
        ChangeError, FileMove, Link, Project, Transaction, TransactionBuilder, TransactionSide,
        index::{
            directory_walk::list_candidates,
            file_kind::{find_words, is_ldtk_file, list_journal_paths},
            file_lookup::PathResolver,
            references::{ReferenceEditor, update_chipset_names, update_moved_reference},
        },
        links::{exits::list_exits, link_editing::set_property_value, map_names::MapResolver},
    },
};

const RULES_FILE: &str = "rules.txt";

impl Project {
    /// Runs `edit` on each exit in `content`, with its resolved link.
    pub(in crate::project) fn edit_exits(
        &self,
        map_resolver: &MapResolver,
        path: &Path,
        content: &mut Content,
        edit: impl Fn(&Link, &mut Object),
    ) {
        let Content::Map(map) = content else { return };
        let mut edited_exits = FxHashMap::default();
        let objects: Vec<_> = map.objects().map(|(_, object)| object).collect();
        for exit in list_exits(&self.config, map) {
            let (original, link) = (objects[exit.location.index], Link::resolve(self, map_resolver, path, &exit));
            let mut edited = Object::clone(original);
            edit(&link, &mut edited);
            if edited != **original {
                edited_exits.insert(original.key, edited);
            }
        }
        if !edited_exits.is_empty() {
            Arc::make_mut(map).edit_objects(
                |object| edited_exits.contains_key(&object.key),
                |object| object.clone_from(&edited_exits[&object.key]),
            );
        }
    }

    pub fn move_file(&self, from: &Path, to: &Path) -> Result<Transaction, ChangeError> {
        let reject = |reason: &str| Err(ChangeError::Rejected(format!("{} {reason}", self.config.display_path(from))));
        let extension = |path: &Path| path.extension().map(std::ffi::OsStr::to_ascii_lowercase);
        if to.starts_with(from) {
            return reject("cannot be moved into itself");
        } else if self.config.root.starts_with(from) || self.config.is_config_file(from) {
            return reject("is where the project is kept, and cannot be moved while it is open");
        } else if from.is_file() && extension(from) != extension(to) {
            return reject("must keep its extension; Save As changes a file's format");
        } else if list_journal_paths(from).iter().any(|path| path.metadata().is_ok_and(|journal| journal.len() > 0)) {
            return reject("has pending changes in a -wal or -journal file; open and close it in its program first");
        }
        let file_move = FileMove::new(from, to);
        file_move.verify(TransactionSide::After)?;
        let find_moved_path = |path: &Path| file_move.map_path(TransactionSide::After, path);
        let mut builder =
            TransactionBuilder::new(self, format!("Rename {}", from.file_name().unwrap_or_default().to_string_lossy()));
        self.update_exit_map_names(&mut builder, &find_moved_path)?;
        self.update_moved_paths(&mut builder, &find_moved_path)?;
        // The references in the moved files are relative to a new directory.
        builder.edit_files(
            self.summaries().map(|(path, _)| path.to_owned()).filter(|path| path.starts_with(from)),
            |_, _| (),
        )?;
        builder.set_move(file_move.clone());
        let mut transaction = self.build_move_transaction(builder, &find_moved_path)?;
        self.add_ldtk_dependents(&mut transaction, from);
        transaction.notes.extend(self.list_separated_followers(&find_moved_path));
        Ok(transaction)
    }

    fn build_move_transaction(
        &self,
        builder: TransactionBuilder,
        find_moved_path: &impl Fn(&Path) -> Option<PathBuf>,
    ) -> Result<Transaction, ChangeError> {
        let mut transaction = builder.build()?;
        let orx_maps = self.maps().map(|(path, _)| path).filter(|path| is_orx_file(path));
        orx_paths::update_moved_paths(
            &mut transaction,
            orx_maps,
            &PathResolver::new(&self.config.root),
            find_moved_path,
        );
        Ok(transaction)
    }

    /// Lists as unwritable the LDtk files in which a path contains the name of `moved_path`. They are not indexed.
    fn add_ldtk_dependents(&self, transaction: &mut Transaction, moved_path: &Path) {
        let name = moved_path.file_name().unwrap_or_default().to_string_lossy();
        let end = if moved_path.is_dir() { '/' } else { '"' };
        let fragments = ['"', '/'].map(|start| format!("{start}{name}{end}"));
        let mut paths = list_candidates(&self.config.directories, &self.config.directories, |_| true);
        paths.retain(|path| is_ldtk_file(path) && transaction.unwritable.iter().all(|error| error.file != *path));
        paths.sort();
        for path in paths {
            let matches = File::open(&path).and_then(|file| find_words(file, fragments.each_ref().map(String::as_str)));
            if matches.is_ok_and(|matches| matches.contains(&true)) {
                let cause =
                    Cause::Invalid(format!("it has a path with {name:?} in it, and LDtk files are only imported"));
                transaction.unwritable.push(Arc::new(FileError::new(&path, cause)));
            }
        }
    }

    /// A note for each TSX that would no longer have the directory and stem of the spriteset that it follows.
    fn list_separated_followers(&self, find_moved_path: &impl Fn(&Path) -> Option<PathBuf>) -> Vec<String> {
        let find_new_path = |path: &Path| find_moved_path(path).unwrap_or_else(|| path.to_owned());
        let notes = self.summaries().filter_map(|(path, summary)| {
            let Content::Tileset(tileset) = &summary.content else { return None };
            let spriteset = tileset.spriteset_file()?.path();
            let (new_path, new_spriteset) = (find_new_path(path), find_new_path(spriteset));
            let expected_path = linked_tileset_path(&new_spriteset);
            (path == linked_tileset_path(spriteset) && new_path != expected_path).then(|| {
                let [tsx, spriteset, expected] =
                    [&new_path, &new_spriteset, &expected_path].map(|path| self.config.display_path(path));
                format!("{tsx} follows {spriteset} only while it is called {expected}. Rename the other file too.")
            })
        });
        notes.collect()
    }

    /// Replaces every reference to `from`, which may be missing or in the wrong letter case, with `to`. Moves no file.
    pub fn redirect_references(&self, from: &Path, to: &Path) -> Result<Transaction, ChangeError> {
        let mut builder = TransactionBuilder::new(self, format!("Point to {}", self.config.display_path(to)));
        let find_moved_path = |path: &Path| (path == from).then(|| to.to_owned());
        self.update_moved_paths(&mut builder, &find_moved_path)?;
        self.build_move_transaction(builder, &find_moved_path)
    }

    /// Exits that name their map with a string keep their `MapNameStyle`.
    fn update_exit_map_names(
        &self,
        builder: &mut TransactionBuilder,
        find_moved_path: &(impl Fn(&Path) -> Option<PathBuf> + Sync),
    ) -> Result<(), ChangeError> {
        let path_resolver = PathResolver::new(&self.config.root);
        let map_resolver = MapResolver::new(self, &path_resolver);
        let find_new_path = |path: &Path| find_moved_path(path).unwrap_or_else(|| path.to_owned());
        let update_map_name = |link: &Link, exit: &mut Object| {
            let Some((name_style, target)) = link.name_style.as_ref().zip(link.map.as_deref()) else { return };
            let text = name_style.format_name(&find_new_path(&link.source), &find_new_path(target));
            if text != name_style.format_name(&link.source, target) {
                set_property_value(exit, &link.exit.rule.map, Value::String(text));
            }
        };
        Ok(builder.edit_all_files(|path, content| self.edit_exits(&map_resolver, path, content, update_map_name))?)
    }

    fn update_moved_paths(
        &self,
        builder: &mut TransactionBuilder,
        find_moved_path: &(impl Fn(&Path) -> Option<PathBuf> + Sync),
    ) -> Result<(), ChangeError> {
        let create_editor = |directory: &Path| {
            let directory: Arc<Path> = directory.into();
            let base_directory = Arc::clone(&directory);
            ReferenceEditor {
                types: &self.config.types,
                directory: base_directory,
                edit: move |file: &mut FileRef| update_moved_reference(file, &directory, find_moved_path),
            }
        };
        builder.edit_all_files(|path, content| {
            let original = content.clone();
            if !is_orx_file(path) {
                create_editor(parent_directory(path)).edit_content(content);
            }
            if *content != original {
                update_chipset_names(path, content);
            }
        })?;
        let path_resolver = PathResolver::new(&self.config.root);
        builder.edit_open_documents(is_orx_file, |path, content| {
            create_editor(parent_directory(path)).edit_content(content);
            orx_paths::update_extra_sections(path, content, &path_resolver, find_moved_path);
        });
        for world in self.worlds() {
            builder.edit_world(world.path(), |world| world.update_moved_paths(self, find_moved_path))?;
        }
        self.update_rule_lists(builder, find_moved_path)?;
        builder.edit_config(|config| {
            let mut types = crate::project::Types::clone(&config.types);
            create_editor(&config.root).edit_defaults(&mut types);
            config.set_types(types);
            config.project_file.update_moved_paths(find_moved_path);
        })
    }

    /// Updates the automapping rule lists in the maps' directories and in the project file, and the lists that they
    /// include.
    fn update_rule_lists(
        &self,
        builder: &mut TransactionBuilder,
        find_moved_path: impl Fn(&Path) -> Option<PathBuf>,
    ) -> Result<(), ChangeError> {
        let mut pending: Vec<PathBuf> = self.maps().map(|(path, _)| path.with_file_name(RULES_FILE)).collect();
        pending.extend(self.config.project_file.automapping_rules());
        let mut visited = rustc_hash::FxHashSet::default();
        while let Some(list_path) = pending.pop() {
            let Some(text) =
                visited.insert(list_path.clone()).then(|| crate::project::read_text(&list_path).ok()).flatten()
            else {
                continue;
            };
            let [directory, new_directory]: [Arc<Path>; 2] =
                [&list_path, find_moved_path(&list_path).as_ref().unwrap_or(&list_path)]
                    .map(|path| parent_directory(path).into());
            let lines = text.split_inclusive('\n').map(|line| {
                let raw_path = line.trim_start_matches('\u{FEFF}').trim();
                if raw_path.is_empty() || raw_path.starts_with(['#', '[']) || raw_path.starts_with("//") {
                    return line.to_owned();
                }
                let old_target = FileRef::from_raw_path(raw_path, &directory).path().to_owned();
                let target = find_moved_path(&old_target).unwrap_or_else(|| old_target.clone());
                pending.extend(
                    Some(old_target).filter(|path| path.extension().is_some_and(|extension| extension == "txt")),
                );
                if FileRef::from_raw_path(raw_path, &new_directory).path() == target {
                    return line.to_owned();
                }
                line.replacen(raw_path, &FileRef::from_path(&target).to_raw_path(&new_directory), 1)
            });
            builder.write_file(&list_path, lines.collect::<String>())?;
        }
        Ok(())
    }
}
