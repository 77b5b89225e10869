//! Lombok: the accessors, builders and constructors that it generates. A call of one is a use of the
//! field behind it.

use kg_model::facts::Expr;
use kg_model::{EdgeKind, ReferenceKind, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, Framework, Meaning, Output, Type};

use super::{annotations, properties};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "lombok",
    families: &["java"],
    packages: &["lombok"],
    types: "type @builder<T>",
    inert_decorators: "Data Getter Setter With Builder SuperBuilder Default Singular Accessors \
        NoArgsConstructor AllArgsConstructor RequiredArgsConstructor ToString EqualsAndHashCode \
        Slf4j XSlf4j Log Log4j Log4j2 CommonsLog SneakyThrows UtilityClass FieldDefaults \
        FieldNameConstants Jacksonized",
    link,
    member: Some(member),
    bare_name: Some(bare_name),
    ..Framework::BLANK
};

/// The type that stands for every generated builder. Its argument is the class that it builds.
const BUILDER: &str = "@builder";
const BUILDERS: &str = "Builder SuperBuilder";
const GETTERS: &str = "Getter Data Value";
const SETTERS: &str = "Setter Data";
const CONSTRUCTORS: &str =
    "AllArgsConstructor RequiredArgsConstructor NoArgsConstructor Data Value";

pub(super) fn has_getter(code: &Code, field: SymbolRef) -> bool {
    generates(code, field, "Getter", GETTERS)
}

pub(super) fn has_setter(code: &Code, field: SymbolRef) -> bool {
    generates(code, field, "Setter", SETTERS)
}

/// The fields that each generated constructor of the class takes.
pub(super) fn constructors(code: &Code, class: SymbolRef) -> Vec<Vec<SymbolRef>> {
    let has = |names| code.annotation(class, names).is_some();
    if !has(CONSTRUCTORS) {
        return Vec::new();
    }
    let is_declared = has("*ArgsConstructor")
        || code.children(class).iter().any(|&it| code.symbol(it).kind == SymbolKind::Constructor);
    let is_final = code
        .annotation(class, "FieldDefaults")
        .is_some_and(|it| it.call.keyword("makeFinal").is_some());
    let all = properties::own_fields(code, class);
    let is_required = |&it: &SymbolRef| {
        is_final
            || code.symbol(it).is_set_by_constructor
            || code.annotation(it, "NonNull").is_some()
    };
    let required = has("RequiredArgsConstructor") || has("Data") && !is_declared;
    let required = required.then(|| all.iter().copied().filter(is_required).collect());
    let whole = (has("AllArgsConstructor") || has("Value") && !is_declared).then_some(all);
    required.into_iter().chain(whole).collect()
}

fn link(code: &mut Code, out: &mut Output) {
    for call in code.calls() {
        note_construction(code, &call, out);
    }
    for class in code.symbols() {
        if !code.symbol(class).bases.is_empty() {
            note_implementations(code, class, out);
        }
    }
}

/// `new Parcel(5, flap)` writes the fields that the generated constructor takes.
fn note_construction(code: &mut Code, call: &Call, out: &mut Output) -> Option<()> {
    let is_new = matches!(code.expr(call.at), Expr::New { .. });
    let count = call.positional().count();
    let class = (is_new && count > 0).then(|| code.target(call.callee))??;
    let is_declared = |&it: &SymbolRef| {
        code.symbol(it).kind == SymbolKind::Constructor && properties::arity(code, it) == count
    };
    let fields = constructors(code, class).into_iter().find(|it| it.len() == count)?;
    let is_sure = !code.children(class).iter().any(is_declared);
    for field in fields {
        out.edge(code.spot(call.at), field, EdgeKind::References(ReferenceKind::Write), is_sure);
    }
    Some(())
}

