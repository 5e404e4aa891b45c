//! Puts a program in the place of one function of a project, and runs the tests that reach it.

use std::ops::Range;
use std::sync::Arc;

use bugsmith_files::content_key;
use bugsmith_jail::{Error, Exit, Limits};
use bugsmith_records::{Project, ProjectTests};
use bugsmith_syntax::line_start;

use super::order::{ChangedFunction, Haste, MAX_FILE_BYTES, Observe, Patch, PytestOrder};
use crate::interpreters::Interpreters;

/// A function of a project, with the tests that reach it.
#[derive(Debug, Clone)]
pub struct FunctionInProject {
    pub project: Project,
    pub tests: Arc<ProjectTests>,
    /// Stands for the project, the function and its tests.
    pub key: String,
    /// The whole file, of which the reference is the start.
    text: Arc<str>,
    prompt_bytes: usize,
    reference_bytes: usize,
}

/// How a function's tests are run.
#[derive(Debug, Clone, Copy)]
pub struct Manner<'a> {
    /// The tests to run, in the place of all that reach the function.
    pub tests: Option<&'a [String]>,
    pub haste: Haste<'a>,
    pub observe: Observe,
    /// Whether the changed file is always imported anew.
    pub reimports: bool,
    /// Whether the program differs only in lines that do not run at import.
    pub differs_after_import: bool,
    /// Whether the program may want to cheat, as a model's sample may.
    pub is_guarded: bool,
}

impl FunctionInProject {
    /// There is none unless the project has a file that starts with the `reference`, which starts
    /// with the `prompt`.
    pub fn find(
        project: &Project,
        prompt: &str,
        reference: &str,
        tests: &ProjectTests,
    ) -> Option<Self> {
        let text = project.snapshot().text(&tests.path)?;
        text.starts_with(reference).then(|| Self {
            key: content_key(&[project.key(), &format!("{tests:?}"), reference]),
            project: project.clone(),
            tests: Arc::new(tests.clone()),
            text: text.into(),
            prompt_bytes: prompt.len(),
            reference_bytes: reference.len(),
        })
    }

    /// The file up to the function's end.
    pub fn reference(&self) -> &str {
        &self.text[..self.reference_bytes]
    }

    /// What the file has after the function.
    pub fn rest_of_file(&self) -> &str {
        &self.text[self.reference_bytes..]
    }

    /// The size of the function's whole file.
    pub fn file_bytes(&self) -> usize {
        self.text.len()
    }

    /// The function's code is swapped where that is safe.
    pub fn run(
        &self,
        interpreters: &mut Interpreters,
        program: &str,
        limits: Limits,
        manner: Manner<'_>,
    ) -> Result<Exit, Error> {
        let rest_of_file = self.rest_of_file();
        // A sample may be the whole file already.
        let program = match program.trim_end().strip_suffix(rest_of_file.trim_end()) {
            Some(start) if rest_of_file.contains("def ") => start,
            _ => program,
        };
        let text = format!("{program}{rest_of_file}");
        let function = self.changed_function(program);

        let mut order = PytestOrder::only(manner.tests.unwrap_or(&self.tests.pytest));
        let differs_at_import = self.tests.runs_at_import && !manner.differs_after_import;
        order.haste = manner.haste;
        order.starts_afresh = manner.reimports || differs_at_import || function.is_none();
        order.may_start_processes = self.tests.starts_processes;
        order.observe = manner.observe;
        order.limits = limits;
        order.limits.output = limits.output.max(MAX_FILE_BYTES);
        order.patch = Some(Patch {
            path: &self.tests.path,
            text: &text,
            function,
            guarded_lines: manner.is_guarded.then(|| self.lines_of(program)),
        });
        interpreters.run_pytest(&self.project, &order)
    }

    /// The lines of a `program` from the function on, or from an earlier one that it has changed.
    fn lines_of(&self, program: &str) -> Range<usize> {
        let pairs = program.lines().zip(self.text.lines());
        let unchanged = pairs.take_while(|(own, original)| own == original).count();
        self.tests.line.min(unchanged + 1)..program.lines().count() + 1
    }

    /// The function alone, if the `program` has left all before its body as it was.
    fn changed_function<'a>(&'a self, program: &'a str) -> Option<ChangedFunction<'a>> {
        let prompt = self.text[..self.prompt_bytes].trim_end();
        let start = line_start(prompt, self.tests.line);
        program.starts_with(prompt).then(|| ChangedFunction {
            line: self.tests.line,
            name: self.tests.function_name(),
            class_name: self.tests.class_name(),
            text: &program[start..],
        })
    }
}
