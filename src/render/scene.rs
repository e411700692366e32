//! A map prepared for drawing, and the damage between two such scenes.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use euclid::vec2;
use rustc_hash::FxHashSet;

use super::{
    object_bounds::{ObjectBounds, compute_drawn_bounds},
    surface::{DeviceRect, DeviceSpace, Surface},
    tile_image_cache::{PreparedTile, TileImageCache, ToSurface, WorkerCache},
};
use crate::{
    images::{Bitmap, ImageStore},
    model::{
        BlendMode, Cell, Color, EffectiveLayerState, Layer, LayerKey, LayerKind, Map, Millis, Object, ObjectKey,
        Orientation, Placement, RenderSize, TileRef, WorldDelta, WorldPos, WorldRect, WorldSpace,
    },
};

/// Device pixels per map pixel.
pub type Scale = euclid::Scale<f64, WorldSpace, DeviceSpace>;

/// The opacity factor of the other layers while one is highlighted.
const DIMMED_OPACITY: f64 = 0.3;
/// How far outlines and pins extend past an object, in pixels at a `pixel_ratio` of 1.
const MARKER_MARGIN: f64 = 32.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GridLines {
    pub color: Color,
    /// The offset of the current layer, which the grid is aligned to.
    pub offset: WorldDelta,
}

/// The default draws as `tmxrasterizer --no-smoothing` does.
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    pub scale: Scale,
    /// Multiplies `scale` along the y axis. Only for exports, with `smooth` off.
    pub vertical_stretch: f64,
    /// Device pixels per UI point, for line widths.
    pub pixel_ratio: f64,
    pub smooth: bool,
    /// Whether to draw the objects that are not tile objects.
    pub shapes: bool,
    pub collision_shapes: bool,
    pub animated: bool,
    /// Drawn under the map's background color, if any. With `None`, neither is drawn.
    pub backdrop_color: Option<Color>,
    pub grid: Option<GridLines>,
    /// Every other layer is dimmed.
    pub highlighted_layer: Option<LayerKey>,
    /// These objects get a thin outline, drawn above everything else.
    pub outlined_objects: Option<Arc<FxHashSet<ObjectKey>>>,
    /// The center of the view. `None` disables parallax.
    pub camera: Option<WorldPos>,
    pub class_colors: Arc<BTreeMap<String, Color>>,
    /// Shapes of these classes are drawn as outlines only.
    pub unfilled_classes: Arc<BTreeSet<String>>,
}

impl Options {
    /// Device pixels per map pixel, along each axis.
    pub fn axis_scales(&self) -> WorldDelta {
        vec2(1.0, self.vertical_stretch) * self.scale.get()
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            scale: Scale::new(1.0),
            vertical_stretch: 1.0,
            pixel_ratio: 1.0,
            smooth: false,
            shapes: true,
            collision_shapes: false,
            animated: false,
            backdrop_color: None,
            grid: None,
            highlighted_layer: None,
            outlined_objects: None,
            camera: None,
            class_colors: Arc::default(),
            unfilled_classes: Arc::default(),
        }
    }
}

