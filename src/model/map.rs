//! A map: its grid, tilesets and tree of layers.

use std::sync::Arc;

use super::{
    Cell, CellRect, CellSize, Color, EffectiveLayerState, Encoding, FileRef, Flips, Gid, Grid, Image, Layer, LayerId,
    LayerKey, LayerKind, Object, ObjectId, ObjectKey, Properties, TileId, TileLayer, Tileset, TilesetKey, WorldPos,
    limits, word_enum,
};

word_enum!(RenderOrder {
    #[default]
    RightDown,
    RightUp,
    LeftDown,
    LeftUp
});

/// Where a map or tileset was last exported to.
#[derive(Clone, Debug, PartialEq)]
pub struct ExportTarget {
    pub file: FileRef,
    pub format: String,
}

/// A tileset as one map uses it.
#[derive(Clone, Debug, PartialEq)]
pub struct MapTileset {
    pub key: TilesetKey,
    pub first_gid: Gid,
    /// `None` when embedded.
    pub file: Option<FileRef>,
    pub tileset: Arc<Tileset>,
    /// The file could not be read, and `tileset` is an empty placeholder.
    pub is_missing: bool,
}

impl MapTileset {
    pub fn new(first_gid: Gid, file: Option<FileRef>, tileset: Arc<Tileset>) -> Self {
        Self { key: TilesetKey::default(), first_gid, file, tileset, is_missing: false }
    }

    /// The cell for a tile. Where gid ranges overlap it may be shadowed, and with `first_gid` 0 tile 0
    /// gives an empty cell: call `Map::reserve_gids` first.
    pub fn cell(&self, id: TileId, flips: Flips) -> Cell {
        Cell::new(Gid(self.first_gid.0.saturating_add(id.0).min(Gid::MAX.0)), flips)
    }
}

/// A cell resolved to its tileset, tile id and flips.
#[derive(Clone, Copy, Debug)]
pub struct TileRef<'a> {
    pub map_tileset: &'a MapTileset,
    pub id: TileId,
    pub flips: Flips,
}

impl<'a> TileRef<'a> {
    /// The tileset is the one with the largest first gid that is not above the cell's.
    pub fn find(tilesets: &'a [MapTileset], cell: Cell) -> Option<Self> {
        let gid = cell.gid();
        let candidates = tilesets.iter().filter(|map_tileset| map_tileset.first_gid <= gid && !cell.is_empty());
        let map_tileset = candidates.max_by_key(|map_tileset| map_tileset.first_gid)?;
        Some(Self { map_tileset, id: TileId(gid.0 - map_tileset.first_gid.0), flips: cell.flips() })
    }

    pub fn data(self) -> Option<&'a super::Tile> {
        self.map_tileset.tileset.tile(self.id)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Map {
    pub class: String,
    pub grid: Grid,
    pub render_order: RenderOrder,
    /// `None` for the compressor's default.
    pub compression_level: Option<i32>,
    pub parallax_origin: WorldPos,
    pub background: Option<Color>,
    /// Above every id in use.
    pub next_layer_id: LayerId,
    pub next_object_id: ObjectId,
    /// The size of the chunks that an infinite map is written in.
    pub chunk_size: CellSize,
    pub export: Option<ExportTarget>,
    pub properties: Properties,
    pub tilesets: Vec<MapTileset>,
    /// From the bottom up.
    pub layers: Vec<Arc<Layer>>,
}

impl Map {
    pub const DEFAULT_CHUNK_SIZE: CellSize = CellSize::new(16, 16);

    pub fn new(grid: Grid) -> Self {
        Self {
            class: String::new(),
            grid,
            render_order: RenderOrder::default(),
            compression_level: None,
            parallax_origin: WorldPos::zero(),
            background: None,
            next_layer_id: LayerId(1),
            next_object_id: ObjectId(1),
            chunk_size: Self::DEFAULT_CHUNK_SIZE,
            export: None,
            properties: Properties::default(),
            tilesets: Vec::new(),
            layers: Vec::new(),
        }
    }

