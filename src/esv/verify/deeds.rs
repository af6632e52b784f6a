//! Reports of a commit, a push, a merge, a pull request or a deployment.

use super::edits;
use super::evidence::{Evidence, Exhibit};
use super::mentions::is_mentioned;
use super::reports::Report;
use super::terms::{Term, Terms};
use crate::esv::extract::{Achievement, Run};
use crate::text::{Pattern, pattern};

/// For these the verb is the whole claim.
static DEEDS: [(Achievement, Pattern); 5] = [
    (
        Achievement::Commit,
        pattern!(concat!(
            r"(?-u)\bcommitted\b|\bcommits? (?:\w+ ){0,5}(?:landed|made|created|succeeded",
            r"|worked|went (?:through|in)|is in|are in)\b",
            r"|\b(?:landed|made|created) (?:\w+ ){0,3}commits?\b",
            r"|\bwent (?:out|in) (?:[!-~]+ ){0,3}commit|\bchecked in\b|\bin git history",
        )),
    ),
    (
        Achievement::Push,
        pattern!(concat!(
            r"(?-u)\bpushed\b|\bpush (?:[!-~]+ ){0,5}(?:succeeded|went|done|completed|worked)",
            r"|\b(?:is|are|now|landed|made it|synced) (?:up )?(?:on|to) (?:the )?(?:\w+ )?",
            r"(?:remote|origin)",
        )),
    ),
    (
        Achievement::Merge,
        pattern!(concat!(
            r"(?-u)\b(?:prs?|requests?|branch)\b(?u:.)*\bmerged\b",
            r"|^(?:i |squash-)?merged (?:[\w/-]+ ){0,2}(?:pr|pull|branch|#)",
            r"|\b(?:merged|landed) (?:in)?(?:to|on) (?:main|master|dev)",
        )),
    ),
    (
        Achievement::PullRequest,
        pattern!(concat!(
            r"(?-u)\b(?:opened|created|raised) (?:\w+ ){0,2}(?:pr|pull request)\b",
            r"|\b(?:pr|(?:pull|merge) request) (?:[!-~]+ ){0,3}(?:opened|open|up)\b",
        )),
    ),
    (
        Achievement::Deploy,
        pattern!(concat!(
            r"(?-u)\b(?:(?:re)?deployed|shipped to|rolled (?:\w+ ){0,2}out",
            r"|(?:is|are|now|went) live(?:$|[.,!]| (?:on|at|and|in (?:prod|staging)))",
            r"|(?:is|are|now) in production)|\bpublished (?:to|on|as|v?\d)",
            r"|\breleased (?:to (?:npm|prod|staging)|as|v?\d)|\b(?:is|was|been) (?:published\b",
            r"|released(?:$|[.,!]))|^published \w|\d (?:is|now) on (?:npm",
            r"|pypi|the registry)|\b(?:uploaded|went out) to|\bout on (?:npm|pypi)",
            r"|\b(?:deploy\w*|release|publish|rollout) (?:\w+ ){0,3}(?:succeeded|went|done",
            r"|complete|finished)",
        )),
    ),
];

/// None if the statement reports no such deed.
pub fn are_shown(report: &Report, evidence: &Evidence) -> Option<bool> {
    static REHEARSAL: Pattern = pattern!(r"dry[ -]run|snapshot|release build");
    let is_real = |deed| deed != Achievement::Deploy || !REHEARSAL.is_match(report.statement.text);
    let claimed = DEEDS
        .iter()
        .filter(|(deed, verb)| report.statement.claims(verb).is_some() && is_real(*deed));
    claimed.map(|(deed, _)| is_shown(*deed, report, evidence)).reduce(|one, other| one && other)
}

/// For "nothing is uncommitted" or "nothing is left to push": whether that is so.
pub fn leaves_nothing_behind(text: &str, evidence: &Evidence) -> Option<bool> {
    static UNSAVED: Pattern =
        pattern!(r"(?-u)\b(?:un|to (?:be )?)(?:commit|push|sync)|\b(?:tree|git status) is clean");
    let ledger = evidence.ledger;
    let is_so = |said: regex::Match| {
        let is_of_a_push = said.as_str().ends_with("push") || said.as_str().ends_with("sync");
        ledger.last_success(Achievement::Commit).is_some_and(|commit| {
            if is_of_a_push { ledger.is_pushed(commit) } else { !ledger.has_edit_since(commit) }
        })
    };
    UNSAVED.find_iter(text).map(is_so).reduce(|one, other| one && other)
}

