//! `<tileset>`, its tiles and images.

use std::sync::Arc;

use super::{Node, Reader, Syntax};
use crate::{
    formats::{FileError, tiled::cell_codec},
    model::{
        Color, ExportTarget, FileRef, Frame, Gid, Image, ImageSource, MapTileset, Millis, OverlayGrid, PixelDelta,
        PixelPos, PixelRect, PixelSize, Tile, TileId, Tileset, Transformations, limits,
    },
};

/// Reads a signed pixel distance, clamped to `limits::MAX_IMAGE_SIDE` in either direction.
pub(super) fn read_pixels<'a>(node: impl Node<'a>, name: &str) -> i32 {
    let side = i64::from(limits::MAX_IMAGE_SIDE);
    node.get_integer::<i64>(name).unwrap_or(0).clamp(-side, side) as i32
}

fn read_pixel_size<'a>(node: impl Node<'a>) -> PixelSize {
    PixelSize::new(read_pixels(node, "width"), read_pixels(node, "height")).max(PixelSize::zero())
}

/// An image's `trans`, in which the `#` is optional.
pub fn parse_color_key(text: &str) -> Option<Color> {
    text.parse().or_else(|_| format!("#{}", text.trim()).parse()).ok()
}

impl Reader<'_> {
    pub(super) fn read_map_tileset<'a>(&self, node: impl Node<'a>) -> Result<MapTileset, FileError> {
        let first_gid = node.get_integer("firstgid").map(|number| Gid(number).min(Gid::MAX));
        let Some(raw_path) = node.attribute("source").filter(|raw_path| !raw_path.is_empty()) else {
            return Ok(MapTileset::new(first_gid.unwrap_or(Gid(1)), None, Arc::new(self.read_tileset(node)?)));
        };
        let file = self.resolve_reference(&raw_path);
        let tileset = self.context.load_tileset(&file);
        let placeholder = || Arc::new(Tileset { name: file.file_name().into_owned(), ..Tileset::default() });
        let (missing, tileset) = (tileset.is_none(), tileset.unwrap_or_else(placeholder));
        // Tiled reads an absent `firstgid` as 0 here, and rejects an embedded tileset without one.
        Ok(MapTileset { is_missing: missing, ..MapTileset::new(first_gid.unwrap_or(Gid(0)), Some(file), tileset) })
    }

    pub(super) fn read_tileset<'a>(&self, node: impl Node<'a>) -> Result<Tileset, FileError> {
        let read_length = |name| self.read_bounded_integer(node, name, limits::MAX_TILE_SIDE);
        let read_spacing = |name| if read_pixels(node, name) < 0 { Ok(0) } else { read_length(name) };
        let transformation = |name| {
            node.child("transformations").and_then(|transformations| transformations.get_flag(name)).unwrap_or(false)
        };
        let tile_size = PixelSize::new(read_length("tilewidth")?, read_length("tileheight")?);
        let mut tileset = Tileset {
            name: node.get_string("name"),
            class: node.get_string("class"),
            tile_size,
            spacing: read_spacing("spacing")?,
            margin: read_spacing("margin")?,
            declared_columns: node.get_integer("columns").unwrap_or(0),
            declared_tile_count: node.get_integer("tilecount").unwrap_or(0).min(Gid::MAX.0),
            background: node.get_parsed("backgroundcolor"),
            alignment: self.read_keyword(node, "objectalignment"),
            render_size: self.read_keyword(node, "tilerendersize"),
            fill_mode: self.read_keyword(node, "fillmode"),
            offset: node
                .child("tileoffset")
                .map(|offset| PixelDelta::new(read_pixels(offset, "x"), read_pixels(offset, "y")))
                .unwrap_or_default(),
            overlay_grid: node.child("grid").map(|grid| OverlayGrid {
                orientation: self.read_keyword(grid, "orientation"),
                size: Some(read_pixel_size(grid)).filter(|size| !size.is_empty()).unwrap_or(tile_size),
            }),
            transformations: Transformations {
                flip_horizontally: transformation("hflip"),
                flip_vertically: transformation("vflip"),
                rotate: transformation("rotate"),
                prefer_untransformed: transformation("preferuntransformed"),
            },
            export: self.read_export_target(node),
            properties: self.read_properties(node),
            image: self.read_image(node)?,
            tiles: Default::default(),
            tile_order: Default::default(),
            wang_sets: self.read_wang_sets(node)?,
        };
        if tileset.image.is_some() && tileset.tile_size.is_empty() {
            return Err(self.invalid_at(
                node,
                format!(
                    "{} has an image and a tile size of {} x {}; expected tilewidth and tileheight above 0",
                    node.label(),
                    tile_size.width,
                    tile_size.height
                ),
            ));
        }
        let with_id = |entry| Ok((TileId(self.read_bounded_integer(entry, "id", Gid::MAX.0 as i32)? as u32), entry));
        let mut entries = node.children_named("tile").map(with_id).collect::<Result<Vec<_>, FileError>>()?;
        if !entries.is_sorted_by_key(|(id, _)| *id) {
            tileset.tile_order = entries.iter().map(|(id, _)| *id).collect();
            entries.sort_by_key(|(id, _)| *id);
        }
        for entries in entries.chunk_by(|a, b| a.0 == b.0) {
            let tile = self.read_tile(entries.iter().map(|(_, entry)| *entry))?.with_parsed_sequence();
            tileset.edit_tile(entries[0].0, |slot| *slot = tile);
        }
        Ok(tileset)
    }

    /// When a tile is listed more than once, each of its `entries` adds to the earlier ones.
    fn read_tile<'a, N: Node<'a>>(&self, entries: impl Iterator<Item = N> + Clone) -> Result<Tile, FileError> {
        let frame = |read_frame: N| Frame {
            tile: TileId(read_frame.get_integer("tileid").unwrap_or(0)),
            duration: Millis(read_frame.get_integer::<u32>("duration").unwrap_or(0).into()),
        };
        let mut tile = Tile { properties: self.merge_properties(entries.clone()), ..Tile::default() };
        for node in entries {
            tile.class = node.class().unwrap_or(tile.class);
            tile.probability = node.get_real("probability").unwrap_or(tile.probability);
            tile.image = self.read_image(node)?.or(tile.image);
            let rect = PixelRect::from_origin_and_size(
                PixelPos::new(read_pixels(node, "x"), read_pixels(node, "y")),
                read_pixel_size(node),
            );
            let is_part_of_image = tile.image.as_ref().is_some_and(|image| rect != PixelRect::from_size(image.size));
            tile.sub_rect = (is_part_of_image && !rect.is_empty()).then_some(rect);
            if let Some(shapes) = node.child("objectgroup") {
                tile.collision = Some(self.read_layer(shapes, &[])?);
            }
            if let Some(frames) = node.child("animation") {
                tile.animation = frames.children_named("frame").map(frame).collect();
            }
        }
        // Before Tiled 1.1 the collision layer could have properties. They belong to the tile, whose values win.
        if let Some(layer) = tile.collision.as_mut().filter(|layer| !layer.properties.is_empty()) {
            let mut properties = std::mem::take(&mut Arc::make_mut(layer).properties);
            properties.overlay(&tile.properties);
            tile.properties = properties;
        }
        if N::SYNTAX == Syntax::Xml && tile.animation.is_empty() {
            tile.animation = tile.parse_legacy_animation();
        }
        Ok(tile)
    }

    pub(super) fn read_image<'a>(&self, owner: impl Node<'a>) -> Result<Option<Image>, FileError> {
        let Some(node) = owner.child("image") else { return Ok(None) };
        let source = match (node.attribute("source").filter(|raw_path| !raw_path.is_empty()), node.child("data")) {
            (Some(raw_path), _) => ImageSource::File(self.resolve_reference(&raw_path)),
            (None, Some(data)) => {
                let to_file_error = |error| {
                    self.invalid_at(data, format!("the image in {} has invalid base64: {error}", owner.label()))
                };
                ImageSource::Embedded(cell_codec::decode_base64(&data.raw_text()).map_err(to_file_error)?.into())
            }
            (None, None) => return Ok(None),
        };
        let color_key = node.attribute("trans").and_then(|text| parse_color_key(&text));
        Ok(Some(self.context.load_image(source, color_key, read_pixel_size(node))))
    }

    pub(super) fn read_export_target<'a>(&self, owner: impl Node<'a>) -> Option<ExportTarget> {
        let node = owner.child("editorsettings")?.child("export")?;
        // Tiled writes "." when there is no target.
        let target = node.attribute("target").filter(|target| target != ".").unwrap_or_default();
        Some(ExportTarget {
            file: FileRef::from_raw_path(&target, &self.context.directory),
            format: node.get_string("format"),
        })
    }
}
