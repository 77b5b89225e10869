//! XAML: the class of `x:Class`, its named elements, and the types and members that the markup names.

use std::ops::Range;

use kg_model::facts::{Expr, ExprIx, Meaning, Visibility};
use kg_model::{FileFacts, Language, ReferenceKind, SymbolKind};
use rustc_hash::FxHashMap;

use super::razor::is_word;
use super::{CSharp, MAX_SEGMENTS};
use crate::csharp::{CSHARP, markup};
use crate::extract::extractor::Extractor;
use crate::extract::parse;
use crate::extract::tree::ParseFailure;
use crate::script::component::scanner::{Scanner, Tag};

/// Words that make a binding start somewhere else than at the element's data.
const OTHER_SOURCES: &[&str] = &["Source", "ElementName"];

struct Document<'s> {
    source: &'s str,
    /// The C# namespace of each prefix, from `xmlns:shop="clr-namespace:Shop"`.
    namespaces: FxHashMap<&'s str, &'s str>,
}

pub(in crate::csharp) fn read(language: Language, source: &str) -> Result<FileFacts, ParseFailure> {
    let tree = parse(CSHARP, source, "")?;
    let mut walk = Extractor::new(language, &tree, CSharp::default());
    let (mut scanner, mut tags) = (Scanner::new(source, false), Vec::new());
    while scanner.skip_text() {
        tags.extend(scanner.tag());
    }
    let namespaces = tags.iter().flat_map(|it| &it.attributes).filter_map(|attribute| {
        let uri = source.get(attribute.value.clone()?)?;
        let path = uri.strip_prefix("clr-namespace:").or(uri.strip_prefix("using:"))?;
        Some((attribute.name.strip_prefix("xmlns:")?, path.split(';').next()?))
    });
    let document = Document { source, namespaces: namespaces.collect() };
    walk.share("");
    if let Some(class) = tags.first().and_then(|root| value_of(root, "x:Class")) {
        walk.enter_class(source, class);
    }
    // For each open element, the type of its data.
    let mut data = Vec::new();
    for tag in &tags {
        if tag.is_end {
            data.pop();
            continue;
        }
        let own = walk.data_type(&document, tag, data.last().copied().flatten());
        walk.xaml_element(&document, tag, own);
        data.extend((!tag.is_closed).then_some(own));
    }
    Ok(walk.finish_markup(&tree, true))
}

