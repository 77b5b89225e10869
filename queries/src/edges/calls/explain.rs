//! `--explain`: what each rung said about a call, and which guesses were refuted.
//!
//! The graph holds only the edges that stand, so this links the checkout again.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;

use kg_model::{
    Edge, FileIx, Position, RepoPath, Rule, Rung, SymbolRef, UnresolvedReason, symbol_ids,
};
use kg_reply::Error;
use kg_reply::listing::{Row, by_file};
use kg_resolvers::ladder::{Conclusion, EvidenceStore, Ladder, RungResult};
use schemars::JsonSchema;
use serde::Serialize;

use super::Call;
use crate::Context;
use crate::edges::confidence::short;
use crate::target::symbol::Symbol;

/// One link of a chain of witnesses.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct RungAnswer {
    resolver: Rung,
    says: RungAnswerKind,
    #[serde(flatten)]
    edge: Option<NamedEdge>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<UnresolvedReason>,
    #[serde(skip_serializing_if = "Option::is_none")]
    refuted_by: Option<Rung>,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum RungAnswerKind {
    Target,
    External,
    Unresolved,
    Nothing,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
struct NamedEdge {
    target: String,
    rule: Rule,
    confidence: f64,
}

/// A call that the syntax rung gave the subject, and a higher rung took away.
#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Refuted {
    id: String,
    name: String,
    file: RepoPath,
    line: u32,
    col: u32,
    witnesses: Vec<RungAnswer>,
}

/// Which end of a call the subject is.
#[derive(Clone, Copy)]
pub(crate) enum End {
    Caller,
    Callee,
}

struct Explainer<'e> {
    ladder: Ladder<'e>,
    store: EvidenceStore,
    chains: HashMap<FileIx, BTreeMap<Position, Vec<RungResult>>>,
    ids: HashMap<FileIx, Vec<String>>,
}

/// Gives each of `calls` its chain, and returns the refuted calls at that `end` of `subjects`.
pub(super) fn explain<'c>(
    context: &Context,
    calls: impl Iterator<Item = &'c mut Call>,
    subjects: &[Symbol],
    end: End,
) -> Result<Vec<Refuted>, Error> {
    context.note_work(
        "linked the checkout again, as it is now, to learn what each rung says of these calls",
    );
    let analysis = context.project().analyse(&|_| {})?;
    // The reply already warns of evidence that cannot be read.
    let store = context.project().read_evidence().unwrap_or_default();
    let (chains, ids) = Default::default();
    let mut explainer = Explainer { ladder: analysis.ladder(), store, chains, ids };
    for call in calls {
        if let Some(file) = explainer.ladder.file_at(call.site.file.as_str()) {
            let position = Position { line: call.site.line, col: call.site.col };
            call.witnesses = Some(explainer.chain(file, position));
        }
    }
    let subjects = subjects.iter().filter_map(|symbol| explainer.ladder.symbol_with_id(&symbol.id));
    let subjects: BTreeSet<_> = subjects.collect();
    let touching = explainer.ladder.syntax_calls().filter(|edge| match end {
        End::Caller => subjects.contains(&edge.from),
        End::Callee => subjects.contains(&edge.to),
    });
    let touching: Vec<_> = touching.copied().collect();
    let mut refuted: Vec<_> = touching.iter().filter_map(|edge| explainer.refuted(edge)).collect();
    refuted.sort_by(|a, b| (&a.file, a.line, a.col).cmp(&(&b.file, b.line, b.col)));
    refuted.dedup_by(|a, b| (&a.file, a.line, a.col) == (&b.file, b.line, b.col));
    Ok(refuted)
}

/// `row`, with a line below it for the answer of each rung.
pub(super) fn with_chain<'r>(row: Row<'r>, chain: Option<&[RungAnswer]>) -> Row<'r> {
    Row { notes: chain.unwrap_or_default().iter().map(RungAnswer::to_string).collect(), ..row }
}

pub(super) fn list_refuted(refuted: &[Refuted]) -> String {
    by_file(refuted.iter().map(|it| {
        let row =
            Row { file: &it.file, line: it.line, cells: vec![it.name.clone()], notes: Vec::new() };
        with_chain(row, Some(&it.witnesses))
    }))
}

impl Explainer<'_> {
    fn results(&mut self, file: FileIx, position: Position) -> Vec<RungResult> {
        let chains = self
            .chains
            .entry(file)
            .or_insert_with(|| self.ladder.results_by_site(&self.store, file));
        chains.get(&position).cloned().unwrap_or_default()
    }

    fn chain(&mut self, file: FileIx, position: Position) -> Vec<RungAnswer> {
        self.results(file, position).into_iter().map(|it| self.said(it)).collect()
    }

    fn said(&mut self, RungResult { rung, conclusion, refuted_by }: RungResult) -> RungAnswer {
        let said = |says| RungAnswer { resolver: rung, says, edge: None, reason: None, refuted_by };
        match conclusion {
            Conclusion::Edge { to, evidence } => {
                let edge = NamedEdge {
                    target: self.id(to),
                    rule: evidence.rule,
                    confidence: evidence.confidence,
                };
                RungAnswer { edge: Some(edge), ..said(RungAnswerKind::Target) }
            }
            Conclusion::Unresolved(reason) => {
                RungAnswer { reason: Some(reason), ..said(RungAnswerKind::Unresolved) }
            }
            Conclusion::External => said(RungAnswerKind::External),
            Conclusion::NoAnswer => said(RungAnswerKind::Nothing),
        }
    }

    fn refuted(&mut self, edge: &Edge) -> Option<Refuted> {
        let (file, position) = (edge.from.file, edge.evidence.position);
        let own = Conclusion::Edge { to: edge.to, evidence: edge.evidence };
        self.results(file, position).iter().find(|it| it.conclusion == own)?.refuted_by?;
        let files = self.ladder.files();
        Some(Refuted {
            id: self.id(edge.from),
            name: edge.from.get(files).qualified_name.to_string(),
            file: files[file.index()].path.clone(),
            line: position.line,
            col: position.col,
            witnesses: self.chain(file, position),
        })
    }

    fn id(&mut self, symbol: SymbolRef) -> String {
        let file = &self.ladder.files()[symbol.file.index()];
        let ids =
            self.ids.entry(symbol.file).or_insert_with(|| symbol_ids(&file.path, &file.facts));
        ids[symbol.symbol.index()].clone()
    }
}

/// As in `syntax: a.py::A.run#method (name_guess .16), refuted by scip`.
impl fmt::Display for RungAnswer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", self.resolver)?;
        match (&self.edge, self.reason, self.says) {
            (Some(edge), ..) => {
                write!(f, "{} ({} {})", edge.target, edge.rule, short(edge.confidence))?
            }
            (_, Some(reason), _) => write!(f, "unresolved ({reason})")?,
            (.., RungAnswerKind::External) => f.write_str("external")?,
            _ => f.write_str("no symbol")?,
        }
        self.refuted_by.map_or(Ok(()), |rung| write!(f, ", refuted by {rung}"))
    }
}
