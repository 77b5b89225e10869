//! `kg mcp --http`, on a free port of the loopback address.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::process::Child;

use serde_json::json;

use super::SHOP;
use super::client::{Client, installed_bridge};
use crate::repo::{Repo, Run};

const TOKEN: &str = "0123456789abcdef";
const INITIALIZE: &str = r#"{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params":
    {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "0"}}}"#;
/// The suite's other scenarios ask for its own sample tools, prompts and resources by name.
const SCENARIOS: [&str; 6] = [
    "server-initialize",
    "ping",
    "tools-list",
    "resources-list",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
];

struct Server {
    process: Child,
    url: String,
    /// What it says of how a client gets in.
    access: String,
}

impl Server {
    fn start(repo: &Repo, token: &str, args: &[&str]) -> Self {
        let mut command = repo.command(&[&["mcp", "--http", "0"], args].concat());
        let mut process = command.env("KG_HTTP_TOKEN", token).spawn().unwrap();
        let mut lines = BufReader::new(process.stderr.take().unwrap()).lines();
        let [line, access] = [(); 2].map(|()| lines.next().unwrap().unwrap());
        let url = line.trim().strip_prefix("listening on ").expect(&line).to_owned();
        assert!(url.starts_with("http://127.0.0.1:"), "{url}");
        Self { process, url, access }
    }

    /// The status of a POST, with a `Host` unless `headers` has one.
    fn status(&self, headers: &str, body: &str) -> u16 {
        let address = self.url.split('/').nth(2).unwrap();
        let host =
            if headers.contains("Host:") { String::new() } else { format!("Host: {address}\r\n") };
        let request = format!(
            "POST /mcp HTTP/1.1\r\n{host}{headers}Content-Type: application/json\r\n\
             Accept: application/json, text/event-stream\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        let mut stream = TcpStream::connect(address).unwrap();
        // A refusal may come before all is sent.
        let _ = stream.write_all(request.as_bytes());
        let mut start = [0; 12];
        stream.read_exact(&mut start).unwrap();
        String::from_utf8_lossy(&start[9..]).parse().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[test]
fn clients_share_one_process_and_each_has_its_own_recap() {
    let repo = Repo::new(SHOP);
    let server = Server::start(&repo, TOKEN, &["--tools=all"]);
    let [mut first, mut second] = [(); 2].map(|()| Client::connect(&repo, &server.url, TOKEN));
    assert_eq!(first.json("relations", json!({"target": "rate"}))["total"], 1);
    assert_eq!(first.identity(), second.identity());
    assert_eq!(first.identity()["pid"], server.process.id());
    assert!(first.call("recap", json!({})).unwrap().contains("rate"));
    assert!(!second.call("recap", json!({})).unwrap().contains("rate"));
}

#[test]
fn a_request_needs_the_token_a_known_host_and_origin_and_a_bounded_size() {
    let repo = Repo::new(SHOP);
    let server = Server::start(
        &repo,
        TOKEN,
        &["--allow-host=kg.example", "--allow-origin=https://app.example"],
    );
    assert_eq!(server.status("", INITIALIZE), 401);
    assert_eq!(server.status("Authorization: Bearer 0123456789abcdeF\r\n", INITIALIZE), 401);
    let bearer = format!("Authorization: Bearer {TOKEN}\r\n");
    for (header, status) in [
        ("Host: localhost", 200),
        ("Host: kg.example", 200),
        ("Host: other.example", 403),
        ("Origin: https://app.example", 200),
        ("Origin: https://app.example:443", 200),
        ("Origin: https://app.example:8443", 403),
        ("Origin: https://other.example", 403),
        ("Origin: http://localhost:1", 403),
        ("Origin: null", 403),
    ] {
        assert_eq!(server.status(&format!("{bearer}{header}\r\n"), INITIALIZE), status, "{header}");
    }
    assert_eq!(server.status(&bearer, &format!("{INITIALIZE}{}", " ".repeat(1 << 20))), 413);
}

#[test]
fn by_default_the_token_is_in_a_private_file_that_outlasts_the_server() {
    let (repo, other_user) = (Repo::new(SHOP), Repo::new(SHOP));
    let token_file = |repo: &Repo| repo.kg_home().join("data/http-token");
    let log = repo.user_home().join("log");
    let server = Server::start(&repo, "", &["--log-file", log.to_str().unwrap()]);
    let (file, token) = (token_file(&repo), fs::read_to_string(token_file(&repo)).unwrap());
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);
    assert!(server.access.ends_with(file.to_str().unwrap()), "{}", server.access);
    assert_eq!(server.status("", INITIALIZE), 401);
    assert_eq!(server.status("Authorization: Bearer \r\n", INITIALIZE), 401);
    let mut client = Client::connect(&repo, &server.url, &token);
    assert_eq!(client.json("relations", json!({"target": "rate"}))["total"], 1);
    assert!(!(fs::read_to_string(log).unwrap() + &server.access).contains(&token));

    let bearer = format!("Authorization: Bearer {token}\r\n");
    let status = |repo, given| Server::start(repo, given, &[]).status(&bearer, INITIALIZE);
    assert_eq!([status(&repo, ""), status(&repo, TOKEN), status(&other_user, "")], [200, 401, 401]);
    fs::write(&file, format!("\u{feff}{token}\r\n")).unwrap();
    assert_eq!(status(&repo, ""), 200);

    fs::write(&file, "").unwrap();
    assert!(repo.fails(&["mcp", "--http=0"]).contains("shorter than 16"));
    fs::write(&file, &token).unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    let error = repo.fails(&["mcp", "--http=0"]);
    assert!(error.contains("other users have access") && !error.contains(&token), "{error}");
}

#[test]
fn the_rate_is_bounded_and_strangers_do_not_use_it_up() {
    let repo = Repo::new(SHOP);
    let server = Server::start(&repo, TOKEN, &["--rate=1"]);
    let bearer = format!("Authorization: Bearer {TOKEN}\r\n");
    let statuses = ["", "", &bearer, &bearer].map(|headers| server.status(headers, INITIALIZE));
    assert_eq!(statuses, [401, 401, 200, 429]);
}

#[test]
fn a_bad_address_or_token_is_an_error() {
    let repo = Repo::new(SHOP);
    assert!(repo.fails(&["mcp", "--http", "99999"]).contains("give a port"));
    assert!(repo.fails(&["mcp", "--http=0", "--allow-origin=app.example"]).contains("https://"));
    let short = Run::of(repo.command(&["mcp", "--http", "0"]).env("KG_HTTP_TOKEN", "short"));
    assert!(short.failed().contains("shorter than 16"));
}

#[test]
fn the_official_conformance_suite_passes() {
    let repo = Repo::new(SHOP);
    let server = Server::start(&repo, "", &["--no-token"]);
    let suite = installed_bridge().with_file_name("node_modules/.bin/conformance");
    for scenario in SCENARIOS {
        let mut run = repo.program(suite.to_str().unwrap());
        let report =
            Run::of(run.args(["server", "--url", &server.url, "--scenario", scenario])).ok();
        assert!(report.contains(" 0 failed") && !report.contains("Passed: 0/"), "{report}");
    }
}
