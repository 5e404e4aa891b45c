//! Reads a project's name and licence from the files in which Python projects state them.

use bugsmith_records::Snapshot;
use toml::{Table, Value};

/// A longer `license` is the licence's whole text, and no name.
const MAX_LICENSE_CHARS: usize = 80;
const LICENSE_FILES: [&str; 3] = ["LICENSE", "LICENCE", "COPYING"];

/// What a project says of itself.
#[derive(Debug, PartialEq, Eq)]
pub struct Metadata {
    pub name: Option<String>,
    /// The licence's name, or else that of its file.
    pub license: Option<String>,
}

impl Metadata {
    pub fn of(snapshot: &Snapshot) -> Self {
        let text = snapshot.text("pyproject.toml").unwrap_or_default();
        let pyproject = Value::Table(text.parse::<Table>().unwrap_or_default());
        let package_info = snapshot.text("PKG-INFO").unwrap_or_default();
        let setup = snapshot.text("setup.cfg").unwrap_or_default();

        let names = [
            in_table(&pyproject, "project.name"),
            in_table(&pyproject, "tool.poetry.name"),
            on_line(&package_info, "Name:"),
            on_line(&setup, "name ="),
        ];
        let licenses = [
            in_table(&pyproject, "project.license"),
            in_table(&pyproject, "project.license.text"),
            in_table(&pyproject, "tool.poetry.license"),
            on_line(&package_info, "License-Expression:"),
            on_line(&package_info, "Classifier: License :: OSI Approved ::"),
            on_line(&package_info, "License:"),
            on_line(&setup, "license ="),
            snapshot.paths().find(|path| is_license_file(path)),
        ];
        let mut names = names.into_iter().flatten();
        let mut licenses = licenses.into_iter().flatten();
        Self {
            name: names.find(|name| is_project_name(name)).map(str::to_owned),
            license: licenses
                .find(|text| is_license_name(text))
                .map(str::to_owned),
        }
    }
}

fn in_table<'a>(table: &'a Value, dotted_key: &str) -> Option<&'a str> {
    let mut value = table;
    for key in dotted_key.split('.') {
        value = value.get(key)?;
    }
    value.as_str()
}

fn on_line<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    Some(
        text.lines()
            .find_map(|line| line.strip_prefix(label))?
            .trim(),
    )
}

/// The name goes into that of the output folder, so it must be one that PyPI would take.
fn is_project_name(name: &str) -> bool {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    !name.is_empty() && name.chars().all(is_allowed)
}

fn is_license_name(text: &str) -> bool {
    !matches!(text, "" | "UNKNOWN") && text.len() <= MAX_LICENSE_CHARS && !text.contains('\n')
}

fn is_license_file(path: &str) -> bool {
    let name = path.to_ascii_uppercase();
    !name.contains('/') && LICENSE_FILES.iter().any(|start| name.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::snapshot_of;

    #[test]
    fn a_licence_is_named_by_the_metadata_or_else_by_its_file() {
        let cases = [
            ("pyproject.toml", "[project]\nlicense = 'MIT'", "MIT"),
            ("pyproject.toml", "project.license.text = 'ISC'", "ISC"),
            ("PKG-INFO", "Name: a\r\nLicense: BSD\r\n", "BSD"),
            ("PKG-INFO", "License: UNKNOWN", "Licence.txt"),
            ("pyproject.toml", "not [ toml", "Licence.txt"),
        ];
        for (path, text, expected) in cases {
            let metadata = Metadata::of(&snapshot_of(&[(path, text), ("Licence.txt", "")]));
            assert_eq!(metadata.license.as_deref(), Some(expected), "{text}");
        }
    }

    #[test]
    fn a_name_that_is_a_path_is_not_taken() {
        let files = [("pyproject.toml", "project.name = '../up'")];
        assert_eq!(Metadata::of(&snapshot_of(&files)).name, None);
    }
}
