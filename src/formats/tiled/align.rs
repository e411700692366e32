//! Three-way alignment of child lists: computes a patch operation for each source child from the children as loaded
//! (`before`) and as edited (`after`). Used for XML elements, JSON members and JSON items.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::model::AnyKey;

/// Identifies a child across the `source`, `before` and `after` lists.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Identity<'a> {
    Key(AnyKey),
    Named(std::borrow::Cow<'a, str>),
    Numbered(i64),
    /// The nth child with this name.
    Nth(&'a str, usize),
}

/// Numbered children are written in ascending order, unless the source or the model has a different order.
pub trait ChildId: Eq + Hash {
    fn number(&self) -> Option<i64> {
        None
    }
}

impl ChildId for String {}

impl ChildId for Identity<'_> {
    fn number(&self) -> Option<i64> {
        if let Self::Numbered(number) = self { Some(*number) } else { None }
    }
}

/// The fields are indices into the corresponding lists of `ChildLists`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PatchOperation {
    /// The model does not represent this child, so its text is copied.
    Copy {
        source: usize,
    },
    /// `before` is `None` when the source child has no content, such as an empty `<properties/>`.
    Patch {
        source: usize,
        before: Option<usize>,
        after: usize,
    },
    /// `is_deleted` is false when the child is moved, and inserted at another index.
    Remove {
        source: usize,
        before: Option<usize>,
        is_deleted: bool,
    },
    Insert {
        after: usize,
    },
}

pub struct ChildLists<'a, Id> {
    /// `None` for children that the model does not read.
    pub source: &'a [Option<Id>],
    pub before: &'a [Id],
    pub after: &'a [Id],
}

impl<Id: ChildId> ChildLists<'_, Id> {
    /// Returns the operations in output order. A new child is inserted next to a child with the same `group_of` value
    /// where possible, since the source may list the groups in any order.
    pub fn align<Family: Eq + Hash>(
        &self,
        differs: impl Fn(usize, usize) -> bool,
        group_of: impl Fn(usize) -> Family,
    ) -> Vec<PatchOperation> {
        // Fast path for the common case, which matters with thousands of objects.
        if self.before == self.after && self.source.iter().map(Option::as_ref).eq(self.before.iter().map(Some)) {
            return (0..self.source.len())
                .map(|index| PatchOperation::Patch { source: index, before: Some(index), after: index })
                .collect();
        }
        let before_indices: FxHashMap<&Id, usize> = self.before.iter().zip(0..).collect();
        let after_indices: FxHashMap<&Id, usize> = self.after.iter().zip(0..).collect();
        // Of duplicate children, the last takes effect.
        let mut source_indices: FxHashMap<&Id, (usize, bool)> = FxHashMap::default();
        for (index, id) in self.source.iter().enumerate().filter_map(|(index, id)| Some((index, id.as_ref()?))) {
            source_indices.entry(id).and_modify(|entry| *entry = (index, true)).or_insert((index, false));
        }

        let find_before_index = |after: usize| before_indices.get(&self.after[after]).copied();
        let is_changed = |after: usize| find_before_index(after).is_none_or(|before| differs(before, after));
        // A duplicated child that changes is removed and reinserted, or its other copies would still take effect.
        let mut source_matches: Vec<Option<usize>> = (0..self.after.len())
            .map(|after| {
                source_indices.get(&self.after[after]).filter(|(_, is_repeated)| !(*is_repeated && is_changed(after)))
            })
            .map(|entry| entry.map(|(source, _)| *source))
            .collect();
        let matched = (0..source_matches.len()).filter(|after| source_matches[*after].is_some());
        let matched: Vec<(usize, usize)> =
            matched.filter_map(|after| Some((after, find_before_index(after)?))).collect();
        for after in find_out_of_order(&matched) {
            source_matches[after] = None;
        }

        // Gap n precedes source child n.
        let mut gaps: Vec<Option<usize>> = vec![None; source_matches.len()];
        self.fill_numbered_gaps(&mut gaps);
        let backwards = || (0..source_matches.len()).rev();
        fill_gaps(&mut gaps, &source_matches, 0..source_matches.len(), 1, &group_of);
        fill_gaps(&mut gaps, &source_matches, backwards(), 0, &group_of);
        fill_gaps(&mut gaps, &source_matches, 0..source_matches.len(), 1, |_| ());
        fill_gaps(&mut gaps, &source_matches, backwards(), 0, |_| ());
        let needs_insert = |after: &usize| {
            source_matches[*after].is_none() && (source_indices.contains_key(&self.after[*after]) || is_changed(*after))
        };
        let mut inserts: Vec<(usize, usize)> = (0..source_matches.len())
            .filter(needs_insert)
            .map(|after| (gaps[after].unwrap_or(self.source.len()), after))
            .collect();
        inserts.sort_unstable();

        let mut inserts = inserts.into_iter().peekable();
        let mut operations = Vec::with_capacity(self.source.len());
        for (source, id) in self.source.iter().enumerate() {
            while let Some((_, after)) = inserts.next_if(|(gap, _)| *gap == source) {
                operations.push(PatchOperation::Insert { after });
            }
            let (before, after) = id
                .as_ref()
                .map_or((None, None), |id| (before_indices.get(id).copied(), after_indices.get(id).copied()));
            operations.push(match after {
                Some(after) if source_matches[after] == Some(source) => PatchOperation::Patch { source, before, after },
                Some(after) if source_matches[after].is_none() => {
                    PatchOperation::Remove { source, before, is_deleted: false }
                }
                None if before.is_some() => PatchOperation::Remove { source, before, is_deleted: true },
                _ => PatchOperation::Copy { source },
            });
        }
        operations.extend(inserts.map(|(_, after)| PatchOperation::Insert { after }));
        operations
    }

    /// Preserves ascending order, also relative to source children that are not in the model: the order of a tileset's
    /// tile entries is its palette order.
    fn fill_numbered_gaps(&self, gaps: &mut [Option<usize>]) {
        let source_numbers: Vec<(i64, usize)> =
            self.source.iter().enumerate().filter_map(|(index, id)| Some((id.as_ref()?.number()?, index))).collect();
        if source_numbers.is_empty()
            || !source_numbers.is_sorted()
            || !self.after.iter().filter_map(Id::number).is_sorted()
        {
            return;
        }
        for (gap, id) in gaps.iter_mut().zip(self.after) {
            *gap = id.number().map(|number| match source_numbers.partition_point(|(other, _)| *other < number) {
                0 => source_numbers[0].1,
                lower_count => source_numbers[lower_count - 1].1 + 1,
            });
        }
    }
}

