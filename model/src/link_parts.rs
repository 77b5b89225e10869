//! The links of a checkout in parts, so that an edit replaces only the parts that it affects.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use crate::EdgeKind::Overrides;
use crate::{FileIx, Links};

/// Joined in this order, they are the links of the checkout.
#[derive(Clone, Debug, Default)]
pub struct LinkParts(pub Vec<Arc<LinkPart>>);

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct LinkPart {
    pub links: Links,
    #[serde(skip)]
    ends: OnceLock<Ends>,
}

/// The files in which the edges, unresolved calls and owners of a part start and end, sorted.
#[derive(Debug)]
struct Ends {
    from: Vec<FileIx>,
    to: Vec<FileIx>,
}

/// Links that are either whole or in parts.
pub trait HasLinks: Sync {
    fn parts(&self) -> Vec<&Links>;

    /// At least the parts in which something starts in one of `files`, which are sorted.
    fn parts_from(&self, _files: &[FileIx]) -> Vec<&Links> {
        self.parts()
    }
}

impl LinkParts {
    /// At least the parts in which something ends in one of `files`, which are sorted.
    pub fn parts_into(&self, files: &[FileIx]) -> Vec<&Links> {
        self.0.iter().filter(|it| meet(&it.ends().to, files)).map(|it| &it.links).collect()
    }

    /// Frees each part as it goes, unless something else holds it too.
    pub fn into_links(self) -> Links {
        let mut all = Links::default();
        // Growing a list of gigabytes would hold it twice, so there is room for the dispatches too.
        let edges = self.0.iter().flat_map(|it| &it.links.edges);
        all.edges.reserve_exact(edges.map(|it| 1 + usize::from(it.kind == Overrides)).sum());
        all.unresolved.reserve_exact(self.0.iter().map(|it| it.links.unresolved.len()).sum());
        for part in self.0 {
            all.append(Arc::try_unwrap(part).map_or_else(|it| it.links.clone(), |it| it.links));
        }
        all.renew_dispatches();
        all
    }
}

impl LinkPart {
    fn ends(&self) -> &Ends {
        self.ends.get_or_init(|| {
            let Links { edges, unresolved, owners, .. } = &self.links;
            let from = edges.iter().map(|it| it.from).chain(unresolved.iter().map(|it| it.from));
            let from = from.chain(owners.iter().map(|it| it.owner));
            let to = edges.iter().map(|it| it.to).chain(owners.iter().map(|it| it.member));
            Ends { from: distinct(from.map(|it| it.file)), to: distinct(to.map(|it| it.file)) }
        })
    }
}

impl From<Links> for LinkPart {
    fn from(links: Links) -> Self {
        Self { links, ends: OnceLock::new() }
    }
}

impl HasLinks for Links {
    fn parts(&self) -> Vec<&Links> {
        vec![self]
    }
}

impl HasLinks for LinkParts {
    fn parts(&self) -> Vec<&Links> {
        self.0.iter().map(|it| &it.links).collect()
    }

    fn parts_from(&self, files: &[FileIx]) -> Vec<&Links> {
        self.0.iter().filter(|it| meet(&it.ends().from, files)).map(|it| &it.links).collect()
    }
}

fn distinct(files: impl Iterator<Item = FileIx>) -> Vec<FileIx> {
    let mut files = Vec::from_iter(files);
    files.dedup();
    files.sort_unstable();
    files.dedup();
    files.shrink_to_fit();
    files
}

/// Whether two sorted lists have a file in common.
fn meet(a: &[FileIx], b: &[FileIx]) -> bool {
    let (shorter, longer) = if a.len() < b.len() { (a, b) } else { (b, a) };
    shorter.iter().any(|file| longer.binary_search(file).is_ok())
}
