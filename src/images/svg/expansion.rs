//! Measures an SVG document as if every reference were replaced by a copy of its target.

use quick_xml::events::Event;
use resvg::usvg::roxmltree::{Document, Node, NodeId};
use rustc_hash::FxHashMap;

use crate::{images::ImageError, model::limits};

/// Estimated bytes of a converted element, and of the outline of one character.
const NODE_BYTES: u64 = 256;
/// The maximum vertex count of a shape without `d` or `points`.
const BASIC_SHAPE_VERTICES: u64 = 8;
/// Later octaves of `feTurbulence` are far below one level of an 8-bit channel.
const MAX_OCTAVES: u64 = 64;
/// Values in the kernel of `feConvolveMatrix`, each of which costs a pass over the image.
const MAX_KERNEL_VALUES: u64 = 256;
/// The maximum number of references that the XML parser expands inside one entity reference.
const MAX_NESTED_ENTITIES: u64 = 255;

fn check_depth(depth: usize) -> Result<(), ImageError> {
    ImageError::check_limit(
        "the depth of the SVG's elements and references",
        depth as u64,
        limits::MAX_NESTING_DEPTH as u64,
    )
}

/// Runs before the recursive XML parser, which also reports the syntax errors.
pub fn check_element_depth(bytes: &[u8]) -> Result<(), ImageError> {
    let (mut reader, mut depth) = (quick_xml::Reader::from_reader(bytes), 0_usize);
    loop {
        match reader.read_event() {
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth = depth.saturating_sub(1),
            Ok(Event::Eof) | Err(_) => return Ok(()),
            Ok(_) => {}
        }
        check_depth(depth)?;
    }
}

/// An upper bound on the bytes that the XML parser produces from the entity references in `text`.
pub fn measure_entity_bytes(text: &str) -> Result<u64, ImageError> {
    let (mut max_length, mut factor, mut tag_count, mut rest) = (0, 1, 0, text);
    while let Some((_, declaration)) = rest.split_once("<!ENTITY")
        && let Some(start) = declaration.find(['"', '\''])
        && let Some((value, tail)) = declaration[start + 1..].split_once(&declaration[start..=start])
    {
        (max_length, tag_count, rest) = (max_length.max(value.len()), tag_count + value.matches('<').count(), tail);
        if value.contains('&') {
            factor = MAX_NESTED_ENTITIES;
        }
    }
    check_depth(tag_count)?;
    Ok((text.matches('&').count() as u64 * max_length as u64).saturating_mul(factor))
}

#[derive(Clone, Copy, Default)]
struct Expansion {
    bytes: u64,
    /// An upper bound. A marker is copied once for each vertex.
    vertex_count: u64,
    height: usize,
}

struct ReferenceGraph<'a, 'input> {
    elements_by_id: FxHashMap<&'a str, Node<'a, 'input>>,
    /// The ids that style sheets refer to, by the last simple selector of the rule: `.class`, `#id`, `tag` or `*`.
    ids_by_selector: FxHashMap<&'a str, Vec<&'a str>>,
    expansions: FxHashMap<NodeId, Expansion>,
}

/// The `id` of every `url(#id)` in `text`.
fn find_url_ids(text: &str) -> impl Iterator<Item = &str> {
    let targets = text.split("url(").skip(1).filter_map(|rest| rest.split(')').next());
    targets.filter_map(|target| target.trim_matches([' ', '"', '\'']).strip_prefix('#'))
}

/// A simple selector that matches at least the elements that `selector` matches.
fn simplify_selector(selector: &str) -> &str {
    let compound = selector.trim().rsplit([' ', '\n', '\t', '>', '+']).next().unwrap_or_default();
    let compound = compound.split(['[', ':']).next().unwrap_or_default();
    Some(&compound[compound.rfind(['.', '#']).unwrap_or(0)..]).filter(|simple| !simple.is_empty()).unwrap_or("*")
}

