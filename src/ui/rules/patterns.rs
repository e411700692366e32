//! Paints a tile's terrain pattern.

use egui::{Color32, Painter, Pos2, Shape};

use crate::{
    edit::terrain::WangIndex,
    model::{WangId, WangKind, WangSet},
    ui::theme,
};

#[derive(Clone, Copy, PartialEq)]
pub enum PatternStyle {
    /// Translucent, with the center left clear to show the tile's image.
    Overlay,
    /// The preview of what a click would assign.
    Preview,
    /// Opaque, with no tile image behind it.
    Solid,
}

/// The region of the unit square that represents `position`.
fn compute_region_corners(kind: WangKind, position: WangIndex, style: PatternStyle) -> [(f64, f64); 4] {
    let depth = match (kind, style) {
        (WangKind::Corner, PatternStyle::Solid) => 0.5,
        (WangKind::Corner, _) => 0.35,
        _ => 1.0 / 3.0,
    };
    let span = |direction: i32| match direction {
        -1 => (0.0, depth),
        0 => (depth, 1.0 - depth),
        _ => (1.0 - depth, 1.0),
    };
    let ((left, right), (top, bottom)) = (span(position.direction().x), span(position.direction().y));
    [(left, top), (right, top), (right, bottom), (left, bottom)]
}

/// `to_screen` maps the unit square to screen coordinates.
pub fn paint_pattern(
    painter: &Painter,
    set: &WangSet,
    pattern: WangId,
    style: PatternStyle,
    to_screen: impl Fn((f64, f64)) -> Pos2,
) {
    let (opacity, outline) = match style {
        PatternStyle::Overlay => (0.7, Color32::from_black_alpha(130)),
        PatternStyle::Preview => (1.0, Color32::WHITE),
        PatternStyle::Solid => (1.0, Color32::TRANSPARENT),
    };
    for position in WangIndex::for_kind(set.kind) {
        if let Some(terrain) = position.terrain_in(pattern).index().and_then(|index| set.colors.get(index)) {
            let (corners, fill) = (
                compute_region_corners(set.kind, position, style).map(&to_screen),
                theme::to_egui(terrain.color).gamma_multiply(opacity),
            );
            painter.add(Shape::convex_polygon(corners.into(), fill, (1.0, outline)));
        }
    }
}