/// The offset at which a layer is drawn when the view is centered on `camera`.
pub fn compute_parallax_offset(
    map: &Map,
    effective_state: &EffectiveLayerState,
    camera: Option<WorldPos>,
) -> WorldDelta {
    let camera_factor = vec2(1.0 - effective_state.parallax.x, 1.0 - effective_state.parallax.y);
    effective_state.offset
        + camera.map_or(WorldDelta::zero(), |camera| (camera - map.parallax_origin).component_mul(camera_factor))
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct LayerStyle {
    pub offset: WorldDelta,
    pub opacity: f64,
    pub tint: Color,
    pub mode: BlendMode,
}

pub(super) struct SceneLayer {
    pub layer: Arc<Layer>,
    pub style: LayerStyle,
    pub objects: Arc<ObjectBounds>,
}

pub struct Scene {
    pub(super) map: Arc<Map>,
    pub(super) options: Options,
    pub(super) cache: Arc<TileImageCache>,
    /// The bounding box of any tile that a cell can contain, relative to the cell's anchor.
    pub(super) tile_extent: WorldRect,
    /// The visible layers, from the bottom up.
    layers: Vec<SceneLayer>,
    image_generation: u64,
}

pub enum Damage {
    Everything,
    Areas(Vec<WorldRect>),
}

pub struct ComposeResult {
    pub bitmap: Bitmap,
    /// The earliest time at which an animation in `bitmap` advances to its next frame.
    pub expires_at: Option<Millis>,
}

/// The state for composing one rectangle.
pub(super) struct ComposeContext<'a> {
    pub scene: &'a Scene,
    pub surface: Surface,
    pub worker_cache: &'a mut WorkerCache,
    pub to_surface: ToSurface,
    /// The part of the map that `surface` covers.
    pub area: WorldRect,
    pub time: Option<Millis>,
    pub expires_at: Option<Millis>,
    /// At very low zoom: the cell under each pixel, cached for layers with this offset.
    pub pixel_cells: Option<(WorldDelta, Vec<crate::model::CellPos>)>,
    /// The objects of `Options::outlined_objects` that have been drawn, each with its layer's offset.
    pub pending_outlines: Vec<(&'a Object, Placement, WorldDelta)>,
}

impl ComposeContext<'_> {
    /// `tileset_address` distinguishes gids of different files. `tile` is called only on a cache miss.
    #[inline]
    pub fn prepare_tile<'t>(
        &mut self,
        tileset_address: usize,
        cell: Cell,
        tint: Color,
        tile: impl Fn() -> Option<TileRef<'t>>,
    ) -> (&mut PreparedTile, &mut Surface) {
        let prepare = || PreparedTile::from_tile(&self.scene.cache, &self.scene.map.grid, tile(), tint, self.time);
        let prepared = self.worker_cache.tiles.entry((tileset_address, cell, tint)).or_insert_with(prepare);
        if !prepared.is_valid_at(self.time) {
            *prepared = prepare();
        }
        if let Some((_, end_time)) = prepared.frame_interval {
            self.expires_at = Some(self.expires_at.map_or(end_time, |earliest| earliest.min(end_time)));
        }
        (prepared, &mut self.surface)
    }
}

fn compute_tile_extent(map: &Map) -> WorldRect {
    let cell = WorldRect::new(
        WorldPos::new(0.0, -map.grid.world_tile_size().height),
        WorldPos::new(map.grid.world_tile_size().width, 0.0),
    );
    map.tilesets.iter().map(|map_tileset| &map_tileset.tileset).fold(cell, |extent, tileset| {
        let size = if tileset.render_size == RenderSize::Grid { map.grid.tile_size } else { tileset.max_tile_size() };
        // A flip can swap width and height, and a rotation on a hexagonal map moves the corners outwards.
        let side = f64::from(size.width.max(size.height));
        let rotation_margin = if map.grid.is_staggered() { side / 2.0 } else { 0.0 };
        let offset = tileset.offset.to_f64().cast_unit()
            * (side / f64::from(tileset.tile_size.width.min(tileset.tile_size.height).max(1))).max(1.0);
        let tile = WorldRect::new(WorldPos::new(0.0, -side), WorldPos::new(side, 0.0))
            .inflate(rotation_margin, rotation_margin);
        extent.union(&tile).union(&tile.translate(offset))
    })
}

