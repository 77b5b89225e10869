//! JavaScript and TypeScript: imports and exports, of ES modules and of CommonJS.

use kg_model::facts::{Expr, ExprIx, Meaning, ScopeIx, Visibility};
use kg_model::{ReferenceKind, SymbolIx, SymbolKind};

use super::function::is_definition;
use super::{Script, key_text};
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

impl Extractor<'_, Script> {
    pub(super) fn import_statement(&mut self, node: Node<'_>) -> Option<()> {
        let required = node.child("import_require_clause");
        let module =
            self.imported(required.unwrap_or(node).field("source")?, is_type_only(node), false);
        if let Some(name) = required.and_then(Node::first) {
            self.alias(name.text(), module, name, false);
        }
        for part in node.child("import_clause")?.children() {
            match part.kind() {
                "identifier" => {
                    let default = self.member(module, "default");
                    self.alias(part.text(), default, part, false);
                }
                "namespace_import" => self.alias(part.first()?.text(), module, part, false),
                _ => {
                    for specifier in part.children() {
                        let Some(name) = specifier.field("name") else { continue };
                        let target = self.member(module, key_text(name));
                        self.alias(
                            specifier.field("alias").unwrap_or(name).text(),
                            target,
                            name,
                            false,
                        );
                    }
                }
            }
        }
        Some(())
    }

    pub(super) fn export_statement(&mut self, node: Node<'_>) {
        let module =
            node.field("source").map(|source| self.imported(source, is_type_only(node), false));
        if let Some(declaration) = node.field("declaration") {
            self.export_declaration(declaration, node.has_token("default"));
        } else if let Some(value) = node.field("value") {
            let target = self.exported_value(value, node);
            self.export("default", target);
        } else if let Some(clause) = node.child("export_clause") {
            for specifier in clause.children() {
                let Some(name) = specifier.field("name") else { continue };
                let target = match module {
                    Some(module) => self.member(module, key_text(name)),
                    None => self.name(name),
                };
                self.refer(target, ReferenceKind::Reexport, name);
                self.export(key_text(specifier.field("alias").unwrap_or(name)), target);
            }
        } else if let Some(source) = module {
            match node.child("namespace_export").and_then(Node::first) {
                Some(name) => self.export(key_text(name), source),
                None => self.restoring(|this| {
                    this.here.scope = this.facts.exports;
                    this.glob(source, node, true);
                }),
            }
        } else if let Some(value) = node.first().filter(|_| node.has_token("=")) {
            self.facts.module_value = Some(self.exported_value(value, node));
        }
    }

    /// `require("…")` or `import("…")`.
    pub(super) fn module_call(&mut self, call: Node<'_>) -> Option<ExprIx> {
        let function = call.field("function")?;
        let is_dynamic = function.is("import");
        let specifier = call.items("arguments").next().filter(|first| first.is("string"));
        let specifier = specifier.filter(|_| is_dynamic || function.text() == "require")?;
        let module = self.imported(specifier, false, is_dynamic || self.here.callable.is_some());
        Some(if is_dynamic { self.promise_of(module) } else { module })
    }

    /// The module of an `import("…")` that the grammar was shown as a name.
    pub(super) fn repaired_import(&mut self, name: Node<'_>, is_type: bool) -> Option<ExprIx> {
        let specifier = name.text().strip_prefix("import(")?.split(['"', '\'']).nth(1)?;
        let module = self.add(Expr::Module(specifier.into()));
        self.import(module, name, is_type, !is_type);
        Some(if is_type { module } else { self.promise_of(module) })
    }

    fn promise_of(&mut self, value: ExprIx) -> ExprIx {
        let ty = self.add(Expr::TypeOf(value));
        self.builtin_instance("Promise", &[ty])
    }

    /// Whether `value` is a module or a member of one, so that a name for it is an import.
    pub(super) fn is_required(&self, mut value: ExprIx) -> bool {
        while let Expr::Member { object, .. } = self.facts[value] {
            value = object;
        }
        matches!(self.facts[value], Expr::Module(_))
    }

    /// What a whole module or its default export is. A nameless definition is called `default`.
    pub(super) fn exported_value(&mut self, value: Node<'_>, statement: Node<'_>) -> ExprIx {
        let name = value.field("name").filter(|_| is_definition(value));
        match Declaration::named(name.unwrap_or(value), value).filter(|_| is_definition(value)) {
            Some(declaration) => {
                let name = name.map_or("default", Node::text);
                let declaration = Declaration { name, ..declaration }.starting_at(statement);
                let symbol = self.define(
                    SymbolKind::Function,
                    super::with_prefix(declaration),
                    value,
                    ExprIx::UNKNOWN,
                );
                self.add(Expr::Symbol(symbol))
            }
            None => {
                let value = self.value(value);
                self.reclassify(value, ReferenceKind::Reexport);
                // Whoever imports `export default { actions }` gets the whole object.
                if !statement.has_token("default") {
                    self.reexport_properties(value);
                }
                value
            }
        }
    }

    /// `module.exports = { a, b }` passes `a` and `b` on, and does not use them.
    fn reexport_properties(&mut self, value: ExprIx) {
        let Expr::Object(scope) = self.facts[value] else { return };
        let properties = self.facts.bindings.iter().filter(|binding| binding.scope == scope);
        let named = properties.filter_map(|binding| match binding.meaning {
            Meaning::Alias { target, .. } => Some(target),
            _ => None,
        });
        for target in named.collect::<Vec<_>>() {
            self.reclassify(target, ReferenceKind::Reexport);
        }
    }

    pub(super) fn export(&mut self, name: &str, target: ExprIx) {
        let scope = if self.here.symbol == SymbolIx::MODULE || self.here.callable.is_some() {
            self.facts.exports
        } else {
            self.here.scope
        };
        self.bind_in(scope, name, 0, Meaning::Alias { target, reexported: true });
    }

    pub(super) fn imported(
        &mut self,
        specifier: Node<'_>,
        type_only: bool,
        deferred: bool,
    ) -> ExprIx {
        let module = self.add(Expr::Module(key_text(specifier).into()));
        self.import(module, specifier, type_only, deferred);
        module
    }

    /// Makes public whatever the exports name.
    pub(super) fn mark_exported(&mut self) {
        let mut pending: Vec<_> = self.facts.module_value.into_iter().collect();
        let mut scopes = vec![self.facts.exports];
        if let Some(&Expr::Object(scope)) = self.facts.module_value.map(|value| &self.facts[value])
        {
            scopes.push(scope);
        }
        let mut symbols = Vec::new();
        for binding in self.facts.bindings.iter().filter(|binding| scopes.contains(&binding.scope))
        {
            match binding.meaning {
                Meaning::Alias { target, .. } => pending.push(target),
                Meaning::Symbol(symbol) => symbols.push(symbol),
                _ => {}
            }
        }
        symbols.extend(pending.into_iter().filter_map(|target| match &self.facts[target] {
            Expr::Symbol(symbol) => Some(*symbol),
            Expr::Name { name, .. } => self.symbol_in(ScopeIx::FILE, name),
            _ => None,
        }));
        for symbol in symbols {
            self.facts[symbol].visibility = Visibility::Public;
        }
    }

    fn export_declaration(&mut self, declaration: Node<'_>, is_default: bool) {
        let (first_symbol, first_binding) = (self.facts.symbols.len(), self.facts.bindings.len());
        self.value(declaration);
        for symbol in &mut self.facts.symbols[first_symbol..] {
            if symbol.parent == Some(self.here.symbol) {
                symbol.visibility = Visibility::Public;
            }
        }
        if self.here.scope != ScopeIx::FILE {
            return;
        }
        let declared =
            self.facts.bindings[first_binding..].iter().filter(|b| b.scope == ScopeIx::FILE);
        for name in declared.map(|binding| binding.name.clone()).collect::<Vec<_>>() {
            let target = self.name_at(&name, declaration.end());
            self.export(if is_default { "default" } else { &name }, target);
        }
    }
}

fn is_type_only(statement: Node<'_>) -> bool {
    let clause = statement.child("import_clause").filter(|clause| clause.children().count() == 1);
    let list = clause
        .and_then(|clause| clause.child("named_imports"))
        .or(statement.child("export_clause"));
    statement.has_token("type")
        || list.is_some_and(|list| {
            list.first().is_some() && list.children().all(|item| item.has_token("type"))
        })
}
