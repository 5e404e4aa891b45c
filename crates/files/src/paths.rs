//! Where things go when the user does not say, and what a path really names.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// The folder for what can be made again: verdicts, downloads and the marks of exports.
pub fn cache() -> PathBuf {
    if let Some(folder) = path_in("BUGSMITH_CACHE_DIR") {
        return folder;
    }
    if let Some(folder) = path_in("XDG_CACHE_HOME") {
        return folder.join("bugsmith");
    }
    match env::home_dir() {
        Some(home) => home.join(".cache/bugsmith"),
        None => PathBuf::from(".bugsmith-cache"),
    }
}

pub fn verdict_cache() -> PathBuf {
    cache().join("verdicts.sqlite")
}

/// The nodes of a cluster often share a home folder, and SQLite is not safe between machines. So
/// each node has a cache of its own.
pub fn verdict_cache_of_this_node() -> PathBuf {
    let hostname = fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or_default();
    let node = hostname.trim().replace('/', "-");
    cache().join(format!("verdicts-{node}.sqlite"))
}

pub fn downloads() -> PathBuf {
    checkout().unwrap_or_else(cache).join("data-raw")
}

pub fn default_output(name: &str) -> PathBuf {
    checkout().unwrap_or_default().join("data-out").join(name)
}

/// The interpreter of the virtual or conda environment into which pip has put this program. That
/// environment need not be active.
pub fn python_of_own_environment() -> Option<PathBuf> {
    let program = env::current_exe().ok()?;
    let bin = program.parent()?;
    let root = bin.parent()?;
    let is_environment = root.join("pyvenv.cfg").is_file() || root.join("conda-meta").is_dir();
    let python = bin.join("python3");
    (is_environment && python.is_file()).then_some(python)
}

/// The name of a file or folder, even if it was given as `.` or through a link.
pub fn real_name(path: &Path) -> Option<String> {
    let real = path.canonicalize().ok()?;
    Some(real.file_name()?.to_string_lossy().into_owned())
}

/// Whether both paths lead to one file or folder that exists.
pub fn are_same(one: &Path, other: &Path) -> bool {
    match (one.canonicalize(), other.canonicalize()) {
        (Ok(one), Ok(other)) => one == other,
        _ => false,
    }
}

/// The root of the checkout of bugsmith in which we stand, if we stand in one.
fn checkout() -> Option<PathBuf> {
    let current = env::current_dir().ok()?;
    let root = current.ancestors().find(|folder| is_checkout(folder))?;
    if root == current {
        // Relative paths are shorter in messages.
        return Some(PathBuf::new());
    }
    Some(root.to_owned())
}

fn is_checkout(folder: &Path) -> bool {
    fs::read_to_string(folder.join("data-raw/sources.toml"))
        .is_ok_and(|text| text.contains("bugsmith"))
}

/// The path in an environment variable, unless it is unset or empty.
fn path_in(variable: &str) -> Option<PathBuf> {
    let value = env::var_os(variable)?;
    if value.is_empty() {
        return None;
    }
    Some(value.into())
}
