//! MapStruct: the properties that the generated body of a mapper's method copies.

use kg_model::{EdgeKind, Flag, ReferenceKind, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Call, Code, Output, Spot, Type, lists};

use crate::jvm::{annotations, properties};

/// How many pairs of classes are followed from one method.
const MAX_PAIRS: usize = 16;

/// A mapper's method, with the classes that it copies from and to.
struct Conversion<'w> {
    method: SymbolRef,
    /// Each with the name of its parameter.
    sources: Vec<(&'w str, SymbolRef)>,
    target: SymbolRef,
    /// Whether it makes one new object, so that MapStruct may use it for a property or an item.
    is_reusable: bool,
}

pub(super) fn link(code: &mut Code, out: &mut Output) {
    for mapper in code.annotations().filter(|it| lists("Mapper MapperConfig", it.call.name)) {
        // The generated code for `@Mapper(uses = Dates.class)` may call any method of `Dates`.
        for given in annotations::values(code, &mapper, "uses") {
            let used = annotations::class_literal(code, given).and_then(|it| code.class_of(&it));
            for member in used.map(|it| properties::members(code, it)).unwrap_or_default() {
                out.keep(mapper.on, member);
            }
        }
        // MyBatis has a `@Mapper` too.
        if !code.imports("org.mapstruct") {
            continue;
        }
        let methods = code.children(mapper.on).into_iter();
        let all = Vec::from_iter(methods.filter_map(|it| conversion(code, it)));
        for own in &all {
            if is_generated(code, own.method, mapper.on) {
                link_generated(code, own, &all, out);
            }
        }
    }
}

/// MapStruct writes the body of each method that has none.
fn is_generated(code: &Code, method: SymbolRef, mapper: SymbolRef) -> bool {
    let symbol = code.symbol(method);
    let has_body = symbol.is_static || symbol.flags.has(Flag::DefaultMethod);
    symbol.flags.has(Flag::Abstract) || code.symbol(mapper).kind.is_interface() && !has_body
}

fn conversion<'w>(code: &mut Code<'_, 'w>, method: SymbolRef) -> Option<Conversion<'w>> {
    if code.symbol(method).kind != SymbolKind::Method
        || code.annotation(method, "BeforeMapping AfterMapping ObjectFactory").is_some()
    {
        return None;
    }
    let result = properties::value_of(code, method);
    let mut is_reusable =
        code.class_of(&result).is_some() && code.annotation(method, "Named").is_none();
    let (mut sources, mut target) = (Vec::new(), class_in(code, result));
    let names = properties::parameter_names(code, method);
    for (place, (name, ty)) in names.into_iter().zip(code.parameter_types(method)).enumerate() {
        let has = |wanted| {
            code.annotations_of(method)
                .any(|it| it.parameter == Some(place) && it.call.name == wanted)
        };
        if has("MappingTarget") {
            (target, is_reusable) = (class_in(code, ty), false);
        } else if !has("Context") {
            sources.extend(class_in(code, ty).map(|it| (name, it)));
        }
    }
    Some(Conversion { method, sources, target: target?, is_reusable })
}

