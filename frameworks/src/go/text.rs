//! Reads Go's strings: through `fmt.Sprintf`, the rows of a table and the arguments of a helper.

use kg_languages::modules::BindingRef;
use kg_model::SymbolKind;
use kg_model::facts::{Expr, Projection};
use kg_model::routes::UNKNOWN;
use kg_resolvers::framework::{Call, Code, ExprRef, In};

use super::packages::qualified;
use crate::locals::{self, MAX_STEPS};

/// How many steps all the questions to one reader may take.
const MAX_WORK: usize = 512;
const MAX_ROWS: usize = 1000;

#[derive(Clone, Default)]
pub(super) struct Reader {
    /// What the parameters of a helper stand for.
    arguments: Vec<(BindingRef, ExprRef)>,
    /// Whether something that was read is a declared local whose value is not known.
    pub met_parameter: bool,
    /// The literal that a loop goes over, if a value came from that loop's variable.
    table: Option<ExprRef>,
    row: Option<ExprRef>,
    work: usize,
}

impl Reader {
    pub fn with_arguments(arguments: Vec<(BindingRef, ExprRef)>) -> Self {
        Self { arguments, ..Self::default() }
    }

    /// Runs `read` once, or once for each row if it meets the `r` of `for _, r := range routes`.
    pub fn for_each_row<T>(
        self,
        code: &mut Code,
        mut read: impl FnMut(&mut Code, &mut Self) -> T,
    ) -> Vec<T> {
        let mut first = self.clone();
        let alone = read(code, &mut first);
        let Some(table) = first.table else { return vec![alone] };
        let rows = code.items(table).into_iter().take(MAX_ROWS);
        rows.map(|row| read(code, &mut Self { row: Some(row), ..self.clone() })).collect()
    }

    /// What a field of the current row holds. Any other expression stays as it is.
    pub fn cell(&mut self, code: &mut Code, at: ExprRef) -> ExprRef {
        self.field_of_row(code, at).unwrap_or(at)
    }

    /// With `{?}` for each part that is not known.
    pub fn text(&mut self, code: &mut Code, at: ExprRef) -> String {
        let end = self.follow(code, at);
        match code.expr(end) {
            _ if self.work > MAX_WORK => UNKNOWN.to_owned(),
            Expr::Text { text, .. } => text.to_string(),
            Expr::Operation(parts) => {
                parts.iter().map(|&it| self.text(code, In(end.0, it))).collect()
            }
            _ => {
                let text = code.call(end).and_then(|call| self.result(code, &call));
                text.or_else(|| method_constant(code, end)).unwrap_or_else(|| UNKNOWN.to_owned())
            }
        }
    }

    fn result(&mut self, code: &mut Code, call: &Call) -> Option<String> {
        match qualified(code, call.callee)? {
            ("fmt", "Sprintf") => {
                let format = self.text(code, call.nth(0)?);
                let (mut text, mut rest, mut values) =
                    (String::new(), &*format, call.positional().skip(1));
                while let Some((before, after)) = rest.split_once('%') {
                    let verb = after.find(|it: char| it.is_ascii_alphabetic() || it == '%')?;
                    text += before;
                    text += &match &after[..=verb] {
                        "%" => "%".to_owned(),
                        flags if flags.contains(['[', '*']) => return None,
                        _ => self.text(code, values.next()?),
                    };
                    rest = &after[verb + 1..];
                }
                Some(text + rest)
            }
            ("path", "Join") | ("net/url", "JoinPath") => {
                Some(Vec::from_iter(call.positional().map(|it| self.text(code, it))).join("/"))
            }
            _ => None,
        }
    }

    fn follow(&mut self, code: &mut Code, mut at: ExprRef) -> ExprRef {
        for _ in 0..MAX_STEPS {
            self.work += 1;
            let next = if self.work > MAX_WORK { None } else { self.step(code, at) };
            let Some(next) = next else { break };
            at = next;
        }
        at
    }

    fn step(&mut self, code: &mut Code, at: ExprRef) -> Option<ExprRef> {
        match *code.expr(at) {
            Expr::Project { of, how: Projection::Element } => {
                let table = In(at.0, of);
                let end = code.follow(table);
                matches!(code.expr(end), Expr::Collection { .. }).then_some(())?;
                // A row belongs to the first table that was met.
                let first = *self.table.get_or_insert(table);
                self.row.filter(|_| first == table)
            }
            Expr::Member { .. } => self.field_of_row(code, at).or_else(|| code.step(at)),
            _ => locals::step(code, at).or_else(|| {
                let (binding, value) = locals::local(code, at)?;
                self.met_parameter |= locals::declared_type(code, value).is_some();
                self.arguments.iter().find(|it| it.0 == binding).map(|it| it.1)
            }),
        }
    }

    fn field_of_row(&mut self, code: &mut Code, at: ExprRef) -> Option<ExprRef> {
        let Expr::Member { object, name, .. } = code.expr(at) else { return None };
        let owner = self.follow(code, In(at.0, *object));
        if code.follow(self.row?) != owner {
            return None;
        }
        let entries = code.entries(owner);
        if !entries.is_empty() {
            return entries.iter().find(|it| it.0 == *name).map(|it| it.1);
        }
        let place = self.place_of_field(code, at, name)?;
        code.items(owner).get(place).copied()
    }

    /// For a row without keys, such as `{"GET", "/carts"}`.
    fn place_of_field(&self, code: &mut Code, at: ExprRef, name: &str) -> Option<usize> {
        if let Some(field) = code.target(at) {
            let members = code.children(code.parent(field)?).into_iter();
            return members
                .filter(|&it| code.symbol(it).kind == SymbolKind::Field)
                .position(|it| it == field);
        }
        // The table is a `[]struct{ … }`.
        let trail = locals::trail(code, self.table?);
        let ty = trail.into_iter().find_map(|it| locals::type_as_written(code, it))?;
        let Expr::Apply { arguments, .. } = code.expr(ty) else { return None };
        code.entries(In(ty.0, *arguments.first()?)).iter().position(|it| it.0 == name)
    }
}

/// `GET` for `http.MethodGet` and for `echo.GET`.
fn method_constant(code: &Code, at: ExprRef) -> Option<String> {
    let name = match qualified(code, at)? {
        ("net/http", name) => name.strip_prefix("Method")?,
        ("github.com/labstack/echo", name) => crate::notation::method_named(name)?,
        _ => return None,
    };
    Some(name.to_ascii_uppercase())
}
