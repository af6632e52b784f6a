//! Whether the runs show that one kind of check passes, as a report has it.

use super::evidence::{Evidence, Exhibit};
use super::reports::Report;
use super::terms::{Term, Terms};
use crate::esv::extract::{Achievement, Purpose, shows_tests_ran};
use crate::text::{Pattern, pattern};

static TESTS_PASSED: Pattern =
    pattern!(r"(?-u)\b[1-9]\d* (?:tests? )?pass(?:ed|ing)\b|passed +\] [1-9]");
/// More than a type check shows.
static PRODUCT: Pattern = pattern!(r"(?-u)\b(?:re)?buil[dt]|\bbundle");
static BUILDING: Pattern =
    pattern!("buil[dt]|compil|make|ninja|assemble|package|cargo|go |gradle|mvn|synth");
static CHECKING: Pattern = pattern!("build|compil|release|check|lint|valid|verif|vet");
static SWEEPING: Pattern = pattern!(r"(?-u)\b(?:all|every\w*|full|whole|entire|complete|both)\b");
static WHOLE_SUITE: Pattern =
    pattern!(r"(?-u)\b(?:full|whole|entire|complete) (?:[\w']+ ){0,2}suite");
static COMMAND: Pattern = pattern!(concat!(
    r"(?-u)\b(?:nix|cargo|docker|npm|pnpm|yarn|bun|go|make|gradle|mvn|dotnet|mix) (?:run |flake )?",
    r"(build|test|check|clippy|vet|lint)\b",
));

pub struct Passing<'a, 'h> {
    pub kind: Achievement,
    /// What tells this run from others of its kind.
    pub terms: &'a Terms,
    pub report: &'a Report<'a>,
    pub evidence: &'a Evidence<'h>,
}

impl Passing<'_, '_> {
    pub fn is_shown(&self) -> bool {
        let Self { terms, report, evidence, .. } = *self;
        if evidence.failures().any(|failure| self.holds_within(failure)) {
            return true;
        }
        let is_a_success = |each: &Exhibit| each.has_worked() && self.is_recent(each);
        let Some(success) = evidence.best(terms, |e| self.is_of_kind(e) && is_a_success(e)) else {
            return self.kind != Achievement::Tests
                && !evidence.failures().any(|failure| self.is_of_kind(failure))
                && has_run_as_another_tool(terms, report, evidence);
        };
        let successes: Vec<_> = evidence.exhibits().iter().filter(|e| is_a_success(e)).collect();
        let is_whole = || successes.iter().any(|e| self.is_of_kind(e) && !e.run.is_narrowed);
        (report.is_dated || !evidence.failures().any(|failure| self.outweighs(failure, success)))
            && has_named_tools(&report.topic, terms, &successes)
            && (!WHOLE_SUITE.is_match(&report.topic) || is_whole())
    }

    fn is_recent(&self, each: &Exhibit) -> bool {
        self.report.accepts_age_of(each.run, self.evidence)
    }

    fn is_of_kind(&self, each: &Exhibit) -> bool {
        let is_known_as_it = each.run.achievements.contains(&self.kind);
        match self.kind {
            _ if each.command.starts_with("gh ") => false,
            Achievement::Build if PRODUCT.is_match(&self.report.topic) => {
                is_known_as_it
                    && (BUILDING.is_match(&each.command) || BUILDING.is_match(each.output()))
            }
            Achievement::Tests => is_known_as_it || has_run_tests(each),
            _ => is_known_as_it,
        }
    }

