//! `impls` and `hierarchy`: subtypes and supertypes, or overriding and overridden methods.

use std::ops::Range;

use kg_model::{RepoPath, SymbolKind, node_key};
use kg_reply::listing::{aligned, counted};
use kg_reply::{Answer, Coverage, Error, ErrorKind, Outcome, Picture, Typed, record};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::across::{Joined, Provider, Relation, Repository, uses_of};
use crate::edges::confidence::{Provenance, sure_label};
use crate::edges::findings::Findings;
use crate::edges::parameters::{Parameters, from_parameters};
use crate::edges::read_ahead::{Heading, ReadAhead};
use crate::edges::traverse::{Edge, Walk};
use crate::target::Subject;
use crate::target::symbol::Symbol;
use crate::{Context, Question, shipped};

/// List what implements an interface or a trait, extends a class, or overrides a method
///
/// Indirect implementers count, and so do Go types that have every method of an interface.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub struct ImplsRequest {
    #[command(flatten)]
    #[serde(flatten)]
    pub parameters: Parameters,
}

/// Show what lies above and below a type or a method: its bases and its subtypes
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub struct HierarchyRequest {
    /// Follow this many edges each way; 0 for no bound
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub depth: usize,
    #[command(flatten)]
    #[serde(flatten)]
    pub parameters: Parameters,
}

#[derive(Debug)]
pub struct Relatives {
    /// Whether it has both directions.
    is_hierarchy: bool,
    subject: Subject,
    found: Findings<Relative>,
    coverage: Coverage,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
struct Relative {
    id: String,
    name: String,
    kind: SymbolKind,
    file: RepoPath,
    line: u32,
    is_test: bool,
    #[serde(skip_deserializing)]
    direction: Direction,
    #[serde(skip_deserializing)]
    depth: usize,
    #[serde(deserialize_with = "sure_label")]
    edge: String,
    /// The symbol one step nearer to the target.
    parent: String,
    #[serde(skip_serializing)]
    parent_name: String,
    #[serde(flatten)]
    provenance: Provenance,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Direction {
    Supertype,
    #[default]
    Subtype,
}

impl Question for ImplsRequest {
    type Answer = Relatives;

    const CROSSES: bool = true;

    from_parameters!();

    fn answer(&self, context: &Context) -> Result<Relatives, Error> {
        Relatives::find(context, &self.parameters, &[Direction::Subtype], 0)
    }

    fn answer_across(&self, home: &Repository, others: &[&Repository]) -> Result<Joined, Error> {
        let (answer, paths) = (self.answer(&home.context)?, self.parameters.paths.compile()?);
        let provider = Provider { repository: home, surface: &*home.surface()?, others };
        let target = provider.symbols(answer.subject.symbol().map(|it| it.id.as_str()));
        let heirs = provider
            .surface
            .nodes
            .keys()
            .copied()
            .filter(|&it| provider.surface.ancestry(it).iter().any(|it| target.contains(it)));
        let (wanted, mut joined) = (heirs.collect(), Joined::new(home, answer));
        uses_of(
            &provider,
            &wanted,
            (Relation::Heirs, self.parameters.floor.checked()?),
            |it| paths.admit(&it.user.file),
            &mut joined,
        );
        Ok(joined)
    }
}

impl Question for HierarchyRequest {
    type Answer = Relatives;

    from_parameters!();

    fn answer(&self, context: &Context) -> Result<Relatives, Error> {
        Relatives::find(
            context,
            &self.parameters,
            &[Direction::Supertype, Direction::Subtype],
            self.depth,
        )
    }
}

impl Relatives {
    fn find(
        context: &Context,
        parameters: &Parameters,
        directions: &[Direction],
        depth: usize,
    ) -> Result<Self, Error> {
        let (floor, paths) = (parameters.floor.checked()?, parameters.paths.compile()?);
        let subject = parameters.subject(context)?;
        let symbol = subject.symbol().ok_or_else(|| {
            Error::new(
                ErrorKind::BadRequest,
                format!("{} is not a type or a method", subject.title()),
            )
            .with_advice("name one; `outline` lists those of a file")
        })?;
        let (is_hierarchy, mut relatives) = (directions.len() > 1, Vec::new());
        for &direction in directions {
            relatives.extend(walk(context, symbol, direction, depth, floor)?);
        }
        // An interface that extends another implements nothing.
        relatives.retain(|it| paths.admit(&it.file) && (is_hierarchy || !it.kind.is_interface()));
        for relative in &mut relatives {
            let moved =
                context.lines_now(&relative.file).and_then(|it| it.get(&relative.id).copied());
            relative.line = moved.unwrap_or(relative.line);
        }
        let name = (Some(symbol.language.family()), symbol.name.as_str());
        let coverage = context.looked_for([name].into_iter()).notes(paths.warning(context)?);
        let found = Findings::split(relatives, Vec::new(), floor);
        Ok(Self { is_hierarchy, subject, found, coverage })
    }

