//! Takes each candidate from its text to its outcome.

use std::collections::{HashMap, HashSet};
use std::sync::Mutex;

use bugsmith_records::{Error as FileError, Progress};
use bugsmith_sandbox::Jail;

use super::candidate::Candidate;
use super::command::TestCommand;
use super::direct::Direct;
use super::host::{Host, Hosts};
use super::imports::Index;
use super::inject::Injection;
use super::{Error, Fixed, Jdk, Project, Settings, Verdict, Version, lock, working};
use crate::{Outcome, Sample};

const EMPTY_TEST: &str = "public void testNothing() {}";
/// How many hosts may fail to run it before the project is given up.
const MAX_PROBES: usize = 3;

/// A project that is ready for candidates.
pub struct Trial<'a> {
    project: &'a Project,
    settings: &'a Settings,
    has_fixed: bool,
    hosts: Hosts<'a>,
    index: Index,
    engine: Engine<'a>,
}

enum Engine<'a> {
    Direct(Box<Direct<'a>>),
    Command(TestCommand<'a>),
}

/// A candidate that has been tried.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Tried {
    pub sample: Sample,
    /// The method as it was injected.
    pub code: String,
    /// For `git apply` in the project's folder. It is empty unless the test fails there.
    pub patch: Vec<u8>,
}

impl<'a> Trial<'a> {
    /// Builds the project and runs an empty test in the host that is nearest to `hint`, so that faults show early.
    pub fn prepare(
        project: &'a Project,
        fixed: Option<&'a Fixed>,
        settings: &'a Settings,
        jdk: &'a Jdk,
        jail: &'a Jail,
        hint: &str,
    ) -> Result<Self, Error> {
        let engine = match &settings.test_command {
            Some(line) => {
                Engine::Command(TestCommand::new(line, project, fixed, settings, jdk, jail)?)
            }
            None => Engine::Direct(Box::new(Direct::new(project, fixed, settings, jdk, jail)?)),
        };
        let (hosts, index) = (
            Hosts::new(&project.tests),
            Index::new(&project.main, &project.tests),
        );
        let trial = Self {
            project,
            settings,
            has_fixed: fixed.is_some(),
            hosts,
            index,
            engine,
        };
        let versions = [
            Some((Version::Buggy, &*project.folder)),
            fixed.map(|fixed| (Version::Fixed, fixed.path())),
        ];
        for (version, path) in versions.into_iter().flatten() {
            if let Some(why) = trial.probe(hint, version)? {
                return Err(FileError::input(path, why).into());
            }
        }
        Ok(trial)
    }

    /// Why no test can run, if so.
    fn probe(&self, hint: &str, version: Version) -> Result<Option<String>, Error> {
        let Some(empty) = Candidate::plain(EMPTY_TEST) else {
            return Ok(None);
        };
        let (mut not_compiled, mut not_run) = (None, Vec::new());
        for host in self.hosts.best_first(hint).filter(|host| host.runs_tests) {
            if let Some(message) = self.compile_error(host, version)? {
                not_compiled.get_or_insert(format!(
                    "none of its test classes compiles; check --classpath:\n{message}"
                ));
                continue;
            }
            match self.judge(&Injection::new(&empty, host, Vec::new(), false), version)? {
                Verdict::Pass => return Ok(None),
                Verdict::Fail(why) | Verdict::CompileError(why) | Verdict::RunError(why) => {
                    not_run.push(format!(
                        "an empty test does not pass in {}: {why}",
                        host.class
                    ));
                }
            }
            if not_run.len() == MAX_PROBES {
                break;
            }
        }
        let none = "has no JUnit test class that can take a candidate";
        Ok(Some(
            not_run
                .into_iter()
                .next()
                .or(not_compiled)
                .unwrap_or_else(|| none.to_owned()),
        ))
    }

