//! The console, driven through a real terminal.
#![cfg(unix)]

use std::io::{Read, Write};
use std::process::Child;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use pty_process::Size;
use pty_process::blocking::{Command, Pty};

use crate::cypher::{ENDLESS, SHOP};
use crate::repo::{KG, Repo};

/// Only ends a test that has hung.
const TIMEOUT: Duration = Duration::from_secs(120);
const COLUMNS: u16 = 60;
const PROMPT: &str = "kg> ";
const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";
const UP: &str = "\x1b[A";

struct Console {
    child: Child,
    terminal: Arc<Pty>,
    output: Receiver<Vec<u8>>,
    unread: Vec<u8>,
}

impl Console {
    fn open(repo: &Repo) -> Self {
        let (terminal, other_end) = pty_process::blocking::open().unwrap();
        terminal.resize(Size::new(40, COLUMNS)).unwrap();
        let command = Command::new(KG).arg("cypher").current_dir(repo.root()).env_clear();
        let command = command.env("KG_HOME", repo.kg_home()).env("HOME", repo.user_home());
        let child = command.env("TERM", "xterm").spawn(other_end).unwrap();

        let (terminal, (sender, output)) = (Arc::new(terminal), mpsc::channel());
        let reader = Arc::clone(&terminal);
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = (&*reader).read(&mut buffer) {
                let _ = sender.send(buffer[..length].to_vec());
            }
        });
        let mut console = Self { child, terminal, output, unread: Vec::new() };
        console.until(PROMPT);
        console
    }

    fn press(&mut self, keys: &str) {
        (&*self.terminal).write_all(keys.as_bytes()).unwrap();
    }

    /// What the terminal got, up to and with `text`.
    #[track_caller]
    fn until(&mut self, text: &str) -> String {
        loop {
            let found = self.unread.windows(text.len()).position(|bytes| bytes == text.as_bytes());
            if let Some(at) = found {
                return String::from_utf8(self.unread.drain(..at + text.len()).collect()).unwrap();
            }
            match self.output.recv_timeout(TIMEOUT) {
                Ok(more) => self.unread.extend(more),
                Err(_) => panic!("no {text:?} in {:?}", String::from_utf8_lossy(&self.unread)),
            }
        }
    }

    /// Types `keys`, and waits for `reply` and then for the next prompt.
    #[track_caller]
    fn exchange(&mut self, keys: &str, reply: &str) -> String {
        self.press(keys);
        self.until(reply) + &self.until(PROMPT)
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn a_statement_is_edited_run_and_remembered() {
    let repo = Repo::new(SHOP);
    let mut console = Console::open(&repo);
    let screen = console.exchange("MAT\t (f:Fi\t)\rRETURN f.pa\t;\r", "3 rows in ");
    assert!(screen.contains("\x1b[1;34mMATCH\x1b[0m") && screen.contains("│ cart.py"), "{screen}");
    console.press(":quit\r");
    assert!(console.child.wait().unwrap().success());

    let mut console = Console::open(&repo);
    console.exchange(&format!("{UP}{UP}\r"), "3 rows in ");
    repo.remove("other.py");
    console.exchange(&format!("{UP}\r"), "2 rows in ");

    let screen = console.exchange("MATCH (s:Symbol) RETURN s\r\r", " rows in ");
    let table: Vec<_> = screen.lines().filter(|line| line.starts_with('│')).collect();
    assert!(!table.is_empty() && table.iter().all(|line| line.chars().count() <= COLUMNS.into()));
    console.press(CTRL_D);
    assert!(console.child.wait().unwrap().success());
}

#[test]
fn the_console_outlives_errors_and_ctrl_c() {
    let repo = Repo::new(SHOP);
    let mut console = Console::open(&repo);
    console.exchange("MATCH (s:Symbl) RETURN s;\r", "did you mean Symbol?");
    console.exchange(":nothing\r", "no command :nothing");

    // The first result shows that the line has left the editor, which takes Ctrl-C as a key.
    console.press(&format!("RETURN 1; {ENDLESS};\r"));
    console.until("1 row in ");
    console.exchange(CTRL_C, "the query was cancelled");

    console.exchange(&format!("half a thought{CTRL_C}"), "\r\n");
    #[cfg(target_os = "linux")]
    crate::cypher::with_workers_signalled(&repo, "ABRT", || {
        console.exchange(&format!("{ENDLESS};\r"), "the engine crashed")
    });
    console.exchange(":param n => 20\rRETURN $n + 22 AS answer;\r", " 42 │");
}
