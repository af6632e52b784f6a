//! Fits what the user said into a budget, giving up the least valuable text first.

use super::layout::{LEFT_OUT_TOKENS, left_out};
use crate::esv::extract::words::cued_sentences;
use crate::esv::extract::{Channel, Rank, Words};
use crate::esv::redact::{redact, redacted_line};
use crate::text::{
    count, fenced, head, in_quotes, one_line, sentences, tail, tokens, without_middle,
};
use std::collections::HashSet;

/// Longer messages are shortened before any message is dropped.
const LONG_BYTES: usize = 700;
const PASTED_RUN_LINES: usize = 4;
const PROPOSAL_BYTES: usize = 200;
/// Replies this recent keep their proposal for as long as they are kept themselves.
const RECENT: usize = 4;

struct Entry<'a> {
    words: &'a Words,
    text: String,
    context: String,
    is_kept: bool,
}

impl Entry<'_> {
    fn tokens(&self) -> usize {
        let frame = if self.text.contains('\n') { 12 } else { 3 };
        if self.is_kept { (self.text.len() + self.context.len() + frame).div_ceil(4) } else { 0 }
    }

    fn render(&self) -> String {
        if self.text.contains(['\n', '\r']) {
            return format!("-{}\n{}", self.context, fenced(&self.text));
        }
        format!("-{} {}", self.context, self.text)
    }
}

/// What the words answer. It is the assistant's text, so it is labelled and redacted.
fn context(words: &Words, max_bytes: usize) -> String {
    let Some(answers) = words.answers.as_deref() else { return String::new() };
    match words.channel {
        Channel::Answer => {
            format!(" (asked {})", in_quotes(&redacted_line(answers, max_bytes * 3 / 2)))
        }
        Channel::Refusal => format!(" (refusing {})", in_quotes(&redacted_line(answers, 100))),
        Channel::Prompt => {
            let proposal = one_line(&redact(answers), usize::MAX);
            let end = tail(&proposal, max_bytes);
            let ellipsis = if end.len() < proposal.len() { "…" } else { "" };
            format!(" (after your \"{ellipsis}{end}\")")
        }
    }
}

/// The section, and how much of it counts against the budget. `newest` is exempt, and whole up
/// to the given number of bytes.
pub fn render(all: &[&Words], newest: Option<(usize, usize)>, budget: usize) -> (String, usize) {
    let is_newest = |words: &Words| {
        words.channel == Channel::Prompt && newest.is_some_and(|(at, _)| at == words.at)
    };
    let mut seen = HashSet::new();
    let mut entries = Vec::new();
    let mut exempt = None;
    for words in all.iter().rev().filter(|words| seen.insert((&words.text, &words.answers))) {
        let entry =
            |text: &str, context| Entry { words, text: text.into(), context, is_kept: true };
        match newest {
            Some((_, max_bytes)) if is_newest(words) => {
                let text = without_middle(words.text.trim(), max_bytes, &words.reference);
                exempt = Some(entry(&text, context(words, usize::MAX / 4)));
            }
            _ if words.rank == Rank::Acknowledgement => {
                entries.push(entry(words.text.trim(), String::new()))
            }
            _ => entries.push(entry(words.text.trim(), context(words, PROPOSAL_BYTES))),
        }
    }
    entries.reverse();
    let used = shrink(&mut entries, budget.saturating_sub(LEFT_OUT_TOKENS));

    let dropped = entries.iter().filter(|entry| !entry.is_kept).count();
    entries.extend(exempt);
    entries.sort_by_key(|entry| entry.words.at);
    let counted = (dropped > 0).then(|| left_out(dropped, "earlier message"));
    let kept = entries.iter().filter(|entry| entry.is_kept).map(Entry::render);
    (counted.into_iter().chain(kept).collect::<Vec<_>>().join("\n"), used + LEFT_OUT_TOKENS)
}

