//! Posts JSON to a server, and tries again while that can help.

use std::net::IpAddr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};
use std::{io, thread};

use backon::{BackoffBuilder, ExponentialBuilder};
use serde_json::Value;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

use crate::{Api, Error};

const MAX_REPLY_BYTES: u64 = 256 << 20;
/// A server that asks for a longer wait has run out of quota, and the user should hear of it.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(3600);
/// How OpenAI, vLLM, llama.cpp and TGI say that a prompt is too long.
const TOO_LONG: [&str; 7] = [
    "context length",
    "context_length",
    "context size",
    "context window",
    "maximum model length",
    "`inputs` tokens",
    "`inputs` must have less",
];

/// How to reach a model. It has no `Debug`, which would print the key.
#[derive(Clone)]
pub struct Server {
    /// The address before `/completions`. One without a path gets `/v1`.
    pub endpoint: String,
    pub model: String,
    pub api: Api,
    pub key: Option<String>,
    /// For each attempt.
    pub timeout: Duration,
    pub retries: usize,
    /// Hears of each retry and each fallback.
    pub warn: fn(&str),
}

#[derive(Clone, Copy)]
pub(crate) enum Route {
    Generate(Api),
    /// llama.cpp's own, beside `/v1`.
    Tokenize,
}

enum Fault {
    Final(Error),
    Passing {
        cause: String,
        retry_after: Option<Duration>,
    },
}

pub(crate) struct Transport {
    pub(crate) server: Server,
    base: String,
    /// It may hold a secret, so messages leave it out.
    query: String,
    agent: ureq::Agent,
    /// `Retry-After` holds back every thread, since the limit is on all of them.
    quiet_until: Mutex<Instant>,
    answered: AtomicBool,
}

impl Transport {
    pub(crate) fn new(server: Server) -> Result<Self, Error> {
        let (base, uri) = base_of(&server.endpoint)?;
        if server
            .key
            .as_ref()
            .is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic()))
        {
            return Err(Error::Settings(
                "the key has characters that cannot be sent in a header".into(),
            ));
        }
        let mut config = ureq::Agent::config_builder()
            .tls_config(
                TlsConfig::builder()
                    .root_certs(RootCerts::PlatformVerifier)
                    .build(),
            )
            .http_status_as_error(false)
            .max_redirects(0)
            .max_idle_connections(256)
            .max_idle_connections_per_host(256)
            // Servers commonly close an idle connection after five seconds.
            .max_idle_age(Duration::from_secs(3))
            .timeout_connect(Some(Duration::from_secs(20)))
            .timeout_global(Some(server.timeout));
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        if host == "localhost"
            || host
                .parse()
                .is_ok_and(|address: IpAddr| address.is_loopback())
        {
            config = config.proxy(None);
        }
        Ok(Self {
            server,
            base,
            query: uri
                .query()
                .map(|query| format!("?{query}"))
                .unwrap_or_default(),
            agent: config.build().new_agent(),
            quiet_until: Mutex::new(Instant::now()),
            answered: AtomicBool::new(false),
        })
    }

    /// `read` turns the reply into a result, or says what is wrong with it. The request is then made again.
    pub(crate) fn post<T>(
        &self,
        route: Route,
        body: &Value,
        read: impl Fn(&Value) -> Result<T, String>,
    ) -> Result<T, Error> {
        let url = match route {
            Route::Generate(Api::Completions) => format!("{}/completions", self.base),
            Route::Generate(Api::Chat) => format!("{}/chat/completions", self.base),
            Route::Tokenize => format!(
                "{}/tokenize",
                self.base.strip_suffix("/v1").unwrap_or(&self.base)
            ),
        };
        let mut delays = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(250))
            .with_max_delay(Duration::from_secs(60))
            .with_max_times(self.server.retries)
            .with_jitter()
            .build();
        let (body, mut attempts) = (body.to_string(), 0);
        loop {
            let quiet = self.quiet_until().saturating_duration_since(Instant::now());
            thread::sleep(quiet);
            attempts += 1;
            let (cause, retry_after) = match self.attempt(&url, &body).map(|reply| read(&reply)) {
                Ok(Ok(result)) => return Ok(result),
                Ok(Err(cause)) => (cause, None),
                Err(Fault::Passing { cause, retry_after }) => (cause, retry_after),
                Err(Fault::Final(error)) => return Err(error),
            };
            let Some(delay) = delays.next() else {
                return Err(Error::Failed {
                    url,
                    attempts,
                    cause,
                });
            };
            if let Some(wait) = retry_after {
                if wait > MAX_RETRY_AFTER {
                    let cause = format!("{cause}; it asks for a wait of {} s", wait.as_secs());
                    return Err(Error::Failed {
                        url,
                        attempts,
                        cause,
                    });
                }
                let mut until = self.quiet_until();
                *until = (*until).max(Instant::now() + wait);
            }
            let delay = delay.max(retry_after.unwrap_or_default());
            (self.server.warn)(&format!(
                "{url}: {cause}; trying again in {:.1} s",
                delay.as_secs_f64()
            ));
            thread::sleep(delay);
        }
    }

    fn quiet_until(&self) -> MutexGuard<'_, Instant> {
        self.quiet_until
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn attempt(&self, url: &str, body: &str) -> Result<Value, Fault> {
        let passing = |cause: String| Fault::Passing {
            cause,
            retry_after: None,
        };
        let mut request = self
            .agent
            .post(format!("{url}{}", self.query))
            .content_type("application/json");
        if let Some(key) = &self.server.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        let mut response = request.send(body).map_err(|error| {
            let cause = self.fit_to_print(&error.to_string());
            let broke_off = matches!(&error, ureq::Error::Io(error)
                if matches!(error.kind(), io::ErrorKind::UnexpectedEof | io::ErrorKind::ConnectionReset));
            // A server that has never answered is more likely a wrong address than a passing fault.
            if broke_off || self.answered.load(Ordering::Relaxed) {
                passing(cause)
            } else {
                Fault::Final(Error::Failed { url: url.to_owned(), attempts: 1, cause })
            }
        })?;
        self.answered.store(true, Ordering::Relaxed);
        let status = response.status().as_u16();
        let retry_after = response
            .headers()
            .get("retry-after")
            .and_then(|value| wait_of(value.to_str().ok()?));
        let bytes = response
            .body_mut()
            .with_config()
            .limit(MAX_REPLY_BYTES)
            .read_to_vec();
        if response.status().is_success() {
            let bytes = bytes.map_err(|cause| passing(format!("the reply is cut off: {cause}")))?;
            // A token can end inside a character.
            let text = String::from_utf8_lossy(&bytes);
            let reply: Value = serde_json::from_str(&text).map_err(|cause| {
                passing(format!("the reply is cut off or is not JSON: {cause}"))
            })?;
            // A gateway that has sent its status before the model failed can only say so in the body.
            if !reply["error"].is_null() && reply["choices"][0].is_null() {
                return Err(passing(format!(
                    "the reply is an error: {}",
                    self.fit_to_print(&message_of(&text))
                )));
            }
            return Ok(reply);
        }
        let text = String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned();
        let message = self.fit_to_print(&message_of(&text));
        let too_long = status == 413
            || TOO_LONG
                .iter()
                .any(|sign| text.to_lowercase().contains(sign));
        Err(match status {
            400 | 413 | 422 if too_long => Fault::Final(Error::Context(message)),
            408 | 409 | 429 | 500 | 502.. => Fault::Passing {
                cause: format!("status {status}: {message}"),
                retry_after,
            },
            _ => Fault::Final(Error::Refused {
                url: url.to_owned(),
                status,
                message,
            }),
        })
    }

    /// One short line without the key, which some servers quote when they refuse it.
    fn fit_to_print(&self, text: &str) -> String {
        let secrets = self
            .server
            .key
            .iter()
            .chain([&self.query])
            .filter(|secret| !secret.is_empty());
        let text = secrets.fold(text.to_owned(), |text, secret| {
            text.replace(secret, "[hidden]")
        });
        text.trim()
            .chars()
            .map(|letter| if letter.is_control() { ' ' } else { letter })
            .take(400)
            .collect()
    }
}

