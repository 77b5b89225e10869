//! The places from which something may use a symbol without spelling its name.

use std::collections::BTreeMap;

use kg_languages::HasSpec;
use kg_languages::semantics::Conformance;
use kg_model::occurrence::is_in_word;
use kg_model::{EdgeKind, Flag, Place, Position, ReferenceKind, SymbolKind, SymbolRef};

use super::places::Judge;
use super::published;
use super::tree::Tree;

/// A shorter start of a name fits too many.
const MIN_PREFIX_CHARS: usize = 3;
const BY_TYPE: &str = "a look-up may find something by the name of the type";

/// Each with the reason.
pub(super) fn uses(judge: &Judge, at: SymbolRef) -> Vec<(Place, String)> {
    let tree = judge.tree;
    let outside = outside_base(tree, at)
        .or_else(|| outside_interface(judge, at))
        .map(|it| (tree.place_of(at), it));
    let listed = whole_uses(tree, at).into_iter().flatten();
    let listed =
        listed.map(|it| (it, "the enum may show the names of its members here".to_owned()));
    outside
        .into_iter()
        .chain(published::uses(tree, at))
        .chain(listed)
        .chain(lookups(tree, at))
        .collect()
}

/// Where a variant's enum is used as a value of its own, as in `Colour[name]`. `None` unless that is
/// the only way to the variant's name.
pub(super) fn whole_uses(tree: &Tree, at: SymbolRef) -> Option<Vec<Place>> {
    let checkout = &tree.checkout;
    let is_nameless =
        checkout[at].kind == SymbolKind::Variant && !tree.family().renaming.variants_have_names;
    let owner = checkout.owner(at).filter(|_| is_nameless)?;
    let mut lines = BTreeMap::<_, (Vec<Place>, usize)>::new();
    for edge in
        tree.links.edges.iter().filter(|it| it.kind == EdgeKind::References(ReferenceKind::Value))
    {
        let place = Place { file: edge.from.file, position: edge.evidence.position };
        let line = (place.file, place.position.line);
        if edge.to == owner {
            lines.entry(line).or_default().0.push(place);
        } else if checkout.owner(edge.to) == Some(owner) {
            lines.entry(line).or_default().1 += 1;
        }
    }
    // On a line of `Colour.Red`, each use of the enum has a use of a member.
    Some(lines.into_values().filter(|it| it.0.len() > it.1).map(|it| it.0[0]).collect())
}

fn outside_base(tree: &Tree, at: SymbolRef) -> Option<String> {
    let (checkout, symbol, is_static) =
        (&tree.checkout, &tree.checkout[at], tree.family().names.is_static);
    let (owner, conventions) = (checkout.owner(at)?, checkout.conventions(at));
    let is_setting = symbol.kind == SymbolKind::Field && !is_static;
    // Where a type marks its overrides, a method without the mark is none.
    let marks_overrides = is_static
        && checkout.members.of(owner).iter().any(|&it| checkout[it].flags.has(Flag::Override));
    let is_hook = (symbol.kind == SymbolKind::Method || is_setting)
        && !(conventions.is_sealed)(symbol, checkout.is_public(at))
        && !marks_overrides
        && !symbol.name.starts_with('_');
    let heirs = checkout.subtypes.closure([owner].into_iter().filter(|_| is_hook));
    let (_, base) = tree.links.liveness_facts.outside_bases.iter().find(|(ty, base)| {
        heirs.contains(ty)
            && (conventions.can_have_hooks)(checkout[*ty].kind)
            && conventions.may_call_back(base, true)
    })?;
    let base = if base.is_empty() { "a base" } else { base };
    Some(format!("{base} is outside the checkout, and may use it by this name"))
}

