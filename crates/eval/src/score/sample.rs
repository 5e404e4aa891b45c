//! A line of a samples file, in any of the field's formats, as a program to judge.

use bugsmith_records::{Error, Problem, Record, content_key};
use serde::Deserialize;
use serde_json::Value;

use super::Settings;
use super::tally::{Gap, Group};
use super::targets::{Target, Targets};

#[derive(Deserialize)]
struct Fields {
    task_id: Option<Value>,
    instance_id: Option<String>,
    model: Option<String>,
    mode: Option<String>,
    method: Option<String>,
    /// Text, or a server's whole reply.
    completion: Option<Value>,
    solution: Option<String>,
    prefix_hash: Option<String>,
    gap: Option<Value>,
    index: Option<Value>,
    seed: Option<Value>,
    settings: Option<Value>,
}

pub(super) struct Sample<'a> {
    pub(super) target: &'a Target,
    pub(super) instance_id: Option<String>,
    pub(super) group: Group,
    /// Whether the mode was told from the program's start, for want of a name.
    pub(super) mode_is_inferred: bool,
    pub(super) program: String,
    /// Identifies what the model wrote after the prefix.
    pub(super) completion_hash: String,
    pub(super) gap: Option<Gap>,
    /// The index and seed with which `complete` drew it.
    pub(super) draw: Option<(u64, u64)>,
    /// The settings with which it was drawn, in words.
    pub(super) sampling: Option<String>,
    /// Whether only its id ties it to an instance.
    pub(super) trusts_its_id: bool,
    /// Whether what the model wrote has a line that opens or closes Markdown's code.
    pub(super) is_fenced: bool,
}

const MODES: [&str; 2] = ["clean", "buggy"];
/// The settings of `complete` that change what is drawn. Samples of other seeds may be pooled.
const SAMPLING: [&str; 7] = [
    "api",
    "temperature",
    "top_p",
    "top_k",
    "min_p",
    "max_tokens",
    "threshold",
];

impl<'a> Sample<'a> {
    pub(super) fn parse(
        record: &Record,
        targets: &'a Targets,
        settings: &Settings,
    ) -> Result<Self, Error> {
        let fields: Fields = record.parse()?;
        let target = find(&fields, targets).map_err(|cause| record.error(cause))?;
        let completion = fields.completion.as_ref().and_then(|completion| {
            completion
                .as_str()
                .or_else(|| completion.pointer("/choices/0/text")?.as_str())
        });
        let is_whole =
            |text: &&str| target.prefixes.is_some() && is_whole_program(text, &target.problem);
        let whole = fields.solution.as_deref().or(completion.filter(is_whole));

        let named = fields
            .mode
            .as_ref()
            .or(settings.mode.as_ref())
            .map(|mode| mode.trim().to_ascii_lowercase());
        let is_unnamed = named.is_none();
        let (mode, prefix) = match &target.prefixes {
            // The prompt alone is a clean prefix only where the data set has no others.
            None if named
                .as_deref()
                .is_some_and(|mode| mode != "clean" || !targets.instances.is_empty()) =>
            {
                return Err(
                    record.error("has a mode, but no `instance_id` to say which prefix it follows")
                );
            }
            None => (named, Some(&target.problem.prompt)),
            Some(prefixes) => {
                let side = match &named {
                    Some(mode) => Some(MODES.iter().position(|known| known == mode).ok_or_else(
                        || record.error(format!("mode {mode:?} is neither clean nor buggy")),
                    )?),
                    // The paper's files name no mode. The longer prefix decides, since one may start the other.
                    None => (0..2)
                        .filter(|&side| whole.is_some_and(|text| text.starts_with(&prefixes[side])))
                        .max_by_key(|&side| prefixes[side].len()),
                };
                (
                    side.map(|side| MODES[side].to_owned()),
                    side.map(|side| &prefixes[side]),
                )
            }
        };
        let cut = prefix.filter(|_| target.prefixes.is_some());
        if fields
            .prefix_hash
            .as_ref()
            .zip(cut)
            .is_some_and(|(hash, prefix)| *hash != content_key(&[prefix]))
        {
            return Err(record.error(
                "was sampled from another prefix than this data set has under that id. If decisions have moved the \
                 ids since, build again into another --out with the decisions of that time, and score against that",
            ));
        }
        let program = match (whole, completion, prefix) {
            (Some(whole), ..) => whole.to_owned(),
            (None, Some(completion), Some(prefix)) => format!("{prefix}{completion}"),
            (None, Some(_), None) => {
                return Err(record.error(
                    "has no `mode` to say which prefix its completion follows; pass --mode",
                ));
            }
            (None, None, _) => {
                return Err(
                    record.error("has neither a `completion` nor a `solution` that is text")
                );
            }
        };
        let written = prefix
            .and_then(|prefix| program.strip_prefix(prefix))
            .or(completion)
            .unwrap_or(&program);
        Ok(Self {
            target,
            sampling: fields.settings.as_ref().and_then(describe_sampling),
            trusts_its_id: fields.prefix_hash.is_none() && target.prefixes.is_some(),
            is_fenced: written.lines().any(|line| line.starts_with("```")),
            mode_is_inferred: is_unnamed && mode.is_some(),
            completion_hash: content_key(&[written.trim_end()])[..12].to_owned(),
            group: Group {
                model: fields.model.or_else(|| settings.model.clone()),
                mode,
                method: fields.method.or_else(|| settings.method.clone()),
            },
            draw: fields
                .index
                .as_ref()
                .and_then(Value::as_u64)
                .zip(fields.seed.as_ref().and_then(Value::as_u64)),
            gap: fields.gap.and_then(|gap| serde_json::from_value(gap).ok()),
            instance_id: fields.instance_id.filter(|_| target.prefixes.is_some()),
            program,
        })
    }
}

