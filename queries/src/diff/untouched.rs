//! The uses of a changed declaration that a diff left alone.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use kg_model::{
    DEFAULT_MIN_CONFIDENCE, Edge, EdgeKind, Evidence, FileIx, Position, ReferenceKind, RepoPath,
    Role, SymbolIx, SymbolRef, symbol_ids,
};
use kg_project::Analysis;

use super::sides::{Side, Sides};
use super::{Change, leftovers};
use crate::Context;
use crate::edges::site::{Site, excerpt};

/// A call's arguments are taken to end here at the latest.
const MAX_CALL_LINES: usize = 200;

#[derive(Debug)]
pub(crate) struct UntouchedUse {
    /// Where it is after the diff.
    pub site: Site,
    pub edge: EdgeKind,
    pub evidence: Evidence,
}

/// Fills in the `untouched` of each change.
pub(super) fn find(context: &Context, sides: &Sides, mut changes: Vec<&mut Change>) {
    if changes.is_empty() {
        return;
    }
    let Side { analysis: base, links } = &sides.base;
    let (wanted, survivors) = (positions_in(base, &changes), survivors(&sides.head, &changes));
    // A request names a route and not its handler, so renaming the handler leaves it as right as it was.
    let requests: HashSet<_> =
        links.endpoint_uses.iter().map(|it| (it.from, it.evidence.position)).collect();
    let uses = links.edges.iter().filter_map(|edge| Some((*edge, *wanted.get(&edge.to)?)));
    let is_request = |it: &Edge| {
        it.evidence.rule.is_framework() && requests.contains(&(it.from, it.evidence.position))
    };
    let uses = uses.filter(|(edge, at)| !is_request(edge) || !changes[*at].is_gone());
    for (at, found) in
        left_alone(context, sides, uses.filter(|(edge, at)| can_break(changes[*at], edge)))
    {
        if !still_resolves(&survivors, changes[at], &found.site) {
            changes[at].untouched.push(found);
        }
    }
    leftovers::find(sides, &mut changes, &wanted);
    for change in changes {
        change.untouched.sort_by(|a, b| a.site.order().cmp(&b.site.order()));
        change.untouched.dedup_by(|a, b| a.site.place() == b.site.place());
    }
}

/// The edges of the base whose lines the diff did not touch, each with the number that it came with.
pub(super) fn left_alone(
    context: &Context,
    sides: &Sides,
    edges: impl Iterator<Item = (Edge, usize)>,
) -> Vec<(usize, UntouchedUse)> {
    let (base, mut found) = (&sides.base.analysis, Vec::new());
    let mut by_file = BTreeMap::<FileIx, Vec<_>>::new();
    edges.for_each(|it| by_file.entry(it.0.from.file).or_default().push(it));
    for (file, edges) in by_file {
        let source = &base.files[file.index()];
        let change = sides.change_of(&source.path);
        let path = change.map_or(Some(&source.path), |it| it.new.as_ref().map(|new| &new.path));
        let (Some(path), Some(text)) = (path, base.text(file)) else { continue };
        context.note_if_invalid(path);
        let (lines, ids) = (Vec::from_iter(text.lines()), symbol_ids(path, &source.facts));
        for (edge, at) in edges {
            let (user, id) = (edge.from.get(&base.files), &ids[edge.from.symbol.index()]);
            let mut old = edge.evidence.position;
            if edge.kind == EdgeKind::Dispatches {
                old.line = user.position.line;
            }
            if change.is_some_and(|change| change.touches(&extent(&lines, old))) {
                continue;
            }
            let position =
                Position { line: change.map_or(old.line, |it| it.line_now(old.line)), ..old };
            let mut site = Site::new(id, &user.qualified_name, path, position, user.position.line);
            site.source =
                excerpt(lines.get(old.line as usize - 1).unwrap_or(&""), old.col as usize);
            site.is_peripheral = source.role != Role::Src;
            let evidence = Evidence { position, ..edge.evidence };
            found.push((at, UntouchedUse { site, edge: edge.kind, evidence }));
        }
    }
    found
}

/// For each old declaration, its position in `changes`.
fn positions_in(base: &Analysis, changes: &[&mut Change]) -> HashMap<SymbolRef, usize> {
    let mut ids = HashMap::new();
    let locate = |(at, change): (usize, &&mut Change)| {
        let old = change.old.as_ref()?;
        let file = base.files.binary_search_by(|file| file.path.cmp(&old.file)).ok()?;
        let ids = ids.entry(file).or_insert_with(|| symbol_ids(&old.file, &base.files[file].facts));
        let symbol = SymbolIx::new(ids.iter().position(|id| *id == old.id)?);
        Some((SymbolRef { file: FileIx::new(file), symbol }, at))
    };
    changes.iter().enumerate().filter_map(locate).collect()
}

/// A new signature leaves imports, and mentions of a type, as right as they were.
fn can_break(change: &Change, edge: &Edge) -> bool {
    use ReferenceKind::{Import, Reexport, Type};
    change.is_gone() || !matches!(edge.kind, EdgeKind::References(Import | Reexport | Type))
}

/// The sites that lead to a namesake of what is gone after the diff, each with that name.
type Survivors<'a> = HashSet<(&'a str, &'a RepoPath, Position)>;

fn survivors<'a>(Side { analysis, links }: &'a Side, changes: &[&mut Change]) -> Survivors<'a> {
    let gone = changes.iter().filter(|change| change.is_gone());
    let names: HashSet<_> =
        gone.filter_map(|change| Some(change.old.as_ref()?.own_name.as_str())).collect();
    let sure = links.edges.iter().filter(|it| it.evidence.confidence >= DEFAULT_MIN_CONFIDENCE);
    let sites = sure.map(|edge| {
        let file = &analysis.files[edge.from.file.index()].path;
        (edge.to.get(&analysis.files).name.as_str(), file, edge.evidence.position)
    });
    sites.filter(|(name, ..)| names.contains(name)).collect()
}

/// Whether the site still leads to a symbol of that name: one that moved, or is now inherited.
fn still_resolves(survivors: &Survivors, change: &Change, site: &Site) -> bool {
    let old = change.old.as_ref().filter(|_| !change.has_new_signature());
    let position = Position { line: site.line, col: site.col };
    old.is_some_and(|old| survivors.contains(&(&old.own_name, &site.file, position)))
}

/// The lines from `start` to the one that closes the brackets opened there.
fn extent(lines: &[&str], start: Position) -> Range<u32> {
    let (mut depth, mut end) = (0, start.line);
    for line in lines.iter().skip(start.line as usize - 1).take(MAX_CALL_LINES) {
        let skipped = if end == start.line { start.col as usize - 1 } else { 0 };
        let brackets =
            line.chars().skip(skipped).map(|it| i32::from(it == '(') - i32::from(it == ')'));
        (depth, end) = (depth + brackets.sum::<i32>(), end + 1);
        if depth <= 0 {
            break;
        }
    }
    start.line..end
}
