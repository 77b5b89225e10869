//! Generates read queries whose rows Cypher fixes, clause by clause.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::expressions::Constants;
use super::grammar::AGGREGATES;

/// Each type of expression with the type of a variable that holds one.
const SCALARS: &[(&str, &str)] = &[
    ("@int", "Int"),
    ("@int", "Int"),
    ("@text", "Text"),
    ("@text", "Text"),
    ("@bool", "Bool"),
    ("@float", "Float"),
    ("@time", "Time"),
];
const OTHERS: &[(&str, &str)] =
    &[("@ints", "Ints"), ("@texts", "Texts"), ("{number: @int, word: @text}", "Record")];
/// Lists, and the type of their items.
const LISTS: &[(&str, &str)] = &[
    ("@ints", "Int"),
    ("@texts", "Text"),
    ("@IntBag", "Int"),
    ("@TextBag", "Text"),
    ("@SymbolBag", "Symbol"),
    ("nodes(@Path)", "Stop"),
    ("@Steps", "Use"),
];

#[derive(Deserialize, Serialize)]
pub struct Query {
    pub text: String,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub params: Map<String, Value>,
    pub is_ordered: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repaired: Option<Repaired>,
}

/// The query as it reads after the hints that kg may refuse it with.
#[derive(Deserialize, Serialize)]
pub struct Repaired {
    pub text: String,
    pub hints: Vec<String>,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: &'static str,
}

pub struct Generator<'a> {
    pub random: fastrand::Rng,
    pub constants: &'a Constants,
    pub scope: Vec<Variable>,
    pub params: Map<String, Value>,
    /// About how many rows there are so far.
    pub rows: f64,
    pub is_per_item: bool,
    pub follows_hints: bool,
    pub hints: Vec<String>,
    names: usize,
}

pub fn query(seed: u64, constants: &Constants) -> Query {
    let [plain, hinted] = [false, true].map(|follows_hints| {
        let mut generator = Generator {
            random: fastrand::Rng::with_seed(seed),
            constants,
            scope: Vec::new(),
            params: Map::new(),
            rows: 1.0,
            is_per_item: false,
            follows_hints,
            hints: Vec::new(),
            names: 0,
        };
        (generator.statement(), generator)
    });
    let (((text, is_ordered), Generator { params, hints, .. }), ((other, _), _)) = (plain, hinted);
    let repaired = (!hints.is_empty()).then_some(Repaired { text: other, hints });
    Query { text, params, is_ordered, repaired }
}