/// The getter of a field `code` implements the `getCode()` of an interface.
fn note_implementations(code: &mut Code, class: SymbolRef, out: &mut Output) {
    let mut fields = properties::own_fields(code, class);
    fields.retain(|&it| has_getter(code, it));
    if fields.is_empty() {
        return;
    }
    let mut written = Vec::new();
    for method in properties::members(code, class) {
        let Some(name) = properties::read_by(code, method) else { continue };
        let field = fields.iter().find(|&&it| code.symbol(it).name == name);
        if let Some(&field) = field.filter(|_| !written.contains(&name))
            && code.parent(method) != Some(class)
        {
            out.edge(code.spot_of(field), method, EdgeKind::Overrides, true);
        }
        written.push(name);
    }
}

fn bare_name(code: &mut Code, at: ExprRef, name: &str) -> Option<Meaning> {
    if !["get", "is", "set", "with", "builder", "toBuilder"].iter().any(|it| name.starts_with(it)) {
        return None;
    }
    let this = code.this_at(at);
    let around = std::iter::successors(code.class_of(&this), |&it| code.parent(it));
    let classes = Vec::from_iter(around.filter(|&it| code.symbol(it).kind.is_type()));
    classes.into_iter().find_map(|it| member(code, &Type::instance_of(it), name))
}

fn member(code: &mut Code, receiver: &Type, name: &str) -> Option<Meaning> {
    let Some(class) = code.class_of(receiver) else {
        let is_builder = code.outside_class_of(receiver)? == BUILDER;
        return is_builder.then(|| builder_step(code, receiver, name))?;
    };
    accessor(code, receiver, class, name).or_else(|| factory(code, receiver, class, name))
}

fn accessor(code: &mut Code, receiver: &Type, class: SymbolRef, name: &str) -> Option<Meaning> {
    let is_fluent = |code: &Code, field| {
        let options = applying(code, field, "Accessors");
        options.is_some_and(|it| it.keyword("fluent").is_some())
    };
    let mut fields = properties::members(code, class);
    fields.retain(|&it| code.symbol(it).kind.is_data());
    fields.into_iter().find_map(|field| {
        let own = code.symbol(field).name.as_str();
        let is = |prefix| name.strip_prefix(prefix).is_some_and(|it| is_named_after(it, own));
        let gives = if (is("get") || is("is")) && has_getter(code, field) {
            field_type(code, receiver, field)
        } else if is("set") && has_setter(code, field)
            || is("with") && generates(code, field, "With Wither", "With Wither")
        {
            // A setter that does not chain gives nothing, so nothing can be asked of its result.
            receiver.instance()
        } else if name == own && is_fluent(code, field) {
            // The getter and the setter share their name, and only the arguments tell them apart.
            if has_setter(code, field) { Type::UNKNOWN } else { code.type_of_symbol(field) }
        } else {
            return None;
        };
        // `Parcel::getFlap` is a function, and not the value of the field.
        let is_reference = receiver.is_class()
            && code.symbol(field).kind == SymbolKind::Field
            && !code.symbol(field).is_static;
        let gives = if is_reference { Type::UNKNOWN } else { gives };
        Some(Meaning { symbol: Some(field), gives: Some(gives) })
    })
}

/// `builder()`, `toBuilder()`, and the `of` of `@AllArgsConstructor(staticName = "of")`.
fn factory(code: &mut Code, receiver: &Type, class: SymbolRef, name: &str) -> Option<Meaning> {
    let builder = built_by(code, class).and_then(|it| code.annotation(it, BUILDERS));
    let starts_builder = builder.is_some_and(|it| {
        let start = annotations::text(code, &it, "builderMethodName");
        name == "toBuilder" || name == start.as_deref().unwrap_or("builder")
    });
    let gives = if starts_builder {
        code.outside_type(BUILDER, [receiver.instance()])
    } else {
        let mut all = code.annotations_of(class);
        let names = "staticName staticConstructor";
        all.find(|it| annotations::text(code, it, names).is_some_and(|it| it == name))?;
        receiver.instance()
    };
    Some(Meaning { symbol: Some(class), gives: Some(gives) })
}

