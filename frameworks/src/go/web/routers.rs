//! Which routers an expression stands for.

use kg_model::facts::{Expr, Projection};
use kg_model::{Role, SymbolRef};
use kg_resolvers::framework::{Call, Code, ExprRef, Identity, In, Provisions, lists};

use super::Library;
use crate::go::packages::qualified;
use crate::locals;

/// How many expressions are looked at for one question.
const MAX_WORK: usize = 128;
/// The methods that give a new router below their receiver.
const GROUPING: &str = "Group Route With Subrouter";
/// The methods that give their receiver, or one of gorilla's routes on the way to a `Subrouter`.
const CHAINING: &str = "Use GET POST PUT PATCH DELETE HEAD OPTIONS Any StrictSlash SkipClean \
    UseEncodedPath PathPrefix Path Methods Host Schemes Headers Queries Name NewRoute";

#[derive(Clone, PartialEq)]
pub(super) struct Router {
    pub library: Library,
    pub identity: Identity,
    /// Whether it is served at `/` unless something mounts it.
    pub is_root: bool,
}

/// Lists the assignments to fields and to package variables by name. Only those that are asked for are
/// ever evaluated.
pub(super) fn provide(code: &mut Code, provisions: &mut Provisions) {
    let (file, facts) = (code.file(), code.facts());
    for &(target, value) in &facts.initialisers {
        let at = In(file, target);
        if matches!(
            facts[value],
            Expr::Call { .. } | Expr::Name { .. } | Expr::Member { .. } | Expr::Project { .. }
        ) && let Some(name) = facts.spelled_name(target)
            && locals::local(code, at).is_none()
        {
            provisions.add(("go assigned", name), at);
        }
    }
}

pub(super) fn routers(code: &mut Code, at: ExprRef) -> Vec<Router> {
    let mut search = Search { work: 0, found: Vec::new() };
    search.visit(code, at);
    search.found
}

pub(super) fn default_mux(code: &Code) -> Router {
    // Each program has its own, and a program is a folder.
    let identity = Identity::Named(format!("go mux {}", code.path().folder()).into());
    Router { library: Library::Standard, identity, is_root: true }
}

/// The library whose constructor this calls.
pub(super) fn made_by(code: &Code, call: &Call) -> Option<Library> {
    if !call.name.starts_with("New") && call.name != "Default" {
        return None;
    }
    let (path, name) = qualified(code, call.callee)?;
    Library::at(path).filter(|it| lists(it.constructors(), name))
}

/// The library whose router type `ty` spells, and whether nothing can be above such a router.
pub(super) fn router_type(code: &Code, ty: ExprRef) -> Option<(Library, bool)> {
    let (path, name) = qualified(code, ty)?;
    let library = Library::at(path).filter(|it| lists(it.router_types(), name))?;
    Some((library, lists("Engine Echo", name)))
}

/// What a field or a package variable is assigned anywhere. Tests count only for tests.
pub(super) fn assigned_to(code: &mut Code, slot: SymbolRef) -> Vec<ExprRef> {
    assignments(code, &code.symbol(slot).name, |code, target| code.target(target) == Some(slot))
}

fn assignments(
    code: &mut Code,
    name: &str,
    is_meant: impl Fn(&mut Code, ExprRef) -> bool,
) -> Vec<ExprRef> {
    let mut values = Vec::new();
    for target in code.provided(("go assigned", name)).iter().filter_map(|it| it.expr) {
        let counts = code.role_of(target.0) != Role::Test || code.role() == Role::Test;
        if counts && is_meant(code, target) {
            values.extend(locals::assigned(code, target));
        }
    }
    values
}

struct Search {
    work: usize,
    found: Vec<Router>,
}

impl Search {
    fn visit(&mut self, code: &mut Code, at: ExprRef) {
        self.work += 1;
        if self.work > MAX_WORK {
            return;
        }
        let known = self.found.len();
        match *code.expr(at) {
            Expr::Call { .. } => _ = self.result(code, at, 0),
            Expr::Project { of, how: Projection::Item(place) } => {
                self.result(code, In(at.0, of), place as usize);
            }
            Expr::Name { .. } | Expr::Member { .. } => match locals::step(code, at) {
                Some(next) => self.visit(code, next),
                None => _ = self.declared(code, at),
            },
            _ => {}
        }
        if self.found.len() == known && !matches!(code.expr(at), Expr::Unknown) {
            self.embedded(code, at);
        }
    }

