//! Keeps one run's files from the next, in a scratch folder that is not empty to begin with.

use std::collections::HashMap;
use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use bugsmith_files::Scratch;
use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use rustix::fs::{CWD, OFlags};
use walkdir::WalkDir;

use crate::entry::Entry;
use crate::{Error, Exit, room};

const EVENT_BUFFER_BYTES: usize = 1 << 14;
const OWNER_ONLY: u32 = 0o700;

/// What a scratch folder holds before any run.
pub struct Inventory {
    folder: PathBuf,
    stamps: HashMap<PathBuf, Stamp>,
    /// It spares a look at each file after a run that has touched none. There is none where the
    /// user's limit on such watches is reached.
    events: Option<OwnedFd>,
    /// What a run has added is moved here first, out of its reach.
    bin: Scratch,
}

/// It differs once a file has been changed or replaced.
#[derive(Default, PartialEq, Eq)]
struct Stamp {
    inode: u64,
    mode: u32,
    /// A folder has none of these, since they change with what is in it.
    bytes: u64,
    modified: (i64, i64),
    changed: (i64, i64),
}

impl Stamp {
    fn of(file: &Metadata) -> Self {
        let mut stamp = Self {
            inode: file.ino(),
            mode: file.mode(),
            ..Self::default()
        };
        if !file.is_dir() {
            stamp.bytes = file.len();
            stamp.modified = (file.mtime(), file.mtime_nsec());
            stamp.changed = (file.ctime(), file.ctime_nsec());
        }
        stamp
    }
}

impl Inventory {
    pub fn take(scratch: &Scratch) -> io::Result<Self> {
        let changes = WatchFlags::ATTRIB
            | WatchFlags::CLOSE_WRITE
            | WatchFlags::CREATE
            | WatchFlags::DELETE
            | WatchFlags::MODIFY
            | WatchFlags::MOVE;
        let flags = changes | WatchFlags::DONT_FOLLOW | WatchFlags::EXCL_UNLINK;
        let mut events = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok();
        let mut stamps = HashMap::new();
        for entry in WalkDir::new(scratch.path()).into_iter().flatten() {
            if entry.file_type().is_dir() {
                events = events.filter(|it| inotify::add_watch(it, entry.path(), flags).is_ok());
            }
            stamps.insert(
                entry.path().to_owned(),
                Stamp::of(&entry.path().symlink_metadata()?),
            );
        }
        Ok(Self {
            folder: scratch.path().to_owned(),
            stamps,
            events,
            bin: Scratch::new()?,
        })
    }

    /// Gives one of the files other content, which is then what the runs are to find.
    pub fn overwrite(&mut self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let entry = Entry::find(&self.folder, path)?;
        let mut file = File::from(entry.open(OFlags::WRONLY | OFlags::NONBLOCK)?);
        // ext4 sends a file that was emptied and filled again to the disk at once.
        file.write_all(bytes)?;
        file.set_len(bytes.len() as u64)?;
        self.stamps
            .insert(path.to_owned(), Stamp::of(&file.metadata()?));
        drop(file);
        self.may_have_changed();
        Ok(())
    }

    /// Removes what a run has added. Returns whether the folder is then as it was, which it is not
    /// if the run has changed or removed anything.
    ///
    /// It fails if the run lacked room through no fault of its own.
    pub fn restore(&mut self, exit: &mut Exit) -> Result<bool, Error> {
        let was_used = self.may_have_changed();
        if !was_used && !room::may_have_lacked(&self.folder, exit) {
            return Ok(true);
        }
        let kept_bytes = self.stamps.values().map(|stamp| stamp.bytes).sum();
        room::check(&self.folder, kept_bytes, exit)?;

        let is_restored = self.remove_additions().unwrap_or(false);
        self.may_have_changed();
        Ok(is_restored)
    }

    /// Whether anything may have changed since this was last asked.
    fn may_have_changed(&self) -> bool {
        let Some(events) = &self.events else {
            return true;
        };
        let mut has_event = false;
        while rustix::io::read(events, &mut [0; EVENT_BUFFER_BYTES]).is_ok() {
            has_event = true;
        }
        has_event
    }

    /// Returns whether all else is unchanged.
    fn remove_additions(&self) -> io::Result<bool> {
        let mut unchanged = 0;
        // Sorting reads each folder whole, before any of its entries is moved.
        let mut entries = WalkDir::new(&self.folder).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            let entry = entry?;
            match self.stamps.get(entry.path()) {
                Some(stamp) if *stamp == Stamp::of(&entry.path().symlink_metadata()?) => {
                    unchanged += 1
                }
                Some(_) => return Ok(false),
                None => {
                    let added = Entry::find(&self.folder, entry.path())?;
                    if entry.file_type().is_dir() {
                        entries.skip_current_dir();
                        added.set_mode(OWNER_ONLY)?;
                    }
                    let place = self.bin.path().join("added");
                    rustix::fs::renameat(added.folder, added.name, CWD, place)?;
                    self.bin.empty()?;
                }
            }
        }
        Ok(unchanged == self.stamps.len())
    }
}
