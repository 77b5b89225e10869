//! kg counts lines and characters from 1. A server counts lines and code units from 0.

use kg_model::Position;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    Utf8,
    Utf16,
}

pub(super) struct Lines {
    pub text: String,
    starts: Vec<usize>,
}

impl Encoding {
    fn units(self, character: char) -> u32 {
        match self {
            Self::Utf8 => character.len_utf8() as u32,
            Self::Utf16 => character.len_utf16() as u32,
        }
    }
}

impl Lines {
    pub fn new(text: String) -> Self {
        let ends = text.match_indices('\n').map(|(at, _)| at + 1);
        Self { starts: std::iter::once(0).chain(ends).collect(), text }
    }

    pub fn encode(&self, position: Position, encoding: Encoding) -> Option<lsp_types::Position> {
        let line = position.line.checked_sub(1)?;
        let before = self.line(line)?.chars().take(position.col.checked_sub(1)? as usize);
        Some(lsp_types::Position::new(line, before.map(|it| encoding.units(it)).sum()))
    }

    /// `None` outside the text, or inside a character.
    pub fn decode(&self, position: lsp_types::Position, encoding: Encoding) -> Option<Position> {
        let mut characters = self.line(position.line)?.chars();
        let (mut left, mut col) = (position.character, 1);
        while left > 0 {
            left = left.checked_sub(encoding.units(characters.next()?))?;
            col += 1;
        }
        Some(Position { line: position.line + 1, col })
    }

    /// The identifier that starts at `position`. Empty if there is none.
    pub fn word_at(&self, position: Position) -> &str {
        let line = self.line(position.line - 1).unwrap_or_default();
        let start = line.char_indices().nth(position.col as usize - 1);
        let rest = &line[start.map_or(line.len(), |(at, _)| at)..];
        let is_part = |it: char| it.is_alphanumeric() || matches!(it, '_' | '$' | '#');
        &rest[..rest.find(|it| !is_part(it)).unwrap_or(rest.len())]
    }

    fn line(&self, line: u32) -> Option<&str> {
        self.text[*self.starts.get(line as usize)?..].split('\n').next()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_after_an_emoji_convert_both_ways() {
        let (lines, call) = (Lines::new("\n'é😀'; run()\n".into()), Position { line: 2, col: 7 });
        assert_eq!(lines.word_at(call), "run");
        for (encoding, units) in [(Encoding::Utf16, 7), (Encoding::Utf8, 10)] {
            let wire = lsp_types::Position::new(1, units);
            assert_eq!(lines.encode(call, encoding), Some(wire));
            assert_eq!(lines.decode(wire, encoding), Some(call));
        }
        for (line, units) in [(1, 3), (1, 99), (9, 0)] {
            assert_eq!(lines.decode(lsp_types::Position::new(line, units), Encoding::Utf16), None);
        }
    }
}
