//! Which failed requests are sent again, and when, by the rules of OpenAI's API and of Hugging Face.

use std::io::{self, ErrorKind};
use std::time::{Duration, Instant, SystemTime};

use serde_json::Value;
use ureq::Body;
use ureq::http::{HeaderMap, Response, StatusCode};

/// With waits that double, this many attempts span about 15 seconds.
const ATTEMPTS: u32 = 6;
/// This many attempts span a minute, which is the usual window of a rate limit.
const RATE_LIMITED_ATTEMPTS: u32 = 8;
/// For a server that is down or does not answer.
const UNREACHED_ATTEMPTS: u32 = 3;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONG_RETRY_TIME: Duration = Duration::from_secs(600);
const BRIEF_RETRY_TIME: Duration = Duration::from_secs(3);
const MAX_QUOTED_CHARS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RetryPolicy {
    /// For a search, which can answer without the model.
    Brief,
    /// For indexing.
    Long,
}

#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(super) struct Failure {
    message: String,
    pub status: Option<StatusCode>,
    /// How often the request is worth sending in all.
    attempts: u32,
    asked_wait: Option<Duration>,
}

/// Runs `send` until it succeeds, or its failure is not worth another try.
pub(super) fn retrying<T>(
    retry_policy: RetryPolicy,
    mut send: impl FnMut() -> Result<T, Failure>,
) -> Result<T, Failure> {
    let (start, mut waited, mut attempt) = (Instant::now(), Duration::ZERO, 0);
    loop {
        let mut failure = match send() {
            Ok(done) => return Ok(done),
            Err(failure) => failure,
        };
        // The random part keeps several processes from coming back together.
        let backoff = (FIRST_WAIT * (1 << attempt)).mul_f64(1.0 + fastrand::f64() / 4.0);
        let wait = failure.asked_wait.unwrap_or(backoff);
        let time_left = match retry_policy {
            RetryPolicy::Long => LONG_RETRY_TIME.saturating_sub(waited),
            RetryPolicy::Brief if failure.status.is_none() => Duration::ZERO,
            RetryPolicy::Brief => BRIEF_RETRY_TIME.saturating_sub(start.elapsed()),
        };
        attempt += 1;
        if attempt >= failure.attempts || wait >= time_left {
            if failure.attempts > 1 && failure.asked_wait.is_some_and(|it| it.as_secs() > 0) {
                failure.message += &format!(" (it asks to wait {} s)", wait.as_secs());
            }
            return Err(failure);
        }
        if retry_policy == RetryPolicy::Long {
            tracing::warn!("{failure}; trying again in {:.1} s", wait.as_secs_f64());
        }
        std::thread::sleep(wait);
        waited += wait;
    }
}

impl Failure {
    /// A failure that retrying would not fix.
    pub fn lasting(message: impl ToString) -> Self {
        Self { message: message.to_string(), status: None, attempts: 1, asked_wait: None }
    }

    /// The failure for a response with an error status.
    pub fn of(response: Response<Body>) -> Self {
        let (head, mut body) = response.into_parts();
        let body = body.read_to_string().unwrap_or_default();
        let error = &serde_json::from_str::<Value>(&body).unwrap_or_default()["error"];
        let advised = head.headers.get("x-should-retry").and_then(|it| it.to_str().ok());
        let attempts = match (advised, head.status.as_u16()) {
            (Some("false"), _) => 1,
            // An account that is out of credit gets the same status as a rate limit, but waiting
            // does not help.
            _ if [&error["code"], &error["type"]].iter().any(|it| *it == "insufficient_quota") => 1,
            (_, 429) => RATE_LIMITED_ATTEMPTS,
            (Some("true"), _) | (_, 408 | 409 | 500 | 502..) => ATTEMPTS,
            _ => 1,
        };
        let start: String = body.chars().take(MAX_QUOTED_CHARS).collect();
        let words = start.split(|c: char| c.is_whitespace() || c.is_control());
        let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
        Self {
            message: format!("{} {}", head.status, words.join(" ")).trim_end().to_owned(),
            status: Some(head.status),
            attempts,
            asked_wait: asked_wait(head.status, &head.headers),
        }
    }
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Self {
        let attempts = match &error {
            ureq::Error::Timeout(_) | ureq::Error::ConnectionFailed => UNREACHED_ATTEMPTS,
            ureq::Error::Io(cause) => match cause.kind() {
                ErrorKind::ConnectionRefused | ErrorKind::TimedOut => UNREACHED_ATTEMPTS,
                ErrorKind::ConnectionReset
                | ErrorKind::ConnectionAborted
                | ErrorKind::BrokenPipe
                | ErrorKind::UnexpectedEof => ATTEMPTS,
                _ => 1,
            },
            _ => 1,
        };
        Self { attempts, ..Self::lasting(error) }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        ureq::Error::from(error).into()
    }
}

