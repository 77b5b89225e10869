//! What wildcard imports bring.

use std::rc::Rc;

use kg_languages::modules::{Access, ExprRef, Imported, In, Module, ScopeRef, module_around};
use kg_languages::semantics::{TypeGlob, Want};
use kg_model::{Rule, node_key};
use rustc_hash::FxHashSet;

use crate::syntax::engine::Engine;
use crate::syntax::lookup::indexes::inquiry::{Inquiry, Narrowing};
use crate::syntax::value::{Named, Value};

impl Engine<'_> {
    pub fn through_globs(&mut self, scope: ScopeRef, name: &str, want: Want) -> Option<Named> {
        self.world.globs(scope).next()?;
        let (key, mut narrowing) = ((scope, node_key(name), want), Narrowing::None);
        let inquiry = Inquiry { narrowing, ..self.inquiry.clone() };
        let search = |this: &mut Self| {
            this.inquiry = inquiry;
            let found =
                this.search_globs(scope, name, want, Access::All, &mut FxHashSet::default());
            narrowing = this.inquiry.narrowing;
            found
        };
        let found = self.memoised(|memos| &mut memos.globbed, key, search);
        // Another call needs other overloads.
        if narrowing != Narrowing::None {
            self.forget(|memos| &mut memos.globbed, &key);
            self.inquiry.narrowing = self.inquiry.narrowing.max(narrowing);
        }
        found?
    }

    /// Where a name may come from through the globs of `scope` that leave the project.
    pub fn outside_glob(&mut self, scope: ScopeRef, must_reexport: bool) -> Option<Imported> {
        let mut found = None;
        let globs = self.globs_that_may_leave(scope);
        for glob in globs.iter().filter(|glob| glob.reexported || !must_reexport) {
            let source = self.glob_source(In(scope.0, glob.source));
            if source.is_unexplained() {
                return Some(Imported::Unexplained);
            }
            found = found.or(source.is_outside().then_some(Imported::External));
        }
        found
    }

    pub fn search_globs(
        &mut self,
        scope: ScopeRef,
        name: &str,
        want: Want,
        access: Access,
        seen: &mut FxHashSet<Module>,
    ) -> Option<Named> {
        let importer = module_around(self.world.facts(scope.0), scope);
        let globs = self.globs_bringing(scope, name);
        for glob in globs.filter(|glob| glob.reexported || access == Access::All) {
            let found = match self.glob_source(In(scope.0, glob.source)) {
                Value::Module(source) if seen.contains(&source) => None,
                Value::Module(source) => {
                    seen.insert(source);
                    match self.modules.glob_access(importer, source, name) {
                        Access::None => None,
                        access => self
                            .nested(|this| this.exported(source, name, want, access, seen))
                            .flatten(),
                    }
                }
                Value::Class(ty) if self.semantics.imports.type_glob == TypeGlob::Variants => {
                    ty.symbol().and_then(|ty| self.world.members(ty)).and_then(|variants| {
                        self.choose(
                            self.world.bindings(variants, name),
                            want,
                            &Rc::default(),
                            Rule::Import,
                        )
                    })
                }
                Value::Class(ty) if ty.symbol().is_some() => {
                    self.declared_member(&ty, name, want, true)
                }
                _ => None,
            };
            if let Some(found) = found.filter(|found| !found.is_unknown()) {
                return Some(found.by(Rule::Import));
            }
        }
        None
    }

    /// What a glob import of `source` brings under this name.
    pub fn member_of_glob(&mut self, source: &Value, name: &str, want: Want) -> Option<Named> {
        match source {
            &Value::Module(module) => {
                self.exported(module, name, want, Access::All, &mut FxHashSet::default())
            }
            Value::Class(ty) if ty.symbol().is_some() => self.declared_member(ty, name, want, true),
            _ => None,
        }
    }

    pub fn glob_source(&mut self, source: ExprRef) -> Value {
        let named = self.named_type(source);
        self.value_of(&named)
    }
}
