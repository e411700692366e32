//! The objects of one layer.

use std::{
    ops::Deref,
    sync::{Arc, OnceLock},
};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Object, ObjectKey};

/// One hash lookup plus sorting its result costs about as much as scanning this many keys.
const SCANS_PER_LOOKUP: usize = 8;

/// From the bottom up. Copy-on-write: a clone shares the list until either is modified.
#[derive(Clone, Default)]
pub struct ObjectList {
    objects: Arc<Vec<Arc<Object>>>,
    key_index: Arc<KeyIndex>,
}

/// Built lazily, so that a lookup does not dereference every object.
#[derive(Default)]
struct KeyIndex {
    /// In the order of the objects.
    keys: OnceLock<Vec<ObjectKey>>,
    indices: OnceLock<FxHashMap<ObjectKey, usize>>,
}

impl ObjectList {
    pub fn keys(&self) -> &[ObjectKey] {
        self.key_index.keys.get_or_init(|| self.objects.iter().map(|object| object.key).collect())
    }

    pub fn index_of(&self, key: ObjectKey) -> Option<usize> {
        self.keys().iter().position(|candidate| *candidate == key)
    }

    /// In ascending order.
    pub fn indices_of<'a>(&'a self, keys: &'a FxHashSet<ObjectKey>) -> impl Iterator<Item = usize> {
        let (mut looked_up, mut to_scan) = (Vec::new(), &[][..]);
        if keys.len() * SCANS_PER_LOOKUP >= self.len() {
            to_scan = self.keys();
        } else if !keys.is_empty() {
            let indices = self.key_index.indices.get_or_init(|| self.keys().iter().copied().zip(0..).collect());
            looked_up.extend(keys.iter().filter_map(|key| indices.get(key)));
            looked_up.sort_unstable();
        }
        let scanned = to_scan.iter().enumerate().filter(|(_, key)| keys.contains(key)).map(|(index, _)| index);
        looked_up.into_iter().chain(scanned)
    }

    /// Compares pointers: true for unmodified clones.
    pub fn is_shared_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.objects, &other.objects)
    }

    /// For adding, removing and reordering.
    pub fn to_mut(&mut self) -> &mut Vec<Arc<Object>> {
        self.key_index = Arc::default();
        Arc::make_mut(&mut self.objects)
    }

    pub fn edit_at(&mut self, indices: &[usize], mut edit: impl FnMut(&mut Object)) {
        let objects = Arc::make_mut(&mut self.objects);
        for index in indices {
            let object = Arc::make_mut(&mut objects[*index]);
            let key = object.key;
            edit(object);
            if object.key != key {
                self.key_index = Arc::default();
            }
        }
    }
}

impl Deref for ObjectList {
    type Target = [Arc<Object>];

    fn deref(&self) -> &Self::Target {
        &self.objects
    }
}

impl From<Vec<Arc<Object>>> for ObjectList {
    fn from(objects: Vec<Arc<Object>>) -> Self {
        Self { objects: Arc::new(objects), key_index: Arc::default() }
    }
}

impl FromIterator<Arc<Object>> for ObjectList {
    fn from_iter<I: IntoIterator<Item = Arc<Object>>>(objects: I) -> Self {
        Vec::from_iter(objects).into()
    }
}

impl PartialEq for ObjectList {
    fn eq(&self, other: &Self) -> bool {
        let is_same = |(left, right): (&Arc<Object>, &Arc<Object>)| Arc::ptr_eq(left, right) || left == right;
        self.is_shared_with(other) || (self.len() == other.len() && self.iter().zip(other.iter()).all(is_same))
    }
}

impl std::fmt::Debug for ObjectList {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.objects.fmt(f)
    }
}
