//! Which Blade view a piece of code renders, and what its variables hold.

use kg_languages::php::naming::{camel, studly};
use kg_model::facts::{self, Expr};
use kg_model::{FileIx, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, In, Meaning, Output, Provisions, Type, lists};

use super::application::folder_of;
use super::container;
use crate::php::spelling::{chain, class_around, class_named, field, is_function, is_on, method};

/// The directives whose view sees the variables of the one that names it.
const INHERITING: &str = "@include* @extends";
/// Through how many includes a variable is followed.
const MAX_INCLUDES: usize = 3;
/// How many of the places that render a view are asked for its variables.
const MAX_RENDERERS: usize = 12;

/// A call that renders a view.
struct Rendering {
    view: SymbolRef,
    /// The word that names it.
    word: ExprRef,
    data: Option<ExprRef>,
}

/// Provides the calls that render each view, and those that add data as in `view('a')->with(…)`.
pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    for call in code.calls() {
        let calls = if call.name == "with" { chain(code, call) } else { vec![call] };
        if let Some(rendering) = calls.iter().find_map(|it| rendering(code, it)) {
            provisions.add(("renderer", rendering.view.file), call.at);
        }
    }
}

pub(super) fn link(code: &mut Code, out: &mut Output) {
    for call in code.calls() {
        if let Some(class) = component_class(code, &call) {
            out.reference(code.spot(call.at), class, kg_model::ReferenceKind::Instantiate);
            for name in ["__construct", "mount", "render"] {
                method(code, class, name)
                    .into_iter()
                    .for_each(|it| out.call(code.spot(call.at), it));
            }
        } else if let Some(Rendering { view, word, .. }) = rendering(code, &call) {
            let (word, from) = (code.spot(word), code.spot(call.at));
            out.call(if word.from == from.from { word } else { from }, view);
        }
    }
}

/// The view that the string `'posts.show'` names.
pub(super) fn named_at(code: &mut Code, at: ExprRef) -> Option<SymbolRef> {
    code.text(at).and_then(|it| named(code, at.0, &it))
}

/// A variable that a view does not assign has the types that its renderers give it.
pub(super) fn variable(code: &mut Code, at: ExprRef, name: &str) -> Option<Meaning> {
    let name =
        name.strip_prefix('$').filter(|_| code.facts_of(at.0).language.as_str() == "blade")?;
    for injection in code.calls_in(at.0).filter(|it| it.name == "@inject") {
        if injection.nth(0).and_then(|it| code.text(it)).is_some_and(|it| it == name) {
            return container::instance_for(code, injection.nth(1)?).map(Meaning::value);
        }
    }
    let mut types = given_to(code, at.0, name, 0);
    types.retain(Type::is_known);
    (!types.is_empty()).then(|| Meaning::value(Type::either(types)))
}

fn named(code: &Code, from: FileIx, name: &str) -> Option<SymbolRef> {
    let path = format!("resources/views/{}.blade.php", name.replace('.', "/"));
    code.file_at(&folder_of(code, from).join(&path)?).map(SymbolRef::module_of)
}

fn rendering(code: &mut Code, call: &Call) -> Option<Rendering> {
    if let Some(tag) = call.name.strip_prefix("x-") {
        let last = tag.rsplit('.').next()?;
        let mut names =
            [tag.to_owned(), format!("{tag}.index"), format!("{tag}.{last}")].into_iter();
        let view = names.find_map(|it| named(code, call.at.0, &format!("components.{it}")))?;
        return Some(Rendering { view, word: call.at, data: None });
    }
    let place = match call.name {
        "view" if is_on(code, call, "Route") => 1,
        "view" | "markdown" | "loadView" | "links" => 0,
        "@include" | "@includeIf" | "@extends" | "@component" | "@each" => 0,
        "@includeWhen" | "@includeUnless" => 1,
        "make" if is_on(code, call, "View") => 0,
        "make"
            if call.receiver.and_then(|it| code.call(it)).is_some_and(|it| it.name == "view") =>
        {
            0
        }
        "send" | "queue" if is_on(code, call, "Mail") => 0,
        "Content" => {
            let word =
                ["view", "markdown", "html", "text"].iter().find_map(|it| call.keyword(it))?;
            return Some(Rendering {
                view: named_at(code, word)?,
                word,
                data: call.keyword("with"),
            });
        }
        _ => return None,
    };
    let word = call.argument(place, "view")?;
    Some(Rendering { view: named_at(code, word)?, word, data: call.argument(place + 1, "data") })
}

