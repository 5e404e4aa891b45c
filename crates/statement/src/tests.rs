//! Tests of reading whole pages.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use bugsmith_records::IoTest;
use proptest::prelude::*;

use crate::Statement;

/// Reads rows of a text and its docstring, and checks that the one is the value of the other.
const CHECK_DOCSTRINGS: &str = r"
import ast, json, sys, warnings

warnings.simplefilter('error')
for text, source in json.load(sys.stdin.buffer):
    compile(source.encode(), 'prompt', 'exec')
    assert ast.get_docstring(ast.parse(source.encode()), clean=False) == '\n' + text + '\n', source
";

/// The text of a page, without its first label.
fn body(html: &str) -> String {
    Statement::parse(html)
        .text
        .strip_prefix("Problem Statement:\n")
        .unwrap()
        .to_owned()
}

/// Makes a page of headings, each over a `pre`, and gives the samples on it as `input>output`.
fn samples(sections: &[(&str, &str)]) -> Vec<String> {
    let html: String = sections
        .iter()
        .map(|(heading, pre)| format!("<h3>{heading}</h3><pre>{pre}</pre>"))
        .collect();
    Statement::parse(&html)
        .samples
        .iter()
        .map(|sample| format!("{}>{}", sample.input.trim(), sample.output.trim()))
        .collect()
}

fn assert_python_reads_back(statements: &[Statement]) {
    let rows: Vec<_> = statements
        .iter()
        .map(|statement| {
            (
                &statement.text,
                statement.docstring(bugsmith_records::Language::Python),
            )
        })
        .collect();
    let mut python = Command::new("python3")
        .args(["-c", CHECK_DOCSTRINGS])
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    serde_json::to_writer(python.stdin.take().unwrap(), &rows).unwrap();
    assert!(python.wait().unwrap().success());
}

#[test]
fn an_atcoder_page_gives_three_parts_its_samples_and_its_score() {
    let statement = Statement::parse(
        r#"<span class="lang-ja"><h3>問題文</h3><p>二倍</p></span><span class="lang-en">
        <p>Score : <var>100</var> points</p>
        <h3>Problem Statement</h3><p>Find <var>2 \times N</var>,
           the "double".</p>
        <h3>Constraints</h3><ul><li>N &lt; 9</li></ul>
        <h3>Input</h3><p>As follows:</p><pre><var>N</var>
</pre><h3>Output</h3><p>Print it.</p>
        <h3>Sample Input 1</h3> <pre>
4</pre><h3>Sample Output 1</h3><pre>8

</pre><p>Because:</p><pre>4 + 4</pre></span>"#,
    );
    let text = "Problem Statement:\nFind 2 \\times N, the \"double\".\n\n\
                Input:\nAs follows:\nN\n\n\
                Output:\nPrint it.";
    assert_eq!(statement.text, text);
    assert_eq!(
        statement.docstring(bugsmith_records::Language::Python),
        format!("r\"\"\"\n{text}\n\"\"\"\n")
    );
    assert_eq!(
        statement.samples,
        [IoTest {
            name: "sample 1".into(),
            input: "4\n".into(),
            output: "8\n".into()
        }]
    );
    assert_eq!(statement.score, Some(100));
}

#[test]
fn markup_becomes_plain_text() {
    for (html, text) in [
        (
            "10<sup>9</sup>+7, a<sub>i+1 </sub>b<sub><i>j</i></sub>, 2<sup>2<sup>n</sup></sup>",
            "10^9+7, a_{i+1} b_j, 2^{2^n}",
        ),
        (
            "So:<ul><li><p>a</p><ol><li>b<li>c<br>d</ol><li>e</ul>End",
            "So:\n- a\n  1. b\n  2. c\n    d\n- e\n\nEnd",
        ),
        (
            "<table><tr><th>a<th>b<tr><td><p>1</p><td>2</table>",
            "a | b\n1 | 2",
        ),
        ("<pre>a  b\n c</pre>", "a  b\n c"),
        (
            "a<script>b</script><style>c</style><!-- d --> <ruby>山<rp>(</rp><rt>やま</rt></ruby>",
            "a 山",
        ),
        (
            "<h1>Score</h1>Count.<h2>制約</h2>x<h3>Small</h3>y<h2>Rules</h2>z",
            "Count.\n\nRules:\nz",
        ),
    ] {
        assert_eq!(body(html), text);
    }
    assert_eq!(Statement::parse("<h1>Title</h1>"), Statement::default());
}

