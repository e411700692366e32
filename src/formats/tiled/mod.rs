//! Tiled's maps, tilesets and templates, as XML and as JSON.
//!
//! `read` builds the model from either syntax, and `write` serializes the model to one `Element` tree for both. To
//! save, `xml` and `json` traverse the trees of the loaded and the current model in parallel with the source text, and
//! copy the source wherever the two trees are equal.

mod align;
mod cell_codec;
mod cell_text;
mod chunks;
mod csv_cells;
mod element;
mod findings;
mod json;
mod output_size;
mod read;
mod schema;
mod unsupported;
mod validated_ranges;
mod write;
mod xml;

use std::sync::Arc;

pub use json::Json;
pub(super) use output_size::check_output_size;
pub use read::{Node, Syntax};
pub use xml::{Xml, XmlNode, XmlTree, to_xml_text};

use super::{Format, FormatRegistry};

const LAYER_NAMES: [&str; 4] = ["layer", "objectgroup", "imagelayer", "group"];

/// Tiled's formats and `other_formats`, for a format that reads files without depending on every other format.
pub(super) fn create_registry(other_formats: Vec<Arc<dyn Format>>) -> FormatRegistry {
    FormatRegistry::from_formats([vec![Arc::new(Xml) as Arc<dyn Format>, Arc::new(Json)], other_formats].concat())
}
