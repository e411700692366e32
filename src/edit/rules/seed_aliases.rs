//! A rule's seed is a hash of its tile ids. When those are renumbered, the rule map records the original seed.

use super::{RuleMap, rule::Rule, stable_hash::StableHash};
use crate::model::{Map, Properties, Value};

/// Contains `current=original` pairs of hexadecimal seeds.
pub(super) const SEED_ALIASES_PROPERTY: &str = "live-luck";

/// Returns the original seed of the rule that now hashes to `current_seed`.
pub(super) fn find_original_seed(properties: &Properties, current_seed: StableHash) -> Option<StableHash> {
    let Value::String(pairs) = properties.value(SEED_ALIASES_PROPERTY)? else { return None };
    let parse_seed = |digits| u64::from_str_radix(digits, 16).ok().map(StableHash);
    let mut pairs = pairs.split_whitespace().filter_map(|pair| pair.split_once('='));
    pairs.find(|(key, _)| parse_seed(key) == Some(current_seed)).and_then(|(_, original)| parse_seed(original))
}

/// `map` is the rule map `before` with its tiles renumbered. Records seed aliases so that its rules make the same
/// random choices.
pub fn preserve_rule_seeds(before: &Map, map: &mut Map) {
    let mut map_without_aliases = map.clone();
    map_without_aliases.properties.remove(SEED_ALIASES_PROPERTY);
    let [Ok(old), Ok(new)] = [before, &map_without_aliases].map(|map| RuleMap::compile(map, "".as_ref())) else {
        return;
    };
    let is_random = |rule: &Rule| rule.options.probability < 1.0 || rule.choices.len() > 1;
    let changed = old.rules.iter().zip(&new.rules).filter(|(old, new)| is_random(old) && old.identity != new.identity);
    let pairs: Vec<_> = changed.map(|(old, new)| format!("{:x}={:x}", new.identity.0, old.identity.0)).collect();
    if pairs.is_empty() {
        map.properties.remove(SEED_ALIASES_PROPERTY);
    } else {
        map.properties.set(SEED_ALIASES_PROPERTY, Value::String(pairs.join(" ")));
    }
}
