//! Puts a program in the place of one function of a project, and runs the tests that reach it.

use std::sync::Arc;

use bugsmith_files::content_key;
use bugsmith_jail::{Error, Limits};
use bugsmith_records::{Project, ProjectTests};
use bugsmith_syntax::line_start;

use super::order::{ChangedFunction, MAX_FILE_BYTES, Observe, Patch, PytestOrder};
use super::report::PytestReport;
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

    /// The function's code is swapped where that is safe. With `reimports`, the changed file is
    /// always imported anew.
    pub fn run(
        &self,
        interpreters: &mut Interpreters,
        program: &str,
        limits: Limits,
        observe: Observe,
        reimports: bool,
    ) -> Result<PytestReport, Error> {
        let rest_of_file = &self.text[self.reference_bytes..];
        // A sample may be the whole file already.
        let program = match program.trim_end().strip_suffix(rest_of_file.trim_end()) {
            Some(start) if rest_of_file.contains("def ") => start,
            _ => program,
        };
        let text = format!("{program}{rest_of_file}");
        let function = self.changed_function(program);

        let mut order = PytestOrder::only(&self.tests.pytest);
        order.starts_afresh = reimports || self.tests.runs_at_import || function.is_none();
        order.may_start_processes = self.tests.starts_processes;
        order.observe = observe;
        order.limits = limits;
        order.limits.output = limits.output.max(MAX_FILE_BYTES);
        order.patch = Some(Patch {
            path: &self.tests.path,
            text: &text,
            function,
        });
        interpreters.run_pytest(&self.project, &order)
    }

    /// The function alone, if the `program` has left all before its body as it was.
    fn changed_function<'a>(&'a self, program: &'a str) -> Option<ChangedFunction<'a>> {
        let prompt = self.text[..self.prompt_bytes].trim_end();
        let start = line_start(prompt, self.tests.line);
        program.starts_with(prompt).then(|| ChangedFunction {
            line: self.tests.line,
            class_name: self.tests.class_name(),
            text: &program[start..],
        })
    }
}
