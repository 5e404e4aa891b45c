//! The reviewer's web page. `docs/review.md` describes it for users.
//!
//! A request passes the `guard`, and `routes` takes it to the `desk`, which keeps the `index` and the decisions in step
//! with the folder. `overview`, `list` and `detail` gather what their templates show.

mod case;
mod code;
mod desk;
mod detail;
mod filter;
mod groups;
mod guard;
mod index;
mod lines;
mod list;
mod overview;
mod record;
mod routes;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::Path;

use bugsmith_records::Error;

use desk::Desk;

/// A data set that is open for review.
pub struct Page {
    desk: Desk,
}

/// A port on the loopback interface, which is the only place where a [`Page`] is served.
pub struct Port(TcpListener);

impl Port {
    /// Port 0 is any free one.
    pub fn bind(port: u16) -> io::Result<Self> {
        TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map(Self)
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }
}

impl Page {
    /// Indexes a build's output folder. Decisions will be signed by `reviewer`.
    pub fn open(folder: &Path, reviewer: &str) -> Result<Self, Error> {
        Ok(Self {
            desk: Desk::open(folder, reviewer.to_owned())?,
        })
    }

    /// The number of mutants or pairs, kept or dropped.
    pub fn records(&self) -> usize {
        self.desk.index.records.len()
    }

    /// Answers requests until the process ends. It may end at any time: what was confirmed is on the disk.
    pub fn serve(self, Port(listener): Port) -> io::Result<()> {
        let router = routes::router(self.desk).map_err(io::Error::other)?;
        listener.set_nonblocking(true)?;
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        runtime.block_on(async {
            axum::serve(tokio::net::TcpListener::from_std(listener)?, router).await
        })
    }
}

/// How many threads share a scan or a search. It leaves most of a large shared machine alone.
fn workers() -> usize {
    std::thread::available_parallelism().map_or(1, |cores| cores.get().min(8))
}
