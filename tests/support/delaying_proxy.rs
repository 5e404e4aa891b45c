//! A loopback proxy that makes a local server seem far away, or hung, or replaced by another.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use super::wait_until;

/// Each way takes half of an 80 ms round trip.
const DELAY: Duration = Duration::from_millis(40);

pub(crate) struct DelayingProxy {
    /// Such as `127.0.0.1:40000`.
    pub(crate) host: String,
    route: Arc<Mutex<Route>>,
}

struct Route {
    server: String,
    is_hung: bool,
    clients: Vec<TcpStream>,
}

impl DelayingProxy {
    pub(crate) fn start(server: &str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Self {
            host: listener.local_addr().unwrap().to_string(),
            route: Arc::new(Mutex::new(Route {
                server: server.to_owned(),
                is_hung: false,
                clients: Vec::new(),
            })),
        };
        let route = Arc::clone(&proxy.route);
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                // A server that is gone leaves the client with a closed connection.
                let _ = connect(client, &route);
            }
        });
        proxy
    }

    /// While it is hung, it passes nothing on.
    pub(crate) fn set_hung(&self, is_hung: bool) {
        self.route.lock().unwrap().is_hung = is_hung;
    }

    /// To the browser, this is a restart on the same port.
    pub(crate) fn switch_to(&self, server: &str) {
        let mut route = self.route.lock().unwrap();
        route.server = server.to_owned();
        for client in route.clients.drain(..) {
            let _ = client.shutdown(Shutdown::Both);
        }
    }
}

fn connect(client: TcpStream, route: &Arc<Mutex<Route>>) -> io::Result<()> {
    let mut locked = route.lock().unwrap();
    let server = TcpStream::connect(&locked.server)?;
    locked.clients.push(client.try_clone()?);

    for (from, to) in [(client.try_clone()?, server.try_clone()?), (server, client)] {
        let route = Arc::clone(route);
        thread::spawn(move || pass_on(from, to, &route));
    }
    Ok(())
}

fn pass_on(mut from: TcpStream, mut to: TcpStream, route: &Mutex<Route>) {
    let mut buffer = vec![0; 1 << 20];
    while let Ok(length @ 1..) = from.read(&mut buffer) {
        thread::sleep(DELAY);
        wait_until("the proxy to go on", || !route.lock().unwrap().is_hung);
        if to.write_all(&buffer[..length]).is_err() {
            break;
        }
    }
    let _ = to.shutdown(Shutdown::Both);
}
