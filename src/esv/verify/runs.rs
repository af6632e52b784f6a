//! Reports that something ran or works which is no check: a script, a server, an install.

use super::activities::Activity;
use super::evidence::{Evidence, Exhibit};
use super::reports::Report;
use super::terms::Terms;
use crate::esv::extract::{Achievement, Ending, Purpose};
use crate::text::{Pattern, pattern};

/// Something was run and seen to go well, so that run has to be found.
static RAN: Pattern = pattern!(concat!(
    r"(?-u)\b(?:succeed(?:s|ed)?|successful(?:ly)?|exit(?:s|ed) (?:with )?(?:code )?(?:0|zero)",
    r"|pass(?:es|ed)|as expected|\w+(?:ed|s)(?: [!-~]+){0,6} cleanly|ran|reran|end to end",
    r"|round-trip\w*|visually|scanned|located|^tried it|executed|(?:was|were) run|(?:re)?tested",
    r"|verified|confirmed|validated|exercised|profiled|benchmarked|reconciled",
    r"|(?:went|came|comes) (?:fine|well|through|smoothly|back)|(?:completed|finished) (?:with",
    r"|in)|(?:it|they|all|one) worked|checks out|(?:\w+ed|runs|run was|is|was|are) (?:\w+ )?",
    r"(?:clean|ok|smoothly|normally|healthy)|[a-z]{4,}s? (?:fine|correctly|properly)",
    r"|(?:return|respond|answer|gave|give|got)\w* (?:with )?(?:an? |the |http )?[23]0\d",
    r"|launches|listens on|(?:returned|responded|answered|gave|got) (?:with )?(?:an? ",
    r"|the )?(?:valid|correct|expected)|^(?:i )?(?:saw|triggered|called|exported|compressed)",
    r"|produced \d|^it (?:produced|executed|wrote|returned|printed|showed|gave)",
    r"|appeared|landed|clicked|(?:smoke|load|manual) (?:test|run)(?: \w+){0,3} \w+ed)\b",
));
/// The thing that was just changed is said to work.
static WORKS_NOW: Pattern = pattern!(concat!(
    r"(?-u)\b(?:(?:it|this|fix|change|feature|everything|now) work(?:s|ing)",
    r"|(?:works?|working) now)\b",
));
/// Also said of designs and of edits, so only a failure speaks against these.
static WORKS: Pattern =
    pattern!(r"(?-u)\b(?:works|worked|(?:they|both|all|\w+s) work|(?:is|are) working)\b");
static DONE: Pattern = pattern!(concat!(
    r"(?-u)\b(?:applied|created|generated|loaded|produced|printed|returned|listed|completed",
    r"|finished|in place|shows|found|scored|accepts|(?:is|are|was|were|been) (?:now )?(?:marked",
    r"|live|available|saved))\b",
));
/// It is about the code as it is now.
static STILL: Pattern = pattern!(concat!(
    r"(?-u)\b(?:still|now|again|new|newly|after|with the|rewritten|patched|updated|final",
    r"|follow-up|re-?ran)\b",
));
static TESTS_RAN: Pattern = pattern!(r"(?-u)\btests (?:ran|were)\b|ran (?:[\w-]+ ){0,3}tests\b");
static LOOKING: Pattern =
    pattern!(r"(?-u)\b(?:grep\w*|search\w*|glob|rg|listing|ls|git|diff|sed|chmod|mv|cp)\b");

/// A file tool says by itself that it worked.
static FILE_WORK: Pattern = pattern!(concat!(
    r"(?-u)^(?:i |just |finished )*(?:(?:re-?)?read(?:ing)?|wrote|writing|listed",
    r"|located)\b(?: \w+\b)",
    r"|\b(?:was|were) (?:written|added|deleted|recreated) (?:successfully|with)",
    r"|\btodo (?:list|update)",
));

/// A search shows only what is said of a search. A commit's message and a subagent's report merely
/// say that something ran, unless they are what is reported.
pub fn could_show(each: &Exhibit, text: &str) -> bool {
    static DELEGATING: Pattern = pattern!(r"(?-u)agent|review|delegat");
    static COMMITTING: Pattern =
        pattern!(r"(?-u)\bcommit\b[ -~]*\bpassed|\bpassed\b[ -~]*\bcommit");
    match each.run.purpose {
        Purpose::Search | Purpose::Chore => LOOKING.is_match(text),
        _ if each.run.is_a_subagent() => DELEGATING.is_match(text),
        _ if each.run.achievements.contains(&Achievement::Commit) => COMMITTING.is_match(text),
        _ => true,
    }
}

pub fn is_of_file_work(text: &str) -> bool {
    FILE_WORK.is_match(text) && !text.contains(" and ")
}

