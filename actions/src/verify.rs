//! `verify`: has a language server settle sites, and keeps its answers as evidence.

use std::collections::HashMap;
use std::ops::Range;
use std::time::{Duration, Instant};

use kg_model::{FileIx, RepoPath, Rung, SourceFile, SymbolRef, symbol_ids};
use kg_queries::target::{Subject, Target};
use kg_queries::{Context, Focus};
use kg_reply::listing::{Row, by_file, counted};
use kg_reply::{
    Answer, Bounds, Error, ErrorKind, Flags, Format, Found, Outcome, Shape, Typed, record,
};
use kg_resolvers::ladder::Site;
use kg_resolvers::lsp::WaitLimit;
use kg_service::language_servers::{
    Breadth, LspOptions, Pass, Servers, Tally, VerifyProgress, select,
};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Dropped;

/// Ask a language server where calls and references lead, and keep its answers as evidence
///
/// Takes the edges of the targets and the uncertain sites with their names, or without a target
/// every uncertain site, least certain first. A later run goes on where this one stopped. Lists the
/// sites whose targets changed.
#[derive(Debug, clap::Args)]
pub struct VerifyRequest {
    /// An id, Type.method, a bare name, path::name, path:line or a path
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// Take every site, however certain
    #[arg(long)]
    all: bool,
    /// Also take the sites that a server has already been asked about
    #[arg(long)]
    again: bool,
    #[command(flatten)]
    lsp: LspOptions,
    /// Stop asking after this long
    #[arg(long, value_name = "SECONDS", value_parser = LspOptions::seconds)]
    max_seconds: Option<Duration>,
    /// Forget what language servers have said, and ask nothing
    #[arg(long, conflicts_with_all = ["targets", "all", "again", "choices", "max_seconds"])]
    drop: bool,
    #[command(flatten)]
    bounds: Bounds,
}

struct Verification {
    tally: Tally,
    changes: Vec<Change>,
    /// Whether none was asked about because no server serves their language.
    is_unserved: bool,
}

/// A site whose targets are no longer the same, or no longer a guess.
#[derive(Serialize, JsonSchema)]
struct Change {
    /// Of the symbol around the site.
    id: String,
    file: RepoPath,
    line: u32,
    col: u32,
    name: String,
    before: Vec<String>,
    after: Vec<String>,
}

impl VerifyRequest {
    pub fn shape(flags: Flags) -> Shape {
        if flags.is_on("drop") { Shape::of::<Dropped>() } else { Shape::of::<Verification>() }
    }

    /// Rejects a bad request before anything is indexed.
    pub fn check(&self) -> Result<(), Error> {
        if self.lsp.is_empty() && !self.drop {
            return Err(Error::new(ErrorKind::BadRequest, "no language server was given")
                .with_advice(
                    "add --lsp auto, or --lsp 'COMMAND'; it may run this checkout's code",
                ));
        }
        Ok(())
    }

    /// When `context` is cancelled, stores what has been found and replies with that.
    pub fn run(
        &self,
        context: &Context,
        format: Format,
        progress: &dyn Fn(VerifyProgress),
    ) -> Result<String, Error> {
        self.check()?;
        let project = context.project();
        if self.drop {
            let dropped = Dropped { rung: Rung::Lsp, sites: project.drop_evidence(Rung::Lsp)? };
            return context.show(&dropped, format);
        }
        let (focus, analysis) = (self.focus(context)?, project.analyse(&|_| {})?);
        let (files, ladder) = (&analysis.files[..], analysis.ladder());
        let breadth = if self.all { Breadth::All } else { Breadth::Edges };
        let sites = ladder.sites(&project.read_evidence()?, Rung::Lsp);
        let sites = select(sites, files, focus.as_ref(), breadth);

        let deadline = self.max_seconds.map(|limit| Instant::now() + limit);
        let wait_limit = WaitLimit { deadline, is_cancelled: &|| context.cancel().is_cancelled() };
        let pass = Pass { project, analysis: &analysis, ladder: &ladder, wait_limit, progress };
        let tally = pass.run(&mut Servers::new(project, &self.lsp), &sites, self.again)?;

        let changes = changes(&sites, ladder.sites(&project.read_evidence()?, Rung::Lsp), files);
        let is_unserved = tally.unverified > 0 && tally.unverified == sites.len();
        context.reply("verify", &Verification { tally, changes, is_unserved }, self.bounds, format)
    }

