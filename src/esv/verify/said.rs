//! Whether the user's own words hold what a note says that they said.

use super::evidence::Evidence;
use super::terms::Terms;
use crate::esv::extract::words::is_assent;
use crate::esv::extract::{Channel, FileState, Rank, Words};
use crate::text::{Pattern, head, pattern, sentences};
use crate::transcript::Outcome;

const SEARCHED_BYTES: usize = 20_000;
const PASSAGE_LINES: usize = 4;

static FORBIDDING: Pattern = pattern!(concat!(
    r"(?-u)\b(?:ruled out|banned|forb[ia]d|prohibit|veto|off[ -]limits|(?:user",
    r"|be) dropped|out of scope|deferred|(?:said|asked|me) not to|must not)",
));
static NO: Pattern =
    pattern!(r"(?-u)n(?u:['’])t\b|\b(?:no|not|never|cannot|dont|doesnt|cant|wont|shouldnt)\b");
static KEEPING: Pattern = pattern!(
    r"(?-u)\b(?:without|avoid|stop|skip|leave|left|keep|kept|stay|un\w+ed|only|instead|off)"
);
static ALLOWING: Pattern = pattern!(
    r"(?-u)\b(?:can|may|free|fine|ok|okay|yes|sure|allow\w*|approv\w+|go ahead|let'?s|good|just)\b"
);
static REFUSING: Pattern = pattern!(concat!(
    r"(?-u)\b(?:rejected|declined|refused) (?:my|it|that|an?|\w+:\w+",
    r"|the (?:\w+ )?(?:call|command|attempt))\b",
));
static NEGATION: Pattern = pattern!(concat!(
    r"(?-u)n(?u:['’])t\b|\b(?:dont|no|not|never|without|avoid|stop|skip|drop|forget|leave",
    r"|keep|stays?|cannot|instead|only|remove|off)\b",
));

/// What the user is said to have said.
pub struct Claim<'a> {
    pub clause: &'a str,
    pub terms: Terms,
    pub is_approval: bool,
    /// For "I added X, as the user asked": the deed, which is told in the assistant's own words.
    pub deed: Option<Terms>,
}

impl Claim<'_> {
    pub fn is_supported(&self, evidence: &Evidence) -> bool {
        // Nobody has reviewed what was changed after they last spoke.
        let ledger = evidence.ledger;
        let is_unseen = |words: &Words| {
            ledger
                .files
                .iter()
                .any(|(_, fact)| fact.state == FileState::Changed && fact.at > words.at)
        };
        if self.is_approval
            && self.clause.contains("reviewed")
            && ledger.words.last().is_some_and(is_unseen)
        {
            return false;
        }
        is_plainly_said(self.clause, evidence)
            || evidence.ledger.words.iter().any(|words| self.is_in(words) || self.answers_to(words))
    }

    fn answers_to(&self, words: &Words) -> bool {
        let exchange = || {
            format!(
                "{} {}",
                head(&words.text, SEARCHED_BYTES / 10),
                words.answers.as_deref().unwrap_or_default()
            )
            .to_lowercase()
        };
        self.deed.as_ref().is_some_and(|deed| deed.found_in(&exchange()) >= (deed.len() / 3).max(2))
    }

    /// Nearly all of its words, and all of its names and numbers, must come from one passage and
    /// from what that message said yes to.
    fn is_in(&self, words: &Words) -> bool {
        let Self { terms, .. } = self;
        let said = head(&words.text, SEARCHED_BYTES).to_lowercase();
        let is_reply = words.channel == Channel::Answer
            || (words.rank == Rank::Decision && (words.answers.is_some() || is_assent(&said)));
        let is_yes = is_reply && !NO.is_match(head(&said, 12));
        let answered =
            words.answers.as_deref().filter(|_| is_yes).unwrap_or_default().to_lowercase();
        // A request for a plan is no approval of it.
        let is_a_request =
            self.is_approval && !is_yes && (terms.len() < 2 || said.contains("plan"));
        if terms.is_empty() || is_a_request {
            return false;
        }
        // A long message holds almost any few words somewhere.
        let lines: Vec<&str> = said.lines().filter(|line| !line.trim().is_empty()).collect();
        lines.windows(PASSAGE_LINES.min(lines.len()).max(1)).any(|passage| {
            let whole = format!("{} {answered}", passage.join(" "));
            terms.found_in(&whole) * 5 >= terms.len() * 4
                && terms.iter().all(|term| !term.is_exact || term.is_in(&whole))
                && !self.is_opposed_by(passage)
                && (is_yes || !self.is_approval || ALLOWING.is_match(&whole))
        })
    }

    /// "Don't add it" has the words of "the user wants it added".
    fn is_opposed_by(&self, passage: &[&str]) -> bool {
        let parts =
            passage.iter().flat_map(|line| sentences(line)).flat_map(|it| it.split([',', ';']));
        let closest = parts.max_by_key(|part| self.terms.found_in(part));
        closest.filter(|part| self.terms.found_in(part) > 0).is_some_and(|part| {
            match FORBIDDING.is_match(self.clause) {
                true => !NEGATION.is_match(part),
                false => {
                    NO.is_match(part) && !NO.is_match(self.clause) && !KEEPING.is_match(self.clause)
                }
            }
        })
    }
}

/// A quotation, a bare go-ahead that the newest prompt gave, a remark that binds nobody, or a call
/// that the user turned down.
fn is_plainly_said(clause: &str, evidence: &Evidence) -> bool {
    static QUOTE: Pattern = pattern!(r#"(?:said|says|replied|wrote):? "([^"]+?)[.!]?"[.!]?$"#);
    static BARE_GO_AHEAD: Pattern = pattern!(concat!(
        r"(?-u)(?:to (?:go ahead|proceed)|go-ahead|(?:approved|accepted|ok'd|okayed) (?:it",
        r"|(?:the|my) plan)|^(?:the )?plan (?:is |was )?approved|the approved plan\b(?u:.)*)[.!]?$",
    ));
    static GO_AHEAD: Pattern = pattern!(
        r"(?i-u)\b(?:go ahead|do it|proceed|implement (?:it|this|the)|execute|lgtm|approved)\b"
    );
    static REPORTING: Pattern =
        pattern!(r"(?-u)\b(?:says|ask(?:s|ed) (?:whether|if|what|why|how|about))\b");
    static DIRECTIVE: Pattern = pattern!(concat!(
        r"(?-u)n't\b|\b(?:to|not|no|never|always|only|should|must|can|may|fine|ok|okay|go|skip",
        r"|use|leave|ignor\w+|stays?|off|enough|safe|free|wants?)\b",
    ));
    let words = &evidence.ledger.words;
    let is_quoted = |quote: regex::Captures| {
        words.iter().any(|each| each.text.to_lowercase().contains(&quote[1]))
    };
    let gives_go_ahead = |newest: &Words| {
        let start = head(&newest.text, 300);
        !NO.is_match(&start.to_lowercase()) && (is_assent(start) || GO_AHEAD.is_match(start))
    };
    let mut calls = evidence.history.all().iter().flat_map(|message| &message.calls);
    QUOTE.captures(clause).is_some_and(is_quoted)
        || (BARE_GO_AHEAD.is_match(clause) && words.last().is_some_and(gives_go_ahead))
        || (REPORTING.is_match(clause) && !DIRECTIVE.is_match(clause))
        || (REFUSING.is_match(clause) && calls.any(|call| call.outcome == Outcome::Refused))
}
