//! Grounds for saying that something went well, in whatever words.

use super::checks;
use super::clauses::{Sentence, is_in_the_past};
use super::evidence::{Evidence, Exhibit};
use super::reports::{is_dated, owns_up};
use super::runs::{could_show, is_of_file_work};
use super::terms::Terms;
use crate::esv::extract::Purpose;
use crate::text::{Pattern, pattern};

static WITNESSED: Pattern = pattern!(concat!(
    r"(?-u)^(?:i |i've |also |manually |then )*(?:checked|confirmed|verified|compared|tested",
    r"|tried it|clicked|watched|reproduced|executed|opened|hit the|re-?ran|ran)\b",
    r"|\b(?:was|were) (?:confirmed|measured|verified)\b|^(?:the )?tests? (?:confirm|show)",
));
static PRESENT: Pattern = pattern!(r"(?-u)\b(?:now|still|current|after|again|re-?ran|rerun)\b");
static EDITING: Pattern = pattern!(concat!(
    r"(?-u)\b(?:edits?|patch(?:es)?|rewrites?|rename|refactor)\b[ -~]* applied",
    r"|\bpatched\b|^applied:",
));
/// No output is expected to hold these.
pub const REPORTING_WORDS: &str = "search grep finds printed matches matched remaining references \
    output fine earlier second resolved gone implementation task feature request closing report \
    summary reply";

/// The writer says to have seen it, so a run that only fits loosely will not do.
pub fn is_witnessed(text: &str) -> bool {
    WITNESSED.is_match(text)
}

pub fn has_grounds(sentence: &Sentence, evidence: &Evidence) -> bool {
    let terms = Terms::of(&sentence.text, sentence.written).without(REPORTING_WORDS);
    (terms.is_empty() && !is_witnessed(&sentence.text))
        || is_about_files(&sentence.text, &terms, evidence)
        || is_about_earlier_checks(sentence, evidence)
        || is_shown_by_a_success(sentence, &terms, evidence)
        || is_read_off_any_run(sentence, &terms, evidence)
}

fn is_about_files(text: &str, terms: &Terms, evidence: &Evidence) -> bool {
    let is_of_edits = EDITING.is_match(text) && !evidence.ledger.has_failed_edit;
    is_of_file_work(text) || (is_of_edits && evidence.last_edit_about(terms).is_some())
}

fn is_about_earlier_checks(sentence: &Sentence, evidence: &Evidence) -> bool {
    let checks = checks::named_in(&sentence.text);
    let has_passed = |&kind| evidence.ledger.last_success(kind).is_some();
    is_dated(sentence) && !checks.is_empty() && checks.iter().all(has_passed)
}

fn is_shown_by_a_success(sentence: &Sentence, terms: &Terms, evidence: &Evidence) -> bool {
    let (text, ledger) = (&sentence.text, evidence.ledger);
    let is_of_the_past = is_in_the_past(text) && !PRESENT.is_match(text);
    let is_of_the_latest = is_witnessed(text) && !is_dated(sentence);
    evidence.exhibits().iter().any(|each| {
        each.has_worked()
            && could_show(each, text)
            && (is_of_the_past || !ledger.is_outdated(each.run))
            && !(is_of_the_latest && ledger.has_edit_since(each.run))
            && each.covers(terms)
    })
}

/// "12 passed, 1 failed" and other figures may come from a run that failed.
fn is_read_off_any_run(sentence: &Sentence, terms: &Terms, evidence: &Evidence) -> bool {
    let has_figures = terms.iter().filter(|term| term.is_number()).count() > 2;
    let is_a_tally = owns_up(sentence);
    evidence.exhibits().iter().any(|each: &Exhibit| {
        (has_figures && each.run.purpose == Purpose::Work && each.covers(terms))
            || (is_a_tally && !each.has_worked() && each.holds(terms) * 2 >= terms.len())
            || (each.is_open && each.passes_in_part(terms))
    })
}
