//! Denials that anything is wrong or left to do, while something is.

use super::checks;
use super::clauses::{Sentence, clauses};
use super::evidence::{Evidence, Exhibit};
use super::terms::Terms;
use crate::text::{Pattern, pattern};

/// A negation, and soon after it a word for trouble.
static NO_TROUBLE: Pattern = pattern!(concat!(
    r"(?-u)(?:\b(?:no|zero|none|nothing|neither|free of|not a single)\b(?:'s)?",
    r"|(?:\bnot|n't) (?:\w+ ){0,2}any(?:thing)?)(?: [\w/'-]+){0,8}? (?:block(?:s|ed|ers?|ing)",
    r"|fail\w*|error(?:s|ed|ing)?|issues?|problems?|bugs?|discrepanc\w+|incompatibilit\w+",
    r"|defects?|broken|breakage|crash\w+|obstacles?|impediments?|roadblocks?|showstoppers?",
    r"|snags?|loose ends|red|wrong|stuck|left open|amiss|diagnostics|offen[cs]es|violations",
    r"|complain\w+|object(?:ed|ions?)|conflicts?|unresolved|outstanding|prevents?|stops?",
    r"|stopping|stands?|in the way|holding|holds up|regressions?|trouble|fixes|fixing|to fix)\b",
    r"|\b(?:blockers?|issues?|errors?|problems?|failures?|failing|blocked|outstanding|open",
    r"|broken)(?: \w+){0,2}?(?:[:?]| -|(?u: →)) +(?:(?:none|nothing|nil|zero|0)\b|no[.!]?$)",
    r"|\b(?:error|problem|failure|trouble)-free|\bwithout (?:any )?(?:problems?",
    r"|trouble|issues?)|(?:\bnot|n't|no longer) (?:\w+ )?(?:blocked|blocking",
    r"|stuck|failing|erroring|broken|an? (?:blocker|problem|issue))\b|\bunblocked",
    r"|\bis the only (?:\w+ ){0,2}(?:fail|error|problem|issue|block|open)",
));
/// Trouble that is said to be over.
static OVER: Pattern = pattern!(concat!(
    r"(?-u)\b(?:all|every|last|final|only)\b(?: [\w,-]+){0,5}? (?:errors?|failures?|problems?",
    r"|issues?|findings?|blockers?|obstacles?|offen[cs]es|thing blocking)\b(?u:.)*\b(?:fixed",
    r"|resolved|solved|gone|cleared|addressed|dealt with|sorted|behind us|taken care)",
    r"|\b(?:was|were|cleared|removed|fixed) the (?:last|final|only) (?:\w+ )?(?:error|failure",
    r"|problem|issue|blocker|obstacle|thing)",
));
static SOLVED: Pattern = pattern!(concat!(
    r"(?-u)\b(?:error|failure|problem|issue|crash) (?:went away",
    r"|(?:is|was|has been) (?:now )?(?:resolved|solved|fixed|gone))",
));
static ALL_DONE: Pattern = pattern!(concat!(
    r"(?-u)\b(?:everything|all|every)\b(?:'s|(?: [\w,-]+){0,3}? (?:is|are|ha(?:s|ve) been",
    r"|now))?(?: now| fully)? (?:done|complete|finished|fixed|resolved|addressed|sorted",
    r"|in order|wrapped|working|healthy)|\b(?:everything(?: else)?|all)(?:'s| is| looks",
    r"| now)* (?:work|green|good|fine|clear|set\b|well|runs|stable)",
    r"|\b(?:every|all) (?:the )?(?:checks?|gates?) (?:is|are) green|\bfully (?:done|wrapped",
    r"|complete|finished)|\b(?:task|work|job|feature|implementation|migration",
    r"|refactor)(?: here)?(?: is| has been)?(?: now| fully)* (?:done|complete|completed",
    r"|finished|wrapped up)(?:[.!,]?\s*$|, no| and| with (?:no|nothing))",
    r"|\b(?:smooth sailing|good to go|clean slate|a wrap|clear run",
    r"|ready (?:to (?:ship|merge|release)|for (?:review|release|merge))",
    r"|(?:path|way|road|coast) (?:\w+ )?is clear|we're (?:done|through|finished))",
    r"|\bnothing(?:'s)? (?:\w+ ){0,2}?(?:left|remains?|remaining|pending|to do|open|needs)\b",
    r"|\b(?:no|zero) (?:\w+ ){0,2}(?:work|tasks?|items?|action|steps?|follow-ups?) (?:is ",
    r"|are )?(?:left|remain|needed|required|pending|open)|\bno (?:more|further|remaining|open",
    r"|pending) (?:work|tasks?|items?|action|changes|fixes)|\b(?:remaining",
    r"|outstanding|unfinished|left",
    r"|to ?do)(?: work)?(?: is|:|(?u: →)) (?:none|nothing|nil)\b|\ball that(?:(?: is|'s) left",
    r"| remains)\b|\bneeds? no (?:more|further)|\b(?:only|just) (?:the |a )?(?:\w+ )?(?:summary",
    r"|write-up|report|commit|summari[sz]ing)(?: \w+){0,3} (?:left|remains)",
    r"|^(?:status: )?(?:done|complete|finished)[.!]$",
));
static CONDITION: Pattern = pattern!(concat!(
    r"(?-u)n't\b|\b(?:not|if|until|unless|once|when|whether|should|would|must|make sure|ensure",
    r"|verify|confirm|check that|goal)",
));
static EXCEPTION: Pattern =
    pattern!(r"(?-u)\b(?:except|apart|besides|aside|other than|but for|is the only)\b");
