//! Which code a view runs for each HTTP method, and behind what.

use kg_model::routes::ANY_METHOD;
use kg_model::{SymbolKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, Output, Route, Spot, Type, lists};

use crate::python::django::classes::{Class, attribute};
use crate::python::django::values::{items, spelled};
use crate::python::django::{hooks, settings};
use crate::templates::python::template_at;

/// How many wrappers and names may stand around a view.
const MAX_WRAPPERS: usize = 16;

/// `HEAD` and `OPTIONS` are answered by every view, and count only where the project writes them.
const METHODS: [&str; 7] = ["get", "post", "put", "patch", "delete", "head", "options"];

/// Generic views, with the methods that they handle and the actions that those run.
const GENERIC_VIEWS: &[(&str, &str)] = &[
    ("View APIView GenericAPIView Generic *Mixin object ABC", ""),
    (
        "TemplateView *DetailView ListView BaseListView *ArchiveView ArchiveIndexView *DoneView \
      PasswordResetCompleteView FilterView Feed",
        "get",
    ),
    (
        "*FormView *CreateView *UpdateView LoginView PasswordChangeView PasswordResetView \
      PasswordResetConfirmView",
        "get post",
    ),
    ("*DeleteView", "get post delete"),
    ("LogoutView ObtainAuthToken", "post"),
    ("ListAPIView", "get:list"),
    ("CreateAPIView", "post:create"),
    ("RetrieveAPIView", "get:retrieve"),
    ("UpdateAPIView", "put:update patch:partial_update"),
    ("DestroyAPIView", "delete:destroy"),
    ("ListCreateAPIView", "get:list post:create"),
    ("RetrieveUpdateAPIView", "get:retrieve put:update patch:partial_update"),
    ("RetrieveDestroyAPIView", "get:retrieve delete:destroy"),
    ("RetrieveUpdateDestroyAPIView", "get:retrieve put:update patch:partial_update delete:destroy"),
];

/// The attributes and decorators that list a view's checks, with the settings that they replace.
const POLICIES: [(&str, &str); 3] = [
    ("authentication_classes", "DEFAULT_AUTHENTICATION_CLASSES"),
    ("permission_classes", "DEFAULT_PERMISSION_CLASSES"),
    ("throttle_classes", "DEFAULT_THROTTLE_CLASSES"),
];

/// What runs for one HTTP method.
#[derive(Clone)]
pub(super) struct Handling {
    method: String,
    handler: Option<SymbolRef>,
    middleware: Vec<SymbolRef>,
}

impl Handling {
    pub fn route(&self, path: &str, at: Spot) -> Route {
        Route {
            middleware: self.middleware.clone(),
            ..Route::new(&self.method, path, at, self.handler)
        }
    }

    fn new(method: &str, handler: Option<SymbolRef>) -> Self {
        Self { method: method.to_ascii_uppercase(), handler, middleware: Vec::new() }
    }
}

/// For the second argument of `path`.
pub(super) fn handlings(code: &mut Code, mut view: ExprRef, out: &mut Output) -> Vec<Handling> {
    let (mut wrappers, mut found) = (Vec::new(), vec![Handling::new(ANY_METHOD, None)]);
    for _ in 0..MAX_WRAPPERS {
        let Some(call) = code.call(view) else {
            match code.target(view).filter(|&it| code.symbol(it).kind.is_function()) {
                Some(function) => found = of_function(code, function),
                None if let Some(next) = code.step(view) => {
                    view = next;
                    continue;
                }
                None => {}
            }
            break;
        };
        if let Some(class) = call.receiver.filter(|_| lists("as_*view as_asgi", call.name)) {
            let ty = code.type_of(class);
            found = of_class(code, &ty, Some(&call), out);
            break;
        }
        let callee = code.target(call.callee);
        if let Some(class) = callee.filter(|&it| code.symbol(it).kind == SymbolKind::Class) {
            found = of_class(code, &Type::instance_of(class), None, out);
            break;
        }
        match call.positional().find(|&it| is_view(code, it)) {
            Some(inner) => {
                // `cache_page(60)(view)` has its wrapper in the callee.
                wrappers.push(code.call(call.callee).unwrap_or(call));
                view = inner;
            }
            None => {
                // A function of the project makes the view, and so holds its code.
                found = vec![Handling::new(ANY_METHOD, callee)];
                let Some(made) = code.step(view) else { break };
                view = made;
            }
        }
    }
    wrappers.iter().rev().fold(found, |inner, wrapper| wrapped(code, inner, wrapper))
}

