//! Finds g++, and says how it compiles and how its programs start.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use bugsmith_files::Scratch;
use bugsmith_jail::Jail;
use bugsmith_records::ToolchainFacts;
use bugsmith_syntax::braces::{CPP, CheckMarks};
use bugsmith_toolchain::{
    Build, Compiler, Executable, Launch, Missing, Report, Spelling, Toolchain, Tools, ask_tool,
    find_on_path,
};
use bugsmith_workers::Memo;

use crate::compiler::GxxCompiler;
use crate::messages;
use crate::source::Headers;

/// The first that can fill new variables.
const OLDEST_RELEASE: u32 = 12;
/// Without that macro, many contest programs read a file of their author's.
const COMMON_FLAGS: [&str; 3] = ["-std=c++17", "-w", "-DONLINE_JUDGE"];
const CHECKED_FLAGS: [&str; 7] = [
    "-O0",
    "-fsanitize=address,undefined",
    "-fno-sanitize-recover=all",
    // These take a third of the time to compile. A null pointer still ends the run.
    "-fno-sanitize=null,alignment,vptr,pointer-overflow,nonnull-attribute,returns-nonnull-attribute,object-size",
    "-fno-sanitize-address-use-after-scope",
    "-D_GLIBCXX_ASSERTIONS",
    "-ftrivial-auto-var-init=pattern",
];
const OPTIMISED_FLAGS: [&str; 2] = ["-O2", "-ftrivial-auto-var-init=zero"];
/// What g++ and its assembler and linker read on a usual system.
const SYSTEM_FOLDERS: [&str; 5] = [
    "/usr/bin",
    "/usr/include",
    "/usr/libexec",
    "/usr/local/include",
    "/bin",
];
/// The same below the folder in which it was installed, as by conda.
const OWN_FOLDERS: [&str; 5] = ["bin", "include", "lib", "lib64", "libexec"];
const STACK_OF_TESTS: u64 = 64 << 20;
const STACK_OF_CONTEST: u64 = 512 << 20;

static SPELLING: Spelling = Spelling {
    table: &CPP,
    step: "if (!__builtin_is_constant_evaluated() && --bugsmith_steps_left < 0) bugsmith_stop();",
    marks: CheckMarks {
        start: "bugsmith_start",
        result: "",
    },
    lasting: None,
};

/// An installed g++, with what it has prepared for all programs.
pub struct Gxx {
    pub(crate) command: PathBuf,
    version: String,
    pub(crate) include_folders: Vec<PathBuf>,
    /// What the compiler may read.
    pub(crate) readable: Vec<PathBuf>,
    /// Where its shared libraries are, if it was not installed with the system's.
    own_libraries: Vec<PathBuf>,
    /// That linker takes half the time.
    pub(crate) has_gold: bool,
    /// The harness's object file, and each set of precompiled headers.
    pub(crate) prepared: Memo<Option<(Headers, Build)>, PathBuf>,
    /// It holds those. The compiler may read it.
    pub(crate) common: Scratch,
    /// It holds the binaries. Each can be read only by its own runs.
    pub(crate) binaries: Scratch,
}

pub(crate) fn unusable(cause: impl ToString) -> Missing {
    Missing {
        name: "g++",
        cause: cause.to_string(),
        advice: "Install g++ 12 or later with its sanitizers, or name it with --cxx PATH.",
    }
}

impl Gxx {
    pub fn find(tools: &Tools) -> Result<Self, Missing> {
        let command = find_on_path(tools.cxx.as_deref(), "g++").map_err(unusable)?;
        let answer = ask_tool(&command, &["-v"]).map_err(unusable)?;
        let after = |start| answer.lines().find_map(|line| line.strip_prefix(start));
        let version = after("gcc version ")
            .and_then(|rest| rest.split(' ').next())
            .unwrap_or_default();
        let release = version
            .split('.')
            .next()
            .and_then(|number| number.parse().ok());
        if release < Some(OLDEST_RELEASE) {
            let found = answer
                .lines()
                .find(|line| line.contains(" version "))
                .unwrap_or("no g++");
            return Err(unusable(format!(
                "{} is {}",
                command.display(),
                found.trim()
            )));
        }

        // A wrapper such as ccache may stand in its place.
        let driver = find_on_path(after("COLLECT_GCC=").map(Path::new), "g++").unwrap_or(command);
        let real = driver.canonicalize().map_err(unusable)?;
        let prefix = real.ancestors().nth(2).unwrap_or(Path::new("/usr"));
        let common = Scratch::new().map_err(unusable)?;
        let mut include_folders = tools.libraries.clone();
        include_folders.retain(|path| path.is_dir());

        let mut readable = SYSTEM_FOLDERS.map(PathBuf::from).to_vec();
        readable.extend(OWN_FOLDERS.map(|name| prefix.join(name)));
        readable.extend(after("Target: ").map(|target| prefix.join(target)));
        readable.extend_from_slice(&include_folders);
        readable.push(common.path().to_owned());
        let mut own_libraries = vec![prefix.join("lib64"), prefix.join("lib")];
        own_libraries.retain(|_| prefix != Path::new("/usr"));
        Ok(Self {
            has_gold: real.with_file_name("ld.gold").is_file(),
            command: driver,
            version: version.to_owned(),
            include_folders,
            readable,
            own_libraries,
            prepared: Memo::default(),
            common,
            binaries: Scratch::new().map_err(unusable)?,
        })
    }
}

pub(crate) fn flags(build: Build) -> Vec<&'static str> {
    match build {
        Build::Checked => [&COMMON_FLAGS[..], &CHECKED_FLAGS].concat(),
        Build::Optimised => [&COMMON_FLAGS[..], &OPTIMISED_FLAGS].concat(),
    }
}

impl Toolchain for Gxx {
    fn spelling(&self) -> &'static Spelling {
        &SPELLING
    }

    fn facts(&self) -> ToolchainFacts {
        let builds = [("checked", Build::Checked), ("optimised", Build::Optimised)];
        ToolchainFacts {
            name: "g++".to_owned(),
            version: self.version.clone(),
            flags: builds
                .map(|(name, build)| (name.to_owned(), flags(build).join(" ")))
                .into(),
        }
    }

    fn place(&self) -> &Path {
        &self.command
    }

    fn compiler(self: Arc<Self>, jail: Arc<Jail>) -> Box<dyn Compiler> {
        Box::new(GxxCompiler { gxx: self, jail })
    }

    fn launch(&self, executable: &Executable, _: bool) -> Launch {
        let binary = executable
            .file
            .as_ref()
            .map(|file| file.to_path_buf())
            .unwrap_or_default();
        let mut command = Command::new(&binary);
        if let Ok(folders) = std::env::join_paths(&self.own_libraries)
            && !folders.is_empty()
        {
            command.env("LD_LIBRARY_PATH", folders);
        }
        Launch {
            command,
            readable: [&[binary], &self.own_libraries[..]].concat(),
            stack: if executable.has_tests {
                STACK_OF_TESTS
            } else {
                STACK_OF_CONTEST
            },
        }
    }

    fn missing_library(&self, message: &str) -> Option<String> {
        messages::missing_library(message)
    }

    fn has_undefined_behaviour(&self) -> bool {
        true
    }

    fn explain(&self, report: &mut Report, errors: &str) {
        messages::name_sanitizer(report, errors);
    }
}