fn outside_interface(judge: &Judge, at: SymbolRef) -> Option<String> {
    let (tree, symbol) = (judge.tree, &judge.tree.checkout[at]);
    let conformance =
        tree.checkout.file(at).facts.language.spec().rules.semantics.members.conformance;
    let is_called =
        tree.edges.iter().any(|it| judge.group.contains(&it.to) && !judge.group.contains(&it.from));
    let is_likely = judge.has_outside_namesake() || !is_called && !tree.checkout.is_in_library(at);
    let is_open = conformance == Conformance::MethodSets
        && symbol.kind == SymbolKind::Method
        && symbol.is_exported();
    (is_open && is_likely && at == tree.target)
        .then(|| "an interface from outside the checkout may need it".to_owned())
}

/// A test takes the names that it looks up from its strings, and those are judged by themselves.
fn lookups(tree: &Tree, at: SymbolRef) -> Vec<(Place, String)> {
    let checkout = &tree.checkout;
    let holders = match checkout.owner(at) {
        Some(owner) => checkout.subtypes.closure([owner]),
        None => Vec::from_iter(
            (tree.is_top_level(at) && checkout[at].is_exported())
                .then(|| SymbolRef::module_of(at.file)),
        ),
    };
    let mut found = Vec::new();
    for &(from, holder, line) in
        tree.links.liveness_facts.escapes.iter().filter(|it| !checkout.is_test(it.0))
    {
        let place = Place { file: from.file, position: Position { line, col: 1 } };
        if holders.contains(&holder) {
            let starts = tree.declared(from, |it| prefixes(it.after));
            let fits = starts.is_empty() || starts.iter().any(|it| tree.old.starts_with(it));
            found.extend(
                fits.then(|| (place, "a look-up by a computed name may find it".to_owned())),
            );
        }
        // A visitor finds `visit_Name` by the name of a value's class.
        let members =
            checkout.subtypes.closure([holder]).into_iter().flat_map(|it| checkout.members.of(it));
        let ending = folded(tree.old);
        let is_named_after = |&&it: &&SymbolRef| {
            let name = folded(&checkout[it].name);
            checkout[at].kind.is_type() && name != ending && name.ends_with(&ending)
        };
        found.extend(
            members.filter(is_named_after).map(|&it| (tree.place_of(it), BY_TYPE.to_owned())),
        );
    }
    let files = checkout
        .modules()
        .filter(|&it| checkout.family(it) == checkout.family(at) && !tree.family().names.is_static);
    for module in files {
        let starts = checkout.file(module).facts.words.iter().filter(|it| {
            it.is_prefix && it.text.len() >= MIN_PREFIX_CHARS && it.text.ends_with('_')
        });
        let fitting = starts.clone().filter(|it| tree.old.starts_with(it.text.as_str()));
        let place = |line| Place { file: module.file, position: Position { line, col: 1 } };
        found.extend(
            fitting.map(|it| {
                (place(it.line), "a name that is put together here may be it".to_owned())
            }),
        );
        for start in starts.filter(|_| checkout[at].kind.is_type()) {
            let named = folded(&format!("{}{}", start.text, tree.old));
            let mut symbols = checkout.modules().flat_map(|it| &checkout.file(it).facts.symbols);
            let is_found = symbols.any(|it| folded(&it.name) == named);
            found.extend(is_found.then(|| (place(start.line), BY_TYPE.to_owned())));
        }
    }
    found
}

/// `visit_leaf_node` is named after `LeafNode`.
fn folded(name: &str) -> String {
    name.to_lowercase().replace('_', "")
}

/// The starts of the names that `code` puts together, as in `"visit_" + kind` and `f"visit_{kind}"`.
fn prefixes(code: &str) -> Vec<String> {
    let strings = code.split(['"', '\'', '`']).skip(1).step_by(2);
    let starts = strings.filter_map(|text| {
        let (start, rest) = text.split_at(text.find(|it| !is_in_word(it)).unwrap_or(text.len()));
        (rest.starts_with(['{', '%', '$', '#']) || rest.is_empty() && start.ends_with('_'))
            .then(|| start.to_owned())
    });
    starts.filter(|it| it.len() >= MIN_PREFIX_CHARS).collect()
}
