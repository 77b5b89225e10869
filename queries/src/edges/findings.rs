//! What a question that follows edges finds, in the three lists that its reply pages through.

use std::ops::Range;

use kg_reply::{Found, Picture, Stroke, Typed, on_page, record};

use crate::edges::confidence::Provenance;
use crate::edges::site::Unresolved;

#[derive(Debug)]
pub(crate) struct Findings<T> {
    pub sure: Vec<T>,
    /// With a confidence under `floor`.
    pub possible: Vec<T>,
    pub unresolved: Vec<Unresolved>,
    pub floor: f64,
}

impl<T: AsRef<Provenance>> Findings<T> {
    pub fn split(found: Vec<T>, unresolved: Vec<Unresolved>, floor: f64) -> Self {
        let (sure, possible) = found.into_iter().partition(|it| it.as_ref().confidence >= floor);
        Self { sure, possible, unresolved, floor }
    }

    pub fn entries(&self) -> usize {
        self.sure.len() + self.possible.len() + self.unresolved.len()
    }

    pub fn best(&self) -> Found {
        Found::sure_if(self.sure.iter().any(|it| it.as_ref().is_sure()))
            .or_leads(self.entries() > 0)
    }

    /// The sure, the possible and the unresolved entries on `page`.
    pub fn on_page(&self, page: &Range<usize>) -> (&[T], &[T], &[Unresolved]) {
        let Self { sure, possible, unresolved, .. } = self;
        (
            on_page(sure, 0, page),
            on_page(possible, sure.len(), page),
            on_page(unresolved, sure.len() + possible.len(), page),
        )
    }

    pub fn possible_heading(&self) -> String {
        match self.possible.len() {
            0 => String::new(),
            count => format!("possible, with confidence under {}: {count}\n", self.floor),
        }
    }

    /// `arrow` gives where an entry's edge starts and ends, and what the one does to the other.
    pub fn picture<'a>(
        &'a self,
        page: &Range<usize>,
        mut picture: Picture,
        arrow: impl Fn(&'a T) -> (&'a str, &'a str, String),
    ) -> Picture {
        let (sure, possible, unresolved) = self.on_page(page);
        for (entries, stroke) in [(sure, Stroke::Solid), (possible, Stroke::Dashed)] {
            for entry in entries {
                let (from, to, what) = arrow(entry);
                picture.arrow(from, to, format!("{what} {:.2}", entry.as_ref().confidence), stroke);
            }
        }
        for call in unresolved {
            picture.arrow(
                &call.site.id,
                &format!("{}?", call.called),
                "unresolved".into(),
                Stroke::Dashed,
            );
        }
        picture
    }

    pub fn json<'a, R: Typed, F: Fn(&'a T) -> R>(
        &'a self,
        page: &Range<usize>,
        result: F,
    ) -> impl Typed + use<'a, T, R, F> {
        let (sure, possible, unresolved) = self.on_page(page);
        record! {
            results: Vec::from_iter(sure.iter().map(&result)),
            possible: Vec::from_iter(possible.iter().map(&result)),
            possible_total: self.possible.len(),
            unresolved: unresolved,
            unresolved_total: self.unresolved.len(),
        }
    }
}
