//! Converts the layers of one level.

use std::sync::Arc;

use euclid::vec2;

use super::{
    Importer,
    fields::set_text,
    stack::{StackTile, TileStack, TileStyle},
    to_file_error,
};
use crate::formats::ldtk::{
    legacy::ResolvedLayer,
    schema::{LayerType, Level},
};
use crate::{
    formats::FileError,
    model::{
        CellGrid, CellPos, DrawOrder, Layer, LayerKind, Object, ObjectLayer, Parallax, PixelDelta, PixelPos, PixelRect,
        PixelSize, TileLayer, Value,
    },
};

/// LDtk's lower bound for the scale of a parallax layer.
const MIN_PARALLAX_SCALE: f64 = 0.01;

/// Tiles of one LDtk layer.
struct TileGroup {
    stack: TileStack,
    /// Those that `stack` rejected, in drawing order.
    objects: Vec<Arc<Object>>,
}

fn create_object_kind(objects: impl IntoIterator<Item = Arc<Object>>) -> LayerKind {
    LayerKind::Objects(ObjectLayer {
        objects: objects.into_iter().collect(),
        draw_order: DrawOrder::Index,
        color: None,
    })
}

impl<'a> Importer<'a> {
    /// From the bottom up. `origin` is the level's position, and is on the map's grid.
    pub fn import_layers(&mut self, level: &'a Level, origin: PixelDelta) -> Result<Vec<Arc<Layer>>, FileError> {
        let mut layers = Vec::from_iter(self.import_background(level, origin)?);
        for source in &self.definitions.resolve_layers(level).map_err(|error| to_file_error(self.context, error))? {
            let first_index = layers.len();
            let mut tiles_name = source.name.to_owned();
            if source.kind == LayerType::IntGrid {
                let cells = self.import_int_grid(source, origin)?;
                let layer = self.create_layer(source, source.name, self.create_tile_kind(cells));
                // LDtk draws an auto layer's tiles instead of its values.
                let is_auto_layer = source.has_tiles() || source.definition.tileset_uid().is_some();
                layers.push(Layer { visible: layer.visible && !is_auto_layer, ..layer });
                tiles_name += " tiles";
            }
            if source.kind == LayerType::Entities || !source.instance.entity_instances.is_empty() {
                let entities = source.instance.entity_instances.iter();
                let kind = create_object_kind(entities.map(|entity| Arc::new(self.import_entity(entity, origin))));
                layers.push(self.create_layer(source, source.name, kind));
            }
            if let Some([inside, outside]) = self.distribute_tiles(source, level, origin)? {
                layers.extend(self.create_tile_layers(source, &tiles_name, inside));
                // LDtk clips a layer to its level.
                let outside = self.create_tile_layers(source, &format!("{tiles_name} outside"), outside);
                layers.extend(outside.into_iter().map(|layer| Layer { visible: false, ..layer }));
            }
            if layers.len() == first_index {
                layers.push(self.create_layer(source, source.name, self.create_tile_kind(CellGrid::default())));
            }
            self.set_layer_properties(source, &mut layers[first_index]);
        }
        Ok(layers.into_iter().map(Arc::new).collect())
    }

    fn create_tile_kind(&self, cells: CellGrid) -> LayerKind {
        LayerKind::Tiles(TileLayer { size: self.map.grid.size, cells, ..TileLayer::default() })
    }

    fn create_layer(&mut self, source: &ResolvedLayer, name: &str, kind: LayerKind) -> Layer {
        let factor = Parallax::new(source.definition.parallax_factor_x.0, source.definition.parallax_factor_y.0);
        Layer {
            visible: source.instance.visible.unwrap_or(true),
            opacity: source.opacity,
            offset: source.offset.to_f64().cast_unit(),
            parallax: Parallax::one() - factor,
            ..self.map.create_layer(name, kind)
        }
    }

    /// `layer` is the first that was created for `source`.
    fn set_layer_properties(&mut self, source: &ResolvedLayer, layer: &mut Layer) {
        set_text(&mut layer.properties, "ldtk.iid", source.instance.iid.as_deref());
        if source.grid_size != self.map.grid.tile_size.width {
            layer.properties.set("ldtk.gridSize", Value::Int(source.grid_size.into()));
        }
        if layer.parallax.x != 1.0 && source.definition.parallax_scaling.unwrap_or(true) {
            layer.properties.set("ldtk.scale", Value::Float(layer.parallax.x.max(MIN_PARALLAX_SCALE)));
            self.add_warning(format!(
                "layer {:?} is drawn without its parallax scaling; the factor is in the property ldtk.scale",
                source.name
            ));
        }
    }

