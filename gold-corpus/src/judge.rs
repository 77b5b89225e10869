//! Sets kg's edges beside the oracle's answers.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::ValueEnum;
use kg_languages::named;
use kg_model::facts::Usage;
use kg_model::{
    Checkout, DEFAULT_MIN_CONFIDENCE, Edge, EdgeKind, Evidence, ImportEdge, ImportTarget, Links,
    Name, Position, Rung, SourceFile, SymbolRef, UnresolvedReason,
};

use crate::answers::{self, Base, Callee, Declarations, FileAnswers};
use crate::corpus::Project;

pub struct Judgement {
    pub project: Project,
    pub root: PathBuf,
    /// What kg read. A [`Place`] numbers these first.
    pub files: Vec<SourceFile>,
    /// Of `files`, and then of those that only the oracle names.
    pub paths: Vec<String>,
    pub sites: Vec<Site>,
    /// Call sites by the oracle's reason not to judge them.
    pub unjudged: BTreeMap<String, usize>,
    /// Calls that kg sees where the oracle lists no site.
    pub unlisted: Vec<Site>,
    /// Files that the oracle analysed and kg did not read. Their sites count as missed.
    pub unread: usize,
    pub parse_time: Duration,
    pub link_time: Duration,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, ValueEnum)]
pub enum Relation {
    Calls,
    Extends,
    Implements,
    Imports,
}

/// A declaration's name, or with line 0 a whole file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub file: usize,
    pub line: u32,
}

/// Somewhere that edges start: a call, a type with its bases, or a file with its imports.
pub struct Site {
    pub relation: Relation,
    /// The caller, the subtype or the importing file.
    pub from: Place,
    pub position: Position,
    pub name: Name,
    /// Each true target, as all of its declarations. An external call has none.
    pub expected: Vec<Vec<Place>>,
    /// kg's edges, at every confidence.
    pub given: Vec<Given>,
    pub unresolved: Option<UnresolvedReason>,
}

#[derive(Clone, Copy)]
pub struct Given {
    pub target: Place,
    pub evidence: Evidence,
}

impl Judgement {
    /// `raise` may replace the syntax rung's links with those of the whole ladder.
    pub fn of(
        project: Project,
        root: PathBuf,
        raise: impl FnOnce(&Project, &Checkout, Links) -> Result<Links>,
    ) -> Result<Self> {
        let advice =
            || format!("{}; run `gold-corpus oracle {}`", project.answers_file(), project.name);
        let unusable = || format!("cannot use {}", advice());
        let text = fs::read_to_string(project.folder.join("answers.tsv")).with_context(unusable)?;
        let answers = answers::parse(&text).with_context(unusable)?;

        let start = Instant::now();
        let checkout = kg_ingest::ingest(&root)?;
        let parse_time = start.elapsed();
        let links = kg_resolvers::link(&checkout.files, &checkout.layout, kg_frameworks::ALL);
        let link_time = start.elapsed() - parse_time;
        let links = raise(&project, &checkout, links)?;

        let mut join = Join::new(&checkout.files);
        answers.iter().for_each(|file| join.expect(file));
        join.give(&links);
        let unread = join.analysed.iter().filter(|&&file| file >= checkout.files.len()).count();
        let Join { paths, sites, unjudged, unlisted, .. } = join;
        let (sites, unlisted) = (sites.into_values().collect(), unlisted.into_values().collect());
        let files = checkout.files;
        Ok(Self {
            project,
            root,
            files,
            paths,
            sites,
            unjudged,
            unlisted,
            unread,
            parse_time,
            link_time,
        })
    }

    pub fn sites_of(&self, relation: Relation) -> impl Iterator<Item = &Site> + Clone {
        // Sites are sorted by relation first.
        let start = self.sites.partition_point(|site| site.relation < relation);
        self.sites[start..].iter().take_while(move |site| site.relation == relation)
    }

    /// Forgets the edges that `rung` did not give or confirm.
    pub fn keep_only(&mut self, rung: Rung) {
        for site in &mut self.sites {
            site.given.retain(|given| given.evidence.resolver == rung);
        }
    }

    /// How kg's extractor took the name at a site.
    pub fn usage_at(&self, site: &Site) -> Option<Usage> {
        let references = &self.files.get(site.from.file)?.facts.references;
        let there = references.iter().filter(|reference| reference.position == site.position);
        there.map(|reference| reference.usage).max_by_key(|&usage| usage == Usage::Call)
    }
}

impl Relation {
    pub const ALL: [Self; 4] = [Self::Calls, Self::Extends, Self::Implements, Self::Imports];

    pub fn name(self) -> &'static str {
        match self {
            Self::Calls => "calls",
            Self::Extends => "extends",
            Self::Implements => "implements",
            Self::Imports => "imports",
        }
    }
}

impl Site {
    pub fn expects(&self, target: Place) -> bool {
        self.expected.iter().any(|declarations| declarations.contains(&target))
    }
}

impl Given {
    /// Whether questions follow this edge by default.
    pub fn is_trusted(&self) -> bool {
        self.evidence.confidence >= DEFAULT_MIN_CONFIDENCE
    }
}

type SiteKey = (Relation, usize, Position);

const WHOLE_FILE: Position = Position { line: 0, col: 0 };

#[derive(Default)]
struct Join<'a> {
    files: &'a [SourceFile],
    paths: Vec<String>,
    numbers: HashMap<&'a str, usize>,
    analysed: HashSet<usize>,
    sites: BTreeMap<SiteKey, Site>,
    unjudged: BTreeMap<String, usize>,
    unjudged_sites: HashSet<SiteKey>,
    unlisted: BTreeMap<SiteKey, Site>,
}

