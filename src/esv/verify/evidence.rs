//! The runs that a claim can be held against, in a form that can be searched.

use super::terms::{Term, Terms};
use crate::esv::extract::{Achievement, Ending, Failure, Ledger, Purpose, Run, notices};
use crate::text::{Pattern, head, is_one_of, pattern, tail, without_ansi};
use crate::transcript::{Call, History};
use std::cell::OnceCell;

const RUNS_SEARCHED: usize = 300;
const OUTPUT_END_BYTES: usize = 2_000;

pub struct Evidence<'a> {
    pub history: &'a History,
    pub ledger: &'a Ledger,
    /// Most notes make few claims, and the skeleton often none.
    exhibits: OnceCell<Vec<Exhibit<'a>>>,
}

/// A run with its texts in lower case.
pub struct Exhibit<'a> {
    pub run: &'a Run,
    /// Without prose, such as a prompt or the body of a pull request. A commit keeps its message.
    pub command: String,
    /// It failed, and nothing has settled that since.
    pub is_open: bool,
    /// It failed, and the same operation has worked since.
    pub is_resolved: bool,
    call: Option<&'a Call>,
    printed: &'a str,
    output: OnceCell<String>,
}

impl<'a> Evidence<'a> {
    pub fn new(history: &'a History, ledger: &'a Ledger) -> Self {
        Self { history, ledger, exhibits: OnceCell::new() }
    }

    /// Oldest first.
    pub fn exhibits(&self) -> &[Exhibit<'a>] {
        self.exhibits.get_or_init(|| {
            let runs = &self.ledger.runs;
            let newest = &runs[runs.len().saturating_sub(RUNS_SEARCHED)..];
            newest.iter().map(|run| self.exhibit(run)).collect()
        })
    }

    fn exhibit(&self, run: &'a Run) -> Exhibit<'a> {
        static PROSE: Pattern = pattern!(r#""[^"]{120,}(?:"|$)|'[^']{120,}(?:'|$)"#);
        let message = &self.history[run.at];
        let has_prose = run.command.len() > 120 && !run.achievements.contains(&Achievement::Commit);
        let command =
            if has_prose { PROSE.replace_all(&run.command, "") } else { (&run.command).into() };
        let may_be_blamed = match run.ending {
            Ending::Unknown => run.purpose == Purpose::Work,
            ending => ending == Ending::Failed,
        };
        let is_among = |failures: &[Failure]| {
            may_be_blamed
                && failures.iter().any(|failure| {
                    failure.at == run.at && failure.reference == message.reference_to(run.call)
                })
        };
        let call = run.call.map(|index| &message.calls[index]);
        Exhibit {
            run,
            command: command.to_ascii_lowercase(),
            is_open: is_among(self.ledger.failures.open()),
            is_resolved: is_among(self.ledger.failures.resolved()),
            call,
            printed: call.map_or_else(|| notices::text_of(message), |call| &call.output),
            output: OnceCell::new(),
        }
    }

    /// The runs that are still failing.
    pub fn failures(&self) -> impl Iterator<Item = &Exhibit<'a>> {
        self.exhibits().iter().filter(|each| each.is_open)
    }

    /// A task that was listed for the present request and has not been started.
    pub fn has_pending_task(&self) -> bool {
        let ledger = self.ledger;
        ledger.todos.iter().any(|todo| todo.status == "pending")
            && !ledger.predates_goal(ledger.todos_at, usize::MAX)
    }

    /// That, or an error since the present request.
    pub fn has_open_work(&self) -> bool {
        let newest = self.ledger.failures.open().last();
        self.has_pending_task()
            || newest.is_some_and(|failure| !self.ledger.predates_goal(failure.at, usize::MAX))
    }

    /// It worked, and no edit since could change that.
    pub fn still_holds(&self, each: &Exhibit) -> bool {
        each.has_worked() && !self.ledger.is_outdated(each.run)
    }

    /// The newest run that did work, if that still holds.
    pub fn standing_work(&self) -> Option<&Exhibit<'a>> {
        let newest = self.exhibits().iter().rfind(|each| each.run.purpose == Purpose::Work);
        newest.filter(|each| self.still_holds(each))
    }

