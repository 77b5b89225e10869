//! Eight servers and a stream of commands share a checkout that keeps changing.

use std::fs;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::thread;

use serde_json::{Value, json};

use super::{count_graphs, files_below};
use crate::mcp::client::Client;
use crate::repo::{Repo, column};

const SERVERS: usize = 8;
const CALLERS: usize = 20;
/// The first stretch lets every process reach its working size.
const QUESTIONS_PER_STRETCH: [usize; 2] = [8, 16];

struct Crowd {
    repo: Repo,
    /// The version of the edited file that is being written, and the last that has been.
    writing: AtomicU32,
    written: AtomicU32,
}

#[derive(Debug)]
struct Usage {
    resident_kilobytes: u64,
    descriptors: usize,
    disk_bytes: u64,
}

impl Crowd {
    /// Renamed into place, so that no version of the file is ever half written.
    fn edit(&self) {
        let version = self.writing.fetch_add(1, SeqCst) + 1;
        let callers = (0..CALLERS).map(|number| format!("def v{version}_{number}(): rate()\n"));
        self.repo
            .write("next.txt", format!("from tax import rate\n{}", String::from_iter(callers)));
        fs::rename(self.repo.path("next.txt"), self.repo.path("edited.py")).unwrap();
        self.written.store(version, SeqCst);
    }

    /// An answer must be of one version, no older than the question.
    fn check(&self, ask: impl FnOnce() -> Value) {
        let oldest = self.written.load(SeqCst);
        let answer = ask();
        let ids = column(&answer["results"], "id");
        let is_of =
            |version| ids.iter().all(|id| id.starts_with(&format!("edited.py::v{version}_")));
        assert!((oldest..=self.writing.load(SeqCst)).any(is_of), "after {oldest}: {answer}");
        assert_eq!((ids.len(), &answer["warnings"]), (CALLERS, &json!([])));
    }

    fn ask_server(&self, server: &mut Client) {
        self.check(|| server.json("relations", json!({"target": "rate", "budget": 0})));
    }

    fn stretch(&self, servers: &mut [Client], questions: usize) -> Usage {
        let is_over = &AtomicBool::new(false);
        thread::scope(|scope| {
            scope.spawn(|| {
                while !is_over.load(SeqCst) {
                    self.edit();
                    thread::sleep(std::time::Duration::from_millis(50));
                }
            });
            let by_command = || self.check(|| self.repo.json(&["callers", "rate", "--budget=0"]));
            let mut askers = Vec::new();
            for server in &mut *servers {
                askers.push(
                    scope.spawn(move || (0..questions).for_each(|_| self.ask_server(server))),
                );
            }
            askers.extend(
                [(); 2].map(|()| scope.spawn(move || (0..questions).for_each(|_| by_command()))),
            );
            askers
                .push(scope.spawn(|| (0..questions).for_each(|_| drop(self.repo.ok(&["index"])))));
            let outcomes: Vec<_> = askers.into_iter().map(|asker| asker.join()).collect();
            is_over.store(true, SeqCst);
            assert!(outcomes.iter().all(Result::is_ok));
        });
        self.usage(servers)
    }

    /// Once all have let go of older snapshots. Memory and descriptors are the most that a server has.
    fn usage(&self, servers: &mut [Client]) -> Usage {
        for _ in 0..2 {
            for server in &mut *servers {
                server.json("cypher", json!({"query": "RETURN 1"}));
                self.ask_server(server);
            }
        }
        let home = self.repo.kg_home();
        assert!(count_graphs(&home) <= 2);
        let sizes = files_below(&home).into_iter().flat_map(fs::metadata).map(|it| it.len());
        let mut usage = Usage { resident_kilobytes: 0, descriptors: 0, disk_bytes: sizes.sum() };
        for server in servers {
            let process = format!("/proc/{}", server.act("info", Value::Null).unwrap()["pid"]);
            let status = fs::read_to_string(format!("{process}/status")).unwrap();
            let resident = status.split_once("VmRSS:").unwrap().1.split_whitespace().next();
            usage.resident_kilobytes =
                usage.resident_kilobytes.max(resident.unwrap().parse().unwrap());
            let descriptors = fs::read_dir(format!("{process}/fd")).unwrap().count();
            usage.descriptors = usage.descriptors.max(descriptors);
        }
        usage
    }
}

#[test]
fn answers_are_whole_and_current_and_nothing_piles_up() {
    let repo = Repo::new("=== tax.py\ndef rate(): return 1");
    let crowd = Crowd { repo, writing: 0.into(), written: 0.into() };
    crowd.edit();
    let mut servers = [(); SERVERS].map(|()| Client::start(&crowd.repo, &["--wait", "3600"]));
    let [before, after] = QUESTIONS_PER_STRETCH.map(|count| crowd.stretch(&mut servers, count));
    let report = format!("{before:?}, then {after:?}");
    assert!(after.resident_kilobytes * 2 < before.resident_kilobytes * 3, "{report}");
    assert!(after.descriptors <= before.descriptors + 3, "{report}");
    // A patched graph may grow to twice its size before it is loaded anew.
    assert!(after.disk_bytes < before.disk_bytes * 3, "{report}");
}
