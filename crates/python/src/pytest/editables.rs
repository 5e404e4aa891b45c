//! Finds the packages that are installed with `-e`, and so lie outside their environment.
//!
//! A project's tests may read the modules of such a *sibling*, but nothing beside them, where its
//! checkout has its author's files. No `.pth` file is run for this, since some start a build.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use bugsmith_files::content_key;
use bugsmith_records::Project;
use regex::Regex;
use walkdir::WalkDir;

use crate::Python;
use crate::python::path_and_time;

/// All that is in a folder of this name is meant to be imported.
const FOLDERS_OF_MODULES: [&str; 3] = ["src", "site-packages", "dist-packages"];
/// Any checkout may have these, so they do not tell which project it is.
const COMMON_NAMES: [&str; 7] = [
    "benchmarks",
    "docs",
    "examples",
    "scripts",
    "test",
    "tests",
    "tools",
];

/// How the import hooks of setuptools and of `editables` name a module and its place.
static MAPPING: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"'([\w.]+)'[:,] '(/[^']+)'").ok());

/// One install with `-e`.
#[derive(Debug, Default)]
pub(crate) struct Editable {
    /// The folder or the file of each of its modules, by the module's name.
    modules: BTreeMap<String, PathBuf>,
    /// An older kind of install keeps its metadata beside them.
    metadata: Vec<PathBuf>,
}

/// What a project's tests may read of the editable installs.
pub(crate) struct Siblings {
    pub(crate) files: Vec<PathBuf>,
    /// A hash that changes when one of the files does.
    pub(crate) identity: String,
}

impl Editable {
    pub(crate) fn find_all(python: &Python) -> Vec<Self> {
        let mut found = Vec::new();
        for folder in &python.module_path {
            for file in entries(folder) {
                if file.extension().is_some_and(|ending| ending == "pth") {
                    let text = fs::read_to_string(&file).unwrap_or_default();
                    found.extend(text.lines().map(|line| Self::of_line(line, folder, &file)));
                }
            }
        }
        found
    }

    /// The folders in which Python finds its modules.
    pub(crate) fn folders(&self) -> impl Iterator<Item = &Path> {
        self.modules.values().filter_map(|path| path.parent())
    }

    /// What a `line` of a `.pth` `file` in this `folder` installs.
    fn of_line(line: &str, folder: &Path, file: &Path) -> Self {
        if let Some(statement) = line.strip_prefix("import ") {
            let hook = statement.split(';').next().unwrap_or_default().trim();
            return Self::of_hook(&folder.join(format!("{hook}.py")));
        }
        if line.trim().is_empty() || line.starts_with('#') {
            return Self::default();
        }
        Self::in_folder(&folder.join(line.trim_end()), &name_of(file))
    }

    fn of_hook(hook: &Path) -> Self {
        let text = fs::read_to_string(hook).unwrap_or_default();
        let mut editable = Self::default();
        for mapping in MAPPING.iter().flat_map(|it| it.captures_iter(&text)) {
            let mut path = PathBuf::from(&mapping[2]);
            if path.ends_with("__init__.py") {
                path.pop();
            } else if !path.exists() {
                path.set_extension("py");
            }
            editable.modules.insert(mapping[1].to_owned(), path);
        }
        editable
    }

    /// The name of the `.pth` file is that of the package, and so tells a module from a script.
    fn in_folder(folder: &Path, name_of_file: &str) -> Self {
        let holds_only_modules = FOLDERS_OF_MODULES.iter().any(|name| folder.ends_with(name));
        let mut editable = Self::default();
        for path in entries(folder) {
            let name = name_of(&path);
            let (module, ending) = name.split_once('.').unwrap_or((&name, ""));
            let is_code = ending == "py" || name.ends_with(".so") || path.is_dir();
            if name.ends_with(".egg-info") || name.ends_with(".dist-info") {
                editable.metadata.push(path);
            } else if is_code
                && !module.is_empty()
                && (holds_only_modules
                    || path.join("__init__.py").is_file()
                    || name_of_file.contains(module))
            {
                editable.modules.insert(module.to_owned(), path);
            }
        }
        editable
    }
}

impl Siblings {
    /// The `project`'s own install is none, since a sample could run the code that it was to write.
    pub(crate) fn among(editables: &[Editable], project: &Project) -> Self {
        let mut files = Vec::new();
        for editable in editables {
            files.extend_from_slice(&editable.metadata);
            let mut modules = editable.modules.clone();
            modules.retain(|name, _| !COMMON_NAMES.contains(&name.as_str()));
            let is_own = modules
                .iter()
                .any(|(name, path)| has_module(project, name, path));
            if !is_own {
                files.extend(modules.into_values());
            }
        }

        let mut stamps = Vec::new();
        for file in &files {
            let walk = WalkDir::new(file).sort_by_file_name().into_iter();
            for entry in walk
                .filter_entry(|it| it.file_name() != "__pycache__")
                .flatten()
            {
                if !entry.file_type().is_dir() {
                    stamps.push(path_and_time(entry.path()));
                }
            }
        }
        Self {
            files,
            identity: content_key(&stamps),
        }
    }
}

/// Whether the `project` has a module of this name too, which is installed from `place`.
fn has_module(project: &Project, module: &str, place: &Path) -> bool {
    // Several projects can share a namespace, each with its own packages in it.
    if place.is_dir() && !place.join("__init__.py").exists() {
        return entries(place).iter().any(|inner| {
            let name = inner.file_stem().unwrap_or_default().to_string_lossy();
            !inner.is_symlink() && has_module(project, &format!("{module}.{name}"), inner)
        });
    }

    let roots = project.facts().import_roots.iter().map(Path::new);
    for root in roots.chain([Path::new("")]) {
        let stem = root.join(module.replace('.', "/"));
        for file in [stem.with_extension("py"), stem.join("__init__.py")] {
            if project.snapshot().file(&file.to_string_lossy()).is_some() {
                return true;
            }
        }
    }
    false
}

/// They are in order, and none if the folder cannot be read.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let listing = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = listing.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn name_of(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}
