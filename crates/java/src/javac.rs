//! Compiles Java in a JVM that stays warm, which runs `java/Compiler.java`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use bugsmith_files::Scratch;
use bugsmith_jail::fault;
use bugsmith_toolchain::Error;

use crate::jvm::{Jvm, Launcher, Reply, path_list};

const PROGRAM: &str = include_str!("../java/Compiler.java");
const PROGRAM_FILE: &str = "Compiler.java";

/// What to compile, and how.
pub struct JavacRequest<'a> {
    pub files: &'a [PathBuf],
    /// The folder for the classes.
    pub output: &'a Path,
    pub classpath: &'a [PathBuf],
    /// Where to look for the sources of classes that are not on the class path.
    pub sourcepath: &'a [PathBuf],
    pub options: &'a [String],
    pub limit: Duration,
}

/// A compiler that starts when it is first needed, and again after it has been stopped.
pub struct Javac {
    jvm: Option<Jvm>,
    heap_gib: u64,
}

impl Javac {
    pub fn new(heap_gib: u64) -> Self {
        Self {
            jvm: None,
            heap_gib,
        }
    }

    /// Returns what is wrong, unless the files compile. It can write only in its `scratch` folder,
    /// which must be the same each time.
    pub fn compile(
        &mut self,
        launcher: &Launcher<'_>,
        scratch: &Scratch,
        request: &JavacRequest<'_>,
    ) -> Result<Option<Complaint>, Error> {
        let mut jvm = match self.jvm.take() {
            Some(jvm) => jvm,
            None => {
                let program = [PROGRAM, crate::CHANNEL].concat();
                fs::write(scratch.path().join(PROGRAM_FILE), program)
                    .map_err(fault("write a file"))?;
                launcher.start(scratch, self.heap_gib, &[PROGRAM_FILE.as_ref()])?
            }
        };
        let fields: [&str; 5] = [
            &request.output.display().to_string(),
            &path_list(request.classpath),
            &path_list(request.sourcepath),
            &request.options.join("\n"),
            &path_list(request.files),
        ];
        match jvm.ask(&fields, request.limit)? {
            Reply::Fields(fields) => {
                self.jvm = Some(jvm);
                // The answer is `ok` alone, or `error` and a message.
                let message = fields.into_iter().nth(1);
                Ok(message.map(|message| Complaint {
                    message,
                    is_answer: true,
                }))
            }
            Reply::Missing(message) => Ok(Some(Complaint {
                message,
                is_answer: false,
            })),
        }
    }
}

/// Why files were not compiled.
pub struct Complaint {
    pub message: String,
    /// It is false if the compiler ran out of time, or was ended.
    pub is_answer: bool,
}
