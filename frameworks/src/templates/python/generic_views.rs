//! The templates of Django's class-based views, and the objects and forms that they offer.

use kg_model::{SymbolKind, SymbolRef};
use kg_resolvers::framework::{Code, Type, lists};

use super::context::Gatherer;
use crate::templates::engine::{self, Entry, Member};

const LIST_VIEWS: &str = "ListView MultipleObjectMixin *ArchiveView FilterView";
const OBJECT_VIEWS: &str = "DetailView CreateView UpdateView DeleteView SingleObjectMixin";
/// What follows the model's name in the template of a view that names none.
const SUFFIXES: &[(&str, &str)] = &[
    ("ListView", "list"),
    ("DetailView", "detail"),
    ("CreateView UpdateView", "form"),
    ("DeleteView", "confirm_delete"),
];

/// The class that `symbol` is, or whose template it names, as `template_name` does.
pub(super) fn holder(code: &Code, symbol: SymbolRef) -> Option<SymbolRef> {
    let is_class = |it: &SymbolRef| code.symbol(*it).kind == SymbolKind::Class;
    let names_template =
        lists("template_name template get_template_names", &code.symbol(symbol).name);
    Some(symbol)
        .filter(is_class)
        .or(code.parent(symbol).filter(|it| names_template && is_class(it)))
}

/// A `ListView` with `model = Book` in the application `shop` renders `shop/book_list.html`.
pub(super) fn default_templates(code: &mut Code) -> Vec<(SymbolRef, String)> {
    let fields = code.symbols().filter(|&it| code.symbol(it).name == "model");
    let views = Vec::from_iter(
        fields.filter_map(|it| code.parent(it)).filter(|&it| !code.symbol(it).bases.is_empty()),
    );
    let mut default_of = |view: SymbolRef| {
        let (_, suffix) = SUFFIXES.iter().find(|it| code.derives_from(view, it.0))?;
        let overrides = ["template_name", "template_name_suffix", "get_template_names"];
        if overrides.iter().any(|it| code.member_of(view, it).is_some()) {
            return None;
        }
        let model = attribute(code, view, "model").and_then(|it| code.class_of(&it))?;
        let folder = code.path_of(model.file).folder();
        let application = folder.as_str().rsplit('/').find(|it| *it != "models")?;
        Some((
            view,
            format!("{application}/{}_{suffix}.html", code.symbol(model).name.to_lowercase()),
        ))
    };
    views.into_iter().filter_map(&mut default_of).collect()
}

pub(super) fn add_context(code: &mut Code, view: SymbolRef, gatherer: &mut Gatherer) {
    // A base outside the project adds entries of its own.
    gatherer.map.is_open = true;
    for member in code.lineage(view).into_iter().flat_map(|it| code.children(it)) {
        match code.symbol(member).name.as_str() {
            "get_context_data" | "get_context" => gatherer.pending.extend(code.results(member)),
            "extra_context" => gatherer.pending.extend(code.initialiser(member)),
            _ => {}
        }
    }
    let mut add = |name: &str, ty| gatherer.map.entries.push((name.into(), Entry::Typed(ty)));
    if code.derives_from(view, "*View") {
        add("view", Type::instance_of(view));
    }
    if let Some(form) = attribute(code, view, "form_class") {
        add("form", form.instance());
    }
    let is_list = code.derives_from(view, LIST_VIEWS);
    let Some(model) =
        model_of(code, view).filter(|_| is_list || code.derives_from(view, OBJECT_VIEWS))
    else {
        return;
    };
    let (mut ty, end) = (Type::instance_of(model), if is_list { "_list" } else { "" });
    if is_list {
        ty = code.outside_type("list", [ty]);
        add("page_obj", ty.clone());
    }
    let chosen = code.member_of(view, "context_object_name").and_then(|it| code.initialiser(it));
    let name = chosen.and_then(|it| code.text(it));
    add(
        &name.unwrap_or_else(|| code.symbol(model).name.to_lowercase().to_string() + end),
        ty.clone(),
    );
    add(&format!("object{end}"), ty);
}

/// The `form.title` of a `ModelForm` that does not declare it stands for the field of its model.
pub(super) fn member(code: &mut Code, object: &Type, name: &str) -> Member {
    let member = engine::member(code, object, name);
    if member.symbol.is_some() {
        return member;
    }
    let form = code.class_of(object).filter(|&it| code.derives_from(it, "ModelForm"));
    let options = form.and_then(|it| code.member_of(it, "Meta"));
    let model =
        options.and_then(|it| attribute(code, it, "model")).and_then(|it| code.class_of(&it));
    let field = model.and_then(|it| code.member_of(it, name));
    Member { symbol: field.filter(|&it| code.symbol(it).kind == SymbolKind::Field), ..member }
}

/// From `model = Book`, or from `queryset = Book.objects.filter(…)`.
fn model_of(code: &mut Code, view: SymbolRef) -> Option<SymbolRef> {
    if let Some(model) = attribute(code, view, "model") {
        return code.class_of(&model);
    }
    let mut start = code.member_of(view, "queryset").and_then(|it| code.initialiser(it))?;
    while let Some(receiver) = code.call(start).and_then(|it| it.receiver) {
        start = receiver;
    }
    start.1 = code.facts_of(start.0).root_of(start.1);
    code.target(start).filter(|&it| code.symbol(it).kind == SymbolKind::Class)
}

fn attribute(code: &mut Code, view: SymbolRef, name: &str) -> Option<Type> {
    let value = code.member_of(view, name).and_then(|it| code.initialiser(it))?;
    Some(code.type_of(value))
}
