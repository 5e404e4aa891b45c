//! What a user should know about a build beyond its funnel.

use bugsmith_codenet::Corpus;
use bugsmith_messages::counted;
use bugsmith_records::Reason;

use crate::{Recipe, pairing};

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
        // A file of tests may have given the limit.
        .filter(|(_, problem)| {
            problem.time_limit_ms.is_none() || recipe.applies(Reason::NotFirstTask)
        })
        .count();
    if unlisted > 0 {
        let task = if recipe.without_statements {
            ""
        } else {
            " and taken for task A if worth 100 points"
        };
        caveats.push(format!(
            "{} in no problem list, and so given 2 s a test{task}; see --problem-list",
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
