//! Animations stored as numbered tile properties, from before TMX had `<animation>`.

use rustc_hash::FxHashMap;

use super::{Frame, Millis, Tile, TileId};

const PROPERTY_PREFIXES: [&str; 2] = ["animation-frame", "animation-delay"];

pub fn is_legacy_animation_property(name: &str) -> bool {
    let is_number = |suffix: &str| suffix.parse::<u32>().is_ok();
    PROPERTY_PREFIXES.iter().any(|prefix| name.strip_prefix(prefix).is_some_and(is_number))
}

impl Tile {
    /// The frames of `animation-frame0`, `animation-delay0` and so on. A delay is in hundredths of a second.
    pub fn parse_legacy_animation(&self) -> Vec<Frame> {
        let numbers: FxHashMap<&str, u32> = self
            .properties
            .iter()
            .filter(|(name, _)| is_legacy_animation_property(name))
            .map(|(name, typed)| (name, typed.value.text("".as_ref()).trim().parse().unwrap_or(0)))
            .collect();
        let parse_frame = |index: usize| {
            let [tile, delay] = PROPERTY_PREFIXES.map(|prefix| numbers.get(format!("{prefix}{index}").as_str()));
            Some(Frame { tile: TileId(*tile?), duration: Millis(u64::from(delay?.saturating_mul(10))) })
        };
        (0..numbers.len()).map_while(parse_frame).collect()
    }

    /// Without this, an animation that was removed would return when the file is opened.
    pub(super) fn remove_legacy_animation(&mut self) {
        let retained = self.properties.iter().filter(|(name, _)| !is_legacy_animation_property(name));
        self.properties = retained.map(|(name, value)| (name.to_owned(), value.clone())).collect();
    }
}
