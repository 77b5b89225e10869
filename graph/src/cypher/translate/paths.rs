//! Translates variable-length edges, and enforces Cypher's rule that a `MATCH` uses each edge at
//! most once.

use super::lists::{identities, membership};
use super::operators::{compare, logic, not};
use super::scope::quoted;
use super::value::{Form, Type, Value};
use super::{Translated, Translator};
use crate::QueryError;
use crate::cypher::ast::{Element, Expr, Mode, Pattern, Repeat};

/// A condition on every edge of a shortest path, which the search itself has to apply.
pub(super) struct Filter<'a> {
    edge: &'a str,
    condition: &'a Expr,
    is_negated: bool,
}

impl Translator<'_> {
    /// The `*` and what follows it. `ty` is that of one edge.
    pub(super) fn repetition(
        &mut self,
        element: &Element,
        ty: Type,
        repeat: &Repeat,
        filters: &[Filter],
    ) -> Translated<String> {
        let mode = match &repeat.mode {
            Mode::Trail => "TRAIL".to_owned(),
            Mode::Acyclic => "ACYCLIC".to_owned(),
            Mode::Shortest { all, weight } => {
                let weighted = weight.as_ref().map(|it| format!("WSHORTEST({})", quoted(it)));
                let word = weighted.unwrap_or("SHORTEST".into());
                if *all { format!("ALL {word}") } else { word }
            }
        };
        let most = repeat.most.map(|most| most.to_string()).unwrap_or_default();
        let mut text = format!("* {mode} {}..{most}", repeat.least);

        let [edge, node] = [("step", ty), ("stop", Type::any_node())].map(|(name, ty)| Value {
            form: Form::Bound,
            ..Value::atom(self.scope.fresh(name), ty)
        });
        // The search runs once for all rows, so its filter sees none of their variables.
        let outer = std::mem::take(&mut self.scope.variables);
        let conditions = self.path_conditions(element, repeat, filters, &edge, &node);
        self.scope.variables = outer;
        let conditions = conditions.map_err(|error| match error.message.ends_with("in scope") {
            true => QueryError::failed(
                format!("{} of a path's filter", error.message),
                "such a filter reads only its own edge and node, constants and parameters",
            ),
            false => error,
        })?;
        if !conditions.is_empty() {
            text += &format!(
                " ({}, {} | WHERE {})",
                edge.text,
                node.text,
                logic("AND", &conditions).text
            );
        }
        Ok(text)
    }

    fn path_conditions(
        &mut self,
        element: &Element,
        repeat: &Repeat,
        filters: &[Filter],
        edge: &Value,
        node: &Value,
    ) -> Translated<Vec<Value>> {
        let own = Vec::from_iter(element.name.as_deref().map(|name| (name, edge)));
        let mut conditions = self.per_item(&own, |it| it.inline_conditions(element, edge))?;
        if let Some(filter) = &repeat.filter {
            let bound = [(filter.edge.as_str(), edge), (filter.node.as_str(), node)];
            conditions.push(self.per_item(&bound, |it| it.condition(&filter.condition))?);
        }
        for filter in filters {
            let test =
                self.per_item(&[(filter.edge, edge)], |it| it.condition(filter.condition))?;
            conditions.push(if filter.is_negated { not(&test) } else { test });
        }
        Ok(conditions)
    }
}

/// Moves conditions such as `all(e IN relationships(p) WHERE …)` into the search. `shortestPath`
/// means the shortest path that passes them, which filtering afterwards would miss.
pub(super) fn take_filters<'a>(
    pattern: &Pattern,
    conjuncts: &mut Vec<&'a Expr>,
) -> Translated<Vec<Filter<'a>>> {
    if !pattern.obeys_condition {
        return Ok(Vec::new());
    }
    let (path, edges) = (pattern.name.as_deref(), pattern.steps[0].edge.name.as_deref());
    let is_named = |expr: &Expr, name: Option<&str>| matches!(expr, Expr::Variable(own) if Some(&**own) == name);
    let is_call = |expr: &Expr, names: &[&str]| {
        matches!(expr, Expr::Call { name, arguments, .. }
            if names.contains(&name.as_str()) && matches!(&arguments[..], [it] if is_named(it, path)))
    };
    let is_on_path = |expr: &Expr| path.into_iter().chain(edges).any(|name| expr.mentions(name));
    let (mut filters, mut kept) = (Vec::new(), Vec::new());
    for conjunct in conjuncts.drain(..) {
        match conjunct {
            Expr::Call { name, arguments, .. }
                if matches!(name.as_str(), "all" | "none")
                    && let [list, Expr::Lambda(names, condition)] = &arguments[..]
                    && (is_named(list, edges) || is_call(list, &["relationships", "rels"])) =>
            {
                filters.push(Filter { edge: &names[0], condition, is_negated: name == "none" });
            }
            // `length(p) < 5` can be tested afterwards: if the shortest path is too long, so are
            // all the others.
            Expr::Chain(first, rest)
                if is_call(first, &["length"])
                    && matches!(&rest[..], [("<" | "<=", most)] if !is_on_path(most)) =>
            {
                kept.push(conjunct);
            }
            _ if is_on_path(conjunct) => {
                return Err(QueryError::failed(
                    "kg cannot search for the shortest path that passes this condition",
                    "to test the path that was found, write `WITH * WHERE …` after the MATCH; to \
                     steer the search, write `-[:CALLS* SHORTEST (e, n | WHERE …)]->`",
                ));
            }
            _ => kept.push(conjunct),
        }
    }
    *conjuncts = kept;
    Ok(filters)
}

/// The conditions that keep any two of these variables, each with its labels, from sharing an edge.
pub(super) fn distinct_edges(edges: &[(Value, Vec<&str>)]) -> Translated<Vec<Value>> {
    let mut conditions = Vec::new();
    for (at, (one, labels)) in edges.iter().enumerate() {
        for (other, _) in edges[..at].iter().filter(|it| it.1.iter().any(|it| labels.contains(it)))
        {
            conditions.push(match (one.ty == Type::Edges, other.ty == Type::Edges) {
                (false, false) => compare(one, "<>", other)?,
                (false, true) => not(&membership(one, other.clone())?),
                (true, false) => not(&membership(other, one.clone())?),
                (true, true) => {
                    let [one, other] = [one, other].map(|it| identities(it).text);
                    Value::atom(format!("none(_id IN {one} WHERE _id IN {other})"), Type::Bool)
                }
            });
        }
    }
    Ok(conditions)
}
