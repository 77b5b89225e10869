//! `rename`: gives a symbol another name, once it has shown that nothing else changes.
//!
//! `group` finds the declarations, `refusals` those that must stay, `places` judges each word, and
//! `proof` links the result before `files` shows or writes it.

mod answer;
mod comments;
mod doubts;
mod files;
mod group;
mod places;
mod plan;
mod proof;
mod published;
mod refusals;
mod request;
mod spellings;
mod tree;
mod unseen;

use std::collections::BTreeSet;

use kg_model::{Place, RepoPath, Rung, symbol_ids};
use kg_project::has_word_between_nuls;
use kg_queries::Context;
use kg_reply::listing::{clipped, counted, some_of};
use kg_reply::{Coverage, Error};

pub use self::answer::Renamed;
use self::answer::Undecided;
use self::group::Group;
use self::places::Judge;
use self::plan::{Choice, Doubt, Plan};
use self::refusals::refusal;
pub use self::request::RenameRequest;
use self::tree::Tree;

const MAX_SOURCE_CHARS: usize = 100;
const MAX_PLACES_NAMED: usize = 5;

/// What the user has said about the undecided places.
struct Choices {
    include: Choice,
    leave: Choice,
}

/// The declarations and the plan, with what the flags have not decided as its doubts.
fn plan(
    tree: &Tree,
    settled: &BTreeSet<Place>,
    Choices { include, leave }: &Choices,
) -> Result<(Group, Plan), Error> {
    refusals::check_names(tree)?;
    let is_included = |at: Place| {
        include.exactness(tree.path(at.file), at.position)
            > leave.exactness(tree.path(at.file), at.position)
    };
    let (mut group, mut decided) = (group::around(tree, [tree.target]), Vec::new());
    let stand_ins = loop {
        let (included, others): (Vec<_>, _) = group::stand_ins(tree, &group)
            .into_iter()
            .partition(|&it| is_included(tree.place_of(it)));
        if included.is_empty() {
            break others;
        }
        decided.extend(included.iter().map(|&it| tree.place_of(it)));
        group = group::around(tree, group.into_iter().chain(included));
    };
    refusals::check_group(tree, &group)?;
    let mut plan = Judge::new(tree, &group, settled).plan();
    for at in stand_ins {
        let reason = format!("{} may stand in for it", tree.checkout[at].qualified_name);
        plan.doubts.insert(tree.place_of(at), Doubt { reason, edit: None });
    }
    let places = plan.doubts.keys().chain(&decided).map(|it| (tree.path(it.file), it.position));
    if let Some(astray) = [include, leave].iter().flat_map(|it| it.astray(places.clone())).next() {
        return Err(refusal(
            format!("{astray} is none of the undecided places"),
            "without that flag, kg lists them",
        ));
    }
    plan.decide(tree, include, leave);
    Ok((group, plan))
}

fn finish(
    context: &Context,
    tree: &Tree,
    (group, mut plan): (Group, Plan),
    choices: &Choices,
    write: bool,
) -> Result<Renamed, Error> {
    let id = |at: &kg_model::SymbolRef| {
        symbol_ids(tree.path(at.file), &tree.checkout.file(*at).facts)
            .swap_remove(at.symbol.index())
    };
    let title = format!("{} to {}", tree.checkout[tree.target].qualified_name, tree.new);
    let renamed = Renamed { title, symbols: group.iter().map(id).collect(), ..Renamed::default() };
    let audience = context.audience();
    let undecided = undecided(context, tree, &plan, choices);
    if !undecided.is_empty() {
        let [include, leave] = ["include", "leave"].map(|it| audience.option(it, "PLACE"));
        let next_step = format!(
            "nothing was written; rename each with {include} or keep it with {leave}, where PLACE is path:line, a pattern of files, or all"
        );
        return Ok(Renamed { undecided, next_step, ..renamed });
    }
    proof::prove(context.project(), tree, &group, &mut plan)?;
    let edits = files::edits(context, tree, &plan)?;
    let moves =
        Vec::from_iter(plan.moves.iter().map(|(&file, to)| (tree.path(file).clone(), to.clone())));
    let diff = match write {
        true => files::write(context, &edits, &moves).map(|()| Default::default())?,
        false => files::diff(context, &edits, &moves)?,
    };
    let elsewhere = diff.applies_only_in.iter().map(|top| {
        format!("the diff has files outside this folder, so apply it in {}", top.display())
    });
    let coverage = Coverage::default().notes(notes(tree, &group, &plan)).notes(elsewhere);
    let next_step = if context.may_write() {
        format!("{} applies it", audience.switch("write"))
    } else {
        "nothing was written".to_owned()
    };
    let files = edits.into_iter().map(|it| it.file).collect();
    Ok(Renamed {
        files,
        moves,
        replacements: plan.edits.len(),
        diff,
        is_written: write,
        next_step,
        coverage,
        ..renamed
    })
}

