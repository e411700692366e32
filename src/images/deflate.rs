//! Builds one zlib or gzip stream from parts that are deflated independently, so that they can be compressed in
//! parallel.

use std::io::{self, Write};

use flate2::{Compress, Compression, Crc, FlushCompress};

pub const GZIP_MAGIC: [u8; 2] = [0x1F, 0x8B];

/// Byte-aligned raw deflate blocks, and the checksums of their uncompressed data.
pub struct DeflatedPart {
    blocks: Vec<u8>,
    crc: Crc,
    adler: u32,
}

impl DeflatedPart {
    /// `is_last` must be true for the last part of a stream, and only for it.
    pub fn new(raw: &[u8], level: Compression, is_last: bool) -> io::Result<Self> {
        // Worst-case capacity, so that one call consumes all of `raw`.
        let mut blocks = Vec::with_capacity(raw.len() + raw.len() / 4 + 256);
        Compress::new(level, false).compress_vec(
            raw,
            &mut blocks,
            if is_last { FlushCompress::Finish } else { FlushCompress::Sync },
        )?;
        blocks.shrink_to_fit();
        let mut crc = Crc::new();
        crc.update(raw);
        Ok(Self { blocks, crc, adler: zlib_rs::adler32::adler32(1, raw) })
    }
}

pub fn write_zlib<'a>(writer: &mut impl Write, parts: impl Iterator<Item = &'a DeflatedPart>) -> io::Result<()> {
    let mut adler = 1;
    writer.write_all(&[0x78, 0x9C])?;
    for part in parts {
        writer.write_all(&part.blocks)?;
        adler = zlib_rs::adler32::adler32_combine(adler, part.adler, part.crc.amount().into());
    }
    writer.write_all(&adler.to_be_bytes())
}

pub fn write_gzip<'a>(writer: &mut impl Write, parts: impl Iterator<Item = &'a DeflatedPart>) -> io::Result<()> {
    let mut crc = Crc::new();
    writer.write_all(&GZIP_MAGIC)?;
    writer.write_all(&[8, 0, 0, 0, 0, 0, 0, 3])?;
    for part in parts {
        writer.write_all(&part.blocks)?;
        crc.combine(&part.crc);
    }
    writer.write_all([crc.sum(), crc.amount()].map(u32::to_le_bytes).as_flattened())
}
