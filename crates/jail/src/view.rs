//! The files that a process in namespaces sees. All others are not there, so it can neither read
//! them nor connect to a socket among them. Only its own folders can be changed.
#![allow(unsafe_code)]

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{CStr, CString};
use std::fs;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::mount::{
    MountFlags, MountPropagationFlags, UnmountFlags, mount, mount_bind, mount_bind_recursive,
    mount_change, unmount,
};

use crate::{Restrictions, ruleset};

/// What programs expect of a system, besides its libraries. None of it is a user's.
#[rustfmt::skip]
const SYSTEM: &[&str] = &[
    "/dev/full", "/dev/null", "/etc/alternatives", "/etc/fonts", "/etc/os-release",
    "/etc/pki/ca-trust", "/etc/pki/tls/certs", "/etc/protocols", "/etc/services", "/etc/ssl/certs",
    "/etc/ssl/openssl.cnf", "/usr/include", "/usr/libexec", "/usr/share",
];
const LINKS: [(&str, &str); 5] = [
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/ptmx", "pts/ptmx"),
    ("/dev/stderr", "/proc/self/fd/2"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
];
/// The folders in which any program expects to write, each with the one in the scratch folder that
/// stands for it.
const WRITABLE: [(&str, &str); 3] = [
    ("/tmp", "system-tmp"),
    ("/var/tmp", "system-var-tmp"),
    ("/dev/shm", "system-shm"),
];
/// The folder in its scratch folder in which a process in namespaces works. It could open the
/// scratch folder itself to other users, and so gets only this.
pub const OWN_FOLDER: &str = "own";
/// The folder in the scratch folder on which the new root is put together.
const BUILDING_SITE: &str = "system-root";
/// The kernel follows no more than this in one path.
const MAX_LINKS: usize = 40;

/// The steps that build a new root, made ahead since the process that takes them may not allocate.
pub(crate) struct View {
    root: CString,
    steps: Vec<Step>,
    working_folder: CString,
}

/// Each `path` is below the new root.
enum Step {
    Folder { path: CString },
    File { path: CString, text: String },
    Link { path: CString, target: CString },
    ReadOnly { path: CString, source: CString },
    Writable { path: CString, source: CString },
    Hidden { path: CString },
    Processes { path: CString },
    Terminals { path: CString },
}

impl View {
    pub(crate) fn new(restrictions: &Restrictions<'_>, working_folder: &Path) -> io::Result<Self> {
        let scratch = restrictions.scratch.path();
        let mut plan = Plan {
            root: scratch.join(BUILDING_SITE),
            steps: Vec::new(),
            folders: BTreeSet::new(),
        };
        fs::create_dir(&plan.root)?;
        // These come first, since an environment may lie below one of them.
        for (path, name) in WRITABLE {
            fs::create_dir(scratch.join(name))?;
            plan.show_writable(Path::new(path), &scratch.join(name))?;
        }

        let mut shown = Shown::default();
        for path in [ruleset::SYSTEM, SYSTEM].concat() {
            shown.add(Path::new(path));
        }
        for path in restrictions.readable {
            shown.add(path);
        }
        for (path, target) in LINKS {
            shown.links.insert(path.into(), target.into());
        }
        plan.show_read_only(&shown)?;
        let own = scratch.join(OWN_FOLDER);
        fs::create_dir_all(&own)?;
        plan.show_writable(&own, &own)?;

        for folder in restrictions.hidden {
            let path = plan.place(folder)?;
            plan.steps.push(Step::Hidden { path });
        }
        plan.add_own_system(&own)?;
        Ok(Self {
            root: c_string(&plan.root)?,
            steps: plan.steps,
            working_folder: c_string(working_folder)?,
        })
    }

    /// Makes the new root that of the calling process, which must have its own namespace of mounts.
    ///
    /// This runs between fork and exec, so it and all that it calls may only make system calls.
    pub(crate) fn enter(&self) -> io::Result<()> {
        // No mount may travel back to the machine's own namespace.
        mount_change(
            c"/",
            MountPropagationFlags::PRIVATE | MountPropagationFlags::REC,
        )?;
        let root = self.root.as_c_str();
        mount(c"tmpfs", root, c"tmpfs", MountFlags::NOSUID, c"mode=755")?;
        for step in &self.steps {
            step.take()?;
        }
        make_read_only(root, 0)?;

        // The old root comes to lie on top of the new one, and is then taken off.
        rustix::process::chdir(root)?;
        rustix::process::pivot_root(c".", c".")?;
        unmount(c".", UnmountFlags::DETACH)?;
        Ok(rustix::process::chdir(self.working_folder.as_c_str())?)
    }
}

impl Step {
    fn take(&self) -> io::Result<()> {
        match self {
            Self::Folder { path } => match rustix::fs::mkdir(path, Mode::from_raw_mode(0o755)) {
                Ok(()) | Err(Errno::EXIST) => {}
                Err(cause) => return Err(cause.into()),
            },
            Self::File { path, text } => {
                let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
                let file = rustix::fs::open(path, flags, Mode::from_raw_mode(0o644))?;
                rustix::io::write(file, text.as_bytes())?;
            }
            Self::Link { path, target } => rustix::fs::symlink(target, path)?,
            Self::ReadOnly { path, source } => {
                mount_bind_recursive(source, path)?;
                make_read_only(path, libc::AT_RECURSIVE)?;
            }
            Self::Writable { path, source } => mount_bind(source, path)?,
            Self::Hidden { path } => mount(c"tmpfs", path, c"tmpfs", MountFlags::RDONLY, None)?,
            // A container may forbid these two, and few tests need them.
            Self::Processes { path } => {
                let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
                let _ = mount(c"proc", path, c"proc", flags | MountFlags::RDONLY, None);
            }
            Self::Terminals { path } => {
                let options = c"newinstance,ptmxmode=666";
                let _ = mount(c"devpts", path, c"devpts", MountFlags::NOSUID, options);
            }
        }
        Ok(())
    }
}

fn make_read_only(path: &CStr, flags: libc::c_int) -> io::Result<()> {
    let attributes = libc::mount_attr {
        attr_set: libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NOSUID,
        attr_clr: 0,
        propagation: 0,
        userns_fd: 0,
    };
    // SAFETY: the call only reads the path, and the local variable whose size it is given.
    let result = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            path.as_ptr(),
            flags,
            &attributes,
            size_of_val(&attributes),
        )
    };
    if result != 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(())
}

