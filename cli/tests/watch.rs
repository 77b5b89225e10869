//! `kg watch` and `kg mcp` refresh before anybody asks.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::freshness::{SHOP, index};
use crate::mcp::client::Client;
use crate::repo::Repo;

/// Short of the half minute after which a watcher looks anyway.
const TIMEOUT: Duration = Duration::from_secs(25);

struct Watch {
    child: Child,
    reports: Receiver<Value>,
}

impl Watch {
    fn start(command: &mut Command) -> Self {
        let mut child = command.arg("--format=json").spawn().unwrap();
        let (output, (sender, reports)) = (child.stdout.take().unwrap(), mpsc::channel());
        let mut lines = BufReader::new(output).lines().map_while(Result::ok);
        std::thread::spawn(move || {
            lines.try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()))
        });
        Self { child, reports }
    }

    #[track_caller]
    fn comes_to(&self, count: &str, wanted: u64) {
        while self.reports.recv_timeout(TIMEOUT).unwrap()["results"][0][count] != wanted {}
    }

    fn complaints(mut self) -> String {
        self.child.kill().unwrap();
        std::io::read_to_string(self.child.stderr.take().unwrap()).unwrap()
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn watch_follows_files_folders_and_ignore_rules() {
    let repo = Repo::new(SHOP);
    let watch = Watch::start(&mut repo.command(&["watch"]));
    watch.comes_to("files", 2);
    repo.write("new/deep/a.py", "");
    watch.comes_to("files", 3);
    fs::rename(repo.path("new"), repo.path("moved")).unwrap();
    repo.write("moved/deep/b.py", "");
    watch.comes_to("files", 4);
    repo.write("moved/deep/a.py", "a = b = 1");
    watch.comes_to("symbols", 8);
    repo.write(".gitignore", "moved");
    watch.comes_to("files", 2);
    repo.remove(".gitignore");
    watch.comes_to("files", 4);
    repo.remove("moved/deep/b.py");
    watch.comes_to("files", 3);
    assert_eq!(index(&repo)["build"], Value::Null);
    assert_eq!(watch.complaints(), "");
}

#[test]
fn watch_can_poll() {
    let repo = Repo::new(SHOP);
    let watch = Watch::start(&mut repo.command(&["watch", "--poll"]));
    watch.comes_to("files", 2);
    repo.remove("cart.py");
    watch.comes_to("files", 1);
}

#[test]
#[cfg(target_os = "linux")]
fn watch_polls_and_says_so_when_the_system_runs_out_of_watches() {
    let repo = Repo::new(SHOP);
    let script = r#"echo 1 >/proc/sys/user/max_inotify_watches && exec "$0" watch "$@""#;
    let Some(mut command) = crate::resilience::in_own_namespace(&repo, script) else { return };
    let watch = Watch::start(command.arg(crate::repo::KG));
    watch.comes_to("files", 2);
    repo.write("new/a.py", "");
    watch.comes_to("files", 3);
    repo.write("new/b.py", "");
    watch.comes_to("files", 4);
    let complaints = watch.complaints();
    assert_eq!(complaints.lines().count(), 1, "{complaints}");
    assert!(complaints.contains("every 2 s; raise fs.inotify.max_user_watches"), "{complaints}");
}

#[test]
fn a_server_refreshes_ahead_of_the_question() {
    let repo = Repo::new(SHOP);
    let mut client = Client::start(&repo, &[]);
    client.json("outline", json!({}));
    let pointer = repo.build_folder().join("snapshots/current");
    let first = fs::read(&pointer).unwrap();
    repo.remove("cart.py");
    let step = TIMEOUT / 1000;
    let mut looks = (0..1000).inspect(|_| std::thread::sleep(step));
    assert!(looks.any(|_| fs::read(&pointer).unwrap() != first));
    assert_eq!(client.json("relations", json!({"target": "rate"}))["total"], 0);
}
