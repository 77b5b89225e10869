//! Ruby: methods, their parameters, and blocks.

use kg_model::facts::{
    Expr, ExprIx, Meaning, ParameterKind, ScopeIx, ScopeKind, Visibility, protocol,
};
use kg_model::{ReferenceKind, SymbolIx, SymbolKind};

use super::{Ruby, commented, yard};
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

impl Extractor<'_, Ruby> {
    pub(super) fn method(&mut self, node: Node<'_>) -> Option<SymbolIx> {
        let declaration = Declaration::of(node)?.starting_at(commented(node));
        let signature_end = node.field("parameters").unwrap_or(declaration.name_node).end();
        let declaration = Declaration { signature_end, ..declaration };
        self.in_body(|this| {
            if node.is("singleton_method") {
                this.state.body.visibility = Visibility::Public;
                this.state.body.defines_statics = this.is_own_class(node.field("object"));
                // It belongs to one object, so no bare name means it.
                if !this.state.body.defines_statics {
                    this.state.body.definitions = this.open(ScopeKind::Block);
                }
            }
            let symbol = this.declare_method(declaration);
            this.facts[symbol].decorators.extend(receiver_of_definition(node).map(Into::into));
            this.in_method(symbol, |this| {
                this.state.body.frame = this.here.scope;
                this.parameters(node, ExprIx::UNKNOWN);
                this.value(node.field("body"))
            });
            Some(symbol)
        })
    }

    pub(super) fn declare_method(&mut self, declaration: Declaration<'_>) -> SymbolIx {
        let (name, scope) = (declaration.name, self.state.body.definitions);
        let is_static = self.state.body.defines_statics;
        let kind = match name {
            _ if scope == ScopeIx::FILE => SymbolKind::Function,
            "initialize" if !is_static => SymbolKind::Constructor,
            _ => SymbolKind::Method,
        };
        let at = self.declare_unbound(kind, declaration);
        let owner = &self.facts[self.here.symbol];
        let is_in_test_case = !owner.bases.is_empty() && owner.name.contains("Test");
        let symbol = &mut self.facts[at];
        (symbol.is_static, symbol.visibility) = (is_static, self.state.body.visibility);
        symbol.is_test |= is_in_test_case && name.starts_with("test_");
        symbol.is_file_local = kind == SymbolKind::Function;
        let key = if kind == SymbolKind::Constructor { protocol::CONSTRUCTOR } else { name };
        let binding = self.bind_in(scope, key, 0, Meaning::Symbol(at));
        // A definition replaces an earlier one. Under a condition, it is usually the fallback.
        let is_conditional = self.here.scope > self.state.body.frame.max(scope);
        let running = self.state.methods.entry((scope, name.into(), is_static)).or_insert(binding);
        if *running != binding {
            let idle = if is_conditional { binding } else { std::mem::replace(running, binding) };
            self.facts[idle].inactive = true;
        }
        at
    }

    /// `walk` gives the value that the method ends with.
    pub(super) fn in_method(&mut self, symbol: SymbolIx, walk: impl FnOnce(&mut Self) -> ExprIx) {
        let members = self.here.members.filter(|&it| it == self.state.body.definitions);
        self.inside(symbol, |this| {
            this.in_body(|this| {
                let callable = this.open_own_function();
                this.here.this = members.map_or(ExprIx::UNKNOWN, |it| this.add(Expr::This(it)));
                if members.is_some() && this.facts[symbol].is_static {
                    this.here.this = this.add(Expr::TypeOf(this.here.this));
                }
                (this.state.body.method, this.state.body.definitions) =
                    (Some(symbol), this.here.scope);
                this.state.body.defines_statics = false;
                let last = walk(this);
                let doc = this.facts.description(symbol).doc.clone();
                let documented = yard::result(&doc).map(|types| this.documented(types));
                let mut results = std::mem::take(&mut this.facts[callable].results);
                results.insert(0, last);
                if let Some(documented) = documented {
                    let own = this.either(&results);
                    results = vec![this.add(Expr::First([documented, own].into()))];
                }
                this.facts[callable].results = results;
            })
        });
    }

    /// `return` in a block leaves the method around it.
    pub(super) fn block(&mut self, node: Node<'_>, expected: ExprIx) -> ExprIx {
        self.restoring(|this| {
            let method = this.here.callable;
            let callable = this.open_function();
            let body = if node.is("lambda") { node.field("body") } else { Some(node) };
            if node.field("parameters").is_some() {
                this.parameters(node, expected);
            } else if expected != ExprIx::UNKNOWN {
                let first = this.parameter_of(expected, 0);
                this.bind_local("_1", 0, first);
            }
            this.here.callable = if node.is("lambda") { Some(callable) } else { method };
            let last = this.value(body.and_then(|it| it.field("body")));
            this.facts[callable].results.push(last);
            this.add(Expr::Function(callable))
        })
    }

    pub(super) fn parameters(&mut self, function: Node<'_>, expected: ExprIx) {
        let is_method = function.kind().ends_with("method");
        let doc = if is_method {
            self.facts.description(self.here.symbol).doc.clone()
        } else {
            String::new()
        };
        let documented = yard::parameters(&doc);
        for (index, node) in function.items("parameters").enumerate() {
            if node.is("destructured_parameter") {
                for name in node.descendants().filter(|it| it.is("identifier")) {
                    self.rebind(name.text(), 0, ExprIx::UNKNOWN);
                }
                continue;
            }
            let name = node.field("name").unwrap_or(node).text();
            let default = self.value(node.field("value"));
            let (kind, value) = match (node.kind(), documented.get(name)) {
                ("splat_parameter", _) => (ParameterKind::Variadic, self.collection("Array", &[])),
                ("hash_splat_parameter", _) => {
                    (ParameterKind::Optional, self.collection("Hash", &[]))
                }
                ("block_parameter", _) => {
                    (ParameterKind::Optional, self.builtin_instance("Proc", &[]))
                }
                (_, Some(types)) => (ParameterKind::Optional, self.documented(types)),
                ("identifier", _) => (ParameterKind::Required, self.parameter_of(expected, index)),
                _ => (ParameterKind::Optional, self.untyped_parameter(default)),
            };
            self.rebind(name, 0, value);
            self.add_parameter(name, None, kind);
        }
    }

    /// The method that the current one overrides.
    pub(super) fn super_method(&mut self, keyword: Node<'_>) -> ExprIx {
        let Some(method) = self.state.body.method else { return self.add(Expr::Unknown) };
        let mut bases = ExprIx::UNKNOWN;
        if self.here.this != ExprIx::UNKNOWN {
            bases = self.super_value();
        }
        if self.is_self_a_class() {
            bases = self.add(Expr::TypeOf(bases));
        }
        let name = match self.facts[method].kind {
            SymbolKind::Constructor => protocol::CONSTRUCTOR.into(),
            _ => self.facts[method].name.clone(),
        };
        let overridden = self.member(bases, &name);
        self.refer(overridden, ReferenceKind::Value, keyword)
    }
}

/// In `register def parse … end`, the call is given the method's name, as a decorator is given a function.
fn receiver_of_definition(definition: Node<'_>) -> Option<&str> {
    let call = definition.parent().filter(|it| it.is("argument_list"))?.parent()?;
    let is_modifier = |name: &str| {
        ["private", "protected", "public", "module_function"].iter().any(|it| name.starts_with(it))
    };
    Some(call.field_text("method")).filter(|name| !name.is_empty() && !is_modifier(name))
}
