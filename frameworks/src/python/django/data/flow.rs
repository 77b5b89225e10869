//! The types of what the ORM, views, forms and requests give.

use kg_model::facts::{self, Expr, ExprIx};
use kg_model::{Role, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, In, Meaning, Type, lists};

use super::models::{self, Cardinality};
use crate::python::django::classes::{Kind, ROW_BASES, attribute, class_around, kind_of, option};
use crate::python::django::values::spelled;

/// The type of a parameter that is only called `request`. It may be something else after all.
const LIKELY_REQUEST: &str = "@request";
const REQUEST_MEMBERS: &str = "GET POST FILES META COOKIES method path path_info body headers session \
    scheme content_type resolver_match data query_params auth build_absolute_uri get_full_path \
    get_host is_secure";

/// A manager or a queryset.
pub(crate) struct Rows {
    pub model: Type,
    /// The project's classes that add methods to it.
    custom: Type,
}

impl Rows {
    fn of(model: Type) -> Self {
        Self { model, custom: Type::UNKNOWN }
    }

    fn ty(self, code: &mut Code) -> Type {
        code.outside_type("QuerySet", [self.model, self.custom])
    }
}

pub(crate) fn result(code: &mut Code, call: &Call) -> Option<Type> {
    match call.name {
        "all" | "filter" | "exclude" | "annotate" | "order_by" | "distinct" | "none"
        | "select_related" | "prefetch_related" | "defer" | "only" | "using"
        | "select_for_update" | "iterator" | "get" | "first" | "last" | "latest" | "earliest"
        | "create" | "create_user" | "create_superuser" | "aget" | "afirst" | "acreate"
        | "get_or_create" | "update_or_create" | "bulk_create" | "in_bulk" | "values"
        | "values_list" => query_result(code, call),
        "get_queryset" => query_result(code, call).or_else(|| {
            let model = model_behind(code, call, &[Kind::View, Kind::Admin])?;
            Some(Rows::of(model).ty(code))
        }),
        "get_object" => model_behind(code, call, &[Kind::View, Kind::Admin]),
        "save" => model_behind(code, call, &[Kind::Form, Kind::Serializer]),
        "get_object_or_404" => Some(queried(code, call.nth(0)?)?).filter(Type::is_known),
        "get_list_or_404" => {
            let model = queried(code, call.nth(0)?)?;
            Some(code.outside_type("list", [model]))
        }
        "get_form" => {
            form_of(code, class_around(code, call.at).filter(|_| is_on_self(code, call))?)
        }
        "SimpleLazyObject" => crate::python::lazy::proxied(code, call, call.name),
        "get_user_model" => Some(models::user(code).class()),
        // A migration gets the model as it was then.
        "get_model" if code.path_of(call.at.0).folder().file_name() != "migrations" => {
            let parts: Option<Vec<_>> = call.positional().map(|it| code.text(it)).collect();
            models::labelled(code, call.at, &parts?.join("."))
                .map(|it| Type::instance_of(it).class())
        }
        "as_manager" | "from_queryset" => {
            let classes = call.receiver.into_iter().chain(call.nth(0));
            let types = Vec::from_iter(classes.map(|it| code.type_of(it).instance()));
            let custom = Type::either(types.into_iter().filter(|it| code.class_of(it).is_some()));
            let manager = Rows { model: Type::UNKNOWN, custom }.ty(code);
            Some(if call.name == "as_manager" { manager } else { manager.class() })
        }
        "Manager" if code.import_path(call.callee)?.starts_with("django.") => {
            Some(Rows::of(Type::UNKNOWN).ty(code))
        }
        name => {
            let cardinality = models::cardinality(name)?;
            let target = models::target(code, call)?;
            Some(if cardinality == Cardinality::ManyToMany {
                Rows::of(target).ty(code)
            } else {
                target
            })
        }
    }
}

pub(crate) fn member(code: &mut Code, receiver: &Type, name: &str) -> Option<Meaning> {
    if let Some(class) = code.class_of(receiver) {
        return match (kind_of(code, class)?, name) {
            (Kind::Model, _) => model_member(code, receiver, name),
            (Kind::Rows, _) => rows_member(code, receiver, name),
            (Kind::View, "request") => Some(Meaning::value(code.outside_type("HttpRequest", []))),
            (Kind::View, "object") | (Kind::Form | Kind::Serializer, "instance") => {
                model_of(code, class).map(Meaning::value)
            }
            _ => None,
        };
    }
    match (code.outside_class_of(receiver)?.as_str(), name) {
        ("QuerySet", _) => rows_member(code, receiver, name),
        ("User" | "Group" | "Site", _) => model_member(code, receiver, name),
        ("HttpRequest" | "Request" | LIKELY_REQUEST, "user") => {
            Some(Meaning::value(models::user(code)))
        }
        (LIKELY_REQUEST, _) if !lists(REQUEST_MEMBERS, name) => Some(Meaning::value(Type::UNKNOWN)),
        _ => None,
    }
}

