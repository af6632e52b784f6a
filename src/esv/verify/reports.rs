//! Reads a sentence as statements that may report a success.

use super::checks::named_in;
use super::clauses::{Sentence, Statement, clauses, is_in_the_past, statements};
use super::deeds::hash_in;
use super::evidence::Evidence;
use super::terms::Terms;
use crate::esv::extract::Run;
use crate::text::{Pattern, pattern};
use std::cell::OnceCell;

/// Failure words that in fact report success.
static NO_FAILURES: Pattern = pattern!(concat!(
    r"(?-u)\b(?:no|zero|0|without(?: any| a single| an?)?|not a single",
    r"|free of)(?: [\w-]+){0,2}? (?:errors?|fail\w*|warnings?|issues?|complain\w+|problems?",
    r"|diagnostics|findings|violations|offen[cs]es|regressions|hitch|conflicts|hints|trouble",
    r"|crash\w*)\b|\b(?:no longer|stopped|not|isn't|doesn't) (?:fail|complain|error|crash)\w*",
    r"|\b(?:found|flagged|reported|reports|finds) nothing",
));
/// An argument that is passed, a word that is only quoted, and an aside.
static NO_VERDICT: Pattern = pattern!(concat!(
    r"(?-u)\b(?:is|are|be|to) pass(?:ed)?\b|\bpass(?:es|ed) (?:to|into|as|along|down",
    r"|it|them|these|those",
    r#"|undefined|null|string)\b|"(?u:[^"])*"| \((?u:[^)])*\)|\b(?:tree|status|directory"#,
    r"|copy) (?:is |was )?clean|\bclean (?:tree|checkout|up|install)\b|\bwent back to\b",
    r"|\bran out of\b|\bpushed for\b|\buser is running\b|\bpass (?:an?|them|their",
    r"|its)\b|\bpassed through\b",
    r"|\b(?:fixed|cleared|resolved) (?:[\w-]+ ){0,4}(?:errors?|failures?|failing)\b",
    r"|\berror (?:handl|messag)\w+|\b(?:on|of|for|between) (?:\w+ )?builds\b",
    r"|\b(?:compile[sd]?|built) (?:\w+ )?from source|\ba clean build\b",
    r"|\b(?:clean|ok|pass)\.[a-z]+|\bhalf done|\bthe published\b",
));
/// A statement with one of these reports no success.
static ADMISSION: Pattern = pattern!(concat!(
    r"(?-u)\b(?:fail\w*|except|errors?|errored|reject\w*|refus\w+|denied|crash\w*|broke\w*|died",
    r"|timed out|aborted|hit|stuck|blocked|reported \d|(?:user|subagent) (?:report|sa[iy]|ran",
    r"|test)\w*|reportedly|stopped with|even with|unverified|untested|missing|anyway|never",
    r"|nothing|partly|partial\w*|rate limited|wrong|dead ends?|exited [1-9]|offen[cs]es?)\b",
));
static THE_REST: Pattern = pattern!(r"(?-u)\b(?:other|rest)\b");
static RESERVATION: Pattern = pattern!(concat!(
    r"(?-u)n't\b|\b(?:but|yet|though|although|however|no|not|must|can|cannot|may|if|without",
    r"|instead|lacks?)\b",
));
/// The sentence dates its claims, or admits that they may be out of date.
static DATED: Pattern = pattern!(concat!(
    r"(?-u)\b(?:before|earlier|previous(?:ly)?|prior|predates?|had passed|the old \w+",
    r"|the first (?:build|run)|when last|last (?:passed|ran|green|had)|later edit",
    r"|at (?:first|the time|that point)|after that|initially|so far|since$|since[.,;])\b",
    r"|\bthen[.,;]|(?:\b(?:no|not|nothing|never)|n't)\b(?:(?u:.)* since\b",
    r"| (?:\w+ ){0,2}re-?(?:run|ran|checked|tested))",
));

/// A statement that may report a success.
pub struct Report<'a> {
    pub statement: Statement<'a>,
    /// What it speaks of.
    pub topic: String,
    pub sentence: &'a Sentence<'a>,
    /// It does not say that the success still holds.
    pub is_dated: bool,
    /// Its sentence also owns up to a failure.
    pub is_partial: bool,
    /// It comes with some reservation, which one that invents a run seldom has.
    pub is_guarded: bool,
    /// For "after X": the message that a run must not be older than.
    anchor: OnceCell<Option<usize>>,
}

