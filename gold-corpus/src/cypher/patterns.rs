//! Generates patterns that fit the graph's schema.

use super::generator::Generator;

/// The labels of an edge, its variable's type, the types of its ends, and about how many edges
/// leave and reach a node. A `Place` is a file or symbol, an `Import` a file or package, and a
/// `Stop` a node of a path.
#[rustfmt::skip]
const EDGES: &[(&str, &str, [&str; 2], [f64; 2])] = &[
    (":CALLS", "Use", ["Symbol", "Symbol"], [3.0, 5.0]),
    (":CALLS", "Use", ["Symbol", "Symbol"], [3.0, 5.0]),
    (":REFERENCES", "Use", ["Symbol", "Symbol"], [3.0, 5.0]),
    (":CALLS|REFERENCES", "Use", ["Symbol", "Symbol"], [6.0, 10.0]),
    (":OVERRIDES|IMPLEMENTS|EXTENDS", "Use", ["Symbol", "Symbol"], [0.5, 0.5]),
    (":CONTAINS", "Link", ["File", "Symbol"], [20.0, 1.0]),
    (":CONTAINS", "Link", ["Symbol", "Symbol"], [1.0, 1.0]),
    (":CONTAINS", "Link", ["Place", "Symbol"], [2.0, 1.0]),
    (":CONTAINS|CALLS", "Link", ["Place", "Symbol"], [4.0, 6.0]),
    (":IMPORTS", "Use", ["File", "File"], [3.0, 3.0]),
    (":IMPORTS", "Use", ["File", "Import"], [8.0, 8.0]),
    (":UNRESOLVED", "Link", ["Symbol", "Name"], [1.0, 5.0]),
    (":TOUCHED", "Touch", ["Commit", "File"], [5.0, 3.0]),
    (":TOUCHED", "Touch", ["Commit", "Symbol"], [80.0, 1.0]),
    (":TOUCHED", "Touch", ["Commit", "Place"], [80.0, 1.0]),
    (":CO_CHANGES", "Pair", ["File", "File"], [3.0, 3.0]),
];

/// Where a pattern starts: the type, a filter in the node, and about how many nodes pass it.
const STARTS: &[(&str, &str, f64)] = &[
    ("Symbol", " {name: @name}", 2.0),
    ("Symbol", " {name: @name}", 2.0),
    ("Symbol", " {file: @path}", 40.0),
    ("Symbol", " {file: @path, kind: @kind}", 10.0),
    ("Symbol", " WHERE #.name IN [@name, @name, @name]", 6.0),
    ("Symbol", " WHERE #.line % 41 = @small", 50.0),
    ("Symbol", "", 2500.0),
    ("File", " {path: @path}", 1.0),
    ("File", "", 100.0),
    ("Commit", " {author: 'author-1'}", 24.0),
    ("Commit", "", 60.0),
];

/// Each with the most edges that it can take.
const LENGTHS: &[(&str, i32)] = &[("*1..2", 2), ("*..3", 3), ("*2", 2), ("*0..1", 1), ("*0..2", 2)];

