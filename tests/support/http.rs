//! A plain HTTP client that sends exactly the headers it is given.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

#[derive(Debug)]
pub(crate) struct Response {
    pub(crate) status: u16,
    /// The status line and the headers.
    pub(crate) head: String,
    pub(crate) body: String,
}

/// Sends one request. `request` is a method and a path, such as `GET /records`.
pub(crate) fn send(address: &str, request: &str, headers: &[(&str, &str)], body: &str) -> Response {
    let headers: String = headers
        .iter()
        .map(|(name, value)| format!("{name}: {value}\r\n"))
        .collect();
    let message = format!(
        "{request} HTTP/1.1\r\n{headers}Content-Length: {}\r\n\r\n{body}",
        body.len()
    );

    let mut stream = TcpStream::connect(address).unwrap();
    stream.write_all(message.as_bytes()).unwrap();
    read_response(stream)
}

fn read_response(stream: TcpStream) -> Response {
    let mut reader = BufReader::new(stream);

    let mut head = String::new();
    loop {
        // An empty line ends the head.
        let line_length = reader.read_line(&mut head).unwrap();
        if line_length <= "\r\n".len() {
            break;
        }
    }

    let mut body = String::new();
    let length = content_length(&head).unwrap_or(0);
    reader.take(length).read_to_string(&mut body).unwrap();

    let status = head.split(' ').nth(1).unwrap().parse().unwrap();
    Response { status, head, body }
}

fn content_length(head: &str) -> Option<u64> {
    let head = head.to_lowercase();
    let value = head
        .lines()
        .find_map(|line| line.strip_prefix("content-length:"))?;
    value.trim().parse().ok()
}
