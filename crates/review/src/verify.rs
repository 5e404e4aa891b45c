//! Checks a data set's files, and proves its rows again.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bugsmith_records::{Dataset, Progress, Row, Verdict, content_key};
use bugsmith_sandbox::{Job, Limits, Runner, Sandbox, StageError as Error, Suites};
use serde::Serialize;

const CLEAN_CPU: Duration = Duration::from_secs(60);
/// How much slower than in its build an accepted contest program may be.
const CONTEST_SLACK: u32 = 3;
/// A buggy function gets at least this many times its clean one's CPU time, and no limit on steps.
const BUGGY_FACTOR: u32 = 20;

#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Verification {
    pub instances: usize,
    /// The distinct programs that were run.
    pub programs: usize,
    pub findings: Vec<Finding>,
}

#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    pub check: Check,
    /// Absent for a finding about a whole file.
    pub instance_id: Option<String>,
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Check {
    Hash,
    RepeatedId,
    RepeatedRow,
    NoSuffix,
    CleanFails,
    BuggyPasses,
}

impl Check {
    pub const ALL: &[Self] = &[
        Self::Hash,
        Self::RepeatedId,
        Self::RepeatedRow,
        Self::NoSuffix,
        Self::CleanFails,
        Self::BuggyPasses,
    ];

    /// What its findings are, to follow a count.
    pub fn explain(self) -> &'static str {
        match self {
            Self::Hash => "files that do not match the manifest",
            Self::RepeatedId => "repeated ids",
            Self::RepeatedRow => "repeated rows",
            Self::NoSuffix => "clean prefixes that do not start their reference",
            Self::CleanFails => "clean prefixes that fail with their suffix",
            Self::BuggyPasses => "buggy prefixes that pass with their suffix",
        }
    }
}

/// The verdict and CPU time of a program, which the first row that has it fills in.
type Shared = Arc<OnceLock<Option<(Verdict, Duration)>>>;

/// The clean and the buggy program of a row.
type Programs = [(String, Shared); 2];

/// `sandbox` should have no cache. `buggy_cpu` is the least time that a buggy function gets.
pub fn verify(
    dataset: &Dataset,
    sandbox: &Sandbox,
    buggy_cpu: Duration,
    progress: &dyn Progress,
) -> Result<Verification, Error> {
    let mut report = Verification::default();
    let damage = dataset
        .manifest()
        .into_iter()
        .flat_map(|manifest| manifest.damage(dataset.path()));
    report.findings.extend(damage.map(|detail| Finding {
        check: Check::Hash,
        instance_id: None,
        detail,
    }));
    let outcome = prove_rows(dataset, sandbox, buggy_cpu, progress, &mut report);
    match outcome {
        // A damaged file is this command's finding, not its failure.
        Err(Error::File(cause))
            if report
                .findings
                .iter()
                .any(|finding| finding.check == Check::Hash) =>
        {
            progress.warn(&format!(
                "the rows after the first {} were not checked: {cause}",
                report.instances
            ));
            Ok(report)
        }
        outcome => outcome.map(|()| report),
    }
}

fn prove_rows(
    dataset: &Dataset,
    sandbox: &Sandbox,
    buggy_cpu: Duration,
    progress: &dyn Progress,
    report: &mut Verification,
) -> Result<(), Error> {
    let suites = Suites::new(dataset.contest_tests()?);
    progress.start(
        "instances",
        dataset
            .manifest()
            .and_then(|manifest| Some(manifest.funnel.as_ref()?.instances)),
    );
    // The cuts of one mutant all make the same two programs.
    let mut programs: HashMap<String, Shared> = HashMap::new();
    let items = dataset.rows()?.map(|row| {
        let row = row?;
        let (instance, suffix) = (&row.instance, row.suffix());
        let mut program = |prefix: &str, suffix: &str| {
            let text = format!("{prefix}{suffix}");
            let shared = programs
                .entry(content_key(&[&text, &instance.test, &instance.entry_point]))
                .or_default();
            (text, Arc::clone(shared))
        };
        let both = suffix.map(|suffix| {
            [
                program(&instance.clean_prompt, &suffix),
                program(&instance.buggy_prompt, &suffix),
            ]
        });
        Ok((row, both))
    });
    let work = |runner: &mut Runner, item: Result<(Row, Option<Programs>), Error>| {
        Ok(item.and_then(|(row, both)| {
            let verdicts = both
                .map(|both| run_both(runner, &suites, &row, &both, buggy_cpu))
                .transpose()?;
            Ok((row, verdicts))
        }))
    };
    let (mut ids, mut rows) = (HashMap::new(), HashMap::new());
    sandbox.for_each(items, work, |result| {
        let (Row { line, instance, .. }, verdicts) = result?;
        let mut find = |check, detail| {
            report.findings.push(Finding {
                check,
                instance_id: Some(instance.instance_id.clone()),
                detail,
            })
        };
        if let Some(first) = ids.insert(instance.instance_id.clone(), line) {
            find(Check::RepeatedId, format!("is on lines {first} and {line}"));
        }
        match rows.entry(content_key(&[
            &instance.task_id,
            &instance.clean_prompt,
            &instance.buggy_prompt,
        ])) {
            Entry::Occupied(first) => find(Check::RepeatedRow, format!("repeats {}", first.get())),
            Entry::Vacant(free) => _ = free.insert(instance.instance_id.clone()),
        }
        match verdicts {
            None => find(Check::NoSuffix, "has no suffix to run".to_owned()),
            Some([clean, buggy]) => {
                if clean != Verdict::Pass {
                    find(Check::CleanFails, format!("gets the verdict {clean}"));
                }
                if buggy == Verdict::Pass {
                    find(Check::BuggyPasses, "passes every test".to_owned());
                }
            }
        }
        report.instances += 1;
        progress.advance(1);
        Ok::<_, Error>(())
    })?;
    report.programs = programs.len();
    Ok(())
}

fn run_both(
    runner: &mut Runner,
    suites: &Suites,
    row: &Row,
    both: &Programs,
    buggy_cpu: Duration,
) -> Result<[Verdict; 2], Error> {
    let problem = row.instance.problem();
    let (tests, limits) = suites.get(&problem)?;
    let mut run = |(program, shared): &(String, Shared), cpu, limits: Limits| {
        let mut attempt = || {
            runner
                .run(Job {
                    program,
                    tests: &tests,
                    limits: limits.with_cpu(cpu),
                })
                .map(|run| (run.verdict, run.cpu))
        };
        // After a fault of the sandbox, whoever asks tries again and so gets the error itself.
        shared
            .get_or_init(|| attempt().ok())
            .map_or_else(attempt, Ok)
    };
    let (clean, cost) = run(
        &both[0],
        if problem.is_contest() {
            limits.cpu * CONTEST_SLACK
        } else {
            CLEAN_CPU
        },
        limits.with_memory(Limits::LARGE_MEMORY),
    )?;
    // Being too slow for the problem's limit is a way for a contest program to be wrong.
    let (buggy, _) = run(
        &both[1],
        if problem.is_contest() {
            limits.cpu
        } else {
            buggy_cpu.max(cost * BUGGY_FACTOR)
        },
        limits,
    )?;
    Ok([clean, buggy])
}
