//! The card of a built data set: its `README.md`.

use bugsmith_records::{Funnel, Manifest, counted, markdown_code, markdown_text, thousands};
use serde_json::Value;

use super::published::is_from_humaneval;
use super::{DatasetKind, card_audit};
use crate::Error;

const MUTANTS: &str = "\
    A buggy prefix is the start of a reference solution with one change. A mutant is cut at every \
    line from the changed one to the last but one.";
const INLINE_CUTS: &str =
    "It is also cut inside its line, at the first token boundary after the change.";
const DEFECT: &str = "\
    As in the authors' file, every site in a run such as `a + b + c` flips the run's first \
    operator, so some rows repeat.";
const HUMANEVAL_CREDIT: &str = "\
    The problems are OpenAI's HumanEval (Chen et al., 2021), under the MIT licence. The authors \
    published their instances under the MIT licence at amazon-science/buggy-code-completion.";
const OTHER_CREDIT: &str = "\
    The problems, solutions and tests belong to the authors of the input file, and stay under its \
    licence.";

const PAIRS: &str = "\
    The buggy prefix is the start of a rejected submission, and the clean prefix the start of the \
    same user's accepted one. Both follow the statement as a docstring. Programs read standard \
    input: `entry_point` is empty, `test` points to the problem's rows in `tests.jsonl`, and \
    `problems.jsonl` has the time limits, and says how each problem's answers are compared.";
const GENERATED_TESTS: &str = "\
    Tests whose names start with `generated` are not the contest's. Their inputs were drawn from \
    the statement's constraints, and accepted programs agree on their answers. `problems.jsonl` \
    says how many users' programs did, or why a problem has no such tests.";
const ALIGNED_CUTS: &str = "\
    A cut may lie inside a line, and the accepted program may have been given the rejected one's \
    names and indentation.";
const CODENET_CREDIT: &str = "\
    The submissions and statements are from IBM's Project CodeNet (Puri et al., 2021), under \
    CDLA-Permissive-2.0, and originate with the users and problem setters of AtCoder and AIZU. \
    Judge tests are AtCoder's. Ready-made pairs, if the inputs above name any, are FixEval's \
    (Haque et al., 2022) or RunBugRun's (Prenner and Robbes, 2023).";
const SAMPLE_CREDIT: &str =
    "The problems and submissions were made up for bugsmith, and are under its licence.";

/// The words in which one kind of data set differs from another.
struct Description {
    title: &'static str,
    /// What the rows are.
    about: String,
    /// Whose work they come from.
    credit: &'static str,
}

/// The card follows from the manifest alone, so merged shards get the card of a whole build.
pub(super) fn render(
    kind: DatasetKind,
    manifest: &Manifest,
    funnel: &Funnel,
) -> Result<String, Error> {
    let description = match kind {
        DatasetKind::HumanEval => describe_mutants(manifest)?,
        DatasetKind::FixEval => describe_pairs(manifest),
    };

    let mut settings = Vec::new();
    for (name, value) in &manifest.settings {
        settings.push(format!("`{name}` = {value}"));
    }
    let mut inputs = Vec::new();
    for input in &manifest.inputs {
        inputs.push(format!(
            "- Input: {}, SHA-256 `{}`",
            markdown_code(&input.name),
            input.sha256
        ));
    }
    let mut warnings = String::new();
    for warning in &manifest.warnings {
        warnings += &format!("\n- Note: {}", markdown_text(warning));
    }

    Ok(format!(
        include_str!("../../cards/card.md"),
        title = description.title,
        about = description.about,
        credit = description.credit,
        instances = counted(funnel.instances, "instance", "instances"),
        problems = counted(funnel.problems, "problem", "problems"),
        funnel = funnel_section(funnel),
        warnings = warnings,
        recipe = manifest.recipe.as_deref().unwrap_or_default(),
        settings = settings.join(", "),
        inputs = inputs.join("\n"),
        version = manifest.tool_version,
        python = manifest.python_version.as_deref().unwrap_or_default(),
    ))
}

fn describe_mutants(manifest: &Manifest) -> Result<Description, Error> {
    let mut sentences = vec![MUTANTS];
    if has_setting(manifest, "inline_cuts", true) {
        sentences.push(INLINE_CUTS);
    }
    if has_setting(manifest, "repeated_operator", "first") {
        sentences.push(DEFECT);
    }
    let about = sentences.join(" ");

    if is_from_humaneval(manifest)? {
        return Ok(Description {
            title: "buggy-HumanEval",
            about,
            credit: HUMANEVAL_CREDIT,
        });
    }
    Ok(Description {
        title: "Buggy prefixes by mutation",
        about,
        credit: OTHER_CREDIT,
    })
}

fn describe_pairs(manifest: &Manifest) -> Description {
    let mut sentences = vec![PAIRS];
    if has_setting(manifest, "aligned_cuts", true) {
        sentences.push(ALIGNED_CUTS);
    }
    if manifest.settings.contains_key("generate_tests") {
        sentences.push(GENERATED_TESTS);
    }
    let about = sentences.join(" ");

    if has_setting(manifest, "sample", true) {
        return Description {
            title: "A made-up sample in the form of buggy-FixEval",
            about,
            credit: SAMPLE_CREDIT,
        };
    }
    Description {
        title: "buggy-FixEval",
        about,
        credit: CODENET_CREDIT,
    }
}

fn has_setting(manifest: &Manifest, name: &str, value: impl Into<Value>) -> bool {
    manifest.settings.get(name) == Some(&value.into())
}

/// The funnel as a table, each family's rate of kills, what came of the decisions, the audits,
/// and how strong the tests are.
fn funnel_section(funnel: &Funnel) -> String {
    let mut lines = vec![
        "| Reason | Meaning | Dropped | Left |".to_owned(),
        "| --- | --- | ---: | ---: |".to_owned(),
        format!(
            "| | {} found | | {} |",
            funnel.unit,
            thousands(funnel.candidates)
        ),
    ];
    for (step, left) in funnel.losses() {
        let reason = step.reason;
        let meaning = reason.explain();
        let dropped = thousands(step.dropped);
        let left = thousands(left);
        lines.push(format!("| `{reason}` | {meaning} | {dropped} | {left} |"));
    }

    // With a single family, the table already gives its rate.
    if funnel.families.len() > 1 {
        lines.push(String::new());
        for (family, kills) in &funnel.families {
            lines.push(format!("- `{family}`: {}", kills.to_string().trim()));
        }
    }
    if let Some(decisions) = &funnel.decisions {
        lines.push(String::new());
        lines.push(format!("{decisions}."));
    }
    for audit in &funnel.audits {
        lines.extend(card_audit::section(audit));
    }
    if let Some(strength) = &funnel.test_strength {
        lines.push("\n## How strong the tests are\n".to_owned());
        lines.extend(strength.to_string().lines().map(|line| format!("- {line}")));
    }
    lines.join("\n")
}
