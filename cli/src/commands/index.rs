use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use kg_queries::{EmbedRequest, Error, ErrorKind, IndexerWatch, StatusRequest, printable};

use crate::globals::Globals;
use crate::{output, progress};

/// What a shell reports for a program that SIGINT ended.
const INTERRUPTED_STATUS: i32 = 130;

/// Index a checkout, or bring its index up to date
///
/// Prints the counts, the resolved share of calls, and the files that were skipped or only partly
/// parsed. Every question does the same work first, so this is never required.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The checkout; the same as --root
    dir: Option<PathBuf>,
    /// Also run the installed SCIP indexers and import their output. They run the project's build
    #[arg(long, conflicts_with_all = ["Bounds", "EmbedRequest"])]
    scip: bool,
    #[command(flatten)]
    embedding: EmbedRequest,
    #[command(flatten)]
    report: StatusRequest,
}

pub fn run(Args { dir, scip, embedding, report }: Args, globals: &Globals) -> anyhow::Result<()> {
    if let (Some(dir), Some(root)) = (&dir, &globals.root)
        && dir.canonicalize().ok() != root.canonicalize().ok()
    {
        let message = format!("two roots were given: {} and {}", root.display(), dir.display());
        let error = Error::new(ErrorKind::BadRequest, message);
        return Err(error.with_advice("give either DIR or --root").into());
    }
    let mut globals = globals.clone();
    globals.root = dir.or(globals.root);
    if embedding.is_given() {
        let (format, context) = (globals.reply_format()?, progress::refresh(&globals.index()?)?);
        let report = progress::shown(|progress| embedding.run(&context, progress))?;
        return Ok(output::print(&context.show(&report, format))?);
    }
    if scip { run_indexers(&globals) } else { globals.ask(&report) }
}

fn run_indexers(globals: &Globals) -> anyhow::Result<()> {
    let (format, index) = (globals.reply_format()?, globals.index()?);
    progress::refresh(&index)?;
    let watch = Arc::new(Watch::default());
    let handler = Arc::clone(&watch);
    ctrlc::set_handler(move || handler.interrupt())?;
    let report = index.run_indexers(watch.as_ref(), &|_| {})?;
    Ok(output::print(&progress::refresh(&index)?.show(&report, format))?)
}

/// Lets Ctrl-C end an indexer in good order, since its scratch files can be large.
#[derive(Default)]
struct Watch {
    is_running: AtomicBool,
    is_interrupted: AtomicBool,
}

impl Watch {
    fn interrupt(&self) {
        if self.is_interrupted.swap(true, SeqCst) || !self.is_running.load(SeqCst) {
            std::process::exit(INTERRUPTED_STATUS);
        }
    }
}

impl IndexerWatch for Watch {
    fn running(&self, name: Option<&str>) {
        self.is_running.store(name.is_some(), SeqCst);
        if let Some(name) = name {
            // The run goes on without a reader.
            let _ = writeln!(io::stderr(), "running {}", printable(name));
        }
    }

    fn is_interrupted(&self) -> bool {
        self.is_interrupted.load(SeqCst)
    }
}
