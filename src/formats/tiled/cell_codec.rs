//! Encodes and decodes cells as base64 text, with or without compression.

use std::{
    borrow::Cow,
    io::{self, BufRead, BufReader, Read, Write},
    sync::{Arc, Mutex, PoisonError},
};

use base64::{
    Engine,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
    read::DecoderReader,
    write::EncoderStringWriter,
};
use flate2::Compression;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{
    csv_cells::CsvCells,
    element::{DataLayout, LayerData},
};
use crate::formats::EncodingCache;
use crate::{
    images::deflate::{self, DeflatedPart},
    model::{CHUNK_SIDE, Cell, CellGrid, CellPos, CellRect, Encoding, LayerKey},
};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);
/// Large layers are deflated in bands of about this many cells, in parallel. Only edited bands are deflated again. The
/// concatenated bands form one standard stream.
const BAND_CELLS: i32 = 1 << 17;
/// At this level, zlib-rs matches the output size of zlib's default level, which Tiled uses, in half the time.
const DEFAULT_LEVEL: u32 = 4;

pub fn encode_base64(bytes: &[u8]) -> String {
    BASE64.encode(bytes)
}

/// Whitespace is allowed anywhere in base64.
fn strip_whitespace(text: &str) -> Cow<'_, str> {
    let text = text.trim_ascii();
    let has_whitespace = text.bytes().min().is_some_and(|min_byte| min_byte <= b' ');
    if has_whitespace { text.split_ascii_whitespace().collect() } else { text.into() }
}

pub fn decode_base64(text: &str) -> Result<Vec<u8>, base64::DecodeError> {
    BASE64.decode(&*strip_whitespace(text))
}

#[derive(Debug, thiserror::Error)]
pub enum DecodeError {
    #[error("has {found} cells, but its size needs {expected}")]
    TooFewCells { found: u64, expected: u64 },
    #[error("has more cells than the {expected} that its size needs")]
    TooManyCells { expected: u64 },
    #[error("has {value:?} where a tile number should be")]
    InvalidGid { value: String, offset: usize },
    #[error("has damaged base64: {0}")]
    Base64(base64::DecodeError),
    #[error("has damaged compressed data: {0}")]
    Decompression(io::Error),
}

impl From<io::Error> for DecodeError {
    fn from(error: io::Error) -> Self {
        error.downcast().map_or_else(Self::Decompression, Self::Base64)
    }
}

pub(super) fn split_into_bands(rect: CellRect, row_count: i32) -> impl Iterator<Item = CellRect> {
    let make_band = move |top: i32| {
        CellRect::new(CellPos::new(rect.min.x, top), CellPos::new(rect.max.x, (top + row_count).min(rect.max.y)))
    };
    rect.y_range().step_by(row_count as usize).map(make_band)
}

/// Fills `rect` one band at a time, so a layer is never in memory twice. `read` fills as much of its buffer as possible
/// and returns the number of cells written.
fn fill_grid(
    grid: &mut CellGrid,
    rect: CellRect,
    mut read: impl FnMut(&mut [Cell]) -> Result<usize, DecodeError>,
) -> Result<(), DecodeError> {
    let expected = rect.size().cast::<u64>().area();
    let (mut buffer, mut total_count) = (Vec::new(), 0);
    for band in split_into_bands(rect, CHUNK_SIDE) {
        buffer.resize(band.area() as usize, Cell::EMPTY);
        let count = read(&mut buffer)?;
        total_count += count as u64;
        if count < buffer.len() {
            return Err(DecodeError::TooFewCells { found: total_count, expected });
        }
        grid.write_rect(band, &buffer);
    }
    if read(&mut [Cell::EMPTY])? > 0 { Err(DecodeError::TooManyCells { expected }) } else { Ok(()) }
}

/// Decodes the `text` of a layer or chunk into `rect`. Whitespace-only text leaves it empty.
pub fn decode_cells(grid: &mut CellGrid, rect: CellRect, encoding: Encoding, text: &str) -> Result<(), DecodeError> {
    if text.trim_ascii_start().is_empty() {
        return Ok(());
    }
    if matches!(encoding, Encoding::Csv | Encoding::Xml) {
        let mut numbers = CsvCells::new(text);
        return fill_grid(grid, rect, |buffer| {
            let mut count = 0;
            for (slot, (span, cell)) in buffer.iter_mut().zip(&mut numbers) {
                let invalid_gid = || DecodeError::InvalidGid {
                    value: text[span.clone()].chars().take(20).collect(),
                    offset: span.start,
                };
                *slot = cell.ok_or_else(invalid_gid)?;
                count += 1;
            }
            Ok(count)
        });
    }
    // Decoded as a stream, since a layer's bytes may be many megabytes.
    let text = strip_whitespace(text);
    let mut bytes = BufReader::new(DecoderReader::new(text.as_bytes(), &BASE64));
    let is_gzip = bytes.fill_buf()?.starts_with(&deflate::GZIP_MAGIC);
    let mut stream: Box<dyn Read> = match encoding {
        Encoding::Zstd => Box::new(zstd::Decoder::with_buffer(&mut bytes)?),
        // Tiled accepts either header under either compression name, and some tools rely on it.
        Encoding::Gzip | Encoding::Zlib if is_gzip => Box::new(flate2::bufread::GzDecoder::new(&mut bytes)),
        Encoding::Gzip | Encoding::Zlib => Box::new(flate2::bufread::ZlibDecoder::new(&mut bytes)),
        _ => Box::new(&mut bytes),
    };
    fill_grid(grid, rect, move |buffer| {
        let (destination, mut filled_length): (&mut [u8], _) = (bytemuck::cast_slice_mut(buffer), 0);
        while filled_length < destination.len() {
            match stream.read(&mut destination[filled_length..])? {
                0 => break,
                count => filled_length += count,
            }
        }
        buffer.iter_mut().for_each(|cell| cell.0 = u32::from_le(cell.0));
        Ok(filled_length / size_of::<Cell>())
    })?;
    // Any data after the compressed stream must also be valid base64.
    io::copy(&mut bytes, &mut io::sink())?;
    Ok(())
}

