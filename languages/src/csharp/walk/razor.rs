//! Razor: the file's class, from its directives, its markup and its `@code`.

use std::ops::Range;

use kg_model::facts::{BaseKind, Expr, ExprIx, Flag, Meaning, ProblemKind, ScopeKind, Visibility};
use kg_model::{FileFacts, Language, SymbolKind};

use super::CSharp;
use super::declarations::Header;
use super::types::with_arity;
use crate::csharp::razor::scanner::{Directive, Element, Piece, Scanner};
use crate::csharp::razor::{OUTER_NAMESPACES, UNPLACED};
use crate::csharp::{CSHARP, markup};
use crate::extract::extractor::Extractor;
use crate::extract::parse_translated;
use crate::extract::tree::{Node, ParseFailure, Tree};

pub(in crate::csharp) fn read(language: Language, source: &str) -> Result<FileFacts, ParseFailure> {
    let scanned = Scanner::scan(source);
    // They are parsed apart, so that a mistake in the markup costs no member.
    let statements = translate(source, "class C{void M(){", &scanned.pieces, "}}")?;
    let members = translate(source, "class C{", &scanned.members, "}")?;
    let mut walk = Extractor::new(language, &members, CSharp::default());
    let named = |name| scanned.directives.iter().filter(move |it| it.name == name);
    walk.share("");
    for using in named("using") {
        let range = using.start as u32..using.rest.end as u32;
        members.reparse("", range, ";").iter().for_each(|it| _ = walk.walk_children(it.root()));
    }
    walk.facts.package = named("namespace").next().map(|it| source[it.rest.clone()].into());
    for level in (1..=OUTER_NAMESPACES).rev() {
        walk.open_namespace(&format!("{UNPLACED}{level}"));
    }
    let path = walk.enter(UNPLACED);
    walk.state.namespace = Some(walk.open_namespace(&path));
    let class =
        walk.generate(SymbolKind::Class, &with_arity(UNPLACED, named("typeparam").count()), 0);
    walk.facts[class].flags.add_if(Flag::NamedAfterFile, true);
    walk.bind(UNPLACED, Meaning::Symbol(class));
    let path = walk.enter(UNPLACED);
    walk.inside(class, |this| {
        this.open(ScopeKind::Block);
        for parameter in named("typeparam") {
            let name = source[parameter.rest.clone()].split(' ').next().unwrap_or_default();
            let generic = this.bind_generic(name);
            this.facts[class].generics.push(generic);
        }
        let mut model = ExprIx::UNKNOWN;
        for directive in &scanned.directives {
            model = this.directive(&members, directive).unwrap_or(model);
        }
        this.bind_inherited(model);
        this.open_own_members();
        this.share(&path);
        named("inject").for_each(|it| this.injected(&members, it));
        let body = members.root().descendants().find(|it| it.is("declaration_list"));
        this.walk_children(body.unwrap_or(members.root()));
        this.markup(&statements, &scanned.elements);
    });
    let errors = [statements.first_error, scanned.first_unclosed.map(|it| it as u32)];
    errors.into_iter().flatten().for_each(|at| walk.report(ProblemKind::SyntaxError, at));
    walk.keep_distinctions_of_overloads();
    Ok(walk.finish_markup(&members, false))
}

/// Parses the pieces between `before` and `after`. Nodes have their places in `source`, and those of
/// added text are empty.
fn translate<'s>(
    source: &'s str,
    before: &str,
    pieces: &[Piece],
    after: &str,
) -> Result<Tree<'s>, ParseFailure> {
    let (mut text, mut copies) = (format!("{before}\n"), vec![(0, 0..0)]);
    for piece in pieces {
        match piece {
            Piece::Added(added) => text += added,
            Piece::Source(range) => {
                let Some(copied) = source.get(range.clone()) else { continue };
                copies.push((text.len(), range.clone()));
                text += copied;
            }
        }
        text.push('\n');
    }
    parse_translated(CSHARP, source, &(text + after), |offset| {
        let (start, range) = &copies[copies.partition_point(|it| it.0 <= offset) - 1];
        (range.start + offset - start).min(range.end) as u32
    })
}

