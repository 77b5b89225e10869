//! The message after an edit. It has no arrows, since one client escapes `>`.

use kg_queries::breakage::{BrokenUses, NewCycle, RuleBreak};
use kg_reply::listing::{clipped, counted, some_of};
use kg_reply::{estimate_tokens, printable};

use super::MAX_TOKENS;

const MAX_PLACES_NAMED: usize = 6;
const MAX_LINE_CHARS: usize = 400;
/// For the first line, and for those that say what was left out.
const RESERVED_TOKENS: usize = 80;

#[derive(Default)]
pub(super) struct Findings {
    pub uses: Vec<BrokenUses>,
    pub cycles: Vec<NewCycle>,
    pub breaks: Vec<RuleBreak>,
}

impl Findings {
    pub fn message(&self) -> Option<String> {
        let is_a_break = |it: &NewCycle| self.breaks.iter().any(|rule| rule.subjects == it.members);
        let cycles = self.cycles.iter().filter(|it| !is_a_break(it));
        let has_more_places = self.uses.iter().any(|it| it.places.len() > MAX_PLACES_NAMED);
        let kinds: [(Vec<_>, _, _); 3] = [
            (self.uses.iter().map(broken).collect(), "broken name", "kg changes"),
            (cycles.map(cycle).collect(), "cycle", "kg cycles"),
            (self.breaks.iter().map(rule).collect(), "violation", "kg check"),
        ];
        let count = kinds.iter().filter(|it| !it.0.is_empty()).count();
        // Each kind has its share, so that many of one do not hide another.
        let share = (MAX_TOKENS - RESERVED_TOKENS).checked_div(count)?;
        let mut text = String::from("kg found new problems after this edit:");
        for (at, (lines, noun, command)) in kinds.iter().enumerate() {
            let (mut room, mut shown) = (share, 0);
            for line in lines {
                let mut line = clipped(&printable(line), MAX_LINE_CHARS);
                while shown == 0 && estimate_tokens(&line) >= room {
                    line = clipped(&line, line.chars().count() * 3 / 4);
                }
                let Some(left) = room.checked_sub(estimate_tokens(&line) + 1) else { break };
                (room, shown) = (left, shown + 1);
                text += &format!("\n- {line}");
            }
            if shown < lines.len() {
                let more = counted(lines.len() - shown, &format!("more {noun}"));
                text += &format!("\n- and {more}; `{command}` lists them");
            } else if at == 0 && has_more_places {
                text += &format!("\n- `{command}` lists the other places");
            }
        }
        Some(text)
    }
}

fn broken(BrokenUses { reason, places }: &BrokenUses) -> String {
    let places = Vec::from_iter(places.iter().map(|(file, line)| format!("{file}:{line}")));
    format!("{reason} at {}", some_of(&places, MAX_PLACES_NAMED))
}

fn cycle(NewCycle { steps, .. }: &NewCycle) -> String {
    let places = Vec::from_iter(steps.iter().map(|(file, line)| format!("{file}:{line}")));
    let places = some_of(&places, MAX_PLACES_NAMED);
    format!("a new import cycle, in which each file imports the next: {places}")
}

fn rule(RuleBreak { rule, message, file, line, .. }: &RuleBreak) -> String {
    let line = line.map(|line| format!(":{line}")).unwrap_or_default();
    let place = file.as_ref().map(|file| format!(" at {file}{line}")).unwrap_or_default();
    format!("the rule `{rule}` is broken{place}: {message}")
}
