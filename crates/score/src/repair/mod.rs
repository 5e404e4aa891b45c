//! Judges a repair, and measures its edits against the true fix.

mod grader;

use bugsmith_edits::{Program, TrueFix, bugs_fit, with_bugs};
use bugsmith_judge::{Error, KeyedProblem, Ruling, Runner, Trial};
use bugsmith_messages::thousands;
use bugsmith_records::{BugInRow, Failure, Language, Row, Verdict};
use bugsmith_replies::repair::is_diff;
use bugsmith_tally::{RepairGrade, RepairSums};

use crate::doctests::run_with_original_doctests;

const NO_BUGS: &str = "is a repair row without its `bugs`; name the folder that was built, or a \
    Parquet file that `bugsmith export` made of it";
const OTHER_BUGS: &str = "has `bugs` that do not make its buggy program";

/// What a scoring needs of a repair row.
pub(crate) struct RepairRow {
    pub(crate) buggy: String,
    clean: String,
    bugs: Vec<BugInRow>,
}

impl RepairRow {
    /// The error says what is wrong with the row.
    pub(crate) fn of(row: &Row) -> Result<Self, &'static str> {
        let repair = Self {
            buggy: row.instance.buggy_prompt.clone(),
            clean: row.instance.clean_prompt.clone(),
            bugs: row.bugs.clone(),
        };
        if repair.bugs.is_empty() {
            return Err(NO_BUGS);
        }
        if !bugs_fit(&repair.bugs, &repair.clean, &repair.buggy) {
            return Err(OTHER_BUGS);
        }
        Ok(repair)
    }

    pub(crate) fn empty_sums(&self) -> RepairSums {
        RepairSums::new(self.bugs.iter().map(|bug| bug.change.group().to_owned()))
    }

    /// Runs the `sample`, and then as many mixtures of it and the true fix as its grade needs.
    pub(crate) fn judge(
        &self,
        runner: &mut Runner,
        trial: &Trial<'_>,
        problem: KeyedProblem<'_>,
        sample: &str,
    ) -> Result<(Ruling, RepairGrade), Error> {
        let language = problem.problem.language;
        let zeros = RepairGrade::zeros(self.bugs.len());
        let buggy = Program::read(language, &self.buggy);
        let most_tokens = buggy.most_tokens_of_a_repair();
        let sample = without_ending(
            language,
            sample,
            &trial.rest_of_file(problem.problem)?,
            most_tokens,
        );
        if Program::has_more_tokens(language, sample, most_tokens) {
            let most = thousands(most_tokens);
            let message = format!("is far larger than its program: it has over {most} tokens");
            return Ok((Ruling::without_run(Verdict::OutputLimit, message), zeros));
        }

        let mut ruling = run_with_original_doctests(runner, trial, problem, sample)?;
        if ruling.verdict == Verdict::SyntaxError && is_diff(sample) {
            ruling.failure = Some(Failure::from_message(
                "is a diff that does not fit its program",
            ));
        }
        let written = Program::read(language, sample);
        if ruling.verdict == Verdict::SyntaxError || written.size() == 0 {
            return Ok((ruling, zeros));
        }

        let has_passed = ruling.verdict == Verdict::Pass;
        let clean = Program::read(language, &self.clean);
        if has_passed && written.has_code_of(&clean) {
            return Ok((ruling, RepairGrade::of_true_fix(self.bugs.len())));
        }

        // A person's fix may rename variables too, which makes no line faulty.
        let with_old_names = clean.with_names_of(&buggy).filter(|_| self.bugs.len() == 1);
        let clean = with_old_names.as_deref().unwrap_or(&self.clean);
        let mended = self.with_each_bug_mended(clean);
        let mended = Vec::from_iter(mended.iter().map(|text| Program::read(language, text)));
        let Some(fix) = TrueFix::of(&buggy, &mended, &Program::read(language, clean)) else {
            let task_id = problem.problem.task_id.as_ref();
            let cause = "has a row whose `bugs` cannot be told apart, as those of a build can";
            return Err(bugsmith_files::Error::input(task_id, cause).into());
        };
        let _span = tracing::debug_span!("mixture").entered();
        let mut passes = |program: &str| trial.passes(runner, problem, program);
        let grade = grader::grade(&buggy, &fix, &written, has_passed, &mut passes)?;
        Ok((ruling, grade))
    }

    fn with_each_bug_mended(&self, clean: &str) -> Vec<String> {
        let mut programs = Vec::new();
        for place in 0..self.bugs.len() {
            let mut others = Vec::from_iter(&self.bugs);
            others.remove(place);
            programs.extend(with_bugs(clean, &others));
        }
        programs
    }
}

/// A `sample` may be a project's whole file, of which the `rest` is no edit.
fn without_ending<'a>(
    language: Language,
    sample: &'a str,
    rest: &str,
    most_tokens: usize,
) -> &'a str {
    // The rest has no more tokens than bytes.
    if rest.is_empty() || Program::has_more_tokens(language, sample, most_tokens + rest.len()) {
        return sample;
    }
    Program::read(language, sample)
        .before(&Program::read(language, rest))
        .unwrap_or(sample)
}
