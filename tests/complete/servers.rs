//! Servers that fail, want a key, or refuse or ignore a parameter.

use std::process::Command;
use std::sync::Mutex;

use serde_json::{Value, json};

use super::{
    BUGGY, STATEMENT, SUFFIX, complete, complete_command, return_the_seed, with_instances,
};
use crate::support::mock_server::{MockServer, Reply, Request};
use crate::support::{Exit, Run, Scratch, column};

const API_KEY: &str = "made-up-key";

/// A server whose first reply is `fault`, and whose later ones are good.
fn server_that_fails_once(fault: Reply) -> MockServer {
    let unsent_fault = Mutex::new(Some(fault));
    MockServer::new(move |request| match unsent_fault.lock().unwrap().take() {
        Some(fault) => fault,
        None => request.reply_with(SUFFIX),
    })
}

#[test]
fn passing_faults_are_retried() {
    for (fault, warning) in [
        (
            Reply::Busy("1"),
            "status 429: slow down; trying again in 1.0 s",
        ),
        (Reply::Error(500, "oops".into()), "status 500: oops"),
        (Reply::CutOff, "cut off"),
        (Reply::Json(json!({"choices": []})), "no choices"),
        (
            Reply::Error(200, "no credit".into()),
            "is an error: no credit",
        ),
    ] {
        let scratch = with_instances(1);
        let server = server_that_fails_once(fault);

        complete(&scratch, &server, "--mode clean").expect(Exit::Done, warning);

        assert_eq!(column(&scratch.rows("out.jsonl"), "completion"), [SUFFIX]);
    }
}

#[test]
fn a_lasting_fault_exits_3_and_keeps_what_was_made() {
    let scratch = with_instances(1);
    let failing_on_the_buggy_prefix = MockServer::new(|request| {
        if request.prompt().contains("-=") {
            Reply::Error(500, "oops".into())
        } else {
            request.reply_with(SUFFIX)
        }
    });

    complete(&scratch, &failing_on_the_buggy_prefix, "--retries 1")
        .expect(Exit::Fault, "failed 2 times: status 500: oops");
    assert_eq!(column(&scratch.rows("out.jsonl"), "mode"), ["clean"]);

    let busy_for_a_day = MockServer::new(|_| Reply::Busy("86400"));
    complete(&scratch, &busy_for_a_day, "").expect(Exit::Fault, "a wait of 86400 s");
}

#[test]
fn a_filtered_reply_is_not_taken_for_the_models_own_end() {
    let scratch = with_instances(1);
    let server = MockServer::new(|_| {
        Reply::Json(json!({"choices": [{"text": "", "finish_reason": "content_filter"}]}))
    });

    complete(&scratch, &server, "--mode clean")
        .expect(Exit::Done, "1  ended by the server's content filter");

    let samples = scratch.rows("out.jsonl");
    assert_eq!(column(&samples, "finish_reason"), ["filtered"]);
}

#[test]
fn a_prompt_over_the_context_gets_its_lines_with_an_error() {
    let scratch = with_instances(1);
    let message = "This model's maximum context length is 8 tokens";
    let server = MockServer::new(|_| Reply::Error(400, message.into()));

    complete(&scratch, &server, "--mode buggy -n 2").expect(Exit::Done, "2  could not be made");

    let samples = scratch.rows("out.jsonl");
    let prefix = format!("{STATEMENT}{BUGGY}");
    assert_eq!(column(&samples, "solution"), [&prefix; 2]);
    assert!(column(&samples, "error")[1].contains("8 tokens"));
    assert_eq!(server.requests().len(), 1);
}

/// The command for `complete-rewrite`, with [`API_KEY`] in its environment.
fn command_with_key(scratch: &Scratch, server: &MockServer, options: &str) -> Command {
    let options = format!("--method complete-rewrite {options}");
    let mut command = complete_command(scratch, &server.endpoint(), &options);
    command.env("OPENAI_API_KEY", API_KEY);
    command
}

#[test]
fn the_key_is_not_printed_when_the_server_quotes_it() {
    let scratch = with_instances(1);
    let server =
        MockServer::raw(|request| Reply::Error(401, format!("wrong: {:?}", request.authorization)));

    let mut command = command_with_key(&scratch, &server, "");
    let run = Run::of(&mut command).expect(Exit::Fault, "--api-key-env");

    assert!(!run.stderr.contains(API_KEY), "{}", run.stderr);
}

#[test]
fn the_key_goes_to_the_server_and_not_to_a_repair_command_or_a_second_server() {
    let scratch = with_instances(1);
    let server = MockServer::new(return_the_seed);

    let mut command = command_with_key(&scratch, &server, "");
    command.args(["--repair-command", "cat; echo \" # key: $OPENAI_API_KEY\""]);
    Run::of(&mut command).expect_exit(Exit::Done);
    let samples = scratch.read("out.jsonl");
    assert!(samples.contains("# key:"));
    assert!(!samples.contains(API_KEY));

    let second_server = MockServer::new(return_the_seed);
    let options = format!(
        "--out 2 --rewrite-model h --rewrite-endpoint {}",
        second_server.endpoint()
    );
    Run::of(&mut command_with_key(&scratch, &server, &options)).expect_exit(Exit::Done);
    let bearer = format!("Bearer {API_KEY}");
    assert_eq!(server.requests()[0].authorization, Some(bearer));
    assert_eq!(second_server.requests()[0].authorization, None);
}

/// A server that refuses the parameters that OpenAI's chat API refuses, one at a time.
fn refuse_as_openai_does(request: &Request) -> Reply {
    for name in ["top_k", "min_p"] {
        if request.body.get(name).is_some() {
            let message = format!("Unrecognized request argument supplied: {name}");
            return Reply::Error(400, message);
        }
    }
    if request.body.get("max_tokens").is_some() {
        return Reply::Error(400, "Use 'max_completion_tokens' instead.".into());
    }
    request.reply_to_probe()
}

#[test]
fn a_refused_parameter_is_left_out_only_if_it_asks_for_nothing() {
    let scratch = with_instances(1);
    let server = MockServer::raw(refuse_as_openai_does);

    complete(&scratch, &server, "--api chat --top-k 5").expect(Exit::Fault, "supplied: top_k");
    complete(&scratch, &server, "--api chat").expect(Exit::Done, "refuses top_k, min_p");

    let sample = &scratch.rows("out.jsonl")[0];
    assert_eq!(sample["not_applied"], json!(["top_k", "min_p"]));
    assert_eq!(server.requests()[0].body["max_completion_tokens"], 1024);
}

#[test]
fn an_ignored_parameter_is_said_and_recorded() {
    let scratch = with_instances(1);
    let server = MockServer::raw(|request| {
        let mut request = request.clone();
        request.body["top_k"] = Value::Null;
        request.reply_to_probe()
    });

    complete(&scratch, &server, "--top-k 5").expect(Exit::Done, "ignores top_k");

    let sample = &scratch.rows("out.jsonl")[0];
    assert_eq!(sample["not_applied"], json!(["top_k"]));
}

#[test]
fn a_server_whose_replies_never_vary_is_warned_of() {
    let scratch = with_instances(1);
    let server = MockServer::raw(|request| request.reply_with(SUFFIX));

    complete(&scratch, &server, "").expect(Exit::Done, "samples may be copies");
}
