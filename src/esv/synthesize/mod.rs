//! Writes the ask, and renders the ledger and the notes as a handoff within a budget.

pub mod ask;
mod carried;
pub mod layout;
pub(crate) mod lists;
pub mod note;
mod progress;
mod words;

use super::extract::{Channel, FileState, Ledger, Words};
use super::redact::redact;
use super::verify::Verifier;
use crate::text::{fenced, one_line, tokens};
use crate::transcript::{History, Role};
use carried::Unread;
use layout::{Page, Section, left_out, quoted};

const OPENING: &str = include_str!("prompts/opening.md").trim_ascii();
pub const GOAL_BYTES: usize = 100;
/// Kept back for the headings and counts of sections that find no room.
const SLACK_TOKENS: usize = 130;
/// However much the user has said, there is room for how to build and test.
const LEAST_COMMAND_TOKENS: usize = 40;

/// 5% of the window, within 1,500 to 6,000 tokens.
pub fn budget_tokens(window: usize) -> usize {
    (window / 20).clamp(1_500, 6_000)
}

/// Everything that a handoff is made from, but the new note. Sizes are uncalibrated.
#[derive(Clone)]
pub struct Brief<'a> {
    pub history: &'a History,
    pub ledger: &'a Ledger,
    /// The first message of the tail.
    pub start: usize,
    pub budget_tokens: usize,
    /// Room beyond the budget, for the newest request, unread results and host instructions.
    pub room_tokens: usize,
    /// Oldest first.
    pub earlier_notes: Vec<&'a str>,
    pub focus: Option<&'a str>,
    pub resume_prompt: &'a str,
    /// The handoff becomes the summary of the host's own compaction.
    pub is_for_host: bool,
}

impl Brief<'_> {
    pub fn note_tokens(&self) -> usize {
        self.budget_tokens * 2 / 5
    }

    fn newest_request(&self) -> Option<&Words> {
        let newest = self.ledger.words.iter().rfind(|words| words.channel == Channel::Prompt);
        newest.filter(|words| words.at < self.start)
    }
}

/// Hands out the budget. Every token is prefilled after the cut, so each list also has a cap.
struct Purse {
    page: Page,
    budget: usize,
    spent: usize,
}

impl Purse {
    fn left(&self) -> usize {
        self.budget.saturating_sub(self.spent + SLACK_TOKENS)
    }

    fn share(&self, percent: usize) -> usize {
        (self.budget * percent / 100).min(self.left())
    }

    fn add(&mut self, section: Section, text: &str) {
        self.spent += self.page.add(section, text);
    }

    fn list(&mut self, section: Section, percent: usize, list: impl Fn(usize) -> String) {
        self.add(section, &list(self.share(percent)));
    }
}

