//! The reviewer's web page. `docs/review.md` describes it for users.
//!
//! A request passes the `guard`, and `routes` picks its handler. The `app` lends that handler the
//! `state`, which keeps the `index` of the data set and its decisions in step with the folder. The
//! `filter` in the address makes a `selection` of the records, through the `matcher` or as a
//! `sample`, and the `views` gather what their templates show, apart from what an audit's
//! `blindness` hides. A post goes to `decide`, with the record, problem or test as its `subject`.

mod app;
mod blindness;
mod decide;
mod decision_lines;
mod file_stamp;
mod filter;
mod guard;
mod index;
mod matcher;
mod parallel;
mod problem_filter;
mod query;
mod routes;
mod sample;
mod search;
mod selection;
mod state;
mod subject;
mod views;
mod visitor;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::Path;

use bugsmith_files::Error;
use state::ReviewState;
use visitor::Visitor;

/// A data set that is open for review.
pub struct Page {
    state: ReviewState,
}

/// A port on the loopback interface, which is the only place where a [`Page`] is served.
pub struct Port(TcpListener);

impl Port {
    /// Takes a port. Port 0 stands for any free one.
    pub fn bind(port: u16) -> io::Result<Self> {
        TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map(Self)
    }

    /// The address that was taken.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }
}

impl Page {
    /// Indexes a build's output folder. Decisions will be signed by `reviewer`.
    pub fn open(folder: &Path, reviewer: &str) -> Result<Self, Error> {
        let state = ReviewState::open(folder, reviewer.to_owned())?;
        Ok(Self { state })
    }

    /// The number of mutants or pairs, kept or dropped.
    pub fn records(&self) -> usize {
        self.state.index.records.len()
    }

    /// Answers requests until the process ends. It may end at any time, since every decision that
    /// was confirmed is on the disk.
    pub fn serve(self, Port(listener): Port) -> io::Result<()> {
        let router = routes::router(self.state).map_err(io::Error::other)?;
        listener.set_nonblocking(true)?;
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        runtime.block_on(async {
            let listener = tokio::net::TcpListener::from_std(listener)?;
            axum::serve(
                listener,
                router.into_make_service_with_connect_info::<Visitor>(),
            )
            .await
        })
    }
}
