//! The places through which a name may be known outside the code: to clients, in stored data, or to
//! whatever a decorator hands the symbol to.

use kg_model::occurrence::is_in_word;
use kg_model::{EdgeKind, Place, ReferenceKind, SymbolRef};

use super::refusals::{data_owner, encoding};
use super::spellings::with_first;
use super::tree::Tree;

/// Each with the reason.
pub(super) fn uses(tree: &Tree, at: SymbolRef) -> Vec<(Place, String)> {
    let mut found = Vec::from_iter(registration(tree, at).map(|it| (tree.place_of(at), it)));
    if let Some(owner) = data_owner(tree, at) {
        let name = &tree.checkout[owner].name;
        let under = "under the names of its members";
        found.extend(encoding(tree, at).map(|it| (it, format!("{name} is encoded here, {under}"))));
        let decoding = tree.survey.decoding_of(owner);
        found
            .extend(decoding.map(|it| (it, format!("data may be read into {name} here, {under}"))));
        found.extend(handlers(tree, owner).next().map(|(handler, route)| {
            (tree.place_of(handler), format!("{route} may take or send {name}, {under}"))
        }));
    }
    if tree.checkout[at].kind.is_type() {
        let derived = format!("\"{}\"", with_first(tree.old, char::to_ascii_lowercase));
        let spells = |it: &(SymbolRef, _)| {
            tree.texts.get(&it.0.file).is_some_and(|it| it.text().contains(&derived))
        };
        found.extend(handlers(tree, at).find(spells).map(|(handler, route)| {
            (
                tree.place_of(handler),
                format!("{route} may call its value {derived}, after the type"),
            )
        }));
    }
    found.extend(given_to_encoders(tree, at));
    found
}

/// Those that take or return a `ty`, each with its route.
fn handlers<'a>(tree: &'a Tree, ty: SymbolRef) -> impl Iterator<Item = (SymbolRef, String)> + 'a {
    tree.links.endpoints.iter().filter_map(move |it| {
        let is_own = |&it: &SymbolRef| {
            tree.checkout.family(it) == tree.checkout.family(ty) && !tree.checkout.is_test(it)
        };
        let handler = it.handler.filter(is_own).filter(|&it| tree.survey.exchanges(it, ty))?;
        Some((handler, format!("{} {}", it.method, it.pattern.shown())))
    })
}

fn registration(tree: &Tree, at: SymbolRef) -> Option<String> {
    let (checkout, renaming) = (&tree.checkout, &tree.family().renaming);
    if let Some(publisher) = tree.declared(at, |it| renaming.publisher_of(it).map(String::from)) {
        return Some(format!("`{publisher}` may make it known by this name outside the code"));
    }
    // The project's own decorators are code, and their look-ups are judged as such.
    let is_own = |name: &str| {
        tree.links.edges.iter().any(|it| {
            it.from == at
                && it.kind == EdgeKind::References(ReferenceKind::Decorate)
                && checkout[it.to].name == name
        })
    };
    let is_unknown =
        checkout.may_be_registered(at) && checkout[at].kind.is_function() && !checkout.is_test(at);
    let is_handler = tree.links.endpoints.iter().any(|it| it.handler == Some(at));
    let mut decorators = checkout.conventions(at).registering_decorators(&checkout[at]);
    let decorator = decorators.find(|it| is_unknown && !is_handler && !is_own(it))?;
    Some(format!("kg does not know whether `{decorator}` uses the name"))
}

/// As `teaser` is in `post.as_json(methods: :teaser)`.
fn given_to_encoders(tree: &Tree, at: SymbolRef) -> Vec<(Place, String)> {
    let edges = tree.edges.iter().filter(|it| it.to == at && it.evidence.rule.is_framework());
    let given = edges.filter_map(|it| {
        let (file, position) = (it.from.file, it.evidence.position);
        let before = tree.texts.get(&file)?.line(position.line).split(tree.old).next()?;
        let mut words = before.split(|it| !is_in_word(it));
        let encoder = words.find(|it| !it.is_empty() && tree.family().renaming.is_encoder(it))?;
        let start = kg_model::Position { col: 1, ..position };
        Some((Place { file, position: start }, format!("`{encoder}` may write the name")))
    });
    given.collect()
}
