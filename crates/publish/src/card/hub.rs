//! The card of a data set on the Hugging Face Hub.

use std::collections::BTreeSet;

use bugsmith_messages::{JobError as Error, Progress, markdown_code, markdown_text};
use bugsmith_records::{BuildKind, Manifest};

use super::description::Description;
use super::language::{self, LanguageWords};
use super::sections::{credit, has_supplied_tests, introduction, quoted};
use super::statistics::Part;
use super::task::TaskWords;
use super::{history, limitations};
use crate::hub::{License, table_of};

/// What the Hub calls a licence that nobody has named.
const UNKNOWN_LICENSE: &str = "unknown";
const PYTHON_FUNCTIONS: &str = include_str!("../../cards/hub_functions.md");
const OTHER_FUNCTIONS: &str = include_str!("../../cards/hub_functions_in_braces.md");
const FIXEVAL_HARNESS: &str = include_str!("../../cards/hub_fixeval_harness.md");
const TESTS_IN_ROWS: &str =
    "| `tests` | Each test's `name`, standard `input` and expected `output` |";
const TESTS_IN_ARCHIVE: &str = "\
    | | The tests are in `tests.zip`, which must lie beside `judge.py`. Its `tests_of(row)` gives \
    each one's `name`, standard `input` and expected `output` |";

/// What the card is made from.
pub(crate) struct HubCard<'a> {
    /// The manifest of any of the parts. They were all made in the same way.
    pub(crate) manifest: &'a Manifest,
    /// There is at least one. Each is in `data/NAME.parquet`.
    pub(crate) parts: &'a [Part],
    /// The modules that the rows' programs and tests import.
    pub(crate) modules: &'a BTreeSet<String>,
    /// It takes the place of the licence that we know.
    pub(crate) license: &'a License,
    /// Otherwise a contest's tests are in an archive.
    pub(crate) rows_hold_tests: bool,
}

impl HubCard<'_> {
    pub(crate) fn render(&self, progress: &dyn Progress) -> Result<String, Error> {
        let description = Description::of(self.manifest)?;
        let words = TaskWords::of(self.manifest);
        let mut known = description.license;
        let mut unknown = "these problems";
        if known.is_some() && has_supplied_tests(self.parts) {
            known = None;
            unknown = "the supplied tests";
        }
        let license = self.license.id.as_deref().or(known);
        if license.is_none() {
            progress.warn(&format!(
                "the licence of {unknown} is not known; name it with --license"
            ));
        }
        let named = self.license.name.as_deref().or(self.license.id.as_deref());
        let last_split = self.parts.last().map_or("", |part| &part.name);

        let mut data_files = String::new();
        for Part { name, .. } in self.parts {
            data_files += &format!("      - split: {}\n", quoted(name));
            data_files += &format!("        path: {}\n", table_of(name));
        }
        let language = language::of(self.manifest);

        // The card is about all parts, and not about the one whose manifest this is.
        let mut manifest = self.manifest.clone();
        if let Some(subset) = &mut manifest.subset
            && self.parts.len() > 1
        {
            subset.part = None;
        }
        Ok(format!(
            include_str!("../../cards/hub.md"),
            license = self
                .license
                .front_matter(license.unwrap_or(UNKNOWN_LICENSE)),
            title = description.title,
            tags = language::tags(language),
            data_files = data_files,
            introduction = introduction(&description, words, self.parts),
            split = quoted(last_split),
            path = quoted(&table_of(last_split)),
            limitations = limitations::section(&description, self.manifest.of_build(), self.parts),
            judge_needs = LanguageWords::of(language).judge_needs,
            packages = self.packages_needed(),
            use_on_hub = words.use_on_hub,
            fields = words.fields_on_hub,
            judging = self.fields_for_judging(),
            history = history::sections(&manifest),
            credit = credit(&description, self.parts, named),
        ))
    }

    fn fields_for_judging(&self) -> String {
        let is_python = language::of(self.manifest).is_python();
        match BuildKind::of(self.manifest) {
            // A project's set is refused before it gets a card.
            BuildKind::HumanEval | BuildKind::Repo if is_python => PYTHON_FUNCTIONS.to_owned(),
            BuildKind::HumanEval | BuildKind::Repo => OTHER_FUNCTIONS.to_owned(),
            BuildKind::FixEval => {
                let (test, warning) = if is_python {
                    ("is empty", FIXEVAL_HARNESS)
                } else {
                    ("only names the language", "")
                };
                let tests = if self.rows_hold_tests {
                    TESTS_IN_ROWS
                } else {
                    TESTS_IN_ARCHIVE
                };
                format!(
                    include_str!("../../cards/hub_contests.md"),
                    test = test,
                    tests = tests
                ) + warning
            }
        }
    }

    fn packages_needed(&self) -> String {
        if !language::of(self.manifest).is_python() {
            return language::toolchain_needed(self.manifest.of_build());
        }
        let version = self.manifest.python_version.as_deref().unwrap_or_default();
        let proved = format!("The rows were proved on Python {}.", markdown_text(version));
        let Some(packages) = &self.manifest.packages else {
            let modules: Vec<String> = self
                .modules
                .iter()
                .map(|name| markdown_code(name))
                .collect();
            let list = if modules.is_empty() {
                "nothing".to_owned()
            } else {
                modules.join(", ")
            };
            return format!(
                "{proved} That build recorded no packages. The programs import {list}."
            );
        };

        let mut needed = BTreeSet::new();
        for (module, package) in packages {
            if let Some(package) = package
                && self.modules.contains(module)
            {
                needed.insert(markdown_code(&package.to_string()));
            }
        }
        if needed.is_empty() {
            return format!("{proved} Their programs and tests need no packages.");
        }
        let list = Vec::from_iter(needed).join(", ");
        format!("{proved} Their programs and tests need these packages: {list}.")
    }
}
