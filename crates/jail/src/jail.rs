//! Starts any command under the protections that the system offers.

use std::io;
use std::os::fd::{OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::time::Duration;

use bugsmith_files::Scratch;
use bugsmith_messages::Progress;
use rustix::process::Resource;

use crate::confine::{Confinement, ResourceLimit, Spawner};
use crate::error::fault;
use crate::filter::{self, Calls, ChildFilter};
use crate::log::CommandLog;
use crate::namespaces::Namespaces;
use crate::protection::Isolation;
use crate::view::View;
use crate::watch::TICK;
use crate::{Error, Leader, Process, Protection, Warden, memory_file, ruleset};

/// The size of any one file, the output included.
const MAX_FILE_BYTES: u64 = 256 << 20;
const MAX_OPEN_FILES: u64 = 4096;
/// How long a process may take to read a request.
const WRITE_TIMEOUT: Duration = Duration::from_secs(600);

/// What a process may do.
pub struct Permit<'a> {
    /// What it may read, besides the system's libraries.
    pub readable: &'a [PathBuf],
    /// Its working folder, home and temporary folder.
    pub scratch: &'a Scratch,
    /// Bytes of private writable memory. Addresses are not limited, since a JVM reserves far more
    /// of them than it uses.
    pub memory: u64,
    /// With this, it may start processes, each of which gets this much CPU time. Threads are always
    /// allowed.
    pub forks: Option<Duration>,
}

impl Permit<'_> {
    fn restrictions(&self) -> Restrictions<'_> {
        let mut limits = vec![
            ResourceLimit::new(Resource::Nofile, MAX_OPEN_FILES),
            ResourceLimit::new(Resource::Fsize, MAX_FILE_BYTES),
            ResourceLimit::new(Resource::Data, self.memory),
        ];
        let mut calls = Calls::SingleProcess;
        if let Some(cpu) = self.forks {
            limits.push(ResourceLimit::new(Resource::Cpu, cpu.as_secs() + 1));
            calls = Calls::Forking;
        }
        Restrictions {
            readable: self.readable,
            listable: &[],
            hidden: &[],
            scratch: self.scratch,
            calls,
            limits,
            inherited: Vec::new(),
        }
    }
}

/// What the kernel is to enforce on a process.
pub struct Restrictions<'a> {
    pub readable: &'a [PathBuf],
    /// Folders in which it must find those by their names, and may read nothing else.
    pub listable: &'a [PathBuf],
    /// Folders among the readable ones whose files it may not read. Their paths lead through no link.
    pub hidden: &'a [PathBuf],
    /// The one folder in which it may write.
    pub scratch: &'a Scratch,
    pub calls: Calls,
    pub limits: Vec<ResourceLimit>,
    /// The descriptors above 2 that it keeps.
    pub inherited: Vec<RawFd>,
}

/// Starts confined processes. They die when it is dropped.
pub struct Jail {
    isolation: Isolation,
    spawner: Spawner,
    /// Why there are no namespaces, once that has been tried.
    namespace_trouble: OnceLock<Option<String>>,
}

impl Jail {
    /// Takes those of the `protections` that work. One that does not is an error, or only a warning
    /// if that is allowed.
    pub fn new(
        protections: Vec<Protection>,
        allow_missing: bool,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let isolation = Isolation::new(protections, allow_missing, progress)?;
        let spawner = Spawner::new().map_err(fault("start a thread"))?;
        Ok(Self {
            isolation,
            spawner,
            namespace_trouble: OnceLock::new(),
        })
    }

    /// The names of the protections in force.
    pub fn isolation(&self) -> &[String] {
        &self.isolation.names
    }

    pub fn has_seccomp(&self) -> bool {
        self.isolation.has_seccomp
    }

    /// A filter for a server to pass on to its children: its instructions in hexadecimal, or
    /// nothing where there is no seccomp.
    pub fn child_filter(&self, kind: ChildFilter) -> io::Result<String> {
        if !self.isolation.has_seccomp {
            return Ok(String::new());
        }
        Ok(hex::encode(filter::to_bytes(&kind.filter()?)))
    }

