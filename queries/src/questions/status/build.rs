//! What building a snapshot took, and where a build stopped.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use kg_project::{Summary, Timings, Unfinished};
use kg_reply::listing::{aligned, counted};
use kg_reply::{Answer, Outcome, Typed, record};

/// The report on a build that ran out of time.
#[derive(Debug)]
pub struct Stopped(pub(crate) Unfinished);

pub(super) fn line(summary: &Summary) -> String {
    let (parsed, cached) = (counted(summary.parsed.len(), "file"), summary.cached());
    let seconds = total(summary.timings).as_secs_f64();
    format!("indexed in {seconds:.2} s: {parsed} parsed, {cached} from the cache")
}

pub(super) fn table(summary: &Summary) -> String {
    let rows = phases(summary).into_iter().map(|(name, time, work)| {
        vec![name.to_owned(), format!("{:>6.0} ms", time.as_secs_f64() * 1e3), work]
    });
    let rows = aligned(&rows.collect::<Vec<_>>());
    rows.iter().fold("phases:\n".to_owned(), |text, row| text + "  " + row + "\n")
}

pub(super) fn json(summary: &Summary) -> impl Typed {
    let phases = phases(summary).into_iter();
    let phases = phases.map(|(name, time, _)| (name, time.as_secs_f64()));
    record! {
       parsed: summary.parsed.len(),
       cached: summary.cached(),
       linked: summary.linked,
       patched: summary.timings.load.is_some_and(|(_, effort)| effort.is_patched),
       seconds: total(summary.timings).as_secs_f64(),
       phases: BTreeMap::from_iter(phases),
    }
}

fn total(Timings { scan, extract, link, liveness, load }: Timings) -> Duration {
    scan + extract + link + liveness + load.unwrap_or_default().0
}

fn phases(summary: &Summary) -> [(&'static str, Duration, String); 7] {
    let Timings { scan, extract, link, liveness, load } = summary.timings;
    let (whole, effort) = load.unwrap_or_default();
    let share = |part| format!("{part} of {}", counted(summary.files(), "file"));
    let graph = if effort.is_patched { "patched a copy of the last" } else { "loaded whole" };
    let rest = whole.saturating_sub(effort.graph.max(effort.search));
    [
        ("scan", scan, "listing files and reading manifests".into()),
        ("parse", extract, share(summary.parsed.len())),
        ("link", link, share(summary.linked)),
        ("liveness", liveness, "entry points, and PageRank beside them".into()),
        ("graph", effort.graph, graph.into()),
        ("search", effort.search, "at the same time as the graph".into()),
        ("publish", rest, "checksums, and forcing it to disk".into()),
    ]
}

impl Stopped {
    fn progress(&self) -> String {
        match self.0 {
            Unfinished::Waiting => "another kg is indexing this checkout".into(),
            Unfinished::Parsing { left, total } => {
                format!("{left} of {} are left to parse", counted(total, "file"))
            }
            Unfinished::Linking => "all files are parsed".into(),
            Unfinished::Loading => "only writing the graph is left".into(),
        }
    }
}

impl Answer for Stopped {
    fn entries(&self) -> usize {
        1
    }

    fn outcome(&self) -> Outcome {
        Outcome::done_except(["the index is not finished".to_owned()])
    }

    fn text(&self, _: Range<usize>) -> String {
        format!(
            "stopped when the time was up: {}\nrun `kg index` again to go on\n",
            self.progress()
        )
    }

    fn json(&self, _: Range<usize>) -> impl Typed {
        record! { results: vec![record! { state: "unfinished", progress: self.progress() }] }
    }
}
