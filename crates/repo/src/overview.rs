//! What a build says before it runs a mutant: which tests count, why others do not, and what to do.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::time::Duration;

use bugsmith_messages::{counted, thousands};
use bugsmith_records::{Funnel, SetAside, Step, SuiteTest, TestTotals};

use crate::survey::WITHOUT_NAMESPACES;
use crate::{Error, Survey};

const MAX_CAUSES: usize = 5;
const MAX_CAUSE_CHARS: usize = 200;
/// How Python and `pytest.importorskip` say it, before the module's name.
const NO_MODULE: [&str; 2] = ["No module named '", "could not import '"];
const NO_FILE: &str = "No such file or directory: '";

/// How much of a project's suite a build uses.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Overview {
    /// The tests that pass when the whole suite runs, confined.
    pub passed: usize,
    pub used: usize,
    /// In the suite's order.
    pub set_aside: Vec<SuiteTest>,
    /// About how long the mutants will take, unless the cache has them.
    pub estimate: Duration,
    /// The most common go first.
    main_causes: Vec<MainCause>,
}

#[derive(Debug, Clone)]
struct MainCause {
    tests: usize,
    kind: SetAside,
    cause: String,
    advice: Option<String>,
}

impl Overview {
    /// `folder` is where the user has the project.
    pub fn of(survey: &Survey, folder: Option<&Path>, estimate: Duration) -> Self {
        let set_aside = SuiteTest::set_aside_of(&survey.suite);

        let mut counts: BTreeMap<(SetAside, String), usize> = BTreeMap::new();
        for test in &set_aside {
            if let (Some(kind), Some(cause)) = (test.set_aside, &test.cause) {
                let cause = cause.split(", at line ").next().unwrap_or_default();
                *counts.entry((kind, cause.to_owned())).or_default() += 1;
            }
        }
        let mut main_causes = Vec::new();
        for ((kind, cause), tests) in counts {
            main_causes.push(MainCause {
                tests,
                kind,
                advice: advise(kind, &cause, folder),
                cause: cause.chars().take(MAX_CAUSE_CHARS).collect(),
            });
        }
        main_causes.sort_by_key(|main| Reverse(main.tests));
        main_causes.truncate(MAX_CAUSES);

        Self {
            passed: survey.passed,
            used: TestTotals::of(&survey.suite).used,
            set_aside,
            estimate,
            main_causes,
        }
    }

    /// The error of a build that has come to this `funnel`, in which no site was kept.
    pub fn why_no_rows(&self, funnel: &Funnel) -> Error {
        let functions = counted(funnel.problems_read, "function", "functions");
        let mut causes = vec![format!(
            "{} in {functions}",
            counted(funnel.candidates, "site", "sites")
        )];
        let mut steps = Vec::from_iter(funnel.steps.iter().filter(|step| step.dropped > 0));
        steps.sort_by_key(|step| Reverse(step.dropped));
        for Step {
            reason, dropped, ..
        } in steps
        {
            causes.push(format!(
                "{} {reason} ({})",
                thousands(*dropped),
                reason.explain()
            ));
        }
        if let Some(MainCause { tests, cause, .. }) = self.main_causes.first() {
            causes.push(format!(
                "{} set aside ({cause})",
                counted(*tests, "test", "tests")
            ));
        }
        Error::NoRows(causes.join("; "))
    }
}

/// The reason for a skip says what to do by itself.
fn advise(kind: SetAside, cause: &str, folder: Option<&Path>) -> Option<String> {
    let is_in_folder = |path: &str| {
        Path::new(path).is_relative() && folder.is_some_and(|it| it.join(path).exists())
    };
    if let Some(module) = NO_MODULE
        .iter()
        .find_map(|words| quoted_after(words, cause))
    {
        for root in ["", "src/"] {
            let file = format!("{root}{}.py", module.replace('.', "/"));
            if is_in_folder(&file) {
                return Some(format!("Add it to the snapshot with --include {file}."));
            }
        }
        return Some(format!(
            "Install `{module}` in the environment of --python."
        ));
    }
    if let Some(file) = quoted_after(NO_FILE, cause).filter(|file| is_in_folder(file)) {
        return Some(format!("Add it to the snapshot with --include {file}."));
    }

    let advice = match kind {
        SetAside::Refused if cause.ends_with(WITHOUT_NAMESPACES) => {
            "Build on a machine where `bugsmith doctor` finds namespaces."
        }
        SetAside::Refused => "Tests get no network and none of your files. A mock would do.",
        SetAside::Uncollected | SetAside::Fails => {
            "If your own pytest passes it, it may need a file (--include) or one of your environment variables."
        }
        SetAside::Skipped => return None,
        SetAside::Unfinished => "Deselect it after `--`, since each build waits for it.",
        SetAside::Varies => "Keep its id and its result from depending on the clock or on chance.",
        SetAside::NeedsOthers => "Give it a fixture for what earlier tests leave behind.",
    };
    Some(advice.to_owned())
}

fn quoted_after<'a>(words: &str, text: &'a str) -> Option<&'a str> {
    text.split_once(words)?.1.split('\'').next()
}

/// Some lines, with no break after the last.
impl fmt::Display for Overview {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = counted(self.used + self.set_aside.len(), "test", "tests");
        let [passed, used] = [self.passed, self.used].map(thousands);
        writeln!(
            f,
            "pytest passes {passed}, we use {used} (of {all}, run in the sandbox)"
        )?;
        for main in &self.main_causes {
            writeln!(
                f,
                "{:>9}  {}: {}",
                thousands(main.tests),
                main.kind,
                main.cause
            )?;
            if let Some(advice) = &main.advice {
                writeln!(f, "{:>9}  {advice}", "")?;
            }
        }
        let listed: usize = self.main_causes.iter().map(|main| main.tests).sum();
        if listed < self.set_aside.len() {
            writeln!(
                f,
                "{:>9}  for other causes",
                thousands(self.set_aside.len() - listed)
            )?;
        }

        let time = match self.estimate.as_secs() + 1 {
            seconds @ ..90 => format!("{seconds} s"),
            seconds @ ..5400 => format!("{} min", seconds.div_ceil(60)),
            seconds => format!("{} h", seconds.div_ceil(3600)),
        };
        write!(
            f,
            "The mutants will take about {time}, unless they are in the cache."
        )
    }
}
