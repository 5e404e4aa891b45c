use std::path::PathBuf;

use super::*;
use crate::catalog::{self, Listing};

/// Each title is one letter. An id such as `B042.0` gives the round and the row.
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
                contest,
                title: title.into(),
                time_limit_ms: None,
            };
            catalog.insert(format!("{}{number}.{row}", &series[..1]), listing);
        }
    }
    catalog
}

/// Reads a tar archive of the files, in both orders. Gives each test as `problem name input>output`, and the warnings.
fn read_files(files: &[(&str, &str)]) -> Result<(Vec<String>, Vec<String>), Error> {
    let read_in_order = |files: Vec<&(&str, &str)>| {
        let mut archive = tar::Builder::new(tempfile::NamedTempFile::new().unwrap());
        for (name, text) in files {
            let mut header = tar::Header::new_gnu();
            header.set_size(text.len() as u64);
            archive
                .append_data(&mut header, name, text.as_bytes())
                .unwrap();
        }
        read_tree(archive.into_inner().unwrap().path())
    };
    let found = read_in_order(files.iter().collect())?;
    assert_eq!(found, read_in_order(files.iter().rev().collect())?);
    Ok(found)
}

fn read_tree(path: &Path) -> Result<(Vec<String>, Vec<String>), Error> {
    let (catalog, mut spool) = (catalog(), Spool::new()?);
    let found = read(
        path,
        &catalog,
        &catalog.keys().map(String::as_str).collect(),
        8,
        &mut spool,
    )?;
    let text = |span| String::from_utf8(spool.read(span).unwrap()).unwrap();
    let tests = found
        .by_problem
        .iter()
        .flat_map(|(id, tests)| tests.iter().map(move |test| (id, test)));
    let tests = tests.map(|(id, test)| {
        format!(
            "{id} {} {}>{}",
            test.name,
            text(test.input),
            text(test.output)
        )
    });
    Ok((tests.collect(), found.warnings))
}

fn problems_of(folder: &str) -> Vec<String> {
    let (tests, _) = read_files(&[
        (&format!("{folder}/in/x"), "1"),
        (&format!("{folder}/out/x"), "2"),
    ])
    .unwrap();
    tests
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
        read_files(&files).unwrap().0,
        ["B111.2 x.in 1>2", "R103.0 y.in 3>4"]
    );
}

#[test]
fn a_round_with_a_row_missing_gets_no_tests() {
    let (tests, warnings) = read_files(&[("ABC152/B/in/x", "1"), ("ABC152/B/out/x", "2")]).unwrap();
    assert!(tests.is_empty());
    assert!(
        warnings[0].starts_with("left out the judge tests of 5 problems"),
        "{warnings:?}"
    );
}

#[test]
fn files_are_paired_by_name_and_the_rest_are_counted() {
    let files = [
        ("in/a.in", "1"),
        ("out/a.out", "2"),
        ("b.txt", "3"),
        ("out/b.txt", "4"),
        ("a.in", "stray"),
        ("in/._a.in", "hidden"),
        ("in/alone", "5"),
        ("out/lonely", "6"),
        ("in/big", "123456789"),
        ("out/big", "7"),
        ("in/empty", "8"),
        ("out/empty", ""),
    ]
    .map(|(name, text)| (format!("ABC070/A/{name}"), text));
    let (tests, warnings) =
        read_files(&files.each_ref().map(|(name, text)| (name.as_str(), *text))).unwrap();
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
    assert!(
        read_files(&[("new/ABC070/A/in/x", "1"), ("old/ABC070/A/out/x", "2")])
            .unwrap()
            .0
            .is_empty()
    );
}

#[test]
fn the_tree_may_be_one_rounds_folder() {
    let top = tempfile::tempdir().unwrap();
    let task = top.path().join("ABC070/A");
    std::fs::create_dir_all(&task).unwrap();
    std::fs::write(task.join("x.in"), "1").unwrap();
    std::fs::write(task.join("x.out"), "2").unwrap();
    assert_eq!(
        read_tree(&top.path().join("ABC070")).unwrap().0,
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

#[test]
#[ignore = "needs the reference data"]
fn every_problem_gets_the_folder_that_the_reference_lists() {
    let data = PathBuf::from(
        std::env::var_os("BUGSMITH_REFERENCE_DATA").expect("BUGSMITH_REFERENCE_DATA is not set"),
    );
    let files = |archive: &str, ending: &str| {
        let selection = Selection {
            limit: &|name| name.ends_with(ending).then_some(1 << 24),
            enter: &|_| true,
        };
        let mut files = BTreeMap::new();
        tree::walk(&data.join(archive), &selection, |entry| {
            files.insert(entry.name, entry.content.unwrap());
            Ok(())
        })
        .unwrap();
        files
    };
    let (name, list) = files("fixeval/codenet_subset.tar.gz", "problem_list.csv")
        .pop_first()
        .unwrap();
    let catalog = catalog::parse(Path::new(&name), &list).unwrap();
    let archive = "fixeval/atcoder_test_cases.tar.gz";
    let (texts, mut spool) = (files(archive, ""), Spool::new().unwrap());
    let wanted = catalog.keys().map(String::as_str).collect();
    let mut found = read(&data.join(archive), &catalog, &wanted, 1 << 24, &mut spool).unwrap();
    println!("{} problems, {:?}", found.by_problem.len(), found.warnings);

    for row in csv::Reader::from_path(data.join("fixeval/test_dirs.csv"))
        .unwrap()
        .records()
    {
        let row = row.unwrap();
        let file = |side: &str, name: &str| format!("atcoder_test_cases/{}/{side}/{name}", &row[2]);
        let names = texts
            .range(file("in", "")..)
            .map_while(|(path, _)| path.strip_prefix(&file("in", "")));
        let expected = names.map(|name| {
            (
                name.to_owned(),
                texts[&file("in", name)].clone(),
                texts[&file("out", name)].clone(),
            )
        });
        let expected: Vec<_> = expected
            .filter(|(_, input, output)| !input.is_empty() && !output.is_empty())
            .collect();
        let tests = found
            .by_problem
            .remove(&row[0])
            .unwrap_or_default()
            .into_iter();
        let tests = tests.map(|test| {
            (
                test.name,
                spool.read(test.input).unwrap(),
                spool.read(test.output).unwrap(),
            )
        });
        assert!(tests.eq(expected), "{row:?}");
    }
    assert!(found.by_problem.is_empty(), "{:?}", found.by_problem.keys());
}