fn shrink(entries: &mut [Entry], budget: usize) -> usize {
    let mut total: usize = entries.iter().map(Entry::tokens).sum();
    // Standing rules tend to come first, and live context last: the middle goes first.
    let mut order: Vec<usize> = (0..entries.len()).collect();
    let length = entries.len();
    order.sort_by_key(|&at| (entries[at].words.rank, usize::MAX - at.min(length - 1 - at)));
    type Step<'a> = &'a dyn Fn(&mut Entry, usize);
    let steps: [Step; 6] = [
        &|entry, _| entry.text = without_pasted(&entry.text, &entry.words.reference),
        &|entry, _| entry.is_kept = entry.words.rank != Rank::Acknowledgement,
        &|entry, at| {
            if entry.words.rank != Rank::Decision && at + RECENT < length {
                entry.context.clear();
            }
        },
        &|entry, _| entry.text = gist(&entry.text, &entry.words.reference),
        &|entry, at| {
            if !entry.context.is_empty() && at + RECENT < length {
                entry.context = context(entry.words, PROPOSAL_BYTES / 3);
            }
        },
        &|entry, _| entry.is_kept = false,
    ];
    for step in steps {
        for &at in &order {
            if total <= budget {
                return total;
            }
            total -= entries[at].tokens();
            step(&mut entries[at], at);
            total += entries[at].tokens();
        }
    }
    total
}

/// Prose is mostly letters and spaces in any script; logs and code are not.
fn looks_pasted(line: &str) -> bool {
    let is_symbol = |c: &char| c.is_ascii_digit() || "{}[]()<>=;:/\\|_$#@│─".contains(*c);
    let is_list_item = line.trim_start().starts_with(['-', '*'])
        || line.trim_start().trim_start_matches(char::is_numeric).starts_with(". ");
    let sample = head(line, 400);
    let is_dense = sample.chars().filter(is_symbol).count() * 7 > sample.chars().count();
    let is_word =
        |word: &&str| word.trim_end_matches(['.', ',', '!', '?']).chars().all(char::is_alphabetic);
    let is_wordy = sample.split_whitespace().filter(is_word).count() * 3
        >= sample.split_whitespace().count() * 2;
    !is_list_item && ((is_dense && !is_wordy) || line.starts_with("    ") || line.starts_with('\t'))
}

/// Replaces each long run of fenced or log-like lines with its first line and a count.
fn without_pasted(text: &str, reference: &str) -> String {
    if text.len() <= LONG_BYTES {
        return text.to_owned();
    }
    let (mut is_fenced, mut was_pasted) = (false, false);
    let mut classify = |line: &str| {
        let is_fence = line.trim_start().starts_with("```");
        is_fenced ^= is_fence;
        if !line.trim().is_empty() {
            was_pasted = is_fence || is_fenced || looks_pasted(line);
        }
        was_pasted
    };
    let lines: Vec<(&str, bool)> = text.lines().map(|line| (line, classify(line))).collect();
    let runs = lines.chunk_by(|a, b| a.1 == b.1).map(|run| match run {
        [(first, true), rest @ ..] if run.len() >= PASTED_RUN_LINES => {
            let first = if first.starts_with("```") { "" } else { head(first, 160) };
            format!("{first} [{}: recall {reference}]", count(rest.len(), "pasted line"))
        }
        _ => run.iter().map(|(line, _)| *line).collect::<Vec<_>>().join("\n"),
    });
    runs.collect::<Vec<_>>().join("\n")
}

/// The opening, the sentences with a cue, and the close of a long message.
fn gist(text: &str, reference: &str) -> String {
    if text.len() <= LONG_BYTES {
        return text.to_owned();
    }
    let (opening, close) = (head(text, 200), tail(text, 200));
    let close =
        sentences(close).nth(1).and_then(|s| close.find(s)).map_or(close, |at| &close[at..]);
    let cued = cued_sentences(text).map(str::trim).filter(|sentence| {
        tokens(sentence) <= 100 && !opening.contains(sentence) && !close.contains(sentence)
    });
    let parts: Vec<&str> = [opening].into_iter().chain(cued.take(12)).chain([close]).collect();
    let gist = format!("{} [shortened: recall {reference}]", parts.join(" … "));
    if gist.len() < text.len() { gist } else { text.to_owned() }
}
