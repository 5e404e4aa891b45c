//! Lists the project's libraries, as the user or the build tool names them.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use bugsmith_files::Error as FileError;

use crate::build_tool::Build;
use crate::error::Error;

/// A jar that is needed to run JUnit 5. Maven's test plugin brings these itself, so projects seldom
/// list them.
struct Companion {
    group: &'static str,
    artifact: &'static str,
    /// The artifact that projects do list, which has the same group and version.
    goes_with: &'static str,
}

const COMPANIONS: [Companion; 3] = [
    Companion {
        group: "org.junit.jupiter",
        artifact: "junit-jupiter-engine",
        goes_with: "junit-jupiter-api",
    },
    Companion {
        group: "org.junit.platform",
        artifact: "junit-platform-engine",
        goes_with: "junit-platform-commons",
    },
    Companion {
        group: "org.junit.platform",
        artifact: "junit-platform-launcher",
        goes_with: "junit-platform-commons",
    },
];

/// The jars and folders of classes that the project and its tests need.
pub(crate) struct Libraries {
    pub(crate) paths: Vec<PathBuf>,
    /// The build that named them, if one did. It is kept because some of the paths may lead into
    /// its copy of the project, where it built the other modules.
    build: Option<Build>,
}

impl Libraries {
    /// Reads `classpath` as `java -cp` does: entries between colons, with `DIR/*` for the jars in a
    /// folder.
    pub(crate) fn from_classpath(classpath: &OsStr) -> Result<Self, Error> {
        let mut paths = Vec::new();
        for entry in std::env::split_paths(classpath) {
            if entry.as_os_str().is_empty() {
                continue;
            }
            let expanded = expand_entry(&entry).map_err(|cause| {
                FileError::input(&entry, format!("is on the class path, but: {cause}"))
            })?;
            paths.extend(expanded);
        }
        Ok(Self::with_companions(paths, None))
    }

    /// Asks the project's Maven or Gradle.
    pub(crate) fn from_build_tool(project: &Path, java_home: &Path) -> Result<Self, Error> {
        let build = Build::copy_of(project, java_home)?;
        let paths = build.list_libraries()?;
        Ok(Self::with_companions(paths, Some(build)))
    }

    fn with_companions(paths: Vec<PathBuf>, build: Option<Build>) -> Self {
        let mut libraries = Self { paths, build };
        for companion in &COMPANIONS {
            if libraries.find(companion.artifact).is_none()
                && let Some(jar) = libraries.locate(companion)
            {
                libraries.paths.push(jar);
            }
        }
        libraries
    }

    /// Looks for a companion where the jar that it goes with is kept, and has it fetched if it is
    /// not there.
    fn locate(&self, companion: &Companion) -> Option<PathBuf> {
        let listed = self.find(companion.goes_with)?;
        let jar = listed
            .to_string_lossy()
            .replace(companion.goes_with, companion.artifact);
        let jar = PathBuf::from(jar);

        // Maven keeps a jar in a folder that is named after its version.
        if !jar.exists()
            && let Some(build) = &self.build
            && let Some(version) = listed.parent().and_then(Path::file_name)
        {
            let Companion {
                group, artifact, ..
            } = companion;
            build.fetch(&format!("{group}:{artifact}:{}", version.display()));
        }
        if jar.exists() { Some(jar) } else { None }
    }

    fn find(&self, artifact: &str) -> Option<&PathBuf> {
        self.paths.iter().find(|path| {
            let name = path.file_name().unwrap_or_default();
            name.to_string_lossy().starts_with(artifact)
        })
    }
}

/// The absolute paths that one entry of a class path stands for.
fn expand_entry(entry: &Path) -> io::Result<Vec<PathBuf>> {
    let path = std::path::absolute(entry)?;
    if path.ends_with("*")
        && let Some(folder) = path.parent()
    {
        return jars_in(folder);
    }
    // Java would pass over a missing entry in silence.
    path.metadata()?;
    Ok(vec![path])
}

fn jars_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut jars = Vec::new();
    for entry in fs::read_dir(folder)?.flatten() {
        let path = entry.path();
        if path.extension().is_some_and(|ending| ending == "jar") {
            jars.push(path);
        }
    }
    jars.sort();
    Ok(jars)
}
