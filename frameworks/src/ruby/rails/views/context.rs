//! What a name means in a template or a helper: a local, a helper, or a variable of the controller.

use kg_languages::ruby::inflection::plural;
use kg_model::facts::{Expr, Projection};
use kg_model::{FileIx, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Code, ExprRef, Meaning, Provided, Provisions, Type};

use super::template_name;
use crate::ruby::rails::arguments::word;
use crate::ruby::rails::classes::{
    body_around, class_named, instance_method, methods_named, nearest,
};
use crate::ruby::rails::{method_giving, records};

/// A local is typed by this many of the calls that give it.
const MAX_GIVERS: usize = 8;

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    for call in code.calls().filter(|it| it.name == "helper_method") {
        let Some(class) = body_around(code, &call) else { continue };
        for name in call.positional().filter_map(|it| word(code, it)) {
            provisions.add(("helper method", name), class);
        }
    }
}

pub fn bare_name(code: &mut Code, at: ExprRef, name: &str) -> Option<Meaning> {
    let file = at.0;
    if name == "helper" && code.path_of(file).as_str().contains("spec/helpers/") {
        let view = code.outside_type("RailsView", []);
        return Some(method_giving(code, view));
    }
    let template = template_name(code, file);
    if name.starts_with(char::is_uppercase)
        || template.is_none() && code.path_of(file).extension() != Some("erb")
    {
        return None;
    }
    // A local of the template itself is no helper, even if its value is not known.
    if matches!(code.expr(at), Expr::Name { .. })
        && code.binding(at).is_some()
        && !name.starts_with('@')
    {
        return None;
    }
    let owner = template.map_or_else(|| component_of(code, file), |_| None);
    if name.starts_with('@') {
        let class = owner.or_else(|| controller_of(code, file))?;
        return code.member_of(class, &format!("#{name}")).map(Meaning::symbol);
    }
    if let Some(component) = owner {
        return instance_method(code, component, name).map(Meaning::symbol);
    }
    match local(code, template?, name) {
        Some(ty) => Some(method_giving(code, ty)),
        None => helper(code, file, name),
    }
}

/// All helpers are mixed into one object, which a controller reaches as `helpers`.
pub fn member(code: &mut Code, receiver: &Type, name: &str) -> Option<Meaning> {
    let class = code.class_of(receiver);
    if name == "helpers" || name == "view_context" {
        class?;
        let view = code.outside_type("RailsView", []);
        return Some(method_giving(code, view));
    }
    let from = match class {
        Some(class)
            if is_helper(code, class.file) && code.symbol(class).kind == SymbolKind::Trait =>
        {
            class.file
        }
        None if code.outside_class_of(receiver)? == "RailsView" => code.file(),
        _ => return None,
    };
    (!receiver.is_class()).then(|| helper(code, from, name))?
}

pub fn is_helper(code: &Code, file: FileIx) -> bool {
    code.path_of(file).as_str().contains("app/helpers/")
}

/// The controller or the mailer that a template's folder is named after. Every controller has what
/// `ApplicationController` has.
pub(super) fn controller_of(code: &mut Code, file: FileIx) -> Option<SymbolRef> {
    let name = template_name(code, file)?;
    let mut folders = name.match_indices('/').rev().map(|it| &name[..it.0]);
    let own = folders.find_map(|folder| {
        let mailer = if folder.ends_with("mailer") { class_named(code, folder) } else { None };
        mailer.or_else(|| class_named(code, &format!("{folder}_controller")))
    });
    own.or_else(|| class_named(code, "application_controller"))
}

/// The class beside a template such as `app/components/card_component.html.erb`.
fn component_of(code: &mut Code, file: FileIx) -> Option<SymbolRef> {
    let (_, below) = code.path_of(file).as_str().rsplit_once("app/components/")?;
    class_named(code, below.split('.').next()?)
}

fn local(code: &mut Code, partial: &str, name: &str) -> Option<Type> {
    let givers = code.provided(("local", partial, name));
    let given = |it: &Provided| {
        let ty = code.type_of(it.expr?);
        Some(if it.text == "collection" { code.project(&ty, Projection::Element) } else { ty })
    };
    let ty = Type::either(Vec::from_iter(givers.iter().take(MAX_GIVERS).filter_map(given)));
    // `render @story` gives `stories/_story` its `story`.
    if !ty.is_known()
        && partial
            .strip_suffix(name)
            .and_then(|it| it.strip_suffix("/_"))
            .is_some_and(|it| it == plural(name))
        && let Some(model) = class_named(code, name).filter(|&it| records::is_model(code, it))
    {
        return Some(Type::instance_of(model));
    }
    (!givers.is_empty()).then_some(ty)
}

/// A helper whose name several modules have stays unresolved.
fn helper(code: &mut Code, from: FileIx, name: &str) -> Option<Meaning> {
    let exposing = code.provided(("helper method", name));
    let is_instance =
        |it: &&Provided| is_helper(code, it.symbol.file) && !code.symbol(it.symbol).is_static;
    let helpers = Vec::from_iter(methods_named(code, name).iter().filter(is_instance).cloned());
    let is_in_module = |it: &&Provided| {
        code.parent(it.symbol).is_some_and(|it| code.symbol(it).kind == SymbolKind::Trait)
    };
    let own = Vec::from_iter(nearest(code, from, &helpers).into_iter().filter(is_in_module));
    let method = match (&own[..], exposing) {
        ([only], []) => only.symbol,
        ([], [first, others @ ..]) => {
            let of_view = controller_of(code, from).and_then(|it| instance_method(code, it, name));
            of_view.or_else(|| {
                instance_method(code, first.symbol, name).filter(|_| others.is_empty())
            })?
        }
        _ => return None,
    };
    Some(Meaning::symbol(method))
}
