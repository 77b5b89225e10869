//! A blast radius as text, JSON and Markdown.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use kg_model::{EdgeKind, ReferenceKind, SymbolKind};
use kg_reply::listing::{Row, by_file, counted};
use kg_reply::markdown::code;
use kg_reply::{Answer, Coverage, Outcome, Picture, Typed, record};
use schemars::JsonSchema;
use serde::Serialize;

use super::companions::Companions;
use super::endpoints::Endpoints;
use super::origin::Origin;
use super::risk::Risk;
use super::untested::Untested;
use super::walk::{Chains, Dependent, Hop};
use crate::edges::confidence::Provenance;
use crate::edges::findings::Findings;
use crate::edges::site::{Site, verb};
use crate::edges::unexplained::Unexplained;
use crate::questions::impact::tests_to_run::TestsToRun;

/// In text, a longer chain loses its middle.
const MAX_HOPS_SHOWN: usize = 4;

#[derive(Debug)]
pub(super) struct Impact {
    pub origin: Origin,
    /// Its unresolved calls lie elsewhere, and have the name of a changed symbol.
    pub found: Findings<Dependent>,
    pub chains: Chains,
    /// How many sure dependents the filters hide.
    pub filtered_out: usize,
    pub risk: Risk,
    pub companions: Companions,
    pub endpoints: Endpoints,
    pub tests: TestsToRun,
    pub untested: Untested,
    pub unexplained: Unexplained,
    pub has_outside_caller: bool,
    pub coverage: Coverage,
}

#[derive(Serialize, JsonSchema)]
struct Item<'a> {
    #[serde(flatten)]
    site: &'a Site,
    kind: SymbolKind,
    is_test: bool,
    depth: usize,
    edge: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    usage: Option<ReferenceKind>,
    depends_on: &'a str,
    #[serde(flatten)]
    provenance: &'a Provenance,
    chain: Vec<&'a Hop>,
    #[serde(skip_serializing_if = "Option::is_none")]
    body: Option<&'a str>,
}

impl Impact {
    fn summary(&self) -> String {
        let sure = &self.found.sure;
        let hidden = match self.filtered_out {
            0 => String::new(),
            count => format!("; the filters hide {count}"),
        };
        if sure.is_empty() {
            return format!("no known dependents{hidden}");
        }
        let tests = sure.iter().filter(|it| it.is_test).count();
        let files = sure.iter().map(|it| &it.site.file).collect::<HashSet<_>>().len();
        let (dependents, files) = (counted(sure.len(), "dependent"), counted(files, "file"));
        format!("{dependents} in {files}, {tests} of them in tests{hidden}")
    }

    fn at_depth(&self, depth: usize) -> usize {
        let below = |depth| self.found.sure.partition_point(|it| it.depth < depth);
        below(depth + 1) - below(depth)
    }

    /// As in `persist > Store.save`.
    fn chain(&self, dependent: &Dependent) -> String {
        let mut labels: Vec<_> = self.chains.chain(dependent).into_iter().map(Hop::label).collect();
        if labels.len() > MAX_HOPS_SHOWN {
            labels.splice(MAX_HOPS_SHOWN - 2..labels.len() - 1, ["…"]);
        }
        labels.join(" > ")
    }

    fn list(&self, dependents: &[Dependent]) -> String {
        by_file(dependents.iter().map(|it| {
            let reason = format!("{} {}", verb(it.edge), self.chain(it));
            let cells = vec![it.site.name.clone(), reason, it.provenance.to_string()];
            let notes = it.body.as_ref().unwrap_or(&it.site.source).lines();
            Row { notes: notes.map(str::to_owned).collect(), ..it.site.row(cells) }
        }))
    }

    fn bullets(&self, dependents: &[Dependent]) -> String {
        let bullet = |it: &Dependent| {
            let (at, name) = (place(&it.site), code(&it.site.name));
            format!(
                "- {at} {name} {} {} ({})\n",
                verb(it.edge),
                code(&self.chain(it)),
                it.provenance
            )
        };
        dependents.iter().map(bullet).collect()
    }