impl Generator<'_> {
    pub fn chance(&mut self, percent: u8) -> bool {
        self.random.u8(..100) < percent
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.random.usize(..choices.len())]
    }

    pub fn declare(&mut self, ty: &'static str) -> String {
        let variable = self.variable(ty);
        self.scope.push(variable.clone());
        variable.name
    }

    pub fn type_of(&self, name: &str) -> &'static str {
        self.scope.iter().find(|it| it.name == name).map_or("", |it| it.ty)
    }

    pub fn is_costly(&self) -> bool {
        self.rows > 3000.0
    }

    fn variable(&mut self, ty: &'static str) -> Variable {
        self.names += 1;
        Variable { name: format!("{}{}", ty.to_lowercase(), self.names), ty }
    }

    /// Returns it, and whether it fixes the order of its rows.
    fn statement(&mut self) -> (String, bool) {
        if !self.chance(5) {
            let clauses = self.clauses();
            let (result, is_ordered) = self.projection("RETURN");
            return (format!("{clauses}{result}"), is_ordered);
        }
        let (first, second) = (self.pick(SCALARS).0, self.pick(SCALARS).0);
        let joint = *self.pick(&[" UNION ", " UNION ALL "]);
        let parts = [(); 2].map(|()| {
            (self.scope, self.rows) = (Vec::new(), 1.0);
            self.clauses() + &self.fill(&format!("RETURN {first} AS a, {second} AS b"), 1)
        });
        (parts.join(joint), false)
    }

    fn clauses(&mut self) -> String {
        let mut text = match self.random.u8(..100) {
            ..4 => return String::new(),
            4..9 => self.unwind(),
            9..13 => self.shortest_path(),
            13..15 => self.matching("OPTIONAL MATCH", false),
            _ => self.matching("MATCH", false),
        };
        for _ in 0..*self.pick(&[0, 0, 1, 1, 1, 1, 2, 2, 3]) {
            let joins = self.rows > 100.0 || self.chance(85);
            text += " ";
            text += &match self.random.u8(..100) {
                ..18 => self.matching("MATCH", joins),
                18..45 => self.matching("OPTIONAL MATCH", joins),
                45..57 => self.unwind(),
                57..61 => self.ordered_list(),
                _ => self.projection("WITH").0 + &self.condition(30),
            };
        }
        text + " "
    }

    fn matching(&mut self, keyword: &str, joins: bool) -> String {
        let before = self.rows;
        let mut text = format!("{keyword} {}", self.pattern(joins));
        if self.chance(10) {
            let joins = self.rows > 50.0 || self.chance(70);
            text += &format!(", {}", self.pattern(joins));
        }
        self.rows = self.rows.max(before);
        text + &self.condition(if keyword == "MATCH" { 25 } else { 40 })
    }

    fn condition(&mut self, percent: u8) -> String {
        let depth = self.random.u8(..3);
        // Most conditions hold for no row, and an empty result shows little.
        let form = *self.pick(&[" WHERE @bool", " WHERE NOT @bool", " WHERE @bool OR NOT @bool"]);
        if self.chance(percent) { self.fill(form, depth) } else { String::new() }
    }

    fn unwind(&mut self) -> String {
        let is_usable = |form: &str| {
            let hole = form.rsplit('@').next().unwrap_or_default().trim_end_matches(')');
            hole.starts_with(char::is_lowercase) || !self.variables(hole).is_empty()
        };
        let usable = Vec::from_iter(LISTS.iter().filter(|it| is_usable(it.0)));
        let &&(list, ty) = self.pick(&usable);
        self.rows *= if list.ends_with("Bag") { 10.0 } else { 3.0 };
        format!("UNWIND {} AS {}", self.fill(list, 1), self.declare(ty))
    }

    /// `collect` keeps the order of the rows.
    fn ordered_list(&mut self) -> String {
        let &(form, ty) = self.pick(&[("@int", "Ints"), ("@text", "Texts")]);
        let (value, item) = (self.fill(form, 1), self.variable("Item").name);
        let symbols = self.variables("Symbol");
        let key = self.random.choice(symbols);
        self.scope.retain(|it| Some(&it.name) == key.as_ref());
        let key = key.map(|name| name + ", ").unwrap_or_default();
        let (order, distinct) = (self.pick(&["", " DESC"]), self.pick(&["", "DISTINCT "]));
        format!(
            "WITH {key}{value} AS {item} ORDER BY {item}{order} \
             WITH {key}collect({distinct}{item})[..6] AS {}",
            self.declare(ty)
        )
    }

    /// Returns the clause, and whether it fixes the order of its rows.
    fn projection(&mut self, keyword: &str) -> (String, bool) {
        let is_last = keyword == "RETURN";
        let aggregates = self.chance(if is_last && self.rows > 300.0 { 85 } else { 40 });
        let is_distinct = !aggregates && self.chance(25);
        let mut items = Vec::new();
        for variable in self.scope.clone() {
            // The order of a bag would decide which rows are the same.
            let is_open = variable.ty.ends_with("Bag") || variable.ty == "Mean";
            // kg shows the edges of a variable-length edge as a path.
            let is_unfit =
                (is_open && (aggregates || is_distinct)) || (is_last && variable.ty == "Steps");
            let percent = if is_last {
                8
            } else if aggregates {
                35
            } else {
                70
            };
            if !is_unfit && self.chance(percent) {
                items.push((variable.name.clone(), variable));
            }
        }
        let least = usize::from(!aggregates && (is_last || items.is_empty()));
        for _ in 0..least + self.pick(&[0, 1, 1, 2]) {
            let forms = if self.chance(80) { SCALARS } else { OTHERS };
            let (&(form, ty), depth) = (self.pick(forms), self.random.u8(..3));
            items.push((self.fill(form, depth), self.variable(ty)));
        }
        if aggregates {
            self.rows = if items.is_empty() { 1.0 } else { (self.rows / 2.0).max(1.0) };
            for _ in 0..self.random.u8(1..4) {
                items.push(self.aggregate());
            }
        }
        let written = items.iter().map(|(value, Variable { name, .. })| match value == name {
            true => name.clone(),
            false => format!("{value} AS {name}"),
        });
        let distinct = if is_distinct { "DISTINCT " } else { "" };
        let text = format!("{keyword} {distinct}{}", Vec::from_iter(written).join(", "));
        self.scope = items.into_iter().map(|(_, variable)| variable).collect();
        let order = self.order().filter(|_| self.random.u8(..100) < 60);
        (text + order.as_deref().unwrap_or_default(), order.is_some())
    }

    fn aggregate(&mut self) -> (String, Variable) {
        let ty = if self.chance(45) { "Int" } else { self.pick(AGGREGATES).0 };
        let depth = self.random.u8(..2);
        match self.form(AGGREGATES, ty) {
            Some(form) => (self.fill(form, depth), self.variable(ty)),
            None => ("count(*)".to_owned(), self.variable("Int")),
        }
    }

    /// By every column, so that ties are between equal rows. Not every type can be a key.
    fn order(&mut self) -> Option<String> {
        let mut keys = Vec::new();
        for Variable { name, ty } in self.scope.clone() {
            let property = match ty {
                "Int" | "Text" | "Bool" | "Time" => "",
                "Symbol" => ".id",
                "File" => ".path",
                "Commit" => ".time",
                _ => return None,
            };
            keys.push(format!("{name}{property}{}", self.pick(&["", " DESC"])));
        }
        self.random.shuffle(&mut keys);
        let bounds = self.pick(&["", " LIMIT 5", " LIMIT 40", " SKIP 2", " SKIP 1 LIMIT 3"]);
        Some(format!(" ORDER BY {}{bounds}", keys.join(", ")))
    }
}
