//! What binding a request, validating it and writing a response use of the project's classes.

use kg_model::{EdgeKind, ReferenceKind, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Code, Output, Spot, Type, lists};

use crate::jvm::{annotations, lombok, properties};

/// How many classes are followed from one argument or result.
const MAX_CLASSES: usize = 32;
/// With one of these, Jackson may leave out a property or write it in another way.
const CUSTOMISED: &str = "JsonIgnoreProperties JsonIncludeProperties JsonSerialize JsonDeserialize \
    JsonView JsonFilter JsonAutoDetect JsonIdentityInfo JsonBackReference";

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Read,
    Write,
}

/// A getter, a setter or a field through which a property is read or written.
struct Property {
    member: SymbolRef,
    holds: Type,
    is_customised: bool,
}

/// `declared` is the method with the mapping, whose parameters may have the annotations. A binder
/// may forbid a form to set some properties.
pub(super) fn link_arguments(
    code: &mut Code,
    handler: SymbolRef,
    declared: SymbolRef,
    has_binder: bool,
    out: &mut Output,
) {
    let at = code.spot_of(handler);
    for (place, ty) in code.parameter_types(handler).into_iter().enumerate() {
        let own = code.annotations_of(handler).chain(code.annotations_of(declared));
        let names =
            Vec::from_iter(own.filter(|it| it.parameter == Some(place)).map(|it| it.call.name));
        let has = |wanted| names.iter().any(|it| lists(wanted, it));
        let classes = properties::classes_in(code, ty);
        if has("Valid Validated") {
            classes.iter().for_each(|&class| link_constraints(code, at, class, out));
        }
        if has("RequestBody") {
            link_properties(code, at, classes, Direction::Write, true, out);
        } else if names.iter().all(|it| lists("ModelAttribute Valid Validated", it)) {
            // Without an annotation, a resolver of the project's own may supply the argument.
            for class in classes {
                for property in properties_of(code, class, Direction::Write, false) {
                    let kind = kind_of(code, property.member, Direction::Write);
                    out.edge(at, property.member, kind, !names.is_empty() && !has_binder);
                }
            }
        }
    }
}

pub(super) fn link_result(code: &mut Code, handler: SymbolRef, result: Type, out: &mut Output) {
    let (at, classes) = (code.spot_of(handler), properties::classes_in(code, result));
    let is_sure = code.annotation(handler, "JsonView").is_none();
    link_properties(code, at, classes, Direction::Read, is_sure, out);
}

/// `binder.setValidator(new PetValidator())` has the validator run, and so does a constraint that names one.
pub(super) fn link_validators(code: &mut Code, out: &mut Output) {
    for call in code.calls().filter(|it| matches!(it.name, "setValidator" | "addValidators")) {
        for argument in call.positional() {
            let ty = code.type_of(argument);
            let Some(class) = code.class_of(&ty) else { continue };
            for method in properties::methods(code, class, "supports validate") {
                out.call(code.spot(call.at), method);
            }
        }
    }
    for constraint in code.annotations().filter(|it| it.call.name == "Constraint") {
        for method in validators(code, constraint.on) {
            out.call(constraint.spot, method);
        }
    }
}

/// The project's own constraints on a class and its members.
fn link_constraints(code: &mut Code, at: Spot, class: SymbolRef, out: &mut Output) {
    for member in properties::members(code, class).into_iter().chain([class]) {
        for annotation in code.annotations_of(member).filter(|it| it.parameter.is_none()) {
            let Some(constraint) = code.target(annotation.call.callee) else { continue };
            validators(code, constraint).into_iter().for_each(|method| out.call(at, method));
        }
    }
}

fn validators(code: &mut Code, constraint: SymbolRef) -> Vec<SymbolRef> {
    let Some(annotation) = code.annotation(constraint, "Constraint") else { return Vec::new() };
    let mut methods = Vec::new();
    for given in annotations::values(code, &annotation, "validatedBy") {
        if let Some(class) =
            annotations::class_literal(code, given).and_then(|it| code.class_of(&it))
        {
            methods.extend(properties::methods(code, class, "initialize isValid"));
        }
    }
    methods
}