fn link_generated(code: &mut Code, own: &Conversion, all: &[Conversion], out: &mut Output) {
    let at = code.spot_of(own.method);
    let (mut pairs, mut settled) = (Vec::new(), Vec::new());
    for rule in rules(code, own.method) {
        let Some(target) = rule.keyword("target").and_then(|it| code.text(it)) else { continue };
        link_named_methods(code, at, &rule, out);
        if rule.keyword("ignore").is_some() {
            settled.push(target);
            continue;
        }
        let written = link_path(code, at, own.target, &target, ReferenceKind::Write, out);
        let given = rule.keyword("source").and_then(|it| code.text(it));
        let is_computed = rule.keyword("expression").or(rule.keyword("constant")).is_some();
        let path = given.as_ref().unwrap_or(&target);
        for &(name, class) in own.sources.iter().filter(|_| !is_computed) {
            // A path may start with the parameter, as in `order.buyer.name`.
            let rest = path.strip_prefix(name).and_then(|it| it.strip_prefix('.'));
            let read = link_path(code, at, class, rest.unwrap_or(path), ReferenceKind::Read, out);
            if rule.keyword("qualifiedByName").is_none() {
                pairs.extend(read.zip(written));
            }
        }
        settled.push(target);
    }
    let settings = code.annotation(own.method, "BeanMapping");
    let is_by_name = settings.is_none_or(|it| it.call.keyword("ignoreByDefault").is_none());
    let roots =
        Vec::from_iter(own.sources.iter().map(|it| (it.1, own.target)).filter(|_| is_by_name));
    pairs.splice(0..0, roots.iter().copied());
    // The rules of another method may leave out any property.
    let is_sure = code.annotation(own.method, "Inherit*").is_none();
    let is_of_items = code.parameter_types(own.method).iter().all(|it| code.class_of(it).is_none());
    for next in 0..MAX_PAIRS {
        let Some(&(source, target)) = pairs.get(next) else { break };
        let is_root = next < roots.len();
        let converter = all.iter().find(|it| {
            it.is_reusable
                && it.target == target
                && matches!(it.sources[..], [(_, only)] if only == source)
        });
        if let Some(converter) = converter.filter(|_| !is_root || is_of_items) {
            out.call(at, converter.method);
            continue;
        }
        if source == target && !is_root {
            continue;
        }
        for field in properties::members(code, target) {
            let symbol = code.symbol(field);
            let is_settled = is_root && settled.iter().any(|it| *it == symbol.name);
            if symbol.kind != SymbolKind::Field || symbol.is_static || is_settled {
                continue;
            }
            let Some(read) = accessor(code, source, &symbol.name, ReferenceKind::Read) else {
                continue;
            };
            let written =
                accessor(code, target, &symbol.name, ReferenceKind::Write).unwrap_or(field);
            link_use(code, at, read, ReferenceKind::Read, is_sure, out);
            link_use(code, at, written, ReferenceKind::Write, is_sure, out);
            let inner = class_held_by(code, read).zip(class_held_by(code, field));
            pairs.extend(inner.filter(|it| !pairs.contains(it)));
        }
    }
}

/// Each `@Mapping` of the method, also those inside `@Mappings`.
fn rules<'w>(code: &mut Code<'_, 'w>, method: SymbolRef) -> Vec<Call<'w>> {
    let mut rules = Vec::new();
    for annotation in code.annotations_of(method) {
        match annotation.call.name {
            "Mapping" => rules.push(annotation.call),
            "Mappings" => {
                let inner = annotations::values(code, &annotation, "value");
                rules.extend(inner.into_iter().filter_map(|it| code.call(it)));
            }
            _ => {}
        }
    }
    rules
}

/// `qualifiedByName = "short"` runs the mapper's method with `@Named("short")`.
fn link_named_methods(code: &mut Code, at: Spot, rule: &Call, out: &mut Output) -> Option<()> {
    let given = annotations::elements(code, rule.keyword("qualifiedByName")?);
    let names = Vec::from_iter(given.into_iter().filter_map(|it| code.text(it)));
    for method in code.children(code.parent(at.from)?) {
        let name =
            code.annotation(method, "Named").and_then(|it| annotations::text(code, &it, "value"));
        if name.is_some_and(|it| names.contains(&it)) {
            out.call(at, method);
        }
    }
    Some(())
}

/// Links each property of a path such as `buyer.name`, and gives the class that the last one holds.
fn link_path(
    code: &mut Code,
    at: Spot,
    class: SymbolRef,
    path: &str,
    kind: ReferenceKind,
    out: &mut Output,
) -> Option<SymbolRef> {
    path.split('.').try_fold(class, |class, name| {
        let member = accessor(code, class, name, kind)?;
        link_use(code, at, member, kind, true, out);
        let field = properties::field(code, class, name);
        class_held_by(code, field.unwrap_or(member))
    })
}

fn link_use(
    code: &Code,
    at: Spot,
    to: SymbolRef,
    kind: ReferenceKind,
    is_sure: bool,
    out: &mut Output,
) {
    let is_method = code.symbol(to).kind.is_function();
    out.edge(at, to, if is_method { EdgeKind::Calls } else { EdgeKind::References(kind) }, is_sure);
}

/// The getter or the setter of a property, or else its field, for which Lombok or a record has one.
fn accessor(
    code: &mut Code,
    class: SymbolRef,
    name: &str,
    kind: ReferenceKind,
) -> Option<SymbolRef> {
    let property =
        if kind == ReferenceKind::Read { properties::read_by } else { properties::written_by };
    let mut members = properties::members(code, class).into_iter();
    let method = members.find(|&it| property(code, it).is_some_and(|it| it == name));
    method.or_else(|| properties::field(code, class, name))
}

fn class_held_by(code: &mut Code, member: SymbolRef) -> Option<SymbolRef> {
    let ty = properties::value_of(code, member);
    class_in(code, ty)
}

/// The class of a value, or of its items. An enum is converted by its constants.
fn class_in(code: &Code, ty: Type) -> Option<SymbolRef> {
    properties::classes_in(code, ty).pop().filter(|&it| code.symbol(it).kind != SymbolKind::Enum)
}
