//! Applies `.mailmap`. Git matches names and addresses in any letter case but libgit2 does not, so
//! both are put in lower case here.

use git2::{Signature, Time};

pub(super) struct Mailmap(Option<git2::Mailmap>);

impl Mailmap {
    pub fn of(text: &str) -> Self {
        let lines = text.lines().map(|line| {
            // Only the part to be matched is put in lower case: `Old <old@x>` in
            // `New <new@x> Old <old@x>`, and `<old@x>` in `New <old@x>`.
            let matched =
                if line.matches('<').count() > 1 { line.find('>') } else { line.find('<') };
            let (proper, matched) = line.split_at(matched.unwrap_or(0));
            format!("{proper}{}\n", matched.to_ascii_lowercase())
        });
        Self(git2::Mailmap::from_buffer(&String::from_iter(lines)).ok())
    }

    /// The proper name and address.
    pub fn resolve(&self, name: &str, email: &str) -> (String, String) {
        let [lower_name, lower_email] = [name, email].map(str::to_ascii_lowercase);
        let signed = Signature::new(&lower_name, &lower_email, &Time::new(0, 0)).ok();
        let mapped =
            self.0.as_ref().zip(signed).and_then(|(map, it)| map.resolve_signature(&it).ok());
        let Some(mapped) = mapped else { return (name.to_owned(), email.to_owned()) };
        let proper = |mapped: &[u8], lower: &str, written: &str| match mapped == lower.as_bytes() {
            true => written.to_owned(),
            false => super::messages::shown(mapped),
        };
        (
            proper(mapped.name_bytes(), &lower_name, name),
            proper(mapped.email_bytes(), &lower_email, email),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letter_case_does_not_count() {
        let map = Mailmap::of(
            "One <One@example.invalid>\nTwo <Two@example.invalid> OLD <Old@example.invalid>",
        );
        let resolved = |name, email| <[String; 2]>::from(map.resolve(name, email));
        assert_eq!(resolved("x", "ONE@example.invalid"), ["One", "ONE@example.invalid"]);
        assert_eq!(resolved("Old", "old@example.invalid"), ["Two", "Two@example.invalid"]);
        assert_eq!(resolved("Other", "Old@example.invalid"), ["Other", "Old@example.invalid"]);
    }
}
