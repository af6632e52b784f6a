//! Checks a handoff against the transcript, and takes out what the transcript does not support.

mod activities;
mod all_clears;
mod authority;
mod blockers;
mod checks;
mod ci;
mod clauses;
mod coverage;
mod deeds;
mod edits;
mod evidence;
mod good_news;
mod mentions;
mod names;
mod news;
mod outcomes;
mod passing;
mod reports;
mod runs;
mod said;
mod terms;

use super::extract::Ledger;
use super::synthesize::layout::Section;
use crate::text::sentences;
use crate::transcript::History;
use clauses::Sentence;
use evidence::Evidence;
use news::News;
use serde::Serialize;
use std::cell::RefCell;
use std::collections::HashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum FindingKind {
    /// A section that the ledger has facts for is absent or empty.
    MissingSection,
    /// A changed file is neither named nor counted.
    UncoveredFile,
    /// An open error is neither shown with its evidence nor counted.
    UncoveredError,
    /// A constraint of the user's is neither quoted nor counted.
    UncoveredConstraint,
    UncoveredGoal,
    /// A file that the transcript never mentions, and that is not proposed as a next step.
    InventedFile,
    /// The work is called done or unblocked while an error or a task is open.
    Contradiction,
    /// A success that no tool result newer than the last relevant edit shows.
    UnsupportedSuccess,
    /// An approval or a rule that the user's words do not contain.
    UnsupportedAuthority,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Finding {
    pub kind: FindingKind,
    /// The sentence at fault, or what is missing.
    pub subject: String,
}

/// A note with its unsupported sentences taken out.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Repair {
    pub note: String,
    pub removed: Vec<Finding>,
}

pub struct Verifier<'a> {
    evidence: Evidence<'a>,
    /// A line is checked again after each repair, and once more in the handoff.
    sound_lines: RefCell<HashSet<String>>,
}

impl<'a> Verifier<'a> {
    pub fn new(history: &'a History, ledger: &'a Ledger) -> Self {
        Self { evidence: Evidence::new(history, ledger), sound_lines: RefCell::default() }
    }

    /// Everything wrong with a handoff that replaces the messages before `start`.
    pub fn verify(&self, handoff: &str, start: usize) -> Vec<Finding> {
        let mut findings = coverage::findings(handoff, self.evidence.ledger, start);
        findings.extend(self.repair(&Section::Notes.find_in(handoff)).removed);
        findings
    }

    /// Repeats until nothing more is found, as a removal can change what its neighbours say.
    pub fn repair(&self, note: &str) -> Repair {
        let mut repair = Repair { note: note.trim().to_owned(), removed: vec![] };
        loop {
            let found = repair.removed.len();
            let lines =
                repair.note.lines().filter_map(|l| self.repair_line(l, &mut repair.removed));
            repair.note = lines.collect::<Vec<_>>().join("\n").trim().to_owned();
            if repair.removed.len() == found {
                return repair;
            }
        }
    }

    fn repair_line(&self, line: &str, removed: &mut Vec<Finding>) -> Option<String> {
        if self.sound_lines.borrow().contains(line) {
            return Some(line.to_owned());
        }
        let mut kept = String::new();
        for sentence in sentences(line) {
            match self.fault(sentence, line) {
                Some(kind) => removed.push(Finding { kind, subject: sentence.trim().to_owned() }),
                None => kept.push_str(sentence),
            }
        }
        let is_whole = kept.len() == line.len();
        if is_whole {
            self.sound_lines.borrow_mut().insert(kept.clone());
        }
        (is_whole || kept.contains(char::is_alphabetic)).then_some(kept)
    }

    fn fault(&self, sentence: &str, line: &str) -> Option<FindingKind> {
        let (sentence, evidence) = (&Sentence::new(sentence, line), &self.evidence);
        if !sentence.text.contains(char::is_alphabetic) {
            return None;
        }
        let news = News::of(sentence.written);
        if mentions::invents_a_file(sentence.written, line, evidence) {
            Some(FindingKind::InventedFile)
        } else if authority::is_unsupported(sentence, news, evidence) {
            Some(FindingKind::UnsupportedAuthority)
        } else {
            good_news::fault(sentence, news, evidence)
        }
    }
}
