//! `changes`: the symbols that a diff adds, removes, renames and modifies.

mod breaks;
mod routes;

use std::ops::Range;

use kg_model::{EdgeKind, ReferenceKind, RepoPath, SymbolKind};
use kg_reply::listing::{Row, by_file, counted};
use kg_reply::markdown::code;
use kg_reply::{Answer, Bounds, Error, Found, Outcome, Typed, on_page, record};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::breaks::BreakList;
use self::routes::RouteList;
use crate::across::{Crossing, Joined, Provider, Relation, Repository, uses_of};
use crate::diff::{Change, Declaration, Diff, UntouchedUse};
use crate::edges::confidence::{ConfidenceFloor, Provenance};
use crate::edges::site::{Site, verb};
use crate::edges::unexplained::Unexplained;
use crate::explain::Explain;
use crate::scope::PathFilter;
use crate::{Context, Question};

/// Under a budget, one change lists no more uses than this, so that a hub leaves room for the rest.
const MAX_USES_LISTED: usize = 10;

/// List the symbols that a diff adds, removes, renames and modifies
///
/// It starts with what breaks users outside the checkout, and the version bump that this needs.
/// A removed or renamed symbol, or one with a new signature, comes with its uses that the diff did
/// not touch, and with the unexplained places that still have its name. `--format markdown` gives a pull-request comment.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub struct ChangesRequest {
    /// HEAD for uncommitted changes, a branch for all since the merge base, or A..B
    #[arg(value_name = "REV", default_value = "HEAD")]
    pub(crate) revision: String,
    #[command(flatten)]
    #[serde(flatten)]
    pub(crate) paths: PathFilter,
    #[command(flatten)]
    #[serde(flatten)]
    pub(crate) floor: ConfidenceFloor,
    #[command(flatten)]
    #[serde(flatten)]
    pub(crate) explain: Explain,
    #[command(flatten)]
    #[serde(flatten)]
    pub(crate) bounds: Bounds,
}

#[derive(Debug)]
pub struct Changes {
    /// Its changes with untouched uses come first.
    diff: Diff,
    unexplained: Unexplained,
    floor: f64,
    most_uses: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Added,
    Removed,
    Renamed,
    Modified,
}

#[derive(Serialize, JsonSchema)]
struct Item<'a> {
    #[serde(flatten)]
    latest: &'a Declaration,
    change: Kind,
    #[serde(skip_serializing_if = "Option::is_none")]
    modified: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    old: Option<&'a Declaration>,
    untouched_callers: Vec<Caller<'a>>,
    untouched_callers_total: usize,
}

#[derive(Serialize, JsonSchema)]
struct Caller<'a> {
    #[serde(flatten)]
    site: &'a Site,
    edge: &'static str,
    #[serde(flatten)]
    provenance: Provenance,
    possible: bool,
}

impl Question for ChangesRequest {
    type Answer = Changes;

    const CROSSES: bool = true;

    const HAS_MARKDOWN: bool = true;

    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn explains(&self) -> bool {
        self.explain.explain
    }

    fn answer(&self, context: &Context) -> Result<Changes, Error> {
        let (floor, paths) = (self.floor.checked()?, self.paths.compile()?);
        let admit = |change: &Change| paths.admit(&change.latest().file);
        let may_break = |it: &Change| admit(it) && (it.is_gone() || it.has_new_signature());
        let mut diff = Diff::of(context, &self.revision, may_break, true)?;
        diff.api.breaks.retain(|it| paths.admit(&it.file));
        diff.changes.retain(admit);
        diff.files.retain(|file: &RepoPath| paths.admit(file));
        let excluded = PathFilter { path: Vec::new(), ..self.paths.clone() }.compile()?;
        let mut places = Vec::new();
        for change in &mut diff.changes {
            change.untouched.retain(|found| excluded.admit(&found.site.file));
            change.untouched.sort_by_key(|found| found.evidence.confidence < floor);
            places.extend(change.unexplained.drain(..).filter(|it| excluded.admit(&it.file)));
        }
        diff.routes.retain(|route| paths.admit(&route.latest().file));
        diff.routes.iter_mut().for_each(|it| it.clients.retain(|it| excluded.admit(&it.site.file)));
        diff.changes.sort_by_key(|change| change.untouched.is_empty());
        let budget = context.budget(self.bounds, false);
        let most_uses = budget.map_or(usize::MAX, |_| MAX_USES_LISTED);
        let cut = diff.changes.iter().any(|change| change.untouched.len() > most_uses).then(|| {
            let option = context.audience().option("budget", 0);
            format!("only {most_uses} uses of each symbol are listed; {option} lists all")
        });
        diff.coverage = diff.coverage.notes(paths.warning(context)?).notes(cut);
        Ok(Changes { diff, unexplained: Unexplained::new(context, places), floor, most_uses })
    }