fn base_of(endpoint: &str) -> Result<(String, Uri), Error> {
    let wrong = || {
        Error::Settings("the endpoint must be an address such as http://127.0.0.1:8080/v1".into())
    };
    let uri: Uri = endpoint.parse().map_err(|_| wrong())?;
    let (Some(scheme @ ("http" | "https")), Some(authority)) = (uri.scheme_str(), uri.authority())
    else {
        return Err(wrong());
    };
    if authority.as_str().contains('@') {
        return Err(Error::Settings(
            "the endpoint holds a password; put the key in the environment".into(),
        ));
    }
    let path = uri.path().trim_end_matches('/');
    let path = match ["/chat/completions", "/completions"]
        .iter()
        .find_map(|route| path.strip_suffix(route))
    {
        Some(base) => base,
        None if path.is_empty() => "/v1",
        None => path,
    };
    Ok((format!("{scheme}://{authority}{path}"), uri))
}

/// `Retry-After` is a number of seconds or a date.
fn wait_of(header: &str) -> Option<Duration> {
    match header.trim().parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => httpdate::parse_http_date(header)
            .ok()?
            .duration_since(SystemTime::now())
            .ok(),
    }
}

fn message_of(body: &str) -> String {
    let reply: Value = serde_json::from_str(body).unwrap_or_default();
    let places = [
        &reply["error"]["message"],
        &reply["error"],
        &reply["message"],
        &reply["detail"],
    ];
    places
        .into_iter()
        .find_map(Value::as_str)
        .unwrap_or(body)
        .to_owned()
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
            assert_eq!(
                base_of(&format!("http://127.0.0.1:1{path}")).unwrap().0,
                "http://127.0.0.1:1/v1"
            );
        }
        for endpoint in [
            "",
            "127.0.0.1:1",
            "ftp://127.0.0.1",
            "http://me:secret@127.0.0.1",
        ] {
            assert!(
                !base_of(endpoint)
                    .unwrap_err()
                    .to_string()
                    .contains("secret")
            );
        }
    }

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        assert_eq!(wait_of("1.5"), Some(Duration::from_millis(1500)));
        assert!(wait_of("Fri, 31 Dec 9999 23:59:59 GMT").unwrap() > MAX_RETRY_AFTER);
        for header in ["-1", "NaN", "soon", "Thu, 01 Jan 1970 00:00:01 GMT"] {
            assert_eq!(wait_of(header), None);
        }
    }
}
