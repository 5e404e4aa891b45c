//! Short ways to set up a sandbox and run a program in it.

use bugsmith_sandbox::{Job, Limits, Options, Outcome, Python, Sandbox, Tests};

pub(crate) fn sandbox_with(change: impl FnOnce(&mut Options)) -> Sandbox {
    let mut options = Options::default();
    change(&mut options);
    Sandbox::new(Python::find(None).unwrap(), &options).unwrap()
}

/// Runs a `program` that defines `f`. The one line `check` tests it, under the name `candidate`.
pub(crate) fn run(sandbox: &Sandbox, program: &str, check: &str, limits: Limits) -> Outcome {
    let tests = Tests::function(&format!("def check(candidate):\n    {check}\n"), "f").explained();
    let job = Job {
        program,
        tests: &tests,
        limits,
    };
    sandbox.run(job).unwrap()
}
