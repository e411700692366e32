//! The custom properties of all selected items, merged by name.

use std::{path::Path, sync::Arc};

use rustc_hash::FxHashMap;

use crate::{
    edit::objects,
    editor::{Document, InspectorTarget},
    model::{LOCKED_PROPERTY, Properties, Tile, TypedValue},
    project::{InheritedFrom, MemberRule, PropertySources, Types, Usage},
};

#[derive(Clone)]
pub struct PropertyRow {
    pub name: String,
    /// The value of the first selected item.
    pub value: TypedValue,
    /// Set explicitly, not inherited, on at least one selected item.
    pub is_explicit: bool,
    /// The inherited value and a description of its source.
    pub inherited: Option<(TypedValue, String)>,
    pub rule: Option<MemberRule>,
    /// Required, and no file gives it a value.
    pub is_missing: bool,
    /// The values differ, or some items lack the property.
    pub is_mixed: bool,
}

fn list_owners(document: &Document) -> Vec<PropertySources<'_>> {
    static DEFAULT_TILE: std::sync::LazyLock<Tile> = std::sync::LazyLock::new(Tile::default);
    let (map, selection) = (document.map(), &document.selection);
    let tileset =
        selection.tileset.and_then(|key| document.file_map().tileset(key)).map(|map_tileset| &*map_tileset.tileset);
    match selection.inspector_target {
        InspectorTarget::Map => vec![PropertySources::new(Usage::Map, &map.class, &map.properties)],
        InspectorTarget::Layer => selection
            .layers
            .iter()
            .rev()
            .filter_map(|key| map.layer(*key))
            .map(|layer| PropertySources::new(Usage::Layer, &layer.class, &layer.properties))
            .collect(),
        InspectorTarget::Object => objects::iter_selected(map, &selection.objects)
            .map(|(_, object)| PropertySources::from_object(map, object))
            .collect(),
        InspectorTarget::Tileset => tileset
            .map(|tileset| PropertySources::new(Usage::Tileset, &tileset.class, &tileset.properties))
            .into_iter()
            .collect(),
        InspectorTarget::Tile => {
            let tiles =
                selection.tiles.iter().map(|id| tileset.and_then(|tileset| tileset.tile(*id)).unwrap_or(&DEFAULT_TILE));
            tiles.map(|tile| PropertySources::new(Usage::Tile, &tile.class, &tile.properties)).collect()
        }
    }
}

/// Owners with equal keys inherit the same values.
fn get_inheritance_key<'a>(owner: &PropertySources<'a>) -> (&'a str, [Option<*const Properties>; 2]) {
    (owner.class_name, [owner.tile, owner.template].map(|source| source.map(std::ptr::from_ref)))
}

fn build_rows(owner: &PropertySources, types: &Types, directory: &Arc<Path>) -> Vec<PropertyRow> {
    let class = owner.find_class(types);
    let build_row = |(name, value): (&str, &TypedValue)| {
        let rule = class.and_then(|class| class.member(name)).map(|member| member.rule);
        let inherited = owner.find_inherited(types, name).map(|(value, source)| {
            let source = match source {
                InheritedFrom::Template => "its template".to_owned(),
                InheritedFrom::Tile => "its tile".to_owned(),
                InheritedFrom::Class => format!("the class {}", owner.class_name),
            };
            (value.clone(), source)
        });
        PropertyRow {
            name: name.into(),
            value: value.clone(),
            is_explicit: owner.properties.get(name).is_some(),
            inherited,
            rule,
            is_missing: rule.is_some_and(|rule| rule.required) && owner.find_explicit(name).is_none(),
            is_mixed: false,
        }
    };
    owner.merge_values(types, directory).iter().filter(|(name, _)| *name != LOCKED_PROPERTY).map(build_row).collect()
}

/// Returns the first selected item's class name and usage, and the merged rows.
pub fn build_selection_rows(
    document: &Document,
    types: &Types,
    directory: &Arc<Path>,
) -> ((String, Usage), Vec<PropertyRow>) {
    let (owners, mut merged) = (list_owners(document), FxHashMap::<String, (PropertyRow, usize)>::default());
    let (mut first_by_key, mut merged_owner_count) = (FxHashMap::<_, &PropertySources>::default(), 0);
    for owner in &owners {
        // Skip owners that cannot change the merged rows, which is most of a large selection.
        let is_redundant = |first: &&PropertySources| {
            let is_already_mixed = |name| merged.get(name).is_some_and(|(row, _)| row.is_mixed);
            let mut pairs = first.properties.iter().zip(owner.properties.iter());
            first.properties.iter().count() == owner.properties.iter().count()
                && pairs.all(|(a, b)| a.0 == b.0 && (a.1 == b.1 || is_already_mixed(a.0)))
        };
        if first_by_key.get(&get_inheritance_key(owner)).is_some_and(is_redundant) {
            continue;
        }
        first_by_key.entry(get_inheritance_key(owner)).or_insert(owner);
        merged_owner_count += 1;
        for owner_row in build_rows(owner, types, directory) {
            match merged.get_mut(&owner_row.name) {
                None => drop(merged.insert(owner_row.name.clone(), (owner_row, 1))),
                Some((row, count)) => {
                    *count += 1;
                    row.is_mixed |= row.value != owner_row.value;
                    row.is_explicit |= owner_row.is_explicit;
                    row.inherited = row.inherited.take().or(owner_row.inherited);
                }
            }
        }
    }
    let mut rows: Vec<PropertyRow> = merged
        .into_values()
        .map(|(row, count)| PropertyRow { is_mixed: row.is_mixed || count < merged_owner_count, ..row })
        .collect();
    // Sort by name, so that a row does not move when an inherited value is overridden.
    rows.sort_by_cached_key(|row| (row.name.to_lowercase(), row.name.clone()));
    (owners.first().map(|owner| (owner.class_name.to_owned(), owner.usage)).unwrap_or_default(), rows)
}
