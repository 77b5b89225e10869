//! The names that cannot change, and the names that they cannot change to.

use kg_languages::HasSpec;
use kg_model::facts::Meaning;
use kg_model::occurrence::is_in_word;
use kg_model::{FileIx, Flag, Place, Role, SymbolKind, SymbolRef};
use kg_reply::{Error, ErrorKind};
use kg_resolvers::survey::{Form, Sense};

use super::group::Group;
use super::tree::Tree;

pub(super) fn refusal(message: String, advice: &str) -> Error {
    Error::new(ErrorKind::BadRequest, message).with_advice(format!("nothing was written; {advice}"))
}

pub(super) fn check_names(tree: &Tree) -> Result<(), Error> {
    let (symbol, new) = (&tree.checkout[tree.target], tree.new);
    let (problem, advice) = match symbol.kind {
        SymbolKind::Constructor => ("it is a constructor".to_owned(), "rename its type"),
        SymbolKind::Module | SymbolKind::Namespace => {
            ("kg renames no files, modules or namespaces".to_owned(), "name a symbol")
        }
        _ if symbol.name.starts_with('<') => {
            ("it has no name of its own".to_owned(), "name a declaration")
        }
        _ if !tree.checkout.family(tree.target).is_resolved() => (
            match tree.family().api.offer {
                kg_languages::api::Offer::Schema => {
                    "messages and generated code keep the name".to_owned()
                }
                _ => format!(
                    "kg only outlines {}, so it does not know every use",
                    tree.family().title
                ),
            },
            "`kg refs` lists the uses that it knows",
        ),
        _ if new.is_empty()
            || !new.chars().all(is_in_word)
            || new.starts_with(char::is_numeric) =>
        {
            (
                format!("`{new}` is no name"),
                "give letters, digits and underscores, without the owner",
            )
        }
        _ if tree.family().renaming.is_reserved(new) => {
            (format!("`{new}` is a reserved word"), "choose another name")
        }
        _ if new == tree.old => ("it has that name already".to_owned(), "choose another name"),
        _ => return Ok(()),
    };
    Err(refusal(format!("cannot rename {}: {problem}", symbol.qualified_name), advice))
}

pub(super) fn check_group(tree: &Tree, group: &Group) -> Result<(), Error> {
    for &at in group.iter().filter(|&&it| tree.checkout[it].kind != SymbolKind::Constructor) {
        let title = || {
            format!(
                "cannot rename {} at {}",
                tree.checkout[at].qualified_name,
                tree.show(tree.place_of(at))
            )
        };
        let described = group.iter().all(|&it| is_ambient(tree, it));
        let described = described.then(|| "it only describes code outside the checkout".to_owned());
        if let Some(why) = dictated(tree, at).or(described) {
            return Err(refusal(
                format!("{}: {why}", title()),
                "the name is not this checkout's to choose",
            ));
        }
        if let Some(why) = stored(tree, at) {
            let advice = "spell the stored name out in the declaration first, or migrate the data and rename by hand";
            return Err(refusal(format!("{}: {why}", title()), advice));
        }
        if let Some(other) = rival(tree, at) {
            let (name, place) =
                (&tree.checkout[other].qualified_name, tree.show(tree.place_of(other)));
            return Err(refusal(
                format!("{}: it would collide with {name} at {place}", title()),
                "choose another name",
            ));
        }
    }
    Ok(())
}

/// Refuses a file that imports the symbol into a scope which has the new name already.
pub(super) fn check_imports(tree: &Tree, file: FileIx) -> Result<(), Error> {
    let Some(source) = tree.analysis.files.get(file.index()) else { return Ok(()) };
    let bindings = &source.facts.bindings;
    let imported = bindings
        .iter()
        .filter(|it| it.name == tree.old && matches!(it.meaning, Meaning::Alias { .. }));
    let mut rivals = imported.flat_map(|own| {
        bindings.iter().filter(move |it| it.scope == own.scope && it.name == tree.new)
    });
    let Some(rival) = rivals.next() else { return Ok(()) };
    let line = match rival.meaning {
        Meaning::Symbol(symbol) => source.facts[symbol].position.line,
        _ => (1..)
            .zip(tree.texts[&file].text().lines())
            .find(|it| it.1.contains(tree.new))
            .map_or(1, |it| it.0),
    };
    let message = format!(
        "the import of `{}` would collide with the `{}` at {}:{line}",
        tree.old, tree.new, source.path
    );
    Err(refusal(message, "choose another name"))
}