fn asked_wait(status: StatusCode, headers: &HeaderMap) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let seconds = |text: &str| Duration::try_from_secs_f64(text.trim().parse().ok()?).ok();
    let until = |text: &str| {
        let time = httpdate::parse_http_date(text).ok()?;
        // A date that has passed may come from a clock that is off, so it says nothing.
        time.duration_since(SystemTime::now()).ok()
    };
    // Hugging Face sends `RateLimit: "resolvers";r=0;t=55`, where `t` is the wait. Other statuses
    // have that header too, so it counts only with 429.
    let window_end = || {
        let limit = header("ratelimit").filter(|_| status == StatusCode::TOO_MANY_REQUESTS)?;
        limit.split(';').find_map(|part| seconds(part.trim().strip_prefix("t=")?))
    };
    (header("retry-after-ms").and_then(seconds).map(|it| it / 1000))
        .or_else(|| header("retry-after").and_then(|it| seconds(it).or_else(|| until(it))))
        .or_else(window_end)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failure(status: u16, (name, value): (&str, &str), body: &str) -> Failure {
        let response = Response::builder().status(status).header(name, value);
        Failure::of(response.body(Body::builder().data(body)).unwrap())
    }

    #[test]
    fn a_wait_is_read_in_each_spelling() {
        let wait = |status, header| failure(status, header, "").asked_wait.map(|it| it.as_millis());
        assert_eq!(wait(503, ("Retry-After", "7")), Some(7000));
        assert_eq!(wait(429, ("Retry-After", "0.5")), Some(500));
        assert_eq!(wait(429, ("retry-after-ms", "20")), Some(20));
        assert_eq!(wait(429, ("RateLimit", "\"resolvers\";r=0;t=55")), Some(55_000));
        assert_eq!(wait(500, ("RateLimit", "\"resolvers\";r=9;t=55")), None);
        assert!(wait(429, ("Retry-After", "Tue, 01 Jan 2999 00:00:00 GMT")) > Some(1 << 40));
        for useless in ["soon", "-1", "NaN", "Thu, 01 Jan 1970 00:00:00 GMT"] {
            assert_eq!(wait(429, ("Retry-After", useless)), None, "{useless}");
        }
    }

    #[test]
    fn only_what_may_pass_is_sent_again() {
        let at_once = ("Retry-After", "0");
        for (status, header, body, expected) in [
            (429, at_once, "", 8),
            (408, at_once, "", 6),
            (500, at_once, "", 6),
            (529, at_once, "", 6),
            (400, at_once, "", 1),
            (401, at_once, "", 1),
            (501, at_once, "", 1),
            (429, at_once, r#"{"error": {"code": "insufficient_quota"}}"#, 1),
            (429, ("Retry-After", "86400"), "", 1),
            (503, ("x-should-retry", "false"), "", 1),
        ] {
            let mut sent = 0;
            let outcome = retrying::<()>(RetryPolicy::Long, || {
                sent += 1;
                Err(failure(status, header, body))
            });
            assert_eq!((outcome.unwrap_err().status.unwrap().as_u16(), sent), (status, expected));
        }
    }
}
