//! PHP: functions, methods and closures.

use kg_model::SymbolKind;
use kg_model::facts::{Expr, ExprIx, Meaning, ParameterKind, protocol};

use super::Php;
use super::doc::Doc;
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

/// Declared types about which an overridden method's comment may say more.
const VAGUE_TYPES: &[&str] = &["array", "iterable", "callable", "object", "mixed"];

impl Extractor<'_, Php> {
    pub(super) fn function(&mut self, node: Node<'_>) {
        let Some(declaration) = Declaration::of(node) else { return };
        let (name, doc) = (declaration.name, Doc::of(node));
        let kind = match node.kind() {
            "function_definition" => SymbolKind::Function,
            _ if name.eq_ignore_ascii_case("__construct") => SymbolKind::Constructor,
            _ => SymbolKind::Method,
        };
        let symbol = self.declare_php(kind, declaration);
        if name == "__invoke" {
            self.bind(protocol::CALL, Meaning::Symbol(symbol));
        }
        let owner = &self.facts[self.here.symbol];
        let has_bases = !owner.bases.is_empty();
        let is_in_test_case = owner.name.ends_with("Test") || owner.name.ends_with("TestCase");
        let is_marked = doc.tags("test").next().is_some()
            || self.facts[symbol].decorators.iter().any(|it| it == "Test");
        self.facts[symbol].is_test |= is_marked || is_in_test_case && name.starts_with("test");
        self.words_in_tags(doc);
        let overridden = (kind == SymbolKind::Method && has_bases).then(|| {
            let bases = self.super_value();
            let callee = self.member(bases, name);
            let arguments = node.items("parameters").map(|_| ExprIx::UNKNOWN).collect();
            self.add(Expr::Call { callee, arguments, expected: ExprIx::UNKNOWN })
        });

        let outer = self.state.frame;
        self.inside(symbol, |this| {
            let callable = this.open_own_function();
            this.state.frame = this.here.scope;
            this.facts[callable].generics = this.templates(doc);
            this.parameters(node, doc, ExprIx::UNKNOWN, overridden);
            let documented = this.documented(doc, "return");
            let native = node.field("return_type");
            let is_declared = native.is_some() || documented.is_some();
            this.facts[callable].returns =
                this.declared_type(native, documented, overridden.filter(|_| is_declared));
            this.value(node.field("body"));
            if let (Some(inherited), false) = (overridden, is_declared) {
                let results = std::mem::take(&mut this.facts[callable].results);
                let own = this.either(&results);
                let returns = this.first_type(&[inherited, own]);
                results.into_iter().for_each(|it| this.note_initialiser(returns, it));
                this.facts[callable].returns = Some(returns);
            }
        });
        self.state.frame = outer;
    }

    pub(super) fn closure(&mut self, node: Node<'_>, expected: ExprIx) -> ExprIx {
        let handler = self.declare_handler(node);
        self.restoring(|this| {
            this.here.symbol = handler.unwrap_or(this.here.symbol);
            let callable =
                if handler.is_some() { this.open_own_function() } else { this.open_function() };
            this.value(node.field("attributes"));
            this.parameters(node, Doc::of(node), expected, None);
            this.facts[callable].returns =
                this.declared_type(node.field("return_type"), None, None);
            match node.field("body") {
                Some(body) if body.is("compound_statement") => this.value(body),
                body => this.returned(body),
            };
            this.add(Expr::Function(callable))
        })
    }

    /// A comment says more than the declaration, and `inherited`, a value, more than a vague one.
    pub(super) fn declared_type(
        &mut self,
        native: Option<Node<'_>>,
        documented: Option<ExprIx>,
        inherited: Option<ExprIx>,
    ) -> Option<ExprIx> {
        let is_vague =
            native.is_none_or(|it| VAGUE_TYPES.contains(&it.text().trim_start_matches('?')));
        let native = native.map(|node| self.ty(node));
        let inherited = inherited.filter(|_| is_vague && documented.is_none());
        if inherited.is_none() && (native.is_none() || documented.is_none()) {
            return native.or(documented);
        }
        let [documented, native] =
            [documented, native].map(|ty| ty.map(|ty| self.add(Expr::Instance(ty))));
        let values: Vec<_> = [documented, inherited, native].into_iter().flatten().collect();
        Some(self.first_type(&values))
    }

    /// `overridden` is a call of the method that this one may override.
    fn parameters(
        &mut self,
        function: Node<'_>,
        doc: Doc<'_>,
        expected: ExprIx,
        overridden: Option<ExprIx>,
    ) {
        let documented = self.documented_parameters(doc);
        for (index, node) in function.items("parameters").enumerate() {
            let name = node.field_text("name").trim_start_matches(['&', ' ']);
            let (native, default) = (node.field("type"), node.field("default_value"));
            let inherited = match overridden {
                Some(call) => Some(self.add(Expr::Expected { call, argument: index as u32 })),
                None => (expected != ExprIx::UNKNOWN).then(|| self.parameter_of(expected, index)),
            };
            let ty = self.declared_type(native, documented.get(name).copied(), inherited);
            let mut value = ty.map_or(ExprIx::UNKNOWN, |ty| self.add(Expr::Instance(ty)));
            self.value(default);
            let kind = if node.is("variadic_parameter") {
                value = self.collection("array", &[value]);
                ParameterKind::Variadic
            } else if default.is_some() {
                ParameterKind::Optional
            } else {
                ParameterKind::Required
            };
            self.rebind(name, 0, value);
            self.add_parameter(name.trim_start_matches('$'), ty, kind);
            if node.is("property_promotion_parameter") {
                self.promoted(node, value);
            } else {
                self.value(node.field("attributes"));
            }
        }
    }

    fn promoted(&mut self, parameter: Node<'_>, value: ExprIx) {
        let Some(class) = self.state.class else { return };
        self.inside(class, |this| {
            if let Some(field) =
                this.property(parameter, parameter, parameter.field("default_value"))
            {
                this.facts[field].value = Some(value);
                this.inside(field, |this| this.property_hooks(parameter, value));
            }
        });
    }

    /// A `set` without a parameter is given `value`, as `$value`.
    pub(super) fn property_hooks(&mut self, property: Node<'_>, value: ExprIx) {
        let outer = self.state.frame;
        for hook in property.child("property_hook_list").into_iter().flat_map(Node::children) {
            self.restoring(|this| {
                this.open_function();
                this.state.frame = this.here.scope;
                this.value(hook.field("attributes"));
                match hook.field("parameters") {
                    Some(_) => this.parameters(hook, Doc::of(hook), ExprIx::UNKNOWN, None),
                    None => _ = this.bind_local("$value", 0, value),
                }
                this.value(hook.field("body"));
            });
        }
        self.state.frame = outer;
    }
}
