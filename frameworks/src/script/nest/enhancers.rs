//! What runs around a handler: middleware, and the guards, interceptors, pipes and filters that Nest
//! calls enhancers.

use kg_model::SymbolRef;
use kg_resolvers::framework::{Call, Code, ExprRef};

use super::application::Application;
use super::decorators::{Decorator, class_behind, decorators_of};
use super::routes::is_listed;
use crate::script::arrays::elements;
use crate::script::handlers::handler;

/// How many calls of `exclude` may stand between `apply` and `forRoutes`.
const MAX_EXCLUDE_CALLS: usize = 8;

pub(super) struct EnhancerKind {
    decorator: &'static str,
    setting: &'static str,
    /// A provider with this token applies to all routes.
    pub token: &'static str,
    method: &'static str,
}

/// In the order in which they run.
#[rustfmt::skip]
pub(super) const KINDS: [EnhancerKind; 4] = [
    EnhancerKind { decorator: "UseGuards", setting: "useGlobalGuards", token: "APP_GUARD", method: "canActivate" },
    EnhancerKind { decorator: "UseInterceptors", setting: "useGlobalInterceptors", token: "APP_INTERCEPTOR", method: "intercept" },
    EnhancerKind { decorator: "UsePipes", setting: "useGlobalPipes", token: "APP_PIPE", method: "transform" },
    EnhancerKind { decorator: "UseFilters", setting: "useGlobalFilters", token: "APP_FILTER", method: "catch" },
];

/// What applies to the routes of one controller.
pub(super) struct Enhancers {
    controller: SymbolRef,
    /// What `app.use(log)` puts before every route.
    first: Vec<SymbolRef>,
    middleware: Vec<Middleware>,
    /// The application's and then the controller's, for each of [`KINDS`].
    shared: [Vec<SymbolRef>; 4],
}

/// One `consumer.apply(…).exclude(…).forRoutes(…)`.
struct Middleware {
    code: Vec<SymbolRef>,
    routes: Vec<ExprRef>,
    excluded: Vec<ExprRef>,
}

impl Enhancers {
    pub fn of<'w>(
        code: &mut Code<'_, 'w>,
        controller: SymbolRef,
        application: &Application<'w>,
    ) -> Self {
        let lineage = code.lineage(controller).into_iter().rev();
        let decorators = Vec::from_iter(lineage.flat_map(|it| decorators_of(code, it)));
        let shared = KINDS.each_ref().map(|kind| {
            let provided = application.provided(code, kind.token);
            let mut given = Vec::from_iter(provided.into_iter().filter_map(|it| it.expr));
            let settings = application.settings.iter().filter(|it| it.name == kind.setting);
            given.extend(settings.flat_map(Call::positional));
            given.extend(kind.given_to(&decorators));
            runners(code, given, kind.method)
        });
        let calls = application.provided(code, "nest middleware").into_iter();
        let middleware = calls.filter_map(|it| Middleware::at(code, it.expr?)).collect();
        let uses = application.settings.iter().filter(|it| it.name == "use" && it.nth(1).is_none());
        let first = uses.filter_map(|it| handler(code, it.nth(0)?)).collect();
        Self { controller, first, middleware, shared }
    }

    /// All that runs for a route whose handler has these decorators.
    pub fn around(
        &self,
        code: &mut Code,
        decorators: &[Decorator],
        method: &str,
        path: &str,
    ) -> Vec<SymbolRef> {
        let mut all = self.first.clone();
        for middleware in &self.middleware {
            let covers = |&entry: &ExprRef| {
                class_behind(code, entry) == Some(self.controller)
                    || is_listed(code, entry, method, path)
                    || code.text(entry).is_some_and(|it| is_below(path, &it))
            };
            if middleware.routes.iter().any(covers)
                && !middleware.excluded.iter().any(|&it| is_listed(code, it, method, path))
            {
                all.extend(&middleware.code);
            }
        }
        for (kind, shared) in KINDS.iter().zip(&self.shared) {
            all.extend(shared);
            all.extend(runners(code, kind.given_to(decorators), kind.method));
        }
        all
    }
}

impl EnhancerKind {
    fn given_to(&self, decorators: &[Decorator]) -> Vec<ExprRef> {
        let own = decorators.iter().filter(|it| it.call.name == self.decorator);
        own.flat_map(|it| it.call.positional()).collect()
    }
}

impl Middleware {
    fn at(code: &mut Code, at: ExprRef) -> Option<Self> {
        let all = |code: &mut Code, call: Call| {
            Vec::from_iter(call.positional().flat_map(|it| elements(code, it)))
        };
        let mut call = code.call(at)?;
        let (routes, mut excluded) = (all(code, call), Vec::new());
        for _ in 0..MAX_EXCLUDE_CALLS {
            call = code.call(call.receiver?)?;
            if call.name == "apply" {
                let code = runners(code, call.positional().collect(), "use");
                return Some(Self { code, routes, excluded });
            }
            excluded.extend(all(code, call));
        }
        None
    }
}

/// For each class, its method that Nest calls. A class that inherits it from a package stands for itself.
fn runners(code: &mut Code, given: Vec<ExprRef>, method: &str) -> Vec<SymbolRef> {
    let given = Vec::from_iter(given.into_iter().flat_map(|it| elements(code, it)));
    let runner = |it| match class_behind(code, it) {
        Some(class) => code.member_of(class, method).or(Some(class)),
        None => handler(code, it),
    };
    given.into_iter().filter_map(runner).collect()
}

/// `forRoutes("users")` also covers `users/7`.
fn is_below(path: &str, prefix: &str) -> bool {
    let mut segments = path.split('/').filter(|it| !it.is_empty());
    prefix.split('/').filter(|it| !it.is_empty()).all(|it| segments.next() == Some(it))
}
