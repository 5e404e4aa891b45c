//! The rows of the authors' follow-up paper, which have one prefix and no `task_id`.

use bugsmith_files::{Error, Record, content_key, deserialize_id};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::schema::Instance;

/// So many digits of a prompt's hash tell apart the problems whose functions have one name.
const PROMPT_HASH_DIGITS: usize = 8;

/// What a row that has only one prefix says of it. The other prefix of its instance is empty.
#[derive(Debug, Clone)]
pub struct LonePrefix {
    /// The paper's files of clean prefixes call them `buggy_prompt` too.
    pub is_clean: bool,
    /// How its bug was made, such as `OperatorChangeNodeVisitor`.
    pub method: Option<String>,
}

/// The fields whose presence tells such a row.
#[derive(Deserialize)]
struct Shape {
    task_id: Option<IgnoredAny>,
    clean_prompt: Option<IgnoredAny>,
    buggy_prompt: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Fields {
    prompt: String,
    canonical_solution: String,
    entry_point: String,
    test: Option<String>,
    buggy_prompt: String,
    #[serde(deserialize_with = "deserialize_id")]
    instance_id: String,
    method: Option<String>,
}

pub(super) fn is_such_a_row(record: &Record) -> bool {
    record.parse::<Shape>().is_ok_and(|shape| {
        shape.buggy_prompt.is_some() && shape.clean_prompt.is_none() && shape.task_id.is_none()
    })
}

/// Rows with the same prompt get the same `task_id`.
pub(super) fn parse(record: &Record) -> Result<(Instance, LonePrefix), Error> {
    let fields: Fields = record.parse()?;
    let Some(test) = fields.test else {
        return Err(record.error(
            "has no `test`, so nothing could judge a completion of it; add to each row the test of \
             the problem that has its prompt",
        ));
    };
    if fields.entry_point.trim().is_empty() {
        return Err(record.error("field `entry_point` is empty"));
    }

    let prompt_hash = content_key(&[&fields.prompt]);
    let mut instance = Instance {
        task_id: format!(
            "{}-{}",
            fields.entry_point,
            &prompt_hash[..PROMPT_HASH_DIGITS]
        ),
        prompt: fields.prompt,
        entry_point: fields.entry_point,
        canonical_solution: fields.canonical_solution,
        test,
        clean_prompt: String::new(),
        buggy_prompt: fields.buggy_prompt,
        instance_id: fields.instance_id,
    };

    let reference = format!("{}{}", instance.prompt, instance.canonical_solution);
    let is_clean =
        fields.method.is_none() && reference.starts_with(instance.buggy_prompt.trim_end());
    if is_clean {
        instance.clean_prompt = std::mem::take(&mut instance.buggy_prompt);
    }
    let method = fields.method;
    Ok((instance, LonePrefix { is_clean, method }))
}
