//! Shows a refresh on standard error.

use std::io::{self, IsTerminal, Write};
use std::mem::{Discriminant, discriminant};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use kg_queries::{Context, Index, Progress, describe_progress};
use kg_reply::Error;

const TICK: Duration = Duration::from_millis(100);
const SPINNER: &str = "{spinner} {wide_msg}";
const BAR: &str = "{spinner} parsing {bar:30} {pos}/{len} files";

/// Brings `index` up to date, with a progress bar on a terminal if there is work to do.
pub fn refresh(index: &Index) -> Result<Context, Error> {
    shown(|progress| index.refresh(progress))
}

/// Shows the progress that `work` reports, until it is done.
pub fn shown<T>(work: impl FnOnce(&(dyn Fn(Progress) + Sync)) -> T) -> T {
    let display = Mutex::new(Display::default());
    work(&|progress| display.lock().unwrap_or_else(PoisonError::into_inner).show(progress))
}

#[derive(Default)]
struct Display {
    bar: Option<ProgressBar>,
    phase: Option<Discriminant<Progress>>,
}

impl Display {
    fn show(&mut self, progress: Progress) {
        if progress == Progress::Scanning && self.bar.is_none() {
            return;
        }
        let is_new_phase =
            self.phase.replace(discriminant(&progress)) != Some(discriminant(&progress));
        if !io::stderr().is_terminal() {
            // A log needs no bar, but a wait that has no visible cause looks like a hang.
            if progress == Progress::Waiting {
                let _ = writeln!(io::stderr(), "{}", describe_progress(progress));
            }
            return;
        }
        let bar = self.bar.get_or_insert_with(ProgressBar::new_spinner);
        if is_new_phase {
            let template =
                if matches!(progress, Progress::Extracting { .. }) { BAR } else { SPINNER };
            bar.set_style(ProgressStyle::with_template(template).expect("the templates are valid"));
            bar.enable_steady_tick(TICK);
        }
        match progress {
            Progress::Extracting { done, total } => {
                bar.set_length(total as u64);
                bar.set_position(bar.position().max(done as u64));
            }
            other => bar.set_message(describe_progress(other)),
        }
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}
