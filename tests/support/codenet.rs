//! A CodeNet of one problem, whose submissions a test chooses.

use super::Scratch;

pub(crate) const ACCEPTED: &str = "n = int(input())\nif n > 2:\n    n = 0\nprint(n)\n";

pub(crate) const STATEMENT_PAGE: &str = "<span class=\"lang-en\">\
    <p>Score : <var>100</var> points</p>\
    <h3>Problem Statement</h3>\
    <p>Print \"<var>n \\times 1</var>\" unless it is large, up to 10<sup>9</sup>.</p>\
    <h3>Input</h3><pre>n</pre>\
    <h3>Output</h3><p>It.</p>\
    <h3>Sample Input 1</h3><pre>3\n</pre><h3>Sample Output 1</h3><pre>0\n</pre>\
    <h3>Sample Input 2</h3><pre>2\n</pre><h3>Sample Output 2</h3><pre>2\n</pre>\
    </span>";

/// One user's rejected submission, and the accepted one that followed it.
pub(crate) struct Pair {
    pub(crate) rejected_id: String,
    /// What the judge said of the rejected submission.
    status: &'static str,
    rejected: Vec<u8>,
    accepted: String,
}

impl Pair {
    /// A wrong answer that [`ACCEPTED`] followed.
    pub(crate) fn new(rejected_id: &str, rejected: impl Into<Vec<u8>>) -> Self {
        Self {
            rejected_id: rejected_id.to_owned(),
            status: "Wrong Answer",
            rejected: rejected.into(),
            accepted: ACCEPTED.to_owned(),
        }
    }

    pub(crate) fn with_status(mut self, status: &'static str) -> Self {
        self.status = status;
        self
    }

    pub(crate) fn with_accepted(mut self, accepted: impl Into<String>) -> Self {
        self.accepted = accepted.into();
        self
    }
}

/// A folder with `net`, a CodeNet in which one problem has submissions.
pub(crate) fn with_codenet(pairs: &[Pair]) -> Scratch {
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
