//! Values that are validated during deserialization, so that an error has a line number.

use serde::Deserialize;

use crate::model::limits;

/// The largest magnitude of a coordinate, in pixels. The sum of several stays within an infinite map.
pub const MAX_COORDINATE: i32 = limits::MAX_CELL_COORDINATE / 4;
/// Names are copied to each instance that uses them, so their length bounds the cost of an instance.
const MAX_NAME_BYTES: usize = 4096;

#[derive(Debug, thiserror::Error)]
pub enum ScalarError {
    #[error("expected a number within the limits {min} to {max}; found {value:?}")]
    OutOfRange { value: f64, min: i32, max: i32 },
    #[error("a name, path or tag list of {0} bytes is past the limit of {MAX_NAME_BYTES}")]
    TooLong(usize),
}

fn check_range(value: f64, min: i32, max: i32) -> Result<f64, ScalarError> {
    if (min.into()..=max.into()).contains(&value) {
        Ok(value)
    } else {
        Err(ScalarError::OutOfRange { value, min, max })
    }
}

/// An integer from `MIN` to `MAX`. A fraction is truncated, as in LDtk.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "f64")]
pub struct Bounded<const MIN: i32, const MAX: i32>(pub i32);

impl<const MIN: i32, const MAX: i32> TryFrom<f64> for Bounded<MIN, MAX> {
    type Error = ScalarError;

    fn try_from(value: f64) -> Result<Self, ScalarError> {
        check_range(value, MIN, MAX).map(|value| Self(value as i32))
    }
}

impl<const MIN: i32, const MAX: i32> Default for Bounded<MIN, MAX> {
    fn default() -> Self {
        Self(0.clamp(MIN, MAX))
    }
}

pub type Coordinate = Bounded<{ -MAX_COORDINATE }, MAX_COORDINATE>;
pub type LevelLength = Bounded<1, MAX_COORDINATE>;
pub type GridSize = Bounded<1, { limits::MAX_TILE_SIDE }>;
pub type ImageLength = Bounded<0, { limits::MAX_IMAGE_SIDE as i32 }>;

/// A float whose magnitude is at most `MAX_COORDINATE`, so that products of them are finite.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "f64")]
pub struct Float(pub f64);

impl TryFrom<f64> for Float {
    type Error = ScalarError;

    fn try_from(value: f64) -> Result<Self, ScalarError> {
        check_range(value, -MAX_COORDINATE, MAX_COORDINATE).map(Self)
    }
}

/// An identifier or a path.
#[derive(Clone, Default, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(String);

impl TryFrom<String> for Name {
    type Error = ScalarError;

    fn try_from(text: String) -> Result<Self, ScalarError> {
        if text.len() > MAX_NAME_BYTES { Err(ScalarError::TooLong(text.len())) } else { Ok(Self(text)) }
    }
}

impl std::ops::Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// A list of tags, joined with commas.
#[derive(Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Tags(pub Name);

impl TryFrom<Vec<String>> for Tags {
    type Error = ScalarError;

    fn try_from(tags: Vec<String>) -> Result<Self, ScalarError> {
        tags.join(",").try_into().map(Self)
    }
}
