//! A sentence as the places of its weights. The build script learns with this same code.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub const SLOTS: usize = 1 << 18;
/// Weights are stored as bytes, in this many steps to one.
pub const STEPS: f32 = 100.0;
const MAX_WORDS: usize = 60;
const STEM_BYTES: usize = 5;
/// They change what any later word means: "no … left", "all … remain".
const PIVOTS: [&str; 11] =
    ["no", "nothing", "not", "all", "is", "are", "and", "only", "still", "so", ":"];

/// Each word: alone, by its stem, with the words before it, and with what governs it.
pub fn slots(sentence: &str) -> Vec<usize> {
    let text = sentence.to_lowercase().replace('’', "'").replace("n't", " not");
    let hash = |word: &str| xxh3_64(word.as_bytes());
    let mut slots = Vec::with_capacity(256);
    // More copies let a feature count for more.
    let mut add = |kind: u64, copies: u64, one: u64, other: u64| {
        let pair = xxh3_64_with_seed(&one.to_le_bytes(), other.wrapping_add(kind));
        slots.extend((0..copies).map(|copy| (pair.wrapping_add(copy) % SLOTS as u64) as usize));
    };
    // What is likely before a word is read.
    add(0, 4, 0, 0);
    let (mut earlier, mut last) = ("^", "^");
    let (mut governor, mut pivots) = (None, Vec::new());
    for text in words(&text).take(MAX_WORDS).chain(["$"]) {
        let (word, stem) = (hash(text), xxh3_64(&text.as_bytes()[..text.len().min(STEM_BYTES)]));
        let opens_a_clause = matches!(last, "," | ";" | ":" | "and" | "but" | "so");
        add(1, 1, word, 0);
        add(2, 1, stem, 0);
        add(3, 1, word, hash(last));
        add(4, 1, word, hash(earlier));
        add(5, 1, word, hash(form(last)));
        add(6, 1, hash(form(text)), hash(last));
        add(7, if last == "^" { 4 } else { 0 }, stem, 0);
        add(8, if opens_a_clause { 2 } else { 0 }, word, 0);
        add(9, if matches!(text, "$" | "," | ";") { 2 } else { 0 }, hash(last), 0);
        add(10, if form(text) == "un-" { 3 } else { 0 }, 0, 0);
        governor.iter().for_each(|&governor| add(11, 1, stem, governor));
        pivots.iter().for_each(|&pivot| add(12, 1, stem, pivot));
        governor = match text {
            "," | ";" | ":" | "and" | "but" | "so" => None,
            "no" | "nothing" | "none" | "without" | "zero" | "neither" => Some(hash("no")),
            "not" | "never" | "only" | "already" | "all" | "every" => Some(word),
            _ => governor,
        };
        if PIVOTS.contains(&text) && !pivots.contains(&word) {
            pivots.push(word);
        }
        (earlier, last) = (last, text);
    }
    slots.sort_unstable();
    slots.dedup();
    slots
}

/// All numbers are one word, and so are all paths and identifiers.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split_whitespace().flat_map(|piece| {
        let end = piece.trim_end_matches(['*', '`', '"', ')']);
        let mark = end.ends_with([',', ';', ':']).then(|| &end[end.len() - 1..]);
        [piece.trim_matches(|c: char| !c.is_alphanumeric())].into_iter().chain(mark)
    });
    pieces.filter(|word| !word.is_empty()).map(|word| match word {
        "0" => "zero",
        _ if word.starts_with(char::is_numeric) => "#",
        _ if word.contains(|c: char| "./_@".contains(c) || c.is_numeric()) => "_",
        _ => word,
    })
}

/// A word of grammar is itself; any other is its ending.
fn form(word: &str) -> &str {
    match word {
        "the" | "a" | "an" | "no" | "not" | "nothing" | "none" | "is" | "are" | "was" | "were"
        | "has" | "have" | "had" | "and" | "but" | "so" | "with" | "without" | "to" | "of"
        | "in" | "on" | "for" | "now" | "still" | "yet" | "only" | "all" | "every" | "already"
        | "it" | "that" | "if" | "then" | "will" | "must" | "should" | "be" | "been" | "after"
        | "before" | "any" | "longer" | "i" | "," | ";" | ":" | "#" | "_" | "$" => word,
        _ if word.starts_with("un")
            && !word.starts_with("uni")
            && !matches!(word, "under" | "until") =>
        {
            "un-"
        }
        _ => ["ed", "ing", "ly", "s"].into_iter().find(|end| word.ends_with(end)).unwrap_or("-"),
    }
}
