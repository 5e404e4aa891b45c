//! Takes each candidate from its text to its outcome.

use std::collections::HashMap;
use std::path::Path;

use bugsmith_files::Error as FileError;
use bugsmith_jail::Jail;
use bugsmith_messages::Progress;
use bugsmith_rank::{Outcome, Sample};

use crate::candidate::{Candidate, Throws};
use crate::draft::Draft;
use crate::engine::Engine;
use crate::error::Error;
use crate::host::{Host, Hosts};
use crate::imports::ImportIndex;
use crate::inject::Injection;
use crate::project::{Fixed, Project, Version};
use crate::settings::Settings;
use crate::verdict::Verdict;
use bugsmith_java::Jdk;

const EMPTY_TEST: &str = "public void testNothing() {}";
/// The project is given up when the empty test has not passed in so many hosts.
const MAX_PROBES: usize = 3;

/// A project that is ready for candidates.
pub struct Trial<'a> {
    project: &'a Project,
    settings: &'a Settings,
    has_fixed: bool,
    hosts: Hosts<'a>,
    imports: ImportIndex,
    engine: Engine<'a>,
}

/// A candidate that has been tried.
#[derive(Debug, Clone)]
pub struct Tried {
    /// Its entry in `runs.jsonl`.
    pub sample: Sample,
    /// The method as it was injected.
    pub code: String,
    /// A patch for `git apply` in the project's folder. It is empty unless the test fails there.
    pub patch: Vec<u8>,
}

/// An injected candidate with its verdict on the buggy version.
struct Attempt<'a> {
    injection: Injection<'a>,
    verdict: Verdict,
}

impl<'a> Trial<'a> {
    /// Builds the project. So that faults show early, it also runs an empty test in the host that
    /// has most in common with the text `hint`.
    pub fn prepare(
        project: &'a Project,
        fixed: Option<&'a Fixed>,
        settings: &'a Settings,
        jdk: &'a Jdk,
        jail: &'a Jail,
        hint: &str,
    ) -> Result<Self, Error> {
        let engine = Engine::new(project, fixed, settings, jdk, jail)?;
        let trial = Self {
            project,
            settings,
            has_fixed: fixed.is_some(),
            hosts: Hosts::new(&project.tests),
            imports: ImportIndex::new(&project.main, &project.tests),
            engine,
        };

        trial.probe(hint, Version::Buggy, &project.folder)?;
        if let Some(fixed) = fixed {
            trial.probe(hint, Version::Fixed, fixed.path())?;
        }
        Ok(trial)
    }

    /// Makes sure that an empty test passes on `version`. If none does, the error names `path`.
    fn probe(&self, hint: &str, version: Version, path: &Path) -> Result<(), Error> {
        let Some(empty_test) = Candidate::plain(EMPTY_TEST) else {
            return Ok(());
        };

        let mut first_compile_error = None;
        let mut failed_probes = Vec::new();
        for host in self.hosts.best_first(hint).filter(|host| host.runs_tests) {
            if let Some(message) = self.engine.compile_error(host, version)? {
                first_compile_error.get_or_insert(message);
                continue;
            }

            let injection = Injection::new(&empty_test, host, Vec::new(), Throws::AsWritten);
            let why = match self.engine.judge(&injection, version)? {
                Verdict::Pass => return Ok(()),
                Verdict::Fail(why) | Verdict::CompileError(why) | Verdict::RunError(why) => why,
            };
            let class = &host.class;
            failed_probes.push(format!("an empty test does not pass in {class}: {why}"));
            if failed_probes.len() == MAX_PROBES {
                break;
            }
        }

        let cause = if let Some(first) = failed_probes.into_iter().next() {
            first
        } else if let Some(message) = first_compile_error {
            format!("none of its test classes compiles; check --classpath:\n{message}")
        } else {
            "has no JUnit test class that can take a candidate".to_owned()
        };
        Err(FileError::input(path, cause).into())
    }

