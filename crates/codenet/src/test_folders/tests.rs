//! Tests of reading whole trees of test folders.

use std::collections::BTreeMap;
use std::path::Path;

use bugsmith_files::Error;
use tempfile::NamedTempFile;

use super::read;
use crate::catalog::{self, Catalog, Listing};
use crate::spool::Spool;
use crate::testing::{MAX_REFERENCE_BYTES, files_in_reference, reference_file};

/// The limit on a file in the small trees of these tests.
const MAX_BYTES: u64 = 8;

/// A problem list whose titles are single letters. An id such as `B042.0` gives the round and the
/// row.
fn catalog() -> Catalog {
    let rounds = [
        ("Beginner", "042", "abcd"),
        ("Regular", "058", "cdef"),
        ("Beginner", "069", "ghij"),
        ("Regular", "080", "ijkl"),
        ("Beginner", "070", "mniz"),
        ("Beginner", "111", "opqr"),
        ("Regular", "103", "qrst"),
        ("Beginner", "151", "acdef"),
        ("Beginner", "152", "acdef"),
        ("Grand", "028", "abcdeff"),
    ];
    let mut catalog = Catalog::new();
    for (series, number, titles) in rounds {
        for (row, title) in titles.chars().enumerate() {
            let contest = Some(format!("AtCoder {series} Contest {number}"));
            let listing = Listing {
                unknown_judge: None,
                contest,
                title: title.into(),
                time_limit_ms: None,
            };
            catalog.insert(format!("{}{number}.{row}", &series[..1]), listing);
        }
    }
    catalog
}

#[derive(Debug, PartialEq)]
struct Found {
    /// Each test as `problem name input>output`.
    tests: Vec<String>,
    warnings: Vec<String>,
}

/// Reads a tar archive of these names and texts, and asserts that their order does not matter.
fn read_files(files: &[(&str, &str)]) -> Result<Found, Error> {
    let mut reversed = files.to_vec();
    reversed.reverse();

    let found = read_tree(tar_of(files).path())?;
    assert_eq!(found, read_tree(tar_of(&reversed).path())?);
    Ok(found)
}

fn tar_of(files: &[(&str, &str)]) -> NamedTempFile {
    let mut archive = tar::Builder::new(NamedTempFile::new().unwrap());
    for (name, text) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        archive
            .append_data(&mut header, name, text.as_bytes())
            .unwrap();
    }
    archive.into_inner().unwrap()
}

fn read_tree(path: &Path) -> Result<Found, Error> {
    let catalog = catalog();
    let wanted = catalog.keys().map(String::as_str).collect();
    let mut spool = Spool::new()?;
    let found = read(path, &catalog, &wanted, MAX_BYTES, &mut spool)?;

    let mut tests = Vec::new();
    for (id, stored) in &found.by_problem {
        for test in stored {
            let input = String::from_utf8(spool.read(test.input)?).unwrap();
            let output = String::from_utf8(spool.read(test.output)?).unwrap();
            tests.push(format!("{id} {} {input}>{output}", test.name));
        }
    }
    Ok(Found {
        tests,
        warnings: found.warnings,
    })
}

/// The problems that get a test which lies in `folder`.
fn problems_of(folder: &str) -> Vec<String> {
    let input = format!("{folder}/in/x");
    let output = format!("{folder}/out/x");
    let found = read_files(&[(&input, "1"), (&output, "2")]).unwrap();
    found
        .tests
        .iter()
        .map(|test| test.replace(" x 1>2", ""))
        .collect()
}

#[test]
fn a_folder_serves_its_problem_and_that_problems_twin() {
    for (folder, problems) in [
        ("ARC058_ABC042/A", &["B042.0"][..]),
        ("ARC058_ABC042/D", &["B042.3", "R058.1"]),
        ("top/more/arc080/b", &["B069.1"]),
        ("ARC080/C", &["B069.2", "R080.0"]),
        ("ARC080/F", &["R080.3"]),
        ("ABC111/C", &["B111.2", "R103.0"]),
        ("ARC103/A", &[]),
        ("ABC151/B", &[]),
        ("ABC151/C", &["B151.1"]),
        ("AGC028/F", &["G028.5"]),
        ("AGC028/F2", &["G028.6"]),
    ] {
        assert_eq!(problems_of(folder), problems, "{folder}");
    }
}

#[test]
fn a_problems_own_folder_comes_before_its_twins() {
    let files = [
        ("ABC111/C/x.in", "1"),
        ("ABC111/C/x.out", "2"),
        ("ARC103/C/y.in", "3"),
        ("ARC103/C/y.out", "4"),
    ];
    assert_eq!(
        read_files(&files).unwrap().tests,
        ["B111.2 x.in 1>2", "R103.0 y.in 3>4"]
    );
}