    fn focus(&self, context: &Context) -> Result<Option<Focus>, Error> {
        if self.targets.is_empty() {
            return Ok(None);
        }
        let mut symbols = Vec::new();
        for target in Target::resolve_all(context, &self.targets)? {
            symbols.extend(Subject::of(context, target)?.with_members(context, |_| true)?);
        }
        Ok(Some(Focus::on_both_ends(&symbols)))
    }
}

fn changes(before: &[Site], after: Vec<Site>, files: &[SourceFile]) -> Vec<Change> {
    let before: HashMap<_, _> = before.iter().map(|site| (site.place, site)).collect();
    let mut ids = HashMap::<FileIx, Vec<String>>::new();
    let mut id = |SymbolRef { file, symbol }| {
        let SourceFile { path, facts, .. } = &files[file.index()];
        ids.entry(file).or_insert_with(|| symbol_ids(path, facts))[symbol.index()].clone()
    };
    let mut changes = Vec::new();
    for Site { place, from, name, targets, is_unresolved, .. } in after {
        let Some(&old) = before.get(&place) else { continue };
        let is_borne_out = old.is_unresolved && !is_unresolved && !targets.is_empty();
        let old = &old.targets;
        let differs = old.len() != targets.len() || old.iter().any(|it| !targets.contains(it));
        if differs || is_borne_out {
            changes.push(Change {
                id: id(from),
                file: files[place.file.index()].path.clone(),
                line: place.position.line,
                col: place.position.col,
                name: name.into(),
                before: old.iter().copied().map(&mut id).collect(),
                after: targets.into_iter().map(&mut id).collect(),
            });
        }
    }
    changes.sort_by(|a, b| (&a.file, a.line, a.col).cmp(&(&b.file, b.line, b.col)));
    changes
}

impl Change {
    fn row(&self) -> Row<'_> {
        let now = match self.after.is_empty() {
            true => "nothing in this project".to_owned(),
            false => self.after.join(", "),
        };
        let was = match self.before.is_empty() {
            true => String::new(),
            false if self.before == self.after => "was a guess".to_owned(),
            false => format!("was {}", self.before.join(", ")),
        };
        Row {
            file: &self.file,
            line: self.line,
            cells: vec![self.name.clone(), now, was],
            notes: Vec::new(),
        }
    }
}

impl Answer for Verification {
    fn entries(&self) -> usize {
        self.changes.len()
    }

    fn outcome(&self) -> Outcome {
        let (tally, go_on) =
            (&self.tally, "unverified sites keep their edges; run this again to go on");
        let unserved = self.is_unserved.then(|| "no language server was asked".to_owned());
        let failures = tally.is_degraded().then(|| go_on.to_owned()).or(unserved);
        Found::Sure.within(tally.coverage().failures(failures))
    }

    fn text(&self, page: Range<usize>) -> String {
        let Tally { asked_before, unverified, .. } = self.tally;
        let mut text = self.tally.summary().unwrap_or_else(|| match (asked_before, unverified) {
            (0, 0) => "no site is uncertain; --all takes every site".to_owned(),
            (_, 0) => "nothing is left to verify".to_owned(),
            _ => "nothing was verified".to_owned(),
        }) + "\n";
        if asked_before > 0 {
            text +=
                &format!("{} asked before; --again repeats those\n", counted(asked_before, "site"));
        }
        text + &by_file(self.changes[page].iter().map(Change::row))
    }

    fn json(&self, page: Range<usize>) -> impl Typed {
        record! { results: &self.changes[page], verification: &self.tally }
    }
}
