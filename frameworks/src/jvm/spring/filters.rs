//! The filters and interceptors that run around a handler.

use kg_model::SymbolRef;
use kg_model::routes::{PathPattern, Url};
use kg_resolvers::framework::{Code, ExprRef, Provided, Provisions, lists};

use super::application::Application;
use super::{beans, urls};
use crate::jvm::{annotations, properties};

const FILTERS: &str = "Filter OncePerRequestFilter GenericFilterBean WebFilter";

pub(super) struct Filters(Vec<Filter>);

struct Filter {
    methods: Vec<SymbolRef>,
    /// Empty if it runs for every path.
    included: Vec<PathPattern>,
    excluded: Vec<PathPattern>,
}

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    for class in code.symbols() {
        if !code.symbol(class).bases.is_empty()
            && beans::is_component(code, class)
            && code.derives_from(class, FILTERS)
        {
            provisions.add("filter", class);
        }
    }
    // Spring Boot also registers what `@Bean TokenFilter tokenFilter()` makes.
    for bean in code.annotations().filter(|it| it.call.name == "Bean") {
        let made = properties::value_of(code, bean.on);
        if let Some(class) = code.class_of(&made).filter(|&it| code.derives_from(it, FILTERS)) {
            provisions.add("filter", class);
        }
    }
    for call in code.calls().filter(|it| it.name == "addInterceptor") {
        provisions
            .add("interceptor", Provided { expr: Some(call.at), ..code.spot(call.at).from.into() });
    }
}

impl Filters {
    pub fn of(code: &mut Code, application: &Application) -> Self {
        let mut all = Vec::new();
        for filter in code.provided("filter") {
            if application.has(code, filter.symbol) {
                let methods =
                    properties::methods(code, filter.symbol, "doFilter doFilterInternal filter");
                all.push(Filter { methods, included: Vec::new(), excluded: Vec::new() });
            }
        }
        for added in code.provided("interceptor") {
            if let Some(call) = added.expr.filter(|_| application.has(code, added.symbol)) {
                all.extend(interceptor(code, call));
            }
        }
        Self(all)
    }

    /// The methods that run for a route with this path.
    pub fn before(&self, path: &str) -> Vec<SymbolRef> {
        let url = Url::parse(&urls::without_variables(path));
        // `/admin/**` does not surely take `/{section}/list`, and that is the only doubt that counts.
        let takes = |pattern: &PathPattern| {
            pattern.as_str() == "/{path:*}" || pattern.fit(&url).is_some_and(|it| it.is_sure())
        };
        let running = self.0.iter().filter(|it| {
            (it.included.is_empty() || it.included.iter().any(takes))
                && !it.excluded.iter().any(takes)
        });
        running.flat_map(|it| it.methods.iter().copied()).collect()
    }
}

/// Reads `registry.addInterceptor(new Audit()).addPathPatterns("/admin/**")`. One with a pattern that
/// is not known is left out.
fn interceptor(code: &mut Code, added: ExprRef) -> Option<Filter> {
    let ty = code.call(added)?.nth(0).map(|it| code.type_of(it))?;
    let methods =
        properties::methods(code, code.class_of(&ty)?, "preHandle postHandle afterCompletion");
    let mut filter = Filter { methods, included: Vec::new(), excluded: Vec::new() };
    let mut chain = vec![added];
    for call in code.calls_in(added.0).filter(|it| lists("*PathPatterns order", it.name)) {
        if !call.receiver.is_some_and(|it| chain.contains(&code.follow(it))) {
            continue;
        }
        chain.push(call.at);
        let patterns = match call.name {
            "addPathPatterns" => &mut filter.included,
            "excludePathPatterns" => &mut filter.excluded,
            _ => continue,
        };
        for argument in call.positional() {
            for pattern in annotations::elements(code, argument) {
                patterns
                    .push(PathPattern::joined([urls::route_path(&code.text(pattern)?).as_str()]));
            }
        }
    }
    Some(filter)
}
