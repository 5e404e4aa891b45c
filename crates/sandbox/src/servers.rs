//! One worker's fork servers.

use std::sync::atomic::Ordering;

use crate::Error;
use crate::imports::Imports;
use crate::interference::run_undisturbed;
use crate::request::Request;
use crate::server::{Exit, Server};
use crate::shared::Shared;

/// A server for each variant of [`Imports`], which is started when it is first needed.
#[derive(Default)]
pub(crate) struct Servers([Option<Server>; Imports::COUNT]);

impl Servers {
    /// Runs a child, and another if the machine got in the way of the first.
    pub(crate) fn run(
        &mut self,
        shared: &Shared,
        imports: Imports,
        request: Request<'_>,
    ) -> Result<Exit, Error> {
        let has_seccomp = shared.host.isolation.has_seccomp;
        run_undisturbed(request, has_seccomp, |request| {
            self.fork(shared, imports, request)
        })
    }

    fn fork(
        &mut self,
        shared: &Shared,
        imports: Imports,
        request: &Request<'_>,
    ) -> Result<Exit, Error> {
        // The server is taken out, so that one which fails is not used again.
        let slot = &mut self.0[imports as usize];
        let mut server = match slot.take() {
            Some(server) => server,
            None => Server::start(&shared.host, imports)?,
        };

        shared.runs.fetch_add(1, Ordering::Relaxed);
        let exit = server.run(request)?;

        // Without seccomp a program can fork, and only the end of its server ends what it started.
        if shared.host.isolation.has_seccomp {
            *slot = Some(server);
        }
        Ok(exit)
    }
}
