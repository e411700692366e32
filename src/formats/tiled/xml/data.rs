//! The content of `<data>`: written in full, or patched so that only the edited cells change.

use std::borrow::Cow;

use super::{XmlNode, print::Printer};
use crate::{
    formats::{
        Cause,
        tiled::{
            cell_codec, cell_text,
            chunks::{self, ChunkSlot},
            element::{Body, DataLayout, Element, LayerData},
            read::{Node, read_chunk_rect},
        },
    },
    model::{Cell, CellRect, Encoding, positions},
};

fn to_validation_error(error: std::io::Error) -> Cause {
    Cause::VerificationFailed(error.to_string())
}

/// Replaces comments, CDATA delimiters and entities with spaces, preserving the length of `text`.
fn mask_markup(text: &str) -> Cow<'_, str> {
    if memchr::memchr2(b'<', b'&', text.as_bytes()).is_none() {
        return text.into();
    }
    let mut masked = text.to_owned();
    for (open, close) in [("<!--", "-->"), ("<![CDATA[", ""), ("]]>", ""), ("&", ";")] {
        let mut search_start = 0;
        while let Some(start) = masked[search_start..].find(open).map(|offset| search_start + offset) {
            let content_start = start + open.len();
            search_start =
                masked[content_start..].find(close).map_or(masked.len(), |offset| content_start + offset + close.len());
            masked.replace_range(start..search_start, &" ".repeat(search_start - start));
        }
    }
    masked.into()
}

