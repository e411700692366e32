//! The roles of a rule map's layers and special tiles.

use rustc_hash::FxHashMap;

use crate::model::{Cell, Map, Value};

pub(super) const OPTIONS_LAYER: &str = "rule_options";
/// The property that makes a tile special.
pub const MATCH_TYPE_PROPERTY: &str = "MatchType";

/// The default `MatchType` of each tile class that has that member, by class name.
pub type MatchTypes = FxHashMap<String, Value>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LayerRole<'a> {
    Input { negated: bool, index: &'a str, target: &'a str },
    Output { index: &'a str, target: &'a str },
    Outline { input: bool, output: bool },
    Options,
    Comment,
}

fn strip_prefix_ignore_case<'a>(prefix: &str, name: &'a str) -> Option<&'a str> {
    name.split_at_checked(prefix.len()).filter(|(start, _)| start.eq_ignore_ascii_case(prefix)).map(|(_, rest)| rest)
}

impl<'a> LayerRole<'a> {
    pub fn parse(name: &'a str) -> Option<Self> {
        match name.to_lowercase().as_str() {
            "regions" => return Some(Self::Outline { input: true, output: true }),
            lowercase if lowercase.starts_with("regions") => {
                let (input, output) = (lowercase.ends_with("input"), lowercase.ends_with("output"));
                return (input || output).then_some(Self::Outline { input, output });
            }
            OPTIONS_LAYER => return Some(Self::Options),
            _ if name.starts_with("//") => return Some(Self::Comment),
            _ => {}
        }
        let (head, target) = name.split_once('_')?;
        let input = |prefix, negated| {
            strip_prefix_ignore_case(prefix, head).map(|index| Self::Input { negated, index, target })
        };
        let output = || strip_prefix_ignore_case("output", head).map(|index| Self::Output { index, target });
        input("inputnot", true).or_else(|| input("input", false)).or_else(output)
    }
}

pub fn is_rule_map(map: &Map) -> bool {
    let has_role = |predicate: fn(LayerRole) -> bool| {
        map.all_layers().filter_map(|layer| LayerRole::parse(&layer.name)).any(predicate)
    };
    has_role(|role| matches!(role, LayerRole::Input { .. }))
        && has_role(|role| matches!(role, LayerRole::Output { .. }))
}

/// In the order of the built-in tileset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
pub(super) enum SpecialTile {
    Negate,
    Ignore,
    NonEmpty,
    Empty,
    Other,
}

impl SpecialTile {
    pub fn from_cell(map: &Map, match_types: &MatchTypes, cell: Cell) -> Option<Self> {
        let tile = map.tile(cell)?.data()?;
        match tile.properties.value(MATCH_TYPE_PROPERTY).or_else(|| match_types.get(&tile.class))? {
            Value::String(match_type) => match_type.parse().ok(),
            _ => None,
        }
    }
}
