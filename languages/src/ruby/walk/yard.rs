//! Ruby: the types in YARD comments.

use kg_model::facts::{Expr, ExprIx, Literal};
use rustc_hash::FxHashMap;

use super::Ruby;
use crate::extract::extractor::Extractor;

/// What stands in the brackets of `@return [Type]`.
pub(super) fn result(doc: &str) -> Option<&str> {
    doc.lines().find_map(|line| bracketed(line.strip_prefix("@return")?)).map(|(_, types, _)| types)
}

/// The same for `@param name [Type]` and `@param [Type] name`, by name.
pub(super) fn parameters(doc: &str) -> FxHashMap<&str, &str> {
    let tags = doc.lines().filter_map(|line| bracketed(line.strip_prefix("@param")?));
    tags.filter_map(|(before, types, after)| {
        Some((before.split_whitespace().chain(after.split_whitespace()).next()?, types))
    })
    .collect()
}

fn bracketed(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once('[')?;
    let (types, after) = rest.split_once(']')?;
    Some((before, types, after))
}

impl Extractor<'_, Ruby> {
    /// A value of one of the listed types.
    pub(super) fn documented(&mut self, types: &str) -> ExprIx {
        let mut depth = 0;
        let listed = types.split(|c| {
            depth += i32::from("<({".contains(c)) - i32::from(">)}".contains(c));
            c == ',' && depth == 0
        });
        let values: Vec<_> = listed.map(|ty| self.documented_value(ty.trim())).collect();
        self.either(&values)
    }

    fn documented_value(&mut self, ty: &str) -> ExprIx {
        match ty.strip_prefix("Array<").and_then(|it| it.strip_suffix('>')) {
            Some(item) => {
                let item = self.documented_class(item);
                self.collection("Array", &[item])
            }
            None if ty == "self" => self.here.this,
            None if ty == "nil" => self.literal(Literal::Null),
            None => self.documented_class(ty),
        }
    }

    fn documented_class(&mut self, written: &str) -> ExprIx {
        let is_name = written.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | ':'));
        let mut parts = written.trim_start_matches("::").split("::");
        let is_class = |name: &&str| {
            is_name
                && name.starts_with(char::is_uppercase)
                && !matches!(*name, "Object" | "Class" | "Module")
        };
        let Some(first) = parts.next().filter(is_class) else { return ExprIx::UNKNOWN };
        let mut ty = self.name_at(first, 0);
        for name in parts {
            ty = self.add(Expr::Path { qualifier: ty, name: name.into() });
        }
        let ty = self.add(Expr::Documented(ty));
        self.add(Expr::Instance(ty))
    }
}
