//! What liveness needs beside the edges: exports, escapes, outside bases and uses with no target.

use kg_languages::modules::{ExprRef, In, Module};
use kg_languages::semantics::{Conformance, MemberRead, Reexports, Reflection, Typing, Want};
use kg_model::facts::{Expr, ExprIx, Meaning, Projection, Reference, ScopeIx, Usage};
use kg_model::liveness::Unbound;
use kg_model::occurrence::{Setting, is_compound};
use kg_model::{Position, ReferenceKind, SymbolKind, SymbolRef};
use rustc_hash::FxHashSet;

use super::Linker;
use crate::syntax::value::{Head, Named, Value};

impl Linker<'_> {
    pub(super) fn note_hidden_uses(&mut self) {
        let (world, file) = (self.engine.world, self.engine.file);
        let facts = world.facts(file);
        let receivers: FxHashSet<_> = (facts.exprs.iter())
            .filter_map(|expr| match *expr {
                Expr::Member { object, .. } => Some(object),
                _ => None,
            })
            .collect();
        for site in &facts.references {
            self.engine.begin_site();
            self.note_site(site, receivers.contains(&site.expr));
        }
        if self.engine.semantics.uses.reflection == Reflection::ComputedKeys {
            self.note_computed_members();
        }
        let module = SymbolRef::module_of(file);
        self.note_exports(module, facts.exports);
        if let Some(value) = facts.module_value {
            self.note_export(module, In(file, value));
            if let Expr::Object(scope) = facts[value] {
                self.note_exports(module, scope);
            }
        }
        let is_inactive = self.engine.modules.is_inactive(file);
        for at in world.symbols(file).skip(1) {
            let symbol = &world[at];
            if is_inactive || world.is_inactive_at(file, symbol.position.line) {
                self.found.links.liveness_facts.inactive.push(at);
            }
            match symbol.members {
                Some(scope) if symbol.kind == SymbolKind::Namespace => self.note_exports(at, scope),
                _ if !symbol.bases.is_empty()
                    && self.engine.semantics.members.conformance != Conformance::Impls =>
                {
                    self.note_outside_bases(at);
                }
                _ => {}
            }
        }
    }

    fn note_site(&mut self, site: &Reference, is_receiver: bool) {
        let (world, file) = (self.engine.world, self.engine.file);
        let (names, uses) = (&self.engine.semantics.names, self.engine.semantics.uses);
        let (facts, from) = (world.facts(file), SymbolRef { file, symbol: site.from });
        let (mut expr, line) = (site.expr, site.position.line);
        let is_dynamic = uses.typing.is_dynamic();
        match (site.usage, &facts[expr]) {
            (Usage::Other(ReferenceKind::Import | ReferenceKind::Reexport), _) => {
                return self.note_import(site);
            }
            (Usage::Call, Expr::Call { callee, arguments, .. }) => {
                expr = *callee;
                self.note_reflection(from, expr, arguments, line);
            }
            (Usage::Call, Expr::New { class, .. }) => expr = *class,
            _ => {}
        }
        while let Expr::Apply { base, .. } = facts[expr] {
            expr = base;
        }
        let (at, is_call) = (In(file, expr), site.usage == Usage::Call);
        let named = match site.usage {
            Usage::Other(
                ReferenceKind::Type | ReferenceKind::Instantiate | ReferenceKind::Catch,
            ) => self.engine.named_type(at),
            _ => self.engine.named(at, self.engine.want(at, is_call)),
        };
        if let Named::Value(Value::Module(module)) = named
            && is_dynamic
            && !is_receiver
        {
            let whole = self.symbol_of(module);
            self.found.links.liveness_facts.escapes.extend(whole.map(|whole| (from, whole, line)));
        }
        let Some(name) = facts.spelled_name(expr).map(|name| names.declared_name(name)) else {
            return;
        };
        if named.first().is_some_and(|target| world.is_project(target)) {
            return;
        }
        let is_member = matches!(facts[expr], Expr::Member { .. });
        // The name of a local is explained, whatever the local holds.
        let is_unknown =
            named.is_unknown() || named.is_unexplained() && self.engine.local_value(at).is_none();
        let setting = match is_unknown {
            true if is_call => None,
            // Where `list.len` can only be a field, it keeps no method of that name.
            _ if is_member && uses.member_read == MemberRead::Field && !is_call => {
                Some(Setting::Key)
            }
            _ => Some(Setting::Code),
        };
        let is_unbound = match facts[expr] {
            _ if is_unknown => true,
            _ if !self.engine.dialect.has_name(name) => false,
            // A private name is unlikely to be that of an outside type's member.
            Expr::Member { .. } if is_dynamic && name.starts_with('_') && !name.ends_with("__") => {
                true
            }
            Expr::Member { object, .. } | Expr::Path { qualifier: object, .. }
                if is_dynamic && self.may_hand_on(object, name) =>
            {
                true
            }
            // A subclass, or any value of that shape, may supply the member.
            Expr::Member { object, .. } if is_dynamic || uses.typing == Typing::Structural => {
                let receiver = self.engine.value(In(file, object));
                receiver.alternatives().iter().any(|part| {
                    matches!(part, Value::This(_) if is_dynamic)
                        || matches!(part, Value::Object(..))
                })
            }
            _ => false,
        };
        if is_unbound {
            let (name, position) = (name.into(), site.position);
            self.found.links.liveness_facts.unbound.push(Unbound { from, name, position, setting });
        }
    }

    /// What comes from outside may stand for the project's own object, as Django's `settings`, Flask's
    /// `current_user` and Laravel's facades do. With plain names, as in `path.join`, it is a module.
    fn may_hand_on(&mut self, object: ExprIx, member: &str) -> bool {
        let (file, facts) = (self.engine.file, self.engine.world.facts(self.engine.file));
        let is_telling = self.engine.semantics.uses.typing == Typing::DynamicWithFacades
            || is_compound(member)
            || facts.spelled_name(object).is_some_and(|it| it.contains('_'));
        is_telling && self.engine.value(In(file, object)).is_outside()
    }

    fn note_import(&mut self, site: &Reference) {
        let (file, position) = (self.engine.file, site.position);
        let at = In(file, site.expr);
        let wants = [Want::Type, Want::Value, self.engine.want(at, true)];
        if let Some(name) = self.engine.world.facts(file).spelled_name(site.expr)
            && wants.into_iter().all(|want| {
                let named = self.engine.named(at, want);
                named.is_unknown() || named.is_unexplained()
            })
        {
            let (from, setting) = (SymbolRef { file, symbol: site.from }, Some(Setting::Code));
            self.found.links.liveness_facts.unbound.push(Unbound {
                from,
                name: name.into(),
                position,
                setting,
            });
        }
    }

    fn note_reflection(&mut self, from: SymbolRef, callee: ExprIx, given: &[ExprIx], line: u32) {
        let Reflection::Functions { on_module, on_argument, module_table } =
            self.engine.semantics.uses.reflection
        else {
            return;
        };
        let facts = self.engine.world.facts(from.file);
        let own_module = (from, SymbolRef::module_of(from.file), line);
        let is_spelled = given.get(1).is_some_and(|&name| facts[name].literal().is_some());
        // A method of that name, such as a database session's `exec`, is another thing.
        let is_bare = !matches!(facts[callee], Expr::Member { object, .. } if !matches!(facts[object], Expr::This(_)));
        match (facts.spelled_name(callee), given.first()) {
            (Some(name), _) if on_module.contains(&name) && is_bare => {
                self.found.links.liveness_facts.escapes.push(own_module);
            }
            (Some(name), Some(&subject)) if on_argument.contains(&name) && !is_spelled => {
                if module_table.is_some_and(|it| facts.spelled_name(subject) == Some(it)) {
                    self.found.links.liveness_facts.escapes.push(own_module);
                }
                self.note_escape_of(from, subject, line);
            }
            _ => {}
        }
    }

    /// `this[name]()`.
    fn note_computed_members(&mut self) {
        let (file, facts) = (self.engine.file, self.engine.world.facts(self.engine.file));
        for expr in &facts.exprs {
            if let Expr::Project { of, how: Projection::Index } = *expr
                && let Expr::This(scope) = facts[of]
            {
                self.engine.begin_site();
                let owner = facts[scope].owner;
                self.note_escape_of(
                    SymbolRef { file, symbol: owner },
                    of,
                    facts[owner].position.line,
                );
            }
        }
    }

    fn note_escape_of(&mut self, from: SymbolRef, subject: ExprIx, line: u32) {
        let value = self.engine.value(In(from.file, subject));
        for part in value.plain().alternatives() {
            let ty = match part {
                Value::Class(instance) => instance.symbol(),
                instance => instance.symbol(),
            };
            let ty = ty.filter(|&ty| self.engine.world.is_project(ty));
            self.found.links.liveness_facts.escapes.extend(ty.map(|ty| (from, ty, line)));
        }
    }

    fn note_exports(&mut self, offerer: SymbolRef, scope: ScopeIx) {
        let (world, file) = (self.engine.world, offerer.file);
        let facts = world.facts(file);
        let reexports = self.engine.semantics.imports.reexports;
        let is_meant = |name: &str| match (reexports, &facts.glob_names) {
            (Reexports::Marked, _) => true,
            (_, Some(listed)) if listed.iter().any(|it| it == name) => true,
            (Reexports::Listed { package_file }, _) => {
                world.files[file.index()].path.stem() == package_file && !name.starts_with('_')
            }
        };
        for binding in world.bindings_of(In(file, scope)) {
            match world[binding].meaning {
                Meaning::Symbol(symbol) if facts[symbol].is_exported() => {
                    self.found
                        .links
                        .liveness_facts
                        .exports
                        .push((offerer, SymbolRef { file, symbol }));
                }
                Meaning::Alias { target, reexported: true } if is_meant(&world[binding].name) => {
                    self.note_export(offerer, In(file, target));
                }
                _ => {}
            }
        }
        for glob in world.globs(In(file, scope)).filter(|glob| glob.reexported) {
            self.note_export(offerer, In(file, glob.source));
        }
    }

    fn note_export(&mut self, offerer: SymbolRef, target: ExprRef) {
        self.engine.begin_site();
        for want in [Want::Type, Want::Value] {
            let items = match self.engine.named(target, want) {
                Named::Symbols(found) => {
                    found.candidates.iter().map(|it| it.symbol).chain(found.twins.clone()).collect()
                }
                Named::Value(Value::Module(module)) => Vec::from_iter(self.symbol_of(module)),
                Named::Value(_) => Vec::new(),
                Named::Unknown(_) if want == Want::Type => Vec::new(),
                Named::Unknown(_) => {
                    let (world, liveness_facts) =
                        (self.engine.world, &mut self.found.links.liveness_facts);
                    if self.engine.named_type(target).is_unknown() {
                        let name = world.facts(target.0).spelled_name(target.1);
                        liveness_facts.unbound.extend(name.map(|name| Unbound {
                            from: offerer,
                            name: name.into(),
                            position: Position::START,
                            setting: None,
                        }));
                    }
                    Vec::new()
                }
            };
            let items = items.into_iter().filter(|&item| self.engine.world.is_project(item));
            self.found.links.liveness_facts.exports.extend(items.map(|item| (offerer, item)));
        }
    }

    fn note_outside_bases(&mut self, ty: SymbolRef) {
        self.engine.begin_site();
        let (world, instance) = (self.engine.world, self.engine.own_instance(ty));
        let mut bases = self.engine.direct_bases(ty);
        bases.extend(self.engine.ancestry(&instance));
        for base in bases {
            let name = match base.head() {
                Some(&Head::Symbol(symbol)) if world.is_project(symbol) => continue,
                Some(&Head::Symbol(symbol)) => world[symbol].name.clone(),
                Some(Head::Foreign(name)) => name.clone(),
                None => "".into(),
            };
            self.found.links.liveness_facts.outside_bases.push((ty, name));
        }
    }

    fn symbol_of(&self, module: Module) -> Option<SymbolRef> {
        let symbol = match module {
            Module::File(file) => SymbolRef::module_of(file),
            Module::Inline(scope) => {
                SymbolRef { file: scope.0, symbol: self.engine.world[scope].owner }
            }
            Module::Package(_) => return None,
        };
        self.engine.world.is_project(symbol).then_some(symbol)
    }
}
