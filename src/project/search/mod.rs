//! Find and replace across a project.

pub(super) mod completion_index;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use rayon::prelude::*;
use regex_lite::{NoExpand, Regex, RegexBuilder};

use super::{
    ChangeError, FilePart, FileSummary, Location, ObjectLocation, Project, PropertyOwner, Transaction,
    TransactionBuilder,
    index::property_owners::{
        ValueEditor, describe_object, edit_property_owners, edit_shared, list_property_owners, visit_values,
    },
};
use crate::{
    edit,
    formats::{Content, parent_directory},
    model::{Cell, FileRef, Map, MapTileset, Properties, TileId, TileRef, Tileset, TypedValue, Value},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::Display, strum::VariantArray)]
pub enum SearchField {
    #[default]
    #[strum(serialize = "Object name")]
    Name,
    Class,
    #[strum(serialize = "Property name")]
    PropertyName,
    #[strum(serialize = "Property value")]
    PropertyValue,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TextQuery {
    pub field: SearchField,
    pub text: String,
    /// Matches the whole text case-sensitively, instead of any substring case-insensitively.
    pub is_exact: bool,
}

/// One tile of an external tileset, or of the embedded tilesets with the same name and image.
#[derive(Clone, Debug, PartialEq)]
pub struct TileQuery {
    pub tileset: MapTileset,
    pub id: TileId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SearchResult {
    pub location: Location,
    pub text: String,
}

struct Matcher(Regex);

impl Matcher {
    fn new(query: &TextQuery) -> Option<Self> {
        let text = Some(regex_lite::escape(&query.text)).filter(|text| !text.is_empty())?;
        let pattern = if query.is_exact { format!("^{text}$") } else { text };
        RegexBuilder::new(&pattern).case_insensitive(!query.is_exact).build().ok().map(Self)
    }

    fn replace(&self, text: &str, replacement: &str) -> Option<String> {
        self.0.is_match(text).then(|| self.0.replace_all(text, NoExpand(replacement)).into_owned())
    }

    /// The display text of each match in `owner`.
    fn find_matches(&self, field: SearchField, owner: &PropertyOwner, directory: &Path) -> Vec<String> {
        let mut matches = Vec::new();
        match field {
            SearchField::Name => {
                matches.extend((owner.object.is_some() && self.0.is_match(owner.name)).then(|| owner.describe()))
            }
            SearchField::Class => matches.extend(self.0.is_match(owner.class).then(|| owner.describe())),
            SearchField::PropertyName | SearchField::PropertyValue => {
                visit_values(owner.properties, &mut |name, typed| {
                    let (member_name, value) = (
                        name.rsplit('.').next().filter(|segment| !segment.ends_with(']')),
                        typed.value.text(directory),
                    );
                    if self.0.is_match(if field == SearchField::PropertyName {
                        member_name.unwrap_or_default()
                    } else {
                        &value
                    }) {
                        matches.push(format!(
                            "{}: {name} = {}",
                            owner.describe(),
                            value.lines().next().unwrap_or_default()
                        ));
                    }
                })
            }
        }
        matches
    }

    fn rename_properties(&self, properties: &mut Properties, replacement: &str) {
        for (name, _) in properties.clone().iter() {
            self.replace(name, replacement).filter(|new| !new.is_empty()).inspect(|new| properties.rename(name, new));
        }
    }
}

impl TileQuery {
    /// The gid of the tile in `map`, unless another tileset's range hides it.
    fn find_cell(&self, map: &Map) -> Option<Cell> {
        let map_tileset = edit::tilesets::find_similar(map, &self.tileset)?;
        Some(map_tileset.cell(self.id, Default::default()))
            .filter(|cell| map.tile(*cell).is_some_and(|tile| tile.map_tileset.key == map_tileset.key))
    }

    fn find_matches(&self, summary: &FileSummary) -> Vec<(FilePart, String)> {
        let Some((map, gid)) = summary.map().and_then(|map| Some((map, self.find_cell(map)?.gid()))) else {
            return Vec::new();
        };
        let cells = summary
            .tile_usages
            .iter()
            .filter(|usage| usage.gid == gid)
            .map(|usage| (usage.first_cell, super::format_count(usage.count, "cell")));
        let objects =
            ObjectLocation::iter_objects(map).filter(|(_, object)| object.cell.is_some_and(|cell| cell.gid() == gid));
        cells
            .chain(objects.map(|(location, object)| {
                (FilePart::Object(location), describe_object(map.object_class(object), object))
            }))
            .collect()
    }
}

impl Project {
    fn collect_results(
        &self,
        find_matches: impl Fn(&Path, &FileSummary) -> Vec<(FilePart, String)> + Sync,
    ) -> Vec<SearchResult> {
        let summaries: Vec<_> = self.summaries().collect();
        let results = summaries.into_par_iter().flat_map_iter(|(path, summary)| {
            find_matches(path, summary)
                .into_iter()
                .map(|(part, text)| SearchResult { location: Location { file: path.to_owned(), part }, text })
        });
        results.collect()
    }