    /// Why this machine cannot give a process namespaces of its own, if it cannot.
    pub fn why_no_namespaces(&self) -> Option<&str> {
        let try_them = || self.try_namespaces().err().map(|cause| cause.to_string());
        self.namespace_trouble.get_or_init(try_them).as_deref()
    }

    fn try_namespaces(&self) -> io::Result<()> {
        if !Path::new("/proc/thread-self/children").exists() {
            return Err(io::Error::other("/proc does not list a process's children"));
        }
        let shell = PathBuf::from("/bin/sh");
        let mut command = Command::new(&shell);
        command.args(["-c", ":"]).env_clear().stdin(Stdio::null());
        let restrictions = Restrictions {
            readable: &[shell],
            listable: &[],
            hidden: &[],
            scratch: &Scratch::new()?,
            calls: Calls::ServerInNamespaces,
            limits: Vec::new(),
            inherited: Vec::new(),
        };
        self.spawn(command, restrictions)?.stop()?;
        Ok(())
    }

    /// Starts `command` as it is, for a caller that talks to the process in a way of its own.
    pub fn spawn(&self, command: Command, restrictions: Restrictions<'_>) -> io::Result<Leader> {
        let scratch = restrictions.scratch.path();
        let mut confinement = Confinement {
            namespaces: None,
            ruleset: None,
            reads_own_maps: restrictions.calls == Calls::SanitizedProcess,
            filter: None,
            inherited: restrictions.inherited.clone(),
            limits: restrictions.limits.clone(),
        };
        confinement
            .limits
            .push(ResourceLimit::new(Resource::Core, 0));
        if restrictions.calls == Calls::ServerInNamespaces {
            let view = View::new(&restrictions, command.get_current_dir().unwrap_or(scratch))?;
            confinement.namespaces = Some(Namespaces::new(view)?);
        } else if self.isolation.has_landlock {
            confinement.ruleset = Some(ruleset::create(
                restrictions.readable,
                restrictions.listable,
                restrictions.hidden,
                Some(scratch),
            )?);
        }
        if self.isolation.has_seccomp {
            confinement.filter = Some(restrictions.calls.filter()?);
        }
        self.spawner.spawn(command, confinement)
    }

    /// Starts `command`. The process inherits no environment variable, but gets those that were
    /// set on `command`.
    pub fn start(&self, command: Command, permit: &Permit<'_>) -> Result<Process, Error> {
        self.start_process(command, permit)
            .map_err(fault("start a process"))
    }

    fn start_process(&self, mut command: Command, permit: &Permit<'_>) -> io::Result<Process> {
        let scratch = permit.scratch.path();
        set_environment(&mut command, scratch);
        if command.get_current_dir().is_none() {
            command.current_dir(scratch);
        }

        let (socket, their_socket) = UnixStream::pair()?;
        socket.set_read_timeout(Some(TICK))?;
        socket.set_write_timeout(Some(WRITE_TIMEOUT))?;
        let output = memory_file::create()?;
        if permit.forks.is_some() {
            // This is a build. If it asks a question, it must meet the end of its input.
            command.stdin(Stdio::null());
        } else {
            command.stdin(OwnedFd::from(their_socket));
        }
        command.stdout(output.try_clone()?);
        command.stderr(output.try_clone()?);

        let log = CommandLog::new(&command, permit.memory, permit.forks);
        // One that may not fork needs it too: a thread that replaces the program takes away the
        // kernel's order to kill it with us.
        let mut warden = Warden::start()?;
        let leader = self.spawn(command, permit.restrictions())?;
        warden.watch(leader.id())?;
        let mut process = Process::new(leader, warden, socket, output, log);
        process.has_one_group = self.has_seccomp();
        Ok(process)
    }
}

/// Replaces the inherited environment with a fixed one. What the caller set on `command` wins.
pub fn set_environment(command: &mut Command, scratch: &Path) {
    let mut given = Vec::new();
    for (name, value) in command.get_envs() {
        if let Some(value) = value {
            given.push((name.to_owned(), value.to_owned()));
        }
    }
    command
        .env_clear()
        .env("LC_ALL", "C.UTF-8")
        .env("TZ", "UTC")
        .env("MALLOC_ARENA_MAX", "2")
        .env("HOME", scratch)
        .env("TMPDIR", scratch)
        .envs(given);
}
