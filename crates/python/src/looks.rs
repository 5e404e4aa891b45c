//! Has a child look for a proof that its program is endless. `python/bugsmith_looks.py` is the
//! other half.
//!
//! A child that is to look gets its program's source. Its server holds the modules that prove, but
//! has not loaded them, since that would make every fork slower.

use bugsmith_jail::Limits;
use rustix::process::{Pid, Signal, kill_process};
use serde::Serialize;

use crate::helper::modules;
use crate::numeric_loop::NumericLoop;

pub(crate) const PROVING_MODULES: &str = modules!(
    "bugsmith_spans",
    "bugsmith_states",
    "bugsmith_operations",
    "bugsmith_source",
    "bugsmith_expressions",
    "bugsmith_statements",
    "bugsmith_proof",
    "bugsmith_numeric",
    "bugsmith_foresight"
);

/// When a run looks for an endless loop.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub enum Looks {
    /// It waits for its limit.
    Never,
    /// From its first tick on. It ends early only if, at its present pace, waiting would time out.
    #[default]
    ByTime,
    /// Whenever the steps of a call have grown fourfold, so at the same points on every machine. An
    /// endless loop then times out, even if it would fill the memory or the output first.
    BySteps,
}

/// Whether a program has a loop that could be proved endless.
pub(crate) fn has_open_loop(source: &str) -> bool {
    source.contains("while") || extends_list_in_own_loop(source)
}

/// Whether there is something like `for item in items:` and `items.append(item)`.
fn extends_list_in_own_loop(source: &str) -> bool {
    for line in source.lines() {
        if let Some(header) = line.trim_start().strip_prefix("for ")
            && let Some((_, rest)) = header.split_once(" in ")
            && let Some((list, _)) = rest.split_once(':')
            && ["append", "extend", "insert"]
                .iter()
                .any(|method| source.contains(&format!("{}.{method}", list.trim())))
        {
            return true;
        }
    }
    false
}

/// Lets a child look, if it is time. One that is not to look ignores this signal, as any
/// process does.
pub(crate) fn invite(child: Pid) {
    // This fails if it has ended in the meantime.
    let _ = kill_process(child, Signal::URG);
}

/// Whether the loop with this `description` would reach the limit on steps.
pub(crate) fn runs_out_of_steps(description: &[u8], limits: Limits) -> bool {
    let steps = limits.steps.unwrap_or(0);
    let numeric_loop = serde_json::from_slice::<NumericLoop>(description);
    numeric_loop.is_ok_and(|it| it.runs_out_of_steps(steps, limits.memory))
}
