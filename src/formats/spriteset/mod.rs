//! Subsurfer spritesets, their C header, and their linked TSX tileset.

mod element;
mod header;
mod linked_tileset;
mod patch;
mod read;

use std::{
    collections::BTreeMap,
    path::Path,
    sync::{Arc, Mutex, PoisonError},
};

pub use header::Header;
pub use linked_tileset::{build_linked_tileset, has_linked_tileset, linked_tileset_path};

use super::{
    Capabilities, Cause, Companions, Content, ContentKind, FileError, Format, Loss, LossKind, ParsedFile, ReadContext,
    UnsupportedContent, WriteJob, WriteOutput,
    export::{DocumentPart, Feature, check_tile_count, file_stem, list_tileset_losses, ok_if_no_errors},
    parent_directory,
    tiled::XmlTree,
};
use crate::model::{
    Animation, FPS_OPTION, Image, ImageSource, LABEL_PROPERTY, Sequence, SequenceStep, Sprite, Spriteset, TileId,
    Tileset, Value, is_spriteset_property,
};

const NAMESPACE: &str = "http://subsurfer.sourceforge.net/";

/// A write may be cancelled, so the last state written is not always the one on disk.
const MAX_PREVIOUS_STATES: usize = 8;

pub struct Subsurfer;

type SpriteState = BTreeMap<TileId, Sprite>;

struct Source {
    tree: XmlTree,
    /// As listed in the file, which may repeat an option.
    spriteset: Spriteset,
    /// The sprites as they were read and as they were written since, the newest last.
    previous_states: Mutex<Vec<SpriteState>>,
}

/// Converts the job's tileset to a spriteset. Plain tile animations become sequences too.
fn build_spriteset(job: &WriteJob) -> Result<Spriteset, FileError> {
    let tileset = job.require_tileset()?;
    check_tile_count([tileset]).map_err(|error| job.rejection_error(vec![error.to_string()]))?;
    let mut spriteset = Spriteset::from_tileset(tileset);
    let first_free_id = spriteset.next_free_id().0.max(tileset.id_span());
    let animated = tileset.tiles.values().filter(|tile| tile.sequence.is_none() && !tile.animation.is_empty());
    for (tile, id) in animated.zip(first_free_id..) {
        let sequences = BTreeMap::from([(TileId(id), Sequence::from_frames(&tile.animation, spriteset.fps()))]);
        spriteset.animations.push(Animation { label: String::new(), sequences });
    }
    Ok(spriteset)
}

fn list_errors(tileset: &Tileset, spriteset: &Spriteset) -> Vec<String> {
    let is_texture = |image: &Image| match (image.file(), spriteset.texture.as_ref()) {
        (Some(file), Some(texture)) => texture.file().is_some_and(|texture_file| texture_file.path() == file.path()),
        (_, texture) => texture.is_some_and(|texture| texture.source == image.source),
    };
    let mut reasons = Vec::new();
    if spriteset.texture.is_none() || !tileset.images().all(is_texture) {
        reasons.push("a spriteset needs its tiles to come from exactly one image".into());
    }
    if spriteset.options.iter().any(|(name, _)| name == FPS_OPTION)
        && spriteset.option::<std::num::NonZeroU32>(FPS_OPTION).is_none()
    {
        reasons.push(format!("option {FPS_OPTION} must be an integer above 0"));
    }
    let empty_sprites = spriteset.sprites.iter().filter(|(_, sprite)| sprite.rect.is_empty());
    reasons.extend(empty_sprites.map(|(id, _)| format!("tile {} has no size", id.0)));
    for (index, animation) in spriteset.animations.iter().enumerate() {
        for sequence in animation.sequences.values() {
            let errors = sequence.steps.iter().filter_map(|step| match step {
                SequenceStep::Show(pose) if !spriteset.sprites.contains_key(&pose.sprite) => {
                    Some(format!("shows tile {}, which is not a sprite", pose.sprite.0))
                }
                SequenceStep::Goto(position) if *position >= sequence.steps.len() => {
                    Some(format!("has a goto to step {position}, which does not exist"))
                }
                _ => None,
            });
            let errors = errors.chain(sequence.find_goto_cycle().map(|_| "has a loop of gotos alone".into()));
            reasons.extend(errors.map(|error| format!("{} {error}", describe_animation(index, &animation.label))));
        }
    }
    reasons
}

fn describe_animation(index: usize, label: &str) -> String {
    if label.is_empty() { format!("animation {index}") } else { format!("animation {label:?}") }
}

