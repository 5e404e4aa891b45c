//! The `README.md` of a built data set.

use bugsmith_records::{Funnel, Manifest, counted};
use serde_json::Value;

use super::{fixeval, humaneval};

const MUTANTS: &str = "A buggy prefix is the start of a reference solution with one change. A mutant is cut at every line \
                     from the changed one to the last but one.";
const INLINE: &str =
    "It is also cut inside its line, at the first token boundary after the change.";
const DEFECT: &str = "As in the authors' file, every site in a run such as `a + b + c` flips the run's first operator, so \
                      some rows repeat.";
const HUMANEVAL_CREDIT: &str = "The problems are OpenAI's HumanEval (Chen et al., 2021), under the MIT licence. The authors \
                      published their instances under the MIT licence at amazon-science/buggy-code-completion.";
const OTHER_CREDIT: &str = "The problems, solutions and tests belong to the authors of the input file, and stay under its licence.";
const PAIRS: &str = "The buggy prefix is the start of a rejected submission, and the clean prefix the start of the same \
                     user's accepted one. Both follow the statement as a docstring. Programs read standard input: \
                     `entry_point` is empty, `test` points to the problem's rows in `tests.jsonl`, and \
                     `problems.jsonl` has the time limits.";
const CODENET_CREDIT: &str = "The submissions and statements are from IBM's Project CodeNet (Puri et al., 2021), under \
                      CDLA-Permissive-2.0, and originate with the users and problem setters of AtCoder and AIZU. Judge \
                      tests are AtCoder's. Ready-made pairs, if the inputs above name any, are FixEval's (Haque et \
                      al., 2022) or RunBugRun's (Prenner and Robbes, 2023).";
const SAMPLE_CREDIT: &str =
    "The problems and submissions were made up for bugsmith, and are under its licence.";

/// The title, what the rows are, and whose work they come from.
fn describe(manifest: &Manifest) -> (&'static str, String, &'static str) {
    let is_set = |name: &str, value: Value| manifest.settings.get(name) == Some(&value);
    if manifest.kind == fixeval::KIND {
        return match is_set("sample", true.into()) {
            true => (
                "A made-up sample in the form of buggy-FixEval",
                PAIRS.to_owned(),
                SAMPLE_CREDIT,
            ),
            false => ("buggy-FixEval", PAIRS.to_owned(), CODENET_CREDIT),
        };
    }
    let parts = [
        Some(MUTANTS),
        is_set("inline_cuts", true.into()).then_some(INLINE),
        is_set("repeated_operator", "first".into()).then_some(DEFECT),
    ];
    let about = parts.into_iter().flatten().collect::<Vec<_>>().join(" ");
    match humaneval::is_from_humaneval(manifest) {
        true => ("buggy-HumanEval", about, HUMANEVAL_CREDIT),
        false => ("Buggy prefixes by mutation", about, OTHER_CREDIT),
    }
}

#[expect(deprecated)]
pub(super) fn render(manifest: &Manifest, funnel: &Funnel) -> String {
    let (title, about, credit) = describe(manifest);
    let settings: Vec<String> = manifest
        .settings
        .iter()
        .map(|(name, value)| format!("`{name}` = {value}"))
        .collect();
    let inputs: String = manifest
        .inputs
        .iter()
        .map(|input| format!("- Input: `{}`, SHA-256 `{}`\n", input.name, input.sha256))
        .collect();
    let warnings: String = manifest
        .warnings
        .iter()
        .map(|warning| format!("\n- Note: {warning}"))
        .collect();
    format!(
        include_str!("../../../cards/card.md"),
        title = title,
        about = about,
        credit = credit,
        instances = counted(funnel.instances, "instance", "instances"),
        problems = counted(funnel.problems, "problem", "problems"),
        funnel = funnel.to_markdown().trim(),
        warnings = warnings,
        recipe = manifest.recipe.as_deref().unwrap_or_default(),
        settings = settings.join(", "),
        inputs = inputs.trim(),
        version = manifest.tool_version,
        python = manifest.python_version.as_deref().unwrap_or_default(),
    )
}
