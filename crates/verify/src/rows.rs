//! Checks a data set's files, and proves its rows again.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::time::Duration;

use bugsmith_files::content_key;
use bugsmith_judge::{Error, Sandbox};
use bugsmith_messages::Progress;
use bugsmith_records::{Dataset, Row, Verdict};

use crate::programs::{Prover, Verdicts};
use crate::report::{Check, Verification};

/// Compares the files with their manifest, looks for repeated rows, and runs each row's two
/// prefixes with its suffix.
///
/// `sandbox` should have no cache. `buggy_cpu` is the least time that a buggy function gets.
pub fn verify(
    dataset: &Dataset,
    sandbox: &Sandbox<'_>,
    buggy_cpu: Duration,
    progress: &dyn Progress,
) -> Result<Verification, Error> {
    let mut report = Verification::default();
    if let Some(manifest) = dataset.manifest() {
        for damage in manifest.damage(dataset.path()) {
            report.add_file_finding(Check::Hash, damage);
        }
    }
    let is_damaged = !report.findings.is_empty();

    match check_rows(dataset, sandbox, buggy_cpu, progress, &mut report) {
        Ok(()) => Ok(report),
        // A damaged file is this command's finding, and not its failure.
        Err(Error::File(cause)) if is_damaged => {
            let checked = report.instances;
            progress.warn(&format!(
                "the rows after the first {checked} were not checked: {cause}"
            ));
            Ok(report)
        }
        Err(error) => Err(error),
    }
}

/// Adds to `report` as it goes, so that an error loses nothing that was found before it.
fn check_rows(
    dataset: &Dataset,
    sandbox: &Sandbox<'_>,
    buggy_cpu: Duration,
    progress: &dyn Progress,
    report: &mut Verification,
) -> Result<(), Error> {
    let prover = Prover::new(dataset, buggy_cpu)?;
    progress.start("instances", expected_instances(dataset));

    let mut programs = HashSet::new();
    let mut earlier_rows = EarlierRows::default();
    sandbox.stream(
        dataset.rows()?,
        |runner, row| {
            let row = row?;
            Ok::<_, Error>((prover.prove(runner, &row)?, row))
        },
        |(verdicts, row)| {
            if let Some(verdicts) = &verdicts {
                programs.extend(verdicts.keys.clone());
            }
            earlier_rows.check_for_repeats(&row, report);
            check_verdicts(&row.instance.instance_id, verdicts, report);
            report.instances += 1;
            progress.advance(1);
            Ok(())
        },
    )?;
    report.programs = programs.len();
    Ok(())
}

fn expected_instances(dataset: &Dataset) -> Option<usize> {
    let funnel = dataset.manifest()?.funnel.as_ref()?;
    Some(funnel.instances)
}

fn check_verdicts(id: &str, verdicts: Option<Verdicts>, report: &mut Verification) {
    let Some(Verdicts {
        clean,
        buggy,
        partly_mended,
        ..
    }) = verdicts
    else {
        report.add_row_finding(Check::NoSuffix, id, "has no suffix to run".to_owned());
        return;
    };
    if clean != Verdict::Pass {
        report.add_row_finding(Check::CleanFails, id, format!("gets the verdict {clean}"));
    }
    report.proved_by_generated_tests += usize::from(buggy.fails_only_generated_tests);
    if buggy.verdict == Verdict::Pass {
        report.add_row_finding(Check::BuggyPasses, id, "passes every test".to_owned());
    } else if buggy.is_undefined {
        report.add_row_finding(
            Check::BuggyPasses,
            id,
            "passes at one of -O0 and -O2".to_owned(),
        );
    } else if buggy.listed_tests_that_do_not_fail > 0 {
        let count = buggy.listed_tests_that_do_not_fail;
        let detail = format!("does not fail {count} of the tests that its evidence lists");
        report.add_row_finding(Check::BuggyPasses, id, detail);
    }
    if buggy.verdict == Verdict::SyntaxError {
        let detail = "does not compile, so no test shows its bug".to_owned();
        report.add_row_finding(Check::BuggySyntaxError, id, detail);
    }
    if let Some(detail) = partly_mended {
        report.add_row_finding(Check::PartlyMended, id, detail);
    }
}

/// What is remembered of the rows so far, to tell when one comes again.
#[derive(Default)]
struct EarlierRows {
    /// The latest line with each id.
    lines_by_id: HashMap<String, u64>,
    /// The first id with each problem and pair of prefixes, by the key of those three.
    ids_by_content: HashMap<String, String>,
}

impl EarlierRows {
    fn check_for_repeats(&mut self, row: &Row, report: &mut Verification) {
        let instance = &row.instance;
        let id = &instance.instance_id;

        if let Some(earlier) = self.lines_by_id.insert(id.clone(), row.line) {
            let detail = format!("is on lines {earlier} and {}", row.line);
            report.add_row_finding(Check::RepeatedId, id, detail);
        }

        let content = content_key(&[
            &instance.task_id,
            &instance.clean_prompt,
            &instance.buggy_prompt,
        ]);
        match self.ids_by_content.entry(content) {
            Entry::Occupied(first) => {
                let detail = format!("repeats {}", first.get());
                report.add_row_finding(Check::RepeatedRow, id, detail);
            }
            Entry::Vacant(entry) => {
                entry.insert(id.clone());
            }
        }
    }
}
