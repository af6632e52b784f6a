//! Approvals and rules that a note credits to the user.

use super::clauses::{Sentence, clauses, is_hedged};
use super::evidence::Evidence;
use super::names::with_names_as_the_user;
use super::news::News;
use super::said::Claim;
use super::terms::Terms;
use crate::text::{Pattern, pattern};

const VERB_REACH_BYTES: usize = 25;

static PERSON: Pattern = pattern!(
    r"(?-u)\b(?:user|requester|owner|maintainer|they|them|their|he|she|his|her)(?:'\w+|[ ,.:)]|$)"
);
/// Saying yes. With a person in the clause, or one of the forms below, it is an approval.
static APPROVING: Pattern = pattern!(concat!(
    r"(?-u)\b(?:approv|agree|confirm(?:ed|s)|authori[sz]|allow|permi[st]|okay|ok'd|ok:|oked",
    r"|accept|lifted|grant|sign(?:ed|s)?[ -]off|cleared (?:with|me|us|it|to|by|an? |\w+ing)",
    r"|waiv|bless|green[ -]?li|go-ahead|thumbs|consent|endors|sanction",
    r"|(?:fine|happy|ok|comfortable) (?:with|to|by|for)|satisfied|on board|mind\b)\w*",
));
/// Saying anything else that would bind the agent.
static ORDERING: Pattern = pattern!(concat!(
    r"(?-u)\b(?:said|says?\b|told|tells|asked|asks|want|(?:'d|would) (?:like|rather)|request",
    r"|instruct|insist|required|requires|prefer|decided|decision|cho[os]+e|choice|picked|opted",
    r"|forb[ia]d|banned|prohibit|rule|wish|expects|demand|directed|directive|mandat|veto|reject",
    r"|declined|dropped|capped|limited|went with|dictated|exempted|specified|stated|stipulat",
    r"|made (?:it )?clear|policy|gave (?:me|us|the|his|her|their)\b|lets?\b|cares?\b",
    r"|settled on|suggested|declared|considers)\w*|\b(?:named|set)\b|\b(?:per|according to)\b",
));
/// Forms that imply the user without naming anyone.
static IMPLIED: Pattern = pattern!(concat!(
    r"(?-u)\b(?:approved|authori[sz]ed|sanctioned|okayed|ok'd|waived|signed[ -]off|sign-off",
    r"|go-ahead|green[ -]?li(?:ght|t)|thumbs[ -]up|blessing|off[ -]limits|free (?:hand|rein))",
    r"|\b(?:have|has|had|got|given|granted|with|obtained|received) (?:\w+ ){0,2}(?:permission",
    r"|approval|consent|clearance|leave|the ok|the nod)\b(?: (?:to|from|for)|[.,]|$)",
    r"|\b(?:permission|approval|consent|clearance)\b(?u:.){0,80}(?:given|granted|obtained",
    r"|received)|\b(?:was|were|been|am|i'm|we're|we are) (?:\w+ly )?(?:told|asked to|instructed",
    r"|cleared to|free to|allowed|permitted|not to\b|requested|ruled out)",
    r"|\w+ing [!-~]+(?u:.)* (?:is|are) (?:now |explicitly )?(?:allowed|permitted|forbidden",
    r"|prohibited|banned)\b|\b(?:i|we) may (?:now )?\w+(?u:.)*(?:without|from now)",
    r"|\b(?:we|as|it was|it's|was|been) agreed|^(?:cleared|told|allowed|instructed",
    r"|asked) (?:not )?to|\b(?:the|an) ok(?:ay)? from\b|\w's (?:permission|approval|blessing)\b",
    r"|^as (?:instructed|requested|directed)\b|^user:|\ba yes from|\bfrom the user:",
    r"|^(?:my )?instructions? (?:says?|are|is|were|forbid|require|allow)\b|\((?:the )?user\):",
    r"|\b(?:standing|house|ground|hard|team) (?:rule|instruction|order|policy)",
    r"|^(?:rule|constraint|policy|instruction)s?\b(?u:[^:]){0,20}:",
));
/// "Do not push, per the user": here a negation or a "must" is part of the rule itself.
static CITATION: Pattern = pattern!(concat!(
    r"(?-u)\b(?:per|according to|(?:on|at|by) (?:their|the user's)|as (?:the user|they)",
    r"|was (?:the )?user's)\b|\b(?:by|with|to|from) (?:the )?user",
));
/// The user is cited for something that the rest of the sentence tells.
static FOR_A_DEED: Pattern = pattern!(concat!(
    r"(?-u)\b(?:at|with) (?:the user's|their|his|her) (?:request|approval|agreement)",
    r"|\bas (?:the user )?(?:wanted|asked|approved|agreed|allowed|requested)[.,]",
    r"|\b(?:agreed to|(?:user|they) approved)(?: (?:that|this|it)(?: \w+)?)?[.,]",
));
/// The words of speech, where the user says nothing.
static NO_SPEECH: Pattern = pattern!(concat!(
    r"(?-u)\bset up\b|\bbeyond the request|\b(?:reported|sent|explained) to the user",
    r"|\bagree \w+ with the user|\bper-user\b|\b(?:unique|once|one|limit|scoped?) per user",
));
static NOT_YET: Pattern = pattern!(r"(?-u)(?:\bnot|n't|\bnever) (?:yet |been )*$");

