//! The imports that TypeScript leaves out of its output, because they name only types.

use kg_languages::HasSpec;
use kg_languages::modules::{Erasure, In};
use kg_languages::semantics::Want;
use kg_model::facts::{BaseKind, Expr, ExprIx, Meaning, ScopeIx, Usage};
use kg_model::{FileFacts, Flag, ReferenceKind, SymbolKind};
use rustc_hash::FxHashSet;

use super::Linker;

impl Linker<'_> {
    /// Their sources. In doubt, an import is kept.
    pub(super) fn erased_imports(&mut self) -> FxHashSet<ExprIx> {
        let erasure = self.engine.modules.erasure(self.engine.file);
        if erasure == Erasure::Never {
            return FxHashSet::default();
        }
        let facts = self.engine.world.facts(self.engine.file);
        let as_types = self.names_as_types(erasure);
        let (mut mentioned, mut as_values) = (FxHashSet::default(), FxHashSet::default());
        for (index, expr) in facts.exprs.iter().enumerate() {
            if let Expr::Name { name, .. } = expr {
                mentioned.insert(name);
                as_values.extend((!as_types.contains(&ExprIx::new(index))).then_some(name));
            }
        }
        let (mut erased, mut kept) = (FxHashSet::default(), FxHashSet::default());
        for binding in &facts.bindings {
            let Meaning::Alias { target, reexported } = binding.meaning else { continue };
            let module = facts.root_of(target);
            if !matches!(facts[module], Expr::Module(_)) {
                continue;
            }
            // JSX calls a factory that the file imports and never names.
            let may_be_factory = facts.language.spec().dialect.has_implicit_factory
                && !mentioned.contains(&binding.name);
            let is_erased = match reexported {
                true => self.is_only_a_type(target),
                false => {
                    binding.scope == ScopeIx::FILE
                        && !as_values.contains(&binding.name)
                        && !may_be_factory
                }
            };
            (if is_erased { &mut erased } else { &mut kept }).insert(module);
        }
        &erased - &kept
    }

    /// The bare names that stand in types, and leave nothing in the output.
    fn names_as_types(&mut self, erasure: Erasure) -> FxHashSet<ExprIx> {
        let facts = self.engine.world.facts(self.engine.file);
        let in_types = (facts.references.iter())
            .filter(|site| site.usage == Usage::Other(ReferenceKind::Type));
        let mut names: FxHashSet<_> = in_types.map(|site| facts.root_of(site.expr)).collect();
        let classes = facts.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Class);
        for base in classes.flat_map(|class| &class.bases) {
            if base.kind == BaseKind::Extends {
                names.remove(&facts.root_of(base.ty));
            }
        }
        if erasure == Erasure::UndecoratedTypes {
            for ty in decorated_types(facts) {
                if !self.is_only_a_type(ty) {
                    names.remove(&facts.root_of(ty));
                }
            }
        }
        for binding in facts.bindings.iter().filter(|binding| binding.scope == facts.exports) {
            if let Meaning::Alias { target, .. } = binding.meaning
                && self.is_only_a_type(target)
            {
                names.insert(target);
            }
        }
        names
    }

    /// Whether `expr` names an interface or a type alias, and no value beside it.
    fn is_only_a_type(&mut self, expr: ExprIx) -> bool {
        let (world, at) = (self.engine.world, In(self.engine.file, expr));
        self.engine.begin_site();
        let ty = self.engine.named(at, Want::Type).first();
        ty.is_some_and(|ty| matches!(world[ty].kind, SymbolKind::Interface | SymbolKind::Type))
            && self.engine.named(at, Want::Value).is_unknown()
    }
}

/// The types that `emitDecoratorMetadata` writes out, without their generic arguments.
fn decorated_types(facts: &FileFacts) -> Vec<ExprIx> {
    let mut pending = Vec::new();
    for symbol in &facts.symbols {
        let has_decorated_class = symbol.kind == SymbolKind::Constructor
            && symbol.parent.is_some_and(|class| !facts[class].decorators.is_empty());
        let is_decorated =
            !symbol.decorators.is_empty() || symbol.flags.has(Flag::DecoratedParameter);
        if is_decorated || has_decorated_class {
            for callable in symbol.callables.iter().map(|&callable| &facts[callable]) {
                pending.extend(callable.parameters.iter().filter_map(|it| it.ty));
                pending.extend(callable.returns);
            }
            pending.extend(symbol.value);
        }
    }
    let mut types = Vec::new();
    while let Some(ty) = pending.pop() {
        match &facts[ty] {
            Expr::Instance(inner) | Expr::Apply { base: inner, .. } => pending.push(*inner),
            Expr::Either(parts) => pending.extend_from_slice(parts),
            _ => types.push(ty),
        }
    }
    types
}
