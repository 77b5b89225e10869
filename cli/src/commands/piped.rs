//! Reads the text of a question from standard input.

use std::io::{self, IsTerminal, Read};

use kg_queries::questions::search::MAX_TASK_BYTES;
use kg_queries::{Question, decode};
use kg_reply::{Error, ErrorKind};

/// UTF-16 takes two bytes for each one of ASCII. The question refuses what is still too long.
const MAX_READ_BYTES: u64 = 2 * MAX_TASK_BYTES as u64 + 4;

/// Puts standard input in the place of a text that is `-`.
pub fn filled<Q: Question>(mut question: Q) -> Result<Q, Error> {
    let Some(text) = question.text().filter(|text| *text == "-") else { return Ok(question) };
    let refusal = |message: String| {
        Error::new(ErrorKind::BadRequest, message)
            .with_advice("give the text as an argument, or pipe it in, as with `< issue.md`")
    };
    if io::stdin().is_terminal() {
        return Err(refusal("no text was given".into()));
    }
    let mut bytes = Vec::new();
    let read = io::stdin().take(MAX_READ_BYTES).read_to_end(&mut bytes);
    read.map_err(|cause| refusal(format!("cannot read standard input: {cause}")))?;
    *text = decode(&bytes).0.into_owned();
    Ok(question)
}
