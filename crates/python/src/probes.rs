//! Puts a probe wherever a line that is appended to a prefix could stand.

use bugsmith_syntax::{ProbedBlocks, string_literal, with_probes};

use crate::function_tests::FunctionTests;

const FUNCTION_HARNESS: &str = include_str!("../python/bugsmith_prefix.py");
/// The harness or the child of a contest program defines it.
pub(crate) const PROBE: &str = "__reached__()";
/// The tests get this error from a probe that runs only after its call has returned, as one in a
/// generator does.
pub const LATE_PROBE: &str = "ProbeReached";
/// What a contest program's probe prints last, before it ends the program.
pub const REACHED_MARK: char = '\0';

/// The first `prefix_bytes` of a `whole` program, with a probe in each of its open `blocks`.
pub fn probed_prefix(whole: &str, prefix_bytes: usize, blocks: ProbedBlocks) -> String {
    with_probes(whole, prefix_bytes, PROBE, blocks)
}

/// A function's `tests`, in which the reference answers each call that comes to a probe.
pub fn for_prefixes(reference: &str, tests: &FunctionTests) -> FunctionTests {
    let code = format!(
        "{FUNCTION_HARNESS}\n__probe_prefix__(globals(), {}, {})\n{}",
        string_literal(reference),
        string_literal(&tests.entry_point),
        tests.code,
    );
    FunctionTests::new(&code, "__candidate__")
}
