//! Finds the JDK.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use walkdir::WalkDir;

use bugsmith_toolchain::Missing;

/// An installed Java with a compiler.
#[derive(Debug, Clone)]
pub struct Jdk {
    pub home: PathBuf,
    /// The major version, such as 8 or 17.
    pub release: u32,
    version: String,
}

impl Jdk {
    /// Finds the JDK at `home`, or else the one whose `java` is on the PATH.
    pub fn find(home: Option<&Path>) -> Result<Self, Missing> {
        let java = match home {
            Some(home) => home.join("bin/java"),
            None => PathBuf::from("java"),
        };
        // `java` is asked where it lives, since version managers put a script in its place.
        let properties = Properties::ask(java)?;

        // Java 8 names the runtime, which is a folder inside the JDK.
        let runtime = Path::new(properties.get("java.home")?);
        let mut homes = runtime.ancestors().take(2);
        let Some(home) = homes.find(|home| home.join("bin/javac").is_file()) else {
            return Err(Jdk::unusable(format!(
                "{} has no compiler",
                runtime.display()
            )));
        };

        // Java 8 calls itself 1.8.
        let release = properties.get("java.specification.version")?;
        Ok(Self {
            home: home.to_owned(),
            release: release.trim_start_matches("1.").parse().unwrap_or(0),
            version: properties.get("java.version")?.to_owned(),
        })
    }

    /// Says that no JDK can be used, for this `cause`.
    pub fn unusable(cause: String) -> Missing {
        Missing {
            name: "JDK",
            cause,
            advice: "Install a JDK, or name one with --java-home DIR.",
        }
    }

    /// The full version, such as `17.0.15`.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// What a JVM must be able to read.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut files = Vec::new();
        // Distributions keep the settings in /etc, behind links.
        for entry in WalkDir::new(&self.home).into_iter().flatten() {
            if entry.path_is_symlink() && entry.path().is_file() {
                files.push(entry.into_path());
            }
        }
        // Conda keeps the JDK's shared libraries one folder up.
        if let Some(parent) = self.home.parent()
            && parent.ends_with("lib")
        {
            files.push(parent.to_owned());
        }
        files.push(self.home.clone());
        // Debian's jars name each other.
        files.push("/usr/share/java".into());
        files
    }
}

/// The system properties that a `java` printed.
struct Properties {
    java: PathBuf,
    listing: String,
}

impl Properties {
    fn ask(java: PathBuf) -> Result<Self, Missing> {
        let output = Command::new(&java)
            .args(["-XshowSettings:properties", "-version"])
            .stdin(Stdio::null())
            .output()
            .map_err(|cause| Jdk::unusable(format!("cannot run {}: {cause}", java.display())))?;
        let listing = String::from_utf8_lossy(&output.stderr).into_owned();
        Ok(Self { java, listing })
    }

    fn get(&self, name: &str) -> Result<&str, Missing> {
        for line in self.listing.lines() {
            if let Some((key, value)) = line.trim().split_once(" = ")
                && key == name
            {
                return Ok(value);
            }
        }
        let java = self.java.display();
        Err(Jdk::unusable(format!("{java} did not tell its {name}")))
    }
}