/// The types of the parameters that Django passes under customary names.
pub(crate) fn parameter(code: &mut Code, at: ExprRef, name: &str) -> Option<Meaning> {
    let is_customary = matches!(name, "request" | "obj" | "instance" | "queryset" | "form");
    if !is_customary || code.role() == Role::Test {
        return None;
    }
    let In(file, binding) = code.binding(at)?;
    let binding = &code.facts_of(file)[binding];
    if binding.from != 0 || binding.meaning != facts::Meaning::Local(ExprIx::UNKNOWN) {
        return None;
    }
    if name == "request" {
        return Some(Meaning::value(code.outside_type(LIKELY_REQUEST, [])));
    }
    let this = code.this_at(at);
    let class = code.class_of(&this)?;
    if name == "form" {
        let method = &code.symbol(code.spot(at).from).name;
        let is_hook = matches!(method.as_str(), "form_valid" | "form_invalid");
        return form_of(code, class).filter(|_| is_hook).map(Meaning::value);
    }
    let model = match (kind_of(code, class)?, name) {
        (Kind::Serializer | Kind::Admin, _)
        | (Kind::View, "instance" | "queryset")
        | (Kind::Form, "queryset") => model_of(code, class)?,
        _ => return None,
    };
    Some(Meaning::value(if name == "queryset" { Rows::of(model).ty(code) } else { model }))
}

/// The form that a view's `form_class` names.
fn form_of(code: &mut Code, view: SymbolRef) -> Option<Type> {
    let named =
        attribute(code, view, "form_class").filter(|_| kind_of(code, view) == Some(Kind::View))?;
    let form = code.type_of(named);
    code.class_of(&form).map(Type::instance_of)
}

fn is_on_self(code: &Code, call: &Call) -> bool {
    call.receiver
        .is_some_and(|it| matches!(code.expr(it), Expr::Super(_)) || spelled(code, it) == "self")
}

/// The model that a view, a form, a serializer or an admin class is about.
pub(crate) fn model_of(code: &mut Code, class: SymbolRef) -> Option<Type> {
    let registered = code.provided(("django admin", class)).iter().filter_map(|it| it.expr);
    let named = match Vec::from_iter(registered)[..] {
        [only] => Some(only),
        _ => option(code, class, "model").or_else(|| attribute(code, class, "model")),
    };
    if let Some(model) = named.and_then(|it| models::given(code, it)) {
        return Some(model);
    }
    let getter = code.member_of(class, "get_queryset");
    let mut sources = Vec::from_iter(attribute(code, class, "queryset"));
    sources.extend(getter.map_or_else(Vec::new, |it| code.results(it)));
    sources.into_iter().find_map(|it| Some(rows_at(code, it)?.model).filter(Type::is_known))
}

/// The manager or the queryset that `at` is.
pub(crate) fn rows_at(code: &mut Code, at: ExprRef) -> Option<Rows> {
    let ty = code.type_of(at);
    let mut rows = ty.alternatives().iter().find_map(|it| rows_of(code, it))?;
    // In `Child.objects`, the manager may be declared by a base or shared with other models.
    if let Expr::Member { object, .. } = code.expr(at) {
        let holder = code.type_of(In(at.0, *object));
        if holder.is_class()
            && code.class_of(&holder).is_some_and(|it| kind_of(code, it) == Some(Kind::Model))
        {
            rows.model = code.class_of(&holder).map_or(Type::UNKNOWN, Type::instance_of);
        }
    }
    if !rows.model.is_known() {
        rows.model = model_at_origin(code, at).unwrap_or(Type::UNKNOWN);
    }
    Some(rows)
}

/// A function that is declared `-> QuerySet` hides the model, but what it returns shows it.
fn model_at_origin(code: &mut Code, at: ExprRef) -> Option<Type> {
    const MAX_STEPS: usize = 48;
    let mut pending = vec![at];
    for _ in 0..MAX_STEPS {
        let at = pending.pop()?;
        let ty = code.type_of(at);
        if let Some(rows) = rows_of(code, &ty).filter(|it| it.model.is_known()) {
            return Some(rows.model);
        }
        match (code.call(at), code.expr(at)) {
            (Some(call), _) => match code.target(call.callee) {
                Some(function) => pending.extend(code.results(function)),
                None => pending.extend(call.receiver),
            },
            (None, Expr::Either(values)) => pending.extend(values.iter().map(|&it| In(at.0, it))),
            _ => pending.extend(code.step(at)),
        }
    }
    None
}

/// The rows that a method is called on, which for `super()` are those of the class around the call.
pub(super) fn receiving_rows(code: &mut Code, call: &Call) -> Option<Rows> {
    match code.expr(call.receiver?) {
        Expr::Super(_) => rows_of(code, &Type::instance_of(class_around(code, call.at)?)),
        _ => rows_at(code, call.receiver?),
    }
}

