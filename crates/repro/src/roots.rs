//! Finds the folders that hold a project's sources.

use std::fs;
use std::path::{Path, PathBuf};

use bugsmith_files::Error;
use walkdir::WalkDir;

/// Where Maven and Gradle keep the main sources.
const STANDARD_MAIN_ROOT: &str = "src/main/java";
/// Maven's templating plugin fills in constants in these sources, but they compile without that.
const TEMPLATE_ROOT: &str = "src/main/java-templates";

const MAIN: Convention = Convention {
    pom_element: "sourceDirectory",
    usual_roots: [STANDARD_MAIN_ROOT, "src/java", "source", "src"],
};
const TESTS: Convention = Convention {
    pom_element: "testSourceDirectory",
    usual_roots: ["src/test/java", "src/test", "test", "tests"],
};

const MAX_MODULE_DEPTH: usize = 2;
const MAX_MODULES: usize = 8;

/// A project's source folders, relative to its own. Where a list is empty, they are looked for.
#[derive(Debug, Clone, Default)]
pub struct Roots {
    /// The folders of the main sources.
    pub main: Vec<PathBuf>,
    /// The folders of the tests.
    pub tests: Vec<PathBuf>,
}

impl Roots {
    /// Checks the roots that the user has given, and looks for the others.
    pub(crate) fn find(project: &Path, given: &Self) -> Result<Self, Error> {
        let pom = fs::read_to_string(project.join("pom.xml")).unwrap_or_default();
        let mut main = MAIN.find_roots(project, &pom, &given.main)?;
        let tests = TESTS.find_roots(project, &pom, &given.tests)?;

        if given.main.is_empty()
            && main == [Path::new(STANDARD_MAIN_ROOT)]
            && let Ok(templates) = checked_root(project, Path::new(TEMPLATE_ROOT))
        {
            main.push(templates);
        }
        Ok(Self { main, tests })
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &PathBuf> {
        self.main.iter().chain(&self.tests)
    }
}

/// Where projects keep one kind of source.
struct Convention {
    /// The element of `pom.xml` that may name the root.
    pom_element: &'static str,
    /// The first is Maven's and Gradle's, and the others are usual with Ant.
    usual_roots: [&'static str; 4],
}

impl Convention {
    /// The given roots or, if there are none, the first conventional one that exists.
    fn find_roots(
        &self,
        project: &Path,
        pom: &str,
        given: &[PathBuf],
    ) -> Result<Vec<PathBuf>, Error> {
        if !given.is_empty() {
            return given
                .iter()
                .map(|root| checked_root(project, root))
                .collect();
        }

        if let Some(root) = self.root_in_pom(pom)
            && let Ok(root) = checked_root(project, &root)
        {
            return Ok(vec![root]);
        }
        for root in self.usual_roots {
            if let Ok(root) = checked_root(project, Path::new(root)) {
                return Ok(vec![root]);
            }
        }
        Ok(Vec::new())
    }

    fn root_in_pom(&self, pom: &str) -> Option<PathBuf> {
        let document = roxmltree::Document::parse(pom).ok()?;
        let build = document
            .root_element()
            .children()
            .find(|node| node.has_tag_name("build"))?;
        let element = build
            .children()
            .find(|node| node.has_tag_name(self.pom_element))?;
        let root = element
            .text()?
            .trim()
            .trim_start_matches("${basedir}/")
            .trim_start_matches("${project.basedir}/");
        Some(root.into())
    }
}

/// Makes `root` relative to the project, of which it must be a folder.
fn checked_root(project: &Path, root: &Path) -> Result<PathBuf, Error> {
    let path = project.join(root);
    if let Ok(relative) = path.strip_prefix(project)
        && path.is_dir()
        && relative.iter().all(|part| part != "..")
    {
        return Ok(relative.components().collect());
    }
    Err(Error::input(&path, "is not a folder in the project"))
}

/// The first few folders in `project` that have sources in the standard place.
pub(crate) fn modules(project: &Path) -> Vec<String> {
    let entries = WalkDir::new(project)
        .min_depth(1)
        .max_depth(MAX_MODULE_DEPTH)
        .sort_by_file_name();

    let mut names = Vec::new();
    for entry in entries.into_iter().flatten() {
        if entry.path().join(STANDARD_MAIN_ROOT).is_dir()
            && let Ok(name) = entry.path().strip_prefix(project)
        {
            names.push(name.display().to_string());
        }
        if names.len() == MAX_MODULES {
            break;
        }
    }
    names
}
