//! What Spring runs for a handler: model attributes, binders and exception handlers.

use kg_model::{EdgeKind, SymbolRef};
use kg_resolvers::framework::{Code, Output, Provisions};

use super::application::Application;
use super::binding;
use crate::jvm::{annotations, properties};

pub(super) struct Controller {
    hooks: Vec<Hook>,
    /// Whether what its handlers return is the body of the response.
    writes_body: bool,
}

struct Hook {
    method: SymbolRef,
    /// False where it runs only for some requests, or perhaps not for this controller.
    is_sure: bool,
    /// For a binder, the names of the arguments that it is for. Empty means all.
    binds: Option<Vec<String>>,
}

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    for advice in code.annotations().filter(|it| it.call.name.ends_with("ControllerAdvice")) {
        provisions.add("advice", advice.on);
    }
}

impl Controller {
    pub fn of(code: &mut Code, application: &Application, class: SymbolRef) -> Self {
        let mut hooks = hooks_of(code, class, true);
        for advice in code.provided("advice").iter().map(|it| it.symbol) {
            // `@ControllerAdvice(basePackages = …)` is for some controllers only.
            let is_for_all = code
                .annotation(advice, "*ControllerAdvice")
                .is_some_and(|it| it.call.nth(0).is_none() && it.call.keywords().next().is_none());
            if application.has(code, advice) {
                hooks.extend(hooks_of(code, advice, is_for_all));
            }
        }
        let lineage = code.lineage(class);
        let writes_body =
            lineage.iter().any(|&it| annotations::has(code, it, "RestController ResponseBody"));
        Self { hooks, writes_body }
    }

    /// `declared` is the method with the mapping, which `handler` is or overrides.
    pub fn link_handler(
        &self,
        code: &mut Code,
        handler: SymbolRef,
        declared: SymbolRef,
        out: &mut Output,
    ) {
        let arguments = argument_names(code, handler);
        let mut has_binder = false;
        for hook in &self.hooks {
            let runs = hook.binds.as_ref().is_none_or(|names| {
                arguments.iter().any(|it| names.is_empty() || names.contains(it))
            });
            if runs {
                has_binder |= hook.binds.is_some();
                out.edge(code.spot_of(handler), hook.method, EdgeKind::Calls, hook.is_sure);
            }
        }
        binding::link_arguments(code, handler, declared, has_binder, out);
        let result = properties::value_of(code, handler);
        if self.writes_body
            || annotations::has(code, declared, "ResponseBody")
            || code.outside_class_of(&result).is_some_and(|it| it == "ResponseEntity")
        {
            binding::link_result(code, handler, result, out);
        }
    }
}

fn hooks_of(code: &mut Code, class: SymbolRef, is_sure: bool) -> Vec<Hook> {
    let mut hooks = Vec::new();
    for method in properties::members(code, class) {
        // On a handler, `@ModelAttribute` only names the result.
        let found = code.annotation(method, "ModelAttribute InitBinder ExceptionHandler");
        let Some(found) = found.filter(|_| code.annotation(method, "*Mapping").is_none()) else {
            continue;
        };
        let binds = (found.call.name == "InitBinder").then(|| {
            let names = annotations::values(code, &found, "value");
            names.into_iter().filter_map(|it| code.text(it)).collect()
        });
        hooks.push(Hook {
            method,
            is_sure: is_sure && found.call.name != "ExceptionHandler",
            binds,
        });
    }
    hooks
}

/// The names by which a binder can mean the handler's arguments: their own, those of their classes,
/// and those that annotations give them.
fn argument_names(code: &mut Code, handler: SymbolRef) -> Vec<String> {
    let own = properties::parameter_names(code, handler).into_iter();
    let mut names = Vec::from_iter(own.map(str::to_owned));
    for ty in code.parameter_types(handler) {
        names.extend(code.class_of(&ty).map(|it| properties::decapitalised(&code.symbol(it).name)));
    }
    for annotation in code.annotations_of(handler).filter(|it| it.parameter.is_some()) {
        names.extend(annotations::text(code, &annotation, "value name"));
    }
    names
}
