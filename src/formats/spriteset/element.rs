//! A spriteset as a tree of the supported XML elements, and its serialization.

use std::{collections::BTreeMap, path::Path};

use super::NAMESPACE;
use crate::model::{Image, PixelDelta, Sequence, SequenceStep, Spriteset, TileId};

/// The namespace prefix of written options.
pub const PREFIX: &str = "ss";

#[derive(Clone, Copy, PartialEq)]
pub enum ElementKind {
    Root,
    Option,
    Texture,
    Sprite,
    Animation,
    Sequence,
    Step,
}

#[derive(PartialEq)]
pub struct Element {
    pub kind: ElementKind,
    pub name: String,
    /// The tiles that the element represents, which distinguish an edited element from a new one.
    pub tile_ids: Vec<TileId>,
    pub attributes: Vec<(&'static str, String)>,
    pub children: Vec<Element>,
}

impl Element {
    fn new(kind: ElementKind, name: &str) -> Self {
        Self { kind, name: name.into(), tile_ids: Vec::new(), attributes: Vec::new(), children: Vec::new() }
    }

    fn set(mut self, name: &'static str, value: impl ToString) -> Self {
        self.attributes.push((name, value.to_string()));
        self
    }

    fn with_offset(self, offset: PixelDelta) -> Self {
        self.set("x", offset.x).set("y", offset.y)
    }

    fn with_label(self, label: &str) -> Self {
        if label.is_empty() { self } else { self.set("label", label) }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(attribute_name, _)| *attribute_name == name).map(|(_, value)| value.as_str())
    }

    /// `new_line` is a line break and this element's indent; `indent_unit` is one level of indentation.
    pub fn serialize(&self, new_line: &str, indent_unit: &str) -> Result<String, SerializeError> {
        let mut text = format!("<{}", self.name);
        for (name, value) in &self.attributes {
            text += &format!(" {name}=\"{}\"", escape_attribute(value)?);
        }
        if self.children.is_empty() {
            return Ok(text + "/>");
        }
        text.push('>');
        let child_new_line = format!("{new_line}{indent_unit}");
        for child in &self.children {
            text.extend([child_new_line.clone(), child.serialize(&child_new_line, indent_unit)?]);
        }
        Ok(format!("{text}{new_line}</{}>", self.name))
    }
}

/// Why a spriteset cannot be written as XML.
#[derive(Debug, thiserror::Error)]
pub enum SerializeError {
    #[error("{0:?} contains a control character, which XML cannot store")]
    ControlCharacter(String),
    #[error("no option can be added, because the file uses the prefix {prefix} for {namespace}")]
    PrefixInUse { prefix: &'static str, namespace: String },
}

/// Escapes `value` for an attribute in single or double quotes.
pub fn escape_attribute(value: &str) -> Result<String, SerializeError> {
    let is_forbidden = |character| matches!(character, '\0'..='\u{8}' | '\u{B}' | '\u{C}' | '\u{E}'..='\u{1F}' | '\u{FFFE}' | '\u{FFFF}');
    if value.contains(is_forbidden) {
        return Err(SerializeError::ControlCharacter(value.to_owned()));
    }
    Ok(quick_xml::escape::escape(value).replace('\n', "&#10;").replace('\r', "&#13;").replace('\t', "&#9;"))
}

fn build_sequence_element(id: TileId, sequence: &Sequence, indices: &BTreeMap<TileId, usize>) -> Element {
    let step = |build_step: &SequenceStep| match build_step {
        SequenceStep::Goto(position) => Element::new(ElementKind::Step, "goto").set("position", position),
        SequenceStep::Show(pose) => {
            let index = indices.get(&pose.sprite).copied().unwrap_or_default();
            Element::new(ElementKind::Step, "sprite")
                .set("index", index)
                .set("delay", pose.delay.0)
                .with_offset(pose.offset)
        }
    };
    let children = sequence.steps.iter().map(step).collect();
    Element {
        tile_ids: vec![id],
        children,
        ..Element::new(ElementKind::Sequence, "sequence").with_offset(sequence.offset)
    }
}

pub fn build_root_element(spriteset: &Spriteset, directory: &Path) -> Element {
    let indices = spriteset.sprites.keys().copied().zip(0..).collect();
    let option = format!("{PREFIX}:option");
    let options = spriteset
        .options
        .iter()
        .map(|(name, value)| Element::new(ElementKind::Option, &option).set("name", name).set("value", value));
    let texture = spriteset.texture.iter().filter_map(Image::file);
    let texture =
        texture.map(|file| Element::new(ElementKind::Texture, "texture").set("source", file.to_raw_path(directory)));
    let sprites = spriteset.sprites.iter().map(|(id, sprite)| {
        let element = Element::new(ElementKind::Sprite, "sprite").with_offset(sprite.rect.min.to_vector());
        Element {
            tile_ids: vec![*id],
            ..element.set("w", sprite.rect.width()).set("h", sprite.rect.height()).with_label(&sprite.label)
        }
    });
    let animations = spriteset.animations.iter().map(|animation| Element {
        tile_ids: animation.sequences.keys().copied().collect(),
        children: animation
            .sequences
            .iter()
            .map(|(id, tile_sequence)| build_sequence_element(*id, tile_sequence, &indices))
            .collect(),
        ..Element::new(ElementKind::Animation, "animation").with_label(&animation.label)
    });
    Element {
        children: options.chain(texture).chain(sprites).chain(animations).collect(),
        ..Element::new(ElementKind::Root, "spriteset")
    }
}

pub fn serialize_document(spriteset: &Spriteset, directory: &Path) -> Result<String, SerializeError> {
    let root = build_root_element(spriteset, directory).set("xmlns:ss", NAMESPACE).serialize("\n", "  ")?;
    Ok(format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{root}\n"))
}
