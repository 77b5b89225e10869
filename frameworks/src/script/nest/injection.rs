//! Providers such as `{ provide: TOKEN, useClass: Mailer }`, and the fields that are given them.

use kg_model::facts::{Expr, ExprIx};
use kg_model::{EdgeKind, ReferenceKind, SymbolKind, SymbolRef};
use kg_resolvers::framework::{Code, ExprRef, In, Output, Provided, Provisions, Spot};

use super::decorators::{class_behind, imports_nest, key_of, of_field, written};
use super::enhancers::KINDS;
use crate::script::arrays::elements;
use crate::script::handlers::nearest;

/// How many `useExisting` providers may lead from one to the next.
const MAX_ALIASES: usize = 8;

/// What a token is bound to.
#[derive(Clone, Copy, PartialEq)]
struct Supplier {
    /// The class, or the factory.
    symbol: SymbolRef,
    /// The class of what is injected.
    class: Option<SymbolRef>,
}

pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    let (facts, file) = (code.facts(), code.file());
    let module = written(code, "Module").first().map_or(code.module(), |it| it.on);
    for call in code.calls().filter(|it| it.name == "forRoutes" && module != code.module()) {
        provisions.add("nest middleware", Provided { symbol: module, ..call.at.into() });
    }
    let scopes =
        Vec::from_iter(facts.bindings.iter().filter(|it| it.name == "provide").map(|it| it.scope));
    // Angular spells its providers in the same way.
    if scopes.is_empty() || code.imports("@angular") || code.imports("@storybook") {
        return;
    }
    for (at, expr) in facts.exprs.iter().enumerate() {
        if !matches!(expr, Expr::Object(scope) if scopes.contains(scope)) {
            continue;
        }
        let provider = In(file, ExprIx::new(at));
        let Some(token) = code.property(provider, "provide") else { continue };
        if let Some(kind) = KINDS.iter().find(|it| facts.spelled_name(token.1) == Some(it.token)) {
            let mut uses = ["useClass", "useExisting", "useValue"].into_iter();
            let expr = uses.find_map(|it| code.property(provider, it));
            provisions.add(kind.token, Provided { expr, ..module.into() });
        } else if let Some(key) = key_of(code, token) {
            provisions.add(("nest provider", key), provider);
        }
    }
}

pub(super) fn link(code: &mut Code, out: &mut Output) {
    for annotation in written(code, "Inject") {
        let Some(token) = annotation.call.nth(0) else { continue };
        let all = suppliers(code, token);
        for supplier in &all {
            let is_class = code.symbol(supplier.symbol).kind.is_type();
            let instantiates = EdgeKind::References(ReferenceKind::Instantiate);
            let kind = if is_class { instantiates } else { EdgeKind::Calls };
            out.edge(
                Spot { from: annotation.on, ..code.spot(token) },
                supplier.symbol,
                kind,
                all.len() == 1,
            );
        }
    }
    if !imports_nest(code) {
        return;
    }
    let fields = code.symbols().filter(|&it| code.symbol(it).kind == SymbolKind::Field);
    for field in Vec::from_iter(fields) {
        link_calls_on(code, out, field);
    }
}

/// With `@Inject(MAILER) mailer: Mailer`, `this.mailer.send()` runs the `send` of the provided class.
fn link_calls_on(code: &mut Code, out: &mut Output, field: SymbolRef) -> Option<()> {
    let facts = code.facts();
    let token =
        match (of_field(code, field, "Inject"), code.symbol(field).value.map(|it| &facts[it])) {
            (Some(inject), _) => inject.nth(0)?,
            // Without `@Inject`, the class of a constructor's parameter is its token.
            (None, Some(&Expr::Instance(ty))) if is_parameter(code, field) => In(field.file, ty),
            _ => return None,
        };
    let all = Some(suppliers(code, token)).filter(|it| !it.is_empty())?;
    let name = code.symbol(field).name.as_str();
    for call in code.calls() {
        let receiver = call.receiver.filter(|it| facts.spelled_name(it.1) == Some(name));
        if receiver.and_then(|it| code.target(it)) != Some(field) {
            continue;
        }
        let declared = code.target(call.callee);
        for class in all.iter().filter_map(|it| it.class) {
            if let Some(method) =
                code.member_of(class, call.name).filter(|&it| Some(it) != declared)
            {
                out.edge(code.spot(call.at), method, EdgeKind::Calls, all.len() == 1);
            }
        }
    }
    Some(())
}

fn is_parameter(code: &Code, field: SymbolRef) -> bool {
    let line = code.symbol(field).position.line;
    let members = code.parent(field).map_or_else(Vec::new, |it| code.children(it));
    members.into_iter().map(|it| code.symbol(it)).any(|it| {
        it.kind == SymbolKind::Constructor && (it.start_line..=it.end_line).contains(&line)
    })
}

/// What the nearest providers of a token give.
fn suppliers(code: &mut Code, token: ExprRef) -> Vec<Supplier> {
    let (mut found, mut tokens) = (Vec::new(), vec![token]);
    for turn in 0..MAX_ALIASES {
        let Some(token) = tokens.pop() else { break };
        let all = key_of(code, token).map_or(&[][..], |key| code.provided(("nest provider", key)));
        // An alias may name a class that is its own provider.
        if all.is_empty() && turn > 0 {
            found.extend(class_behind(code, token).map(Supplier::of_class));
        }
        let all = nearest(code, code.file(), all.iter().filter_map(|it| it.expr), |it| it.0);
        for property in Vec::from_iter(all.into_iter().flat_map(|it| code.properties(it))) {
            match (property.name, property.value) {
                ("useExisting", Some(other)) => tokens.push(other),
                ("useClass" | "useValue", Some(value)) => {
                    let classes = elements(code, value).into_iter();
                    found.extend(
                        classes.filter_map(|it| class_behind(code, it).map(Supplier::of_class)),
                    );
                }
                ("useFactory", value) => {
                    let factory = property.method.or_else(|| code.function(value?));
                    found.extend(factory.map(|it| Supplier::of_factory(code, it)));
                }
                _ => {}
            }
        }
    }
    found.dedup();
    found
}

impl Supplier {
    fn of_class(class: SymbolRef) -> Self {
        Self { symbol: class, class: Some(class) }
    }

    fn of_factory(code: &mut Code, factory: SymbolRef) -> Self {
        let class = match code.results(factory)[..] {
            [only] => Some(code.type_of(only)).and_then(|it| code.class_of(&it)),
            _ => None,
        };
        Self { symbol: factory, class }
    }
}