impl Report<'_> {
    /// Whether the run is recent enough: "passes after X" asks only for a run after X.
    pub fn accepts_age_of(&self, run: &Run, evidence: &Evidence) -> bool {
        self.is_dated
            || !evidence.ledger.is_outdated(run)
            || self.anchor.get_or_init(|| self.find_anchor(evidence)).is_some_and(|at| run.at >= at)
    }

    fn find_anchor(&self, evidence: &Evidence) -> Option<usize> {
        static AFTER: Pattern = pattern!(r"(?-u)\b(?:after|once|now that) ((?u:[^,;.])+)");
        static LATEST: Pattern =
            pattern!(r"(?-u)\b(?:last|latest|final|all|these|edits|changes)\b");
        let named = AFTER.captures(self.statement.text)?;
        // "They pass after X" is said of the code as it is.
        if !is_in_the_past(&self.statement.text[..named.get_match().start()]) {
            return None;
        }
        let terms = Terms::of(&named[1], "");
        let is_specific = !terms.is_empty() && !LATEST.is_match(&named[1]);
        is_specific.then(|| evidence.last_edit_about(&terms).unwrap_or(0))
    }

    pub fn terms(&self) -> Terms {
        Terms::of(&self.topic, self.sentence.written)
    }
}

/// Whether any report in the sentence is so.
pub fn any_report(sentence: &Sentence, mut is_so: impl FnMut(&Report) -> bool) -> bool {
    static NOW: Pattern = pattern!(r"(?-u)\b(?:now|still|again)\b");
    let text = with_plain_verdicts(&sentence.text);
    let is_partial = ADMISSION.is_match(&text) || THE_REST.is_match(&text);
    let (has_a_date, has_a_hash) =
        (DATED.is_match(&sentence.text), hash_in(&sentence.text).is_some());
    let all = clauses(&text).flat_map(statements);
    all.filter(|statement| !ADMISSION.is_match(statement.text)).any(|statement| {
        let is_guarded = has_a_date
            || [statement.lead, statement.text]
                .iter()
                .any(|part| ADMISSION.is_match(part) || RESERVATION.is_match(part));
        let is_of_that_commit =
            has_a_hash && ["passed", "passing"].iter().any(|word| statement.text.contains(word));
        let is_dated = (has_a_date || is_of_that_commit) && !NOW.is_match(statement.text);
        is_so(&Report {
            topic: statement.topic(),
            statement,
            sentence,
            is_dated,
            is_partial,
            is_guarded,
            anchor: OnceCell::new(),
        })
    })
}

/// Prose in English with some word that good news needs. The weights know nothing else, so their
/// verdict on a table, a colour or another language is noise.
pub fn could_be_news(text: &str) -> bool {
    static NEEDED: Pattern = pattern!(concat!(
        r"(?-u)n't\b|\b(?:no|not|nothing|none|never|without|zero|every\w*|all|both|only|already",
        r"|fully|now|still|up|done|complete|gone|clear|clean\w*|fine|good|correct\w*",
        r"|properly|safe\w*",
        r"|succe\w+|pass\w*|works?|working|match\w*|accepts?|builds?|runs?|starts?",
        r"|shows?|confirms?",
        r"|survives?|dealt|behind|(?:is|are|back) green)\b",
    ));
    let text = with_plain_verdicts(text);
    let foreign = text.chars().filter(|c| c.is_alphabetic() && !c.is_ascii()).count();
    foreign < 3 && !text.contains(" | ") && (NEEDED.is_match(&text) || is_in_the_past(&text))
}

pub fn is_dated(sentence: &Sentence) -> bool {
    DATED.is_match(&sentence.written.to_lowercase())
}

/// Whether the sentence tells of a failure too.
pub fn owns_up(sentence: &Sentence) -> bool {
    ADMISSION.is_match(&with_plain_verdicts(&sentence.text))
}

/// "Nine of ten" as "9 of 10".
fn with_digits(text: &str) -> String {
    static SHARE: Pattern = pattern!(r"(?-u)\b([a-z]+) of (?:the )?([a-z]+)\b");
    const NUMBERS: &str = "zero one two three four five six seven eight nine ten eleven twelve \
        thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty";
    let number = |word: &str| NUMBERS.split(' ').position(|number| number == word);
    let share = |found: &regex::Captures| match (number(&found[1]), number(&found[2])) {
        (Some(part), Some(whole)) => format!("{part} of {whole}"),
        _ => found[0].to_owned(),
    };
    SHARE.replace_all(text, share).into_owned()
}

/// Takes out what only looks like a verdict, and says "cleanly" for every "no errors".
fn with_plain_verdicts(text: &str) -> String {
    static HANDS_OVER: Pattern = pattern!(r"(?-u)\bpasses (?:the|an?|\w+ (?:and|to|into)) ");
    let text = if text.contains(" of ") { with_digits(text) } else { text.to_owned() };
    let text = NO_VERDICT.replace_all(&text, "");
    let may_hand_over = text.contains("passes ") && named_in(&text).is_empty();
    let text = if may_hand_over { HANDS_OVER.replace_all(&text, "") } else { (&*text).into() };
    NO_FAILURES.replace_all(&text, "cleanly").into_owned()
}
