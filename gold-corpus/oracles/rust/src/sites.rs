//! The names in one file that an answer is about, those in macro arguments included.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, Expr, Item, Stmt, Token, Type, TypeParamBound, UseTree};

use crate::cfg;

pub enum Site {
    Call { name: Ident, caller: usize },
    Macro { name: Ident, caller: usize },
    Extends { subtrait: Ident, supertrait: Ident },
    Implements { implementor: Ident, implemented: Ident },
    Import(Ident),
}

/// `is_compiled` says whether rust-analyzer knows a declared name. That sees through macros that
/// wrap their items in a `#[cfg]`.
pub fn find(file: &syn::File, is_compiled: &dyn Fn(&Ident) -> bool) -> Vec<Site> {
    let mut finder = Finder { is_compiled, sites: Vec::new(), caller: 0, disabled: false };
    finder.visit_file(file);
    finder.sites
}

struct Finder<'a> {
    is_compiled: &'a dyn Fn(&Ident) -> bool,
    sites: Vec<Site>,
    caller: usize,
    disabled: bool,
}

/// Visits nodes that can carry a `#[cfg]`, whose effect ends with the node.
macro_rules! cfg_scopes {
    ($($method:ident: $node:ident),*) => {$(
        fn $method(&mut self, node: &syn::$node) {
            let outer = self.disabled;
            visit::$method(self, node);
            self.disabled = outer;
        }
    )*};
}

impl Visit<'_> for Finder<'_> {
    cfg_scopes!(
        visit_item: Item, visit_impl_item: ImplItem, visit_trait_item: TraitItem,
        visit_foreign_item: ForeignItem, visit_stmt: Stmt, visit_arm: Arm, visit_field: Field,
        visit_field_value: FieldValue, visit_field_pat: FieldPat, visit_variant: Variant,
        visit_fn_arg: FnArg, visit_pat: Pat, visit_generic_param: GenericParam, visit_expr: Expr
    );

    fn visit_attribute(&mut self, attribute: &Attribute) {
        self.disabled |= cfg::is_disabled(attribute);
    }

    fn visit_item_fn(&mut self, node: &syn::ItemFn) {
        self.in_function(&node.sig.ident, |this| visit::visit_item_fn(this, node));
    }

    fn visit_impl_item_fn(&mut self, node: &syn::ImplItemFn) {
        self.in_function(&node.sig.ident, |this| visit::visit_impl_item_fn(this, node));
    }

    fn visit_trait_item_fn(&mut self, node: &syn::TraitItemFn) {
        self.in_function(&node.sig.ident, |this| visit::visit_trait_item_fn(this, node));
    }

    fn visit_expr_call(&mut self, node: &syn::ExprCall) {
        visit::visit_expr_call(self, node);
        if let Expr::Path(callee) = &*node.func {
            self.add(Site::Call { name: last_name(&callee.path), caller: self.caller });
        }
    }

    fn visit_expr_method_call(&mut self, node: &syn::ExprMethodCall) {
        visit::visit_expr_method_call(self, node);
        self.add(Site::Call { name: node.method.clone(), caller: self.caller });
    }

    fn visit_macro(&mut self, node: &syn::Macro) {
        if !node.path.is_ident("macro_rules") {
            self.add(Site::Macro { name: last_name(&node.path), caller: self.caller });
            if !node.path.is_ident("cfg") {
                self.visit_arguments(node.tokens.clone());
            }
        }
    }

    fn visit_item_mod(&mut self, node: &syn::ItemMod) {
        if (self.is_compiled)(&node.ident) {
            visit::visit_item_mod(self, node);
            self.add(Site::Import(node.ident.clone()));
        }
    }

    fn visit_item_use(&mut self, node: &syn::ItemUse) {
        visit::visit_item_use(self, node);
        self.add_imports(&node.tree, None);
    }

    fn visit_item_trait(&mut self, node: &syn::ItemTrait) {
        visit::visit_item_trait(self, node);
        for bound in &node.supertraits {
            if let TypeParamBound::Trait(bound) = bound
                && (self.is_compiled)(&node.ident)
            {
                let (subtrait, supertrait) = (node.ident.clone(), last_name(&bound.path));
                self.add(Site::Extends { subtrait, supertrait });
            }
        }
    }

    fn visit_item_impl(&mut self, node: &syn::ItemImpl) {
        visit::visit_item_impl(self, node);
        let mut subject = &*node.self_ty;
        while let Type::Reference(reference) = subject {
            subject = &reference.elem;
        }
        if let (Some((None, implemented, _)), Type::Path(subject)) = (&node.trait_, subject) {
            let (implementor, implemented) = (last_name(&subject.path), last_name(implemented));
            self.add(Site::Implements { implementor, implemented });
        }
    }
}

