//! Which protections this system offers.

use std::io;

use crate::{Error, Python, confine, filter};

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
        let mut protections = Self::of_system();
        for protection in protections
            .iter_mut()
            .filter(|found| found.name == SECCOMP && !python.has_ctypes)
        {
            protection
                .missing
                .get_or_insert_with(|| "this Python was built without ctypes".to_owned());
        }
        protections
    }

    /// The names of those that work. One that does not is an error, or else a warning.
    pub(crate) fn in_force(
        all: Vec<Self>,
        allow_missing: bool,
        warn: fn(&str),
    ) -> Result<Vec<String>, Error> {
        let mut isolation = Vec::new();
        let mut missing = Vec::new();
        for Self {
            name,
            stops,
            missing: cause,
        } in all
        {
            match cause {
                Some(cause) => missing.push(format!(
                    "{name}, which stops a program from {stops} ({cause})"
                )),
                None => isolation.push(name.to_owned()),
            }
        }
        if !missing.is_empty() && !allow_missing {
            return Err(Error::Unprotected(missing.join("; and ")));
        }
        missing
            .iter()
            .for_each(|missing| warn(&format!("running programs without {missing}")));
        Ok(isolation)
    }

    pub(crate) fn of_system() -> Vec<Self> {
        let landlock = on_spare_thread(confine::try_landlock).map(|cause| {
            format!(
                "{cause}; it needs Linux 5.13 or later with `landlock` among its security modules"
            )
        });
        let seccomp = on_spare_thread(filter::try_seccomp);
        vec![
            Self {
                name: LANDLOCK,
                stops: "reading your files and writing outside its scratch folder",
                missing: landlock,
            },
            Self {
                name: SECCOMP,
                stops: "using the network and starting or signalling processes",
                missing: seccomp,
            },
            Self {
                name: "rlimits",
                stops: "exhausting memory, time or output",
                missing: None,
            },
        ]
    }
}

/// Neither protection can be undone, but both hold for one thread only.
fn on_spare_thread(attempt: fn() -> io::Result<()>) -> Option<String> {
    let result = std::thread::Builder::new()
        .spawn(attempt)
        .and_then(|thread| {
            thread
                .join()
                .unwrap_or_else(|_| Err(io::Error::other("the attempt did not finish")))
        });
    result.err().map(|cause| cause.to_string())
}
