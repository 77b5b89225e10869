//! JPA: entities, and the fields that a query in JPQL names.

use kg_model::facts::Expr;
use kg_model::{Position, ReferenceKind, SymbolRef};
use kg_resolvers::framework::{Code, ExprRef, Framework, In, Output, Provisions, Spot};

use super::{annotations, properties};

pub(crate) static FRAMEWORK: Framework = Framework {
    name: "jpa",
    families: &["java"],
    packages: &["jakarta.persistence", "javax.persistence"],
    types: include_str!("jpa.types"),
    provide,
    link,
    ..Framework::BLANK
};

/// How many expressions a query may be put together from.
const MAX_QUERY_PARTS: usize = 128;

/// A name in a query, such as `Owner` or `owner.pets`.
struct Word<'w> {
    text: &'w str,
    at: Spot,
}

/// Links the entities and fields that a query names. `at` is where the query is used.
pub(super) fn link_query(code: &mut Code, query: ExprRef, at: Spot, out: &mut Output) {
    let words = words(code, query, at);
    let is = |word: Option<&Word>, keyword: &str| {
        word.is_some_and(|it| it.text.eq_ignore_ascii_case(keyword))
    };
    // `select o.name from Owner o` uses an alias before it declares it.
    let mut aliases = Vec::<(&str, SymbolRef)>::new();
    for (place, pair) in words.windows(2).enumerate() {
        let (before, word) = (pair.first(), &pair[1]);
        let is_source = ["from", "join", "fetch", "update", ","].iter().any(|it| is(before, it));
        let ty = match word.text.contains('.') {
            true if is(before, "new") => {
                let made = code.type_named(word.text);
                made.inspect(|&it| out.reference(word.at, it, ReferenceKind::Instantiate));
                None
            }
            true if is(before, "join") || is(before, "fetch") => {
                let field = path(code, &aliases, word).pop();
                field.and_then(|it| class_held_by(code, it.1))
            }
            false if is_source => entity(code, word.text)
                .inspect(|&it| out.reference(word.at, it, ReferenceKind::Type)),
            _ => None,
        };
        let alias = words.get(place + 2 + usize::from(is(words.get(place + 2), "as")));
        aliases.extend(alias.map(|it| it.text).zip(ty));
    }
    for word in &words {
        for (at, field) in path(code, &aliases, word) {
            out.reference(at, field, ReferenceKind::Read);
        }
    }
}

/// The class of the field's value, or of its items.
pub(super) fn class_held_by(code: &mut Code, field: SymbolRef) -> Option<SymbolRef> {
    let ty = code.type_of_symbol(field);
    properties::classes_in(code, ty).pop()
}

fn provide(code: &mut Code, provisions: &mut Provisions) {
    for annotation in code.annotations().filter(|it| it.call.name == "Entity") {
        let name = annotations::text(code, &annotation, "name");
        let name = name.as_deref().unwrap_or(&code.symbol(annotation.on).name);
        provisions.add(("entity", name), annotation.on);
    }
}

fn link(code: &mut Code, out: &mut Output) {
    for annotation in code.annotations() {
        let (call, on) = (annotation.call, annotation.on);
        match (call.name, call.keyword("query"), call.keyword("mappedBy")) {
            ("Entity", ..) if code.target(call.callee).is_none() => out.model(on),
            ("NamedQuery", Some(query), _) => link_query(code, query, annotation.spot, out),
            (.., Some(name)) if code.symbol(on).kind.is_data() => {
                let other = class_held_by(code, on).zip(code.text(name));
                if let Some(field) = other.and_then(|it| properties::field(code, it.0, &it.1)) {
                    out.reference(Spot { from: on, ..code.spot(name) }, field, ReferenceKind::Read);
                }
            }
            _ => {}
        }
    }
    for call in code.calls().filter(|it| it.name == "createQuery") {
        if let Some(query) = call.nth(0) {
            link_query(code, query, code.spot(call.at), out);
        }
    }
}

/// Of several entities with the name, the one that shares the most of its path with this file.
fn entity(code: &Code, name: &str) -> Option<SymbolRef> {
    let nearness =
        |it: &SymbolRef| kg_languages::modules::shared_folders(code.path(), code.path_of(it.file));
    code.provided(("entity", name)).iter().map(|it| it.symbol).max_by_key(nearness)
}

/// The fields that `owner.address.city` goes through.
fn path(code: &mut Code, aliases: &[(&str, SymbolRef)], word: &Word) -> Vec<(Spot, SymbolRef)> {
    let Some((alias, rest)) = word.text.split_once('.') else { return Vec::new() };
    let mut meanings = aliases.iter().filter(|it| it.0 == alias).map(|it| it.1);
    // Two subqueries may give one alias to different entities.
    let mut class = meanings.next().filter(|&first| meanings.all(|it| it == first));
    let (mut fields, mut at) = (Vec::new(), word.at.shifted(alias.len() + 1));
    for name in rest.split('.') {
        let Some(field) = class.and_then(|it| properties::field(code, it, name)) else { break };
        fields.push((at, field));
        (class, at) = (class_held_by(code, field), at.shifted(name.len() + 1));
    }
    fields
}

fn words<'w>(code: &mut Code<'_, 'w>, query: ExprRef, used: Spot) -> Vec<Word<'w>> {
    let (mut words, mut pending) = (Vec::new(), vec![query]);
    for _ in 0..MAX_QUERY_PARTS {
        let Some(part) = pending.pop().map(|it| code.follow(it)) else { break };
        match code.expr(part) {
            Expr::Template(parts) | Expr::Operation(parts) => {
                pending.extend(parts.iter().rev().map(|&it| In(part.0, it)));
            }
            Expr::Text { text, position } => {
                let is_here = part.0 == used.from.file;
                words.extend(split(text, *position).into_iter().map(|(text, position)| Word {
                    text,
                    at: if is_here { Spot { position, ..used } } else { used },
                }));
            }
            _ => {}
        }
    }
    words
}

/// The dotted names and the commas of a text that starts at `position`, without its quoted parts.
fn split(text: &str, mut position: Position) -> Vec<(&str, Position)> {
    let is_in_name = |it: char| it.is_alphanumeric() || "_.:#".contains(it);
    let (mut words, mut rest, mut is_quoted) = (Vec::new(), text, false);
    while let Some(first) = rest.chars().next() {
        let length = rest.find(|it| !is_in_name(it)).unwrap_or(rest.len()).max(first.len_utf8());
        let (word, later) = rest.split_at(length);
        is_quoted ^= first == '\'';
        words.extend(
            (!is_quoted && (is_in_name(first) || first == ',')).then_some((word, position)),
        );
        position = match first {
            '\n' => Position { line: position.line + 1, col: 1 },
            _ => Position { col: position.col + word.chars().count() as u32, ..position },
        };
        rest = later;
    }
    words
}