    fn answer_across(&self, home: &Repository, others: &[&Repository]) -> Result<Joined, Error> {
        let mut answer = self.answer(&home.context)?;
        let (Diff { changes, api, .. }, floor) = (&mut answer.diff, answer.floor);
        let surface = api.base.as_mut().map(std::mem::take).unwrap_or_default();
        let provider = Provider { repository: home, surface: &surface, others };
        let changed = changes
            .iter()
            .filter(|it| it.has_new_signature() || it.new.is_none())
            .flat_map(|it| &it.old);
        let symbols = provider.symbols(
            changed
                .map(|it| it.id.as_str())
                .chain(api.breaks.iter().map(|it| &it.id).chain(&api.ended).map(String::as_str)),
        );
        let is_broken = |id: &String| api.breaks.iter().any(|it| it.id == *id);
        let endpoints = Vec::from_iter(surface.endpoints.iter().filter(|it| is_broken(&it.0)));
        let wanted =
            symbols.iter().copied().chain(endpoints.iter().flat_map(|it| it.1.handler)).collect();
        // A request names a route and not its handler, and a new signature leaves an import as it was.
        let gone = provider.symbols(api.ended.iter().map(String::as_str));
        let breaks = |it: &Crossing| match it.kind {
            _ if it.evidence.rule.is_framework() => {
                endpoints.iter().any(|own| Some(&own.0) == it.key.as_ref())
            }
            EdgeKind::References(
                ReferenceKind::Import | ReferenceKind::Reexport | ReferenceKind::Type,
            ) => gone.contains(&it.target),
            _ => symbols.contains(&it.target),
        };
        let mut joined = Joined::new(home, answer);
        uses_of(&provider, &wanted, (Relation::Broken, floor), breaks, &mut joined);
        Ok(joined)
    }
}

impl Kind {
    const ALL: [Self; 4] = [Self::Added, Self::Removed, Self::Renamed, Self::Modified];

    fn of(change: &Change) -> Self {
        match (&change.old, &change.new) {
            (None, _) => Self::Added,
            (_, None) => Self::Removed,
            _ if change.is_renamed() => Self::Renamed,
            _ => Self::Modified,
        }
    }

    fn as_str(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Renamed => "renamed",
            Self::Modified => "modified",
        }
    }
}

impl<'a> Caller<'a> {
    fn of(found: &'a UntouchedUse, floor: f64) -> Self {
        let (provenance, possible) = (found.evidence.into(), found.evidence.confidence < floor);
        Self { site: &found.site, edge: found.edge.label(), provenance, possible }
    }
}

