//! A scratch checkout with a cache of its own.

use std::fs;
use std::path::{Path, PathBuf};

use kg_graph::{Limits, Params};
use kg_project::{Options, Project, Snapshot, Summary};
use tempfile::TempDir;

pub struct Fixture {
    scratch: TempDir,
    pub project: Project,
}

impl Fixture {
    /// Holds `cart.py`, whose `total` calls `rate` of `tax.py`.
    pub fn new() -> Self {
        let fixture = Self::empty();
        fixture.write("tax.py", "def rate(): return 1\n");
        fixture.write("cart.py", "from tax import rate\ndef total(): return rate()\n");
        fixture
    }

    pub fn empty() -> Self {
        let scratch = TempDir::new().unwrap();
        fs::create_dir(scratch.path().join("root")).unwrap();
        Self { project: open(scratch.path(), "root"), scratch }
    }

    /// A project on a folder beside the root, or on `root` itself, with the same cache.
    pub fn open(&self, folder: &str) -> Project {
        open(self.scratch.path(), folder)
    }

    pub fn kg_home(&self) -> PathBuf {
        self.scratch.path().join("kg-home")
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.project.root().join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn refresh(&self) -> Summary {
        self.project.refresh(&|_| {}).unwrap().1
    }

    pub fn functions(&self) -> Vec<String> {
        functions(&self.project.refresh(&|_| {}).unwrap().0)
    }
}

pub fn functions(snapshot: &Snapshot) -> Vec<String> {
    let cypher = "MATCH (s:Symbol {kind: 'function'}) RETURN s.name AS name ORDER BY name";
    let rows = snapshot.query(cypher, &Params::new(), &Limits::default()).unwrap().rows;
    rows.iter().map(|row| row[0].as_str().unwrap().to_owned()).collect()
}

pub fn parsed(summary: &Summary) -> Vec<&str> {
    summary.parsed.iter().map(|path| path.as_str()).collect()
}

fn open(scratch: &Path, folder: &str) -> Project {
    let options = Options { kg_home: Some(scratch.join("kg-home")), ..Options::default() };
    Project::open(Some(&scratch.join(folder)), &options).unwrap()
}

pub fn files_below(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = paths
        .flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] })
        .collect();
    files.sort();
    files
}
