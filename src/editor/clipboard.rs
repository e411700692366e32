//! Copy and paste. The clipboard holds TMX text, so it works between maps and between instances.

use std::{path::Path, sync::Arc};

use super::{Editor, UiRequest, tools};
use crate::{
    edit::{
        Stamp, objects,
        paint::{self, Target},
    },
    formats::{Content, Loader, tiled},
    model::{CellPos, CellSize, Encoding, Grid, Layer, LayerKind, Map, ObjectLayer, PixelSize, Properties, Value},
};

/// The properties that store the source position of copied tiles, for pasting in place.
const ORIGIN_PROPERTIES: [&str; 2] = ["tilewright.x", "tilewright.y"];

/// Serializes with an empty base directory, so every path is absolute.
fn serialize_map(mut map: Map) -> Option<String> {
    map.set_encoding(Encoding::Zlib);
    map.compression_level = Some(1);
    tiled::to_xml_text(&Content::Map(Arc::new(map)), Path::new(""), &Default::default()).ok()
}

fn parse_map(text: &str) -> Option<Arc<Map>> {
    Loader::default().open_bytes(text.into(), Path::new("clipboard.tmx")).ok()?.source_document.content.map().cloned()
}

pub fn serialize_properties(properties: Properties) -> Option<String> {
    serialize_map(Map { properties, ..Map::new(Grid::orthogonal(CellSize::zero(), PixelSize::splat(1))) })
}

pub fn parse_properties(text: &str) -> Option<Properties> {
    parse_map(text).filter(|map| map.layers.is_empty()).map(|map| map.properties.clone())
}

impl Editor {
    /// Whether commands act on the selected objects, and not on the selected tiles.
    pub fn acts_on_objects(&self) -> bool {
        self.selection().is_some_and(|selection| !selection.objects.is_empty())
    }

    /// Copies the selection into a standalone map.
    fn selection_to_map(&self) -> Option<Map> {
        let (map, selection) = (self.map()?, self.selection()?);
        if self.acts_on_objects() {
            let mut copy =
                Map::new(Grid { infinite: false, size: map.grid.size.min(CellSize::splat(1024)), ..map.grid });
            let mut copied_objects: Vec<_> =
                objects::iter_selected(map, &selection.objects).map(|(_, object)| Arc::clone(object)).collect();
            let remap_cell = crate::edit::tilesets::create_cell_importer(
                &mut copy,
                &map.tilesets,
                copied_objects.iter().filter_map(|object| object.cell),
            );
            copied_objects.iter_mut().map(Arc::make_mut).for_each(|object| object.cell = object.cell.map(&remap_cell));
            copy.layers.push(Arc::new(Layer::new(
                "Objects",
                LayerKind::Objects(ObjectLayer { objects: copied_objects.into(), ..ObjectLayer::default() }),
            )));
            self.create_member_resolver().resolve_members(&mut copy);
            return Some(copy);
        }
        let (region, stamp) = selection
            .mask()
            .map(|region| (region, Stamp::capture(map, &selection.layers, region)))
            .filter(|(_, stamp)| !stamp.layers.is_empty())?;
        let mut copy = stamp.to_map(&map.grid);
        ORIGIN_PROPERTIES
            .into_iter()
            .zip(region.bounds().min.to_array())
            .for_each(|(name, coordinate)| copy.properties.set(name, Value::Int(coordinate.into())));
        Some(copy)
    }

    /// Returns `false` if nothing was copied.
    pub fn copy_selection(&mut self) -> bool {
        let text = self.selection_to_map().and_then(serialize_map);
        if text.is_none() {
            self.warn("Select some tiles on a tile layer (R), or some objects, first.");
        }
        text.map(|text| self.messages.push_request(UiRequest::Copy(text))).is_some()
    }

    pub fn delete_selection(&mut self, label: &str) {
        let acts_on_objects = self.acts_on_objects();
        self.edit_or_warn(label, |map, selection| {
            if acts_on_objects {
                let unlocked = objects::iter_selected(map, &selection.objects).filter(|(layer, object)| {
                    !object.is_locked()
                        && map.effective_layer_state(layer.key).is_some_and(|effective_state| !effective_state.locked)
                });
                let deleted_keys: objects::Selection = unlocked.map(|(_, object)| object.key).collect();
                objects::remove(map, |object| deleted_keys.contains(&object.key));
            } else {
                selection.layers.iter().for_each(|layer| paint::erase(map, Target::unmasked(*layer), &selection.cells));
                selection.cells = Arc::default();
            }
        });
    }

    /// Tiles become the stamp, and objects are inserted at the pointer. With `in_place`, either is pasted at its source
    /// position.
    pub fn paste(&mut self, text: &str, in_place: bool) {
        let Some(copy) = parse_map(text).filter(|_| self.document().is_some()) else {
            return self.warn("The clipboard holds no tiles, objects or properties.");
        };
        if copy.layers.is_empty() {
            return self.edit_properties("Paste Properties", |properties| properties.overlay(&copy.properties));
        }
        if copy.objects().next().is_some() {
            return self.paste_objects(&copy, in_place);
        }
        let stamp = Stamp::from_map(&copy);
        let origin = ORIGIN_PROPERTIES.map(|name| {
            if let Some(Value::Int(coordinate)) = copy.properties.value(name) { *coordinate as i32 } else { 0 }
        });
        self.select_tool(tools::STAMP.id);
        if !in_place {
            self.update_selection(|_, selection| selection.cells = Arc::default());
            self.brush.random = false;
            return self.brush.set_stamp(stamp);
        }
        match self.document().map(|document| tools::get_paintable_layer(document.map(), &document.selection)) {
            Some(Ok(layer)) => self.edit_or_warn("Paste in Place", |map, _| {
                paint::stamp(map, Target::unmasked(layer), &stamp, &[CellPos::from(origin)])
            }),
            Some(Err(reason)) => self.warn(reason),
            None => {}
        }
    }

    fn paste_objects(&mut self, copy: &Map, in_place: bool) {
        let Some(document) = self.document() else { return };
        if let Some(reason) = tools::check_object_layer(document.map(), &document.selection) {
            return self.warn(reason);
        }
        let (target, snap) = (self.toolbox.pointer.unwrap_or(document.view.center), self.settings.preferences.snap);
        let pasted: Vec<_> = copy.objects().map(|(_, object)| Arc::clone(object)).collect();
        let center = objects::compute_bounds(copy, &pasted.iter().map(|object| object.key).collect())
            .unwrap_or_default()
            .center();
        self.edit_or_warn("Paste Objects", |map, selection| {
            let layer = tools::find_or_add_object_layer(map, selection);
            let target = target
                - map.effective_layer_state(layer).map(|effective_state| effective_state.offset).unwrap_or_default();
            let offset = tools::snap_position(
                &map.grid,
                snap,
                (map.grid.to_object(target) - copy.grid.to_object(center)).to_point(),
            )
            .to_vector();
            let keys =
                objects::import(map, layer, &copy.tilesets, pasted, if in_place { Default::default() } else { offset });
            selection.select_objects(map, keys);
        });
        self.select_tool(tools::SELECT_OBJECTS.id);
    }
}