impl Changes {
    fn breaks<'a>(&'a self, page: &Range<usize>) -> BreakList<'a> {
        BreakList { api: &self.diff.api, on_page: on_page(&self.diff.api.breaks, 0, page) }
    }

    /// The routes come before the symbols, since their clients may be in any language.
    fn routes(&self, page: &Range<usize>) -> RouteList<'_> {
        RouteList {
            changes: on_page(&self.diff.routes, self.diff.api.breaks.len(), page),
            most_clients: self.most_uses,
            floor: self.floor,
        }
    }

    fn before_places(&self) -> usize {
        self.diff.api.breaks.len() + self.diff.routes.len() + self.diff.changes.len()
    }

    fn summary(&self) -> String {
        let changes = &self.diff.changes;
        let count = |kind| changes.iter().filter(|change| Kind::of(change) == kind).count();
        let counts = Kind::ALL.map(|kind| format!("{} {}", count(kind), kind.as_str()));
        let untouched = changes.iter().map(|change| change.untouched.len()).sum::<usize>();
        let unexplained = match self.unexplained.len() {
            0 => String::new(),
            count => format!(", {}", counted(count, "unexplained place")),
        };
        let clients = self.diff.routes.iter().map(|route| route.clients.len()).sum::<usize>();
        let routes = match self.diff.routes.len() {
            0 => String::new(),
            count => format!(
                "; {} with {}",
                counted(count, "changed route"),
                counted(clients, "remaining client")
            ),
        };
        format!(
            "{}: {}; {}{unexplained}{routes}",
            self.diff.size(),
            counts.join(", "),
            counted(untouched, "untouched use")
        )
    }

    fn on_page(&self, page: &Range<usize>) -> &[Change] {
        on_page(&self.diff.changes, self.diff.api.breaks.len() + self.diff.routes.len(), page)
    }

    fn listed<'a>(&self, change: &'a Change) -> &'a [UntouchedUse] {
        &change.untouched[..change.untouched.len().min(self.most_uses)]
    }

    /// What happened to it, and each use. `quote` wraps whatever comes from the checkout.
    fn describe(&self, change: &Change, quote: fn(&str) -> String) -> (Vec<String>, Vec<String>) {
        let latest = change.latest();
        let name = if latest.kind == SymbolKind::Module {
            "top-level code".to_owned()
        } else {
            quote(&latest.name)
        };
        let detail = match (Kind::of(change), &change.old) {
            (Kind::Renamed, Some(old)) if old.file == latest.file => {
                format!("from {}", quote(&old.name))
            }
            (Kind::Renamed, Some(old)) if old.name == latest.name => {
                format!("from {}", quote(old.file.as_str()))
            }
            (Kind::Renamed, Some(old)) => {
                format!("from {}", quote(&format!("{}::{}", old.file, old.name)))
            }
            _ => modified(change).unwrap_or(latest.kind.as_str()).to_owned(),
        };
        let mut notes = Vec::new();
        if let Some(old) = change.old.as_ref().filter(|_| change.has_new_signature()) {
            notes.push(format!("was {}", quote(&old.signature)));
            notes.push(format!("now {}", quote(&latest.signature)));
        }
        for UntouchedUse { site, edge, evidence } in self.listed(change) {
            let lead = if evidence.confidence < self.floor { "possible" } else { "untouched" };
            let place = quote(&format!("{}:{}", site.file, site.line));
            let (user, source, provenance) =
                (quote(&site.name), quote(&site.source), Provenance::from(*evidence));
            notes
                .push(format!("{lead}: {place} {user} {} it  {source}  {provenance}", verb(*edge)));
        }
        let more = change.untouched.len() - self.listed(change).len();
        notes.extend((more > 0).then(|| format!("and {more} more")));
        (vec![Kind::of(change).as_str().to_owned(), name, detail], notes)
    }

    fn item<'a>(&self, change: &'a Change) -> Item<'a> {
        let caller = |found| Caller::of(found, self.floor);
        Item {
            latest: change.latest(),
            change: Kind::of(change),
            modified: modified(change),
            old: change.old.as_ref().filter(|_| change.is_renamed() || change.has_new_signature()),
            untouched_callers: self.listed(change).iter().map(caller).collect(),
            untouched_callers_total: change.untouched.len(),
        }
    }
}

fn modified(change: &Change) -> Option<&'static str> {
    match Kind::of(change) {
        _ if change.has_new_signature() => Some("signature"),
        Kind::Modified => Some("body"),
        _ => None,
    }
}

impl Answer for Changes {
    fn entries(&self) -> usize {
        self.before_places() + self.unexplained.len()
    }

    fn total(&self) -> usize {
        self.diff.changes.len()
    }

    fn outcome(&self) -> Outcome {
        Found::sure_if(self.before_places() > 0).within(self.diff.coverage.clone())
    }

    fn text(&self, page: Range<usize>) -> String {
        let rows = self.on_page(&page).iter().map(|change| {
            let (cells, notes) = self.describe(change, str::to_owned);
            Row { file: &change.latest().file, line: change.latest().line, cells, notes }
        });
        format!("changes of {}\n{}\n", self.diff.span, self.summary())
            + &self.breaks(&page).text()
            + &self.routes(&page).text()
            + &by_file(rows)
            + &self.unexplained.text(self.before_places(), &page)
    }

    fn markdown(&self, page: Range<usize>) -> String {
        let mut text =
            format!("### Changes of {}\n\n{}\n", code(&self.diff.span.to_string()), self.summary());
        text += &self.breaks(&page).markdown();
        text += &self.routes(&page).markdown();
        let needs_a_look = |change: &Change| !change.untouched.is_empty();
        for group in self.on_page(&page).chunk_by(|a, b| needs_a_look(a) == needs_a_look(b)) {
            let heading = if needs_a_look(&group[0]) {
                "Used where the diff changed nothing"
            } else {
                "Symbols"
            };
            text += &format!("\n#### {heading}\n\n");
            for change in group {
                let (cells, notes) = self.describe(change, code);
                let place = code(&format!("{}:{}", change.latest().file, change.latest().line));
                text += &format!("- **{}** {} ({}) in {place}\n", cells[0], cells[1], cells[2]);
                text.extend(notes.iter().map(|note| format!("  - {note}\n")));
            }
        }
        text + &self.unexplained.markdown(self.before_places(), &page)
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        record! {
            results: Vec::from_iter(self.on_page(&page).iter().map(|change| self.item(change))),
            #[serde(flatten)] api: self.breaks(&page).json(),
            routes: self.routes(&page).json(),
            routes_total: self.diff.routes.len(),
            diff: &self.diff.span,
            files_total: self.diff.files.len(),
            #[serde(flatten)] places: self.unexplained.json(self.before_places(), &page),
        }
    }
}
