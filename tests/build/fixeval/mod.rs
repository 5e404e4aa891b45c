//! `bugsmith build fixeval`, mostly on a CodeNet of one problem that the tests write.

mod aligned;
mod answers;
mod database;
mod first_task;
mod generated;
mod inputs;
mod instances;
mod limits;
mod reasons;
mod undecided;

use std::collections::BTreeMap;

use crate::support::Scratch;

const BUILD: &str = "build fixeval --codenet net --out set";

const ACCEPTED: &str = "n = int(input())\nif n > 2:\n    n = 0\nprint(n)\n";

/// It differs from [`ACCEPTED`] in one digit, and in comments, blank lines and line ends.
const REJECTED: &str =
    "# mine\r\nn = int(input())\r\n\r\nif n > 3:  # hm\r\n    n = 0\r\nprint(n)\r\n";

const STATEMENT_PAGE: &str = "<span class=\"lang-en\">\
    <p>Score : <var>100</var> points</p>\
    <h3>Problem Statement</h3>\
    <p>Print \"<var>n \\times 1</var>\" unless it is large, up to 10<sup>9</sup>.</p>\
    <h3>Input</h3><pre>n</pre>\
    <h3>Output</h3><p>It.</p>\
    <h3>Sample Input 1</h3><pre>3\n</pre><h3>Sample Output 1</h3><pre>0\n</pre>\
    <h3>Sample Input 2</h3><pre>2\n</pre><h3>Sample Output 2</h3><pre>2\n</pre>\
    </span>";

/// One user's rejected submission, and the accepted one that followed it.
struct Pair {
    rejected_id: String,
    /// What the judge said of the rejected submission.
    status: &'static str,
    rejected: Vec<u8>,
    accepted: String,
}

impl Pair {
    /// A wrong answer that [`ACCEPTED`] followed.
    fn new(rejected_id: &str, rejected: impl Into<Vec<u8>>) -> Self {
        Self {
            rejected_id: rejected_id.to_owned(),
            status: "Wrong Answer",
            rejected: rejected.into(),
            accepted: ACCEPTED.to_owned(),
        }
    }

    fn with_status(mut self, status: &'static str) -> Self {
        self.status = status;
        self
    }

    fn with_accepted(mut self, accepted: impl Into<String>) -> Self {
        self.accepted = accepted.into();
        self
    }
}

/// A folder with `net`, a CodeNet in which one problem has submissions.
fn with_codenet(pairs: &[Pair]) -> Scratch {
    let scratch = Scratch::new();

    let mut problems = String::from("id,name,dataset,time_limit\n");
    for task in 1..=6 {
        problems +=
            &format!("p0000{task},AtCoder Beginner Contest 200 - Task {task},AtCoder,500\n");
    }
    scratch.write("net/metadata/problem_list.csv", problems);
    scratch.write("net/problem_descriptions/p00001.html", STATEMENT_PAGE);

    let mut submissions = String::from(
        "submission_id,problem_id,user_id,date,language,original_language,status,accuracy\n",
    );
    for (user, pair) in pairs.iter().enumerate() {
        let id = &pair.rejected_id;
        let status = pair.status;
        submissions += &format!(
            "ok{user},p00001,u{user},20,Python,Python (3.8.2),Accepted,\n\
             {id},p00001,u{user},10,Python,Python3,{status},\n"
        );
        scratch.write(&format!("net/data/p00001/Python/{id}.py"), &pair.rejected);
        scratch.write(
            &format!("net/data/p00001/Python/ok{user}.py"),
            &pair.accepted,
        );
    }
    scratch.write("net/metadata/p00001.csv", submissions);
    scratch
}

/// Replaces the statement. Each sample is an input with its output.
fn write_statement(scratch: &Scratch, sections: &[(&str, &str)], samples: &[(&str, &str)]) {
    let mut page = String::from("<p>Score : 100 points</p>");
    for (heading, html) in sections {
        page += &format!("<h3>{heading}</h3><div>{html}</div>");
    }
    for (input, output) in samples {
        page += &format!(
            "<h3>Sample Input</h3><pre>{input}</pre><h3>Sample Output</h3><pre>{output}</pre>"
        );
    }
    scratch.write("net/problem_descriptions/p00001.html", page);
}

fn with_one_pair() -> Scratch {
    with_codenet(&[Pair::new("s1", REJECTED)])
}

/// Why each pair was dropped, by the id of its rejected submission.
fn drop_reasons(scratch: &Scratch) -> BTreeMap<String, String> {
    let mut reasons = BTreeMap::new();
    for row in scratch.rows("set/dropped.jsonl") {
        let id = row["rejected_id"].as_str().unwrap();
        let reason = row["reason"].as_str().unwrap();
        reasons.insert(id.to_owned(), reason.to_owned());
    }
    reasons
}
