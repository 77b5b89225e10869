//! Fills in the grammar's forms.

use anyhow::{Result, anyhow};
use serde_json::Map;

use super::generator::Generator;
use super::grammar::{BRANCHES, Forms, LEAVES, LITERALS, PARAMETERS, REFUSALS};
use super::neo4j::Neo4j;

const NODES: &[&str] = &["Symbol", "File", "Commit", "Name", "Place", "Import", "Stop", "Any"];
const EDGES: &[&str] = &["Use", "Touch", "Pair", "Link"];

/// Names and paths that the graph has, as literals, so that filters find something.
pub struct Constants {
    names: Vec<String>,
    paths: Vec<String>,
}

impl Constants {
    pub fn of(neo4j: &Neo4j) -> Result<Self> {
        let column = |property| -> Result<Vec<String>> {
            let query = format!(
                "MATCH (s:Symbol)-[:CALLS]-() WITH s, count(*) AS n WHERE 2 < n < 60 \
                 RETURN DISTINCT s.{property} AS value ORDER BY value"
            );
            let (_, rows) = neo4j.ask(&query, &Map::new())?.map_err(|error| anyhow!(error))?;
            Ok(rows.iter().map(|row| row[0].to_string()).collect())
        };
        Ok(Self { names: column("name")?, paths: column("file")? })
    }
}

impl Generator<'_> {
    /// `depth` is how far its expressions may nest.
    pub fn fill(&mut self, form: &str, depth: u8) -> String {
        let (outer, was_per_item) = (self.scope.len(), self.is_per_item);
        let mut parts = form.split('@');
        let (mut text, mut item) = (parts.next().unwrap_or_default().to_owned(), String::new());
        for (hole, rest) in parts.map(split_hole) {
            text += &match hole {
                "name" => self.pick(&self.constants.names).clone(),
                "path" => self.pick(&self.constants.paths).clone(),
                "pattern" => self.subquery_pattern(),
                "item" => item.clone(),
                _ if hole.starts_with("each_") => {
                    let (list, ty) = match hole {
                        "each_int" => ("@ints", "Int"),
                        "each_text" => ("@texts", "Text"),
                        _ => ("@SymbolBag", "Symbol"),
                    };
                    let list = self.fill(list, depth);
                    (item, self.is_per_item) = (self.declare(ty), true);
                    format!("{item} IN {list}")
                }
                _ if hole.starts_with(char::is_uppercase) => {
                    let variables = self.variables(hole);
                    self.pick(&variables).clone()
                }
                _ => self.expression(hole, depth),
            };
            text += rest;
        }
        self.scope.truncate(outer);
        self.is_per_item = was_per_item;
        text
    }

    /// One of a type's forms whose variables are in scope.
    pub fn form(&mut self, forms: Forms, ty: &str) -> Option<&'static str> {
        let all = forms.iter().filter(|it| it.0 == ty).flat_map(|it| it.1);
        let usable = Vec::from_iter(all.copied().filter(|form| self.can_fill(form)));
        self.random.choice(usable)
    }

    pub fn variables(&self, wanted: &str) -> Vec<String> {
        let fits = |ty| match wanted {
            "Node" => NODES.contains(&ty),
            "Edge" => EDGES.contains(&ty),
            _ => ty == wanted,
        };
        self.scope.iter().filter(|it| fits(it.ty)).map(|it| it.name.clone()).collect()
    }

    fn can_fill(&self, form: &str) -> bool {
        // kg runs no subquery for each item of a list.
        let is_subquery = form.contains("@pattern") || form.contains("-[:");
        let mut holes = form.split('@').skip(1).map(|part| match split_hole(part).0 {
            "each_symbol" => "SymbolBag",
            "pattern" => "Symbol",
            other => other,
        });
        !(is_subquery && (self.is_per_item || self.is_costly()))
            && holes.all(|it| it.starts_with(char::is_lowercase) || !self.variables(it).is_empty())
    }

    fn expression(&mut self, ty: &str, depth: u8) -> String {
        let roll = self.random.u8(..100);
        let branch = self.form(BRANCHES, ty).filter(|_| depth > 0 && roll < 70);
        if let Some(form) = branch {
            let refusal = if roll == 0 { self.refusal(ty) } else { None };
            return refusal.unwrap_or_else(|| self.fill(form, depth - 1));
        }
        let roll = self.random.u8(..100);
        if let Some(json) = self.form(PARAMETERS, ty).filter(|_| roll < 7) {
            let name = format!("p{}", self.params.len());
            self.params.insert(name.clone(), serde_json::from_str(json).unwrap_or_default());
            return format!("${name}");
        }
        if roll == 7 && self.form(BRANCHES, ty).is_some() {
            return "null".to_owned();
        }
        let leaf = self.form(LEAVES, ty).filter(|_| roll > 25);
        let form = leaf.or_else(|| self.form(LITERALS, ty)).expect("each type has literals");
        self.fill(form, 0)
    }

    fn refusal(&mut self, ty: &str) -> Option<String> {
        let refusal = self.pick(REFUSALS);
        if refusal.ty != ty || !self.can_fill(&format!("{} {}", refusal.operand, refusal.refused)) {
            return None;
        }
        self.hints.push(refusal.hint.to_owned());
        let spelling = if self.follows_hints { refusal.repaired } else { refusal.refused };
        Some(spelling.replace('#', &self.fill(refusal.operand, 0)))
    }
}

/// The name of a hole, and the text after it.
fn split_hole(part: &str) -> (&str, &str) {
    part.split_at(part.find(|c: char| !c.is_alphabetic() && c != '_').unwrap_or(part.len()))
}