impl<'a> Join<'a> {
    fn new(files: &'a [SourceFile]) -> Self {
        let mut join = Self { files, ..Self::default() };
        for file in files {
            join.number(file.path.as_str());
        }
        join
    }

    fn expect(&mut self, answers: &FileAnswers<'a>) {
        let file = self.number(answers.path);
        self.analysed.insert(file);
        for call in &answers.calls {
            let key = (Relation::Calls, file, call.position);
            let callee = match &call.callee {
                Callee::Declared(declarations) => Some(self.places(declarations)),
                Callee::External => None,
                Callee::Unjudged(reason) => {
                    *self.unjudged.entry((*reason).to_owned()).or_default() += 1;
                    self.unjudged_sites.insert(key);
                    continue;
                }
            };
            site(&mut self.sites, key, call.caller, call.name).expected.extend(callee);
        }
        let hierarchy =
            [(Relation::Extends, &answers.extends), (Relation::Implements, &answers.implements)];
        for (relation, bases) in hierarchy {
            for &Base { line, name, ref base } in bases {
                let (key, base) = ((relation, file, Position { line, col: 0 }), self.places(base));
                site(&mut self.sites, key, line, name).expected.push(base);
            }
        }
        for path in &answers.imports {
            let imported = vec![Place { file: self.number(path), line: 0 }];
            site(&mut self.sites, (Relation::Imports, file, WHOLE_FILE), 0, "")
                .expected
                .push(imported);
        }
    }

    fn give(&mut self, links: &Links) {
        // A compiler cannot judge what a framework connects.
        for edge in links.edges.iter().filter(|edge| !edge.evidence.rule.is_framework()) {
            match edge.kind {
                _ if !self.analysed.contains(&edge.from.file.index()) => {}
                EdgeKind::Calls => self.give_call(edge),
                EdgeKind::Extends => self.give_base(Relation::Extends, edge),
                EdgeKind::Implements => self.give_base(Relation::Implements, edge),
                _ => {}
            }
        }
        // C#'s `using` names no file, so its oracle lists no import.
        if self.sites.keys().any(|(relation, ..)| *relation == Relation::Imports) {
            links.imports.iter().for_each(|import| self.give_import(import));
        }
        for call in &links.unresolved {
            let key = (Relation::Calls, call.from.file.index(), call.position);
            if let Some(site) = self.sites.get_mut(&key) {
                site.unresolved = Some(call.reason);
            }
        }
    }

    fn give_call(&mut self, edge: &Edge) {
        let key = (Relation::Calls, edge.from.file.index(), edge.evidence.position);
        let given = Given { target: self.place(edge.to), evidence: edge.evidence };
        if let Some(site) = self.sites.get_mut(&key) {
            site.given.push(given);
        } else if !self.unjudged_sites.contains(&key) && given.is_trusted() {
            site(&mut self.unlisted, key, 0, &edge.to.get(self.files).name).given.push(given);
        }
    }

    fn give_base(&mut self, relation: Relation, edge: &Edge) {
        let (subtype, target) = (edge.from.get(self.files), self.place(edge.to));
        let Place { file, line } = self.place(edge.from);
        let key = (relation, file, Position { line, col: 0 });
        let is_anonymous = subtype.name.starts_with('<') && !self.sites.contains_key(&key);
        if !is_anonymous && !self.is_of_another_build(key, target) {
            let given = Given { target, evidence: edge.evidence };
            site(&mut self.sites, key, line, &subtype.name).given.push(given);
        }
    }

    fn give_import(&mut self, import: &ImportEdge) {
        let ImportTarget::File(file) = import.to else { return };
        let key = (Relation::Imports, import.from.index(), WHOLE_FILE);
        let target = Place { file: file.index(), line: 0 };
        if self.analysed.contains(&import.from.index()) && !self.is_of_another_build(key, target) {
            let given = Given { target, evidence: import.evidence };
            site(&mut self.sites, key, 0, "").given.push(given);
        }
    }

    /// A Go file that build tags left out still belongs to its package, and its interfaces can still
    /// be implemented. The compiler's silence about it proves nothing.
    fn is_of_another_build(&self, key: SiteKey, target: Place) -> bool {
        self.files[target.file].facts.language == named("go")
            && !self.analysed.contains(&target.file)
            && !self.sites.get(&key).is_some_and(|site| site.expects(target))
    }

    fn place(&self, symbol: SymbolRef) -> Place {
        Place { file: symbol.file.index(), line: symbol.get(self.files).position.line }
    }

    fn places(&mut self, declarations: &Declarations<'a>) -> Vec<Place> {
        let mut places: Vec<_> = declarations
            .iter()
            .map(|&(path, line)| Place { file: self.number(path), line })
            .collect();
        places.sort();
        places.dedup();
        places
    }

    fn number(&mut self, path: &'a str) -> usize {
        *self.numbers.entry(path).or_insert_with(|| {
            self.paths.push(path.to_owned());
            self.paths.len() - 1
        })
    }
}

fn site<'a>(
    sites: &'a mut BTreeMap<SiteKey, Site>,
    key: SiteKey,
    from: u32,
    name: &str,
) -> &'a mut Site {
    let (relation, file, position) = key;
    sites.entry(key).or_insert_with(|| Site {
        relation,
        from: Place { file, line: from },
        position,
        name: name.into(),
        expected: Vec::new(),
        given: Vec::new(),
        unresolved: None,
    })
}
