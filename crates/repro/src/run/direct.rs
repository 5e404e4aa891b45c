//! Compiles and runs candidates without the project's build: one warm compiler, and a warm JVM for each job.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use bugsmith_records::Error as FileError;
use bugsmith_sandbox::{Jail, Scratch};

use super::classpath::Libraries;
use super::host::Host;
use super::inject::Injection;
use super::jvm::{self, Jvm, Launcher, list};
use super::project::{Project, Source};
use super::{Error, Fixed, Jdk, Settings, Verdict, Version, lock, working};

/// The first that has `java FILE`.
const MIN_RELEASE: u32 = 11;
const PROJECT_LIMIT: Duration = Duration::from_secs(1800);
const CANDIDATE_LIMIT: Duration = Duration::from_secs(60);
const COMPILER_HEAP_GIB: u64 = 3;
const RUNNER_HEAP_GIB: u64 = 1;

/// The compiler's message, if it failed.
type Compiled<T> = Result<T, String>;

pub(super) struct Direct<'a> {
    // The JVMs come first, so that they die before their folders go.
    compiler: Mutex<Option<Jvm>>,
    idle: Mutex<Vec<(Jvm, Scratch)>>,
    /// Only the compiler can write here, so no candidate can touch another's classes.
    build: Scratch,
    folders: AtomicUsize,
    launcher: Launcher<'a>,
    project: &'a Project,
    settings: &'a Settings,
    libraries: Libraries,
    /// The classes and resources of each version.
    main: HashMap<Version, Vec<PathBuf>>,
    test_sources: Vec<PathBuf>,
    hosts: Mutex<HashMap<(Version, PathBuf), Compiled<PathBuf>>>,
}

impl<'a> Direct<'a> {
    /// Compiles the main sources of both versions.
    pub(super) fn new(
        project: &'a Project,
        fixed: Option<&Fixed>,
        settings: &'a Settings,
        jdk: &'a Jdk,
        jail: &'a Jail,
    ) -> Result<Self, Error> {
        if jdk.release < MIN_RELEASE {
            return Err(Error::Jdk(format!(
                "Java {} is older than {MIN_RELEASE}, and so needs --test-command",
                jdk.version()
            )));
        }
        let libraries = match &settings.classpath {
            Some(classpath) => Libraries::given(classpath)?,
            None => Libraries::from_build_tool(&project.folder, &jdk.home)?,
        };
        let build = Scratch::new().map_err(working)?;
        let mut readable = [
            jdk.files(),
            libraries.paths.clone(),
            settings.readable.clone(),
        ]
        .concat();
        readable.push(build.path().to_owned());
        readable
            .extend(project.resources(&[&project.roots.main[..], &project.roots.tests].concat()));
        match fixed {
            Some(Fixed::Tree(tree)) => readable.extend(tree.resources(&tree.roots.main)),
            Some(Fixed::Jar(jar)) => readable.push(jar.clone()),
            None => {}
        }
        let mut direct = Self {
            compiler: Mutex::default(),
            idle: Mutex::default(),
            build,
            folders: AtomicUsize::new(0),
            launcher: Launcher {
                jail,
                jdk,
                readable,
            },
            project,
            settings,
            libraries,
            main: HashMap::new(),
            test_sources: Vec::new(),
            hosts: Mutex::default(),
        };
        direct.compile_runner()?;
        direct
            .main
            .insert(Version::Buggy, direct.compile_main(project)?);
        match fixed {
            Some(Fixed::Tree(tree)) => {
                _ = direct
                    .main
                    .insert(Version::Fixed, direct.compile_main(tree)?)
            }
            Some(Fixed::Jar(jar)) => _ = direct.main.insert(Version::Fixed, vec![jar.clone()]),
            None => {}
        }
        let folder = direct.new_folder()?;
        write_sources(&folder, &project.tests)?;
        direct.test_sources = project
            .roots
            .tests
            .iter()
            .map(|root| folder.join(root))
            .collect();
        Ok(direct)
    }

    fn new_folder(&self) -> Result<PathBuf, Error> {
        let folder = self
            .build
            .path()
            .join(self.folders.fetch_add(1, Ordering::Relaxed).to_string());
        fs::create_dir(&folder).map_err(working)?;
        Ok(folder)
    }

    fn compile_runner(&self) -> Result<(), Error> {
        let [compiler, runner, classes] =
            ["Compiler.java", "Runner.java", "runner"].map(|name| self.build.path().join(name));
        fs::write(compiler, jvm::COMPILER)
            .and(fs::write(&runner, jvm::RUNNER))
            .and(fs::create_dir(&classes))
            .map_err(working)?;
        self.ask_compiler(
            &[&list([&classes]), "", "", "", &list([&runner])],
            PROJECT_LIMIT,
        )?
        .map_err(Error::Jdk)
    }

    fn compile_main(&self, project: &Project) -> Result<Vec<PathBuf>, Error> {
        let files = write_sources(&self.new_folder()?, &project.main)?;
        let classes = self.compile(&files, &[], PROJECT_LIMIT)?.map_err(|message| {
            let advice =
                "Check --classpath. Generated sources need --source-root, and annotation processors --test-command.";
            FileError::input(&project.folder, format!("does not compile:\n{message}\n{advice}"))
        })?;
        Ok([vec![classes], project.resources(&project.roots.main)].concat())
    }