fn read_little_endian(grid: &CellGrid, rect: CellRect) -> Vec<Cell> {
    let mut cells = grid.read_rect(rect);
    cells.iter_mut().for_each(|cell| cell.0 = cell.0.to_le());
    cells
}

fn deflate_band(cells: &LayerData, rect: CellRect, is_last: bool) -> io::Result<DeflatedPart> {
    let level = cells.compression_level.map_or(DEFAULT_LEVEL, |level| level.clamp(0, 9) as u32);
    DeflatedPart::new(bytemuck::cast_slice(&read_little_endian(cells.grid, rect)), Compression::new(level), is_last)
}

struct EncodedLayer {
    grid: CellGrid,
    settings: (CellRect, Encoding, Option<i32>),
    bytes: Payload,
}

/// The input of the base64 encoder. The text is not cached: it is larger, and fast to regenerate.
enum Payload {
    Bands(Vec<Arc<DeflatedPart>>),
    Contiguous(Vec<u8>),
}

/// The most recent encoding of each layer of one document, so that a save encodes only what has changed.
#[derive(Default)]
struct EncodedLayers(Mutex<FxHashMap<LayerKey, EncodedLayer>>);

impl EncodingCache {
    /// Appends the base64 text of an entire layer or of one chunk to `out`.
    pub(super) fn push_text(&self, out: &mut String, cells: &LayerData, rect: CellRect) -> io::Result<()> {
        if let DataLayout::Chunks(_) = cells.layout {
            return EncodedLayer::encode_and_push(out, cells, rect, None).map(drop);
        }
        let layers = self.get_state::<EncodedLayers>();
        let lock_layers = || layers.0.lock().unwrap_or_else(PoisonError::into_inner);
        let previous = lock_layers()
            .remove(&cells.layer)
            .filter(|previous| previous.settings == (rect, cells.encoding, cells.compression_level));
        let encoded = match previous {
            Some(previous) if previous.grid == *cells.grid => previous.push_text(out).map(|()| previous)?,
            previous => EncodedLayer::encode_and_push(out, cells, rect, previous)?,
        };
        lock_layers().insert(cells.layer, encoded);
        Ok(())
    }
}

impl EncodedLayer {
    /// Encodes the bands that differ from `previous`, appends the text to `out`, and verifies the appended text.
    fn encode_and_push(
        out: &mut String,
        cells: &LayerData,
        rect: CellRect,
        previous: Option<Self>,
    ) -> io::Result<Self> {
        let bytes = match cells.encoding {
            Encoding::Gzip | Encoding::Zlib => {
                let mut rects: Vec<_> = split_into_bands(rect, (BAND_CELLS / rect.width().max(1)).max(1)).collect();
                rects.resize(rects.len().max(1), rect);
                let band = |(index, encode_band): (usize, &CellRect)| match &previous {
                    Some(Self { grid, bytes: Payload::Bands(bands), .. })
                        if grid.is_equal_in(cells.grid, *encode_band) =>
                    {
                        Ok(Arc::clone(&bands[index]))
                    }
                    _ => deflate_band(cells, *encode_band, index + 1 == rects.len()).map(Arc::new),
                };
                Payload::Bands(rects.par_iter().enumerate().map(band).collect::<io::Result<_>>()?)
            }
            Encoding::Zstd => {
                let raw_cells = read_little_endian(cells.grid, rect);
                Payload::Contiguous(zstd::bulk::compress(
                    bytemuck::cast_slice(&raw_cells),
                    cells.compression_level.unwrap_or(0),
                )?)
            }
            _ => Payload::Contiguous(bytemuck::cast_slice(&read_little_endian(cells.grid, rect)).to_vec()),
        };
        let encoded =
            Self { grid: cells.grid.clone(), settings: (rect, cells.encoding, cells.compression_level), bytes };
        let start = out.len();
        encoded.push_text(out)?;
        verify_round_trip(cells, rect, &out[start..]).map(|()| encoded)
    }

    fn push_text(&self, out: &mut String) -> io::Result<()> {
        let mut encoder = EncoderStringWriter::from_consumer(out, &BASE64);
        match (&self.bytes, self.settings) {
            (Payload::Contiguous(bytes), _) => encoder.write_all(bytes)?,
            (Payload::Bands(bands), (_, Encoding::Gzip, _)) => {
                deflate::write_gzip(&mut encoder, bands.iter().map(Arc::as_ref))?
            }
            (Payload::Bands(bands), _) => deflate::write_zlib(&mut encoder, bands.iter().map(Arc::as_ref))?,
        }
        encoder.into_inner();
        Ok(())
    }
}

/// Verifies that the newly encoded `text` decodes to the `cells` in `rect`.
pub fn verify_round_trip(cells: &LayerData, rect: CellRect, text: &str) -> io::Result<()> {
    // Decoding into a copy-on-write clone allocates nothing unless a cell differs.
    let mut decoded = cells.grid.clone();
    decode_cells(&mut decoded, rect, cells.encoding, text)
        .map_err(|error| io::Error::other(format!("a layer {error}")))?;
    if decoded.is_shared_with(cells.grid) {
        Ok(())
    } else {
        Err(io::Error::other(format!("the {} data of a layer decodes to different cells", cells.encoding)))
    }
}