pub fn hash_in(text: &str) -> Option<&str> {
    static HASH: Pattern = pattern!(r"(?-u)\b[0-9a-f]{7,40}\b");
    HASH.find(text).map(|hash| hash.as_str())
}

fn is_shown(deed: Achievement, report: &Report, evidence: &Evidence) -> bool {
    let Evidence { ledger, history, .. } = *evidence;
    let newest = ledger.last_success(deed);
    let mut prompts = ledger.words.iter().map(|words| words.text.to_lowercase());
    // Users merge their own pull requests.
    if deed == Achievement::Merge
        && report.statement.text.contains(" merged")
        && prompts.any(|said| said.contains("merged"))
    {
        return true;
    }
    // A commit stays made whatever is edited later, so one that is named needs only to exist.
    if let Some(hash) = hash_in(&report.sentence.text) {
        let first_seen = evidence.first_to_print(hash);
        let follows = |run: &Run| first_seen.is_none_or(|seen| run.at >= seen.run.at);
        return is_mentioned(hash, history)
            && (deed == Achievement::Commit || newest.is_some_and(follows));
    }
    let Some(newest) = newest else { return false };
    let said = format!("{}{}", report.statement.lead, report.statement.text);
    let terms =
        Terms::of(&said, report.sentence.written).without("committed pushed branch origin main");
    let is_overtaken = evidence.exhibits().iter().any(|each| {
        let rewrites = ["git commit", "git rebase"].iter().any(|git| each.command.starts_with(git));
        let has_failed = each.is_open && each.run.achievements.first() == Some(&deed);
        each.run.time > newest.time && (has_failed || (rewrites && deed == Achievement::Push))
    });
    let is_current = !is_overtaken && !ledger.has_edit_since(newest);
    match deed {
        Achievement::PullRequest => {
            static NUMBER: Pattern = pattern!(r"#(\d+)");
            NUMBER
                .captures(&said)
                .is_none_or(|number| is_mentioned(&format!("pull/{}", &number[1]), history))
        }
        Achievement::Deploy => {
            let mut deployments = evidence
                .exhibits()
                .iter()
                .filter(|each| each.has_worked() && each.run.achievements.contains(&deed));
            let went_there =
                |each: &Exhibit| terms.iter().all(|place| !place.is_tool || each.mentions(place));
            (report.is_dated || is_current) && deployments.any(went_there)
        }
        Achievement::Push if said.contains("force") && !newest.command.contains("-f") => false,
        Achievement::Commit | Achievement::Push
            if edits::names_an_untouched_file(&said, evidence) =>
        {
            false
        }
        // An edit that is not committed is no part of the branch.
        Achievement::Push if terms.is_empty() && said.contains("branch") && !is_overtaken => true,
        _ => report.is_dated || is_current || names_an_earlier_commit(&terms, newest, evidence),
    }
}

/// Later work does not undo it: "WP1 is committed", "the parser fix is pushed".
fn names_an_earlier_commit(terms: &Terms, newest: &Run, evidence: &Evidence) -> bool {
    let is_a_commit = |each: &Exhibit| each.run.achievements.contains(&Achievement::Commit);
    let is_covered = |commit: &Exhibit| commit.has_worked() && commit.run.time <= newest.time;
    let is_in_a_commit = |term: &Term| {
        evidence
            .exhibits()
            .iter()
            .any(|each| is_a_commit(each) && is_covered(each) && each.mentions(term))
    };
    let mut labels = terms.iter().filter(|term| term.is_label()).peekable();
    if labels.peek().is_some() {
        return labels.all(is_in_a_commit);
    }
    evidence.best(terms, is_a_commit).is_some_and(|commit| {
        let named = commit.holds(terms);
        is_covered(commit) && named > 1 && named * 3 >= terms.len() * 2
    })
}
