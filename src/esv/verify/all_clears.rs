//! Grounds for saying that the work, or some trouble, is over.

use super::blockers::{self, TROUBLE_WORDS};
use super::clauses::Sentence;
use super::evidence::{Evidence, Exhibit};
use super::outcomes::REPORTING_WORDS;
use super::runs::could_show;
use super::terms::Terms;
use super::{checks, deeds};
use crate::text::{Pattern, pattern};

static OBSERVED: Pattern = pattern!(
    r"(?-u)\b(?:finds|found|printed|prints|reports|showed|shows|contains|appears|0 (?:fail|error))"
);
static MENDED: Pattern = pattern!(r"(?-u)\b(?:fixed|(?:re)?solved|gone|cleared|no longer)\b");
static MENDING: Pattern = pattern!(concat!(
    r"(?-u)\b(?:fixed|(?:re)?solved|cleared|cured) (?:the|every|all) (?:[\w-]+ ){0,3}(?:error",
    r"|problem|failure)|\b(?:error|problem|failure) (?:has )?cleared|\bgot rid of the",
));
/// Nothing that a tool prints could show these.
static OWN_THINKING: Pattern =
    pattern!(r"(?-u)^(?:the )?(?:research|exploration|investigation|reading|no dead ends?)\b");

/// Wording that is one, whatever else the sentence reports.
pub fn is_plain(sentence: &Sentence, evidence: &Evidence) -> bool {
    let text = &sentence.text;
    // "It no longer traps" may describe a design, but not beside a run where it still does.
    let is_about_a_failure = || {
        let terms = Terms::of(text, sentence.written).without(TROUBLE_WORDS);
        evidence.failures().any(|each| each.holds_most(&terms))
    };
    blockers::calls_it_done(text)
        || MENDING.is_match(text)
        || (text.contains("no longer") && is_about_a_failure())
}

pub fn has_grounds(sentence: &Sentence, evidence: &Evidence) -> bool {
    let text = &sentence.text;
    if OWN_THINKING.is_match(text) || blockers::is_qualified(text) {
        return true;
    }
    let terms = Terms::of(text, sentence.written).without(TROUBLE_WORDS).without(REPORTING_WORDS);
    deeds::leaves_nothing_behind(text, evidence).unwrap_or_else(|| {
        is_only_about_errors(text, &terms, evidence)
            || has_work_ended(&terms, evidence)
            || is_shown_by_a_run(text, &terms, evidence)
    })
}

/// "No blockers" has been held against the open errors, and "no lint errors" needs a lint.
fn is_only_about_errors(text: &str, terms: &Terms, evidence: &Evidence) -> bool {
    let (checks, ledger) = (checks::named_in(text), evidence.ledger);
    let has_passed = |&kind| ledger.last_success(kind).is_some_and(|run| !ledger.is_outdated(run));
    blockers::denies_errors(text)
        && (terms.is_empty() || (terms.len() <= checks.len() && checks.iter().all(has_passed)))
}

/// Nothing is open, the last run worked, and the agent has given its answer. Right after a check,
/// a claim that names nothing need not wait for that.
fn has_work_ended(terms: &Terms, evidence: &Evidence) -> bool {
    let history = evidence.history;
    let has_asked =
        history.all().last().is_some_and(|last| last.text.trim_end().ends_with(['?', '？']));
    let is_turn_over = !history.is_mid_turn() && !history.has_waiting_prompt() && !has_asked;
    let ends_it = |each: &Exhibit| is_turn_over || (each.is_check() && terms.is_empty());
    !evidence.has_open_work() && evidence.standing_work().is_some_and(ends_it)
}

/// A search that found nothing, or a check that failed over this and has passed since.
fn is_shown_by_a_run(text: &str, terms: &Terms, evidence: &Evidence) -> bool {
    let is_observed = OBSERVED.is_match(text) && terms.len() > 1;
    let is_mended = MENDED.is_match(text) && !blockers::calls_it_done(text);
    let shows = |each: &Exhibit| {
        is_observed && evidence.still_holds(each) && could_show(each, text) && each.covers(terms)
    };
    let had_it =
        |each: &Exhibit| is_mended && each.is_resolved && each.is_check() && each.holds_most(terms);
    evidence
        .exhibits()
        .iter()
        .filter(|each| shows(each) || had_it(each))
        .any(|each| evidence.failures().all(|failure| failure.holds(terms) < each.holds(terms)))
}
