//! A pair whose programs have been read and cut, and the records that are made of it.

use bugsmith_edits::LocatedChange;
use bugsmith_files::content_key;
use bugsmith_judge::Outcome;
use bugsmith_records::{
    BugInRow, Change, ChangeKind, Cut, Dropped, Kept, Liveness, PairFacts, Position, Problem,
    Reason, Task, Tests,
};
use bugsmith_syntax::{Syntax, line_and_column};

use crate::align::Alignment;
use crate::cut::{CutPair, CutPlace};
use crate::pairing::Pair;
use crate::problem::PreparedProblem;
use crate::{Error, Recipe};

pub(crate) struct ExaminedPair {
    pub(crate) key: String,
    /// A program that could not be read is empty here.
    pub(crate) cut: CutPair,
    pub(crate) facts: PairFacts,
    /// Why one of the programs could not be read, if so.
    pub(crate) unreadable: Option<Reason>,
}

impl ExaminedPair {
    pub(crate) fn read(
        problem: &PreparedProblem<'_>,
        pair: &Pair,
        recipe: &Recipe,
    ) -> Result<Self, Error> {
        let rejected = problem.corpus.text(pair.rejected.program)?;
        let accepted = problem.corpus.text(pair.accepted.program)?;
        let task_id = problem.row.task_id.as_str();

        let unreadable = rejected.as_ref().and(accepted.as_ref()).err().copied();

        // The dropped row of an unreadable pair still shows the half of whichever program there is.
        let place = match unreadable {
            None => recipe.cut_place(),
            Some(_) => CutPlace::Half,
        };
        let cut = CutPair::new(
            recipe.language,
            &rejected.unwrap_or_default(),
            &accepted.unwrap_or_default(),
            place,
            recipe.spacing(),
        );
        let facts = PairFacts {
            rejected_id: pair.rejected.id.to_string(),
            accepted_id: pair.accepted.id.to_string(),
            distance: unreadable.is_none().then_some(cut.distance),
            rejected_suffix: cut.rejected.suffix().to_owned(),
            statement_has_image: problem.statement.has_image() && !recipe.revision.is_first(),
            // These are added as they become known.
            tests: Vec::new(),
            overruled: None,
            respelt: false,
        };
        let key = match unreadable {
            // The key is of the whole programs, so that it stays the same under another cut.
            None => content_key(&["pair", task_id, &cut.rejected.code, &cut.accepted.code]),
            Some(_) => content_key(&[
                "unreadable pair",
                task_id,
                &facts.rejected_id,
                &facts.accepted_id,
            ]),
        };
        Ok(Self {
            key,
            cut,
            facts,
            unreadable,
        })
    }

    /// The cuts at which the pair may become an instance, in the order in which they are tried.
    pub(crate) fn cuts_to_try(&self, recipe: &Recipe) -> Vec<CutPair> {
        let mut cuts = vec![self.cut.clone()];
        if recipe.aligned_cuts
            && let Some(alignment) = Alignment::of(&self.cut)
        {
            match alignment.mend() {
                Some(mended) => cuts[0] = mended.cut,
                None => cuts[0].is_aligned = true,
            }
            cuts.extend(alignment.after_all_changes());
            cuts.extend(alignment.inside_line());
            if recipe.applies(Reason::OnlyClosing) {
                cuts.extend(alignment.after_first_change());
            }
        }
        cuts
    }

    /// The same pair with another cut.
    pub(crate) fn with_cut(&self, cut: CutPair, recipe: &Recipe) -> Self {
        let mut facts = self.facts.clone();
        let words = |cut: &CutPair| {
            Vec::from_iter(
                cut.language
                    .tokens(&cut.accepted.code)
                    .map(|it| it.text.to_owned()),
            )
        };
        facts.respelt = !recipe.revision.is_first()
            && cut.accepted.code != self.cut.accepted.code
            && words(&cut) != words(&self.cut);
        facts.distance = Some(cut.distance);
        facts.rejected_suffix = cut.rejected.suffix().to_owned();
        Self {
            key: self.key.clone(),
            cut,
            facts,
            unreadable: None,
        }
    }

