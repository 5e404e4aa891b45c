//! Compiles a program in a warm JVM, and runs it in another, with a class loader of its own.

use std::env;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use bugsmith_files::Scratch;
use bugsmith_jail::{Jail, fault};
use bugsmith_records::ToolchainFacts;
use bugsmith_syntax::braces::{CheckMarks, JAVA};
use bugsmith_toolchain::{
    Build, COMPILE_LIMIT, Compiled, Compiler, Error, Executable, Launch, MEMORY, Missing, Spelling,
    Toolchain, Tools, Unit,
};
use once_cell::sync::OnceCell;
use walkdir::WalkDir;

use crate::{Javac, JavacRequest, Jdk, Launcher, source};

const HARNESS: &str = include_str!("../java/Run.java");
const OLDEST_RELEASE: u32 = 11;
const COMPILER_HEAP_GIB: u64 = 1;
/// MultiPL-E's prompts import this. It is where Debian and Fedora put it.
const JAVATUPLES: &str = "/usr/share/java/javatuples.jar";

/// Joining strings in the usual way makes each new JVM spend longer than most programs do.
const JAVAC_OPTIONS: [&str; 1] = ["-XDstringConcat=inline"];
const JVM_OPTIONS: [&str; 9] = [
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    // A warm JVM would otherwise drop the message of a frequent exception.
    "-XX:-OmitStackTraceInFastThrow",
    "-Xms64m",
    "-Djava.awt.headless=true",
    "-Dfile.encoding=UTF-8",
    "-Djava.io.tmpdir=.",
    // Without it, many contest programs read a file of their author's.
    "-DONLINE_JUDGE=true",
    // It would write to standard output.
    "-Xlog:disable",
];
/// An object's hash would otherwise depend on what the JVM has run before.
const SAME_HASHES: [&str; 2] = ["-XX:+UnlockExperimentalVMOptions", "-XX:hashCode=2"];

static SPELLING: Spelling = Spelling {
    table: &JAVA,
    step: "if (bugsmith.Run.step()) throw null;",
    marks: CheckMarks {
        start: "bugsmith.Run.start",
        result: "bugsmith.Run.result",
    },
    lasting: Some(&[
        "FileDescriptor",
        "Runtime",
        "setDefault",
        "setProperty",
        "setProperties",
        "getProperties",
        "clearProperty",
        "setAccessible",
        "setSecurityManager",
        "setDefaultUncaughtExceptionHandler",
        "ForkJoinPool",
        "CompletableFuture",
        "inheritedChannel",
    ]),
};

/// A JDK with the libraries that programs may import.
pub struct Java {
    jdk: Jdk,
    jars: Vec<PathBuf>,
    /// All that its JVMs may read.
    readable: Vec<PathBuf>,
    /// It holds the harness's classes, once the first compiler has made them.
    harness: Scratch,
    has_harness: OnceCell<()>,
}

impl Java {
    pub fn find(tools: &Tools) -> Result<Self, Missing> {
        let from_environment = env::var_os("JAVA_HOME")
            .filter(|home| !home.is_empty())
            .map(PathBuf::from);
        let jdk = Jdk::find(tools.java_home.as_deref().or(from_environment.as_deref()))?;
        if jdk.release < OLDEST_RELEASE {
            let found = jdk.version();
            return Err(Jdk::unusable(format!(
                "version {OLDEST_RELEASE} or later is needed, and this is {found}"
            )));
        }

        let mut jars = tools.libraries.clone();
        jars.retain(|path| path.extension().is_some_and(|ending| ending == "jar"));
        jars.extend(Path::new(JAVATUPLES).canonicalize());
        let harness = Scratch::new()
            .map_err(|cause| Jdk::unusable(format!("cannot make a folder: {cause}")))?;
        let readable = [jdk.files(), jars.clone(), vec![harness.path().to_owned()]].concat();
        Ok(Self {
            jdk,
            jars,
            readable,
            harness,
            has_harness: OnceCell::new(),
        })
    }

    fn classpath(&self) -> Vec<PathBuf> {
        [&[self.harness.path().to_owned()], &self.jars[..]].concat()
    }

    fn jvm_options() -> Vec<String> {
        let mut options = JVM_OPTIONS.map(str::to_owned).to_vec();
        options.push(format!("-Xmx{}m", MEMORY >> 20));
        options
    }
}

