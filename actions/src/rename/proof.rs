//! Links the renamed tree in memory, and holds it to the graph that the checkout has now.

use std::collections::BTreeMap;

use kg_model::{
    DEFAULT_MIN_CONFIDENCE, Edge, EdgeKind, FileIx, Links, Place, Position, SourceFile, SymbolRef,
};
use kg_project::{EditedFile, Project};
use kg_reply::Error;

use super::group::Group;
use super::plan::Plan;
use super::refusals::{check_imports, refusal};
use super::tree::{Tree, changed_meanwhile};

const MAX_DIFFERENCES_NAMED: usize = 5;

/// One thing that the graph says, in the numbers of the tree before the rename.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Fact {
    Edge(EdgeKind, SymbolRef),
    /// The old or the new name leads nowhere.
    Dangling,
    Endpoint(String),
    /// A framework runs the symbol.
    Run(SymbolRef),
}

/// By how much the renamed tree has more of each fact on each line.
type Differences = BTreeMap<(FileIx, u32, Fact), i32>;

/// Takes out of `plan` the tentative edits that turn out to be wrong.
pub(super) fn prove(
    project: &Project,
    tree: &Tree,
    group: &Group,
    plan: &mut Plan,
) -> Result<(), Error> {
    for file in plan.files() {
        let line_has_edit =
            |line| plan.edits.keys().any(|it| (it.file, it.position.line) == (file, line));
        let sites =
            tree.analysis.files.get(file.index()).map(|_| tree.survey.sites_named(file, tree.old));
        let mut imports =
            sites.iter().flatten().filter(|it| it.form == kg_resolvers::survey::Form::Import);
        if imports.any(|it| line_has_edit(it.position.line)) {
            check_imports(tree, file)?;
        }
    }
    let first = differences(project, tree, group, plan)?;
    if first.is_empty() {
        return Ok(());
    }
    let count = plan.edits.len();
    plan.edits.retain(|at, edit| {
        !edit.is_tentative || !first.keys().any(|it| (it.0, it.1) == (at.file, at.position.line))
    });
    if plan.edits.len() < count && differences(project, tree, group, plan)?.is_empty() {
        return Ok(());
    }
    let mut lines = Vec::from_iter(first.iter().map(|((file, line, fact), &more)| {
        let name = |at: &SymbolRef| {
            format!("{} ({})", tree.checkout[*at].qualified_name, tree.show(tree.place_of(*at)))
        };
        let what = match fact {
            Fact::Edge(EdgeKind::Overrides, to) if more > 0 => {
                format!("would now override {}", name(to))
            }
            Fact::Edge(_, to) if more > 0 && group.contains(to) => {
                format!("would be captured by {}", name(to))
            }
            Fact::Edge(_, to) if more > 0 => format!("would lead to {} instead", name(to)),
            Fact::Edge(_, to) => format!("would no longer lead to {}", name(to)),
            Fact::Dangling => "would have a name that leads nowhere".to_owned(),
            Fact::Endpoint(route) if more > 0 => format!("would serve {route}"),
            Fact::Endpoint(route) => format!("would no longer serve {route}"),
            Fact::Run(at) if more > 0 => format!("a framework would now run {}", name(at)),
            Fact::Run(at) => format!("a framework finds {} by its name", name(at)),
        };
        format!("{}:{line}: {what}", tree.path(*file))
    }));
    let more = lines.len().saturating_sub(MAX_DIFFERENCES_NAMED);
    lines.truncate(MAX_DIFFERENCES_NAMED);
    lines.extend((more > 0).then(|| format!("and {more} more")));
    let message = format!(
        "renaming `{}` to `{}` would change the graph:\n  {}",
        tree.old,
        tree.new,
        lines.join("\n  ")
    );
    let is_captured = first.iter().any(|(it, &more)| matches!(it.2, Fact::Edge(..)) && more > 0);
    let advice = match is_captured {
        true => "choose another name, or change those places first",
        false => "those places hide the new name or depend on the old one",
    };
    Err(refusal(message, advice))
}

fn differences(
    project: &Project,
    tree: &Tree,
    group: &Group,
    plan: &Plan,
) -> Result<Differences, Error> {
    let before = &tree.analysis.files;
    let sources = plan.files().into_iter().filter(|it| it.index() < before.len());
    let texts = sources.map(|file| {
        Ok((
            file,
            plan.apply(file, tree.texts[&file].text())
                .ok_or_else(|| changed_meanwhile(tree.path(file)))?,
        ))
    });
    let texts = texts.collect::<Result<Vec<_>, Error>>()?;
    let path_after = |file: FileIx| plan.moves.get(&file).unwrap_or(tree.path(file));
    if let Some(taken) =
        plan.moves.values().find(|it| it.on_disk(project.root()).symlink_metadata().is_ok())
    {
        return Err(refusal(format!("its file would collide with {taken}"), "choose another name"));
    }
    let edits = Vec::from_iter(texts.iter().map(|(file, text)| EditedFile {
        file: *file,
        path: path_after(*file).clone(),
        text,
    }));
    let linked = project.link_edited(tree.analysis, &edits);
    let (after, links) = linked.map_err(|(path, cause)| {
        refusal(format!("{path} could not be parsed afterwards: {cause}"), "choose another name")
    })?;

    let mut earlier = Vec::from_iter((0..before.len()).map(FileIx::new));
    earlier.sort_by_key(|&it| path_after(it));
    for (now, &file) in
        after.iter().zip(&earlier).filter(|it| texts.iter().any(|text| text.0 == *it.1))
    {
        check_symbols(tree, file, now)?;
    }
    let mut differences = Differences::new();
    count((tree, group), (before, &tree.analysis.syntax), |it| it, -1, &mut differences);
    count((tree, group), (&after, &links), |it| earlier[it.index()], 1, &mut differences);
    differences.retain(|(file, line, fact), more| {
        let is_overruled = plan.overruled.contains(&(*file, *line));
        *more != 0
            && !is_overruled
            && (*fact != Fact::Dangling || *more > 0)
            && !(*more > 0 && is_confirmed(tree, group, plan, (*file, *line), fact))
    });
    Ok(differences)
}

