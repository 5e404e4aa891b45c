//! The pages of a data set in another language than Python.

use serde_json::json;

use super::assert_shows;
use crate::support::review_server::ReviewServer;
use crate::support::{BUILD_MUTANTS, Scratch};

#[test]
#[ignore = "needs a JDK"]
fn a_set_in_java_is_shown_as_java() {
    let solution = "        int next = n + 1;\n        return next;\n    }\n}";
    let scratch = Scratch::of_problems(&[json!({
        "task_id": "Java/0",
        "prompt": "class Solution {\n    /**\n    Add one.\n     */\n    int f(int n) {\n",
        "entry_point": "f",
        "canonical_solution": solution,
        "test": "public class Main {\n    \
            public static void main(String[] args) {\n        \
            if (new Solution().f(1) != 2) throw new AssertionError();\n    }\n}",
    })]);
    scratch.run_ok(BUILD_MUTANTS);
    assert_shows(&scratch.read("set/instances.jsonl"), "// bugsmith: java");
    let server = ReviewServer::start(&scratch, "one");

    assert_shows(&server.page("/"), " · Java · JDK ");

    let record = server.record_page(&server.keys("show=kept")[0]);
    assert_shows(&record, r#"<div class="statement">Add one.</div>"#);
    assert_shows(&record, "comment, shown as the statement");
    assert_shows(&record, r#"<span class="keyword">int</span>"#);

    let problem = server.page("/problems/Java%2F0");
    assert_shows(&problem, "public class Main");
    assert!(!problem.contains("bugsmith: "));
}
