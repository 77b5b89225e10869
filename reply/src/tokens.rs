//! How many tokens a reply takes. A real tokenizer would take longer to load than a question does.

/// Code averages nearly four bytes a token, and prose more.
pub const BYTES_PER_TOKEN: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Lower,
    Upper,
    Digit,
    Space,
    Mark,
    /// A byte of a character beyond ASCII.
    Wide,
}

/// Estimates the tokens of `text`, erring on the high side. It takes the larger of two estimates:
/// one from the bytes, which suits code and prose, and one from the runs of similar characters,
/// which suits numbers, hashes and other scripts.
pub fn estimate_tokens(text: &str) -> usize {
    let class = |byte: &u8| match byte {
        b'a'..=b'z' => Class::Lower,
        b'A'..=b'Z' => Class::Upper,
        b'0'..=b'9' => Class::Digit,
        b' ' | b'\t' => Class::Space,
        0..=0x7f => Class::Mark,
        _ => Class::Wide,
    };
    let mut runs = text.as_bytes().chunk_by(|a, b| class(a) == class(b)).peekable();
    let mut tokens = 0;
    while let Some(run) = runs.next() {
        let (next, next_bytes) = runs.peek().map(|next| (class(&next[0]), next.len())).unzip();
        tokens += match (class(&run[0]), run.len()) {
            // The capital of `Cart` and a single space become part of the next token.
            (Class::Upper, 1) if next == Some(Class::Lower) && next_bytes > Some(2) => 0,
            (Class::Space, 1) if next != Some(Class::Digit) => 0,
            (Class::Space, 2..) if next == Some(Class::Digit) => 2,
            (Class::Space, bytes) => bytes.div_ceil(16),
            (Class::Lower, bytes) if next == Some(Class::Digit) => bytes.div_ceil(2),
            (Class::Lower, bytes) => bytes.div_ceil(6),
            (Class::Digit | Class::Mark, bytes) => bytes.div_ceil(3),
            (Class::Upper | Class::Wide, bytes) => bytes.div_ceil(2),
        };
    }
    tokens.max(text.len().div_ceil(BYTES_PER_TOKEN))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_estimate_is_never_under_a_real_count() {
        let tokenizer = tiktoken_rs::cl100k_base().expect("its vocabulary is built in");
        let numbers: String =
            (0..300).map(|n| format!("{n:>3}  0x{:02x}, {}, -1,\n", n * 7, n % 9)).collect();
        let hashes: String =
            (0..99).map(|n| format!("{:x} ", kg_model::node_key(&n.to_string()))).collect();
        let scripts = "Überprüft die Größe. 检查请求的大小。Проверяет размер. 🚀\n".repeat(20);
        for text in [
            include_str!("tokens.rs"),
            include_str!("../../README.md"),
            &numbers,
            &hashes,
            &scripts,
        ] {
            let (real, estimate) = (tokenizer.encode_ordinary(text).len(), estimate_tokens(text));
            assert!((real..real * 2).contains(&estimate), "{estimate} for {real}: {text}");
        }
    }
}
