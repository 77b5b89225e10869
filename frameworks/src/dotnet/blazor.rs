//! Blazor: pages, components and their parameters, and what Razor files have from their imports.

use kg_languages::csharp::markup;
use kg_model::{EdgeKind, ReferenceKind, SymbolKind, SymbolRef};
use kg_resolvers::framework::{
    Annotation, Code, ExprRef, Framework, Meaning, Output, OutsideBase, Provisions, Route, Type,
    lists,
};

use super::markup::class_of_file;
use super::{aspnet, projects};
use crate::notation::from_braces;

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "razor",
    families: &["csharp"],
    is_shown_by: |files, _| {
        files.iter().any(|it| matches!(it.path.extension(), Some("razor" | "cshtml")))
    },
    entry_decorators: "JSInvokable",
    bases: &[OutsideBase {
        names: "ComponentBase LayoutComponentBase OwningComponentBase*",
        calls: "",
        finds_subclasses: false,
    }],
    provide,
    link,
    bare_name: Some(imported_member),
    ..Framework::BLANK
};

const LIFE_CYCLE: &str = "SetParametersAsync OnInitialized OnInitializedAsync OnParametersSet \
    OnParametersSetAsync OnAfterRender OnAfterRenderAsync ShouldRender Dispose DisposeAsync";
/// Parameters of the framework's own components that never take a string.
const CODE_PARAMETERS: &str = "Model EditContext Items ItemsProvider RouteData";

fn provide(code: &mut Code, provisions: &mut Provisions) {
    let is_razor = code.path().extension() == Some("razor");
    for class in code.symbols() {
        let symbol = code.symbol(class);
        if let Some((name, _)) =
            symbol.name.split_once('`').filter(|_| symbol.kind == SymbolKind::Class)
            && (is_razor || !symbol.is_partial && code.derives_from(class, "ComponentBase Input*"))
        {
            provisions.add(("generic component", name), class);
        }
    }
}

fn link(code: &mut Code, out: &mut Output) {
    if code.path().extension() != Some("razor") {
        return;
    }
    let class = class_of_file(code.file());
    // The host names the root component in a page or in a string.
    if lists("_Imports App Routes Main", code.path().stem()) {
        out.entry(class);
    }
    for name in LIFE_CYCLE.split_ascii_whitespace() {
        code.member_of(class, name).into_iter().for_each(|it| out.call(code.spot_of(class), it));
    }
    for annotation in code.annotations() {
        match (annotation.call.name, annotation.call.nth(0)) {
            (markup::PAGE, Some(path)) => {
                let path = from_braces(&code.partial_text(path));
                aspnet::serve(code, out, Route::new("GET", path, annotation.spot, Some(class)));
            }
            (markup::COMPONENT, Some(tag)) => link_component(code, out, &annotation, tag),
            _ => {}
        }
    }
}

fn link_component(code: &mut Code, out: &mut Output, element: &Annotation, tag: ExprRef) {
    // In `<Card><Header>…`, `Header` may be a parameter of the card.
    let parent = element.call.nth(1).and_then(|it| component(code, it));
    let name = code.facts().spelled_name(tag.1).unwrap_or_default();
    let is_parameter =
        |code: &Code, it| code.symbol(it).decorators.iter().any(|it| it == "Parameter");
    if let Some(content) =
        parent.and_then(|it| code.member_of(it, name)).filter(|&it| is_parameter(code, it))
    {
        return out.reference(element.spot, content, ReferenceKind::Write);
    }
    let component = component(code, tag);
    component
        .into_iter()
        .for_each(|it| out.reference(element.spot, it, ReferenceKind::Instantiate));
    let (mut name, mut parameter) = ("", None);
    for (keyword, argument) in element.call.keywords() {
        if !keyword.is_empty() {
            (name, parameter) = (keyword, component.and_then(|it| code.member_of(it, keyword)));
            parameter = parameter.filter(|&it| code.symbol(it).is_property);
            parameter
                .into_iter()
                .for_each(|it| out.reference(code.spot(argument), it, ReferenceKind::Write));
        } else if name.starts_with(char::is_uppercase) {
            link_word(code, out, argument, name, parameter);
        }
    }
}

/// The `Reload` of `OnSave="Reload"` is code, unless the parameter takes a string.
fn link_word(
    code: &mut Code,
    out: &mut Output,
    word: ExprRef,
    name: &str,
    parameter: Option<SymbolRef>,
) {
    let Some(target) = code.target(word) else { return };
    let symbol = code.symbol(target);
    let is_sure = match parameter.map(|it| code.type_of_symbol(it)) {
        Some(ty) if code.outside_class_of(&ty).is_some_and(|it| it == "string") => return,
        Some(_) => true,
        None if symbol.kind == SymbolKind::Method => {
            lists("On* *Changed *Click *Func *Provider", name)
        }
        None => lists(CODE_PARAMETERS, name) || symbol.name.starts_with('_'),
    };
    let kind = match symbol.kind {
        kind if kind.is_type() => ReferenceKind::Type,
        kind if kind.is_data() => ReferenceKind::Read,
        _ => ReferenceKind::Value,
    };
    out.edge(code.spot(word), target, EdgeKind::References(kind), is_sure);
}

/// The project's component that a tag names. A tag does not say how many type parameters that has.
fn component(code: &mut Code, tag: ExprRef) -> Option<SymbolRef> {
    let ty = code.spelled_type(tag);
    let Some(class) = code.class_of(&ty) else {
        let name = code.facts().spelled_name(tag.1)?;
        let [only] = projects::in_reach(code, code.provided(("generic component", name)))[..]
        else {
            return None;
        };
        return code.class_of(&Type::instance_of(only.symbol));
    };
    let is_razor =
        code.lineage(class).iter().any(|it| code.path_of(it.file).extension() == Some("razor"));
    // A model that is called `Card` is not what `<Card>` means.
    let has_base = code
        .ancestry(&ty)
        .iter()
        .any(|it| code.outside_class_of(it).is_some_and(|it| it != "object"));
    (is_razor || has_base).then_some(class)
}

/// What `@inject` or `@inherits` in an imports file gives each file below it.
fn imported_member(code: &mut Code, at: ExprRef, name: &str) -> Option<Meaning> {
    let path = code.path_of(Some(at.0).filter(|&it| code.is_project(SymbolRef::module_of(it)))?);
    let imports = match path.extension()? {
        "razor" => "_Imports.razor",
        "cshtml" => "_ViewImports.cshtml",
        _ => return None,
    };
    let project = projects::folder_of(code, at.0);
    let folders = path.ancestors().take_while(|it| it.as_str().len() >= project.as_str().len());
    let files = Vec::from_iter(folders.filter_map(|it| code.file_at(&it.join(imports)?)));
    let mut others = files.into_iter().filter(|&it| it != at.0);
    others.find_map(|it| code.member_of(class_of_file(it), name)).map(Meaning::symbol)
}
