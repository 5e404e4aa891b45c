//! Does for a confined process, inside its scratch folder, what the kernel cannot allow it there
//! alone.
//!
//! Landlock does not govern a file's mode and times, and seccomp cannot see a path, so those calls
//! are refused everywhere. Before Linux 5.19, Landlock also refuses every move or link from one
//! folder to another. A process that meets such a refusal sends us an *errand*.
//!
//! An errand is one packet of fields with NUL between them. Its paths are absolute, and lead
//! through no link. The answer is an `errno` in four bytes, which is zero for success.
//!
//! | Fields | Meaning |
//! | --- | --- |
//! | `mode`, a path, a number | Set the mode |
//! | `times`, a path, two numbers | Set the times of access and change, in nanoseconds |
//! | `move` or `link`, two paths | Rename the first to the second, or make a hard link |

use std::ffi::OsStr;
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bugsmith_files::Scratch;
use rustix::fs::{AtFlags, OFlags, Timespec, Timestamps};
use rustix::io::{Errno, Result};
use rustix::net::{AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType};

use crate::entry::Entry;

/// Two paths of the greatest length fit.
const MAX_ERRAND_BYTES: usize = 9000;
const NANOSECONDS: i64 = 1_000_000_000;

/// The socket on which a process sends its errands.
pub struct Errands {
    ours: OwnedFd,
    theirs: OwnedFd,
}

impl Errands {
    pub fn new() -> io::Result<Self> {
        let (ours, theirs) = rustix::net::socketpair(
            AddressFamily::UNIX,
            SocketType::SEQPACKET,
            SocketFlags::CLOEXEC,
            None,
        )?;
        Ok(Self { ours, theirs })
    }

    /// The end that the process is to inherit.
    pub fn their_end(&self) -> BorrowedFd<'_> {
        self.theirs.as_fd()
    }

    /// It can be read when an errand waits.
    pub fn our_end(&self) -> BorrowedFd<'_> {
        self.ours.as_fd()
    }

    /// Does the errand that waits, if one does. It never blocks.
    pub fn do_next(&self, scratch: &Scratch) {
        let mut packet = [0; MAX_ERRAND_BYTES];
        let Ok((size, _)) = rustix::net::recv(&self.ours, &mut packet, RecvFlags::DONTWAIT) else {
            return;
        };
        let errno = match perform(scratch.path(), &packet[..size]) {
            Ok(()) => 0,
            Err(errno) => errno.raw_os_error(),
        };
        // A process that does not read its answers loses them.
        let _ = rustix::net::send(&self.ours, &errno.to_le_bytes(), SendFlags::DONTWAIT);
    }

    /// Drops what a process that has ended left unread or undone, so that the next is rid of it.
    pub fn reset(&self) -> io::Result<()> {
        for end in [&self.ours, &self.theirs] {
            while rustix::net::recv(end, &mut [0], RecvFlags::DONTWAIT).is_ok() {}
        }
        Ok(rustix::fs::fcntl_setfl(&self.theirs, OFlags::empty())?)
    }
}

fn perform(scratch: &Path, packet: &[u8]) -> Result<()> {
    let fields: Vec<&[u8]> = packet.split(|&byte| byte == 0).collect();
    match fields[..] {
        [b"mode", path, mode] => find(scratch, path)?.set_mode(number(mode)?),
        [b"times", path, accessed, modified] => {
            let times = Timestamps {
                last_access: time(number(accessed)?),
                last_modification: time(number(modified)?),
            };
            let entry = find(scratch, path)?;
            rustix::fs::utimensat(entry.folder, entry.name, &times, AtFlags::SYMLINK_NOFOLLOW)
        }
        [b"move", from, to] => {
            let (from, to) = (find(scratch, from)?, find(scratch, to)?);
            rustix::fs::renameat(from.folder, from.name, to.folder, to.name)
        }
        [b"link", from, to] => {
            let (from, to) = (find(scratch, from)?, find(scratch, to)?);
            rustix::fs::linkat(from.folder, from.name, to.folder, to.name, AtFlags::empty())
        }
        _ => Err(Errno::INVAL),
    }
}

fn find<'a>(scratch: &Path, path: &'a [u8]) -> Result<Entry<'a>> {
    Entry::find(scratch, Path::new(OsStr::from_bytes(path)))
}

fn number<T: std::str::FromStr>(field: &[u8]) -> Result<T> {
    String::from_utf8_lossy(field)
        .parse()
        .map_err(|_| Errno::INVAL)
}

fn time(nanoseconds: i64) -> Timespec {
    Timespec {
        tv_sec: nanoseconds.div_euclid(NANOSECONDS),
        tv_nsec: nanoseconds.rem_euclid(NANOSECONDS),
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn no_errand_reaches_a_file_outside_the_scratch_folder() {
        let top = tempfile::tempdir().unwrap();
        let scratch = top.path().join("scratch");
        let secret = top.path().join("secret");
        fs::create_dir(&scratch).unwrap();
        fs::write(&secret, "").unwrap();
        fs::write(scratch.join("own"), "").unwrap();
        symlink(&secret, scratch.join("to_file")).unwrap();
        symlink(top.path(), scratch.join("to_folder")).unwrap();
        let before = secret.metadata().unwrap();
        let ask = |errand: &str| {
            let packet = errand.replace('@', scratch.to_str().unwrap());
            perform(&scratch, packet.replace(' ', "\0").as_bytes())
        };

        for path in ["@/../secret", "@/to_folder/secret", "@/..", "@", "secret"] {
            for errand in [
                "mode # 0",
                "times # 0 0",
                "move # @/new",
                "move @/own #",
                "link # @/new",
            ] {
                let errand = errand.replace('#', path);
                assert!(ask(&errand).is_err(), "{errand}");
            }
        }
        assert_eq!(ask("mode @/to_file 0"), Err(Errno::OPNOTSUPP));
        assert_eq!(ask("times @/to_file 0 0"), Ok(()));
        assert_eq!(ask(&format!("mode @/own {}", 0o4640)), Ok(()));

        let after = secret.metadata().unwrap();
        assert_eq!(after.permissions(), before.permissions());
        assert_eq!(after.modified().unwrap(), before.modified().unwrap());
        let own = scratch.join("own").metadata().unwrap();
        assert_eq!(own.permissions().mode() & 0o7777, 0o640);
    }
}
