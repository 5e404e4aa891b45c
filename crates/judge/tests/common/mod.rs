//! Short ways to set up a sandbox and run a program in it.

use bugsmith_judge::{Job, Limits, Options, Outcome, Sandbox, Suite};
use bugsmith_python::Python;

pub(crate) fn sandbox_with(change: impl FnOnce(&mut Options)) -> Sandbox<'static> {
    let mut options = Options::default();
    change(&mut options);
    Sandbox::new(Python::find(None).unwrap(), &options, ()).unwrap()
}

/// Runs a `program` that defines `f`. The one line `check` tests it, under the name `candidate`.
pub(crate) fn run(sandbox: &Sandbox<'_>, program: &str, check: &str, limits: Limits) -> Outcome {
    let tests = Suite::function(&format!("def check(candidate):\n    {check}\n"), "f");
    let job = Job::new(program, &tests).with_limits(limits);
    sandbox.run(job.explained()).unwrap()
}