    /// `outcome` is the run that settled it, if one did.
    ///
    /// The prefixes are left without the docstring, which would be most of a file of a million
    /// dropped pairs.
    pub(crate) fn into_dropped(
        self,
        problem: &PreparedProblem<'_>,
        reason: Reason,
        outcome: Option<Outcome>,
    ) -> Box<Dropped> {
        let task_id = problem.row.task_id.clone();
        let clean = without_first_line_break(self.cut.accepted.prefix());
        let buggy = without_first_line_break(self.cut.rejected.prefix());
        let suffix = self.cut.accepted.suffix().to_owned();

        let mut dropped = Dropped::new(self.key, task_id, reason, clean, buggy);
        dropped.pair = Some(self.facts);
        dropped.suffix = suffix;
        if let Some(outcome) = outcome {
            dropped = dropped.with_run(outcome.verdict, outcome.failure);
        }
        Box::new(dropped)
    }

    /// The problem of this pair's instance. Its prompt is the docstring with its line break, and
    /// its solution is the accepted program.
    pub(crate) fn as_problem(&self, problem: &PreparedProblem<'_>) -> Problem {
        let clean = problem.with_docstring(&self.cut.accepted.code);
        let (prompt, solution) = clean
            .split_at_checked(problem.docstring.len() + 1)
            .unwrap_or((&clean, ""));
        Problem {
            task_id: problem.row.task_id.clone(),
            language: problem.language,
            prompt: prompt.to_owned(),
            canonical_solution: solution.to_owned(),
            buggy_solution: None,
            tests: Tests::Stdio,
        }
    }

    /// The buggy program is the splice, and `splice` is how it fails.
    pub(crate) fn into_kept(
        self,
        problem: &PreparedProblem<'_>,
        splice: Outcome,
        liveness: Vec<Liveness>,
        kind: Option<ChangeKind>,
        task: Task,
    ) -> Box<Kept> {
        let cut = &self.cut;
        let clean = problem.with_docstring(&cut.accepted.code);
        let buggy = problem.with_docstring(&cut.splice());

        let (right, wrong) = (cut.accepted.prefix(), cut.rejected.prefix());
        let mut located = LocatedChange::of_tokens(cut.language, right, wrong);
        if located.is_empty() && task.is_repair() {
            // The bug is in the indentation.
            located = LocatedChange::exact(cut.language, right, wrong);
        }
        let change = Change {
            family: Change::SUBMISSION.to_owned(),
            kind,
            from: right[located.in_clean.clone()].to_owned(),
            to: wrong[located.in_buggy.clone()].to_owned(),
        };
        let start = problem.docstring.len() + located.in_clean.start;
        let (line, column) = line_and_column(&clean, start);
        let position = Position {
            line,
            column,
            header_line: problem.docstring.lines().count(),
            lines: clean.lines().count(),
        };

        let mut bugs = Vec::new();
        if task.is_repair() {
            bugs.push(BugInRow {
                change: change.clone(),
                line,
                column,
                // The first line of the code is the docstring's last.
                buggy_line: position.header_line + located.buggy_line(right, wrong) - 1,
                key: self.key.clone(),
            });
        }

        Box::new(Kept {
            key: self.key,
            clean,
            buggy,
            change,
            position,
            verdict: splice.verdict,
            failing_test: splice.failure,
            cuts: vec![Cut {
                suffix_bytes: cut.accepted.suffix().len(),
            }],
            bugs,
            liveness,
            pair: Some(self.facts),
        })
    }
}

fn without_first_line_break(prefix: &str) -> String {
    prefix.strip_prefix('\n').unwrap_or(prefix).to_owned()
}
