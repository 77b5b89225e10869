//! The English word forms by which Ruby's frameworks lead from one name to another.

/// The singular and plural endings of words, the most special first. One that starts with `_` is a
/// whole word.
#[rustfmt::skip]
const ENDINGS: &[(&str, &str)] = &[
    ("person", "people"), ("child", "children"), ("_man", "_men"), ("woman", "women"),
    ("_mouse", "_mice"), ("_ox", "_oxen"), ("quiz", "quizzes"), ("movie", "movies"),
    ("zombie", "zombies"), ("database", "databases"), ("status", "statuses"), ("alias", "aliases"),
    ("_bus", "_buses"), ("virus", "viri"), ("_axis", "_axes"), ("analysis", "analyses"),
    ("diagnosis", "diagnoses"), ("thesis", "theses"), ("crisis", "crises"), ("matrix", "matrices"),
    ("vertex", "vertices"), ("index", "indices"), ("medium", "media"), ("datum", "data"),
    ("criterium", "criteria"), ("tomato", "tomatoes"), ("shoe", "shoes"), ("cache", "caches"),
    ("life", "lives"), ("wife", "wives"), ("knife", "knives"), ("lf", "lves"), ("ss", "sses"),
    ("x", "xes"), ("ch", "ches"), ("sh", "shes"), ("ay", "ays"), ("ey", "eys"), ("oy", "oys"),
    ("uy", "uys"), ("y", "ies"), ("", "s"),
];
const UNCOUNTABLE: &[&str] = &[
    "equipment",
    "information",
    "rice",
    "money",
    "species",
    "series",
    "fish",
    "sheep",
    "jeans",
    "police",
    "news",
];

/// `stories` for `story`. A plural stays as it is.
pub fn plural(word: &str) -> String {
    match singular(word) == word {
        true => with_ending(word, ENDINGS.iter().copied()),
        false => word.to_owned(),
    }
}

/// `story` for `stories`. A singular stays as it is.
pub fn singular(word: &str) -> String {
    let kept = ENDINGS.iter().filter(|it| it.0.ends_with('s')).map(|it| (it.0, it.0));
    with_ending(word, kept.chain(ENDINGS.iter().map(|it| (it.1, it.0))))
}

/// `HatRequest` for `hat_request`.
pub fn camel_case(word: &str) -> String {
    let parts = word.split('_').map(str::chars);
    parts
        .flat_map(|mut it| it.next().map(|c| c.to_ascii_uppercase()).into_iter().chain(it))
        .collect()
}

/// `api/hat_request` for the qualified name `API.HatRequest`.
pub fn snake_case(name: &str) -> String {
    let (letters, mut snake) = (Vec::from_iter(name.chars()), String::new());
    for (at, &letter) in letters.iter().enumerate() {
        let before = at.checked_sub(1).map_or('.', |it| letters[it]);
        let starts_word = letter.is_uppercase()
            && before.is_alphanumeric()
            && (!before.is_uppercase() || letters.get(at + 1).is_some_and(|it| it.is_lowercase()));
        snake.extend(starts_word.then_some('_'));
        snake.push(if letter == '.' { '/' } else { letter.to_ascii_lowercase() });
    }
    snake
}

fn with_ending<'a>(word: &str, mut changes: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    if UNCOUNTABLE.contains(&word.rsplit('_').next().unwrap_or(word)) {
        return word.to_owned();
    }
    let marked = format!("_{word}");
    let changed = changes.find_map(|(old, new)| Some([marked.strip_suffix(old)?, new].concat()));
    changed.unwrap_or(marked)[1..].to_owned()
}
