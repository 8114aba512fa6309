//! A bounded cache that threads share.

use std::hash::Hash;
use std::num::NonZeroUsize;
use std::sync::Mutex;

use lru::LruCache;

use crate::lab::lock;

/// Holds the `N` entries that were used last.
pub(crate) struct Cache<K, V, const N: usize>(Mutex<LruCache<K, V>>);

impl<K: Hash + Eq, V, const N: usize> Default for Cache<K, V, N> {
    fn default() -> Self {
        // `LruCache::new` would allocate all its room at once, in every command.
        let mut cache = LruCache::unbounded();
        cache.resize(const { NonZeroUsize::new(N).unwrap() });
        Self(Mutex::new(cache))
    }
}

impl<K: Hash + Eq, V: Clone, const N: usize> Cache<K, V, N> {
    pub fn get(&self, key: &K) -> Option<V> {
        lock(&self.0).get(key).cloned()
    }

    pub fn put(&self, key: K, value: V) {
        lock(&self.0).put(key, value);
    }

    /// No lock is held during `make`, so two threads may both make a value.
    pub fn get_or_make<E>(&self, key: K, make: impl FnOnce() -> Result<V, E>) -> Result<V, E> {
        match self.get(&key) {
            Some(value) => Ok(value),
            None => make().inspect(|value| self.put(key, value.clone())),
        }
    }

    pub fn remove(&self, key: &K) {
        lock(&self.0).pop(key);
    }

    pub fn clear(&self) {
        lock(&self.0).clear();
    }
}
