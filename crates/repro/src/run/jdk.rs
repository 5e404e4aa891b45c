//! Finds the JDK.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use walkdir::WalkDir;

use super::Error;

#[derive(Debug, Clone)]
pub struct Jdk {
    pub(super) home: PathBuf,
    /// As 8 or 17.
    pub(super) release: u32,
    version: String,
}

impl Jdk {
    /// The one at `home`, or else the one whose `java` is on the PATH.
    pub fn find(home: Option<&Path>) -> Result<Self, Error> {
        let java = home.map_or_else(|| "java".into(), |home| home.join("bin/java"));
        // It is asked where it lives, since version managers put a script in its place.
        let output = Command::new(&java)
            .args(["-XshowSettings:properties", "-version"])
            .stdin(Stdio::null())
            .output();
        let output = output
            .map_err(|cause| Error::Jdk(format!("cannot run {}: {cause}", java.display())))?;
        let settings = String::from_utf8_lossy(&output.stderr);
        let property = |name: &str| {
            let value = settings
                .lines()
                .find_map(|line| line.trim().strip_prefix(name)?.strip_prefix(" = "));
            value.ok_or_else(|| Error::Jdk(format!("{} did not tell its {name}", java.display())))
        };
        let runtime = Path::new(property("java.home")?);
        // Java 8 names the runtime inside the JDK.
        let home = runtime
            .ancestors()
            .take(2)
            .find(|home| home.join("bin/javac").is_file());
        Ok(Self {
            home: home
                .ok_or_else(|| Error::Jdk(format!("{} has no compiler", runtime.display())))?
                .to_owned(),
            release: property("java.specification.version")?
                .trim_start_matches("1.")
                .parse()
                .unwrap_or(0),
            version: property("java.version")?.to_owned(),
        })
    }

    pub fn version(&self) -> &str {
        &self.version
    }

    /// What a JVM must be able to read.
    pub(super) fn files(&self) -> Vec<PathBuf> {
        // Distributions keep the settings in /etc, behind links.
        let links = WalkDir::new(&self.home)
            .into_iter()
            .flatten()
            .filter(|entry| entry.path_is_symlink());
        let mut files: Vec<PathBuf> = links
            .map(|link| link.into_path())
            .filter(|link| link.is_file())
            .collect();
        // Conda keeps the JDK's shared libraries one folder up, and Debian's jars name each other.
        files.extend(
            self.home
                .parent()
                .filter(|parent| parent.ends_with("lib"))
                .map(Path::to_owned),
        );
        files.extend([self.home.clone(), "/usr/share/java".into()]);
        files
    }
}
