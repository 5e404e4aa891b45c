//! Contest data past a limit, within 2 GiB of address space.

use super::{BUILD, drop_reasons, with_one_pair};
use crate::support::{Exit, gzip_bomb};

#[test]
fn a_page_that_would_explode_costs_only_its_problem() {
    let scratch = with_one_pair();
    let unclosed: String = (0..4000).map(|id| format!("<b id={id}>")).collect();
    let page = format!("<p>{unclosed}{}", "<p>x".repeat(4000));
    scratch.write("net/problem_descriptions/p00001.html", page);

    scratch.run_capped(BUILD).expect(
        Exit::Done,
        "p00001 is dropped as no_statement, since its page is too large to read",
    );

    assert_eq!(drop_reasons(&scratch)["s1"], "no_statement");
}

#[test]
fn an_endless_problem_list_is_refused() {
    let scratch = with_one_pair();
    scratch.write("bomb", gzip_bomb(b"", ","));

    scratch
        .run_capped(&format!("{BUILD} --problem-list bomb"))
        .expect(Exit::BadInput, "longer than the limit of 16 MiB");
}

#[test]
fn a_row_of_millions_of_cells_is_refused() {
    let scratch = with_one_pair();
    scratch.write("net/metadata/p00001.csv", ",".repeat(60 << 20));

    scratch
        .run_capped(BUILD)
        .expect(Exit::BadInput, "line 1: the line is longer than the limit");
}

#[test]
fn an_archive_with_an_endless_name_is_refused() {
    let scratch = with_one_pair();
    let mut header = tar::Header::new_gnu();
    header.set_entry_type(tar::EntryType::GNULongName);
    header.set_size(8 << 30);
    header.set_cksum();
    scratch.write("bomb", gzip_bomb(header.as_bytes(), "a"));

    for inputs in ["--codenet bomb", "--codenet net --tests bomb"] {
        scratch
            .run_capped(&format!("build fixeval {inputs} --out set"))
            .expect(Exit::BadInput, "header is longer than the limit of 1 MiB");
    }
}
