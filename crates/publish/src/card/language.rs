//! The words in which the card of a set in Java, JavaScript or C++ differs from one in Python.

use bugsmith_messages::{markdown_code, markdown_text};
use bugsmith_records::{Language, Manifest};

const STEPS: &str = "\
    The build counted each program's steps. So `timeout` means that a program took too many of \
    them, and does not depend on the machine's speed. A function passed only if its tests ran to \
    their end.";
const OF_JAVA: &str = "Assertions were on for a function's tests, and off for a contest program.";
const OF_JAVASCRIPT: &str = "\
    A false `console.assert` in the tests was a failure, and `Math.random` gave the same numbers in \
    every run.";
const OF_CPP: &str = "\
    There were two builds: `checked`, at `-O0` with sanitizers, and `optimised`, at `-O2`. A clean \
    program passes in both. A buggy program fails in both, or is stopped by a sanitizer.";

const CLOCK: &str = "\
    - **Steps are not seconds.** A harness that goes by the clock may see a buggy program end, and \
    even pass, whose verdict here is `timeout`.\n";
const SANITIZERS: &str = "\
    - **Some bugs show only under a sanitizer.** Their `message` starts with `stopped by`, and they \
    may pass in a harness that compiles without one.\n";
const SILENT_ASSERT: &str = "\
    - **`console.assert` does not throw.** A harness that goes by node's exit status alone passes \
    wrong programs on the tests that use it.\n";

/// What differs by language in a card.
pub(super) struct LanguageWords {
    /// What the Hub's card says that `judge.py` needs.
    pub(super) judge_needs: &'static str,
    /// The variable by which `judge.py` finds libraries.
    library_path: &'static str,
    /// How its programs were run, beyond what all but Python have in common.
    proof: &'static str,
    /// Items for the list of limitations.
    pub(super) limitations: &'static [&'static str],
}

impl LanguageWords {
    pub(super) fn of(language: Language) -> Self {
        match language {
            Language::Python => Self {
                judge_needs: "only Python 3.8 or later",
                library_path: "PYTHONPATH",
                proof: "",
                limitations: &[],
            },
            Language::Java => Self {
                judge_needs: "Linux, Python 3.8 or later, and `javac` and `java` 11 or later",
                library_path: "CLASSPATH",
                proof: OF_JAVA,
                limitations: &[CLOCK],
            },
            Language::JavaScript => Self {
                judge_needs: "Linux, Python 3.8 or later, and `node` 18 or later",
                library_path: "NODE_PATH",
                proof: OF_JAVASCRIPT,
                limitations: &[CLOCK, SILENT_ASSERT],
            },
            Language::Cpp => Self {
                judge_needs: "Linux, Python 3.8 or later, and `g++` 12 or later with its sanitizers",
                library_path: "CPLUS_INCLUDE_PATH",
                proof: OF_CPP,
                limitations: &[CLOCK, SANITIZERS],
            },
        }
    }
}

pub(super) fn of(manifest: &Manifest) -> Language {
    manifest.of_build().language.unwrap_or_default()
}

/// The Hub's tags, without their brackets.
pub(super) fn tags(language: Language) -> String {
    if language.is_python() {
        return "code".to_owned();
    }
    format!("code, {language}")
}

/// What has run the programs in this `language`, such as `Python 3.11.2` or `JDK 17.0.15`.
pub(super) fn runtime(build: &Manifest, language: Language) -> String {
    let (name, version) = match build.toolchains.get(&language) {
        Some(toolchain) => (toolchain.name.as_str(), Some(toolchain.version.as_str())),
        None if language.is_python() => ("Python", build.python_version.as_deref()),
        None => (language.title(), None),
    };
    let version = markdown_text(version.unwrap_or_default());
    format!("{} {version}", markdown_text(name))
}

/// The items of a list: the flags of the set's own toolchain, and the toolchains of its voters.
pub(super) fn toolchain_lines(build: &Manifest) -> Vec<String> {
    let mut lines = Vec::new();
    for (&language, toolchain) in &build.toolchains {
        if language != of(build) {
            let runtime = runtime(build, language);
            lines.push(format!("- Voters in {} ran on {runtime}", language.title()));
            continue;
        }
        for (name, flags) in &toolchain.flags {
            if !flags.is_empty() {
                let (name, flags) = (markdown_code(name), markdown_code(flags));
                lines.push(format!("- Flags of {name}: {flags}"));
            }
        }
    }
    lines
}

/// Python's cards have no such section.
pub(super) fn proof_section(language: Language) -> Option<String> {
    let own = LanguageWords::of(language).proof;
    (!language.is_python()).then(|| format!("## How the rows were proved\n\n{STEPS} {own}\n"))
}

/// The sentence that names a language other than Python.
pub(super) fn naming(language: Language) -> String {
    format!(
        "The programs are in {}, and each row's `test` starts with the line `// bugsmith: \
         {language}`.",
        language.title()
    )
}

/// What the Hub's card says of the toolchain, where Python's names its packages.
pub(super) fn toolchain_needed(build: &Manifest) -> String {
    let language = of(build);
    format!(
        "The rows were proved on {}. `judge.py` takes its toolchain from the `PATH`, and libraries \
         from `{}`. It raises `MissingError` if it lacks the toolchain, or a library that the row's \
         own solution needs.",
        runtime(build, language),
        LanguageWords::of(language).library_path
    )
}
