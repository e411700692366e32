//! A view of a tileset as a spriteset: rectangles on one texture, and animations of them.

pub(super) mod linked_tileset;
pub(super) mod sequence;
pub(super) mod slice;

use std::{collections::BTreeMap, path::Path, str::FromStr};

use super::{
    Fps, Image, ImageSource, PixelRect, PixelSize, Properties, SEQUENCE_CLASS, Sequence, SequenceStep, Tile, TileId,
    TileSequence, Tileset, Value,
};

pub const LABEL_PROPERTY: &str = "label";
pub const TEXTURE_PROPERTY: &str = "ss.texture";
pub const FPS_OPTION: &str = "player.fps";
const OPTION_PREFIX: &str = "ss.option.";
const ANIMATION_PREFIX: &str = "ss.animation.";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sprite {
    pub rect: PixelRect,
    /// Empty for none.
    pub label: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Animation {
    pub label: String,
    /// They play simultaneously, with the first at the back. Each is a separate tile.
    pub sequences: BTreeMap<TileId, Sequence>,
}

/// Created with `from_tileset`, edited, and written back with `write_to_tileset`.
#[derive(Clone, Debug, Default)]
pub struct Spriteset {
    pub texture: Option<Image>,
    pub options: Vec<(String, String)>,
    pub sprites: BTreeMap<TileId, Sprite>,
    pub animations: Vec<Animation>,
    /// Above the ids of deleted sprites, so that a new sprite is not matched as a moved one.
    pub min_free_id: TileId,
}

/// Compares only the fields that a file stores.
impl PartialEq for Spriteset {
    fn eq(&self, other: &Self) -> bool {
        (&self.texture, &self.options, &self.sprites, &self.animations)
            == (&other.texture, &other.options, &other.sprites, &other.animations)
    }
}

fn format_value(value: &Value) -> String {
    value.text(Path::new(""))
}

/// Whether a tileset's property is part of its spriteset.
pub fn is_spriteset_property(name: &str) -> bool {
    name == TEXTURE_PROPERTY || name.starts_with(OPTION_PREFIX) || name.starts_with(ANIMATION_PREFIX)
}

impl Tileset {
    pub fn is_spriteset(&self) -> bool {
        self.is_collection() && self.properties.get(TEXTURE_PROPERTY).is_some()
    }
}

impl Spriteset {
    /// Every tile with an image is a sprite. The size of the texture is zero if no tile uses it.
    pub fn from_tileset(tileset: &Tileset) -> Self {
        let texture_from_property = || match tileset.properties.value(TEXTURE_PROPERTY)? {
            Value::File(file) => {
                Some(Image { source: ImageSource::File(*file.clone()), color_key: None, size: PixelSize::zero() })
            }
            _ => None,
        };
        let properties_with_prefix = |prefix: &'static str| {
            let properties = tileset.properties.iter();
            properties.filter_map(move |(name, typed)| Some((name.strip_prefix(prefix)?, format_value(&typed.value))))
        };
        let mut spriteset = Self {
            texture: tileset.images().next().cloned().or_else(texture_from_property),
            options: properties_with_prefix(OPTION_PREFIX).map(|(name, value)| (name.to_owned(), value)).collect(),
            min_free_id: TileId(if tileset.is_collection() { tileset.declared_tile_count } else { 0 }),
            ..Self::default()
        };
        let mut animations: BTreeMap<u32, Animation> = properties_with_prefix(ANIMATION_PREFIX)
            .filter_map(|(index, label)| Some((index.parse().ok()?, Animation { label, ..Animation::default() })))
            .collect();
        let fps = spriteset.fps();
        for id in tileset.tile_ids() {
            let tile = tileset.tile(id);
            if let Some((tile, tile_sequence)) = tile.and_then(|tile| Some((tile, tile.sequence.as_ref()?))) {
                // Another editor may have changed the frames without updating the steps.
                let is_current = tile_sequence.sequence.to_frames(fps) == tile.animation;
                let sequence = if is_current {
                    tile_sequence.sequence.clone()
                } else {
                    Sequence::from_frames(&tile.animation, fps)
                };
                animations.entry(tile_sequence.animation).or_default().sequences.insert(id, sequence);
            } else if let Some((_, rect)) = tileset.tile_image(id) {
                let label =
                    tile.and_then(|tile| tile.properties.value(LABEL_PROPERTY)).map(format_value).unwrap_or_default();
                spriteset.sprites.insert(id, Sprite { rect, label });
            }
        }
        spriteset.animations = animations.into_values().collect();
        spriteset
    }

    /// Tiles that remain keep their other properties and their collision shapes.
    pub fn write_to_tileset(&self, tileset: &mut Tileset) {
        let (mut old_tiles, fps) = (std::mem::take(&mut tileset.tiles), self.fps());
        let mut build_tile = |id: TileId, sprite: Option<&Sprite>| {
            let image = sprite.and(self.texture.clone());
            let image_rect = image.as_ref().map(|image| PixelRect::from_size(image.size));
            let sub_rect = sprite.map(|sprite| sprite.rect).filter(|rect| Some(*rect) != image_rect);
            Tile { image, sub_rect, sequence: None, ..old_tiles.remove(&id).unwrap_or_default() }
        };
        for (id, sprite) in &self.sprites {
            let mut tile = build_tile(*id, Some(sprite));
            match sprite.label.as_str() {
                "" => drop(tile.properties.remove(LABEL_PROPERTY)),
                label => tile.properties.set(LABEL_PROPERTY, Value::String(label.into())),
            }
            tileset.tiles.insert(*id, tile);
        }
        for (animation, animation_index) in self.animations.iter().zip(0..) {
            for (id, sequence) in &animation.sequences {
                let frames = sequence.to_frames(fps);
                let tile = build_tile(*id, frames.first().and_then(|frame| self.sprites.get(&frame.tile)));
                let sequence = Some(Box::new(TileSequence { animation: animation_index, sequence: sequence.clone() }));
                tileset.tiles.insert(*id, Tile { class: SEQUENCE_CLASS.into(), animation: frames, sequence, ..tile });
            }
        }
        let sizes = self.sprites.values().map(|sprite| sprite.rect.size());
        tileset.tile_size = sizes.fold(PixelSize::splat(1), PixelSize::max);
        tileset.declared_tile_count = self.next_free_id().0;
        tileset.properties = self.merge_properties(&tileset.properties);
    }

    fn merge_properties(&self, old: &Properties) -> Properties {
        let others = old.iter().filter(|(name, _)| !is_spriteset_property(name));
        let labels = self.animations.iter().enumerate();
        let labels = labels.map(|(index, animation)| (format!("{ANIMATION_PREFIX}{index}"), &animation.label));
        let options = self.options.iter().map(|(name, value)| (format!("{OPTION_PREFIX}{name}"), value));
        let texture = self.texture.as_ref().and_then(Image::file);
        others
            .map(|(name, value)| (name.to_owned(), value.clone()))
            .chain(labels.chain(options).map(|(name, text)| (name, Value::String(text.clone()).into())))
            .chain(texture.map(|file| (TEXTURE_PROPERTY.into(), Value::File(Box::new(file.clone())).into())))
            .collect()
    }

    /// `None` when it is absent or does not parse.
    pub fn option<T: FromStr>(&self, name: &str) -> Option<T> {
        self.options.iter().rfind(|(option_name, _)| option_name == name)?.1.trim().parse().ok()
    }

    pub fn set_option(&mut self, name: &str, value: impl ToString) {
        match self.options.iter_mut().rfind(|(option_name, _)| option_name == name) {
            Some((_, option_value)) => *option_value = value.to_string(),
            None => self.options.push((name.to_owned(), value.to_string())),
        }
    }

    pub fn fps(&self) -> Fps {
        self.option(FPS_OPTION).map_or(Fps::DEFAULT, Fps)
    }

    pub fn sequences(&self) -> impl Iterator<Item = (TileId, &Sequence)> {
        self.animations.iter().flat_map(|animation| &animation.sequences).map(|(id, sequence)| (*id, sequence))
    }

    pub fn sequence_mut(&mut self, id: TileId) -> Option<&mut Sequence> {
        self.animations.iter_mut().find_map(|animation| animation.sequences.get_mut(&id))
    }

    /// Above every sprite and sequence.
    pub fn next_free_id(&self) -> TileId {
        let last_sequences = self.animations.iter().filter_map(|animation| animation.sequences.keys().next_back());
        TileId(last_sequences.chain(self.sprites.keys().next_back()).max().map_or(0, |id| id.0 + 1))
            .max(self.min_free_id)
    }

    pub fn add_sprite(&mut self, rect: PixelRect) -> TileId {
        let id = self.next_free_id();
        self.sprites.insert(id, Sprite { rect, label: String::new() });
        id
    }

    /// The rectangles that overlap no sprite.
    pub fn filter_uncovered(&self, mut rects: Vec<PixelRect>) -> Vec<PixelRect> {
        rects.retain(|rect| !self.sprites.values().any(|sprite| sprite.rect.intersects(rect)));
        rects
    }

    /// Also removes the steps that show it.
    pub fn remove_sprite(&mut self, id: TileId) {
        self.sprites.remove(&id);
        let uses_sprite = |step: &SequenceStep| matches!(step, SequenceStep::Show(pose) if pose.sprite == id);
        for sequence in self.animations.iter_mut().flat_map(|animation| animation.sequences.values_mut()) {
            while let Some(index) = sequence.steps.iter().position(uses_sprite) {
                sequence.remove_step(index);
            }
        }
    }

    pub fn add_sequence(&mut self, animation: usize, sequence: Sequence) -> Option<TileId> {
        let id = self.next_free_id();
        self.animations.get_mut(animation)?.sequences.insert(id, sequence);
        Some(id)
    }
}