fn builder_step(code: &mut Code, builder: &Type, name: &str) -> Option<Meaning> {
    let built = builder.arguments().into_iter().next()?;
    let class = code.class_of(&built)?;
    let maker = built_by(code, class)?;
    let options = code.annotation(maker, BUILDERS)?;
    if name == annotations::text(code, &options, "buildMethodName").as_deref().unwrap_or("build") {
        let is_method = code.symbol(maker).kind == SymbolKind::Method;
        let gives = if is_method { properties::value_of(code, maker) } else { built };
        return Some(Meaning { symbol: Some(maker), gives: Some(gives) });
    }
    // A class may write some of its builder's methods itself.
    let members = properties::members(code, class);
    let partial = format!("{}Builder", code.symbol(class).name);
    let partial = members.iter().find(|&&it| code.symbol(it).name == partial);
    let written = partial.and_then(|&it| properties::methods(code, it, name).pop());
    let prefix = annotations::text(code, &options, "setterPrefix").unwrap_or_default();
    let set = name.strip_prefix(&prefix).unwrap_or(name);
    let is_plural = |code: &Code, field| {
        let own = &code.symbol(field).name;
        code.annotation(field, "Singular").is_some()
            && (is_singular_of(set, own)
                || name.strip_prefix("clear").is_some_and(|it| is_named_after(it, own)))
    };
    let fields = || members.iter().copied().filter(|&it| code.symbol(it).kind == SymbolKind::Field);
    let field = fields().find(|&it| code.symbol(it).name.eq_ignore_ascii_case(set));
    let field = field.or_else(|| fields().find(|&it| is_plural(code, it)));
    Some(Meaning { symbol: written.or(field).or(Some(maker)), gives: Some(builder.clone()) })
}

/// The class, or else its constructor or method, that has `@Builder`.
fn built_by(code: &Code, class: SymbolRef) -> Option<SymbolRef> {
    let has_builder = |&it: &SymbolRef| code.annotation(it, BUILDERS).is_some();
    let is_maker = |it: &SymbolRef| code.symbol(*it).kind.is_function() && has_builder(it);
    Some(class).filter(has_builder).or_else(|| code.children(class).into_iter().find(is_maker))
}

/// With the generic arguments of the receiver filled in.
fn field_type(code: &mut Code, receiver: &Type, field: SymbolRef) -> Type {
    let (found, ty) = code.member(receiver, &code.symbol(field).name);
    if found == Some(field) { ty } else { code.type_of_symbol(field) }
}

/// Whether the field has one of the annotations `own`, or its class one of `of_class`.
fn generates(code: &Code, field: SymbolRef, own: &str, of_class: &str) -> bool {
    match code.annotation(field, own) {
        Some(it) => it
            .call
            .argument(0, "value")
            .is_none_or(|level| code.facts_of(level.0).spelled_name(level.1) != Some("NONE")),
        None => code.parent(field).is_some_and(|it| code.annotation(it, of_class).is_some()),
    }
}

fn applying<'w>(code: &Code<'_, 'w>, field: SymbolRef, name: &str) -> Option<Call<'w>> {
    let own = code.annotation(field, name);
    Some(own.or_else(|| code.annotation(code.parent(field)?, name))?.call)
}

/// Whether `rest` is what follows `get` for this field. A boolean `isOpen` has `isOpen` and `setOpen`.
fn is_named_after(rest: &str, field: &str) -> bool {
    let (mut given, mut own) = (rest.chars(), field.chars());
    let starts_alike = given.next().zip(own.next()).is_some_and(|(a, b)| b.to_uppercase().eq([a]));
    starts_alike && given.eq(own)
        || rest.starts_with(char::is_uppercase) && field.strip_prefix("is") == Some(rest)
}

fn is_singular_of(word: &str, plural: &str) -> bool {
    let rest = plural.strip_prefix(word);
    matches!(rest, Some("s" | "es" | "ren"))
        || word.strip_suffix('y').is_some_and(|stem| plural.strip_prefix(stem) == Some("ies"))
}
