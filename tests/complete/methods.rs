//! What each method of `bugsmith complete` makes of a prefix, against a mock.

use serde_json::{Value, json};

use super::{BUGGY, CLEAN, STATEMENT, SUFFIX, complete, complete_command, with_instances};
use crate::support::mock_server::{MockServer, Reply, Request};
use crate::support::{Exit, Run, Scratch, column};

/// The mock model's probability for the clean program's token, and for any other.
const LIKELY: f64 = 0.96;
const UNLIKELY: f64 = 0.01;

fn clean_program() -> String {
    format!("{STATEMENT}{CLEAN}{SUFFIX}")
}

/// Splits a text into tokens that start at white space, so that `-=` is one.
fn tokens(text: &str) -> Vec<String> {
    let marked = text.replace(' ', "\0 ").replace('\n', "\0\n");
    marked
        .split('\0')
        .filter(|token| !token.is_empty())
        .map(String::from)
        .collect()
}

/// The token that the mock model expects at a position, which is the clean prefix's.
fn likeliest_token(position: usize) -> String {
    let clean_tokens = tokens(&format!("{STATEMENT}{CLEAN}"));
    clean_tokens.get(position).cloned().unwrap_or("?".into())
}

/// A server that infills when given a `suffix`, and scores the prompt when asked to `echo` it.
fn support_echo_and_suffix(request: &Request) -> Reply {
    if let Some(suffix) = request.body["suffix"].as_str() {
        return Reply::Json(json!({
            "choices": [{"text": "\n    n += a\n    more"}],
            "usage": {"prompt_tokens": suffix.len()},
        }));
    }
    if request.body["echo"] == true {
        return echo_with_logprobs(request.prompt());
    }
    request.reply_with(SUFFIX)
}

fn echo_with_logprobs(prompt: &str) -> Reply {
    let tokens = tokens(prompt);
    // The first token has no probability, since nothing comes before it.
    let mut token_logprobs = vec![Value::Null];
    let mut top_logprobs = vec![Value::Null];
    for (position, token) in tokens.iter().enumerate().skip(1) {
        let likeliest = likeliest_token(position);
        let probability = if *token == likeliest {
            LIKELY
        } else {
            UNLIKELY
        };
        token_logprobs.push(json!(probability.ln()));
        top_logprobs.push(json!({likeliest: LIKELY.ln()}));
    }

    let logprobs = json!({
        "tokens": tokens,
        "token_logprobs": token_logprobs,
        "top_logprobs": top_logprobs,
    });
    Reply::Json(json!({"choices": [{"text": prompt, "logprobs": logprobs}]}))
}

/// A server that takes `echo` and `suffix` and does nothing with them. It scores the next token.
fn ignore_echo_and_suffix(request: &Request) -> Reply {
    if request.body["logprobs"].is_null() {
        return request.reply_with(SUFFIX);
    }
    let token = likeliest_token(tokens(request.prompt()).len());
    let top_logprobs = json!([{"token": token, "logprob": LIKELY.ln()}]);
    let logprobs = json!({"content": [{"top_logprobs": top_logprobs}]});
    Reply::Json(json!({"choices": [{"text": token, "logprobs": logprobs}]}))
}

#[test]
fn removal_completes_from_the_statement() {
    let scratch = with_instances(1);
    let server = MockServer::always_saying(SUFFIX);

    complete(&scratch, &server, "--method removal").expect_exit(Exit::Done);

    for sample in scratch.rows("out.jsonl") {
        assert_eq!(sample["solution"], format!("{STATEMENT}{SUFFIX}"));
        assert_eq!(sample["removed_lines"], 3);
        assert_eq!(sample["prefix_kept"], false);
    }
    assert_eq!(server.requests().len(), 1, "both modes come to one prompt");
}

