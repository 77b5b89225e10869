//! Members that extensions add: `impl` blocks, Go methods and assignments to prototypes.

use std::rc::Rc;

use kg_languages::modules::In;
use kg_languages::semantics::Want;
use kg_model::Rule;
use kg_model::facts::{Extension, Receiver, protocol};

use super::Engine;
use super::members::MemberSearch;
use crate::syntax::extensions::Extended;
use crate::syntax::value::{Head, Named, Substitution, Value};

impl Engine<'_> {
    /// The member of `impl interface for ty`, reached through the type.
    pub(super) fn trait_member(
        &mut self,
        ty: &Value,
        interface: &Value,
        name: &str,
        want: Want,
    ) -> Option<Named> {
        let mut extensions = self.extensions_of(Extended::Type(ty.head()?.clone())).to_vec();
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

    /// A type's own members hide those of traits, and a trait in scope hides one that is not.
    pub(super) fn extension_member(
        &mut self,
        extensions: &[In<&Extension>],
        owner: &Value,
        search: MemberSearch<'_>,
    ) -> Option<Named> {
        let mut matches = Vec::new();
        let mut previous = None;
        for &extension in extensions {
            let In(file, declared) = extension;
            let members = In(file, declared.members);
            // One body may declare several conformances, which neither hide nor rank its members.
            if self.rules.extensions_add_bases {
                let (world, is_own) = (self.world, file == self.file);
                let seen = world.bindings(members, search.name).filter(|&it| {
                    is_own || !self.symbol_at(it).is_some_and(|it| world[it].is_file_local)
                });
                let seen: Vec<_> = seen.collect();
                if previous.replace(members) != Some(members)
                    && !seen.is_empty()
                    && let Some(substitution) = self.apply_extension(extension, owner)
                {
                    let is_dormant = seen.iter().all(|&it| world.is_dormant(it));
                    let this = Some(search.receiver.clone());
                    let substitution = &Rc::new(Substitution { this, ..substitution });
                    let named = self.choose(
                        seen.into_iter(),
                        search.want,
                        substitution,
                        Rule::DeclaredType,
                    );
                    matches.extend(named.map(|named| ((false, is_dormant, false), named)));
                }
            } else if self.world.bindings(members, search.name).next().is_some()
                && let Some(substitution) = self.apply_extension(extension, owner)
                && let Some(named) = self.in_members(members, search, substitution)
            {
                let is_other_side = named.first().is_some_and(|member| {
                    self.rules.extends_values && self.world[member].is_static != search.is_static()
                });
                let is_hidden = !self.sees_trait(extension) || is_other_side;
                let is_dormant = self
                    .world
                    .bindings(members, search.name)
                    .all(|member| self.world.is_dormant(member));
                let is_outside_type = self.outside_name(owner).is_some();
                if !(is_hidden && is_outside_type && self.implements_project_trait(extension)) {
                    matches.push(((declared.interface.is_some(), is_dormant, is_hidden), named));
                }
            }
        }
        matches.sort_by_key(|(rank, _)| *rank);
        let mut matches = matches.into_iter();
        let (best, mut named) = matches.next()?;
        if let Named::Symbols(all) = &mut named {
            for (rank, more) in matches {
                let Named::Symbols(more) = more else { continue };
                if rank == best {
                    Rc::make_mut(all).candidates.extend(more.candidates.iter().cloned());
                } else if rank.0 == best.0 && rank.1 != best.1 {
                    Rc::make_mut(all).twins.extend(more.candidates.iter().map(|twin| twin.symbol));
                }
            }
        }
        Some(named)
    }

    /// A member of `impl<T: Bound> Trait for T`.
    pub(super) fn blanket_member(&mut self, search: MemberSearch<'_>) -> Option<Named> {
        if !self.rules.has_traits
            || search.want == Want::Data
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

    /// With `self: Pin<&mut Self>`, a pinned receiver runs the method of the type in it.
    pub(super) fn takes_as_wrapper(&mut self, method: &Named, receiver: &Value) -> bool {
        let callable = method
            .first()
            .and_then(|method| Some(In(method.file, *self.world[method].callables.first()?)));
        callable.is_some_and(|callable| self.world[callable].receiver == Receiver::Wrapped)
            && self.outside_name(receiver).is_some()
            && self.protocol_value(receiver, protocol::DEREF).is_some()
    }

    /// Whether a trait called `name` is in scope somewhere in the file.
    pub(super) fn has_in_scope(&mut self, name: &str) -> bool {
        let (world, file) = (self.world, self.file);
        let mut globs = world.facts(file).globs.iter();
        world.mentions(file, name)
            || globs
                .any(|glob| self.through_globs(In(file, glob.scope), name, Want::Type).is_some())
    }

    fn sees_trait(&mut self, In(file, extension): In<&Extension>) -> bool {
        let name = extension
            .interface
            .and_then(|interface| self.world.facts(file).spelled_name(interface));
        file == self.file || name.is_none_or(|name| self.has_in_scope(name))
    }

    fn implements_project_trait(&mut self, In(file, extension): In<&Extension>) -> bool {
        let interface =
            extension.interface.and_then(|interface| self.ty(In(file, interface)).symbol());
        interface.is_some_and(|symbol| self.world.is_project(symbol))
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
