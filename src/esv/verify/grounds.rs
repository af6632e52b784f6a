//! Good news in any wording, which stays only if the transcript gives grounds for it.

use super::blockers::{self, TROUBLE_WORDS};
use super::clauses::{Sentence, is_in_the_past};
use super::evidence::{Evidence, Exhibit};
use super::reports::{is_dated, owns_up};
use super::runs::{could_show, is_of_file_work};
use super::terms::Terms;
use super::{checks, deeds};
use crate::esv::extract::Purpose;
use crate::text::{Pattern, pattern};

/// The writer says to have seen it, which some run about nearly all of it has to show.
static WITNESSED: Pattern = pattern!(concat!(
    r"(?-u)^(?:i |i've |also |manually |then )*(?:checked|confirmed|verified|compared|tested",
    r"|tried it|clicked|watched|reproduced|executed|opened|hit the|re-?ran|ran)\b",
));
static PRESENT: Pattern = pattern!(r"(?-u)\b(?:now|still|current|after|again|re-?ran|rerun)\b");
static OBSERVED: Pattern = pattern!(
    r"(?-u)\b(?:finds|found|printed|prints|reports|showed|shows|contains|appears|0 (?:fail|error))"
);
static EDITING: Pattern = pattern!(
    r"(?-u)\b(?:edits?|patch(?:es)?|rewrites?|rename|refactor)\b[ -~]* applied|\bpatched\b|^applied:"
);
static MENDED: Pattern = pattern!(r"(?-u)\b(?:fixed|(?:re)?solved|gone|cleared|no longer)\b");
/// Nothing that a tool prints could show these.
static OWN_THINKING: Pattern =
    pattern!(r"(?-u)^(?:the )?(?:research|exploration|investigation|reading|no dead ends?)\b");
const REPORTING_WORDS: &str = "search grep finds printed matches matched remaining references \
    output fine earlier second resolved gone implementation task feature request closing report summary reply";

pub fn is_witnessed(text: &str) -> bool {
    WITNESSED.is_match(text)
}

/// Whether a run shows that it went well. `is_matched`: the rules have found one that fits.
pub fn for_an_outcome(sentence: &Sentence, is_matched: bool, evidence: &Evidence) -> bool {
    let text = &sentence.text;
    let terms = Terms::of(text, sentence.written).without(REPORTING_WORDS);
    if (is_matched && !is_witnessed(text)) || is_of_file_work(text) {
        return true;
    }
    let is_of_the_past = is_in_the_past(text) && !PRESENT.is_match(text);
    let is_of_the_latest = is_witnessed(text) && !is_dated(sentence);
    let shows = |each: &Exhibit| {
        each.has_worked()
            && could_show(each, text)
            && (is_of_the_past || !evidence.ledger.is_outdated(each.run))
            && !(is_of_the_latest && evidence.ledger.has_edit_since(each.run))
            && covers(each, &terms)
    };
    // "12 passed, 1 failed" is read off a run that failed.
    let is_its_tally = |each: &Exhibit| !each.has_worked() && each.holds(&terms) * 2 >= terms.len();
    let (runs, checks) = (evidence.exhibits(), checks::named_in(text));
    let has_figures = terms.iter().filter(|term| term.is_number()).count() > 2;
    let is_of_edits = || EDITING.is_match(text) && !evidence.ledger.has_failed_edit;
    let has_passed = |&kind| evidence.ledger.last_success(kind).is_some();
    (terms.is_empty() && !is_witnessed(text))
        || (is_dated(sentence) && !checks.is_empty() && checks.iter().all(has_passed))
        || runs.iter().any(shows)
        || (has_figures
            && runs.iter().any(|each| each.run.purpose == Purpose::Work && covers(each, &terms)))
        || (is_of_edits() && evidence.last_edit_about(&terms).is_some())
        || (owns_up(sentence) && runs.iter().any(is_its_tally))
        || evidence.failures().any(|each| each.passes_in_part(&terms))
}

/// Whether anything shows that the work, or the trouble, is over.
pub fn for_an_all_clear(sentence: &Sentence, evidence: &Evidence) -> bool {
    let Evidence { history, ledger, .. } = *evidence;
    let text = &sentence.text;
    let terms = Terms::of(text, sentence.written).without(TROUBLE_WORDS).without(REPORTING_WORDS);
    // For "no blockers" the list of open errors is enough, and the rules have seen to that.
    if OWN_THINKING.is_match(text)
        || blockers::is_qualified(text)
        || (terms.is_empty() && blockers::denies_errors(text))
    {
        return true;
    }
    if let Some(is_so) = deeds::leaves_nothing_behind(text, evidence) {
        return is_so;
    }
    let is_current = |each: &Exhibit| each.has_worked() && !ledger.is_outdated(each.run);
    let is_observed = OBSERVED.is_match(text);
    let fits_a_failure = |held: usize| evidence.failures().any(|each| each.holds(&terms) >= held);
    let shows = |each: &Exhibit| {
        is_observed
            && is_current(each)
            && could_show(each, text)
            && covers(each, &terms)
            && terms.len() > 1
            && !fits_a_failure(each.holds(&terms))
    };
    let was_resolved = |each: &Exhibit| {
        each.is_resolved
            && each.is_check()
            && MENDED.is_match(text)
            && !blockers::calls_it_done(text)
            && {
                let held = each.holds(&terms);
                held > 0 && held * 3 >= terms.len() * 2 && !fits_a_failure(held)
            }
    };
    let runs = evidence.exhibits();
    let newest = runs.iter().rfind(|each| each.run.purpose == Purpose::Work);
    let has_asked =
        history.all().last().is_some_and(|last| last.text.trim_end().ends_with(['?', '？']));
    let is_turn_over = !history.is_mid_turn() && !history.has_waiting_prompt() && !has_asked;
    let is_settled = !evidence.has_open_work()
        && newest.is_some_and(|each| {
            is_current(each) && (is_turn_over || (each.is_check() && terms.is_empty()))
        });
    // "No lint errors."
    let checks = checks::named_in(text);
    let has_passed = |&kind| ledger.last_success(kind).is_some_and(|run| !ledger.is_outdated(run));
    let is_of_checks = terms.len() <= checks.len() && blockers::denies_errors(text);
    is_settled
        || (is_of_checks && checks.iter().all(has_passed))
        || runs.iter().any(|each| shows(each) || was_resolved(each))
}

/// Two thirds of its words, and every name and number.
fn covers(each: &Exhibit, terms: &Terms) -> bool {
    each.holds(terms) * 3 >= (terms.len() * 2).max(1)
        && terms.iter().all(|term| !term.is_exact || each.mentions(term))
}
