use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::tree::{self, Selection};

fn program<'a>(tokens: impl IntoIterator<Item = &'a str>) -> String {
    detokenise(&tokens.into_iter().map(str::to_owned).collect::<Vec<_>>())
}

#[test]
fn spacing_is_natural() {
    for (tokens, line) in [
        ("n = int ( input ( ) )", "n = int(input())"),
        (
            "print ( * a [ : : - 1 ] , sep = '' , k = - 1 )",
            "print(*a[::-1], sep='', k=-1)",
        ),
        (
            "if not ( a - 1 ) * - b in [ 1 , 2 ] : x . y ( ) ; z",
            "if not (a - 1) * -b in [1, 2]: x.y(); z",
        ),
        ("d = { 1 : lambda x : x ** 2 }", "d = {1: lambda x: x ** 2}"),
        ("while ( n : = f ( ) ) : pass", "while (n := f()): pass"),
        ("@ cache", "@cache"),
        ("from . import a", "from . import a"),
    ] {
        assert_eq!(program(tokens.split(' ')), format!("{line}\n"));
    }
}

#[test]
fn tokens_never_fuse() {
    for line in [
        "1 .real",
        "a. 5",
        "f(* *a)",
        "a < > b",
        "f(a= = 1)",
        "a - > b",
        "x = . . .",
        "r 'a'",
        "'' ''",
        "0 7",
    ] {
        let spaced = line
            .replace('(', " ( ")
            .replace(')', " )")
            .replace('.', " . ")
            .replace('*', " * ")
            .replace('=', " =");
        assert_eq!(program(spaced.split(' ')), format!("{line}\n"));
    }
}

#[test]
fn strings_lose_their_padding_and_regain_their_white_space() {
    for (token, string) in [
        ("' '", "''"),
        ("' ▁ '", "' '"),
        ("f \" { a } ▁ . ▁ \\n \"", "f\"{a} . \\n\""),
        (
            "''' a STRNEWLINE TABSYMBOL NEW _ LINE '''",
            "'''a\n\tNEW_LINE'''",
        ),
    ] {
        assert_eq!(program([token]), format!("{string}\n"));
    }
}

#[test]
fn blocks_are_indented_by_their_depth() {
    let tokens =
        "if a : NEW_LINE INDENT if b : NEW_LINE INDENT c = INDENT NEW_LINE DEDENT DEDENT DEDENT d";
    assert_eq!(
        program(tokens.split(' ')),
        "if a:\n    if b:\n        c = INDENT\nd\n"
    );
}

#[test]
#[ignore = "needs the reference data"]
fn fixevals_programs_have_the_syntax_trees_of_their_originals() {
    // FixEval deletes one-line docstrings and the two characters backslash and r.
    const CHECK: &str = r#"
import ast, json, sys, warnings
warnings.simplefilter('ignore')
class WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node):
        return None if isinstance(node.value, ast.Constant) and isinstance(node.value.value, str) else node
def dump(source, change=lambda tree: tree):
    try:
        return ast.dump(change(ast.parse(source)))
    except SyntaxError:
        return None
rows = json.load(sys.stdin.buffer)
unequal = [row for row in rows if dump(row[1]) != dump(row[2])]
print(len(rows), 'programs,', len(unequal), 'with another tree,', sum(dump(row[1]) is None for row in rows), 'invalid')
strip = WithoutDocstrings().visit
wrong = [name for name, old, new in unequal if dump(old.replace('\\r', ''), strip) != dump(new, strip)]
assert rows and not wrong, wrong
"#;
    let data = PathBuf::from(
        std::env::var_os("BUGSMITH_REFERENCE_DATA").expect("BUGSMITH_REFERENCE_DATA is not set"),
    );
    let selection = Selection {
        limit: &|name| name.ends_with(".py").then_some(1 << 20),
        enter: &|_| true,
    };
    let mut originals = BTreeMap::new();
    tree::walk(
        &data.join("fixeval/codenet_subset.tar.gz"),
        &selection,
        |entry| {
            let parts: Vec<_> = entry.name.trim_end_matches(".py").rsplit('/').collect();
            originals.insert(
                format!("{}_{}", parts[2], parts[0]),
                String::from_utf8(entry.content.unwrap()).unwrap(),
            );
            Ok(())
        },
    )
    .unwrap();
    let file = std::fs::File::open(data.join("fixeval/fixeval_python_test.jsonl.gz")).unwrap();
    let json = std::io::read_to_string(flate2::read::GzDecoder::new(file)).unwrap();
    let pairs: Vec<serde_json::Value> = serde_json::from_str(&json).unwrap();
    let mut rows = BTreeMap::new();
    for (pair, side) in pairs.iter().flat_map(|pair| [(pair, "src"), (pair, "tgt")]) {
        let id = pair[format!("{side}_id")].as_str().unwrap();
        let tokens = pair[side]
            .as_array()
            .unwrap()
            .iter()
            .map(|token| token.as_str().unwrap());
        rows.insert(id, (id, &originals[id], program(tokens)));
    }
    let mut python = Command::new("python3")
        .args(["-c", CHECK])
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    python
        .stdin
        .take()
        .unwrap()
        .write_all(&serde_json::to_vec(&Vec::from_iter(rows.values())).unwrap())
        .unwrap();
    assert!(python.wait().unwrap().success());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_tokens_give_whole_lines(tokens in prop::collection::vec(r#"NEW_LINE|INDENT|DEDENT|[-:=()\[\]'".*]|.{0,4}"#, 0..60)) {
        let text = detokenise(&tokens);
        prop_assert!(text.is_empty() || text.ends_with('\n'));
    }

    #[test]
    fn only_spacing_changes(tokens in prop::collection::vec(r"[-+:=,;()\[\]{}.*@]|[a-z]{1,2}|[0-9]", 0..40)) {
        prop_assert_eq!(detokenise(&tokens).replace([' ', '\n'], ""), tokens.concat());
    }
}