/// The doubts, and the files that have the name and were not read.
fn undecided(context: &Context, tree: &Tree, plan: &Plan, choices: &Choices) -> Vec<Undecided> {
    let doubts = plan.doubts.iter().map(|(Place { file, position }, doubt)| {
        let text = || {
            tree.analysis
                .shown_text(tree.path(*file))
                .and_then(|it| it.lines().nth(position.line as usize - 1).map(String::from))
        };
        let source = tree
            .texts
            .get(file)
            .map(|it| it.line(position.line).to_owned())
            .or_else(text)
            .unwrap_or_default();
        let (line, col, source) =
            (position.line, position.col, clipped(source.trim(), MAX_SOURCE_CHARS));
        Undecided {
            file: tree.path(*file).clone(),
            line,
            col,
            reason: doubt.reason.clone(),
            source,
        }
    });
    let skipped = tree.analysis.skipped.iter().filter_map(|it| {
        use kg_model::SkipReason::{Binary, Minified, Symlink, Unreadable};
        let file = RepoPath::new(&it.path)
            .filter(|_| !matches!(it.reason, Binary | Minified | Symlink))?;
        let may_use = it.reason == Unreadable
            || has_word_between_nuls(context.root(), &file, [tree.old].into_iter());
        let is_left = choices.leave.exactness(&file, kg_model::Position::START).is_some();
        let reason = format!("the file was skipped ({}), so it can only be left", it.reason);
        (may_use && !is_left).then(|| Undecided {
            file,
            line: 1,
            col: 1,
            reason,
            source: String::new(),
        })
    });
    doubts.chain(skipped).collect()
}

fn notes(tree: &Tree, group: &Group, plan: &Plan) -> Vec<String> {
    let mut lines = Vec::from_iter(plan.mentions.iter().map(|&it| tree.show(it)));
    lines.dedup();
    let mentions = (!lines.is_empty()).then(|| {
        format!(
            "`{}` stays on {} of comments and documents: {}",
            tree.old,
            counted(lines.len(), "line"),
            some_of(&lines, MAX_PLACES_NAMED)
        )
    });
    let surface = group
        .iter()
        .any(|&it| tree.checkout.is_in_library(it) && tree.checkout.is_public(it))
        .then(|| tree.analysis.surface(tree.links, &tree.analysis.config));
    let keys = surface.iter().flat_map(|it| it.keys());
    let key = keys
        .filter(|(_, at, is_public)| *is_public && at.is_some_and(|it| group.contains(&it)))
        .min_by_key(|it| it.0.len());
    let public = key
        .map(|(key, ..)| format!("it is public as {key}, so this breaks users in other checkouts"));
    mentions.into_iter().chain(public).collect()
}

/// The sites that a compiler's index or a language server has settled.
fn settled(
    ladder: &kg_resolvers::ladder::Ladder,
    evidence: &kg_resolvers::ladder::EvidenceStore,
    name: &str,
) -> BTreeSet<Place> {
    let rungs = [Rung::Scip, Rung::Lsp].into_iter().filter(|_| evidence.has_resolutions());
    let sites = rungs.flat_map(|rung| ladder.sites(evidence, rung));
    sites
        .filter(|it| {
            it.name == name
                && it.status == kg_resolvers::ladder::SiteStatus::Settled
                && !it.is_unresolved
        })
        .map(|it| it.place)
        .collect()
}
