//! The one message model that every reader produces.

use super::Signature;
use crate::text::tokens;
use xxhash_rust::xxh3::Xxh3;

/// What an image or other attachment is taken to cost, whatever its size in base64.
pub const MEDIA_TOKENS: usize = 1_200;
/// The chat template's markers around a message or a call.
const FRAME_TOKENS: usize = 5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    User,
    /// One step of the agent, with its calls and their results.
    Assistant,
    /// Written by the host, or left out of requests by it.
    #[default]
    Host,
    /// What the host's own compaction put in place of earlier messages.
    Checkpoint,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// The whole prompt, cached tokens included.
    pub prompt: usize,
    pub cached: usize,
    pub output: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Message {
    pub id: String,
    pub role: Role,
    /// The user's own words, the assistant's answer, or the host's text.
    pub text: String,
    /// Text that the host added to a user's message, such as an attached file.
    pub attached: String,
    /// The user's words that came inside the host's text: a comment on a line, or a goal. Not
    /// in `text`, which is hashed.
    pub relayed: String,
    /// Standing instructions from the host, which have to outlive a cut.
    pub instructions: Vec<Instruction>,
    pub calls: Vec<Call>,
    /// Files that the host's snapshot saw change during this step.
    pub snapshot_files: Vec<String>,
    pub media: usize,
    /// At least 1 if the model reasoned at all.
    pub reasoning_tokens: usize,
    pub signature: Signature,
    pub usage: Option<Usage>,
    /// `provider/model`, where known.
    pub model: String,
    pub created_ms: u64,
    /// The number in this message's `recall` reference. Set by [`super::History`].
    pub number: usize,
    /// A hash of the conversation up to here that ignores ids. Set by [`super::History`].
    pub chain: u64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub kind: InstructionKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstructionKind {
    /// A nested AGENTS.md.
    Nested,
    /// A change to the system prompt, which the host folds in at its own compaction.
    Update,
    /// Plan or build mode. Only the newest holds.
    Mode,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    /// The tool ran to its end; a command may still have a non-zero exit code.
    Completed,
    Failed,
    /// The user turned the call down; the output is their reason.
    Refused,
    #[default]
    Unfinished,
}

#[derive(Clone, Debug, Default)]
pub struct Call {
    pub id: String,
    pub tool: String,
    /// String arguments decoded, others as JSON.
    pub arguments: Vec<(String, String)>,
    pub output: String,
    pub outcome: Outcome,
    pub exit: Option<i64>,
    pub media: usize,
}

impl Call {
    /// The first of these arguments that the call has.
    pub fn argument(&self, names: &[&str]) -> Option<&str> {
        let value_of = |name: &&str| self.arguments.iter().find(|(key, _)| key == name);
        names.iter().find_map(value_of).map(|(_, value)| value.as_str())
    }

    /// What the call was aimed at: its path, command or query.
    pub fn target(&self) -> &str {
        let names = ["command", "filePath", "pattern", "path", "url", "query", "description"];
        self.argument(&names).unwrap_or_default()
    }

    fn input_tokens(&self) -> usize {
        let arguments = self.arguments.iter().map(|(key, value)| tokens(key) + tokens(value) + 1);
        FRAME_TOKENS + tokens(&self.tool) + arguments.sum::<usize>()
    }

    fn result_tokens(&self) -> usize {
        FRAME_TOKENS + tokens(&self.output) + self.media * MEDIA_TOKENS
    }
}

impl Message {
    /// The uncalibrated size without tool results.
    pub fn own_tokens(&self) -> usize {
        let written = tokens(&self.text) + tokens(&self.attached) + self.reasoning_tokens;
        let calls: usize = self.calls.iter().map(Call::input_tokens).sum();
        FRAME_TOKENS + written + calls + self.media * MEDIA_TOKENS
    }

    pub fn result_tokens(&self) -> usize {
        self.calls.iter().map(Call::result_tokens).sum()
    }

    pub fn tokens(&self) -> usize {
        self.own_tokens() + self.result_tokens()
    }

    /// Everything in it that the user typed or chose.
    pub fn users_words(&self) -> String {
        let mut words = if self.role == Role::User { self.text.clone() } else { String::new() };
        super::append_line(&mut words, self.relayed.clone());
        words
    }

    pub fn has_media(&self) -> bool {
        self.media > 0 || self.calls.iter().any(|call| call.media > 0)
    }

    pub fn is_final_answer(&self) -> bool {
        self.role == Role::Assistant && self.calls.is_empty()
    }

    pub fn reference(&self) -> String {
        format!("m{}", self.number)
    }

    pub fn call_reference(&self, call_index: usize) -> String {
        format!("m{}.{}", self.number, call_index + 1)
    }

    /// Of one call, or of the message itself.
    pub fn reference_to(&self, call_index: Option<usize>) -> String {
        call_index.map_or_else(|| self.reference(), |index| self.call_reference(index))
    }

    /// Stored in cut records, so its inputs are part of the format. Outputs are left out because
    /// hosts and other plugins clear old ones.
    pub(super) fn chained_to(&self, previous: u64) -> u64 {
        let mut hasher = Xxh3::with_seed(previous);
        hasher.update(self.text.as_bytes());
        for call in &self.calls {
            hasher.update(&[0]);
            hasher.update(call.id.as_bytes());
        }
        hasher.digest()
    }
}
