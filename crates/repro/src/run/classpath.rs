//! The project's libraries, from the user or from its build tool.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use bugsmith_records::Error as FileError;
use bugsmith_sandbox::Scratch;

use super::project::copy_tree;
use super::{Error, last_lines, working};

const MAVEN_FILES: [&str; 1] = ["pom.xml"];
const GRADLE_FILES: [&str; 4] = [
    "build.gradle",
    "build.gradle.kts",
    "settings.gradle",
    "settings.gradle.kts",
];
/// Builds the modules that this one depends on, but not this one.
const GRADLE_SCRIPT: &str = "allprojects { project ->
    project.plugins.withId('java') {
        def libraries = project.files({
            [project.configurations.testRuntimeClasspath, project.configurations.testCompileClasspath,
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
/// Maven's test plugin brings the second of each pair itself, so projects seldom list it.
const COMPANIONS: [(&str, &str, &str); 3] = [
    (
        "junit-jupiter-api",
        "junit-jupiter-engine",
        "org.junit.jupiter",
    ),
    (
        "junit-platform-commons",
        "junit-platform-engine",
        "org.junit.platform",
    ),
    (
        "junit-platform-commons",
        "junit-platform-launcher",
        "org.junit.platform",
    ),
];

pub(super) struct Libraries {
    pub(super) paths: Vec<PathBuf>,
    /// The copy in which the build tool ran, and where it built the project's other modules.
    _copy: Option<Scratch>,
}

impl Libraries {
    /// As `java -cp` reads it: entries between colons, and `DIR/*` for a folder's jars.
    pub(super) fn given(classpath: &OsStr) -> Result<Self, Error> {
        let mut paths = Vec::new();
        for entry in std::env::split_paths(classpath).filter(|entry| !entry.as_os_str().is_empty())
        {
            let unusable =
                |cause| FileError::input(&entry, format!("is on the class path, but: {cause}"));
            let path = std::path::absolute(&entry).map_err(unusable)?;
            if let Some(folder) = path.parent().filter(|_| path.ends_with("*")) {
                let mut jars: Vec<_> = fs::read_dir(folder)
                    .map_err(unusable)?
                    .flatten()
                    .map(|jar| jar.path())
                    .collect();
                jars.sort();
                paths.extend(
                    jars.into_iter()
                        .filter(|jar| jar.extension().is_some_and(|end| end == "jar")),
                );
            } else {
                path.metadata().map_err(unusable)?;
                paths.push(path);
            }
        }
        add_companions(&mut paths, |_| {});
        Ok(Self { paths, _copy: None })
    }

    /// Runs the build tool on a copy. It is not confined: it is the user's own build, and it needs the network.
    pub(super) fn from_build_tool(project: &Path, java_home: &Path) -> Result<Self, Error> {
        let has =
            |folder: &Path, names: &[&str]| names.iter().any(|name| folder.join(name).is_file());
        let is_maven = has(project, &MAVEN_FILES);
        if !is_maven && !has(project, &GRADLE_FILES) {
            let cause = "has no pom.xml or build.gradle; name its libraries, JUnit among them, with --classpath";
            return Err(FileError::input(project, cause).into());
        }
        // A module's build needs its parents.
        let top = if is_maven {
            project
                .ancestors()
                .take_while(|folder| has(folder, &MAVEN_FILES))
                .last()
        } else {
            project
                .ancestors()
                .find(|folder| has(folder, &GRADLE_FILES[2..]))
        };
        let top = top.unwrap_or(project);
        let module = project.strip_prefix(top).unwrap_or(Path::new(""));
        let scratch = Scratch::new().map_err(working)?;
        let [copy, list, script] =
            ["project", "classpath", "init.gradle"].map(|name| scratch.path().join(name));
        copy_tree(top, &copy).map_err(working)?;
        let (name, wrapper) = if is_maven {
            ("mvn", copy.join("mvnw"))
        } else {
            ("gradle", copy.join("gradlew"))
        };
        let tool = || {
            let mut command = Command::new(if wrapper.is_file() {
                wrapper.as_os_str()
            } else {
                name.as_ref()
            });
            command
                .current_dir(&copy)
                .env("JAVA_HOME", java_home)
                .stdin(Stdio::null())
                .arg("--quiet");
            command
        };

        let mut command = tool();
        if is_maven {
            if top != project {
                command
                    .arg("--projects")
                    .arg(module)
                    .args(["--also-make", "compile"]);
            }
            // Each module writes the file, and the one that was asked for comes last.
            command.args(["--batch-mode", "dependency:build-classpath"]);
            command.arg(format!("-Dmdep.outputFile={}", list.display()));
        } else {
            fs::write(&script, GRADLE_SCRIPT).map_err(working)?;
            command
                .arg("--no-daemon")
                .arg("--init-script")
                .arg(&script)
                .env("BUGSMITH_CLASSPATH_FILE", &list);
            // Without a colon, the task would run in every module below this one too.
            let task = if top == project {
                ":bugsmithClasspath"
            } else {
                "bugsmithClasspath"
            };
            command.current_dir(copy.join(module)).arg(task);
        }
        let failed = |cause: String| Error::BuildTool { name, cause };
        let output = command
            .output()
            .map_err(|cause| failed(cause.to_string()))?;
        let listed = fs::read_to_string(&list)
            .ok()
            .filter(|_| output.status.success());
        let said = || {
            last_lines(&String::from_utf8_lossy(
                &[&output.stdout[..], &output.stderr].concat(),
            ))
        };
        let listed = listed.ok_or_else(|| failed(format!("{}\n{}", output.status, said())))?;
        let mut paths: Vec<PathBuf> = std::env::split_paths(listed.trim())
            .filter(|path| path.exists())
            .collect();
        add_companions(&mut paths, |artifact| {
            // If this fails, the first test run names what is missing.
            let _ = is_maven.then(|| {
                tool()
                    .arg("dependency:get")
                    .arg(format!("-Dartifact={artifact}"))
                    .output()
            });
        });
        Ok(Self {
            paths,
            _copy: Some(scratch),
        })
    }
}

/// Adds the jars that run JUnit 5, from beside those that are listed. `fetch` may put one there.
fn add_companions(paths: &mut Vec<PathBuf>, fetch: impl Fn(&str)) {
    for (listed, wanted, group) in COMPANIONS {
        let find = |name: &str| {
            paths.iter().find(|path| {
                path.file_name()
                    .is_some_and(|file| file.to_string_lossy().starts_with(name))
            })
        };
        let (Some(jar), None) = (find(listed), find(wanted)) else {
            continue;
        };
        let companion = PathBuf::from(jar.to_string_lossy().replace(listed, wanted));
        if let Some(version) = jar
            .parent()
            .and_then(Path::file_name)
            .filter(|_| !companion.exists())
        {
            fetch(&format!("{group}:{wanted}:{}", version.display()));
        }
        paths.extend(companion.exists().then_some(companion));
    }
}
