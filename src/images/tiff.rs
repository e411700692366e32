//! TIFF images. The `tiff` crate decompresses the samples, and this module converts them to colors.

use std::io::{Cursor, Read, Seek};

use tiff::{
    decoder::{Decoder, DecodingResult, Limits},
    tags::{ExtraSamples, PhotometricInterpretation, Tag},
};

use super::{Bitmap, ImageError, Pixel, codec::to_unreadable_error};
use crate::model::{Color, PixelSize};

/// Bytes of decompressed samples: 16-bit RGBA at the largest image size.
const MAX_SAMPLE_BYTES: usize = 1 << 31;
const BIG_TIFF_VERSION: u64 = 43;

/// Whether `header`, the first bytes of a file, is the start of a TIFF or BigTIFF file.
pub fn is_tiff(header: &[u8]) -> bool {
    matches!(header, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..])
}

fn read_size(decoder: &mut Decoder<impl Read + Seek>) -> Result<PixelSize, ImageError> {
    let (width, height) = decoder.dimensions().map_err(to_unreadable_error)?;
    ImageError::check_size(width.into(), height.into())
}

pub fn probe_size(reader: impl Read + Seek) -> Result<PixelSize, ImageError> {
    read_size(&mut Decoder::new(reader).map_err(to_unreadable_error)?)
}

/// Sets the first image's photometric interpretation to BlackIsZero, the only one for which the `tiff` crate returns
/// every sample unchanged. It rejects palettes, and drops or rejects some alpha channels.
fn mark_as_grayscale(bytes: &mut [u8]) -> Option<()> {
    let is_big_endian = bytes.starts_with(b"MM");
    let read_integer = |offset: usize, length: usize| {
        let field = bytes.get(offset..offset.checked_add(length)?)?.iter();
        let append = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
        Some(if is_big_endian { field.fold(0, append) } else { field.rfold(0, append) })
    };
    let (offset_length, count_length) = if read_integer(2, 2)? == BIG_TIFF_VERSION { (8, 8) } else { (4, 2) };
    let directory_offset = usize::try_from(read_integer(offset_length, offset_length)?).ok()?;
    let entry_count = usize::try_from(read_integer(directory_offset, count_length)?).ok()?;
    let entry_offset = (directory_offset + count_length..bytes.len())
        .step_by(4 + 2 * offset_length)
        .take(entry_count)
        .find(|offset| read_integer(*offset, 2) == Some(Tag::PhotometricInterpretation.to_u16().into()))?;
    let encode = |value: u16| if is_big_endian { value.to_be_bytes() } else { value.to_le_bytes() };
    bytes.get_mut(entry_offset + 2..entry_offset + 4)?.copy_from_slice(&encode(tiff::tags::Type::SHORT.to_u16()));
    let value_offset = entry_offset + 4 + offset_length;
    let value = encode(PhotometricInterpretation::BlackIsZero.to_u16());
    bytes.get_mut(value_offset..value_offset + 2)?.copy_from_slice(&value);
    Some(())
}

enum ColorModel {
    Gray {
        is_inverted: bool,
    },
    /// All red values, then all green values, then all blue values.
    Palette(Vec<u16>),
    Rgb,
    Cmyk,
    YCbCr,
}

impl ColorModel {
    fn read(decoder: &mut Decoder<impl Read + Seek>) -> Result<Self, ImageError> {
        use PhotometricInterpretation::{BlackIsZero, CMYK, RGB, RGBPalette, WhiteIsZero, YCbCr};
        let code = decoder.get_tag_unsigned(Tag::PhotometricInterpretation).map_err(to_unreadable_error)?;
        Ok(match PhotometricInterpretation::from_u16(code) {
            Some(WhiteIsZero) => Self::Gray { is_inverted: true },
            Some(BlackIsZero) => Self::Gray { is_inverted: false },
            Some(RGBPalette) => Self::Palette(decoder.get_tag_u16_vec(Tag::ColorMap).map_err(to_unreadable_error)?),
            Some(RGB) => Self::Rgb,
            Some(CMYK) => Self::Cmyk,
            Some(YCbCr) => Self::YCbCr,
            _ => {
                return Err(to_unreadable_error(format!(
                    "the TIFF photometric interpretation {code} is not supported"
                )));
            }
        })
    }

    fn channel_count(&self) -> usize {
        match self {
            Self::Gray { .. } | Self::Palette(_) => 1,
            Self::Rgb | Self::YCbCr => 3,
            Self::Cmyk => 4,
        }
    }