impl Generator<'_> {
    /// Starts at a bound node if `joins` and there is one.
    pub fn pattern(&mut self, joins: bool) -> String {
        let bound = self.variables("Node");
        let (mut text, mut ty) = match self.random.choice(bound).filter(|_| joins) {
            Some(name) => (format!("({name})"), self.type_of(&name)),
            None => self.start(),
        };
        let is_named = self.chance(15);
        for _ in 0..*self.pick(&[usize::from(joins || is_named), 1, 1, 1, 2, 2, 3]) {
            let Some((step, end)) = self.step(ty) else { break };
            (text, ty) = (text + &step, end);
        }
        // Forms read a path's nodes as symbols, and its edges as uses.
        let is_of_uses = text.contains(":CALLS") && !text.contains("CONTAINS");
        if is_named && is_of_uses { format!("{} = {text}", self.declare("Path")) } else { text }
    }

    pub fn subquery_pattern(&mut self) -> String {
        let rows = self.rows;
        let symbols = self.variables("Symbol");
        let mut text = format!("({})", self.pick(&symbols));
        let mut ty = "Symbol";
        for _ in 0..*self.pick(&[1, 1, 1, 2]) {
            let Some((step, end)) = self.step(ty) else { break };
            (text, ty) = (text + &step, end);
        }
        self.rows = rows;
        text
    }

    /// Which of several shortest paths is found is open, so only the length stays in scope.
    pub fn shortest_path(&mut self) -> String {
        let (from, to) = (self.declare("Symbol"), self.declare("Symbol"));
        let start = self.fill("{name: @name}", 0);
        let ends = format!("MATCH ({from}:Symbol {start}), ({to}:Symbol) WHERE {from} <> {to}");
        let edge = *self.pick(&[
            "-[:CALLS*]->",
            "<-[:CALLS*..4]-",
            "-[:CALLS*..2]-",
            "-[:CALLS|REFERENCES*1..3]->",
        ]);
        let filter = *self.pick(&[
            "",
            "",
            " WHERE all(e IN relationships(p) WHERE e.line % 5 > 0)",
            " WHERE length(p) < 3",
        ]);
        let some = self.fill(&format!("{to}.line % 4 = @small % 4"), 0);
        let search = *self.pick(&["shortestPath", "allShortestPaths"]);
        let optional = if self.chance(20) { "OPTIONAL " } else { "" };
        let length = self.declare("Int");
        self.rows = 300.0;
        format!(
            "{ends} AND {some} {optional}MATCH p = {search}(({from}){edge}({to})){filter} \
             WITH {from}, {to}, length(p) AS {length}"
        )
    }

    fn start(&mut self) -> (String, &'static str) {
        if self.rows < 2.0 && self.chance(3) {
            self.rows *= 3000.0;
            return (format!("({})", self.declare("Any")), "Any");
        }
        let affordable = Vec::from_iter(STARTS.iter().filter(|it| it.2 * self.rows < 5000.0));
        let &(ty, filter, rows) = self.random.choice(affordable).unwrap_or(&STARTS[0]);
        self.rows *= rows;
        let name = self.declare(ty);
        (format!("({name}:{ty}{})", self.fill(filter, 0).replace('#', &name)), ty)
    }

    /// An edge from a node of this type with the node at its other end, and that node's type.
    fn step(&mut self, from: &str) -> Option<(String, &'static str)> {
        let sides = EDGES.iter().flat_map(|edge| [(edge, 0), (edge, 1)]);
        let is_from =
            |ty| ty == from || (ty == "Symbol" && matches!(from, "Place" | "Stop" | "Any"));
        let usable = sides.filter(|(edge, side)| is_from(edge.2[*side]));
        let usable = Vec::from_iter(usable.filter(|(it, side)| it.3[*side] * self.rows < 8000.0));
        // Of two, the one that more nodes have, so that fewer results are empty.
        let [one, other] = [(); 2].map(|()| self.random.choice(&usable).copied());
        let is_common = |(edge, side): &(&(_, _, _, [f64; 2]), usize)| edge.3[*side] > 1.0;
        let (&(labels, ty, ends, degrees), side) = one.filter(is_common).or(other)?;
        let (end, mut degree) = (ends[1 - side], degrees[side]);
        let is_level = ends[0] == ends[1];
        let is_undirected = is_level && self.chance(12);
        if is_undirected {
            degree = degrees[0] + degrees[1];
        }
        let &(length, most) = self.pick(LENGTHS);
        let is_repeated = is_level && self.rows * degree.powi(most) < 5000.0 && self.chance(25);
        self.rows *= if is_repeated { degree.powi(most) } else { degree };
        let name = match (self.chance(40), is_repeated) {
            (true, false) => self.declare(ty),
            (true, true) if ty == "Use" => self.declare("Steps"),
            _ => String::new(),
        };
        let filter = if ty == "Use" && self.chance(6) { " {rule: 'scope'}" } else { "" };
        let edge = format!("[{name}{labels}{}{filter}]", if is_repeated { length } else { "" });
        let arrow = match (is_undirected, side) {
            (true, _) => format!("-{edge}-"),
            (_, 0) => format!("-{edge}->"),
            _ => format!("<-{edge}-"),
        };
        Some((arrow + &self.end(end, ty == "Use" && end == "Symbol"), end))
    }

    fn end(&mut self, ty: &'static str, is_implied: bool) -> String {
        let bound = self.variables(ty);
        if let Some(name) = self.random.choice(bound).filter(|_| self.random.u8(..100) < 7) {
            return format!("({name})");
        }
        let name = if self.chance(80) { self.declare(ty) } else { String::new() };
        let has_label = !matches!(ty, "Place" | "Import") && (!is_implied || self.chance(50));
        let label = if has_label { format!(":{ty}") } else { String::new() };
        let filter = match ty == "Symbol" && self.chance(12) {
            true => *self.pick(&[" {kind: @kind}", " {exported: true}", " {is_test: false}"]),
            false => "",
        };
        format!("({name}{label}{})", self.fill(filter, 0))
    }
}
