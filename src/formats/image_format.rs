//! Exports a map as an image file.

use std::{path::Path, sync::Arc};

use super::{Cause, ContentKind, FileError, Format, ParsedFile, ReadContext, WriteJob, WriteOutput};
use crate::{
    images::{self, ImageError},
    model::Millis,
    render::{Options, render_map},
};

pub struct ImageExport;

/// Encodes `bitmap` in the format given by the extension of `path`.
pub fn encode_bitmap(path: &Path, bitmap: Result<images::Bitmap, ImageError>) -> Result<Vec<u8>, FileError> {
    let rejection = |reason: String| FileError::new(path, Cause::Rejected(vec![reason]));
    let format = image::ImageFormat::from_path(path)
        .map_err(|_| rejection("the name of a picture must end in .png, .jpg, .bmp, .gif, .tiff or .webp".into()))?;
    bitmap.and_then(|bitmap| images::encode(bitmap, format)).map_err(|error| rejection(error.to_string()))
}

impl Format for ImageExport {
    fn id(&self) -> &str {
        "image"
    }

    fn name(&self) -> &str {
        "Picture"
    }

    fn extensions(&self, kind: ContentKind) -> Vec<&str> {
        if kind == ContentKind::Map { vec!["png", "jpg", "jpeg", "bmp", "gif", "tiff", "webp"] } else { vec![] }
    }

    fn can_read(&self, extension: &str, _bytes: &[u8]) -> bool {
        images::IMAGE_EXTENSIONS.contains(&extension)
    }

    fn read(&self, _bytes: Vec<u8>, context: &ReadContext) -> Result<ParsedFile, FileError> {
        Err(FileError::new(context.path, Cause::Invalid("it is a picture, not a map or tileset".into())))
    }

    fn can_replace(&self, _path: &Path, existing: &[u8], _job: &WriteJob) -> bool {
        image::guess_format(existing).is_ok()
    }

    fn write(&self, job: &WriteJob) -> Result<WriteOutput, FileError> {
        let map = job
            .content
            .map()
            .ok_or_else(|| job.error(Cause::Rejected(vec!["only a map can be exported as an image".into()])))?;
        let bitmap = render_map(map, Options::default(), &Arc::default(), Millis(0));
        Ok(WriteOutput { bytes: encode_bitmap(job.path, bitmap)?, ..WriteOutput::default() })
    }
}