fn dictated(tree: &Tree, at: SymbolRef) -> Option<String> {
    let (checkout, symbol) = (&tree.checkout, &tree.checkout[at]);
    let (owner, facts) = (checkout.owner(at), &tree.links.liveness_facts);
    let ancestors = owner.map(|it| checkout.bases.closure([it])).unwrap_or_default();
    let outside =
        facts.outside_bases.iter().find(|it| ancestors.contains(&it.0) && !it.1.is_empty());
    let outside = outside.map_or("a type outside the checkout".to_owned(), |it| {
        format!("{}, which is outside the checkout", it.1)
    });
    let heirs = owner.map(|it| checkout.subtypes.closure([it])).unwrap_or_default();
    let declarer = heirs
        .iter()
        .filter(|_| tree.family().dead_code.inherits_members && checkout.is_public(at))
        .find_map(|&it| tree.survey.outside_declarer(it, &symbol.name));
    let is_marked = symbol.flags.has(Flag::Override) || symbol.flags.has(Flag::TraitItem);
    let is_hook = || {
        let mut keeps = facts.of_frameworks.keeps.iter();
        symbol.decorators.is_empty()
            && symbol.kind == SymbolKind::Method
            && keeps.any(|it| it.1 == at && Some(it.0) == owner)
    };
    Some(match checkout.file(at).role {
        Role::Generated => "its file is generated".to_owned(),
        Role::Vendored => "its file is another project's".to_owned(),
        _ if (checkout.conventions(at).is_main)(symbol) => {
            "the runtime starts it by this name".to_owned()
        }
        _ if let Some(base) = declarer => {
            format!("{base}, which is outside the checkout, declares it")
        }
        _ if !checkout.overriding.contains(&at)
            && (is_marked || calls_outside_namesake(tree, at)) =>
        {
            format!("it overrides or implements a member of {outside}")
        }
        _ if symbol.flags.has(Flag::RuntimeCalled) || symbol.flags.has(Flag::Operator) => {
            "the language or its libraries call it by this name".to_owned()
        }
        _ if is_derived_from_name(tree, at) => {
            "a framework derives what it does from its name".to_owned()
        }
        _ if is_hook() && checkout.family(at).spec().dead_code.inherits_members => {
            "a framework calls it by this name".to_owned()
        }
        _ => return None,
    })
}

fn is_ambient(tree: &Tree, at: SymbolRef) -> bool {
    let symbol = &tree.checkout[at];
    symbol.flags.has(Flag::Ambient)
        || symbol.parent.is_some_and(|symbol| is_ambient(tree, SymbolRef { symbol, ..at }))
}

/// As a repository's `findByTitle` is, whose name holds a use of `title`.
fn is_derived_from_name(tree: &Tree, at: SymbolRef) -> bool {
    let (symbol, start) = (&tree.checkout[at], tree.checkout[at].position);
    let name = start..kg_model::Position { col: start.col + tree.old.len() as u32, ..start };
    symbol.kind == SymbolKind::Method
        && tree.links.edges.iter().any(|it| {
            it.from == at
                && it.evidence.rule.is_framework()
                && name.contains(&it.evidence.position)
                && tree.checkout[it.to].kind == SymbolKind::Field
        })
}

/// As `super().save()` does in `save`.
fn calls_outside_namesake(tree: &Tree, at: SymbolRef) -> bool {
    use kg_model::facts::Expr;
    let (facts, sites) =
        (&tree.checkout.file(at).facts, tree.survey.sites_named(at.file, tree.old));
    facts.references.iter().filter(|it| it.from == at.symbol).any(|site| {
        let Expr::Call { callee, .. } = facts[site.expr] else { return false };
        matches!(facts[callee], Expr::Member { object, .. } if matches!(facts[object], Expr::Super(_)))
            && sites.iter().any(|it| it.position == site.position && it.form == Form::Member && !matches!(it.sense, Sense::Symbols(_)))
    })
}

