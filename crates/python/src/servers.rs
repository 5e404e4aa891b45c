//! One worker's fork servers.

use bugsmith_jail::{Error, Exit, run_undisturbed};

use crate::imports::Imports;
use crate::request::Request;
use crate::runtime::Runtime;
use crate::server::Server;

/// A server for each variant of [`Imports`], which is started when it is first needed.
#[derive(Default)]
pub(crate) struct Servers([Option<Server>; Imports::COUNT]);

impl Servers {
    /// Runs a child, and another if the machine got in the way of the first.
    pub(crate) fn run(
        &mut self,
        runtime: &Runtime,
        imports: Imports,
        request: Request<'_>,
    ) -> Result<Exit, Error> {
        run_undisturbed(runtime.jail.has_seccomp(), |witnessed_signal| {
            self.fork(
                runtime,
                imports,
                &Request {
                    witnessed_signal,
                    ..request
                },
            )
        })
    }

    fn fork(
        &mut self,
        runtime: &Runtime,
        imports: Imports,
        request: &Request<'_>,
    ) -> Result<Exit, Error> {
        // The server is taken out, so that one which fails is not used again.
        let slot = &mut self.0[imports as usize];
        let mut server = match slot.take() {
            Some(server) => server,
            None => Server::start(runtime, imports)?,
        };

        runtime.count_run();
        let exit = server.run(request)?;

        // Without seccomp a program can fork, and only the end of its server ends what it started.
        if runtime.jail.has_seccomp() {
            *slot = Some(server);
        }
        Ok(exit)
    }
}
