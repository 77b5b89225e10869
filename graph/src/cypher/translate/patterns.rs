//! Translates `MATCH` and subqueries.
//!
//! The engine gets bare patterns, and labels and properties become conditions. In its own patterns,
//! a second label on a bound node would add to its labels rather than narrow them, and a property
//! would keep filtering the node in later clauses.

use super::operators::{compare, logic};
use super::scope::quoted;
use super::value::{Form, Type, Value};
use super::{Translated, Translator, paths, properties};
use crate::cypher::ast::{Direction, Element, Match, Mode, Pattern, PatternStep};
use crate::cypher::hints;
use crate::{QueryError, schema};

/// Collects the translated patterns and conditions of one clause or subquery.
#[derive(Default)]
struct MatchBuilder<'a> {
    patterns: String,
    conditions: Vec<Value>,
    /// Nodes and edges whose properties are translated last, since they may read variables that are
    /// bound later.
    elements: Vec<(&'a Element, Value)>,
    /// How many variables were bound before it.
    outer: usize,
    /// Variables for the ids of the nodes and edges that it takes from lists.
    ids: Vec<(String, Value)>,
}

impl Translator<'_> {
    pub(super) fn match_clause(&mut self, matching: &Match, is_optional: bool) -> Translated<()> {
        let ids = self.project_ids(matching);
        let outer = self.scope.variables.len();
        let mut text = self.matches(std::slice::from_ref(matching), ids, is_optional)?;
        for (at, word) in matching.join_order.iter().enumerate() {
            text += if at == 0 { " HINT " } else { " " };
            text += &match word.as_str() {
                "(" | ")" | "JOIN" | "MULTI_JOIN" => word.clone(),
                name => self.scope.variable(name)?.text,
            };
        }
        for (_, value) in &mut self.scope.variables[outer..] {
            value.may_be_null |= is_optional;
        }
        self.clauses.push(if is_optional { format!("OPTIONAL {text}") } else { text });
        Ok(())
    }

    pub(super) fn subquery(
        &mut self,
        word: &str,
        matches: &[Match],
        ty: Type,
    ) -> Translated<Value> {
        if self.scope.is_per_item {
            return Err(QueryError::failed(
                "a pattern cannot be tested for each item of a list or path",
                "make rows of the items first: `UNWIND list AS n MATCH (n)-[:CALLS]->()`",
            ));
        }
        let outer = self.scope.variables.len();
        let may_aggregate = std::mem::take(&mut self.scope.may_aggregate);
        let text = self.matches(matches, Vec::new(), true)?;
        self.scope.variables.truncate(outer);
        self.scope.may_aggregate = may_aggregate;
        Ok(Value::atom(format!("{word} {{ {text} }}"), ty))
    }

    /// Projects the ids of nodes that come from lists into columns. The engine joins quickly on a
    /// column, but compares every pair of rows on an expression.
    fn project_ids(&mut self, matching: &Match) -> Vec<(String, Value)> {
        let names = matching.patterns.iter().flat_map(Pattern::nodes).flat_map(|it| &it.name);
        let values = names.filter_map(|name| self.scope.get(name));
        let listed = values.filter(|it| matches!(it.ty, Type::Node(_)) && it.form != Form::Bound);
        let listed = Vec::from_iter(listed.cloned());
        if listed.is_empty() || self.scope.has_unknown_columns {
            return Vec::new();
        }
        let ids = self.project_all_and(listed.iter().map(Value::identity).collect());
        listed.into_iter().map(|node| node.text).zip(ids).collect()
    }

    fn matches(
        &mut self,
        matches: &[Match],
        ids: Vec<(String, Value)>,
        is_nested: bool,
    ) -> Translated<String> {
        let mut builder =
            MatchBuilder { outer: self.scope.variables.len(), ids, ..MatchBuilder::default() };
        let anchored = self.anchored_patterns(matches);
        let mut own_conditions = Vec::new();
        for matching in matches {
            let mut conjuncts =
                Vec::from_iter(matching.condition.iter().flat_map(|it| it.conjuncts()));
            let mut edges = Vec::new();
            for pattern in &matching.patterns {
                let is_apart = !anchored.iter().any(|it| std::ptr::eq(*it, pattern));
                if !builder.patterns.is_empty() {
                    // Start a new `MATCH`. Within one clause, the engine would form the cross
                    // product of the patterns before joining either to the outer row.
                    let is_split =
                        is_apart && !is_nested && self.has_outer_node(pattern, builder.outer);
                    builder.patterns += if is_split { " MATCH " } else { ", " };
                }
                let is_apart = is_apart && is_nested;
                let filters = paths::take_filters(pattern, &mut conjuncts)?;
                self.pattern(pattern, is_apart, &filters, &mut edges, &mut builder)?;
            }
            builder.conditions.extend(paths::distinct_edges(&edges)?);
            own_conditions.extend(conjuncts);
        }
        let mut conditions = Vec::new();
        for (element, value) in &builder.elements {
            conditions.extend(self.inline_conditions(element, value)?);
        }
        conditions.append(&mut builder.conditions);
        for condition in own_conditions {
            conditions.push(self.condition(condition)?);
        }
        let patterns = builder.patterns;
        Ok(match conditions.is_empty() {
            true => format!("MATCH {patterns}"),
            false => format!("MATCH {patterns} WHERE {}", logic("AND", &conditions).text),
        })
    }

    /// The patterns that are connected to the first one with an outer node. In a subquery, the
    /// engine ties only those to the outer row.
    fn anchored_patterns<'m>(&self, matches: &'m [Match]) -> Vec<&'m Pattern> {
        let names = |pattern: &'m Pattern| pattern.nodes().filter_map(|it| it.name.as_deref());
        let is_outer = |name| self.scope.get(name).is_some_and(|it| it.form == Form::Bound);
        let mut rest = Vec::from_iter(matches.iter().flat_map(|it| &it.patterns));
        let mut anchored = Vec::new();
        let mut next = rest.iter().position(|pattern| names(pattern).any(is_outer));
        while let Some(at) = next {
            anchored.push(rest.remove(at));
            let is_shared = |name| anchored.iter().any(|it| names(it).any(|own| own == name));
            next = rest.iter().position(|pattern| names(pattern).any(is_shared));
        }
        anchored
    }

    fn has_outer_node(&self, pattern: &Pattern, outer: usize) -> bool {
        let mut names = pattern.nodes().flat_map(|node| &node.name);
        names.any(|name| self.scope.variables[..outer].iter().any(|(own, _)| own == name))
    }

    pub(super) fn inline_conditions(
        &mut self,
        element: &Element,
        value: &Value,
    ) -> Translated<Vec<Value>> {
        let mut conditions = Vec::new();
        for (key, wanted) in &element.properties {
            let own = properties::property(value, key)?;
            conditions.push(compare(&own, "=", &self.expression(wanted)?)?.like(&Type::Bool));
        }
        conditions.extend(element.condition.as_ref().map(|it| self.condition(it)).transpose()?);
        Ok(conditions)
    }

    fn pattern<'a>(
        &mut self,
        pattern: &'a Pattern,
        is_apart: bool,
        filters: &[paths::Filter],
        edges: &mut Vec<(Value, Vec<&'static str>)>,
        builder: &mut MatchBuilder<'a>,
    ) -> Translated<()> {
        let (mut text, mut last) = self.node(&pattern.start, is_apart, None, builder)?;
        if pattern.steps.is_empty() && last.may_be_null {
            builder.conditions.push(last.test_null("IS NOT NULL"));
        }
        for step in &pattern.steps {
            let edge = self.edge(step, filters, edges, builder)?;
            let (node, value) = self.node(&step.node, is_apart, Some(&last), builder)?;
            text += &match step.direction {
                Direction::Right => format!("-[{edge}]->{node}"),
                Direction::Left => format!("<-[{edge}]-{node}"),
                Direction::Either => format!("-[{edge}]-{node}"),
            };
            last = value;
        }
        if let Some(name) = &pattern.name {
            self.check_unbound(name)?;
            let path = self.declare(Some(name), "path", Type::Path);
            text = format!("{} = {text}", path.text);
        }
        builder.patterns += &text;
        Ok(())
    }

    fn node<'a>(
        &mut self,
        element: &'a Element,
        is_apart: bool,
        previous: Option<&Value>,
        builder: &mut MatchBuilder<'a>,
    ) -> Translated<(String, Value)> {
        let labels = labels(element, true)?;
        let name = element.name.as_deref();
        let known = name.and_then(|name| self.scope.get(name)).cloned();
        let is_outer = !self.scope.variables[builder.outer..].iter().any(|it| Some(&*it.0) == name);
        if let Some(node @ Value { ty: Type::Node(own), form: Form::Bound, .. }) = &known
            && !(is_apart && is_outer)
            && previous.is_none_or(|previous| previous.text != node.text)
        {
            if !labels.is_empty() && !own.iter().all(|label| labels.contains(label)) {
                builder.conditions.push(properties::has_label(node, &element.labels)?);
            }
            builder.elements.push((element, node.clone()));
            return Ok((format!("({})", node.text), node.clone()));
        }
        let ty = match (&known, labels.is_empty()) {
            (_, false) => Type::Node(labels),
            (Some(Value { ty: ty @ Type::Node(_), .. }), true) => ty.clone(),
            (_, true) => Type::any_node(),
        };
        let node = self.new_or_equal(name, known, "node", ty, builder)?;
        builder.elements.push((element, node.clone()));
        Ok((format!("({}{})", node.text, written_labels(&node.ty)), node))
    }

    /// Returns what stands in its brackets.
    fn edge<'a>(
        &mut self,
        step: &'a PatternStep,
        filters: &[paths::Filter],
        edges: &mut Vec<(Value, Vec<&'static str>)>,
        builder: &mut MatchBuilder<'a>,
    ) -> Translated<String> {
        let (name, labels) = (step.edge.name.as_deref(), labels(&step.edge, false)?);
        let ty = if labels.is_empty() { Type::any_edge() } else { Type::Edge(labels) };
        let (written, Type::Edge(labels)) = (written_labels(&ty), ty.clone()) else {
            unreachable!()
        };
        let Some(repeat) = &step.repeat else {
            let known = name.and_then(|name| self.scope.get(name)).cloned();
            let edge = self.new_or_equal(name, known, "edge", ty, builder)?;
            builder.elements.push((&step.edge, edge.clone()));
            edges.push((edge.clone(), labels));
            if step.direction == Direction::Either {
                self.undirected.push(edge.text.clone());
            }
            return Ok(format!("{}{written}", edge.text));
        };
        name.into_iter().try_for_each(|name| self.check_unbound(name))?;
        let repetition = self.repetition(&step.edge, ty, repeat, filters)?;
        let variable = self.declare(name, "edges", Type::Edges);
        let text = format!("{}{written}{repetition}", variable.text);
        if !matches!(repeat.mode, Mode::Shortest { .. }) {
            edges.push((variable, labels));
        }
        Ok(text)
    }

    /// A new variable of the pattern. If the name is taken, a condition makes the two the same.
    fn new_or_equal(
        &mut self,
        name: Option<&str>,
        known: Option<Value>,
        noun: &str,
        ty: Type,
        builder: &mut MatchBuilder,
    ) -> Translated<Value> {
        let Some(known) = known else { return Ok(self.declare(name, noun, ty)) };
        if known.ty.common(&ty).is_none() {
            let problem =
                format!("{} is {}, not {}", name.unwrap_or_default(), known.ty.noun(), ty.noun());
            return Err(QueryError::failed(
                problem,
                "give the variable of the pattern another name",
            ));
        }
        let copy = self.declare(None, noun, ty);
        let id = match builder.ids.iter().find(|(text, _)| *text == known.text) {
            Some((_, id)) => id.clone(),
            None => Value::call("id", &[&known], Type::Id),
        };
        builder.conditions.push(copy.identity().infix("=", &id, Type::Bool).like(&Type::Bool));
        Ok(copy)
    }

    fn declare(&mut self, name: Option<&str>, noun: &str, ty: Type) -> Value {
        let text = self.scope.fresh(name.unwrap_or(noun));
        let value = Value { form: Form::Bound, ..Value::atom(text, ty) };
        name.into_iter().for_each(|name| self.scope.bind(name, value.clone()));
        value
    }

    fn check_unbound(&self, name: &str) -> Translated<()> {
        match self.scope.get(name) {
            None => Ok(()),
            Some(_) => Err(QueryError::failed(
                format!("the variable {name} is already bound"),
                "give the path another name",
            )),
        }
    }
}

/// In the schema's order and spelling.
fn labels(element: &Element, of_node: bool) -> Translated<Vec<&'static str>> {
    for label in &element.labels {
        let table = schema::table(label).ok_or_else(|| hints::unknown_label(label))?;
        if table.is_node() != of_node {
            let (problem, hint) = match of_node {
                true => ("is a label of edges", format!("write `()-[:{label}]->()`")),
                false => ("is a label of nodes", format!("write `(:{label})`")),
            };
            return Err(QueryError::failed(format!("{label} {problem}"), hint));
        }
    }
    let names = schema::TABLES.iter().map(|table| table.name);
    Ok(names.filter(|name| element.labels.iter().any(|it| it.eq_ignore_ascii_case(name))).collect())
}

fn written_labels(ty: &Type) -> String {
    let written = |labels: &[&str], joint| {
        format!(":{}", Vec::from_iter(labels.iter().map(|it| quoted(it))).join(joint))
    };
    match ty {
        Type::Node(labels) if *ty != Type::any_node() => written(labels, ":"),
        Type::Edge(labels) if *ty != Type::any_edge() => written(labels, "|"),
        _ => String::new(),
    }
}