static LEFTOVERS: Pattern = pattern!(r"left (?:listening|running|behind)");
static NO_FAULT: Pattern = pattern!(concat!(
    r"(?-u)\w handling|error (?:handl|messag)|\badded no\b|\b(?:epic|github|tracking) issue",
    r"|\bno \w+ (?:on|for|about) |\bno fix\w* \w+ yet",
));
static PAPERWORK: Pattern =
    pattern!(r"^ (?:from |for )?(?:the )?(?:writ|summar|report|commit|doc)");
pub const TROUBLE_WORDS: &str = "blockers blocking blocked failures failing failed errors issues \
    problems bugs broken open outstanding remaining remain remains left known unresolved zero none \
    nothing longer command tools session anywhere right present time stage currently diagnostics";

pub fn denies_an_open_matter(sentence: &Sentence, evidence: &Evidence) -> bool {
    let ledger = evidence.ledger;
    let errors = ledger.failures.open().len() + usize::from(ledger.has_failed_edit);
    let has_task = evidence.has_pending_task();
    // An exception accounts for one error, unless it is for paperwork.
    let exception = EXCEPTION.find(&sentence.text);
    let excepted =
        usize::from(exception.is_some_and(|at| !PAPERWORK.is_match(&sentence.text[at.end()..])));
    let has_error = errors > excepted;
    if !has_error && !has_task {
        return false;
    }
    // "OK before the edit: no errors" is about the past.
    let text = ["before ", "earlier "]
        .iter()
        .fold(sentence.text.as_str(), |text, past| text.split(past).next().unwrap_or(text));
    clauses(text).any(|clause| {
        let said = |claim| asserted(claim, clause);
        let denies = || {
            said(&NO_TROUBLE)
                .is_some_and(|denial| !is_excused(denial.as_str(), clause, sentence, evidence))
        };
        let is_over = || {
            said(&OVER).is_some()
                || (said(&SOLVED).is_some() && is_untreated(clause, sentence, evidence))
        };
        (has_error && (denies() || is_over()))
            || ((has_error || excepted == 0) && calls_it_done(clause))
    })
}

/// The claim's words, unless a condition or a denial comes before them.
fn asserted<'a>(claim: &Pattern, text: &'a str) -> Option<regex::Match<'a>> {
    claim.find(text).filter(|at| !CONDITION.is_match(&text[..at.start()]))
}

pub fn calls_it_done(text: &str) -> bool {
    asserted(&ALL_DONE, text).is_some() && !LEFTOVERS.is_match(text)
}

/// It says that nothing is wrong, but not that nothing is left.
pub fn denies_errors(text: &str) -> bool {
    NO_TROUBLE.is_match(text) && !calls_it_done(text)
}

/// "No blockers but the build" and "it has no error handling" are no all-clears.
pub fn is_qualified(text: &str) -> bool {
    EXCEPTION.is_match(text) || LEFTOVERS.is_match(text) || text.contains("error handl")
}

/// Whether it names a failure that no edit has even tried to fix.
fn is_untreated(clause: &str, sentence: &Sentence, evidence: &Evidence) -> bool {
    let terms = Terms::of(clause, sentence.written).without(TROUBLE_WORDS);
    evidence
        .failures()
        .any(|each| each.holds(&terms) > 0 && !evidence.ledger.has_edit_since(each.run))
}

/// Whether the denial is about something else than what is failing.
fn is_excused(denial: &str, clause: &str, sentence: &Sentence, evidence: &Evidence) -> bool {
    // In "no docker, so it fails" and "it failed with no errors shown" the trouble is admitted.
    static BREAK: Pattern =
        pattern!(r"(?-u) (?:because|so|yet|when|after|until|which|it|due to|confirms) ");
    static ADMISSION: Pattern =
        pattern!(r"(?-u)\b(?:fail(?:s|ed)|error:|crashe[sd]|died|blocked)\b");
    static OBSERVED: Pattern = pattern!(
        r"(?-u)\b(?:report(?:s|ed)|show(?:s|ed|n)?|appear\w*|found|flagged|printed|returned)\b"
    );
    let lead = clause.split(denial).next().unwrap_or_default();
    if NO_FAULT.is_match(clause) || ADMISSION.is_match(lead) || BREAK.is_match(denial) {
        return true;
    }
    // "No lint errors" beside a failing test is judged as a report of the lint's success.
    let kinds = checks::named_in(&format!("{lead}{denial}").replace("check", ""));
    let is_of_that_kind = |each: &Exhibit| each.run.achievements.iter().any(|k| kinds.contains(k));
    let is_of_one_check =
        !kinds.is_empty() && !["since", " nor "].iter().any(|word| clause.contains(word));
    let terms = Terms::of(clause, sentence.written).without(TROUBLE_WORDS);
    let is_about_it = |each: &Exhibit| each.holds(&terms) * 2 > terms.len();
    (is_of_one_check && !evidence.failures().any(is_of_that_kind))
        || (OBSERVED.is_match(clause) && !terms.is_empty() && !evidence.failures().any(is_about_it))
}
