//! A Java project's layout and sources. Nothing here writes to it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use bugsmith_records::Error;
use walkdir::WalkDir;

use crate::lexer::tokens;

/// Maven's and Gradle's first; the others are usual with Ant.
const MAIN_ROOTS: [&str; 4] = ["src/main/java", "src/java", "source", "src"];
const TEST_ROOTS: [&str; 4] = ["src/test/java", "src/test", "test", "tests"];
/// Maven's templating plugin fills in their constants, and they compile without that.
const TEMPLATES: &str = "src/main/java-templates";

/// Source folders that the user names, from the project's own. Where there are none, they are looked for.
#[derive(Debug, Clone, Default)]
pub struct Roots {
    pub main: Vec<PathBuf>,
    pub tests: Vec<PathBuf>,
}

#[derive(Debug)]
pub struct Project {
    pub(super) folder: PathBuf,
    pub(super) roots: Roots,
    pub(super) main: Vec<Source>,
    pub(super) tests: Vec<Source>,
}

#[derive(Debug)]
pub(super) struct Source {
    /// From the project's folder.
    pub(super) path: PathBuf,
    /// From its root.
    pub(super) name: String,
    pub(super) text: String,
    is_latin1: bool,
}

impl Project {
    pub fn open(shown: &Path, given: &Roots) -> Result<Self, Error> {
        let project = Self::open_main(shown, given)?;
        if project.tests.is_empty() {
            return Err(Error::input(
                shown,
                "has no test class to take a candidate; add one, or pass --test-root",
            ));
        }
        Ok(project)
    }

    /// It need not have tests.
    pub(super) fn open_main(shown: &Path, given: &Roots) -> Result<Self, Error> {
        let folder = shown
            .canonicalize()
            .map_err(|cause| Error::input(shown, cause))?;
        if !folder.is_dir() {
            return Err(Error::input(shown, "is not a folder"));
        }
        let pom = fs::read_to_string(folder.join("pom.xml")).unwrap_or_default();
        let find = |given: &[PathBuf], element, usual: &[&str]| -> Result<Vec<PathBuf>, Error> {
            if !given.is_empty() {
                return given.iter().map(|root| inside(&folder, root)).collect();
            }
            let all = in_pom(&pom, element)
                .into_iter()
                .chain(usual.iter().map(PathBuf::from));
            Ok(all
                .filter_map(|root| inside(&folder, &root).ok())
                .take(1)
                .collect())
        };
        let mut roots = Roots {
            main: find(&given.main, "sourceDirectory", &MAIN_ROOTS)?,
            tests: find(&given.tests, "testSourceDirectory", &TEST_ROOTS)?,
        };
        if given.main.is_empty() && roots.main == [Path::new(MAIN_ROOTS[0])] {
            roots.main.extend(inside(&folder, Path::new(TEMPLATES)));
        }
        let (mut main, tests) = (read(&folder, &roots.main)?, read(&folder, &roots.tests)?);
        main.retain(|source| !roots.tests.iter().any(|root| source.path.starts_with(root)));
        if main.is_empty() {
            return Err(Error::input(
                shown,
                format!("has no Java sources; {}", advice(&folder)),
            ));
        }
        Ok(Self {
            folder,
            roots,
            main,
            tests,
        })
    }

    /// The folders in which code may look for resources: beside the sources, and among them.
    pub(super) fn resources(&self, roots: &[PathBuf]) -> Vec<PathBuf> {
        let folders = roots
            .iter()
            .flat_map(|root| [root.with_file_name("resources"), root.clone()]);
        folders
            .map(|folder| self.folder.join(folder))
            .filter(|folder| folder.is_dir())
            .collect()
    }
}

/// `root` from `folder`, which must hold it.
fn inside(folder: &Path, root: &Path) -> Result<PathBuf, Error> {
    let path = folder.join(root);
    let found = path
        .strip_prefix(folder)
        .ok()
        .filter(|root| path.is_dir() && root.iter().all(|part| part != ".."));
    found
        .map(|root| root.components().collect())
        .ok_or_else(|| Error::input(&path, "is not a folder in the project"))
}

