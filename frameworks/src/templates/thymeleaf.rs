//! Thymeleaf, and the views and models of Spring's controllers.

use kg_model::facts::Expr;
use kg_model::facts::template::Notation;
use kg_model::{SourceFile, SymbolKind, SymbolRef};
use kg_resolvers::framework::{
    Call, Code, ExprRef, Framework, In, Output, Provided, Provisions, Type, lists,
};

use super::engine::{self, Data, Engine, Entry, Map, Member};
use super::{files, link};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "thymeleaf",
    families: &["java", "html"],
    packages: &["org.thymeleaf"],
    // Spring Boot sets it up by itself, so that no code imports it.
    is_shown_by: |files, _| files.iter().any(is_in_templates),
    provide,
    link,
    ..Framework::BLANK
};

static ENGINE: Engine = Engine {
    name: "thymeleaf",
    notations: &[Notation::Attributes],
    data: model,
    member: property,
    ..Engine::BLANK
};

const SETTERS: &str = "addAttribute addObject put setVariable setAttribute";
/// How many of the controller's methods are searched for what they add to one model.
const MAX_METHODS: usize = 16;

fn is_in_templates(file: &SourceFile) -> bool {
    file.path.as_str().contains("resources/templates/") && file.path.extension() == Some("html")
}

fn provide(code: &mut Code, provisions: &mut Provisions) {
    for (symbol, at, name) in views(code) {
        ENGINE.provide_render(provisions, Provided { symbol, expr: Some(at), text: name.into() });
    }
}

fn link(code: &mut Code, out: &mut Output) {
    if files::is_page(code) {
        link::page(code, &ENGINE, out);
    }
    for (method, at, name) in views(code) {
        let spot =
            Some(code.spot(at)).filter(|it| it.from == method).unwrap_or(code.spot_of(method));
        files::named(code, code.file(), &name).link(spot, out);
    }
}

/// Each method that names a view, with the expression and the name.
fn views(code: &mut Code) -> Vec<(SymbolRef, ExprRef, String)> {
    let mut named = Vec::new();
    let is_controller = |it: &SymbolRef| {
        code.annotation(*it, "Controller ControllerAdvice").is_some()
            && code.annotation(*it, "ResponseBody").is_none()
    };
    for method in code.symbols().filter(is_controller).flat_map(|it| code.children(it)) {
        if code.annotation(method, "ResponseBody ModelAttribute").is_none() {
            named.extend(code.results(method).into_iter().map(|it| (method, it)));
        }
    }
    for call in code.calls() {
        let names_view = match call.name {
            "ModelAndView" | "setViewName" => true,
            "process" => code.imports("org.thymeleaf"),
            _ => false,
        };
        named.extend(call.nth(0).filter(|_| names_view).map(|it| (code.spot(call.at).from, it)));
    }
    let mut views = Vec::new();
    for (method, result) in named {
        let choices = match code.expr(result) {
            Expr::Either(parts) => parts.iter().map(|&it| In(result.0, it)).collect(),
            _ => vec![result],
        };
        // A helper that returns the name renders the view itself.
        for at in choices.into_iter().filter(|&it| code.call(it).is_none()).collect::<Vec<_>>() {
            // `owners/list :: rows` names a fragment, and `redirect:/owners` no view.
            let name = code.text(at).and_then(|it| Some(it.split("::").next()?.trim().to_owned()));
            views.extend(
                name.filter(|it| !it.is_empty() && !it.contains(':')).map(|it| (method, at, it)),
            );
        }
    }
    views
}

