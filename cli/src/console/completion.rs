//! What Tab offers at the cursor.

use kg_queries::SHIPPED;
use kg_queries::questions::cypher::schema::{TABLES, Table};
use kg_queries::questions::cypher::{
    FUNCTIONS, KEYWORDS, PROCEDURES, Token, TokenKind, schema, tokens,
};

use super::commands::COMMANDS;

/// Where the word at `cursor` starts, and what it could become.
pub fn complete(input: &str, cursor: usize) -> (usize, Vec<String>) {
    let stem = input[..cursor].trim_end_matches(|c: char| c.is_alphanumeric() || c == '_');
    let typed = &input[stem.len()..cursor];
    let mut words = match stem.trim_start().strip_prefix(':') {
        Some("") => COMMANDS.iter().map(|command| command.name.to_owned()).collect(),
        Some(command) if command.trim_end() == "show" => owned(SHIPPED.iter().map(|q| q.name)),
        Some(_) => Vec::new(),
        None => in_statement(input, stem, typed),
    };
    words.retain(|word| word.to_lowercase().starts_with(&typed.to_lowercase()));
    words.sort();
    words.dedup();
    (stem.len(), words)
}

fn in_statement(input: &str, stem: &str, typed: &str) -> Vec<String> {
    let before: Vec<_> = tokens(stem).collect();
    let openers = open_brackets(&before);
    let inside = |bracket| openers.last().is_some_and(|&at| before[at].is(bracket));
    match &before[..] {
        [.., last] if last.kind == TokenKind::Unclosed => Vec::new(),
        [.., last] if last.kind == TokenKind::Comment && last.end() == stem.len() => Vec::new(),
        [.., last] if last.is(":") && inside("(") => labels(true),
        [.., last] if (last.is(":") || last.is("|")) && inside("[") => labels(false),
        [.., variable, dot] if dot.is(".") => properties(tables_of(variable.text, input)),
        [.., last] if (last.is("{") || last.is(",")) && inside("{") => match openers[..] {
            [.., pattern, brace] => properties(tables_in(&before[pattern..brace])),
            _ => expressions(&before, typed),
        },
        [.., last] if last.is("CALL") => owned(PROCEDURES.iter().copied()),
        _ => expressions(&before, typed),
    }
}

/// The positions of the brackets that are still open, outermost first.
fn open_brackets(tokens: &[Token]) -> Vec<usize> {
    let mut open = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        match token.text {
            "(" | "[" | "{" => open.push(at),
            ")" | "]" | "}" => drop(open.pop()),
            _ => {}
        }
    }
    open
}

fn labels(of_nodes: bool) -> Vec<String> {
    owned(TABLES.iter().filter(|table| table.is_node() == of_nodes).map(|table| table.name))
}

/// The labels that patterns give `variable`, before or after the cursor.
fn tables_of(variable: &str, input: &str) -> Vec<&'static Table> {
    let all: Vec<_> = tokens(input).collect();
    let patterns = all.split(|token| matches!(token.text, "(" | ")" | "[" | "]" | "{"));
    let declares = |pattern: &&[Token]| matches!(pattern, [name, colon, ..] if name.is(variable) && colon.is(":"));
    patterns.filter(declares).flat_map(tables_in).collect()
}

fn tables_in(pattern: &[Token]) -> Vec<&'static Table> {
    let labels = pattern.iter().skip_while(|token| !token.is(":"));
    labels.filter_map(|token| schema::table(token.text)).collect()
}

/// Those of every table, where none is known.
fn properties(mut tables: Vec<&'static Table>) -> Vec<String> {
    if tables.is_empty() {
        tables.extend(TABLES);
    }
    owned(tables.into_iter().flat_map(Table::properties).map(|property| property.name))
}

/// Keywords follow the letter case of what is typed so far.
fn expressions(before: &[Token], typed: &str) -> Vec<String> {
    let is_lower = typed.starts_with(char::is_lowercase);
    let keyword = |word: &&str| if is_lower { word.to_lowercase() } else { (*word).to_owned() };
    let mut words: Vec<_> = KEYWORDS.iter().map(keyword).collect();
    // A function can stand here only if a name can.
    let probe: String = before.iter().flat_map(|token| [token.text, "\n"]).chain(["x"]).collect();
    if tokens(&probe).last().is_some_and(|token| token.kind == TokenKind::Name) {
        words.extend(FUNCTIONS.iter().map(|name| format!("{name}(")));
    }
    words
}

fn owned<'a>(words: impl Iterator<Item = &'a str>) -> Vec<String> {
    words.map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `^` marks the cursor.
    fn offered(marked: &str) -> Vec<String> {
        complete(&marked.replace('^', ""), marked.find('^').unwrap()).1
    }

    #[test]
    fn the_place_decides_what_is_offered() {
        let cases: &[(&str, &[&str])] = &[
            ("MA^", &["MATCH"]),
            ("match (s) ret^", &["return"]),
            (
                "MATCH (s:^",
                &["Commit", "Endpoint", "File", "Mention", "Name", "Package", "Root", "Symbol"],
            ),
            ("MATCH (s)-[:c^", &["CALLS", "CONTAINS", "CO_CHANGES"]),
            ("MATCH (s)-[:CALLS|r^]->()", &["RAN", "REFERENCES", "REQUESTS"]),
            ("MATCH (f:File)-->(s:Symbol) RETURN f.l^", &["language", "lines"]),
            ("MATCH (é:Symbol)-[c:CALLS]->() RETURN é.name, c.co^", &["col", "confidence"]),
            ("MATCH (n) RETURN n.pa^", &["pagerank", "path", "pattern"]),
            ("MATCH (:Symbol {name: 'a', k^})", &["key", "kind"]),
            ("RETURN coll^", &["collect("]),
            ("CALL table^", &["table_info"]),
            ("RETURN 'MA^", &[]),
            ("// MA^", &[]),
            (":sc^", &["schema"]),
            (":show impa^", &["impact"]),
        ];
        for (marked, expected) in cases {
            assert_eq!(offered(marked), *expected, "{marked}");
        }
    }
}