/// `note` must be repaired already. Sections are paid for in order of worth, not of appearance.
pub fn render(brief: &Brief, note: Option<&str>, verifier: &Verifier) -> String {
    let Brief { ledger, history, .. } = *brief;
    let is_unfinished =
        history.is_mid_turn() || (history.has_waiting_prompt() && brief.start == history.end());
    let closing = is_unfinished.then_some(brief.resume_prompt);
    let spent = tokens(OPENING) + closing.map_or(0, tokens);
    let mut purse = Purse { page: Page::default(), budget: brief.budget_tokens, spent };

    let carried = carried::instructions(brief, &mut purse.page);
    let (unread, request) = (Unread::of(brief), brief.newest_request());
    let room = brief.room_tokens.saturating_sub(carried);
    let each_bytes = unread.share_bytes(request.map_or("", |words| &words.text), room);
    unread.write(&mut purse.page, each_bytes);
    purse.page.add(Section::Focus, &brief.focus.map(fenced).unwrap_or_default());

    let note =
        note.map(|note| format!("Written at this cut:\n{}", quoted(note))).unwrap_or_default();
    purse.add(Section::Notes, &note);
    purse.add(Section::Goal, &goal(brief));
    let said: Vec<&Words> = ledger.words.iter().filter(|words| words.at < brief.start).collect();
    let said_tokens: usize = said.iter().map(|words| tokens(&words.text).min(150) + 1).sum();
    // Errors that the work has moved on from yield to the user's words.
    let newest_error = ledger.failures.open().last();
    let are_errors_stale = newest_error.is_some_and(|e| ledger.predates_goal(e.at, brief.start));
    let is_crowded = said_tokens > purse.left() * 2 / 3;
    let for_errors = if are_errors_stale && is_crowded { 0 } else { purse.share(8).max(130) };
    purse.add(Section::Errors, &lists::open_errors(ledger, brief.start, for_errors));
    purse.add(Section::Progress, &progress::lines(ledger, history));
    purse.list(Section::Tasks, 10, |budget| lists::tasks(ledger, brief.start, budget));
    purse.list(Section::Tasks, 5, |budget| lists::jobs(ledger, budget));

    // Changed files yield to the user's words only beyond half of what is left.
    for (state, percent) in
        [(FileState::Changed, 80), (FileState::Deleted, 15), (FileState::Restored, 5)]
    {
        let unclaimed = purse.left() - said_tokens.min(purse.left() / 2);
        purse
            .add(Section::Files, &lists::files(ledger, state, purse.share(percent).min(unclaimed)));
    }
    let least = if ledger.commands.is_empty() { 0 } else { LEAST_COMMAND_TOKENS };
    let for_later_lists = purse.share(12).min(purse.left().saturating_sub(said_tokens).max(least));
    let newest = request.map(|words| (words.at, each_bytes));
    let (text, cost) = words::render(&said, newest, purse.left() - for_later_lists);
    purse.page.add(Section::Words, &text);
    purse.spent += cost;

    let half = least.max(purse.left() / 2);
    purse.list(Section::Commands, 10, |budget| lists::commands(ledger, budget.min(half)));
    purse.list(Section::Files, 18, |budget| lists::files(ledger, FileState::Read, budget));
    purse.list(Section::Delegated, 3, |budget| lists::skills(ledger, budget));
    purse.list(Section::Delegated, 9, |budget| lists::subagents(ledger, budget));
    purse.list(Section::Files, 3, |budget| lists::files(ledger, FileState::ChangedOnDisk, budget));
    if purse.left() > 40 {
        purse.add(Section::Errors, &lists::resolved_errors(ledger));
    }
    earlier_notes(brief, !note.is_empty(), verifier, &mut purse);
    purse.page.finish(OPENING, closing)
}

/// A request in the tail speaks for itself, and may yet be undone.
fn goal(brief: &Brief) -> String {
    let Some(goal) = brief.ledger.goal(brief.start) else { return String::new() };
    let cited =
        |words: &Words| format!("({}): {}", words.reference, one_line(&words.text, GOAL_BYTES));
    let follow_up = brief.ledger.follow_up(goal, brief.start);
    format!(
        "{:?} session. Earlier requests hold unless withdrawn. The latest one above {}{}",
        brief.ledger.kind(),
        cited(goal),
        follow_up.map(|words| format!("\nSince then {}", cited(words))).unwrap_or_default(),
    )
}

/// Earlier notes, closing answers and the host's own summary, less what is no longer true.
fn earlier_notes(brief: &Brief, has_new_note: bool, verifier: &Verifier, purse: &mut Purse) {
    let history = brief.history;
    let add = |purse: &mut Purse, label: String, text: &str, most: usize| {
        if most <= tokens(&label) + 20 {
            return 0;
        }
        let text = verifier.repair(&note::within(text, most - tokens(&label) - 4)).note;
        let before = purse.spent;
        if !text.is_empty() {
            purse.add(Section::Notes, &format!("{label}\n{}", quoted(&text)));
        }
        purse.spent - before
    };

    // With the originals at hand, a summary of them adds nothing.
    if let Some(checkpoint) = history.checkpoint().filter(|_| history.first_shown() == 0) {
        let summary = redact(&checkpoint.text);
        add(purse, "An earlier summary (whole: recall m0):".into(), &summary, purse.share(35));
    }
    let mut room = purse.share(if has_new_note { 12 } else { 40 });
    let mut kept = 0;
    for note in brief.earlier_notes.iter().rev() {
        if tokens(note) + 25 > room {
            break;
        }
        room = room.saturating_sub(add(
            purse,
            "From an earlier cut, newest first:".into(),
            note,
            room,
        ));
        kept += 1;
    }
    if kept < brief.earlier_notes.len() {
        purse.add(Section::Notes, &left_out(brief.earlier_notes.len() - kept, "earlier note"));
    }
    // A new note says the same more recently.
    let newest_step = history.newest(Role::Assistant).unwrap_or(history.end());
    let answers = history.all()[..brief.start.min(newest_step)].iter().rev();
    let answers = answers.filter(|message| message.is_final_answer() && message.text.len() > 40);
    for answer in answers.take(if has_new_note { 0 } else { 2 }) {
        let label = format!("The start of your answer {}:", answer.reference());
        add(purse, label, &answer.text, purse.share(8));
    }
}
