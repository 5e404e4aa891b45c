//! What all workers share to run Python programs.

use std::convert::Infallible;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use bugsmith_files::content_key;
use bugsmith_jail::{Error, Jail};
use bugsmith_messages::Progress;
use bugsmith_records::Project;
use bugsmith_workers::Memo;

use crate::Python;
use crate::compiler::Unit;
use crate::pytest::{Editable, Siblings};
use crate::python::path_and_time;

/// The most bytes of compiled tests that are kept in memory.
const MAX_COMPILED_BYTES: usize = 48 << 20;

/// One of these changes when the system gains a program, a library or a locale.
const SIGNS_OF_INSTALLS: [&str; 5] = [
    "/etc/ld.so.cache",
    "/usr/bin",
    "/usr/lib/locale",
    "/usr/lib/locale/locale-archive",
    "/usr/share",
];

/// An interpreter, and the jail in which its processes run.
pub struct Runtime {
    pub python: Python,
    pub jail: Arc<Jail>,
    /// Marshalled code, by the key of its tests and how they were compiled. Compiling the
    /// tests is most of the cost of a short run, so it is done once for all programs of a problem.
    pub(crate) compiled_tests: Memo<(String, Unit), Arc<[u8]>>,
    /// The marshalled code of our own modules, by their names.
    pub(crate) compiled_modules: Memo<&'static str, Arc<[u8]>>,
    editables: OnceLock<Vec<Editable>>,
    /// By the key of the project.
    siblings: Memo<String, Arc<Siblings>>,
    takes_modules_backwards: AtomicBool,
    runs: AtomicUsize,
}

impl Runtime {
    /// Checks the protections. It starts no interpreter yet.
    pub fn new(
        python: Python,
        allow_missing_protections: bool,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        Ok(Self {
            jail: Jail::new(python.protections(), allow_missing_protections, progress)?.into(),
            python,
            compiled_tests: Memo::with_budget(MAX_COMPILED_BYTES, |code| code.len()),
            compiled_modules: Memo::default(),
            editables: OnceLock::new(),
            siblings: Memo::default(),
            takes_modules_backwards: AtomicBool::new(false),
            runs: AtomicUsize::new(0),
        })
    }

    /// A hash of what could change the result of a `project`'s tests, and of no other program.
    pub fn surroundings_of(&self, project: &Project) -> String {
        let has_namespaces = self.jail.why_no_namespaces().is_none().to_string();
        let mut parts = vec![self.siblings(project).identity.clone(), has_namespaces];
        parts.extend(SIGNS_OF_INSTALLS.map(|path| path_and_time(Path::new(path))));
        content_key(&parts)
    }

    pub(crate) fn editables(&self) -> &[Editable] {
        self.editables
            .get_or_init(|| Editable::find_all(&self.python))
    }

    pub(crate) fn siblings(&self, project: &Project) -> Arc<Siblings> {
        let find = || Ok::<_, Infallible>(Arc::new(Siblings::among(self.editables(), project)));
        let Ok(siblings) = self.siblings.get_or_make(project.key().to_owned(), find);
        siblings
    }

    /// How many children have been forked.
    pub fn runs(&self) -> usize {
        self.runs.load(Ordering::Relaxed)
    }

    /// It is true for every second caller.
    pub(crate) fn takes_modules_backwards(&self) -> bool {
        self.takes_modules_backwards
            .fetch_xor(true, Ordering::Relaxed)
    }

    pub(crate) fn count_run(&self) {
        self.runs.fetch_add(1, Ordering::Relaxed);
    }
}
