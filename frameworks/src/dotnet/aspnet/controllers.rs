//! Controllers, their actions, and the routes that attributes give them.

use kg_model::facts::{Flag, Visibility};
use kg_model::routes::ANY_METHOD;
use kg_model::{SymbolKind, SymbolRef};
use kg_resolvers::framework::{Annotation, Code, Output, Provisions, Route, Spot, Type, lists};

use super::{conventional, filters, serve};
use crate::dotnet::{attributes, projects};
use crate::notation::{from_braces, method_named};

/// The public methods of the framework's own bases, which are no actions when they are overridden.
const HOOKS: &str =
    "OnActionExecuting OnActionExecuted OnActionExecutionAsync Dispose Equals GetHashCode ToString";

pub(super) struct Controller {
    /// The parts of the class, and of the project's classes that it derives from.
    pub lineage: Vec<SymbolRef>,
    pub name: String,
    pub area: Option<String>,
}

pub(super) struct Action {
    /// The method, and those that it overrides.
    pub methods: Vec<SymbolRef>,
    pub name: String,
}

/// One way to reach an action.
struct Selector {
    template: Option<String>,
    verbs: Vec<String>,
    name: String,
    at: Spot,
}

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    for class in code.symbols() {
        if let Some(controller) = Controller::declared_by(code, class) {
            provisions.add(("controller", controller.name.to_lowercase()), class);
        }
    }
}

pub(super) fn link(code: &mut Code, out: &mut Output) {
    for class in code.symbols() {
        let Some(controller) = Controller::declared_by(code, class) else { continue };
        out.entry(class);
        let mut prefixes = selectors(code, &controller.lineage);
        prefixes.retain(|it| it.template.is_some());
        for action in controller.actions(code) {
            let middleware = filters::of_action(code, &controller.lineage, &action.methods);
            for mut selector in selectors(code, &action.methods) {
                // An inherited action is declared once for each controller that has it.
                if !code.parts_of(class).iter().any(|it| it.file == selector.at.from.file) {
                    selector.at = code.spot_of(class);
                }
                for path in paths(code, &controller, &action, &prefixes, &selector) {
                    for verb in &selector.verbs {
                        let route = Route::new(
                            verb,
                            from_braces(&path),
                            selector.at,
                            Some(action.methods[0]),
                        );
                        let (name, middleware) =
                            (selector.name.as_str().into(), middleware.clone());
                        serve(code, out, Route { name, middleware, ..route });
                    }
                }
            }
        }
    }
}

impl Controller {
    /// Of a partial class, only the first part counts.
    fn declared_by(code: &mut Code, class: SymbolRef) -> Option<Self> {
        Self::of(code, class).filter(|it| it.lineage[0] == class)
    }

    pub fn of(code: &mut Code, class: SymbolRef) -> Option<Self> {
        let symbol = code.symbol(class);
        let has_suffix = symbol.name.ends_with("Controller");
        let may_be = symbol.kind == SymbolKind::Class
            && (has_suffix || !symbol.bases.is_empty() || !symbol.decorators.is_empty())
            && (symbol.visibility == Visibility::Public || symbol.is_partial)
            && !symbol.flags.has(Flag::Abstract)
            && symbol.generics.is_empty();
        if !may_be {
            return None;
        }
        let mut lineage = code.lineage(class);
        lineage.retain(|&it| code.symbol(it).kind == SymbolKind::Class);
        let lineage = Vec::from_iter(lineage.into_iter().flat_map(|it| code.parts_of(it)));
        let class = *lineage.first()?;
        let has_verbs = |code: &Code| {
            attributes::find(code, &code.children(class), "Http*")
                .is_some_and(|it| verb_of(&it).is_some())
        };
        // A package's base class, such as one for a single endpoint, may derive from `ControllerBase`.
        let is_one = code.derives_from(class, "Controller ControllerBase")
            || attributes::find(code, &lineage, "ApiController Controller").is_some()
            || (has_suffix || !symbol.bases.is_empty()) && has_verbs(code);
        let is_classic = || code.imports("System.Web.Mvc") || code.imports("System.Web.Http");
        if !is_one || attributes::find(code, &lineage, "NonController").is_some() || is_classic() {
            return None;
        }
        let name = symbol.name.strip_suffix("Controller").unwrap_or(&symbol.name).to_owned();
        Some(Self { area: attributes::text(code, &lineage, "Area"), name, lineage })
    }

    /// The controller that a link in this file means. One in `area` comes first.
    pub fn named(code: &mut Code, name: &str, area: Option<&str>) -> Option<Self> {
        let all = projects::in_reach(code, code.provided(("controller", name.to_lowercase())));
        let mut all = Vec::from_iter(all.into_iter().filter_map(|it| Self::of(code, it.symbol)));
        if all.len() > 1 {
            all.retain(|it| it.area.as_deref() == area);
        }
        all.pop()
    }

