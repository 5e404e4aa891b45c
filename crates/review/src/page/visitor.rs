//! Finds out whose connection this is. Every user of a machine can reach a port on its loopback.

use std::fs;
use std::net::SocketAddr;

use axum::extract::connect_info::Connected;
use axum::serve::IncomingStream;
use tokio::net::TcpListener;

/// The kernel's tables of sockets. A client may use an IPv6 socket for an IPv4 address.
const TABLES: [&str; 2] = ["/proc/net/tcp", "/proc/net/tcp6"];
const ESTABLISHED: &str = "01";
const ROOT: &str = "0";
/// A socket that its process has closed has this inode, and may be listed as root's.
const NO_INODE: &str = "0";

/// The other end of a connection.
#[derive(Clone, Copy)]
pub(super) struct Visitor {
    /// Whether it is the user who started the page, or root, who could read the folder anyway.
    pub(super) is_welcome: bool,
}

impl Connected<IncomingStream<'_, TcpListener>> for Visitor {
    fn connect_info(stream: IncomingStream<'_, TcpListener>) -> Self {
        let mut table = String::new();
        for path in TABLES {
            table += &fs::read_to_string(path).unwrap_or_default();
        }
        let is_welcome = match stream.io().local_addr() {
            Ok(ours) => is_welcome(&table, ours, *stream.remote_addr()),
            Err(_) => false,
        };
        Self { is_welcome }
    }
}

fn is_welcome(table: &str, ours: SocketAddr, theirs: SocketAddr) -> bool {
    let Some(our_end) = Socket::find(table, ours, theirs) else {
        return false;
    };
    match Socket::find(table, theirs, ours) {
        Some(their_end) => {
            their_end.inode != NO_INODE && [our_end.user, ROOT].contains(&their_end.user)
        }
        // It is of no process here, as when Windows shares its loopback with WSL.
        None => our_end.state == ESTABLISHED,
    }
}

/// A line of the table.
struct Socket<'a> {
    state: &'a str,
    user: &'a str,
    inode: &'a str,
}

impl<'a> Socket<'a> {
    fn find(table: &'a str, from: SocketAddr, to: SocketAddr) -> Option<Self> {
        let (from, to) = (as_listed(from)?, as_listed(to)?);
        for line in table.lines() {
            let cells: Vec<&str> = line.split_whitespace().collect();
            if let [_, local, remote, state, _, _, _, user, _, inode, ..] = cells[..]
                && local.ends_with(&from)
                && remote.ends_with(&to)
            {
                return Some(Self { state, user, inode });
            }
        }
        None
    }
}

fn as_listed(address: SocketAddr) -> Option<String> {
    let SocketAddr::V4(address) = address else {
        return None;
    };
    let host = u32::from_ne_bytes(address.ip().octets());
    Some(format!("{host:08X}:{:04X}", address.port()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_open_socket_of_the_same_user_or_of_root_is_welcome() {
        let ours = "127.0.0.1:8765".parse().unwrap();
        let theirs = "127.0.0.1:40000".parse().unwrap();
        let line = |from, to, state: &str, user: u32, inode: u32| {
            let (from, to) = (as_listed(from).unwrap(), as_listed(to).unwrap());
            format!("0: {from} {to} {state} 0:0 0:0 0 {user} 0 {inode} 1\n")
        };
        let our_end = line(ours, theirs, "01", 1000, 5);

        for (user, inode, expected) in [
            (1000, 6, true),
            (0, 6, true),
            (1001, 6, false),
            (0, 0, false),
        ] {
            let table = our_end.clone() + &line(theirs, ours, "01", user, inode);
            assert_eq!(is_welcome(&table, ours, theirs), expected, "{table}");
        }
        assert!(is_welcome(&our_end, ours, theirs));
        assert!(!is_welcome(
            &line(ours, theirs, "08", 1000, 5),
            ours,
            theirs
        ));
        assert!(!is_welcome("", ours, theirs));
    }
}
