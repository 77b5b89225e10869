//! The columns in a piece of SQL, such as `"carts.owner_id = ? AND paid"`.

use kg_model::facts::Expr;
use kg_model::{EdgeKind, ReferenceKind, SymbolRef};
use kg_resolvers::framework::{Code, ExprRef, Output, Spot, lists};

use super::models;

/// A model may have a field that is called like one of these.
const KEYWORDS: &str = "and or not in is null like between asc desc as on join left right inner outer \
    select from where order group by limit case when then else end distinct exists true false";

pub(super) fn link(
    code: &mut Code,
    string: ExprRef,
    model: Option<SymbolRef>,
    kind: ReferenceKind,
    out: &mut Output,
) {
    let Expr::Text { text, .. } = code.expr(string) else { return };
    let (start, is_one_word) = (code.spot(string), !text.trim().contains(' '));
    // The bare names of a subquery or of a join may be another table's.
    let has_other_tables =
        text.split_whitespace().any(|it| lists("from join", &it.to_ascii_lowercase()));
    for (offset, path) in paths(text) {
        let (mut owner, mut offset) = (model, offset);
        let mut words = path.split('.').peekable();
        while let Some(word) = words.next() {
            let (at, is_bare) = (spot_in(start, text, offset), word == path);
            offset += word.len() + 1;
            let word = word.trim_matches('`');
            if is_bare && !is_one_word && lists(KEYWORDS, &word.to_ascii_lowercase()) {
                break;
            }
            let is_qualifier = words.peek().is_some();
            if is_qualifier
                && let Some(table) =
                    models::of_table(code, word).filter(|_| !word.starts_with(char::is_uppercase))
            {
                owner = Some(table);
                continue;
            }
            let field = match owner {
                Some(owner) => models::field(code, owner, word),
                None if is_bare => models::only_field(code, word),
                None => None,
            };
            let Some(field) = field else { break };
            out.edge(
                at,
                field,
                EdgeKind::References(kind),
                owner.is_some() && !(is_bare && has_other_tables),
            );
            // `Preload("Orders.Items")` goes on in the field's type.
            let ty = code.type_of_symbol(field);
            owner = code.class_of(&ty).or_else(|| code.class_of(ty.arguments().first()?));
        }
    }
}

/// Each dotted name with its offset, but for functions, named arguments and what is in single quotes.
fn paths(sql: &str) -> Vec<(usize, &str)> {
    let is_in_name = |it: char| it.is_alphanumeric() || "_.`@".contains(it);
    let (mut found, mut offset, mut is_quoted) = (Vec::new(), 0, false);
    for piece in sql.split_inclusive(|it| !is_in_name(it)) {
        let name = piece.trim_end_matches(|it| !is_in_name(it));
        if !is_quoted && !name.is_empty() && !name.starts_with('@') && !piece.ends_with('(') {
            found.push((offset, name));
        }
        is_quoted ^= piece.ends_with('\'');
        offset += piece.len();
    }
    found
}

/// A raw string may have several lines.
fn spot_in(mut start: Spot, text: &str, offset: usize) -> Spot {
    let mut before = &text[..offset];
    if let Some((above, last)) = before.rsplit_once('\n') {
        start.position.line += above.matches('\n').count() as u32 + 1;
        (start.position.col, before) = (1, last);
    }
    start.shifted(before.chars().count())
}