#[test]
fn notes_stay_if_they_define_terms_or_are_referred_to() {
    assert_eq!(
        body("a<h3>Notes</h3>b<h3>Output</h3>c"),
        "a\n\nNotes:\nb\n\nOutput:\nc"
    );
    assert_eq!(body("a<h3>Output</h3>c<h3>Notes</h3>b"), "a\n\nOutput:\nc");
    assert_eq!(
        body("See Notes.<h3>Output</h3>c<h3>Notes</h3>b"),
        "See Notes.\n\nOutput:\nc\n\nNotes:\nb"
    );
}

#[test]
fn a_format_under_the_wrong_heading_is_recovered() {
    let html = "a<h3>Output</h3>Input is given from Standard Input<h3>Constraints</h3>Print b.";
    assert_eq!(
        body(html),
        "a\n\nInput:\nInput is given from Standard Input\n\nOutput:\nPrint b."
    );
}

#[test]
fn samples_are_found_under_english_and_japanese_headings() {
    for (input, output) in [
        ("Sample Input", "Output for the Sample Input"),
        ("入力例１", "出力例 1"),
        ("サンプル入力2", "サンプル出力2"),
        ("Input #1", "Output #1"),
    ] {
        assert_eq!(
            samples(&[("Input", "N"), ("Output", "M"), (input, "a"), (output, "b")]),
            ["a>b"]
        );
    }
}

#[test]
fn an_input_never_gets_another_samples_output() {
    let in1 = ("入力例1", "a");
    let in2 = ("入力例2", "b");
    let out1 = ("出力例1", "A");
    let out2 = ("出力例2", "B");
    assert_eq!(samples(&[in1, in2, out1, out2]), ["a>A", "b>B"]);
    assert_eq!(samples(&[in1, out2, in2, out1]), ["a>A", "b>B"]);
    assert_eq!(samples(&[in1, in2, out2]), ["b>B"]);
    assert!(samples(&[in1, out2]).is_empty());

    let unnumbered = [
        ("入力例", "a"),
        ("入力例", "b"),
        ("出力例", "A"),
        ("出力例", "B"),
    ];
    assert!(samples(&unnumbered).is_empty());
}

#[test]
fn a_sample_that_was_taken_for_markup_is_left_out() {
    assert!(samples(&[("Sample Input", "1 <x> 2"), ("Sample Output", "3")]).is_empty());
    assert_eq!(
        samples(&[("Sample Input", "1 &lt;x&gt; 2"), ("Sample Output", "3")]),
        ["1 <x> 2>3"]
    );
}

#[test]
fn deep_nesting_overflows_no_stack() {
    assert_eq!(body(&format!("{}deep", "<span>".repeat(9_000))), "deep");
    assert_eq!(
        Statement::parse(&"<div>".repeat(1_000_000)),
        Statement::default()
    );
}

#[test]
fn python_reads_any_text_back_from_its_docstring() {
    let pieces = [
        "",
        "\"",
        "\"\"\"",
        "'''",
        "\\",
        "\\N",
        "\0",
        "\r",
        "\n",
        "\u{2028}",
        "é",
        "# coding: none",
    ];

    let mut statements = Vec::new();
    for first in pieces {
        for second in pieces {
            for third in pieces {
                statements.push(Statement {
                    text: format!("{first}{second}{third}"),
                    ..Statement::default()
                });
            }
        }
    }
    assert_python_reads_back(&statements);
}

#[test]
#[ignore = "needs the reference data"]
fn every_codenet_page_gives_a_docstring() {
    let data = std::env::var_os("BUGSMITH_REFERENCE_DATA").unwrap();
    let file = File::open(Path::new(&data).join("fixeval/codenet_subset.tar.gz")).unwrap();
    let mut statements = Vec::new();
    for entry in tar::Archive::new(flate2::read::GzDecoder::new(file))
        .entries()
        .unwrap()
    {
        let mut entry = entry.unwrap();
        if entry.path_bytes().ends_with(b".html") {
            let mut page = Vec::new();
            entry.read_to_end(&mut page).unwrap();
            statements.push(Statement::parse(&String::from_utf8_lossy(&page)));
        }
    }
    assert_eq!(statements.len(), 3_999);
    assert_python_reads_back(&statements);
}

/// A pattern for tags, headings and text in any order.
const TAG_SOUP: &str = concat!(
    r"(</?(pre|sup|sub|h1|h3|ul|ol|li|table|tr|td|p|br|b|script)>",
    r"|<h3>(入力|出力)例[12]?</h3>",
    r"|Input|Score 1|&#0;|\s|.){0,60}",
);

