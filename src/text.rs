//! Measuring, shortening and quoting text.

use std::borrow::Cow;

pub const BYTES_PER_TOKEN: usize = 4;

/// A regular expression that is compiled on first use.
macro_rules! pattern {
    ($source:expr) => {
        once_cell::sync::Lazy::new(|| regex::Regex::new($source).expect("a valid pattern"))
    };
}
pub(crate) use pattern;
pub(crate) type Pattern = once_cell::sync::Lazy<regex::Regex>;

/// The uncalibrated size of a text.
pub fn tokens(text: &str) -> usize {
    text.len().div_ceil(BYTES_PER_TOKEN)
}

/// The longest start of `text` within `max_bytes`.
pub fn head(text: &str, max_bytes: usize) -> &str {
    let end = (0..=max_bytes.min(text.len())).rev().find(|&at| text.is_char_boundary(at));
    &text[..end.unwrap_or(0)]
}

/// The longest end of `text` within `max_bytes`.
pub fn tail(text: &str, max_bytes: usize) -> &str {
    let from = text.len().saturating_sub(max_bytes);
    &text[(from..text.len()).find(|&at| text.is_char_boundary(at)).unwrap_or(text.len())..]
}

/// `text` on one line, with an ellipsis where it passes `max_bytes`.
pub fn one_line(text: &str, max_bytes: usize) -> String {
    let mut line = String::new();
    for word in text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|w| !w.is_empty())
    {
        if !line.is_empty() {
            line.push(' ');
        }
        let part = head(word, max_bytes.saturating_sub(line.len()));
        line.push_str(part);
        if part.len() < word.len() {
            line.push('…');
            break;
        }
    }
    line
}

/// Both ends of `text`, around a marker that says how to get the rest.
pub fn without_middle<'a>(text: &'a str, max_bytes: usize, reference: &str) -> Cow<'a, str> {
    if text.len() <= max_bytes {
        return Cow::Borrowed(text);
    }
    let (start, end) = (head(text, max_bytes * 2 / 3), tail(text, max_bytes / 3));
    let omitted = text.len() - start.len() - end.len();
    Cow::Owned(format!("{start}\n[shortened by {omitted} bytes: recall {reference}]\n{end}"))
}

/// `text` in a code fence that nothing inside it can close.
pub fn fenced(text: &str) -> String {
    static RUN: Pattern = pattern!("```+");
    let fence = "`".repeat(RUN.find_iter(text).map(|run| run.len() + 1).max().unwrap_or(3));
    format!("{fence}\n{}\n{fence}", text.trim_end_matches('\n'))
}

/// `text` in quotes that nothing inside it can close. `{:?}` would also escape the vowel signs of
/// Hindi or Thai.
pub fn in_quotes(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

pub fn without_ansi(text: &str) -> Cow<'_, str> {
    static ESCAPE: Pattern = pattern!(r"\x1b\[[0-9;?]*[A-Za-z]");
    ESCAPE.replace_all(text, "")
}

/// Splits a line after each sentence, so that the pieces join to the line again.
pub fn sentences(line: &str) -> impl Iterator<Item = &str> {
    let mut previous = [' '; 2];
    line.split_inclusive(move |c: char| {
        let ends = "。！？".contains(c)
            || (c == ' ' && ".!?".contains(previous[1]) && !". ".contains(previous[0]));
        previous = [previous[1], c];
        ends
    })
}

/// "1 file", "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Whether a list of words with a space between each holds this one.
pub fn is_one_of(word: &str, list: &str) -> bool {
    let (word, list) = (word.as_bytes(), list.as_bytes());
    let is_at = |start: usize| {
        let rest = list[start..].strip_prefix(word);
        (start == 0 || list[start - 1] == b' ') && matches!(rest, Some([] | [b' ', ..]))
    };
    word.first().is_some_and(|&first| memchr::memchr_iter(first, list).any(is_at))
        && !word.contains(&b' ')
}