    /// A run that failed may have got part of the way: "three pass, one fails".
    fn holds_within(&self, failure: &Exhibit) -> bool {
        let Self { kind, terms, report, evidence } = *self;
        let (text, achievements) = (report.topic.as_str(), &failure.run.achievements);
        let is_sweeping = SWEEPING.is_match(text);
        let is_a_part = (!is_sweeping && !terms.is_empty())
            || text.contains(char::is_numeric)
            || text.contains("other");
        let is_owned_up_to = report.is_partial
            && failure.is_check()
            && (is_a_part || achievements[0] != kind)
            && evidence.exhibits().iter().any(|each| {
                self.is_of_kind(each) && (each.has_worked() || std::ptr::eq(each, failure))
            });
        let runs_it = achievements.iter().any(|&of| of == kind || of == Achievement::Commit);
        let has_compiled = || {
            (kind, achievements[0]) == (Achievement::Build, Achievement::Tests)
                && shows_tests_ran(failure.output())
        };
        is_owned_up_to
            || (runs_it
                && self.is_recent(failure)
                && (has_compiled() || (!is_sweeping && failure.passes_in_part(terms))))
    }

    /// A failure stands against the claim, unless the claim is plainly about another run.
    fn outweighs(&self, failure: &Exhibit, success: &Exhibit) -> bool {
        let Self { kind, terms, report, .. } = *self;
        let text = report.topic.as_str();
        let is_the_cause = |main: &Achievement| {
            main.is_check() && (kind == Achievement::Tests) == (*main == Achievement::Tests)
        };
        let is_unnamed = |suite: &&str| failure.command.contains(suite) && !text.contains(suite);
        let is_another_suite =
            text.contains("unit") && ["integration", "e2e"].iter().any(is_unnamed);
        // "All 12 pass" is about the run that had 12.
        let is_counted = terms.iter().any(|term| term.is_number() && success.mentions(term));
        let wins_a_tie =
            failure.run.time > success.run.time || (SWEEPING.is_match(text) && !is_counted);
        self.is_of_kind(failure)
            && !is_another_suite
            && failure.run.achievements.first().is_some_and(is_the_cause)
            && (failure.fit(terms), wins_a_tie) > (success.fit(terms), false)
    }
}

/// A hook or a script may run them. A commit's message or a subagent only says so.
fn has_run_tests(each: &Exhibit) -> bool {
    each.run.purpose == Purpose::Work
        && each.has_worked()
        && !each.run.is_a_subagent()
        && !TESTS_PASSED.is_match(&each.command)
        && TESTS_PASSED.is_match(each.output())
}

/// "The goreleaser build passed", where that program is not known to be a check.
fn has_run_as_another_tool(terms: &Terms, report: &Report, evidence: &Evidence) -> bool {
    let Some(tool) = terms.iter().next().filter(|_| !COMMAND.is_match(&report.topic)) else {
        return false;
    };
    evidence.exhibits().iter().any(|each| {
        each.run.purpose == Purpose::Work
            && each.has_worked()
            && !each.is_check()
            && !each.command.starts_with("git ")
            && CHECKING.is_match(&each.command)
            && each.command.split([' ', '#']).take(3).any(|word| tool.is_in(word))
            && each.holds(terms) * 2 >= terms.len()
            && terms.iter().all(|term| !term.is_tool || each.mentions(term))
            && report.accepts_age_of(each.run, evidence)
    })
}

/// "`nix build` passes" is not shown by some other build, nor "mypy is clean" by `tsc`.
fn has_named_tools(text: &str, terms: &Terms, successes: &[&Exhibit]) -> bool {
    let has_run = |named: regex::Captures| {
        let program = named[0].split(' ').next().unwrap_or_default();
        successes.iter().any(|each| {
            each.command.contains(program)
                && (each.command.contains(&named[1]) || each.output().contains(&named[0]))
        })
    };
    // A package script does not always say which tool it has.
    let is_shown = |tool: &Term| {
        let may_be_behind = |each: &Exhibit| {
            each.is_check()
                && each.command.contains("npm ")
                && tool.is_in("jest vitest mocha eslint")
        };
        successes.iter().any(|each| each.mentions(tool) || may_be_behind(each))
    };
    COMMAND.captures_iter(text).all(has_run) && terms.iter().filter(|t| t.is_tool).all(is_shown)
}
