//! Overlays on the map: selections, object names, and the tool's cursor and handles.

use std::ops::Range;

use egui::{Align2, Color32, FontId, Mesh, Painter, Pos2, Rect, Shape, Stroke, StrokeKind, vec2};
use rustc_hash::FxHashMap;

use crate::{
    edit::Region,
    editor::{
        Document, Editor,
        tools::{HandleKind, ToolOverlay},
    },
    model::{CellPos, CellRect, DrawOrder, Grid, Outline, Placement, Shape as ObjectShape, WorldDelta},
    render::{PIN_HEIGHT, Scene, compute_parallax_offset, resolve_marker_color},
    ui::{
        Viewport,
        theme::{self, SELECTION},
    },
};

/// If more names than this are in view, none is drawn: they would be unreadable.
const MAX_NAME_LABELS: usize = 150;
/// A selection with more runs than this is filled but not outlined.
const MAX_OUTLINED_RUNS: usize = 4000;
/// The limit for drawing a staggered grid's cells individually. Larger regions are drawn as rectangles.
const MAX_INDIVIDUAL_CELLS: u64 = 16_000;
/// The same limit for cells smaller than `SMALL_CELL_SIZE` physical pixels, whose shape is barely visible.
const MAX_INDIVIDUAL_SMALL_CELLS: u64 = 2000;
const SMALL_CELL_SIZE: f64 = 8.0;
/// Drawn under a line, so that the line is visible on tiles of the same color.
const HALO_STROKE: Stroke = Stroke { width: 3.0, color: Color32::from_black_alpha(130) };

pub fn paint(painter: &Painter, viewport: &Viewport, scene: Option<&Scene>, editor: &mut Editor) {
    let (overlays, shift) = (editor.tool_overlays(), editor.current_layer_offset());
    let (Some(document), Some(scene)) = (editor.document(), scene) else { return };
    let paint_region = |region: &Region, color, alpha| {
        paint_cells(painter, viewport, &document.displayed_map().grid, shift, region, color, alpha)
    };
    if !(editor.toolbox.is_busy()
        && editor.toolbox.is_active(&crate::editor::tools::SELECT_TILES)
        && !std::sync::Arc::ptr_eq(document.displayed_map(), document.map()))
    {
        paint_region(&document.selection.cells, SELECTION, 0.22);
    }
    paint_selected_objects(painter, viewport, scene, document);
    if editor.settings.preferences.show_object_names {
        paint_object_names(painter, viewport, scene, document);
    }
    for overlay in overlays {
        match overlay {
            ToolOverlay::Cells(region) => paint_region(&region, Color32::WHITE, 0.1),
            ToolOverlay::WarningCells(region) => paint_region(&region, Color32::from_rgb(0xFF, 0x6B, 0x6B), 0.25),
            ToolOverlay::Line(outline) => paint_outline(painter, viewport, &outline, Color32::WHITE, true),
            ToolOverlay::SelectionBox(outline) => {
                let rect = Rect::from_points(
                    &outline.points.iter().map(|point| viewport.to_screen(*point)).collect::<Vec<_>>(),
                );
                painter.rect(rect, 0.0, SELECTION.gamma_multiply(0.15), (1.0, SELECTION), StrokeKind::Inside);
            }
            ToolOverlay::HandleKind(position, handle) => paint_handle(painter, viewport.to_screen(position), handle),
        }
    }
}

fn paint_outline(painter: &Painter, viewport: &Viewport, outline: &Outline, color: Color32, with_halo: bool) {
    let points: Vec<_> = outline.points.iter().map(|point| viewport.to_screen(*point)).collect();
    let halo = with_halo.then_some(HALO_STROKE);
    for stroke in halo.into_iter().chain([Stroke::new(1.5, color)]) {
        match points[..] {
            [tip] => painter.circle_stroke(tip - vec2(0.0, PIN_HEIGHT as f32 * 0.55), PIN_HEIGHT as f32 * 0.66, stroke),
            _ if outline.is_closed => painter.add(Shape::closed_line(points.clone(), stroke)),
            _ => painter.add(Shape::line(points.clone(), stroke)),
        };
    }
}

