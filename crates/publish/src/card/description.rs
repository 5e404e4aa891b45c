//! The words in which one kind of data set differs from another.

use bugsmith_downloads::is_from_humaneval;
use bugsmith_messages::{JobError as Error, markdown_code, markdown_text};
use bugsmith_records::{BuildKind, Manifest};
use serde_json::Value;

use super::language;

const MUTANTS: &str = "\
    A buggy prefix is the start of a reference solution with one change. A mutant is cut at every \
    line from the changed one to the last but one.";
const MUTANTS_TO_REPAIR: &str = "A buggy program is a reference solution with a bug put in.";
const GIVEN: &str = "A bug of the family `given` came with its problem, as its `buggy_solution`.";
const COMBINED: &str = "\
    A `combination` has several bugs on different lines. It fails, and so does each program with \
    only some of those bugs mended.";
const INLINE_CUTS: &str =
    "It is also cut inside its line, at the first token boundary after the change.";
const SAME_TYPE: &str = "\
    A variable is swapped only for one that held the same type while the reference ran its tests.";
const DEFECT: &str = "\
    As in the authors' file, every site in a run such as `a + b + c` flips the run's first \
    operator, so some rows repeat.";
const HUMANEVAL_CREDIT: &str = "\
    The problems are OpenAI's HumanEval (Chen et al., 2021), under the MIT licence. The authors \
    published their instances under the MIT licence at amazon-science/buggy-code-completion.";
const HUMANEVALPACK_CREDIT: &str = "\
    The problems are from HumanEvalPack (Muennighoff et al., 2023), under the MIT licence. It builds \
    on HumanEval-X (Zheng et al., 2023), under Apache-2.0, which translates OpenAI's HumanEval (Chen \
    et al., 2021), under the MIT licence.";
/// The SHA-256 of its files for Java, JavaScript and C++ in bigcode-project/octopack at commit
/// e17a8f64, and then of the gzipped copies in the reference data.
const HUMANEVALPACK_FILES: [&str; 6] = [
    "a8d077d300bbdc2eda91e1a733deb2944678bce8fcc7eb272214626516768cc1",
    "04c86c1fac5f33818d9187cba278ed1dfc66cc259372dd8342126aa580fb7569",
    "891a390c1b9d2cb85dd8fbebcf1d88dbdd565734a6b2b3259f9ddb3fe95e33d7",
    "92648110fc5d19cc989a538c9935485c602c7d4d01e44611bee5ad5670c9fcb1",
    "033d8c06a5b90bf4cfefad1025b38fd62d5fff2d9b7e90f39a9098e1b8696862",
    "63ba8ea1a9a8ddab4261bf111f3932fb59511c100b0a971a41677e1d32071d92",
];
const OTHER_CREDIT: &str = "\
    The problems, solutions and tests belong to the authors of the input file, and stay under its \
    licence.";

const FUNCTIONS: &str = "\
    Each problem is a function of the project, and its prompt is its file up to the function's \
    body. The tests that reach the function judge it, with the rest of the project left as it is.";
const FUNCTION_CUTS: &str =
    "A mutant is the function with one change, and is cut at a line's end after that change.";
const FUNCTION_TO_REPAIR: &str =
    "A program is the file up to the function's end, and its bugs are in that function.";
const SNAPSHOT_WARNING: &str = "\
    **This folder holds a copy of the project's sources and tests**, in `snapshot.tar` and in the \
    rows. Before you publish it, make sure that its licence lets you.";

const PAIRS: &str = "\
    The buggy prefix is the start of a rejected submission, and the clean prefix the start of the \
    same user's accepted one.";
const PAIRS_TO_REPAIR: &str = "\
    The buggy program is a rejected submission, and the clean program the same user's accepted \
    one. All that differs between them counts as one bug.";
const STANDARD_INPUT: &str = "Programs read standard input, and `entry_point` is empty.";
const NOT_THE_AUTHORS: &str = "\
    The method is that of the authors' buggy-FixEval, but these are not its rows, and scores on the \
    two cannot be compared.";
const GENERATED_TESTS: &str = "\
    Tests whose names start with `generated` are not the contest's. Their inputs were drawn from \
    the statement's constraints, and accepted programs gave their answers.";
const ALIGNED_CUTS: &str = "\
    A cut may lie inside a line, and the accepted program may have been given the rejected one's \
    names and indentation.";
