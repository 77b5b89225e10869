//! An HTTP service on this machine, for kg to call.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc;

use serde_json::Value;

/// Serves `answer` on this machine. Gives its address, and the text of each request.
pub fn serve(
    answer: impl Fn(Value) -> (u16, Value) + Send + 'static,
) -> (String, mpsc::Receiver<String>) {
    serve_raw(move |_, body| {
        let (status, reply) = answer(body);
        response(status, "Retry-After: 0\r\n", &reply.to_string())
    })
}

/// Each of `headers` ends its line.
pub fn response(status: u16, headers: &str, body: &str) -> String {
    let length = body.len();
    format!(
        "HTTP/1.1 {status} -\r\nConnection: close\r\nContent-Length: {length}\r\n{headers}\r\n{body}"
    )
}

/// Like [`serve`], where `answer` also gets a request's head, and gives all that is sent back.
pub fn serve_raw(
    mut answer: impl FnMut(&str, Value) -> String + Send + 'static,
) -> (String, mpsc::Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, (sender, heads)) =
        (format!("http://{}", listener.local_addr().unwrap()), mpsc::channel());
    std::thread::spawn(move || {
        for stream in listener.incoming() {
            let (mut stream, mut head) = (BufReader::new(stream.unwrap()), String::new());
            while stream.read_line(&mut head).unwrap() > 2 {}
            let length = head
                .to_lowercase()
                .lines()
                .find_map(|it| it.strip_prefix("content-length: ")?.parse().ok());
            let mut body = vec![0; length.unwrap_or(0)];
            stream.read_exact(&mut body).unwrap();
            let reply = answer(&head, serde_json::from_slice(&body).unwrap_or_default());
            let _ = sender.send(head + &String::from_utf8_lossy(&body));
            stream.get_mut().write_all(reply.as_bytes()).unwrap();
        }
    });
    (address, heads)
}
