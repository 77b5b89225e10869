//! The part of loading that does not need liveness, and so can run in parallel with that analysis.

use std::sync::Arc;

use kg_model::{ImportTarget, Links, Name, SourceFile, node_key, symbol_ids};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::digest::PartDigest;
use super::part::TablePart;
use super::rows::Graph;
use super::{importance, liveness, test_code};
use crate::{Error, is_large};

/// The keys, ranks and row digests of one checkout. This borrows nothing from the checkout.
pub struct Precomputed {
    pub(super) nodes: Nodes,
    /// By [`TablePart::all`], with `None` for the parts that hold liveness, and for all of a large
    /// checkout.
    pub(super) digests: Vec<Option<PartDigest>>,
}

pub(super) struct Nodes {
    /// The node keys by file and symbol. The ids are not kept, since they are quick to compute
    /// again and take ten times the memory.
    pub keys: Vec<Vec<i64>>,
    pub ranks: Arc<[f64]>,
    pub packages: Vec<Name>,
    pub names: Vec<Name>,
    pub holds_tests: Vec<bool>,
}

impl Precomputed {
    /// Does not read the liveness of `links`. Fails if two nodes of a table have one key.
    pub fn of(files: &[SourceFile], links: &Links) -> Result<Self, Error> {
        let keys_in = |file: &SourceFile| {
            symbol_ids(&file.path, &file.facts).iter().map(|id| node_key(id)).collect()
        };
        let (ranks, (keys, holds_tests)) = rayon::join(
            || importance::ranks(files, links).into(),
            || (files.par_iter().map(keys_in).collect(), test_code::holds_tests(files, links)),
        );
        let packages = distinct(links.imports.iter().filter_map(|import| match &import.to {
            ImportTarget::Package(name) => Some(name),
            ImportTarget::File(_) => None,
        }));
        let names = distinct(links.unresolved.iter().map(|call| &call.name));
        let nodes = Nodes { keys, ranks, packages, names, holds_tests };
        let (graph, is_large) = (Graph::new(files, links, &nodes), is_large(files));
        let digests = TablePart::all().into_par_iter().with_max_len(1).map(|part| {
            (!is_large && !liveness::TABLES.contains(&part.table.sure_name))
                .then(|| graph.digest(part))
                .transpose()
        });
        let digests = digests.collect::<Result<_, _>>()?;
        Ok(Self { nodes, digests })
    }

    /// The PageRank of each symbol of each file, in order.
    pub fn ranks(&self) -> Arc<[f64]> {
        Arc::clone(&self.nodes.ranks)
    }
}

/// Removes duplicates by hashing before it sorts, which is much faster when most names are repeats.
fn distinct<'a>(names: impl Iterator<Item = &'a Name>) -> Vec<Name> {
    let mut names = Vec::from_iter(FxHashSet::from_iter(names).into_iter().cloned());
    names.sort_unstable();
    names
}
