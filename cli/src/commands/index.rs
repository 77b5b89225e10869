use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use kg_actions::{EmbedRequest, IndexerWatch};
use kg_queries::Index;
use kg_queries::questions::status::StatusRequest;
use kg_reply::{Error, ErrorKind, printable};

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
    /// The checkout, like --root. Or a git URL, which is cloned into --root or into kg's own folder
    #[arg(value_name = "DIR|URL")]
    dir: Option<PathBuf>,
    /// Also run the installed SCIP indexers and import their output. They run the project's build
    #[arg(long, conflicts_with_all = ["Bounds", "EmbedRequest"])]
    scip: bool,
    /// Show how long each phase took
    #[arg(long, conflicts_with_all = ["scip", "EmbedRequest"])]
    timings: bool,
    /// Stop after about this long. The next run goes on from there
    #[arg(long, value_name = "N", value_parser = seconds, conflicts_with_all = ["scip", "EmbedRequest"])]
    max_seconds: Option<Duration>,
    #[command(flatten)]
    embedding: EmbedRequest,
    #[command(flatten)]
    report: StatusRequest,
}

pub fn run(args: Args, globals: &Globals) -> anyhow::Result<()> {
    let Args { mut dir, scip, timings, max_seconds, embedding, mut report } = args;
    report.timings = timings;
    if let Some(url) = dir.as_deref().filter(|dir| !dir.exists()).and_then(Path::to_str) {
        dir = Index::fetch(url, globals.root.as_deref())?.or(dir);
    }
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
        let (format, context) = (globals.report_format()?, progress::refresh(&globals.index()?)?);
        let report = progress::shown(|progress| embedding.run(&context, progress))?;
        return Ok(output::print(&context.show(&report, format)?)?);
    }
    match max_seconds.and_then(|time| Instant::now().checked_add(time)) {
        Some(deadline) => run_until(deadline, &report, &globals),
        None if scip => run_indexers(&globals),
        None => globals.ask(&report),
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("give a positive number of seconds")
}

fn run_until(deadline: Instant, report: &StatusRequest, globals: &Globals) -> anyhow::Result<()> {
    let (format, index) = (globals.report_format()?, globals.index()?);
    let reply = match progress::shown(|progress| index.refresh_by(deadline, progress))? {
        Ok(context) => context.ask(report, format)?,
        Err(stopped) => kg_reply::show(&stopped, format)?,
    };
    Ok(output::print(&reply)?)
}

fn run_indexers(globals: &Globals) -> anyhow::Result<()> {
    let (format, index) = (globals.report_format()?, globals.index()?);
    progress::refresh(&index)?;
    let watch = Arc::new(Watch::default());
    let handler = Arc::clone(&watch);
    ctrlc::set_handler(move || handler.interrupt())?;
    let report = kg_actions::run_indexers(&index, watch.as_ref(), &|_| {})?;
    Ok(output::print(&progress::refresh(&index)?.show(&report, format)?)?)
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
