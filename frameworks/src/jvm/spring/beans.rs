//! The container: which bean each injection point is given.

use kg_model::facts::Expr;
use kg_model::{EdgeKind, Flag, Name, ReferenceKind, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Annotation, Code, Output, Provisions, Spot, Type, lists};

use super::application::Application;
use crate::jvm::{annotations, lombok, properties};

const COMPONENTS: &str = "Component Service Repository Controller RestController Configuration \
    ControllerAdvice RestControllerAdvice SpringBootApplication AutoConfiguration TestConfiguration Named";
const INJECTED: &str = "Autowired Inject Resource";
/// A point of one of these types is given every bean of its last generic argument.
const COLLECTIONS: &str = "List Set Collection Map []";
const WRAPPERS: &str = "Optional ObjectProvider Provider ObjectFactory";
/// A point with more candidates than this gets no edges, unless it takes them all.
const MAX_POSSIBLE_BEANS: usize = 8;

/// A type, by the project's class or else by the name of an outside one.
#[derive(Hash)]
enum TypeKey {
    Project(SymbolRef),
    Outside(Name),
}

/// A field or a parameter that the container fills.
struct Point<'w> {
    at: Spot,
    name: &'w str,
    ty: Type,
    annotations: Vec<Annotation<'w>>,
}

pub(super) fn is_component(code: &mut Code, class: SymbolRef) -> bool {
    code.symbol(class).kind == SymbolKind::Class && annotations::has(code, class, COMPONENTS)
}

/// Whether no generic argument of `wanted` differs from what `given` has for it.
pub(super) fn has_same_arguments(code: &mut Code, given: &Type, wanted: &Type) -> bool {
    let name = |code: &Code, ty: &Type| (code.class_of(ty), code.outside_class_of(ty));
    if wanted.arguments().is_empty() {
        return true;
    }
    let seen_as = code.ancestry(given).into_iter().find(|it| name(code, it) == name(code, wanted));
    let arguments = seen_as.map(|it| it.arguments()).unwrap_or_default();
    arguments.iter().zip(wanted.arguments()).all(|(given, wanted)| {
        let (own, asked) = (name(code, given), name(code, &wanted));
        // `? extends Shape` is read as `Shape`, and a bare `?` as `Object`.
        own == (None, None)
            || asked == (None, None)
            || asked.1.as_deref() == Some("Object")
            || code.ancestry(given).iter().any(|it| name(code, it) == asked)
    })
}

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    for bean in code.symbols() {
        let symbol = code.symbol(bean);
        let is_bean = match symbol.kind {
            SymbolKind::Method => code.annotation(bean, "Bean").is_some(),
            _ => !symbol.flags.has(Flag::Abstract) && is_component(code, bean),
        };
        if !is_bean {
            continue;
        }
        let ty = type_of_bean(code, bean);
        for ancestor in code.ancestry(&ty) {
            key(code, &ancestor).into_iter().for_each(|key| provisions.add(("bean", key), bean));
        }
        provisions.add(("bean named", name_of(code, bean)), bean);
    }
}

pub(super) fn link(code: &mut Code, application: &Application, class: SymbolRef, out: &mut Output) {
    for point in points(code, class) {
        inject(code, application, &point, out);
    }
}

/// `@PreAuthorize("@access.mayEdit(#id)")` calls a method of the bean `access`.
pub(super) fn link_expressions(code: &mut Code, application: &Application, out: &mut Output) {
    let is_guard =
        |it: &Annotation| lists("PreAuthorize PostAuthorize PreFilter PostFilter", it.call.name);
    for guard in code.annotations().filter(is_guard) {
        let Some(given) = guard.call.argument(0, "value") else { continue };
        let (text, is_here) =
            (code.partial_text(given), matches!(code.expr(given), Expr::Text { .. }));
        for (start, _) in text.match_indices('@') {
            let called = text[start + 1..].split('(').next().and_then(|it| it.split_once('.'));
            let Some((name, method)) = called else { continue };
            let at = match is_here {
                true => Spot { from: guard.on, ..code.spot(given) }.shifted(start + name.len() + 2),
                false => guard.spot,
            };
            for bean in visible(code, application, ("bean named", name)) {
                let ty = type_of_bean(code, bean);
                code.member(&ty, method).0.into_iter().for_each(|method| out.call(at, method));
            }
        }
    }
}

fn points<'w>(code: &mut Code<'_, 'w>, class: SymbolRef) -> Vec<Point<'w>> {
    let (members, is_bean) = (code.children(class), is_component(code, class));
    let is_constructor = |it: &&SymbolRef| code.symbol(**it).kind == SymbolKind::Constructor;
    let declared = members.iter().filter(is_constructor).count();
    let generated =
        if is_bean && declared == 0 { lombok::constructors(code, class).pop() } else { None };
    let mut points = Vec::new();
    for &member in &members {
        let symbol = code.symbol(member);
        let is_filled = code.annotation(member, INJECTED).is_some()
            || code.annotation(member, "Bean").is_some()
            || symbol.kind == SymbolKind::Constructor && is_bean && declared == 1
            || generated.as_ref().is_some_and(|it| it.contains(&member));
        if !is_filled {
            continue;
        }
        if symbol.kind.is_data() {
            points.push(field_point(code, member));
            continue;
        }
        let names = properties::parameter_names(code, member);
        for (place, (name, ty)) in names.into_iter().zip(code.parameter_types(member)).enumerate() {
            // In Kotlin's `class Desk(val loans: Loans)`, the property has the annotations.
            let property = members.iter().find(|&&it| {
                let field = code.symbol(it);
                field.kind.is_data()
                    && field.name == name
                    && (symbol.start_line..=symbol.end_line).contains(&field.position.line)
            });
            let is_setter =
                symbol.kind == SymbolKind::Method && code.annotation(member, "Bean").is_none();
            let is_own = |it: &Annotation| it.parameter.map_or(is_setter, |it| it == place);
            let mut annotations = Vec::from_iter(code.annotations_of(member).filter(is_own));
            annotations.extend(property.into_iter().flat_map(|&it| code.annotations_of(it)));
            let at = code.spot_of(property.copied().unwrap_or(member));
            points.push(Point { at, name, ty, annotations });
        }
    }
    points
}

