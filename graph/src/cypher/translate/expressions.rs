//! Sends each kind of expression to the module that translates it.

use serde_json::Value as Json;

use super::scope::quoted;
use super::value::{Type, Value};
use super::{Translated, Translator, lists, operators, properties};
use crate::QueryError;
use crate::cypher::ast::{Case, Expr};

impl Translator<'_> {
    pub(super) fn expression(&mut self, expr: &Expr) -> Translated<Value> {
        if let Some((_, value)) = self.scope.computed.iter().find(|(known, _)| known == expr) {
            return Ok(value.clone());
        }
        let value = self.by_kind(expr)?;
        self.bytes_left = self.bytes_left.saturating_sub(value.text.len());
        if self.bytes_left == 0 {
            return Err(QueryError::failed("the query is too complex", "name its parts with WITH"));
        }
        Ok(value)
    }

    pub(super) fn expressions(&mut self, exprs: &[Expr]) -> Translated<Vec<Value>> {
        exprs.iter().map(|expr| self.expression(expr)).collect()
    }

    pub(super) fn condition(&mut self, expr: &Expr) -> Translated<Value> {
        Ok(self.expression(expr)?.expect(&[Type::Bool], "a condition")?.like(&Type::Bool))
    }

    /// Translates a lambda's body or a path's filter, with these variables added.
    pub(super) fn per_item<T>(
        &mut self,
        variables: &[(&str, &Value)],
        translate: impl FnOnce(&mut Self) -> Translated<T>,
    ) -> Translated<T> {
        let scope = &mut self.scope;
        let outer = (scope.variables.len(), scope.computed.clone(), scope.is_per_item);
        for &(name, value) in variables {
            scope.computed.retain(|(known, _)| !known.mentions(name));
            scope.bind(name, value.clone());
        }
        scope.is_per_item = true;
        let translated = translate(self);
        self.scope.variables.truncate(outer.0);
        (self.scope.computed, self.scope.is_per_item) = (outer.1, outer.2);
        translated
    }

    fn by_kind(&mut self, expr: &Expr) -> Translated<Value> {
        match expr {
            Expr::Null => Ok(Value::null()),
            Expr::Bool(value) => Ok(Value::atom(value.to_string(), Type::Bool)),
            Expr::Number(digits) => number(digits),
            Expr::Text(text) => Ok(Value::string(text)),
            Expr::Parameter(name) => self.parameter(name),
            Expr::Variable(name) => self.scope.variable(name),
            Expr::List(items) => lists::literal(&self.expressions(items)?),
            Expr::Map(fields) => self.map(fields),
            Expr::Property(owner, name) => properties::property(&self.expression(owner)?, name),
            Expr::HasLabel(owner, labels) => {
                properties::has_label(&self.expression(owner)?, labels)
            }
            Expr::Index(list, index) => self.index(list, index),
            Expr::Slice(slice) => self.slice(slice),
            Expr::Not(inner) => match &**inner {
                Expr::IsNull(tested) => Ok(self.expression(tested)?.test_null("IS NOT NULL")),
                _ => Ok(operators::not(&self.condition(inner)?)),
            },
            Expr::Negative(inner) => Ok(operators::negative(self.expression(inner)?)),
            Expr::IsNull(inner) => Ok(self.expression(inner)?.test_null("IS NULL")),
            Expr::Chain(first, rest) => self.chain(first, rest),
            Expr::Case(case) => self.case(case),
            Expr::Cast(inner, target) => {
                let inner = self.expression(inner)?;
                let cast = format!("CAST({} AS {target})", inner.text);
                Ok(Value::atom(cast, Type::named(target)).or_null_if(inner.may_be_null))
            }
            Expr::Call { name, is_distinct, arguments } if expr.is_aggregate() => {
                self.aggregate(name, *is_distinct, arguments)
            }
            Expr::Call { name, is_distinct: false, arguments } => self.function(name, arguments),
            Expr::Named(name, value) => {
                let argument = format!("{} := {}", quoted(name), self.expression(value)?.text);
                Ok(Value::atom(argument, Type::Unknown))
            }
            Expr::Comprehension(comprehension) => self.comprehension(comprehension),
            Expr::Reduce(reduce) => self.reduce(reduce),
            Expr::Exists(matches) => self.subquery("EXISTS", matches, Type::Bool),
            Expr::Count(matches) => self.subquery("COUNT", matches, Type::Integer),
            Expr::Pattern(only) => self.subquery("EXISTS", std::slice::from_ref(only), Type::Bool),
            Expr::Call { name, .. } => Err(QueryError::failed(
                format!("{name}() takes no DISTINCT"),
                "put DISTINCT in count() or collect(), or after WITH",
            )),
            Expr::AllProperties(_) => Err(QueryError::failed(
                "`.*` stands only as a whole item of RETURN",
                "name the property, or use the node itself",
            )),
            Expr::Lambda(..) => Err(QueryError::failed(
                "this function takes no lambda",
                "write `[x IN list WHERE … | …]`",
            )),
        }
    }

    fn parameter(&mut self, name: &str) -> Translated<Value> {
        let json = self.params.get(name).ok_or_else(|| {
            QueryError::failed(
                format!("the parameter ${name} has no value"),
                format!(
                    "give it one: `--param {name}=VALUE` on the command line, \
                     `:param {name}=VALUE` in the console, `params` over MCP"
                ),
            )
        })?;
        // A list such as `[]` or `[null]` has no item type, which a parameter needs. So it is
        // written as a literal.
        if let Some(nulls) = json.as_array().filter(|items| items.iter().all(Json::is_null)) {
            return lists::literal(&vec![Value::null(); nulls.len()]);
        }
        let known = self.parameters.iter().position(|it| it == name);
        let number = known.unwrap_or_else(|| {
            self.parameters.push(name.to_owned());
            self.parameters.len() - 1
        });
        Ok(Value::atom(format!("$p{number}"), Type::of_json(json)))
    }

    fn map(&mut self, fields: &[(String, Expr)]) -> Translated<Value> {
        let mut values = Vec::new();
        for (key, value) in fields {
            values.push((key.clone(), self.expression(value)?));
        }
        properties::map(values)
    }

    /// `CASE x WHEN y` is always written as `CASE WHEN x = y`, because in the first form the engine
    /// lets null equal null.
    fn case(&mut self, case: &Case) -> Translated<Value> {
        let subject = case.subject.as_ref().map(|it| self.expression(it)).transpose()?;
        let (mut conditions, mut results) = (Vec::new(), Vec::new());
        for (when, then) in &case.branches {
            conditions.push(match &subject {
                Some(subject) => {
                    operators::compare(subject, "=", &self.expression(when)?)?.like(&Type::Bool)
                }
                None => self.condition(when)?,
            });
            results.push(self.expression(then)?);
        }
        let otherwise = self.expression(&case.otherwise)?;
        let ty = Type::of_all(results.iter().chain([&otherwise]), "a CASE")?;
        let mut text = "CASE".to_owned();
        for (condition, result) in conditions.iter().zip(&results) {
            text += &format!(" WHEN {} THEN {}", condition.text, result.like(&ty).text);
        }
        text += &format!(" ELSE {} END", otherwise.like(&ty).text);
        let may_be_null = results.iter().chain([&otherwise]).any(|it| it.may_be_null);
        Ok(Value::atom(text, ty).or_null_if(may_be_null))
    }
}

fn number(digits: &str) -> Translated<Value> {
    if digits.contains(['.', 'e', 'E']) {
        return Ok(Value::atom(digits, Type::Float));
    }
    digits.parse().map(Value::integer).map_err(|_| {
        let hint = "write it with a decimal point, or as `CAST('…' AS INT128)`";
        QueryError::failed(format!("{digits} does not fit in 64 bits"), hint)
    })
}
