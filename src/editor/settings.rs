//! Persistent settings and the application's directories.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::Editor;
use crate::formats::write_atomically;

const MAX_RECENT_FILES: usize = 12;

/// The directories for the user's settings and for recovery files, earlier versions and stamps.
#[derive(Clone)]
pub struct AppDirectories {
    pub config: PathBuf,
    pub data: PathBuf,
}

impl AppDirectories {
    /// The platform's directories, or `TILEWRIGHT_HOME` for both.
    pub fn for_current_user() -> Self {
        let app_directory = |base: Option<PathBuf>| base.unwrap_or_else(std::env::temp_dir).join("tilewright");
        match std::env::var_os("TILEWRIGHT_HOME").filter(|directory| !directory.is_empty()) {
            Some(directory) => Self::from_root(Path::new(&directory)),
            None => Self { config: app_directory(dirs::config_dir()), data: app_directory(dirs::data_local_dir()) },
        }
    }

    pub fn from_root(directory: &Path) -> Self {
        let directory = crate::formats::to_absolute_path(directory);
        Self { config: directory.clone(), data: directory }
    }

    fn settings_path(&self) -> PathBuf {
        self.config.join("settings.json")
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::VariantArray)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    #[default]
    Dark,
    Light,
    System,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::VariantArray)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "title_case")]
pub enum Snap {
    Nothing,
    #[default]
    Pixels,
    FineGrid,
    Grid,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    pub theme: Theme,
    pub interface_scale: f32,
    pub wheel_zooms: bool,
    pub snap: Snap,
    pub show_grid: bool,
    pub show_object_names: bool,
    pub show_collision: bool,
    pub animate: bool,
    pub parallax: bool,
    pub highlight_layer: bool,
    /// Key bindings by command id. They override the command's default bindings.
    pub shortcuts: BTreeMap<String, Vec<String>>,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            theme: Theme::default(),
            interface_scale: 1.0,
            wheel_zooms: false,
            snap: Snap::default(),
            show_grid: true,
            show_object_names: true,
            show_collision: false,
            animate: true,
            parallax: true,
            highlight_layer: false,
            shortcuts: BTreeMap::new(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub preferences: Preferences,
    /// Newest first.
    pub recent_files: Vec<PathBuf>,
    /// Settings of other modules, such as the panel layout, by name.
    #[serde(flatten)]
    pub other: BTreeMap<String, serde_json::Value>,
    #[serde(skip)]
    last_saved: Option<Box<Settings>>,
}

impl Settings {
    /// Also returns the parse error, if any. An invalid file is renamed to `settings.broken.json`.
    pub(super) fn load(directories: &AppDirectories) -> (Self, Option<String>) {
        let path = directories.settings_path();
        let parse = |bytes: Vec<u8>| serde_json::from_str::<Self>(&encoding_rs::UTF_8.decode(&bytes).0);
        let (settings, load_error) = match std::fs::read(&path).map(parse) {
            Ok(Ok(settings)) => (settings, None),
            Ok(Err(error)) => {
                let backup_path = path.with_extension("broken.json");
                let _ = std::fs::rename(&path, &backup_path);
                (
                    Self::default(),
                    Some(format!(
                        "The settings could not be read ({error}). They are kept as {}.",
                        backup_path.display()
                    )),
                )
            }
            Err(_) => (Self::default(), None),
        };
        (Self { last_saved: Some(Box::new(settings.clone())), ..settings }, load_error)
    }

    pub fn add_recent_file(&mut self, path: &Path) {
        self.recent_files.retain(|recent_path| recent_path != path);
        // JSON can store only Unicode paths.
        self.recent_files.splice(..0, path.to_str().map(PathBuf::from));
        self.recent_files.truncate(MAX_RECENT_FILES);
    }
}

impl Editor {
    pub(super) fn save_settings(&mut self) {
        let last_saved = self.settings.last_saved.take();
        if last_saved.as_deref() == Some(&self.settings) {
            self.settings.last_saved = last_saved;
            return;
        }
        let (path, settings) = (self.directories.settings_path(), self.settings.clone());
        self.settings.last_saved = Some(Box::new(settings.clone()));
        self.recovery.queue_write(path.clone(), move || {
            let _ = std::fs::create_dir_all(crate::formats::parent_directory(&path));
            write_atomically(&path, &serde_json::to_vec_pretty(&settings).unwrap_or_default())
        });
    }
}