    fn list(&self, relatives: &[Relative]) -> String {
        let rows = relatives.iter().map(|it| {
            let edge = it.edge.to_lowercase();
            let relation = match it.direction {
                Direction::Subtype => format!("{edge} {}", it.parent_name),
                Direction::Supertype => format!("{} {edge} it", it.parent_name),
            };
            vec![
                format!("{} {}", it.kind, it.name),
                format!("{}:{}", it.file, it.line),
                relation,
                it.provenance.to_string(),
            ]
        });
        let (mut text, mut direction) = (String::new(), None);
        for (relative, row) in relatives.iter().zip(aligned(&rows.collect::<Vec<_>>())) {
            if self.is_hierarchy
                && direction.replace(relative.direction) != Some(relative.direction)
            {
                text += if relative.direction == Direction::Supertype {
                    "above:\n"
                } else {
                    "below:\n"
                };
            }
            text += &format!("  {row}\n");
        }
        text
    }
}

/// Each symbol comes once, at its least depth. One behind a weak edge is not followed.
fn walk(
    context: &Context,
    start: &Symbol,
    direction: Direction,
    max_depth: usize,
    floor: f64,
) -> Result<Vec<Relative>, Error> {
    let (query, heading) = match direction {
        Direction::Subtype => (shipped::SUBTYPES, Heading::Backwards),
        Direction::Supertype => (shipped::SUPERTYPES, Heading::Forwards),
    };
    let read = |keys: &[i64]| context.rows(query, json!({"keys": keys}));
    let mut ahead = ReadAhead::new(shipped::ALL_INHERITANCE, heading, |it: &Relative| it.ends().0);
    let reached = Walk::to_depth(max_depth, floor)
        .run([start.key()], |keys, _| ahead.rows(context, keys, read))?;
    context
        .note_work("went on from each relative up to the depth, and kept the nearest edge to each");
    Ok(reached
        .into_nearest()
        .map(|hop| Relative { direction, depth: hop.depth, ..hop.edge })
        .collect())
}

impl Edge for Relative {
    type Node = i64;

    fn ends(&self) -> (i64, i64) {
        (node_key(&self.parent), node_key(&self.id))
    }

    fn rank(&self) -> impl Ord {
        (
            self.is_test,
            &self.file,
            self.line,
            &self.id,
            self.provenance.surest_first(),
            &self.parent,
        )
    }

    fn provenance(&mut self) -> Option<&mut Provenance> {
        Some(&mut self.provenance)
    }
}

impl AsRef<Provenance> for Relative {
    fn as_ref(&self) -> &Provenance {
        &self.provenance
    }
}

impl Answer for Relatives {
    fn entries(&self) -> usize {
        self.found.entries()
    }

    fn total(&self) -> usize {
        self.found.sure.len()
    }

    fn outcome(&self) -> Outcome {
        self.found.best().within(self.coverage.clone())
    }

    fn text(&self, page: Range<usize>) -> String {
        let (sure, possible, _) = self.found.on_page(&page);
        let what = if self.is_hierarchy { "relative" } else { "implementation" };
        let heading = format!("{} of {}\n", counted(self.total(), what), self.subject.title());
        heading + &self.list(sure) + &self.found.possible_heading() + &self.list(possible)
    }

    fn picture(&self, page: Range<usize>) -> Option<Picture> {
        Some(self.found.picture(&page, self.subject.picture(), |it| match it.direction {
            Direction::Subtype => (&it.id, &it.parent, it.edge.to_lowercase()),
            Direction::Supertype => (&it.parent, &it.id, it.edge.to_lowercase()),
        }))
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        record! {
            #[serde(flatten)] found: self.found.json(&page, |it| it),
            target: &self.subject,
        }
    }
}
