//! Names that no scope declares: those of the language, and those that nothing explains.

use std::rc::Rc;

use kg_languages::modules::{Imported, In, Module, ScopeRef};
use kg_languages::semantics::{Origins, TypesAndValues, UnknownNames, Want};
use kg_model::facts::ScopeIx;
use kg_model::{FileIx, Rule, UnresolvedReason};

use crate::syntax::engine::Engine;
use crate::syntax::value::{Named, Value};

impl Engine<'_> {
    /// One of the language's standard types, functions or values.
    pub fn standard(&mut self, name: &str, want: Want) -> Option<Named> {
        let scope = self.world.exports(Module::File(self.dialect.standard))?;
        self.choose(self.world.bindings(scope, name), want, &Rc::default(), Rule::Scope)
    }

    pub fn ambient_module(&self, inside: Module, name: &str) -> Option<Named> {
        Some(Named::Value(self.imported(self.modules.ambient(inside, name)?, name)))
    }

    pub fn in_implicit_root(&mut self, inside: Module, name: &str, want: Want) -> Option<Named> {
        let root = self.modules.implicit_root(inside).filter(|_| want == Want::Type)?;
        let found = self.module_member(root, name, want);
        matches!(found, Named::Symbols(_) | Named::Value(Value::Module(_))).then_some(found)
    }

    /// `is_bound` if a type is wanted, and a scope on the way has something else of this name.
    pub fn undeclared_name(
        &mut self,
        start: ScopeRef,
        name: &str,
        want: Want,
        is_bound: bool,
    ) -> Named {
        let names = &self.semantics.names;
        let has_namesake = self.dialect.has_name(names.declared_name(name));
        let is_external = match names.unknown {
            UnknownNames::External => true,
            // A local may hold a class, which a second look for a value then finds.
            _ if is_bound && names.types_and_values == TypesAndValues::Overlap => false,
            UnknownNames::ExternalWithoutNamesake => !has_namesake,
            UnknownNames::Unresolved => {
                !has_namesake && self.outside_glob(In(start.0, ScopeIx::FILE), false).is_some()
            }
        };
        if !is_external {
            return Named::Unknown(UnresolvedReason::UnknownName);
        }
        let origin = self.origin_of_undeclared(start, name, want);
        Named::Value(self.imported(origin, name))
    }

    /// Whether a name that nothing declares or imports has a reason to count as external.
    fn origin_of_undeclared(&mut self, start: ScopeRef, name: &str, want: Want) -> Imported {
        let (world, file) = (self.world, start.0);
        if self.semantics.imports.origins == Origins::Assumed || self.semantics.names.is_macro(name)
        {
            return Imported::External;
        }
        let is_dependency = want == Want::Type && self.modules.may_name_dependency(name);
        if is_dependency && self.starts_import(file, name) {
            return Imported::Unexplained;
        }
        let mut scopes =
            std::iter::successors(Some(start), |&it| Some(In(file, world[it].parent?)));
        let globbed = scopes.find_map(|scope| self.outside_glob(scope, false));
        globbed.unwrap_or(if is_dependency { Imported::Unexplained } else { Imported::External })
    }

    fn starts_import(&self, file: FileIx, name: &str) -> bool {
        let facts = self.world.facts(file);
        let mut roots = facts.imports.iter().map(|import| facts.root_of(import.source));
        roots.any(|root| facts.spelled_name(root) == Some(name))
    }
}
