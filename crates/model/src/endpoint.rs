//! A server's address, and the routes under it.

use std::net::IpAddr;

use ureq::http::Uri;

use crate::{Api, Error};

/// The path of an endpoint that is given without one.
const DEFAULT_PATH: &str = "/v1";

/// What a request asks the server to do.
#[derive(Clone, Copy)]
pub(crate) enum Route {
    Generate(Api),
    /// Only llama.cpp has this route. It lies beside `/v1`, and not under it.
    Tokenize,
}

impl Route {
    pub(crate) fn path(self) -> &'static str {
        match self {
            Self::Generate(Api::Completions) => "/completions",
            Self::Generate(Api::Chat) => "/chat/completions",
            Self::Tokenize => "/tokenize",
        }
    }
}

/// An address that has been checked. It has no user name and no password.
pub(crate) struct Endpoint {
    /// The part before a route's path.
    base: String,
    /// The query with its `?`, or nothing. It may hold a secret, so messages leave it out.
    pub(crate) query: String,
    pub(crate) is_loopback: bool,
}

impl Endpoint {
    /// No error quotes `address`, since it may hold a secret.
    pub(crate) fn parse(address: &str) -> Result<Self, Error> {
        let uri: Uri = address.parse().map_err(|_| not_an_address())?;
        let Some(scheme @ ("http" | "https")) = uri.scheme_str() else {
            return Err(not_an_address());
        };
        let authority = uri.authority().ok_or_else(not_an_address)?;
        if authority.as_str().contains('@') {
            let message = "the endpoint holds a password; put the key in the environment";
            return Err(Error::Settings(message.into()));
        }

        let query = match uri.query() {
            Some(query) => format!("?{query}"),
            None => String::new(),
        };
        Ok(Self {
            base: format!("{scheme}://{authority}{}", base_path(uri.path())),
            query,
            is_loopback: is_loopback(authority.host()),
        })
    }

    /// The address of a route without the query, so that messages can show it.
    pub(crate) fn url(&self, route: Route) -> String {
        let base = match route {
            Route::Generate(_) => &self.base,
            Route::Tokenize => self.base.strip_suffix(DEFAULT_PATH).unwrap_or(&self.base),
        };
        format!("{base}{}", route.path())
    }
}

fn not_an_address() -> Error {
    Error::Settings("the endpoint must be an address such as http://127.0.0.1:8080/v1".into())
}

/// The part of `path` before the route, which users often include.
fn base_path(path: &str) -> &str {
    let path = path.trim_end_matches('/');
    if path.is_empty() {
        return DEFAULT_PATH;
    }
    // The chat route comes first, because it ends in the other.
    for api in [Api::Chat, Api::Completions] {
        if let Some(base) = path.strip_suffix(Route::Generate(api).path()) {
            return base;
        }
    }
    path
}

fn is_loopback(host: &str) -> bool {
    let host = host.trim_matches(['[', ']']);
    match host.parse::<IpAddr>() {
        Ok(address) => address.is_loopback(),
        Err(_) => host == "localhost",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endpoint_may_be_written_in_several_ways() {
        for path in [
            "",
            "/",
            "/v1",
            "/v1/",
            "/v1/completions",
            "/v1/chat/completions?version=1",
        ] {
            let endpoint = Endpoint::parse(&format!("http://127.0.0.1:1{path}")).unwrap();
            assert_eq!(endpoint.base, "http://127.0.0.1:1/v1");
        }
    }

    #[test]
    fn a_bad_endpoint_is_refused_without_being_quoted() {
        for address in [
            "",
            "127.0.0.1:1",
            "ftp://127.0.0.1",
            "http://me:secret@127.0.0.1",
        ] {
            let error = Endpoint::parse(address).err().unwrap();
            assert!(!error.to_string().contains("secret"));
        }
    }
}
