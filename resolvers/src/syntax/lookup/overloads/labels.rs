//! Arguments that are matched to parameters by their labels: `move(to: point)`.

use kg_languages::modules::In;
use kg_model::facts::{Expr, ExprIx, ParameterKind, protocol};

use super::Argument;
use crate::syntax::engine::Engine;
use crate::syntax::value::Signature;

impl Engine<'_> {
    /// Arguments keep the order of their parameters. The standard types are listed without labels.
    pub fn labelled_arguments(
        &self,
        signature: &Signature,
        written: In<&[ExprIx]>,
    ) -> Vec<Argument> {
        let (world, file) = (self.world, signature.callable.0);
        let parameters = &world[signature.callable].parameters;
        let has_labels = file != self.dialect.standard;
        let labelled = |expr| match &world[In(written.0, expr)] {
            Expr::Keyword { name, value, .. } => (name.as_str(), *value),
            _ => ("", expr),
        };
        let mut next = 0usize;
        let argument = |(index, &expr): (usize, &ExprIx)| {
            let (label, expr) = labelled(expr);
            let packed = next.checked_sub(1).filter(|&last| {
                parameters[last].kind == ParameterKind::Variadic
                    && (label.is_empty() || !has_labels)
            });
            let mut left = next..parameters.len();
            let parameter = packed.or_else(|| match label {
                _ if !has_labels => left.next(),
                protocol::TRAILING => {
                    let later = written.1.get(index + 1).map(|&it| labelled(it).0);
                    let open = left.take_while(|&it| later != Some(&parameters[it].name));
                    let is_function = |ty| matches!(world[In(file, ty)], Expr::Function(_));
                    let mut each = open.clone();
                    (each.find(|&it| parameters[it].kind == ParameterKind::Required))
                        .or_else(|| {
                            open.clone().find(|&it| parameters[it].ty.is_some_and(is_function))
                        })
                        .or_else(|| open.last())
                }
                _ => left.find(|&it| parameters[it].name == label),
            });
            next = parameter.map_or(next, |taken| taken + 1);
            Argument { index, expr, parameter }
        };
        written.1.iter().enumerate().map(argument).collect()
    }
}
