//! Decides which tileset of a map can replace a tileset of another map, stamp, rule map or template.

use super::{Image, ImageSource, MapTileset, Tileset};

fn is_same_image(a: &Image, b: &Image) -> bool {
    let is_same_source = match (&a.source, &b.source) {
        (ImageSource::File(a), ImageSource::File(b)) => a.path() == b.path(),
        (a, b) => a == b,
    };
    is_same_source && a.color_key == b.color_key
}

impl Tileset {
    /// Whether each tile id has the same pixels in both. The name counts only if there are no images.
    fn has_same_tiles(&self, other: &Self) -> bool {
        let geometry = |tileset: &Self| (tileset.tile_size, tileset.margin, tileset.spacing, tileset.offset);
        let tile_rects = |tileset: &Self| {
            let ids = tileset.tiles.iter().filter(|(_, tile)| tile.image.is_some()).map(|(id, _)| *id);
            ids.map(|id| (id, tileset.tile_image(id).map(|(_, rect)| rect))).collect::<Vec<_>>()
        };
        geometry(self) == geometry(other)
            && self.is_collection() == other.is_collection()
            && (self.images().next().is_some() || self.name == other.name)
            && self.images().zip(other.images()).all(|(a, b)| is_same_image(a, b))
            && tile_rects(self) == tile_rects(other)
    }
}

impl MapTileset {
    /// Two external tilesets are similar only if they are one file.
    pub fn is_similar_to(&self, other: &Self) -> bool {
        match (&self.file, &other.file) {
            (Some(a), Some(b)) => a.path() == b.path(),
            _ => !self.is_missing && !other.is_missing && self.tileset.has_same_tiles(&other.tileset),
        }
    }

    /// The best match in `candidates`: the same key, else a similar tileset with equal content, with the same name, or any.
    pub fn find_similar<'a>(&self, candidates: &'a [Self]) -> Option<&'a Self> {
        let similar = || candidates.iter().filter(|candidate| candidate.is_similar_to(self));
        (candidates.iter().find(|candidate| candidate.key == self.key))
            .or_else(|| similar().find(|candidate| candidate.tileset == self.tileset))
            .or_else(|| similar().find(|candidate| candidate.tileset.name == self.tileset.name))
            .or_else(|| similar().next())
    }
}
