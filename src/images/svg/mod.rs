//! SVG images. resvg allocates whatever a document asks for, so each is measured before it is converted and rendered.

mod expansion;
mod render_cost;

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError},
};

use resvg::usvg::{self, ImageHrefResolver, ImageKind, Options, Resolvers, Tree, roxmltree};

use super::{Bitmap, ImageError, codec::to_unreadable_error, load_font_database};
use crate::model::PixelSize;

/// Estimated bytes of a document and its linked images, with every reference expanded.
const MAX_EXPANDED_BYTES: u64 = 1 << 29;
/// Levels of SVG images inside each other.
const MAX_IMAGE_DEPTH: usize = 4;

static FONT_RESOLVER: LazyLock<usvg::FontdbResolver> = LazyLock::new(|| usvg::FontdbResolver::new(load_font_database));

/// Whether `header`, the first bytes of a file, is the start of an SVG document.
pub fn is_svg(header: &[u8]) -> bool {
    let text = header.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(header).trim_ascii_start();
    text.starts_with(b"<") && memchr::memmem::find(text, b"<svg").is_some()
}

#[derive(Default)]
struct ParseState {
    expanded_bytes: u64,
    linked_paths: Vec<PathBuf>,
    /// usvg's resolvers cannot return an error, so the first one is stored here.
    error: Option<ImageError>,
}

/// Parses one document and the SVG images inside it, against one `MAX_EXPANDED_BYTES`.
#[derive(Default)]
struct Parser(Mutex<ParseState>);

impl Parser {
    fn lock_state(&self) -> MutexGuard<'_, ParseState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn reserve_bytes(&self, byte_count: u64) -> Result<(), ImageError> {
        let mut state = self.lock_state();
        state.expanded_bytes = state.expanded_bytes.saturating_add(byte_count);
        ImageError::check_limit(
            "the SVG's size in bytes with its references expanded",
            state.expanded_bytes,
            MAX_EXPANDED_BYTES,
        )
    }

    /// `directory` resolves linked images; with `None` they are ignored.
    fn parse_tree(&self, bytes: &[u8], directory: Option<&Path>, depth: usize) -> Result<Tree, ImageError> {
        ImageError::check_limit("the depth of nested SVG images", depth as u64, MAX_IMAGE_DEPTH as u64)?;
        expansion::check_element_depth(bytes)?;
        let text = str::from_utf8(bytes).map_err(to_unreadable_error)?;
        self.reserve_bytes(expansion::measure_entity_bytes(text)?)?;
        let xml_options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
        let document = roxmltree::Document::parse_with_options(text, xml_options).map_err(to_unreadable_error)?;
        self.reserve_bytes(expansion::measure_expanded_bytes(&document)?)?;
        let image_href = ImageHrefResolver {
            resolve_data: Box::new(|_, data, _, _| self.record_error(self.load_image(data, depth))),
            resolve_string: Box::new(|href, _, _| {
                let path = directory?.join(href.trim_start_matches("file://"));
                self.record_error(self.load_linked_image(path_clean::clean(path), depth))
            }),
        };
        Tree::from_xmltree(&document, &Options::default(), &Resolvers { image_href, font: &*FONT_RESOLVER })
            .map_err(to_unreadable_error)
    }

    fn record_error(&self, result: Result<Option<ImageKind>, ImageError>) -> Option<ImageKind> {
        result.unwrap_or_else(|error| {
            self.lock_state().error.get_or_insert(error);
            None
        })
    }

    fn load_linked_image(&self, path: PathBuf, depth: usize) -> Result<Option<ImageKind>, ImageError> {
        self.lock_state().linked_paths.push(path.clone());
        let Some(metadata) = path.metadata().ok().filter(fs::Metadata::is_file) else { return Ok(None) };
        self.reserve_bytes(metadata.len())?;
        self.load_image(Arc::new(fs::read(path).map_err(to_unreadable_error)?), depth)
    }

    fn load_image(&self, data: Arc<Vec<u8>>, depth: usize) -> Result<Option<ImageKind>, ImageError> {
        if is_svg(&data) {
            return Ok(Some(ImageKind::SVG(self.parse_tree(&data, None, depth + 1)?)));
        }
        Ok(match image::guess_format(&data) {
            Ok(image::ImageFormat::Png) => Some(ImageKind::PNG(data)),
            Ok(image::ImageFormat::Jpeg) => Some(ImageKind::JPEG(data)),
            Ok(image::ImageFormat::Gif) => Some(ImageKind::GIF(data)),
            Ok(image::ImageFormat::WebP) => Some(ImageKind::WEBP(data)),
            _ => None,
        })
    }
}

/// A document that is within the limits.
pub struct Svg {
    tree: Tree,
    pub size: PixelSize,
}

impl Svg {
    /// Appends the paths of linked images, which are relative to `directory`, to `dependencies`.
    pub fn parse(bytes: &[u8], directory: Option<&Path>, dependencies: &mut Vec<PathBuf>) -> Result<Self, ImageError> {
        let parser = Parser::default();
        let tree = parser.parse_tree(bytes, directory, 0);
        let ParseState { linked_paths, error, .. } = std::mem::take(&mut *parser.lock_state());
        dependencies.extend(linked_paths);
        let tree = error.map_or(tree, Err)?;
        let size = tree.size().to_int_size();
        let size = ImageError::check_size(size.width().into(), size.height().into())?;
        render_cost::check_render_cost(&tree)?;
        Ok(Self { tree, size })
    }

    pub fn render(&self) -> Bitmap {
        let (mut bitmap, size) = (Bitmap::new(self.size), self.size.to_u32());
        let bytes = bytemuck::cast_slice_mut(bitmap.pixels_mut());
        if let Some(mut pixmap) = resvg::tiny_skia::PixmapMut::from_bytes(bytes, size.width, size.height) {
            resvg::render(&self.tree, Default::default(), &mut pixmap);
        }
        bitmap
    }
}
