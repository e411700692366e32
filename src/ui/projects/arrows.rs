//! Arrow and pin painting, and the arrows that show object references.

use std::sync::Arc;

use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke};
use rustc_hash::FxHashMap;

use crate::{
    editor::Document,
    model::{LayerKey, Map, Object, ObjectKey, ObjectList, Placement, Value},
    project::visit_values,
    ui::Viewport,
};

pub const EXIT_COLOR: Color32 = Color32::from_rgb(0xFF, 0xB0, 0x4A);
pub const SPAWN_COLOR: Color32 = Color32::from_rgb(0x5F, 0xD0, 0xFF);
pub const BROKEN_LINK_COLOR: Color32 = Color32::from_rgb(0xFF, 0x5A, 0x5A);
const REFERENCE_COLOR: Color32 = Color32::from_rgb(0xD9, 0xA8, 0xFF);
const SHADOW_COLOR: Color32 = Color32::from_black_alpha(150);
/// Above this many references, only those of the selected objects are drawn.
const MAX_ARROWS: usize = 500;

pub fn paint_arrow(painter: &Painter, from: Pos2, to: Pos2, color: Color32) {
    let length = from.distance(to);
    if length < 2.0 || !painter.clip_rect().intersects(Rect::from_two_pos(from, to).expand(8.0)) {
        return;
    }
    let head_vector = (to - from) / length * (length / 2.0).min(11.0);
    let head = vec![to, to - head_vector + head_vector.rot90() * 0.45, to - head_vector - head_vector.rot90() * 0.45];
    painter.line_segment([from, to - head_vector], (4.0, SHADOW_COLOR));
    painter.add(Shape::convex_polygon(head, color, Stroke::new(1.0, SHADOW_COLOR)));
    painter.line_segment([from, to - head_vector], (2.0, color));
}

pub fn paint_pin(painter: &Painter, position: Pos2, radius: f32, color: Color32) {
    painter.circle(position, radius, color, (1.5, Color32::from_black_alpha(200)));
}

/// An object's key, layer and index in that layer.
#[derive(Clone, Copy)]
struct Endpoint {
    key: ObjectKey,
    layer: LayerKey,
    index: usize,
}

#[derive(Default)]
pub struct State {
    references: Vec<[Endpoint; 2]>,
    /// The object layers from which `references` was computed.
    layers: Vec<(LayerKey, ObjectList)>,
}

fn collect_references(layers: &[(LayerKey, ObjectList)]) -> Vec<[Endpoint; 2]> {
    let objects = || {
        layers.iter().flat_map(|(layer, objects)| {
            (0..)
                .zip(objects.iter())
                .map(|(index, object)| (object, Endpoint { key: object.key, layer: *layer, index }))
        })
    };
    let mut referenced_ids = Vec::new();
    for (object, from) in objects() {
        visit_values(&object.properties, &mut |_, typed| match typed.value {
            Value::Object(id) if id.0 != 0 => referenced_ids.push((from, id)),
            _ => {}
        });
    }
    let by_id: FxHashMap<_, _> =
        objects().take_while(|_| !referenced_ids.is_empty()).map(|(object, endpoint)| (object.id, endpoint)).collect();
    referenced_ids.into_iter().filter_map(|(from, id)| Some([from, *by_id.get(&id)?])).collect()
}

/// True if the objects' keys, ids and properties are unchanged. Compares only the objects that were edited.
fn have_same_references(old: &ObjectList, new: &ObjectList) -> bool {
    let is_equivalent = |(old, new): (&Arc<Object>, &Arc<Object>)| {
        Arc::ptr_eq(old, new) || (old.key, old.id, &old.properties) == (new.key, new.id, &new.properties)
    };
    old.is_shared_with(new) || (old.len() == new.len() && old.iter().zip(new.iter()).all(is_equivalent))
}

impl State {
    fn update_references(&mut self, map: &Map) {
        let layers: Vec<_> =
            map.all_layers().filter_map(|layer| Some((layer.key, layer.object_layer()?.objects.clone()))).collect();
        let mut pairs = self.layers.iter().zip(&layers);
        if self.layers.len() != layers.len()
            || !pairs.all(|(old, new)| old.0 == new.0 && have_same_references(&old.1, &new.1))
        {
            self.references = collect_references(&layers);
        }
        self.layers = layers;
    }

    pub fn paint(&mut self, painter: &Painter, viewport: &Viewport, document: &Document) {
        self.update_references(document.map());
        let map = document.displayed_map();
        let visible = map
            .layers_with_state()
            .filter(|(_, effective_state)| effective_state.visible && !self.references.is_empty());
        let layers: FxHashMap<_, _> =
            visible.map(|(layer, effective_state)| (layer.key, (layer.objects(), effective_state.offset))).collect();
        let to_screen = |endpoint: Endpoint| {
            let (objects, offset) = layers.get(&endpoint.layer)?;
            let object = objects.get(endpoint.index).filter(|object| object.key == endpoint.key)?;
            Some(viewport.to_screen(Placement::new(map, object).bounds().center() + *offset))
        };
        for endpoints in &self.references {
            let is_selected = endpoints.iter().any(|endpoint| document.selection.objects.contains(&endpoint.key));
            if (is_selected || self.references.len() <= MAX_ARROWS)
                && let [Some(from), Some(to)] = endpoints.map(to_screen)
            {
                paint_arrow(
                    painter,
                    from,
                    to,
                    if is_selected { REFERENCE_COLOR } else { REFERENCE_COLOR.gamma_multiply(0.6) },
                );
            }
        }
    }
}