    fn item<'a>(&'a self, dependent: &'a Dependent) -> Item<'a> {
        Item {
            site: &dependent.site,
            kind: dependent.kind,
            is_test: dependent.is_test,
            depth: dependent.depth,
            edge: dependent.edge.label(),
            usage: if let EdgeKind::References(usage) = dependent.edge {
                Some(usage)
            } else {
                None
            },
            depends_on: &self.chains.next(dependent).id,
            provenance: &dependent.provenance,
            chain: self.chains.chain(dependent),
            body: dependent.body.as_deref(),
        }
    }
}

impl Answer for Impact {
    fn entries(&self) -> usize {
        self.found.entries() + self.unexplained.len()
    }

    fn total(&self) -> usize {
        self.found.sure.len()
    }

    fn outcome(&self) -> Outcome {
        let has_leads = self.has_outside_caller || !self.unexplained.is_empty();
        self.found.best().or_leads(has_leads).within(self.coverage.clone())
    }

    fn text(&self, page: Range<usize>) -> String {
        let (sure, possible, unresolved) = self.found.on_page(&page);
        let mut text = format!("impact of {}\n{}\n", self.origin.title, self.summary());
        text += &format!("{}\n", self.risk);
        for level in sure.chunk_by(|a, b| a.depth == b.depth) {
            text += &format!("depth {}: {}\n", level[0].depth, self.at_depth(level[0].depth));
            text += &self.list(level);
        }
        text += &self.found.possible_heading();
        text += &self.list(possible);
        let count = self.found.unresolved.len();
        text += &format!("other unresolved calls with a changed name: {count}\n");
        text += &by_file(unresolved.iter().map(|call| call.row(&call.site.name)));
        text += &self.unexplained.text(self.found.entries(), &page);
        text + &self.endpoints.text()
            + &self.companions.text()
            + &self.untested.text()
            + &self.tests.text(self.tests.listed())
    }

    fn markdown(&self, page: Range<usize>) -> String {
        let (sure, possible, unresolved) = self.found.on_page(&page);
        let mut text = format!("### Impact of {}\n\n", code(&self.origin.title));
        text += &format!("{}\n\n**{}**\n", self.summary(), self.risk);
        for level in sure.chunk_by(|a, b| a.depth == b.depth) {
            let depth = level[0].depth;
            text += &format!("\n#### Depth {depth}: {}\n\n", self.at_depth(depth));
            text += &self.bullets(level);
        }
        if !possible.is_empty() {
            text += &format!("\n#### Possible: {}\n\n", self.found.possible.len());
            text += &self.bullets(possible);
        }
        if !unresolved.is_empty() {
            let count = self.found.unresolved.len();
            text += &format!("\n#### Unresolved calls with a changed name: {count}\n\n");
            let sites = unresolved.iter().map(|call| &call.site);
            text.extend(sites.map(|it| format!("- {} {}\n", place(it), code(&it.source))));
        }
        text += &self.unexplained.markdown(self.found.entries(), &page);
        text += &self.endpoints.markdown();
        text += &self.companions.markdown();
        text += &self.untested.markdown();
        format!("{text}\n{}", self.tests.markdown(self.tests.listed()))
    }

    fn picture(&self, page: Range<usize>) -> Option<Picture> {
        let (sure, possible, _) = self.found.on_page(&page);
        let changed = sure.iter().chain(possible).filter_map(|it| self.chains.chain(it).pop());
        let changed = Picture::about(BTreeSet::from_iter(changed.map(|hop| &*hop.id)));
        Some(self.found.picture(&page, changed, |it| {
            (&it.site.id, &self.chains.next(it).id, verb(it.edge).into())
        }))
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        record! {
            #[serde(flatten)] found: self.found.json(&page, |dependent| self.item(dependent)),
            #[serde(flatten)] asked: &self.origin.asked,
            risk: &self.risk,
            #[serde(flatten)] places: self.unexplained.json(self.found.entries(), &page),
            #[serde(flatten)] companions: self.companions.json(),
            #[serde(flatten)] routes: self.endpoints.json(),
            filtered_out: self.filtered_out,
            #[serde(flatten)] untested: self.untested.json(),
            #[serde(flatten)] tests: self.tests.json(),
        }
    }
}

fn place(site: &Site) -> String {
    code(&format!("{}:{}", site.file, site.line))
}
