//! Keeps other web sites and other users away from the page. Any site can make a browser send
//! requests to a local port.

use axum::extract::{ConnectInfo, Request};
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::visitor::Visitor;

const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; \
    frame-ancestors 'none'";

/// The name and the value of each header that every response gets.
const RESPONSE_HEADERS: [(&str, &str); 5] = [
    ("content-security-policy", CONTENT_SECURITY_POLICY),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

const LOOPBACK_NAMES: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

/// Stands before every route.
pub(super) async fn guard(
    ConnectInfo(visitor): ConnectInfo<Visitor>,
    request: Request,
    next: Next,
) -> Response {
    let mut response = match check_sender(visitor, &request) {
        Ok(()) => next.run(request).await,
        Err(why) => (StatusCode::FORBIDDEN, why).into_response(),
    };
    let headers = response.headers_mut();
    for (name, value) in RESPONSE_HEADERS {
        headers.insert(name, HeaderValue::from_static(value));
    }
    response
}

/// The error says why the request is refused.
fn check_sender(visitor: Visitor, request: &Request) -> Result<(), &'static str> {
    if !visitor.is_welcome {
        return Err("This page is another user's. Start your own with `bugsmith review`.");
    }

    // A site that points its own name at this machine still sends that name as the host.
    let host = header_text(request, header::HOST).unwrap_or_default();
    if !is_loopback(host) {
        return Err("This page answers only as 127.0.0.1 or localhost.");
    }

    let only_reads = request.method().is_safe();
    let origin = header_text(request, header::ORIGIN).unwrap_or_default();
    if !only_reads && origin.strip_prefix("http://") != Some(host) {
        return Err("A decision must come from the page itself: its Origin differs.");
    }
    Ok(())
}

fn header_text(request: &Request, name: HeaderName) -> Option<&str> {
    request.headers().get(name)?.to_str().ok()
}

/// Any port will do, since an SSH tunnel may forward another.
fn is_loopback(host: &str) -> bool {
    let name = match host.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() => name,
        _ => host,
    };
    LOOPBACK_NAMES
        .iter()
        .any(|loopback| loopback.eq_ignore_ascii_case(name))
}
