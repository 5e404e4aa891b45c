//! Which protections this system offers.

use std::io;

use crate::{Python, confine, filter};

/// A protection, and whether it works here.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Protection {
    pub name: &'static str,
    /// What a program cannot do while it is there.
    pub stops: &'static str,
    /// Why it is not there.
    pub missing: Option<String>,
}

pub(crate) const LANDLOCK: &str = "landlock";
pub(crate) const SECCOMP: &str = "seccomp";

impl Protection {
    /// Tries each protection for real.
    pub fn survey(python: &Python) -> Vec<Self> {
        let landlock = on_spare_thread(confine::try_landlock)
            .map(|cause| format!("{cause}; it needs Linux 5.13 or later with `landlock` among its security modules"));
        let seccomp = on_spare_thread(filter::try_seccomp)
            .or_else(|| (!python.has_ctypes).then(|| "this Python was built without ctypes".to_owned()));
        vec![
            Self {
                name: LANDLOCK,
                stops: "reading your files and writing outside its scratch folder",
                missing: landlock,
            },
            Self { name: SECCOMP, stops: "using the network and starting or signalling processes", missing: seccomp },
            Self { name: "rlimits", stops: "exhausting memory, time or output", missing: None },
        ]
    }
}

/// Neither protection can be undone, but both hold for one thread only.
fn on_spare_thread(attempt: fn() -> io::Result<()>) -> Option<String> {
    let result = std::thread::Builder::new()
        .spawn(attempt)
        .and_then(|thread| thread.join().unwrap_or_else(|_| Err(io::Error::other("the attempt did not finish"))));
    result.err().map(|cause| cause.to_string())
}