impl Printer<'_> {
    pub(super) fn write_cells(&mut self, cells: &LayerData, indent: &str) -> Result<(), Cause> {
        match cells.layout {
            DataLayout::Contiguous(rect) => self.write_block(cells, rect, indent),
            DataLayout::Chunks(size) => {
                let (chunk_rects, child_indent) = (chunks::list_chunks(cells.grid, size), self.increase_indent(indent));
                for rect in &chunk_rects {
                    self.write_line_break(&child_indent);
                    self.write_chunk(cells, *rect, &child_indent)?;
                }
                self.write_line_break(indent);
                Ok(())
            }
        }
    }

    fn write_chunk(&mut self, cells: &LayerData, rect: CellRect, indent: &str) -> Result<(), Cause> {
        self.out.push_str("<chunk");
        for (name, value) in [("x", rect.min.x), ("y", rect.min.y), ("width", rect.width()), ("height", rect.height())]
        {
            self.write_attribute(name, &value.into())?;
        }
        self.out.push('>');
        self.write_block(cells, rect, indent)?;
        self.out.push_str("</chunk>");
        Ok(())
    }

    fn write_tile(&mut self, cell: Cell) -> Result<(), Cause> {
        self.write_element(&Element::new("tile").set_non_default("gid", cell.0), "")
    }

    /// Appends base64 text, which the cache has already verified.
    fn write_base64(&mut self, cells: &LayerData, rect: CellRect) -> Result<(), Cause> {
        let start = self.out.len();
        self.cache.push_text(&mut self.out, cells, rect).map_err(to_validation_error)?;
        self.validated.add(&self.out, start);
        Ok(())
    }

    fn write_block(&mut self, cells: &LayerData, rect: CellRect, indent: &str) -> Result<(), Cause> {
        match cells.encoding {
            Encoding::Csv => {
                self.out.push_str(self.style.line_end);
                let start = self.out.len();
                cell_text::push_rows(&mut self.out, cells, rect, self.style.line_end).map_err(to_validation_error)?;
                self.validated.add(&self.out, start);
                self.out.push_str(self.style.line_end);
            }
            Encoding::Xml => {
                let child_indent = self.increase_indent(indent);
                for cell in cells.grid.read_rect(rect) {
                    self.write_line_break(&child_indent);
                    self.write_tile(cell)?;
                }
                self.write_line_break(indent);
            }
            _ => {
                self.write_line_break(&self.increase_indent(indent));
                self.write_base64(cells, rect)?;
                self.write_line_break(indent);
            }
        }
        Ok(())
    }

    pub(super) fn patch_cells(
        &mut self,
        data: XmlNode,
        before: &LayerData,
        after: &LayerData,
        indent: &str,
    ) -> Result<(), Cause> {
        let has_chunks = data.children_named("chunk").next().is_some();
        match after.layout {
            _ if before.has_same_content(after) => self.out.push_str(&data.file_text()[data.inner_span()]),
            DataLayout::Contiguous(rect) if after.can_patch_text_of(before) && !has_chunks => {
                self.patch_block(data, after, rect, indent)?
            }
            DataLayout::Chunks(size) if after.can_patch_text_of(before) && has_chunks => {
                let source_chunks: Vec<_> = data.children_named("chunk").collect();
                let rects: Vec<_> = source_chunks.iter().map(|chunk| read_chunk_rect(*chunk)).collect();
                let child_indent =
                    source_chunks[0].indent().map_or_else(|| self.increase_indent(indent), str::to_owned);
                let (text, mut copied_end) = (data.file_text(), data.inner_span().start);
                for slot in chunks::merge_chunks(&rects, chunks::find_new_chunks(after.grid, before.grid, &rects, size))
                {
                    match slot {
                        ChunkSlot::New(rect) => {
                            self.write_line_break(&child_indent);
                            self.write_chunk(after, rect, &child_indent)?;
                        }
                        ChunkSlot::Source(index) => {
                            let (chunk, rect) = (source_chunks[index], rects[index]);
                            self.out.push_str(&text[copied_end..chunk.span().start]);
                            copied_end = chunk.span().end;
                            if before.grid.is_equal_in(after.grid, rect) {
                                self.out.push_str(&text[chunk.span()]);
                            } else if chunk.is_self_closing() {
                                self.write_chunk(after, rect, &child_indent)?;
                            } else {
                                self.out.push_str(&text[chunk.span().start..chunk.inner_span().start]);
                                self.patch_block(chunk, after, rect, &child_indent)?;
                                self.out.push_str(&text[chunk.inner_span().end..copied_end]);
                            }
                        }
                    }
                }
                self.out.push_str(&text[copied_end..data.inner_span().end]);
            }
            _ => self.write_body(&Body::LayerData(*after), indent)?,
        }
        Ok(())
    }

    fn patch_block(
        &mut self,
        container: XmlNode,
        cells: &LayerData,
        rect: CellRect,
        indent: &str,
    ) -> Result<(), Cause> {
        let (text, inner) = (container.file_text(), container.inner_span());
        let old_text = &text[inner.clone()];
        match cells.encoding {
            Encoding::Xml if container.children_named("tile").count() == rect.area() as usize => {
                let mut copied_end = inner.start;
                for (tile, position) in container.children_named("tile").zip(positions(rect)) {
                    if tile.cell().unwrap_or_default() != cells.grid.get(position) {
                        self.out.push_str(&text[copied_end..tile.span().start]);
                        self.write_tile(cells.grid.get(position))?;
                        copied_end = tile.span().end;
                    }
                }
                self.out.push_str(&text[copied_end..inner.end]);
            }
            Encoding::Xml => self.write_block(cells, rect, indent)?,
            Encoding::Csv => match cell_text::patch_csv(old_text, &mask_markup(old_text), cells.grid, rect) {
                Some(new_text) => {
                    cell_codec::verify_round_trip(cells, rect, &mask_markup(&new_text)).map_err(to_validation_error)?;
                    self.out.push_str(&new_text);
                }
                None => self.write_block(cells, rect, indent)?,
            },
            _ => {
                let masked = mask_markup(old_text);
                let (start, end) = (masked.len() - masked.trim_ascii_start().len(), masked.trim_ascii_end().len());
                if start >= end || old_text[start..end].contains("]]>") {
                    return self.write_block(cells, rect, indent);
                }
                self.out.push_str(&old_text[..start]);
                self.write_base64(cells, rect)?;
                self.out.push_str(&old_text[end..]);
            }
        }
        Ok(())
    }
}
