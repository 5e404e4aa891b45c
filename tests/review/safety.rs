//! The review page escapes what it shows, and answers only requests of its own.

use serde_json::json;

use super::{MARKUP, assert_shows, serve_pairs, with_markup};
use crate::support::Exit;
use crate::support::http::send;
use crate::support::review_server::ReviewServer;

#[test]
fn markup_in_code_statements_reasons_and_addresses_stays_text() {
    let scratch = with_markup();
    let server = ReviewServer::start(&scratch, "<img");
    let key = server.keys("").remove(0);
    let decision = json!({"decision": "exclude", "reason": MARKUP});
    assert_eq!(server.post(&key, &decision).status, 200);

    let query = "q=%22%3E%3Cimg+id%3Dinjected%3E&change=%3Cimg+id%3Dinjected%3E";
    let record = format!("/records/{key}?{query}");
    let list = format!("/records?{query}");
    for path in [
        "/",
        "/records",
        &record,
        &list,
        "/records/%3Cimg+id%3Dinjected%3E",
    ] {
        // Every page has one image and one script of its own.
        let page = server.get(path).body;
        assert_eq!(page.matches("<img").count(), 1, "{path}: {page}");
        assert_eq!(page.matches("</script>").count(), 1, "{path}: {page}");
    }
    assert_shows(&server.page(&record), "Say &lt;&#x2f;script&gt;");
}

/// The status that the server gives to a request with this `Host` header.
fn status_with_host(server: &ReviewServer, request: &str, host: &str) -> u16 {
    send(&server.host, request, &[("Host", host)], "").status
}

#[test]
fn only_requests_to_loopback_are_answered() {
    let (_scratch, server) = serve_pairs();

    assert!(server.host.starts_with("127.0.0.1:"));
    let policy = "content-security-policy: default-src 'none'; script-src 'self';";
    assert_shows(&server.get("/").head, policy);

    for request in ["GET /", "GET /page.js", "GET /nothing"] {
        for host in [
            "other.example",
            "localhost.other.example",
            "127.0.0.1:80.other.example",
            "",
        ] {
            assert_eq!(status_with_host(&server, request, host), 403, "{host}");
        }
    }
    // Any port will do, since the page may be reached through a forwarded one.
    assert_eq!(status_with_host(&server, "GET /", "localhost:9"), 200);
}

/// Asks for the overview at the first argument's port as the second's user, and prints the status.
const ASK_AS_USER: &str = "\
import os, socket, sys
os.setuid(int(sys.argv[2]))
connection = socket.socket()
connection.connect((b'127.0.0.1', int(sys.argv[1])))
connection.sendall(b'GET / HTTP/1.1\\r\\nHost: localhost\\r\\n\\r\\n')
print(connection.recv(12).decode())";

#[test]
#[ignore = "needs root"]
fn another_user_of_the_machine_is_refused() {
    let (scratch, server) = serve_pairs();
    let (_, port) = server.host.split_once(':').unwrap();

    for (user, status) in [("0", "HTTP/1.1 200"), ("65534", "HTTP/1.1 403")] {
        scratch
            .run_program("python3", &["-c", ASK_AS_USER, port, user])
            .expect(Exit::Done, status);
    }
}

/// The status that the server gives to a good decision with these `Host` and `Origin` headers.
fn status_of_decision(server: &ReviewServer, key: &str, host: &str, origin: Option<&str>) -> u16 {
    let mut headers = vec![("Host", host), ("Content-Type", "application/json")];
    if let Some(origin) = origin {
        headers.push(("Origin", origin));
    }
    let request = format!("POST /records/{key}");
    let body = r#"{"decision": "exclude"}"#;
    send(&server.host, &request, &headers, body).status
}

#[test]
fn only_the_page_itself_can_decide_and_only_in_due_form() {
    let (scratch, server) = serve_pairs();
    let key = server.keys("").remove(0);
    let own = server.host.as_str();

    assert_eq!(status_of_decision(&server, &key, own, None), 403);
    for origin in [
        "http://other.example",
        "null",
        "http://127.0.0.1:9",
        &format!("http://{own}.other.example"),
    ] {
        let status = status_of_decision(&server, &key, own, Some(origin));
        assert_eq!(status, 403, "{origin}");
    }
    let status = status_of_decision(&server, &key, "other.example", Some("http://other.example"));
    assert_eq!(status, 403);

    for body in [
        json!({}),
        json!({"decision": "drop"}),
        json!({"decision": "keep", "reason": "x".repeat(2001)}),
    ] {
        let status = server.post(&key, &body).status;
        assert!((400..500).contains(&status), "{body}");
    }
    assert_eq!(server.post("0", &json!({"decision": "keep"})).status, 404);

    assert!(!scratch.path("set/decisions.jsonl").exists());
}
