//! The names and values that a project already uses, for completion.

use rustc_hash::FxHashMap;

use crate::{
    model::{TypedValue, Value},
    project::{Project, list_property_owners},
};

/// Longer strings, in bytes, are not offered as completions.
const MAX_VALUE_LENGTH: usize = 60;

type Counts = FxHashMap<String, usize>;

#[derive(Default)]
pub struct CompletionIndex {
    classes: Counts,
    /// By class.
    names: FxHashMap<String, Counts>,
    /// By property name.
    values: FxHashMap<String, Counts>,
    examples: FxHashMap<String, TypedValue>,
}

/// Does not allocate if `word` is already a key.
fn get_or_insert_default<'a, T: Default>(table: &'a mut FxHashMap<String, T>, word: &str) -> Option<&'a mut T> {
    if !table.contains_key(word) {
        table.insert(word.to_owned(), T::default());
    }
    table.get_mut(word)
}

fn increment_count(counts: Option<&mut Counts>, word: &str) {
    if let Some(count) = counts.filter(|_| !word.is_empty()).and_then(|counts| get_or_insert_default(counts, word)) {
        *count += 1;
    }
}

fn sort_by_frequency(counts: Option<&Counts>) -> Vec<&str> {
    let mut words: Vec<_> = counts.into_iter().flatten().collect();
    words.sort_by_key(|(word, count)| (std::cmp::Reverse(**count), *word));
    words.into_iter().map(|(word, _)| word.as_str()).collect()
}

impl CompletionIndex {
    pub fn new(project: &Project) -> Self {
        let mut index = Self::default();
        project.config.types.classes.iter().for_each(|class| increment_count(Some(&mut index.classes), &class.name));
        for owner in project.summaries().flat_map(|(_, summary)| list_property_owners(&summary.content)) {
            increment_count(Some(&mut index.classes), owner.class);
            for (name, typed) in owner.properties.iter() {
                increment_count(get_or_insert_default(&mut index.names, owner.class), name);
                if !index.examples.contains_key(name) {
                    index.examples.insert(name.to_owned(), typed.clone());
                }
                match &typed.value {
                    Value::String(text) if text.len() <= MAX_VALUE_LENGTH && !text.contains('\n') => {
                        increment_count(get_or_insert_default(&mut index.values, name), text)
                    }
                    _ => {}
                }
            }
        }
        index
    }

    pub fn classes(&self) -> Vec<&str> {
        sort_by_frequency(Some(&self.classes))
    }

    /// All property names, those used with `class` first.
    pub fn property_names(&self, class: &str) -> Vec<&str> {
        let class_counts = self.names.get(class);
        let others = self
            .examples
            .keys()
            .filter(|name| class_counts.is_none_or(|class_counts| !class_counts.contains_key(*name)));
        let mut others: Vec<&str> = others.map(String::as_str).collect();
        others.sort_unstable();
        [sort_by_frequency(class_counts), others].concat()
    }

    pub fn values(&self, property: &str) -> Vec<&str> {
        sort_by_frequency(self.values.get(property))
    }

    /// A value that a property of this name has somewhere in the project, which gives its type.
    pub fn example_value(&self, property: &str) -> Option<&TypedValue> {
        self.examples.get(property)
    }
}
