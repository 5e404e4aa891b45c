//! Work that is done once, and whose result all workers share.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use once_cell::sync::OnceCell;
use parking_lot::Mutex;

/// Results by their keys. The first worker that needs one makes it, and any others wait for it.
pub struct Memo<K, V> {
    known: Mutex<Known<K, V>>,
    max_bytes: usize,
    bytes_of: fn(&V) -> usize,
}

struct Known<K, V> {
    cells: HashMap<K, Arc<OnceCell<V>>>,
    bytes: usize,
}

impl<K, V> Default for Memo<K, V> {
    /// One that forgets nothing.
    fn default() -> Self {
        Self::with_budget(usize::MAX, |_| 0)
    }
}

impl<K, V> Memo<K, V> {
    /// One that forgets all its results once they take more than `max_bytes`.
    pub fn with_budget(max_bytes: usize, bytes_of: fn(&V) -> usize) -> Self {
        let known = Mutex::new(Known {
            cells: HashMap::new(),
            bytes: 0,
        });
        Self {
            known,
            max_bytes,
            bytes_of,
        }
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    /// The result for `key`. An error of `make` is not kept, so the next worker tries again.
    pub fn get_or_make<E>(&self, key: K, make: impl FnOnce() -> Result<V, E>) -> Result<V, E> {
        let cell = self.cell(key);
        let result = cell.get_or_try_init(|| {
            let result = make()?;
            self.known.lock().bytes += (self.bytes_of)(&result);
            Ok(result)
        })?;
        Ok(result.clone())
    }

    fn cell(&self, key: K) -> Arc<OnceCell<V>> {
        let mut known = self.known.lock();
        if known.bytes > self.max_bytes && !known.cells.contains_key(&key) {
            known.cells.clear();
            known.bytes = 0;
        }
        Arc::clone(known.cells.entry(key).or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn workers_share_the_first_result_but_no_error() {
        let memo = Memo::default();
        assert_eq!(memo.get_or_make("key", || Err(())), Err(()));

        let results = crate::map(8, 0..64, |n| memo.get_or_make("key", || Ok::<_, ()>(n))).unwrap();
        assert_eq!(results, [results[0]; 64]);
    }

    #[test]
    fn a_new_key_past_the_budget_forgets_the_others() {
        let memo = Memo::with_budget(10, |&bytes| bytes);
        let ask = |key, bytes| memo.get_or_make(key, || Ok::<_, ()>(bytes)).unwrap();
        assert_eq!([ask("a", 11), ask("a", 1)], [11, 11]);
        assert_eq!([ask("b", 2), ask("a", 3)], [2, 3]);
    }
}