fn describe_sampling(settings: &Value) -> Option<String> {
    let part = |name: &&str| {
        let value = settings.get(name).filter(|value| !value.is_null())?;
        let number = value.as_f64().map(|number| number.to_string());
        Some(format!(
            "{name} {}",
            number.or_else(|| value.as_str().map(str::to_owned))?
        ))
    };
    Some(
        SAMPLING
            .iter()
            .filter_map(part)
            .collect::<Vec<_>>()
            .join(", "),
    )
    .filter(|text| !text.is_empty())
}

fn find<'a>(fields: &Fields, targets: &'a Targets) -> Result<&'a Target, String> {
    let task_id = fields
        .task_id
        .as_ref()
        .map(|id| id.as_str().map_or_else(|| id.to_string(), str::to_owned));
    match (&fields.instance_id, task_id) {
        // `complete` gives a plain problem its own id for an instance's.
        (Some(id), Some(task_id)) if *id == task_id && targets.instances.is_empty() => targets
            .problems
            .get(id)
            .ok_or_else(|| format!("unknown task_id {id:?}")),
        (Some(id), task_id) => match targets.instances.get(id) {
            Some(target)
                if task_id
                    .as_ref()
                    .is_none_or(|task_id| *task_id == target.problem.task_id) =>
            {
                Ok(target)
            }
            Some(target) => Err(format!(
                "instance {id:?} is of {}, not of this line's task_id",
                target.problem.task_id
            )),
            None if targets.instances.is_empty() => Err(format!(
                "unknown instance_id {id:?}: the data set has only plain problems"
            )),
            None => Err(format!("unknown instance_id {id:?}")),
        },
        // MBPP's own ids are bare numbers.
        (None, Some(id)) => targets
            .problems
            .get(&id)
            .or_else(|| targets.problems.get(&format!("Mbpp/{id}")))
            .ok_or_else(|| {
                format!(
                    "unknown task_id {id:?}{}",
                    if targets.instances.is_empty() {
                        ""
                    } else {
                        ": the data set has no instance of it"
                    }
                )
            }),
        (None, None) => Err("has neither an `instance_id` nor a `task_id`".to_owned()),
    }
}

/// In the paper's files, `completion` is the whole program. Such a text opens as the prompt does, where a true
/// completion opens with the rest of a line or with a line break.
fn is_whole_program(text: &str, problem: &Problem) -> bool {
    let opening = problem
        .prompt
        .trim_start()
        .lines()
        .next()
        .unwrap_or_default()
        .trim_end();
    let defines = problem.is_contest()
        || text
            .lines()
            .any(|line| line.starts_with(&format!("def {}", problem.entry_point)));
    let start = if problem.is_contest() {
        text
    } else {
        text.trim_start_matches(['\n', '\r'])
    };
    !opening.is_empty() && start.starts_with(opening) && defines
}
