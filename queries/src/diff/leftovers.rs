//! The places that still have the name of a removed or changed declaration, with no edge to explain it.

use std::collections::{HashMap, HashSet};

use kg_model::facts::{Expr, Meaning, Reference};
use kg_model::occurrence::{Occurrence, Setting, WordHash, is_in_word, word_of};
use kg_model::{
    DEFAULT_MIN_CONFIDENCE, Evidence, FileFacts, FileIx, Position, RepoPath, Symbol, SymbolKind,
    SymbolRef,
};
use kg_resolvers::Reach;
use kg_resolvers::unexplained::{family_of, occurrences};

use super::Change;
use super::sides::Sides;
use crate::edges::site::excerpt;
use crate::edges::unexplained::Place;

/// `wanted` has the position in `changes` of each old declaration.
pub(super) fn find(sides: &Sides, changes: &mut [&mut Change], wanted: &HashMap<SymbolRef, usize>) {
    let (base, head) = (&sides.base.analysis, &sides.head.analysis);
    let mut bearers = HashMap::<WordHash, Vec<(usize, Reach)>>::new();
    for (symbol, &at) in wanted.iter().filter(|it| !only_follows_its_owner(changes[*it.1])) {
        for (word, reach) in Reach::of(&base.files[symbol.file.index()], symbol.get(&base.files)) {
            bearers.entry(word).or_default().push((at, reach));
        }
    }
    let mut found = occurrences(&head.files, &head.texts, &sides.head.links, |word, _, _| {
        bearers.contains_key(&word)
    });
    let gone = bearers.iter().filter(|(_, all)| all.iter().any(|it| changes[it.0].is_gone()));
    found.extend(stranded(sides, &gone.map(|(word, _)| *word).collect(), wanted));
    found.extend(
        wanted
            .iter()
            .filter(|it| changes[*it.1].is_gone())
            .flat_map(|it| constructors(sides, *it.0)),
    );
    found.sort_by_key(|(file, _)| *file);

    for in_file in found.chunk_by(|a, b| a.0 == b.0) {
        let number = in_file[0].0;
        let (file, role) = head.path_and_role(number);
        let family = head.files.get(number.index()).and_then(family_of);
        let text = head.shown_text(file).unwrap_or_default();
        let lines = Vec::from_iter(text.lines());
        for &(_, Occurrence { word, position, setting }) in in_file {
            for &(at, reach) in &bearers[&word] {
                let change = &mut *changes[at];
                let is_listed = change
                    .untouched
                    .iter()
                    .any(|it| (&it.site.file, it.site.line) == (file, position.line));
                let is_echo =
                    setting == Setting::Echo && change.is_gone() && family == Some(reach.family());
                let Some(old) = change
                    .old
                    .as_ref()
                    .filter(|_| !is_listed && (is_echo || reach.admits(setting, family)))
                else {
                    continue;
                };
                let line = lines.get(position.line as usize - 1).unwrap_or(&"");
                let place = Place {
                    file: file.clone(),
                    position,
                    name: word_of(&old.own_name).unwrap_or(&old.own_name).to_owned(),
                    setting,
                    role,
                    nearness: Place::nearness(file, &old.file),
                    source: Some(excerpt(line, position.col as usize)),
                };
                change.unexplained.push(place);
            }
        }
    }
}

/// A member of a renamed type is still found by its own name.
fn only_follows_its_owner(change: &Change) -> bool {
    change.both().is_some_and(|(old, new)| {
        old.own_name == new.own_name && old.name != new.name && !change.has_new_signature()
    })
}

/// The uses of names that are gone. With no symbol of its name left, such a use looks external, so it
/// is judged as it was before the diff, unless the diff wrote it.
fn stranded(
    sides: &Sides,
    gone: &HashSet<WordHash>,
    wanted: &HashMap<SymbolRef, usize>,
) -> Vec<(FileIx, Occurrence)> {
    let (base, head) = (&sides.base, &sides.head);
    let open =
        occurrences(&base.analysis.files, &[], &base.links, |word, _, _| gone.contains(&word));
    let open = open.into_iter().map(|(file, it)| (file, it.position.line, it.setting));
    let led_there = base.links.edges.iter().filter(|edge| wanted.contains_key(&edge.to));
    let led_there = led_there.map(|it| (it.from.file, it.evidence.position.line, Setting::Code));
    let mut doubtful = HashMap::<(&RepoPath, u32), Setting>::new();
    for (file, line, setting) in open.chain(led_there) {
        if let Some(now) = sides.place_now(&base.analysis.files[file.index()].path, line) {
            doubtful.entry(now).and_modify(|known| *known = setting.min(*known)).or_insert(setting);
        }
    }
    let mut found = HashMap::<(FileIx, Position), Occurrence>::new();
    for (index, file) in head.analysis.files.iter().enumerate() {
        for site in &file.facts.references {
            let word = file.facts.last_name(site.expr).and_then(WordHash::of_name);
            let Some(word) = word.filter(|word| gone.contains(word)) else { continue };
            let Reference { position, .. } = *site;
            let setting = match sides.is_new_line(&file.path, position.line) {
                true => (!is_local(&file.facts, site)).then_some(Setting::Code),
                false => doubtful.get(&(&file.path, position.line)).copied(),
            };
            let occurrence = setting.map(|setting| Occurrence { word, position, setting });
            found.extend(occurrence.map(|it| ((FileIx::new(index), position), it)));
        }
    }
    // An edge from the types of arguments leaves room for other targets, so it explains nothing.
    let explains =
        |it: &Evidence| it.confidence >= DEFAULT_MIN_CONFIDENCE && !it.rule.rests_on_arguments();
    for edge in head.links.edges.iter().filter(|it| explains(&it.evidence)) {
        found.remove(&(edge.from.file, edge.evidence.position));
    }
    found.into_iter().map(|((file, _), occurrence)| (file, occurrence)).collect()
}

/// The constructors and destructors that still spell the old name of their type.
fn constructors(sides: &Sides, ty: SymbolRef) -> Vec<(FileIx, Occurrence)> {
    let (base, head) = (&sides.base.analysis, &sides.head.analysis);
    let (file, ty) = (&base.files[ty.file.index()], ty.get(&base.files));
    let is_own = |it: &&Symbol| {
        it.qualified_name.rsplit_once('.').is_some_and(|(owner, name)| {
            owner == ty.qualified_name
                && (it.kind == SymbolKind::Constructor || word_of(name) == Some(&ty.name))
        })
    };
    let places = file.facts.symbols.iter().filter(is_own).filter_map(|member| {
        let (path, line) = sides.place_now(&file.path, member.position.line)?;
        let text = head.shown_text(path)?;
        let mut words = text.lines().nth(line as usize - 1)?.split(|it| !is_in_word(it));
        words.any(|word| word == ty.name).then_some(())?;
        let number = head.files.iter().position(|it| it.path == *path)?;
        let (word, position) = (WordHash::of(&ty.name), Position { line, ..member.position });
        Some((FileIx::new(number), Occurrence { word, position, setting: Setting::Code }))
    });
    places.collect()
}

fn is_local(facts: &FileFacts, site: &Reference) -> bool {
    let expr = match facts[site.expr] {
        Expr::Call { callee, .. } => callee,
        _ => site.expr,
    };
    let Expr::Name { name, scope, .. } = &facts[expr] else { return false };
    let scopes = Vec::from_iter(std::iter::successors(Some(*scope), |&it| facts[it].parent));
    let mut locals = facts.bindings.iter().filter(|it| matches!(it.meaning, Meaning::Local(_)));
    locals.any(|it| it.name == *name && scopes.contains(&it.scope))
}
