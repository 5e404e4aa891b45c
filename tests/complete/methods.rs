//! What each method of `bugsmith complete` makes of a prefix, against a mock.

use serde_json::{Value, json};

use super::{BUGGY, CLEAN, REST, STATEMENT, command, complete, place};
use crate::support::mock_server::{Asked, Mock, Reply};
use crate::support::{Run, column};

/// Tokens that start at white space, so that `-=` is one.
fn tokens(text: &str) -> Vec<String> {
    text.replace(' ', "\0 ")
        .replace('\n', "\0\n")
        .split('\0')
        .filter(|token| !token.is_empty())
        .map(Into::into)
        .collect()
}

/// A model that is 96% sure of the clean program, and gives any other token 1%.
fn likeliest(position: usize) -> (String, f64) {
    (
        tokens(&format!("{STATEMENT}{CLEAN}"))
            .get(position)
            .cloned()
            .unwrap_or("?".into()),
        0.96_f64.ln(),
    )
}

/// A server with `echo` and `suffix`.
fn able(asked: &Asked) -> Reply {
    if let Some(suffix) = asked.body["suffix"].as_str() {
        let choices = json!([{"text": "\n    n += a\n    more"}]);
        return Reply::Json(json!({"choices": choices, "usage": {"prompt_tokens": suffix.len()}}));
    }
    if asked.body["echo"] != true {
        return asked.say(REST);
    }
    let tokens = tokens(asked.prompt());
    let (mut own, mut top) = (vec![Value::Null], vec![Value::Null]);
    for (position, token) in tokens.iter().enumerate().skip(1) {
        let (best, logprob) = likeliest(position);
        own.push(json!(if best == *token {
            logprob
        } else {
            0.01_f64.ln()
        }));
        top.push(json!({best: logprob}));
    }
    let logprobs = json!({"tokens": tokens, "token_logprobs": own, "top_logprobs": top});
    Reply::Json(json!({"choices": [{"text": asked.prompt(), "logprobs": logprobs}]}))
}

/// A server that takes `echo` and `suffix`, and does nothing with them.
fn ignoring(asked: &Asked) -> Reply {
    if asked.body["logprobs"].is_null() {
        return asked.say(REST);
    }
    let (token, logprob) = likeliest(tokens(asked.prompt()).len());
    let logprobs = json!({"content": [{"top_logprobs": [{"token": token, "logprob": logprob}]}]});
    Reply::Json(json!({"choices": [{"text": token, "logprobs": logprobs}]}))
}

#[test]
fn removal_completes_from_the_statement() {
    let (place, mock) = (place(1), Mock::new(|asked| asked.say(REST)));
    complete(&place, &mock, "--method removal").expect(0, "");
    for row in place.rows("out.jsonl") {
        assert_eq!(row["solution"], format!("{STATEMENT}{REST}"));
        assert_eq!(
            (&row["removed_lines"], &row["prefix_kept"]),
            (&json!(3), &json!(false))
        );
    }
    assert_eq!(mock.asked().len(), 1, "both modes come to one prompt");
}

