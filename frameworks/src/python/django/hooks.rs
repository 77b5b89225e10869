//! Makes a class, and a view's methods, depend on what the framework runs for them.

use kg_model::facts::Expr;
use kg_model::{ReferenceKind, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, Output, Spot, lists};

use super::bases::{API_VIEW, FORM, SERIALIZER, VIEW};
use super::classes::{Class, Kind, class_around, kind_of};
use super::values::spelled;

/// Each has endpoints of its own, so the class's other endpoints do not depend on it.
const HANDLERS: &str =
    "get post put patch delete head options list create retrieve update partial_update destroy";

/// What runs for every request, before or after the handler.
const AROUND_HANDLERS: &str = "setup dispatch initial initialize_request finalize_response \
    handle_exception get_permissions permission_classes check_permissions get_authenticators \
    authentication_classes perform_authentication get_throttles throttle_classes parser_classes \
    renderer_classes test_func has_permission get_permission_required permission_required \
    handle_no_permission";

/// The methods of generic views, each with the methods and attributes that it uses.
const USES: &[(&str, &str)] = &[
    ("list", "get_queryset filter_queryset paginate_queryset get_serializer"),
    ("create", "get_serializer perform_create"),
    ("retrieve", "get_object get_serializer"),
    ("update", "get_object get_serializer perform_update"),
    ("partial_update", "update"),
    ("destroy", "get_object perform_destroy"),
    ("get", "get_object get_queryset get_context_data render_to_response get_redirect_url"),
    ("post", "get_object get_form form_valid form_invalid"),
    ("delete", "get_object get_success_url"),
    ("get_object", "get_queryset filter_queryset check_object_permissions lookup_field slug_field"),
    ("get_queryset", "queryset model get_ordering"),
    ("get_ordering", "ordering"),
    (
        "filter_queryset",
        "filter_backends filterset_class filterset_fields search_fields ordering_fields",
    ),
    ("paginate_queryset", "pagination_class"),
    ("check_object_permissions", "get_permissions"),
    ("get_permissions", "permission_classes"),
    ("get_serializer", "get_serializer_class get_serializer_context"),
    ("get_serializer_class", "serializer_class"),
    ("get_context_data", "extra_context get_context_object_name get_paginate_by get_form"),
    ("render_to_response", "get_template_names"),
    ("get_template_names", "template_name"),
    ("get_form", "get_form_class get_form_kwargs"),
    ("get_form_class", "form_class fields"),
    ("get_form_kwargs", "get_initial get_prefix"),
    ("form_valid", "get_success_url"),
    ("form_invalid", "get_context_data render_to_response"),
    ("get_success_url", "success_url"),
];

/// Whoever uses a form depends on its fields and on its `clean_title`.
pub(super) fn link_class(code: &mut Code, class: &Class, out: &mut Output) {
    let Some(kind @ (Kind::View | Kind::Form | Kind::Serializer | Kind::Policy)) = class.kind
    else {
        return;
    };
    let at = code.spot_of(class.symbol);
    for member in class.members(code) {
        let symbol = code.symbol(member);
        let name = symbol.name.as_str();
        let is_used = match kind {
            Kind::View if lists(HANDLERS, name) => false,
            Kind::View => [VIEW, API_VIEW, AROUND_HANDLERS].iter().any(|it| lists(it, name)),
            Kind::Policy => !name.starts_with('_') || name == "__call__",
            _ if symbol.kind.is_data() => !name.starts_with('_'),
            Kind::Form => lists(FORM, name),
            _ => lists(SERIALIZER, name),
        };
        if is_used && !symbol.kind.is_type() {
            depend(code, at, member, out);
        }
    }
}

/// Makes the method that handles a route depend on what its class runs around it.
pub(super) fn link_handler(code: &mut Code, class: &Class, handler: SymbolRef, out: &mut Output) {
    let at = code.spot_of(handler);
    let own = code.parent(handler).map_or_else(Vec::new, |it| code.lineage(it));
    for member in class.members(code) {
        if member == handler || !lists(AROUND_HANDLERS, &code.symbol(member).name) {
            continue;
        }
        // An inherited handler also serves subclasses that lack this member.
        match code.parent(member).is_some_and(|it| own.contains(&it)) {
            true => depend(code, at, member, out),
            false => out.edge(at, member, kg_model::EdgeKind::Calls, false),
        }
    }
}

/// In a view, an inherited `self.get_object()` runs the project's `get_queryset`.
pub(super) fn link_call(code: &mut Code, call: &Call, out: &mut Output) {
    let Some(receiver) = call.receiver else { return };
    let is_own = matches!(code.expr(receiver), Expr::Super(_)) || spelled(code, receiver) == "self";
    if !is_own || used_by(call.name).next().is_none() || code.target(call.callee).is_some() {
        return;
    }
    let view = class_around(code, call.at).filter(|&it| kind_of(code, it) == Some(Kind::View));
    let Some(view) = view else { return };
    let (at, mut names, mut next) = (code.spot(call.at), Vec::from_iter(used_by(call.name)), 0);
    while let Some(&name) = names.get(next) {
        match code.member_of(view, name) {
            Some(member) if member != at.from => depend(code, at, member, out),
            Some(_) => {}
            None => names.extend(Vec::from_iter(used_by(name).filter(|it| !names.contains(it)))),
        }
        next += 1;
    }
}

pub(super) fn depend(code: &Code, at: Spot, member: SymbolRef, out: &mut Output) {
    match code.symbol(member).kind {
        SymbolKind::Method | SymbolKind::Constructor => out.call(at, member),
        _ => out.reference(at, member, ReferenceKind::Read),
    }
}

fn used_by(method: &str) -> impl Iterator<Item = &'static str> {
    USES.iter().filter(move |it| it.0 == method).flat_map(|it| it.1.split(' '))
}
