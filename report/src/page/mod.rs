//! One HTML page that needs no other file and no network.

mod data;

use std::io::Write;
use std::path::PathBuf;

use kg_queries::Context;
use kg_reply::Error;

use crate::Written;

const TEMPLATE: &str = include_str!("../../page/index.html");
const STYLE: &str = include_str!("../../page/style.css");
/// In the page they share one scope, so their imports and exports are only for the type checker.
const SCRIPTS: [&str; 7] = [
    include_str!("../../page/data.js"),
    include_str!("../../page/elements.js"),
    include_str!("../../page/layers.js"),
    include_str!("../../page/map.js"),
    include_str!("../../page/treemap.js"),
    include_str!("../../page/lists.js"),
    include_str!("../../page/main.js"),
];

/// Write one HTML page with the folder map, cycles, hotspots, dead code and evidence
///
/// It works offline, and holds paths and names but no source text.
#[derive(Debug, clap::Args)]
pub struct ReportRequest {
    /// The file to write
    #[arg(long, short, value_name = "FILE", default_value = "kg-report.html")]
    out: PathBuf,
}

impl ReportRequest {
    pub fn run(&self, context: &Context) -> Result<Written, Error> {
        let lines = SCRIPTS
            .iter()
            .flat_map(|script| script.lines())
            .filter(|line| !line.starts_with("import "));
        let script: String =
            lines.flat_map(|line| [line.strip_prefix("export ").unwrap_or(line), "\n"]).collect();
        // `<` is escaped, so that a name containing `</script>` cannot end the element that holds
        // the data.
        let data = kg_reply::printable(&data::gather(context)?.to_string()).replace('<', "\\u003c");
        let page = TEMPLATE
            .replace("/*style*/", STYLE)
            .replace("/*script*/", &script)
            .replace("/*data*/", &data);
        let mut written = Written::default();
        written
            .write(&self.out, |mut file| Ok(file.write_all(page.as_bytes()).map(|()| None)?))?;
        Ok(written)
    }
}
