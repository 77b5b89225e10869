//! The values that `parametrize` gives to a test's parameters.

use kg_model::SymbolRef;
use kg_model::facts::Expr;
use kg_resolvers::framework::{Call, Code, ExprRef, Type};

use super::fixtures::{is_false, marks};
use crate::python::origins::Parameter;

/// A parameter is typed by this many of its values.
const MAX_VALUES_SAMPLED: usize = 16;

/// Whether a mark gives the parameter its values, so that it gets no fixture.
pub(super) fn is_given(code: &mut Code, test: SymbolRef, name: &str) -> bool {
    column(code, test, name).is_some()
}

/// The project's types among the parameter's values.
pub(super) fn type_of(code: &mut Code, parameter: Parameter) -> Type {
    let values = values(code, parameter).into_iter().take(MAX_VALUES_SAMPLED);
    let types = Vec::from_iter(values.map(|it| code.type_of(it)));
    Type::either(types.into_iter().filter(|it| code.class_of(it).is_some()))
}

pub(super) fn values(code: &mut Code, parameter: Parameter) -> Vec<ExprRef> {
    let Some(column) = column(code, parameter.function, parameter.name) else { return Vec::new() };
    let rows = column.mark.argument(1, "argvalues").map_or_else(Vec::new, |it| code.items(it));
    let cell = |row| match code.call(row).filter(|it| it.name == "param") {
        Some(param) => param.nth(column.place),
        None if column.is_alone => Some(row),
        None => code.items(row).get(column.place).copied().filter(|&it| it != row),
    };
    rows.into_iter().filter_map(cell).collect()
}

/// Where a mark lists the values of one parameter.
struct Column<'w> {
    mark: Call<'w>,
    place: usize,
    /// The mark lists plain values, and not rows of them.
    is_alone: bool,
}

fn column<'w>(code: &mut Code<'_, 'w>, test: SymbolRef, name: &str) -> Option<Column<'w>> {
    marks(code, test, "parametrize").into_iter().find_map(|mark| {
        let written = mark.argument(0, "argnames")?;
        let texts = code.texts(written);
        let names = Vec::from_iter(texts.iter().flat_map(|it| it.split(',')).map(str::trim));
        let place = names.iter().position(|&it| it == name)?;
        // `indirect` is true, or lists the names whose values go to a fixture.
        let is_indirect = mark.keyword("indirect").is_some_and(|indirect| {
            let listed = code.texts(indirect);
            !is_false(code, indirect) && (listed.is_empty() || listed.iter().any(|it| it == name))
        });
        let is_alone = names.len() == 1 && matches!(code.expr(written), Expr::Text { .. });
        (!is_indirect).then_some(Column { mark, place, is_alone })
    })
}
