//! Parses the XML of a spriteset.

use std::{num::NonZeroU32, ops::RangeInclusive};

use quick_xml::events::Event;
use rustc_hash::FxHashSet;

use super::{NAMESPACE, describe_animation};
use crate::{
    formats::{
        Cause, FileError, ReadContext, line_at,
        tiled::{Node, XmlNode},
    },
    model::{
        Animation, FPS_OPTION, ImageSource, PixelDelta, PixelPos, PixelRect, PixelSize, Pose, Sequence, SequenceStep,
        Sprite, Spriteset, Ticks, TileId, limits,
    },
};

const MAX_COORDINATE: i32 = limits::MAX_IMAGE_SIDE as i32;

pub fn has_spriteset_root(bytes: &[u8]) -> bool {
    let (head, ..) = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(1 << 16)]);
    let mut reader = quick_xml::Reader::from_str(&head);
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) => return tag.name().0 == "spriteset",
            Ok(Event::Eof) | Err(_) => return false,
            Ok(_) => {}
        }
    }
}

/// Matches by namespace, regardless of the prefix.
pub fn is_option(root: XmlNode, node: XmlNode) -> bool {
    let declaration = match node.name().split_once(':') {
        Some((prefix, "option")) => format!("xmlns:{prefix}"),
        None if node.name() == "option" => "xmlns".into(),
        _ => return false,
    };
    node.attribute(&declaration)
        .or_else(|| root.attribute(&declaration))
        .is_some_and(|namespace| namespace == NAMESPACE)
}

struct Reader<'a> {
    context: &'a ReadContext<'a>,
    unsupported_content: Vec<String>,
    next_id: u32,
    sprite_count: i32,
}

/// Also returns a list of the unsupported content in the file.
pub fn read_spriteset(root: XmlNode, context: &ReadContext) -> Result<(Spriteset, Vec<String>), FileError> {
    let sprite_count = root.children_named("sprite").count() as i32;
    let mut reader = Reader { context, unsupported_content: Vec::new(), next_id: sprite_count as u32, sprite_count };
    let spriteset = reader.read_root(root)?;
    reader.unsupported_content.extend(root.file_text().contains("<!--").then(|| "its comments".into()));
    Ok((spriteset, reader.unsupported_content))
}