#[test]
fn a_round_with_a_row_missing_gets_no_tests() {
    let Found { tests, warnings } =
        read_files(&[("ABC152/B/in/x", "1"), ("ABC152/B/out/x", "2")]).unwrap();
    assert!(tests.is_empty());
    assert!(
        warnings[0].starts_with("left out the judge tests of 5 problems"),
        "{warnings:?}"
    );
}

#[test]
fn files_are_paired_by_name_and_the_rest_are_counted() {
    let files = [
        ("ABC070/A/in/a.in", "1"),
        ("ABC070/A/out/a.out", "2"),
        ("ABC070/A/b.txt", "3"),
        ("ABC070/A/out/b.txt", "4"),
        ("ABC070/A/a.in", "stray"),
        ("ABC070/A/in/._a.in", "hidden"),
        ("ABC070/A/in/alone", "5"),
        ("ABC070/A/out/lonely", "6"),
        ("ABC070/A/in/big", "123456789"),
        ("ABC070/A/out/big", "7"),
        ("ABC070/A/in/empty", "8"),
        ("ABC070/A/out/empty", ""),
    ];
    let Found { tests, warnings } = read_files(&files).unwrap();
    assert_eq!(tests, ["B070.0 a.in 1>2", "B070.0 b.txt 3>4"]);
    assert_eq!(
        warnings,
        [
            "left out 1 judge test with a file over 8 bytes; --max-test-bytes raises the limit",
            "left out 2 judge tests whose input or output file is missing",
            "left out 1 judge test whose input or output file is empty",
        ]
    );
}

#[test]
fn two_copies_of_a_round_are_not_mixed() {
    let files = [("new/ABC070/A/in/x", "1"), ("old/ABC070/A/out/x", "2")];
    assert!(read_files(&files).unwrap().tests.is_empty());
}

#[test]
fn the_tree_may_be_one_rounds_folder() {
    let top = tempfile::tempdir().unwrap();
    let task = top.path().join("ABC070/A");
    std::fs::create_dir_all(&task).unwrap();
    std::fs::write(task.join("x.in"), "1").unwrap();
    std::fs::write(task.join("x.out"), "2").unwrap();
    assert_eq!(
        read_tree(&top.path().join("ABC070")).unwrap().tests,
        ["B070.0 x.in 1>2"]
    );
}

#[test]
fn a_tree_without_test_folders_is_an_error() {
    let error =
        read_files(&[("data/p00001/input.txt", "1"), ("ABC070_old/A/in/x", "1")]).unwrap_err();
    assert!(
        error.to_string().contains("holds no test folders"),
        "{error}"
    );
    assert!(read_files(&[("ABC999/A/in/x", "1")]).is_ok());
}

#[derive(PartialEq)]
struct LoadedTest {
    name: String,
    input: Vec<u8>,
    output: Vec<u8>,
}

/// The tests that the reference archive's `files` hold in one task's folder, but for empty ones.
fn tests_in_folder(files: &BTreeMap<String, Vec<u8>>, folder: &str) -> Vec<LoadedTest> {
    let inputs = format!("atcoder_test_cases/{folder}/in/");
    let outputs = format!("atcoder_test_cases/{folder}/out/");

    let mut tests = Vec::new();
    for (path, input) in files.range(inputs.clone()..) {
        let Some(name) = path.strip_prefix(&inputs) else {
            break;
        };
        let output = &files[&format!("{outputs}{name}")];
        if !input.is_empty() && !output.is_empty() {
            tests.push(LoadedTest {
                name: name.to_owned(),
                input: input.clone(),
                output: output.clone(),
            });
        }
    }
    tests
}

#[test]
#[ignore = "needs the reference data"]
fn every_problem_gets_the_folder_that_the_reference_lists() {
    const ARCHIVE: &str = "atcoder_test_cases.tar.gz";

    let mut lists = files_in_reference("codenet_subset.tar.gz", "problem_list.csv");
    let (name, list) = lists.pop_first().unwrap();
    let catalog = catalog::parse(Path::new(&name), &list).unwrap();

    let path = reference_file(ARCHIVE);
    let wanted = catalog.keys().map(String::as_str).collect();
    let mut spool = Spool::new().unwrap();
    let mut found = read(&path, &catalog, &wanted, MAX_REFERENCE_BYTES, &mut spool).unwrap();
    println!("{} problems, {:?}", found.by_problem.len(), found.warnings);

    let files = files_in_reference(ARCHIVE, "");
    let mut listed = csv::Reader::from_path(reference_file("test_dirs.csv")).unwrap();
    for row in listed.records() {
        let row = row.unwrap();
        let problem = &row[0];
        let folder = &row[2];

        let mut tests = Vec::new();
        for test in found.by_problem.remove(problem).unwrap_or_default() {
            tests.push(LoadedTest {
                name: test.name,
                input: spool.read(test.input).unwrap(),
                output: spool.read(test.output).unwrap(),
            });
        }
        assert!(tests == tests_in_folder(&files, folder), "{row:?}");
    }
    assert!(found.by_problem.is_empty(), "{:?}", found.by_problem.keys());
}