/// A name that has become unique may let linking see a use that the rename knew of already.
fn is_confirmed(
    tree: &Tree,
    group: &Group,
    plan: &Plan,
    (file, line): (FileIx, u32),
    fact: &Fact,
) -> bool {
    let start = Place { file, position: Position { line, col: 1 } };
    let is_edited = plan
        .edits
        .range(start..)
        .next()
        .is_some_and(|it| (it.0.file, it.0.position.line) == (file, line));
    let is_raised = |to: &SymbolRef| {
        let mut edges =
            tree.edges.iter().filter(|it| it.evidence.resolver != kg_model::Rung::Syntax);
        edges.any(|it| (it.from.file, it.evidence.position.line, it.to) == (file, line, *to))
    };
    is_edited && matches!(fact, Fact::Edge(_, to) if group.contains(to) && is_raised(to))
}

/// A name may decide whether a symbol is a test, is exported, or is called by the runtime.
fn check_symbols(tree: &Tree, file: FileIx, now: &SourceFile) -> Result<(), Error> {
    let (before, after) = (&tree.analysis.files[file.index()], &now.facts);
    let refuse = |line, what: &str| {
        Err(refusal(
            format!("with the name `{}`, {}:{line} {what}", tree.new, before.path),
            "choose another name",
        ))
    };
    if let Some(problem) = after.problems.iter().find(|it| !before.facts.problems.contains(it)) {
        return refuse(problem.line, "would not parse");
    }
    if before.facts.symbols.len() != after.symbols.len() {
        let first = before
            .facts
            .symbols
            .iter()
            .zip(&after.symbols)
            .find(|(old, new)| old.position.line != new.position.line);
        return refuse(
            first.map_or(before.facts.lines, |it| it.0.position.line),
            "would declare other symbols",
        );
    }
    for (at, (old, new)) in
        tree.checkout.symbols_in(file).zip(before.facts.symbols.iter().zip(&after.symbols).skip(1))
    {
        let is_outside = |from: SymbolRef| {
            tree.path(from.file).folder() != before.path.folder()
                || tree.checkout.file(from).facts.package != after.package
        };
        let user = tree.edges.iter().find(|it| it.to == at && is_outside(it.from));
        let is_hidden = tree.family().names.is_static && old.is_exported() && !new.is_exported();
        if (old.flags, old.is_test) != (new.flags, new.is_test) {
            return refuse(
                old.position.line,
                "would mean something else to the runtime or to a test runner",
            );
        } else if let Some(user) = user.filter(|_| is_hidden) {
            let place = tree.show(Place { file: user.from.file, position: user.evidence.position });
            return refuse(old.position.line, &format!("would be private, and {place} uses it"));
        }
    }
    Ok(())
}

fn count(
    (tree, group): (&Tree, &Group),
    (files, links): (&[SourceFile], &Links),
    earlier: impl Fn(FileIx) -> FileIx,
    sign: i32,
    differences: &mut Differences,
) {
    let symbol = |at: SymbolRef| SymbolRef { file: earlier(at.file), ..at };
    let mut add = |from: SymbolRef, line, fact| {
        let key = (earlier(from.file), line, fact);
        if *differences.entry(key.clone()).and_modify(|it| *it += sign).or_insert(sign) == 0 {
            differences.remove(&key);
        }
    };
    let sure = links.edges.iter().filter(|it| {
        it.evidence.confidence >= DEFAULT_MIN_CONFIDENCE && !it.evidence.rule.rests_on_names()
    });
    // Which parameters get the types of their arguments depends on the names in use.
    let is_stable =
        |it: &&Edge| !it.evidence.rule.rests_on_arguments() || group.contains(&symbol(it.to));
    for edge in sure.filter(|it| it.kind != EdgeKind::Dispatches).filter(is_stable) {
        add(edge.from, edge.evidence.position.line, Fact::Edge(edge.kind, symbol(edge.to)));
    }
    let facts = &links.liveness_facts;
    let calls =
        links.unresolved.iter().filter(|it| it.reason == kg_model::UnresolvedReason::UnknownName);
    for call in calls.filter(|it| it.name == tree.old || it.name == tree.new) {
        add(call.from, call.position.line, Fact::Dangling);
    }
    for it in &links.endpoints {
        add(
            it.declared_in,
            it.position.line,
            Fact::Endpoint(format!("{} {}", it.method, it.pattern.shown())),
        );
    }
    let run =
        facts.of_frameworks.entries.iter().chain(facts.of_frameworks.keeps.iter().map(|it| &it.1));
    for &at in std::collections::BTreeSet::from_iter(run) {
        add(at, at.get(files).position.line, Fact::Run(symbol(at)));
    }
}