/// Links the properties of `classes`, and those of the classes that they hold.
fn link_properties(
    code: &mut Code,
    at: Spot,
    classes: Vec<SymbolRef>,
    direction: Direction,
    is_sure: bool,
    out: &mut Output,
) {
    let (mut all, mut next) = (Vec::from_iter(classes.into_iter().map(|it| (it, is_sure))), 0);
    while let Some(&(class, is_sure)) = all.get(next).filter(|_| next < MAX_CLASSES) {
        next += 1;
        let is_sure = is_sure && code.annotation(class, CUSTOMISED).is_none();
        for property in properties_of(code, class, direction, true) {
            let is_sure = is_sure && !property.is_customised;
            out.edge(at, property.member, kind_of(code, property.member, direction), is_sure);
            for held in properties::classes_in(code, property.holds) {
                if all.iter().all(|it| it.0 != held) {
                    all.push((held, is_sure));
                }
            }
        }
    }
}

fn properties_of(
    code: &mut Code,
    class: SymbolRef,
    direction: Direction,
    is_json: bool,
) -> Vec<Property> {
    if code.symbol(class).kind == SymbolKind::Enum {
        return Vec::new();
    }
    let members = properties::members(code, class);
    let name_of = |code: &Code, it: SymbolRef| match code.symbol(it).kind {
        SymbolKind::Field => Some(code.symbol(it).name.to_string()),
        _ => properties::read_by(code, it).or_else(|| properties::written_by(code, it)),
    };
    // An annotation on the field, the getter or the setter counts for all three.
    let marked = |code: &Code, names| {
        let found = members.iter().filter(|&&it| is_json && code.annotation(it, names).is_some());
        Vec::from_iter(found.filter_map(|&it| name_of(code, it)))
    };
    let (mut done, customised) = (marked(code, "JsonIgnore"), marked(code, CUSTOMISED));
    let (fields, methods): (Vec<_>, _) =
        members.iter().partition(|&&it| code.symbol(it).kind == SymbolKind::Field);
    let mut found = Vec::new();
    for &member in methods.into_iter().chain(fields) {
        let name = name_of(code, member).filter(|it| !done.contains(it));
        let Some(name) = name.filter(|_| is_used(code, member, direction)) else { continue };
        let holds = match code.parameter_types(member).pop() {
            Some(parameter) => parameter,
            None => properties::value_of(code, member),
        };
        found.push(Property { member, holds, is_customised: customised.contains(&name) });
        done.push(name);
    }
    found
}

fn is_used(code: &Code, member: SymbolRef, direction: Direction) -> bool {
    let symbol = code.symbol(member);
    let is_marked = code.annotation(member, "JsonProperty").is_some();
    match (symbol.kind, direction) {
        _ if symbol.is_static => false,
        (SymbolKind::Field, _) if symbol.is_exported() || is_marked => true,
        (SymbolKind::Field, Direction::Read) => lombok::has_getter(code, member),
        // Jackson writes straight to a field that has only a getter.
        (SymbolKind::Field, Direction::Write) => {
            lombok::has_setter(code, member) || lombok::has_getter(code, member)
        }
        _ if !symbol.is_exported() => false,
        (_, Direction::Read) => properties::read_by(code, member).is_some(),
        (_, Direction::Write) => properties::written_by(code, member).is_some(),
    }
}

fn kind_of(code: &Code, member: SymbolRef, direction: Direction) -> EdgeKind {
    match direction {
        _ if code.symbol(member).kind.is_function() => EdgeKind::Calls,
        Direction::Read => EdgeKind::References(ReferenceKind::Read),
        Direction::Write => EdgeKind::References(ReferenceKind::Write),
    }
}