/// For a method of a class, or one that it inherits from outside. `options` is the call of `as_view`, or
/// the `@action`.
pub(super) fn of_method(
    code: &mut Code,
    class: &Class,
    (method, handler): (&str, Option<SymbolRef>),
    options: Option<&Call>,
    out: &mut Output,
) -> Handling {
    let mut handling = Handling::new(method, handler.or(Some(class.symbol)));
    for decorated in
        [class.symbol].into_iter().chain(code.member_of(class.symbol, "dispatch")).chain(handler)
    {
        for decorator in code.annotations_of(decorated).map(|it| it.call) {
            let is_wanted = |code: &mut Code, name: ExprRef| {
                code.text(name)
                    .is_some_and(|it| it == "dispatch" || it.eq_ignore_ascii_case(method))
            };
            let given = match (decorator.name, decorator.nth(0)) {
                ("method_decorator", Some(_))
                    if decorator.argument(1, "name").is_some_and(|it| !is_wanted(code, it)) =>
                {
                    continue;
                }
                ("method_decorator", Some(list)) => symbols_in(code, list),
                _ => Vec::from_iter(code.target(decorator.callee)),
            };
            handling.middleware.extend(given);
        }
    }
    if class.has_base("*APIView *ViewSet") {
        for (name, default) in POLICIES {
            let list = options
                .and_then(|it| it.keyword(name))
                .or_else(|| attribute(code, class.symbol, name));
            handling.middleware.extend(policies(code, list, default));
        }
    }
    if let Some(handler) = handler {
        hooks::link_handler(code, class, handler, out);
    }
    handling
}

/// Whether the class's `http_method_names` has the method.
pub(super) fn allows(code: &mut Code, class: &Class, method: &str) -> bool {
    let names = attribute(code, class.symbol, "http_method_names").map(|it| code.texts(it));
    names.is_none_or(|it| it.is_empty() || it.iter().any(|it| it.eq_ignore_ascii_case(method)))
}

pub(super) fn method_of(code: &mut Code, class: &Class, name: &str) -> Option<SymbolRef> {
    let Some(member) = code.member_of(class.symbol, name) else {
        // The inherited `partial_update` only calls `update`.
        let is_inherited = name == "partial_update" && class.has_base("*Update* ModelViewSet");
        return code.member_of(class.symbol, "update").filter(|_| is_inherited);
    };
    if code.symbol(member).kind.is_function() {
        return Some(member);
    }
    // For `post = get`.
    attribute(code, class.symbol, name).and_then(|it| code.function(it))
}

fn of_function(code: &mut Code, function: SymbolRef) -> Vec<Handling> {
    let decorators = Vec::from_iter(code.annotations_of(function).map(|it| it.call));
    let mut plain = Handling::new(ANY_METHOD, Some(function));
    if decorators.iter().any(|it| it.name == "api_view") {
        for (name, default) in POLICIES {
            let list = decorators.iter().find(|it| it.name == name).and_then(|it| it.nth(0));
            plain.middleware.extend(policies(code, list, default));
        }
    }
    decorators.iter().rev().fold(vec![plain], |inner, decorator| wrapped(code, inner, decorator))
}