const CODENET_CREDIT: &str = "\
    The submissions and statements are from IBM's Project CodeNet (Puri et al., 2021), under \
    CDLA-Permissive-2.0, and originate with the users and problem setters of AtCoder and AIZU. \
    Ready-made pairs, if the inputs above name any, are FixEval's \
    (Haque et al., 2022) or RunBugRun's (Prenner and Robbes, 2023).";
const OWN_PAIRS_CREDIT: &str =
    "The submissions belong to the authors of the input files, and stay under their licences.";
const SAMPLE_CREDIT: &str =
    "The problems and submissions were made up for bugsmith, and are under its licence.";

const PUBLIC_FOR_YEARS: &str = "\
    The problems and their solutions have been public since 2021 or before, so a model may well \
    have been trained on them. It may then recall a solution, and so pass with a clean prefix or \
    overlook a bug. Compare the two prefixes with each other, and not with scores on new problems.";
const TRANSLATIONS_PUBLIC: &str = "\
    The problems have been public since 2021, and these solutions since 2023 or before, so a model \
    may well have been trained on them. It may then recall a solution, and so pass with a clean \
    prefix or overlook a bug. Compare the two prefixes with each other, and not with scores on new \
    problems.";
const MAYBE_PUBLIC: &str = "\
    If this code was public before a model was trained, the model may recall it. That raises the \
    score with a clean prefix, and may hide a bug from it.";
const RECALLED_FIX: &str = "\
    If a model was trained on the clean programs, it may recall one and need not find the bug. \
    Much code of this kind has been public for years.";

pub(super) struct Description {
    /// Only the authors' own file has the name of one of their sets.
    pub(super) title: String,
    /// What the rows are.
    pub(super) about: String,
    /// Whether a model may have seen them.
    pub(super) contamination: &'static str,
    /// Whose work they come from.
    pub(super) credit: String,
    /// The Hub's name for the licence of that work, if we know it.
    pub(super) license: Option<&'static str>,
}

impl Description {
    pub(super) fn of(manifest: &Manifest) -> Result<Self, Error> {
        let build = manifest.of_build();
        let mut description = match BuildKind::of(build) {
            BuildKind::HumanEval => describe_mutants(build)?,
            BuildKind::FixEval => describe_pairs(build),
            BuildKind::Repo => describe_project(build),
        };
        if build.is_for_repair() {
            description.contamination = RECALLED_FIX;
        }
        let language = language::of(build);
        if !language.is_python() {
            description.about = format!("{} {}", language::naming(language), description.about);
        }
        Ok(description)
    }
}

fn describe_mutants(manifest: &Manifest) -> Result<Description, Error> {
    let (opening, rows) = if manifest.is_for_repair() {
        (MUTANTS_TO_REPAIR, "Programs to repair")
    } else {
        (MUTANTS, "Buggy prefixes")
    };
    let about = about_mutants(opening, manifest);
    if is_from_humaneval(&manifest.inputs)? {
        return Ok(Description {
            title: match manifest.recipe.as_deref() {
                Some("published") => "buggy-HumanEval".to_owned(),
                _ => own_name("HumanEval", manifest),
            },
            contamination: PUBLIC_FOR_YEARS,
            about,
            credit: HUMANEVAL_CREDIT.to_owned(),
            license: Some("mit"),
        });
    }
    let first_input = manifest.inputs.first();
    if first_input.is_some_and(|input| HUMANEVALPACK_FILES.contains(&input.sha256.as_str())) {
        return Ok(Description {
            title: own_name("HumanEvalPack", manifest),
            contamination: TRANSLATIONS_PUBLIC,
            about,
            credit: HUMANEVALPACK_CREDIT.to_owned(),
            license: Some("mit"),
        });
    }
    let has_only_given = has_setting(manifest, "bugs", ["given"].as_slice());
    let source = if has_only_given {
        "from given bugs"
    } else {
        "by mutation"
    };
    Ok(Description {
        title: format!("{rows} {source}"),
        contamination: MAYBE_PUBLIC,
        about,
        credit: OTHER_CREDIT.to_owned(),
        license: None,
    })
}

