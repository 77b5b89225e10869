use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use kg_actions::VerifyRequest;
use kg_queries::Cancel;
use kg_service::VerifyProgress;

use crate::globals::Globals;
use crate::{output, progress};

const TICK: Duration = Duration::from_millis(100);
const BAR: &str = "{spinner} asking {msg} {bar:30} {pos}/{len} sites  {elapsed}";
/// What a shell reports for a program that Ctrl-C has ended.
const INTERRUPTED_STATUS: i32 = 130;

pub fn run(request: &VerifyRequest, globals: &Globals) -> anyhow::Result<()> {
    request.check()?;
    let format = globals.report_format()?;
    let context = progress::refresh(&globals.index()?)?.with_cancel(cancel_on_interrupt()?);
    // It draws only on a terminal, and clears itself when dropped.
    let bar = ProgressBar::no_length().with_finish(indicatif::ProgressFinish::AndClear);
    bar.set_style(ProgressStyle::with_template(BAR)?);
    let reply = request.run(&context, format, &move |VerifyProgress { server, done, total }| {
        if bar.length().is_none() {
            bar.enable_steady_tick(TICK);
        }
        bar.set_length(total as u64);
        bar.set_position(done as u64);
        bar.set_message(server);
    })?;
    Ok(output::print(&reply)?)
}

/// The first Ctrl-C lets the run store what it has found. The second does not wait.
fn cancel_on_interrupt() -> anyhow::Result<Cancel> {
    let cancel = Cancel::default();
    let own = cancel.clone();
    ctrlc::set_handler(move || match own.is_cancelled() {
        true => std::process::exit(INTERRUPTED_STATUS),
        false => own.cancel(),
    })?;
    Ok(cancel)
}