    pub fn first_to_print(&self, text: &str) -> Option<&Exhibit<'a>> {
        self.exhibits().iter().find(|each| each.output().contains(text))
    }

    /// The newest message with an edit that has one of these terms in its path or its text.
    pub fn last_edit_about(&self, terms: &Terms) -> Option<usize> {
        let is_about = |call: &Call| {
            let mut texts = call.arguments.iter().map(|(_, text)| head(text, 2 * OUTPUT_END_BYTES));
            !is_one_of(&call.tool, "read grep glob todowrite")
                && texts.any(|text| terms.found_in(&text.to_ascii_lowercase()) > 0)
        };
        let mut newest = (0..self.history.end()).rev().take(RUNS_SEARCHED);
        newest.find(|&at| self.history[at].calls.iter().any(is_about))
    }

    /// Of the runs that worked or are still failing, the newest that fits the terms best.
    pub fn best(
        &self,
        terms: &Terms,
        is_eligible: impl Fn(&Exhibit) -> bool,
    ) -> Option<&Exhibit<'a>> {
        let standing = self.exhibits().iter().filter(|each| each.is_open || each.has_worked());
        standing.filter(|each| is_eligible(each)).max_by_key(|each| each.fit(terms))
    }
}

impl Exhibit<'_> {
    /// Both ends of it, after the agent's description of the run. What a search or a web page
    /// printed is somebody's text, which shows nothing.
    pub fn output(&self) -> &str {
        self.output.get_or_init(|| {
            let is_text = self.run.purpose == Purpose::Search
                || self.call.is_some_and(|call| call.tool == "webfetch");
            let whole = if is_text { "" } else { self.printed };
            let description = self.call.and_then(|call| call.argument(&["description"]));
            let description = head(description.unwrap_or_default(), 200);
            let start = head(whole, OUTPUT_END_BYTES);
            let end = tail(&whole[start.len()..], OUTPUT_END_BYTES);
            without_ansi(&[description, "\n", start, end].concat()).to_ascii_lowercase()
        })
    }

    pub fn has_worked(&self) -> bool {
        match self.run.ending {
            Ending::Worked | Ending::Running => true,
            Ending::Failed => false,
            // A search that finds nothing has done its job.
            Ending::Unknown => self.run.purpose != Purpose::Work,
        }
    }

    pub fn is_check(&self) -> bool {
        self.run.achievements.iter().any(|kind| kind.is_check())
    }

    /// A term in the command counts double.
    pub fn fit(&self, terms: &Terms) -> usize {
        terms.found_in(&self.command) + self.holds(terms)
    }

    /// How many of the terms it has anywhere.
    pub fn holds(&self, terms: &Terms) -> usize {
        terms.iter().filter(|term| self.mentions(term)).count()
    }

    /// Two thirds of them.
    pub fn holds_most(&self, terms: &Terms) -> bool {
        self.holds(terms) * 3 >= (terms.len() * 2).max(1)
    }

    /// That, and every name and number.
    pub fn covers(&self, terms: &Terms) -> bool {
        self.holds_most(terms) && terms.iter().all(|term| !term.is_exact || self.mentions(term))
    }

    pub fn mentions(&self, term: &Term) -> bool {
        term.is_in(&self.command) || term.is_in(self.output())
    }

    /// Whether the output reports these parts as passed, whatever became of the rest.
    pub fn passes_in_part(&self, terms: &Terms) -> bool {
        static PASSED: Pattern = pattern!(r"[✓✔]|(?-u:\b(?:ok|pass(?:ed)?|done|success\w*)\b)");
        static NONE_FAILED: Pattern =
            pattern!(r"(?-u)\b(?:failures|errors|failed)[:=] ?0|\b0 (?:fail|error)\w*");
        static FAILED: Pattern = pattern!(r"[✗✖⨯×●]|fail|error|^\s*\d+\) ");
        let output = NONE_FAILED.replace_all(self.output(), "ok");
        let (failing, others): (Vec<_>, Vec<_>) =
            output.lines().partition(|line| FAILED.is_match(line));
        let passing: Vec<_> = others.into_iter().filter(|line| PASSED.is_match(line)).collect();
        let passed = terms.found_in(&passing.join("\n"));
        let has_its_tools = terms.iter().all(|term| !term.is_tool || self.mentions(term));
        passed * 2 >= terms.len() && has_its_tools && passed > terms.found_in(&failing.join("\n"))
    }
}
