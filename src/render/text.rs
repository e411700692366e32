//! Draws text objects in the system's fonts.

use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use ab_glyph::{Font, FontArc, FontVec, GlyphId, OutlineCurve};
use euclid::{Transform2D, point2};
use fontdb::{Database, Family, Query, Style, Weight};
use rustc_hash::{FxHashMap, FxHashSet};
use tiny_skia::{FillRule, PathBuilder};

use super::{
    scene::ComposeContext,
    surface::{SurfaceSpace, build_path},
};
use crate::{
    images::load_font_database,
    model::{Color, HorizontalAlign, LocalPos, LocalRect, LocalSpace, Object, Text, VerticalAlign, corners},
};

/// The shear that synthesizes italics from an upright face.
const ITALIC_SHEAR: f64 = 0.2;
/// Glyphs that are culled and filled together. The time to fill one path is quadratic in its edges.
const RUN_LENGTH: usize = 16;
/// How far a glyph may extend from its origin, in multiples of the font size.
const MAX_GLYPH_EXTENT: f64 = 3.0;
/// Bytes of text whose layouts are cached.
const MAX_CACHED_TEXT_BYTES: usize = 1 << 22;

/// Scanning the system's fonts is slow, so it is deferred until the first text object.
static FONTS: LazyLock<Mutex<Fonts>> = LazyLock::new(|| {
    Mutex::new(Fonts {
        database: load_font_database(),
        loaded: FxHashMap::default(),
        fallback_faces: FxHashMap::default(),
    })
});

struct Fonts {
    database: Arc<Database>,
    loaded: FxHashMap<fontdb::ID, Option<FontArc>>,
    /// The fallback face for each character that the selected font lacks.
    fallback_faces: FxHashMap<char, Option<fontdb::ID>>,
}

#[derive(Clone)]
struct Glyph {
    character: char,
    font: FontArc,
    id: GlyphId,
    /// Pixels per font unit.
    scale: f64,
    advance: f64,
}

impl Fonts {
    fn load_font(&mut self, id: fontdb::ID) -> Option<FontArc> {
        let read = |data: &[u8], index| FontVec::try_from_vec_and_index(data.to_vec(), index).ok().map(FontArc::new);
        self.loaded.entry(id).or_insert_with(|| self.database.with_face_data(id, read).flatten()).clone()
    }

    /// Returns the font, and whether it needs synthetic italics.
    fn select_font(&mut self, text: &Text) -> Option<(FontArc, bool)> {
        let family = match text.font_family.to_lowercase().as_str() {
            "serif" => Family::Serif,
            "monospace" => Family::Monospace,
            _ => Family::Name(&text.font_family),
        };
        let (weight, style) = (
            if text.bold { Weight::BOLD } else { Weight::NORMAL },
            if text.italic { Style::Italic } else { Style::Normal },
        );
        let families = [family, Family::SansSerif, Family::Name("DejaVu Sans"), Family::Name("Ubuntu")];
        let id = self.database.query(&Query { families: &families, weight, style, ..Query::default() })?;
        Some((self.load_font(id)?, text.italic && self.database.face(id)?.style == Style::Normal))
    }

    /// Adds the characters of `text` that `font` lacks to `fallback_faces`, reading each face at most once.
    fn find_fallback_faces(&mut self, font: &FontArc, text: &str) {
        let is_unresolved = |character: &char| {
            !character.is_control() && font.glyph_id(*character).0 == 0 && !self.fallback_faces.contains_key(character)
        };
        let mut characters: FxHashSet<char> = text.chars().filter(is_unresolved).collect();
        for face in self.database.faces() {
            if characters.is_empty() {
                break;
            }
            self.database.with_face_data(face.id, |data, index| {
                if let Ok(candidate) = ab_glyph::FontRef::try_from_slice_and_index(data, index) {
                    let supported = characters.extract_if(|character| candidate.glyph_id(*character).0 != 0);
                    self.fallback_faces.extend(supported.map(|character| (character, Some(face.id))));
                }
            });
        }
        self.fallback_faces.extend(characters.into_iter().map(|character| (character, None)));
    }

    fn create_glyph(&mut self, font: &FontArc, character: char, size: f64) -> Glyph {
        let mut font = font.clone();
        if font.glyph_id(character).0 == 0 {
            font = self
                .fallback_faces
                .get(&character)
                .copied()
                .flatten()
                .and_then(|id| self.load_font(id))
                .unwrap_or(font);
        }
        let (id, scale) = (font.glyph_id(character), size / f64::from(font.units_per_em().unwrap_or(1000.0)));
        Glyph { character, advance: f64::from(font.h_advance_unscaled(id)) * scale, font, id, scale }
    }
}

fn measure_width(glyphs: &[Glyph]) -> f64 {
    let end = glyphs.iter().rposition(|glyph| glyph.character != ' ').map_or(0, |last| last + 1);
    glyphs[..end].iter().map(|glyph| glyph.advance).sum()
}

