//! The sections of a card that say how the rows were made.

use bugsmith_messages::{counted, markdown_code, markdown_text, thousands};
use bugsmith_records::{Funnel, Manifest, Packages, ProjectFacts, Selection, Subset};

use super::{audit, language};

/// The manifest has the others.
const MAX_WARNINGS_SHOWN: usize = 20;
const MAX_ERRATA_SHOWN: usize = 200;

/// How the data set was drawn, if it is a subset, and how its rows were built.
pub(super) fn sections(manifest: &Manifest) -> String {
    let mut lines = Vec::from_iter(language::proof_section(language::of(manifest)));
    if manifest.subset.is_some() {
        lines.push("## How it was drawn\n".to_owned());
        let mut child = manifest;
        while let Some(subset) = &child.subset {
            lines.push(subset_line(subset));
            child = &subset.parent.manifest;
        }
        lines.push("\nIds and keys are those of the whole data set.\n".to_owned());
        lines.extend(errata_lines(manifest));
        lines.push("## How the whole was built\n".to_owned());
    } else {
        lines.push("## How it was built\n".to_owned());
    }

    let build = manifest.of_build();
    lines.extend(build_lines(build));
    if let Some(funnel) = &build.funnel {
        lines.push(String::new());
        lines.push(funnel_section(funnel));
    }
    lines.join("\n")
}

fn subset_line(subset: &Subset) -> String {
    let parent = &subset.parent;
    let instances = parent
        .manifest
        .funnel
        .as_ref()
        .map_or(0, |funnel| funnel.instances);
    let mut line = format!(
        "- From the {} of {}, by {}",
        counted(instances, "instance", "instances"),
        markdown_code(&parent.name),
        markdown_code(&format!("bugsmith subset {}", as_options(&subset.options)))
    );
    if let Some(part) = &subset.part {
        line += &format!(", as the part {}", markdown_code(part));
    }
    if subset.keeps_files_together {
        line += ". No source file is in two parts, and nor are two copies of a function";
    } else if subset.options.split.is_empty() {
        return line;
    } else if parent.manifest.project.is_some() {
        line += ". **The parts share source files, so the prompts of one hold answers of another.** \
                 Split the parent again";
    } else {
        line += ". No problem is in two parts, and nor are two problems with the same statement";
    }
    line
}

fn errata_lines(manifest: &Manifest) -> Vec<String> {
    let errata = manifest.errata();
    if errata.is_empty() {
        return Vec::new();
    }
    let mut lines = vec![format!(
        "## Errata\n\nReviewers have excluded {} of version `{}`, each with all its instances.\n",
        counted(errata.len(), "bug", "bugs"),
        manifest.of_build().version()
    )];
    lines.push("| Key | Reason |\n| --- | --- |".to_owned());
    for (key, reason) in errata.iter().take(MAX_ERRATA_SHOWN) {
        let reason = markdown_text(reason.unwrap_or("(none given)"));
        lines.push(format!("| {} | {reason} |", markdown_text(key)));
    }
    if errata.len() > MAX_ERRATA_SHOWN {
        lines.push("| … | `manifest.json` has all |".to_owned());
    }
    lines.push(String::new());
    lines
}

fn as_options(selection: &Selection) -> String {
    let mut options = Vec::new();
    if !selection.errata.is_empty() {
        options.push("--decisions FILE".to_owned());
    }
    for verdict in &selection.verdicts {
        options.push(format!("--verdict {verdict}"));
    }
    if selection.alive {
        options.push("--alive".to_owned());
    }
    if let Some(fewest) = selection.min_tests {
        options.push(format!("--min-tests {fewest}"));
    }
    if let Some(size) = selection.size {
        options.push(format!("--size {size}"));
    }
    if selection.balance.is_some() {
        options.push("--balance family".to_owned());
    }
    let mut shares = Vec::new();
    for part in &selection.split {
        shares.push(format!("{}={}", markdown_text(&part.name), part.share));
    }
    if !shares.is_empty() {
        options.push(format!("--split {}", shares.join(",")));
    }
    options.push(format!("--seed {}", selection.seed));
    options.join(" ")
}

