//! The checkout as a rename sees it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use kg_languages::HasSpec;
use kg_languages::api::{Declared, Source};
use kg_languages::spec::FamilySpec;
use kg_languages::spots::included_documents;
use kg_model::{Edge, EdgeKind, FileIx, Links, Place, RepoPath, SymbolIx, SymbolRef};
use kg_project::Analysis;
use kg_reply::{Error, ErrorKind};
use kg_resolvers::liveness::CheckoutIndex;
use kg_resolvers::survey::Survey;
use rayon::prelude::*;

pub(super) struct Tree<'a> {
    pub analysis: &'a Analysis,
    /// With the edges of every rung.
    pub links: &'a Links,
    pub checkout: CheckoutIndex<'a>,
    pub survey: &'a Survey<'a>,
    pub target: SymbolRef,
    pub old: &'a str,
    pub new: &'a str,
    /// Every symbol that is called `old`, and the edges that lead to one.
    pub namesakes: Vec<SymbolRef>,
    pub edges: Vec<&'a Edge>,
    /// The files that spell the name, or use it in another spelling. The text files follow the sources.
    pub texts: BTreeMap<FileIx, Source>,
    /// The documents whose examples tests run.
    pub tested_documents: BTreeSet<RepoPath>,
}

impl<'a> Tree<'a> {
    pub fn new(
        (analysis, links, survey): (&'a Analysis, &'a Links, &'a Survey<'a>),
        target: SymbolRef,
        (old, new): (&'a str, &'a str),
    ) -> Result<Self, Error> {
        let checkout = CheckoutIndex::new(&analysis.files, &analysis.layout, links, None);
        let is_namesake =
            |at: SymbolRef| kg_model::occurrence::word_of(&checkout[at].name) == Some(old);
        let namesakes = Vec::from_iter(checkout.symbols().filter(|&it| is_namesake(it)));
        let edges =
            links.edges.iter().filter(|it| it.kind != EdgeKind::Dispatches && is_namesake(it.to));
        let edges = Vec::from_iter(edges);
        let users = BTreeSet::from_iter(edges.iter().map(|it| it.from.file));
        let files =
            (0..analysis.files.len() + analysis.texts.len()).into_par_iter().map(FileIx::new);
        let documents = Mutex::new(BTreeSet::new());
        let texts = files.filter_map(|file| {
            let path = analysis.path_and_role(file).0;
            let text = if file.index() < analysis.files.len() {
                analysis.text(file)
            } else {
                analysis.shown_text(path)
            };
            let Some(text) = text else { return Some(Err(changed_meanwhile(path))) };
            let included = analysis
                .files
                .get(file.index())
                .into_iter()
                .flat_map(|it| included_documents(it.facts.language, &text));
            for document in included.filter_map(|it| path.folder().join(it)) {
                documents.lock().unwrap_or_else(PoisonError::into_inner).insert(document);
            }
            // A template may write `title` for `getTitle`.
            let has_part = |part: &str| part.len() > 1 && text.contains(part);
            let is_wanted =
                text.contains(old) || users.contains(&file) || old.get(4..).is_some_and(has_part);
            is_wanted.then(|| Ok((file, Source::new(text))))
        });
        let texts = texts.collect::<Result<_, _>>()?;
        let tested_documents = documents.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(Self {
            analysis,
            links,
            checkout,
            survey,
            target,
            old,
            new,
            namesakes,
            edges,
            texts,
            tested_documents,
        })
    }

    pub fn family(&self) -> &'static FamilySpec {
        self.checkout.family(self.target).spec()
    }

    pub fn path(&self, file: FileIx) -> &'a RepoPath {
        self.analysis.path_and_role(file).0
    }

    pub fn place_of(&self, at: SymbolRef) -> Place {
        Place { file: at.file, position: self.checkout[at].position }
    }

    /// As in `cart.py:12`.
    pub fn show(&self, Place { file, position }: Place) -> String {
        format!("{}:{}", self.path(file), position.line)
    }

    /// Runs `read` on the symbol with its text.
    pub fn declared<T>(&self, at: SymbolRef, read: impl FnOnce(&Declared) -> T) -> T {
        let facts = &self.checkout.file(at).facts;
        match self.texts.get(&at.file) {
            Some(source) => read(&source.declared(facts, at.symbol)),
            None => read(
                &Source::new(self.analysis.text(at.file).unwrap_or_default())
                    .declared(facts, at.symbol),
            ),
        }
    }

    /// Whether it belongs to a type or an object, and so is reached through a receiver.
    pub fn is_member(&self, at: SymbolRef) -> bool {
        use kg_model::SymbolKind::{Field, Method};
        self.checkout.owner(at).is_some() || matches!(self.checkout[at].kind, Field | Method)
    }

    /// The types that share members with `ty`: its bases, its subtypes, and their other bases.
    pub fn relatives(&self, ty: SymbolRef) -> Vec<SymbolRef> {
        self.checkout.bases.closure(self.checkout.subtypes.closure([ty]))
    }

    pub fn is_top_level(&self, at: SymbolRef) -> bool {
        self.checkout[at].parent == Some(SymbolIx::MODULE) && !self.is_member(at)
    }
}

pub(super) fn changed_meanwhile(path: &RepoPath) -> Error {
    Error::new(ErrorKind::Failed, format!("{path} has just changed, or cannot be read"))
        .with_advice("nothing was written; run this again")
}
