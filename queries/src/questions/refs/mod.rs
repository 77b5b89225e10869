use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use kg_model::SymbolKind;
use kg_reply::listing::{by_file, counted};
use kg_reply::{Answer, Coverage, Error, Outcome, Picture, Typed, record};
use serde_json::json;

use crate::across::{Joined, Provider, Relation, Repository, uses_of};
use crate::edges::findings::Findings;
use crate::edges::parameters::{Parameters, from_parameters};
use crate::edges::site::Unresolved;
use crate::edges::unexplained::{Sought, Unexplained};
use crate::edges::usage::Usage;
use crate::edges::{outside_callers, site};
use crate::target::Subject;
use crate::target::symbol::{Symbol, keys};
use crate::{Context, Question, shipped};

/// List every use of a symbol: calls, imports, types, reads and writes
///
/// For a file or a folder, the uses of its symbols from outside it.
#[derive(Debug, clap::Args, serde::Deserialize, schemars::JsonSchema)]
pub struct RefsRequest {
    #[command(flatten)]
    #[serde(flatten)]
    pub parameters: Parameters,
}

#[derive(Debug)]
pub struct Refs {
    subject: Subject,
    found: Findings<Usage>,
    unexplained: Unexplained,
    has_unlisted_lead: bool,
    coverage: Coverage,
}

impl Question for RefsRequest {
    type Answer = Refs;

    const CROSSES: bool = true;

    from_parameters!();

    fn reads_overlay(&self) -> bool {
        !self.explains()
    }

    fn answer(&self, context: &Context) -> Result<Refs, Error> {
        let (floor, paths) = (self.parameters.floor.checked()?, self.parameters.paths.compile()?);
        let subject = self.parameters.subject(context)?;
        let is_namespace = subject.symbol().is_some_and(|it| it.kind == SymbolKind::Namespace);
        let used = subject.with_members(context, |_| is_namespace)?;
        let mut uses: Vec<Usage> =
            context.rows(shipped::REFERENCES, json!({"keys": keys(&used)}))?;
        let names: BTreeSet<_> = used.iter().filter_map(Symbol::called_as).collect();
        let mut unresolved = Unresolved::reaching(context, &used)?;
        let sought = Vec::from_iter(used.iter().filter_map(Sought::of));
        let mut unexplained = Unexplained::beside_calls(context, &sought)?;
        let sites = uses.iter().map(|it| &it.site).chain(unresolved.iter().map(|it| &it.site));
        let hidden = paths
            .hiding(sites.map(|it| &it.file).chain(unexplained.files_and_lines().map(|it| it.0)));

        let inside = used.iter().filter(|_| subject.symbol().is_none());
        let inside: HashSet<_> = inside.map(|symbol| &symbol.id).collect();
        uses.retain(|it| paths.admit(&it.site.file) && !inside.contains(&it.site.id));
        unresolved.retain(|it| paths.admit(&it.site.file) && !inside.contains(&it.site.id));
        Unresolved::drop_shown(&mut unresolved, uses.iter().map(|it| &it.site));
        let others = unresolved.iter_mut().map(|call| (&mut call.site, call.called.as_str()));
        site::quote(context, uses.iter_mut().map(Usage::quotable).chain(others))?;
        context.note_work("applied the path filters, and kept one edge for each site");
        uses.sort_by(|a, b| order(a).cmp(&order(b)));
        uses.dedup_by(|later, first| {
            (later.site.place(), &later.target) == (first.site.place(), &first.target)
        });
        unresolved.sort_by(|a, b| a.site.order().cmp(&b.site.order()));

        unexplained.retain(|it| paths.admit(&it.file) && !subject.encloses(&it.file));
        unexplained.drop_shown(uses.iter().map(|it| it.site.file_and_line()));

        let found = Findings::split(uses, unresolved, floor);
        let outside = outside_callers::unless_sure(context, found.best(), &keys(&used))?;
        let hidden = hidden.filter(|_| found.sure.is_empty());
        let has_unlisted_lead = outside.is_some() || hidden.is_some();
        let coverage = context.looked_for(names.iter().map(|&(family, name)| (Some(family), name)));
        let coverage = coverage.notes(outside).notes(hidden).notes(paths.warning(context)?);
        Ok(Refs { subject, found, unexplained, has_unlisted_lead, coverage })
    }

    fn answer_across(&self, home: &Repository, others: &[&Repository]) -> Result<Joined, Error> {
        let (answer, paths) = (self.answer(&home.context)?, self.parameters.paths.compile()?);
        let is_namespace =
            answer.subject.symbol().is_some_and(|it| it.kind == SymbolKind::Namespace);
        let used = answer.subject.with_members(&home.context, |_| is_namespace)?;
        let provider = Provider { repository: home, surface: &*home.surface()?, others };
        let (wanted, mut joined) =
            (provider.symbols(used.iter().map(|it| it.id.as_str())), Joined::new(home, answer));
        uses_of(
            &provider,
            &wanted,
            (Relation::Uses, self.parameters.floor.checked()?),
            |it| paths.admit(&it.user.file),
            &mut joined,
        );
        Ok(joined)
    }
}

/// `raise Error()` is two uses at one site, of which the rarer says more.
fn order(usage: &Usage) -> impl Ord {
    let is_plain = matches!(usage.usage.as_str(), "call" | "instantiate");
    (usage.site.order(), &usage.target, is_plain, &usage.usage)
}

impl Refs {
    fn list(&self, uses: &[Usage]) -> String {
        by_file(uses.iter().map(|it| {
            let usage = match self.subject.symbol() {
                Some(symbol) if symbol.id == it.target => it.usage.clone(),
                _ => format!("{} {}", it.usage, it.target_name),
            };
            it.site.row(vec![
                it.site.name.clone(),
                usage,
                it.site.source.clone(),
                it.provenance.to_string(),
            ])
        }))
    }
}

impl Answer for Refs {
    fn entries(&self) -> usize {
        self.found.entries() + self.unexplained.len()
    }

    fn total(&self) -> usize {
        self.found.sure.len()
    }

    fn outcome(&self) -> Outcome {
        let has_leads = self.has_unlisted_lead || !self.unexplained.is_empty();
        self.found.best().or_leads(has_leads).within(self.coverage.clone())
    }

    fn text(&self, page: Range<usize>) -> String {
        let (sure, possible, unresolved) = self.found.on_page(&page);
        let mut text = format!("{} of {}\n", counted(self.total(), "use"), self.subject.title());
        text += &(self.list(sure) + &self.found.possible_heading() + &self.list(possible));
        text +=
            &format!("other unresolved calls with that name: {}\n", self.found.unresolved.len());
        text + &by_file(unresolved.iter().map(|call| call.row(&call.site.name)))
            + &self.unexplained.text(self.found.entries(), &page)
    }

    fn picture(&self, page: Range<usize>) -> Option<Picture> {
        Some(self.found.picture(&page, self.subject.picture(), Usage::arrow))
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        record! {
            #[serde(flatten)] found: self.found.json(&page, |it| it),
            target: &self.subject,
            #[serde(flatten)] places: self.unexplained.json(self.found.entries(), &page),
        }
    }
}
