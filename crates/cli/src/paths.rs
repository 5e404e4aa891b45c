//! Where things go when the user does not say, and how a single file gets there.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use bugsmith_records::Error;

/// The root of the checkout of bugsmith in which we stand, if we do.
fn checkout() -> Option<PathBuf> {
    let is_root = |folder: &&Path| {
        fs::read_to_string(folder.join("data-raw/sources.toml"))
            .is_ok_and(|text| text.contains("bugsmith"))
    };
    let current = env::current_dir().ok()?;
    let root = current.ancestors().find(is_root)?;
    Some(if root == current {
        PathBuf::new()
    } else {
        root.to_owned()
    })
}

pub(crate) fn cache() -> PathBuf {
    let variable = |name| {
        env::var_os(name)
            .filter(|value| !value.is_empty())
            .map(PathBuf::from)
    };
    let user_cache =
        || variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    variable("BUGSMITH_CACHE_DIR")
        .or_else(|| Some(user_cache()?.join("bugsmith")))
        .unwrap_or_else(|| ".bugsmith-cache".into())
}

/// Shards run on nodes that often share a home, and SQLite is not safe between machines. So each node has its own.
pub(crate) fn verdict_cache(is_shard: bool) -> PathBuf {
    let node = || {
        fs::read_to_string("/proc/sys/kernel/hostname")
            .unwrap_or_default()
            .trim()
            .replace('/', "-")
    };
    cache().join(if is_shard {
        format!("verdicts-{}.sqlite", node())
    } else {
        "verdicts.sqlite".to_owned()
    })
}

pub(crate) fn downloads() -> PathBuf {
    checkout().unwrap_or_else(cache).join("data-raw")
}

pub(crate) fn default_output(name: &str) -> PathBuf {
    checkout().unwrap_or_default().join("data-out").join(name)
}

/// Has `write` fill a file that takes the place of `path` only once it is whole.
pub(crate) fn write_whole<T>(
    path: &Path,
    write: impl FnOnce(&fs::File) -> Result<T, Error>,
) -> Result<T, Error> {
    let fault = Error::writing(path);
    let real = path
        .canonicalize()
        .or_else(|_| std::path::absolute(path))
        .map_err(&fault)?;
    let folder = real.parent().unwrap_or(&real);
    fs::create_dir_all(folder).map_err(&fault)?;
    let file = tempfile::Builder::new()
        .permissions(fs::Permissions::from_mode(0o666))
        .tempfile_in(folder)
        .map_err(&fault)?;
    let result = write(file.as_file())?;
    file.as_file().sync_all().map_err(&fault)?;
    file.persist(&real).map_err(|error| fault(error.error))?;
    Ok(result)
}
