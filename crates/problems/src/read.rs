//! Reads a problem set. Each line's fields tell its format.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use bugsmith_files::{Error, FileDigest, Record, RecordReader};
use bugsmith_records::{Problem, StoredProblem, Tests};
use bugsmith_syntax::Syntax;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::{
    bigcodebench, evalplus, humanevalpack, in_braces, language, leetcode, mbpp, named_tests,
};

/// Reads HumanEval, MBPP, their Plus versions, HumanEvalPack, MultiPL-E, BigCodeBench or
/// LeetCodeDataset. Returns the problems and the hash of the file.
pub fn read_problems(path: &Path) -> Result<(Vec<Problem>, FileDigest), Error> {
    let mut reader = RecordReader::open(path)?;
    let mut line_of_task = HashMap::new();
    let mut problems = Vec::new();
    for record in &mut reader {
        let record = record?;
        let problem = convert(&record)?;

        require_text(&record, "task_id", &problem.task_id)?;
        match &problem.tests {
            Tests::Function(tests) | Tests::Oracle(tests) => {
                require_text(&record, "entry_point", &tests.entry_point)?;
                require_text(&record, "test", &tests.code)?;
            }
            Tests::Stdio => return Err(record.error("field `entry_point` is empty")),
            Tests::Pytest(_) => {}
        }
        if let Some(first) =
            line_of_task.insert((problem.language, problem.task_id.clone()), record.line())
        {
            return Err(record.error(format!(
                "repeated task_id {:?}, first seen on line {first}",
                problem.task_id
            )));
        }

        problems.push(problem);
    }

    // MultiPL-E gives a problem one name in all its languages.
    let ids: HashSet<&str> = line_of_task.keys().map(|(_, id)| id.as_str()).collect();
    if ids.len() < problems.len() {
        for problem in &mut problems {
            problem.task_id = format!("{}/{}", problem.language, problem.task_id);
        }
    }
    Ok((problems, reader.digest()))
}

fn require_text(record: &Record, field: &str, value: &str) -> Result<(), Error> {
    if value.trim().is_empty() {
        return Err(record.error(format!("field `{field}` is empty")));
    }
    Ok(())
}

fn convert(record: &Record) -> Result<Problem, Error> {
    let language = language::of(record)?;
    let shape: Shape = record.parse()?;
    let format = if language::is_marked(record)? {
        Format::HumanEval
    } else if let Some(table) = language.table() {
        return in_braces::convert(record, language, table);
    } else {
        shape.format()
    };
    let mut problem = match format {
        Format::HumanEval => {
            let problem = record.parse::<StoredProblem>()?.parse();
            with_check(problem.map_err(|cause| record.error(cause))?)
        }
        Format::BigCodeBench => with_check(bigcodebench::convert(record)?),
        Format::HumanEvalPack => humanevalpack::convert(record)?,
        Format::EvalPlus => evalplus::convert(record)?,
        // These have no `canonical_solution` for which a `buggy_solution` could stand.
        Format::LeetCode => return leetcode::convert(record),
        Format::Mbpp => return mbpp::convert(record),
    };
    if let Some(Value::String(code)) = shape.buggy_solution {
        problem.buggy_solution = Some(code);
    }
    Ok(problem)
}

fn with_check(mut problem: Problem) -> Problem {
    if !problem.language.is_python() {
        return problem;
    }
    let reference = problem.reference();
    if let Tests::Function(tests) = &mut problem.tests
        && let Some(code) = named_tests::with_check(&tests.code, &reference, &tests.entry_point)
    {
        tests.code = code;
    }
    problem
}

enum Format {
    BigCodeBench,
    LeetCode,
    HumanEval,
    HumanEvalPack,
    EvalPlus,
    Mbpp,
}

/// The fields whose presence tells a line's format.
#[derive(Deserialize)]
struct Shape {
    canonical_solution: Option<IgnoredAny>,
    code: Option<IgnoredAny>,
    test_list: Option<IgnoredAny>,
    base_input: Option<IgnoredAny>,
    declaration: Option<IgnoredAny>,
    prompt: Option<IgnoredAny>,
    complete_prompt: Option<IgnoredAny>,
    problem_description: Option<IgnoredAny>,
    meta: Option<IgnoredAny>,
    completion: Option<IgnoredAny>,
    /// Most jobs do not need it, so another type than text is no error.
    buggy_solution: Option<Value>,
}

impl Shape {
    fn format(&self) -> Format {
        let has_mbpp_field = self.code.is_some() || self.test_list.is_some();
        let has_leetcode_field = self.problem_description.is_some()
            || (self.meta.is_some() && self.completion.is_some());
        if self.base_input.is_some() {
            Format::EvalPlus
        } else if has_mbpp_field && self.canonical_solution.is_none() {
            Format::Mbpp
        } else if self.complete_prompt.is_some() && self.prompt.is_none() {
            Format::BigCodeBench
        } else if has_leetcode_field && self.canonical_solution.is_none() {
            Format::LeetCode
        } else if self.declaration.is_some() {
            Format::HumanEvalPack
        } else {
            Format::HumanEval
        }
    }
}
