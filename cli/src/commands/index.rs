use std::path::PathBuf;

use kg_queries::{Error, ErrorKind, StatusRequest};

use crate::globals::Globals;

/// Index a checkout, or bring its index up to date
///
/// Prints the counts, the resolved share of calls, and the files that were skipped or only partly
/// parsed. Every question does the same work first, so this is never required.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The checkout; the same as --root
    dir: Option<PathBuf>,
    #[command(flatten)]
    report: StatusRequest,
}

pub fn run(Args { dir, report }: Args, globals: &Globals) -> anyhow::Result<()> {
    if let (Some(dir), Some(root)) = (&dir, &globals.root)
        && dir.canonicalize().ok() != root.canonicalize().ok()
    {
        let message = format!("two roots were given: {} and {}", root.display(), dir.display());
        let error = Error::new(ErrorKind::BadRequest, message);
        return Err(error.with_advice("give either DIR or --root").into());
    }
    let mut globals = globals.clone();
    globals.root = dir.or(globals.root);
    globals.ask(&report)
}
