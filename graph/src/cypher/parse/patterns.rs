//! Nodes, edges and paths.

use super::{Parsed, Parser};
use crate::cypher::TokenKind;
use crate::cypher::ast::{Direction, Element, Mode, PathFilter, Pattern, PatternStep, Repeat};
use crate::schema;

const REPEAT_HINT: &str = "repeat an edge with `*`, as in `(a)-[:CALLS*1..3]->(b)`";

impl Parser<'_> {
    pub(super) fn pattern(&mut self) -> Parsed<Pattern> {
        let name = (self.is_name(0) && self.sees_at(1, "=")).then(|| self.name()).transpose()?;
        self.eat("=");
        let all = self.sees("allShortestPaths");
        if self.eat("shortestPath") || self.eat("allShortestPaths") {
            return Ok(Pattern { name, ..self.shortest_path(all)? });
        }
        if ["SHORTEST", "ANY", "ALL"].iter().any(|word| self.sees(word)) {
            let hint = "write `p = shortestPath((a)-[:CALLS*]->(b))`, or use allShortestPaths";
            return Err(self.error("a pattern cannot start with this word", hint));
        }
        Ok(Pattern { name, ..self.chain()? })
    }

    /// Whether a node and an edge come next, and not an expression in parentheses.
    pub(super) fn sees_pattern(&self) -> bool {
        let inside = 1 + usize::from(self.is_name(1));
        let is_node = [")", ":", "{"].iter().any(|it| self.sees_at(inside, it))
            || (inside == 2 && self.sees_at(inside, "WHERE"));
        if !self.sees("(") || !is_node {
            return false;
        }
        let mut open = 0;
        let length = self.tokens[self.at..].iter().position(|token| {
            open += i32::from(token.is("(")) - i32::from(token.is(")"));
            open == 0
        });
        let edges = ["-[", "<-[", "-->", "--(", "<--"];
        length.is_some_and(|last| edges.iter().any(|edge| self.sees_at(last + 1, edge)))
    }

    /// `:A`, `:A|B` or `:A:B`. A node has one label, so the last two mean the same.
    pub(super) fn labels(&mut self) -> Parsed<Vec<String>> {
        let mut labels = Vec::new();
        while self.eat(":") || (!labels.is_empty() && self.eat_bar_before_label()) {
            if !self.is_name(0) {
                let hint = "name labels as `:CALLS|REFERENCES`, and test others in WHERE, as in \
                            `NOT n:File`";
                return Err(self.error("expected a label", hint));
            }
            let name = self.name()?;
            match schema::edge_set(&name) {
                Some(set) => labels.extend(set.tables().map(|table| table.name.to_owned())),
                None => labels.push(name),
            }
        }
        Ok(labels)
    }

    fn eat_bar_before_label(&mut self) -> bool {
        let is_known = |name| schema::table(name).is_some() || schema::edge_set(name).is_some();
        let is_label =
            self.peek(1).is_some_and(|it| is_known(it.unquoted())) && !self.sees_at(2, ".");
        self.eat("|:") || ((is_label || !self.bar_ends) && self.eat("|"))
    }

    fn shortest_path(&mut self, all: bool) -> Parsed<Pattern> {
        self.expect("(")?;
        let mut pattern = self.chain()?;
        let [step] = &mut pattern.steps[..] else {
            let hint = "give it one edge, as in `shortestPath((a)-[:CALLS*]->(b))`";
            return Err(self.error("a shortest path joins two nodes", hint));
        };
        let mode = Mode::Shortest { all, weight: None };
        let once = Repeat { mode: mode.clone(), least: 1, most: Some(1), filter: None };
        step.repeat.get_or_insert(once).mode = mode;
        self.expect(")").map(|()| Pattern { obeys_condition: true, ..pattern })
    }

    fn chain(&mut self) -> Parsed<Pattern> {
        let (start, mut steps) = (self.node()?, Vec::new());
        while self.sees("-") || self.sees("<-") {
            steps.push(self.step()?);
        }
        Ok(Pattern { name: None, obeys_condition: false, start, steps })
    }

    fn node(&mut self) -> Parsed<Element> {
        self.expect("(")?;
        if self.sees("(") {
            return Err(self.error("kg has no groups in patterns", REPEAT_HINT));
        }
        let head = self.name_and_labels()?;
        self.rest_of_element(head, ")")
    }

    fn step(&mut self) -> Parsed<PatternStep> {
        let points_left = self.eat("<");
        self.expect("-")?;
        let (mut edge, mut repeat) = (Element::default(), None);
        if self.eat("[") {
            let head = self.name_and_labels()?;
            repeat = self.after("*", Self::repeat)?;
            edge = self.rest_of_element(head, "]")?;
        }
        self.expect("-")?;
        let direction = match (points_left, self.eat(">")) {
            (true, false) => Direction::Left,
            (false, true) => Direction::Right,
            _ => Direction::Either,
        };
        if ["+", "*", "{"].iter().any(|it| self.sees(it)) {
            return Err(self.error("kg has no quantifier after an edge", REPEAT_HINT));
        }
        Ok(PatternStep { edge, direction, repeat, node: self.node()? })
    }

    fn name_and_labels(&mut self) -> Parsed<Element> {
        let name = self.is_name(0).then(|| self.name()).transpose()?;
        let labels = self.bracketed(Self::labels)?;
        Ok(Element { name, labels, ..Element::default() })
    }

    fn rest_of_element(&mut self, head: Element, closer: &str) -> Parsed<Element> {
        if self.is_kind(0, TokenKind::Parameter) {
            let hint = "name each property, as in `{name: $name}`";
            return Err(self.error("a parameter cannot stand for a pattern's properties", hint));
        }
        let properties = self.after("{", Self::fields)?.unwrap_or_default();
        let condition = self.bracketed(Self::condition)?;
        self.expect(closer).map(|()| Element { properties, condition, ..head })
    }

    fn repeat(&mut self) -> Parsed<Repeat> {
        let all = self.eat("ALL");
        let mode = if self.eat("SHORTEST") {
            Mode::Shortest { all, weight: None }
        } else if self.eat("WSHORTEST") {
            self.expect("(")?;
            let weight = Some(self.name()?);
            self.expect(")").map(|()| Mode::Shortest { all, weight })?
        } else if all {
            return Err(self.expected("`SHORTEST`"));
        } else if self.eat("ACYCLIC") {
            Mode::Acyclic
        } else {
            self.eat("TRAIL");
            Mode::Trail
        };
        let least = self.bound()?;
        let most = if self.eat("..") { self.bound()? } else { least };
        let filter = self.after("(", Self::path_filter)?;
        Ok(Repeat { mode, least: least.unwrap_or(1), most, filter })
    }

    fn bound(&mut self) -> Parsed<Option<u64>> {
        // The engine takes only a number here, so a parameter is replaced by its value.
        if let Some(token) = self.peek(0).filter(|it| it.kind == TokenKind::Parameter) {
            let name = token.text[1..].trim_matches('`');
            let bound =
                self.params.get(name).and_then(|value| value.as_u64()).ok_or_else(|| {
                    let hint = format!("set it to a whole number, as in `--param {name}=3`");
                    self.error(&format!("the path's bound ${name} is not a number"), &hint)
                })?;
            self.at += 1;
            return Ok(Some(bound));
        }
        let bound = self.peek(0).and_then(|token| token.text.parse().ok());
        Ok(bound.inspect(|_| self.at += 1))
    }

    fn path_filter(&mut self) -> Parsed<PathFilter> {
        let edge = self.name()?;
        self.expect(",")?;
        let node = self.name()?;
        self.expect("|")?;
        self.expect("WHERE")?;
        let condition = self.bracketed(Self::expression)?;
        self.expect(")").map(|()| PathFilter { edge, node, condition })
    }
}
