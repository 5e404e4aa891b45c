//! Tells the language of a problem, and refuses one that cannot be run.

use bugsmith_files::{Error, Record};
use bugsmith_records::{Language, StoredProblem};
use serde::Deserialize;
use serde_json::Value;

/// How the task ids start in the files of HumanEvalPack and HumanEval-X that are not Python's.
const PACK_LANGUAGES: [&str; 5] = ["CPP", "Go", "Java", "JavaScript", "Rust"];
/// The same for MBXP, with each one's language.
const MBXP_LANGUAGES: [(&str, &str); 12] = [
    ("MBCPP", "C++"),
    ("MBCSP", "C#"),
    ("MBGP", "Go"),
    ("MBJP", "Java"),
    ("MBJSP", "JavaScript"),
    ("MBKP", "Kotlin"),
    ("MBPHP", "PHP"),
    ("MBPLP", "Perl"),
    ("MBRBP", "Ruby"),
    ("MBSCP", "Scala"),
    ("MBSWP", "Swift"),
    ("MBTSP", "TypeScript"),
];
/// What a `language` field has in MBXP, multilingual HumanEval, MultiPL-E and their like. Other
/// sets use that field for the language of the statement, so only these are refused.
const NAMED_LANGUAGES: &str = "\
    c c# c++ clj cpp cs csharp d dart elixir go go_test.go haskell hs java javascript jl js julia \
    kotlin lua ml ocaml perl php r racket rb rkt rs ruby rust scala sh shell swift ts typescript";

#[derive(Deserialize)]
struct LanguageFields {
    #[serde(default)]
    task_id: Value,
    #[serde(default)]
    language: Value,
    #[serde(default)]
    test: Value,
}

/// Whether it is a row that bugsmith has written, whose `test` names the language.
pub(crate) fn is_marked(record: &Record) -> Result<bool, Error> {
    let row: LanguageFields = record.parse()?;
    Ok(row.test.as_str().is_some_and(StoredProblem::names_language))
}

pub(crate) fn of(record: &Record) -> Result<Language, Error> {
    let row: LanguageFields = record.parse()?;
    let task_id = row.task_id.as_str().unwrap_or_default();
    let set = task_id.split('/').next().unwrap_or_default();
    let named = row.language.as_str().unwrap_or_default();
    let of_mbxp = MBXP_LANGUAGES.iter().find(|(start, _)| *start == set);

    let mut known = NAMED_LANGUAGES.split(' ');
    let name = if Language::named(named).is_some()
        || known.any(|known| known.eq_ignore_ascii_case(named))
    {
        named
    } else if PACK_LANGUAGES.contains(&set) {
        set
    } else if let Some((_, name)) = of_mbxp {
        name
    } else {
        return Ok(Language::Python);
    };
    Language::named(name).ok_or_else(|| {
        record.error(format!(
            "this problem's language is {name:?}, and only Python, Java, JavaScript and C++ can be used"
        ))
    })
}