fn stored(tree: &Tree, at: SymbolRef) -> Option<String> {
    let (checkout, renaming) = (&tree.checkout, &tree.checkout.family(at).spec().renaming);
    let (kind, is_model) =
        (checkout[at].kind, |it: &SymbolRef| tree.links.models.binary_search(it).is_ok());
    // Where only its spelling makes an attribute a constant, it may be a field.
    let is_setting = kind == SymbolKind::Constant && !tree.family().names.is_static;
    if !(is_model(&at) || is_setting || matches!(kind, SymbolKind::Field | SymbolKind::Variant))
        || tree.declared(at, renaming.is_pinned)
    {
        return None;
    }
    if is_model(&at) {
        return Some("its table in the database is named after it".to_owned());
    }
    let owners = std::iter::successors(checkout.owner(at), |&it| {
        checkout.owner(it).filter(|_| checkout[it].kind == SymbolKind::Variant)
    });
    let owner = owners.last()?;
    // An attribute that a method sets is no declared field of a model.
    let is_declared = !is_set_in_method(tree, at);
    let relatives =
        if tree.family().dead_code.inherits_members { tree.relatives(owner) } else { vec![owner] };
    let name = &checkout[owner].qualified_name;
    if is_declared && !is_setting && checkout.subtypes.closure([owner]).iter().any(is_model) {
        return Some(format!("{name} is stored in a database, under the names of its fields"));
    }
    let format = relatives
        .iter()
        .filter(|_| is_declared)
        .find_map(|&it| tree.declared(it, |ty| renaming.format_of(ty).map(String::from)));
    format
        .map(|it| format!("{name} is encoded under the names of its fields (it has {it})"))
        .or_else(|| {
            // Without static types, kg is less sure of what an encoder gets, so that is only a doubt.
            let place = encoding(tree, at)
                .filter(|_| tree.family().names.is_static)
                .filter(|it| tree.analysis.path_and_role(it.file).1 != Role::Test)?;
            Some(format!("{} encodes {name} under the names of its fields", tree.show(place)))
        })
}

/// Where the owner of a field is given to an encoder. A test is found only if no other code does that.
pub(super) fn encoding(tree: &Tree, field: SymbolRef) -> Option<Place> {
    tree.survey.encoding_of(data_owner(tree, field)?)
}

/// The owner, if an encoder would write this member under its own name.
pub(super) fn data_owner(tree: &Tree, member: SymbolRef) -> Option<SymbolRef> {
    let (symbol, family) = (&tree.checkout[member], tree.family());
    let is_data = match symbol.kind {
        SymbolKind::Field => true,
        SymbolKind::Variant => family.renaming.variants_have_names,
        _ => symbol.is_property && family.names.is_static || family.renaming.is_getter(symbol),
    };
    // Without reflection, an encoder knows only the types that are marked for it.
    let is_open = is_data && family.renaming.has_reflection;
    tree.checkout
        .owner(member)
        .filter(|_| is_open && !tree.declared(member, family.renaming.is_pinned))
}

pub(super) fn is_set_in_method(tree: &Tree, field: SymbolRef) -> bool {
    tree.declared(field, |it| {
        it.before.ends_with(['.', '@']) || it.before.ends_with("->") || it.after.starts_with('@')
    })
}

/// A symbol that has the new name where `at` is declared.
fn rival(tree: &Tree, at: SymbolRef) -> Option<SymbolRef> {
    let checkout = &tree.checkout;
    let relatives = checkout.owner(at).map(|it| tree.relatives(it)).unwrap_or_default();
    let (own, is_shared) = (
        checkout.file(at),
        tree.family().structure.package_is_folder || tree.family().renaming.names_files,
    );
    let mut namesakes = checkout
        .symbols()
        .filter(|&it| kg_model::occurrence::word_of(&checkout[it].name) == Some(tree.new));
    namesakes.find(|&other| {
        let theirs = checkout.file(other);
        match checkout.owner(other) {
            Some(owner) => {
                relatives.contains(&owner)
                    && (tree.family().dead_code.inherits_members
                        || Some(owner) == checkout.owner(at))
            }
            None if !relatives.is_empty() => false,
            None if other.file == at.file => checkout[other].parent == checkout[at].parent,
            None => {
                is_shared
                    && tree.is_top_level(at)
                    && tree.is_top_level(other)
                    && checkout.family(at) == checkout.family(other)
                    && (own.path.folder(), &own.facts.package)
                        == (theirs.path.folder(), &theirs.facts.package)
            }
        }
    })
}
