//! Automatic fixes for problems.

use std::path::PathBuf;

use crate::{
    edit,
    model::{Cell, Map, ObjectDelta, TypedValue},
    project::{Config, FilePart},
};

#[derive(Clone, Debug, PartialEq)]
pub enum Fix {
    SetProperty {
        name: String,
        value: TypedValue,
        label: String,
    },
    Rename(String),
    NewId,
    MoveBy(ObjectDelta),
    EraseUnknownTiles,
    /// In every file that has the reference. See `Project::redirect_references`.
    RedirectReferences {
        from: PathBuf,
        to: PathBuf,
    },
}

impl Fix {
    /// The text of the fix's button.
    pub fn label(&self, config: &Config) -> String {
        match self {
            Self::SetProperty { label, .. } => label.clone(),
            Self::Rename(name) => format!("Rename to {name}"),
            Self::NewId => "Give it a new id".into(),
            Self::MoveBy(_) => "Move it out".into(),
            Self::EraseUnknownTiles => "Erase them".into(),
            Self::RedirectReferences { to, .. } => format!("Use {}", config.display_path(to)),
        }
    }

    /// Fixes the `part` of `map` that has the problem. `RedirectReferences` is not an edit of one map, and does nothing
    /// here.
    pub fn apply(&self, map: &mut Map, part: FilePart) {
        match (self, part) {
            (Self::SetProperty { name, value, .. }, FilePart::Object(location)) => {
                location.edit(map, |object| object.properties.set(name, value.clone()))
            }
            (Self::SetProperty { name, value, .. }, FilePart::File) => map.properties.set(name, value.clone()),
            (Self::Rename(name), FilePart::Object(location)) => {
                location.edit(map, |object| object.name = Some(name.clone()))
            }
            (Self::MoveBy(delta), FilePart::Object(location)) => {
                location.edit(map, |object| edit::objects::translate_by(object, *delta))
            }
            (Self::NewId, FilePart::Object(location)) => {
                let id = map.allocate_object_id();
                location.edit(map, |object| object.id = id);
            }
            (Self::EraseUnknownTiles, _) => {
                let tilesets = map.tilesets.clone();
                let erase_unknown =
                    |cell| if super::tiles::is_unknown_tile(&tilesets, cell) { Cell::EMPTY } else { cell };
                map.edit_layers(|layer| {
                    if let Some(tiles) = layer.tiles_mut() {
                        tiles.cells.replace_tiles(erase_unknown);
                    }
                });
            }
            _ => {}
        }
    }
}
