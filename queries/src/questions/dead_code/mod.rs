//! `dead-code`: what no entry point reaches.

mod lists;
mod report;
mod why;

use kg_model::{DEFAULT_MIN_CONFIDENCE, node_key};
use kg_reply::{Answer, Bounds, Coverage, Error, Flags, Shape};
use schemars::JsonSchema;
use serde::Deserialize;

use self::lists::DeadCodeSearch;
use self::report::{List, Report};
use crate::across::{Joined, Provider, Relation, Repository, uses_of};
use crate::edges::confidence::ConfidenceFloor;
use crate::explain::Explain;
use crate::scope::PathFilter;
use crate::target::{Subject, Target};
use crate::{Context, Question};

/// List dead code: what no entry point is known to reach
///
/// Finds dead clusters too. Mains, manifests, a library's public API, tests, registering decorators
/// and kg.toml give the entry points. What a guess, an unresolved call, a string or a template may reach is left
/// out. Unused exports and code that only tests use are separate lists.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub struct DeadCodeRequest {
    /// Show what keeps this symbol alive instead
    #[arg(long, value_name = "SYMBOL")]
    why: Option<String>,
    /// Also list unused public API
    #[arg(long, alias = "exports")]
    #[serde(default)]
    unused_exports: bool,
    /// Also list what only tests use
    #[arg(long)]
    #[serde(default)]
    test_only: bool,
    /// Also list what only weak edges reach
    ///
    /// Setting the confidence floor implies it.
    #[arg(long)]
    #[serde(default)]
    possible: bool,
    #[command(flatten)]
    #[serde(flatten)]
    floor: ConfidenceFloor,
    #[command(flatten)]
    #[serde(flatten)]
    paths: PathFilter,
    #[command(flatten)]
    #[serde(flatten)]
    explain: Explain,
    #[command(flatten)]
    #[serde(flatten)]
    bounds: Bounds,
}

impl Question for DeadCodeRequest {
    type Answer = Box<dyn Answer>;

    const CROSSES: bool = true;

    fn shape(flags: Flags) -> Shape {
        if flags.has("why") { Shape::of::<why::Why>() } else { Shape::of::<Report>() }
    }

    fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn explains(&self) -> bool {
        self.explain.explain
    }

    fn answer(&self, context: &Context) -> Result<Self::Answer, Error> {
        self.run(context, DeadCodeSearch::new(context)?)
    }

    fn answer_across(&self, home: &Repository, others: &[&Repository]) -> Result<Joined, Error> {
        let provider = Provider { repository: home, surface: &*home.surface()?, others };
        if let Some(typed) = &self.why {
            let symbols = Subject::of(&home.context, Target::resolve(&home.context, typed)?)?
                .with_members(&home.context, |_| false)?;
            let wanted = provider.symbols(symbols.iter().map(|it| it.id.as_str()));
            let mut joined = Joined::new(home, self.answer(&home.context)?);
            uses_of(
                &provider,
                &wanted,
                (Relation::Keepers, self.floor.checked()?),
                |_| true,
                &mut joined,
            );
            return Ok(joined);
        }
        let all = provider.surface.nodes.keys().copied().collect();
        let crossings = Vec::from_iter(others.iter().map(|it| provider.crossings(&all, it)));
        let used =
            crossings.iter().flatten().flatten().map(|it| node_key(&provider.node(it.target).id));
        let search = DeadCodeSearch::new(&home.context)?.sparing(used.collect())?;
        let mut joined = Joined::new(home, self.run(&home.context, search)?).needing_all();
        for (other, crossings) in others.iter().zip(crossings) {
            joined.add(other, crossings.map(|_| None), other.context.looked_through(|_| true));
        }
        Ok(joined)
    }
}

impl DeadCodeRequest {
    fn run(&self, context: &Context, search: DeadCodeSearch) -> Result<Box<dyn Answer>, Error> {
        let (floor, paths) = (self.floor.checked()?, self.paths.compile()?);
        if let Some(typed) = &self.why {
            let (path, exclude) = (!self.paths.path.is_empty(), !self.paths.exclude.is_empty());
            context.note_unused("`why`", [("path", path), ("exclude", exclude)]);
            return Ok(Box::new(why::explain(context, &search, typed, floor)?));
        }
        let dead = search.dead()?;
        let wants_possible = self.possible || floor != DEFAULT_MIN_CONFIDENCE;
        let mut lists = vec![(List::Dead, dead.clone())];
        if self.unused_exports {
            lists.push((List::UnusedExports, search.unused_exports(&dead)?));
        }
        if self.test_only {
            lists.push((List::TestOnly, search.test_only()?));
        }
        if wants_possible {
            lists.push((List::Possible, search.possible(&dead, floor)?));
        }
        for (_, symbols) in &mut lists {
            symbols.retain(|symbol| paths.admit(&symbol.file));
        }
        Ok(Box::new(Report::new(context, lists, floor, paths.warning(context)?)?))
    }
}

/// The default list, by file and line, and what it could not see.
pub(crate) fn default_list(context: &Context) -> Result<(Vec<lists::DeadSymbol>, Coverage), Error> {
    let lists = vec![(List::Dead, DeadCodeSearch::new(context)?.dead()?)];
    Ok(Report::new(context, lists, DEFAULT_MIN_CONFIDENCE, None)?.into_default_list())
}
