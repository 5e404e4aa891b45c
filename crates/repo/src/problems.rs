//! Makes a problem of each function in a project's sources.

use std::collections::{BTreeSet, HashMap};

use bugsmith_judge::Coverage;
use bugsmith_messages::Progress;
use bugsmith_python::Reach;
use bugsmith_records::{Language, Problem, Project, ProjectTests, Tests};
use bugsmith_syntax::{Definition, Source};

use crate::{Layout, Survey};

/// Each row holds its file up to the function, so a larger file would fill a disk.
const MAX_SOURCE_BYTES: usize = 1 << 20;

/// The problems in the order of their files and lines. One that no test reaches has no tests.
pub fn problems(
    project: &Project,
    layout: &Layout,
    survey: &Survey,
    progress: &dyn Progress,
) -> Vec<Problem> {
    let callers = Callers::of(&survey.coverage);
    let mut problems = Vec::new();
    for path in layout
        .sources
        .iter()
        .filter(|path| !survey.coverage.test_files.contains(*path))
    {
        let Some(text) = project.snapshot().text(path) else {
            progress.warn(&format!("{path} is left out, since it is not UTF-8"));
            continue;
        };
        if text.len() > MAX_SOURCE_BYTES || text.contains('\r') {
            let cause = "it is over 1 MiB, or a line of it ends in a bare carriage return";
            progress.warn(&format!("{path} is left out, since {cause}"));
            continue;
        }
        let source = Source::parse(&text);
        if source.has_error() {
            progress.warn(&format!(
                "tree-sitter could not parse all of {path}, so functions may be missing"
            ));
        }

        let mut times_defined: HashMap<String, usize> = HashMap::new();
        for definition in source.definitions() {
            // A property's getter and setter have one name, as do a function's overloads.
            let mut task_id = format!("{}/{path}::{}", project.facts().name, definition.name);
            let times = times_defined.entry(task_id.clone()).or_default();
            *times += 1;
            if *times > 1 {
                task_id += &format!("#{times}");
            }

            problems.push(Problem {
                task_id,
                language: Language::Python,
                prompt: text[..definition.body_start].to_owned(),
                canonical_solution: text[definition.body_start..definition.end].to_owned(),
                buggy_solution: None,
                tests: Tests::Pytest(callers.tests_of(path, &definition)),
            });
        }
    }
    problems
}

/// Who has run some code of the project.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Caller {
    Import,
    /// The index of a test among those that are used.
    Test(usize),
}

struct Callers<'a> {
    coverage: &'a Coverage,
    /// For each file: the lines on which code starts that has run, each with a caller.
    by_file: HashMap<&'a str, BTreeSet<(usize, Caller)>>,
}

impl<'a> Callers<'a> {
    fn of(coverage: &'a Coverage) -> Self {
        let mut callers = Self {
            coverage,
            by_file: HashMap::new(),
        };
        callers.add(Caller::Import, &coverage.at_import);
        for (index, test) in coverage.tests.iter().enumerate() {
            callers.add(Caller::Test(index), &test.reach);
        }
        callers
    }

    fn add(&mut self, caller: Caller, reach: &'a Reach) {
        for file in &reach.files {
            let of_file = self.by_file.entry(&file.path).or_default();
            of_file.extend(file.calls.iter().map(|&line| (line as usize, caller)));
        }
    }

    fn tests_of(&self, path: &str, definition: &Definition) -> ProjectTests {
        let first = (definition.first_line, Caller::Import);
        let after_last = (definition.last_line + 1, Caller::Import);
        let mut callers = BTreeSet::new();
        if let Some(of_file) = self.by_file.get(path) {
            callers.extend(of_file.range(first..after_last).map(|&(_, caller)| caller));
        }

        let mut tests = ProjectTests {
            entry_point: definition.name.clone(),
            pytest: Vec::new(),
            path: path.to_owned(),
            line: definition.first_line,
            runs_at_import: callers.contains(&Caller::Import),
            starts_processes: self.coverage.at_import.starts_processes,
        };
        for (index, test) in self.coverage.tests.iter().enumerate() {
            // Any test may use what the function has left behind at import.
            if tests.runs_at_import || callers.contains(&Caller::Test(index)) {
                tests.pytest.push(test.id.clone());
                tests.starts_processes |= test.reach.starts_processes;
            }
        }
        tests
    }
}
