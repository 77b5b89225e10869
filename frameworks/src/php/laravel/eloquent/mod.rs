//! Eloquent: the members that a model has without declaring them, and the types of its queries.

mod columns;
mod relations;

use kg_languages::php::naming::camel;
use kg_model::{EdgeKind, Role, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, Meaning, Output, Provided, Provisions, Type, lists};

use crate::php::spelling::{class_around, class_named, method, receiver_type};

/// `User` is the base that applications import as `Authenticatable`.
pub(super) const MODELS: &str = "Model User Pivot MorphPivot";
const QUERY: &str = "LaravelQuery";
const FACTORY: &str = "LaravelFactory";
/// The methods of a model that give the model again.
const FLUENT: &str = "fresh refresh load loadMissing loadCount fill forceFill replicate \
    setRelation makeHidden makeVisible";

pub(super) fn is_model(code: &mut Code, class: SymbolRef) -> bool {
    code.derives_from(class, MODELS)
}

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    columns::provide(code, provisions);
    for class in code.symbols() {
        if code.role() == Role::Src && code.derives_from(class, "User Authenticatable") {
            provisions.add("user model", class);
        }
    }
    for function in code.symbols().filter(|&it| code.symbol(it).kind == SymbolKind::Method) {
        scope_name(code, function)
            .into_iter()
            .for_each(|it| provisions.add(("scope", it), function));
        accessor_name(code, function)
            .into_iter()
            .for_each(|it| provisions.add(("accessor", it), function));
        if relations::declaring_call(code, function).is_some() {
            provisions.add(("relation", code.symbol(function).name.as_str()), function);
        }
    }
}

pub(super) fn link(code: &mut Code, out: &mut Output) {
    for symbol in code.symbols() {
        if is_model(code, symbol) {
            out.model(symbol);
            columns::link_lists(code, symbol, out);
        } else if let Some(class) = code.parent(symbol).filter(|_| is_attribute(code, symbol)) {
            // Strings, JSON and packages read these by their names.
            out.keep(class, symbol);
        }
    }
    for call in code.calls() {
        link_untyped_scope(code, &call, out);
        link_factory(code, &call, out);
        columns::link_call(code, &call, out);
    }
    columns::link_documented(code, out);
    // `$query->{$filter}()` may run any scope that a string names.
    for word in &code.facts().words {
        code.provided(("scope", camel(&word.text)))
            .iter()
            .for_each(|it| out.keep(code.module(), it.symbol));
    }
}

pub(super) fn member(code: &mut Code, receiver: &Type, name: &str) -> Option<Meaning> {
    let (outside, class) = (code.outside_class_of(receiver), code.class_of(receiver));
    match (outside.as_deref(), class) {
        (Some(QUERY), _) => {
            scope_meaning(code, code.class_of(receiver.arguments().first()?)?, name)
        }
        (Some(FACTORY), _) => {
            let factory = factory_of(code, code.class_of(receiver.arguments().first()?)?)?;
            let state = method(code, factory, name)?;
            Some(Meaning { symbol: Some(state), gives: Some(receiver.clone()) })
        }
        (_, Some(class)) if code.symbol(class).kind == SymbolKind::Trait => {
            relations::as_property(code, class, name)
        }
        (_, Some(model)) if is_model(code, model) => {
            let own = if receiver.is_class() { None } else { attribute(code, model, name) };
            if own.is_some() && columns::is_documented(code, model, name) {
                // `link_documented` adds its edges.
                return own.map(|it| Meaning { symbol: None, ..it });
            }
            own.or_else(|| scope_meaning(code, model, name)).or_else(|| {
                // A model hands the rest to a new query.
                let query = query_of(code, model);
                let is_listed =
                    !name.contains('_') && (receiver.is_class() || lists("newQuery with*", name));
                let function = is_listed.then(|| code.member(&query, name).1)?;
                code.result_of(&function).is_known().then(|| Meaning::value(function))
            })
        }
        _ => None,
    }
}

pub(super) fn result(code: &mut Code, call: &Call) -> Option<Type> {
    relations::result(code, call)
        .or_else(|| current_user(code, call))
        .or_else(|| condition(code, call))
        .or_else(|| {
            let is_factory = call.name == "factory";
            let ty = (is_factory || lists(FLUENT, call.name)).then(|| receiver_type(code, call))?;
            let model = code.class_of(&ty).filter(|&it| is_model(code, it))?;
            let model = code.target(call.callee).is_none().then(|| Type::instance_of(model))?;
            Some(if is_factory { code.outside_type(FACTORY, [model]) } else { model })
        })
}

/// Any method that starts with `where` adds a condition, as `whereTitle` does.
fn condition(code: &mut Code, call: &Call) -> Option<Type> {
    let ty = call.name.starts_with("where").then(|| receiver_type(code, call))?;
    if let Some(outside) = code.outside_class_of(&ty) {
        return (outside == QUERY).then_some(ty);
    }
    let model = model_of(code, &ty).filter(|_| code.target(call.callee).is_none())?;
    Some(query_of(code, model))
}

/// `Auth::user()`, `auth()->user()` or `$request->user()`, where only one model can sign in.
fn current_user(code: &mut Code, call: &Call) -> Option<Type> {
    let receiver = call.receiver.filter(|_| call.name == "user")?;
    let [only] = code.provided("user model") else { return None };
    let ty = receiver_type(code, call);
    let is_asked = code.call(receiver).is_some_and(|it| lists("auth request guard", it.name))
        || code.outside_ancestor(&ty, "Auth Request FormRequest").is_some();
    (is_asked && code.target(call.callee).is_none()).then(|| Type::instance_of(only.symbol))
}

