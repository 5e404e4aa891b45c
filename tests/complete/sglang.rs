//! A mock of SGLang in its deterministic mode, which copies a request's seed to all its choices.

use super::{complete, with_instances};
use crate::support::mock_server::{MockServer, Reply, Request};
use crate::support::{Exit, count_distinct};

fn give_every_choice_one_seed(request: &Request) -> Reply {
    if request.is_probe() && request.body["n"].is_null() {
        return request.reply_to_probe();
    }
    request.reply_with(&format!("\n    return {}", request.body["seed"]))
}

#[test]
fn choices_that_share_a_seed_are_asked_for_one_by_one() {
    for api in ["completions", "chat"] {
        let scratch = with_instances(1);
        let server = MockServer::raw(give_every_choice_one_seed);

        complete(
            &scratch,
            &server,
            &format!("--mode clean -n 48 --api {api}"),
        )
        .expect(Exit::Done, "as if they had one seed");

        let samples = scratch.rows("out.jsonl");
        assert_eq!(count_distinct(&samples, "solution"), 48);
        for sample in samples {
            assert_eq!(
                sample["completion"],
                format!("\n    return {}", sample["seed"])
            );
        }
    }
}

#[test]
fn choices_with_seeds_of_their_own_stay_in_batches() {
    let scratch = with_instances(1);
    let server = MockServer::new(super::return_the_seed);

    let run = complete(&scratch, &server, "--mode clean -n 48").expect_exit(Exit::Done);

    assert_eq!(server.requests().len(), 3);
    assert!(!run.stderr.contains("warning"), "{}", run.stderr);
}