    /// Tries numbered candidates in parallel, and returns them in order.
    pub fn run(
        &self,
        samples: &[(u64, String)],
        progress: &dyn Progress,
    ) -> Result<Vec<Tried>, Error> {
        let mut seen = HashSet::new();
        let texts: Vec<&str> = samples
            .iter()
            .map(|(_, text)| text.as_str())
            .filter(|text| seen.insert(*text))
            .collect();
        progress.start("Testing", Some(texts.len()));
        let (queue, done) = (Mutex::new(texts.iter()), Mutex::new(HashMap::new()));
        let next = || lock(&queue).next();
        let work = || {
            while let Some(&text) = next() {
                let tried = self
                    .try_one(text)
                    .inspect_err(|_| while next().is_some() {})?;
                lock(&done).insert(text, tried);
                progress.advance(1);
            }
            Ok::<(), Error>(())
        };
        std::thread::scope(|scope| {
            let spawn = |_| {
                std::thread::Builder::new()
                    .spawn_scoped(scope, work)
                    .map_err(working)
            };
            let threads = (0..self.settings.jobs.max(1).min(texts.len()))
                .map(spawn)
                .collect::<Result<Vec<_>, _>>()?;
            threads.into_iter().try_for_each(|thread| {
                thread
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
        })?;
        let done = lock(&done);
        let numbered = |(n, text): &(u64, String)| {
            let mut tried = done.get(text.as_str())?.clone();
            tried.sample.n = *n;
            Some(tried)
        };
        Ok(samples.iter().filter_map(numbered).collect())
    }

    fn try_one(&self, text: &str) -> Result<Tried, Error> {
        let mut tried = Tried {
            sample: Sample::new(0, text.to_owned(), Outcome::Unparsed),
            code: String::new(),
            patch: Vec::new(),
        };
        let mut repaired = Candidate::repaired(text).filter(|_| !self.settings.original);
        let Some(mut candidate) = Candidate::plain(text).or_else(|| repaired.take()) else {
            return Ok(tried);
        };
        let host = self.choose_host(&candidate)?;
        // JUnit 4 would refuse it, though it compiles.
        if !candidate.method.is_public && !host.uses_junit5() {
            candidate = repaired.take().unwrap_or(candidate);
        }
        // Repairs follow a compile error, so a candidate that compiles as in the original is the same test here.
        let mut throws = false;
        let inject = |candidate: &Candidate, throws| {
            Injection::new(candidate, host, self.index.missing(candidate, host), throws)
        };
        let mut injection = inject(&candidate, throws);
        let mut verdict = self.judge(&injection, Version::Buggy)?;
        while let Verdict::CompileError(message) = &verdict {
            if !self.settings.original && !throws && message.contains("unreported exception") {
                throws = true;
            } else if let Some(better) = repaired.take() {
                candidate = better;
            } else {
                break;
            }
            let earlier = std::mem::replace(&mut injection, inject(&candidate, throws));
            if injection.text != earlier.text {
                verdict = self.judge(&injection, Version::Buggy)?;
            }
        }

        let sample = &mut tried.sample;
        sample.buggy = verdict.outcome();
        sample
            .other
            .insert("host".to_owned(), host.source.name.as_str().into());
        sample.other.insert(
            "injected_test".to_owned(),
            format!("{}#{}", host.class, injection.method).into(),
        );
        sample
            .other
            .insert("added_imports".to_owned(), injection.imports.clone().into());
        match verdict {
            Verdict::Pass => {}
            Verdict::CompileError(message) => {
                _ = sample
                    .other
                    .insert("compile_message".to_owned(), message.into())
            }
            Verdict::RunError(why) => _ = sample.other.insert("error".to_owned(), why.into()),
            Verdict::Fail(output) => {
                sample.set_failure(format!("{}.{}", host.class, injection.method), output);
                let fixed = self
                    .has_fixed
                    .then(|| self.judge(&injection, Version::Fixed))
                    .transpose()?;
                sample.fixed = fixed.map(|verdict| verdict.outcome());
                tried.patch = injection.patch();
            }
        }
        tried.code = injection.code;
        Ok(tried)
    }

    fn choose_host(&self, candidate: &Candidate) -> Result<&Host<'a>, Error> {
        for host in self.hosts.best_first(&candidate.source) {
            if self.settings.original
                || (host.runs_tests && self.compile_error(host, Version::Buggy)?.is_none())
            {
                return Ok(host);
            }
        }
        Err(FileError::input(&self.project.folder, "has no test class that compiles").into())
    }

    /// A test command builds the whole suite, so there every host compiles or none does.
    fn compile_error(&self, host: &Host<'_>, version: Version) -> Result<Option<String>, Error> {
        match &self.engine {
            Engine::Direct(direct) => Ok(direct.compile_host(host, version)?.err()),
            Engine::Command(_) => Ok(None),
        }
    }

    fn judge(&self, injection: &Injection<'_>, version: Version) -> Result<Verdict, Error> {
        match &self.engine {
            Engine::Direct(direct) => direct.judge(injection, version),
            Engine::Command(command) => command.judge(injection, version),
        }
    }
}
