//! The `README.md` of a built data set.

use bugsmith_records::{Funnel, Manifest, thousands};

pub(super) struct Card {
    pub(super) title: &'static str,
    /// What the rows are.
    pub(super) about: String,
    /// Whose work they come from.
    pub(super) credit: &'static str,
}

impl Card {
    pub(super) fn render(&self, manifest: &Manifest, funnel: &Funnel) -> String {
        let settings: Vec<String> =
            manifest.settings.iter().map(|(name, value)| format!("`{name}` = {value}")).collect();
        let inputs: String = manifest
            .inputs
            .iter()
            .map(|input| format!("- Input: `{}`, SHA-256 `{}`\n", input.name, input.sha256))
            .collect();
        let warnings: String = manifest.warnings.iter().map(|warning| format!("\n- Note: {warning}")).collect();
        format!(
            include_str!("../../../cards/card.md"),
            title = self.title,
            about = self.about.trim(),
            credit = self.credit,
            instances = thousands(funnel.instances),
            problems = thousands(funnel.problems),
            funnel = funnel.to_markdown().trim(),
            warnings = warnings,
            recipe = manifest.recipe.as_deref().unwrap_or_default(),
            settings = settings.join(", "),
            inputs = inputs.trim(),
            version = manifest.tool_version,
            python = manifest.python_version.as_deref().unwrap_or_default(),
        )
    }
}
