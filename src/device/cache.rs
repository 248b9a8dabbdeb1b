//! Keeps uniforms and bind groups from one search to the next. Making them is most of what it costs
//! to record a search, and a search in a loop asks for the same ones every time.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Mutex, MutexGuard};

use crate::parallel;

/// The part of a buffer that is bound: the buffer, an offset and a length.
pub type BindingKey = (wgpu::Buffer, u64, u64);

/// An entry is dropped once this many searches in a row have not used it. A cached bind group keeps
/// its buffers alive, and some of those belong to the caller.
const SEARCHES_KEPT: u64 = 8;

#[derive(Default)]
pub struct Cache {
    pub uniforms: Recent<Vec<u8>, wgpu::Buffer>,
    pub bind_groups: Recent<(wgpu::ComputePipeline, Vec<BindingKey>), wgpu::BindGroup>,
}

impl Cache {
    pub fn begin_search(&self) {
        self.uniforms.age();
        self.bind_groups.age();
    }

    pub fn clear(&self) {
        self.uniforms.lock().clear();
        self.bind_groups.lock().clear();
    }
}

/// A map that forgets the entries that no recent search has asked for.
pub struct Recent<K, V>(Mutex<HashMap<K, Entry<V>>>);

struct Entry<V> {
    value: V,
    idle_searches: u64,
}

impl<K, V> Default for Recent<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Recent<K, V> {
    pub fn get(&self, key: K, create: impl FnOnce() -> V) -> V {
        let mut entries = self.lock();
        let entry = entries.entry(key).or_insert_with(|| Entry {
            value: create(),
            idle_searches: 0,
        });
        entry.idle_searches = 0;
        entry.value.clone()
    }

    fn age(&self) {
        self.lock().retain(|_, entry| {
            entry.idle_searches += 1;
            entry.idle_searches <= SEARCHES_KEPT
        });
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<K, Entry<V>>> {
        parallel::lock(&self.0)
    }
}
