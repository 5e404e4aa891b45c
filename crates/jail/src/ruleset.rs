//! The Landlock ruleset, which says which files a process may read and write.
#![allow(unsafe_code)]

use std::io;
use std::os::fd::{AsRawFd, IntoRawFd, OwnedFd};
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr,
    RulesetError, Scope, path_beneath_rules,
};
use rustix::fs::{Mode, OFlags};

/// What any dynamically linked program needs to read.
pub(crate) const SYSTEM: &[&str] = &[
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/share/zoneinfo",
    "/etc/ld.so.cache",
    // Python's `mimetypes` fails if this exists and cannot be read.
    "/etc/mime.types",
    "/dev/urandom",
    "/dev/random",
    "/dev/zero",
];

/// A ruleset that allows reading `readable` and the system's libraries, writing in `scratch` and to
/// `/dev/null`, and nothing else. The files in the `hidden` folders cannot be read, wherever they
/// lie.
pub(crate) fn create(
    readable: &[PathBuf],
    listable: &[PathBuf],
    hidden: &[PathBuf],
    scratch: Option<&Path>,
) -> io::Result<OwnedFd> {
    let mut whole = Vec::from_iter(SYSTEM.iter().map(PathBuf::from));
    whole.extend_from_slice(readable);
    let mut files = Vec::new();
    for path in &whole {
        add_all_but(hidden, path, &mut files);
    }
    whole.extend_from_slice(listable);
    let ruleset = build(&whole, &files, scratch).map_err(io::Error::other)?;
    let descriptor: Option<OwnedFd> = ruleset.into();
    descriptor.ok_or_else(|| io::Error::other("the kernel does not offer it"))
}

/// A rule can only allow. So a folder that holds something `hidden` gives way to its other entries.
fn add_all_but(hidden: &[PathBuf], path: &Path, allowed: &mut Vec<PathBuf>) {
    let real_path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    if !hidden.iter().any(|folder| folder.starts_with(&real_path)) {
        allowed.push(real_path);
    } else if !hidden.contains(&real_path) {
        for entry in real_path.read_dir().into_iter().flatten().flatten() {
            // A rule for a link would be one for its target, which may lie anywhere.
            if !entry.path().is_symlink() {
                add_all_but(hidden, &entry.path(), allowed);
            }
        }
    }
}

fn build(
    listable: &[PathBuf],
    readable: &[PathBuf],
    scratch: Option<&Path>,
) -> Result<RulesetCreated, RulesetError> {
    // An older kernel enforces as much of this version as it knows.
    let abi = ABI::V6;
    let reading = AccessFs::from_read(abi);
    let making_special_files = AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::MakeSock;
    let writing = AccessFs::from_all(abi) & !making_special_files;

    let mut writable = Vec::new();
    if let Some(scratch) = scratch {
        writable.push(scratch);
    }
    writable.push(Path::new("/dev/null"));

    // Every access that the ruleset handles is refused, unless one of its rules allows it.
    Ruleset::default()
        .handle_access(AccessFs::from_all(abi))?
        // With these two, newer kernels repeat what seccomp does, in case that is missing.
        .handle_access(AccessNet::from_all(abi))?
        .scope(Scope::from_all(abi))?
        .create()?
        .add_rules(path_beneath_rules(
            listable.iter().filter(|path| path.is_dir()),
            AccessFs::ReadDir,
        ))?
        .add_rules(path_beneath_rules(readable, reading))?
        .add_rules(path_beneath_rules(writable, writing))
}

/// The kernel's `landlock_path_beneath_attr`.
#[repr(C, packed)]
struct PathRule {
    access: u64,
    descriptor: libc::c_int,
}

/// Adds the calling process's `/proc/self/maps` to `ruleset`. No other process can name that file,
/// so this runs between fork and exec too.
pub(crate) fn allow_own_maps(ruleset: &OwnedFd) -> io::Result<()> {
    const PATH_BENEATH: libc::c_int = 1;
    // It stays open, or the kernel could forget the file and make another, which has no rule.
    let maps = rustix::fs::open(c"/proc/self/maps", OFlags::PATH, Mode::empty())?;
    let rule = PathRule {
        access: AccessFs::ReadFile as u64,
        descriptor: maps.into_raw_fd(),
    };
    let ruleset = ruleset.as_raw_fd();
    // SAFETY: the call only reads the local variable, which has the layout that the kernel expects.
    if unsafe {
        libc::syscall(
            libc::SYS_landlock_add_rule,
            ruleset,
            PATH_BENEATH,
            &raw const rule,
            0,
        )
    } != 0
    {
        return Err(io::Error::last_os_error());
    }
    Ok(())
}

/// Puts the calling thread under `ruleset`, for good.
///
/// This runs between fork and exec, so it makes the system call itself. The `landlock` crate's own
/// function may allocate.
pub(crate) fn enforce(ruleset: &OwnedFd) -> io::Result<()> {
    // SAFETY: the call takes a descriptor and flags, and touches no memory.
    let result = unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) };
    if result != 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(())
}

/// Finds out whether Landlock works, by putting the calling thread under a ruleset for good.
pub(crate) fn try_landlock() -> io::Result<()> {
    rustix::thread::set_no_new_privs(true)?;
    enforce(&create(&[], &[], &[], None)?)
}