fn wrapped(code: &mut Code, mut inner: Vec<Handling>, wrapper: &Call) -> Vec<Handling> {
    let methods = match (wrapper.name, wrapper.nth(0).or(wrapper.keywords().next().map(|it| it.1)))
    {
        ("require_GET" | "require_safe", _) | ("api_view", None) => vec!["GET".to_owned()],
        ("require_POST", _) => vec!["POST".to_owned()],
        ("require_http_methods" | "api_view", Some(list)) => code.texts(list),
        _ => Vec::new(),
    };
    if let Some(own) = code.target(wrapper.callee) {
        inner.iter_mut().for_each(|it| it.middleware.insert(0, own));
    }
    if methods.is_empty() {
        return inner;
    }
    let narrowed = methods.iter().map(|it| it.to_ascii_uppercase()).filter_map(|method| {
        let handling = inner.iter().find(|it| it.method == method || it.method == ANY_METHOD)?;
        Some(Handling { method, ..handling.clone() })
    });
    narrowed.collect()
}

fn of_class(code: &mut Code, ty: &Type, as_view: Option<&Call>, out: &mut Output) -> Vec<Handling> {
    let Some(symbol) = code.class_of(ty) else {
        let methods = code.outside_class_of(ty).and_then(|it| generic_methods(&it));
        let methods = methods.filter(|it| !it.is_empty()).unwrap_or(ANY_METHOD).split(' ');
        // The template is all that the project adds to `TemplateView.as_view(template_name="faq.html")`.
        let page = as_view.and_then(|it| template_at(code, it.keyword("template_name")?));
        return methods.map(|it| Handling::new(it.split(':').next().unwrap_or(it), page)).collect();
    };
    let class = Class::of(code, symbol);
    let mut handlers = Vec::new();
    if let Some(actions) = as_view.and_then(|it| it.argument(0, "actions")) {
        for (method, action) in code.entries(actions) {
            let handler = code.text(action).and_then(|it| method_of(code, &class, &it));
            handlers.push((method.to_string(), handler));
        }
    } else {
        let generic = Vec::from_iter(class.bases.iter().map(|it| generic_methods(&it.name)));
        for method in METHODS {
            let mut inherited = generic.iter().flatten().flat_map(|it| it.split(' '));
            let action = inherited.find_map(|it| it.strip_prefix(method));
            let own = method_of(code, &class, method)
                .or_else(|| method_of(code, &class, action?.strip_prefix(':')?));
            if own.is_some() || action.is_some() {
                handlers.push((method.to_owned(), own));
            }
        }
        // A base from another package may handle any other method.
        if handlers.is_empty() || generic.contains(&None) {
            let own = ["__call__", "dispatch"].iter().find_map(|it| method_of(code, &class, it));
            handlers.push((ANY_METHOD.to_owned(), own.filter(|_| !generic.contains(&None))));
        }
    }
    handlers.retain(|it| it.0 == ANY_METHOD || allows(code, &class, &it.0));
    handlers.iter().map(|it| of_method(code, &class, (&it.0, it.1), as_view, out)).collect()
}

fn generic_methods(base: &str) -> Option<&'static str> {
    GENERIC_VIEWS.iter().find(|it| lists(it.0, base)).map(|it| it.1)
}

fn is_view(code: &mut Code, argument: ExprRef) -> bool {
    let is_function = code.target(argument).is_some_and(|it| code.symbol(it).kind.is_function());
    let end = code.follow(argument);
    is_function
        || code.call(argument).is_some()
        || code.call(end).is_some_and(|it| it.name == "as_view")
        || spelled(code, argument).ends_with("view")
}

fn policies(code: &mut Code, list: Option<ExprRef>, default: &str) -> Vec<SymbolRef> {
    match list {
        Some(list) => symbols_in(code, list),
        None => settings::rest_default(code, default),
    }
}

/// The project's classes and functions in a list such as `[IsOwner | IsStaff, limited(5)]`.
fn symbols_in(code: &mut Code, list: ExprRef) -> Vec<SymbolRef> {
    let called = |code: &Code, at| code.call(at).map_or(at, |it| it.callee);
    let is_made = code.call(list).is_some();
    let mut symbols = Vec::new();
    for item in if is_made { vec![list] } else { items(code, list) } {
        for operand in items(code, called(code, item)) {
            symbols.extend(code.target(operand));
        }
    }
    symbols
}
