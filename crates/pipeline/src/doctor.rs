//! Checks that this machine can run programs, confined.

use std::fs;
use std::path::PathBuf;

use bugsmith_downloads::Source;
use bugsmith_files::{paths, sha256};
use bugsmith_jail::{NAMESPACES, Protection};
use bugsmith_judge::{Job, Options, Sandbox, Suite, Tools};
use bugsmith_records::Language;

use crate::Error;
use crate::running::{find_python, with_real_paths};

/// What older kernels refuse, and bugsmith then does for a program.
const USES_FILES: &str = "\
import fcntl, os
def f():
    os.mkdir('inner')
    fcntl.flock(open('a', 'w'), fcntl.LOCK_EX)
    os.chmod('a', 0o600)
    os.utime('a', (0, 0))
    os.rename('a', 'inner/a')
    return 1";

/// A program in each other language, with a gap for what it returns, and tests that want 1.
const TRIALS: [(Language, &str, &str); 3] = [
    (
        Language::Java,
        "class A { static int f() { return GAP; } }",
        "class B { public static void main(String[] a) { assert A.f() == 1; } }",
    ),
    (
        Language::JavaScript,
        "const f = () => GAP;",
        "console.assert(f() === 1);",
    ),
    (
        Language::Cpp,
        "int f() { return GAP; }",
        "int main() { assert(f() == 1); }",
    ),
];

/// The options of [`doctor`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct DoctorOptions {
    /// The interpreter to check. By default, `python3` on the path.
    pub python: Option<PathBuf>,
    /// The toolchains to check. By default, those on the path.
    pub tools: Tools,
}

/// One thing that [`doctor`] looked at.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Observation {
    pub name: String,
    /// A word or a size, for people. It is in capitals where something is wrong.
    pub state: String,
    pub detail: String,
}

/// What [`doctor`] concludes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Health {
    /// Whether the system has every protection of the sandbox.
    pub is_protected: bool,
    /// Whether a right program passes and a wrong one does not, in Python and with each toolchain that
    /// was named.
    pub judges_rightly: bool,
}

/// Checks Python, the other toolchains, the sandbox's protections, the cache and the downloads.
///
/// Each observation goes to `observe` at once, since those before an error help to explain it.
pub fn doctor(
    options: &DoctorOptions,
    observe: &mut dyn FnMut(Observation) -> Result<(), Error>,
) -> Result<Health, Error> {
    let python = find_python(options.python.as_deref())?;
    let place = python.executable().display();
    let detail = format!("CPython {} at {place}", python.version());
    observe(Observation::new("python", "ok", &detail))?;

    let protections = python.protections();
    for protection in &protections {
        observe(of_protection(protection))?;
    }

    let lenient = Options {
        allow_missing_protections: true,
        tools: with_real_paths(&options.tools)?,
        ..Options::default()
    };
    let sandbox = Sandbox::new(python, &lenient, ())?;
    let judges_rightly =
        passes(&sandbox, "def f(): return 1")? && !passes(&sandbox, "def f(): return 2")?;
    let state = if judges_rightly { "ok" } else { "FAILED" };
    let detail = "a right program passes and a wrong one does not";
    observe(Observation::new("trial", state, detail))?;

    let (state, detail) = if passes(&sandbox, USES_FILES)? {
        (
            "ok",
            "a program can move its files, lock them, and set their modes and times",
        )
    } else {
        (
            "LIMITED",
            "a program may fail here that renames a file into another folder or sets a mode",
        )
    };
    observe(Observation::new("files", state, detail))?;

    observe(match sandbox.why_no_namespaces() {
        None => Observation::new(
            NAMESPACES,
            "ok",
            "a project's tests get a loopback and processes of their own",
        ),
        Some(cause) => {
            let detail =
                format!("a project's tests can open no socket, and signal no process: {cause}");
            Observation::new(NAMESPACES, "LIMITED", &detail)
        }
    })?;

    let has_numpy = passes(&sandbox, "import numpy\ndef f(): return 1")?;
    let state = if has_numpy { "ok" } else { "absent" };
    let detail = "needed only by programs that import it";
    observe(Observation::new("numpy", state, detail))?;

    let tools = &options.tools;
    let mut has_named_tools = true;
    for (trial, is_named) in TRIALS.into_iter().zip([
        tools.java_home.is_some(),
        tools.node.is_some(),
        tools.cxx.is_some(),
    ]) {
        let observation = of_toolchain(&sandbox, trial);
        has_named_tools &= !is_named || observation.state == "ok";
        observe(observation)?;
    }

    observe(of_cache())?;
    for source in Source::all()? {
        observe(of_download(&source))?;
    }
    Ok(Health {
        is_protected: protections
            .iter()
            .all(|protection| protection.missing.is_none()),
        judges_rightly: judges_rightly && has_named_tools,
    })
}

impl Observation {
    fn new(name: &str, state: &str, detail: &str) -> Self {
        Self {
            name: name.to_owned(),
            state: state.to_owned(),
            detail: detail.to_owned(),
        }
    }
}

/// Whether `program` runs, and its `f` returns 1.
fn passes(sandbox: &Sandbox<'_>, program: &str) -> Result<bool, Error> {
    let _span = tracing::debug_span!("trial", ?program).entered();
    let suite = Suite::function("def check(candidate):\n    assert candidate() == 1", "f");
    Ok(sandbox.run(Job::new(program, &suite))?.passed())
}

fn of_toolchain(
    sandbox: &Sandbox<'_>,
    (language, program, tests): (Language, &str, &str),
) -> Observation {
    let name = language.into_str();
    let place = match sandbox.require(language) {
        Ok(place) => place,
        Err(cause) => {
            return Observation::new(
                name,
                "absent",
                &format!("needed only for {}: {cause}", language.title()),
            );
        }
    };
    let suite = Suite::function_in(language, tests, "f");
    let passes_with = |value| {
        sandbox
            .run(Job::new(&program.replace("GAP", value), &suite))
            .map(|it| it.passed())
    };
    let (state, trouble) = match (passes_with("1"), passes_with("2")) {
        (Ok(true), Ok(false)) => ("ok", String::new()),
        (Err(cause), _) | (_, Err(cause)) => ("FAILED", format!(": {cause}")),
        _ => (
            "FAILED",
            ": it does not tell a right program from a wrong one".to_owned(),
        ),
    };
    let facts = sandbox.toolchains().remove(&language);
    let found = facts
        .map(|facts| format!("{} {}", facts.name, facts.version))
        .unwrap_or_default();
    Observation::new(
        name,
        state,
        &format!("{found} at {}{trouble}", place.display()),
    )
}

fn of_protection(protection: &Protection) -> Observation {
    let Protection { name, stops, .. } = protection;
    match &protection.missing {
        None => Observation::new(name, "ok", &format!("stops a program from {stops}")),
        Some(cause) => {
            let detail = format!("nothing stops a program from {stops}: {cause}");
            Observation::new(name, "MISSING", &detail)
        }
    }
}

fn of_cache() -> Observation {
    let path = paths::verdict_cache();
    let size = match path.metadata() {
        Ok(file) => format!("{:.1} MB", file.len() as f64 / 1e6),
        Err(_) => "empty".to_owned(),
    };
    Observation::new("cache", &size, &path.to_string_lossy())
}

fn of_download(source: &Source) -> Observation {
    let path = paths::downloads().join(&source.file);
    let state = match fs::read(&path) {
        Ok(bytes) if sha256(&bytes) == source.sha256 => "ok",
        Ok(_) => "DAMAGED",
        Err(_) => "absent",
    };
    Observation::new(&source.name, state, &path.to_string_lossy())
}
