//! `kill -9` at seeded moments of indexing and of importing.

use std::fs;
use std::time::{Duration, Instant};

use fastrand::Rng;

use super::count_graphs;
use crate::freshness::dump;
use crate::import_scip::{INDEX, indexed};
use crate::repo::{Repo, column};

const KILLS: usize = 100;
const IMPORT_SECOND: [&str; 4] = ["import-scip", INDEX, "--prefix", "second"];
const IMPORT_FIRST_ALONE: [&str; 5] = ["import-scip", INDEX, "--prefix", "first", "--drop"];

struct Killer {
    repo: Repo,
    random: Rng,
    /// How long the last run took that was not killed in time. Moments are drawn from within that.
    span: Duration,
}

impl Killer {
    /// Whether the process was still running.
    fn kill(&mut self, arguments: &[&str]) -> bool {
        let (mut child, started) = (self.repo.command(arguments).spawn().unwrap(), Instant::now());
        let moment = self.span.mul_f64(self.random.f64());
        while started.elapsed() < moment {
            if let Some(status) = child.try_wait().unwrap() {
                assert!(status.success(), "{:?}", child.wait_with_output());
                self.span = started.elapsed();
                return false;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        child.kill().unwrap();
        // So that the moments reach the very end of a run, and keep up with a machine that slows down.
        self.span = self.span.mul_f64(1.05);
        child.wait().unwrap().code().is_none()
    }

    /// The folders whose calls a SCIP index confirms, once for each call, and the Python functions.
    fn state(&self) -> (Vec<String>, Vec<String>) {
        let query = "MATCH (a:Symbol)-[c:CALLS]->() WHERE c.resolver = 'scip' OR a.language = 'python' \
                     RETURN a.id AS id ORDER BY id";
        let ids = column(&self.repo.json(&["cypher", query])["results"], "id");
        let (confirmed, python): (Vec<_>, _) = ids.into_iter().partition(|id| id.contains(".ts"));
        (confirmed.iter().map(|id| id.split('/').next().unwrap().to_owned()).collect(), python)
    }
}

#[test]
fn a_hundred_kills_lose_no_evidence_and_leave_nothing_torn() {
    let Some(repo) = indexed() else { return };
    for file in ["tsconfig.json", "shapes.ts", "main.ts"] {
        let text = fs::read(repo.path(file)).unwrap();
        repo.write(format!("first/{file}"), &text)
            .write(format!("second/{file}"), text)
            .remove(file);
    }
    let started = Instant::now();
    repo.ok(&IMPORT_FIRST_ALONE);
    let mut killer = Killer { repo, random: Rng::with_seed(7), span: started.elapsed() };
    let first = ["first"; 3];
    let both = [first, ["second"; 3]].concat();
    let (mut round, mut kills, mut has_second) = (0, 0, false);
    while kills < KILLS {
        round += 1;
        killer.repo.write("edited.py", format!("def v{round}(): v{round}()\n"));
        let is_import = round % 2 == 0;
        if round % 10 == 1 {
            fs::remove_dir_all(killer.repo.kg_home().join("cache")).unwrap();
        }
        let import = if has_second { &IMPORT_FIRST_ALONE[..] } else { &IMPORT_SECOND };
        // `callers` links the edit and saves that, and leaves the graph to a later command.
        let callers = ["callers", &format!("v{round}")];
        let other = if round % 4 == 1 { &["index"][..] } else { &callers };
        kills += usize::from(killer.kill(if is_import { import } else { other }));
        if round % 8 == 3 {
            killer.repo.write("other.py", format!("w = {round}\n"));
            assert_eq!(killer.repo.json(&callers)["total"], 1);
        }

        let (confirmed, python) = killer.state();
        assert_eq!(python, [format!("edited.py::v{round}#function")]);
        assert!(confirmed == first || confirmed == both, "{confirmed:?} in round {round}");
        assert!(is_import || has_second == (confirmed == both), "in round {round}");
        has_second = confirmed == both;
    }
    let repo = &killer.repo;
    let recovered = dump(repo.write("edited.py", ""));
    assert_eq!(count_graphs(&repo.kg_home()), 1);
    fs::remove_dir_all(repo.kg_home().join("cache")).unwrap();
    assert_eq!(recovered, dump(repo));
}