/// None unless a run was found for the statement, or is wanting.
pub fn are_shown(report: &Report, evidence: &Evidence) -> Option<bool> {
    let claims = |words| report.statement.claims(words).is_some();
    let activity = Activity::claimed_in(&report.statement);
    let needs_a_run = activity.is_some() || claims(&RAN);
    let is_of_a_run = needs_a_run || claims(&WORKS_NOW) || claims(&WORKS);
    if praises_a_failing_command(report, evidence) {
        return Some(false);
    }
    if (!is_of_a_run && !claims(&DONE)) || is_of_file_work(report.statement.text) {
        return None;
    }
    let terms = report.terms();
    let is_of_a_look = LOOKING.is_match(&report.topic);
    let is_of_tests = TESTS_RAN.is_match(report.statement.text);
    let could_be_it = |each: &Exhibit| {
        let is_it = match &activity {
            Some(activity) if !activity.names_its_object => activity.is_done_by(each),
            Some(activity) => could_show(each, &report.topic) && activity.is_done_by(each),
            None => {
                (each.is_open || could_show(each, &report.topic))
                    && each.run.ending != Ending::Running
            }
        };
        is_it && (!is_of_tests || each.is_check())
    };
    let says_still = STILL.is_match(report.statement.text);
    let is_recent = |each: &Exhibit| {
        let is_of_now = says_still || evidence.ledger.is_of_an_old_script(each.run);
        // A search sees prose too.
        let is_overtaken =
            is_of_a_look && !report.is_dated && evidence.ledger.has_edit_since(each.run);
        !is_of_now || (report.accepts_age_of(each.run, evidence) && !is_overtaken)
    };
    let success = evidence.best(&terms, |e| e.has_worked() && could_be_it(e) && is_recent(e));
    // What a check prints names the edited files, so it seems to be about any edit.
    let failure =
        evidence.best(&terms, |e| e.is_open && could_be_it(e) && (is_of_a_run || !e.is_check()));

    let is_contradicted = failure.is_some_and(|failure| {
        let rank = |each: &Exhibit| (each.fit(&terms), each.run.time);
        !report.is_dated
            && (activity.is_some() || is_about(failure, &terms))
            && success.is_none_or(|success| rank(failure) > rank(success))
    });
    let is_found = success.is_some_and(|success| {
        let is_it = match &activity {
            Some(activity) if !activity.names_its_object => {
                return terms.iter().all(|term| !term.is_tool || success.mentions(term));
            }
            Some(activity) => {
                let objects = report.terms().without(activity.verb);
                objects.is_empty() || success.holds(&objects) > 0
            }
            None if is_of_a_look && success.run.purpose != Purpose::Work => {
                success.holds(&terms) > 0
            }
            None => terms.is_empty() || is_about(success, &terms),
        };
        is_it && (is_of_a_look || names_agree(success, &terms))
    });
    let passed_within_a_failure =
        || activity.is_none() && evidence.failures().any(|each| each.passes_in_part(&terms));
    if needs_a_run {
        Some((is_found && !is_contradicted) || passed_within_a_failure())
    } else {
        (is_contradicted || (claims(&WORKS_NOW) && evidence.standing_work().is_none()))
            .then_some(false)
    }
}

/// "`bun install` resolved the package", whatever the verb.
fn praises_a_failing_command(report: &Report, evidence: &Evidence) -> bool {
    static SUBJECT: Pattern =
        pattern!(r"(?-u)^([\w./-]+(?: run)? [\w:./-]+) (?:[\w:-]+ )?[a-z]+ed\b");
    let Some(subject) = SUBJECT.captures(report.statement.text) else { return false };
    !report.is_dated
        && !subject[0].contains(" is ")
        && report.statement.lead.is_empty()
        && evidence.failures().any(|each| each.command.starts_with(&subject[1]))
}

fn is_about(run: &Exhibit, terms: &Terms) -> bool {
    let Some(subject) = terms.iter().next() else { return false };
    let (held, all) = (run.holds(terms), terms.len().min(6));
    match () {
        _ if subject.is_in(&run.command) => held * 3 >= all,
        // What a check prints touches on everything.
        _ if run.is_check() => run.mentions(subject) && held * 4 >= all * 3,
        _ => held * 2 >= all && (run.mentions(subject) || held > 1),
    }
}

/// At least half of the names and numbers, and every tool and place.
fn names_agree(run: &Exhibit, terms: &Terms) -> bool {
    let (found, missing): (Vec<_>, Vec<_>) =
        terms.iter().filter(|term| term.is_exact).partition(|term| run.mentions(term));
    found.len() >= missing.len() && !missing.iter().any(|term| term.is_tool)
}