/// The model of an argument that may be a model or its rows.
pub(super) fn queried(code: &mut Code, at: ExprRef) -> Option<Type> {
    rows_at(code, at).map(|it| it.model).or_else(|| models::given(code, at))
}

fn rows_of(code: &mut Code, ty: &Type) -> Option<Rows> {
    let own = code.class_of(ty);
    let is_rows = match own {
        Some(class) => kind_of(code, class) == Some(Kind::Rows),
        None => code.outside_class_of(ty).is_some_and(|it| lists(ROW_BASES, &it)),
    };
    if !is_rows || ty.is_class() {
        return None;
    }
    let mut arguments = code.outside_ancestor(ty, ROW_BASES)?.arguments().into_iter();
    let mut model = arguments.next().unwrap_or(Type::UNKNOWN);
    let custom = Type::either(own.map(Type::instance_of).into_iter().chain(arguments.next()));
    if code.class_of(&model).is_none() && code.outside_class_of(&model).is_none() {
        let class = custom.alternatives().first().and_then(|it| code.class_of(it));
        model = class.and_then(|it| managed_by(code, it)).map_or(Type::UNKNOWN, Type::instance_of);
    }
    Some(Rows { model, custom })
}

/// The model that has this manager, or the base that all such models share.
fn managed_by(code: &mut Code, manager: SymbolRef) -> Option<SymbolRef> {
    const MAX_MODELS: usize = 16;
    let all = code.provided(("django managed", manager));
    let lineages =
        Vec::from_iter(all.iter().take(MAX_MODELS + 1).map(|it| code.lineage(it.symbol)));
    let first = lineages.first().filter(|_| all.len() <= MAX_MODELS)?;
    first.iter().copied().find(|base| lineages.iter().all(|it| it.contains(base)))
}

fn query_result(code: &mut Code, call: &Call) -> Option<Type> {
    let rows = receiving_rows(code, call)?;
    let is_values = |it: kg_model::Name| it == "ValuesQuerySet";
    let receiver = code.type_of(call.receiver?);
    if code.outside_class_of(&receiver).is_some_and(is_values) || code.target(call.callee).is_some()
    {
        return None;
    }
    // The project's overrides are left out, since `super().filter()` passes them by.
    let plain = code.outside_type("@rows", [rows.model, rows.custom]);
    let method = code.member(&plain, call.name).1;
    Some(code.result_of(&method))
}

/// For a method that `self`, `super()` or a form inherits from outside the project.
fn model_behind(code: &mut Code, call: &Call, kinds: &[Kind]) -> Option<Type> {
    let class = match code.expr(call.receiver?) {
        Expr::Super(_) => class_around(code, call.at)?,
        _ => {
            let receiver = code.type_of(call.receiver?);
            code.class_of(&receiver)?
        }
    };
    if !kinds.contains(&kind_of(code, class)?) || code.target(call.callee).is_some() {
        return None;
    }
    model_of(code, class)
}

fn rows_member(code: &mut Code, receiver: &Type, name: &str) -> Option<Meaning> {
    let rows = rows_of(code, receiver)?;
    let mut classes =
        Vec::from_iter(rows.custom.alternatives().iter().filter_map(|it| code.class_of(it)));
    let plain = code.outside_type("@rows", [rows.model.clone()]);
    let (_, standard) = code.member(&plain, name);
    // Only the manager that it came from can have overridden a standard method.
    if let Some(model) = code.class_of(&rows.model).filter(|_| !standard.is_known()) {
        classes.extend(code.provided(("django managers", model)).iter().map(|it| it.symbol));
    }
    match classes.into_iter().find_map(|it| code.member_of(it, name)) {
        Some(method) => Some(Meaning::symbol(method)),
        None if name == "model" => Some(Meaning::value(rows.model.class())),
        None if standard.is_known() => None,
        // A queryset class that kg did not find may have it.
        None => Some(Meaning::value(Type::UNKNOWN)),
    }
}

fn model_member(code: &mut Code, model: &Type, name: &str) -> Option<Meaning> {
    if matches!(name, "objects" | "_default_manager" | "_base_manager") {
        let plain = code.class_of(model).map_or_else(|| model.instance(), Type::instance_of);
        return Some(Meaning::value(Rows::of(plain).ty(code)));
    }
    if let Some(class) = code.class_of(model) {
        let displayed = name.strip_prefix("get_").and_then(|it| it.strip_suffix("_display"));
        let (field, gives) = match displayed {
            Some(field) => (code.member_of(class, field), "str"),
            None => (models::key_of_column(code, class, name), "int"),
        };
        if field.is_some() {
            return Some(Meaning { symbol: field, gives: Some(code.outside_type(gives, [])) });
        }
    }
    let reverse = models::reverse(code, model, "django accessor", name)?;
    let gives = match reverse.cardinality {
        Cardinality::OneToOne => reverse.target,
        _ => Rows::of(reverse.target).ty(code),
    };
    Some(Meaning { symbol: Some(reverse.field), gives: Some(gives) })
}
