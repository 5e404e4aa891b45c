//! `bugsmith export`.

use super::built;
use crate::support::Run;

#[test]
fn a_csv_cell_is_never_a_formula_and_only_an_unchanged_export_is_replaced() {
    let place = built();
    for _ in 0..2 {
        place
            .run("export set --format csv --out table/set.csv")
            .expect(0, "7 rows");
    }
    let script = "import csv; rows = list(csv.DictReader(open('table/set.csv', encoding='utf-8-sig', newline=''))); \
                  print([row['change_to'] for row in rows], rows[0]['line'], repr(rows[-1]['suffix']))";
    Run::of(place.program("python3").args(["-c", script])).expect(
        0,
        r#"["'-", "'-", "'-", "'-", '<=', '<=', "'+="] 3 '\n    return n'"#,
    );
    place
        .run("export set --format csv --out set/instances.jsonl")
        .expect(2, "is no earlier export");
    Run::of(place.program("mkfifo").arg("pipe.csv")).expect(0, "");
    place
        .run("export set --out pipe.csv")
        .expect(2, "is not a regular file");
    place
        .run("verify table/set.csv")
        .expect(2, "looks like CSV");
    let annotated = place
        .read("table/set.csv")
        .replacen("T/sum", "T/sum (look again)", 1);
    place.write("table/set.csv", &annotated);
    place
        .run("export set --out table/set.csv")
        .expect(2, "was changed since");
    assert_eq!(place.read("table/set.csv"), annotated);
}

#[test]
#[ignore = "needs pandas and pyarrow"]
fn pandas_loads_the_parquet_file() {
    let place = built();
    place.ok("build fixeval --sample --out pairs");
    let script = "import json, sys, pandas; table = pandas.read_parquet('out.parquet'); \
                  rows = [json.loads(line) for line in open(sys.argv[1] + '/instances.jsonl')]; \
                  assert table[list(rows[0])].to_dict('records') == rows; print(table.line.dtype, table.distance.isna().all())";
    for (dataset, expected) in [("set", "int64 True"), ("pairs", "int64 False")] {
        place.ok(&format!(
            "export {dataset} --format parquet --out out.parquet"
        ));
        Run::of(place.program("python3").args(["-c", script, dataset])).expect(0, expected);
    }
}
