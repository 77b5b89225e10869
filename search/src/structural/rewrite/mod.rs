//! Rewrites the matches in one file, and parses the result to see that each came out right.
//!
//! A match that came out wrong is tried again in another [`Style`]. If that fails too, it is left
//! unchanged.

mod check;
mod clash;
mod output;
mod pairing;
mod site;
mod snippet;
mod source;
mod splice;
mod syntax;
mod template;

use tree_sitter::Node;

use self::check::{Attempt, Fault};
use self::output::Output;
use self::site::Site;
pub(super) use self::source::Source;
use self::splice::{Operand, Spliced, Style};
pub(super) use self::template::Template;
use super::pattern::{Compiled, Grammar, Tree};

/// After this many attempts at one file, its matches are left unchanged.
const MAX_ATTEMPTS: usize = 16;

#[derive(Debug)]
pub struct Rewritten {
    /// The new text, with the line ends and byte order mark of the old one.
    pub text: String,
    /// How many matches changed.
    pub replacements: usize,
    /// How many matches lie inside others, and were left.
    pub nested: usize,
    /// The line of each match that was left, because it could not be rewritten.
    pub left: Vec<(u32, Obstacle)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Obstacle {
    #[error("the rewrite leaves a syntax error")]
    Syntax,
    #[error("the rewrite would change how the code around it is grouped")]
    Grouping,
    #[error("the rewrite has no place for code or a comment that the pattern does not name")]
    Unnamed,
    #[error("the text is not quite that of the pattern")]
    Inexact,
}

struct Job<'t> {
    site: Site<'t>,
    style: Style,
    obstacle: Option<Obstacle>,
}

pub(super) fn run(
    compiled: &Compiled,
    template: &Template,
    source: &Source,
    tree: &Tree,
) -> Option<Rewritten> {
    let (old, root) = (source.text.as_str(), tree.root());
    let (mut jobs, mut left, mut nested, mut done) = (Vec::new(), Vec::new(), 0, 0);
    for found in root.find_all(&compiled.pattern) {
        let node = found.get_inner_node();
        if node.start_byte() < done {
            nested += 1;
            continue;
        }
        let captured = |name: &str| found.get_env().get_match(name).map(|it| it.range());
        let site = pairing::pair(&compiled.pattern.node, node, old, &captured)
            .and_then(|it| Site::new(node, it, &compiled.leaves, &template.pattern, old));
        let Some(site) = site else {
            left.push((line_of(node), Obstacle::Inexact));
            continue;
        };
        done = site.range.end;
        let obstacle = obstacle(template, &site, old);
        jobs.push(Job { site, style: Style::default(), obstacle });
    }
    if jobs.is_empty() && left.is_empty() {
        return None;
    }
    let known = syntax::flaws(template.language, root.get_inner_node(), old);
    let mut attempts = 0;
    let (out, replacements) = loop {
        let (out, changed) = write(template, &jobs, old);
        if changed.is_empty() {
            break (out, 0);
        }
        attempts += 1;
        let tree = Tree::try_new(&out.edited.text, Grammar(template.language));
        let Some(tree) = tree.ok().filter(|_| attempts <= MAX_ATTEMPTS) else {
            changed.iter().for_each(|(job, _)| jobs[*job].obstacle = Some(Obstacle::Syntax));
            continue;
        };
        let root = tree.root().get_inner_node();
        let faults = Attempt { template, old, out: &out, root, jobs: &jobs, changed: &changed }
            .faults(&known);
        if faults.is_empty() {
            break (out, changed.len());
        }
        for (at, fault) in faults {
            let (job, spliced) = &changed[at];
            jobs[*job].mend(fault, spliced, &out.edited.text);
        }
    };
    left.extend(jobs.iter().filter_map(|job| Some((line_of(job.site.node), job.obstacle?))));
    left.sort_by_key(|(line, _)| *line);
    Some(Rewritten { text: source.save(&out.edited), replacements, nested, left })
}

/// What rules a match out before it is tried.
fn obstacle(template: &Template, site: &Site, old: &str) -> Option<Obstacle> {
    let Site { node, tail, .. } = site;
    if !splice::can_place_all(template, site, old)
        || template.extends_past_last_bracket() && syntax::has_trailing_block(*node, tail, old)
    {
        return Some(Obstacle::Unnamed);
    }
    let is_deleted = template.rewrite.len() == 0 && tail.is_empty();
    (is_deleted && syntax::is_sole_body(*node)).then_some(Obstacle::Grouping)
}

fn write<'a, 't>(
    template: &Template,
    jobs: &[Job<'t>],
    old: &'a str,
) -> (Output<'a>, Vec<(usize, Spliced<'t>)>) {
    let (mut out, mut changed, mut done) = (Output::new(old), Vec::new(), 0);
    for (at, Job { site, style, .. }) in
        jobs.iter().enumerate().filter(|it| it.1.obstacle.is_none())
    {
        out.pass(done..site.range.start);
        let (spliced, end) = splice::splice(template, site, style, &mut out);
        if out.edited.text[spliced.range.clone()] != old[site.range.start..end] {
            changed.push((at, spliced));
        }
        done = end;
    }
    out.pass(done..old.len());
    out.end_line();
    (out, changed)
}

fn line_of(node: Node) -> u32 {
    node.start_position().row as u32 + 1
}

impl Job<'_> {
    /// Chooses the next style to try, or gives up.
    fn mend(&mut self, fault: Fault, spliced: &Spliced, new: &str) {
        let Style { is_plain, wrapped } = &mut self.style;
        // Outside brackets, a line end may end the statement.
        let long = spliced.operands.iter().filter(|it| it.2 && new[it.1.clone()].contains('\n'));
        let long = long.map(|it| it.0).find(|it| !wrapped.contains(it));
        let is_bare = !wrapped.contains(&Operand::Whole)
            && spliced.operands.iter().any(|it| it.0 == Operand::Whole && it.2);
        match (fault, long) {
            (Fault::Split(split), _) if split.iter().all(|it| it.1 && !wrapped.contains(&it.0)) => {
                // Parenthesise only the first operand for now. A split capture often splits the
                // whole match too, and fixing it fixes both.
                wrapped.extend(split.first().map(|it| it.0));
            }
            (Fault::Split(_), _) => self.obstacle = Some(Obstacle::Grouping),
            (Fault::Comma | Fault::Syntax, _) if !*is_plain => *is_plain = true,
            (Fault::Syntax, Some(operand)) => wrapped.extend([operand]),
            // The new code may be fine in itself and only clash with its neighbours, as in
            // `z * 2.foo()`. Parentheses fix that.
            (Fault::Syntax, None) if is_bare && !spliced.has_unnamed_code() => {
                wrapped.extend([Operand::Whole]);
            }
            (Fault::Syntax, None) if !spliced.has_unnamed_code() => {
                self.obstacle = Some(Obstacle::Syntax);
            }
            _ => self.obstacle = Some(Obstacle::Unnamed),
        }
    }
}
