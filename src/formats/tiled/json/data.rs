//! Tile data in JSON: written in full, or patched so that only the edited cells change.

use std::io;

use super::{
    from_elements::Value,
    patch::ContainerWriter,
    print::{LinePrefix, Printer},
};
use crate::{
    formats::{
        syntax::raw_json::RawJson,
        tiled::{
            cell_codec, cell_text,
            chunks::{self, ChunkSlot},
            element::{DataLayout, LayerData},
        },
    },
    model::{CellPos, CellRect, CellSize, Encoding},
};

fn read_chunk_rect(chunk: RawJson) -> CellRect {
    let number =
        |name| chunk.member(name).and_then(|value| value.text().trim().parse::<f64>().ok()).unwrap_or(0.0) as i32;
    CellRect::from_origin_and_size(
        CellPos::new(number("x"), number("y")),
        CellSize::new(number("width"), number("height")),
    )
}

impl Printer<'_> {
    pub(super) fn write_cells(&mut self, cells: &LayerData, line_prefix: LinePrefix) -> io::Result<()> {
        match cells.layout {
            DataLayout::Contiguous(rect) => self.write_block(cells, rect, line_prefix),
            DataLayout::Chunks(size) => self.write_container(
                ['[', ']'],
                chunks::list_chunks(cells.grid, size),
                line_prefix,
                |printer, rect, line_prefix| printer.write_chunk(cells, rect, line_prefix),
            ),
        }
    }

    fn write_chunk(&mut self, cells: &LayerData, rect: CellRect, line_prefix: LinePrefix) -> io::Result<()> {
        let members = [
            ("data", None),
            ("height", Some(rect.height())),
            ("width", Some(rect.width())),
            ("x", Some(rect.min.x)),
            ("y", Some(rect.min.y)),
        ];
        self.write_container(['{', '}'], members, line_prefix, |printer, (name, number), line_prefix| {
            printer.write_key(name);
            match number {
                Some(number) => printer.write_value(&Value::from_scalar(number), line_prefix),
                None => printer.write_block(cells, rect, line_prefix),
            }
        })
    }

    /// An array is written one row per line, so that editing a cell changes one line.
    fn write_block(&mut self, cells: &LayerData, rect: CellRect, line_prefix: LinePrefix) -> io::Result<()> {
        if cells.encoding != Encoding::Csv {
            self.out.push('"');
            self.cache.push_text(&mut self.out, cells, rect)?;
            self.out.push('"');
            return Ok(());
        }
        let row_start = line_prefix.map(|line_prefix| [line_prefix, self.indent].concat()).unwrap_or_default();
        self.out.extend(["[", &row_start]);
        cell_text::push_rows(&mut self.out, cells, rect, &row_start)?;
        self.out.extend([line_prefix.unwrap_or_default(), "]"]);
        Ok(())
    }

    fn patch_block(
        &mut self,
        source: RawJson,
        cells: &LayerData,
        rect: CellRect,
        line_prefix: LinePrefix,
    ) -> io::Result<()> {
        let array_text = (source.is_array() && cells.encoding == Encoding::Csv).then(|| source.inner_text());
        let Some(patched) = array_text.and_then(|old_text| cell_text::patch_csv(old_text, old_text, cells.grid, rect))
        else {
            return self.write_block(cells, rect, line_prefix);
        };
        cell_codec::verify_round_trip(cells, rect, &patched)?;
        self.out.extend(["[", &patched, "]"]);
        Ok(())
    }

    pub(super) fn patch_cells(
        &mut self,
        source: RawJson,
        before: &LayerData,
        after: &LayerData,
        line_prefix: LinePrefix,
    ) -> io::Result<()> {
        match after.layout {
            _ if before.has_same_content(after) => self.out.push_str(source.0),
            _ if !after.can_patch_text_of(before) => self.write_cells(after, line_prefix)?,
            DataLayout::Contiguous(rect) => self.patch_block(source, after, rect, line_prefix)?,
            DataLayout::Chunks(size) => {
                let mut entries = ContainerWriter::open_array(self, source, line_prefix);
                let rects: Vec<_> = entries.values().map(read_chunk_rect).collect();
                for slot in chunks::merge_chunks(&rects, chunks::find_new_chunks(after.grid, before.grid, &rects, size))
                {
                    match slot {
                        ChunkSlot::New(rect) => {
                            let line_prefix = entries.begin_new_entry(self);
                            self.write_chunk(after, rect, line_prefix.as_deref())?;
                        }
                        ChunkSlot::Source(index) => {
                            let (chunk, line_prefix) = entries.begin_source_entry(self, index);
                            if before.grid.is_equal_in(after.grid, rects[index]) {
                                self.out.push_str(chunk.0);
                            } else if let Some(data) = chunk.member("data") {
                                let start = data.offset_in(chunk.0);
                                self.out.push_str(&chunk.0[..start]);
                                self.patch_block(data, after, rects[index], line_prefix.as_deref())?;
                                self.out.push_str(&chunk.0[start + data.0.len()..]);
                            } else {
                                self.write_chunk(after, rects[index], line_prefix.as_deref())?;
                            }
                        }
                    }
                }
                entries.finish(self);
            }
        }
        Ok(())
    }
}
