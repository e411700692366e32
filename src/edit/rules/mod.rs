//! Automapping rules and live layers.
//!
//! A rule map is compiled once into a `RuleMap`. `automap` and `live` both execute that, and `sheet` is the
//! representation that the visual editor reads and writes.

mod areas;
mod automap;
mod compile;
mod library;
mod limits;
pub mod live;
mod options;
mod placed_objects;
mod roles;
mod rule;
mod search;
mod seed_aliases;
pub mod sheet;
mod stable_hash;
pub mod values;

pub use automap::{Scope, automap};
pub use library::list::{RuleLists, find_adjacent_rules};
pub use library::{RuleLibrary, collect_warnings};
pub use options::Border;
pub use roles::{MATCH_TYPE_PROPERTY, MatchTypes, is_rule_map};
pub use rule::RuleMap;
pub use seed_aliases::preserve_rule_seeds;
