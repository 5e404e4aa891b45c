//! Chooses between the two ways to compile and run a test.

use bugsmith_jail::Jail;

use crate::command::TestCommand;
use crate::compiler::Compiled;
use crate::direct::Direct;
use crate::error::Error;
use crate::host::Host;
use crate::inject::Injection;
use crate::project::{Fixed, Project, Version};
use crate::settings::Settings;
use crate::verdict::Verdict;
use bugsmith_java::Jdk;

pub(crate) enum Engine<'a> {
    /// Our own compiler and runner.
    Direct(Box<Direct<'a>>),
    /// The user's `--test-command`.
    Command(TestCommand<'a>),
}

impl<'a> Engine<'a> {
    pub(crate) fn new(
        project: &'a Project,
        fixed: Option<&'a Fixed>,
        settings: &'a Settings,
        jdk: &'a Jdk,
        jail: &'a Jail,
    ) -> Result<Self, Error> {
        if let Some(line) = &settings.test_command {
            let command = TestCommand::new(line, project, fixed, settings, jdk, jail)?;
            return Ok(Self::Command(command));
        }
        let direct = Direct::new(project, fixed, settings, jdk, jail)?;
        Ok(Self::Direct(Box::new(direct)))
    }

    /// The compiler's message, if the host does not compile even without a candidate.
    pub(crate) fn compile_error(
        &self,
        host: &Host<'_>,
        version: Version,
    ) -> Result<Option<String>, Error> {
        match self {
            Self::Direct(direct) => match direct.compile_host(host, version)? {
                Compiled::Classes(_) => Ok(None),
                Compiled::Failed(message) => Ok(Some(message)),
            },
            // A test command builds the whole suite, so every host compiles or none does.
            Self::Command(_) => Ok(None),
        }
    }

    /// Compiles the injected test and runs it.
    pub(crate) fn judge(
        &self,
        injection: &Injection<'_>,
        version: Version,
    ) -> Result<Verdict, Error> {
        match self {
            Self::Direct(direct) => direct.judge(injection, version),
            Self::Command(command) => command.judge(injection, version),
        }
    }
}