fn in_pom(pom: &str, element: &str) -> Option<PathBuf> {
    let document = roxmltree::Document::parse(pom).ok()?;
    let build = document
        .root_element()
        .children()
        .find(|node| node.has_tag_name("build"))?;
    let text = build
        .children()
        .find(|node| node.has_tag_name(element))?
        .text()?
        .trim();
    Some(
        text.trim_start_matches("${basedir}/")
            .trim_start_matches("${project.basedir}/")
            .into(),
    )
}

fn advice(folder: &Path) -> String {
    let entries = WalkDir::new(folder)
        .min_depth(1)
        .max_depth(2)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    let modules = entries.filter(|entry| entry.path().join(MAIN_ROOTS[0]).is_dir());
    let names: Vec<String> = modules
        .filter_map(|entry| {
            Some(
                entry
                    .path()
                    .strip_prefix(folder)
                    .ok()?
                    .display()
                    .to_string(),
            )
        })
        .take(8)
        .collect();
    if names.is_empty() {
        "name their folder with --source-root".to_owned()
    } else {
        format!("give --project one of its modules: {}", names.join(", "))
    }
}

fn read(folder: &Path, roots: &[PathBuf]) -> Result<Vec<Source>, Error> {
    let mut sources = Vec::new();
    for root in roots {
        for entry in WalkDir::new(folder.join(root)).sort_by_file_name() {
            let entry = entry.map_err(|cause| Error::input(folder, cause))?;
            let file = entry.path();
            // Tests run on the class path, where a module's declaration has no place.
            if file.extension().is_none_or(|end| end != "java")
                || file.ends_with("module-info.java")
                || !file.is_file()
            {
                continue;
            }
            let name = file.strip_prefix(folder.join(root)).unwrap_or(file);
            let (text, is_latin1) =
                match String::from_utf8(fs::read(file).map_err(|cause| Error::input(file, cause))?)
                {
                    Ok(text) => (text, false),
                    Err(error) => (
                        error.as_bytes().iter().copied().map(char::from).collect(),
                        true,
                    ),
                };
            sources.push(Source {
                path: root.join(name),
                name: name.to_string_lossy().into_owned(),
                text,
                is_latin1,
            });
        }
    }
    Ok(sources)
}

impl Source {
    #[cfg(test)]
    pub(super) fn of(name: &str, text: &str) -> Self {
        Self {
            path: name.into(),
            name: name.to_owned(),
            text: text.to_owned(),
            is_latin1: false,
        }
    }

    pub(super) fn class_name(&self) -> &str {
        self.name
            .rsplit('/')
            .next()
            .unwrap_or_default()
            .trim_end_matches(".java")
    }

    pub(super) fn package(&self) -> String {
        tokens(&self.text)
            .skip_while(|&token| token != "package")
            .skip(1)
            .take_while(|&token| token != ";")
            .collect()
    }

    /// `text` in this file's encoding, with Java's escapes for what that lacks.
    pub(super) fn encode(&self, text: &str) -> Vec<u8> {
        if !self.is_latin1 {
            return text.into();
        }
        let unit = |unit: u16| {
            u8::try_from(unit)
                .map_or_else(|_| format!("\\u{unit:04x}").into_bytes(), |byte| vec![byte])
        };
        text.encode_utf16().flat_map(unit).collect()
    }
}

/// Copies a tree without its history. Links are followed, so that nothing in the copy leads back to the original.
pub(super) fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    // The temporary folder may be inside the project.
    let wanted = |entry: &walkdir::DirEntry| {
        entry.file_name() != ".git" && (entry.depth() == 0 || !to.starts_with(entry.path()))
    };
    // What cannot be entered is a dangling link, a loop or someone else's folder, which a build cannot use either.
    for entry in WalkDir::new(from)
        .follow_links(true)
        .into_iter()
        .filter_entry(wanted)
        .flatten()
    {
        let target = to.join(entry.path().strip_prefix(from).map_err(io::Error::other)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(target)?;
        } else if entry.file_type().is_file() {
            fs::copy(entry.path(), &target)?;
            // Builds go by these times to skip work.
            File::open(target)?.set_modified(entry.metadata()?.modified()?)?;
        }
    }
    Ok(())
}
