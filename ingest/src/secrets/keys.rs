//! Private keys, however a file spells them: line by line, with escapes, or in joined strings.
//!
//! A key is the pieces of base64 that follow its header. Code that only handles keys has the same
//! header, so the pieces must also look like a key.

use std::ops::Range;

pub(super) const HEADER: &str = "header";
pub(super) const BODY: &str = "body";

pub(super) const STARTS: &[&str] = &[
    // PEM, OpenSSH, SSH2, PGP, OpenVPN and PuTTY.
    r"(?<header>(?:PRIVATE KEY|SECRET KEY|Static key V1)(?: BLOCK)? ?-{4,}|Private-Lines: ?\d+)",
    // How a key starts in base64: RSA in PKCS #8 and #1, elliptic curves, OpenSSH, and a whole PEM file.
    concat!(
        r"(?<body>MII[A-Za-z0-9+/]{3}IBA(?:DANBgkqhkiG9w0|AK[BC])",
        r"|MHcCAQEEI|MIG[A-Za-z0-9]AgE(?:AMB[AM]GByqGSM49|BBD)|MC4CAQAwBQYDK2V|b3BlbnNzaC1rZXktdjE",
        r"|LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJVkFURS|FQyBQUklWQVRF|PUEVOU1NIIFBSSVZBVEU|FTkNSWVBURUQg))",
    ),
];

/// The longest text before `PRIVATE KEY` in a header or footer, as in `END SSH2 ENCRYPTED `.
const MAX_LABEL_BYTES: usize = 20;
/// The first piece of a key must start within this many bytes of its header.
const MAX_BYTES_TO_KEY: usize = 2048;
/// At most this much code or comment, not counting blanks, may lie between two pieces of a key.
const MAX_GAP_BYTES: usize = 300;
/// A run of base64 this long is always taken for a key, since no identifier is that long.
const LINE_BYTES: usize = 60;
/// From this length, base64 can be told from a name in camel case.
const MIN_RANDOM_BYTES: usize = 24;
/// This many short pieces of equal length in a row are taken for a key that was split up.
const MIN_EQUAL_PIECES: usize = 4;

/// The pieces of the key that `header` opens, if it does open one.
pub(super) fn after_header(text: &str, header: Range<usize>) -> Vec<Range<usize>> {
    let before = &text.as_bytes()[header.start.saturating_sub(MAX_LABEL_BYTES)..header.start];
    let last = |word: &[u8]| before.windows(word.len()).rposition(|it| it == word);
    match last(b"END ") > last(b"BEGIN ") && text[header.clone()].ends_with('-') {
        true => Vec::new(),
        false => Block::read(text.as_bytes(), header.end).key(),
    }
}

/// The pieces of the key whose first character is at `start`.
pub(super) fn without_header(text: &str, start: usize) -> Vec<Range<usize>> {
    Block::read(text.as_bytes(), start).key()
}

/// What stands before a run of characters.
#[derive(Clone, Copy, PartialEq)]
enum Edge {
    /// The start of a line, and perhaps the mark of a comment.
    Line,
    Quote,
    /// An escape such as `\n`, or the header.
    Escape,
    Code,
}

struct Piece {
    range: Range<usize>,
    /// It cannot be anything but a part of a key.
    is_sure: bool,
    /// A word of code stands between it and the piece before.
    follows_code: bool,
}

#[derive(Default)]
struct Block {
    pieces: Vec<Piece>,
    has_code: bool,
    has_footer: bool,
}

impl Block {
    fn read(text: &[u8], start: usize) -> Self {
        let (mut block, mut at, mut gap, mut edge) = (Self::default(), start, 0, Edge::Escape);
        let (mut is_key, mut follows_code, mut has_quote) = (false, false, false);
        while at < text.len() && gap <= MAX_GAP_BYTES && (is_key || at - start <= MAX_BYTES_TO_KEY)
        {
            let rest = &text[at..];
            if let Some(word) = armour(rest) {
                block.has_footer = word == b"END";
                break;
            }
            let (escape, run) = (escape_length(rest), run_length(rest));
            let length = escape.max(run).max(1);
            if escape > 0 {
                edge = Edge::Escape;
            } else if rest[..run].iter().any(u8::is_ascii_alphanumeric) {
                let (word, after) = rest.split_at(run);
                // Masking the `//` of a comment would break the code.
                let slashes = if edge == Edge::Line && word.starts_with(b"//") { 2 } else { 0 };
                let is_alone = stands_alone(word, edge, after)
                    || is_key && !has_quote && armour(after.trim_ascii_start()).is_some();
                let is_sure = is_random(word) && !after.starts_with(b"(");
                if is_alone || is_sure {
                    block.pieces.push(Piece {
                        range: at + slashes..at + run,
                        is_sure,
                        follows_code,
                    });
                    is_key = is_key || is_sure || block.is_cut_evenly();
                    (gap, follows_code, has_quote) = (0, false, false);
                } else {
                    (gap, follows_code, block.has_code) = (gap + run, true, true);
                }
                edge = Edge::Code;
            } else {
                let byte = rest[0];
                has_quote |= is_quote(byte);
                gap += usize::from(!byte.is_ascii_whitespace());
                edge = match byte {
                    b'\n' | b'\r' => Edge::Line,
                    _ if is_quote(byte) => Edge::Quote,
                    b' ' | b'\t' if edge != Edge::Quote => edge,
                    b'#' | b'*' | b'/' | b'>' | b';' | b'-' | b'|' if edge == Edge::Line => edge,
                    _ => Edge::Code,
                };
            }
            at += length;
        }
        if !is_key && (block.has_code || !block.has_footer) {
            block.pieces.clear();
        }
        block
    }

