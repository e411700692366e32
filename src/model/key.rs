//! Process-unique keys, because the ids in real files may be duplicated or absent.

use std::sync::atomic::{AtomicU64, Ordering};

static NEXT_KEY: AtomicU64 = AtomicU64::new(1);

macro_rules! keys {
    ($($name:ident),*) => {$(
        /// Unique in this process and never stored. `default()` makes a new one.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u64);

        impl Default for $name {
            fn default() -> Self {
                Self(NEXT_KEY.fetch_add(1, Ordering::Relaxed))
            }
        }

        impl From<$name> for AnyKey {
            fn from(key: $name) -> Self {
                Self(key.0)
            }
        }
    )*};
}

keys!(LayerKey, ObjectKey, TilesetKey);

/// A key of any kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AnyKey(u64);
