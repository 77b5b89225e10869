//! The routers of the REST framework, and the viewsets that are registered with them.

use kg_model::facts::Expr;
use kg_model::routes::{ANY_METHOD, UNKNOWN};
use kg_resolvers::framework::{
    Call, Code, ExprRef, Identity, In, Output, Route, Spot, Type, lists,
};

use super::{regex, views};
use crate::python::django::classes::{Class, attribute};
use crate::python::django::data::flow;
use crate::python::django::values::{default_text, flag, spelled};

/// How many routers may be nested in one another.
const MAX_NESTING: usize = 4;

/// Each action with its HTTP method, whether its path has an id, and the bases that provide it.
const ACTIONS: [(&str, &str, bool, &str); 6] = [
    ("list", "get", false, "ListModelMixin *ModelViewSet List*APIView"),
    ("create", "post", false, "CreateModelMixin ModelViewSet *CreateAPIView"),
    ("retrieve", "get", true, "RetrieveModelMixin *ModelViewSet Retrieve*APIView"),
    ("update", "put", true, "UpdateModelMixin ModelViewSet *UpdateAPIView *UpdateDestroyAPIView"),
    (
        "partial_update",
        "patch",
        true,
        "UpdateModelMixin ModelViewSet *UpdateAPIView *UpdateDestroyAPIView",
    ),
    ("destroy", "delete", true, "DestroyModelMixin ModelViewSet *DestroyAPIView"),
];

/// Where the routes of one viewset go.
struct Registration {
    router: Identity,
    /// Empty, or with a slash at its end.
    prefix: String,
    lookup: String,
    basename: String,
    has_trailing_slash: bool,
}

pub(super) fn link_root_view(code: &mut Code, call: &Call, out: &mut Output) {
    let route = Route::new("GET", "", code.spot(call.at), None);
    out.route(Route { router: Some(Identity::Made(call.at)), name: "api-root".into(), ..route });
}

pub(super) fn link_registration(code: &mut Code, call: &Call, out: &mut Output) -> Option<()> {
    let (router, prefix) = (call.receiver?, call.argument(0, "prefix")?);
    let viewset = call.argument(1, "viewset")?;
    let origin = code.follow(router);
    let made = code.call(origin).filter(|it| it.name.contains("Router"));
    let class = code.function(viewset).filter(|&it| code.symbol(it).kind.is_type());
    let class = class.map(|it| Class::of(code, it));
    let has_text = matches!(code.expr(prefix), Expr::Text { .. });
    if made.is_none() && !(has_text && class.as_ref()?.has_base("*ViewSet ViewSetMixin")) {
        return None;
    }
    let (identity, at) = (code.identity(router), code.spot(call.at));
    let prefix = made.map(|it| nesting(code, it)).unwrap_or_default() + &segments(code, prefix);
    let Some(class) = class else {
        out.route(Route {
            router: Some(identity),
            ..Route::new(ANY_METHOD, prefix + UNKNOWN, at, None)
        });
        return None;
    };
    let mut text_of = |name| attribute(code, class.symbol, name).and_then(|it| code.text(it));
    let lookup = text_of("lookup_url_kwarg").or_else(|| text_of("lookup_field"));
    let basename = match call.argument(2, "basename").or(call.keyword("base_name")) {
        Some(given) => default_text(code, given),
        None => {
            let model = flow::model_of(code, class.symbol).unwrap_or(Type::UNKNOWN);
            let own = code.class_of(&model).map(|it| code.symbol(it).name.clone());
            own.or(code.outside_class_of(&model))
                .map_or(UNKNOWN.into(), |it| it.as_str().to_lowercase())
        }
    };
    let registration = Registration {
        router: identity,
        prefix,
        lookup: lookup.unwrap_or_else(|| "pk".into()),
        basename,
        has_trailing_slash: flag(code, made.and_then(|it| it.keyword("trailing_slash")))
            != Some(false),
    };
    for (action, method, is_detail, bases) in ACTIONS {
        let own = views::method_of(code, &class, action);
        if (own.is_some() || class.has_base(bases)) && views::allows(code, &class, method) {
            let handling = views::of_method(code, &class, (method, own), None, out);
            out.route(registration.route(
                &handling,
                is_detail,
                ("", if is_detail { "detail" } else { "list" }),
                at,
            ));
        }
    }
    link_extra_actions(code, &class, &registration, out);
    Some(())
}

