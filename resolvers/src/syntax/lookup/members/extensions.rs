//! Members that are declared outside their type: in `impl` blocks, with a receiver, or by assignment.

use std::rc::Rc;

use kg_languages::modules::In;
use kg_languages::semantics::{ObjectModel, Statics, Want};
use kg_model::Rule;
use kg_model::facts::{Extension, protocol};

use super::MemberSearch;
use crate::syntax::engine::Engine;
use crate::syntax::extensions::Extended;
use crate::syntax::value::{Named, Substitution, Value};

/// How well an extension's member suits a search. Lower is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ExtensionRank {
    pub is_for_trait: bool,
    pub is_inactive: bool,
    pub is_hidden: bool,
}

impl ExtensionRank {
    /// The best matches as overloads, with those of other builds as their twins.
    pub fn best(mut matches: Vec<(Self, Named)>) -> Option<Named> {
        matches.sort_by_key(|(rank, _)| *rank);
        let mut matches = matches.into_iter();
        let (best, mut named) = matches.next()?;
        if let Named::Symbols(all) = &mut named {
            for (rank, more) in matches {
                let Named::Symbols(more) = more else { continue };
                if rank == best {
                    Rc::make_mut(all).candidates.extend(more.candidates.iter().cloned());
                } else if rank.is_for_trait == best.is_for_trait
                    && rank.is_inactive != best.is_inactive
                {
                    Rc::make_mut(all).twins.extend(more.candidates.iter().map(|twin| twin.symbol));
                }
            }
        }
        Some(named)
    }
}

impl<'w> Engine<'w> {
    /// A type's own members hide those of traits, and a trait in scope hides one that is not.
    pub fn extension_member(
        &mut self,
        extensions: &[In<&Extension>],
        owner: &Value,
        search: MemberSearch<'_>,
    ) -> Option<Named> {
        let (world, mut matches) = (self.world, Vec::new());
        for &extension in extensions {
            let members = In(extension.0, extension.1.members);
            if world.bindings(members, search.name).next().is_some()
                && let Some(substitution) = self.apply_extension(extension, owner)
                && let Some(named) = self.in_members(members, search, substitution)
            {
                let is_other_side = self.semantics.members.statics == Statics::Preferred && {
                    let marked = world.bindings(members, protocol::STATIC).next().map(|_| true);
                    let is_static = marked.or(named.first().map(|it| world[it].is_static));
                    is_static.is_some_and(|it| it != search.is_static())
                };
                let is_hidden = !self.sees_trait(extension) || is_other_side;
                let is_inactive =
                    world.bindings(members, search.name).all(|it| world.is_inactive(it));
                let is_outside_type = self.outside_name(owner).is_some();
                if !(is_hidden && is_outside_type && self.implements_project_trait(extension)) {
                    let is_for_trait = extension.1.interface.is_some();
                    matches.push((ExtensionRank { is_for_trait, is_inactive, is_hidden }, named));
                }
            }
        }
        ExtensionRank::best(matches)
    }

    /// A member that any extension of `owner` declares.
    pub fn member_of_extensions(
        &mut self,
        owner: &Value,
        search: MemberSearch<'_>,
    ) -> Option<Named> {
        let MemberSearch { name, via_type, .. } = search;
        let extensions = self.extensions_to_try(as_target(owner)?, name, via_type);
        self.extension_member(&extensions, owner, search)
    }

    pub fn extensions_for(&self, owner: &Value) -> &'w [In<&'w Extension>] {
        as_target(owner).map_or(&[], |target| self.extensions_of(target))
    }

    /// What the members of an extension have as their receiver.
    pub fn extension_target(&mut self, In(file, extension): In<&Extension>) -> Value {
        match self.semantics.members.objects {
            ObjectModel::Classes => self.ty(In(file, extension.target)),
            ObjectModel::Prototypes { .. } => self.assigned_receiver(In(file, extension.target)),
        }
    }

    /// Where the members of an extension are found.
    pub fn extended_by(&mut self, extension: In<&Extension>) -> Option<Extended> {
        self.begin_site();
        match (self.extension_target(extension), self.semantics.members.objects) {
            (target, ObjectModel::Prototypes { .. }) => {
                self.extended_by_assignment(extension, target)
            }
            (Value::Parameter(_), _) => Some(Extended::Blanket),
            (Value::All(parts), _) => parts[0].head().cloned().map(Extended::Type),
            (target, _) => target.head().cloned().map(Extended::Type),
        }
    }

    /// What the generics of an extension stand for on `receiver`. `None` if it is for another type.
    pub fn apply_extension(
        &mut self,
        extension: In<&Extension>,
        receiver: &Value,
    ) -> Option<Substitution> {
        let unknown = |&generic| (In(extension.0, generic), Value::Unknown);
        let mut substitution = Substitution {
            this: None,
            parameters: extension.1.generics.iter().map(unknown).collect(),
        };
        if self.semantics.members.objects != ObjectModel::Classes {
            return Some(substitution);
        }
        let target = self.extension_target(extension);
        let differs = |(wanted, given): (&Value, &Value)| {
            let is_settled = |ty: &Value| {
                ty.head().is_some() && !ty.symbol().is_some_and(|ty| self.is_associated_type(ty))
            };
            is_settled(wanted) && is_settled(given) && wanted.head() != given.head()
        };
        if target.arguments().iter().zip(receiver.arguments()).any(differs) {
            return None;
        }
        match &target {
            Value::Parameter(parameter) => substitution.infer(*parameter, receiver.clone()),
            _ => {
                for (pattern, actual) in target.arguments().iter().zip(receiver.arguments()) {
                    self.unify(pattern, actual, &mut substitution);
                }
            }
        }
        Some(substitution)
    }

    /// The trait that an extension gives `receiver`.
    pub fn implemented(&mut self, extension: In<&Extension>, receiver: &Value) -> Option<Value> {
        let In(file, Extension { interface, members, .. }) = extension;
        let mut interface = self.ty(In(file, (*interface)?));
        // A standard trait's associated types are described as its generics.
        if let Some(symbol) = interface.symbol().filter(|&symbol| !self.world.is_project(symbol)) {
            let arguments = self
                .generics(symbol)
                .iter()
                .enumerate()
                .map(|(place, &generic)| {
                    let bindings =
                        self.world.bindings(In(file, *members), &self.world[generic].name);
                    match self.choose(bindings, Want::Type, &Rc::default(), Rule::Scope) {
                        Some(associated) => {
                            let class = self.value_of(&associated);
                            self.instance_of(&class)
                        }
                        None => interface.arguments().get(place).cloned().unwrap_or(Value::Unknown),
                    }
                })
                .collect::<Vec<_>>();
            interface = Value::instance(symbol, arguments);
        }
        if interface.arguments().is_empty() {
            return Some(interface);
        }
        let substitution = self.apply_extension(extension, receiver)?;
        Some(self.substitute(&interface, &substitution))
    }
}

fn as_target(owner: &Value) -> Option<Extended> {
    match owner {
        Value::Object(scope, _) => Some(Extended::Object(*scope)),
        _ => owner.head().cloned().map(Extended::Type),
    }
}
