//! JavaScript's runtime: node, and the harness in `js/harness.js`.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use bugsmith_files::Scratch;
use bugsmith_jail::{Jail, Limits, fault};
use bugsmith_records::{ToolchainFacts, Verdict};
use bugsmith_syntax::braces::{CheckMarks, JAVASCRIPT};
use bugsmith_toolchain::{
    Build, COMPILE_LIMIT, Compiled, Compiler, Error, Executable, Host, Launch, Missing, Spelling,
    Toolchain, Tools, Unit, ask_tool, find_on_path,
};

/// A hash of the source of this crate, for the keys of the verdict cache.
pub const SOURCE_HASH: &str = env!("SOURCE_HASH");

const HARNESS: &str = include_str!("../js/harness.js");
const HARNESS_FILE: &str = "harness.js";
const OLDEST_RELEASE: u32 = 18;
/// A version manager puts a script in node's place, so node is asked where it lives.
const QUESTION: &str = "process.versions.node + ' ' + process.execPath";
/// node reads the first, and Debian's keeps some of its own modules in the second.
const SYSTEM_FILES: [&str; 2] = ["/etc/ssl/openssl.cnf", "/usr/share/nodejs"];

static SPELLING: Spelling = Spelling {
    table: &JAVASCRIPT,
    step: "if (--bugsmithStepsLeft < 0) throw 0;",
    marks: CheckMarks {
        start: "bugsmithStart",
        result: "",
    },
    lasting: Some(&[
        "process . on",
        "process . once",
        "process . env",
        "exitCode",
        "chdir",
        "unref",
        "closeSync",
        "stdout . end",
        "cache",
        "main === module",
        "main == module",
    ]),
};

/// node, with the folders of modules that programs may require.
pub struct Node {
    executable: PathBuf,
    version: String,
    modules: Vec<PathBuf>,
    /// It holds the harness.
    folder: Scratch,
}

fn unusable(cause: impl ToString) -> Missing {
    Missing {
        name: "node",
        cause: cause.to_string(),
        advice: "Install Node.js 18 or later, or name it with --node PATH.",
    }
}

impl Node {
    pub fn find(tools: &Tools) -> Result<Self, Missing> {
        let command = find_on_path(tools.node.as_deref(), "node").map_err(unusable)?;
        let answer = ask_tool(&command, &["--print", QUESTION]).map_err(unusable)?;
        let first_line = answer.lines().next().unwrap_or_default();
        let (version, executable) = first_line.split_once(' ').unwrap_or_default();
        let release = version
            .split('.')
            .next()
            .and_then(|number| number.parse().ok());
        if release < Some(OLDEST_RELEASE) {
            return Err(unusable(format!(
                "{} has the version {version:?}",
                command.display()
            )));
        }

        let mut modules = tools.libraries.clone();
        modules.extend(env::split_paths(
            &env::var_os("NODE_PATH").unwrap_or_default(),
        ));
        modules.retain(|path| path.is_absolute() && path.is_dir());
        let folder = Scratch::new().map_err(unusable)?;
        fs::write(folder.path().join(HARNESS_FILE), HARNESS).map_err(unusable)?;
        Ok(Self {
            executable: executable.into(),
            version: version.to_owned(),
            modules,
            folder,
        })
    }

    /// It gets no option of V8's, since node would then compile its own modules anew.
    fn command(&self) -> Launch {
        let mut command = Command::new(&self.executable);
        command.arg(self.folder.path().join(HARNESS_FILE));
        command.env(
            "NODE_PATH",
            env::join_paths(&self.modules).unwrap_or_default(),
        );

        let mut readable = vec![self.executable.clone(), self.folder.path().to_owned()];
        // Conda keeps node's shared libraries beside its folder of commands.
        readable.extend(
            self.executable
                .ancestors()
                .nth(2)
                .map(|prefix| prefix.join("lib")),
        );
        readable.extend(SYSTEM_FILES.map(PathBuf::from));
        readable.extend_from_slice(&self.modules);
        Launch {
            command,
            readable,
            stack: 8 << 20,
        }
    }
}

impl Toolchain for Node {
    fn spelling(&self) -> &'static Spelling {
        &SPELLING
    }

    fn facts(&self) -> ToolchainFacts {
        ToolchainFacts {
            name: "node".to_owned(),
            version: self.version.clone(),
            flags: [("node".to_owned(), String::new())].into(),
        }
    }

    fn place(&self) -> &Path {
        &self.executable
    }

    fn compiler(self: Arc<Self>, jail: Arc<Jail>) -> Box<dyn Compiler> {
        Box::new(Parser {
            host: None,
            node: self,
            jail,
        })
    }

    fn launch(&self, _: &Executable, _: bool) -> Launch {
        self.command()
    }

    fn missing_library(&self, message: &str) -> Option<String> {
        let name = message.strip_prefix("Error: Cannot find module '")?;
        Some(name.split('\'').next()?.to_owned())
    }
}

/// A node that only parses programs. The one that runs a program compiles it again.
struct Parser {
    host: Option<Host>,
    node: Arc<Node>,
    jail: Arc<Jail>,
}

impl Compiler for Parser {
    fn compile(&mut self, unit: &Unit, _: Build) -> Result<Compiled, Error> {
        let tests = unit.tests.as_deref();
        let executable_to = |action: &str| {
            let request =
                serde_json::json!({"action": action, "program": unit.program, "tests": tests});
            let field = request.to_string().into_bytes();
            Executable {
                bytes: field.len(),
                fields: vec![field],
                has_tests: tests.is_some(),
                ..Executable::default()
            }
        };

        let host = match &mut self.host {
            Some(host) => host,
            empty => empty.insert(Host::new(Arc::clone(&self.jail))?),
        };
        let limits = Limits::default().with_cpu(COMPILE_LIMIT);
        let ending = host.run(
            || self.node.command(),
            &executable_to("parse"),
            "",
            limits,
            true,
        )?;
        match ending.report.verdict {
            Some(Verdict::Pass) => Ok(Compiled::Executable(executable_to("run").into())),
            Some(Verdict::MemoryLimit) => {
                Ok(Compiled::Rejected("node ran out of memory".to_owned()))
            }
            Some(_) => Ok(Compiled::Rejected(ending.report.message)),
            None if ending.exit.timed_out => {
                Ok(Compiled::Rejected("node ran out of time".to_owned()))
            }
            None => Err(fault("parse JavaScript")(ending.exit.status).into()),
        }
    }
}
