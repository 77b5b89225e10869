//! A server's standard streams, each on a thread, so that neither direction can block the other.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::sync::mpsc;
use std::thread;

use futures::io::AllowStdIo;
use futures::{AsyncBufRead, AsyncWrite, TryStreamExt};

const MAX_HEADER_BYTES: u64 = 4096;
const MAX_BODY_BYTES: u64 = 256 << 20;

/// Passes on whole messages of a sane size, since async-lsp allocates whatever a header announces.
pub(super) fn incoming(output: impl Read + Send + 'static) -> impl AsyncBufRead {
    let (sender, messages) = futures::channel::mpsc::unbounded();
    thread::spawn(move || {
        let mut output = BufReader::new(output);
        while let Some(message) = read_message(&mut output).transpose() {
            let is_bad = message.is_err();
            if sender.unbounded_send(message).is_err() || is_bad {
                break;
            }
        }
    });
    messages.into_async_read()
}

pub(super) fn outgoing(mut input: impl Write + Send + 'static) -> impl AsyncWrite {
    let (sender, chunks) = mpsc::channel::<Vec<u8>>();
    thread::spawn(move || chunks.iter().try_for_each(|chunk| input.write_all(&chunk)));
    AllowStdIo::new(Queue(sender))
}

struct Queue(mpsc::Sender<Vec<u8>>);

impl Write for Queue {
    /// Ignores a broken pipe: if the server has exited, its last output explains more than that
    /// error would.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let _ = self.0.send(bytes.to_vec());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// `None` at the end of the stream.
fn read_message(output: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let bad = |line: &str| io::Error::new(ErrorKind::InvalidData, format!("{:?}", line.trim_end()));
    let (mut header, mut length) = (output.take(MAX_HEADER_BYTES), None);
    let length: u64 = loop {
        let mut line = Vec::new();
        if header.read_until(b'\n', &mut line)? == 0 && header.limit() > 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line);
        match (line.split_once(':'), length) {
            (Some((name, value)), _) if name.eq_ignore_ascii_case("content-length") => {
                let announced = value.trim().parse().ok().filter(|&it| it <= MAX_BODY_BYTES);
                length = Some(announced.ok_or_else(|| bad(&line))?);
            }
            (Some((name, _)), _) if name.eq_ignore_ascii_case("content-type") => {}
            (None, Some(length)) if line.trim().is_empty() => break length,
            _ => return Err(bad(&line)),
        }
    };
    let mut message = format!("Content-Length: {length}\r\n\r\n").into_bytes();
    let read = output.take(length).read_to_end(&mut message)?;
    Ok((read as u64 == length).then_some(message))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_messages_of_a_sane_size_pass() {
        let read = |text: &str| read_message(&mut text.as_bytes()).map_err(|it| it.to_string());
        let whole = read("content-length:2\r\nContent-Type: x\r\n\r\n{}rest");
        assert_eq!(whole, Ok(Some(b"Content-Length: 2\r\n\r\n{}".to_vec())));
        assert_eq!(read("Content-Length: 9\r\n\r\n{}"), Ok(None));
        assert_eq!(read("usage: serve\n"), Err(r#""usage: serve""#.to_owned()));
        assert!(read("Content-Length: 99999999999999\r\n\r\n").is_err());
        assert!(read(&"Content-Type: x\r\n".repeat(1000)).is_err());
    }
}
