//! A prompt that does not reach the model whole gives samples that no score counts.

use serde_json::json;

use super::{STATEMENT, SUFFIX, complete, complete_command, with_instances};
use crate::support::mock_server::{MockServer, Reply, Request};
use crate::support::ollama_server::OllamaServer;
use crate::support::{Exit, Run, Scratch};

const CONTEXT_TOKENS: usize = 512;

/// A folder with two instances, of which only the second is too long for the context.
fn with_a_long_prompt() -> Scratch {
    let scratch = with_instances(2);
    let mut instances = scratch.rows("set.jsonl");
    for (instance, lines) in instances.iter_mut().zip([20, 300]) {
        let statement = format!("{}{STATEMENT}", "# a long comment\n".repeat(lines));
        for field in ["prompt", "clean_prompt", "buggy_prompt"] {
            let text = instance[field].as_str().unwrap();
            instance[field] = json!(text.replace(STATEMENT, &statement));
        }
    }
    scratch.write_rows("set.jsonl", &instances);
    scratch
}

fn count_tokens(request: &Request) -> usize {
    request.prompt().split_whitespace().count()
}

/// Has a perfect model complete both instances, and asserts how many samples are `unanswered`.
#[track_caller]
fn assert_scores_perfectly(server: &MockServer, unanswered: usize) {
    let scratch = with_a_long_prompt();
    complete(&scratch, server, "--mode clean --retries 0").expect_exit(Exit::Done);

    scratch.run_ok("score out.jsonl --dataset set.jsonl -k 1 --out scores");

    let group = &scratch.json("scores/summary.json")["groups"][0];
    assert_eq!(group["pass_at_k"]["1"], 1.0);
    assert_eq!(group["unanswered"], unanswered);
}

#[test]
fn every_wording_of_an_overflow_lets_the_run_go_on() {
    for (status, message) in [
        (400, "This model's maximum context length is 512 tokens."),
        (
            400,
            "Input length (1210 tokens) exceeds the maximum allowed length (512 tokens).",
        ),
        (
            429,
            "Request too large for m on tokens per min (TPM): Limit 512, Requested 1210.",
        ),
    ] {
        let server = MockServer::new(move |request| {
            if count_tokens(request) > CONTEXT_TOKENS {
                return Reply::Error(status, message.into());
            }
            request.reply_with(SUFFIX)
        });

        assert_scores_perfectly(&server, 1);
    }
}

/// A server that silently keeps only so many tokens of a prompt.
fn keeping(most_tokens: usize) -> MockServer {
    MockServer::raw(move |request| {
        let tokens = count_tokens(request);
        let reply = if request.is_probe() {
            request.reply_to_probe()
        } else if tokens > most_tokens {
            request.reply_with("\n    return None")
        } else {
            request.reply_with(SUFFIX)
        };
        reply.with("usage", json!({"prompt_tokens": tokens.min(most_tokens)}))
    })
}

#[test]
fn a_prompt_that_the_server_has_shortened_is_an_overflow() {
    assert_scores_perfectly(&keeping(CONTEXT_TOKENS), 1);
    // The long prompt loses only a few tokens.
    assert_scores_perfectly(&keeping(1200), 1);
    assert_scores_perfectly(&keeping(1300), 0);
}

#[test]
#[ignore = "needs Ollama, and the model of llama.cpp's tests"]
fn a_real_ollama_is_seen_to_shorten_a_prompt() {
    let scratch = with_a_long_prompt();
    let server = OllamaServer::start(&scratch);
    server.add_model("small", &format!("PARAMETER num_ctx {CONTEXT_TOKENS}"));

    for api in ["completions", "chat"] {
        let options = format!("--model small --mode clean --max-tokens 4 --api {api} --out {api}");
        let mut command = complete_command(&scratch, &server.endpoint(), &options);
        Run::of(&mut command).expect_exit(Exit::Done);

        let samples = scratch.rows(api);
        assert_eq!(samples.len(), 2);
        for sample in samples {
            let is_shortened = sample["error"].to_string().contains("shortened it");
            assert_eq!(
                is_shortened,
                sample["instance_id"] == "i1",
                "{api}: {}",
                sample["error"]
            );
        }
    }
}
