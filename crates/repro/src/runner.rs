//! Runs compiled tests in JVMs that stay warm, each of which runs `java/Runner.java`.

use std::collections::BTreeSet;
use std::io;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use bugsmith_files::Scratch;
use parking_lot::Mutex;

use crate::compiler::{Compilation, Compiled, Compiler, PROJECT_LIMIT, write_java};
use crate::error::Error;
use crate::events::{self, Subject};
use crate::inject::Injection;
use crate::project::{Project, Version};
use crate::verdict::Verdict;
use bugsmith_java::{Jvm, Launcher, Reply, path_list};

const PROGRAM: &str = include_str!("java/Runner.java");
const HEAP_GIB: u64 = 1;

/// What to run, and how.
pub(crate) struct TestRun<'a> {
    pub(crate) injection: &'a Injection<'a>,
    pub(crate) version: Version,
    /// The classes and resources of the test and the project.
    pub(crate) classpath: &'a [PathBuf],
    pub(crate) libraries: &'a [PathBuf],
    pub(crate) limit: Duration,
}

/// The JVMs that run tests. One is started whenever none is idle, so there is one for each worker.
pub(crate) struct Runners<'a> {
    idle: Mutex<Vec<Runner>>,
    /// The folder with the classes of [`PROGRAM`].
    classes: PathBuf,
    launcher: Launcher<'a>,
    project: &'a Project,
}

struct Runner {
    /// As the first field, it is killed before its folder goes.
    jvm: Jvm,
    scratch: Scratch,
}

/// A runner's answer.
struct RunResult {
    verdict: Verdict,
    /// Whether the test left nothing behind in the JVM, which may then run another.
    is_clean: bool,
}

impl<'a> Runners<'a> {
    /// Compiles the runners' program.
    pub(crate) fn new(
        launcher: Launcher<'a>,
        compiler: &Compiler<'_>,
        project: &'a Project,
    ) -> Result<Self, Error> {
        let file = compiler.new_folder()?.join("Runner.java");
        write_java(&file, &[PROGRAM, bugsmith_java::CHANNEL].concat())?;
        let compiled = compiler.compile(&Compilation {
            subject: Subject::Runner,
            files: &[file],
            classpath: &[],
            sourcepath: &[],
            options: &[],
            limit: PROJECT_LIMIT,
        })?;

        match compiled {
            Compiled::Classes(classes) => Ok(Self {
                idle: Mutex::default(),
                classes,
                launcher,
                project,
            }),
            Compiled::Failed(message) => Err(Error::Jdk(message)),
        }
    }

    pub(crate) fn run(&self, test: &TestRun<'_>) -> Result<Verdict, Error> {
        let idle_runner = self.idle.lock().pop();
        let mut runner = match idle_runner {
            Some(runner) => runner,
            None => self.start_runner()?,
        };
        self.reset_folder(&runner.scratch)
            .map_err(Error::in_temp_folder)?;

        let started = Instant::now();
        let RunResult { verdict, is_clean } = runner.ask(test)?;
        events::ran(test.injection, test.version, test.limit, &verdict, started);

        if is_clean {
            self.idle.lock().push(runner);
        }
        Ok(verdict)
    }

    fn start_runner(&self) -> Result<Runner, Error> {
        let scratch = Scratch::new().map_err(Error::in_temp_folder)?;
        let arguments = [
            // Maven and Gradle enable assertions too.
            "-ea".as_ref(),
            "-cp".as_ref(),
            self.classes.as_os_str(),
            "Runner".as_ref(),
        ];
        let jvm = self.launcher.start(&scratch, HEAP_GIB, &arguments)?;
        Ok(Runner { jvm, scratch })
    }

    /// Empties a runner's working folder, and links the project's sources into it, since tests open
    /// files by such names as `src/test/resources/a.txt`.
    fn reset_folder(&self, scratch: &Scratch) -> io::Result<()> {
        scratch.empty()?;
        let roots = self.project.roots.all();
        let top_folders: BTreeSet<_> = roots.filter_map(|root| root.iter().next()).collect();
        for name in top_folders {
            symlink(self.project.folder.join(name), scratch.path().join(name))?;
        }
        Ok(())
    }
}

impl Runner {
    fn ask(&mut self, test: &TestRun<'_>) -> Result<RunResult, Error> {
        let request: [&str; 4] = [
            &test.injection.host.class,
            &test.injection.method,
            &path_list(test.classpath),
            &path_list(test.libraries),
        ];
        let fields = match self.jvm.ask(&request, test.limit)? {
            Reply::Fields(fields) => fields,
            Reply::Missing(why) => return Ok(RunResult::missing(why)),
        };
        let [outcome, text, state] = fields.as_slice() else {
            return Ok(RunResult::missing(String::new()));
        };

        // The folder's name is random, and would keep equal failures apart.
        let text = text.replace(&*self.scratch.path().to_string_lossy(), ".");
        let verdict = match outcome.as_str() {
            "pass" => Verdict::Pass,
            "fail" => Verdict::Fail(text),
            _ => Verdict::RunError(text),
        };
        Ok(RunResult {
            verdict,
            is_clean: state == "clean",
        })
    }
}

impl RunResult {
    fn missing(why: String) -> Self {
        Self {
            verdict: Verdict::RunError(why),
            is_clean: false,
        }
    }
}
