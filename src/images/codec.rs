//! Decodes image files to bitmaps and encodes bitmaps. The format is detected from the content.

use std::{
    fs::File,
    io::{BufRead, BufReader, Cursor, Read, Seek},
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::Once,
};

use image::{ImageDecoder, ImageFormat, ImageReader};
use rayon::prelude::*;

use super::{
    Bitmap, Pixel,
    deflate::{DeflatedPart, write_zlib},
    svg::{self, Svg},
    tiff,
};
use crate::model::{Color, ImageSource, PixelSize, limits};

pub const IMAGE_EXTENSIONS: &[&str] =
    &["png", "bmp", "gif", "jpg", "jpeg", "pbm", "pgm", "ppm", "tif", "tiff", "webp", "xbm", "xpm", "svg"];

#[derive(Clone, Debug, thiserror::Error)]
pub enum ImageError {
    #[error("the file is missing")]
    Missing,
    #[error("{0}")]
    Unreadable(String),
    #[error(
        "{0} x {1} pixels is past the limit of {side} per side and {pixels} in total",
        side = limits::MAX_IMAGE_SIDE,
        pixels = limits::MAX_IMAGE_PIXELS
    )]
    TooLarge(u64, u64),
    #[error("{quantity} is past the limit of {limit}")]
    Limit { quantity: &'static str, limit: u64 },
    #[error("the map is used as an image inside itself")]
    Cycle,
}

impl ImageError {
    /// Fails if `value`, which `quantity` names, exceeds `limit`.
    pub fn check_limit(quantity: &'static str, value: u64, limit: u64) -> Result<(), Self> {
        if value > limit { Err(Self::Limit { quantity, limit }) } else { Ok(()) }
    }

    pub fn check_size(width: u64, height: u64) -> Result<PixelSize, Self> {
        if width.max(height) > u64::from(limits::MAX_IMAGE_SIDE) || width * height > limits::MAX_IMAGE_PIXELS {
            return Err(Self::TooLarge(width, height));
        }
        Ok(PixelSize::new(width as i32, height as i32))
    }
}

pub(super) fn to_unreadable_error(error: impl ToString) -> ImageError {
    ImageError::Unreadable(error.to_string())
}

pub fn is_image_path(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| IMAGE_EXTENSIONS.iter().any(|supported| extension.eq_ignore_ascii_case(supported)))
}

trait BufReadSeek: BufRead + Seek {}

impl<T: BufRead + Seek> BufReadSeek for T {}

/// An image whose format is known and whose pixels are not decoded yet.
enum EncodedImage<'a> {
    Svg(Box<Svg>),
    Tiff(Box<dyn BufReadSeek + 'a>),
    Raster(Box<dyn ImageDecoder + 'a>),
}

fn read_to_end(reader: impl Read) -> Result<Vec<u8>, ImageError> {
    let mut bytes = Vec::new();
    reader.take(limits::MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(to_unreadable_error)?;
    ImageError::check_limit("the file's size in bytes", bytes.len() as u64, limits::MAX_FILE_BYTES)?;
    Ok(bytes)
}

impl<'a> EncodedImage<'a> {
    fn open(source: &'a ImageSource, dependencies: &mut Vec<PathBuf>) -> Result<Self, ImageError> {
        const SVG_HEADER_BYTES: usize = 8192;
        static REGISTER: Once = Once::new();
        REGISTER.call_once(|| {
            image_extras::register();
            image::hooks::register_format_detection_hook("xbm".into(), b"#define", None);
        });
        let (path, mut reader): (_, Box<dyn BufReadSeek>) = match source {
            ImageSource::File(file) if !file.path().is_file() => return Err(ImageError::Missing),
            ImageSource::File(file) => {
                (Some(file.path()), Box::new(BufReader::new(File::open(file.path()).map_err(to_unreadable_error)?)))
            }
            ImageSource::Embedded(bytes) => (None, Box::new(Cursor::new(&**bytes))),
        };
        let header = reader.fill_buf().map_err(to_unreadable_error)?;
        let header = &header[..header.len().min(SVG_HEADER_BYTES)];
        let has_svg_extension = path.and_then(Path::extension).is_some_and(|name| name.eq_ignore_ascii_case("svg"));
        if tiff::is_tiff(header) {
            return Ok(Self::Tiff(reader));
        }
        if svg::is_svg(header) || (has_svg_extension && image::guess_format(header).is_err()) {
            let svg = Svg::parse(&read_to_end(reader)?, path.and_then(Path::parent), dependencies)?;
            return Ok(Self::Svg(Box::new(svg)));
        }
        Ok(Self::Raster(match path {
            // `ImageReader::open` falls back to the extension for a format with no signature.
            Some(path) => create_decoder(ImageReader::open(path).map_err(to_unreadable_error)?)?,
            None => create_decoder(ImageReader::new(reader))?,
        }))
    }
}

fn create_decoder<'a>(reader: ImageReader<impl BufRead + Seek + 'a>) -> Result<Box<dyn ImageDecoder + 'a>, ImageError> {
    let mut reader = reader.with_guessed_format().map_err(to_unreadable_error)?;
    // `check_raster_size` applies our limit instead.
    reader.no_limits();
    Ok(Box::new(reader.into_decoder().map_err(to_unreadable_error)?))
}

fn check_raster_size(decoder: &dyn ImageDecoder) -> Result<PixelSize, ImageError> {
    let (width, height) = decoder.dimensions();
    ImageError::check_size(width.into(), height.into())
}

