//! What a decision is about: a record, a whole problem or a generated test.

use axum::http::StatusCode;
use bugsmith_records::{Choice, problem_key};

use super::app::Fault;
use super::index::{Index, ProblemEntry, Record};

pub(super) struct Subject {
    pub(super) key: String,
    /// A record has none, since the data set's files have its key.
    pub(super) name: Option<String>,
    /// What a build without decisions would do with it.
    pub(super) choice_of_the_rules: Choice,
}

impl Subject {
    pub(super) fn of_record(record: &Record) -> Self {
        Self {
            key: record.key.to_string(),
            name: None,
            choice_of_the_rules: record.choice_of_the_rules(),
        }
    }

    pub(super) fn of_problem(problem: &ProblemEntry) -> Self {
        Self {
            key: problem_key(&problem.id),
            name: Some(format!("problem {}", problem.id)),
            choice_of_the_rules: Choice::Keep,
        }
    }

    pub(super) fn of_test(index: &Index, problem: &ProblemEntry, key: &str) -> Result<Self, Fault> {
        match index.test_with_key(key)? {
            Some(test) if test.task_id == problem.id => Ok(Self {
                key: key.to_owned(),
                name: Some(format!("test {} of {}", test.name, problem.id)),
                choice_of_the_rules: Choice::Keep,
            }),
            _ => {
                let message = format!("This build has no such generated test of {}.", problem.id);
                Err(Fault::new(StatusCode::NOT_FOUND, message))
            }
        }
    }
}