    /// Every layer from the bottom up, in pre-order: a group precedes its children.
    pub fn layers_with_state(&self) -> impl Iterator<Item = (&Arc<Layer>, EffectiveLayerState)> {
        let mut stack = vec![(self.layers.iter(), None)];
        std::iter::from_fn(move || {
            loop {
                let (siblings, group) = stack.last_mut()?;
                let Some(layer) = siblings.next() else {
                    stack.pop();
                    continue;
                };
                let effective_state = EffectiveLayerState::new(layer, *group);
                stack.push((layer.children().iter(), Some(effective_state)));
                return Some((layer, effective_state));
            }
        })
    }

    pub fn all_layers(&self) -> impl Iterator<Item = &Arc<Layer>> {
        self.layers_with_state().map(|(layer, _)| layer)
    }

    pub fn layer(&self, key: LayerKey) -> Option<&Arc<Layer>> {
        self.all_layers().find(|layer| layer.key == key)
    }

    pub fn effective_layer_state(&self, key: LayerKey) -> Option<EffectiveLayerState> {
        self.layers_with_state().find(|(layer, _)| layer.key == key).map(|(_, effective_state)| effective_state)
    }

    /// The layer's parent group (`None` at the top level) and its index in that group.
    pub fn locate_layer(&self, key: LayerKey) -> Option<(Option<LayerKey>, usize)> {
        let find_index = |layers: &[Arc<Layer>]| layers.iter().position(|layer| layer.key == key);
        let find_in_groups =
            || self.all_layers().find_map(|group| Some((Some(group.key), find_index(group.children())?)));
        find_index(&self.layers).map(|index| (None, index)).or_else(find_in_groups)
    }

    /// The layers directly inside `group`, or the top level.
    pub fn children_mut(&mut self, group: Option<LayerKey>) -> Option<&mut Vec<Arc<Layer>>> {
        match group {
            Some(group) => self.layer_mut(group)?.children_mut(),
            None => Some(&mut self.layers),
        }
    }

    /// Unshares the layer and its ancestor groups.
    pub fn layer_mut(&mut self, key: LayerKey) -> Option<&mut Layer> {
        let (group, index) = self.locate_layer(key)?;
        self.children_mut(group)?.get_mut(index).map(Arc::make_mut)
    }

    pub fn tiles_mut(&mut self, key: LayerKey) -> Option<&mut TileLayer> {
        self.layer_mut(key)?.tiles_mut()
    }

    pub fn edit_layers(&mut self, mut edit: impl FnMut(&mut Layer)) {
        fn visit(layers: &mut [Arc<Layer>], edit: &mut impl FnMut(&mut Layer)) {
            for layer in layers.iter_mut().map(Arc::make_mut) {
                edit(layer);
                if let Some(children) = layer.children_mut() {
                    visit(children, edit);
                }
            }
        }
        visit(&mut self.layers, &mut edit);
    }

    /// Edits the objects that match `predicate`. The others stay shared.
    pub fn edit_objects(&mut self, predicate: impl Fn(&Object) -> bool, mut edit: impl FnMut(&mut Object)) {
        self.edit_layers(|layer| {
            let indices: Vec<_> =
                (0..layer.objects().len()).filter(|index| predicate(&layer.objects()[*index])).collect();
            if let Some(layer) = layer.object_layer_mut().filter(|_| !indices.is_empty()) {
                layer.objects.edit_at(&indices, &mut edit);
            }
        });
    }

    /// Creates a layer with a newly allocated id. It does not insert it into the map.
    pub fn create_layer(&mut self, name: impl Into<String>, kind: LayerKind) -> Layer {
        Layer { id: self.allocate_layer_id(), ..Layer::new(name, kind) }
    }

    /// Empty cells of the map's size, in the encoding that its other layers use.
    pub fn create_empty_tiles(&self) -> LayerKind {
        LayerKind::Tiles(TileLayer { size: self.grid.size, encoding: self.encoding(), ..TileLayer::default() })
    }

    pub fn encoding(&self) -> Encoding {
        self.all_layers().find_map(|layer| layer.tiles()).map(|tiles| tiles.encoding).unwrap_or_default()
    }

    pub fn set_encoding(&mut self, encoding: Encoding) {
        self.edit_layers(|layer| {
            if let Some(tiles) = layer.tiles_mut() {
                tiles.encoding = encoding;
            }
        });
    }

