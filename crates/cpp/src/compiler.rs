//! Runs g++, confined, on one program or on a batch.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use bugsmith_files::Scratch;
use bugsmith_jail::{Jail, Permit, fault, last_lines};
use bugsmith_toolchain::{Build, COMPILE_LIMIT, Compiled, Compiler, Error, Executable, Unit};
use tempfile::{NamedTempFile, TempPath};

use crate::gxx::{Gxx, flags, unusable};
use crate::messages;
use crate::source::{self, Enclosable, Headers};

const HARNESS: &str = include_str!("../cpp/harness.cpp");
const COMPILER_MEMORY: u64 = 3 << 29;
/// CPU time stops a compiler. The wall clock is only for one that waits for ever.
const WALL_LIMIT: Duration = Duration::from_secs(900);
/// A batch is tried again without the programs that do not compile.
const BATCH_ATTEMPTS: usize = 3;
/// The headers that need a library, with its option.
const LIBRARIES: [(&str, &str); 1] = [("<openssl/", "-lcrypto")];
const OUTPUT: &str = "output";

pub(crate) struct GxxCompiler {
    pub(crate) gxx: Arc<Gxx>,
    pub(crate) jail: Arc<Jail>,
}

impl GxxCompiler {
    /// Compiles `code` as a file of this `name`, and moves the result to `target`. If that fails,
    /// it returns what g++ said.
    fn run(
        &self,
        name: &str,
        code: &str,
        arguments: Command,
        target: &Path,
    ) -> Result<Option<String>, Error> {
        let failed = fault("compile C++");
        let scratch = Scratch::new().map_err(&failed)?;
        fs::write(scratch.path().join(name), code).map_err(&failed)?;
        let mut command = Command::new(&self.gxx.command);
        command
            .args(["-pipe", name, "-o", OUTPUT])
            .args(arguments.get_args());
        command.env("PATH", "/usr/bin:/bin").env("LC_ALL", "C");
        let permit = Permit {
            readable: &self.gxx.readable,
            scratch: &scratch,
            memory: COMPILER_MEMORY,
            forks: Some(COMPILE_LIMIT),
        };
        let mut process = self.jail.start(command, &permit)?;
        if !process
            .finish(WALL_LIMIT)?
            .is_some_and(|status| status.success())
        {
            return Ok(Some(process.output()));
        }
        fs::rename(scratch.path().join(OUTPUT), target).map_err(&failed)?;
        Ok(None)
    }

    fn with_flags(&self, build: Build) -> Command {
        let mut arguments = Command::new("");
        arguments.args(flags(build));
        for folder in &self.gxx.include_folders {
            arguments.arg("-I").arg(folder);
        }
        arguments
    }

    /// Our own code must compile, so a failure is the toolchain's.
    fn prepare(
        &self,
        name: &str,
        code: &str,
        arguments: Command,
        target: &Path,
    ) -> Result<(), Error> {
        match self.run(name, code, arguments, target)? {
            Some(output) => Err(unusable(last_lines(&output)).into()),
            None => Ok(()),
        }
    }

    fn harness(&self) -> Result<PathBuf, Error> {
        self.gxx.prepared.get_or_make(None, || {
            let object = self.gxx.common.path().join("harness.o");
            let mut arguments = Command::new("");
            arguments.arg("-c");
            self.prepare("harness.cpp", HARNESS, arguments, &object)?;

            // Some systems have the sanitizers in packages of their own.
            let mut arguments = self.with_flags(Build::Checked);
            arguments.args(self.gxx.has_gold.then_some("-fuse-ld=gold"));
            self.prepare(
                "trial.cpp",
                "int main() {}",
                arguments,
                &object.with_extension("trial"),
            )?;
            Ok(object)
        })
    }

    fn precompiled(&self, headers: Headers, build: Build) -> Result<PathBuf, Error> {
        self.gxx.prepared.get_or_make(Some((headers, build)), || {
            let header = self
                .gxx
                .common
                .path()
                .join(format!("{headers:?}{build:?}.h"));
            fs::write(&header, headers.text()).map_err(fault("write a file"))?;
            self.prepare(
                "all.h",
                &headers.text(),
                self.with_flags(build),
                &header.with_extension("h.gch"),
            )?;
            Ok(header)
        })
    }

