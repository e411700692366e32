//! Size limits above which rules are rejected. `docs/terrain-and-rules.md` lists them for users.

use std::path::Path;

use crate::formats::{Cause, FileError};

#[derive(Clone, Copy)]
pub(super) struct Limit {
    quantity: &'static str,
    pub max: u64,
}

impl Limit {
    pub const LIST_ENTRIES: Self = Self::new("the number of included files and filters", 10_000);
    pub const LIST_DEPTH: Self =
        Self::new("the depth of included lists", crate::model::limits::MAX_NESTING_DEPTH as u64);
    pub const FILTER_BYTES: Self = Self::new("the length of the filter", 1024);
    pub const RULE_CELLS: Self = Self::new("the number of cells that the rules' tiles and objects cover", 1 << 22);
    pub const RULE_SIDE: Self = Self::new("the width or height of a rule", 1024);
    pub const LAYER_VISITS: Self = Self::new("the number of rule cells times the number of layers", 1 << 26);
    pub const OBJECT_VISITS: Self = Self::new("the number of rules times the number of objects", 1 << 26);
    pub const PATTERNS: Self = Self::new("the number of allowed and forbidden tiles in all rules", 1 << 23);
    pub const SEARCH_BYTES: Self = Self::new("the memory for matching these rules, in bytes,", 1 << 30);
    pub const SEARCH_CELLS: Self = Self::new("the number of cells to search", crate::model::limits::MAX_LAYER_CELLS);
    pub const PLACED_OBJECTS: Self = Self::new("the number of objects that these rules place", 1_000_000);

    const fn new(quantity: &'static str, max: u64) -> Self {
        Self { quantity, max }
    }

    pub fn check(self, value: u64) -> Result<(), Cause> {
        if value > self.max { Err(Cause::Limit { what: self.quantity.into(), limit: self.max }) } else { Ok(()) }
    }

    pub fn check_for_file(self, path: &Path, value: u64) -> Result<(), FileError> {
        self.check(value).map_err(|cause| FileError::new(path, cause))
    }
}
