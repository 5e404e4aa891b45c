//! Proves a plan's mutants and writes them, for the two builds that make mutants.

use bugsmith_messages::Progress;
use bugsmith_mutate::{Plan, Proved, Recipe};
use bugsmith_records::{Candidate, DatasetWriter, Decisions, Liveness, Verdict};
use bugsmith_sandbox::Sandbox;

use crate::Error;

/// Returns how many mutants were kept for a time-out.
pub(super) fn prove(
    plan: Plan,
    recipe: &Recipe,
    sandbox: &Sandbox,
    decisions: &Decisions,
    writer: &mut DatasetWriter<'_>,
    progress: &dyn Progress,
) -> Result<usize, Error> {
    let problem_count = plan.funnel().problems_read;
    let all_proved = plan.prove(sandbox, decisions, progress)?;
    if recipe.probe_prefixes {
        progress.start("probing", Some(problem_count));
    }

    let mut kept_for_timeout = 0;
    for proved in all_proved {
        let mut found = vec![Vec::new(); proved.candidates.len()];
        if recipe.probe_prefixes {
            found = proved.probe_prefixes(sandbox)?;
            progress.advance(1);
        }
        kept_for_timeout += write_problem(writer, &proved, &found)?;
    }
    Ok(kept_for_timeout)
}

/// Writes a problem's candidates, each with what a probe `found` at its cuts. Returns how many were
/// kept for a time-out.
fn write_problem(
    writer: &mut DatasetWriter<'_>,
    proved: &Proved,
    found: &[Vec<Liveness>],
) -> Result<usize, Error> {
    if !proved.reference_passes {
        writer.count_failed_reference(&proved.problem.task_id);
    }
    let mut kept_for_timeout = 0;
    for (candidate, found) in proved.candidates.iter().zip(found) {
        match candidate {
            Candidate::Kept(kept) => {
                kept_for_timeout += usize::from(kept.verdict == Verdict::Timeout);
                writer.keep_probed(&proved.problem, kept, found)?;
            }
            Candidate::Dropped(dropped) => writer.drop(dropped)?,
        }
    }
    Ok(kept_for_timeout)
}