/// The model of a query, of a factory, or that the value itself is.
fn model_of(code: &mut Code, ty: &Type) -> Option<SymbolRef> {
    let is_wrapped = code
        .outside_class_of(ty)
        .is_some_and(|it| it == QUERY || it == FACTORY || it == "Collection");
    let class = if is_wrapped { code.class_of(ty.arguments().first()?) } else { code.class_of(ty) };
    class.filter(|&it| is_model(code, it))
}

fn query_of(code: &mut Code, model: SymbolRef) -> Type {
    code.outside_type(QUERY, [Type::instance_of(model)])
}

fn scope_meaning(code: &mut Code, model: SymbolRef, name: &str) -> Option<Meaning> {
    let scope = scope_of(code, model, name)?;
    Some(Meaning { symbol: Some(scope), gives: Some(query_of(code, model)) })
}

fn scope_of(code: &mut Code, class: SymbolRef, name: &str) -> Option<SymbolRef> {
    nearest(code, class, code.provided(("scope", name)))
}

/// Of these members, the one that `class` declares or inherits.
fn nearest(code: &mut Code, class: SymbolRef, all: &[Provided]) -> Option<SymbolRef> {
    let lineage = if all.is_empty() { Vec::new() } else { code.lineage(class) };
    lineage
        .into_iter()
        .find_map(|owner| all.iter().map(|it| it.symbol).find(|&it| code.parent(it) == Some(owner)))
}

/// `scopePopular`, or `#[Scope] function popular`, is called as `popular`.
fn scope_name(code: &Code, function: SymbolRef) -> Option<String> {
    let symbol = code.symbol(function);
    let prefixed =
        symbol.name.strip_prefix("scope").filter(|it| it.starts_with(char::is_uppercase));
    let marked = symbol.decorators.iter().any(|it| it == "Scope").then(|| symbol.name.to_string());
    prefixed.map(camel).or(marked)
}

/// What `$post->title` reads: an accessor, a relation or a column.
fn attribute(code: &mut Code, model: SymbolRef, name: &str) -> Option<Meaning> {
    let Some(accessor) = nearest(code, model, code.provided(("accessor", camel(name)))) else {
        return relations::as_property(code, model, name)
            .or_else(|| columns::meaning(code, model, name));
    };
    let function = code.type_of_symbol(accessor);
    let gives =
        if gives_attribute(code, accessor) { Type::UNKNOWN } else { code.result_of(&function) };
    Some(Meaning { symbol: Some(accessor), gives: Some(gives) })
}

/// `getDoorSignAttribute()` and `doorSign(): Attribute` both give `doorSign`.
fn accessor_name(code: &Code, function: SymbolRef) -> Option<String> {
    let name = code.symbol(function).name.as_str();
    let getter = name.strip_prefix("get").and_then(|it| it.strip_suffix("Attribute"));
    getter.or(gives_attribute(code, function).then_some(name)).map(camel)
}

fn gives_attribute(code: &Code, function: SymbolRef) -> bool {
    code.signature(function).trim_end().ends_with("Attribute")
}

/// Whether the symbol is an accessor, a mutator or a relation.
fn is_attribute(code: &mut Code, function: SymbolRef) -> bool {
    code.symbol(function).kind == SymbolKind::Method
        && (gives_attribute(code, function) || relations::declaring_call(code, function).is_some())
}

/// In `$query->popular()`, the model of `$query` is seldom known. Within a model it is taken for that one.
fn link_untyped_scope(code: &mut Code, call: &Call, out: &mut Output) {
    let candidates = code.provided(("scope", call.name));
    if candidates.is_empty() || call.receiver.is_none() || code.target(call.callee).is_some() {
        return;
    }
    let own = class_around(code, call.at).and_then(|it| scope_of(code, it, call.name));
    let ty = receiver_type(code, call);
    let is_builder = code.outside_class_of(&ty).is_some_and(|it| it == "Builder");
    let is_sure = candidates.len() == 1 && (is_builder || own.is_some());
    for candidate in candidates {
        out.edge(code.spot(call.at), candidate.symbol, EdgeKind::Calls, is_sure);
    }
}

/// `Post::factory()` runs `PostFactory::definition`.
fn link_factory(code: &mut Code, call: &Call, out: &mut Output) -> Option<()> {
    let ty = (call.name == "factory").then(|| receiver_type(code, call))?;
    let factory = model_of(code, &ty).and_then(|it| factory_of(code, it))?;
    for name in ["definition", "configure"] {
        method(code, factory, name).into_iter().for_each(|it| out.call(code.spot(call.at), it));
    }
    Some(())
}

/// The factory of `App\Models\Shop\Cart` is `Database\Factories\Shop\CartFactory`.
fn factory_of(code: &mut Code, model: SymbolRef) -> Option<SymbolRef> {
    let namespace = code.facts_of(model.file).package.as_deref()?;
    let rest =
        namespace.strip_prefix("App.Models").or(namespace.strip_prefix("App"))?.replace('.', "\\");
    class_named(code, &format!("Database\\Factories\\{rest}\\{}Factory", code.symbol(model).name))
}