fn paint_handle(painter: &Painter, position: Pos2, handle: HandleKind) {
    let border = Stroke::new(1.0, Color32::from_black_alpha(200));
    match handle {
        HandleKind::Resize => painter.rect(
            Rect::from_center_size(position, vec2(8.0, 8.0)),
            1.0,
            Color32::WHITE,
            border,
            StrokeKind::Middle,
        ),
        HandleKind::Rotate => painter.circle(position, 5.0, Color32::from_rgb(0x6B, 0xE0, 0x8E), border),
        HandleKind::Pivot => painter.circle(position, 4.0, Color32::from_black_alpha(120), (2.0, Color32::WHITE)),
        HandleKind::Point { selected } => {
            painter.circle(position, 4.5, if selected { SELECTION } else { Color32::WHITE }, border)
        }
    };
}

fn paint_selected_objects(painter: &Painter, viewport: &Viewport, scene: &Scene, document: &Document) {
    let (selection, map) = (&document.selection.objects, scene.map());
    if scene.options().outlined_objects.is_some() {
        return;
    }
    for (layer, object) in scene.find_objects_by_keys(selection, viewport.visible_rect()) {
        let shift = map
            .effective_layer_state(layer.key)
            .map(|layer| compute_parallax_offset(map, &layer, scene.options().camera))
            .unwrap_or_default();
        let mut outline = Placement::new(map, object).outline(object);
        outline.points.iter_mut().for_each(|point| *point += shift);
        paint_outline(painter, viewport, &outline, SELECTION, true);
    }
}

fn paint_object_names(painter: &Painter, viewport: &Viewport, scene: &Scene, document: &Document) {
    // A tool's preview object has an id that is not allocated yet.
    let is_committed = |object: &crate::model::Object| object.id < document.map().next_object_id;
    let mut named: Vec<_> = scene
        .find_named_objects(viewport.visible_rect())
        .filter(|(_, object, _)| is_committed(object))
        .take(MAX_NAME_LABELS + 1)
        .collect();
    // Of labels that overlap, the first is drawn: that of a selected object, else that of the topmost one.
    for objects in named.chunk_by_mut(|(a, ..), (b, ..)| a.key == b.key) {
        if objects[0].0.object_layer().is_some_and(|layer| layer.draw_order == DrawOrder::TopDown) {
            objects.sort_by(|(_, a, _), (_, b, _)| a.position.y.total_cmp(&b.position.y));
        }
    }
    named.sort_by_key(|(_, object, _)| document.selection.objects.contains(&object.key));
    named.reverse();
    let mut label_rects: Vec<Rect> = Vec::new();
    for (layer, object, bounds) in named.iter().filter(|_| named.len() <= MAX_NAME_LABELS) {
        let is_pin = *object.shape() == ObjectShape::Point && !object.is_tile();
        let local_bounds = Placement::new(scene.map(), object).bounds();
        let screen_rect = viewport.rect_to_screen(local_bounds.translate(bounds.center() - local_bounds.center()));
        let label_offset = if is_pin { PIN_HEIGHT as f32 + 4.0 } else { 5.0 };
        let galley = painter.layout_no_wrap(
            object.name().chars().take(40).collect(),
            FontId::proportional(12.0),
            Color32::WHITE,
        );
        let rect = Align2::CENTER_BOTTOM
            .anchor_size(screen_rect.center_top() - vec2(0.0, label_offset), galley.size() + vec2(10.0, 2.0));
        if label_rects.iter().all(|other| !other.intersects(rect)) {
            let color = layer
                .object_layer()
                .map(|layer| {
                    resolve_marker_color(scene.map().object_class(object), layer, &scene.options().class_colors)
                })
                .unwrap_or_default();
            painter.rect(rect, 4.0, Color32::from_black_alpha(190), (1.0, theme::to_egui(color)), StrokeKind::Inside);
            painter.galley(rect.min + vec2(5.0, 1.0), galley, Color32::WHITE);
            label_rects.push(rect);
        }
    }
}