/// Assigns each unmatched child the gap next to the last matched child of its group, iterating in `order`.
fn fill_gaps<Family: Eq + Hash>(
    gaps: &mut [Option<usize>],
    source_matches: &[Option<usize>],
    order: impl Iterator<Item = usize>,
    gap_offset: usize,
    group_of: impl Fn(usize) -> Family,
) {
    let mut last_gaps = FxHashMap::default();
    for index in order {
        match source_matches[index] {
            Some(source) => drop(last_gaps.insert(group_of(index), source + gap_offset)),
            None => gaps[index] = gaps[index].or(last_gaps.get(&group_of(index)).copied()),
        }
    }
}

/// Returns the items outside a longest increasing subsequence of ranks, which is the smallest set that must move.
fn find_out_of_order(items_and_ranks: &[(usize, usize)]) -> Vec<usize> {
    let rank = |index: usize| items_and_ranks[index].1;
    let mut subsequence_ends: Vec<usize> = Vec::new();
    let mut predecessors = Vec::with_capacity(items_and_ranks.len());
    for index in 0..items_and_ranks.len() {
        let length = subsequence_ends.partition_point(|end| rank(*end) < rank(index));
        predecessors.push(length.checked_sub(1).map(|shorter| subsequence_ends[shorter]));
        match subsequence_ends.get_mut(length) {
            Some(end) => *end = index,
            None => subsequence_ends.push(index),
        }
    }
    let mut is_in_order = vec![false; items_and_ranks.len()];
    std::iter::successors(subsequence_ends.last().copied(), |index| predecessors[*index])
        .for_each(|index| is_in_order[index] = true);
    items_and_ranks
        .iter()
        .zip(is_in_order)
        .filter(|(_, is_in_order)| !is_in_order)
        .map(|((item, _), _)| *item)
        .collect()
}
