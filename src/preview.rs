//! The pipeline on an export file: what a handoff of the whole conversation would say.

use crate::esv::extract::Ledger;
use crate::esv::synthesize::{Brief, budget_tokens};
use crate::esv::verify::Finding;
use crate::esv::{compose, yields_enough};
use crate::options::Options;
use crate::text::tokens;
use crate::transcript::{History, export};
use serde::Serialize;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Preview {
    pub handoff: String,
    pub messages: usize,
    /// Estimated, at four bytes a token.
    pub tokens_before: usize,
    pub tokens_after: usize,
    /// The newest request, unread results and host instructions come on top of it.
    pub budget_tokens: usize,
    /// Whether the saving passes `minYield`.
    pub worthwhile: bool,
    /// What the verifier took out of the given note.
    pub removed: Vec<Finding>,
}

/// An export, read and folded.
pub struct Document {
    pub history: History,
    pub ledger: Ledger,
}

impl Document {
    pub fn read(json: &str) -> Result<Self, String> {
        let export::Export { directory, history } = export::read(json)?;
        Ok(Self { ledger: Ledger::of(&directory, &history), history })
    }

    /// The handoff that replaces the messages before `start`, in a window of `contextLimit`.
    pub fn handoff(
        &self,
        options: &Options,
        start: usize,
        note: Option<&str>,
    ) -> Result<Preview, String> {
        let Self { history, ledger } = self;
        let brief = Brief {
            history,
            ledger,
            start,
            budget_tokens: budget_tokens(options.context_limit),
            room_tokens: options.context_limit / 2,
            earlier_notes: vec![],
            focus: None,
            resume_prompt: &options.resume_prompt,
            is_for_host: false,
        };
        let verified = compose(&brief, note)
            .map_err(|findings| format!("the handoff failed verification: {findings:?}"))?;
        let tokens_before = history.tokens(0..history.end());
        let tokens_after = tokens(&verified.handoff) + history.tokens(start..history.end());
        Ok(Preview {
            handoff: verified.handoff,
            messages: history.end(),
            tokens_before,
            tokens_after,
            budget_tokens: brief.budget_tokens,
            worthwhile: yields_enough(tokens_before, tokens_after, options.min_yield),
            removed: verified.removed,
        })
    }
}

/// Runs every stage once on a small sample, which compiles the patterns that each uses.
pub fn rehearse() -> String {
    let sample = r#"{"messages": [
        {"info": {"role": "user"}, "parts": [{"type": "text", "text": "Run the tests now, and then fix them."}]},
        {"info": {"role": "assistant"}, "parts": [
            {"type": "tool", "tool": "edit", "state": {"status": "completed", "input": {"path": "a.c"}}},
            {"type": "tool", "tool": "bash", "state": {"status": "completed", "input": {"command": "make; git commit"}}},
            {"type": "tool", "tool": "bash", "state":
            {"status": "completed", "input": {"command": "npm test | tail"}, "output": "1 failed"}}]}]}"#;
    let note = "The user approved the tests. Ana said no. The full suite passes. The build of x is ok. \
        Saw it in src/a.rs. No blockers. The script ran fine. It is committed. Edited a.c, and it is done. \
        Checked that the totals match. The crash is gone, and no stub is left.";
    crate::esv::synthesize::note::parse(note, false, false);
    let preview = Document::read(sample)
        .and_then(|sample| sample.handoff(&Options::default(), 2, Some(note)));
    preview.map(|preview| preview.handoff).unwrap_or_default()
}
