//! Writes the new text of one match.
//!
//! Only the tokens in which the rewrite differs from the pattern change. All else is copied from the
//! match: captures, layout, comments, and code that the pattern does not name.

use std::collections::BTreeSet;
use std::ops::Range;

use kg_languages::rewriting::{indent_before, indent_of_line};
use tree_sitter::Node;

use super::output::Output;
use super::site::{Extra, ExtraKind, Site};
use super::snippet::is_word;
use super::syntax;
use super::template::Template;

/// How a match is written once the usual way has turned out to be wrong for it.
#[derive(Default)]
pub(super) struct Style {
    /// Use the rewrite's own layout, and drop the trailing commas of the match.
    pub is_plain: bool,
    /// What gets parentheses.
    pub wrapped: BTreeSet<Operand>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Operand {
    /// By its index in the rewrite.
    Hole(usize),
    Whole,
}

/// Where the parts of one match are in the new text.
#[derive(Default)]
pub(super) struct Spliced<'t> {
    pub range: Range<usize>,
    /// The operands that must stay one node, each with whether it can be parenthesised.
    pub operands: Vec<(Operand, Range<usize>, bool)>,
    /// For each hole that holds one node, that node.
    pub captured: Vec<(Operand, Node<'t>)>,
    /// The code that the pattern does not name, by where it starts.
    pub unnamed: Vec<(usize, Node<'t>)>,
}

impl Spliced<'_> {
    pub fn has_unnamed_code(&self) -> bool {
        self.unnamed.iter().any(|(_, node)| !matches!(node.kind(), "," | ";"))
    }
}

/// Whether every piece of code that the pattern does not name has a sure place in the rewrite.
pub(super) fn can_place_all(template: &Template, site: &Site, source: &str) -> bool {
    (1..template.pattern.len()).all(|at| {
        let mut code = site.extras(at).iter().filter(|it| it.kind == ExtraKind::Code);
        code.all(|extra| match &source[extra.range.clone()] {
            // Extra code may belong to the capture before it, like the `?` in `check!(a?, b)`.
            word if word != ";" && template.pattern.is_hole(at - 1) => {
                let is_branch = extra.node.is_some_and(syntax::is_later_branch);
                template.keeps(at - 1)
                    && (template.keeps_gap(at) || is_branch && template.keeps(at))
            }
            _ => template.successors[at - 1].is_some() || template.successors[at].is_some(),
        })
    })
}

/// Returns the offset in the source at which the text that was replaced ends.
pub(super) fn splice<'t>(
    template: &Template,
    site: &Site<'t>,
    style: &Style,
    out: &mut Output,
) -> (Spliced<'t>, usize) {
    let (source, start, rewrite) = (out.source, out.len(), &template.rewrite);
    let mut splice = Splice {
        template,
        site,
        style,
        source,
        out,
        next_gap: 0,
        owes_space: false,
        done: Spliced::default(),
    };
    let is_wrapped = style.wrapped.contains(&Operand::Whole);
    if is_wrapped {
        splice.out.write("(");
    } else if !template.keeps(0) && splice.out.edited.text.ends_with(is_word) {
        // Keep two words apart, as when `return(a)` loses its parentheses.
        splice.out.write(" ");
    }
    let omitted = splice.needless_commas();
    for at in 0..=rewrite.len() {
        let is_bare = omitted.contains(&at) || at > 0 && omitted.contains(&(at - 1));
        splice.gap(at, is_bare);
        if at < rewrite.len() && !omitted.contains(&at) {
            splice.token(at);
        }
    }
    let Splice { out, mut done, .. } = splice;
    out.write(if is_wrapped { ")" } else { "" });
    done.range = start..out.len();
    done.operands.push((Operand::Whole, done.range.clone(), template.is_one_node));
    let mut end = site.range.end;
    match site.tail.first() {
        Some(mark) if mark.kind() == ";" && mark.start_byte() == end => {
            end += usize::from(out.edited.text[start..].ends_with(';'));
        }
        Some(code) => done.unnamed.push((out.len() + code.start_byte() - end, *code)),
        None => {}
    }
    let keeps_end = template.keeps(template.pattern.len() - 1);
    if !keeps_end && out.edited.text.ends_with(is_word) && source[end..].starts_with(is_word) {
        out.write(" ");
    }
    (done, end)
}

struct Splice<'a, 's, 't> {
    template: &'a Template,
    site: &'a Site<'t>,
    style: &'a Style,
    source: &'s str,
    out: &'a mut Output<'s>,
    /// The first gap of the match whose extras are not yet written.
    next_gap: usize,
    /// Whether a space followed the comment that was written last.
    owes_space: bool,
    done: Spliced<'t>,
}

