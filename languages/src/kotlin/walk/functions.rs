//! Kotlin: functions, their parameters, and lambdas.

use kg_model::SymbolKind;
use kg_model::facts::{
    Expr, ExprIx, Meaning, ParameterKind, Projection, Receiver, ScopeKind, protocol,
};

use super::types::{erased, type_in, types_around};
use super::{Kotlin, after_token, has_modifier, name_of, parts_of};
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

impl Extractor<'_, Kotlin> {
    pub(super) fn function(&mut self, node: Node<'_>) {
        let Some(declaration) = Declaration::of(node) else { return };
        let is_member = self.scope_kind() == ScopeKind::Members;
        let kind = if is_member { SymbolKind::Method } else { SymbolKind::Function };
        let symbol = self.declare_kotlin(kind, declaration.up_to(node.child("function_body")));
        let (receiver, result) = types_around(node, node.field("name"));
        self.bind_symbol(symbol, receiver.is_some());
        if declaration.name == "invoke" && is_member && receiver.is_none() {
            self.bind(protocol::CALL, Meaning::Symbol(symbol));
        }
        self.inside(symbol, |this| {
            let callable = this.open_own_function();
            this.facts[callable].generics = this.generics(node);
            this.open_context(node);
            this.extending(receiver, name_of(declaration.name_node), |this| {
                this.parameters(node, receiver);
                this.function_body(node, result);
            });
        });
    }

    pub(super) fn anonymous_function(&mut self, node: Node<'_>) -> ExprIx {
        let (receiver, result) = types_around(node, node.child("function_value_parameters"));
        self.restoring(|this| {
            let callable = this.open_function();
            this.extending(receiver, "", |this| {
                this.parameters(node, None);
                this.function_body(node, result);
            });
            this.add(Expr::Function(callable))
        })
    }

    /// Runs `walk` in the current function, which extends `receiver` if there is one.
    pub(super) fn extending(
        &mut self,
        receiver: Option<Node<'_>>,
        label: &str,
        walk: impl FnOnce(&mut Self),
    ) {
        let (Some(receiver), Some(callable)) = (receiver, self.here.callable) else {
            return walk(self);
        };
        let ty = self.ty(receiver);
        (self.facts[callable].extends, self.facts[callable].receiver) =
            (Some(ty), Receiver::Explicit);
        self.here.this = self.add(Expr::Instance(ty));
        self.bind_local(protocol::RECEIVER, 0, self.here.this);
        self.with_receiver(label, self.here.this, walk);
    }

    /// Binds the parameters of a function or a constructor, and gives what each holds.
    pub(super) fn parameters(&mut self, node: Node<'_>, receiver: Option<Node<'_>>) -> Vec<ExprIx> {
        let (mut values, mut spelled) = (Vec::new(), Vec::new());
        let list = node.child("function_value_parameters").or(node.child("class_parameters"));
        let mut parts = list.into_iter().flat_map(Node::children).peekable();
        let is_modifiers = |part: &Node<'_>| part.is("parameter_modifiers");
        while let (modifiers, Some(parameter)) = (parts.next_if(is_modifiers), parts.next()) {
            let default = after_token(parameter, "=").or_else(|| {
                parts.next_if(|part| !is_modifiers(part) && !part.kind().ends_with("parameter"))
            });
            let is_variadic = has_modifier(parameter, "vararg")
                || modifiers.into_iter().flat_map(Node::children).any(|it| it.text() == "vararg");
            let is_property = parameter.has_token("val") || parameter.has_token("var");
            match modifiers.or(parameter.child("modifiers").filter(|_| !is_property)) {
                modifiers if node.is("anonymous_function") => _ = self.value(modifiers),
                modifiers => self.annotations(modifiers, Some(values.len() as u32)),
            }
            let name = parameter.child("identifier").map_or("", name_of);
            let ty = self.ty(type_in(parameter));
            let held = if is_variadic { self.builtin("[]", &[ty]) } else { ty };
            let value = self.add(Expr::Instance(held));
            self.value_as(default, value);
            // A property's name is left to mean the member, so that its uses are seen.
            if !is_property {
                self.bind_local(name, default.unwrap_or(parameter).end(), value);
            }
            let kind = match default {
                _ if is_variadic => ParameterKind::Variadic,
                Some(_) => ParameterKind::Optional,
                None => ParameterKind::Required,
            };
            self.add_parameter(name, Some(ty), kind);
            let suffix = if is_variadic { "..." } else { "" };
            spelled.push(type_in(parameter).map(erased).unwrap_or_default() + suffix);
            values.push(value);
        }
        if !node.is("anonymous_function") {
            let receiver = receiver.map(|receiver| format!("this:{}", erased(receiver)));
            let all: Vec<_> = receiver.into_iter().chain(spelled).collect();
            self.distinguish(&format!("({})", all.join(",")));
        }
        values
    }

    pub(super) fn lambda(&mut self, node: Node<'_>, expected: ExprIx) -> ExprIx {
        let outer_it = self.state.it;
        let function = self.restoring(|this| {
            let callable = this.open_function();
            this.expect_result(expected);
            this.lambda_parameters(node, expected);
            let mut receiver = ExprIx::UNKNOWN;
            if expected != ExprIx::UNKNOWN {
                receiver = this.project(expected, Projection::Receiver);
                this.bind_local(protocol::RECEIVER, 0, receiver);
                this.here.this = this.add(Expr::First([receiver, this.here.this].into()));
            }
            let result = this.with_receiver(label_of(node), receiver, |this| {
                this.statements(node, this.here.expected_result)
            });
            this.facts[callable].results.push(result);
            this.add(Expr::Function(callable))
        });
        self.state.it = outer_it;
        function
    }

    fn lambda_parameters(&mut self, node: Node<'_>, expected: ExprIx) {
        for (index, parameter) in parts_of(node, "lambda_parameters").enumerate() {
            let value = self.parameter_of(expected, index);
            let declared = self.declared_value(parameter);
            self.bind_variables(parameter, 0, declared.unwrap_or(value));
            self.add_parameter("", None, ParameterKind::Required);
        }
        if !node.has_token("->") {
            // Where the lambda takes nothing, `it` is still that of the one around it.
            let own = self.parameter_of(expected, 0);
            let it = self.state.it.map_or(own, |outer| self.add(Expr::First([own, outer].into())));
            self.bind_local("it", 0, it);
            self.state.it = Some(it);
            self.add_parameter("", None, ParameterKind::Optional);
        }
    }

    fn function_body(&mut self, node: Node<'_>, result: Option<Node<'_>>) {
        let Some(callable) = self.here.callable else { return };
        let body = node.child("function_body");
        let expression = body.and_then(|body| after_token(body, "="));
        self.facts[callable].returns = match (result, expression) {
            (Some(result), _) => Some(self.ty(result)),
            (None, None) => Some(self.builtin("void", &[])),
            (None, Some(_)) => None,
        };
        match expression {
            Some(_) => self.returned(expression),
            None => self.value(body),
        };
    }
}

/// A lambda has its own label, or else the name of the function that it is passed to.
fn label_of(lambda: Node<'_>) -> &str {
    const MAX_STEPS: usize = 4;
    if let Some(label) = lambda.preceding().next().filter(|before| before.is("label")) {
        return label.text().trim_end_matches('@');
    }
    let ancestors = std::iter::successors(lambda.parent(), |node| node.parent());
    let call = ancestors.take(MAX_STEPS).find(|node| node.is("call_expression"));
    let mut callees = std::iter::successors(call, |node| node.first()).take(MAX_STEPS);
    let callee = callees.find(|node| !node.is("call_expression"));
    callee.map_or("", |callee| name_of(callee.children().last().unwrap_or(callee)))
}