/// Decoders of other crates assert on some malformed files.
fn catch_panic<T>(operation: impl FnOnce() -> Result<T, ImageError>) -> Result<T, ImageError> {
    catch_unwind(AssertUnwindSafe(operation))
        .unwrap_or_else(|_| Err(to_unreadable_error("the decoder failed on malformed data")))
}

/// Reads only the header of a raster image.
pub fn probe_size(source: &ImageSource) -> Result<PixelSize, ImageError> {
    catch_panic(|| match EncodedImage::open(source, &mut Vec::new())? {
        EncodedImage::Svg(svg) => Ok(svg.size),
        EncodedImage::Tiff(reader) => tiff::probe_size(reader),
        EncodedImage::Raster(decoder) => check_raster_size(&decoder),
    })
}

/// The images that an SVG links to. Empty for other formats.
pub fn list_linked_images(source: &ImageSource) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    drop(catch_panic(|| EncodedImage::open(source, &mut paths)));
    paths
}

pub fn decode(source: &ImageSource, color_key: Option<Color>) -> Result<Bitmap, ImageError> {
    decode_with_dependencies(source, color_key, &mut Vec::new())
}

/// Appends the other files that the image is drawn from to `dependencies`.
pub fn decode_with_dependencies(
    source: &ImageSource,
    color_key: Option<Color>,
    dependencies: &mut Vec<PathBuf>,
) -> Result<Bitmap, ImageError> {
    catch_panic(|| match EncodedImage::open(source, dependencies)? {
        EncodedImage::Svg(svg) => Ok(svg.render().with_color_key(color_key)),
        EncodedImage::Tiff(reader) => Ok(tiff::decode(read_to_end(reader)?)?.with_color_key(color_key)),
        EncodedImage::Raster(decoder) => decode_raster(decoder, color_key),
    })
}

fn decode_raster(decoder: Box<dyn ImageDecoder + '_>, color_key: Option<Color>) -> Result<Bitmap, ImageError> {
    let size = check_raster_size(&decoder)?;
    let bytes = image::DynamicImage::from_decoder(decoder).map_err(to_unreadable_error)?.into_rgba8().into_raw();
    let mut pixels: Vec<Pixel> =
        bytemuck::try_cast_vec(bytes).unwrap_or_else(|(_, bytes)| bytemuck::cast_slice(&bytes).to_vec());
    // Not parallel: a blocked rayon thread could steal a job that waits for this same bitmap.
    for pixel in &mut pixels {
        let [r, g, b, a] = pixel.0;
        let color = Color { r, g, b, a };
        match a {
            0 => *pixel = Pixel::TRANSPARENT,
            _ if Some(color) == color_key => *pixel = Pixel::TRANSPARENT,
            u8::MAX => {}
            _ => *pixel = color.into(),
        }
    }
    Ok(Bitmap::from_pixels(size, pixels))
}

/// Returns the bytes of an image file. For a `format` without alpha, `bitmap` is composited over black.
pub fn encode(mut bitmap: Bitmap, format: ImageFormat) -> Result<Vec<u8>, ImageError> {
    let size = bitmap.size().to_u32();
    let keeps_alpha = !matches!(format, ImageFormat::Jpeg | ImageFormat::Pnm);
    if keeps_alpha {
        bitmap.pixels_mut().par_iter_mut().with_min_len(1 << 16).filter(|pixel| pixel.alpha() != 255).for_each(
            |pixel| {
                let color = pixel.to_unpremultiplied();
                *pixel = Pixel([color.r, color.g, color.b, color.a]);
            },
        );
    }
    if format == ImageFormat::Png {
        return encode_png(&bitmap).map_err(to_unreadable_error);
    }
    let mut bytes = Vec::new();
    let rgba = image::RgbaImage::from_raw(size.width, size.height, bytemuck::cast_vec(bitmap.into_pixels()));
    let rgba = image::DynamicImage::from(rgba.unwrap_or_default());
    let image = if keeps_alpha { rgba } else { rgba.into_rgb8().into() };
    image.write_to(&mut Cursor::new(&mut bytes), format).map_err(to_unreadable_error)?;
    Ok(bytes)
}

/// Deflates in parallel. The `png` crate uses one thread, which dominates the time of a large export.
fn encode_png(bitmap: &Bitmap) -> Result<Vec<u8>, png::EncodingError> {
    const BAND_PIXELS: usize = 1 << 18;
    let (size, mut bytes) = (bitmap.size().to_u32(), Vec::new());
    let mut encoder = png::Encoder::new(&mut bytes, size.width, size.height);
    encoder.set_color(png::ColorType::Rgba);
    let (mut writer, width) = (encoder.write_header()?, size.width as usize);
    let bands: Vec<_> = bitmap.pixels().chunks(BAND_PIXELS.div_ceil(width) * width).collect();
    let deflated = bands.par_iter().enumerate().map(|(index, band)| {
        // No row filters: maps repeat whole tiles, which LZ77 matching finds and filters would only obscure.
        let unfiltered: Vec<&[u8]> = band.chunks(width).flat_map(|row| [&[0][..], bytemuck::cast_slice(row)]).collect();
        DeflatedPart::new(&unfiltered.concat(), flate2::Compression::new(2), index + 1 == bands.len())
    });
    let mut stream = Vec::new();
    write_zlib(&mut stream, deflated.collect::<std::io::Result<Vec<_>>>()?.iter())?;
    stream.chunks(1 << 24).try_for_each(|part| writer.write_chunk(png::chunk::IDAT, part))?;
    writer.finish()?;
    Ok(bytes)
}