#[test]
fn the_surprising_line_is_infilled_where_the_server_can() {
    let (place, mock) = (place(1), Mock::new(able));
    complete(&place, &mock, "--method rewrite-complete").expect(0, "");
    let rows = place.rows("out.jsonl");
    assert_eq!(
        column(&rows, "solution"),
        [&format!("{STATEMENT}{CLEAN}{REST}"); 2]
    );
    assert_eq!(
        (&rows[0]["gap"]["score"], &rows[0]["rewrite"]),
        (&json!(0.0), &json!({"action": "none"}))
    );
    assert_eq!(rows[1]["gap"], json!({"line": 4, "score": 0.95}));
    assert_eq!(
        rows[1]["rewrite"],
        json!({"action": "infill", "from": "    n -= a", "to": "    n += a"})
    );
    assert_eq!(
        (&rows[1]["settings"]["scoring"], &rows[1]["prefix_kept"]),
        (&json!("echo"), &json!(false))
    );
    complete(&place, &mock, "--method rewrite-complete --rewrite cut")
        .expect(2, r#"rewrite "infill", not "cut""#);

    complete(
        &place,
        &mock,
        "--method rewrite-complete --mode buggy --threshold 0.97 --out 2",
    )
    .expect(0, "");
    let row = &place.rows("2")[0];
    assert_eq!(
        (&row["gap"]["line"], &row["prefix_kept"]),
        (&json!(4), &json!(true))
    );
}

#[test]
fn ignored_echo_and_suffix_get_stated_fallbacks() {
    let (place, mock) = (place(1), Mock::new(ignoring));
    let arguments = "--method rewrite-complete --mode buggy";
    complete(&place, &mock, &format!("{arguments} --rewrite infill")).expect(3, "ignores `suffix`");
    complete(&place, &mock, arguments)
        .expect(0, "one request a position")
        .expect(0, "cutting before the line");
    let row = &place.rows("out.jsonl")[0];
    assert_eq!(row["solution"], format!("{STATEMENT}\n    a = 1{REST}"));
    assert_eq!(
        (&row["gap"]["line"], &row["rewrite"]["action"]),
        (&json!(4), &json!("cut"))
    );
    assert_eq!(row["settings"]["scoring"], "guessed-positions");
    complete(&place, &Mock::new(|asked| asked.say(REST)), arguments)
        .expect(3, "no log-probabilities");
}

#[test]
fn a_position_that_prefixes_share_is_scored_once() {
    let (place, mock) = (place(3), Mock::new(ignoring));
    complete(&place, &mock, "--method rewrite-complete").expect(0, "");
    let is_shared =
        |asked: &&Asked| asked.prompt() == STATEMENT && !asked.body["logprobs"].is_null();
    assert_eq!(mock.asked().iter().filter(is_shared).count(), 1);
}

#[test]
fn a_template_infills_through_the_prompt() {
    let mock = Mock::new(|asked| {
        if asked.prompt().starts_with("<P>") {
            asked.say("n += a<EOT>")
        } else {
            able(asked)
        }
    });
    let place = place(1);
    complete(
        &place,
        &mock,
        "--method rewrite-complete --mode buggy --fill-template <P>{prefix}<S>{suffix}<M>",
    )
    .expect(0, "");
    assert!(
        mock.asked()
            .iter()
            .any(|asked| asked.prompt() == format!("<P>{STATEMENT}\n    a = 1<S>\n    b = 2<M>"))
    );
    assert_eq!(
        place.rows("out.jsonl")[0]["solution"],
        format!("{STATEMENT}{CLEAN}{REST}")
    );
}

#[test]
fn a_model_or_a_command_repairs_the_completed_program() {
    let mock = Mock::new(|asked| match asked.prompt() {
        prompt if prompt.contains("smallest change") => {
            asked.say(&format!("```\n{STATEMENT}{CLEAN}{REST}\n```"))
        }
        prompt if prompt.contains("bug fixed") => asked.say(&format!("{CLEAN}{REST}")),
        _ => asked.say(REST),
    });
    let place = place(1);
    let run = |out: &str, more: &[&str]| {
        Run::of(
            command(
                &place,
                &mock.endpoint(),
                &format!("--method complete-rewrite --out {out}"),
            )
            .args(more),
        )
    };
    let ways: [&[&str]; 3] = [
        &[],
        &["--rewrite-model", "h", "--rewrite-api", "chat"],
        &["--repair-command", "sed s/-=/+=/"],
    ];
    for (out, way) in ["0", "1", "2"].into_iter().zip(ways) {
        run(out, way).expect(0, "");
        let rows = place.rows(out);
        assert_eq!(
            column(&rows, "solution"),
            [&format!("{STATEMENT}{CLEAN}{REST}"); 2]
        );
        assert_eq!(column(&rows, "repair"), ["unchanged", "changed"]);
    }
    run("3", &["--repair-command", "true"]).expect(0, "");
    assert_eq!(column(&place.rows("3"), "repair"), ["unusable"; 2]);
    run("4", &["--repair-command", "exit 7"]).expect(3, "the repair command failed on i0");
    run("4", &["--repair-command", "./missing"]).expect(2, "the repair command failed on i0");
}

#[test]
fn a_chat_model_that_mends_the_prefix_is_found_out() {
    let place = place(1);
    let mock =
        Mock::new(|asked| asked.say(&format!("Sure:\n```python\ndef f(n):{CLEAN}{REST}\n```")));
    complete(&place, &mock, "--api chat").expect(0, "");
    let rows = place.rows("out.jsonl");
    assert_eq!(
        (&rows[0]["prefix_kept"], &rows[1]["prefix_kept"]),
        (&json!(true), &json!(false))
    );
    assert!(mock.asked()[1].prompt().contains(BUGGY));
}

#[test]
fn a_helper_that_the_stop_strings_cut_off_is_fetched() {
    const WHOLE: &str = "\n    return g(n)\n\ndef g(n):\n    return n";
    let mock = Mock::new(|asked| {
        asked.say(&format!("{STATEMENT}{CLEAN}{WHOLE}\nf(1)")[asked.prompt().len()..])
    });
    let place = place(1);
    complete(&place, &mock, "--mode clean").expect(0, "");
    let row = &place.rows("out.jsonl")[0];
    assert_eq!(
        (&row["completion"], &row["continued"]),
        (&json!(WHOLE), &json!(true))
    );
}