    fn add(&mut self, (library, is_root): (Library, bool), identity: Identity) {
        let router = Router { library, identity, is_root };
        if !self.found.contains(&router) {
            self.found.push(router);
        }
    }

    fn result(&mut self, code: &mut Code, at: ExprRef, place: usize) -> Option<()> {
        let call = code.call(at)?;
        if let Some(library) = made_by(code, &call) {
            self.add((library, true), Identity::Made(at));
        } else if let Some(function) = code.target(call.callee) {
            let returns =
                code.facts_of(function.file)[*code.symbol(function).callables.last()?].returns?;
            let ty = match code.expr(In(function.file, returns)) {
                Expr::Tuple(types) => In(function.file, *types.get(place)?),
                _ => In(function.file, returns),
            };
            let known = self.found.len();
            locals::assigned(code, ty).into_iter().for_each(|it| self.visit(code, it));
            if self.found.len() == known {
                self.add(router_type(code, ty)?, Identity::Symbol(function));
            }
        } else if lists(GROUPING, call.name) {
            let above = std::mem::take(&mut self.found);
            call.receiver.into_iter().for_each(|it| self.visit(code, it));
            let parents = std::mem::replace(&mut self.found, above);
            self.add((parents.first()?.library, false), Identity::Made(at));
        } else if lists(CHAINING, call.name) {
            self.visit(code, call.receiver?);
        } else if qualified(code, call.callee) == Some((Library::Gin.path(), "CreateTestContext"))
            && place == 1
        {
            self.add((Library::Gin, true), Identity::Made(at));
        }
        Some(())
    }

    /// A parameter, a field or a variable that only has a type.
    fn declared(&mut self, code: &mut Code, at: ExprRef) -> Option<()> {
        if let Some((binding, value)) = locals::local(code, at) {
            self.add(
                router_type(code, locals::declared_type(code, value)?)?,
                Identity::Local(binding),
            );
        } else if qualified(code, at) == Some(("net/http", "DefaultServeMux")) {
            self.found.push(default_mux(code));
        } else {
            let slot = code.target(at).filter(|&it| code.symbol(it).kind.is_data())?;
            let ty = locals::declared_type(code, In(slot.file, code.symbol(slot).value?))?;
            let kind = router_type(code, ty);
            if kind.is_some() || qualified(code, ty) == Some(("net/http", "Handler")) {
                let values = assigned_to(code, slot);
                self.held(code, values, kind, slot);
            }
        }
        Some(())
    }

    /// The router of a `type Server struct{ *gin.Engine }`, as `server` or as `server.Engine`.
    fn embedded(&mut self, code: &mut Code, at: ExprRef) -> Option<()> {
        let class_of = |code: &mut Code, at| {
            let ty = code.type_of(at);
            code.class_of(&ty)
        };
        let owner_of = |code: &mut Code, at: ExprRef| match *code.expr(at) {
            Expr::Member { object: owner, .. } | Expr::Label { owner, .. } => {
                class_of(code, In(at.0, owner))
            }
            _ => None,
        };
        let own = class_of(code, at);
        let class = own.or_else(|| owner_of(code, at))?;
        let mut bases = code.symbol(class).bases.iter().map(|it| In(class.file, it.ty));
        let base = bases.find(|&it| router_type(code, it).is_some())?;
        let name = qualified(code, base)?.1;
        if own.is_some() || code.facts_of(at.0).spelled_name(at.1) == Some(name) {
            let values =
                assignments(code, name, |code, target| owner_of(code, target) == Some(class));
            self.held(code, values, router_type(code, base), class);
        }
        Some(())
    }

    /// The routers among `values`, or else one that is known only by its holder.
    fn held(
        &mut self,
        code: &mut Code,
        values: Vec<ExprRef>,
        kind: Option<(Library, bool)>,
        holder: SymbolRef,
    ) {
        let before = std::mem::take(&mut self.found);
        values.into_iter().for_each(|it| self.visit(code, it));
        if let Some(kind) = kind.filter(|_| self.found.is_empty()) {
            self.add(kind, Identity::Symbol(holder));
        }
        for router in before {
            self.add((router.library, router.is_root), router.identity);
        }
    }
}
