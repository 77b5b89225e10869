//! The implementations of a service.

use kg_model::facts::{Expr, Meaning};
use kg_model::{SymbolKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, In, Output};

use super::is_generated;
use super::services::{Service, plain};

/// What the generators add to a service's name for the base of its implementations.
const BASE_ENDINGS: &[&str] = &["Servicer", "CoroutineImplBase", "ImplBase", "Base", "Server"];

pub(super) fn link(code: &mut Code, out: &mut Output) {
    for class in code.symbols() {
        if !code.symbol(class).bases.is_empty()
            && let Some(service) = derived_service(code, class)
        {
            implement_with_class(code, &service, class, out);
        }
    }
    link_trait_implementations(code, out);
    for call in code.calls() {
        link_registration(code, &call, out);
    }
    // NestJS: `@GrpcMethod("Carts", "GetCart")`, where the names default to the class's and the method's.
    for found in
        code.annotations().filter(|it| matches!(it.call.name, "GrpcMethod" | "GrpcStreamMethod"))
    {
        let class = code.parent(found.on);
        let mut name = |place, default: Option<SymbolRef>| match found.call.nth(place) {
            Some(given) => code.text(given),
            None => Some(code.symbol(default?).name.to_string()),
        };
        let (service, rpc) = (name(0, class), name(1, Some(found.on)));
        if let (Some(service), Some(rpc)) = (service.and_then(|it| Service::named(code, &it)), rpc)
        {
            service.implement(code, &rpc, found.on, out);
        }
    }
}

fn derived_service(code: &mut Code, class: SymbolRef) -> Option<Service> {
    let lineage = code.lineage(class);
    let bases = lineage
        .iter()
        .flat_map(|&it| code.symbol(it).bases.iter().map(move |base| In(it.file, base.ty)));
    Vec::from_iter(bases).into_iter().find_map(|base| {
        let name = code.facts_of(base.0).spelled_name(base.1)?;
        let bare =
            ["Unimplemented", "Unsafe"].iter().find_map(|it| name.strip_prefix(it)).unwrap_or(name);
        let service = Service::in_name(code, bare, BASE_ENDINGS)?;
        code.target(base).is_none_or(|it| is_generated(code, it.file)).then_some(service)
    })
}

fn implement_with_class(code: &mut Code, service: &Service, class: SymbolRef, out: &mut Output) {
    let rpcs = Vec::from_iter(service.copies.iter().flat_map(|&it| code.children(it)));
    for name in rpcs.into_iter().map(|it| &code.symbol(it).name).collect::<Vec<_>>() {
        let mut found =
            spellings(name).iter().filter_map(|it| code.member_of(class, it)).collect::<Vec<_>>();
        found.retain(|&it| code.symbol(it).kind.is_function() && !is_generated(code, it.file));
        if let Some(&method) = found.first() {
            service.implement(code, name, method, out);
        }
    }
}

/// Rust's `impl Carts for Shop`, where the trait comes from the module `carts_server`.
fn link_trait_implementations(code: &mut Code, out: &mut Output) {
    let (file, facts) = (code.file(), code.facts());
    for extension in &facts.extensions {
        let Some(interface) = extension.interface.map(|it| In(file, it)) else { continue };
        let Some(name) = facts.spelled_name(interface.1) else { continue };
        let path = code.import_path(interface).unwrap_or_default();
        let mut parts = path.rsplit('.');
        let name = parts.next().filter(|it| !it.is_empty()).unwrap_or(name);
        let Some(service) = Service::named(code, name) else { continue };
        let is_its = match code.target(interface) {
            Some(found) => is_generated(code, found.file),
            None => parts.next().is_none_or(|it| plain(it) == plain(name) + "server"),
        };
        for binding in facts.bindings.iter().filter(|it| is_its && it.scope == extension.members) {
            if let Meaning::Symbol(symbol) = binding.meaning
                && facts[symbol].kind == SymbolKind::Method
            {
                service.implement(code, &binding.name, SymbolRef { file, symbol }, out);
            }
        }
    }
}

/// `RegisterCartsServer(s, shop)`, `add_CartsServicer_to_server(shop, s)` or `s.addService(Carts.service, {…})`.
fn link_registration(code: &mut Code, call: &Call, out: &mut Output) -> Option<()> {
    let between = |start, end| call.name.strip_prefix(start)?.strip_suffix(end);
    let (service, given) = if let Some(name) = between("Register", "Server") {
        (Service::named(code, name)?, call.nth(1)?)
    } else if let Some(name) = between("add_", "Servicer_to_server") {
        (Service::named(code, name)?, call.nth(0)?)
    } else if call.name == "addService" {
        let given = call.nth(1)?;
        (described_service(code, call.nth(0)?)?, given)
    } else {
        return None;
    };
    let ty = code.type_of(given);
    for class in Vec::from_iter(ty.alternatives().iter().filter_map(|it| code.class_of(it))) {
        implement_with_class(code, &service, class, out);
    }
    if call.name == "addService" {
        implement_with_object(code, &service, given, out);
    }
    Some(())
}

/// JavaScript's `{ getCart, addItem(call) {…}, charge: this.charge.bind(this) }`.
fn implement_with_object(code: &mut Code, service: &Service, object: ExprRef, out: &mut Output) {
    let (ty, entries) = (code.type_of(object), code.entries(object));
    for rpc in code.children(service.copies[0]) {
        let name = &code.symbol(rpc).name;
        let given = entries.iter().find(|it| plain(&it.0) == plain(name)).map(|it| it.1);
        let bound = given
            .and_then(|it| code.call(it))
            .filter(|it| it.name == "bind")
            .and_then(|it| it.receiver);
        let mut found = Vec::from_iter(bound.or(given).and_then(|it| code.function(it)));
        found.extend(spellings(name).iter().filter_map(|it| code.member(&ty, it).0));
        if let Some(&function) = found.iter().find(|&&it| code.symbol(it).kind.is_function()) {
            service.implement(code, name, function, out);
        }
    }
}

/// `GetCart` and `getCart`.
fn spellings(name: &str) -> [String; 2] {
    let (first, rest) = name.split_at_checked(1).unwrap_or(("", name));
    [first.to_uppercase() + rest, first.to_lowercase() + rest]
}

/// The service of `shop.Carts.service`, or of the generated `CartsService`.
fn described_service(code: &mut Code, at: ExprRef) -> Option<Service> {
    let facts = code.facts_of(at.0);
    match &facts[at.1] {
        Expr::Member { object, name, .. } if name == "service" => {
            Service::named(code, facts.spelled_name(*object)?)
        }
        _ => Service::in_name(code, facts.spelled_name(at.1)?, &["Service", "Definition"]),
    }
}
