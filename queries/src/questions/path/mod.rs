//! `path`: how one symbol comes to run another.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use kg_model::node_key;
use kg_reply::listing::{aligned, by_file, counted};
use kg_reply::{Answer, Coverage, Error, Found, Outcome, Picture, Typed, record};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::edges::findings::Findings;
use crate::edges::parameters::{Parameters, from_parameters};
use crate::edges::read_ahead::{Heading, ReadAhead};
use crate::edges::site;
use crate::edges::site::Unresolved;
use crate::edges::traverse::{Edge, HopKind, Reached, Walk};
use crate::edges::unexplained::{Sought, Unexplained};
use crate::edges::usage::Usage;
use crate::scope::Paths;
use crate::target::symbol::Symbol;
use crate::target::{Subject, Target};
use crate::{Context, Question, shipped};

/// Find a shortest chain of calls from one symbol to another
///
/// It goes through interfaces and overridden methods. With no sure chain, it gives one through weak
/// edges or functions that are passed as values, and the unresolved calls where the trail ends.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
#[command(mut_arg("target", |target| target.value_name("FROM").index(1)))]
pub struct PathRequest {
    #[command(flatten)]
    #[serde(flatten)]
    pub parameters: Parameters,
    /// Where the chain ends, given like FROM
    #[arg(index = 2, help_heading = None::<&str>)]
    pub to: String,
    /// Look no further than this many hops; 0 for no bound
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = None::<&str>)]
    pub depth: usize,
}

#[derive(Debug)]
pub struct Path {
    from: Subject,
    to: Subject,
    /// The hops of a sure chain, or else of a possible one.
    found: Findings<Usage>,
    /// How many symbols sure calls lead to from the start.
    reached: usize,
    /// Whether the name of the goal stands at an unexplained place.
    has_places: bool,
    coverage: Coverage,
}

struct RouteSearch<'s> {
    context: &'s Context,
    starts: &'s [Symbol],
    goals: HashSet<&'s str>,
    paths: &'s Paths,
    depth: usize,
}

struct Route {
    hops: Vec<Usage>,
    /// The keys of the starts and of all that they led to, nearest first.
    reached: Vec<i64>,
    is_cut_short: bool,
}

impl Question for PathRequest {
    type Answer = Path;

    from_parameters!();

    fn answer(&self, context: &Context) -> Result<Path, Error> {
        let (floor, paths) = (self.parameters.floor.checked()?, self.parameters.paths.compile()?);
        let (from, to) = (
            self.parameters.subject(context)?,
            Subject::of(context, Target::resolve(context, &self.to)?)?,
        );
        let with_members = |it: &Subject| {
            it.with_members(context, |_| it.symbol().is_some_and(|it| !it.kind.is_function()))
        };
        let (starts, goals) = (with_members(&from)?, with_members(&to)?);
        let ids = goals.iter().map(|goal| goal.id.as_str()).collect();
        let search =
            RouteSearch { context, starts: &starts, goals: ids, paths: &paths, depth: self.depth };

        let sure = search.run(|hop| hop.provenance.confidence >= floor && hop.surely_runs())?;
        let mut found =
            Findings { sure: sure.hops, possible: Vec::new(), unresolved: Vec::new(), floor };
        let (mut coverage, mut has_places) = (Coverage::default(), false);
        if found.sure.is_empty() {
            found.possible = search.run(|_| true)?.hops;
            found.unresolved = trail_ends(context, &sure.reached, &goals)?;
            let names = goals
                .iter()
                .filter_map(Symbol::called_as)
                .map(|(family, name)| (Some(family), name));
            let more = context.audience().option("depth", 0);
            let stop = sure.is_cut_short.then(|| {
                format!("stopped after {}; go on with {more}", counted(self.depth, "hop"))
            });
            coverage = context.looked_for(names).gaps(stop).gaps(paths.warning(context)?);
            let sought = Vec::from_iter(goals.iter().filter_map(Sought::of));
            let places = Unexplained::beside_calls(context, &sought)?.len();
            coverage = coverage.notes((places > 0).then(|| {
                format!(
                    "its name stands at {}, which `refs` lists",
                    counted(places, "unexplained place")
                )
            }));
            has_places = places > 0;
        }
        let hops = found.sure.iter_mut().chain(&mut found.possible).map(Usage::quotable);
        site::quote(
            context,
            hops.chain(found.unresolved.iter_mut().map(|it| (&mut it.site, it.called.as_str()))),
        )?;
        Ok(Path {
            from,
            to,
            found,
            reached: sure.reached.len() - starts.len(),
            has_places,
            coverage,
        })
    }
}

