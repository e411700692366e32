//! Builds a level database in one transaction, on a copy of the opened or the existing one.

use std::{io, path::Path, sync::Arc};

use super::error::SaveError;
use super::{
    Source,
    database::{LEVEL, Table, Tables},
    file::{self, WorkingCopy},
    rows::{self, GameRows},
    stored_map,
};
use crate::formats::error::Rejection;
use crate::{
    formats::{
        Loss, LossKind, WriteOutput,
        export::{clone_without_templates, filter_new_losses, ok_if_no_errors},
    },
    model::Map,
};

fn list_losses(map: &Map) -> Vec<Loss> {
    let (width, height) = map.grid.tile_size.to_tuple();
    let non_square_loss = (width != height)
        .then(|| format!("the tile height of {height}: the game uses the width, {width}, for both sides"));
    let templates = map.objects().filter(|(_, object)| object.template.is_some());
    let template_losses = templates.map(|(_, object)| format!("object {}: the link to its template", object.id.0));
    Loss::from_descriptions(LossKind::Dropped, non_square_loss.into_iter().chain(template_losses))
}

/// An export may replace one level only, and nothing else in a database that was not opened.
fn check_export_target(tables: &Tables) -> Result<(), SaveError> {
    let reason = if ![&tables.level, &tables.sprites, &tables.placements].into_iter().all(Table::matches_schema) {
        "its table level, sprite or levelsprite holds other data than a level".to_owned()
    } else if !tables.other_levels.is_empty() {
        let level_count = tables.other_levels.len() + 1;
        format!("it holds {level_count} levels that share their sprites; open it to edit the first")
    } else {
        return Ok(());
    };
    Err(Rejection { reasons: vec![reason] }.into())
}

/// `loaded` is the map and file as they were opened, when overwriting that file.
pub fn write_level(map: &Map, path: &Path, loaded: Option<(&Map, &Source)>) -> Result<WriteOutput, SaveError> {
    let (images, detached) = (Arc::default(), clone_without_templates(map));
    let (after, background) = rows::build_game_rows(&detached, path, &images)?;
    let mut database = match (loaded, file::open_existing(path)) {
        (Some((_, source)), _) => WorkingCopy::new(source.bytes.as_slice())?,
        (None, Some(existing)) => WorkingCopy::new(existing)?,
        (None, None) => WorkingCopy::new(io::empty())?,
    };
    let transaction = database.connection.transaction()?;
    let mut tables = Tables::read(&transaction)?;
    let is_external = loaded.is_some_and(|(_, source)| !source.has_stored_map);
    let (mut before, is_background_changed) = match loaded {
        // In rows written by another program, only edited values change, whatever their representation.
        Some((loaded, _)) if is_external => {
            let (before, old_background) = rows::build_game_rows(loaded, path, &images)?;
            (before, !old_background.has_same_pixels(&background))
        }
        _ => {
            if loaded.is_none() {
                check_export_target(&tables)?;
            }
            let stored_text = stored_map::read_map_text(&transaction);
            let [level, sprites, placements] = [&tables.level, &tables.sprites, &tables.placements]
                .map(|table| table.select_columns(|column| stored_map::has_column_property(&stored_text, column)));
            (GameRows { level, sprites, placements, property_errors: Vec::new() }, true)
        }
    };
    ok_if_no_errors((), filter_new_losses(after.property_errors.clone(), &before.property_errors))?;
    before
        .sprites
        .retain(|id, _| after.sprites.contains_key(id) || !tables.shared_sprite_ids.contains(&i64::from(*id)));
    if is_external && is_background_changed {
        // A padded background grows when it is first redrawn.
        for row in before.level.values_mut() {
            row.remove("map_width");
            row.remove("map_height");
        }
    }
    if !is_external {
        for table in [&mut tables.level, &mut tables.sprites, &mut tables.placements] {
            table.create_if_missing(&transaction)?;
        }
    }
    tables.level.apply_diff(&transaction, &before.level, &after.level)?;
    tables.sprites.apply_diff(&transaction, &before.sprites, &after.sprites)?;
    tables.placements.apply_diff(&transaction, &before.placements, &after.placements)?;
    if is_background_changed {
        Table::read(&transaction, &LEVEL)?.write_background(&transaction, &background)?;
    }

    let editor_only_data = rows::list_editor_only_data(&detached);
    let is_changed = if !is_external || !editor_only_data.is_empty() {
        let mut entries = stored_map::build_entries(&detached, path).map_err(Rejection::from_error)?;
        entries.insert("digest".into(), stored_map::compute_digest(&transaction, &Tables::read(&transaction)?)?);
        // The digest covers the game's tables.
        stored_map::write_entries(&transaction, &entries)?
    } else {
        transaction.total_changes() > 0
    };
    transaction.commit()?;

    let accepted_losses = loaded
        .map(|(loaded, _)| [list_losses(loaded), rows::list_editor_only_data(loaded)].concat())
        .unwrap_or_default();
    let bytes = match loaded {
        Some((_, source)) if !is_changed => source.bytes.clone(),
        _ => database.into_bytes()?,
    };
    Ok(WriteOutput {
        bytes,
        companions: Vec::new(),
        losses: filter_new_losses([list_losses(map), editor_only_data].concat(), &accepted_losses),
    })
}
