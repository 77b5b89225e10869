//! What a diff breaks for outside users, as text, Markdown and JSON.

use kg_reply::listing::{Row, by_file, counted};
use kg_reply::markdown::code;
use kg_reply::{Typed, record};

use crate::api::{ApiChanges, Break};

pub(super) struct BreakList<'a> {
    pub api: &'a ApiChanges,
    pub on_page: &'a [Break],
}

impl<'a> BreakList<'a> {
    pub fn text(&self) -> String {
        let rows = self.on_page.iter().map(|it| Row {
            file: &it.file,
            line: it.line,
            cells: vec![lead(it).to_owned(), format!("{} {}", it.name, it.message)],
            notes: Vec::new(),
        });
        self.summary().map(|it| format!("{it}\n{}", by_file(rows))).unwrap_or_default()
    }

    pub fn markdown(&self) -> String {
        let Some(summary) = self.summary() else { return String::new() };
        let bullets = self.on_page.iter().map(|it| {
            let (place, message) =
                (code(&format!("{}:{}", it.file, it.line)), code(&it.message.replace('`', "")));
            format!("- **{}** {} in {place}: {message}\n", lead(it), code(&it.name))
        });
        format!("\n#### Breaking changes\n\n{summary}\n\n{}", bullets.collect::<String>())
            .trim_end()
            .to_owned()
            + "\n"
    }

    pub fn json(&self) -> impl Typed + use<'a> {
        let (bump, version) = (self.api.bump(), self.api.version.as_deref());
        record! {
            breaks: self.on_page,
            breaks_total: self.api.breaks.len(),
            bump: bump,
            version: version,
            next_version: bump.zip(version).and_then(|(bump, it)| bump.next(it)),
            api_not_compared: &self.api.unknown[..],
        }
    }

    /// `None` where the diff has nothing to say about an API.
    fn summary(&self) -> Option<String> {
        let api = self.api;
        let (certain, bump, version) = (api.certain(), api.bump(), api.version.as_deref());
        let mut parts = vec![format!("{} for outside users", counted(certain, "breaking change"))];
        let next = bump
            .zip(version)
            .and_then(|(bump, it)| Some(format!(", from {it} to {}", bump.next(it)?)));
        parts.extend(bump.map(|it| format!("suggested bump: {it}{}", next.unwrap_or_default())));
        if api.breaks.len() > certain {
            let then = (certain == 0).then_some(", which would make it major");
            parts.push(format!(
                "kg cannot tell for {} more{}",
                api.breaks.len() - certain,
                then.unwrap_or_default()
            ));
        }
        parts.extend(
            (!api.unknown.is_empty())
                .then(|| format!("kg cannot tell for {}", api.unknown.join(", "))),
        );
        parts.extend(api.is_application.then(|| {
            "only endpoints were compared, since no package here is known as a library".to_owned()
        }));
        let is_about_api = api.base.is_some() || !api.unknown.is_empty();
        is_about_api.then(|| parts.join("; "))
    }
}

fn lead(found: &Break) -> &'static str {
    if found.certain { "breaks" } else { "may break" }
}