/// The machine's files that are to be seen, and the links on the way to them.
#[derive(Default)]
struct Shown {
    /// Their paths lead through no link.
    files: BTreeSet<PathBuf>,
    /// Each link's target, by its path.
    links: BTreeMap<PathBuf, PathBuf>,
}

impl Shown {
    fn add(&mut self, path: &Path) {
        if let Some(real) = self.follow(path, MAX_LINKS)
            && real.exists()
        {
            self.files.insert(real);
        }
    }

    /// Where an absolute `path` leads.
    fn follow(&mut self, path: &Path, links_left: usize) -> Option<PathBuf> {
        let mut real = PathBuf::new();
        for part in path.components() {
            if part == Component::ParentDir {
                real.pop();
                continue;
            }
            let next = real.join(part);
            real = match next.read_link() {
                Ok(target) => {
                    let further = real.join(&target);
                    self.links.insert(next, target);
                    self.follow(&further, links_left.checked_sub(1)?)?
                }
                Err(_) => next,
            };
        }
        real.is_absolute().then_some(real)
    }

    /// Whether a folder above `path` is shown, and so brings it along.
    fn is_covered(&self, path: &Path) -> bool {
        let mut above = path.ancestors().skip(1);
        above.any(|folder| self.files.contains(folder))
    }
}

/// A view whose steps are still being listed.
struct Plan {
    root: PathBuf,
    steps: Vec<Step>,
    /// Those that the steps so far make.
    folders: BTreeSet<PathBuf>,
}

impl Plan {
    fn show_read_only(&mut self, shown: &Shown) -> io::Result<()> {
        for (link, target) in &shown.links {
            if !shown.is_covered(link) && !self.folders.contains(link) {
                let path = self.place_in_folder(link)?;
                let target = c_string(target)?;
                self.steps.push(Step::Link { path, target });
            }
        }
        for file in &shown.files {
            if shown.is_covered(file) {
                continue;
            }
            if file.is_dir() {
                self.make_folder(file)?;
            } else {
                self.make_file(file, String::new())?;
            }
            let (path, source) = (self.place(file)?, c_string(file)?);
            self.steps.push(Step::ReadOnly { path, source });
        }
        Ok(())
    }

    fn show_writable(&mut self, folder: &Path, source: &Path) -> io::Result<()> {
        let (path, source) = (self.make_folder(folder)?, c_string(source)?);
        self.steps.push(Step::Writable { path, source });
        Ok(())
    }

    /// What tells of the process's own machine, in the place of what tells of the real one.
    fn add_own_system(&mut self, home: &Path) -> io::Result<()> {
        let user = rustix::process::geteuid().as_raw();
        let group = rustix::process::getegid().as_raw();
        let home = home.display();
        let users = format!("user:x:{user}:{group}::{home}:/bin/sh\nroot:x:0:0::/:/bin/sh\n");
        let groups = format!("user:x:{group}:\nroot:x:0:\n");
        let hosts = "127.0.0.1 localhost\n::1 localhost\n".to_owned();
        self.make_file(Path::new("/etc/passwd"), users)?;
        self.make_file(Path::new("/etc/group"), groups)?;
        self.make_file(Path::new("/etc/hosts"), hosts)?;

        let path = self.make_folder(Path::new("/proc"))?;
        self.steps.push(Step::Processes { path });
        let path = self.make_folder(Path::new("/dev/pts"))?;
        self.steps.push(Step::Terminals { path });
        Ok(())
    }

    fn make_folder(&mut self, folder: &Path) -> io::Result<CString> {
        if self.folders.insert(folder.to_owned()) {
            let path = self.place_in_folder(folder)?;
            self.steps.push(Step::Folder { path });
        }
        self.place(folder)
    }

    fn make_file(&mut self, file: &Path, text: String) -> io::Result<()> {
        let path = self.place_in_folder(file)?;
        self.steps.push(Step::File { path, text });
        Ok(())
    }

    /// The same as [`Self::place`], once the folders above it are made.
    fn place_in_folder(&mut self, path: &Path) -> io::Result<CString> {
        if let Some(folder) = path.parent() {
            self.make_folder(folder)?;
        }
        self.place(path)
    }

    /// Where an absolute `path` lies while the new root is put together.
    fn place(&self, path: &Path) -> io::Result<CString> {
        c_string(&self.root.join(path.strip_prefix("/").unwrap_or(path)))
    }
}

fn c_string(path: &Path) -> io::Result<CString> {
    Ok(CString::new(path.as_os_str().as_bytes())?)
}
