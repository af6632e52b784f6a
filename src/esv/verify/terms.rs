//! The words of a claim that can be looked for in the transcript.

use crate::esv::extract::{LINTERS, TEST_RUNNERS, TYPE_CHECKERS};
use crate::text::{head, is_one_of};
use memchr::memmem::Finder;

// A model that repeats itself writes sentences of any length.
const MAX_WORDS: usize = 30;
const SPELLING_BYTES: usize = 500;
const FILLER: &str = "the and for that this with are was were has have had not but all any can \
    should must will would its their they them from into about also only just than then when you \
    user explicitly explicit now out our use using already too well both new did does been being \
    which what there here still run ran runs again after each every everything one two three four \
    five via through over under against get got gave gives came come comes back went goes off as \
    latest last final first current currently existing updated change changes changed edit edits \
    edited code fix fixed fixes work works worked working pass passes passed passing fine clean \
    cleanly green success successful successfully succeeded succeeds correct correctly expected \
    properly completed complete finished done verified confirmed tested checked showed shows shown \
    reported reports found exit exits exited okay good far these those some more other own his her \
    locally local rerun reran retry attempt end step steps point moment yet printed times across \
    newly site app project library";
/// Where or how something ran, which a run elsewhere does not show.
const SETTINGS: &str = "e2e integration smoke staging prod browser simulator emulator \
    windows docker cross race coverage curl fmt";

#[derive(Debug)]
pub struct Term {
    /// The word's start, so that inflections match.
    stem: String,
    finder: Finder<'static>,
    /// A name, a number or an identifier: nobody paraphrases it.
    pub is_exact: bool,
    /// The name of a checker, or of a place where things run.
    pub is_tool: bool,
}

#[derive(Debug)]
pub struct Terms(Vec<Term>);

impl Terms {
    /// `text` is a part of `written` in lower case.
    pub fn of(text: &str, written: &str) -> Self {
        let mut terms: Vec<Term> = Vec::new();
        let written = head(written, SPELLING_BYTES);
        for word in words(text).filter(|word| !is_one_of(word, FILLER)).take(MAX_WORDS) {
            let has_digit = word.contains(|c: char| c.is_ascii_digit());
            if word.len() < 3 && !has_digit && word != "pr" {
                continue;
            }
            let is_tool = [LINTERS, TEST_RUNNERS, TYPE_CHECKERS, SETTINGS]
                .iter()
                .any(|tools| is_one_of(word, tools))
                || opens_as_a_program(word, written);
            let is_a_name = words(written).enumerate().any(|(at, spelled)| {
                let mut capitals = spelled.chars().skip(usize::from(at == 0));
                spelled.eq_ignore_ascii_case(word)
                    && capitals.any(char::is_uppercase)
                    && spelled.contains(char::is_lowercase)
            });
            let is_exact = has_digit || is_tool || is_a_name || word.contains('_');
            let stem = if has_digit || is_tool { word } else { stem(word) };
            if !terms.iter().any(|term| term.stem == stem) {
                terms.push(Term {
                    finder: Finder::new(stem).into_owned(),
                    stem: stem.to_owned(),
                    is_exact,
                    is_tool,
                });
            }
        }
        Self(terms)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Term> {
        self.0.iter()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How many are in this lower-case text.
    pub fn found_in(&self, text: &str) -> usize {
        self.iter().filter(|term| term.is_in(text)).count()
    }

    /// Drops those that these words would match.
    pub fn without(mut self, words: &str) -> Self {
        self.0.retain(|term| !term.is_in(words));
        self
    }
}

impl Term {
    pub fn is_number(&self) -> bool {
        self.stem.starts_with(|c: char| c.is_ascii_digit())
    }

    /// Such as `step2`.
    pub fn is_label(&self) -> bool {
        self.stem.starts_with(char::is_alphabetic)
            && self.stem.ends_with(|c: char| c.is_ascii_digit())
    }

    /// A short stem has to start a word, and a number has to be whole. A longer one may be a part
    /// of an identifier.
    pub fn is_in(&self, text: &str) -> bool {
        self.finder.find_iter(text.as_bytes()).any(|at| {
            let (before, after) = (&text[..at], &text[at + self.stem.len()..]);
            let is_digit = |c: char| c.is_ascii_digit();
            match self.is_number() {
                true => !before.ends_with(is_digit) && !after.starts_with(is_digit),
                false => {
                    self.stem.len() > 4 || !before.ends_with(|c: char| c.is_ascii_alphabetic())
                }
            }
        })
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Only a program's name starts a sentence in lower case.
fn opens_as_a_program(word: &str, written: &str) -> bool {
    let rest = written.trim_start_matches('`').strip_prefix(word);
    rest.is_some_and(|rest| rest.starts_with([' ', '`']))
        && word.starts_with(char::is_alphabetic)
        && !word.ends_with("ed")
        && !word.ends_with("ing")
}

fn stem(word: &str) -> &str {
    let endings = ["ies", "ied", "ing", "ed", "es", "er", "s", "e", "y"];
    let bare = endings.iter().find_map(|end| word.strip_suffix(end).filter(|bare| bare.len() > 2));
    let bare = bare.unwrap_or(word);
    let is_doubled =
        matches!(bare.as_bytes(), [_, _, .., last_but_one, last] if last == last_but_one);
    head(
        bare,
        if word.contains('_') { usize::MAX } else { (bare.len() - usize::from(is_doubled)).min(6) },
    )
}