    /// Tries numbered candidates in parallel, and returns them in order. Equal texts are tried
    /// once, and share the outcome.
    pub fn run(
        &self,
        samples: &[(u64, String)],
        progress: &dyn Progress,
    ) -> Result<Vec<Tried>, Error> {
        let mut distinct = Vec::new();
        let mut index_by_text = HashMap::new();
        for (n, text) in samples {
            if !index_by_text.contains_key(text) {
                index_by_text.insert(text, distinct.len());
                distinct.push((*n, text));
            }
        }

        progress.start("Testing", Some(distinct.len()));
        let workers = self.settings.jobs.max(1).min(distinct.len());
        let results = bugsmith_workers::map(workers, distinct, |(n, text)| {
            let tried = self.try_candidate(n, text)?;
            progress.advance(1);
            Ok::<_, Error>(tried)
        })?;

        let mut all_tried = Vec::new();
        for (n, text) in samples {
            let mut tried = results[index_by_text[text]].clone();
            tried.sample.n = *n;
            all_tried.push(tried);
        }
        Ok(all_tried)
    }

    fn try_candidate(&self, n: u64, text: &str) -> Result<Tried, Error> {
        let _span = tracing::debug_span!("candidate", n).entered();
        let Some(draft) = Draft::read(text, self.settings) else {
            return Ok(Tried {
                sample: Sample::new(n, text.to_owned(), Outcome::Unparsed),
                code: String::new(),
                patch: Vec::new(),
            });
        };

        let host = self.choose_host(&draft.candidate)?;
        let Attempt { injection, verdict } = self.judge_with_repairs(draft, host)?;

        let class = &host.class;
        let method = &injection.method;
        let mut sample = Sample::new(n, text.to_owned(), verdict.outcome());
        sample.set_other("host", host.source.name.as_str());
        sample.set_other("injected_test", format!("{class}#{method}"));
        sample.set_other("added_imports", injection.imports.clone());

        let mut patch = Vec::new();
        match verdict {
            Verdict::Pass => {}
            Verdict::CompileError(message) => sample.set_other("compile_message", message),
            Verdict::RunError(why) => sample.set_other("error", why),
            Verdict::Fail(output) => {
                sample.set_failure(format!("{class}.{method}"), output);
                if self.has_fixed {
                    let fixed_verdict = self.engine.judge(&injection, Version::Fixed)?;
                    sample.fixed = Some(fixed_verdict.outcome());
                }
                patch = injection.patch();
            }
        }
        Ok(Tried {
            sample,
            code: injection.code,
            patch,
        })
    }

    /// The original takes the best host, whatever it is. Otherwise those in which no test could run
    /// are passed over.
    fn choose_host(&self, candidate: &Candidate) -> Result<&Host<'a>, Error> {
        for host in self.hosts.best_first(&candidate.source) {
            if self.settings.original {
                return Ok(host);
            }
            if host.runs_tests && self.engine.compile_error(host, Version::Buggy)?.is_none() {
                return Ok(host);
            }
        }
        Err(FileError::input(&self.project.folder, "has no test class that compiles").into())
    }

    /// Judges the candidate on the buggy version. Repairs follow a compile error, so a candidate
    /// that works as the original injects it is the same test here.
    fn judge_with_repairs<'host>(
        &self,
        mut draft: Draft,
        host: &'host Host<'host>,
    ) -> Result<Attempt<'host>, Error> {
        // A method that is not public compiles, but JUnit 4 would refuse it.
        if !draft.candidate.method.is_public && !host.uses_junit5() {
            draft.switch_to_repaired();
        }

        let mut injection = self.inject(&draft, host);
        let mut verdict = self.engine.judge(&injection, Version::Buggy)?;
        while let Verdict::CompileError(message) = &verdict {
            if !draft.repair(message) {
                break;
            }
            let repaired = self.inject(&draft, host);
            if repaired.text != injection.text {
                verdict = self.engine.judge(&repaired, Version::Buggy)?;
            }
            injection = repaired;
        }
        Ok(Attempt { injection, verdict })
    }

    fn inject<'host>(&self, draft: &Draft, host: &'host Host<'host>) -> Injection<'host> {
        let imports = self.imports.missing(&draft.candidate, host);
        Injection::new(&draft.candidate, host, imports, draft.throws)
    }
}