impl Extractor<'_, CSharp> {
    fn enter_class(&mut self, source: &str, written: Range<usize>) {
        let whole = &source[written.clone()];
        let (namespace, name) = whole.rsplit_once('.').unwrap_or(("", whole));
        if is_word(name) {
            self.open_namespace(namespace);
            let class = self.generate(SymbolKind::Class, name, written.end - name.len());
            self.bind(name, Meaning::Symbol(class));
            (self.here.symbol, self.here.qualifier) = (class, name.into());
            self.open_own_members();
            self.share(whole);
        }
    }

    fn data_type(
        &mut self,
        document: &Document,
        tag: &Tag<'_>,
        outer: Option<ExprIx>,
    ) -> Option<ExprIx> {
        if let Some(written) = value_of(tag, "x:DataType").or(value_of(tag, "DataType")) {
            let word = words(document.source, written).last()?;
            return self.prefixed_type(document, word);
        }
        let sets_data =
            ["DataContext", "BindingContext"].iter().any(|it| value_of(tag, it).is_some());
        // A template, a style or a column is applied to other data than what is around it.
        let is_apart = ["Template", "Style", "Columns", "View"]
            .iter()
            .any(|it| tag.name.ends_with(it) && (*it != "View" || tag.name.contains('.')));
        outer.filter(|_| !sets_data && !is_apart)
    }

    fn xaml_element(&mut self, document: &Document, tag: &Tag<'_>, data: Option<ExprIx>) {
        let source = document.source;
        let ty = self.prefixed_use(
            document,
            tag.start..tag.start + tag.name.len(),
            ReferenceKind::Instantiate,
        );
        let instance = ty.map(|ty| self.add(Expr::Instance(ty)));
        let mut arguments = Vec::new();
        for attribute in tag.attributes.iter().filter(|it| !it.name.starts_with("xmlns")) {
            let (name, start) = (attribute.name, attribute.start);
            let Some(value) = attribute.value.clone().filter(|it| source.get(it.clone()).is_some())
            else {
                continue;
            };
            let text = &source[value.clone()];
            if name == "x:Name" && is_word(text) && self.here.members.is_some() {
                let field = self.generate(SymbolKind::Field, text, value.start);
                self.bind(text, Meaning::Symbol(field));
                let held = instance.unwrap_or_else(|| self.builtin_instance(tag.name, &[]));
                self.facts.description_mut(field).signature = format!("{} {text}", tag.name);
                let field = &mut self.facts[field];
                (field.value, field.visibility) = (Some(held), Visibility::Restricted);
            } else if name.contains(':') {
                self.prefixed_use(document, start..start + name.len(), ReferenceKind::Type);
            } else if let Some(instance) = instance.filter(|_| is_word(name)) {
                let property = self.implied_member(instance, name);
                self.refer_at(property, ReferenceKind::Write, start);
            }
            if is_word(text) && !name.starts_with("x:") {
                let word = self.text_in(source, value);
                arguments.push(self.keyword_at(name, start, word));
            } else if text.starts_with('{') || name.ends_with("Type") {
                self.extension(document, value, data);
            }
        }
        if !arguments.is_empty() {
            arguments.push(self.text(tag.name, tag.start as u32));
            self.note(markup::ELEMENT, tag.start, arguments);
        }
    }

    /// `{Binding Path=Cart.Total, Converter={x:Static shop:Money.Converter}}`.
    fn extension(&mut self, document: &Document, value: Range<usize>, data: Option<ExprIx>) {
        let source = document.source;
        let all = Vec::from_iter(words(source, value));
        let spelled = |at: usize| all.get(at).map_or("", |it| &source[it.clone()]);
        for word in &all {
            self.prefixed_use(document, word.clone(), ReferenceKind::Type);
        }
        let is_redirected =
            (0..all.len()).any(|at| OTHER_SOURCES.iter().any(|it| spelled(at).ends_with(it)));
        let start = match spelled(0) {
            "Binding" | "CompiledBinding" => data.filter(|_| !is_redirected),
            "x:Bind" => data.or_else(|| {
                Some(self.add(Expr::Symbol(self.here.members.and(Some(self.here.symbol))?)))
            }),
            _ => return,
        };
        let at = (0..all.len()).find(|&at| spelled(at) == "Path").map_or(1, |at| at + 1);
        if let Some(path) = all.get(at).filter(|it| !source[it.end..].trim_start().starts_with('='))
        {
            let is_own = !source[..path.start].ends_with(['#', '$']);
            let text = self.text_in(source, path.clone());
            let arguments = std::iter::once(text).chain(start.filter(|_| is_own)).collect();
            self.note(markup::BINDING, path.start, arguments);
        }
    }

    /// Records the uses in `shop:Cart` or `shop:Cart.Empty`, and returns the type if no member follows.
    fn prefixed_use(
        &mut self,
        document: &Document,
        word: Range<usize>,
        kind: ReferenceKind,
    ) -> Option<ExprIx> {
        let mut expr = self.prefixed_type(document, word.clone())?;
        let (prefix, rest) = document.source[word.clone()].split_once(':')?;
        let (mut at, has_member) = (word.start + prefix.len() + 1, rest.contains('.'));
        for (index, name) in rest.split('.').take(MAX_SEGMENTS).enumerate() {
            if index == 0 {
                self.refer_at(expr, if has_member { ReferenceKind::Type } else { kind }, at);
            } else {
                expr = self.implied_member(expr, name);
                self.refer_at(expr, ReferenceKind::Value, at);
            }
            at += name.len() + 1;
        }
        (!has_member).then_some(expr)
    }

    fn prefixed_type(&mut self, document: &Document, word: Range<usize>) -> Option<ExprIx> {
        let (prefix, rest) = document.source.get(word)?.split_once(':')?;
        let namespace = self.add(Expr::Namespace((*document.namespaces.get(prefix)?).into()));
        Some(self.implied_member(namespace, rest.split('.').next()?))
    }
}

fn value_of(tag: &Tag<'_>, name: &str) -> Option<Range<usize>> {
    tag.attributes.iter().find(|it| it.name == name)?.value.clone()
}

/// The runs of names, dots and colons.
fn words(source: &str, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let is_part = |it: char| it.is_alphanumeric() || "_.:".contains(it);
    let mut at = range.start;
    std::iter::from_fn(move || {
        let start = at + source.get(at..range.end)?.find(is_part)?;
        at = source[start..range.end].find(|it| !is_part(it)).map_or(range.end, |end| start + end);
        Some(start..at)
    })
}
