//! XAML: event handlers and bindings.

use kg_languages::csharp::markup;
use kg_model::{EdgeKind, ReferenceKind, SymbolKind, SymbolRef};
use kg_resolvers::framework::{
    Annotation, Code, Framework, Meaning, Output, Provisions, Spot, Type, lists,
};

use super::markup::link_path;

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "xaml",
    families: &["csharp"],
    is_shown_by: |files, _| files.iter().any(|it| is_xaml(it.path.extension())),
    provide,
    link,
    member: Some(generated_member),
    ..Framework::BLANK
};

/// A name that more properties have says too little to get edges.
const MAX_CANDIDATES: usize = 8;
/// Attributes whose value is shown or stored, and so is no handler even if a method has that name.
const TEXT_ATTRIBUTES: &str =
    "Text Content Header Title Label Name Tag ToolTip Placeholder* Value *Parameter *Name";

fn is_xaml(extension: Option<&str>) -> bool {
    matches!(extension, Some("xaml" | "axaml"))
}

fn provide(code: &mut Code, provisions: &mut Provisions) {
    for at in code.symbols() {
        let symbol = code.symbol(at);
        if let Some(name) = generated_name(code, at) {
            provisions.add(("generated property", name.as_str()), at);
            provisions.add(("bindable", name.as_str()), at);
        } else if symbol.is_property && symbol.is_exported() && !symbol.is_static {
            provisions.add(("bindable", symbol.name.as_str()), at);
        }
    }
}

fn link(code: &mut Code, out: &mut Output) {
    if !is_xaml(code.path().extension()) {
        return;
    }
    // `StartupUri="Main.xaml"` and navigation name a class by its file.
    code.symbols().take(1).for_each(|class| out.entry(class));
    for annotation in code.annotations() {
        match annotation.call.name {
            markup::ELEMENT if annotation.on != code.module() => {
                link_handlers(code, out, &annotation)
            }
            markup::BINDING => link_binding(code, out, &annotation),
            _ => {}
        }
    }
}

/// `Click="OnSave"`, where the method takes a sender and the event.
fn link_handlers(code: &mut Code, out: &mut Output, element: &Annotation) {
    for (_, value) in element.call.keywords().filter(|it| !lists(TEXT_ATTRIBUTES, it.0)) {
        let value = code.follow(value);
        let method = code.text(value).and_then(|name| code.member_of(element.on, &name));
        if let Some(method) = method.filter(|&it| {
            code.symbol(it).kind == SymbolKind::Method && code.parameter_types(it).len() == 2
        }) {
            out.call(Spot { from: element.on, ..code.spot(value) }, method);
        }
    }
}

fn link_binding(code: &mut Code, out: &mut Output, binding: &Annotation) {
    let Some(path) = binding.call.nth(0).and_then(|it| code.text(it)) else { return };
    if let Some(start) = binding.call.nth(1) {
        let start = code.spelled_type(start);
        return link_path(code, out, start, &path, binding.spot);
    }
    let mut at = binding.spot;
    for name in path.split('.') {
        let candidates = code.provided(("bindable", name));
        for candidate in candidates.iter().filter(|_| candidates.len() <= MAX_CANDIDATES) {
            out.edge(at, candidate.symbol, EdgeKind::References(ReferenceKind::Read), false);
        }
        at = at.shifted(name.chars().count() + 1);
    }
}

/// The MVVM Toolkit makes `SaveCommand` of `[RelayCommand] SaveAsync()`, and `Title` of
/// `[ObservableProperty] _title`.
fn generated_name(code: &Code, at: SymbolRef) -> Option<String> {
    let symbol = code.symbol(at);
    let has = |name| symbol.decorators.iter().any(|it| it == name);
    if has("RelayCommand") {
        let name = symbol
            .name
            .strip_prefix("On")
            .filter(|it| it.starts_with(char::is_uppercase))
            .unwrap_or(&symbol.name);
        return Some(format!("{}Command", name.strip_suffix("Async").unwrap_or(name)));
    }
    let mut letters = symbol.name.trim_start_matches("m_").trim_start_matches('_').chars();
    let first = letters.next().filter(|_| has("ObservableProperty"))?;
    Some(first.to_uppercase().chain(letters).collect())
}

fn generated_member(code: &mut Code, receiver: &Type, name: &str) -> Option<Meaning> {
    let class = code.class_of(receiver)?;
    let all = Some(code.provided(("generated property", name))).filter(|it| !it.is_empty())?;
    let lineage = code.lineage(class);
    let is_inherited = |it: SymbolRef| {
        code.parent(it)
            .and_then(|it| code.class_of(&Type::instance_of(it)))
            .is_some_and(|it| lineage.contains(&it))
    };
    all.iter().map(|it| it.symbol).find(|&it| is_inherited(it)).map(Meaning::symbol)
}
