//! Where things go when the user does not say.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// The root of the checkout of bugsmith in which we stand, if we do.
fn checkout() -> Option<PathBuf> {
    let is_root = |folder: &&Path| {
        fs::read_to_string(folder.join("data-raw/sources.toml")).is_ok_and(|text| text.contains("bugsmith"))
    };
    let current = env::current_dir().ok()?;
    let root = current.ancestors().find(is_root)?;
    Some(if root == current { PathBuf::new() } else { root.to_owned() })
}

pub(crate) fn cache() -> PathBuf {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let user_cache = || variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    variable("BUGSMITH_CACHE_DIR")
        .or_else(|| Some(user_cache()?.join("bugsmith")))
        .unwrap_or_else(|| ".bugsmith-cache".into())
}

pub(crate) fn verdict_cache() -> PathBuf {
    cache().join("verdicts.sqlite")
}

pub(crate) fn downloads() -> PathBuf {
    checkout().unwrap_or_else(cache).join("data-raw")
}

pub(crate) fn default_output(name: &str) -> PathBuf {
    checkout().unwrap_or_default().join("data-out").join(name)
}