    /// Returns a new folder with the classes.
    fn compile(
        &self,
        files: &[PathBuf],
        classes: &[PathBuf],
        limit: Duration,
    ) -> Result<Compiled<PathBuf>, Error> {
        let out = self.new_folder()?;
        let classpath = list(classes.iter().chain(&self.libraries.paths));
        let options = self.settings.javac_options.join("\n");
        let request = [
            &list([&out]),
            &classpath,
            &list(&self.test_sources),
            &options,
            &list(files),
        ];
        Ok(self
            .ask_compiler(&request.map(String::as_str), limit)?
            .map(|()| out))
    }

    fn ask_compiler(&self, request: &[&str], limit: Duration) -> Result<Compiled<()>, Error> {
        let mut slot = lock(&self.compiler);
        let start = || {
            self.launcher
                .start(&self.build, COMPILER_HEAP_GIB, &["Compiler.java".as_ref()])
        };
        let mut compiler = slot.take().map_or_else(start, Ok)?;
        Ok(compiler.ask(request, limit)?.and_then(|answer| {
            *slot = Some(compiler);
            answer.into_iter().nth(1).map_or(Ok(()), Err)
        }))
    }

    /// The class path of the host, unchanged, without the libraries. The rest of the test suite need not compile.
    pub(super) fn compile_host(
        &self,
        host: &Host<'_>,
        version: Version,
    ) -> Result<Compiled<Vec<PathBuf>>, Error> {
        let main = self.main.get(&version).map_or(&[][..], Vec::as_slice);
        let mut hosts = lock(&self.hosts);
        let key = (version, host.source.path.clone());
        let compiled = match hosts.get(&key) {
            Some(known) => known.clone(),
            None => self.compile(
                &write_sources(&self.new_folder()?, [host.source])?,
                main,
                PROJECT_LIMIT,
            )?,
        };
        hosts.insert(key, compiled.clone());
        Ok(compiled.map(|classes| [&[classes], main].concat()))
    }

    pub(super) fn judge(
        &self,
        injection: &Injection<'_>,
        version: Version,
    ) -> Result<Verdict, Error> {
        let host = injection.host;
        let classpath = match self.compile_host(host, version)? {
            Ok(classpath) => classpath,
            Err(message) => return Ok(Verdict::CompileError(message)),
        };
        let file = self
            .new_folder()?
            .join(format!("{}.java", host.source.class_name()));
        fs::write(&file, without_mark(&injection.text)).map_err(working)?;
        let classes = match self.compile(&[file], &classpath, CANDIDATE_LIMIT)? {
            Ok(classes) => classes,
            Err(message) => return Ok(Verdict::CompileError(message)),
        };
        let resources = self.project.resources(&self.project.roots.tests);
        let classpath = list([&classes].into_iter().chain(&resources).chain(&classpath));

        let idle = lock(&self.idle).pop();
        let (mut runner, scratch) = idle.map_or_else(|| self.start_runner(), Ok)?;
        self.furnish(&scratch).map_err(working)?;
        let request = [
            &host.class,
            &injection.method,
            &classpath,
            &list(&self.libraries.paths),
        ];
        let answer = runner.ask(&request.map(String::as_str), self.settings.timeout)?;
        let [verdict, text, state] = match answer.map(<[String; 3]>::try_from) {
            Ok(fields) => fields.unwrap_or_default(),
            Err(why) => [String::new(), why, String::new()],
        };
        // The folder's name is random, and would keep equal failures apart.
        let text = text.replace(&*scratch.path().to_string_lossy(), ".");
        if state == "clean" {
            lock(&self.idle).push((runner, scratch));
        } else {
            drop(runner);
        }
        Ok(match verdict.as_str() {
            "pass" => Verdict::Pass,
            "fail" => Verdict::Fail(text),
            _ => Verdict::RunError(text),
        })
    }

    fn start_runner(&self) -> Result<(Jvm, Scratch), Error> {
        let (scratch, classes) = (
            Scratch::new().map_err(working)?,
            self.build.path().join("runner"),
        );
        // Maven and Gradle enable assertions too.
        let arguments = [
            "-ea".as_ref(),
            "-cp".as_ref(),
            classes.as_os_str(),
            "Runner".as_ref(),
        ];
        Ok((
            self.launcher.start(&scratch, RUNNER_HEAP_GIB, &arguments)?,
            scratch,
        ))
    }

    /// Empties a runner's folder, and links the sources into it: tests open `src/test/resources/…` by that name.
    fn furnish(&self, scratch: &Scratch) -> std::io::Result<()> {
        scratch.empty()?;
        let roots = self
            .project
            .roots
            .main
            .iter()
            .chain(&self.project.roots.tests);
        let tops: BTreeSet<_> = roots.filter_map(|root| root.iter().next()).collect();
        tops.iter().try_for_each(|top| {
            std::os::unix::fs::symlink(self.project.folder.join(top), scratch.path().join(top))
        })
    }
}

/// javac refuses a byte order mark, which some builds get past.
fn without_mark(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// The compiler gets copies in UTF-8, so that each file may have its own encoding.
fn write_sources<'a>(
    folder: &Path,
    sources: impl IntoIterator<Item = &'a Source>,
) -> Result<Vec<PathBuf>, Error> {
    let write = |source: &Source| {
        let file = folder.join(&source.path);
        fs::create_dir_all(file.parent().unwrap_or(folder))?;
        fs::write(&file, without_mark(&source.text)).map(|()| file)
    };
    sources
        .into_iter()
        .map(write)
        .collect::<Result<_, _>>()
        .map_err(working)
}
