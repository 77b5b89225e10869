//! `metrics`: figures on the shape of the code.

mod coupling;
mod extraction;
mod importance;
mod related;

use kg_reply::listing::counted;
use kg_reply::{Answer, Bounds, Error, ErrorKind, Flags, Shape, Typed};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::edges::confidence::ConfidenceFloor;
use crate::explain::Explain;
use crate::ranking::{Ranked, Ranking, Selected, Selection, head_unless_bounded};
use crate::{Context, Question, shipped};

/// Rank by importance (PageRank), coupling of folders, relatedness to a target, or need of extraction
///
/// importance: PageRank over uses. coupling: each folder's dependents, dependencies and
/// instability. related: what shares callers, callees or commits with the target. extraction: long
/// and tangled functions to take apart.
#[derive(Debug, clap::Args, Deserialize, JsonSchema)]
pub struct MetricsRequest {
    /// What to rank by
    ///
    /// The default is related if there is a target, and else importance.
    #[arg(value_enum)]
    metric: Option<Metric>,
    /// For related: a symbol or file
    target: Option<String>,
    /// For coupling: folder depth
    #[arg(long, value_name = "N")]
    depth: Option<usize>,
    #[command(flatten)]
    #[serde(flatten)]
    selection: Selection,
    #[command(flatten)]
    #[serde(flatten)]
    floor: ConfidenceFloor,
    #[command(flatten)]
    #[serde(flatten)]
    explain: Explain,
    #[command(flatten)]
    #[serde(flatten)]
    bounds: Bounds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Metric {
    Importance,
    Coupling,
    Related,
    Extraction,
}

/// What every metric is worked out from.
struct Basis<'a> {
    context: &'a Context,
    selected: Selected<'a>,
    floor: f64,
}

impl Question for MetricsRequest {
    type Answer = Box<dyn Answer>;

    fn shape(flags: Flags) -> Shape {
        match flags.value("metric") {
            Some("coupling") => Shape::of::<Ranking<coupling::Coupled>>(),
            Some("related") => Shape::of::<Ranking<related::Related, related::About>>(),
            Some("extraction") => Shape::of::<Ranking<extraction::Candidate>>(),
            _ => Shape::of::<Ranking<importance::Important>>(),
        }
    }

    fn bounds(&self) -> Bounds {
        head_unless_bounded(self.bounds)
    }

    fn explains(&self) -> bool {
        self.explain.explain
    }

    fn answer(&self, context: &Context) -> Result<Self::Answer, Error> {
        let (floor, selected) = (self.floor.checked()?, self.selection.compile(context)?);
        let basis = Basis { context, selected, floor };
        let bad = |message: &str, advice: String| {
            Err(Error::new(ErrorKind::BadRequest, message.to_owned()).with_advice(advice))
        };
        let implied = if self.target.is_some() { Metric::Related } else { Metric::Importance };
        match (self.metric.unwrap_or(implied), &self.target) {
            (metric, _) if metric != Metric::Coupling && self.depth.is_some() => {
                bad("only `coupling` takes a depth", "leave it out".into())
            }
            (Metric::Related, Some(target)) => basis.answer(related::rank(&basis, target)?),
            (Metric::Related, None) => bad(
                "`related` needs a target",
                "name a symbol or a file; `outline` lists them".into(),
            ),
            (_, Some(_)) => {
                let filter = context.audience().option("path", "GLOB");
                bad("only `related` takes a target", format!("narrow the others with {filter}"))
            }
            (Metric::Importance, None) => basis.answer(importance::rank(&basis)?),
            (Metric::Coupling, None) => basis.answer(coupling::rank(&basis, self.depth)?),
            (Metric::Extraction, None) => basis.answer(extraction::rank(&basis)?),
        }
    }
}

impl Basis<'_> {
    /// Adds what no metric can see.
    fn answer<T: Ranked + 'static, More: Typed + 'static>(
        &self,
        mut ranking: Ranking<T, More>,
    ) -> Result<Box<dyn Answer>, Error> {
        #[derive(Deserialize)]
        struct Weak {
            edges: u64,
        }
        let Self { context, floor, .. } = self;
        let weak: Vec<Weak> =
            context.rows(shipped::WEAK_EDGES, json!({"min_confidence": floor}))?;
        let (weak, calls) = (weak.first().map_or(0, |it| it.edges), context.summary().calls());
        let uncounted = (weak + calls.unresolved > 0).then(|| {
            format!(
                "not counted: {} of {} that stayed unresolved, and {} with confidence under {floor}",
                calls.unresolved,
                counted(calls.total(), "call"),
                counted(weak, "edge"),
            )
        });
        ranking.coverage =
            ranking.coverage.notes(uncounted).and(context.looked_at_edges_from(|_| true)?);
        Ok(Box::new(ranking))
    }
}
