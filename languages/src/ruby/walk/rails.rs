//! Ruby: the macros of Rails that declare methods, or change what `self` is in a block.
//!
//! Only a walk can make symbols and scopes. What these macros mean beyond that is the framework's.

use kg_model::facts::{Expr, ExprIx, ScopeKind, Visibility};
use kg_model::{SymbolIx, SymbolKind};

use super::call::parts;
use super::{Ruby, commented, spelled};
use crate::extract::declaration::Declaration;
use crate::extract::extractor::Extractor;
use crate::extract::tree::Node;

/// How far above a lambda its macro may be, as in `validates :a, length: { in: -> { … } }`.
const MAX_LEVELS_TO_MACRO: usize = 5;

impl Extractor<'_, Ruby> {
    /// `None` if the call in a class's body is none of them.
    pub(super) fn rails_macro(&mut self, name: &str, call: Node<'_>) -> Option<()> {
        let is_in_module = self.facts[self.here.symbol].kind == SymbolKind::Trait;
        match name {
            "belongs_to" | "has_one" | "has_many" | "has_and_belongs_to_many" => {
                self.association(name, call)
            }
            "scope" => self.named_scope(call),
            // A concern's block is a part of the body of whichever class includes it.
            "included" | "prepended" if is_in_module => {
                self.value(call.field("block")?.field("body"));
                Some(())
            }
            "class_methods" if is_in_module => self.class_methods(call),
            _ => None,
        }
    }

    /// Walks a block or a lambda that a callback runs in an instance, as in `before_save { tidy }`.
    /// That of a controller's filter becomes a method, so that actions can depend on it.
    pub(super) fn callback_block(&mut self, block: Node<'_>) -> Option<ExprIx> {
        let members =
            self.here.members.filter(|_| self.is_self_a_class() && self.is_in_class_body())?;
        let above =
            std::iter::successors(block.parent(), |it| it.parent()).take(MAX_LEVELS_TO_MACRO);
        let mut calls =
            above.take_while(|it| !it.kind().contains("body")).filter(|it| it.is("call"));
        let call =
            calls.find(|it| !matches!(it.field_text("method"), "proc" | "lambda" | "new"))?;
        let method = call.field("method").filter(|_| call.field("receiver").is_none())?;
        let name = method.text().trim_start_matches("prepend_").trim_start_matches("append_");
        if !["before_", "after_", "around_", "validate", "rescue_from"]
            .iter()
            .any(|it| name.starts_with(it))
        {
            return None;
        }
        if name.ends_with("_action") && parts(call).any(|it| it == block) {
            let name = &format!("<{name}>");
            let declaration = Declaration { name, ..Declaration::named(block, block)? };
            let symbol = self.declare_unbound(SymbolKind::Method, declaration);
            self.facts.description_mut(symbol).signature = method.text().into();
            self.in_method(symbol, |this| this.block(block, ExprIx::UNKNOWN));
            return Some(self.add(Expr::Symbol(symbol)));
        }
        Some(self.in_body(|this| {
            this.here.this = this.add(Expr::This(members));
            this.state.body.definitions = this.open(ScopeKind::Block);
            this.block(block, ExprIx::UNKNOWN)
        }))
    }

    /// `has_many :tags` makes a method that gives whatever the framework says that this call does.
    fn association(&mut self, maker: &str, call: Node<'_>) -> Option<()> {
        let written = call.items("arguments").next()?;
        let name = spelled(written)?;
        // A `def` of the same name wins, wherever it stands.
        if self.state.methods.contains_key(&(self.state.body.definitions, name.into(), false)) {
            return None;
        }
        let symbol = self.declare_for(name, written, call, maker)?;
        self.in_method(symbol, |this| {
            // Its lambda runs in a relation of the other model.
            this.here.this = ExprIx::UNKNOWN;
            let callee = this.own_method(maker, call.field("method").unwrap_or(call));
            this.call(callee, parts(call))
        });
        Some(())
    }

    /// `scope :recent, -> { … }` makes a method of the class, which gives a relation as `all` does.
    fn named_scope(&mut self, call: Node<'_>) -> Option<()> {
        let mut arguments = call.items("arguments");
        let (written, body) = (arguments.next()?, arguments.next().filter(|it| !it.is("pair"))?);
        let name = spelled(written)?;
        self.in_body(|this| {
            this.state.body.defines_statics = true;
            let symbol = this.declare_for(name, written, call, "scope")?;
            this.in_method(symbol, |this| {
                match body.is("lambda") {
                    true => {
                        this.parameters(body, ExprIx::UNKNOWN);
                        this.value(body.field("body").and_then(|it| it.field("body")))
                    }
                    false => this.value(body),
                };
                this.values(arguments.chain(call.field("block")));
                let all = this.member(this.here.this, "all");
                this.call(all, std::iter::empty())
            });
            Some(())
        })
    }

    /// `class_methods do … end` is short for `module ClassMethods … end`.
    fn class_methods(&mut self, call: Node<'_>) -> Option<()> {
        let (written, block) = (call.field("method")?, call.field("block")?);
        let declaration =
            Declaration { name: "ClassMethods", ..Declaration::named(written, call)? };
        let module = self.restoring(|this| {
            this.here.scope = this.state.body.definitions;
            this.declare(SymbolKind::Trait, declaration.up_to(Some(block)))
        });
        self.facts[module].visibility = Visibility::Public;
        self.class_body(module, None, block.field("body"));
        self.extend_with(Some(module), written);
        Some(())
    }

    fn declare_for(
        &mut self,
        name: &str,
        written: Node<'_>,
        call: Node<'_>,
        maker: &str,
    ) -> Option<SymbolIx> {
        let signature_end = written.end();
        let declaration = Declaration { name, signature_end, ..Declaration::named(written, call)? };
        let symbol = self.declare_method(declaration.starting_at(commented(call)));
        self.facts[symbol].visibility = Visibility::Public;
        self.facts[symbol].decorators.push(maker.into());
        Some(symbol)
    }
}
