//! The components and directives that an element selects, with their inputs and outputs.

use kg_model::facts::template::{Placed, Template, Term};
use kg_model::occurrence::is_compound;
use kg_model::{EdgeKind, ReferenceKind, SymbolRef};
use kg_resolvers::framework::{Code, Output, Provided, Provisions, lists};

use super::option;
use crate::templates::files::MAX_CANDIDATES;
use crate::templates::link::spot;

/// One alternative of a selector, such as `button[appConfirm]`.
struct Selector<'s> {
    element: &'s str,
    attributes: Vec<&'s str>,
    /// Whether it has a part that is not judged here, such as `:not(…)`, a class or a value.
    has_more: bool,
}

pub(super) fn provide(selectors: &str, class: SymbolRef, provisions: &mut Provisions) {
    for text in selectors.split(',').map(str::trim) {
        let selector = Selector::parse(text);
        let word = selector.attributes.first().copied().unwrap_or(selector.element);
        provisions.add(("selector", word), Provided { text: text.into(), ..class.into() });
    }
}

pub(super) fn link(
    code: &mut Code,
    from: SymbolRef,
    template: &Template,
    host: SymbolRef,
    out: &mut Output,
) {
    let imported = imported_by(code, host);
    for term in &template.terms {
        let Term::Custom { name, attributes } = term else { continue };
        for word in attributes.iter().chain([name]) {
            let all = code.provided(("selector", word.text.as_str())).iter();
            let mut fitting =
                Vec::from_iter(all.filter(|it| Selector::parse(&it.text).fits(name, attributes)));
            let is_imported = fitting.iter().any(|it| imported.contains(&it.symbol));
            fitting.retain(|it| !is_imported || imported.contains(&it.symbol));
            // A class may also come through a module, so a name of the project's own is enough.
            let is_own = fitting.len() == 1 && (word.text.contains('-') || is_compound(&word.text));
            for found in fitting.iter().filter(|_| fitting.len() <= MAX_CANDIDATES) {
                let is_sure = (is_imported || is_own) && !Selector::parse(&found.text).has_more;
                let kind = EdgeKind::References(ReferenceKind::Instantiate);
                out.edge(spot(from, word), found.symbol, kind, is_sure);
                for attribute in attributes {
                    if let Some((member, kind)) = port(code, found.symbol, &attribute.text) {
                        out.edge(
                            spot(from, attribute),
                            member,
                            EdgeKind::References(kind),
                            is_sure,
                        );
                    }
                }
            }
        }
    }
}

fn imported_by(code: &mut Code, component: SymbolRef) -> Vec<SymbolRef> {
    let imports =
        code.annotation(component, "Component").and_then(|it| option(code, &it, "imports"));
    let items = imports.map(|it| code.items(it)).unwrap_or_default();
    items.into_iter().filter_map(|it| code.target(it)).collect()
}

/// The input that an attribute writes, or the output that it listens to.
fn port(code: &mut Code, class: SymbolRef, name: &str) -> Option<(SymbolRef, ReferenceKind)> {
    let member = code.member_of(class, name)?;
    // The decorator may stand on the other of a getter and a setter.
    let namesakes = match code.symbol(member).is_property {
        true => code.children(code.parent(member)?),
        false => vec![member],
    };
    namesakes.into_iter().filter(|&it| code.symbol(it).name == name).find_map(|member| {
        let made = || code.import_path(code.call(code.initialiser(member)?)?.callee);
        let kind = code
            .annotation(member, "Input Output")
            .map(|it| it.call.name.to_owned())
            .or_else(made)?;
        match kind.trim_start_matches("@angular/core.") {
            kind if lists("Input input* model*", kind) => Some((member, ReferenceKind::Write)),
            "Output" | "output" => Some((member, ReferenceKind::Read)),
            _ => None,
        }
    })
}

impl<'s> Selector<'s> {
    fn parse(text: &'s str) -> Self {
        let plain = text.split(':').next().unwrap_or(text);
        let mut parts = plain.split('[');
        let element = parts.next().unwrap_or_default();
        let attributes = parts.filter_map(|it| it.split([']', '=']).next()).collect();
        Self { element, attributes, has_more: text.contains([':', '=', '.']) }
    }

    fn fits(&self, element: &Placed, attributes: &[Placed]) -> bool {
        (self.element.is_empty() || self.element == element.text)
            && self.attributes.iter().all(|name| attributes.iter().any(|it| it.text == *name))
    }
}
