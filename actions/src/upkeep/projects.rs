//! `projects`: the checkouts that kg keeps something for.

use std::ops::Range;

use kg_project::{Home, Stored, bytes_below};
use kg_reply::listing::{aligned, counted};
use kg_reply::{Answer, Coverage, Error, Found, Outcome, Typed, record};
use schemars::JsonSchema;
use serde::Serialize;

use super::megabytes;

/// List the checkouts that have an index or imported evidence, with their sizes
#[derive(Debug, clap::Args)]
pub struct ProjectsRequest;

pub struct Projects {
    listed: Vec<Listed>,
    /// Parsed files, models and vectors.
    shared_bytes: u64,
}

#[derive(Serialize, JsonSchema)]
struct Listed {
    root: String,
    /// Whether the checkout has been moved or deleted.
    gone: bool,
    index_bytes: u64,
    evidence_bytes: u64,
    /// `kg evidence import` takes this file.
    evidence_file: Option<String>,
}

impl ProjectsRequest {
    pub fn run(&self) -> Result<Projects, Error> {
        let home = Home::locate(None)?;
        let list = |stored: Stored| Listed {
            root: stored.root.display().to_string(),
            gone: stored.is_gone,
            index_bytes: stored.index.as_deref().map_or(0, bytes_below),
            evidence_bytes: stored.evidence.as_deref().map_or(0, bytes_below),
            evidence_file: stored
                .evidence_file
                .filter(|it| it.exists())
                .map(|it| it.display().to_string()),
        };
        let listed: Vec<_> = home.checkouts().into_iter().map(list).collect();
        let own = listed.iter().map(|it| it.index_bytes).sum();
        Ok(Projects { listed, shared_bytes: bytes_below(&home.cache).saturating_sub(own) })
    }
}

impl Answer for Projects {
    fn entries(&self) -> usize {
        self.listed.len()
    }

    fn outcome(&self) -> Outcome {
        Found::sure_if(!self.listed.is_empty()).within(Coverage::default())
    }

    fn text(&self, page: Range<usize>) -> String {
        let size = |what, bytes| {
            if bytes > 0 { format!("{what} {}", megabytes(bytes)) } else { String::new() }
        };
        let rows = self.listed[page].iter().map(|it| {
            let gone = match &it.evidence_file {
                _ if !it.gone => String::new(),
                Some(file) => format!("moved or deleted; its evidence is in {file}"),
                None => "moved or deleted; `kg clean --gone` removes its index".into(),
            };
            [
                size("index", it.index_bytes),
                size("evidence", it.evidence_bytes),
                it.root.clone(),
                gone,
            ]
        });
        let rows: String =
            aligned(&Vec::from_iter(rows)).iter().map(|it| format!("  {it}\n")).collect();
        let shared = megabytes(self.shared_bytes);
        format!("{}\n{rows}shared by all: {shared}\n", counted(self.listed.len(), "checkout"))
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        record! { results: &self.listed[page], shared_bytes: self.shared_bytes }
    }
}
