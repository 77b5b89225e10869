//! The models of a project, their relations and their managers.

use kg_languages::modules::shared_folders;
use kg_model::facts::Expr;
use kg_model::{ReferenceKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, In, Output, Provided, Provisions, Type, lists};

use crate::python::django::classes::{Class, Kind, attribute, class_around};
use crate::python::django::settings;
use crate::python::django::values::{first_value, flag, spelled};

/// The labels of Django's own apps, whose models are never the project's.
const CONTRIB_LABELS: &str = "auth admin contenttypes sessions sites";
/// How many expressions are searched for the classes of one manager.
const MAX_MANAGER_PARTS: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cardinality {
    ManyToOne,
    OneToOne,
    ManyToMany,
}

/// A field that leads to another model.
pub(crate) struct Relation {
    pub field: SymbolRef,
    pub cardinality: Cardinality,
    pub target: Type,
}

pub(crate) fn provide(code: &mut Code, model: &Class, provisions: &mut Provisions) {
    let own_name = code.symbol(model.symbol).name.as_str().to_lowercase();
    provisions.add(("django model", own_name.as_str()), model.symbol);
    for field in model.members(code) {
        let Some(call) = first_value(code, field).and_then(|it| code.call(it)) else { continue };
        let is_own = code.parent(field) == Some(model.symbol);
        if !call.name.ends_with("Field") && cardinality(call.name).is_none() {
            for class in manager_classes(code, call.at) {
                provisions.add(("django managers", model.symbol), class);
                provisions.add(("django managed", class), model.symbol);
            }
        } else if is_own {
            provisions.add(("django field", code.symbol(field).name.as_str()), field);
        }
        let Some(cardinality) = cardinality(call.name) else { continue };
        let related = call.keyword("related_name").and_then(|it| code.text(it));
        let related = related.map(|it| it.replace("%(class)s", &own_name));
        let queried = call.keyword("related_query_name").and_then(|it| code.text(it));
        let suffix = if cardinality == Cardinality::OneToOne { "" } else { "_set" };
        let accessor = related.clone().unwrap_or_else(|| format!("{own_name}{suffix}"));
        // The field of an abstract model leads back to each model that inherits it.
        if !is_abstract(code, model.symbol)
            && (is_own || code.parent(field).is_some_and(|it| is_abstract(code, it)))
        {
            let model_name = code.symbol(model.symbol).name.clone();
            let provided = Provided { text: model_name, ..field.into() };
            provisions.add(("django accessor", accessor.as_str()), provided.clone());
            let queried = queried.or(related).unwrap_or_else(|| own_name.clone());
            provisions.add(("django query name", queried.as_str()), provided);
        }
    }
}

pub(crate) fn link(code: &mut Code, model: &Class, out: &mut Output) {
    if !is_abstract(code, model.symbol) {
        out.model(model.symbol);
    }
    for field in code.children(model.symbol) {
        let stored = stored_field(code, model.symbol, &code.symbol(field).name);
        if let Some(stored) = stored.filter(|&it| it != field && code.symbol(field).kind.is_data())
        {
            out.reference(code.spot_of(field), stored, ReferenceKind::Write);
        }
        let call = first_value(code, field).and_then(|it| code.call(it));
        let Some(call) = call.filter(|it| cardinality(it.name).is_some()) else { continue };
        for label in [call.argument(0, "to"), call.keyword("through")].into_iter().flatten() {
            if let Expr::Text { text, .. } = code.expr(label)
                && let Some(target) = labelled(code, label, text)
            {
                let at = code.spot(label).shifted(text.rfind('.').map_or(0, |dot| dot + 1));
                out.reference(at, target, ReferenceKind::Type);
            }
        }
    }
}

/// The model that a class, `"shop.Cart"`, `"self"` or `settings.AUTH_USER_MODEL` stands for.
pub(crate) fn given(code: &mut Code, at: ExprRef) -> Option<Type> {
    if spelled(code, at) == "AUTH_USER_MODEL" {
        return Some(user(code));
    }
    match code.text(at).as_deref() {
        Some("self") => class_around(code, at).map(Type::instance_of),
        Some("auth.User") => Some(code.outside_type("User", [])),
        Some(label) => labelled(code, at, label).map(Type::instance_of),
        None => Some(code.type_of(at)).filter(Type::is_class).map(|it| it.instance()),
    }
}

pub(crate) fn is_same(code: &Code, one: &Type, other: &Type) -> bool {
    let key = |ty| (code.class_of(ty), code.outside_class_of(ty));
    key(one) == key(other) && key(one) != (None, None)
}

pub(super) fn user(code: &mut Code) -> Type {
    let own = settings::value(code, "AUTH_USER_MODEL").and_then(|at| {
        let label = code.text(at)?;
        labelled(code, at, &label)
    });
    own.map_or_else(|| code.outside_type("User", []), Type::instance_of)
}