impl<'t> Splice<'_, '_, 't> {
    /// The commas of the rewrite that would stand beside an empty `$$$` hole.
    fn needless_commas(&self) -> BTreeSet<usize> {
        let Template { rewrite, places, fillers, .. } = self.template;
        let mut commas = BTreeSet::new();
        let is_empty = |at: &usize| fillers[*at].is_some_and(|it| self.site.spans[it].is_empty());
        for hole in rewrite.holes().filter(is_empty) {
            let is_comma = |at: &usize| rewrite.word(*at) == "," && !commas.contains(at);
            let comma = [hole + 1, hole.saturating_sub(1)].into_iter().find(is_comma);
            let was_there = |at: &usize| {
                places[hole] == fillers[hole]
                    && places[*at].is_some_and(|it| !self.site.spans[it].is_empty())
                    && (*at > hole || rewrite.closes(hole + 1))
            };
            commas.extend(comma.filter(|it| !was_there(it) && !rewrite.is_literal(*it)));
        }
        commas
    }

    /// Writes the white space and extras before a token of the rewrite. `is_bare` says that the gap
    /// is beside a comma that is left out.
    fn gap(&mut self, at: usize, is_bare: bool) {
        let Template { pattern, rewrite, places, .. } = self.template;
        let after = at.checked_sub(1).map_or(Some(0), |last| places[last].map(|it| it + 1));
        let before = places.get(at).copied().unwrap_or(Some(pattern.len()));
        let follows_mark = at > 0 && (rewrite.opens(at - 1) || rewrite.word(at - 1) == ",");
        let has_code = |gap| self.site.extras(gap).iter().any(|it| it.kind == ExtraKind::Code);
        let own = match (after, before) {
            _ if after == before => after,
            _ if follows_mark && rewrite.closes(at) || rewrite.gap_is_literal(at) => None,
            (Some(gap), _) if follows_mark && !has_code(gap) && !pattern.closes(gap) => after,
            _ if rewrite.closes(at) || rewrite.word(at) == "." => before,
            _ => None,
        };
        let own = own.filter(|&gap| gap >= self.next_gap);
        if let Some(gap) = own {
            self.strays(gap);
            if self.keeps_layout(gap, at, is_bare) {
                self.next_gap = gap + 1;
                return self.own_gap(gap);
            }
        }
        // Code that the pattern does not name, such as `async`, stays before its token or before
        // the token that replaces it.
        let is_replaced =
            |gap: &usize| self.template.successors.get(*gap).is_some_and(Option::is_none);
        let gaps = [after.filter(is_replaced), before].into_iter().flatten();
        let gaps: Vec<_> = gaps.filter(|&gap| gap >= self.next_gap).collect();
        let extras =
            gaps.iter().flat_map(|&gap| self.site.extras(gap).iter().map(move |it| (gap, it)));
        let (attached, leading): (Vec<_>, Vec<_>) =
            extras.filter(|(_, it)| it.kind == ExtraKind::Code).partition(|(gap, it)| {
                let space = self.space_before(it, *gap);
                *gap > 0 && (space.is_empty() || self.source[space].contains('\n'))
            });
        for (gap, extra) in attached {
            self.out.copy(self.space_before(extra, gap));
            self.code(extra);
        }
        if !is_bare {
            self.new_gap(at);
        }
        if let Some(&last) = gaps.last() {
            self.strays(last + 1);
        }
        for (_, extra) in leading {
            if self.out.edited.text.ends_with(is_word) {
                self.out.write(" ");
            }
            self.code(extra);
            if !self.source[extra.range.end..].starts_with(|it: char| !it.is_whitespace()) {
                self.out.space();
            }
        }
    }

    /// Whether to keep the match's own white space. It stays unless the rewrite's differs from the
    /// pattern's.
    fn keeps_layout(&self, gap: usize, at: usize, is_bare: bool) -> bool {
        let Template { pattern, rewrite, .. } = self.template;
        let (old, asked) = (&self.source[self.site.gap(gap)], rewrite.gap(at));
        let is_between_kept = self.template.keeps_gap(gap)
            && self.template.keeps(gap)
            && (gap == 0 || self.template.keeps(gap - 1));
        match self.site.extras(gap) {
            extras @ [_, ..] => {
                let are_comments = extras.iter().all(|it| matches!(it.kind, ExtraKind::Comment(_)));
                !are_comments || asked == pattern.gap(gap) || !asked.contains('\n')
            }
            [] if self.style.is_plain => false,
            [] if old.contains('\n') && !rewrite.gap_is_literal(at) => {
                asked == pattern.gap(gap)
                    || !asked.contains('\n') && !pattern.gap(gap).contains('\n')
            }
            [] => asked == pattern.gap(gap) && (is_between_kept || !old.is_empty() && !is_bare),
        }
    }