/// Merges each run, `height` cells tall, with an equal run directly above it, so that a rectangle is one shape.
fn merge_runs_into_rects(runs: impl Iterator<Item = (i32, Range<i32>)>, height: i32) -> Vec<CellRect> {
    let (mut blocks, mut extendable) = (Vec::<CellRect>::new(), FxHashMap::default());
    for (y, run) in runs {
        let index = extendable.remove(&(y, run.clone())).unwrap_or_else(|| {
            blocks.push(CellRect::new(CellPos::new(run.start, y), CellPos::new(run.end, y)));
            blocks.len() - 1
        });
        blocks[index].max.y = y + height;
        extendable.insert((y + height, run), index);
    }
    blocks
}

/// Tints and outlines the visible cells of `region`.
fn paint_cells(
    painter: &Painter,
    viewport: &Viewport,
    grid: &Grid,
    shift: WorldDelta,
    region: &Region,
    color: Color32,
    alpha: f32,
) {
    let cell_pixels = grid.world_tile_size().height * viewport.scale.get();
    let visible_region =
        region.clipped_to(grid.cells_intersecting(viewport.visible_rect().translate(-shift)).inflate(2, 2));
    let to_screen = |position| viewport.to_screen(position + shift);
    let (mut mesh, mut lines) = (Mesh::default(), Vec::new());
    let mut fill_polygon = |corners: &[Pos2]| {
        let first = mesh.vertices.len() as u32;
        corners.iter().for_each(|corner| mesh.colored_vertex(*corner, color.gamma_multiply(alpha)));
        (2..corners.len() as u32).for_each(|index| mesh.add_triangle(first, first + index - 1, first + index));
    };
    let max_individual_cells =
        if cell_pixels < SMALL_CELL_SIZE { MAX_INDIVIDUAL_SMALL_CELLS } else { MAX_INDIVIDUAL_CELLS };
    if grid.is_staggered() && visible_region.area() <= max_individual_cells {
        for cell in visible_region.cells() {
            let (corners, center) = (grid.cell_outline(cell), grid.cell_center(cell));
            fill_polygon(&corners.iter().copied().map(to_screen).collect::<Vec<_>>());
            if grid.neighbors(cell).all(|next| visible_region.contains(next)) {
                continue;
            }
            let sides = corners.iter().zip(corners.iter().cycle().skip(1)).filter(|(a, b)| a != b);
            let outer = sides
                .filter(|(a, b)| !visible_region.contains(grid.cell_at(center + (a.lerp(**b, 0.5) - center) * 1.5)));
            lines.extend(outer.map(|(a, b)| [to_screen(*a), to_screen(*b)]));
        }
    } else {
        // When zoomed out, sample one row for each pixel.
        let stride = (1.0 / cell_pixels).ceil().max(1.0) as i32;
        let blocks =
            |stride| merge_runs_into_rects(visible_region.runs().filter(move |(y, _)| y % stride == 0), stride);
        let filled: Vec<_> = blocks(stride).into_iter().map(|block| grid.rect_outline(block).map(to_screen)).collect();
        filled.iter().for_each(|corners| fill_polygon(corners));
        if let ([[a, b, c, d]], true) = (&filled[..], grid.is_staggered()) {
            lines.extend([[*a, *b], [*b, *c], [*c, *d], [*d, *a]]);
        }
        if !grid.is_staggered() && visible_region.runs().count() <= MAX_OUTLINED_RUNS {
            let corner = |x, y| to_screen(grid.cell_corner(CellPos::new(x, y)));
            let sides = |CellRect { min, max }| [min.x, max.x].map(|x| [corner(x, min.y), corner(x, max.y)]);
            lines.extend(blocks(1).into_iter().flat_map(sides));
            for side in [0, 1] {
                let boundary_cells =
                    visible_region.difference(&visible_region.translated(euclid::vec2(0, 1 - 2 * side)));
                lines.extend(
                    boundary_cells.runs().map(|(y, run)| [corner(run.start, y + side), corner(run.end, y + side)]),
                );
            }
        }
    }
    painter.add(mesh);
    for stroke in [HALO_STROKE, Stroke::new(1.5, color.lerp_to_gamma(Color32::WHITE, 0.4))] {
        painter.extend(lines.iter().map(|ends| Shape::line_segment(*ends, stroke)));
    }
}
