//! Builds the model from a node tree with the structure of TMX, parsed from either syntax.

mod layer;
mod map;
mod object;
mod properties;
mod tileset;
mod wang;

use std::{
    str::FromStr,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

pub use crate::formats::syntax::node::{Node, Syntax, parse_real, read_chunk_rect};
pub use map::CHUNK_SIDE_RANGE;
pub use properties::read_value_kind;
use rustc_hash::FxHashMap;
use strum::VariantArray;
pub use tileset::parse_color_key;

use crate::{
    formats::{Cause, Content, FileError, ReadContext},
    model::{ClassKey, FileRef, Template, TemplateRef},
};

/// The maximum number of value warnings per file. Each requires a scan of the text for its line number.
const MAX_WARNING_COUNT: usize = 20;

struct Reader<'r> {
    context: &'r ReadContext<'r>,
    /// Keyed by raw path. Loaded first, so that layers and objects can be read in parallel.
    templates: FxHashMap<String, Arc<TemplateRef>>,
    uses_class: bool,
    uses_type: bool,
    warning_count: AtomicUsize,
}

/// Also returns the key that the file uses for the classes of objects and tiles, if it has any.
pub fn read_content<'a>(root: impl Node<'a>, context: &ReadContext) -> Result<(Content, Option<ClassKey>), FileError> {
    let mut reader = Reader {
        context,
        templates: FxHashMap::default(),
        uses_class: false,
        uses_type: false,
        warning_count: AtomicUsize::new(0),
    };
    reader.prescan(root);
    let content = match root.name() {
        "map" => Content::Map(Arc::new(reader.read_map(root)?)),
        "tileset" => Content::Tileset(Arc::new(reader.read_tileset(root)?)),
        "template" => {
            let object = root
                .child("object")
                .ok_or_else(|| reader.invalid_at(root, "the template has no <object> element".into()))?;
            let tileset = root.child("tileset").map(|node| reader.read_map_tileset(node)).transpose()?;
            let mut object = reader.read_object(object, tileset.as_slice())?;
            object.template = None;
            Content::Template(Arc::new(Template { tileset, object }))
        }
        other => {
            return Err(
                reader.invalid_at(root, format!("the root element is <{other}>, not a map, tileset or template"))
            );
        }
    };
    let class_key = if reader.uses_type { Some(ClassKey::Type) } else { reader.uses_class.then_some(ClassKey::Class) };
    Ok((content, class_key))
}

/// An enum whose variants are keywords in files.
trait Keyword: FromStr + Default + Copy + VariantArray + Into<&'static str> {}

impl<T: FromStr + Default + Copy + VariantArray + Into<&'static str>> Keyword for T {}

struct UnknownKeyword<'n> {
    attribute: &'n str,
    expected: Vec<&'static str>,
}

impl UnknownKeyword<'_> {
    fn describe<'a>(&self, node: impl Node<'a>) -> String {
        let (name, expected) = (self.attribute, self.expected.join(", "));
        format!("{} has the unknown {name} {:?} (expected one of {expected})", node.label(), node.get_string(name))
    }
}

/// The default when `attribute` is absent or empty.
fn parse_keyword<'a, 'n, T: Keyword>(node: impl Node<'a>, attribute: &'n str) -> Result<T, UnknownKeyword<'n>> {
    let Some(text) = node.attribute(attribute).filter(|text| !text.trim().is_empty()) else { return Ok(T::default()) };
    let expected = || T::VARIANTS.iter().map(|variant| (*variant).into()).collect();
    text.trim().parse().map_err(|_| UnknownKeyword { attribute, expected: expected() })
}

impl Reader<'_> {
    fn prescan<'a>(&mut self, parent: impl Node<'a>) {
        for node in parent.children() {
            if matches!(node.name(), "object" | "tile") {
                self.uses_class = self.uses_class || node.attribute("class").is_some();
                self.uses_type = self.uses_type || node.attribute("type").is_some();
            }
            match node.name() {
                "group" | "objectgroup" | "tileset" | "tile" => self.prescan(node),
                "object" if parent.name() != "template" => {
                    let Some(raw_path) = node.attribute("template").filter(|raw_path| !raw_path.is_empty()) else {
                        continue;
                    };
                    if !self.templates.contains_key(&*raw_path) {
                        let file = self.resolve_reference(&raw_path);
                        let template = self.context.load_template(&file);
                        self.templates.insert(raw_path.into_owned(), Arc::new(TemplateRef { file, template }));
                    }
                }
                _ => {}
            }
        }
    }

    fn error_at<'a>(&self, node: impl Node<'a>, cause: Cause) -> FileError {
        FileError::at_line(self.context.path, node.line(), cause)
    }

    fn invalid_at<'a>(&self, node: impl Node<'a>, reason: String) -> FileError {
        self.error_at(node, Cause::Invalid(reason))
    }

    fn warn<'a>(&self, node: impl Node<'a>, message: impl FnOnce() -> String) {
        if self.warning_count.fetch_add(1, Ordering::Relaxed) < MAX_WARNING_COUNT {
            self.context.warn(self.invalid_at(node, message()));
        }
    }

    /// Resolves a tileset, template or image reference. `text` with a URI scheme is a URI unless a file has that name.
    fn resolve_reference(&self, text: &str) -> FileRef {
        let (file, uri) =
            (self.context.resolve_reference(text), FileRef::from_uri_or_path(text, &self.context.directory));
        if uri.is_uri() && !file.is_uri() && !self.context.file_system().exists(file.path()) { uri } else { file }
    }

    /// An enumerated attribute. Tiled reads an unknown value as the default, so that is a warning and not an error.
    fn read_keyword<'a, T: Keyword>(&self, node: impl Node<'a>, name: &str) -> T {
        parse_keyword(node, name).unwrap_or_else(|error| {
            self.warn(node, || format!("{}; it is read as {}", error.describe(node), T::default().into()));
            T::default()
        })
    }

    /// Reads the attribute `name` as an integer from 0 to `limit`; 0 when absent.
    fn read_bounded_integer<'a>(&self, node: impl Node<'a>, name: &str, limit: i32) -> Result<i32, FileError> {
        let number = node.get_integer::<i64>(name).unwrap_or(0);
        let describe_value = || format!("the {name} of {}, {number},", node.label());
        match number {
            ..0 => Err(self.invalid_at(node, format!("{} is negative", describe_value()))),
            _ if number > limit.into() => {
                Err(self.error_at(node, Cause::Limit { what: describe_value(), limit: limit as u64 }))
            }
            _ => Ok(number as i32),
        }
    }
}
