//! Ollama and a mock of it. It puts every prompt into the model's template, and drops the
//! parameters that OpenAI's API lacks.

use serde_json::json;

use super::{CLEAN, SUFFIX, complete, complete_command, with_instances};
use crate::support::mock_server::{MockServer, Reply, Request};
use crate::support::ollama_server::OllamaServer;
use crate::support::{Exit, Run};

/// ChatML's. A base model has no template.
const TEMPLATE_TOKENS: usize = 9;

fn answer_as_a_chat_model(request: &Request) -> Reply {
    let mut request = request.clone();
    for dropped in ["n", "top_k", "min_p"] {
        request.body[dropped] = json!(null);
    }
    if request.is_probe() {
        return request.reply_to_probe();
    }
    request.reply_with(&format!(
        "Here it is:\n```python\ndef f(n):{CLEAN}{SUFFIX}\n```"
    ))
}

/// A server that counts a token for each word of a prompt, and `added` more.
fn counting(added: usize, answer: fn(&Request) -> Reply) -> MockServer {
    MockServer::raw(move |request| {
        let tokens = added + request.prompt().split(' ').count();
        answer(request).with("usage", json!({"prompt_tokens": tokens}))
    })
}

#[test]
fn a_template_at_the_completions_route_is_refused_before_any_sample() {
    let scratch = with_instances(1);
    let server = counting(TEMPLATE_TOKENS, answer_as_a_chat_model);

    complete(&scratch, &server, "").expect(Exit::Fault, "of 9 tokens");
    let second_model = "--api chat --method complete-rewrite --rewrite-model h \
                        --rewrite-api completions";
    complete(&scratch, &server, second_model).expect(Exit::Fault, "--rewrite-api chat");
    assert!(server.requests().is_empty());

    complete(&scratch, &server, "--api chat").expect_exit(Exit::Done);
    let solution = format!("def f(n):{CLEAN}{SUFFIX}");
    assert_eq!(scratch.rows("out.jsonl")[0]["solution"], solution);
}

#[test]
fn a_templated_route_scores_no_tokens_for_a_chat_run() {
    let server = counting(TEMPLATE_TOKENS, |request| {
        let logprobs = json!({"top_logprobs": [{"Here": -0.1}]});
        if request.body["logprobs"].is_null() {
            return answer_as_a_chat_model(request);
        }
        Reply::Json(json!({"choices": [{"text": "Here", "logprobs": logprobs}]}))
    });

    complete(
        &with_instances(1),
        &server,
        "--api chat --method rewrite-complete",
    )
    .expect(Exit::Fault, "in a chat template");
}

#[test]
fn tokens_that_are_no_template_are_let_through() {
    let with_start_tokens = counting(2, Request::reply_to_probe);
    let that_continues_anyway = counting(20, |request| request.reply_with(" Some random words"));
    let with_a_made_up_count = MockServer::raw(|request| {
        let usage = json!({"prompt_tokens": 10});
        request.reply_to_probe().with("usage", usage)
    });

    for server in [
        with_start_tokens,
        that_continues_anyway,
        with_a_made_up_count,
    ] {
        complete(&with_instances(1), &server, "").expect(Exit::Done, "2  samples");
    }
}

#[test]
fn a_template_that_no_count_shows_is_told_from_the_completions() {
    let server = MockServer::raw(answer_as_a_chat_model);

    complete(&with_instances(1), &server, "").expect(Exit::Done, "again with --api chat");
}

#[test]
fn parameters_that_cannot_be_turned_off_are_recorded() {
    let scratch = with_instances(1);
    let unnamed = MockServer::raw(answer_as_a_chat_model);
    let ollama = MockServer::raw(|request| {
        answer_as_a_chat_model(request).with("system_fingerprint", json!("fp_ollama"))
    });

    complete(&scratch, &unnamed, "--api chat --out a").expect(Exit::Done, "ignores top_k");
    complete(&scratch, &ollama, "--api chat --out b").expect(Exit::Done, "Modelfile");

    assert_eq!(
        scratch.rows("a")[0]["not_applied"],
        json!(["top_k", "min_p"])
    );
    assert_eq!(
        scratch.rows("b")[0]["not_applied"],
        json!(["top_k", "min_p", "repetition_penalty"])
    );
}

#[test]
#[ignore = "needs Ollama, and the model of llama.cpp's tests"]
fn a_real_template_is_found_and_a_model_without_one_completes() {
    let scratch = with_instances(1);
    let server = OllamaServer::start(&scratch);
    server.add_model("base", "");
    server.add_model("chat", "TEMPLATE \"User: {{ .Prompt }}\nAssistant: Sure,\"");
    let run = |options: &str| {
        let options = format!("--mode clean --max-tokens 8 {options}");
        Run::of(&mut complete_command(
            &scratch,
            &server.endpoint(),
            &options,
        ))
    };

    run("--model chat").expect(Exit::Fault, "Use --api chat");
    run("--model base -n 2")
        .expect(Exit::Done, "Ollama ignores top_k")
        .expect(Exit::Done, "asking for 1 at a time");

    assert_eq!(scratch.rows("out.jsonl")[1]["not_applied"][0], "top_k");
}

#[test]
fn a_run_whose_completions_are_nearly_all_chat_replies_ends() {
    let server = MockServer::raw(answer_as_a_chat_model);

    complete(&with_instances(30), &server, "").expect(Exit::BadInput, "again with --api chat");
}
