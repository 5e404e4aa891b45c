//! The one worker queue of bugsmith: items are worked on in parallel, and their results come in the
//! items' order, so that no output depends on the number of workers.
//!
//! It is ours and not a crate's because of three needs together. A worker keeps state of its own,
//! such as a Python process. Items may be made as the work goes, by an iterator that blocks. And
//! any number of results must fit in memory.
//! A [`Memo`] lets the workers share what only one of them need make.
//!
//! ```
//! let squares = bugsmith_workers::map(4, 1..=3, |n| Ok::<_, String>(n * n));
//! assert_eq!(squares, Ok(vec![1, 4, 9]));
//! ```

mod memo;

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread;

use parking_lot::Mutex;

pub use memo::Memo;

/// A hash of the source of this crate, for the keys of the verdict cache.
pub const SOURCE_HASH: &str = env!("SOURCE_HASH");

/// How many items each worker may run ahead of a slow one. It bounds the results that wait.
const LOOKAHEAD: usize = 2048;
/// Beyond so many workers, that bound grows no further.
const MAX_WORKERS_AHEAD: usize = 16;

/// Calls `work` on each item with so many `workers`, and returns the results in order.
///
/// After an error no item is started, and those under way are finished. The error that is returned
/// is that of the earliest item.
pub fn map<T, R: Send, E: Send>(
    workers: usize,
    items: impl IntoIterator<Item = T, IntoIter: Send>,
    work: impl Fn(T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let mut results = Vec::new();
    for_each(
        workers,
        items,
        || &work,
        |result| {
            results.push(result);
            Ok(())
        },
    )?;
    Ok(results)
}

/// Like [`map`], for workers that have state and for results that are too many to hold.
///
/// Each thread calls `new_worker` once, and then gives it one item after another. `sink` gets the
/// results in order, on the calling thread.
pub fn for_each<T, R: Send, E: Send, W: FnMut(T) -> Result<R, E>>(
    workers: usize,
    items: impl IntoIterator<Item = T, IntoIter: Send>,
    new_worker: impl Fn() -> W + Sync,
    mut sink: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    let queue = Queue::new(items.into_iter());
    let (slot_sender, slots) = sync_channel(LOOKAHEAD * workers.clamp(1, MAX_WORKERS_AHEAD));

    thread::scope(|scope| {
        let mut started = 0;
        for slot_sender in vec![slot_sender; workers] {
            let queue = &queue;
            let new_worker = &new_worker;
            let thread = thread::Builder::new()
                .spawn_scoped(scope, move || queue.serve(new_worker(), &slot_sender));
            // Where the system refuses a thread, the work is only slower.
            if thread.is_ok() {
                started += 1;
            }
        }
        if started == 0 {
            return queue.serve_alone(new_worker(), &mut sink);
        }

        // Leaving early drops the slots, which stops the workers.
        for slot in slots {
            // A slot stays empty only if its worker panicked, and the scope passes that on.
            let Ok(result) = slot.recv() else { break };
            sink(result?)?;
        }
        Ok(())
    })
}

/// Where the result of one item will arrive.
type Slot<R> = Receiver<R>;

/// The items that no worker has taken yet, or `None` once no more may be taken.
struct Queue<I>(Mutex<Option<I>>);

impl<I: Iterator> Queue<I> {
    fn new(items: I) -> Self {
        Self(Mutex::new(Some(items)))
    }

    /// Works on items until there are none, or one has failed, or the results are not wanted.
    fn serve<R, E>(
        &self,
        mut worker: impl FnMut(I::Item) -> Result<R, E>,
        slots: &SyncSender<Slot<Result<R, E>>>,
    ) {
        while let Some((item, result_sender)) = self.take(slots) {
            let result = worker(item);
            let has_failed = result.is_err();
            // The error is sent before the queue is locked, since another worker may hold that
            // lock until the sink makes room for its slot.
            let _ = result_sender.send(result);
            if has_failed {
                *self.0.lock() = None;
            }
        }
    }

    /// Takes the next item, and adds a slot for its result. Both happen under one lock, which is
    /// what keeps the slots in the items' order.
    fn take<R>(&self, slots: &SyncSender<Slot<R>>) -> Option<(I::Item, SyncSender<R>)> {
        let mut items = self.0.lock();
        let Some(item) = items.as_mut()?.next() else {
            *items = None;
            return None;
        };
        let (result_sender, slot) = sync_channel(1);
        slots.send(slot).ok()?;
        Some((item, result_sender))
    }

    /// Does all the work on the calling thread.
    fn serve_alone<R, E>(
        &self,
        mut worker: impl FnMut(I::Item) -> Result<R, E>,
        sink: &mut impl FnMut(R) -> Result<(), E>,
    ) -> Result<(), E> {
        if let Some(items) = self.0.lock().take() {
            for item in items {
                sink(worker(item)?)?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests;