impl Reader<'_> {
    fn invalid_error(&self, node: XmlNode, reason: String) -> FileError {
        FileError::at_line(self.context.path, node.line(), Cause::Invalid(reason))
    }

    fn record_unsupported(&mut self, description: String) {
        if !self.unsupported_content.contains(&description) {
            self.unsupported_content.push(description);
        }
    }

    fn record_unknown_content(&mut self, node: XmlNode, attributes: &[&str], is_known: impl Fn(XmlNode) -> bool) {
        for (name, _) in
            node.attribute_spans().filter(|(name, _)| !attributes.contains(name) && !name.starts_with("xmlns"))
        {
            self.record_unsupported(format!("the unknown attribute {name} of <{}>", node.name()));
        }
        for child in node.children().filter(|child| !is_known(*child)) {
            self.record_unsupported(format!("the unknown element <{}> in <{}>", child.name(), node.name()));
        }
    }

    fn read_integer(&self, node: XmlNode, name: &str, allowed: RangeInclusive<i32>) -> Result<i32, FileError> {
        let attribute_error =
            |reason: String| self.invalid_error(node, format!("{name} of <{}> {reason}", node.name()));
        let text = node.attribute(name).ok_or_else(|| attribute_error("is missing".into()))?;
        let number: i64 =
            text.trim().parse().map_err(|_| attribute_error(format!("is {text:?}, which is not a whole number")))?;
        i32::try_from(number).ok().filter(|number| allowed.contains(number)).ok_or_else(|| match allowed.is_empty() {
            true => attribute_error(format!("is {number}, but the list that it indexes is empty")),
            false => attribute_error(format!("is {number}, but must be from {} to {}", allowed.start(), allowed.end())),
        })
    }

    fn read_integer_or_zero(&self, node: XmlNode, name: &str, allowed: RangeInclusive<i32>) -> Result<i32, FileError> {
        node.attribute(name).map_or(Ok(0), |_| self.read_integer(node, name, allowed))
    }

    fn read_offset(&self, node: XmlNode) -> Result<PixelDelta, FileError> {
        Ok(PixelDelta::new(
            self.read_integer_or_zero(node, "x", -MAX_COORDINATE..=MAX_COORDINATE)?,
            self.read_integer_or_zero(node, "y", -MAX_COORDINATE..=MAX_COORDINATE)?,
        ))
    }

    fn read_root(&mut self, root: XmlNode) -> Result<Spriteset, FileError> {
        let prolog = &root.file_text()[..root.span().start];
        if let Some(offset) = prolog.find("<!DOCTYPE") {
            let cause = Cause::Invalid("a spriteset may not have a DTD (<!DOCTYPE>)".into());
            return Err(FileError::at_line(self.context.path, line_at(prolog, offset), cause));
        }
        if root.name() != "spriteset" {
            return Err(self.invalid_error(root, format!("expected root element <spriteset>; found <{}>", root.name())));
        }
        self.record_unknown_content(root, &[], |child| {
            ["texture", "sprite", "animation"].contains(&child.name()) || is_option(root, child)
        });
        let texture = match Vec::from_iter(root.children_named("texture"))[..] {
            [node] if !node.get_string("source").is_empty() => node,
            [node] => return Err(self.invalid_error(node, "source of <texture> is missing".into())),
            ref others => {
                return Err(self.invalid_error(root, format!("expected exactly one <texture>; found {}", others.len())));
            }
        };
        self.record_unknown_content(texture, &["source"], |_| false);
        let source = ImageSource::File(self.context.resolve_reference(&texture.get_string("source")));
        let texture = self.context.load_image(source, None, PixelSize::zero());

        let mut spriteset = Spriteset::default();
        for node in root.children().filter(|node| is_option(root, *node)) {
            self.record_unknown_content(node, &["name", "value"], |_| false);
            let (name, value) = (node.get_string("name"), node.get_string("value"));
            if name == FPS_OPTION && value.trim().parse::<NonZeroU32>().is_err() {
                return Err(
                    self.invalid_error(node, format!("{FPS_OPTION} is {value:?}, but must be an integer above 0"))
                );
            }
            spriteset.options.push((name, value));
        }
        for (node, id) in root.children_named("sprite").zip(0..) {
            spriteset.sprites.insert(TileId(id), self.read_sprite(node, id, texture.size)?);
        }
        for (index, node) in root.children_named("animation").enumerate() {
            spriteset.animations.push(self.read_animation(node, index)?);
        }
        for kind in ["sprite", "animation"] {
            let mut seen_labels = FxHashSet::default();
            for (node, label) in root.children_named(kind).map(|node| (node, node.get_string("label"))) {
                if !label.is_empty() && !seen_labels.insert(label.clone()) {
                    self.context.warn(self.invalid_error(node, format!("duplicate {kind} label {label:?}")));
                }
            }
        }
        Ok(Spriteset { texture: Some(texture), ..spriteset })
    }

    fn read_sprite(&mut self, node: XmlNode, id: u32, texture_size: PixelSize) -> Result<Sprite, FileError> {
        self.record_unknown_content(node, &["x", "y", "w", "h", "label"], |_| false);
        let (read_coordinate, read_side) = (
            |name| self.read_integer(node, name, -MAX_COORDINATE..=MAX_COORDINATE),
            |name| self.read_integer(node, name, 1..=limits::MAX_TILE_SIDE),
        );
        let rect = PixelRect::from_origin_and_size(
            PixelPos::new(read_coordinate("x")?, read_coordinate("y")?),
            PixelSize::new(read_side("w")?, read_side("h")?),
        );
        if !texture_size.is_empty() && !PixelRect::from_size(texture_size).contains_box(&rect) {
            self.context.warn(self.invalid_error(node, format!("sprite {id} extends outside the texture")));
        }
        Ok(Sprite { rect, label: node.get_string("label") })
    }

    fn read_animation(&mut self, node: XmlNode, index: usize) -> Result<Animation, FileError> {
        self.record_unknown_content(node, &["label"], |child| child.name() == "sequence");
        let mut animation = Animation { label: node.get_string("label"), ..Animation::default() };
        for child in node.children_named("sequence") {
            let sequence = self.read_sequence(child).map_err(|error| FileError {
                cause: Cause::Invalid(format!("in {}, {}", describe_animation(index, &animation.label), error.cause)),
                ..error
            })?;
            animation.sequences.insert(TileId(self.next_id), sequence);
            self.next_id += 1;
        }
        Ok(animation)
    }

    fn read_sequence(&mut self, node: XmlNode) -> Result<Sequence, FileError> {
        self.record_unknown_content(node, &["x", "y"], is_step);
        let nodes: Vec<_> = node.children().filter(|child| is_step(*child)).collect();
        let steps = nodes.iter().map(|step| self.read_step(*step, nodes.len() as i32)).collect::<Result<_, _>>()?;
        let sequence = Sequence { offset: self.read_offset(node)?, steps };
        match sequence.find_goto_cycle() {
            Some(index) => Err(self.invalid_error(nodes[index], format!("step {index} is in a loop of gotos alone"))),
            None => Ok(sequence),
        }
    }

    fn read_step(&mut self, node: XmlNode, step_count: i32) -> Result<SequenceStep, FileError> {
        if node.name() == "goto" {
            self.record_unknown_content(node, &["position"], |_| false);
            return Ok(SequenceStep::Goto(self.read_integer(node, "position", 0..=step_count - 1)? as usize));
        }
        self.record_unknown_content(node, &["index", "delay", "x", "y"], |_| false);
        Ok(SequenceStep::Show(Pose {
            sprite: TileId(self.read_integer(node, "index", 0..=self.sprite_count - 1)? as u32),
            delay: Ticks(self.read_integer_or_zero(node, "delay", 0..=i32::MAX)? as u32),
            offset: self.read_offset(node)?,
        }))
    }
}

pub fn is_step(node: XmlNode) -> bool {
    ["sprite", "goto"].contains(&node.name())
}
