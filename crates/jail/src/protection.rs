//! Which protections this system offers, and which are in force.

use std::io;

use bugsmith_messages::Progress;

use crate::{Error, filter, ruleset};

const LANDLOCK: &str = "landlock";
pub const NAMESPACES: &str = "namespaces";
pub const SECCOMP: &str = "seccomp";
const RLIMITS: &str = "rlimits";

/// A protection, and whether it works here.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Protection {
    pub name: &'static str,
    /// What a program cannot do while the protection is there.
    pub stops: &'static str,
    /// Why the protection is not there. It is `None` if it works.
    pub missing: Option<String>,
}

impl Protection {
    /// Tries each protection for real.
    pub fn survey() -> Vec<Self> {
        let landlock = on_spare_thread(ruleset::try_landlock).map_err(|cause| {
            format!(
                "{cause}; it needs Linux 5.13 or later with `landlock` among its security modules"
            )
        });
        let seccomp = on_spare_thread(filter::try_seccomp).map_err(|cause| cause.to_string());
        vec![
            Self {
                name: LANDLOCK,
                stops: "reading your files and writing outside its scratch folder",
                missing: landlock.err(),
            },
            Self {
                name: SECCOMP,
                stops: "using the network and starting or signalling processes",
                missing: seccomp.err(),
            },
            Self {
                name: RLIMITS,
                stops: "exhausting memory, time or output",
                missing: None,
            },
        ]
    }
}

/// Neither Landlock nor seccomp can be undone, but each holds only for the thread that asks for it.
fn on_spare_thread(attempt: fn() -> io::Result<()>) -> io::Result<()> {
    let thread = std::thread::Builder::new().spawn(attempt)?;
    match thread.join() {
        Ok(result) => result,
        Err(_) => Err(io::Error::other("the attempt did not finish")),
    }
}

/// The protections that are in force.
pub(crate) struct Isolation {
    pub(crate) names: Vec<String>,
    pub(crate) has_landlock: bool,
    pub(crate) has_seccomp: bool,
}

impl Isolation {
    /// Takes those of the `protections` that work. One that does not is an error, or only a warning
    /// if that is allowed.
    pub(crate) fn new(
        protections: Vec<Protection>,
        allow_missing: bool,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let mut names = Vec::new();
        let mut gaps = Vec::new();
        for protection in protections {
            let Protection { name, stops, .. } = protection;
            match protection.missing {
                None => names.push(name.to_owned()),
                Some(cause) => {
                    gaps.push(format!(
                        "{name}, which stops a program from {stops} ({cause})"
                    ));
                }
            }
        }

        if !gaps.is_empty() && !allow_missing {
            return Err(Error::Unprotected(gaps.join("; and ")));
        }
        for gap in gaps {
            progress.warn(&format!("running programs without {gap}"));
        }

        Ok(Self {
            has_landlock: names.iter().any(|name| name == LANDLOCK),
            has_seccomp: names.iter().any(|name| name == SECCOMP),
            names,
        })
    }
}
