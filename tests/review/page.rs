//! What the review page shows, and to whom, over plain HTTP.

use std::collections::BTreeSet;

use serde_json::json;

use super::{MARKUP, dropped_key, with_markup, with_pairs};
use crate::support::review_server::{Server, send};
use crate::support::{Place, column};

#[track_caller]
fn assert_shows(page: &str, texts: &[&str]) {
    for text in texts {
        assert!(page.contains(text), "{text:?} is not in:\n{page}");
    }
}

#[test]
fn each_bar_of_the_funnel_opens_its_records() {
    let place = with_pairs();
    let server = Server::start(&place, "one");
    let (overview, dropped) = (server.page("/"), place.rows("set/dropped.jsonl"));
    for reason in BTreeSet::from_iter(column(&dropped, "reason")) {
        assert_shows(&overview, &[&format!("href=\"/records?reason={reason}\"")]);
        let rows = dropped.iter().filter(|row| row["reason"] == reason);
        let keys: BTreeSet<_> = rows
            .map(|row| row["key"].as_str().unwrap().to_owned())
            .collect();
        assert_eq!(
            BTreeSet::from_iter(server.keys(&format!("reason={reason}"))),
            keys,
            "{reason}"
        );
    }
    assert_shows(
        &overview,
        &[
            "limit 20",
            "Instances by verdict",
            "reason=distance&amp;order=distance",
        ],
    );
    for key in server.keys("") {
        server.page(&format!("/records/{key}"));
    }
}

#[test]
fn filters_and_search_narrow_the_list() {
    let place = with_pairs();
    let server = Server::start(&place, "one");
    let (evidence, dropped) = (
        place.rows("set/evidence.jsonl"),
        place.rows("set/dropped.jsonl"),
    );
    let far = [
        dropped.iter().find(|row| row["distance"] == 50).unwrap()["key"]
            .as_str()
            .unwrap()
            .to_owned(),
    ];
    assert_eq!(server.keys("show=kept").len(), evidence.len());
    assert_eq!(
        server.keys("show=kept").len() + server.keys("show=dropped").len(),
        server.keys("q=&min=").len()
    );
    assert_eq!(server.keys("problem=P90004&min=50&max=50"), far);
    assert_eq!(server.keys("order=distance").last(), far.first());
    assert!(server.keys("order=shuffled").is_sorted());
    // The clean prefix, the buggy one, each suffix, and an id.
    for text in [
        "LAYERS+%2B+1",
        "for+width",
        "product+//+6",
        "len(flat)",
        "s900000036",
    ] {
        assert!(
            server.keys(&format!("q={text}")).contains(&far[0]),
            "{text}"
        );
    }
    // A kept pair's buggy prefix, and the id of its identical twin.
    for text in ["if+a+%3C+12", "s900000005"] {
        assert_eq!(
            server.keys(&format!("q={text}&show=kept")),
            column(&evidence[..1], "key"),
            "{text}"
        );
    }
    assert_eq!(server.keys("q=ferry"), server.keys("problem=p90001"));
    assert_shows(
        &server.page("/records?q=nowhere&page=99"),
        &["No record fits"],
    );
    for (path, status) in [
        ("/records?min=x", 400),
        ("/records?shwo=kept", 400),
        ("/records/0", 404),
        ("/x", 404),
    ] {
        assert_eq!(server.get(path).status, status, "{path}");
    }
}

#[test]
fn a_pair_is_shown_with_its_evidence_and_whether_keep_can_restore_it() {
    let place = with_pairs();
    let server = Server::start(&place, "one");
    let page = |key: &str| server.page(&format!("/records/{key}"));
    let kept = page(column(&place.rows("set/evidence.jsonl"), "key")[0]);
    assert_shows(
        &kept,
        &[
            "A ferry ride costs",
            "<mark>&lt;</mark>",
            "<mark>&lt;=</mark>",
            "how the rejected program",
        ],
    );
    assert_shows(
        &kept,
        &[
            "12 100",
            "\"expected\">\n50\n",
            "\"actual\">\n100\n",
            "s900000005 → s900000006",
        ],
    );
    assert_shows(
        &page(&dropped_key(&place, "distance")),
        &["is a heuristic", "limit 20"],
    );
    assert_shows(
        &page(&dropped_key(&place, "same_prefix")),
        &["cannot restore it"],
    );
}