impl Scene {
    /// Reuses the caches of `previous`, the last scene of the same view, where they are still valid.
    pub fn new(map: Arc<Map>, options: Options, images: &Arc<ImageStore>, previous: Option<&Self>) -> Self {
        let image_generation = images.generation();
        let reusable_scene = previous.filter(|old| {
            let is_same_tileset = |(a, b): (&crate::model::MapTileset, &crate::model::MapTileset)| {
                a.first_gid == b.first_gid && Arc::ptr_eq(&a.tileset, &b.tileset)
            };
            (old.map.grid, old.image_generation, old.map.tilesets.len())
                == (map.grid, image_generation, map.tilesets.len())
                && old.map.tilesets.iter().zip(&map.tilesets).all(is_same_tileset)
        });
        let cache_key = |options: &Options| (options.scale, options.smooth, options.animated, options.collision_shapes);
        let cache = match reusable_scene.filter(|old| cache_key(&old.options) == cache_key(&options)) {
            Some(old) => Arc::clone(&old.cache),
            None => Arc::new(TileImageCache::new(Arc::clone(images), options.smooth)),
        };
        let mut highlighted_depth = None;
        let layers = map.layers_with_state().filter_map(|(layer, effective_state)| {
            highlighted_depth = highlighted_depth
                .filter(|depth| effective_state.depth > *depth)
                .or((options.highlighted_layer == Some(layer.key)).then_some(effective_state.depth));
            let dim_factor =
                if options.highlighted_layer.is_some() && highlighted_depth.is_none() { DIMMED_OPACITY } else { 1.0 };
            let rasterizer_offset =
                if options.smooth { WorldDelta::zero() } else { super::export::compute_rasterizer_offset(&map, layer) };
            let offset = compute_parallax_offset(&map, &effective_state, options.camera) + rasterizer_offset;
            let style = LayerStyle {
                offset,
                opacity: effective_state.opacity * dim_factor,
                tint: effective_state.tint,
                mode: layer.blend,
            };
            (effective_state.visible && !matches!(layer.kind, LayerKind::Group(_))).then(|| {
                let previous_layer =
                    reusable_scene.and_then(|old| old.layers.iter().find(|old| old.layer.key == layer.key));
                SceneLayer {
                    objects: ObjectBounds::from_layer(&map, layer, previous_layer.map(|old| &old.objects)),
                    layer: Arc::clone(layer),
                    style,
                }
            })
        });
        let layers = layers.collect();
        let tile_extent = reusable_scene.map_or_else(|| compute_tile_extent(&map), |old| old.tile_extent);
        Self { layers, tile_extent, map, options, cache, image_generation }
    }

    pub fn map(&self) -> &Arc<Map> {
        &self.map
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Whether `Scene::new` with these arguments would give the same scene.
    pub fn is_up_to_date(&self, map: &Arc<Map>, options: &Options, images: &ImageStore) -> bool {
        Arc::ptr_eq(&self.map, map) && self.options == *options && self.image_generation == images.generation()
    }

    /// Whether a recomposed region can be pasted into an older bitmap. Slanted grid lines shift slightly with the
    /// clipping edge, and a tile's collision shapes may extend past the tile.
    pub fn supports_partial_redraw(&self) -> bool {
        self.map.grid.orientation == Orientation::Orthogonal && !self.options.collision_shapes
    }

    /// How far the outline and pin of an object extend past its bounds, in map pixels.
    pub(super) fn marker_margin(&self) -> f64 {
        // At low zoom, pins shrink to dots and only the line width remains.
        let Options { scale, pixel_ratio, vertical_stretch, .. } = self.options;
        (MARKER_MARGIN * (scale.get() * 2.0).min(pixel_ratio)).max(4.0 * pixel_ratio)
            / (scale.get() * vertical_stretch.min(1.0))
    }

    /// The visible objects with one of `keys` that may intersect `area`.
    pub fn find_objects_by_keys<'a>(
        &'a self,
        keys: &'a FxHashSet<ObjectKey>,
        area: WorldRect,
    ) -> impl Iterator<Item = (&'a Arc<Layer>, &'a Arc<Object>)> {
        self.layers.iter().flat_map(move |SceneLayer { layer, style, objects }| {
            let indices = layer.object_layer().into_iter().flat_map(|layer| layer.objects.indices_of(keys));
            objects.filter_intersecting(indices, area.translate(-style.offset)).map(move |object| (layer, object))
        })
    }

    /// The visible named objects that may intersect `area`, with their drawn bounds.
    pub fn find_named_objects(&self, area: WorldRect) -> impl Iterator<Item = (&Arc<Layer>, &Arc<Object>, WorldRect)> {
        self.layers.iter().flat_map(move |SceneLayer { layer, style, objects }| {
            let named = objects.find_named_intersecting(area.translate(-style.offset));
            named.map(move |object| (layer, object, compute_drawn_bounds(&self.map, object).translate(style.offset)))
        })
    }

