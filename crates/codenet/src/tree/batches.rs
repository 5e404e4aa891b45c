//! Passes entries between threads in batches, since millions of tiny files are too many to pass
//! one at a time.

use std::io;
use std::sync::mpsc::{self, Receiver, SyncSender};

use super::entry::Entry;

/// A batch is sent once its names and contents have more bytes than this.
const BATCH_BYTES: usize = 1 << 20;

/// The sender waits when this many batches do, which bounds the memory of reading ahead.
const MAX_WAITING_BATCHES: usize = 4;

pub(super) fn channel() -> (BatchSender, Receiver<Vec<Entry>>) {
    let (sender, receiver) = mpsc::sync_channel(MAX_WAITING_BATCHES);
    let sender = BatchSender {
        sender,
        batch: Vec::new(),
        batch_bytes: 0,
    };
    (sender, receiver)
}

pub(super) struct BatchSender {
    sender: SyncSender<Vec<Entry>>,
    batch: Vec<Entry>,
    batch_bytes: usize,
}

impl BatchSender {
    /// Adds an entry to the batch, and sends the batch if it is full. Fails if the receiver has
    /// stopped.
    pub(super) fn send(&mut self, entry: Entry) -> io::Result<()> {
        self.batch_bytes += entry.name.len();
        if let Ok(bytes) = &entry.content {
            self.batch_bytes += bytes.len();
        }
        self.batch.push(entry);

        if self.batch_bytes > BATCH_BYTES {
            let full = std::mem::take(&mut self.batch);
            self.batch_bytes = 0;
            self.sender
                .send(full)
                .map_err(|_| io::ErrorKind::Interrupted)?;
        }
        Ok(())
    }

    /// Sends the last batch.
    pub(super) fn finish(self) {
        // A receiver that has stopped has an error of its own to report.
        let _ = self.sender.send(self.batch);
    }
}
