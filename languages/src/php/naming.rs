//! How the names of models, tables and attributes follow from one another.

const IRREGULAR: &[(&str, &str)] = &[
    ("people", "person"),
    ("children", "child"),
    ("women", "woman"),
    ("movies", "movie"),
    ("cookies", "cookie"),
    ("quizzes", "quiz"),
    ("caches", "cache"),
    ("statuses", "status"),
    ("aliases", "alias"),
    ("bonuses", "bonus"),
    ("campuses", "campus"),
    ("analyses", "analysis"),
    ("indices", "index"),
    ("heroes", "hero"),
    ("shelves", "shelf"),
    ("menus", "menu"),
    ("series", "series"),
    ("species", "species"),
    ("news", "news"),
];

/// `blog_posts` gives `BlogPost`, and so does `blog_post`.
pub fn model_of_table(table: &str) -> String {
    studly(&singular(table))
}

/// A word that is singular already stays as it is.
pub fn singular(word: &str) -> String {
    let irregular = |(many, one): &(&str, &str)| Some(word.strip_suffix(many)?.to_owned() + one);
    let ends = |ends: &[&str]| ends.iter().any(|it| word.ends_with(it));
    match IRREGULAR.iter().find_map(irregular) {
        Some(one) => one,
        None if ends(&["ies"]) => word[..word.len() - 3].to_owned() + "y",
        None if ends(&["sses", "shes", "ches", "xes"]) => word[..word.len() - 2].to_owned(),
        None if ends(&["ss", "us", "sis", "alias"]) => word.to_owned(),
        None => word.strip_suffix('s').unwrap_or(word).to_owned(),
    }
}

/// `door_sign` and `door-sign` give `DoorSign`.
pub fn studly(name: &str) -> String {
    let capitalised = |word: &str| {
        let mut letters = word.chars();
        String::from_iter(
            letters.next().map(|it| it.to_ascii_uppercase()).into_iter().chain(letters),
        )
    };
    name.split(['_', '-']).map(capitalised).collect()
}

/// `door_sign` gives `doorSign`.
pub fn camel(name: &str) -> String {
    let mut name = studly(name);
    name.get_mut(..1).into_iter().for_each(str::make_ascii_lowercase);
    name
}

/// `DoorSign` gives `door_sign`.
pub fn snake(name: &str) -> String {
    let mut words = String::new();
    for letter in name.chars() {
        words.extend((letter.is_ascii_uppercase() && !words.is_empty()).then_some('_'));
        words.push(letter.to_ascii_lowercase());
    }
    words
}
