//! The stretches of a Razor file that are C#, up to where markup starts again.

use super::scanner::{MAX_NESTING, Piece, Scanner};

/// Each bracket that never closes costs a pass over the file, so after this many none is tried.
const MAX_UNCLOSED_BRACKETS: usize = 32;

impl Scanner<'_> {
    /// `if (…) { … } else { … }`, and the other statements that have blocks.
    pub(super) fn statement(&mut self) {
        let is_loop_with_tail = self.rest().starts_with("do");
        loop {
            let start = self.at;
            while let Some(byte) = self.peek().filter(|it| !b"{;<@}".contains(it)) {
                if byte != b'(' {
                    self.at += 1;
                } else if !self.brackets() {
                    return;
                }
            }
            self.pieces.push(Piece::Source(start..self.at));
            if self.peek() != Some(b'{') {
                self.take(";");
                return self.pieces.push(Piece::Added(";"));
            }
            self.block(true);
            let end = self.at;
            self.skip_while(|it| it.is_ascii_whitespace());
            while self.take("@*") {
                self.skip_past("*@");
                self.skip_while(|it| it.is_ascii_whitespace());
            }
            let (next, word) = (self.at, self.word());
            let goes_on = matches!(word, "else" | "catch" | "finally")
                || is_loop_with_tail && word == "while";
            self.at = if goes_on { next } else { end };
            if !goes_on {
                return;
            }
        }
    }

    /// The block that starts here. That of `@{ … }` has no scope, so later markup sees its variables.
    pub(super) fn block(&mut self, has_scope: bool) {
        self.at += 1;
        self.pieces.extend(has_scope.then_some(Piece::Added("{")));
        self.code();
        self.pieces.extend(has_scope.then_some(Piece::Added("}")));
    }

    /// Reads up to the brace that closes the current block, and past it.
    pub(super) fn code(&mut self) {
        if self.nesting >= MAX_NESTING {
            return;
        }
        self.nesting += 1;
        let (opened, mut copied, mut depth, mut last) = (self.at, self.at, 0, b'{');
        while let Some(byte) = self.peek().filter(|&it| it != b'}' || depth > 0) {
            let starts_statement = b"{};:".contains(&last);
            let next = self.source.as_bytes().get(self.at + 1).copied().unwrap_or_default();
            let is_markup = match (byte, next) {
                (b'@', b'*' | b':' | b'<') => true,
                (b'@', b'"' | b'$') => false,
                (b'@', _) => starts_statement,
                // An arm of a `switch` may start with `<= 9`.
                (b'<', _) => {
                    starts_statement && (next.is_ascii_alphabetic() || b"/!".contains(&next))
                }
                _ => false,
            };
            if is_markup {
                self.pieces.push(Piece::Source(copied..self.at));
                self.markup_in_code();
                copied = self.at;
                last = if (byte, next) == (b'@', b'<') { b')' } else { last };
            } else if !self.skip_comment() {
                depth += i32::from(byte == b'{') - i32::from(byte == b'}');
                last = if byte.is_ascii_whitespace() { last } else { byte };
                self.skip_token(0);
            }
        }
        self.pieces.push(Piece::Source(copied..self.at));
        if !self.take("}") {
            self.first_unclosed.get_or_insert(opened);
            self.pieces.extend((0..depth).map(|_| Piece::Added("}")));
        }
        self.nesting -= 1;
    }

    fn markup_in_code(&mut self) {
        if self.take("@:") {
            while self.peek().is_some_and(|it| it != b'\n') {
                self.markup_item();
            }
        } else if self.rest().starts_with("@<") {
            // `RenderFragment row = @<tr>…</tr>;`
            self.at += 1;
            self.pieces.push(Piece::Added("()=>{"));
            self.whole_element();
            self.pieces.push(Piece::Added("}"));
        } else if self.peek() == Some(b'<') {
            self.whole_element();
        } else {
            self.transition(false);
        }
    }

    /// Moves past the bracket here and the one that closes it. If none does, it moves past the first.
    pub(super) fn brackets(&mut self) -> bool {
        let start = self.at;
        let is_closed = self.unclosed_brackets < MAX_UNCLOSED_BRACKETS && self.skip_brackets(0);
        if !is_closed {
            self.unclosed_brackets += 1;
            self.first_unclosed.get_or_insert(start);
            self.at = start + 1;
        }
        is_closed
    }

    fn skip_brackets(&mut self, nesting: usize) -> bool {
        let mut depth = 0;
        while let Some(byte) = self.peek() {
            if !self.skip_comment() {
                depth += i32::from(b"([{".contains(&byte)) - i32::from(b")]}".contains(&byte));
                self.skip_token(nesting);
            }
            if depth == 0 {
                return true;
            }
        }
        false
    }

    fn skip_comment(&mut self) -> bool {
        let end = match () {
            () if self.take("//") || self.take("#region") || self.take("#endregion") => "\n",
            () if self.take("/*") => "*/",
            () => return false,
        };
        self.skip_past(end);
        true
    }

    /// Moves past a string, a character literal, or else one byte.
    pub(super) fn skip_token(&mut self, nesting: usize) {
        let prefix = self.rest().bytes().take(3).take_while(|it| b"@$".contains(it)).count();
        let (prefix, rest) = self.rest().split_at(prefix);
        let Some(quote) = rest.bytes().next().filter(|it| b"\"'".contains(it)) else {
            self.at += 1;
            return;
        };
        self.at += prefix.len();
        let is_verbatim = prefix.contains('@');
        if !is_verbatim && self.take("\"\"\"") {
            return self.skip_past("\"\"\"");
        }
        self.at += 1;
        let has_holes = prefix.contains('$') && nesting < MAX_NESTING;
        while let Some(byte) = self.peek().filter(|&it| is_verbatim || it != b'\n') {
            if is_verbatim && self.take("\"\"") || has_holes && self.take("{{") {
                continue;
            }
            if byte == b'{' && has_holes {
                self.skip_brackets(nesting + 1);
                continue;
            }
            let width = if byte == b'\\' && !is_verbatim { 2 } else { 1 };
            self.at = (self.at + width).min(self.source.len());
            if byte == quote {
                return;
            }
        }
    }
}
