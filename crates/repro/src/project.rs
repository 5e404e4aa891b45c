//! Opens the buggy and the fixed version of a Java project. Nothing here writes to either.

use std::path::{Path, PathBuf};

use bugsmith_files::Error;

use crate::roots::{Roots, modules};
use crate::source::{Source, read_sources};

/// One of the two versions of a project.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Version {
    Buggy,
    Fixed,
}

/// A Java project, or one module of it, with its sources read.
#[derive(Debug)]
pub struct Project {
    pub(crate) folder: PathBuf,
    pub(crate) roots: Roots,
    pub(crate) main: Vec<Source>,
    pub(crate) tests: Vec<Source>,
}

impl Project {
    /// Reads the project at `path`, which must have both main sources and tests.
    pub fn open(path: &Path, given: &Roots) -> Result<Self, Error> {
        let project = Self::open_with_optional_tests(path, given)?;
        if project.tests.is_empty() {
            let cause = "has no test class to take a candidate; add one, or pass --test-root";
            return Err(Error::input(path, cause));
        }
        Ok(project)
    }

    fn open_with_optional_tests(path: &Path, given: &Roots) -> Result<Self, Error> {
        let folder = path.canonicalize().map_err(Error::reading(path))?;
        if !folder.is_dir() {
            return Err(Error::input(path, "is not a folder"));
        }

        let roots = Roots::find(&folder, given)?;
        let mut main = read_sources(&folder, &roots.main)?;
        let tests = read_sources(&folder, &roots.tests)?;
        // The tests may be below a main root, as `src/test` is below `src`.
        main.retain(|source| !roots.tests.iter().any(|root| source.path.starts_with(root)));
        if main.is_empty() {
            let cause = format!("has no Java sources; {}", no_sources_advice(&folder));
            return Err(Error::input(path, cause));
        }

        Ok(Self {
            folder,
            roots,
            main,
            tests,
        })
    }

    pub(crate) fn main_resources(&self) -> Vec<PathBuf> {
        self.resources(&self.roots.main)
    }

    pub(crate) fn test_resources(&self) -> Vec<PathBuf> {
        self.resources(&self.roots.tests)
    }

    /// The folders in which code may look for resources: beside its sources, and among them.
    fn resources(&self, roots: &[PathBuf]) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        for root in roots {
            folders.push(self.folder.join(root.with_file_name("resources")));
            folders.push(self.folder.join(root));
        }
        folders.retain(|folder| folder.is_dir());
        folders
    }
}

fn no_sources_advice(folder: &Path) -> String {
    let modules = modules(folder);
    if modules.is_empty() {
        "name their folder with --source-root".to_owned()
    } else {
        format!("give --project one of its modules: {}", modules.join(", "))
    }
}

/// The project without the bug.
#[derive(Debug)]
pub enum Fixed {
    /// Its sources, which need not include tests.
    Tree(Project),
    /// Its compiled classes.
    Jar(PathBuf),
}

impl Fixed {
    /// Takes a file for a jar, and a folder for a tree of sources.
    pub fn open(path: &Path, roots: &Roots) -> Result<Self, Error> {
        if path.is_file() {
            let jar = std::path::absolute(path).map_err(Error::reading(path))?;
            return Ok(Self::Jar(jar));
        }
        Project::open_with_optional_tests(path, roots).map(Self::Tree)
    }

    pub(crate) fn path(&self) -> &Path {
        match self {
            Self::Tree(project) => &project.folder,
            Self::Jar(jar) => jar,
        }
    }
}
