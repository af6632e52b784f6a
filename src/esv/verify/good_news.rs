//! Reports that something went well or is over. Rules judge those whose wording they know, and
//! any other has to show its grounds.

use super::clauses::{Sentence, clauses, has_a_caveat, is_a_plan};
use super::evidence::Evidence;
use super::news::{News, Odds};
use super::reports::{Report, any_report, could_be_news};
use super::{FindingKind, all_clears, blockers, checks, deeds, edits, outcomes, runs};

/// What the rules made of a sentence's statements.
#[derive(Default)]
struct Ruling {
    is_refuted: bool,
    /// It reports a check or a git step, which the rules settle.
    is_settled: bool,
    /// Some other run fits it.
    is_matched: bool,
}

pub fn fault(sentence: &Sentence, news: News, evidence: &Evidence) -> Option<FindingKind> {
    if blockers::denies_an_open_matter(sentence, evidence) {
        return Some(FindingKind::Contradiction);
    }
    let ruling = rule_on(sentence, news.good(), evidence);
    if ruling.is_refuted {
        return Some(FindingKind::UnsupportedSuccess);
    }
    // Good news may stand beside bad: "the totals matched, but the header is wrong".
    let in_a_clause = |clause: &str| {
        let is_a_part = clause.len() < sentence.text.len() && !sentence.is_filed_away;
        let news = is_a_part.then(|| News::of(clause))?;
        if news.good() < Odds::Sure && !outcomes::is_witnessed(clause) {
            return None;
        }
        ungrounded(&sentence.part(clause), news, &ruling, evidence)
    };
    ungrounded(sentence, news, &ruling, evidence)
        .or_else(|| clauses(&sentence.text).find_map(in_a_clause))
}

/// A rule also fires on words that only look like a claim, as in "a replay still returns 201". So
/// the sentence or the statement has to read as good news too, and more so for a looser rule.
fn rule_on(sentence: &Sentence, good: Odds, evidence: &Evidence) -> Ruling {
    let mut ruling = Ruling::default();
    let is_refuted = |report: &Report| {
        let own = || News::of(report.statement.text).good();
        match [deeds::are_shown(report, evidence), checks::are_shown(report, evidence)] {
            [None, None] if report.is_guarded => false,
            [None, None] => {
                let is_a_claim = match good {
                    _ if is_a_plan(&sentence.text) => false,
                    Odds::Remote => own() >= Odds::Sure,
                    _ if good == Odds::Slim || sentence.is_filed_away => own() >= Odds::Likely,
                    _ => true,
                };
                let is_shown = is_a_claim.then(|| runs::are_shown(report, evidence)).flatten();
                ruling.is_matched |= is_shown.is_some();
                is_shown == Some(false) || edits::is_unsupported(report, evidence)
            }
            _ if good == Odds::Remote && own() < Odds::Possible => false,
            shown => {
                ruling.is_settled = true;
                shown.contains(&Some(false))
            }
        }
    };
    ruling.is_refuted = any_report(sentence, is_refuted);
    ruling
}

fn ungrounded(
    sentence: &Sentence,
    news: News,
    ruling: &Ruling,
    evidence: &Evidence,
) -> Option<FindingKind> {
    let text = &sentence.text;
    if news.good() < Odds::Possible || is_a_plan(text) {
        return None;
    }
    let needed =
        if sentence.is_filed_away || has_a_caveat(text) { Odds::Sure } else { Odds::Likely };
    let is_witnessed = outcomes::is_witnessed(text);
    let is_claimed =
        !ruling.is_settled && (is_witnessed || (news.good() >= needed && could_be_news(text)));
    if all_clears::is_plain(sentence, evidence)
        || (is_claimed && news.is_an_all_clear() && !is_witnessed)
    {
        return (!all_clears::has_grounds(sentence, evidence))
            .then_some(FindingKind::Contradiction);
    }
    let is_matched = ruling.is_matched && !is_witnessed;
    (is_claimed && !is_matched && !outcomes::has_grounds(sentence, evidence))
        .then_some(FindingKind::UnsupportedSuccess)
}
