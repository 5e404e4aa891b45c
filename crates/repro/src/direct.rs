//! Compiles and runs candidates with our own compiler and runners, without the project's build.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use bugsmith_files::{Error as FileError, Scratch};
use bugsmith_jail::Jail;
use bugsmith_workers::Memo;

use crate::compiler::{Compilation, Compiled, Compiler, PROJECT_LIMIT, write_java, write_sources};
use crate::error::Error;
use crate::events::Subject;
use crate::host::Host;
use crate::inject::Injection;
use crate::libraries::Libraries;
use crate::project::{Fixed, Project, Version};
use crate::runner::{Runners, TestRun};
use crate::settings::Settings;
use crate::verdict::Verdict;
use bugsmith_java::Jdk;
use bugsmith_java::Launcher;

/// The first release of Java that has `java FILE`, which is how the compiler is started.
const MIN_RELEASE: u32 = 11;
/// The time limit for compiling a host with a candidate in it.
const CANDIDATE_LIMIT: Duration = Duration::from_secs(60);
const COMPILE_ADVICE: &str = "Check --classpath. Generated sources need --source-root, and \
    annotation processors --test-command.";

/// A project whose main sources are compiled, with the JVMs that compile and run its tests.
pub(crate) struct Direct<'a> {
    // Fields are dropped in order, so the JVMs are killed before the folders that they read go.
    runners: Runners<'a>,
    compiler: Compiler<'a>,
    libraries: Libraries,
    project: &'a Project,
    settings: &'a Settings,
    /// The main classes and resources of each version.
    main_classpaths: HashMap<Version, Vec<PathBuf>>,
    /// The roots of a copy of the tests, where the compiler finds the classes that a host uses.
    test_sourcepath: Vec<PathBuf>,
    /// What compiling each host gave, by the version and the host's path.
    compiled_hosts: Memo<(Version, PathBuf), Compiled>,
}

impl<'a> Direct<'a> {
    /// Compiles the main sources of both versions.
    pub(crate) fn new(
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
            Some(classpath) => Libraries::from_classpath(classpath)?,
            None => Libraries::from_build_tool(&project.folder, &jdk.home)?,
        };

        let build = Scratch::new().map_err(Error::in_temp_folder)?;
        let mut readable = jdk.files();
        readable.extend_from_slice(&libraries.paths);
        readable.extend_from_slice(&settings.readable);
        readable.push(build.path().to_owned());
        readable.extend(readable_parts(project, fixed));
        let launcher = Launcher {
            jail,
            jdk,
            readable,
        };
        let compiler = Compiler::new(launcher.clone(), build);
        let runners = Runners::new(launcher, &compiler, project)?;

