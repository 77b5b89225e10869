//! Finds the paths, addresses, requests and names among the words of a line.

use kg_model::routes::METHODS;

use super::{Form, Place, SpelledName, Task};
use crate::words;

const BRACKETS_AND_QUOTES: [char; 12] =
    ['(', ')', '[', ']', '<', '>', '"', '\'', '`', ',', '“', '”'];
const MAX_NAME_BYTES: usize = 200;

impl Task {
    /// `strongest` is the form that a name of several words has here.
    pub(super) fn add_stretch(&mut self, stretch: &str, weight: f32, strongest: Form) {
        let (mut kept, mut before) = (Vec::new(), "");
        for word in stretch.split_whitespace() {
            let is_called = word.contains("()");
            let mut is_address = false;
            for token in word.split(BRACKETS_AND_QUOTES) {
                let token = token.trim_end_matches(['.', ':', ';', '!', '?']);
                if let Some((_, address)) = token.split_once("://") {
                    is_address = true;
                    self.add_address(address, before);
                } else if token.starts_with('/') && place(token).is_none() {
                    self.add_request(token, before);
                } else if let Some(place) = place(token) {
                    // `Cart.total` and `cart.c` look alike, so what has no folder may be either.
                    let is_name_too = place.line.is_none() && !token.contains(['/', '\\', ':']);
                    self.places.push(place);
                    if is_name_too {
                        self.add_names(token, weight, strongest, (is_called, before));
                    }
                } else {
                    self.add_names(token, weight, strongest, (is_called, before));
                }
                before = if token.is_empty() { before } else { token };
            }
            kept.extend((!is_address).then_some(word));
            before = if word.ends_with(['.', '!', '?']) { "" } else { before };
        }
        self.parts.extend((!kept.is_empty()).then(|| (kept.join(" "), weight)));
    }

    /// `address` starts with a host.
    fn add_address(&mut self, address: &str, before: &str) {
        let Some((_, path)) = address.split_once('/') else { return };
        match place(path) {
            Some(place) => self.places.push(place),
            None => self.add_request(&format!("/{path}"), before),
        }
    }

    fn add_request(&mut self, path: &str, before: &str) {
        let path = path.split(['?', '#']).next().unwrap_or(path);
        match METHODS.contains(&before) {
            true => self.requests.push(format!("{before} {path}")),
            false => self.requests.extend((path.len() > 1).then(|| path.to_owned())),
        }
    }

    /// `before` is the last word of the same sentence.
    fn add_names(&mut self, token: &str, weight: f32, strongest: Form, around: (bool, &str)) {
        let (is_called, before) = around;
        let dotted = token.replace("::", ".").replace("->", ".").replace(['#', '\\'], ".");
        for name in dotted.split(|it: char| !it.is_alphanumeric() && !"_.$".contains(it)) {
            let name = name.trim_matches(['.', '$']);
            if name.len() > MAX_NAME_BYTES || name.starts_with(|it: char| it.is_ascii_digit()) {
                continue;
            }
            let letters = words::split(name).filter(|it| it.starts_with(char::is_alphabetic));
            let is_capitalised =
                name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
            let form = match letters.take(2).count() {
                0 => continue,
                _ if strongest == Form::Code || is_called && strongest == Form::Compound => {
                    Form::Code
                }
                2 => strongest,
                _ if is_capitalised && !before.is_empty() => Form::Possible,
                _ => continue,
            };
            self.names.push(SpelledName { text: name.to_owned(), form, weight });
        }
    }
}

/// Reads `a/b.py`, `b.py:12:3`, `b.py#L12-L14` and `b.py::Cart::total`.
fn place(token: &str) -> Option<Place> {
    // A colon in second place is that of a drive, as in `C:\`.
    let end = token.match_indices([':', '#', '?']).map(|it| it.0).find(|&at| at > 1);
    let (path, rest) = token.split_at(end.unwrap_or(token.len()));
    let path = path.replace('\\', "/");
    let name = kg_model::RepoPath::new(path.rsplit('/').next()?)?;
    kg_languages::listed_as(&name).filter(|_| name.extension().is_some())?;
    let digits = rest.trim_start_matches([':', '#', 'L']).split(|it: char| !it.is_ascii_digit());
    let line = digits.take(1).find_map(|it| it.parse().ok());
    let name = rest.strip_prefix("::").and_then(|it| it.split('#').next());
    Some(Place { path, line, name: name.map(|it| it.replace("::", ".")) })
}