fn build_lines(build: &Manifest) -> Vec<String> {
    let mut settings = Vec::new();
    for (name, value) in &build.settings {
        settings.push(format!(
            "{} = {}",
            markdown_code(name),
            markdown_text(&value.to_string())
        ));
    }
    let mut lines = vec![format!(
        "- bugsmith {} on {}, recipe {}: {}",
        markdown_text(&build.tool_version),
        language::runtime(build, language::of(build)),
        markdown_code(build.recipe.as_deref().unwrap_or_default()),
        settings.join(", ")
    )];
    lines.extend(language::toolchain_lines(build));

    for input in &build.inputs {
        let name = markdown_code(&input.name);
        lines.push(format!(
            "- Input: {name}, SHA-256 {}",
            markdown_code(&input.sha256)
        ));
    }
    if let Some(project) = &build.project {
        lines.extend(project_lines(project));
    }
    if let Some(packages) = &build.packages_without_typos() {
        let users = if build.project.is_some() {
            "the tests load"
        } else {
            "programs import"
        };
        lines.extend(package_lines(packages, users));
    }
    for warning in build.warnings.iter().take(MAX_WARNINGS_SHOWN) {
        lines.push(format!("- Note: {}", markdown_text(warning)));
    }
    if build.warnings.len() > MAX_WARNINGS_SHOWN {
        let all = thousands(build.warnings.len());
        lines.push(format!("- `manifest.json` has all {all} notes"));
    }
    lines
}

fn project_lines(project: &ProjectFacts) -> Vec<String> {
    let mut lines = Vec::new();
    for (label, values) in [
        ("Sources", &project.sources),
        ("Added by `--include`", &project.included),
        ("Arguments of pytest", &project.pytest_arguments),
    ] {
        if !values.is_empty() {
            lines.push(format!("- {label}: {}", markdown_code(&values.join(" "))));
        }
    }
    if !project.plugins.is_empty() {
        let plugins = project
            .plugins
            .iter()
            .map(|it| markdown_code(&it.to_string()));
        lines.push(format!(
            "- Plugins of pytest: {}",
            Vec::from_iter(plugins).join(", ")
        ));
    }
    lines.push(format!("- Tests used: {}", thousands(project.tests.used)));
    for (cause, &count) in &project.tests.set_aside {
        let count = thousands(count);
        lines.push(format!(
            "- Tests set aside as `{cause}` ({}): {count}",
            cause.explain()
        ));
    }
    lines
}

fn package_lines(packages: &Packages, users: &str) -> Vec<String> {
    let mut installed = Vec::new();
    let mut missing = Vec::new();
    for (module, package) in packages {
        match package {
            Some(package) => installed.push(markdown_code(&package.to_string())),
            None => missing.push(markdown_code(module)),
        }
    }

    // A package may have several modules.
    installed.sort_by_key(|name| name.to_lowercase());
    installed.dedup();

    let mut lines = Vec::new();
    if !installed.is_empty() {
        lines.push(format!("- Packages that {users}: {}", installed.join(", ")));
    }
    if !missing.is_empty() {
        lines.push(format!(
            "- Modules that programs import, and that were missing: {}",
            missing.join(", ")
        ));
    }
    lines
}

/// The funnel as a table, each family's rate of kills, what came of the decisions, the audits,
/// and how strong the tests are.
fn funnel_section(funnel: &Funnel) -> String {
    let mut lines = vec![
        "| Reason | Meaning | Dropped | Left |".to_owned(),
        "| --- | --- | ---: | ---: |".to_owned(),
        format!(
            "| | {} found | | {} |",
            markdown_text(&funnel.unit),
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
            lines.push(format!(
                "- {}: {}",
                markdown_code(family),
                kills.to_string().trim()
            ));
        }
    }
    if let Some(decisions) = &funnel.decisions {
        lines.push(String::new());
        lines.push(format!("{decisions}."));
    }
    for audit in &funnel.audits {
        lines.extend(audit::section(audit));
    }
    if let Some(strength) = &funnel.test_strength {
        lines.push("\n## How strong the tests are\n".to_owned());
        lines.extend(strength.to_string().lines().map(|line| format!("- {line}")));
    }
    lines.join("\n")
}