    /// Copies a gap of the match, except for the comments that move with a capture and the commas
    /// that are no longer needed.
    fn own_gap(&mut self, gap: usize) {
        let range = self.site.gap(gap);
        let mut done = range.start;
        for extra in self.site.extras(gap) {
            let stays = match extra.kind {
                ExtraKind::Comment(subject) => !self.moves_with(subject, gap),
                ExtraKind::TrailingComma => {
                    let is_needless =
                        self.out.edited.text.trim_end().ends_with(['(', '[', '{', ',']);
                    !self.style.is_plain
                        && (self.template.keeps_gap(gap) && self.template.keeps(gap - 1)
                            || !is_needless)
                }
                ExtraKind::Code => true,
            };
            if stays {
                self.out.pass(done..extra.range.start);
                match extra.kind {
                    ExtraKind::Comment(_) => self.out.copy(extra.range.clone()),
                    _ => self.kept(extra),
                }
                done = extra.range.end;
            } else if extra.kind == ExtraKind::Comment(gap) {
                self.out.pass(done..extra.range.start);
                let after = &self.source[extra.range.end..range.end];
                done = range.end - after.trim_start().len();
            } else {
                self.out.pass(done..self.space_before(extra, gap).start.max(done));
                done = extra.range.end;
            }
        }
        self.out.pass(done..range.end);
    }

    /// The white space of the rewrite, indented as the match is.
    fn new_gap(&mut self, at: usize) {
        let Template { pattern, rewrite, .. } = self.template;
        let gap = rewrite.gap(at);
        let Some((lines, asked)) = gap.rsplit_once('\n') else { return self.out.write(gap) };
        if rewrite.gap_is_literal(at) {
            return self.out.write(gap);
        }
        // Where a token starts a line in both the pattern and the match, that pairs an indent of
        // the pattern with an indent of the file.
        let known = (0..pattern.len()).rev().filter_map(|token| {
            let span = Some(&self.site.spans[token]).filter(|it| !it.is_empty())?;
            Some((pattern.gap(token).rsplit_once('\n')?.1, indent_before(self.source, span.start)?))
        });
        let outermost = ("", indent_of_line(self.source, self.site.range.start));
        let known = known.filter(|(it, _)| asked.starts_with(it)).chain([outermost]);
        let (level, indent) = known.max_by_key(|(it, _)| it.len()).unwrap_or(outermost);
        self.out.end_line();
        self.out.write(&format!("{lines}\n{indent}{}", &asked[level.len()..]));
    }

    fn token(&mut self, at: usize) {
        let Template { rewrite, places, fillers, .. } = self.template;
        let Some(hole) = fillers[at] else {
            self.owes_space &= !rewrite.closes(at) && rewrite.word(at) != ",";
            self.pay_space();
            let kept = places[at].filter(|&it| self.template.keeps(it));
            return match kept.map(|it| self.site.spans[it].clone()) {
                Some(span) if !span.is_empty() || rewrite.word(at) != "," => self.out.copy(span),
                _ => self.out.write(rewrite.word(at)),
            };
        };
        let is_first = self.first_use(hole) == Some(at);
        let comments = |gaps: Range<usize>| {
            let all = gaps.flat_map(|gap| self.site.extras(gap).iter().map(move |it| (gap, it)));
            let own = all.filter(|(gap, it)| {
                is_first && it.kind == ExtraKind::Comment(hole) && self.moves_with(hole, *gap)
            });
            Vec::from_iter(own.map(|(_, it)| it))
        };
        let (before, after) = (comments(hole..hole + 1), comments(hole + 1..hole + 3));
        for comment in before {
            self.comment(comment);
        }
        self.pay_space();
        self.capture(at, hole);
        for comment in after {
            self.comment(comment);
        }
    }

