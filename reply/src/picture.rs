//! An answer that is a graph, drawn in Mermaid or DOT. A name is only ever a label.

use std::collections::{HashMap, HashSet};

use kg_model::MODULE_NAME;

use crate::printable;

#[derive(Debug, Default)]
pub struct Picture {
    /// Ids, paths or names, in the order of their first mention.
    nodes: Vec<String>,
    positions: HashMap<String, usize>,
    /// What the question was about.
    subjects: Vec<usize>,
    arrows: Vec<Arrow>,
    drawn: HashSet<Arrow>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stroke {
    Solid,
    /// An edge that is only possible.
    Dashed,
    /// An edge that the answer highlights.
    Thick,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Arrow {
    from: usize,
    to: usize,
    label: String,
    stroke: Stroke,
}

impl Picture {
    pub fn about<'a>(subjects: impl IntoIterator<Item = &'a str>) -> Self {
        let mut picture = Self::default();
        picture.subjects = subjects.into_iter().map(|id| picture.node(id)).collect();
        picture
    }

    pub fn node(&mut self, id: &str) -> usize {
        *self.positions.entry(id.to_owned()).or_insert_with(|| {
            self.nodes.push(id.to_owned());
            self.nodes.len() - 1
        })
    }

    /// Arrows that would look alike are drawn once.
    pub fn arrow(&mut self, from: &str, to: &str, label: String, stroke: Stroke) {
        let arrow = Arrow { from: self.node(from), to: self.node(to), label, stroke };
        if self.drawn.insert(arrow.clone()) {
            self.arrows.push(arrow);
        }
    }

    pub(crate) fn mermaid(&self, remarks: &[String]) -> String {
        let mut text = "flowchart LR\n".to_owned();
        for (at, id) in self.nodes.iter().enumerate() {
            let lines: Vec<_> = label(id).into_iter().map(for_mermaid).collect();
            text += &format!("  n{at}[\"{}\"]\n", lines.join("<br>"));
        }
        for Arrow { from, to, label, stroke } in &self.arrows {
            let shaft = match stroke {
                Stroke::Solid => "-->",
                Stroke::Dashed => "-.->",
                Stroke::Thick => "==>",
            };
            text += &format!("  n{from} {shaft}|\"{}\"| n{to}\n", for_mermaid(label));
        }
        text.extend(self.subjects.iter().map(|at| format!("  style n{at} stroke-width:3px\n")));
        // Even in a comment, `%%{` starts a directive.
        text.extend(
            remarks.iter().map(|it| format!("  %% {}\n", one_line(it).replace('%', "#37;"))),
        );
        text
    }

    pub(crate) fn dot(&self, remarks: &[String]) -> String {
        let mut text = "digraph kg {\n  rankdir=LR\n  node [shape=box]\n".to_owned();
        for (at, id) in self.nodes.iter().enumerate() {
            let lines: Vec<_> = label(id).into_iter().map(for_dot).collect();
            let border = if self.subjects.contains(&at) { " penwidth=3" } else { "" };
            text += &format!("  n{at} [label=\"{}\"{border}]\n", lines.join("\\n"));
        }
        for Arrow { from, to, label, stroke } in &self.arrows {
            let style = match stroke {
                Stroke::Solid => "",
                Stroke::Dashed => " style=dashed",
                Stroke::Thick => " penwidth=3",
            };
            text += &format!("  n{from} -> n{to} [label=\"{}\"{style}]\n", for_dot(label));
        }
        text.extend(remarks.iter().map(|remark| format!("  // {}\n", one_line(remark))));
        text + "}\n"
    }
}

/// A symbol's name above its file. Anything else is shown whole.
fn label(id: &str) -> Vec<&str> {
    match id.rsplit_once('#').and_then(|(named, _)| named.split_once("::")) {
        Some((file, MODULE_NAME)) => vec![file],
        Some((file, name)) => vec![name, file],
        None => vec![id],
    }
}

fn one_line(text: &str) -> String {
    printable(text).replace(['\n', '\t', '\u{2028}', '\u{2029}'], " ")
}

/// Escapes a label for Mermaid, which reads HTML and Markdown there. Punctuation is left as it is
/// only inside a word, as in `send_mail`.
fn for_mermaid(text: &str) -> String {
    let characters: Vec<_> = one_line(text).chars().collect();
    let is_plain = |at: usize| characters.get(at).is_some_and(|it| it.is_alphanumeric());
    let spelled = characters.iter().enumerate().map(|(at, &character)| match character {
        '_' | '.' | '-' if is_plain(at.wrapping_sub(1)) && is_plain(at + 1) => character.into(),
        ' ' | '/' | ',' => character.into(),
        _ if is_plain(at) => character.into(),
        _ => format!("#{};", u32::from(character)),
    });
    Some(spelled.collect::<String>()).filter(|it| !it.is_empty()).unwrap_or_else(|| " ".into())
}

fn for_dot(text: &str) -> String {
    one_line(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_a_label() {
        let mut picture = Picture::about(["a\"]\n<b>.py::__x_y#function"]);
        for _ in 0..2 {
            picture.arrow("a\"]\n<b>.py::__x_y#function", "\\N&\u{1b}", "|".into(), Stroke::Dashed);
        }
        let remarks = ["%%{init}%%\n}".to_owned()];
        let mermaid = "flowchart LR\n  \
            n0[\"#95;#95;x_y<br>a#34;#93; #60;b#62;#46;py\"]\n  \
            n1[\"#92;N#38;#92;u001b\"]\n  \
            n0 -.->|\"#124;\"| n1\n  \
            style n0 stroke-width:3px\n  \
            %% #37;#37;{init}#37;#37; }\n";
        assert_eq!(picture.mermaid(&remarks), mermaid);
        let dot = picture.dot(&remarks);
        assert!(dot.contains(r#"n0 [label="__x_y\na\"] <b>.py" penwidth=3]"#), "{dot}");
        assert!(dot.contains(r#"n1 [label="\\N&amp;\\u001b"]"#), "{dot}");
        assert!(dot.ends_with("  // %%{init}%% }\n}\n"), "{dot}");
    }
}
