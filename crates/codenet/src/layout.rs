//! Tells from its path what a file of CodeNet is.
//!
//! Only the end of the path counts, so CodeNet may lie in any top folder or in none.

use bugsmith_records::Language;
use strum::VariantArray;

/// A problem's id is `p` and at least this many digits.
const MIN_ID_DIGITS: usize = 5;

/// A file of CodeNet that a build can use.
#[derive(Debug, PartialEq)]
pub(crate) enum Part<'a> {
    /// `problem_list.csv`
    ProblemList,
    /// `metadata/p00001.csv`
    Metadata { problem: &'a str },
    /// `p00001.html`
    Statement { problem: &'a str },
    /// `p00001/Python/s000000001.py`
    Program {
        problem: &'a str,
        language: Language,
        id: &'a str,
    },
    /// `p00001/input.txt`
    SampleInput { problem: &'a str },
    /// `p00001/output.txt`
    SampleOutput { problem: &'a str },
}

impl<'a> Part<'a> {
    pub(crate) fn of(path: &'a str) -> Option<Self> {
        let mut names = path.rsplit('/');
        let (stem, extension) = names.next()?.rsplit_once('.')?;
        let folder = names.next();

        let is_its_folder =
            |it: &&Language| folder == Some(it.title()) && extension == it.extension();
        if let Some(&language) = Language::VARIANTS.iter().find(is_its_folder) {
            let problem = as_problem_id(names.next()?)?;
            return Some(Self::Program {
                problem,
                language,
                id: stem,
            });
        }
        match extension {
            "csv" if stem == "problem_list" => Some(Self::ProblemList),
            "csv" if matches!(folder, None | Some("." | "metadata")) => {
                let problem = as_problem_id(stem)?;
                Some(Self::Metadata { problem })
            }
            "html" => {
                let problem = as_problem_id(stem)?;
                Some(Self::Statement { problem })
            }
            "txt" if stem == "input" => {
                let problem = as_problem_id(folder?)?;
                Some(Self::SampleInput { problem })
            }
            "txt" if stem == "output" => {
                let problem = as_problem_id(folder?)?;
                Some(Self::SampleOutput { problem })
            }
            _ => None,
        }
    }
}

/// The language, if `path` is a folder of programs such as `data/p00001/Python`.
pub(crate) fn language_folder(path: &str) -> Option<&str> {
    let mut names = path.rsplit('/');
    let language = names.next()?;
    let parent = names.next()?;
    as_problem_id(parent)?;
    Some(language)
}

/// `name` itself, if it has the form of a problem's id.
fn as_problem_id(name: &str) -> Option<&str> {
    let digits = name.strip_prefix('p')?;
    if digits.len() >= MIN_ID_DIGITS && digits.bytes().all(|byte| byte.is_ascii_digit()) {
        Some(name)
    } else {
        None
    }
}
