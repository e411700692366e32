//! Locates a project on disk, and combines its project file and settings file.

pub(super) mod custom_command;
pub(super) mod json_text;
pub(super) mod project_file;
pub(super) mod settings;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{ProjectFile, Settings, SettingsFile, TypeId, Types, import_types};
use crate::formats::{FileError, parent_directory, to_absolute_path};

#[derive(Clone, Debug)]
pub struct Config {
    pub root: PathBuf,
    /// The directories, or single files, that are indexed.
    pub directories: Vec<PathBuf>,
    pub project_file: ProjectFile,
    pub settings_file: SettingsFile,
    /// With the members' rules.
    pub types: Arc<Types>,
    /// A file that cannot be read is treated as empty, and is never overwritten.
    pub failures: Vec<Arc<FileError>>,
}

fn is_project_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == ProjectFile::EXTENSION)
}

fn find_project_file(directory: &Path) -> Option<PathBuf> {
    directory.read_dir().ok()?.flatten().map(|entry| entry.path()).filter(|path| is_project_file(path)).min()
}

impl Config {
    /// Whether opening `path` means opening a project.
    pub fn is_project(path: &Path) -> bool {
        path.is_dir() || is_project_file(path) || path.ends_with(SettingsFile::NAME)
    }

    /// The nearest directory at or above `path` that has a project file or a `tilewright.toml`.
    pub fn find_root(path: &Path) -> Option<&Path> {
        path.ancestors()
            .find(|directory| directory.join(SettingsFile::NAME).is_file() || find_project_file(directory).is_some())
    }

    /// The project that `path` names or is inside. A directory outside any project is itself a project; a file outside
    /// any project is a project of only that file.
    pub fn find(path: &Path) -> Self {
        let path = to_absolute_path(path);
        let start_directory = if path.is_dir() { &path } else { parent_directory(&path) };
        let declared_root = Self::find_root(&path);
        let mut config = Self::read(declared_root.unwrap_or(start_directory), is_project_file(&path).then_some(&path));
        if declared_root.is_none() {
            config.directories.clear();
        }
        if path != config.root || declared_root.is_none() {
            config.include(&path);
        }
        config
    }

    /// Ensures that `path` is indexed.
    pub fn include(&mut self, path: &Path) {
        if !self.contains(path) && !self.is_config_file(path) {
            self.directories.push(path.to_owned());
        }
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.directories.iter().any(|directory| path.starts_with(directory))
    }

    /// Whether a change to this file changes the configuration.
    pub fn is_config_file(&self, path: &Path) -> bool {
        (is_project_file(path) && parent_directory(path) == self.root) || path == self.settings_file.path()
    }

    /// The files that the configuration is read from, whether they exist or not.
    pub fn source_files(&self) -> impl Iterator<Item = PathBuf> {
        let paths = [self.project_file.path(), self.settings_file.path()].map(Path::to_owned);
        paths.into_iter().chain(self.project_file.object_types_file())
    }

    /// Reads the configuration files again.
    #[must_use]
    pub fn reload(&self) -> Self {
        let mut config = Self::read(&self.root, Some(self.project_file.path()).filter(|path| path.exists()));
        if config.project_file.indexed_directories() == self.project_file.indexed_directories() {
            config.directories.clone_from(&self.directories);
        }
        config
    }

    fn read(root: &Path, project_file: Option<&Path>) -> Self {
        let mut failures = Vec::new();
        let mut record_failure = |error| failures.push(Arc::new(error));
        let name = root.file_name().map_or("game".into(), |name| name.to_string_lossy());
        // Files are named after the directory, and hidden ones are not indexed.
        let name = name.trim_start_matches('.');
        let existing_path = project_file.map(Path::to_owned).or_else(|| find_project_file(root));
        let path = existing_path.clone().unwrap_or_else(|| root.join(format!("{name}.{}", ProjectFile::EXTENSION)));
        let project_file = existing_path.and_then(|path| ProjectFile::open(&path).map_err(&mut record_failure).ok());
        let project_file = project_file.unwrap_or_else(|| ProjectFile::new(&path));
        let settings_file =
            SettingsFile::open(root).map_err(&mut record_failure).unwrap_or_else(|()| SettingsFile::new(root));
        let mut types = project_file.types();
        let object_types_file = project_file.object_types_file().filter(|path| path.exists());
        if let Some(mut legacy_types) =
            object_types_file.and_then(|path| import_types(&path).map_err(&mut record_failure).ok())
        {
            legacy_types
                .classes
                .retain(|class| !types.classes.iter().any(|declared_class| declared_class.conflicts_with(class)));
            types.merge(legacy_types);
            // The project file does not list these classes, so they get ids from the end of the range.
            let imported = types.classes.iter_mut().filter(|class| class.id == TypeId::default());
            for (class, id) in imported.zip((0..u64::MAX).rev()) {
                class.id = TypeId(id);
            }
        }
        for class in &mut types.classes {
            let Some(rules) = settings_file.settings.rules.get(&class.name) else { continue };
            class
                .members
                .iter_mut()
                .for_each(|member| member.rule = rules.get(&member.name).copied().unwrap_or_default());
        }
        let directories = Some(project_file.indexed_directories()).filter(|directories| !directories.is_empty());
        let directories = directories.unwrap_or_else(|| vec![root.to_owned()]);
        Self { root: root.to_owned(), directories, project_file, settings_file, types: Arc::new(types), failures }
    }

    pub fn settings(&self) -> &Settings {
        &self.settings_file.settings
    }

    pub fn settings_mut(&mut self) -> &mut Settings {
        &mut self.settings_file.settings
    }

    /// Stores the types in the project file and their rules in the settings. Writes nothing to disk.
    pub fn set_types(&mut self, types: Types) {
        if types == *self.types {
            return;
        }
        let rules = &mut self.settings_file.settings.rules;
        for class in &self.types.classes {
            rules
                .entry(class.name.clone())
                .and_modify(|member_rules| member_rules.retain(|name, _| class.member(name).is_none()));
        }
        for class in &types.classes {
            for member in class.members.iter().filter(|member| member.rule != Default::default()) {
                rules.entry(class.name.clone()).or_default().insert(member.name.clone(), member.rule);
            }
        }
        rules.retain(|_, member_rules| !member_rules.is_empty());
        self.project_file.set_types(&types);
        self.types = Arc::new(types);
    }

    /// Formats `path` for display: relative to the project's root, with forward slashes.
    pub fn display_path(&self, path: &Path) -> String {
        crate::model::FileRef::from_path(path).to_raw_path(&self.root).into_owned()
    }
}
