//! `kg hook`: the command that an agent's client runs. Clients read a failing status as a veto, and
//! one of them reads standard error as a reply, so whatever goes wrong here ends in silence.

mod payload;
mod reply;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use kg_actions::{Hooked, Moment, run_hook};
use kg_queries::Index;

use self::payload::{Dialect, Payload};
use crate::globals::Globals;
use crate::output;

const DEFAULT_SECONDS: f64 = 10.0;
/// As much as a main thread has.
const STACK_BYTES: usize = 8 << 20;

/// Answer a hook of an agent's client, whose payload is on standard input
///
/// `kg setup CLIENT --hooks` makes the client run this. After an edit, it names the uses that broke,
/// new cycles and broken rules. At the end of a turn, it names the tests to run. It always exits with 0.
#[derive(Debug, clap::Args)]
pub struct HookRequest {
    /// Give up after this long
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SECONDS)]
    max_seconds: f64,
    /// Say on standard error what kept it from answering
    #[arg(long)]
    verbose: bool,
}

/// What the worker has found out so far.
enum News {
    Asked(Dialect, Option<Moment>),
    Root(PathBuf),
    Message(String),
    Ended(anyhow::Result<Hooked>),
}

impl HookRequest {
    pub fn run(&self, globals: &Globals) -> ExitCode {
        if !self.verbose {
            std::panic::set_hook(Box::new(|_| {}));
        }
        let time = Duration::try_from_secs_f64(self.max_seconds);
        let (time, started) = (time.unwrap_or(Duration::MAX), Instant::now());
        let ((sender, news), own) = (mpsc::channel(), globals.clone());
        let worker = std::thread::Builder::new().stack_size(STACK_BYTES);
        let _ = worker.spawn(move || sender.send(News::Ended(work(&own, &sender))).is_ok());

        let (mut asked, mut root, mut message) = (None, None, None);
        let (needs_index, trouble) = loop {
            match news.recv_timeout(time.saturating_sub(started.elapsed())) {
                Ok(News::Asked(dialect, moment)) => asked = Some((dialect, moment)),
                Ok(News::Root(found)) => root = Some(found),
                Ok(News::Message(text)) => message = Some(text),
                Ok(News::Ended(Ok(Hooked::Done))) => break (false, None),
                Ok(News::Ended(Ok(Hooked::NeedsIndex))) => {
                    break (true, Some("there is no index yet".to_owned()));
                }
                Ok(News::Ended(Err(error))) => break (false, Some(format!("{error:#}"))),
                Err(RecvTimeoutError::Timeout) => break (true, Some("the time was up".into())),
                Err(RecvTimeoutError::Disconnected) => break (false, None),
            }
        };
        if let Some((dialect, moment)) = asked {
            let reply = reply::of(dialect, moment.zip(message.as_deref()));
            let _ = reply.map(|reply| output::print(&format!("{reply}\n")));
        }
        if let Some(root) = root.filter(|_| needs_index) {
            let _ = index_in_background(&root, globals);
        }
        if let Some(trouble) = trouble.filter(|_| self.verbose) {
            let _ = writeln!(io::stderr(), "kg hook: {trouble}");
        }
        ExitCode::SUCCESS
    }
}

/// Reading is a part of it, since a client may never close the input.
fn work(globals: &Globals, news: &Sender<News>) -> anyhow::Result<Hooked> {
    let payload = Payload::read(io::stdin().lock())?;
    let send = |it| drop(news.send(it));
    send(News::Asked(payload.dialect(), payload.moment()));
    let Some(moment) = payload.moment() else { return Ok(Hooked::Done) };
    let index = Index::open(Some(&payload.root(globals.root.as_deref())), &globals.options())?;
    send(News::Root(index.root().to_owned()));
    Ok(run_hook(&index, payload.session(), moment, &|text| send(News::Message(text)))?)
}

/// The client waits for its pipes to close, and may end the hook's process group. So the child shares
/// neither.
fn index_in_background(root: &Path, globals: &Globals) -> io::Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg("index").arg(root);
    command.args(globals.options().allow_broad_root.then_some("--allow-broad-root"));
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command.spawn().map(drop)
}