    fn create_tile_layers(&mut self, source: &ResolvedLayer, name: &str, group: TileGroup) -> Vec<Layer> {
        let mut layers = Vec::new();
        for (sublayer, number) in group.stack.sublayers.into_iter().zip(1..) {
            let name = if number == 1 { name.into() } else { format!("{name} {number}") };
            let layer = self.create_layer(source, &name, self.create_tile_kind(sublayer.cells));
            layers.push(Layer {
                offset: layer.offset + sublayer.style.offset.to_f64().cast_unit(),
                opacity: layer.opacity * sublayer.style.opacity,
                ..layer
            });
        }
        if !group.objects.is_empty() {
            layers.push(self.create_layer(source, &format!("{name} objects"), create_object_kind(group.objects)));
        }
        layers
    }

    /// The map cell at the bottom left of the layer cell whose top left corner is `corner`.
    pub fn find_cell(&self, layer: &ResolvedLayer, corner: PixelPos) -> CellPos {
        let grid_size = self.map.grid.tile_size.width;
        (corner + vec2(0, layer.grid_size - grid_size)).map(|coordinate| coordinate.div_euclid(grid_size)).cast_unit()
    }

    fn clamp_to_map(&self, position: CellPos) -> CellPos {
        let grid = &self.map.grid;
        if grid.infinite {
            return position;
        }
        position.clamp(CellPos::zero(), CellPos::new(grid.size.width - 1, grid.size.height - 1))
    }

    /// The tiles that touch the level, and those that do not. `None` if there are no tiles.
    fn distribute_tiles(
        &mut self,
        layer: &ResolvedLayer,
        level: &Level,
        origin: PixelDelta,
    ) -> Result<Option<[TileGroup; 2]>, FileError> {
        let name = layer.name;
        if !layer.has_tiles() {
            return Ok(None);
        }
        let Some(uid) = layer.tileset_uid else {
            self.add_warning(format!("layer {name:?} has no tileset; its tiles are not imported"));
            return Ok(None);
        };
        let tileset = self.tilesets.get(&uid).cloned().ok_or_else(|| {
            self.context
                .invalid_error(format!("layer {name:?} has tiles, but its tileset {uid} is not in defs.tilesets"))
        })?;
        let (grid_size, tile_size) = (self.map.grid.tile_size.width, tileset.definition.tile_grid_size.0);
        let bounds = PixelRect::from_size(level.size()).translate(origin - layer.offset);
        let create_group =
            || TileGroup { stack: TileStack::new(grid_size, layer.grid_size, tile_size), objects: Vec::new() };
        let (mut groups, mut missing_count) = ([create_group(), create_group()], 0);
        for tile in layer.resolve_tiles().map_err(|error| to_file_error(self.context, error))? {
            let Some(image) = self.find_tile_image(&tileset, &tile) else {
                missing_count += 1;
                continue;
            };
            let position = self.clamp_to_map(self.find_cell(layer, tile.position + origin));
            let corner = tile.position + origin + layer.compute_pivot_offset(tile_size, tile.flips);
            // A map draws a tile from its bottom left corner.
            let anchor = corner + vec2(image.rect.min.x, image.rect.max.y) - image.tileset_offset;
            let offset = anchor - (position + vec2(0, 1)).cast_unit() * grid_size;
            let is_inside = bounds.intersects(&PixelRect::from_origin_and_size(corner, PixelSize::splat(tile_size)));
            let group = &mut groups[usize::from(!is_inside)];
            let style = TileStyle { offset, opacity: tile.opacity };
            if !group.stack.try_push(&StackTile { position, cell: image.cell, style, corner }) {
                group.objects.push(Arc::new(Object {
                    id: self.map.allocate_object_id(),
                    position: anchor.to_f64().cast_unit(),
                    size: Some(image.rect.size().to_f64().cast_unit()),
                    cell: Some(image.cell),
                    opacity: Some(tile.opacity).filter(|opacity| *opacity < 1.0),
                    ..Object::default()
                }));
            }
            self.imported_tile_count += 1;
        }
        if missing_count > 0 {
            self.add_warning(format!(
                "{missing_count} tiles of layer {name:?} in level {:?} are outside the image of tileset {:?}, and are not imported",
                &*level.identifier, &*tileset.definition.identifier
            ));
        }
        Ok(Some(groups))
    }
}