    fn capture(&mut self, at: usize, hole: usize) {
        let rewrite = &self.template.rewrite;
        let (span, nodes) = (self.site.spans[hole].clone(), &self.site.captures[hole]);
        let is_wrapped = self.style.wrapped.contains(&Operand::Hole(at));
        self.out.write(if is_wrapped { "(" } else { "" });
        let start = self.out.len();
        let is_block = syntax::is_indented_block(self.template.language, nodes);
        let indents = indent_before(self.source, span.start)
            .zip(indent_before(&self.out.edited.text, start).map(str::to_owned))
            .filter(|(old, new)| is_block && old != new);
        let mut done = span.start;
        if let Some((old, new)) = indents {
            let literals: Vec<_> = nodes.iter().flat_map(|&it| syntax::literals(it)).collect();
            for (line_end, _) in self.source[span.clone()].match_indices('\n') {
                let line = span.start + line_end + 1;
                let literal = literals.get(literals.partition_point(|it| it.end <= line));
                let rest = self.source[line..span.end].strip_prefix(old);
                if literal.is_none_or(|it| line <= it.start)
                    && rest.is_some_and(|it| !it.starts_with('\n'))
                {
                    self.out.copy(done..line);
                    self.out.write(&new);
                    done = line + old.len();
                }
            }
        }
        self.out.copy(done..span.end);
        // `get_$NAME`, `self.$CALL` and `"$TEXT"` paste text, and do not use it as an operand.
        let last = if at > 0 && rewrite.gap(at).is_empty() { rewrite.word(at - 1) } else { "" };
        let is_pasted = rewrite.is_literal(at)
            || last.ends_with(|it| is_word(it) || it == ':')
            || last == "." && (at < 2 || rewrite.word(at - 2) != ".")
            || last == ">" && at > 1 && rewrite.word(at - 2) == "-"
            || rewrite.word(at + 1) == ":" && rewrite.word(at + 2) == ":";
        if !is_pasted && !span.is_empty() {
            let can_wrap = nodes.len() == 1 && !is_block;
            self.done.operands.push((Operand::Hole(at), start..self.out.len(), can_wrap));
            self.done.captured.extend(can_wrap.then(|| (Operand::Hole(at), nodes[0])));
        }
        self.out.write(if is_wrapped { ")" } else { "" });
    }

    /// Writes the comments from the gaps before `end` that the rewrite drops, so that no comment is
    /// lost.
    fn strays(&mut self, end: usize) {
        for gap in self.next_gap..end {
            for extra in self.site.extras(gap) {
                if matches!(extra.kind, ExtraKind::Comment(it) if !self.moves_with(it, gap)) {
                    self.comment(extra);
                }
            }
        }
        self.next_gap = self.next_gap.max(end);
    }

    /// Writes a comment. A line comment waits for the next line end, because adding a line end
    /// could end the statement.
    fn comment(&mut self, Extra { range, .. }: &Extra) {
        let after = self.source[range.end..].trim_start_matches([' ', '\t']);
        let needs_line = after.starts_with('\n') || self.source[range.clone()].contains('\n');
        let indent = indent_before(&self.out.edited.text, self.out.len()).map(str::to_owned);
        if needs_line && indent.is_none() {
            return self.out.waiting.push((self.site.range.start, range.clone()));
        }
        if !self.out.edited.text.ends_with(['(', '[']) {
            self.out.space();
        }
        self.out.moved.push((self.site.range.start, self.out.len()));
        self.out.copy(range.clone());
        match indent.filter(|_| needs_line) {
            Some(indent) => self.out.write(&format!("\n{indent}")),
            None => self.owes_space = self.source[range.end..].starts_with(' '),
        }
    }

    fn pay_space(&mut self) {
        if std::mem::take(&mut self.owes_space) {
            self.out.space();
        }
    }

    /// Copies extra code, unless the rewrite has just written the same word, as when both have
    /// `async`.
    fn code(&mut self, extra: &Extra<'t>) {
        let word = &self.source[extra.range.clone()];
        let before = self.out.edited.text.trim_end_matches(' ').strip_suffix(word);
        if before.is_none_or(|it| word.starts_with(is_word) && it.ends_with(is_word)) {
            self.kept(extra);
        }
    }

    fn kept(&mut self, extra: &Extra<'t>) {
        self.done.unnamed.extend(extra.node.map(|node| (self.out.len(), node)));
        self.out.copy(extra.range.clone());
    }

    /// Whether a comment in `gap` follows its subject, which is a capture that the rewrite moves.
    fn moves_with(&self, subject: usize, gap: usize) -> bool {
        let is_settled = self.template.keeps(subject) && self.template.keeps_gap(gap);
        !is_settled && self.first_use(subject).is_some()
    }

    /// The first hole of the rewrite that this token fills, outside strings.
    fn first_use(&self, token: usize) -> Option<usize> {
        let Template { rewrite, fillers, .. } = self.template;
        rewrite.holes().find(|&at| fillers[at] == Some(token) && !rewrite.is_literal(at))
    }

    fn space_before(&self, extra: &Extra, gap: usize) -> Range<usize> {
        let start = self.site.gap(gap).start;
        start + self.source[start..extra.range.start].trim_end().len()..extra.range.start
    }
}
