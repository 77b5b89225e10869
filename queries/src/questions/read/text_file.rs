//! Files that are not indexed, such as a licence or a template.

use kg_model::{Language, RepoPath};
use kg_project::{is_secret, language_of};
use kg_reply::{Error, ErrorKind};

use super::Excerpt;
use crate::Context;
use crate::target::{check_lines, path_readings, split_lines};

/// `None` unless `typed` names such a file, or lines of one.
pub(super) fn excerpt(
    context: &Context,
    typed: &str,
    around: u32,
) -> Result<Option<Excerpt>, Error> {
    let (place, lines) =
        split_lines(typed).map_or((typed, None), |(place, lines)| (place, Some(lines)));
    let is_file = |path: &RepoPath| {
        path.on_disk(context.root()).symlink_metadata().is_ok_and(|it| it.is_file())
    };
    let is_other = |path: &RepoPath| {
        !matches!(context.file(path), Ok(Some(_)))
            && !language_of(path).is_some_and(Language::is_code)
            || is_secret(path)
    };
    let Some(file) = path_readings(context, place).into_iter().find(is_file).filter(is_other)
    else {
        return Ok(None);
    };
    // A script named `build` must not hide a function of that name.
    if lines.is_none()
        && !typed.contains(['.', '/', '\\'])
        && !context.symbol_index()?.named(typed)?.is_empty()
    {
        return Ok(None);
    }
    let refused = |why: &str, advice: &str| {
        Error::new(ErrorKind::BadRequest, format!("{file} {why}")).with_advice(advice)
    };
    if is_secret(&file) {
        return Err(refused(
            "may hold secrets, so kg does not show it",
            "open it yourself if you must",
        ));
    }
    if !context.project().is_listed(&file) {
        return Err(refused(
            "is ignored, or behind a link",
            "a `!` rule in .kgignore brings an ignored file back",
        ));
    }
    let text = context.read_listed(&file);
    let text =
        text.map_err(|cause| refused(&format!("cannot be read: {cause}"), "only text files can"))?;
    if let Some(lines) = lines {
        check_lines(typed, &file, lines, text.lines().count() as u32)?;
    }
    let lines = lines.map(|(first, last)| first..=last.unwrap_or(first));
    Ok(Some(Excerpt::of_text(&text, file, lines, around)))
}
