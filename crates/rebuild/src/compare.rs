//! Says how a rebuilt data set differs from the manifest that it was made from.

use std::collections::BTreeSet;
use std::path::Path;

use bugsmith_messages::{JobError as Error, thousands};
use bugsmith_records::{Dataset, Funnel, Manifest, Package, files};
use bugsmith_verify::Brief;

use crate::earlier_fields;

/// So many ids are named of the rows that differ in one way.
const IDS_SHOWN: usize = 5;

/// How a rebuild differs from its manifest. Each difference is a sentence.
#[derive(Debug, Default)]
pub struct Differences {
    pub input_differences: Vec<String>,
    /// In Python, its packages, and bugsmith itself. They matter only if the rows differ too.
    pub interpreter_differences: Vec<String>,
    pub row_differences: Vec<String>,
    /// The files that have the manifest's hashes only without the fields that later releases added.
    pub extended_files: Vec<String>,
}

impl Differences {
    /// Adds those of another part of the same split, which mostly has the same ones.
    pub fn include(&mut self, other: Self) {
        for (ours, theirs) in [
            (&mut self.input_differences, other.input_differences),
            (
                &mut self.interpreter_differences,
                other.interpreter_differences,
            ),
            (&mut self.row_differences, other.row_differences),
            (&mut self.extended_files, other.extended_files),
        ] {
            for difference in theirs {
                if !ours.contains(&difference) {
                    ours.push(difference);
                }
            }
        }
    }
}

/// Compares the `recorded` manifest with `ours`, which is that of the rebuild in `folder`.
/// `own_folder` is where the recorded one lies, which may have the first rows too.
pub fn compare(
    recorded: &Manifest,
    own_folder: &Path,
    ours: &Manifest,
    folder: &Path,
) -> Result<Differences, Error> {
    let mut found = Differences {
        input_differences: of_inputs(recorded.of_build(), ours.of_build()),
        interpreter_differences: of_interpreter(recorded, ours),
        ..Differences::default()
    };

    // The card is left out, since it has the inputs' names and this release's wording.
    let mut names: BTreeSet<&String> = recorded.outputs.keys().chain(ours.outputs.keys()).collect();
    names.retain(|&name| name != files::CARD);
    for name in names {
        let then = recorded.outputs.get(name);
        let now = ours.outputs.get(name);
        if then == now {
            continue;
        }
        if then.is_some() && then == earlier_fields::hash(recorded, folder, name)?.as_ref() {
            found.extended_files.push(name.clone());
        } else {
            let [now, then] = [now, then].map(|hash| hash.map_or("none", String::as_str));
            found
                .row_differences
                .push(format!("{name} has SHA-256 {now}, not {then}"));
        }
    }

    if !found.row_differences.is_empty() {
        if let (Some(then), Some(now)) = (&recorded.funnel, &ours.funnel) {
            found.row_differences.extend(of_funnels(then, now));
        }
        if Manifest::read(own_folder).is_ok_and(|own| own == *recorded)
            && recorded.damage_to_rows(own_folder).is_empty()
        {
            found.row_differences.extend(of_rows(own_folder, folder)?);
        }
    }

    Ok(found)
}

fn of_inputs(recorded: &Manifest, ours: &Manifest) -> Vec<String> {
    let mut differences = Vec::new();
    for (index, now) in ours.inputs.iter().enumerate() {
        match recorded.inputs.get(index) {
            Some(then) if then.sha256 == now.sha256 => {}
            Some(then) => differences.push(format!(
                "{} has SHA-256 {}, not {}",
                now.name, now.sha256, then.sha256
            )),
            None => differences.push(format!(
                "{} in --out was applied, and was no input then",
                now.name
            )),
        }
    }
    differences
}

fn of_interpreter(recorded: &Manifest, ours: &Manifest) -> Vec<String> {
    let mut differences = Vec::new();
    if let (Some(then), Some(now)) = (&recorded.python_version, &ours.python_version)
        && then != now
    {
        differences.push(format!("Python is {now}, and was {then}"));
    }
    for (language, now) in &ours.toolchains {
        match recorded.toolchains.get(language) {
            Some(then) if then.version != now.version => {
                differences.push(format!(
                    "{} is {}, and was {}",
                    now.name, now.version, then.version
                ));
            }
            Some(then) if then != now => differences.push(format!("{} has other flags", now.name)),
            _ => {}
        }
    }
    if recorded.tool_version != ours.tool_version {
        differences.push(format!(
            "bugsmith is {}, and was {}",
            ours.tool_version, recorded.tool_version
        ));
    }
    if let (Some(then), Some(now)) = (&recorded.isolation, &ours.isolation)
        && then != now
    {
        differences.push(format!("the protections are {now:?}, and were {then:?}"));
    }

    for (module, package) in ours.packages.iter().flatten() {
        let now = describe(package.as_ref());
        match &recorded.packages {
            None => differences.push(format!(
                "{module} is {now}, and the manifest records no packages"
            )),
            Some(earlier) => {
                if let Some(then) = earlier.get(module).filter(|&then| then != package) {
                    differences.push(format!(
                        "{module} is {now}, and was {}",
                        describe(then.as_ref())
                    ));
                }
            }
        }
    }
    differences
}

fn describe(package: Option<&Package>) -> &str {
    match package {
        Some(package) => package.version.as_deref().unwrap_or("installed"),
        None => "missing",
    }
}

fn of_funnels(then: &Funnel, now: &Funnel) -> Vec<String> {
    let mut differences = Vec::new();
    differences.extend(of_count("instances", then.instances, now.instances));
    let reasons: BTreeSet<_> = then
        .steps
        .iter()
        .chain(&now.steps)
        .map(|step| step.reason)
        .collect();
    for reason in reasons {
        let [then, now] = [then, now].map(|funnel| {
            let step = funnel.steps.iter().find(|step| step.reason == reason);
            step.map_or(0, |step| step.dropped)
        });
        differences.extend(of_count(&format!("dropped as {reason}"), then, now));
    }
    differences
}

fn of_count(what: &str, then: usize, now: usize) -> Option<String> {
    (then != now).then(|| format!("{what}: {}, not {}", thousands(now), thousands(then)))
}

fn of_rows(first: &Path, rebuilt: &Path) -> Result<Vec<String>, Error> {
    let difference = bugsmith_verify::diff(&Dataset::open(first)?, &Dataset::open(rebuilt)?)?;
    let removed = difference.removed.iter().map(|row| &row.row);
    let added = difference.added.iter().map(|row| &row.row);
    let changed = difference.changed.iter().map(|row| &row.before);

    let mut differences = Vec::new();
    differences.extend(name_rows("rows that are gone", removed));
    differences.extend(name_rows("rows that are new", added));
    differences.extend(name_rows("rows that have changed", changed));
    Ok(differences)
}

fn name_rows<'a>(what: &str, rows: impl Iterator<Item = &'a Brief>) -> Option<String> {
    let mut ids: Vec<&str> = rows.map(|row| row.instance_id.as_str()).collect();
    let count = ids.len();
    if count > IDS_SHOWN {
        ids.truncate(IDS_SHOWN);
        ids.push("… `bugsmith diff` lists all");
    }
    (count > 0).then(|| format!("{what} ({}): {}", thousands(count), ids.join(", ")))
}