    /// `sample` returns a channel's value, and the result has red, green and blue, all from 0 to 1.
    fn to_rgb(&self, sample: impl Fn(usize) -> f32, bit_count: usize) -> [f32; 3] {
        match self {
            Self::Gray { is_inverted } => [if *is_inverted { 1.0 - sample(0) } else { sample(0) }; 3],
            Self::Palette(values) => {
                let index = (sample(0) * ((1_u32 << bit_count.min(16)) - 1) as f32).round() as usize;
                // Writers scale 8-bit values by 256 or by 257; the high byte is exact for both.
                let lookup =
                    |channel| values.get(channel * (values.len() / 3) + index).map_or(0_u16, |value| value >> 8);
                [0, 1, 2].map(|channel| f32::from(lookup(channel)) / 255.0)
            }
            Self::Rgb => [0, 1, 2].map(sample),
            Self::Cmyk => [0, 1, 2].map(|channel| (1.0 - sample(channel)) * (1.0 - sample(3))),
            Self::YCbCr => {
                let (luma, [blue, red]) = (sample(0), [1, 2].map(|channel| sample(channel) - 128.0 / 255.0));
                [luma + 1.402 * red, luma - 0.344_136 * blue - 0.714_136 * red, luma + 1.772 * blue]
            }
        }
    }
}

/// The sample at `bit_offset` of `samples`, from 0 to 1.
fn read_sample(samples: &DecodingResult, bit_offset: usize, bit_count: usize) -> f32 {
    let index = bit_offset / bit_count;
    let sample = match samples {
        DecodingResult::U8(values) => values.get(bit_offset / 8).map(|byte| {
            let max_value = u8::MAX >> (8 - bit_count);
            f32::from(byte >> (8 - bit_count - bit_offset % 8) & max_value) / f32::from(max_value)
        }),
        DecodingResult::U16(values) => values.get(index).map(|value| f32::from(*value) / f32::from(u16::MAX)),
        DecodingResult::U32(values) => values.get(index).map(|value| *value as f32 / u32::MAX as f32),
        DecodingResult::F16(values) => values.get(index).map(|value| value.to_f32()),
        DecodingResult::F32(values) => values.get(index).copied(),
        DecodingResult::F64(values) => values.get(index).map(|value| *value as f32),
        _ => None,
    };
    sample.unwrap_or_default()
}

pub fn decode(mut bytes: Vec<u8>) -> Result<Bitmap, ImageError> {
    let mut decoder = Decoder::new(Cursor::new(&bytes)).map_err(to_unreadable_error)?;
    let (size, model) = (read_size(&mut decoder)?, ColorModel::read(&mut decoder)?);
    let mut read_first = |tag| -> Result<Option<u16>, ImageError> {
        Ok(decoder.find_tag_unsigned_vec(tag).map_err(to_unreadable_error)?.and_then(|values| values.first().copied()))
    };
    let bit_count = usize::from(read_first(Tag::BitsPerSample)?.unwrap_or(1));
    let sample_count = usize::from(read_first(Tag::SamplesPerPixel)?.unwrap_or(1));
    let extra_sample = read_first(Tag::ExtraSamples)?.and_then(ExtraSamples::from_u16);
    // The crate upsamples chroma, or rejects it, only while the file is marked as YCbCr.
    if !matches!(model, ColorModel::YCbCr) {
        mark_as_grayscale(&mut bytes);
    }
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (MAX_SAMPLE_BYTES, MAX_SAMPLE_BYTES);
    let mut decoder = Decoder::new(Cursor::new(&bytes)).map_err(to_unreadable_error)?.with_limits(limits);
    let layout = decoder.image_buffer_layout().map_err(to_unreadable_error)?;
    ImageError::check_limit(
        "the size of the TIFF's samples in bytes",
        layout.complete_len as u64,
        MAX_SAMPLE_BYTES as u64,
    )?;
    let mut samples = DecodingResult::U8(Vec::new());
    decoder.read_image_to_buffer(&mut samples).map_err(to_unreadable_error)?;
    let is_supported = match samples {
        DecodingResult::U8(_) => 8 % bit_count == 0,
        DecodingResult::U16(_) | DecodingResult::U32(_) => true,
        DecodingResult::F16(_) | DecodingResult::F32(_) | DecodingResult::F64(_) => true,
        _ => false,
    };
    if !is_supported || sample_count < model.channel_count() {
        let format = layout.sample_format;
        return Err(to_unreadable_error(format!(
            "a TIFF with {sample_count} {bit_count}-bit {format:?} samples is not supported"
        )));
    }
    let [row_bits, plane_bits] =
        [layout.row_stride, layout.plane_stride].map(|stride| stride.map_or(0, |n| n.get() * 8));
    let (pixel_bits, channel_bits) =
        if layout.planes > 1 { (bit_count, plane_bits) } else { (bit_count * sample_count, bit_count) };
    let has_alpha = sample_count > model.channel_count() && extra_sample != Some(ExtraSamples::Unspecified);
    let to_byte = |value: f32| (value * 255.0 + 0.5) as u8;
    Ok(Bitmap::from_fn(size, |position| {
        let bit_offset = position.y as usize * row_bits + position.x as usize * pixel_bits;
        let sample = |channel: usize| read_sample(&samples, bit_offset + channel * channel_bits, bit_count);
        let [r, g, b] = model.to_rgb(sample, bit_count).map(to_byte);
        let a = if has_alpha { to_byte(sample(model.channel_count())) } else { u8::MAX };
        match extra_sample {
            Some(ExtraSamples::AssociatedAlpha) => Pixel([r.min(a), g.min(a), b.min(a), a]),
            _ => Color { r, g, b, a }.into(),
        }
    }))
}
