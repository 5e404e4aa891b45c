//! Finds the programs whose runs need not repeat, so that no one run of them proves anything.

use bugsmith_records::Verdict;
use bugsmith_syntax::{Syntax, may_depend_on_addresses};
use tracing::debug_span;

use crate::{Error, Job, Outcome, Runner};

/// An order of two objects that depends on their addresses stays the same in so many shuffles once
/// in 65,536 times.
const SHUFFLES: u64 = 16;

/// Why another run of a `job` could end otherwise than with this `outcome`, if it could.
///
/// The clock and entropy show in the text of the program or the tests. Addresses do not, since most
/// uses of `id` and of sets of objects are harmless. So those programs are run with other
/// addresses.
pub(crate) fn why_unrepeatable(
    runner: &mut Runner,
    mut job: Job<'_>,
    outcome: &Outcome,
) -> Result<Option<String>, Error> {
    for code in [job.program, job.suite.code()] {
        if let Some(name) = job.suite.language.chance_in(code) {
            return Ok(Some(format!("it uses {name}, which differs in every run")));
        }
    }
    if !job.suite.language.is_python()
        || outcome.verdict == Verdict::Timeout
        || !may_depend_on_addresses(job.program)
    {
        return Ok(None);
    }

    let _span = debug_span!("shuffled").entered();
    for seed in 1..=SHUFFLES {
        job.mode.heap_seed = seed;
        let shuffled = runner.run(job)?;
        if shuffled.verdict != outcome.verdict || shuffled.failure != outcome.failure {
            let cause = "its result depends on where objects lie in memory";
            return Ok(Some(cause.to_owned()));
        }
    }
    Ok(None)
}