impl<'a, 'input> ReferenceGraph<'a, 'input> {
    fn new(document: &'a Document<'input>) -> Self {
        let (mut elements_by_id, mut ids_by_selector) = (FxHashMap::default(), FxHashMap::<_, Vec<_>>::default());
        for node in document.descendants() {
            if let Some(id) = node.attribute("id") {
                elements_by_id.entry(id).or_insert(node);
            }
            let style_sheet = node.text().filter(|_| node.tag_name().name() == "style").unwrap_or_default();
            for (selectors, declarations) in style_sheet.split('}').filter_map(|rule| rule.split_once('{')) {
                // A rule has fewer properties that take a reference than this.
                let ids: Vec<_> = find_url_ids(declarations).take(16).collect();
                for selector in selectors.split(',').filter(|_| !ids.is_empty()) {
                    ids_by_selector.entry(simplify_selector(selector)).or_default().extend(&ids);
                }
            }
        }
        Self { elements_by_id, ids_by_selector, expansions: FxHashMap::default() }
    }

    fn find_targets(&self, node: Node<'a, 'input>) -> Vec<Node<'a, 'input>> {
        let mut ids = Vec::new();
        for attribute in node.attributes() {
            match attribute.name() {
                "href" => ids.extend(attribute.value().trim().strip_prefix('#')),
                _ => ids.extend(find_url_ids(attribute.value())),
            }
        }
        if !self.ids_by_selector.is_empty() {
            let classes = node.attribute("class").unwrap_or_default().split_whitespace();
            let selectors = classes
                .map(|class| format!(".{class}"))
                .chain(node.attribute("id").map(|id| format!("#{id}")))
                .chain([node.tag_name().name().to_owned(), "*".to_owned()]);
            ids.extend(selectors.filter_map(|selector| self.ids_by_selector.get(&*selector)).flatten());
        }
        ids.into_iter().filter_map(|id| self.elements_by_id.get(id).copied()).collect()
    }

    fn measure_node(&mut self, node: Node<'a, 'input>, depth: usize) -> Result<Expansion, ImageError> {
        if let Some(expansion) = self.expansions.get(&node.id()) {
            return check_depth(depth + expansion.height).map(|()| *expansion);
        }
        check_depth(depth)?;
        // A reference cycle adds nothing: usvg removes it.
        self.expansions.insert(node.id(), Expansion::default());
        if let Some(octaves) = node.attribute("numOctaves").and_then(|text| text.trim().parse::<f64>().ok()) {
            ImageError::check_limit("the SVG's numOctaves", octaves as u64, MAX_OCTAVES)?;
        }
        if let Some(kernel) = node.attribute("kernelMatrix") {
            let value_count = svgtypes::NumberListParser::from(kernel).map_while(Result::ok).count();
            ImageError::check_limit("the length of the SVG's kernelMatrix", value_count as u64, MAX_KERNEL_VALUES)?;
        }
        let name = node.tag_name().name();
        let attribute_bytes: usize = node.attributes().map(|attribute| attribute.value().len()).sum();
        let texts = node.children().filter(|child| child.is_text() && matches!(name, "text" | "tspan" | "textPath"));
        let character_count: usize = texts.filter_map(|child| child.text()).map(str::len).sum();
        let geometry = node.attribute("d").or(node.attribute("points"));
        let mut expansion = Expansion {
            bytes: NODE_BYTES * (1 + character_count as u64) + attribute_bytes as u64,
            vertex_count: geometry.map_or(BASIC_SHAPE_VERTICES, |text| text.len() as u64 / 2),
            height: 0,
        };
        let (mut marker_bytes, targets) = (0_u64, self.find_targets(node));
        let children = node.children().filter(|child| child.is_element());
        for (part, is_target) in
            children.map(|child| (child, false)).chain(targets.into_iter().map(|target| (target, true)))
        {
            let part_expansion = self.measure_node(part, depth + 1)?;
            expansion.height = expansion.height.max(part_expansion.height + 1);
            if is_target && part.tag_name().name() == "marker" {
                marker_bytes = marker_bytes.saturating_add(part_expansion.bytes);
            } else {
                expansion.bytes = expansion.bytes.saturating_add(part_expansion.bytes);
                expansion.vertex_count = expansion.vertex_count.saturating_add(part_expansion.vertex_count);
            }
        }
        expansion.bytes = expansion.bytes.saturating_add(marker_bytes.saturating_mul(expansion.vertex_count));
        self.expansions.insert(node.id(), expansion);
        Ok(expansion)
    }
}

/// Estimates the memory that converting `document` needs.
pub fn measure_expanded_bytes(document: &Document) -> Result<u64, ImageError> {
    Ok(ReferenceGraph::new(document).measure_node(document.root_element(), 0)?.bytes)
}
