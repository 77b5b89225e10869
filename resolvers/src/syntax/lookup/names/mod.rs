//! Finding a bare name, by the steps of the language's `NameLookup`.

mod class_scope;
mod exports;
mod expressions;
mod globals;
mod globs;
mod headers;
mod implicit_receivers;
mod lexical;
mod merged_declarations;
mod shared_namespaces;
pub mod visibility;

use kg_languages::modules::{Imported, In, Module, ScopeRef, module_around};
use kg_languages::semantics::{
    ClassScope, GlobalStep, ModuleScope, ScopeStep, TypesAndValues, Want,
};
use kg_model::FileIx;
use kg_model::facts::ScopeKind;

use crate::syntax::engine::Engine;
use crate::syntax::value::Named;

impl Engine<'_> {
    /// What the bare `name` means at the offset `at` in the scope `start`.
    pub fn lookup(&mut self, start: ScopeRef, name: &str, at: u32, want: Want) -> Named {
        let (world, file, names) = (self.world, start.0, &self.semantics.names);
        let module = || module_around(world.facts(file), start);
        if names.module_keywords.contains(&name) {
            let ambient = self.modules.ambient(module(), name);
            return Named::Value(self.imported(ambient.unwrap_or(Imported::Missing), name));
        }
        let (mut has_left_function, mut is_bound) = (false, false);
        let mut is_directly_inside = true;
        let (mut next, mut innermost) = (Some(start), None);
        while let Some(scope) = next {
            let kind = world[scope].kind;
            let found = match (kind, names.class_scope) {
                (ScopeKind::Members, ClassScope::Inherited) => {
                    self.enclosing_member(scope, name, want)
                }
                (ScopeKind::Members, ClassScope::Constants) if want != Want::Method => {
                    innermost = innermost.or(Some(scope));
                    self.enclosing_constant(scope, name, want)
                }
                (ScopeKind::Module, _) if let Some(class) = innermost.take() => self
                    .enclosing_member(class, name, want)
                    .or_else(|| self.in_scope(scope, name, at, want, has_left_function)),
                (ScopeKind::Members, ClassScope::Hidden | ClassScope::Constants) => None,
                (ScopeKind::Members, ClassScope::OwnBodyOnly) if !is_directly_inside => None,
                _ => self.in_scope(scope, name, at, want, has_left_function),
            };
            let found = found
                .or_else(|| self.through_receiver(scope, start, name, want).into_iter().next());
            if let Some(found) = found {
                return found;
            }
            is_bound |= want == Want::Type && world.bindings(scope, name).next().is_some();
            has_left_function |= kind == ScopeKind::Function;
            is_directly_inside &= kind == ScopeKind::Block;
            let is_closed = kind == ScopeKind::Module
                && names.module_scope == ModuleScope::Closed
                && !names.is_macro(name);
            next = world[scope].parent.filter(|_| !is_closed).map(|parent| In(file, parent));
        }
        self.in_globals(module(), file, name, want)
            .unwrap_or_else(|| self.undeclared_name(start, name, want, is_bound))
    }

    /// `is_nested` if the name is written in a function within `scope`.
    fn in_scope(
        &mut self,
        scope: ScopeRef,
        name: &str,
        at: u32,
        want: Want,
        is_nested: bool,
    ) -> Option<Named> {
        let names = &self.semantics.names;
        // An import that leads nowhere yields to a glob that has the name.
        let mut broken_import = None;
        for step in names.in_scope {
            let found = match step {
                ScopeStep::SharedNamespace => match self.shared_path(scope) {
                    Some(path) => return self.in_namespace(scope, path, name, want),
                    None => None,
                },
                ScopeStep::Bindings => self.bound_in(scope, name, at, want, is_nested),
                ScopeStep::MergedBindings => {
                    let own = self.bound_in(scope, name, at, want, is_nested);
                    self.merged_with(own, scope, name, want)
                }
                ScopeStep::Siblings if broken_import.is_some() => None,
                ScopeStep::Siblings => self.in_siblings(scope, name, want),
                ScopeStep::Globs => self.through_globs(scope, name, want),
            };
            match found {
                Some(Named::Unknown(_)) => broken_import = found,
                Some(_) => return found,
                None => {}
            }
        }
        // An import of a value does not hide a type of that name, where the two are apart.
        broken_import.filter(|_| names.types_and_values == TypesAndValues::Overlap)
    }

    fn in_globals(
        &mut self,
        module: Module,
        file: FileIx,
        name: &str,
        want: Want,
    ) -> Option<Named> {
        self.semantics.names.global.iter().find_map(|step| match step {
            GlobalStep::AmbientModule => self.ambient_module(module, name),
            GlobalStep::Standard => self.standard(name, want),
            GlobalStep::ScriptGlobals => self.script_global(file, name, want),
            GlobalStep::ImplicitRoot => self.in_implicit_root(module, name, want),
        })
    }
}