impl Toolchain for Java {
    fn spelling(&self) -> &'static Spelling {
        &SPELLING
    }

    fn facts(&self) -> ToolchainFacts {
        let flags = [
            ("javac", JAVAC_OPTIONS.join(" ")),
            ("java", Self::jvm_options().join(" ")),
        ];
        ToolchainFacts {
            name: "JDK".to_owned(),
            version: self.jdk.version().to_owned(),
            flags: flags
                .map(|(command, flags)| (command.to_owned(), flags))
                .into(),
        }
    }

    fn place(&self) -> &Path {
        &self.jdk.home
    }

    fn compiler(self: Arc<Self>, jail: Arc<Jail>) -> Box<dyn Compiler> {
        Box::new(JavaCompiler {
            javac: Javac::new(COMPILER_HEAP_GIB),
            scratch: OnceCell::new(),
            java: self,
            jail,
        })
    }

    fn launch(&self, _: &Executable, is_shared: bool) -> Launch {
        let mut command = Command::new(self.jdk.home.join("bin/java"));
        command.args(Self::jvm_options());
        if is_shared {
            command.args(SAME_HASHES);
        }
        command
            .arg("-cp")
            .arg(self.harness.path())
            .arg("bugsmith.Run")
            .args(&self.jars);
        Launch {
            command,
            readable: self.readable.clone(),
            stack: 8 << 20,
        }
    }

    fn missing_library(&self, message: &str) -> Option<String> {
        let (_, rest) = message.split_once("error: package ")?;
        let (name, _) = rest.split_once(" does not exist")?;
        // javac says the same of a misspelt variable before a dot.
        name.contains('.').then(|| name.to_owned())
    }
}

struct JavaCompiler {
    /// As the first field, it is killed before its folder goes.
    javac: Javac,
    scratch: OnceCell<Scratch>,
    java: Arc<Java>,
    jail: Arc<Jail>,
}

/// A class file, with its path below the folder of classes.
struct Class {
    path: PathBuf,
    bytes: Vec<u8>,
}

impl JavaCompiler {
    /// The classes of a file with this `name` and `code`, or what is wrong with it.
    fn classes(&mut self, name: &str, code: &str) -> Result<Result<Vec<Class>, String>, Error> {
        let failed = fault("compile Java");
        let scratch = self
            .scratch
            .get_or_try_init(Scratch::new)
            .map_err(&failed)?;
        let (file, output) = (scratch.path().join(name), scratch.path().join("classes"));
        fs::write(&file, code)
            .and_then(|()| fs::create_dir_all(&output))
            .map_err(&failed)?;

        let launcher = Launcher {
            jail: &self.jail,
            jdk: &self.java.jdk,
            readable: self.java.readable.clone(),
        };
        let request = JavacRequest {
            files: &[file],
            output: &output,
            classpath: &self.java.classpath(),
            sourcepath: &[],
            options: &JAVAC_OPTIONS.map(str::to_owned),
            limit: COMPILE_LIMIT,
        };
        let mut complaint = self.javac.compile(&launcher, scratch, &request)?;
        // The machine may have ended the compiler, which is no fault of the program.
        if complaint.as_ref().is_some_and(|it| !it.is_answer) {
            complaint = self.javac.compile(&launcher, scratch, &request)?;
        }
        let classes = take_classes(&output).map_err(&failed)?;
        Ok(complaint.map_or(Ok(classes), |it| Err(it.message)))
    }

    fn install_harness(&mut self) -> Result<(), Error> {
        for class in self.classes("Run.java", HARNESS)?.map_err(Jdk::unusable)? {
            let file = self.java.harness.path().join(class.path);
            let made = fs::create_dir_all(file.with_file_name(""));
            made.and_then(|()| fs::write(file, class.bytes))
                .map_err(fault("write a file"))?;
        }
        Ok(())
    }
}

impl Compiler for JavaCompiler {
    fn compile(&mut self, unit: &Unit, _: Build) -> Result<Compiled, Error> {
        let java = Arc::clone(&self.java);
        java.has_harness
            .get_or_try_init(|| self.install_harness())?;
        let classes = match self.classes("Main.java", &source::of(unit))? {
            Ok(classes) => classes,
            Err(message) => return Ok(Compiled::Rejected(message)),
        };

        let mut executable = Executable {
            has_tests: unit.tests.is_some(),
            ..Executable::default()
        };
        for class in classes {
            let name = class
                .path
                .with_extension("")
                .to_string_lossy()
                .replace('/', ".");
            executable.bytes += class.bytes.len();
            executable.fields.extend([name.into_bytes(), class.bytes]);
        }
        Ok(Compiled::Executable(executable.into()))
    }
}

/// Reads the classes in a `folder`, and removes it so that no later program can find them.
fn take_classes(folder: &Path) -> io::Result<Vec<Class>> {
    let mut classes = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let entry = entry?;
        if let Ok(path) = entry.path().strip_prefix(folder)
            && entry.file_type().is_file()
        {
            classes.push(Class {
                path: path.to_owned(),
                bytes: fs::read(entry.path())?,
            });
        }
    }
    fs::remove_dir_all(folder)?;
    Ok(classes)
}
