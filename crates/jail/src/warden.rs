//! Ends all that a process has started, when we are done with it or when we are killed.
//!
//! The kernel kills our own children with us, but not theirs. So a shell waits on a pipe that only
//! we hold. The pipe closes however we end, and the shell then kills the whole family.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

/// A line of `/proc/PID/stat` has the state, the parent, the group and the session after the name.
/// A group is killed at once, but its members may have started another, so the search is repeated.
/// A process may start a child and end during one search, so it takes two that find nothing.
/// The rounds are counted, since a process that waits for a dead disk never ends.
const SCRIPT: &str = r#"
trap '' HUP INT QUIT TERM
while read -r line; do leader=$line; done
[ -n "$leader" ] || exit
kill -s KILL -- "-$leader"
rounds=0
empty=0
while [ $rounds -lt 100 ] && [ $empty -lt 2 ]; do
    empty=$((empty + 1))
    for stat in /proc/[0-9]*/stat; do
        line=
        while read -r part; do line=$part; done < "$stat"
        set -f; set -- ${line##*) }; set +f
        if [ "$4" = "$leader" ] && [ "$1" != Z ]; then
            kill -s KILL -- "-$3"
            empty=0
        fi
    done
    rounds=$((rounds + 1))
done"#;

/// Kills the group and the session of one process. Dropping it does that, and waits until it is
/// done.
pub struct Warden(Child);

impl Warden {
    /// Start it before the process that it is to watch, so that no kill can come in between.
    pub fn start() -> io::Result<Self> {
        let shell = Command::new("/bin/sh")
            .args(["-c", SCRIPT])
            .env_clear()
            .current_dir("/")
            // A signal to our whole group must not reach it.
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        Ok(Self(shell))
    }

    /// The `leader` must have started a group or a session of its own. It replaces an earlier one.
    pub fn watch(&mut self, leader: u32) -> io::Result<()> {
        self.tell(&format!("{leader}\n"))
    }

    /// Call it before the leader is reaped, since its id may then be another's.
    pub fn forget(&mut self) -> io::Result<()> {
        self.tell("\n")
    }

    fn tell(&mut self, line: &str) -> io::Result<()> {
        let pipe = self.0.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        pipe.write_all(line.as_bytes())
    }
}

impl Drop for Warden {
    fn drop(&mut self) {
        // Waiting closes the pipe first.
        let _ = self.0.wait();
    }
}
