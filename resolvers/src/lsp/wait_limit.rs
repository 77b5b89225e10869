use std::pin::pin;
use std::time::{Duration, Instant};

use futures::executor::block_on;
use futures::future::{Either, select};
use futures_timer::Delay;

use super::Fault;

/// The interval for polling a condition that has no notification.
pub(super) const POLL: Duration = Duration::from_millis(20);

/// Ends a wait at a deadline or on cancellation.
#[derive(Clone, Copy)]
pub struct WaitLimit<'a> {
    pub deadline: Option<Instant>,
    pub is_cancelled: &'a dyn Fn() -> bool,
}

impl WaitLimit<'_> {
    pub const NONE: WaitLimit<'static> = WaitLimit { deadline: None, is_cancelled: &|| false };

    pub(super) fn check(&self) -> Result<(), Fault> {
        if (self.is_cancelled)() {
            Err(Fault::Cancelled)
        } else if self.deadline.is_some_and(|deadline| deadline <= Instant::now()) {
            Err(Fault::OutOfTime)
        } else {
            Ok(())
        }
    }

    /// Blocks on `work`, and drops it at the deadline or on cancellation.
    pub(super) fn wait<T>(&self, work: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
        let watch = async {
            loop {
                self.check()?;
                Delay::new(POLL).await;
            }
        };
        block_on(async { select(pin!(watch), pin!(work)).await.factor_first().0 })
    }
}

/// `None` when `limit` passes first.
pub(super) async fn within<T>(limit: Duration, work: impl Future<Output = T>) -> Option<T> {
    match select(pin!(work), Delay::new(limit)).await {
        Either::Left((outcome, _)) => Some(outcome),
        Either::Right(_) => None,
    }
}
