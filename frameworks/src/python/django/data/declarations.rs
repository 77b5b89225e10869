//! The fields that forms, serializers, admin classes, views and a model's `Meta` list by name.

use kg_model::ReferenceKind::{self, Read};
use kg_model::SymbolRef;
use kg_resolvers::framework::{
    Call, Code, ExprRef, Output, Provided, Provisions, Spot, Type, lists,
};

use super::flow::model_of;
use super::lookups::Lookups;
use crate::python::django::classes::{Class, Kind, attribute, option};
use crate::python::django::hooks::depend;
use crate::python::django::values::{first_value, items};

const MODEL_OPTIONS: &str = "ordering unique_together index_together indexes constraints \
    get_latest_by order_with_respect_to";
const MODEL_ATTRIBUTES: &str = "USERNAME_FIELD EMAIL_FIELD REQUIRED_FIELDS";
const FORM_OPTIONS: &str = "exclude widgets labels help_texts error_messages field_classes \
    read_only_fields extra_kwargs";
const VIEW_ATTRIBUTES: &str = "fields ordering ordering_fields search_fields filterset_fields \
    lookup_field slug_field date_field";
const ADMIN_ATTRIBUTES: &str = "ordering search_fields exclude raw_id_fields autocomplete_fields \
    date_hierarchy list_select_related list_editable list_filter filter_horizontal filter_vertical \
    prepopulated_fields";
/// These may name a method of the admin class too.
const ADMIN_COLUMNS: &str = "list_display list_display_links readonly_fields fields actions";

pub(crate) fn provide(code: &mut Code, provisions: &mut Provisions) {
    let decorators = code.annotations().filter(|it| it.call.name == "register");
    let mut pairs = Vec::from_iter(
        decorators.flat_map(|it| it.call.positional().map(move |model| (model, it.on))),
    );
    for call in code.calls().filter(|it| it.name == "register") {
        if let (Some(model), Some(admin)) = (call.nth(0), call.argument(1, "admin_class")) {
            pairs.extend(code.target(admin).map(|it| (model, it)));
        }
    }
    for property in code.symbols().filter(|&it| code.symbol(it).is_property) {
        provisions.add(("django property", code.symbol(property).name.as_str()), property);
    }
    for (model, admin) in pairs {
        if code.symbol(admin).kind.is_type() && Class::of(code, admin).kind == Some(Kind::Admin) {
            provisions.add(("django admin", admin), Provided::from(model));
        }
    }
}

pub(crate) fn link(code: &mut Code, class: &Class, out: &mut Output) {
    let own = class.symbol;
    let meta = code.member_of(own, "Meta");
    if class.kind != Some(Kind::Model) && !class.bases.is_empty() {
        keep_namesake_properties(code, class, out);
    }
    let model = match class.kind {
        Some(Kind::Model) => Some(Type::instance_of(own)),
        Some(Kind::Form | Kind::Serializer | Kind::View | Kind::Admin) => model_of(code, own),
        _ => return,
    };
    if class.kind == Some(Kind::Serializer) {
        link_serializer_fields(code, own, model.as_ref(), out);
    }
    let Some(model) = &model else { return };
    let lookups = Lookups { model, kind: Read, from: None };
    let lists_of = |code: &Code, holder: Option<SymbolRef>, names: &str| {
        let members = holder.map_or_else(Vec::new, |it| code.children(it)).into_iter();
        let listed = members.filter(|&it| lists(names, &code.symbol(it).name));
        Vec::from_iter(listed.filter_map(|it| first_value(code, it)))
    };
    let plain = match class.kind {
        Some(Kind::Model) => {
            [lists_of(code, meta, MODEL_OPTIONS), lists_of(code, Some(own), MODEL_ATTRIBUTES)]
                .concat()
        }
        Some(Kind::View) => lists_of(code, Some(own), VIEW_ATTRIBUTES),
        Some(Kind::Admin) => {
            let mut columns = lists_of(code, Some(own), ADMIN_COLUMNS);
            columns.extend(fieldsets(code, own));
            columns.into_iter().for_each(|it| link_columns(code, own, it, &lookups, out));
            lists_of(code, Some(own), ADMIN_ATTRIBUTES)
        }
        _ => {
            link_model_fields(code, class, model, out);
            lists_of(code, meta, FORM_OPTIONS)
        }
    };
    plain.into_iter().for_each(|it| lookups.names(code, it, out));
}

