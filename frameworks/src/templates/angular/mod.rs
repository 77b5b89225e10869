//! Angular: the templates of components, and what the framework calls on a decorated class.

mod selectors;
mod signals;

use kg_model::facts::template::{Notation, Template};
use kg_model::{FileIx, SymbolRef};
use kg_resolvers::framework::{
    Annotation, Code, ExprRef, Framework, Output, OutsideBase, Provisions, Type, lists,
};

use super::engine::{Data, Engine, Registered};
use super::evaluate::Evaluator;
use super::{files, link};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "angular",
    families: &["typescript", "html"],
    packages: &["@angular/core"],
    types: include_str!("signals.types"),
    inert_decorators: CLASS_DECORATORS,
    bases: &[OutsideBase {
        names: "OnChanges OnInit DoCheck AfterContentInit AfterContentChecked AfterViewInit \
            AfterViewChecked OnDestroy DoBootstrap ControlValueAccessor",
        calls: HOOKS,
        finds_subclasses: false,
    }],
    provide,
    link,
    result: Some(signals::made_by),
    ..Framework::BLANK
};

static ENGINE: Engine = Engine {
    name: "angular",
    notations: &[Notation::Bindings],
    result: signals::read,
    filter: signals::pipe,
    ..Engine::BLANK
};

const CLASS_DECORATORS: &str = "Component Directive Pipe Injectable NgModule";
/// The builder uses what these files export, or puts one in the place of another.
const BUILDER_FILES: &str = "main.server environment.*";
/// Angular calls these whether or not the class says that it implements them.
const HOOKS: &str = "ngOnChanges ngOnInit ngDoCheck ngAfterContentInit ngAfterContentChecked \
    ngAfterViewInit ngAfterViewChecked ngOnDestroy ngDoBootstrap ngTemplateContextGuard \
    ngTemplateGuard_* writeValue registerOnChange registerOnTouched setDisabledState validate \
    registerOnValidatorChange transform canActivate canActivateChild canDeactivate canLoad canMatch \
    resolve intercept handleError";

fn provide(code: &mut Code, provisions: &mut Provisions) {
    for decorator in decorators(code) {
        if let Some((_, file)) = template_file(code, &decorator) {
            provisions.add(("component of", code.path_of(file).as_str()), decorator.on);
        }
        if let Some(selector) = option(code, &decorator, "selector").and_then(|it| code.text(it)) {
            selectors::provide(&selector, decorator.on, provisions);
        }
        if decorator.call.name == "Pipe"
            && let Some(name) = option(code, &decorator, "name").and_then(|it| code.text(it))
            && let Some(transform) = code.member_of(decorator.on, "transform")
        {
            ENGINE.register(provisions, Registered::Filter, &name, transform);
        }
    }
}

fn link(code: &mut Code, out: &mut Output) {
    if files::is_page(code) {
        let components = code.provided(("component of", code.path().as_str()));
        let components = Vec::from_iter(components.iter().map(|it| it.symbol));
        if let (Some(template), Some(first)) = (code.facts().templates.first(), components.first())
        {
            let from = code.module();
            code.in_file(first.file, |code| link_template(code, from, template, &components, out));
        }
        return;
    }
    for decorator in decorators(code) {
        let class = decorator.on;
        if let Some((at, file)) = template_file(code, &decorator) {
            out.call(code.spot(at), SymbolRef::module_of(file));
        }
        let inline = code.facts().templates.iter().find(|it| it.owner == class.symbol);
        if let Some(template) = inline.filter(|it| it.notation == Notation::Bindings) {
            link_template(code, class, template, &[class], out);
        }
        for member in code.lineage(class).into_iter().flat_map(|it| code.children(it)) {
            let name = &code.symbol(member).name;
            if name.starts_with("ng") && lists(HOOKS, name) {
                out.call(decorator.spot, member);
            } else if lists(HOOKS, name) {
                out.keep(class, member);
            }
        }
        // A template names a pipe's method alone.
        if decorator.call.name == "Pipe" {
            code.member_of(class, "transform").into_iter().for_each(|it| out.keep(it, class));
        }
    }
    let stem = code.path().stem();
    if lists(BUILDER_FILES, stem) || stem == "server" && code.imports("@angular/ssr") {
        let top_level = code.symbols().filter(|&it| code.parent(it) == Some(code.module()));
        top_level.for_each(|it| out.entry(it));
    }
    let starts = |name| matches!(name, "bootstrapApplication" | "bootstrapModule");
    if stem == "main" && code.calls().any(|it| starts(it.name)) {
        out.application(code.path().folder());
    }
}

/// Each name in the template is a member of the component.
fn link_template<'w>(
    code: &mut Code<'_, 'w>,
    from: SymbolRef,
    template: &'w Template,
    components: &[SymbolRef],
    out: &mut Output,
) {
    let data = components.iter().map(|&it| Data::Typed(Type::instance_of(it)));
    let evaluator = Evaluator::new(code, &ENGINE, (from.file, template)).with_data(data);
    link::members(evaluator, from, template, out);
    link::functions(code, &ENGINE, (from, template), true, out);
    selectors::link(code, from, template, components[0], out);
}

/// NestJS has decorators of the same names.
fn decorators<'w>(code: &Code<'_, 'w>) -> Vec<Annotation<'w>> {
    let mut all =
        Vec::from_iter(code.annotations().filter(|it| lists(CLASS_DECORATORS, it.call.name)));
    all.retain(|it| code.import_path(it.call.callee).is_some_and(|it| it.starts_with("@angular/")));
    all
}

fn option(code: &mut Code, decorator: &Annotation, name: &str) -> Option<ExprRef> {
    code.entry(decorator.call.nth(0)?, name)
}

fn template_file(code: &mut Code, decorator: &Annotation) -> Option<(ExprRef, FileIx)> {
    let url = option(code, decorator, "templateUrl")?;
    let path = code.path().folder().join(&code.text(url)?)?;
    Some((url, code.file_at(&path)?))
}