/// The `opening`, and a sentence for each setting that a user of the rows should know of.
fn about_mutants(opening: &str, manifest: &Manifest) -> String {
    let mut sentences = vec![opening];
    if listed(manifest, "bugs").contains(&"given".into()) {
        sentences.push(GIVEN);
    }
    if listed(manifest, "bugs_per_program")
        .iter()
        .any(|bugs| bugs != 1)
    {
        sentences.push(COMBINED);
    }
    if has_setting(manifest, "inline_cuts", true) {
        sentences.push(INLINE_CUTS);
    }
    if has_setting(manifest, "same_type_variables", true) {
        sentences.push(SAME_TYPE);
    }
    if has_setting(manifest, "repeated_operator", "first") {
        sentences.push(DEFECT);
    }
    sentences.join(" ")
}

fn describe_project(manifest: &Manifest) -> Description {
    let facts = manifest.project.clone().unwrap_or_default();
    let name = markdown_text(&facts.name);
    let terms = match &facts.license {
        Some(license) => format!("stay under its licence: {}", markdown_code(license)),
        None => "no licence was found in it, so others may have no right to use them".to_owned(),
    };
    let (rows, mutants) = if manifest.is_for_repair() {
        ("Functions to repair", FUNCTION_TO_REPAIR)
    } else {
        ("Buggy prefixes", FUNCTION_CUTS)
    };
    Description {
        title: format!("{rows} from {name}"),
        contamination: MAYBE_PUBLIC,
        about: format!(
            "{}\n\n{SNAPSHOT_WARNING}",
            about_mutants(&format!("{FUNCTIONS} {mutants}"), manifest)
        ),
        credit: format!("The code and the tests belong to the authors of {name}, and {terms}."),
        license: None,
    }
}

fn describe_pairs(manifest: &Manifest) -> Description {
    let prompt = if lacks_statements(manifest) {
        "a prompt that only names the problem, in place of its statement"
    } else if language::of(manifest).is_python() {
        "the statement as a docstring"
    } else {
        "the statement as a comment"
    };
    let opening = if manifest.is_for_repair() {
        format!("{PAIRS_TO_REPAIR} Both follow {prompt}, and have no comments. {STANDARD_INPUT}")
    } else {
        format!("{PAIRS} Both follow {prompt}. {STANDARD_INPUT} {NOT_THE_AUTHORS}")
    };
    let mut sentences = vec![opening.as_str()];
    if has_setting(manifest, "aligned_cuts", true) {
        sentences.push(ALIGNED_CUTS);
    }
    if manifest.settings.contains_key("generate_tests") {
        sentences.push(GENERATED_TESTS);
    }
    let about = sentences.join(" ");

    if has_setting(manifest, "sample", true) {
        return Description {
            title: own_name("sample", manifest),
            contamination: MAYBE_PUBLIC,
            about,
            credit: SAMPLE_CREDIT.to_owned(),
            license: Some("mit"),
        };
    }
    // Nothing of CodeNet was read, so the pairs may be from anywhere.
    if lacks_statements(manifest) {
        return Description {
            title: own_name("pairs", manifest),
            contamination: MAYBE_PUBLIC,
            about,
            credit: OWN_PAIRS_CREDIT.to_owned(),
            license: None,
        };
    }
    Description {
        title: own_name("CodeNet", manifest),
        contamination: PUBLIC_FOR_YEARS,
        about,
        credit: CODENET_CREDIT.to_owned(),
        license: Some("cdla-permissive-2.0"),
    }
}

pub(super) fn lacks_statements(build: &Manifest) -> bool {
    has_setting(build, "without_statements", true)
}

/// Such as `bugsmith-CodeNet-plus` or `bugsmith-CodeNet-java-plus`.
fn own_name(source: &str, manifest: &Manifest) -> String {
    let mut recipe = manifest.recipe.clone().unwrap_or_default();
    recipe.retain(|next| next.is_ascii_alphanumeric());
    let task = if manifest.is_for_repair() {
        "-repair"
    } else {
        ""
    };
    match language::of(manifest) {
        language if language.is_python() => format!("bugsmith-{source}-{recipe}{task}"),
        language => format!("bugsmith-{source}-{language}-{recipe}{task}"),
    }
}

fn listed<'a>(manifest: &'a Manifest, name: &str) -> &'a [Value] {
    let list = manifest.settings.get(name).and_then(Value::as_array);
    list.map_or(&[], Vec::as_slice)
}

fn has_setting(manifest: &Manifest, name: &str, value: impl Into<Value>) -> bool {
    manifest.settings.get(name) == Some(&value.into())
}
