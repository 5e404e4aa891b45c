//! Has our own Python look at a program while its tests run, and say what it saw.

use bugsmith_syntax::string_literal;

use crate::function_tests::FunctionTests;

/// A function of one of our Python files. It takes `watch`, which wraps the candidate so that each
/// call gets its own time, and then a program, its test and its entry point. It returns bytes.
pub struct Inspector {
    file: &'static str,
    function: &'static str,
}

impl Inspector {
    /// It returns the name of the protection that refused the program something, or nothing.
    pub const REFUSALS: Self = Self {
        file: include_str!("../python/bugsmith_refusals.py"),
        function: "find_refusal",
    };
    /// It returns [`VariableTypes`](crate::VariableTypes) as JSON.
    pub const TYPES: Self = Self {
        file: include_str!("../python/bugsmith_types.py"),
        function: "record_types",
    };

    /// Tests whose recording is what the function returns.
    pub fn of(&self, program: &str, tests: &FunctionTests) -> FunctionTests {
        let Self { file, function } = self;
        let code = format!(
            "{file}\ndef _record(watch, part):\n    return {function}(watch, {}, {}, {})\n",
            string_literal(program),
            string_literal(&tests.code),
            string_literal(&tests.entry_point),
        );
        FunctionTests::new(&code, "")
    }
}
