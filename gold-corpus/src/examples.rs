//! Shows wrong and missed edges, one to a line.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use clap::Args;
use kg_model::facts::Usage;
use kg_model::{Position, RepoPath};

use crate::corpus::Split;
use crate::judge::{Given, Judgement, Place, Relation, Site};

const MAX_COMMONEST: usize = 10;
const MAX_TARGETS: usize = 2;
/// Characters of source around a site's name.
const MAX_BEFORE: usize = 60;
const MAX_AFTER: usize = 40;

#[derive(Args)]
#[command(next_help_heading = "Examples (never of held-out projects)")]
pub struct Wanted {
    /// Show N wrong edges of each project and kind, sampled evenly
    #[arg(long, value_name = "N")]
    wrong: Option<usize>,
    /// Show N missed edges likewise
    #[arg(long, value_name = "N")]
    missed: Option<usize>,
    /// Show N calls that kg sees where the oracle lists no site
    #[arg(long, value_name = "N")]
    unlisted: Option<usize>,
    /// Only examples of this kind of edge
    #[arg(long)]
    edge: Option<Relation>,
    /// Only examples whose path, name, cause or expected target holds TEXT
    #[arg(long, value_name = "TEXT")]
    matching: Option<String>,
}

pub fn print(judgement: &Judgement, wanted: &Wanted, out: &mut impl Write) -> io::Result<()> {
    if judgement.project.split == Split::HeldOut {
        return Ok(());
    }
    let printer = Printer { judgement, matching: wanted.matching.as_deref().unwrap_or_default() };
    for relation in
        Relation::ALL.into_iter().filter(|&it| wanted.edge.is_none_or(|edge| edge == it))
    {
        let sites = judgement.sites_of(relation);
        if let Some(limit) = wanted.wrong {
            printer.list("wrong", sites.clone().flat_map(wrong), limit, out)?;
        }
        if let Some(limit) = wanted.missed {
            printer.list("missed", sites.flat_map(|site| missed(judgement, site)), limit, out)?;
        }
    }
    match wanted.unlisted {
        Some(limit) => {
            printer.list("unlisted", judgement.unlisted.iter().flat_map(wrong), limit, out)
        }
        None => Ok(()),
    }
}

struct Example<'a> {
    site: &'a Site,
    expected: &'a [Place],
    given: Option<&'a Given>,
    cause: String,
}

fn wrong(site: &Site) -> Vec<Example<'_>> {
    let expected = match (site.relation, site.expected.first()) {
        (Relation::Calls, Some(callee)) => callee.as_slice(),
        _ => &[],
    };
    let mut edges: Vec<_> =
        site.given.iter().filter(|it| it.is_trusted() && !site.expects(it.target)).collect();
    edges.sort_by_key(|given| given.target);
    edges.dedup_by_key(|given| given.target);
    let cause = |given: &Given| given.evidence.rule.to_string();
    edges
        .into_iter()
        .map(|it| Example { site, expected, given: Some(it), cause: cause(it) })
        .collect()
}

fn missed<'a>(judgement: &'a Judgement, site: &'a Site) -> impl Iterator<Item = Example<'a>> {
    site.expected.iter().filter_map(move |expected| {
        let mut right = site.given.iter().filter(|given| expected.contains(&given.target));
        if right.clone().any(Given::is_trusted) {
            return None;
        }
        let is_call = site.relation == Relation::Calls;
        let other = site.given.iter().find(|given| is_call && given.is_trusted());
        let mut cause = match (other, site.unresolved, right.next()) {
            (Some(other), ..) => format!("wrong:{}", other.evidence.rule),
            (_, Some(reason), _) => reason.to_string(),
            (.., Some(weak)) => format!("weak:{}", weak.evidence.rule),
            _ => cause_of_silence(judgement, site),
        };
        if !expected.iter().any(|&place| is_known(judgement, place)) {
            cause += "+no_symbol";
        }
        Some(Example { site, expected, given: other, cause })
    })
}

fn cause_of_silence(judgement: &Judgement, site: &Site) -> String {
    if site.from.file >= judgement.files.len() {
        return "file_not_read".to_owned();
    }
    if site.relation != Relation::Calls {
        return "no_edge".to_owned();
    }
    match (site.given.first(), judgement.usage_at(site)) {
        (Some(given), _) => format!("weak_and_wrong:{}", given.evidence.rule),
        (None, Some(Usage::Call)) => "taken_as_external".to_owned(),
        (None, Some(Usage::Other(kind))) => format!("taken_as_{kind}"),
        (None, None) => "no_site".to_owned(),
    }
}