    fn is_cut_evenly(&self) -> bool {
        self.pieces.last_chunk::<MIN_EQUAL_PIECES>().is_some_and(|last| {
            last[0].range.len() >= 8 && last.iter().all(|it| it.range.len() == last[0].range.len())
        })
    }

    /// Without a footer, the key ends with the first piece that is shorter than its lines.
    fn key(mut self) -> Vec<Range<usize>> {
        if !self.has_footer {
            let width = self.pieces.first().map_or(0, |first| first.range.len());
            let is_line = |it: &Piece| it.is_sure || it.range.len() == width;
            let lines = self.pieces.iter().rposition(is_line).map_or(0, |last| last + 1);
            let has_rest = self.pieces.get(lines).is_some_and(|it| !it.follows_code);
            self.pieces.truncate(lines + usize::from(has_rest));
        }
        self.pieces.into_iter().map(|piece| piece.range).collect()
    }
}

/// The `BEGIN` or `END` of the line of dashes that `text` starts with.
fn armour(text: &[u8]) -> Option<&'static [u8]> {
    let rest = text.strip_prefix(b"----")?;
    let rest = rest.strip_prefix(b"-").or(rest.strip_prefix(b" ")).unwrap_or(rest);
    [&b"BEGIN"[..], b"END"].into_iter().find(|word| rest.starts_with(word))
}

/// The length of the base64 that `text` starts with, in either the standard or the URL alphabet.
fn run_length(text: &[u8]) -> usize {
    let is_in_run = |at: usize| {
        (text[at].is_ascii_alphanumeric() || b"+/=_-".contains(&text[at]))
            && armour(&text[at..]).is_none()
    };
    (0..text.len()).take_while(|&at| is_in_run(at)).count()
}

/// The length of the escape that `text` starts with, such as `\n`, `%2B` or `&#10;`, or 0 if there
/// is none.
fn escape_length(text: &[u8]) -> usize {
    let slashes = text.iter().take(4).take_while(|&&byte| byte == b'\\').count();
    let is_hex = |digits: &[u8]| digits.iter().all(u8::is_ascii_hexdigit);
    match (slashes, &text[slashes..]) {
        (1.., [b'n' | b'r' | b't' | b'/' | b'\n' | b'\r', ..]) => slashes + 1,
        (1.., [b'x', a, b, ..]) | (0, [b'%', a, b, ..]) if is_hex(&[*a, *b]) => slashes + 3,
        (1.., [b'u', a, b, c, d, ..]) if is_hex(&[*a, *b, *c, *d]) => slashes + 5,
        (0, [b'&', b'#', rest @ ..]) => {
            rest.iter().take(5).position(|&byte| byte == b';').map_or(0, |end| end + 3)
        }
        _ => 0,
    }
}

/// Whether `word` fills a whole line or a whole string, which an identifier in code does not.
fn stands_alone(word: &[u8], edge: Edge, after: &[u8]) -> bool {
    let blanks = after.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    let ends_line = matches!(after.get(blanks), None | Some(b'\n' | b'\r'))
        || escape_length(after) > 0
        || armour(&after[blanks..]).is_some();
    let ends_string =
        after.strip_prefix(b"\\").unwrap_or(after).first().is_some_and(|&it| is_quote(it));
    match edge {
        Edge::Line => ends_line,
        // In `"a"+name+"b"`, the quote before the name closes a string.
        Edge::Quote
            if word.starts_with(b"+")
                && (word.ends_with(b"+") || !word.len().is_multiple_of(4)) =>
        {
            false
        }
        Edge::Quote | Edge::Escape => ends_line || ends_string,
        Edge::Code => false,
    }
}

fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

/// Whether `word` looks like random base64. About two in five of its characters are lower-case,
/// while an identifier has far more.
fn is_random(word: &[u8]) -> bool {
    let small = word.iter().filter(|byte| byte.is_ascii_lowercase()).count();
    let is_mixed = small > 0 && small * 5 <= word.len() * 3;
    let is_base64 = !word.iter().any(|byte| b"_-".contains(byte));
    is_base64 && (word.len() >= LINE_BYTES || word.len() >= MIN_RANDOM_BYTES && is_mixed)
}
