//! Asks git which files of a checkout are the project's.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use bugsmith_files::Error;

use super::walk::is_left_out;

/// These would point git at another repository. A hook of git's has them set.
const REPOSITORY_VARIABLES: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

/// The files in `root` that git tracks and that are still there, with their folders. There are none
/// outside a checkout, or in a folder of one in which nothing is tracked.
pub(super) fn list(root: &Path) -> Result<Option<BTreeSet<PathBuf>>, Error> {
    let Some(checkout) = root.ancestors().find(|above| has_index(above)) else {
        return Ok(None);
    };

    let listing = ask_git(root, checkout).map_err(|cause| {
        Error::input(
            root,
            format!("is in a checkout, but git cannot list its files: {cause}"),
        )
    })?;
    let mut paths = BTreeSet::new();
    for name in listing
        .split(|&byte| byte == 0)
        .filter(|name| !name.is_empty())
    {
        let file = Path::new(OsStr::from_bytes(name));
        if is_part_of_project(root, file, &paths) {
            paths.extend(file.ancestors().map(Path::to_owned));
        }
    }
    Ok((!paths.is_empty()).then_some(paths))
}

/// In a submodule or a further work tree, `.git` is a file.
fn has_index(folder: &Path) -> bool {
    let git = folder.join(".git");
    git.is_file() || git.join("index").is_file()
}

fn ask_git(root: &Path, checkout: &Path) -> Result<Vec<u8>, String> {
    let mut git = Command::new("git");
    // That setting names a program for git to run, and the checkout may be anyone's. Without it,
    // there is no harm in listing one that another user owns, as in a container.
    git.args(["-c", "core.fsmonitor=false", "-c"])
        .arg(format!("safe.directory={}", checkout.display()))
        .args(["ls-files", "-z", "--cached", "--recurse-submodules"])
        .current_dir(root);
    for name in REPOSITORY_VARIABLES {
        git.env_remove(name);
    }

    let output = git.output().map_err(|cause| {
        format!(
            "it cannot be started ({cause}); install git, or build from a copy that has no .git"
        )
    })?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).trim().to_owned());
    }
    Ok(output.stdout)
}

/// The `known` paths have been through this already.
fn is_part_of_project(root: &Path, file: &Path, known: &BTreeSet<PathBuf>) -> bool {
    for folder in file.ancestors().skip(1) {
        if known.contains(folder) || folder.as_os_str().is_empty() {
            break;
        }
        // A link that has taken a tracked folder's place may lead anywhere.
        let path = root.join(folder);
        if path.is_symlink() || is_left_out(&path) {
            return false;
        }
    }
    let path = root.join(file);
    path.symlink_metadata().is_ok() && !is_left_out(&path)
}