/// Whether kg has a node there for an edge to end on.
fn is_known(judgement: &Judgement, place: Place) -> bool {
    judgement.files.get(place.file).is_some_and(|file| {
        place.line == 0 || file.facts.symbols.iter().any(|it| it.position.line == place.line)
    })
}

struct Printer<'a> {
    judgement: &'a Judgement,
    matching: &'a str,
}

impl Printer<'_> {
    fn list<'a>(
        &self,
        verdict: &str,
        examples: impl Iterator<Item = Example<'a>>,
        limit: usize,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let examples: Vec<_> = examples.filter(|example| self.matches(example)).collect();
        let Some(first) = examples.first() else { return Ok(()) };
        let (project, relation) = (&self.judgement.project.name, first.site.relation.name());
        writeln!(out, "\n{project}: {} {verdict} {relation}", examples.len())?;
        writeln!(out, " causes: {}", commonest(examples.iter().map(|it| it.cause.clone())))?;
        let shown = limit.min(examples.len());
        if shown < examples.len() {
            let targets = examples.iter().filter_map(|example| {
                let given = example.given.map(|given| given.target);
                Some(self.named(example.expected.first().copied().or(given)?))
            });
            writeln!(out, " targets: {}", commonest(targets))?;
        }
        for nth in 0..shown {
            writeln!(out, "  {}", self.line(&examples[nth * examples.len() / shown]))?;
        }
        Ok(())
    }

    fn matches(&self, example: &Example<'_>) -> bool {
        let Example { site, expected, cause, .. } = example;
        let texts = [&self.judgement.paths[site.from.file], site.name.as_str(), cause];
        texts.iter().any(|text| text.contains(self.matching))
            || expected.iter().any(|&place| self.place(place).contains(self.matching))
    }

    fn line(&self, example: &Example<'_>) -> String {
        let &Example { site, expected, given, ref cause } = example;
        let position = match (site.relation, given) {
            (Relation::Imports, Some(given)) => given.evidence.position,
            _ => site.position,
        };
        let mut line = self.place(Place { file: site.from.file, line: position.line });
        let Judgement { root, paths, .. } = self.judgement;
        if let Some(source) = source_around(root, &paths[site.from.file], position) {
            line += &format!(" `{source}`");
        }
        let mut targets: Vec<_> =
            expected.iter().take(MAX_TARGETS).map(|&it| self.place(it)).collect();
        targets.extend((expected.len() > MAX_TARGETS).then(|| "…".to_owned()));
        line += &format!(
            " want {}",
            if targets.is_empty() { "none".to_owned() } else { targets.join("|") }
        );
        if let Some(given) = given {
            line += &format!(" got {}", self.place(given.target));
        }
        format!("{line} [{cause}]")
    }

    fn place(&self, place: Place) -> String {
        match (&self.judgement.paths[place.file], place.line) {
            (path, 0) => path.clone(),
            (path, line) => format!("{path}:{line}"),
        }
    }

    fn named(&self, place: Place) -> String {
        let symbols = self.judgement.files.get(place.file).map(|file| &file.facts.symbols[1..]);
        let symbol = symbols.unwrap_or_default().iter().find(|it| it.position.line == place.line);
        symbol.map_or_else(|| self.place(place), |symbol| symbol.qualified_name.to_string())
    }
}

/// The text around `position`, with `▸` before the name where the column is known.
pub fn source_around(root: &Path, path: &str, position: Position) -> Option<String> {
    let path = RepoPath::new(path)?;
    let text = kg_ingest::read_text(root, &path).ok()?;
    let line: Vec<char> =
        text.lines().nth(position.line.checked_sub(1)? as usize)?.chars().collect();
    let shown = match position.col.checked_sub(1) {
        Some(col) => {
            let (before, after) = line.split_at_checked(col as usize)?;
            let before = &before[before.len().saturating_sub(MAX_BEFORE)..];
            [before, &['▸'], &after[..after.len().min(MAX_AFTER)]].concat()
        }
        None => line.into_iter().take(MAX_BEFORE + MAX_AFTER).collect(),
    };
    let shown: String =
        shown.into_iter().map(|it| if it.is_control() { ' ' } else { it }).collect();
    Some(shown.trim().to_owned())
}

pub fn commonest(texts: impl Iterator<Item = String>) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    texts.for_each(|text| *counts.entry(text).or_default() += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    let top = counts.iter().take(MAX_COMMONEST).map(|(text, count)| format!("{text} {count}"));
    top.collect::<Vec<_>>().join(", ")
}
