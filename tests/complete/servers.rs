//! Servers that fail, refuse a parameter or ignore one.

use std::sync::Mutex;

use serde_json::{Value, json};

use super::{BUGGY, REST, STATEMENT, command, complete, counting, place};
use crate::support::mock_server::{Mock, Reply};
use crate::support::{Run, column};

#[test]
fn passing_faults_are_retried() {
    let empty = Reply::Json(json!({"choices": []}));
    for (fault, said) in [
        (
            Reply::Busy("1"),
            "status 429: slow down; trying again in 1.0 s",
        ),
        (Reply::Error(500, "oops".into()), "status 500: oops"),
        (Reply::CutOff, "cut off"),
        (empty, "no choices"),
        (
            Reply::Error(200, "no credit".into()),
            "is an error: no credit",
        ),
    ] {
        let (place, fault) = (place(1), Mutex::new(Some(fault)));
        let mock = Mock::new(move |asked| {
            fault
                .lock()
                .unwrap()
                .take()
                .unwrap_or_else(|| asked.say(REST))
        });
        complete(&place, &mock, "--mode clean").expect(0, said);
        assert_eq!(column(&place.rows("out.jsonl"), "completion"), [REST]);
    }
}

#[test]
fn a_lasting_fault_exits_3_and_keeps_what_was_made() {
    let mock = Mock::new(|asked| {
        if asked.prompt().contains("-=") {
            Reply::Error(500, "oops".into())
        } else {
            asked.say(REST)
        }
    });
    let place = place(1);
    complete(&place, &mock, "--retries 1").expect(3, "failed 2 times: status 500: oops");
    assert_eq!(column(&place.rows("out.jsonl"), "mode"), ["clean"]);
    complete(&place, &Mock::new(|_| Reply::Busy("86400")), "").expect(3, "a wait of 86400 s");
}

#[test]
fn a_filtered_reply_is_not_taken_for_the_models_own_end() {
    let mock = Mock::new(|_| {
        Reply::Json(json!({"choices": [{"text": "", "finish_reason": "content_filter"}]}))
    });
    let place = place(1);
    complete(&place, &mock, "--mode clean").expect(0, "1  ended by the server's content filter");
    assert_eq!(
        column(&place.rows("out.jsonl"), "finish_reason"),
        ["filtered"]
    );
}

#[test]
fn a_prompt_over_the_context_gets_its_lines_with_an_error() {
    let mock = Mock::new(|_| {
        Reply::Error(
            400,
            "This model's maximum context length is 8 tokens".into(),
        )
    });
    let place = place(1);
    complete(&place, &mock, "--mode buggy -n 2").expect(0, "2  could not be made");
    let rows = place.rows("out.jsonl");
    assert_eq!(
        column(&rows, "solution"),
        [&format!("{STATEMENT}{BUGGY}"); 2]
    );
    assert!(column(&rows, "error")[1].contains("8 tokens"));
    assert_eq!(mock.asked().len(), 1);
}

#[test]
fn the_key_goes_to_the_server_and_nowhere_else() {
    const KEY: &str = "made-up-key";
    let place = place(1);
    let run = |mock: &Mock, more: &str| {
        let mut command = command(
            &place,
            &mock.endpoint(),
            &format!("--method complete-rewrite {more}"),
        );
        Run::of(command.env("OPENAI_API_KEY", KEY))
    };
    let quoting = Mock::raw(|asked| Reply::Error(401, format!("wrong: {:?}", asked.authorization)));
    let refused = run(&quoting, "").expect(3, "--api-key-env");
    assert!(!refused.stderr.contains(KEY), "{}", refused.stderr);

    let (mock, helper) = (counting(), counting());
    let mut repairing = command(&place, &mock.endpoint(), "--method complete-rewrite");
    repairing.args(["--repair-command", "cat; echo \" # key: $OPENAI_API_KEY\""]);
    Run::of(repairing.env("OPENAI_API_KEY", KEY)).expect(0, "");
    assert!(place.read("out.jsonl").contains("# key:") && !place.read("out.jsonl").contains(KEY));
    run(
        &mock,
        &format!(
            "--out 2 --rewrite-model h --rewrite-endpoint {}",
            helper.endpoint()
        ),
    )
    .expect(0, "");
    assert_eq!(mock.asked()[0].authorization, Some(format!("Bearer {KEY}")));
    assert_eq!(helper.asked()[0].authorization, None);
}

#[test]
fn a_refused_parameter_is_left_out_only_if_it_asks_for_nothing() {
    let mock = Mock::raw(|asked| {
        match ["top_k", "min_p", "max_tokens"]
            .iter()
            .find(|name| asked.body.get(name).is_some())
        {
            Some(&"max_tokens") => Reply::Error(400, "Use 'max_completion_tokens' instead.".into()),
            Some(name) => Reply::Error(
                400,
                format!("Unrecognized request argument supplied: {name}"),
            ),
            None => asked.answer_probe(),
        }
    });
    let place = place(1);
    complete(&place, &mock, "--api chat --top-k 5").expect(3, "supplied: top_k");
    complete(&place, &mock, "--api chat").expect(0, "refuses top_k, min_p");
    assert_eq!(
        place.rows("out.jsonl")[0]["not_applied"],
        json!(["top_k", "min_p"])
    );
    assert_eq!(mock.asked()[0].body["max_completion_tokens"], 1024);
}

#[test]
fn an_ignored_parameter_is_said_and_recorded() {
    let mock = Mock::raw(|asked| {
        let mut asked = asked.clone();
        asked.body["top_k"] = Value::Null;
        asked.answer_probe()
    });
    let place = place(1);
    complete(&place, &mock, "--top-k 5").expect(0, "ignores top_k");
    assert_eq!(place.rows("out.jsonl")[0]["not_applied"], json!(["top_k"]));
    complete(&place, &Mock::raw(|asked| asked.say(REST)), "--out 2")
        .expect(0, "samples may be copies");
}
