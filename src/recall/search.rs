//! Ranks messages and calls by the rare words that they share with a query.

use crate::text::{count, head, in_quotes, one_line, tail};
use crate::transcript::{History, Message, Role};
use regex::{Regex, RegexBuilder};

const MAX_QUERY_BYTES: usize = 500;
const MAX_TERMS: usize = 8;
const MAX_RESULTS: usize = 6;
const EXCERPT_BYTES: usize = 480;

/// A message's own text, or one of its calls.
struct Place<'a> {
    message: &'a Message,
    call: Option<usize>,
}

impl<'a> Place<'a> {
    fn texts(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let call = self.call.map(|index| &self.message.calls[index]);
        let own = call.is_none().then_some([&self.message.text, &self.message.attached]);
        let arguments = call.into_iter().flat_map(|call| &call.arguments).map(|(_, value)| value);
        let output = call.map(|call| &call.output);
        own.into_iter().flatten().chain(output).chain(arguments).map(String::as_str)
    }

    fn label(&self) -> String {
        match self.call.map(|index| (index, &self.message.calls[index])) {
            Some((index, call)) => {
                let (reference, target) = (self.message.call_reference(index), call.target());
                format!("[{reference}] {} {}", call.tool, one_line(target, 100))
            }
            None if self.message.role == Role::Checkpoint => "[m0] earlier summary".into(),
            None => format!("[{}] {}", self.message.reference(), super::speaker(self.message)),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Hit<'a> {
    score: f64,
    /// The weight of the rarest term found, and where it was found.
    best: (f64, &'a str, usize),
}

pub fn search(history: &History, cut_end: usize, query: &str) -> String {
    let query = head(query.trim(), MAX_QUERY_BYTES).trim_matches(['"', '\'', '`']);
    let mut places = Vec::new();
    for message in history.all()[..cut_end].iter().map(|message| &**message) {
        // A summary only repeats the originals, where there are any; so does an earlier recall.
        if message.role != Role::Checkpoint || history.first_shown() == 0 {
            places.push(Place { message, call: None });
        }
        let calls = message.calls.iter().enumerate().filter(|(_, call)| call.tool != "recall");
        places.extend(calls.map(|(index, _)| Place { message, call: Some(index) }));
    }
    let mut ranked = rank(&places, &whole_terms(query));
    if ranked.is_empty() {
        ranked = rank(&places, &fragments(query));
    }
    if ranked.is_empty() {
        return format!("Nothing in the cut history matches {}.", in_quotes(query));
    }
    let excerpts = ranked.iter().take(MAX_RESULTS).map(|(place, hit)| {
        let (_, text, at) = hit.best;
        let (before, after) =
            (tail(&text[..at], EXCERPT_BYTES / 3), head(&text[at..], EXCERPT_BYTES * 2 / 3));
        let quoted = format!("{before}{after}").trim().replace('\n', "\n> ");
        format!("\n\n{}\n> {quoted}", place.label())
    });
    let found = count(ranked.len(), "place");
    format!(
        "{found} found, best first. Recall a reference to read it whole.{}",
        excerpts.collect::<String>()
    )
}

/// The query itself, so that a phrase outranks its scattered words, and its longest words.
fn whole_terms(query: &str) -> Vec<&str> {
    let words =
        query.split_whitespace().map(|word| word.trim_matches(|c| ",;:?!\"'`()".contains(c)));
    longest(std::iter::once(query).chain(words))
}

/// The parts of a path or a dotted name; in scripts without spaces, pairs of characters.
fn fragments(query: &str) -> Vec<&str> {
    let words = query.split(|c: char| !c.is_alphanumeric() && c != '_');
    longest(words.flat_map(|word| {
        let bounds: Vec<usize> =
            word.char_indices().map(|(at, _)| at).chain([word.len()]).collect();
        let is_unspaced = word.chars().any(|c| c.len_utf8() >= 3);
        let pairs = bounds.windows(3).map(|pair| &word[pair[0]..pair[2]]);
        if is_unspaced { pairs.collect() } else { vec![word] }
    }))
}

fn longest<'a>(terms: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let distinct: indexmap::IndexSet<&str> = terms.filter(|term| !term.is_empty()).collect();
    let mut terms: Vec<&str> = distinct.into_iter().collect();
    terms.sort_by_key(|term| std::cmp::Reverse(term.len()));
    terms.truncate(MAX_TERMS);
    terms
}

fn matcher(term: &str) -> Option<Regex> {
    let source = term.split(['/', '\\']).map(regex::escape).collect::<Vec<_>>().join(r"[/\\]");
    // Unicode folding keeps Turkish dotted and dotless i apart from their capitals.
    let source =
        if term.is_ascii() { source } else { source.replace(['i', 'İ', 'ı', 'I'], "[iİı]") };
    RegexBuilder::new(&source).case_insensitive(true).unicode(!term.is_ascii()).build().ok()
}

fn rank<'p, 'a>(places: &'p [Place<'a>], terms: &[&str]) -> Vec<(&'p Place<'a>, Hit<'a>)> {
    let mut hits = vec![Hit::default(); places.len()];
    for (term, regex) in terms.iter().filter_map(|term| Some((term, matcher(term)?))) {
        let found = places.iter().enumerate();
        let found: Vec<_> = found
            .filter_map(|(index, place)| Some((index, best_match(place, term, &regex)?)))
            .collect();
        let rarity = (1.0 + places.len() as f64 / found.len().max(1) as f64).ln();
        for (index, (quality, text, at)) in found {
            let (hit, weight) = (&mut hits[index], rarity * quality);
            hit.score += weight;
            if weight > hit.best.0 {
                hit.best = (weight, text, at);
            }
        }
    }
    let mut ranked: Vec<_> =
        places.iter().zip(hits).rev().filter(|(_, hit)| hit.score > 0.0).collect();
    let worth = |(place, hit): &(&Place, Hit)| {
        hit.score * if place.message.role == Role::User { 1.2 } else { 1.0 }
    };
    ranked.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
    ranked
}

/// A whole word in the same case is the best match; `id` inside `width` is the worst.
fn best_match<'a>(place: &Place<'a>, term: &str, regex: &Regex) -> Option<(f64, &'a str, usize)> {
    const EXAMINED: usize = 12;
    const PERFECT: f64 = 2.0;
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mut best = None;
    for text in place.texts() {
        for found in regex.find_iter(text).take(EXAMINED) {
            let is_whole = !text[..found.start()].ends_with(is_word)
                && !text[found.end()..].starts_with(is_word);
            let quality = 1.0 + 0.8 * f64::from(is_whole) + 0.2 * f64::from(found.as_str() == term);
            if quality >= PERFECT {
                return Some((quality, text, found.start()));
            }
            if best.is_none_or(|(known, _, _)| quality > known) {
                best = Some((quality, text, found.start()));
            }
        }
    }
    best
}
