//! Mocks of OpenAI and Azure: reasoning models, refusals, content filters and quotas.

use serde_json::{Value, json};

use super::{BUGGY, CLEAN, STATEMENT, SUFFIX, complete, with_instances};
use crate::support::mock_server::{MockServer, Reply, Request};
use crate::support::{Exit, column};

const REASONING_MODEL: &str = "--api chat --temperature 1";
const OUT_OF_TOKENS: &str = "Could not finish the message because max_tokens or model output \
    limit was reached. Please try again with higher max_tokens.";
const FILTERED: Reply = Reply::CodedError(400, "content_filter", "The response was filtered");

/// What a reasoning model of OpenAI's says of the first parameter that it does not take.
fn objection_to(body: &Value) -> Option<String> {
    if !body["max_tokens"].is_null() {
        return Some("'max_tokens' is not supported. Use 'max_completion_tokens' instead.".into());
    }
    for name in [
        "top_k",
        "min_p",
        "repetition_penalty",
        "stop",
        "presence_penalty",
    ] {
        if !body[name].is_null() {
            return Some(format!("Unsupported parameter: '{name}'"));
        }
    }
    let temperature = body["temperature"].as_f64().unwrap_or(1.0);
    if temperature != 1.0 {
        return Some(format!(
            "'temperature' does not support {temperature} with this model."
        ));
    }
    None
}

/// A model that reasons for 200 tokens about a probe, and for 2,000 about a program. It mends the
/// bug only if asked to.
fn reason_first(request: &Request) -> Reply {
    if let Some(objection) = objection_to(&request.body) {
        return Reply::Error(400, objection);
    }
    let reasoning_tokens = if request.is_probe() { 200 } else { 2000 };
    if request.body["max_completion_tokens"].as_u64() < Some(reasoning_tokens) {
        return Reply::Error(400, OUT_OF_TOKENS.into());
    }
    if request.is_probe() {
        return request.reply_to_probe();
    }
    let is_repair = request.prompt().contains("smallest change");
    let code = if is_repair { CLEAN } else { BUGGY };
    request.reply_with(&format!("```python\n{STATEMENT}{code}{SUFFIX}\n```"))
}

fn reply_with_message(message: Value, finish_reason: &str) -> Reply {
    Reply::Json(json!({"choices": [{"message": message, "finish_reason": finish_reason}]}))
}

#[test]
fn a_reasoning_model_completes_and_repairs() {
    let server = MockServer::raw(reason_first);
    complete(&with_instances(1), &server, "--api chat").expect(Exit::Fault, "--temperature 1");

    for repairer in ["", "--rewrite-model h"] {
        let scratch = with_instances(1);
        let options = format!(
            "{REASONING_MODEL} --max-tokens 4000 --mode buggy --method complete-rewrite -n 2 \
             {repairer}"
        );

        complete(&scratch, &server, &options).expect(Exit::Done, "repairs are drawn at 1");

        let samples = scratch.rows("out.jsonl");
        assert_eq!(column(&samples, "repair"), ["changed"; 2]);
        assert_eq!(samples[0]["settings"]["repair_temperature"], 1.0);
        complete(&scratch, &server, &options).expect(Exit::Done, "2  were there already");
    }
}

#[test]
fn replies_that_reasoning_emptied_are_recorded_with_a_hint() {
    let that_refuses = MockServer::raw(reason_first);
    let that_hides = MockServer::raw(|_| reply_with_message(json!({"content": ""}), "length"));
    let that_shows = MockServer::raw(|request| {
        let reasoning = format!("Okay, {}", request.body["seed"]);
        reply_with_message(json!({"reasoning_content": reasoning}), "length")
    });

    for server in [that_refuses, that_hides, that_shows] {
        let scratch = with_instances(1);
        let options = format!("{REASONING_MODEL} --mode clean -n 3");

        let run = complete(&scratch, &server, &options)
            .expect(Exit::Done, "limit of 1024 tokens, so raise --max-tokens");
        assert!(!run.stderr.contains("copies"), "{}", run.stderr);

        assert_eq!(
            column(&scratch.rows("out.jsonl"), "finish_reason"),
            ["length"; 3]
        );
        complete(&scratch, &server, &options).expect(Exit::Done, "3  with reasoning and no answer");
    }
}

#[test]
fn a_refusal_is_recorded_as_one() {
    let scratch = with_instances(1);
    let server = MockServer::new(|_| {
        reply_with_message(json!({"content": null, "refusal": "I can't."}), "stop")
    });

    // The second run reads the refusals back.
    for _ in 0..2 {
        complete(&scratch, &server, "--api chat").expect(Exit::Done, "2  refused by the model");
    }

    let sample = &scratch.rows("out.jsonl")[0];
    assert_eq!(sample["finish_reason"], "refused");
    assert_eq!(sample["refusal"], "I can't.");
}

#[test]
fn a_filtered_prompt_gets_its_samples_and_the_run_goes_on() {
    let scratch = with_instances(2);
    let server = MockServer::new(|request| {
        if request.prompt().contains("-=") {
            FILTERED
        } else {
            request.reply_with(SUFFIX)
        }
    });

    let run = complete(&scratch, &server, "--concurrency 1")
        .expect(Exit::Done, "2  ended by the server's content filter");
    assert!(!run.stderr.contains("context"), "{}", run.stderr);

    let samples = scratch.rows("out.jsonl");
    let endings = ["stop", "filtered", "stop", "filtered"];
    assert_eq!(column(&samples, "finish_reason"), endings);
    assert_eq!(samples[1]["refusal"], "The response was filtered");
    assert_eq!(samples[1]["solution"], format!("{STATEMENT}{BUGGY}"));

    complete(&scratch, &server, "").expect(Exit::Done, "4  were there already");
    assert_eq!(server.requests().len(), 4);
}

#[test]
fn a_filtered_repair_or_helper_leaves_the_program_as_it_was() {
    let scratch = with_instances(1);
    let server = MockServer::new(|request| {
        if request.prompt().contains("return") {
            FILTERED
        } else {
            request.reply_with("\n    return g(n)")
        }
    });

    complete(&scratch, &server, "--mode clean --method complete-rewrite").expect_exit(Exit::Done);

    let sample = &scratch.rows("out.jsonl")[0];
    assert_eq!(sample["repair"], "unusable");
    assert_eq!(sample["completion"], "\n    return g(n)");
}

#[test]
fn a_spent_quota_is_not_retried_but_a_limit_per_minute_is() {
    const MESSAGE: &str = "You exceeded your current quota, please check your plan.";
    let scratch = with_instances(1);
    let spent = MockServer::new(|_| Reply::CodedError(429, "insufficient_quota", MESSAGE));
    let busy = MockServer::new(|_| Reply::CodedError(429, "RESOURCE_EXHAUSTED", MESSAGE));

    complete(&scratch, &spent, "--retries 1").expect(Exit::Fault, "quota is spent");
    complete(&scratch, &busy, "--retries 1").expect(Exit::Fault, "failed 2 times");

    assert_eq!(spent.requests().len(), 1);
}