    pub fn find_text(&self, query: &TextQuery) -> Vec<SearchResult> {
        let Some(matcher) = Matcher::new(query) else { return Vec::new() };
        self.collect_results(|path, summary| {
            let match_owner = |owner: PropertyOwner| {
                matcher
                    .find_matches(query.field, &owner, parent_directory(path))
                    .into_iter()
                    .map(move |text| (owner.part, text))
                    .collect::<Vec<_>>()
            };
            list_property_owners(&summary.content).into_iter().flat_map(match_owner).collect()
        })
    }

    /// One result for the cells of each map, and one for each object.
    pub fn find_tile(&self, tile: &TileQuery) -> Vec<SearchResult> {
        self.collect_results(|_, summary| tile.find_matches(summary))
    }

    /// The maps, tilesets and templates that refer to a file.
    pub fn list_dependents(&self, file: &Path) -> Vec<PathBuf> {
        let is_same_path = |target: &Path| target.as_os_str().eq_ignore_ascii_case(file);
        let dependents = self
            .summaries()
            .filter(|(_, summary)| summary.references.iter().any(|reference| is_same_path(&reference.target)));
        dependents.map(|(path, _)| path.to_owned()).collect()
    }

    /// Exits to renamed spawns are updated. A value that would no longer parse as its type, and a property whose new
    /// name already exists, are unchanged.
    pub fn replace_text(&self, query: &TextQuery, replacement: &str) -> Result<Transaction, ChangeError> {
        let mut builder = TransactionBuilder::new(self, format!("Replace {}", query.text));
        let Some(matcher) = Matcher::new(query) else { return builder.build() };
        if query.field == SearchField::Name {
            self.update_spawn_references(&mut builder, |link, name| {
                matcher.replace(name, replacement).filter(|_| link.resolved_arrival.position().is_some())
            })?;
        }
        builder.edit_all_files(|path, content| {
            let directory = &Arc::from(parent_directory(path));
            let replace_value = |typed: &mut TypedValue| match (&mut typed.value, query.field) {
                (Value::Class(members), SearchField::PropertyName) => matcher.rename_properties(members, replacement),
                (Value::Class(_) | Value::List(_) | Value::Unknown { .. }, _) | (_, SearchField::PropertyName) => {}
                (value, _) => {
                    let replaced = matcher.replace(&value.text(directory), replacement);
                    *value = replaced
                        .and_then(|text| Value::parse(value.kind(), &text, directory))
                        .unwrap_or_else(|| value.clone());
                }
            };
            let value_editor = ValueEditor { types: &self.config.types, directory, edit: replace_value };
            match (query.field, &mut *content) {
                (SearchField::Name, Content::Map(map)) => edit_shared(map, |map| {
                    map.edit_objects(
                        |object| matcher.0.is_match(object.name()),
                        |object| object.name = matcher.replace(object.name(), replacement),
                    );
                }),
                (SearchField::Name, _) => {}
                (SearchField::Class, _) => edit_property_owners(content, |owner| {
                    *owner.explicit_class = matcher
                        .replace(owner.explicit_class, replacement)
                        .unwrap_or_else(|| owner.explicit_class.clone());
                }),
                (SearchField::PropertyName, _) => {
                    value_editor.edit_content(content);
                    edit_property_owners(content, |owner| matcher.rename_properties(owner.properties, replacement));
                }
                (SearchField::PropertyValue, _) => value_editor.edit_content(content),
            }
        })?;
        builder.build()
    }

    /// Replaces the tile in the cells and objects of every map, keeping their flips. The new tile's tileset is added to
    /// each map that lacks it.
    pub fn replace_tile(&self, old: &TileQuery, new: &TileQuery) -> Result<Transaction, ChangeError> {
        let name = |tileset: &Tileset, id: TileId| format!("{} {}", tileset.name, id.0);
        let mut builder = TransactionBuilder::new(self, format!("Replace Tile {}", name(&old.tileset.tileset, old.id)));
        let file = new.tileset.file.as_ref().map(|file| FileRef::from_path(file.path()));
        let map_tileset = MapTileset { file, ..new.tileset.clone() };
        builder.edit_files(self.find_tile(old).into_iter().map(|result| result.location.file), |_, content| {
            let Content::Map(map) = content else { return };
            edit_shared(map, |map| {
                let new = edit::tilesets::import_cell(
                    map,
                    TileRef { map_tileset: &map_tileset, id: new.id, flips: Default::default() },
                );
                let Some(old) = old.find_cell(map) else { return };
                edit::tilesets::replace_cells(map, |cell| {
                    if cell.gid() == old.gid() { new.with_flips(cell.flips()) } else { cell }
                });
            });
        })?;
        builder.build()
    }
}
