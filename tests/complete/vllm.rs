//! A mock of vLLM with a SentencePiece model. It decodes each token alone, which takes off the
//! token's first space.

use serde_json::{Value, json};

use super::{CLEAN, STATEMENT, SUFFIX, complete, with_instances};
use crate::support::Exit;
use crate::support::mock_server::{MockServer, Reply, Request};

const REWRITE: &str = "--method rewrite-complete --rewrite cut";

/// As in Llama's vocabulary, a word takes the space before it, and the rest of an indentation is
/// one token.
fn tokens(text: &str) -> Vec<String> {
    let mut tokens = Vec::new();
    for line in text.split('\n') {
        tokens.push("\n".to_owned());
        let code = line.trim_start();
        let indentation = line.len() - code.len();
        if indentation > 1 {
            tokens.push(" ".repeat(indentation - 1));
        }
        for (index, word) in code.split(' ').enumerate() {
            let space = if index > 0 || indentation > 0 {
                " "
            } else {
                ""
            };
            tokens.push(format!("{space}{word}"));
        }
    }
    tokens[0] = "<s>".to_owned();
    tokens
}

fn decoded_alone(token: &str) -> &str {
    token.strip_prefix(' ').unwrap_or(token)
}

/// Echoes the prompt for a model that is sure of the clean prefix's tokens.
fn echo(request: &Request) -> Reply {
    if request.body["echo"] != true {
        return request.reply_with(SUFFIX);
    }
    let expected = tokens(&format!("{STATEMENT}{CLEAN}"));
    let given = tokens(request.prompt());

    let mut token_logprobs = vec![Value::Null];
    let mut top_logprobs = vec![Value::Null];
    for (token, likeliest) in given.iter().zip(&expected).skip(1) {
        let probability: f64 = if token == likeliest { 0.96 } else { 0.01 };
        token_logprobs.push(json!(probability.ln()));
        top_logprobs.push(json!({
            decoded_alone(token): probability.ln(),
            decoded_alone(likeliest): 0.96_f64.ln(),
        }));
    }
    let logprobs = json!({
        "tokens": Vec::from_iter(given.iter().map(|token| decoded_alone(token))),
        "token_logprobs": token_logprobs,
        "top_logprobs": top_logprobs,
    });
    Reply::Json(json!({"choices": [{"text": request.prompt(), "logprobs": logprobs}]}))
}

#[test]
fn echoed_tokens_without_their_spaces_are_aligned() {
    let scratch = with_instances(1);

    complete(&scratch, &MockServer::new(echo), REWRITE).expect_exit(Exit::Done);

    let [clean, buggy] = &scratch.rows("out.jsonl")[..] else {
        panic!("wanted two samples");
    };
    assert_eq!(clean["settings"]["scoring"], "echo");
    assert_eq!(clean["gap"]["score"], json!(0.0));
    assert_eq!(clean["rewrite"]["action"], "none");
    assert_eq!(buggy["gap"], json!({"line": 4, "score": 0.95}));
}

#[test]
fn misspelt_candidates_are_refused_if_no_echo_aligns_them() {
    for (text, token) in [(" b", "b"), ("+", "+"), (" +", "token_id:718")] {
        let scratch = with_instances(1);
        let server = MockServer::new(move |_| {
            let logprobs = json!({"top_logprobs": [{token: -0.1}]});
            Reply::Json(json!({"choices": [{"text": text, "logprobs": logprobs}]}))
        });

        complete(&scratch, &server, REWRITE).expect(Exit::Fault, "without their leading space");

        assert!(!scratch.path("out.jsonl").exists());
    }
}
