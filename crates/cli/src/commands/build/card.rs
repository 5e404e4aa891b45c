//! The `README.md` of a built data set.

use bugsmith_records::{Funnel, Manifest, thousands};

/// `about` says what the rows are, and `credit` whose work they come from.
pub(super) fn render(title: &str, about: &str, credit: &str, manifest: &Manifest, funnel: &Funnel) -> String {
    let settings: Vec<String> = manifest.settings.iter().map(|(name, value)| format!("`{name}` = {value}")).collect();
    let inputs: String = manifest
        .inputs
        .iter()
        .map(|input| format!("- Input: `{}`, SHA-256 `{}`\n", input.name, input.sha256))
        .collect();
    format!(
        include_str!("../../../cards/card.md"),
        title = title,
        about = about.trim(),
        credit = credit.trim(),
        instances = thousands(funnel.instances),
        problems = thousands(funnel.problems),
        funnel = funnel.to_markdown().trim(),
        recipe = manifest.recipe.as_deref().unwrap_or_default(),
        settings = settings.join(", "),
        inputs = inputs.trim(),
        version = manifest.tool_version,
        python = manifest.python_version.as_deref().unwrap_or_default(),
    )
}
