//! Suggests the intended name for a misspelled one, by edit distance.

/// Edit distance is quadratic in the length, so longer names, in bytes, get no suggestion.
const MAX_NAME_LENGTH: usize = 200;

/// The item whose name is close to `query`, if one is closer than all the others.
pub fn find_closest_name<T, S: AsRef<str>>(query: &str, items: impl IntoIterator<Item = (S, T)>) -> Option<T> {
    if query.len() > MAX_NAME_LENGTH {
        return None;
    }
    let normalize = |name: &str| name.trim().to_lowercase();
    let (query_length, query) = (query.len(), normalize(query));
    let max_distance = (query.chars().count() / 3).min(2);
    let similar_length = items.into_iter().filter(|(name, _)| name.as_ref().len().abs_diff(query_length) <= 2);
    let scored = similar_length.map(|(name, item)| (strsim::levenshtein(&query, &normalize(name.as_ref())), item));
    let mut scored: Vec<(usize, T)> = scored.filter(|(distance, _)| *distance <= max_distance).collect();
    scored.sort_by_key(|(distance, _)| *distance);
    let is_tied = matches!(&scored[..], [(first, _), (second, _), ..] if first == second);
    scored.into_iter().next().filter(|_| !is_tied).map(|(_, item)| item)
}