/// Breaks a paragraph after spaces, or anywhere in a word that is too long for a line.
fn wrap_paragraph(mut glyphs: &[Glyph], max_width: f64) -> Vec<&[Glyph]> {
    let mut lines = Vec::new();
    loop {
        let mut line_width = 0.0;
        let overflows = |glyph: &Glyph| {
            line_width += glyph.advance;
            line_width > max_width && glyph.character != ' '
        };
        let Some(overflow) =
            glyphs.iter().position(overflows).map(|index| index.max(1)).filter(|index| *index < glyphs.len())
        else {
            break;
        };
        let (line, rest) = glyphs.split_at(
            glyphs[..overflow].iter().rposition(|glyph| glyph.character == ' ').map_or(overflow, |space| space + 1),
        );
        lines.push(line);
        glyphs = rest;
    }
    lines.push(glyphs);
    lines
}

fn append_glyph_outline(path: &mut PathBuilder, glyph: &Glyph, to_surface: Transform2D<f64, LocalSpace, SurfaceSpace>) {
    let transform = |point: ab_glyph::Point| to_surface.transform_point(point2(point.x, point.y).to_f64()).to_f32();
    let mut pen = None;
    for curve in glyph.font.outline(glyph.id).map(|outline| outline.curves).unwrap_or_default() {
        let (OutlineCurve::Line(start, end)
        | OutlineCurve::Quad(start, _, end)
        | OutlineCurve::Cubic(start, _, _, end)) = curve;
        if pen.replace(end) != Some(start) {
            path.move_to(transform(start).x, transform(start).y);
        }
        let end = transform(end);
        match curve {
            OutlineCurve::Line(..) => path.line_to(end.x, end.y),
            OutlineCurve::Quad(_, a, _) => path.quad_to(transform(a).x, transform(a).y, end.x, end.y),
            OutlineCurve::Cubic(_, a, b, _) => {
                path.cubic_to(transform(a).x, transform(a).y, transform(b).x, transform(b).y, end.x, end.y)
            }
        }
    }
}

/// A text's glyphs, before they are broken into lines.
struct ShapedText {
    paragraphs: Vec<Vec<Glyph>>,
    is_slanted: bool,
    line_height: f64,
    ascent: f64,
}

impl ShapedText {
    fn new(text: &Text) -> Option<Self> {
        let size = f64::from(text.pixel_size);
        let mut fonts = FONTS.lock().unwrap_or_else(PoisonError::into_inner);
        let (font, is_slanted) = fonts.select_font(text)?;
        fonts.find_fallback_faces(&font, &text.text);
        let shape = |paragraph: &str| {
            let mut glyphs: Vec<Glyph> = paragraph
                .chars()
                .map(|character| fonts.create_glyph(&font, if character.is_control() { ' ' } else { character }, size))
                .collect();
            for index in (1..glyphs.len()).filter(|_| text.kerning) {
                glyphs[index - 1].advance +=
                    f64::from(font.kern_unscaled(glyphs[index - 1].id, glyphs[index].id)) * glyphs[index].scale;
            }
            glyphs
        };
        let scale = size / f64::from(font.units_per_em().unwrap_or(1000.0));
        Some(Self {
            paragraphs: text.text.split('\n').map(shape).collect(),
            is_slanted,
            line_height: f64::from(font.height_unscaled() + font.line_gap_unscaled()) * scale,
            ascent: f64::from(font.ascent_unscaled()) * scale,
        })
    }
}

fn get_wrap_width(text: &Text, width: f64) -> f64 {
    if text.wrap && width > 0.0 { width } else { f64::INFINITY }
}

/// The height that a box of `width` needs to contain `text`.
pub fn measure_text_height(text: &Text, width: f64) -> f64 {
    ShapedText::new(text).map_or(0.0, |shaped| {
        let lines = shaped.paragraphs.iter().map(|glyphs| wrap_paragraph(glyphs, get_wrap_width(text, width)).len());
        shaped.line_height * lines.sum::<usize>() as f64
    })
}

/// Up to `RUN_LENGTH` glyphs of one line, each with its origin.
struct GlyphRun {
    bounds: LocalRect,
    glyphs: Vec<(Glyph, LocalPos)>,
}

/// A text positioned in its box.
#[derive(Default)]
pub struct TextLayout {
    runs: Vec<GlyphRun>,
    /// Underlines and strikeouts.
    decorations: Vec<LocalRect>,
    slant: f64,
}