    /// The binary of `code`, or what g++ said.
    fn link(
        &self,
        code: &str,
        headers: Option<Headers>,
        build: Build,
    ) -> Result<Result<Arc<TempPath>, String>, Error> {
        let code = &match headers {
            Some(Headers::Most) => source::without_all_headers(code),
            _ => code.to_owned(),
        };
        let arguments = || {
            let mut arguments = self.with_flags(build);
            arguments.arg(self.harness()?).arg("-Wl,--wrap=main");
            if let Some(headers) = headers {
                arguments
                    .arg("-include")
                    .arg(self.precompiled(headers, build)?);
            }
            arguments.args(self.gxx.has_gold.then_some("-fuse-ld=gold"));
            for (header, library) in LIBRARIES {
                arguments.args(code.contains(header).then_some(library));
            }
            Ok::<_, Error>(arguments)
        };
        let binary =
            NamedTempFile::new_in(self.gxx.binaries.path()).map_err(fault("make a file"))?;
        let binary = binary.into_temp_path();
        let mut complaint = self.run("main.cpp", code, arguments()?, &binary)?;
        // The machine may have ended the compiler, which is no fault of the program.
        if complaint
            .as_ref()
            .is_some_and(|it| it.is_empty() || it.contains("signal terminated"))
        {
            complaint = self.run("main.cpp", code, arguments()?, &binary)?;
        }
        Ok(complaint.map_or(Ok(binary.into()), Err))
    }
}

/// The program with this `number`, among so many `programs` in the `binary`.
fn executable(
    binary: &Arc<TempPath>,
    number: usize,
    programs: usize,
    unit: &Unit,
    build: Build,
) -> Executable {
    Executable {
        fields: vec![(number as u32).to_be_bytes().to_vec()],
        file: Some(Arc::clone(binary)),
        is_sanitized: build == Build::Checked,
        has_tests: unit.tests.is_some(),
        bytes: binary.metadata().map_or(0, |file| file.len() as usize) / programs,
    }
}

impl Compiler for GxxCompiler {
    fn compile(&mut self, unit: &Unit, build: Build) -> Result<Compiled, Error> {
        let (code, headers) = (source::of(unit), Headers::for_unit(unit));
        let mut linked = self.link(&code, headers, build)?;
        // The program has not asked for those headers, so their names must not take its own.
        if headers == Some(Headers::Usual)
            && linked
                .as_ref()
                .is_err_and(|output| messages::has_collision(output))
            && let Ok(binary) = self.link(&code, None, build)?
        {
            linked = Ok(binary);
        }
        Ok(match linked {
            Ok(binary) => Compiled::Executable(executable(&binary, 0, 1, unit, build).into()),
            Err(output) => Compiled::Rejected(messages::errors(&output)),
        })
    }

    fn compile_together(
        &mut self,
        units: &[Unit],
        build: Build,
    ) -> Result<Vec<Option<Executable>>, Error> {
        let mut members = Vec::new();
        for (number, unit) in units.iter().enumerate() {
            members.extend(Enclosable::of(unit).map(|enclosable| (number, enclosable)));
        }

        let mut executables = Vec::from_iter(units.iter().map(|_| None));
        for _ in 0..BATCH_ATTEMPTS {
            if members.len() < 2 {
                break;
            }
            let output = match self.link(
                &source::of_batch(&members),
                Headers::for_unit(&units[0]),
                build,
            )? {
                Ok(binary) => {
                    for &(number, _) in &members {
                        executables[number] = Some(executable(
                            &binary,
                            number,
                            members.len(),
                            &units[number],
                            build,
                        ));
                    }
                    break;
                }
                Err(output) => output,
            };
            let blamed = source::blamed(&output);
            members.retain(|(number, _)| !blamed.is_empty() && !blamed.contains(number));
        }
        Ok(executables)
    }
}