proptest! {
    #[test]
    fn tag_soup_gives_trimmed_text_and_whole_lines(html in TAG_SOUP) {
        let statement = Statement::parse(&html);
        prop_assert_eq!(statement.text.trim_end(), &statement.text);
        for sample in &statement.samples {
            prop_assert!(sample.input.is_empty() || sample.input.ends_with('\n'));
        }
        prop_assert!(statement.docstring(bugsmith_records::Language::Python).ends_with('\n'));
    }
}

fn with_output_section(text: &str) -> Statement {
    Statement::parse(&format!(
        "<h3>Problem</h3><p>Solve it.</p><h3>Output</h3><p>{text}</p>"
    ))
}

#[test]
fn a_tolerance_is_read_in_any_notation() {
    for (text, absolute, relative) in [
        (
            "The absolute or relative error must be at most 10^{-9}.",
            Some(1e-9),
            Some(1e-9),
        ),
        (
            "Print 0.5 of it. Its absolute error may be 10<sup>−3</sup>.",
            Some(1e-3),
            None,
        ),
        (
            "A relative error of 5 \\times 10^{-7} is fine.",
            None,
            Some(5e-7),
        ),
        ("It may have an error of 0.001.", Some(1e-3), Some(1e-3)),
        ("絶対誤差は 1e-4 まで許される。", Some(1e-4), None),
        (
            "Print error if it is below 0. Otherwise print 0.5.",
            None,
            None,
        ),
    ] {
        let comparison = with_output_section(text).comparison();
        let found = (comparison.absolute_error, comparison.relative_error);
        assert_eq!(found, (absolute, relative), "{text}");
    }
}

#[test]
fn case_matters_unless_the_statement_says_otherwise() {
    for (text, any_case) in [
        ("Print Yes (case-insensitive).", true),
        ("You may print each letter in any case.", true),
        ("Print Yes (case-sensitive).", false),
        ("Print whether it is in upper or lower case.", false),
    ] {
        assert_eq!(
            with_output_section(text).comparison().any_case,
            any_case,
            "{text}"
        );
    }
}

#[test]
fn several_answers_are_told_from_a_rule_that_picks_one() {
    for (text, has_several) in [
        (
            "If there are several ways, any of them will be accepted.",
            true,
        ),
        ("If more than one fits, output any.", true),
        ("Print one such pair.", true),
        ("The edges may be printed in any order.", true),
        ("複数ある場合はどれを出力してもよい。", true),
        (
            "If there are multiple such pairs, print the smallest one.",
            false,
        ),
        (
            "Print the best sum after arranging them in any order.",
            false,
        ),
        ("Print one integer: the sum.", false),
    ] {
        let found = with_output_section(text).several_answers;
        assert_eq!(found.is_some(), has_several, "{text}");
    }
}

#[test]
fn constraints_are_needed_if_they_are_referred_to_or_say_more_than_bounds() {
    for (story, constraint, is_needed) in [
        ("Add them.", r"1 \leq A, B \leq 2 \times 10^5", false),
        (
            "Add them.",
            "N is an integer between 1 and 9 (inclusive).",
            false,
        ),
        ("Under the constraints, it exists.", "N ≤ 9", true),
        ("Count them.", "S is ABC or ARC.", true),
        ("Count them.", r"A \neq B", true),
    ] {
        let page = format!("<p>{story}</p><h3>Constraints</h3><p>{constraint}</p>");
        let mut statement = Statement::parse(&page);
        statement.add_needed_constraints();
        let ending = format!("{story}\n\nConstraints:\n{constraint}");
        assert_eq!(statement.text.ends_with(&ending), is_needed, "{page}");
    }
}

#[test]
fn a_paragraph_may_label_a_sample() {
    let labelled = |number: u32| {
        format!(
            "<p>入力例 {number}:</p><pre>{number}</pre>\
             <p>入力例 {number} に対する出力例:</p><pre>-{number}</pre><p>入力例 {number} では負になる。</p>"
        )
    };
    for heading in ["", "<h2>入出力例 2</h2>", "<h2>入力例 2</h2>"] {
        let page = format!(
            "<p>問題</p><h1>入出力例</h1>{}{heading}{}",
            labelled(1),
            labelled(2)
        );
        let samples = Statement::parse(&page).samples;
        let outputs: Vec<&str> = samples.iter().map(|sample| sample.output.trim()).collect();
        assert_eq!(outputs, ["-1", "-2"], "{heading}");
    }
}