fn field_point<'w>(code: &mut Code<'_, 'w>, field: SymbolRef) -> Point<'w> {
    Point {
        at: code.spot_of(field),
        name: &code.symbol(field).name,
        ty: code.type_of_symbol(field),
        annotations: code.annotations_of(field).collect(),
    }
}

/// Chooses as the container does: by type, then by qualifier, by `@Primary`, and by name.
fn inject(
    code: &mut Code,
    application: &Application,
    point: &Point,
    out: &mut Output,
) -> Option<()> {
    if point.annotations.iter().any(|it| it.call.name == "Value") {
        return None;
    }
    let outer = code.outside_class_of(&point.ty).unwrap_or_default();
    let takes_all = lists(COLLECTIONS, &outer);
    let is_wrapped = takes_all || lists(WRAPPERS, &outer);
    let wanted = if is_wrapped { point.ty.arguments().pop()? } else { point.ty.clone() };
    let mut beans = visible(code, application, ("bean", key(code, &wanted)?));
    beans.retain(|&it| {
        let ty = type_of_bean(code, it);
        has_same_arguments(code, &ty, &wanted)
    });
    for asked in qualifiers(code, &point.annotations) {
        beans.retain(|&bean| {
            let own = Vec::from_iter(code.annotations_of(bean).filter(|it| it.parameter.is_none()));
            name_of(code, bean) == asked || qualifiers(code, &own).contains(&asked)
        });
    }
    if !takes_all && beans.len() > 1 {
        let is_named = |&it: &SymbolRef| name_of(code, it) == point.name;
        let named = Vec::from_iter(beans.iter().copied().filter(is_named));
        let is_primary = |&it: &SymbolRef| code.annotation(it, "Primary").is_some();
        let primary = Vec::from_iter(beans.iter().copied().filter(is_primary));
        // `@Resource` asks by name first.
        let is_by_name = point.annotations.iter().any(|it| it.call.name == "Resource");
        let order = if is_by_name { [named, primary] } else { [primary, named] };
        let is_certain = |&it: &SymbolRef| code.annotation(it, "Profile Conditional*").is_none();
        let chosen = order.into_iter().find(|it| !it.is_empty());
        beans = chosen.filter(|it| it.iter().all(is_certain)).unwrap_or(beans);
    }
    let is_sure = takes_all || beans.len() == 1;
    // The type as it is written already has an edge.
    beans.retain(|&it| Some(it) != code.class_of(&wanted) && it != point.at.from);
    for &bean in beans.iter().filter(|_| is_sure || beans.len() <= MAX_POSSIBLE_BEANS) {
        out.edge(point.at, bean, EdgeKind::References(ReferenceKind::Value), is_sure);
    }
    Some(())
}

/// The beans under `key` that this application has, or else those of modules that it may use.
fn visible(code: &Code, application: &Application, key: impl std::hash::Hash) -> Vec<SymbolRef> {
    let all = code.provided(key).iter().map(|it| it.symbol);
    let own = Vec::from_iter(all.clone().filter(|&it| application.has(code, it)));
    if own.is_empty() { all.filter(|&it| Application::may_use(code, it)).collect() } else { own }
}

/// The names that `@Qualifier("fast")` and `@Resource(name = "fast")` give, and the project's own qualifiers.
fn qualifiers(code: &mut Code, all: &[Annotation]) -> Vec<String> {
    let qualifier = |annotation: &Annotation| match code.target(annotation.call.callee) {
        Some(own) => {
            code.annotation(own, "Qualifier").map(|_| format!("@{}", annotation.call.name))
        }
        None if lists("Qualifier Named Resource", annotation.call.name) => {
            annotations::text(code, annotation, "value name")
        }
        None => None,
    };
    all.iter().filter_map(qualifier).collect()
}

fn name_of(code: &mut Code, bean: SymbolRef) -> String {
    let symbol = code.symbol(bean);
    let is_class = symbol.kind.is_type();
    let annotation = code.annotation(bean, if is_class { COMPONENTS } else { "Bean" });
    let given = annotation.and_then(|it| annotations::text(code, &it, "value name"));
    given.unwrap_or_else(|| properties::decapitalised(&symbol.name))
}

fn type_of_bean(code: &mut Code, bean: SymbolRef) -> Type {
    properties::value_of(code, bean).instance()
}

fn key(code: &Code, ty: &Type) -> Option<TypeKey> {
    let outside = || code.outside_class_of(ty).filter(|it| !lists("Object Serializable", it));
    code.class_of(ty).map(TypeKey::Project).or_else(|| outside().map(TypeKey::Outside))
}