impl TextLayout {
    fn new(text: &Text, rect: LocalRect) -> Self {
        let Some(ShapedText { paragraphs, is_slanted, line_height, ascent }) = ShapedText::new(text) else {
            return Self::default();
        };
        let size = f64::from(text.pixel_size);
        let lines: Vec<_> =
            paragraphs.iter().map(|glyphs| wrap_paragraph(glyphs, get_wrap_width(text, rect.width()))).collect();
        let free_space = rect.height() - line_height * lines.iter().map(Vec::len).sum::<usize>() as f64;
        let mut baseline = rect.min.y
            + ascent
            + match text.vertical {
                VerticalAlign::Top => 0.0,
                VerticalAlign::Center => free_space / 2.0,
                VerticalAlign::Bottom => free_space,
            };
        let mut layout = Self { slant: if is_slanted { ITALIC_SHEAR } else { 0.0 }, ..Self::default() };
        for (line, is_last) in lines
            .iter()
            .flat_map(|lines| lines.iter().enumerate().map(|(index, line)| (line, index + 1 == lines.len())))
        {
            let free_space = rect.width() - measure_width(line);
            let space_count = line
                .iter()
                .rev()
                .skip_while(|glyph| glyph.character == ' ')
                .filter(|glyph| glyph.character == ' ')
                .count() as f64;
            let (indent, extra_spacing) = match text.horizontal {
                HorizontalAlign::Justify if !is_last && space_count > 0.0 => (0.0, free_space / space_count),
                HorizontalAlign::Left | HorizontalAlign::Justify => (0.0, 0.0),
                HorizontalAlign::Center => (free_space / 2.0, 0.0),
                HorizontalAlign::Right => (free_space, 0.0),
            };
            let (left, mut pen) = (rect.min.x + indent, rect.min.x + indent);
            for chunk in line.chunks(RUN_LENGTH) {
                let position_glyph = |glyph: &Glyph| {
                    let origin = point2(pen, baseline);
                    pen += glyph.advance + if glyph.character == ' ' { extra_spacing } else { 0.0 };
                    (glyph.clone(), origin)
                };
                let (glyphs, extent): (Vec<_>, _) =
                    (chunk.iter().map(position_glyph).collect(), MAX_GLYPH_EXTENT * size);
                let bounds = LocalRect::from_points(glyphs.iter().map(|(_, origin)| origin)).inflate(extent, extent);
                layout.runs.push(GlyphRun { bounds, glyphs });
            }
            for (_, rise) in
                [(text.underline, -0.1), (text.strikeout, 0.3)].into_iter().filter(|(is_enabled, _)| *is_enabled)
            {
                let top = baseline - rise * size;
                let decoration = LocalRect::new(
                    point2(left, top),
                    point2(left + measure_width(line) + extra_spacing * space_count, top + size / 14.0),
                );
                layout.decorations.push(decoration);
            }
            baseline += line_height;
        }
        layout
    }
}

/// By the object's address. Each entry keeps its object alive, so that the address stays unique.
type TextLayouts = FxHashMap<usize, (Arc<Object>, Arc<OnceLock<Arc<TextLayout>>>)>;

/// Lets all the pages that show a text share one layout. It also counts the bytes of text.
#[derive(Default)]
pub struct TextLayoutCache(Mutex<(TextLayouts, usize)>);

impl TextLayoutCache {
    /// `text` and `rect` are those of `object`.
    pub fn get_layout(&self, object: &Arc<Object>, text: &Text, rect: LocalRect) -> Arc<TextLayout> {
        let mut cache = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let ((layouts, byte_count), key) = (&mut *cache, Arc::as_ptr(object).addr());
        if !layouts.contains_key(&key) && *byte_count > MAX_CACHED_TEXT_BYTES {
            (*layouts, *byte_count) = Default::default();
        }
        let (_, slot) = layouts.entry(key).or_insert_with(|| {
            *byte_count += text.text.len().min(MAX_CACHED_TEXT_BYTES / 4) + RUN_LENGTH;
            (Arc::clone(object), Arc::default())
        });
        let slot = Arc::clone(slot);
        drop(cache);
        Arc::clone(slot.get_or_init(|| Arc::new(TextLayout::new(text, rect))))
    }
}

impl ComposeContext<'_> {
    pub(super) fn draw_text(
        &mut self,
        layout: &TextLayout,
        to_surface: Transform2D<f64, LocalSpace, SurfaceSpace>,
        color: Color,
    ) {
        let Some(to_local) = to_surface.inverse() else { return };
        let visible = to_local.outer_transformed_box(&self.surface.bounds());
        let build_run_path = |run: &GlyphRun| {
            let mut path = PathBuilder::new();
            for (glyph, origin) in &run.glyphs {
                let to_local =
                    Transform2D::new(glyph.scale, 0.0, layout.slant * glyph.scale, -glyph.scale, origin.x, origin.y);
                append_glyph_outline(&mut path, glyph, to_local.then(&to_surface));
            }
            path.finish()
        };
        let runs = layout.runs.iter().filter(|run| run.bounds.intersects(&visible)).filter_map(build_run_path);
        let decorations = layout.decorations.iter().filter_map(|rect| rect.intersection(&visible));
        let decorations = decorations
            .filter_map(|rect| build_path(corners(rect).map(|corner| to_surface.transform_point(corner)), true));
        for path in runs.chain(decorations) {
            self.surface.fill_path(&path, color, FillRule::Winding);
        }
    }
}