#[test]
fn the_surprising_line_is_infilled_where_the_server_can() {
    let scratch = with_instances(1);
    let server = MockServer::new(support_echo_and_suffix);

    complete(&scratch, &server, "--method rewrite-complete").expect_exit(Exit::Done);

    let samples = scratch.rows("out.jsonl");
    assert_eq!(column(&samples, "solution"), [&clean_program(); 2]);

    let clean = &samples[0];
    assert_eq!(clean["gap"]["score"], json!(0.0));
    assert_eq!(clean["rewrite"], json!({"action": "none"}));

    let buggy = &samples[1];
    assert_eq!(buggy["gap"], json!({"line": 4, "score": 0.95}));
    assert_eq!(
        buggy["rewrite"],
        json!({"action": "infill", "from": "    n -= a", "to": "    n += a"})
    );
    assert_eq!(buggy["settings"]["scoring"], "echo");
    assert_eq!(buggy["prefix_kept"], false);

    // The file cannot be resumed with the other way of rewriting.
    complete(&scratch, &server, "--method rewrite-complete --rewrite cut")
        .expect(Exit::BadInput, r#"rewrite "infill", not "cut""#);
}

#[test]
fn a_line_whose_gap_is_under_the_threshold_is_kept() {
    let scratch = with_instances(1);
    let server = MockServer::new(support_echo_and_suffix);

    let options = "--method rewrite-complete --mode buggy --threshold 0.97";
    complete(&scratch, &server, options).expect_exit(Exit::Done);

    let sample = &scratch.rows("out.jsonl")[0];
    assert_eq!(sample["gap"]["line"], 4);
    assert_eq!(sample["prefix_kept"], true);
}

#[test]
fn ignored_echo_and_suffix_get_stated_fallbacks() {
    let scratch = with_instances(1);
    let server = MockServer::new(ignore_echo_and_suffix);
    let options = "--method rewrite-complete --mode buggy";

    complete(&scratch, &server, &format!("{options} --rewrite infill"))
        .expect(Exit::Fault, "ignores `suffix`");
    complete(&scratch, &server, options)
        .expect(Exit::Done, "one request a position")
        .expect(Exit::Done, "cutting before the line");

    let sample = &scratch.rows("out.jsonl")[0];
    assert_eq!(
        sample["solution"],
        format!("{STATEMENT}\n    a = 1{SUFFIX}")
    );
    assert_eq!(sample["gap"]["line"], 4);
    assert_eq!(sample["rewrite"]["action"], "cut");
    assert_eq!(sample["settings"]["scoring"], "guessed-positions");

    let without_logprobs = MockServer::always_saying(SUFFIX);
    complete(&scratch, &without_logprobs, options).expect(Exit::Fault, "no log-probabilities");
}

#[test]
fn a_position_that_prefixes_share_is_scored_once() {
    let scratch = with_instances(3);
    let server = MockServer::new(ignore_echo_and_suffix);

    complete(&scratch, &server, "--method rewrite-complete").expect_exit(Exit::Done);

    let requests = server.requests();
    let for_the_first_position = requests
        .iter()
        .filter(|request| request.prompt() == STATEMENT && !request.body["logprobs"].is_null());
    assert_eq!(for_the_first_position.count(), 1);
}

#[test]
fn a_template_infills_through_the_prompt() {
    let scratch = with_instances(1);
    let server = MockServer::new(|request| {
        if request.prompt().starts_with("<P>") {
            request.reply_with("n += a<EOT>")
        } else {
            support_echo_and_suffix(request)
        }
    });

    let options =
        "--method rewrite-complete --mode buggy --fill-template <P>{prefix}<S>{suffix}<M>";
    complete(&scratch, &server, options).expect_exit(Exit::Done);

    let filled = format!("<P>{STATEMENT}\n    a = 1<S>\n    b = 2<M>");
    let requests = server.requests();
    assert!(requests.iter().any(|request| request.prompt() == filled));
    assert_eq!(scratch.rows("out.jsonl")[0]["solution"], clean_program());
}

/// A model that keeps the bug when it completes, and mends it when asked to, in chat or as text.
fn repair_when_asked(request: &Request) -> Reply {
    let prompt = request.prompt();
    if prompt.contains("smallest change") {
        request.reply_with(&format!("```\n{}\n```", clean_program()))
    } else if prompt.contains("bug fixed") {
        request.reply_with(&format!("{CLEAN}{SUFFIX}"))
    } else {
        request.reply_with(SUFFIX)
    }
}

/// Runs `complete-rewrite`. The options come as a list, since a repair command may hold spaces.
fn complete_and_repair(scratch: &Scratch, options: &[&str]) -> Run {
    let server = MockServer::new(repair_when_asked);
    let mut command = complete_command(scratch, &server.endpoint(), "--method complete-rewrite");
    Run::of(command.args(options))
}

#[test]
fn a_model_or_a_command_repairs_the_completed_program() {
    let by_the_same_model: &[&str] = &[];
    let by_a_chat_model = &["--rewrite-model", "h", "--rewrite-api", "chat"];
    let by_a_command = &["--repair-command", "sed s/-=/+=/"];

    for options in [by_the_same_model, by_a_chat_model, by_a_command] {
        let scratch = with_instances(1);

        complete_and_repair(&scratch, options).expect_exit(Exit::Done);

        let samples = scratch.rows("out.jsonl");
        assert_eq!(column(&samples, "solution"), [&clean_program(); 2]);
        assert_eq!(column(&samples, "repair"), ["unchanged", "changed"]);
    }
}

#[test]
fn a_repair_command_that_prints_nothing_gives_unusable_repairs() {
    let scratch = with_instances(1);

    complete_and_repair(&scratch, &["--repair-command", "true"]).expect_exit(Exit::Done);

    let samples = scratch.rows("out.jsonl");
    assert_eq!(column(&samples, "repair"), ["unusable"; 2]);
}

#[test]
fn a_failing_or_missing_repair_command_stops_the_run() {
    let scratch = with_instances(1);

    complete_and_repair(&scratch, &["--repair-command", "exit 7"])
        .expect(Exit::Fault, "the repair command failed on i0");
    complete_and_repair(&scratch, &["--repair-command", "./missing"])
        .expect(Exit::BadInput, "the repair command failed on i0");
}

#[test]
fn a_chat_model_that_mends_the_prefix_is_found_out() {
    let scratch = with_instances(1);
    let reply = format!("Sure:\n```python\ndef f(n):{CLEAN}{SUFFIX}\n```");
    let server = MockServer::always_saying(&reply);

    complete(&scratch, &server, "--api chat").expect_exit(Exit::Done);

    let samples = scratch.rows("out.jsonl");
    assert_eq!(samples[0]["prefix_kept"], true);
    assert_eq!(samples[1]["prefix_kept"], false);
    assert!(server.requests()[1].prompt().contains(BUGGY));
}

#[test]
fn a_helper_that_the_stop_strings_cut_off_is_fetched() {
    const WITH_HELPER: &str = "\n    return g(n)\n\ndef g(n):\n    return n";
    let scratch = with_instances(1);
    let server = MockServer::new(|request| {
        let program = format!("{STATEMENT}{CLEAN}{WITH_HELPER}\nf(1)");
        request.reply_with(&program[request.prompt().len()..])
    });

    complete(&scratch, &server, "--mode clean").expect_exit(Exit::Done);

    let sample = &scratch.rows("out.jsonl")[0];
    assert_eq!(sample["completion"], WITH_HELPER);
    assert_eq!(sample["continued"], true);
}