/// For `@action(detail=True)`, and the `@password.mapping.delete` that shares its path.
fn link_extra_actions(
    code: &mut Code,
    class: &Class,
    registration: &Registration,
    out: &mut Output,
) {
    let members = class.members(code);
    for &member in &members {
        let name = &code.symbol(member).name;
        let Some(action) = code.annotation(member, "action") else { continue };
        if code.member_of(class.symbol, name) != Some(member) {
            continue;
        }
        let call = action.call;
        let is_detail = flag(code, call.argument(1, "detail")) == Some(true);
        let path =
            call.keyword("url_path").map_or_else(|| format!("{name}/"), |it| segments(code, it));
        let url_name = call.keyword("url_name").and_then(|it| code.text(it));
        let url_name = url_name.unwrap_or_else(|| name.as_str().replace('_', "-"));
        let methods =
            call.argument(0, "methods").map_or_else(|| vec!["get".into()], |it| code.texts(it));
        let mut handlers = Vec::from_iter(methods.into_iter().map(|it| (it, member)));
        for other in members.iter().flat_map(|&it| code.annotations_of(it)) {
            let root = In(other.on.file, code.facts_of(other.on.file).root_of(other.call.callee.1));
            if other.call.receiver.is_some_and(|it| spelled(code, it) == "mapping")
                && spelled(code, root) == name
            {
                handlers.push((other.call.name.to_owned(), other.on));
            }
        }
        for (method, handler) in handlers {
            if views::allows(code, class, &method) {
                let handling =
                    views::of_method(code, class, (&method, Some(handler)), Some(&call), out);
                out.route(registration.route(
                    &handling,
                    is_detail,
                    (&path, &url_name),
                    action.spot,
                ));
            }
        }
    }
}

impl Registration {
    fn route(
        &self,
        handling: &views::Handling,
        is_detail: bool,
        (end, name): (&str, &str),
        at: Spot,
    ) -> Route {
        let id = if is_detail { format!("{{{}}}/", self.lookup) } else { String::new() };
        let path = format!("{}{id}{end}", self.prefix);
        let path = if self.has_trailing_slash { &path } else { path.trim_end_matches('/') };
        let name = format!("{}-{name}", self.basename).into();
        Route { router: Some(self.router.clone()), name, ..handling.route(path, at) }
    }
}

/// `NestedSimpleRouter(router, "shops", lookup="shop")` puts its routes below `shops/{shop_pk}/`.
fn nesting<'w>(code: &mut Code<'_, 'w>, mut made: Call<'w>) -> String {
    let mut prefix = String::new();
    for _ in 0..MAX_NESTING {
        let parent = made.argument(0, "parent_router").filter(|_| lists("Nested*", made.name));
        let (Some(parent), Some(path)) = (parent, made.argument(1, "parent_prefix")) else { break };
        let lookup = made.keyword("lookup").and_then(|it| code.text(it));
        prefix = format!(
            "{}{{{}_pk}}/{prefix}",
            segments(code, path),
            lookup.as_deref().unwrap_or("nested")
        );
        let origin = code.follow(parent);
        let Some(above) = code.call(origin) else { return format!("{UNKNOWN}/{prefix}") };
        made = above;
    }
    prefix
}

/// The path that a regular expression gives, with a slash at its end unless it is empty.
fn segments(code: &mut Code, regex: ExprRef) -> String {
    let path = regex::paths(&default_text(code, regex)).pop().unwrap_or_default();
    if path.is_empty() || path.ends_with('/') { path } else { path + "/" }
}