/// What the method, the helpers that it calls and the controller's `@ModelAttribute` methods add.
fn model(code: &mut Code, render: &Provided) -> Data {
    // An interceptor, an advice or a redirect may add more.
    let mut map = Map { entries: Vec::new(), is_open: true };
    let (mut methods, file) = (vec![render.symbol], render.symbol.file);
    let lineage = code.parent(render.symbol).map(|it| code.lineage(it)).unwrap_or_default();
    for method in lineage.into_iter().flat_map(|it| code.children(it)).collect::<Vec<_>>() {
        let Some(annotation) = code.annotation(method, "ModelAttribute") else { continue };
        let function = code.type_of_symbol(method);
        let ty = code.result_of(&function);
        add_typed(code, &mut map, Some(&annotation.call), ty);
        methods.extend((method.file == file).then_some(method));
    }
    for (place, ty) in code.parameter_types(render.symbol).into_iter().enumerate() {
        let own = Vec::from_iter(
            code.annotations_of(render.symbol).filter(|it| it.parameter == Some(place)),
        );
        if own.iter().all(|it| lists("ModelAttribute Valid Validated", it.call.name)) {
            let attribute = own.iter().find(|it| it.call.name == "ModelAttribute");
            add_typed(code, &mut map, attribute.map(|it| &it.call), ty);
        }
    }
    let calls = Vec::from_iter(code.calls_in(file).map(|it| (code.spot(it.at).from, it)));
    for next in 0..MAX_METHODS {
        let Some(&method) = methods.get(next) else { break };
        for (_, call) in calls.iter().filter(|it| it.0 == method) {
            // A template reads what the session holds as `session.name`.
            let receiver = call.receiver.and_then(|it| code.facts_of(file).last_name(it.1));
            if receiver.is_some_and(|it| lists("*session *Session", it)) {
                continue;
            }
            if lists(SETTERS, call.name) || call.name == "ModelAndView" {
                add_attribute(code, &mut map, call);
            } else if let Some(helper) = code.target(call.callee).filter(|it| it.file == file) {
                methods.extend((!methods.contains(&helper)).then_some(helper));
            }
        }
    }
    map.into()
}

/// `addAttribute("pet", pet)`, `addObject(pet)`, or `new ModelAndView("pets/show", "pet", pet)`.
fn add_attribute(code: &mut Code, map: &mut Map, call: &Call) {
    let skipped = usize::from(call.name == "ModelAndView");
    match (call.nth(skipped), call.nth(skipped + 1)) {
        (Some(name), Some(value)) => {
            map.entries.extend(code.text(name).map(|it| (it.into(), Entry::Expr(value))));
        }
        (Some(value), None) if skipped == 0 => {
            let ty = code.type_of(value);
            add_typed(code, map, None, ty);
        }
        _ => {}
    }
}

/// An attribute whose annotation gives no name is named after its class.
fn add_typed(code: &mut Code, map: &mut Map, annotation: Option<&Call>, ty: Type) {
    let given = annotation.and_then(|it| it.argument(0, "value").or(it.keyword("name")));
    let name = given.and_then(|it| code.text(it)).or_else(|| {
        let mut name = code.symbol(code.class_of(&ty)?).name.chars();
        Some(name.next()?.to_lowercase().chain(name).collect())
    });
    map.entries.extend(name.map(|it| (it.into(), Entry::Typed(ty))));
}

/// `pet.name` calls `getName` or `isName`. Without those, it is a method or a field of that name.
fn property(code: &mut Code, object: &Type, name: &str) -> Member {
    let mut letters = name.chars();
    let capitalised =
        String::from_iter(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters));
    let spellings = [format!("get{capitalised}"), format!("is{capitalised}"), name.to_owned()];
    let mut all = spellings.iter().map(|it| engine::member(code, object, it));
    let mut member = all.find(|it| it.symbol.is_some() || it.gives.is_known());
    let lineage = code.class_of(object).map(|it| code.lineage(it)).unwrap_or_default();
    let declared = Vec::from_iter(lineage.into_iter().flat_map(|it| code.children(it)));
    if member.as_ref().is_none_or(|it| it.symbol.is_none())
        && let Some(&field) = declared
            .iter()
            .find(|&&it| code.symbol(it).kind == SymbolKind::Field && code.symbol(it).name == name)
    {
        let gives = code.type_of_symbol(field);
        member = Some(Member { symbol: Some(field), gives, companions: Vec::new() });
    }
    let mut member =
        member.unwrap_or(Member { symbol: None, gives: Type::UNKNOWN, companions: Vec::new() });
    // A form's field is written through the setter, and an overload may be the one that is called.
    let setter = format!("set{capitalised}");
    let is_companion = |it: &SymbolRef| [name, &setter].contains(&code.symbol(*it).name.as_str());
    member.companions = declared.into_iter().filter(is_companion).collect();
    member
}
