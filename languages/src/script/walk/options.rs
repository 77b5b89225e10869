//! A component that is described by an object of options, as in
//! `export default { data() { … }, methods: { save() { … } } }`.

use kg_model::facts::{Expr, ExprIx, Meaning, Scope, ScopeIx, ScopeKind, Visibility};
use kg_model::{Name, SymbolIx, SymbolKind};

use super::function::unwrapped;
use super::{Script, key_text};
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

/// The options whose functions have the component as their `this`.
const METHOD_GROUPS: &[&str] = &["methods", "computed", "watch"];

impl Extractor<'_, Script> {
    /// Gathers what the options declare into one scope, which is then what `this` means in them. The
    /// script's own names are not visible from that scope.
    pub(super) fn instance_of_options(&mut self, root: Node<'_>) -> Option<ScopeIx> {
        let default = self.bound_in(self.facts.exports, "default")?;
        let Meaning::Alias { mut target, .. } = self.facts[default].meaning else { return None };
        let exports = root.children().filter(|it| it.is("export_statement"));
        let mut node = unwrapped(exports.filter_map(|it| it.field("value")).last()?);
        // `defineComponent({ … })` and `Vue.extend({ … })`.
        if let Expr::Call { arguments, .. } = &self.facts[target] {
            (target, node) = (*arguments.first()?, node.items("arguments").next()?);
        }
        let Expr::Object(options) = self.facts[target] else { return None };
        let owner = SymbolIx::MODULE;
        let instance =
            self.facts.add_scope(Scope { kind: ScopeKind::Members, parent: None, owner });
        for option in node.children() {
            let name = key_of(option).map_or("", key_text);
            let members = self.option(options, name);
            match name {
                "props" | "data" | "asyncData" => self.declare_fields(option, members, instance),
                "methods" | "computed" | "setup" => {
                    for (member, meaning) in self.bindings_in(members) {
                        if let (Meaning::Symbol(getter), "computed") = (&meaning, name) {
                            self.facts[*getter].is_property = true;
                        }
                        self.bind_in(instance, &member, 0, meaning);
                    }
                }
                _ => {}
            }
        }
        let groups = METHOD_GROUPS.iter().filter_map(|name| self.option(options, name));
        let groups = Vec::from_iter(groups.chain([options]));
        for expr in &mut self.facts.exprs {
            if matches!(expr, Expr::This(scope) if groups.contains(scope)) {
                *expr = Expr::This(instance);
            }
        }
        Some(instance)
    }

    pub(super) fn bindings_in(&self, scope: Option<ScopeIx>) -> Vec<(Name, Meaning)> {
        let own = self.facts.bindings.iter().filter(|it| Some(it.scope) == scope);
        own.map(|it| (it.name.clone(), it.meaning.clone())).collect()
    }

    /// The members of the object that an option is, or that it returns.
    fn option(&self, options: ScopeIx, name: &str) -> Option<ScopeIx> {
        let value = match self.facts[self.bound_in(options, name)?].meaning {
            Meaning::Local(value) => value,
            Meaning::Symbol(function) => {
                *self.facts[*self.facts[function].callables.last()?].results.last()?
            }
            _ => return None,
        };
        match self.facts[value] {
            Expr::Object(members) => Some(members),
            _ => None,
        }
    }

    /// Declares each key of `data() { return { … } }` or `props: { … }`, and each item of `props: ["…"]`.
    fn declare_fields(&mut self, option: Node<'_>, members: Option<ScopeIx>, instance: ScopeIx) {
        let Some(list) = returned_by(option.field("value").unwrap_or(option)) else { return };
        let is_data = key_of(option).is_some_and(|it| key_text(it) != "props");
        for item in list.children() {
            let key = key_of(item).unwrap_or(item);
            let key = if key.is("string") { key.first() } else { Some(key) };
            let is_name =
                |it: &Node<'_>| it.kind().ends_with("identifier") || it.is("string_fragment");
            let declared = key.filter(is_name).and_then(|it| Declaration::named(it, item));
            let Some(declaration) = declared else { continue };
            let held = members.and_then(|it| self.bound_in(it, declaration.name));
            let value = match held.map(|it| &self.facts[it].meaning) {
                Some(Meaning::Local(value) | Meaning::Alias { target: value, .. }) if is_data => {
                    *value
                }
                _ => ExprIx::UNKNOWN,
            };
            let field = self.declare_unbound(SymbolKind::Field, declaration);
            self.facts[field].value = Some(value);
            self.facts[field].visibility = Visibility::Public;
            self.bind_in(instance, declaration.name, 0, Meaning::Symbol(field));
        }
    }
}

fn key_of(member: Node<'_>) -> Option<Node<'_>> {
    member.field("key").or(member.field("name"))
}

/// The object or the array that a node is, or that it returns last.
fn returned_by(node: Node<'_>) -> Option<Node<'_>> {
    let mut value = node.field("body").unwrap_or(node);
    if value.is("statement_block") {
        value = value.children().filter(|it| it.is("return_statement")).last()?.first()?;
    }
    Some(unwrapped(value)).filter(|it| it.is("object") || it.is("array"))
}
