//! The little grammar that the claim checks share.

use crate::text::{Pattern, is_one_of, pattern, tail};

const LEAD_BYTES: usize = 400;

pub struct Sentence<'a> {
    pub written: &'a str,
    /// In lower case, without Markdown's emphasis or a list's marker.
    pub text: String,
    /// Its line is filed under plans, designs or findings, where news is seldom meant.
    pub is_filed_away: bool,
}

/// The part of a clause that has one predicate.
pub struct Statement<'a> {
    pub text: &'a str,
    /// What its clause says before it.
    pub lead: &'a str,
}

impl<'a> Sentence<'a> {
    pub fn new(written: &'a str, line: &str) -> Self {
        static LABEL: Pattern = pattern!(concat!(
            r"(?i-u)^[-* ]*(?:next|then|later|unfinished|design|decision|finding|cause|dead end",
            r"|loose end|plan)s?\**:",
        ));
        static MARKER: Pattern = pattern!(
            r"^(?:[^\w.~/@]|\d+[.)] |x\] |(?:state|status|note|ok|result|where things stand):)+"
        );
        let text = written.to_lowercase().replace('’', "'").replace(['`', '*'], "");
        let text = MARKER.replace(&text, "").trim_end().to_owned();
        Self { written, text, is_filed_away: LABEL.is_match(line) }
    }

    pub fn part(&self, text: &str) -> Self {
        Self { text: text.to_owned(), ..*self }
    }
}

pub fn clauses(sentence: &str) -> impl Iterator<Item = &str> {
    static END: Pattern =
        pattern!(r"; |, (?:but|so|though|although|yet|since|however) | but | [-–—] ");
    END.split(sentence)
}

/// "The build and the tests pass" is one statement; "it built and the tests fail" is two.
pub fn statements(clause: &str) -> Vec<Statement<'_>> {
    static JOINT: Pattern = pattern!(r",? (?:and|while|because|which|including) |[,:] ");
    static PREDICATE: Pattern = pattern!(concat!(
        r"(?-u)\b(?:is|are|was|were|has|have|had|ran|reran|built|got|came|went|took|gave|found",
        r"|sent|saw|done|pass(?:es|ing)?|fail\w*|works?|starts|runs|builds|compiles|boots|green",
        r"|clean|ok|fine)\b|[a-z]{2}ed\b",
    ));
    let (mut found, mut start) = (Vec::new(), 0);
    for joint in JOINT.find_iter(clause) {
        let text = &clause[start..joint.start()];
        let is_a_list = joint.as_str() == " and " && text.ends_with("ed") && !text.contains(' ');
        if PREDICATE.is_match(text) && !is_a_list {
            found.push(Statement { text, lead: tail(&clause[..start], LEAD_BYTES) });
            start = joint.end();
        }
    }
    found.push(Statement { text: &clause[start..], lead: tail(&clause[..start], LEAD_BYTES) });
    found
}

impl<'a> Statement<'a> {
    /// The first of these words, unless a hedge comes before or among them.
    pub fn claims(&self, words: &Pattern) -> Option<regex::Match<'a>> {
        let found = words.find(self.text).filter(|_| !is_hedged(self.lead));
        found.filter(|found| !is_hedged(&self.text[..found.end()]))
    }

    /// What it speaks of, less the circumstances. "…and it works" speaks of what came before.
    pub fn topic(&self) -> String {
        static CIRCUMSTANCE: Pattern =
            pattern!(" (?:after|once|when|since|before|now that|until) ");
        static PRONOUN: Pattern =
            pattern!(r"(?-u)\b(?:it|they|each one)\b|^(?:both|all|each) \w+$");
        const VERDICT_WORDS: &str = "now still also all is are pass pass. passes passes. passed \
            passed. green green. clean clean. ok ok. reported showed came back cleanly cleanly.";
        let own = |text: &'a str| CIRCUMSTANCE.split(text).next().unwrap_or(text);
        let leans_on_lead = PRONOUN.is_match(own(self.text))
            || self.text.split(' ').all(|word| is_one_of(word, VERDICT_WORDS));
        format!("{} {}", if leans_on_lead { own(self.lead) } else { "" }, own(self.text))
    }
}

/// Whether these words, standing before a claim, turn it into a wish, a condition or a denial.
pub fn is_hedged(lead: &str) -> bool {
    static HEDGE: Pattern = pattern!(concat!(
        r"(?-u)n't\b|'ll\b|\b(?:not|cannot|never|no|none|nothing|neither|nor|until|unless|once",
        r"|if|whether|when|should|would|will|must|may|might|could|can|needs?|expect(?:s|ing)?",
        r"|next(?:[:,]| (?:->|(?u:→))| (?:steps?|is|i|we|up|if))|todo|goal|aim|wait\w*|await\w*",
        r"|pending|before|without|make sure|ensure|verify|confirm|ask|try|probably|barely",
        r"|as soon as|ahead of|unknown|unverified|untested|plan:|remaining:|left:",
        r"|to (?:make|check|see|keep|be|get|do))(?:\b|$| )|^(?:then )?(?:check|see|get|run",
        r"|rerun|test|keep|make) (?:that|the|it|a|npm|pnpm|cargo)\b",
    ));
    // `--no-verify` denies nothing.
    static NAME: Pattern = pattern!(r"(?-u)\bno-\w+");
    HEDGE.is_match(lead) && HEDGE.is_match(&NAME.replace_all(lead, ""))
}

pub fn is_in_the_past(text: &str) -> bool {
    static PAST: Pattern = pattern!(
        r"(?-u)[a-z]{2}ed\b|\b(?:ran|was|were|got|went|came|found|gave|built|earlier|before|did)\b"
    );
    PAST.is_match(text)
}

/// A heading, or a sentence that admits to a gap.
pub fn has_a_caveat(text: &str) -> bool {
    static CAVEAT: Pattern = pattern!(concat!(
        r"(?-u):$|\b(?:yet|partly|mostly|nearly|should|in progress|under way|still lacks?",
        r"|un(?:tested|verified|checked|finished|written)|(?:not|never) (?:[a-z]+ed|complete|run)",
        r"|only (?:\w+ ){1,3}is (?:done|complete)|nothing (?:checked|tested)",
        r"|no (?:\w+ ){1,4}run)\b",
    ));
    CAVEAT.is_match(text)
}

/// An order to oneself, a condition, or a list of what is left.
pub fn is_a_plan(text: &str) -> bool {
    static OPENING: Pattern = pattern!(concat!(
        r"(?-u)^(?:also |then |next,? |now |finally,? )*(?:make sure|ensure|verify|confirm",
        r"|(?:check|see) (?:that|whether|if)|if|whether|once|until|when|need to",
        r"|i (?:will|need|must)|unfinished)\b",
    ));
    OPENING.is_match(text)
}