impl RouteSearch<'_> {
    fn run(&self, follows: impl Fn(&Usage) -> bool) -> Result<Route, Error> {
        let mut checked = 0;
        let mut goal_in = |reached: &Reached<Usage>| {
            reached.first_where(&mut checked, |hop| self.goals.contains(hop.target.as_str()))
        };
        let read = |keys: &[i64]| self.context.rows(shipped::NEXT_HOPS, json!({"keys": keys}));
        let user = |hop: &Usage| node_key(&hop.site.id);
        let mut ahead = ReadAhead::new(shipped::ALL_USES, Heading::Forwards, user);
        let starts = self.starts.iter().map(Symbol::key);
        // A goal may be one of the starts, which only a repeated visit reaches.
        let walk = Walk::to_depth(self.depth, 0.0).with_repeats();
        let reached = walk.run(starts.clone(), |keys, reached: &Reached<Usage>| {
            let keys = if goal_in(reached).is_some() { &[] } else { keys };
            let mut hops = ahead.rows(self.context, keys, read)?;
            hops.retain(|hop| {
                let arrival = reached.arrival(&hop.ends().0).map(|it| &it.edge);
                follows(hop)
                    && arrival.is_none_or(|arrival| {
                        self.paths.admit(&hop.site.file) && !arrival.rules_out(hop)
                    })
            });
            Ok(hops)
        })?;
        self.context
            .note_work("went on from each symbol, nearest first, until the goal was reached");
        let way = goal_in(&reached).into_iter().flat_map(|last| reached.way_back(last));
        let mut hops = Vec::from_iter(way.map(|hop| hop.edge.clone()));
        hops.reverse();
        let firsts = reached.hops.iter().filter(|hop| hop.kind == HopKind::First);
        let keys = starts.chain(firsts.map(|hop| hop.edge.ends().1)).collect();
        Ok(Route { hops, reached: keys, is_cut_short: reached.is_cut_short })
    }
}

/// Calls with the name of a goal come first, and then the nearest.
fn trail_ends(
    context: &Context,
    reached: &[i64],
    goals: &[Symbol],
) -> Result<Vec<Unresolved>, Error> {
    let names: HashSet<_> =
        goals.iter().filter_map(Symbol::called_as).map(|(_, name)| name).collect();
    let nearness: HashMap<_, _> = reached.iter().zip(0..).collect();
    let mut ends = Unresolved::within(context, reached)?;
    ends.sort_by_cached_key(|end| {
        let near = nearness.get(&node_key(&end.site.id)).copied();
        (!names.contains(end.called.as_str()), near, end.site.line, end.site.col)
    });
    Ok(ends)
}

impl Usage {
    fn surely_runs(&self) -> bool {
        matches!(self.usage.as_str(), "call" | "dispatch" | "instantiate")
    }

    /// After `super().save()`, the base method itself runs, and none of its overrides.
    fn rules_out(&self, next: &Self) -> bool {
        self.usage == "call" && self.propagates == Some(false) && next.usage == "dispatch"
    }
}

impl Edge for Usage {
    type Node = i64;

    fn ends(&self) -> (i64, i64) {
        (node_key(&self.site.id), node_key(&self.target))
    }

    fn rank(&self) -> impl Ord {
        (
            !self.surely_runs(),
            self.provenance.surest_first(),
            self.site.place(),
            &self.usage,
            &self.target,
        )
    }
}

fn list(hops: &[Usage]) -> String {
    let row = |hop: &Usage| {
        let verb = match hop.usage.as_str() {
            "call" => "calls",
            "dispatch" => "dispatches to",
            "instantiate" => "instantiates",
            _ => "refers to",
        };
        let (place, step) = (
            format!("{}:{}", hop.site.file, hop.site.line),
            format!("{} {verb} {}", hop.site.name, hop.target_name),
        );
        vec![place, step, hop.provenance.to_string()]
    };
    aligned(&hops.iter().map(row).collect::<Vec<_>>())
        .iter()
        .map(|row| format!("  {row}\n"))
        .collect()
}

impl Answer for Path {
    fn entries(&self) -> usize {
        self.found.entries()
    }

    fn total(&self) -> usize {
        self.found.sure.len()
    }

    fn outcome(&self) -> Outcome {
        let is_sure = self.found.sure.iter().all(|hop| hop.provenance.is_sure());
        let found = if is_sure { self.found.best() } else { Found::Leads };
        found.or_leads(self.has_places).within(self.coverage.clone())
    }

    fn text(&self, page: Range<usize>) -> String {
        let (sure, possible, unresolved) = self.found.on_page(&page);
        let mut text = format!("path from {}\n  to {}\n", self.from.title(), self.to.title());
        if self.total() > 0 {
            return text + &format!("{}:\n", counted(self.total(), "hop")) + &list(sure);
        }
        text += &format!(
            "no known chain of calls; the start reaches {}\n",
            counted(self.reached, "symbol")
        );
        if !self.found.possible.is_empty() {
            text += &format!("a possible one, through weak edges or values:\n{}", list(possible));
        }
        text +=
            &format!("unresolved calls where the trail ends: {}\n", self.found.unresolved.len());
        text + &by_file(unresolved.iter().map(|call| call.row(&call.site.name)))
    }

    fn picture(&self, page: Range<usize>) -> Option<Picture> {
        let ends = [&self.from, &self.to].into_iter().filter_map(Subject::symbol);
        Some(self.found.picture(&page, Picture::about(ends.map(|it| it.id.as_str())), Usage::arrow))
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        record! {
            #[serde(flatten)] found: self.found.json(&page, |it| it),
            from: &self.from,
            to: &self.to,
        }
    }
}
