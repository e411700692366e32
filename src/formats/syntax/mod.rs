//! XML and JSON as spans of their source text, which lets a save patch that text.

pub mod minimize;
pub(super) mod node;
pub(super) mod raw_json;
pub(super) mod xml_scan;
pub(super) mod xml_tree;
