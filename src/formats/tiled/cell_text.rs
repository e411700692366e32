//! Cells as a list of numbers: TMX's CSV and JSON's arrays.

use std::io;

use rayon::prelude::*;

use super::{cell_codec, csv_cells::CsvCells, element::LayerData};
use crate::model::{Cell, CellGrid, CellPos, CellRect};

const BAND_ROWS: i32 = 64;

/// Appends the rows of `rect` with commas between all values, and `row_break` after each row's last comma. Each band of
/// rows is verified by parsing it back.
pub fn push_rows(out: &mut String, cells: &LayerData, rect: CellRect, row_break: &str) -> io::Result<()> {
    let bands: Vec<_> = cell_codec::split_into_bands(rect, BAND_ROWS).collect();
    let bands = bands.into_par_iter().map(|band| {
        let mut row = vec![Cell::EMPTY; rect.width().max(0) as usize];
        let mut text = String::with_capacity(band.area().max(0) as usize * 4);
        let mut digits = itoa::Buffer::new();
        for y in band.y_range() {
            cells.grid.read_row(CellPos::new(rect.min.x, y), &mut row);
            for cell in &row {
                match cell.0 {
                    0 => text.push('0'),
                    number => text.push_str(digits.format(number)),
                }
                text.push(',');
            }
            if y + 1 < rect.max.y { text.push_str(row_break) } else { text.truncate(text.len().saturating_sub(1)) }
        }
        cell_codec::verify_round_trip(cells, band, &text).map(|()| text)
    });
    out.extend(bands.collect::<io::Result<Vec<_>>>()?);
    Ok(())
}

/// Returns `text` with only the values that differ from `grid` replaced, or `None` if its value count is not the area
/// of `rect`. `masked_text` is `text` with its comments replaced by spaces.
pub fn patch_csv(text: &str, masked_text: &str, grid: &CellGrid, rect: CellRect) -> Option<String> {
    let mut out = String::with_capacity(text.len() + 64);
    let (mut old_cells, mut copied_end) = (CsvCells::new(masked_text), 0);
    let mut row = vec![Cell::EMPTY; rect.width().max(0) as usize];
    for y in rect.y_range() {
        grid.read_row(CellPos::new(rect.min.x, y), &mut row);
        for cell in &row {
            let (span, old_cell) = old_cells.next()?;
            if old_cell != Some(*cell) {
                out.push_str(&text[copied_end..span.start]);
                out.push_str(itoa::Buffer::new().format(cell.0));
                copied_end = span.end;
            }
        }
    }
    out.push_str(&text[copied_end..]);
    old_cells.next().is_none().then_some(out)
}
