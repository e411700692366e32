//! The options that a rule map's properties set. Their names are case-insensitive.

use crate::model::{CellDelta, CellPos, Properties, Value, limits};

const MAX_RADIUS: f64 = 1024.0;
pub(super) const RULE_OPTION_NAMES: [&str; 8] =
    ["ModX", "ModY", "OffsetX", "OffsetY", "Probability", "Disabled", "IgnoreLock", "NoOverlappingOutput"];
pub(super) const MAP_OPTION_NAMES: [&str; 7] = [
    "MatchInOrder",
    "DeleteTiles",
    "AutomappingRadius",
    "MatchOutsideMap",
    "OverflowBorder",
    "WrapBorder",
    "NoOverlappingRules",
];

/// How cells outside the map are read when a pattern crosses the map's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::VariantArray)]
pub enum Border {
    /// The pattern must lie entirely inside the map.
    #[default]
    Inside,
    Empty,
    RepeatEdge,
    Wrap,
}

impl Border {
    /// The name of the property that selects it.
    pub(super) fn option_name(self) -> Option<&'static str> {
        match self {
            Self::Inside => None,
            Self::Empty => Some("MatchOutsideMap"),
            Self::RepeatEdge => Some("OverflowBorder"),
            Self::Wrap => Some("WrapBorder"),
        }
    }
}

fn find_option<'a>(properties: &'a Properties, name: &str) -> Option<&'a Value> {
    properties.iter().find(|(property_name, _)| property_name.eq_ignore_ascii_case(name)).map(|(_, typed)| &typed.value)
}

/// The names in `properties` that are in none of the lists of `known_names`.
pub(super) fn unknown_names<'a>(
    properties: &'a Properties,
    known_names: &'a [&[&str]],
) -> impl Iterator<Item = &'a str> {
    let is_known =
        |name: &str| known_names.iter().copied().flatten().any(|known_name| known_name.eq_ignore_ascii_case(name));
    properties.iter().map(|(name, _)| name).filter(move |name| !is_known(name))
}

/// Old rule maps have only strings, such as `yes` and `1`.
pub(super) fn read_flag(properties: &Properties, name: &str) -> Option<bool> {
    let text = find_option(properties, name)?.text("".as_ref());
    Some(!["", "0", "false"].iter().any(|off| text.trim().eq_ignore_ascii_case(off)))
}

pub(super) fn read_number(properties: &Properties, name: &str, warnings: &mut Vec<String>) -> Option<f64> {
    let text = find_option(properties, name)?.text("".as_ref());
    let number = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    warnings.extend(number.is_none().then(|| format!("the option {name} is ignored, since {text:?} is not a number")));
    number
}

#[derive(Clone, Copy, Debug)]
pub(super) struct MapOptions {
    pub in_order: bool,
    pub delete_tiles: bool,
    /// The default of its rules.
    pub ignore_lock: bool,
    pub radius: i32,
    pub border: Border,
}

impl MapOptions {
    pub fn read(properties: &Properties, has_input_outlines: bool, warnings: &mut Vec<String>) -> Self {
        let is_requested =
            |border: &Border| border.option_name().and_then(|name| read_flag(properties, name)) == Some(true);
        Self {
            in_order: read_flag(properties, "MatchInOrder").unwrap_or(has_input_outlines),
            delete_tiles: read_flag(properties, "DeleteTiles").unwrap_or(false),
            ignore_lock: read_flag(properties, "IgnoreLock").unwrap_or(false),
            radius: read_number(properties, "AutomappingRadius", warnings).unwrap_or(0.0).clamp(0.0, MAX_RADIUS) as i32,
            border: [Border::Wrap, Border::RepeatEdge, Border::Empty]
                .into_iter()
                .find(is_requested)
                .unwrap_or_default(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RuleOptions {
    /// `ModX` and `ModY`: the interval, in cells, at which the rule is tested. At least 1.
    pub step: CellDelta,
    pub offset: CellDelta,
    pub probability: f64,
    pub disabled: bool,
    pub ignore_lock: bool,
    pub no_overlap: bool,
}

impl Default for RuleOptions {
    fn default() -> Self {
        Self {
            step: CellDelta::one(),
            offset: CellDelta::zero(),
            probability: 1.0,
            disabled: false,
            ignore_lock: false,
            no_overlap: false,
        }
    }
}

impl RuleOptions {
    pub(super) fn overridden_by(self, properties: &Properties, warnings: &mut Vec<String>) -> Self {
        let mut read_cell_count = |name, min: i32, default: i32| {
            read_number(properties, name, warnings)
                .map_or(default, |count| (count as i32).clamp(min, limits::MAX_MAP_SIDE))
        };
        Self {
            step: CellDelta::new(read_cell_count("ModX", 1, self.step.x), read_cell_count("ModY", 1, self.step.y)),
            offset: CellDelta::new(
                read_cell_count("OffsetX", -limits::MAX_MAP_SIDE, self.offset.x),
                read_cell_count("OffsetY", -limits::MAX_MAP_SIDE, self.offset.y),
            ),
            probability: read_number(properties, "Probability", warnings).unwrap_or(self.probability),
            disabled: read_flag(properties, "Disabled").unwrap_or(self.disabled),
            ignore_lock: read_flag(properties, "IgnoreLock").unwrap_or(self.ignore_lock),
            no_overlap: read_flag(properties, "NoOverlappingOutput").unwrap_or(self.no_overlap),
        }
    }

    /// Includes only the options that differ from the defaults.
    pub(super) fn to_properties(self) -> Properties {
        let to_entries = |options: Self| {
            [
                ("ModX", Value::Int(options.step.x.into())),
                ("ModY", Value::Int(options.step.y.into())),
                ("OffsetX", Value::Int(options.offset.x.into())),
                ("OffsetY", Value::Int(options.offset.y.into())),
                ("Probability", Value::Float(options.probability)),
                ("Disabled", Value::Bool(options.disabled)),
                ("IgnoreLock", Value::Bool(options.ignore_lock)),
                ("NoOverlappingOutput", Value::Bool(options.no_overlap)),
            ]
        };
        let mut properties = Properties::default();
        let changed =
            to_entries(self).into_iter().zip(to_entries(Self::default())).filter(|(entry, default)| entry != default);
        changed.for_each(|((name, value), _)| properties.set(name, value));
        properties
    }

    /// Whether `position` is a whole number of steps from `start`.
    pub(super) fn is_on_step(&self, start: CellPos, position: CellPos) -> bool {
        self.step == CellDelta::one()
            || ((position.x - start.x) % self.step.x == 0 && (position.y - start.y) % self.step.y == 0)
    }
}