impl Finder<'_> {
    fn add(&mut self, site: Site) {
        if !self.disabled {
            self.sites.push(site);
        }
    }

    fn in_function(&mut self, name: &Ident, visit_body: impl FnOnce(&mut Self)) {
        if (self.is_compiled)(name) {
            let outer = std::mem::replace(&mut self.caller, name.span().start().line);
            visit_body(self);
            self.caller = outer;
        }
    }

    fn add_imports(&mut self, tree: &UseTree, parent: Option<&Ident>) {
        let leaf = match tree {
            UseTree::Path(path) => return self.add_imports(&path.tree, Some(&path.ident)),
            UseTree::Group(group) => {
                return group.items.iter().for_each(|item| self.add_imports(item, parent));
            }
            UseTree::Name(syn::UseName { ident })
            | UseTree::Rename(syn::UseRename { ident, .. })
                if ident != "self" =>
            {
                Some(ident)
            }
            _ => parent,
        };
        if let Some(leaf) = leaf {
            self.add(Site::Import(leaf.clone()));
        }
    }

    fn visit_arguments(&mut self, tokens: TokenStream) {
        let statements = |input: ParseStream| {
            input.call(Attribute::parse_inner)?;
            Block::parse_within(input)
        };
        let expressions = Punctuated::<Expr, Token![,]>::parse_terminated;
        if let Ok(statements) = statements.parse2(tokens.clone())
            && !statements.iter().any(|it| matches!(it, Stmt::Item(Item::Verbatim(_))))
        {
            statements.iter().for_each(|it| self.visit_stmt(it));
        } else if let Ok(expressions) = expressions.parse2(tokens.clone()) {
            expressions.iter().for_each(|it| self.visit_expr(it));
        } else {
            self.scan(&tokens.into_iter().collect::<Vec<_>>());
        }
    }

    /// For a macro with a syntax of its own, where a call is a name before parentheses.
    fn scan(&mut self, tokens: &[TokenTree]) {
        let mut rest = tokens;
        while let [first, tail @ ..] = rest {
            rest = tail;
            match (first, tail) {
                (TokenTree::Punct(hash), [TokenTree::Group(_), after @ ..])
                    if hash.as_char() == '#' =>
                {
                    rest = after;
                }
                (TokenTree::Ident(keyword), [TokenTree::Ident(name), after @ ..])
                    if keyword == "fn" =>
                {
                    let ends = |it: &TokenTree| is_group(it, Delimiter::Brace) || is_punct(it, ';');
                    let end = after.iter().position(ends).unwrap_or(after.len());
                    if let Some(TokenTree::Group(body)) = after.get(end) {
                        self.in_function(name, |this| this.visit_arguments(body.stream()));
                    }
                    rest = after.get(end + 1..).unwrap_or_default();
                }
                (TokenTree::Ident(name), _)
                    if syn::parse2::<Ident>(first.clone().into()).is_ok() =>
                {
                    let (name, caller) = (name.clone(), self.caller);
                    match after_turbofish(tail) {
                        [next, ..] if is_group(next, Delimiter::Parenthesis) => {
                            self.add(Site::Call { name, caller });
                        }
                        [bang, TokenTree::Group(_), ..] if is_punct(bang, '!') => {
                            self.add(Site::Macro { name, caller });
                        }
                        _ => {}
                    }
                }
                (TokenTree::Group(group), _) => self.visit_arguments(group.stream()),
                _ => {}
            }
        }
    }
}

fn after_turbofish(tokens: &[TokenTree]) -> &[TokenTree] {
    if tokens.len() < 3 || !tokens.iter().zip("::<".chars()).all(|(it, mark)| is_punct(it, mark)) {
        return tokens;
    }
    let mut depth = 0;
    for at in 2..tokens.len() {
        depth += i32::from(is_punct(&tokens[at], '<'));
        depth -= i32::from(is_punct(&tokens[at], '>') && !is_punct(&tokens[at - 1], '-'));
        if depth == 0 {
            return &tokens[at + 1..];
        }
    }
    tokens
}

fn is_punct(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == mark)
}

fn is_group(token: &TokenTree, delimiter: Delimiter) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == delimiter)
}

fn last_name(path: &syn::Path) -> Ident {
    path.segments.last().expect("a path has a segment").ident.clone()
}