/// The model with a label such as `shop.Cart`, or `Cart` for one of the same app as `at`.
pub(super) fn labelled(code: &Code, at: ExprRef, label: &str) -> Option<SymbolRef> {
    let (app, name) = label.rsplit_once('.').unwrap_or(("", label));
    let all =
        code.provided(("django model", name.to_lowercase().as_str())).iter().map(|it| it.symbol);
    let is_in_app = |it: &SymbolRef| code.path_of(it.file).as_str().split('/').any(|it| it == app);
    let nearness = |it: &SymbolRef| {
        (it.file == at.0, shared_folders(code.path_of(at.0), code.path_of(it.file)))
    };
    match all.clone().filter(is_in_app).max_by_key(nearness) {
        Some(found) => Some(found),
        None if app.is_empty() => all.max_by_key(nearness),
        // An app may choose a label that is not the name of its folder.
        None => all.clone().next().filter(|_| all.len() == 1 && !lists(CONTRIB_LABELS, app)),
    }
}

pub(super) fn cardinality(field_class: &str) -> Option<Cardinality> {
    match field_class {
        "GenericForeignKey" => None,
        name if name.ends_with("ForeignKey") || name == "ParentalKey" => {
            Some(Cardinality::ManyToOne)
        }
        name if name.ends_with("OneToOneField") => Some(Cardinality::OneToOne),
        name if name.ends_with("ManyToManyField") || name == "GenericRelation" => {
            Some(Cardinality::ManyToMany)
        }
        _ => None,
    }
}

pub(super) fn target(code: &mut Code, field: &Call) -> Option<Type> {
    given(code, field.argument(0, "to")?)
}

pub(super) fn relation(code: &mut Code, field: SymbolRef) -> Option<Relation> {
    let call = code.call(first_value(code, field)?)?;
    let cardinality = cardinality(call.name)?;
    Some(Relation { field, cardinality, target: target(code, &call).unwrap_or(Type::UNKNOWN) })
}

/// The field of another model that gives `model` this name, with that other model as its target. `key` is
/// the kind of name: an accessor or a query name.
pub(super) fn reverse(code: &mut Code, model: &Type, key: &str, name: &str) -> Option<Relation> {
    let candidates = code.provided((key, name));
    let ancestry = if candidates.is_empty() { Vec::new() } else { code.ancestry(model) };
    candidates.iter().find_map(|provided| {
        let field = provided.symbol;
        let forward = relation(code, field)?;
        ancestry.iter().find(|it| is_same(code, it, &forward.target))?;
        let mut holders =
            code.provided(("django model", provided.text.as_str().to_lowercase().as_str())).iter();
        let declaring = code.parent(field)?;
        let holder = holders.find(|it| code.lineage(it.symbol).contains(&declaring))?;
        Some(Relation { target: Type::instance_of(holder.symbol), ..forward })
    })
}

/// The field as the model or a base declares it. A `self.title = …` in a subclass makes another symbol.
pub(super) fn stored_field(code: &mut Code, model: SymbolRef, name: &str) -> Option<SymbolRef> {
    let namesakes = code.provided(("django field", name));
    let lineage = if namesakes.is_empty() { Vec::new() } else { code.lineage(model) };
    let declared_by = |class| namesakes.iter().find(|it| code.parent(it.symbol) == Some(class));
    lineage.into_iter().find_map(declared_by).map(|it| it.symbol)
}

/// The foreign key whose column has this name, as `owner` has `owner_id`.
pub(super) fn key_of_column(code: &mut Code, model: SymbolRef, name: &str) -> Option<SymbolRef> {
    let field = code.member_of(model, name.strip_suffix("_id")?)?;
    let call = code.call(first_value(code, field)?)?;
    cardinality(call.name).map(|_| field)
}

fn is_abstract(code: &mut Code, model: SymbolRef) -> bool {
    let meta = code.member_of(model, "Meta").filter(|&it| code.parent(it) == Some(model));
    let option = meta
        .and_then(|it| code.member_of(it, "abstract").filter(|&own| code.parent(own) == Some(it)));
    let value = option.and_then(|it| first_value(code, it));
    flag(code, value) == Some(true)
}

/// The project's classes behind `CartManager.from_queryset(CartQuerySet)()`, and the querysets that a
/// manager's `get_queryset` makes.
fn manager_classes(code: &mut Code, made: ExprRef) -> Vec<SymbolRef> {
    let (mut classes, mut pending) = (Vec::new(), vec![made]);
    for _ in 0..MAX_MANAGER_PARTS {
        let Some(at) = pending.pop() else { break };
        if let Some(call) = code.call(at) {
            pending.extend(call.positional().filter(|_| call.name == "from_queryset"));
            pending.extend([call.callee].into_iter().chain(call.receiver));
        } else if let Some(named) = code.target(at) {
            if !code.symbol(named).kind.is_type() {
                pending.extend(first_value(code, named));
            } else if !classes.contains(&named) && Class::of(code, named).kind == Some(Kind::Rows) {
                classes.push(named);
                let getter = code.member_of(named, "get_queryset");
                pending.extend(getter.map_or_else(Vec::new, |it| code.results(it)));
                pending.extend(attribute(code, named, "_queryset_class"));
                let bases = code.symbol(named).bases.iter().map(|it| In(named.file, it.ty));
                pending.extend(bases.filter(|&it| code.call(it).is_some()));
            }
        }
    }
    classes
}
