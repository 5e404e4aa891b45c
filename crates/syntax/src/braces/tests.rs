use bugsmith_records::Language::{self, Cpp, Java, JavaScript};
use proptest::prelude::*;

use super::{CheckMarks, ItemKind, JAVA, JAVASCRIPT};
use crate::{Family, Syntax};

const LANGUAGES: [Language; 3] = [Java, JavaScript, Cpp];

fn words(language: Language, code: &str) -> Vec<&str> {
    language
        .code_tokens(code)
        .into_iter()
        .map(|it| it.text)
        .collect()
}

/// The bodies that a family makes of a function with this `body`.
fn mutants(language: Language, family: Family, body: &str) -> Vec<String> {
    let (start, end) = match language {
        Java => ("class A { int f(int a, int b, String s) { ", " } }"),
        JavaScript => ("const f = (s, a, b) => { ", " }"),
        _ => ("int f(int a, int b, string s) { ", " }"),
    };
    let program = format!("{start}{body}{end}");
    let mut bodies = Vec::new();
    for edit in language.parse(&program).edits(family) {
        let mut mutant = program.clone();
        mutant.replace_range(edit.range, &edit.replacement);
        let body = mutant
            .strip_prefix(start.trim_end())
            .unwrap()
            .strip_suffix(end)
            .unwrap();
        bodies.push(body.trim().to_owned());
    }
    bodies
}

#[test]
fn each_family_makes_the_same_bugs_in_every_language() {
    let cases: [(Family, &str, &[&str]); 15] = [
        (Family::Flip, "a += b * 2;", &["a -= b * 2;", "a += b / 2;"]),
        (Family::Flip, "return a+-b;", &["return a- -b;"]),
        (Family::Flip, "a = a==-b;", &["a = a!=-b;"]),
        (
            Family::Operator,
            "a++; b %= 2;",
            &["a--; b %= 2;", "a++; b /= 2;"],
        ),
        (
            Family::Operator,
            "return !g() && h();",
            &["return !g() || h();", "return g() && h();"],
        ),
        (Family::Boundary, "return a >= b;", &["return a > b;"]),
        (
            Family::Constant,
            "a = 0x1F + 0.5;",
            &["a = 0x20 + 0.5;", "a = 0x1E + 0.5;", "a = 0x1F + 1.5;"],
        ),
        (Family::Variable, "a = g(a);", &["a = g(b);"]),
        (
            Family::Keyword,
            "while (g()) { h(); break; }",
            &["while (g()) { h(); }"],
        ),
        (
            Family::Keyword,
            "while (g()) if (h()) continue;",
            &["while (g()) if (h()) {}"],
        ),
        (
            Family::Condition,
            "if (g() || h()) { k(); }",
            &["k();", "if (g()) { k(); }", "if (h()) { k(); }"],
        ),
        (Family::Branch, "k(); if (g()) h();", &["k();"]),
        (
            Family::Branch,
            "if (g()) h(); else if (k()) l(); else m();",
            &[
                "if (g()) h(); else m();",
                "if (g()) h(); else if (k()) l();",
            ],
        ),
        (Family::WhileToIf, "while (g()) h();", &["if (g()) h();"]),
        (Family::WhileToIf, "do { h(); } while (g());", &[]),
    ];
    for language in LANGUAGES {
        for (family, body, expected) in cases {
            assert_eq!(
                mutants(language, family, body),
                expected,
                "{language} {family}"
            );
        }
    }
}

#[test]
fn what_only_one_language_writes_is_changed_too() {
    assert_eq!(mutants(JavaScript, Family::Flip, "a === b"), ["a !== b"]);
    assert_eq!(
        mutants(Cpp, Family::Operator, "return a and b;"),
        ["return a or b;"]
    );
    assert_eq!(
        mutants(Cpp, Family::Flip, "return a**p;"),
        ["return a/ *p;"]
    );
    assert_eq!(
        mutants(Java, Family::Constant, "g(1L, 010, 2f);"),
        [
            "g(2L, 010, 2f);",
            "g(0L, 010, 2f);",
            "g(1L, 010, 3f);",
            "g(1L, 010, 1f);"
        ]
    );
}

#[test]
fn a_variable_gives_way_only_to_one_of_its_type_that_has_a_value() {
    for language in [Java, Cpp] {
        let body = "{ int gone = 1; } long wide = 2; int c = a; g(s, wide);";
        assert_eq!(
            mutants(language, Family::Variable, body),
            [body.replace("= a", "= b")]
        );
    }
}