        let mut direct = Self {
            runners,
            compiler,
            libraries,
            project,
            settings,
            main_classpaths: HashMap::new(),
            test_sourcepath: Vec::new(),
            compiled_hosts: Memo::default(),
        };
        direct.compile_versions(fixed)?;
        direct.copy_tests()?;
        Ok(direct)
    }

    fn compile_versions(&mut self, fixed: Option<&Fixed>) -> Result<(), Error> {
        let buggy_classpath = self.compile_main(self.project, Version::Buggy)?;
        self.main_classpaths.insert(Version::Buggy, buggy_classpath);

        let fixed_classpath = match fixed {
            Some(Fixed::Tree(tree)) => self.compile_main(tree, Version::Fixed)?,
            Some(Fixed::Jar(jar)) => vec![jar.clone()],
            None => return Ok(()),
        };
        self.main_classpaths.insert(Version::Fixed, fixed_classpath);
        Ok(())
    }

    /// Returns the class path of the project's main classes and resources.
    fn compile_main(&self, project: &Project, version: Version) -> Result<Vec<PathBuf>, Error> {
        let files = write_sources(&self.compiler.new_folder()?, &project.main)?;
        let compiled = self.compiler.compile(&Compilation {
            subject: Subject::MainSources(version),
            files: &files,
            classpath: &self.libraries.paths,
            sourcepath: &[],
            options: &self.settings.javac_options,
            limit: PROJECT_LIMIT,
        })?;

        match compiled {
            Compiled::Classes(classes) => Ok([vec![classes], project.main_resources()].concat()),
            Compiled::Failed(message) => {
                let cause = format!("does not compile:\n{message}\n{COMPILE_ADVICE}");
                Err(FileError::input(&project.folder, cause).into())
            }
        }
    }

    fn copy_tests(&mut self) -> Result<(), Error> {
        let folder = self.compiler.new_folder()?;
        write_sources(&folder, &self.project.tests)?;
        for root in &self.project.roots.tests {
            self.test_sourcepath.push(folder.join(root));
        }
        Ok(())
    }

    fn main_classpath(&self, version: Version) -> &[PathBuf] {
        match self.main_classpaths.get(&version) {
            Some(classpath) => classpath,
            None => &[],
        }
    }

    /// Compiles the unchanged host and the test classes that it uses, once for each version. The
    /// rest of the test suite need not compile.
    pub(crate) fn compile_host(
        &self,
        host: &Host<'_>,
        version: Version,
    ) -> Result<Compiled, Error> {
        let key = (version, host.source.path.clone());
        self.compiled_hosts.get_or_make(key, || {
            let files = write_sources(&self.compiler.new_folder()?, [host.source])?;
            self.compiler.compile(&Compilation {
                subject: Subject::Host(&host.class, version),
                files: &files,
                classpath: &[self.main_classpath(version), &self.libraries.paths].concat(),
                sourcepath: &self.test_sourcepath,
                options: &self.settings.javac_options,
                limit: PROJECT_LIMIT,
            })
        })
    }

    /// Compiles the injected test and runs it.
    pub(crate) fn judge(
        &self,
        injection: &Injection<'_>,
        version: Version,
    ) -> Result<Verdict, Error> {
        let mut host_classpath = match self.compile_host(injection.host, version)? {
            Compiled::Classes(classes) => vec![classes],
            Compiled::Failed(message) => return Ok(Verdict::CompileError(message)),
        };
        host_classpath.extend_from_slice(self.main_classpath(version));

        // The class with the candidate comes first, and so hides the unchanged host.
        let mut classpath = match self.compile_injection(injection, version, &host_classpath)? {
            Compiled::Classes(classes) => vec![classes],
            Compiled::Failed(message) => return Ok(Verdict::CompileError(message)),
        };
        classpath.extend(self.project.test_resources());
        classpath.extend(host_classpath);

        self.runners.run(&TestRun {
            injection,
            version,
            classpath: &classpath,
            libraries: &self.libraries.paths,
            limit: self.settings.timeout,
        })
    }

    fn compile_injection(
        &self,
        injection: &Injection<'_>,
        version: Version,
        host_classpath: &[PathBuf],
    ) -> Result<Compiled, Error> {
        let name = format!("{}.java", injection.host.source.class_name());
        let file = self.compiler.new_folder()?.join(name);
        write_java(&file, &injection.text)?;
        self.compiler.compile(&Compilation {
            subject: Subject::Test(injection, version),
            files: &[file],
            classpath: &[host_classpath, &self.libraries.paths].concat(),
            sourcepath: &self.test_sourcepath,
            options: &self.settings.javac_options,
            limit: CANDIDATE_LIMIT,
        })
    }
}

/// What the JVMs may read of the two versions.
fn readable_parts(project: &Project, fixed: Option<&Fixed>) -> Vec<PathBuf> {
    let mut parts = project.main_resources();
    parts.extend(project.test_resources());
    match fixed {
        Some(Fixed::Tree(tree)) => parts.extend(tree.main_resources()),
        Some(Fixed::Jar(jar)) => parts.push(jar.clone()),
        None => {}
    }
    parts
}