    /// The areas in which this scene renders differently from `old`.
    pub fn compute_damage(&self, old: &Self) -> Damage {
        let has_same_options =
            Options { camera: None, ..self.options.clone() } == Options { camera: None, ..old.options.clone() };
        let has_same_map_settings =
            (self.map.background, self.map.render_order) == (old.map.background, old.map.render_order);
        if !has_same_options || !has_same_map_settings || !Arc::ptr_eq(&self.cache, &old.cache) {
            return Damage::Everything;
        }
        // Adding or removing an object layer damages only the bounds of its objects.
        let list_non_object_layers = |scene: &'_ Self| -> Vec<LayerKey> {
            scene
                .layers
                .iter()
                .filter(|entry| entry.layer.object_layer().is_none())
                .map(|entry| entry.layer.key)
                .collect()
        };
        let list_common_layers = |scene: &Self, other: &Self| -> Vec<LayerKey> {
            scene
                .layers
                .iter()
                .map(|entry| entry.layer.key)
                .filter(|key| other.layers.iter().any(|entry| entry.layer.key == *key))
                .collect()
        };
        if list_non_object_layers(self) != list_non_object_layers(old)
            || list_common_layers(self, old) != list_common_layers(old, self)
        {
            return Damage::Everything;
        }
        let mut areas = Vec::new();
        let mut add_objects = |style: &LayerStyle, changed: Vec<WorldRect>| {
            areas.extend(
                changed
                    .into_iter()
                    .map(|area| area.translate(style.offset).inflate(self.marker_margin(), self.marker_margin())),
            );
        };
        for (scene, other) in [(self, old), (old, self)] {
            let unmatched_layers =
                scene.layers.iter().filter(|entry| other.layers.iter().all(|other| other.layer.key != entry.layer.key));
            unmatched_layers.for_each(|entry| {
                add_objects(&entry.style, entry.objects.list_changed_areas(&ObjectBounds::default()))
            });
        }
        let mut tile_areas = Vec::new();
        for new in &self.layers {
            let Some(old) = old.layers.iter().find(|old| old.layer.key == new.layer.key) else { continue };
            match (&new.layer.kind, &old.layer.kind) {
                _ if new.style != old.style => return Damage::Everything,
                (LayerKind::Tiles(new_content), LayerKind::Tiles(old_content))
                    if (new_content.size, new_content.shift) == (old_content.size, old_content.shift) =>
                {
                    let changed = new_content.cells.changed_rects(&old_content.cells);
                    tile_areas.extend(changed.map(|cells| {
                        self.compute_drawn_bounds(cells.translate(new_content.shift)).translate(new.style.offset)
                    }));
                }
                (LayerKind::Objects(new_content), LayerKind::Objects(old_content))
                    if (new_content.color, new_content.draw_order) == (old_content.color, old_content.draw_order) =>
                {
                    add_objects(&new.style, new.objects.list_changed_areas(&old.objects));
                }
                (LayerKind::Image(new_content), LayerKind::Image(old_content)) if new_content == old_content => {}
                _ => return Damage::Everything,
            }
        }
        areas.extend(tile_areas);
        Damage::Areas(areas)
    }

    /// `time` selects the animation frames if `Options::animated` is set.
    pub fn compose(&self, rect: DeviceRect, time: Millis) -> ComposeResult {
        let (scale, device) = (self.options.axis_scales(), rect.to_f64());
        self.cache.with_worker_cache(|worker_cache| {
            let mut context = ComposeContext {
                scene: self,
                surface: Surface::new(Bitmap::new(rect.size().to_i32().cast_unit())),
                worker_cache,
                to_surface: ToSurface::new(scale.x, 0.0, 0.0, scale.y, -device.min.x, -device.min.y),
                area: WorldRect::new(
                    device.min.to_vector().cast_unit().component_div(scale).to_point(),
                    device.max.to_vector().cast_unit().component_div(scale).to_point(),
                ),
                time: self.options.animated.then_some(time),
                expires_at: None,
                pixel_cells: None,
                pending_outlines: Vec::new(),
            };
            context.draw_background();
            for layer in self.layers.iter().filter(|layer| layer.style.opacity > 0.0) {
                match &layer.layer.kind {
                    LayerKind::Tiles(tiles) => context.draw_tile_layer(tiles, layer.style),
                    LayerKind::Objects(objects) => context.draw_object_layer(objects, &layer.objects, layer.style),
                    LayerKind::Image(image) => context.draw_image_layer(image, layer.style),
                    LayerKind::Group(_) => {}
                }
            }
            context.draw_grid_lines();
            context.draw_selection_outlines();
            ComposeResult { bitmap: context.surface.bitmap, expires_at: context.expires_at }
        })
    }
}
