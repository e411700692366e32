//! Maps each `FilePart` to its line number.

use std::path::Path;

use rustc_hash::FxHashMap;

use crate::{
    formats::{
        RawJson, read_file,
        tiled::{Node, XmlNode, XmlTree},
    },
    model::TileId,
    project::{FilePart, config::json_text::strip_bom},
};

/// The byte offsets of a file's parts and line ends.
#[derive(Default)]
pub struct LineIndex {
    line_ends: Vec<usize>,
    root: usize,
    tilesets: Vec<usize>,
    tiles: FxHashMap<(usize, TileId), usize>,
    layers: Vec<usize>,
    objects: Vec<usize>,
}

impl LineIndex {
    /// For a file that is neither XML nor JSON, every part is on line 1.
    pub fn read(path: &Path) -> Self {
        let (mut line_index, bytes) = (Self::default(), read_file(path).unwrap_or_default());
        let find_line_ends = |text: &str| memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        if let Ok(text) = str::from_utf8(&bytes)
            && let root = RawJson(strip_bom(text).trim())
            && root.is_object()
        {
            line_index.line_ends = find_line_ends(text);
            line_index.scan_json(root, text);
        } else if let Ok(tree) = XmlTree::parse(bytes, path) {
            (line_index.line_ends, line_index.root) =
                (find_line_ends(tree.root().file_text()), tree.root().span().start);
            line_index.scan_xml(tree.root());
        }
        line_index
    }

    fn add_tile(&mut self, id: Option<u32>, offset: usize) {
        self.tiles.extend(id.map(|id| ((self.tilesets.len().saturating_sub(1), TileId(id)), offset)));
    }

    fn scan_xml(&mut self, parent: XmlNode) {
        for node in parent.children() {
            let offset = node.span().start;
            match node.name() {
                "tileset" => self.tilesets.push(offset),
                "tile" => self.add_tile(node.get_integer("id"), offset),
                "layer" | "objectgroup" | "imagelayer" | "group" => self.layers.push(offset),
                "object" => self.objects.push(offset),
                _ => {}
            }
            if matches!(node.name(), "tileset" | "objectgroup" | "group") {
                self.scan_xml(node);
            }
        }
    }

    fn scan_json(&mut self, parent: RawJson, text: &str) {
        for (key, value) in parent.members() {
            let key @ ("tilesets" | "tiles" | "layers" | "objects") = &*key.text() else { continue };
            // Old tilesets store their tiles as an object.
            for item in value.items().into_iter().chain(value.members().into_iter().map(|(_, item)| item)) {
                let offset = item.offset_in(text);
                let id = || item.member("id")?.0.parse().ok();
                match key {
                    "tilesets" => self.tilesets.push(offset),
                    "tiles" => self.add_tile(id(), offset),
                    "layers" => self.layers.push(offset),
                    _ => self.objects.push(offset),
                }
                if matches!(key, "tilesets" | "layers") {
                    self.scan_json(item, text);
                }
            }
        }
    }

    /// The 1-based line number of `part`.
    pub fn find_line(&self, part: FilePart) -> u32 {
        let offset = match part {
            FilePart::Line(line) => return line,
            FilePart::File => None,
            FilePart::Tileset(index) => self.tilesets.get(index),
            FilePart::Tile(index, id) => self.tiles.get(&(index, id)).or(self.tilesets.get(index)),
            FilePart::Layer(index) | FilePart::Cell(index, _) => self.layers.get(index),
            FilePart::Object(location) => self.objects.get(location.index),
        };
        let offset = offset.unwrap_or(&self.root);
        1 + self.line_ends.partition_point(|end| end < offset) as u32
    }
}