#[test]
fn literals_that_hold_marks_are_one_token() {
    assert_eq!(
        words(JavaScript, "a = /[/'}]/g; b / c / d"),
        ["a", "=", "/[/'}]/g", ";", "b", "/", "c", "/", "d"]
    );
    assert_eq!(
        words(JavaScript, "`a${ {b: `}`}['`'] }` + ``"),
        ["`a${ {b: `}`}['`'] }`", "+", "``"]
    );
    assert_eq!(
        words(Cpp, "R\"x(\")\n)x\" 1'000 '\"'"),
        ["R\"x(\")\n)x\"", "1'000", "'\"'"]
    );
}

#[test]
fn comments_go_and_the_code_around_them_stays_apart() {
    let code = "/* a\nb */\nint/**/x; // c\n\ns = \"// d\";";
    assert_eq!(Java.without_comments(code), "int x;\ns = \"// d\";");
    assert_eq!(
        JavaScript.without_comments("#!/bin/node\na /*\n*/b"),
        "a\nb"
    );
}

#[test]
fn steps_are_counted_in_loops_and_functions_but_not_after_a_do() {
    let counted = |language: Language, code| language.table().unwrap().with_steps(code, "S");
    assert_eq!(
        counted(JavaScript, "do {a()} while (b)\nSymbol.for(c)"),
        "do S else  {a()} while (b)\nSymbol.for(c)"
    );
    assert_eq!(
        counted(Cpp, "#define R(i) for(;i<f(n);)\nint f(){}"),
        "#define R(i) for(;i<f(n);) S else \nint f(){ S }"
    );
    assert_eq!(
        counted(JavaScript, "function f() {'use strict'}"),
        "function f() {'use strict'}"
    );
}

#[test]
fn each_result_in_a_list_is_a_check() {
    let tests = "class M { void m() { List<Boolean> ok = Arrays.asList(f(1), !f(2)); if (ok.contains(false)) { throw e; } } }";
    let marks = CheckMarks {
        start: "at",
        result: "is",
    };
    let marked = JAVA.with_marks(tests, "f", &marks);
    assert_eq!(marked.checks, ["f(1)", "!f(2)", "if (ok.contains(false))"]);
    assert!(
        marked
            .code
            .contains("asList(is(at(1), f(1)), is(at(2), !f(2))); at(3); if")
    );
}

#[test]
fn items_are_found_in_a_prefix_and_without_semicolons() {
    let code = "const a = 1\nconst f = (x) =>\n  x\n    .y()\nf(a)\nfunction g() {\n  if (a) {";
    let items = JAVASCRIPT
        .items(code)
        .into_iter()
        .map(|it| (it.name, it.is_closed));
    assert_eq!(
        Vec::from_iter(items),
        [("a", true), ("f", true), ("", true), ("g", false)]
    );

    let code = "import a.*;\nclass A { @B(\"c\") <T> Map<T, int[]> f(T t) { } int g() {";
    let items = JAVA
        .items_and_members(code)
        .into_iter()
        .map(|it| (it.kind, it.name));
    let expected = [
        (ItemKind::Import, ""),
        (ItemKind::Class, "A"),
        (ItemKind::Definition, "f"),
        (ItemKind::Definition, "g"),
    ];
    assert_eq!(Vec::from_iter(items), expected);
}

fn scraps() -> impl Strategy<Value = String> {
    let scrap =
        "[(){}\\[\\];,=/*\\\\\"'`$#.<>é \n]|R\"|\"\"\"\n|for|while|do|class a|if|else|0x|1|f";
    prop::collection::vec(prop::string::string_regex(scrap).unwrap(), 0..40)
        .prop_map(|all| all.concat())
}

proptest! {
    #[test]
    fn any_text_is_split_whole_and_can_be_changed(text in scraps()) {
        for language in LANGUAGES {
            let table = language.table().unwrap();
            let visible = |text: &str| text.replace([' ', '\n'], "");
            let joined: String = table.tokens(&text).map(|token| token.text).collect();
            prop_assert_eq!(visible(&joined), visible(&text));
            prop_assert_eq!(table.statements(&text).concat(), table.code_tokens(&text));

            table.items_and_members(&text);
            prop_assert_eq!(table.with_steps(&text, "S").lines().count(), text.lines().count());
            for family in <Family as strum::VariantArray>::VARIANTS {
                for edit in language.parse(&text).edits(*family) {
                    prop_assert!(text.get(edit.range).is_some());
                }
            }
        }
    }
}
