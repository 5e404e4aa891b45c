//! Posts JSON to a server, and tries again while that can help.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{io, thread};

use backon::{BackoffBuilder, ExponentialBuilder};
use bugsmith_messages::Progress;
use parking_lot::Mutex;
use serde_json::Value;
use ureq::tls::{RootCerts, TlsConfig};

use crate::endpoint::{Endpoint, Route};
use crate::response::{Fault, Response, Secrets};
use crate::{Error, Server};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
const MAX_IDLE_CONNECTIONS: usize = 256;
/// Servers commonly close an idle connection after five seconds.
const MAX_IDLE_AGE: Duration = Duration::from_secs(3);

const FIRST_RETRY_DELAY: Duration = Duration::from_millis(250);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(60);
/// A server that asks for a longer wait has run out of quota, and the user should hear of it.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(3600);

/// The connections to one server. Threads can share it.
pub(crate) struct Transport<'a> {
    pub(crate) server: Server,
    progress: &'a dyn Progress,
    endpoint: Endpoint,
    secrets: Secrets,
    agent: ureq::Agent,
    /// `Retry-After` holds back every thread, since the server's limit is on all of them.
    quiet_until: Mutex<Instant>,
    has_ever_answered: AtomicBool,
}

impl<'a> Transport<'a> {
    /// Checks the settings. It sends nothing yet.
    pub(crate) fn new(server: Server, progress: &'a dyn Progress) -> Result<Self, Error> {
        let endpoint = Endpoint::parse(&server.endpoint)?;
        let key = server.key.clone().unwrap_or_default();
        if !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            let message = "the key has characters that cannot be sent in a header";
            return Err(Error::Settings(message.into()));
        }

        Ok(Self {
            secrets: Secrets(vec![key, endpoint.query.clone()]),
            agent: new_agent(&endpoint, server.timeout),
            server,
            progress,
            endpoint,
            quiet_until: Mutex::new(Instant::now()),
            has_ever_answered: AtomicBool::new(false),
        })
    }

    /// Posts `body`, and has `read` turn the reply into a result. If `read` says instead what is
    /// wrong with the reply, the request is made again.
    pub(crate) fn post<T>(
        &self,
        route: Route,
        body: &Value,
        read: impl Fn(&Value) -> Result<T, String>,
    ) -> Result<T, Error> {
        let url = self.endpoint.url(route);
        let body = body.to_string();
        let mut delays = retry_delays(self.server.retries);

        let mut attempts = 0;
        loop {
            self.wait_while_quiet();
            attempts += 1;
            let result = self
                .attempt(route, &body, attempts)
                .and_then(|reply| read(&reply).map_err(Fault::temporary));
            let (cause, retry_after) = match result {
                Ok(result) => return Ok(result),
                Err(Fault::Final(error)) => return Err(error),
                Err(Fault::Temporary { cause, retry_after }) => (cause, retry_after),
            };

            let Some(mut delay) = delays.next() else {
                return Err(Error::failed(url, attempts, cause));
            };
            if let Some(wait) = retry_after {
                if wait > MAX_RETRY_AFTER {
                    let cause = format!("{cause}; it asks for a wait of {} s", wait.as_secs());
                    return Err(Error::failed(url, attempts, cause));
                }
                self.keep_quiet_for(wait);
                delay = delay.max(wait);
            }

            let seconds = delay.as_secs_f64();
            self.warn(&format!("{url}: {cause}; trying again in {seconds:.1} s"));
            thread::sleep(delay);
        }
    }

    pub(crate) fn warn(&self, message: &str) {
        self.progress.warn(message);
        (self.server.warn)(message);
    }

    /// Makes the request once. `attempt` counts from 1.
    fn attempt(&self, route: Route, body: &str, attempt: usize) -> Result<Value, Fault> {
        let url = self.endpoint.url(route);
        let started = Instant::now();
        let response = self.send(&url, body);

        // The event names the route alone, so that no part of the user's address can leak.
        tracing::debug!(
            route = route.path(),
            status = response.as_ref().ok().map(|got| got.status.as_u16()),
            attempt,
            wall = ?started.elapsed(),
            "asked the server"
        );

        match response {
            Ok(response) => response.into_reply(&url, &self.secrets),
            Err(error) => Err(self.fault_without_response(url, &error)),
        }
    }

    fn send(&self, url: &str, body: &str) -> Result<Response, ureq::Error> {
        let mut request = self
            .agent
            .post(format!("{url}{}", self.endpoint.query))
            .content_type("application/json");
        if let Some(key) = &self.server.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }

        let response = request.send(body)?;
        self.has_ever_answered.store(true, Ordering::Relaxed);
        Ok(Response::receive(response))
    }

    fn fault_without_response(&self, url: String, error: &ureq::Error) -> Fault {
        let cause = self.secrets.fit_to_print(&error.to_string());
        if is_broken_connection(error) || self.has_ever_answered.load(Ordering::Relaxed) {
            return Fault::temporary(cause);
        }
        // If nothing has ever answered there, a wrong address is likelier than a temporary fault.
        Fault::Final(Error::failed(url, 1, cause))
    }

    fn wait_while_quiet(&self) {
        let until = *self.quiet_until.lock();
        thread::sleep(until.saturating_duration_since(Instant::now()));
    }

    fn keep_quiet_for(&self, wait: Duration) {
        let mut until = self.quiet_until.lock();
        *until = Instant::max(*until, Instant::now() + wait);
    }
}

fn new_agent(endpoint: &Endpoint, timeout: Duration) -> ureq::Agent {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .build();
    let mut config = ureq::Agent::config_builder()
        .tls_config(tls)
        .http_status_as_error(false)
        .max_redirects(0)
        .max_idle_connections(MAX_IDLE_CONNECTIONS)
        .max_idle_connections_per_host(MAX_IDLE_CONNECTIONS)
        .max_idle_age(MAX_IDLE_AGE)
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_global(Some(timeout));
    // A proxy would reach its own machine's loopback, and not ours.
    if endpoint.is_loopback {
        config = config.proxy(None);
    }
    config.build().new_agent()
}

/// The wait before each retry.
fn retry_delays(retries: usize) -> impl Iterator<Item = Duration> {
    ExponentialBuilder::new()
        .with_min_delay(FIRST_RETRY_DELAY)
        .with_max_delay(MAX_RETRY_DELAY)
        .with_max_times(retries)
        .with_jitter()
        .build()
}

/// Whether something accepted the connection, and then closed it without an answer.
fn is_broken_connection(error: &ureq::Error) -> bool {
    let ureq::Error::Io(error) = error else {
        return false;
    };
    matches!(
        error.kind(),
        io::ErrorKind::UnexpectedEof | io::ErrorKind::ConnectionReset
    )
}