/// The class behind `<x-forms.input>`, `<livewire:like-button>` or `@livewire('like-button')`.
fn component_class(code: &mut Code, call: &Call) -> Option<SymbolRef> {
    const LIVEWIRE: &[&str] = &["App\\Livewire", "App\\Http\\Livewire"];
    let (namespaces, tag) = match call.name {
        _ if !is_function(code, call) => return None,
        "@livewire" => (LIVEWIRE, code.text(call.nth(0)?)?),
        name if let Some(tag) = name.strip_prefix("livewire:") => (LIVEWIRE, tag.to_owned()),
        name => (&["App\\View\\Components"][..], name.strip_prefix("x-")?.to_owned()),
    };
    let path = Vec::from_iter(tag.split('.').map(studly)).join("\\");
    namespaces.iter().find_map(|it| class_named(code, &format!("{it}\\{path}")))
}

fn given_to(code: &mut Code, view: FileIx, name: &str, depth: usize) -> Vec<Type> {
    let mut types = Vec::new();
    for renderer in code.provided(("renderer", view)).iter().take(MAX_RENDERERS) {
        let Some(call) = renderer.expr.and_then(|it| code.call(it)) else { continue };
        if let Some(value) = passed_by(code, &call, name) {
            types.push(code.type_of(value));
        } else if lists(INHERITING, call.name) {
            match local_at(code, call.callee, name) {
                Some(value) => types.push(code.type_of(value)),
                None if depth < MAX_INCLUDES => {
                    types.extend(given_to(code, call.at.0, name, depth + 1))
                }
                None => {}
            }
        } else if let Some(class) = class_around(code, call.at)
            && let Some(field) = field(code, class, name)
            && code.symbol(field).is_exported()
            && code.derives_from(class, "Component Mailable")
        {
            types.push(code.type_of_symbol(field));
        }
    }
    types
}

/// The value that `call` gives the variable `name`.
fn passed_by(code: &mut Code, call: &Call, name: &str) -> Option<ExprRef> {
    if call.name.starts_with("x-") {
        let named = call.keywords().find(|it| camel(it.0) == name || it.0 == name).map(|it| it.1);
        // `<x-avatar :$user>` names the attribute after its variable.
        let (facts, variable) = (code.facts_of(call.at.0), format!("${name}"));
        let is_short = |it: &ExprRef| facts.spelled_name(it.1) == Some(&variable);
        return named.or_else(|| call.positional().find(is_short));
    }
    let data = match (call.name, call.nth(0), call.nth(1)) {
        ("with", Some(key), Some(value)) => return (code.text(key)? == name).then_some(value),
        ("with", array, _) => array,
        _ => rendering(code, call)?.data,
    };
    code.entry(data?, name)
}

/// What the variable `name` holds where the name `place` stands, if the view assigns it.
fn local_at(code: &Code, place @ In(file, _): ExprRef, name: &str) -> Option<ExprRef> {
    let (&Expr::Name { scope, at, .. }, facts) = (code.expr(place), code.facts_of(file)) else {
        return None;
    };
    let scopes = Vec::from_iter(std::iter::successors(Some(scope), |&it| facts[it].parent));
    let mut named = facts.bindings.iter().filter(|it| it.name.strip_prefix('$') == Some(name));
    match named.rfind(|it| it.from <= at && scopes.contains(&it.scope))?.meaning {
        facts::Meaning::Local(value) => Some(In(file, value)),
        _ => None,
    }
}