    pub fn actions(&self, code: &mut Code) -> Vec<Action> {
        let mut all = Vec::<(Vec<SymbolRef>, Vec<Type>)>::new();
        for method in Vec::from_iter(self.lineage.iter().flat_map(|&it| code.children(it))) {
            let symbol = code.symbol(method);
            let is_generic = symbol
                .callables
                .iter()
                .any(|&it| !code.facts_of(method.file)[it].generics.is_empty());
            if symbol.kind != SymbolKind::Method
                || symbol.visibility != Visibility::Public
                || symbol.is_static
                || is_generic
                || lists(HOOKS, &symbol.name)
            {
                continue;
            }
            let parameters = code.parameter_types(method);
            let overrides = |(methods, own): &&mut (Vec<SymbolRef>, Vec<Type>)| {
                let first = code.symbol(methods[0]);
                let is_alike = *own == parameters
                    || first.flags.has(Flag::Override) && own.len() == parameters.len();
                first.name == symbol.name
                    && is_alike
                    && code.parent(methods[0]) != code.parent(method)
            };
            match all.iter_mut().find(overrides) {
                Some((methods, _)) => methods.push(method),
                None => all.push((vec![method], parameters)),
            }
        }
        all.retain(|it| attributes::find(code, &it.0, "NonAction").is_none());
        all.into_iter()
            .map(|(methods, _)| Action { name: action_name(code, &methods), methods })
            .collect()
    }
}

impl Action {
    pub fn answers(&self, code: &mut Code, verb: &str) -> bool {
        selectors(code, &self.methods)
            .iter()
            .flat_map(|it| &it.verbs)
            .any(|it| it == verb || it == ANY_METHOD)
    }
}

pub(super) fn action_name(code: &mut Code, methods: &[SymbolRef]) -> String {
    let own = &code.symbol(methods[0]).name;
    attributes::text(code, methods, "ActionName")
        .unwrap_or_else(|| own.strip_suffix("Async").unwrap_or(own).to_owned())
}

fn verb_of(attribute: &Annotation) -> Option<&'static str> {
    method_named(attributes::name_of(attribute).strip_prefix("Http")?)
}

/// Those of the first of `symbols` that has routing attributes. Each template gives one. `[Route]` takes
/// its verbs from the attributes that have no template, and without `[Route]` those give one more.
fn selectors(code: &mut Code, symbols: &[SymbolRef]) -> Vec<Selector> {
    let is_routing = |it: &Annotation| {
        verb_of(it).is_some() || lists("Route AcceptVerbs", attributes::name_of(it))
    };
    let own = |&it: &SymbolRef| {
        Some(Vec::from_iter(code.annotations_of(it).filter(is_routing))).filter(|it| !it.is_empty())
    };
    let mut all = Vec::new();
    for attribute in symbols.iter().find_map(own).unwrap_or_default() {
        let call = attribute.call;
        let (template, verbs) = match attributes::name_of(&attribute) {
            "AcceptVerbs" => (
                call.keyword("Route"),
                call.positional()
                    .filter_map(|it| code.text(it))
                    .map(|it| it.to_uppercase())
                    .collect(),
            ),
            _ => (
                call.argument(0, "template"),
                Vec::from_iter(verb_of(&attribute).map(String::from)),
            ),
        };
        let name = call.keyword("Name").and_then(|it| code.text(it)).unwrap_or_default();
        all.push(Selector {
            template: template.map(|it| code.partial_text(it)),
            verbs,
            name,
            at: attribute.spot,
        });
    }
    if all.is_empty() {
        all.push(Selector {
            template: None,
            verbs: Vec::new(),
            name: String::new(),
            at: code.spot_of(symbols[0]),
        });
    }
    let shared = Vec::from_iter(
        all.iter().filter(|it| it.template.is_none()).flat_map(|it| it.verbs.clone()),
    );
    if all.iter().any(|it| it.template.is_some() && it.verbs.is_empty()) {
        all.retain(|it| it.template.is_some());
    }
    for selector in all.iter_mut().filter(|it| it.verbs.is_empty()) {
        selector.verbs =
            if shared.is_empty() { vec![ANY_METHOD.to_owned()] } else { shared.clone() };
    }
    all
}

fn paths(
    code: &mut Code,
    controller: &Controller,
    action: &Action,
    prefixes: &[Selector],
    selector: &Selector,
) -> Vec<String> {
    let templates = match selector.template.as_deref() {
        None if prefixes.is_empty() => return conventional::paths(code, controller, &action.name),
        Some(own) if prefixes.is_empty() || own.starts_with(['/', '~']) => vec![own.to_owned()],
        own => prefixes
            .iter()
            .filter_map(|it| Some(format!("{}/{}", it.template.as_ref()?, own.unwrap_or_default())))
            .collect(),
    };
    let area = controller.area.as_deref().unwrap_or_default();
    let tokens =
        [("[controller]", controller.name.as_str()), ("[action]", &action.name), ("[area]", area)];
    let fill = |mut path: String| {
        for (token, value) in tokens {
            if let Some(at) = path.to_ascii_lowercase().find(token) {
                path.replace_range(at..at + token.len(), &conventional::as_token(code, value));
            }
        }
        path.trim_start_matches('~').trim_end_matches('/').to_owned()
    };
    templates.into_iter().map(fill).collect()
}
