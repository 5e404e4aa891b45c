//! The parts that a folder's card and the Hub's have in common.

use bugsmith_files::content_key;
use bugsmith_messages::{counted, markdown_code};

use super::description::Description;
use super::statistics::{self, Part};
use super::task::TaskWords;

const VERSION_DIGITS: usize = 12;
const SUPPLIED_TESTS: &str = " Some tests were supplied beside those, as the judge's own are, and \
    **their licence is unknown**.";

/// The title, what the rows are, and their table.
pub(super) fn introduction(description: &Description, words: &TaskWords, parts: &[Part]) -> String {
    let instances = parts.iter().map(|part| part.statistics.instances()).sum();
    let problems = parts.iter().map(|part| part.statistics.problems()).sum();
    format!(
        include_str!("../../cards/introduction.md"),
        title = description.title,
        version = version(parts),
        instances = counted(instances, "instance", "instances"),
        problems = counted(problems, "problem", "problems"),
        purpose = words.purpose,
        about = description.about,
        statistics = statistics::section(parts),
    )
}

/// `license` is what the publisher has named for the whole data set.
pub(super) fn credit(description: &Description, parts: &[Part], license: Option<&str>) -> String {
    let mut credit = description.credit.clone();
    if let Some(license) = license {
        let license = markdown_code(license);
        credit += &format!(
            " The publisher gives the licence of the whole, tests included, as {license}."
        );
    } else if has_supplied_tests(parts) {
        credit += SUPPLIED_TESTS;
    }

    // A project's name may have anything in it.
    let mut title = description.title.clone();
    title.retain(|next| next.is_alphanumeric() || matches!(next, ' ' | '-' | '.'));
    let words = title.split(|next: char| !next.is_ascii_alphanumeric());
    format!(
        include_str!("../../cards/credit.md"),
        credit = credit,
        key = Vec::from_iter(words).join("_").to_lowercase(),
        title = title,
        version = version(parts),
    )
}

pub(super) fn has_supplied_tests(parts: &[Part]) -> bool {
    parts
        .iter()
        .any(|part| part.statistics.with_supplied_tests > 0)
}

/// That of the one part, or else a hash of those of all.
fn version(parts: &[Part]) -> String {
    let versions = Vec::from_iter(parts.iter().map(|part| part.manifest.version()));
    match &versions[..] {
        [only] => only.clone(),
        _ => content_key(&versions)[..VERSION_DIGITS].to_owned(),
    }
}

/// A string in YAML or Python. Without quotes, YAML would take a name such as `no` for a value.
pub(super) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
