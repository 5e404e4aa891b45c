//! Asks Maven or Gradle for a project's libraries.
//!
//! The tool runs on a copy of the project. It is not confined, since it runs the user's own build
//! and needs the network.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use bugsmith_files::{Error as FileError, Scratch};

use crate::copy::copy_tree;
use crate::error::Error;
use bugsmith_jail::last_lines;

const MAVEN_FILES: &[&str] = &["pom.xml"];
const GRADLE_BUILD_FILES: &[&str] = &["build.gradle", "build.gradle.kts"];
const GRADLE_SETTINGS_FILES: &[&str] = &["settings.gradle", "settings.gradle.kts"];
const NO_BUILD_CAUSE: &str =
    "has no pom.xml or build.gradle; name its libraries, JUnit among them, with --classpath";

/// Adds a task that lists a module's libraries. The task builds the modules that this one depends
/// on, but not this one.
const GRADLE_SCRIPT: &str = "allprojects { project ->
    project.plugins.withId('java') {
        def libraries = project.files({
            [project.configurations.testRuntimeClasspath, \
             project.configurations.testCompileClasspath,
             project.configurations.compileClasspath]
        })
        def list = new File(System.getenv('BUGSMITH_CLASSPATH_FILE'))
        project.tasks.create('bugsmithClasspath') {
            dependsOn libraries
            doLast { list.text = libraries.asPath }
        }
    }
}
";

#[derive(Clone, Copy)]
enum Tool {
    Maven,
    Gradle,
}

impl Tool {
    fn of(project: &Path) -> Option<Self> {
        if has_any(project, MAVEN_FILES) {
            Some(Self::Maven)
        } else if has_any(project, GRADLE_BUILD_FILES) || has_any(project, GRADLE_SETTINGS_FILES) {
            Some(Self::Gradle)
        } else {
            None
        }
    }

    fn program(self) -> &'static str {
        match self {
            Self::Maven => "mvn",
            Self::Gradle => "gradle",
        }
    }

    /// The script with which a project may bring its own version of the tool.
    fn wrapper(self) -> &'static str {
        match self {
            Self::Maven => "mvnw",
            Self::Gradle => "gradlew",
        }
    }

    /// The top folder of the whole build, of which `project` may be one module.
    fn top_folder(self, project: &Path) -> &Path {
        let top = match self {
            Self::Maven => project
                .ancestors()
                .take_while(|folder| has_any(folder, MAVEN_FILES))
                .last(),
            Self::Gradle => project
                .ancestors()
                .find(|folder| has_any(folder, GRADLE_SETTINGS_FILES)),
        };
        top.unwrap_or(project)
    }
}

fn has_any(folder: &Path, files: &[&str]) -> bool {
    files.iter().any(|file| folder.join(file).is_file())
}

/// A copy of a whole build, in which its tool can run. Dropping it removes the copy.
pub(crate) struct Build {
    tool: Tool,
    scratch: Scratch,
    /// The copy's top folder.
    top: PathBuf,
    /// The project's path from the top folder. It is empty if the project is the whole build.
    module: PathBuf,
    java_home: PathBuf,
}

impl Build {
    /// Copies the whole build that `project` belongs to, since a module needs its parents.
    pub(crate) fn copy_of(project: &Path, java_home: &Path) -> Result<Self, Error> {
        let Some(tool) = Tool::of(project) else {
            return Err(FileError::input(project, NO_BUILD_CAUSE).into());
        };
        let top = tool.top_folder(project);
        let module = project.strip_prefix(top).unwrap_or(Path::new(""));

        let scratch = Scratch::new().map_err(Error::in_temp_folder)?;
        let copy = scratch.path().join("project");
        copy_tree(top, &copy).map_err(Error::in_temp_folder)?;
        Ok(Self {
            tool,
            scratch,
            top: copy,
            module: module.to_owned(),
            java_home: java_home.to_owned(),
        })
    }

    /// Runs the tool, and returns those of the libraries it names that exist.
    pub(crate) fn list_libraries(&self) -> Result<Vec<PathBuf>, Error> {
        let list_file = self.scratch.path().join("classpath");
        let mut command = match self.tool {
            Tool::Maven => self.maven_command(&list_file),
            Tool::Gradle => self.gradle_command(&list_file)?,
        };
        let output = command
            .output()
            .map_err(|cause| self.error(cause.to_string()))?;

        if output.status.success()
            && let Ok(list) = fs::read_to_string(&list_file)
        {
            let paths = std::env::split_paths(list.trim());
            return Ok(paths.filter(|path| path.exists()).collect());
        }
        let printed = [output.stdout, output.stderr].concat();
        let ending = last_lines(&String::from_utf8_lossy(&printed));
        Err(self.error(format!("{}\n{ending}", output.status)))
    }

    /// Has Maven download a `group:artifact:version`. Gradle has no command for that.
    pub(crate) fn fetch(&self, coordinates: &str) {
        match self.tool {
            Tool::Maven => {
                let mut command = self.base_command();
                command
                    .arg("dependency:get")
                    .arg(format!("-Dartifact={coordinates}"));
                // If this fails, the first test run names what is missing.
                let _ = command.output();
            }
            Tool::Gradle => {}
        }
    }

    fn maven_command(&self, list_file: &Path) -> Command {
        let mut command = self.base_command();
        if self.is_for_module() {
            command
                .arg("--projects")
                .arg(&self.module)
                .args(["--also-make", "compile"]);
        }
        // Each module writes the file, and the one that was asked for comes last.
        command
            .args(["--batch-mode", "dependency:build-classpath"])
            .arg(format!("-Dmdep.outputFile={}", list_file.display()));
        command
    }

    fn gradle_command(&self, list_file: &Path) -> Result<Command, Error> {
        let script = self.scratch.path().join("init.gradle");
        fs::write(&script, GRADLE_SCRIPT).map_err(Error::in_temp_folder)?;
        // Without a colon, the task would run in every module below the top too.
        let task = if self.is_for_module() {
            "bugsmithClasspath"
        } else {
            ":bugsmithClasspath"
        };

        let mut command = self.base_command();
        command
            .current_dir(self.top.join(&self.module))
            .env("BUGSMITH_CLASSPATH_FILE", list_file)
            .args(["--no-daemon", "--init-script"])
            .arg(&script)
            .arg(task);
        Ok(command)
    }

    fn base_command(&self) -> Command {
        let wrapper = self.top.join(self.tool.wrapper());
        let mut command = if wrapper.is_file() {
            Command::new(wrapper)
        } else {
            Command::new(self.tool.program())
        };
        command
            .current_dir(&self.top)
            .env("JAVA_HOME", &self.java_home)
            .stdin(Stdio::null())
            .arg("--quiet");
        command
    }

    fn is_for_module(&self) -> bool {
        !self.module.as_os_str().is_empty()
    }

    fn error(&self, cause: String) -> Error {
        Error::BuildTool {
            name: self.tool.program(),
            cause,
        }
    }
}
