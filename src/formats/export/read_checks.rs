//! The checks and messages that the readers of these formats share.

use std::path::Path;

use crate::{
    formats::{Cause, FileError, ReadContext},
    model::{CellSize, PixelSize, limits},
};

impl ReadContext<'_> {
    pub(in crate::formats) fn invalid_error(&self, reason: impl Into<String>) -> FileError {
        FileError::new(self.path, Cause::Invalid(reason.into()))
    }

    pub(in crate::formats) fn warn_invalid(&self, warning: impl Into<String>) {
        self.warn(self.invalid_error(warning));
    }

    /// Checks that `number` is in `1..=limit`.
    pub(in crate::formats) fn check_positive(&self, label: &str, number: i64, limit: i32) -> Result<i32, FileError> {
        match number {
            ..=0 => Err(self.invalid_error(format!("{label} is {number}, but must be above 0"))),
            _ if number > limit.into() => Err(self.limit_error(format!("{label}, {number},"), limit as u64)),
            _ => Ok(number as i32),
        }
    }

    pub(in crate::formats) fn limit_error(&self, what: String, limit: u64) -> FileError {
        FileError::new(self.path, Cause::Limit { what, limit })
    }

    pub(in crate::formats) fn check_map_size(&self, width: i64, height: i64) -> Result<CellSize, FileError> {
        let check_side = |name, cell_count| self.check_positive(name, cell_count, limits::MAX_MAP_SIDE);
        let size = CellSize::new(check_side("the width", width)?, check_side("the height", height)?);
        if size.cast::<u64>().area() > limits::MAX_LAYER_CELLS {
            return Err(self.limit_error(format!("the size, {width} x {height} cells,"), limits::MAX_LAYER_CELLS));
        }
        Ok(size)
    }

    pub(in crate::formats) fn check_square_tile_size(&self, label: &str, side: i64) -> Result<PixelSize, FileError> {
        self.check_positive(label, side, limits::MAX_TILE_SIDE).map(PixelSize::splat)
    }
}

/// Extracts the line and the cause from a serde error.
pub fn convert_json_error(path: &Path, error: &serde_json::Error) -> FileError {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
    let detail = format!("{cause} (column {})", error.column());
    let cause = if error.is_data() { Cause::Invalid(detail) } else { Cause::Syntax { language: "JSON", detail } };
    FileError::at_line(path, error.line().max(1) as u32, cause)
}
