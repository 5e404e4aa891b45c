//! Tests of turning FixEval's tokens back into Python.

use std::collections::BTreeMap;
use std::fs::File;

use flate2::read::GzDecoder;
use proptest::prelude::*;
use serde::Deserialize;

use super::detokenise;
use crate::testing::{assert_python_succeeds, files_in_reference, reference_file};

fn program<'a>(tokens: impl IntoIterator<Item = &'a str>) -> String {
    let tokens: Vec<String> = tokens.into_iter().map(str::to_owned).collect();
    detokenise(&tokens)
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

/// Reads rows of an id, an original program and a restored one, and compares their syntax trees.
/// It allows for what FixEval deletes: one-line docstrings, and a backslash followed by `r`.
const COMPARE_TREES: &str = r#"
import ast, json, sys, warnings

warnings.simplefilter('ignore')

class WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> 'ast.Expr | None':
        if isinstance(node.value, ast.Constant) and isinstance(node.value.value, str):
            return None
        return node

def dump(source: str, *, docstrings: bool = True) -> 'str | None':
    try:
        tree = ast.parse(source)
    except SyntaxError:
        return None
    return ast.dump(tree if docstrings else WithoutDocstrings().visit(tree))

rows = json.load(sys.stdin.buffer)
unequal = [(name, old, new) for name, old, new in rows if dump(old) != dump(new)]
invalid = [name for name, old, _ in rows if dump(old) is None]
print(len(rows), 'programs,', len(unequal), 'with another tree,', len(invalid), 'invalid')

wrong = [
    name
    for name, old, new in unequal
    if dump(old.replace('\\r', ''), docstrings=False) != dump(new, docstrings=False)
]
assert rows and not wrong, wrong
"#;

#[derive(Deserialize)]
struct FixEvalPair {
    src_id: String,
    src: Vec<String>,
    tgt_id: String,
    tgt: Vec<String>,
}

/// CodeNet's texts of the reference programs, by FixEval's ids.
fn original_programs() -> BTreeMap<String, String> {
    let mut programs = BTreeMap::new();
    for (path, bytes) in files_in_reference("codenet_subset.tar.gz", ".py") {
        let parts: Vec<&str> = path.trim_end_matches(".py").split('/').collect();
        let [.., problem, _language, submission] = parts[..] else {
            panic!("{path} is not the path of a program");
        };
        let text = String::from_utf8(bytes).unwrap();
        programs.insert(format!("{problem}_{submission}"), text);
    }
    programs
}

/// The same programs, restored from FixEval's tokens.
fn restored_programs() -> BTreeMap<String, String> {
    let file = File::open(reference_file("fixeval_python_test.jsonl.gz")).unwrap();
    let json = std::io::read_to_string(GzDecoder::new(file)).unwrap();
    let pairs: Vec<FixEvalPair> = serde_json::from_str(&json).unwrap();

    let mut programs = BTreeMap::new();
    for pair in pairs {
        programs.insert(pair.src_id, detokenise(&pair.src));
        programs.insert(pair.tgt_id, detokenise(&pair.tgt));
    }
    programs
}

#[test]
#[ignore = "needs the reference data"]
fn fixevals_programs_have_the_syntax_trees_of_their_originals() {
    let originals = original_programs();
    let restored = restored_programs();

    let rows: Vec<_> = restored
        .iter()
        .map(|(id, program)| (id, &originals[id], program))
        .collect();
    assert_python_succeeds(COMPARE_TREES, &rows);
}

const ANY_TOKEN: &str = r#"NEW_LINE|INDENT|DEDENT|[-:=()\[\]'".*]|.{0,4}"#;
const PLAIN_TOKEN: &str = r"[-+:=,;()\[\]{}.*@]|[a-z]{1,2}|[0-9]";

proptest! {
    #[test]
    fn any_tokens_give_whole_lines(tokens in prop::collection::vec(ANY_TOKEN, 0..60)) {
        let text = detokenise(&tokens);
        prop_assert!(text.is_empty() || text.ends_with('\n'));
    }

    #[test]
    fn only_spacing_changes(tokens in prop::collection::vec(PLAIN_TOKEN, 0..40)) {
        prop_assert_eq!(detokenise(&tokens).replace([' ', '\n'], ""), tokens.concat());
    }
}
