//! Converts a level's background image to a layer.

use std::{path::PathBuf, sync::Arc};

use super::{Importer, sprites::GenerationError};
use crate::formats::ldtk::{
    fit::{Fill, Fit, Rect, Size, is_same_rect},
    legacy::Pivot,
    project::locate_file,
    schema::{Level, TileRenderMode},
};
use crate::{
    formats::FileError,
    images::Bitmap,
    model::{
        Flips, Image, ImageLayer, ImageSource, Layer, LayerKind, Object, ObjectLayer, PixelDelta, PixelSize, Value,
        WorldDelta, limits,
    },
};

/// Each becomes a file when the map is saved.
const MAX_GENERATED_BACKGROUNDS: usize = 256;

/// The file, whether it repeats, and the bits of the source, the target and the drawn area.
pub type BackgroundKey = (PathBuf, bool, [[u64; 4]; 3]);

/// `None` if the source is empty or its size is unknown.
fn compute_background_fit(level: &Level, image_size: PixelSize) -> Option<Fit> {
    let mode = level.bg_pos.unwrap_or(TileRenderMode::FullSizeCropped);
    let fit = match &level.background_geometry {
        Some(geometry) => {
            let [x, y, width, height] = geometry.crop_rect.map(|value| value.0);
            let size = Size::new(width * geometry.scale[0].0, height * geometry.scale[1].0);
            Fit {
                source: Rect::from_origin_and_size(euclid::point2(x, y), Size::new(width, height)),
                target: Rect::from_origin_and_size(geometry.top_left_px.map(|value| value.0).into(), size),
                fill: Fill::Stretch,
            }
        }
        None if image_size.is_empty() => return None,
        None => {
            let pivot =
                Pivot::from([level.bg_pivot_x, level.bg_pivot_y].map(|axis| axis.unwrap_or(0.5).clamp(0.0, 1.0)));
            let mode = if mode == TileRenderMode::Repeat { TileRenderMode::FullSizeCropped } else { mode };
            let source = Rect::from_size(image_size.to_f64().cast_unit());
            Fit::new(mode, source, level.size().to_f64().cast_unit(), pivot, Default::default())
        }
    };
    let fill = if mode == TileRenderMode::Repeat { Fill::Repeat } else { Fill::Stretch };
    (!fit.source.is_empty() && !fit.target.is_empty()).then_some(Fit { fill, ..fit })
}

impl Importer<'_> {
    /// An image layer cannot crop or scale, or repeat within one level of several, so those results
    /// are generated images. `origin` is the level's position on the map.
    pub fn import_background(&mut self, level: &Level, origin: PixelDelta) -> Result<Option<Layer>, FileError> {
        let Some(path) = level.bg_rel_path.as_deref().filter(|path| !path.is_empty()) else { return Ok(None) };
        let file = locate_file(path, &self.loaded.directory, self.context);
        let image = self.context.load_image(ImageSource::File(file.clone()), None, PixelSize::zero());
        let origin: WorldDelta = origin.to_f64().cast_unit();
        let Some(fit) = compute_background_fit(level, image.size) else {
            return Ok(Some(self.create_image_layer(image, origin, false)));
        };
        let (repeats, position) = (fit.fill == Fill::Repeat, origin + fit.target.min.to_vector().cast_unit());
        // An unreadable image has no size, and is assumed to be uncropped.
        let whole_image =
            Rect::from_size(if image.size.is_empty() { fit.source.size() } else { image.size.to_f64().cast_unit() });
        let is_unchanged = [fit.source, Rect::from_size(fit.target.size())].map(|rect| is_same_rect(rect, whole_image));
        if is_unchanged == [true; 2] && !(repeats && self.map.grid.infinite) {
            return Ok(Some(self.create_image_layer(image, position, repeats)));
        }
        let bounds = Rect::from_size(level.size().to_f64().cast_unit());
        let area = fit.target.round().intersection(&bounds).filter(|_| !repeats).unwrap_or(bounds);
        let to_bits = |rect: Rect| [rect.min.x, rect.min.y, rect.max.x, rect.max.y].map(f64::to_bits);
        let key = (file.path().to_owned(), repeats, [fit.source, fit.target, area].map(to_bits));
        let generated = match self.backgrounds.get(&key) {
            Some(generated) => generated.clone(),
            None => match self.generate_background(&image, &fit, area) {
                Ok(bitmap) => self.embed_image(bitmap)?,
                Err(error) => {
                    if repeats {
                        let name = &*level.identifier;
                        self.add_warning(format!("the background of level {name:?} does not repeat: {error}"));
                    }
                    return Ok(Some(self.create_background_object_layer(&image, &fit, position)));
                }
            },
        };
        self.backgrounds.insert(key, generated.clone());
        let mut layer = self.create_image_layer(generated, origin + area.min.to_vector().cast_unit(), false);
        layer.properties.set("ldtk.image", Value::File(Box::new(file)));
        Ok(Some(layer))
    }

    fn generate_background(&mut self, image: &Image, fit: &Fit, area: Rect) -> Result<Bitmap, GenerationError> {
        if self.backgrounds.len() == MAX_GENERATED_BACKGROUNDS {
            return Err(GenerationError::TooManyImages(MAX_GENERATED_BACKGROUNDS));
        }
        self.sprites.generate_image(image, fit, area, 1.0, limits::MAX_IMAGE_SIDE)
    }

    fn create_image_layer(&mut self, image: Image, offset: WorldDelta, repeats: bool) -> Layer {
        let kind = LayerKind::Image(ImageLayer { image: Some(image), repeat_x: repeats, repeat_y: repeats });
        Layer { offset, ..self.map.create_layer("Background", kind) }
    }

    /// A tile object needs no generated image, but it crops at whole pixels and does not repeat.
    fn create_background_object_layer(&mut self, image: &Image, fit: &Fit, position: WorldDelta) -> Layer {
        let index = self.sprites.add_rect(image, fit.rounded_source());
        let object = Object {
            id: self.map.allocate_object_id(),
            position: euclid::point2(position.x, position.y + fit.target.height()),
            size: Some(fit.target.size().cast_unit()),
            cell: Some(self.sprites.to_cell(index, Flips::NONE)),
            ..Object::default()
        };
        let objects = [Arc::new(object)].into_iter().collect();
        self.map.create_layer("Background", LayerKind::Objects(ObjectLayer { objects, ..ObjectLayer::default() }))
    }
}