impl Extractor<'_, CSharp> {
    /// Returns the type that `@model` names.
    fn directive(&mut self, tree: &Tree<'_>, directive: &Directive<'_>) -> Option<ExprIx> {
        let Directive { name, start, rest } = directive;
        let range = rest.start as u32..rest.end as u32;
        match *name {
            "page" => {
                let written = &tree.source[rest.clone()];
                let route = written.strip_prefix('"').and_then(|it| it.split('"').next());
                let route = route.map(|it| self.text(it, range.start + 1));
                self.note(markup::PAGE, *start, Vec::from_iter(route));
            }
            "attribute" => {
                let parsed = tree.reparse("", range, " class C{}")?;
                self.attach(self.here.symbol, &Header::of(parsed.root().first()?).attributes);
            }
            "model" | "layout" | "inherits" | "implements" => {
                let parsed = tree.reparse("class C{ ", range, " f;}")?;
                let written = variable(&parsed)?.field("type")?;
                let ty = self.ty(written);
                if *name == "model" {
                    self.note(markup::MODEL, *start, vec![ty]);
                    return Some(ty);
                } else if *name != "layout" {
                    self.add_base(ty, BaseKind::Inherits, written);
                }
            }
            _ => {}
        }
        None
    }

    /// What the class has from its base, where the type depends on `@model`.
    fn bind_inherited(&mut self, model: ExprIx) {
        if model != ExprIx::UNKNOWN {
            let (value, helper) =
                (self.add(Expr::Instance(model)), self.builtin_instance("IHtmlHelper`1", &[model]));
            self.bind_local("Model", 0, value);
            self.bind_local("Html", 0, helper);
        } else {
            self.bind_local("Model", 0, ExprIx::UNKNOWN);
        }
        // These could hold any of the project's types.
        for name in ["ViewBag", "context"] {
            self.bind_local(name, 0, ExprIx::UNKNOWN);
        }
    }

    /// `@inject Cart Cart` declares a property.
    fn injected(&mut self, tree: &Tree<'_>, directive: &Directive<'_>) {
        let range = directive.rest.start as u32..directive.rest.end as u32;
        let Some(parsed) = tree.reparse("class C{ ", range, " ;}") else { return };
        let first = self.facts.symbols.len();
        self.value(variable(&parsed).and_then(Node::parent));
        for property in &mut self.facts.symbols[first..] {
            (property.is_property, property.visibility) = (true, Visibility::Restricted);
        }
    }

    fn markup(&mut self, statements: &Tree<'_>, elements: &[Element]) {
        let source = statements.source;
        self.open(ScopeKind::Block);
        // `<Rows Context="row">` names the parameter of its content.
        for attribute in elements.iter().flat_map(|it| &it.attributes) {
            if let (Some("Context"), [name]) =
                (source.get(attribute.name.clone()), &attribute.texts[..])
            {
                self.bind_local(&source[name.clone()], name.start as u32, ExprIx::UNKNOWN);
            }
        }
        let method = statements.root().descendants().find(|it| it.is("method_declaration"));
        let body = method.filter(|it| it.start() == 0).and_then(|it| it.field("body"));
        self.walk_children(body.unwrap_or(statements.root()));
        for element in elements {
            if element.is_component {
                self.component(source, element)
            } else {
                self.html(source, element)
            }
        }
    }

    fn component(&mut self, source: &str, element: &Element) {
        let tags = std::iter::once(&element.name).chain(&element.parent);
        let mut arguments = Vec::from_iter(tags.map(|it| self.dotted(source, it.clone())));
        for attribute in &element.attributes {
            let name = source.get(attribute.name.clone()).unwrap_or_default();
            let name = name.strip_prefix("@bind-").unwrap_or(name);
            let value = match &attribute.texts[..] {
                [only] if is_word(&source[only.clone()]) => self.dotted(source, only.clone()),
                _ => ExprIx::UNKNOWN,
            };
            let at = attribute.name.end - name.len();
            arguments.push(self.keyword_at(name.split(':').next().unwrap_or(name), at, value));
            // The keyword after it says where the word stands.
            if let [only] = &attribute.texts[..]
                && value != ExprIx::UNKNOWN
            {
                arguments.push(self.keyword_at("", only.start, value));
            }
        }
        self.note(markup::COMPONENT, element.name.start, arguments);
    }

    /// Keeps the attributes of tag helpers and forms.
    fn html(&mut self, source: &str, element: &Element) {
        let tag = &source[element.name.clone()];
        let mut arguments = Vec::new();
        for attribute in &element.attributes {
            let name = source.get(attribute.name.clone()).unwrap_or_default();
            let is_kept = name.starts_with("asp-")
                || matches!(
                    (tag, name),
                    ("partial", "name" | "for") | ("form", "action" | "method")
                );
            if is_kept {
                let parts = attribute
                    .texts
                    .iter()
                    .flat_map(|it| [ExprIx::UNKNOWN, self.text_in(source, it.clone())]);
                let parts = parts.skip(1).collect();
                let value = self.add(Expr::Template(parts));
                arguments.push(self.keyword_at(name, attribute.name.start, value));
            }
        }
        if !arguments.is_empty() || tag.starts_with("vc:") {
            arguments.push(self.text_in(source, element.name.clone()));
            self.note(markup::ELEMENT, element.name.start, arguments);
        }
    }

    /// `Shop.Cart`, with no use recorded.
    fn dotted(&mut self, source: &str, range: Range<usize>) -> ExprIx {
        let mut names = source[range.clone()].split('.');
        let first = self.name_at(names.next().unwrap_or_default(), range.start as u32);
        names.take(super::MAX_SEGMENTS).fold(first, |outer, name| self.member(outer, name))
    }
}

fn variable<'t>(tree: &'t Tree<'_>) -> Option<Node<'t>> {
    tree.root().descendants().find(|it| it.is("variable_declaration"))
}

pub(super) fn is_word(text: &str) -> bool {
    text.starts_with(|it: char| it.is_alphabetic() || it == '_')
        && text.chars().all(|it| it.is_alphanumeric() || it == '_')
}