    pub fn allocate_layer_id(&mut self) -> LayerId {
        let id = self.next_layer_id;
        self.next_layer_id = LayerId(id.0.saturating_add(1));
        id
    }

    pub fn allocate_object_id(&mut self) -> ObjectId {
        let id = self.next_object_id;
        self.next_object_id = ObjectId(id.0.saturating_add(1));
        id
    }

    /// Gives an id to each layer and object without one. Old TMX files lack them, and readers of JSON and Lua need them.
    pub fn assign_missing_ids(&mut self) {
        let mut counters =
            Self { next_layer_id: self.next_layer_id, next_object_id: self.next_object_id, ..Self::new(self.grid) };
        self.edit_layers(|layer| {
            if layer.id == LayerId(0) {
                layer.id = counters.allocate_layer_id();
            }
        });
        self.edit_objects(|object| object.id == ObjectId::NONE, |object| object.id = counters.allocate_object_id());
        (self.next_layer_id, self.next_object_id) = (counters.next_layer_id, counters.next_object_id);
    }

    /// The valid cell range of `tiles`.
    pub fn layer_extent(&self, tiles: &TileLayer) -> CellRect {
        if self.grid.infinite {
            CellRect::zero().inflate(limits::MAX_CELL_COORDINATE, limits::MAX_CELL_COORDINATE)
        } else {
            CellRect::from_size(tiles.size)
        }
    }

    /// The whole map, or on an infinite map the bounding box of its tiles.
    pub fn cell_bounds(&self) -> CellRect {
        if !self.grid.infinite {
            return CellRect::from_size(self.grid.size);
        }
        let layers = self.all_layers().filter_map(|layer| layer.tiles());
        let layer_bounds = layers.filter_map(|tiles| Some(tiles.cells.bounds()?.translate(tiles.shift)));
        layer_bounds.reduce(|a, b| a.union(&b)).unwrap_or_default()
    }

    pub fn objects(&self) -> impl Iterator<Item = (&Arc<Layer>, &Arc<Object>)> {
        self.all_layers().flat_map(|layer| layer.objects().iter().map(move |object| (layer, object)))
    }

    pub fn object(&self, key: ObjectKey) -> Option<(&Arc<Layer>, &Arc<Object>)> {
        self.all_layers()
            .find_map(|layer| Some((layer, &layer.objects()[layer.object_layer()?.objects.index_of(key)?])))
    }

    pub fn tileset(&self, key: TilesetKey) -> Option<&MapTileset> {
        self.tilesets.iter().find(|map_tileset| map_tileset.key == key)
    }

    pub fn tileset_mut(&mut self, key: TilesetKey) -> Option<&mut MapTileset> {
        self.tilesets.iter_mut().find(|map_tileset| map_tileset.key == key)
    }

    pub fn tile(&self, cell: Cell) -> Option<TileRef<'_>> {
        TileRef::find(&self.tilesets, cell)
    }

    /// Resolves an object's gid in this map's tilesets, and an inherited gid in the template's tileset.
    pub fn object_tile<'a>(&'a self, object: &'a Object) -> Option<TileRef<'a>> {
        match object.cell {
            Some(cell) => self.tile(cell),
            None => {
                let template = object.loaded_template()?;
                TileRef::find(template.tileset.as_slice(), template.object.cell?)
            }
        }
    }

    /// The object's class, else its template's, else its tile's.
    pub fn object_class<'a>(&'a self, object: &'a Object) -> &'a str {
        match object.class() {
            "" => self.object_tile(object).and_then(TileRef::data).map_or("", |tile| &tile.class),
            class => class,
        }
    }

    /// The properties that `object` inherits from its tile and its template.
    pub fn inherited_properties(&self, object: &Object) -> Properties {
        let tile = self.object_tile(object).and_then(TileRef::data);
        let mut inherited = tile.map(|tile| tile.properties.clone()).unwrap_or_default();
        if let Some(template) = object.loaded_template() {
            inherited.overlay(&template.object.properties);
        }
        inherited
    }

    /// The images of the map's tilesets and image layers.
    pub fn images(&self) -> impl Iterator<Item = &Image> {
        let tileset_images = self.tilesets.iter().flat_map(|map_tileset| map_tileset.tileset.images());
        tileset_images.chain(self.all_layers().filter_map(|layer| layer.image()))
    }
}
