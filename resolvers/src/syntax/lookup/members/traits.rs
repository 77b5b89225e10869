//! Members that come from traits, which must be in scope.

use std::rc::Rc;

use kg_languages::modules::{ExprRef, In};
use kg_languages::semantics::{Conformance, Want};
use kg_model::facts::{Expr, Extension};
use kg_model::{Rule, SymbolKind, SymbolRef};

use super::MemberSearch;
use crate::syntax::engine::Engine;
use crate::syntax::extensions::Extended;
use crate::syntax::value::{Head, Named, Value};

impl Engine<'_> {
    pub fn own_or_trait_member(&mut self, search: MemberSearch<'_>) -> Option<Named> {
        let (world, mut owners) = (self.world, self.possible_owners(search));
        // An outside type may well have a method of its own with the name of a trait's method.
        if self.outside_name(search.receiver).is_some() {
            owners.retain(|owner| {
                owner
                    .symbol()
                    .is_none_or(|ty| !world.is_project(ty) || self.has_in_scope(&world[ty].name))
            });
        }
        owners.iter().find_map(|owner| self.own_member(owner, search))
    }

    /// A member of `impl<T: Bound> Trait for T`.
    pub fn blanket_member(&mut self, search: MemberSearch<'_>) -> Option<Named> {
        if search.want == Want::Data
            || search.name.starts_with('@')
            || !self.dialect.has_name(search.name)
        {
            return None;
        }
        self.extensions_of(Extended::Blanket).iter().find_map(|&extension| {
            if !self.implements_project_trait(extension) {
                return None;
            }
            let interface = self.implemented(extension, search.receiver)?;
            let declared =
                self.own_member(&interface, search).filter(|_| self.sees_trait(extension))?;
            let Value::Parameter(parameter) = self.extension_target(extension) else { return None };
            for bound in self.bounds(parameter) {
                // `impl<T: Trait> Trait for &T` only forwards.
                if bound.head() == interface.head() || !self.may_meet(search.receiver, &bound) {
                    return None;
                }
            }
            self.extension_member(&[extension], search.receiver, search).or(Some(declared))
        })
    }

    /// The member of `impl interface for ty`, reached through the type.
    pub fn trait_member(
        &mut self,
        ty: &Value,
        interface: &Value,
        name: &str,
        want: Want,
    ) -> Option<Named> {
        let target = Extended::Type(ty.head()?.clone());
        let mut extensions = self.extensions_to_try(target, name, true).into_owned();
        extensions.retain(|&In(file, extension)| {
            extension.interface.is_some_and(|own| self.ty(In(file, own)).head() == interface.head())
        });
        let search = MemberSearch { receiver: ty, name, want, via_type: true };
        let Named::Symbols(mut found) = self.extension_member(&extensions, ty.plain(), search)?
        else {
            return None;
        };
        Rc::make_mut(&mut found).via_type = true;
        Some(Named::Symbols(found))
    }

    /// The standard types list an associated type as a generic, so `Self::Item` is an argument.
    pub fn associated_generic(&mut self, owner: &Value, search: MemberSearch<'_>) -> Option<Named> {
        let parameters = match owner {
            _ if search.want != Want::Type => return None,
            Value::Object(_, substitution) => substitution.parameters.clone(),
            Value::Instance(Head::Symbol(symbol), arguments) => {
                self.bind_generics(*symbol, arguments).parameters
            }
            _ => return None,
        };
        let (_, associated) =
            parameters.into_iter().find(|&(generic, _)| self.world[generic].name == search.name)?;
        Some(Named::Value(associated.class()))
    }

    /// `impl From<Mine> for Theirs` is one more overload beside those from outside.
    pub fn impls_for_outside_type(
        &mut self,
        owner: &Value,
        search: MemberSearch<'_>,
    ) -> Option<Named> {
        if !search.via_type || self.outside_name(owner).is_none() {
            return None;
        }
        let mut added = self.member_of_extensions(owner, search)?;
        if let Named::Symbols(found) = &mut added
            && let Some(Named::Symbols(outside)) = self
                .body_member(owner, search)
                .or_else(|| self.root_member(MemberSearch { via_type: false, ..search }))
        {
            Rc::make_mut(found).candidates.extend(outside.candidates.iter().cloned());
        }
        Some(added)
    }

    /// In `Trait::method(value)` or `Trait::make()`, the method of the type that is passed or expected.
    pub fn implementation_for(&mut self, call: ExprRef, callee: ExprRef) -> Option<Named> {
        let (world, file) = (self.world, call.0);
        let (Expr::Path { qualifier, name }, Expr::Call { arguments, expected, .. }) =
            (&world[callee], &world[call])
        else {
            return None;
        };
        let interface = self.ty(In(file, *qualifier));
        let is_trait = |symbol: SymbolRef| {
            world[symbol].kind == SymbolKind::Trait || !world.is_project(symbol)
        };
        if !matches!(interface, Value::Instance(..) | Value::Unexplained(Some(_)))
            || !interface.symbol().is_none_or(is_trait)
        {
            return None;
        }
        let sources = [(arguments.first().copied(), false), (Some(*expected), true)];
        sources.into_iter().find_map(|(source, is_static)| {
            let ty = self.value(In(file, source?));
            ty.symbol().filter(|&symbol| world.is_project(symbol))?;
            let found = self.trait_member(&ty, &interface, name, Want::Value)?;
            (world[found.first()?].is_static == is_static).then(|| found.by(Rule::InferredType))
        })
    }

    /// In a trait's method for an outside type, a call of its own name is nearly always that type's
    /// own method, and no recursion.
    pub fn forwards_to_namesake(&mut self, method: SymbolRef) -> bool {
        self.semantics.members.conformance == Conformance::Impls
            && self.receiver_type(method).is_some_and(|owner| self.outside_name(&owner).is_some())
    }

    pub fn sees_trait(&mut self, In(file, extension): In<&Extension>) -> bool {
        let name = extension
            .interface
            .and_then(|interface| self.world.facts(file).spelled_name(interface));
        file == self.file || name.is_none_or(|name| self.has_in_scope(name))
    }

    pub fn implements_project_trait(&mut self, In(file, extension): In<&Extension>) -> bool {
        let interface =
            extension.interface.and_then(|interface| self.ty(In(file, interface)).symbol());
        interface.is_some_and(|symbol| self.world.is_project(symbol))
    }

    /// Whether a trait called `name` is in scope somewhere in the file.
    fn has_in_scope(&mut self, name: &str) -> bool {
        let (world, file) = (self.world, self.file);
        let mut globs = world.facts(file).globs.iter();
        world.mentions(file, name)
            || globs
                .any(|glob| self.through_globs(In(file, glob.scope), name, Want::Type).is_some())
    }

    fn may_meet(&mut self, receiver: &Value, bound: &Value) -> bool {
        let is_checkable = match bound {
            Value::Function(_) => return !self.signatures(receiver).is_empty(),
            _ => bound.symbol().is_some() && !matches!(receiver.head(), Some(Head::Foreign(_))),
        };
        let is_project = bound.symbol().is_some_and(|symbol| self.world.is_project(symbol));
        !(is_checkable || is_project) || self.is_subtype(receiver, bound)
    }
}