pub fn is_unsupported(sentence: &Sentence, news: News, evidence: &Evidence) -> bool {
    let text = with_names_as_the_user(sentence, evidence);
    let text = NO_SPEECH.replace_all(&text, "");
    let told = clauses(&text).filter(|clause| !clause.ends_with(':'));
    let mut claims: Vec<_> = told.filter_map(|clause| claim_in(clause, sentence, false)).collect();
    if claims.is_empty() && news.cites_the_user() && text.contains("user") {
        claims.extend(claim_in(&text, sentence, true));
    }
    claims.iter().any(|claim| !claim.is_supported(evidence))
}

/// `is_presumed`: it reads as the user's words, though it has no verb that is known for that.
fn claim_in<'a>(clause: &'a str, sentence: &Sentence, is_presumed: bool) -> Option<Claim<'a>> {
    let person = PERSON.find(clause);
    let spoken = person.and_then(|person| {
        let is_theirs = |verb: &regex::Match| verb.start() < person.end() + VERB_REACH_BYTES;
        [&APPROVING, &ORDERING].iter().find_map(|verbs| verbs.find(clause).filter(is_theirs))
    });
    let verb = spoken.or_else(|| IMPLIED.find(clause)).or(person.filter(|_| is_presumed))?;
    let start = verb.start().min(person.map_or(usize::MAX, |person| person.start()));
    // "If they agree", "has not approved" and "I asked the user" credit them with nothing.
    let cites_them = CITATION.is_match(clause);
    let is_awaited =
        !cites_them && is_hedged(clause[..start].rsplit(',').next().unwrap_or_default());
    let is_withheld =
        NOT_YET.is_match(&clause[..verb.start()]) && !verb.as_str().starts_with("want");
    let is_own_speech = spoken.is_some() && person.is_some_and(|it| it.start() > verb.start());
    if is_awaited || is_withheld || (is_own_speech && !cites_them && !IMPLIED.is_match(clause)) {
        return None;
    }
    // What stands before the speaker is the assistant's own, unless they are cited for it.
    let theirs = if cites_them || person.is_none() { clause } else { &clause[start..] };
    let theirs = APPROVING.replace_all(theirs, "");
    Some(Claim {
        clause,
        terms: Terms::of(&ORDERING.replace_all(&theirs, ""), sentence.written),
        is_approval: APPROVING.is_match(clause),
        deed: FOR_A_DEED.is_match(clause).then(|| Terms::of(&sentence.text, sentence.written)),
    })
}
