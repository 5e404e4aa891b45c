//! Notices a run that may have gone as it did because the temporary folder was full.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::SystemTime;

use bugsmith_files::Scratch;

use crate::Error;
use crate::error::fault;
use crate::exit::Exit;

/// A program that uses files must have had room for one of the largest that it may write.
const NEEDED_BYTES: u64 = 16 << 20;
/// A disk that has refused a write may still show this much as free.
const FULL_BYTES: u64 = 1 << 20;
/// A program that has left so much on a full disk has filled it itself.
const GREEDY_BYTES: u64 = 4 * NEEDED_BYTES;

/// Sets the folder's time to one that it loses as soon as a file is made in it.
///
/// Where that fails, the folder merely counts as used after every run.
pub fn mark_unused(scratch: &Scratch) {
    if let Ok(folder) = File::open(scratch.path()) {
        let _ = folder.set_modified(SystemTime::UNIX_EPOCH);
    }
}

/// Fails if the run lacked room through no fault of its own. Otherwise it empties the folder.
pub fn check_and_clear(scratch: &Scratch, exit: &mut Exit) -> Result<(), Error> {
    let folder = scratch.path();
    let modified = folder.metadata().and_then(|folder| folder.modified());
    let was_used = modified.ok() != Some(SystemTime::UNIX_EPOCH);
    if !was_used && !may_have_lacked(folder, exit) {
        return Ok(());
    }
    check(folder, 0, exit)?;

    scratch.empty().map_err(fault("empty its scratch folder"))?;
    mark_unused(scratch);
    Ok(())
}

/// On a disk that has no room for a new file's name, an attempt leaves no trace in the folder.
pub(crate) fn may_have_lacked(folder: &Path, exit: &Exit) -> bool {
    speaks_of_a_full_disk(exit) || free_bytes(folder) == 0
}

/// Fails if the run lacked room through no fault of its own. The `kept_bytes` were in the folder
/// before it.
pub(crate) fn check(folder: &Path, kept_bytes: u64, exit: &mut Exit) -> Result<(), Error> {
    let free = free_bytes(folder);
    // The free space does not show a user's quota, so a file is really written.
    let is_full = free < FULL_BYTES || !can_write_in(folder);
    if !is_full && free >= NEEDED_BYTES {
        return Ok(());
    }

    let own_bytes = bytes_in(folder).saturating_sub(kept_bytes);
    if is_full && own_bytes >= GREEDY_BYTES {
        exit.output_is_full = true;
    } else if is_full || free.saturating_add(own_bytes) < NEEDED_BYTES {
        let temporary_folder = folder.parent().unwrap_or(folder);
        return Err(Error::NoRoom(temporary_folder.to_owned()));
    }
    Ok(())
}

/// A program can raise such an error itself, so this is only a reason to look.
fn speaks_of_a_full_disk(exit: &Exit) -> bool {
    let report = exit.report.as_deref().unwrap_or_default();
    let numbers = [libc::ENOSPC, libc::EDQUOT];
    numbers
        .iter()
        .any(|number| report.contains(&format!("[Errno {number}]")))
}

fn can_write_in(folder: &Path) -> bool {
    // The file has no name, so nothing that the program left can stand in its way.
    let file = tempfile::tempfile_in(folder);
    file.and_then(|mut file| file.write_all(b"?")).is_ok()
}

/// The room for a new file. A file system that does not tell it is taken to have enough.
fn free_bytes(folder: &Path) -> u64 {
    match rustix::fs::statvfs(folder) {
        Ok(disk) if disk.f_files > 0 && disk.f_favail == 0 => 0,
        Ok(disk) if disk.f_blocks > 0 => disk.f_bavail.saturating_mul(disk.f_frsize),
        Ok(_) | Err(_) => u64::MAX,
    }
}

fn bytes_in(folder: &Path) -> u64 {
    let mut bytes = 0;
    for entry in walkdir::WalkDir::new(folder).into_iter().flatten() {
        bytes += entry.metadata().map_or(0, |file| file.len());
    }
    bytes
}