#[test]
fn a_mutants_cuts_are_one_record_and_long_lists_have_pages() {
    let place = Place::new();
    let problem = |id| {
        crate::support::problem(
            id,
            &format!("{}    return n\n", "    n += 1\n".repeat(26)),
            "candidate(0) == 26",
        )
    };
    place.write_rows("problems.jsonl", &[problem("T/10"), problem("T/9")]);
    place.ok("build humaneval --input problems.jsonl --out set");
    let server = Server::start(&place, "one");
    let (first, second) = (server.keys(""), server.keys("page=2"));
    assert_eq!((first.len(), second.len()), (50, 2));
    assert_eq!(server.keys("problem=T/9"), first[..26]);
    assert_eq!(server.keys("change=%2B%3D+-%3D"), first);
    let page = server.page(&format!("/records/{}", first[0]));
    assert_shows(
        &page,
        &[
            "all 26 cuts",
            "<div class=\"statement\">Do it.</div>",
            "1 of 52",
        ],
    );
    assert_eq!(page.matches('✂').count(), 26);
    assert_shows(
        &server.page(&format!("/records/{}", second[0])),
        &["records?page=2#"],
    );
    assert_shows(&server.page("/"), &["Instances by operator", "+= → -="]);
}

#[test]
fn markup_in_code_statements_reasons_and_addresses_stays_text() {
    let place = with_markup();
    let server = Server::start(&place, "<img");
    let key = server.keys("").remove(0);
    assert_eq!(
        server
            .post(&key, &json!({"decision": "exclude", "reason": MARKUP}))
            .status,
        200
    );
    let query = "q=%22%3E%3Cimg+id%3Dinjected%3E&change=%3Cimg+id%3Dinjected%3E";
    let (detail, list) = (
        format!("/records/{key}?{query}"),
        format!("/records?{query}"),
    );
    for path in [
        "/",
        "/records",
        &detail,
        &list,
        "/records/%3Cimg+id%3Dinjected%3E",
    ] {
        let page = server.get(path).body;
        assert_eq!(
            (
                page.matches("<img").count(),
                page.matches("</script>").count()
            ),
            (1, 1),
            "{path}: {page}"
        );
    }
    assert_shows(&server.page(&detail), &["Say &lt;&#x2f;script&gt;"]);
}

#[test]
fn only_the_page_itself_on_loopback_is_answered() {
    let place = with_pairs();
    let server = Server::start(&place, "one");
    let own = server.host.as_str();
    assert!(own.starts_with("127.0.0.1:"));
    assert_shows(
        &server.get("/").head,
        &["content-security-policy: default-src 'none'; script-src 'self';"],
    );
    for path in ["GET /", "GET /page.js", "GET /nothing"] {
        for host in [
            "other.example",
            "localhost.other.example",
            "127.0.0.1:80.other.example",
            "",
        ] {
            assert_eq!(send(own, path, &[("Host", host)], "").status, 403, "{host}");
        }
    }
    assert_eq!(
        send(own, "GET /", &[("Host", "localhost:9")], "").status,
        200
    );

    let (key, body) = (server.keys("").remove(0), r#"{"decision": "exclude"}"#);
    let headers = [("Host", own), ("Content-Type", "application/json")];
    let post =
        |headers: &[(&str, &str)]| send(own, &format!("POST /records/{key}"), headers, body).status;
    assert_eq!(post(&headers), 403);
    for origin in [
        "http://other.example",
        "null",
        "http://127.0.0.1:9",
        &format!("http://{own}.other.example"),
    ] {
        assert_eq!(
            post(&[headers[0], headers[1], ("Origin", origin)]),
            403,
            "{origin}"
        );
    }
    assert_eq!(
        post(&[
            ("Host", "other.example"),
            headers[1],
            ("Origin", "http://other.example")
        ]),
        403
    );
    for body in [
        json!({}),
        json!({"decision": "drop"}),
        json!({"decision": "keep", "reason": "x".repeat(2001)}),
    ] {
        assert!(
            (400..500).contains(&server.post(&key, &body).status),
            "{body}"
        );
    }
    assert_eq!(server.post("0", &json!({"decision": "keep"})).status, 404);
    assert!(!place.path("set/decisions.jsonl").exists());
}

#[test]
fn what_cannot_be_reviewed_is_named() {
    let place = with_pairs();
    let review = |folder: &str| place.run(&format!("review {folder} --port 0 --reviewer one"));
    review("absent").expect(2, "absent");
    review("set/instances.jsonl").expect(2, "name the folder");
    review("tmp").expect(2, "has no manifest.json");
    let server = Server::start(&place, "one");
    let port = server.host.split(':').nth(1).unwrap();
    place
        .run(&format!("review set --port {port}"))
        .expect(3, "--port 0 picks a free one");

    place.write(
        "set/decisions.jsonl",
        "{\"key\": \"k\", \"decision\": \"drop\"}\n",
    );
    review("set").expect(2, "decisions.jsonl, line 1");
    place.write(
        "set/dropped.jsonl",
        &place.read("set/dropped.jsonl").as_bytes()[..1000],
    );
    review("set").expect(2, "dropped.jsonl, line 2");
    place.write("set/instances.jsonl", "");
    review("set").expect(2, "evidence.jsonl, line 1: has no line in instances.jsonl");
}
