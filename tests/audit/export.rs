//! `bugsmith export`.

use crate::support::{Exit, Scratch};

const PRINT_CSV_CELLS: &str = "\
    import csv; \
    rows = list(csv.DictReader(open('table/set.csv', encoding='utf-8-sig', newline=''))); \
    print([row['change_to'] for row in rows], rows[0]['line'], repr(rows[-1]['suffix']))";

/// Asserts that `out.parquet` holds a folder's instances, and describes two columns of evidence.
const CHECK_PARQUET: &str = "\
    import json, sys, pandas; \
    table = pandas.read_parquet('out.parquet'); \
    rows = [json.loads(line) for line in open(sys.argv[1] + '/instances.jsonl')]; \
    assert table[list(rows[0])].to_dict('records') == rows; \
    print(table.line.dtype, table.distance.isna().all())";

fn export_csv(scratch: &Scratch) {
    scratch
        .run("export set --format csv --out table/set.csv")
        .expect(Exit::Done, "7 rows");
}

#[test]
fn a_csv_cell_is_never_a_formula() {
    let scratch = Scratch::with_mutants();

    export_csv(&scratch);

    let cells = r#"["'-", "'-", "'-", "'-", '<=', '<=', "'+="] 3 '\n    return n'"#;
    scratch
        .run_program("python3", &["-c", PRINT_CSV_CELLS])
        .expect(Exit::Done, cells);
    scratch
        .run("verify table/set.csv")
        .expect(Exit::BadInput, "looks like CSV");
}

#[test]
fn only_an_unchanged_export_is_replaced() {
    let scratch = Scratch::with_mutants();
    export_csv(&scratch);

    // This replaces the first export.
    export_csv(&scratch);

    scratch
        .run("export set --format csv --out set/instances.jsonl")
        .expect(Exit::BadInput, "is no earlier export");

    scratch.run_program_ok("mkfifo", &["pipe.csv"]);
    scratch
        .run("export set --out pipe.csv")
        .expect(Exit::BadInput, "is not a regular file");

    let exported = scratch.read("table/set.csv");
    let annotated = exported.replacen("T/sum", "T/sum (look again)", 1);
    scratch.write("table/set.csv", &annotated);
    scratch
        .run("export set --out table/set.csv")
        .expect(Exit::BadInput, "was changed since");
    assert_eq!(scratch.read("table/set.csv"), annotated);
}

#[test]
#[ignore = "needs pandas and pyarrow"]
fn pandas_loads_the_parquet_file() {
    let scratch = Scratch::with_mutants();
    scratch.run_ok("build fixeval --sample --out pairs");

    for (dataset, expected) in [("set", "int64 True"), ("pairs", "int64 False")] {
        scratch.run_ok(&format!(
            "export {dataset} --format parquet --out out.parquet"
        ));
        scratch
            .run_program("python3", &["-c", CHECK_PARQUET, dataset])
            .expect(Exit::Done, expected);
    }
}
