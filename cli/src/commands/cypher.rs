use std::fs;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use kg_queries::questions::cypher::CypherRequest;
use kg_reply::{Bounds, Error, ErrorKind};
use serde_json::Value;

use crate::console::{Session, parse_param};
use crate::globals::Globals;

/// Query the graph in Cypher; without a query, open the console
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Statements separated by `;`, or `-` for standard input
    query: Option<String>,
    /// Read the statements from a file
    #[arg(long, short, conflicts_with = "query")]
    file: Option<PathBuf>,
    /// Set $NAME, to JSON if VALUE is valid JSON and else to text
    #[arg(long = "param", short, value_name = "NAME=VALUE", value_parser = parse_param)]
    params: Vec<(String, Value)>,
    /// Give up on a statement after this long
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<f64>,
    #[command(flatten)]
    bounds: Bounds,
}

const EXAMPLES: &str = "\
Examples:
  kg cypher :schema
  kg cypher 'MATCH (s:Symbol {name: $name}) RETURN s.id' --param name=parse
  kg cypher --file report.cypher --format csv";

const STANDARD_INPUT: &str = "-";

pub fn run(args: Args, globals: &Globals) -> anyhow::Result<()> {
    let Args { query, file, params, timeout, bounds } = args;
    let params = params.into_iter().collect();
    let request = CypherRequest { params, timeout, bounds, ..CypherRequest::default() };
    let mut session = Session::new(globals, request);
    let script = match (query, file) {
        (Some(query), _) if is_file_name(&query) => read(Path::new(&query))?,
        (Some(query), _) => query,
        (None, Some(file)) => read(&file)?,
        (None, None) if io::stdin().is_terminal() => return session.run_console(),
        (None, None) => read(Path::new(STANDARD_INPUT))?,
    };
    session.run_script(&script)
}

/// No statement is a single word.
fn is_file_name(query: &str) -> bool {
    let is_script = query.ends_with(".cypher") && !query.contains(char::is_whitespace);
    query == STANDARD_INPUT || is_script
}

fn read(path: &Path) -> anyhow::Result<String> {
    kg_queries::questions::cypher::check_script_name(path)?;
    let (bytes, source) = match path.to_str() {
        Some(STANDARD_INPUT) => {
            let mut bytes = Vec::new();
            (io::stdin().read_to_end(&mut bytes).map(|_| bytes), "standard input".into())
        }
        _ => (fs::read(path), path.to_string_lossy()),
    };
    let bytes = bytes.map_err(|cause| {
        Error::new(ErrorKind::BadRequest, format!("cannot read {source}: {cause}"))
            .with_advice("give Cypher in a file, piped in, or as the argument")
    })?;
    let (text, is_valid) = kg_queries::decode(&bytes);
    if !is_valid {
        let warning = "is not valid UTF-8, and was read with the invalid bytes replaced";
        writeln!(io::stderr(), "warning: {source} {warning}")?;
    }
    Ok(text.into_owned())
}