fn list_losses(tileset: &Tileset, spriteset: &Spriteset) -> Vec<String> {
    let mut losses = list_tileset_losses(tileset, &|part, feature| match (part, feature) {
        (DocumentPart::Tileset(_), Feature::Property(name, _)) => is_spriteset_property(name),
        (DocumentPart::Tile(tile), Feature::Property(name, typed_value)) => {
            name == LABEL_PROPERTY && tile.sequence.is_none() && matches!(typed_value.value, Value::String(_))
        }
        (DocumentPart::Tile(tile), Feature::Class) => tile.sequence.is_some(),
        (_, feature) => matches!(feature, Feature::Itself | Feature::Name | Feature::Animation),
    });
    let fps = spriteset.fps();
    for (id, tile) in &tileset.tiles {
        let stale = tile
            .sequence
            .as_ref()
            .map(|sequence| &sequence.sequence)
            .filter(|sequence| sequence.to_frames(fps) != tile.animation);
        let has_offsets = |sequence: &Sequence| {
            sequence.poses().map(|pose| pose.offset).chain([sequence.offset]).any(|offset| offset != Default::default())
        };
        let is_rounded = Sequence::from_frames(&tile.animation, fps).to_frames(fps) != tile.animation;
        let checks = [
            (stale.is_some_and(has_offsets), "its offsets, since its frames were changed without its steps".to_owned()),
            (
                is_rounded && (stale.is_some() || tile.sequence.is_none()),
                format!("its exact frame times, rounded to {} fps", fps.0),
            ),
            (tile.sequence.is_none() && !spriteset.sprites.contains_key(id), "it has no image".to_owned()),
        ];
        losses.extend(
            checks
                .into_iter()
                .filter(|(is_lost, _)| *is_lost)
                .map(|(_, description)| format!("tile {}: {description}", id.0)),
        );
    }
    losses
}

impl Format for Subsurfer {
    fn id(&self) -> &str {
        "spriteset"
    }

    fn name(&self) -> &str {
        "Subsurfer spriteset"
    }

    fn extensions(&self, kind: ContentKind) -> Vec<&str> {
        if kind == ContentKind::Tileset { vec!["spriteset"] } else { vec![] }
    }

    fn capabilities(&self) -> Capabilities {
        Capabilities { can_reopen: true, ..Capabilities::default() }
    }

    fn can_read(&self, extension: &str, bytes: &[u8]) -> bool {
        extension == "spriteset" || extension == "xml" && read::has_spriteset_root(bytes)
    }

    fn read(&self, bytes: Vec<u8>, context: &ReadContext) -> Result<ParsedFile, FileError> {
        let tree = XmlTree::parse(bytes, context.path)?;
        let (spriteset, unsupported_content) = read::read_spriteset(tree.root(), context)?;
        let mut tileset = Tileset { name: file_stem(context.path), ..Tileset::default() };
        spriteset.write_to_tileset(&mut tileset);
        let source = Source { tree, previous_states: Mutex::new(vec![spriteset.sprites.clone()]), spriteset };
        Ok(ParsedFile {
            unsupported_content: UnsupportedContent::Listed(unsupported_content),
            ..ParsedFile::new(Content::Tileset(Arc::new(tileset)), source)
        })
    }

    fn can_replace(&self, path: &Path, existing: &[u8], job: &WriteJob) -> bool {
        // `write` produces a companion with that path only if it is the linked tileset.
        read::has_spriteset_root(existing) || path != job.path && path == linked_tileset_path(job.path)
    }

    fn write(&self, job: &WriteJob) -> Result<WriteOutput, FileError> {
        let tileset = job.require_tileset()?;
        let mut spriteset = build_spriteset(job)?;
        ok_if_no_errors((), list_errors(tileset, &spriteset))
            .map_err(|rejection| job.rejection_error(rejection.reasons))?;
        let mut companions = Companions::new(job.path);
        if let Some(texture) = &mut spriteset.texture {
            texture.source = ImageSource::File(companions.get_or_add_image_file(&tileset.name, texture));
        }
        let directory = parent_directory(job.path);
        let bytes = match job.overwritten_source::<Source>() {
            Some((_, source)) => {
                patch::patch_document(source, &spriteset, directory).map(|text| source.tree.source().encode(text))
            }
            None => element::serialize_document(&spriteset, directory).map(String::into_bytes),
        };
        let bytes = bytes.map_err(|error| job.rejection_error(vec![error.to_string()]))?;
        XmlTree::parse(bytes.clone(), job.path)
            .map_err(|error| job.error(Cause::VerificationFailed(error.cause.to_string())))?;
        let no_states = Mutex::default();
        let previous_states =
            job.overwritten_source::<Source>().map_or(&no_states, |(_, source)| &source.previous_states);
        let mut previous_states = previous_states.lock().unwrap_or_else(PoisonError::into_inner);
        companions.files.extend(linked_tileset::update_linked_tileset(job.path, &spriteset, &previous_states)?);
        previous_states.retain(|state| *state != spriteset.sprites);
        previous_states.push(spriteset.sprites.clone());
        if previous_states.len() > MAX_PREVIOUS_STATES {
            previous_states.remove(0);
        }
        Ok(WriteOutput {
            bytes,
            companions: companions.files,
            losses: Loss::from_descriptions(LossKind::Dropped, list_losses(tileset, &spriteset)),
        })
    }
}
