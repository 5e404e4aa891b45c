//! One pair, from its two texts to its row.

use bugsmith_codenet::Corpus;
use bugsmith_records::{
    Change, Choice, Cut, Decisions, Dropped, Kept, PairFacts, Position, Problem, Reason,
    content_key, files,
};
use bugsmith_sandbox::{Outcome, Runner};
use bugsmith_syntax::{Token, line_and_column, tokens};

use crate::cut::CutPair;
use crate::distance::common_ends;
use crate::pairing::Pair;
use crate::task::Task;
use crate::{Error, Recipe, prove, rules};

pub(crate) enum Settled {
    /// With the splice's outcome. It may still repeat an earlier pair.
    Proved(Box<(Examined, Outcome)>),
    Dropped(Box<Dropped>),
}

pub(crate) struct Examined {
    pub(crate) key: String,
    pub(crate) cut: CutPair,
    facts: PairFacts,
}

pub(crate) fn settle(
    runner: &mut Runner,
    corpus: &Corpus,
    task: &Task<'_>,
    pair: &Pair,
    recipe: &Recipe,
    decisions: &Decisions,
) -> Result<Settled, Error> {
    let texts = [corpus.text(pair.rejected.1)?, corpus.text(pair.accepted.1)?];
    let unreadable = texts.iter().find_map(|text| text.as_ref().err().copied());
    let [rejected, accepted] = texts.map(Result::unwrap_or_default);
    let cut = CutPair::new(
        &rejected,
        &accepted,
        recipe.cut_after_change && unreadable.is_none(),
    );
    let facts = PairFacts {
        rejected_id: pair.rejected.0.to_string(),
        accepted_id: pair.accepted.0.to_string(),
        distance: unreadable.is_none().then_some(cut.distance),
        rejected_suffix: cut.rejected.suffix().to_owned(),
        tests: Vec::new(),
        overruled: None,
    };
    // Whole programs, so that the key outlives another cut.
    let key = match unreadable {
        None => content_key(&[
            "pair",
            &task.row.task_id,
            &cut.rejected.code,
            &cut.accepted.code,
        ]),
        Some(_) => content_key(&[
            "unreadable pair",
            &task.row.task_id,
            &facts.rejected_id,
            &facts.accepted_id,
        ]),
    };
    let mut examined = Examined { key, cut, facts };

    let breaks = |&rule: &Reason| {
        recipe.applies(rule) && rules::breaks(rule, task, pair, &examined.cut, recipe)
    };
    let is_kept = decisions.choice(&examined.key) == Some(Choice::Keep);
    let mut broken = unreadable
        .into_iter()
        .chain(rules::RULES.into_iter().filter(breaks));
    let reason = broken.find(|rule| {
        let is_overruled = is_kept && rule.is_heuristic();
        examined.facts.overruled = examined.facts.overruled.or(is_overruled.then_some(*rule));
        !is_overruled
    });
    if let Some(reason) = reason {
        return Ok(Settled::Dropped(examined.drop(task, reason, None)));
    }
    examined.facts.tests = task
        .tests()?
        .0
        .iter()
        .map(|test| test.name.clone())
        .collect();
    let _span = tracing::debug_span!(
        "pair",
        task_id = ?task.row.task_id,
        rejected = ?examined.facts.rejected_id,
        accepted = ?examined.facts.accepted_id,
    )
    .entered();
    Ok(match prove::prove(runner, task, &examined.cut, recipe)? {
        (None, Some(outcome)) => Settled::Proved(Box::new((examined, outcome))),
        (reason, outcome) => {
            Settled::Dropped(examined.drop(task, reason.unwrap_or(Reason::NoTests), outcome))
        }
    })
}

impl Examined {
    /// The prefixes are left without the docstring, which would be most of a file of a million pairs.
    pub(crate) fn drop(
        self,
        task: &Task<'_>,
        reason: Reason,
        outcome: Option<Outcome>,
    ) -> Box<Dropped> {
        let bare = |prefix: &str| prefix.strip_prefix('\n').unwrap_or(prefix).to_owned();
        let (clean, buggy) = (
            bare(self.cut.accepted.prefix()),
            bare(self.cut.rejected.prefix()),
        );
        let mut dropped = Dropped::new(self.key, task.row.task_id.clone(), reason, clean, buggy);
        dropped.suffix = self.cut.accepted.suffix().to_owned();
        dropped.verdict = outcome.as_ref().map(|outcome| outcome.verdict);
        dropped.failing_test = outcome
            .filter(|outcome| !outcome.passed())
            .map(|outcome| outcome.failure);
        dropped.pair = Some(self.facts);
        Box::new(dropped)
    }

    pub(crate) fn keep(self, task: &Task<'_>, outcome: Outcome) -> (Problem, Box<Kept>) {
        let Task { docstring, row, .. } = task;
        let clean = format!("{docstring}{}", self.cut.accepted.code);
        let (prompt, solution) = clean
            .split_at_checked(docstring.len() + 1)
            .unwrap_or((&clean, ""));
        let problem = Problem {
            task_id: row.task_id.clone(),
            prompt: prompt.to_owned(),
            entry_point: String::new(),
            canonical_solution: solution.to_owned(),
            test: format!("{}#{}", files::TESTS, row.task_id),
        };
        let (start, change) = change(self.cut.accepted.prefix(), self.cut.rejected.prefix());
        let (line, column) = line_and_column(&clean, docstring.len() + start);
        let kept = Kept {
            key: self.key,
            buggy: format!("{docstring}{}", self.cut.splice()),
            change,
            position: Position {
                line,
                column,
                header_line: docstring.lines().count(),
                lines: clean.lines().count(),
            },
            verdict: outcome.verdict,
            failing_test: outcome.failure,
            cuts: vec![Cut {
                suffix_bytes: self.cut.accepted.suffix().len(),
            }],
            pair: Some(self.facts),
            clean,
        };
        (problem, Box::new(kept))
    }
}

/// From the first token that differs to the last, and where that starts in `clean`.
fn change(clean: &str, buggy: &str) -> (usize, Change) {
    fn texts<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
        tokens.iter().map(|token| token.text).collect()
    }
    let (from, to): (Vec<_>, Vec<_>) = (tokens(clean).collect(), tokens(buggy).collect());
    let (start, end) = common_ends(&texts(&from), &texts(&to));
    let span = |text: &str, tokens: &[Token<'_>]| {
        let changed = &tokens[start..tokens.len() - end];
        changed
            .first()
            .zip(changed.last())
            .map_or("", |(first, last)| &text[first.range.start..last.range.end])
            .to_owned()
    };
    let at = from
        .get(start)
        .map_or(clean.len(), |token| token.range.start);
    (
        at,
        Change {
            family: "submission".to_owned(),
            from: span(clean, &from),
            to: span(buggy, &to),
        },
    )
}
