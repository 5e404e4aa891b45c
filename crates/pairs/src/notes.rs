//! What a user should know about a build beyond its funnel.

use std::collections::BTreeSet;

use bugsmith_codenet::Corpus;
use bugsmith_records::{Reason, counted, thousands};

use crate::{Recipe, pairing};

/// A warning names at most so many problems.
const MAX_NAMED_PROBLEMS: usize = 10;

/// Says which rules cannot apply as they should, because the inputs lack something.
pub fn caveats(corpus: &Corpus, recipe: &Recipe) -> Vec<String> {
    let mut caveats = Vec::new();

    let undated = count_undated_pairs(corpus, recipe);
    if undated > 0 {
        let rule = if recipe.applies(Reason::NotLastRejection) {
            "not_last_rejection cannot apply to them, and "
        } else {
            ""
        };
        caveats.push(format!(
            "{} no dates, so {rule}a rejection may be later than its acceptance",
            counted(undated, "pair has", "pairs have")
        ));
    }

    let unlisted = corpus
        .problems()
        .filter(|(_, problem)| problem.is_first_task.is_none())
        .count();
    if unlisted > 0 {
        caveats.push(format!(
            "{} in no problem list, and so given 2 s a test and taken for task A if worth 100 \
             points; see --problem-list",
            counted(unlisted, "problem is", "problems are")
        ));
    }
    caveats
}

fn count_undated_pairs(corpus: &Corpus, recipe: &Recipe) -> usize {
    let mut undated = 0;
    for (_, problem) in corpus.problems() {
        // Only a pair from a file of pairs can lack dates.
        if problem.listed_pairs.is_empty() {
            continue;
        }
        for pair in pairing::pairs(problem, recipe.rejections()) {
            if pair.is_last_rejection.is_none() {
                undated += 1;
            }
        }
    }
    undated
}

/// A warning that names the problems with a program whose verdict depends on the machine's speed.
pub(crate) fn near_limit(task_ids: &BTreeSet<String>) -> Option<String> {
    if task_ids.is_empty() {
        return None;
    }

    let named: Vec<&str> = task_ids
        .iter()
        .take(MAX_NAMED_PROBLEMS)
        .map(String::as_str)
        .collect();
    let mut names = named.join(", ");
    let unnamed = task_ids.len() - named.len();
    if unnamed > 0 {
        names += &format!(" and {} more", thousands(unnamed));
    }

    Some(format!(
        "programs of {names} took over half their time limit, so another machine may judge their \
         pairs otherwise"
    ))
}
