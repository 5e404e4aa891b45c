//! Compares what two manifests say about how their data sets were built.

use std::collections::BTreeSet;

use bugsmith_records::Manifest;
use serde::Serialize;
use serde_json::{Map, Value, json};

/// An option, a version or an input's hash that differs. A side that lacks it has null.
#[derive(Debug, Serialize)]
pub struct Setting {
    pub name: String,
    pub before: Value,
    pub after: Value,
}

/// They are sorted by name.
pub(super) fn differing_settings(before: &Manifest, after: &Manifest) -> Vec<Setting> {
    let before = all_settings(before);
    let after = all_settings(after);
    let names: BTreeSet<&String> = before.keys().chain(after.keys()).collect();

    let mut differing = Vec::new();
    for name in names {
        let setting = Setting {
            name: name.clone(),
            before: before.get(name).cloned().unwrap_or(Value::Null),
            after: after.get(name).cloned().unwrap_or(Value::Null),
        };
        if setting.before != setting.after {
            differing.push(setting);
        }
    }
    differing
}

/// Everything in a manifest that can have shaped the rows, by name.
fn all_settings(manifest: &Manifest) -> Map<String, Value> {
    let mut all = manifest.settings.clone();
    all.insert("recipe".into(), manifest.recipe.clone().into());
    all.insert(
        "python_version".into(),
        manifest.python_version.clone().into(),
    );
    all.insert("tool_version".into(), manifest.tool_version.clone().into());
    for (language, toolchain) in &manifest.toolchains {
        all.insert(
            format!("{language} toolchain"),
            format!("{} {}", toolchain.name, toolchain.version).into(),
        );
    }
    for (module, package) in manifest.packages.iter().flatten() {
        let found = package
            .as_ref()
            .map_or("missing".to_owned(), ToString::to_string);
        all.insert(format!("module {module}"), found.into());
    }
    if let Some(subset) = &manifest.subset {
        // The rows that are removed show the errata.
        let mut options = subset.options.clone();
        options.errata.clear();
        all.insert("subset".into(), json!(options));
        all.insert("part".into(), subset.part.clone().into());
    }
    for input in &manifest.inputs {
        all.insert(format!("input {}", input.name), input.sha256.clone().into());
    }
    all
}