/// A serializer, a schema or a table with `total = IntegerField()` reads the `total` of whatever it is given.
fn keep_namesake_properties(code: &Code, class: &Class, out: &mut Output) {
    for field in class.members(code).into_iter().filter(|&it| code.symbol(it).kind.is_data()) {
        for property in code.provided(("django property", code.symbol(field).name.as_str())) {
            out.keep(class.symbol, property.symbol);
        }
    }
}

/// The class itself depends on what its `Meta.fields` lists, since nothing uses `Meta`.
fn link_model_fields(code: &mut Code, class: &Class, model: &Type, out: &mut Output) {
    let own = class.symbol;
    // What a base in another file lists has no place in this class's text.
    let spot = |code: &Code, at: ExprRef| match at.0 == own.file {
        true => Spot { from: own, ..code.spot(at) },
        false => code.spot_of(own),
    };
    let listed = option(code, own, "fields");
    let (lookups, stored) = (Lookups { model, kind: Read, from: Some(own) }, code.class_of(model));
    if let Some(stored) = stored {
        out.reference(code.spot_of(own), stored, ReferenceKind::Type);
    }
    if listed.is_none_or(|it| code.text(it).as_deref() == Some("__all__")) {
        let excluded = option(code, own, "exclude").map_or_else(Vec::new, |it| code.texts(it));
        for holder in stored.map_or_else(Vec::new, |it| code.lineage(it)) {
            for field in code.children(holder) {
                let name = code.symbol(field).name.as_str();
                let is_field =
                    code.provided(("django field", name)).iter().any(|it| it.symbol == field);
                if is_field && !excluded.iter().any(|it| it == name) {
                    out.reference(code.spot_of(own), field, Read);
                }
            }
        }
        return;
    }
    let mut names = listed.map_or_else(Vec::new, |it| items(code, it));
    // A filter set may give a dictionary from each field to its lookups.
    if let Some(dictionary) = listed.filter(|&it| !code.entries(it).is_empty() && it.0 == own.file)
    {
        lookups.names(code, dictionary, out);
        names.clear();
    }
    for item in names {
        let Some(name) = code.text(item) else { continue };
        let (at, declared) = (spot(code, item), code.member_of(own, &name));
        let declared = declared.and_then(|it| Some((it, code.call(first_value(code, it)?)?)));
        declared.iter().for_each(|it| out.reference(at, it.0, Read));
        let has_own_source = |(_, call): (_, Call)| {
            call.name == "SerializerMethodField" || call.keyword("source").is_some()
        };
        if !declared.is_some_and(has_own_source) {
            lookups.path(code, &name, at, "__", out);
        }
    }
}

/// For `source="owner.name"`, and the `get_total` of `total = SerializerMethodField()`.
fn link_serializer_fields(
    code: &mut Code,
    serializer: SymbolRef,
    model: Option<&Type>,
    out: &mut Output,
) {
    for field in code.children(serializer) {
        let Some(call) = first_value(code, field).and_then(|it| code.call(it)) else { continue };
        if call.name == "SerializerMethodField" {
            let given = call.argument(0, "method_name");
            let name = given
                .and_then(|it| code.text(it))
                .unwrap_or_else(|| format!("get_{}", code.symbol(field).name));
            if let Some(method) = code.member_of(serializer, &name) {
                out.call(given.map_or(code.spot_of(field), |it| code.spot(it)), method);
            }
        } else if let Some(model) = model {
            let (path, at) = match call.keyword("source") {
                Some(source) => (code.partial_text(source), code.spot(source)),
                None => (code.symbol(field).name.to_string(), code.spot_of(field)),
            };
            Lookups { model, kind: Read, from: None }.path(code, &path, at, ".", out);
        }
    }
}

fn link_columns(
    code: &mut Code,
    admin: SymbolRef,
    list: ExprRef,
    lookups: &Lookups,
    out: &mut Output,
) {
    for row in items(code, list) {
        for column in items(code, row) {
            let own = code.text(column).and_then(|it| code.member_of(admin, &it));
            match own.filter(|&it| code.symbol(it).kind.is_function()) {
                Some(method) => depend(code, code.spot(column), method, out),
                None => lookups.names(code, column, out),
            }
        }
    }
}

/// The lists in `fieldsets = [("Title", {"fields": […]})]`.
fn fieldsets(code: &mut Code, admin: SymbolRef) -> Vec<ExprRef> {
    let sets = attribute(code, admin, "fieldsets").map_or_else(Vec::new, |it| items(code, it));
    let options = Vec::from_iter(sets.into_iter().filter_map(|it| code.items(it).pop()));
    options.into_iter().filter_map(|it| code.entry(it, "fields")).collect()
}
