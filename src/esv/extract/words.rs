//! What the user said. Cues only rank it: nothing is left out for want of one.

use crate::text::{Pattern, head, pattern, sentences};
use serde::Serialize;

/// Under this length a message rarely means anything without the one before it.
const SHORT_REPLY_CHARS: usize = 25;
const CUES_SEARCHED_BYTES: usize = 20_000;

static CONSTRAINT: Pattern = pattern!(concat!(
    r"(?-u:\b)(?:never|always|must|do not|don['’]?t|avoid|only|without|keep|stop|ensure|make sure",
    r"|require[ds]?|remember|from now on|no more|should(?:n['’]?t| not)|forbidden|rule",
    r"|asla|sakın|daima|her zaman|mutlaka|kesinlikle|sadece|yalnızca|zorunlu|yasak|gerek|unutma",
    r"|nie|niemals|immer|nunca|siempre|sempre|jamais|toujours)(?:[^a-z]|$)",
    r"|(?:dokun|kullan|değiştir|sil|yap|ekle|yaz)m[ae](?:y[ıi]n)?(?:[^a-zıü]|$)|m[ae]l[ıi]s[ıi]n",
    r"|никогда|всегда|нельзя|ないで|禁止|必ず|絶対|不要|必须|始终|하지 마|반드시",
));
static NO_RULE: Pattern = pattern!(
    r"i (?:still |really )?(?:do not|don['’]?t) (?:understand|know|see|get|think|remember)"
);
static DECISION: Pattern = pattern!(concat!(
    r"(?-u:\b)(?:let['’]?s|we['’]?ll|we will|go with|decided?|instead|prefer|switch to|actually",
    r"|rather|use |karar|yerine|tercih|kullanalım|yapalım|olsun|seçtim|vazgeç)|にして|にしよう",
));
static ASSENT: Pattern = pattern!(concat!(
    r"^(?:yes|yep|yeah|sure|ok|okay|go ahead|do it|do that|sounds good|agreed|option|evet|tamam",
    r"|olur|ja|oui|sí|да|はい|お願い|好)(?:[^a-z]|$)",
));
static ACKNOWLEDGEMENT: Pattern = pattern!(concat!(
    r"^(?:(?:thanks|thank you|thx|great|nice|cool|good|perfect|ok|okay|continue|go on|please",
    r"|keep going|teşekkürler|sağ ol|devam|et|tamam|ありがとう|続けて)[ ,.!。]*)+$",
));

/// How long a message is kept when there is not room for all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Rank {
    Acknowledgement,
    Plain,
    Decision,
    Constraint,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Channel {
    Prompt,
    /// To the `question` tool.
    Answer,
    /// The reason given for turning a call down.
    Refusal,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Words {
    pub text: String,
    pub channel: Channel,
    pub rank: Rank,
    /// The proposal, question or call that these words answer.
    pub answers: Option<String>,
    pub reference: String,
    /// The index of the message.
    pub at: usize,
}

fn lowered(text: &str) -> String {
    // Turkish İ lowers to an i and a combining dot.
    head(text.trim(), CUES_SEARCHED_BYTES).to_lowercase().replace('\u{307}', "")
}

pub fn rank(text: &str) -> Rank {
    let text = lowered(text);
    if ACKNOWLEDGEMENT.is_match(&text) {
        Rank::Acknowledgement
    } else if CONSTRAINT.is_match(&NO_RULE.replace_all(&text, "")) {
        Rank::Constraint
    } else if DECISION.is_match(&text) || ASSENT.is_match(&text) {
        Rank::Decision
    } else {
        Rank::Plain
    }
}

fn is_short_reply(text: &str) -> bool {
    text.trim().chars().nth(SHORT_REPLY_CHARS - 1).is_none()
}

pub fn is_assent(text: &str) -> bool {
    ASSENT.is_match(&lowered(text))
}

fn is_brief_assent(text: &str) -> bool {
    text.len() < 80 && is_assent(text)
}

/// Whether the text leans on what the assistant said just before.
pub fn needs_its_proposal(text: &str) -> bool {
    is_short_reply(text) || is_brief_assent(text)
}

/// Whether the text can stand for the task. Length is in bytes, as a script with wide characters
/// says more in each.
pub fn is_a_request(text: &str) -> bool {
    text.trim().len() >= SHORT_REPLY_CHARS && !is_brief_assent(text)
}

/// The sentences that carry a cue, for when a long message has to shrink.
pub fn cued_sentences(text: &str) -> impl Iterator<Item = &str> {
    let all = head(text, CUES_SEARCHED_BYTES).lines().flat_map(sentences);
    all.filter(|sentence| rank(sentence) >= Rank::Decision)
}
