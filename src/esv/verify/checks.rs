//! Reports that tests, a build or a lint passed.

use super::evidence::{Evidence, Exhibit};
use super::reports::Report;
use super::terms::{Term, Terms};
use crate::esv::extract::{Achievement, LINTERS, Purpose, TEST_RUNNERS, TYPE_CHECKERS};
use crate::text::{Pattern, is_one_of, pattern};

static WENT_WELL: Pattern = pattern!(concat!(
    r"(?-u)\b(?:pass(?:es|ed|ing)?|green|succe\w+|clean(?:ly)?|ok|fine|happy|satisfied|quiet",
    r"|silent|works|worked|completed|finished|(?:went|go|goes|sail\w+|ran|runs?|got|gets|came",
    r"|comes?) through|exit\w* (?:with )?(?:code )?(?:0|zero)|all good",
    r"|(?:is|are) (?:clear|good)|compiles?|compiled|(?:re)?built (?:the|for|with|from|and|an?",
    r"|it)|^(?:re)?built|type-?checks|type-?checked|checks out|confirms?|holds? up|held up",
    r"|accept(?:s|ed))\b|\bbuilds?(?: (?:against|now|again)\b)",
    r"|\bbuilds(?:$|[.!]| (?:on|for|with|after|under|in)\b)|\b(?:all|they) type-?check\b",
    r"|\btypes check\b|\b\d+/\d+\b|\b(?:verified|valid)\b",
));
static TESTS: Pattern = pattern!(
    r"(?-u)\b(?:tests?|suites?|specs|examples|e2e|ci|github actions|[a-z]{5,}tests?)(?:$|[ ,.!:])"
);
static BUILD: Pattern = pattern!(concat!(
    r"(?-u)\b(?:(?:re|es)?builds?|(?:re)?built|bundle[sd]|compil\w+",
    r"|type(?:script)?[ -]?check\w*|types check|check-types|cargo check)(?:$|[ ,.!:])",
));
static LINT: Pattern = pattern!(concat!(
    r"(?-u)\b(?:\w*lint\w*|vet|analy[sz]er?|analysis|(?:run|the|fmt|format) (?:--)?check|checks",
    r"|gates?)(?:$|[ ,.!:])",
));
/// More than a type check shows.
static PRODUCT: Pattern = pattern!(r"(?-u)\b(?:re)?buil[dt]|\bbundle");
static BUILDING: Pattern =
    pattern!("buil[dt]|compil|make|ninja|assemble|package|cargo|go |gradle|mvn|synth");
const NOUNS: &str = "tests suites specs examples builds rebuilt built compiles compiled typechecks \
    type types lint linter linting checks unit full whole entire including";
static SWEEPING: Pattern = pattern!(r"(?-u)\b(?:all|every\w*|full|whole|entire|complete|both)\b");
static WHOLE_SUITE: Pattern =
    pattern!(r"(?-u)\b(?:full|whole|entire|complete) (?:[\w']+ ){0,2}suite");
static CI: Pattern = pattern!(r"(?-u)\b(?:ci|github actions)\b");
static SHARE: Pattern = pattern!(r"(?-u)\b(\d+)(?:/| of (?:the )?| out of )(\d+)\b");

static COMMAND: Pattern = pattern!(concat!(
    r"(?-u)\b(?:nix|cargo|docker|npm|pnpm|yarn|bun|go|make|gradle|mvn|dotnet|mix) (?:run |flake )?",
    r"(build|test|check|clippy|vet|lint)\b",
));

/// The kinds of check that a text speaks of.
pub fn named_in(text: &str) -> Vec<Achievement> {
    let names =
        |tools| text.split(|c: char| !c.is_alphanumeric()).any(|word| is_one_of(word, tools));
    let kinds = [
        (Achievement::Tests, &TESTS, TEST_RUNNERS),
        (Achievement::Build, &BUILD, TYPE_CHECKERS),
        (Achievement::Lint, &LINT, LINTERS),
    ];
    let named = kinds.iter().filter(|(_, noun, tools)| noun.is_match(text) || names(tools));
    named.map(|(kind, ..)| *kind).collect()
}

/// None if the statement reports no check.
pub fn are_shown(report: &Report, evidence: &Evidence) -> Option<bool> {
    let text = report.statement.text;
    let verdict = report.statement.claims(&WENT_WELL)?;
    let is_an_order = verdict.start() == 0
        && verdict.end() + 1 < text.len()
        && matches!(verdict.as_str(), "pass" | "compile" | "clean");
    let named = named_in(&report.topic);
    if named.is_empty() || is_an_order {
        return None;
    }
    let is_a_tally = SHARE.captures(text).is_some_and(|share| share[1] != share[2]);
    let terms = report.terms().without(NOUNS);
    Some(is_a_tally || named.iter().all(|&kind| is_shown(kind, &terms, report, evidence)))
}

fn is_shown(kind: Achievement, terms: &Terms, report: &Report, evidence: &Evidence) -> bool {
    let text = report.topic.as_str();
    let (is_ci, is_sweeping) = (CI.is_match(text), SWEEPING.is_match(text));
    let needs_a_product = kind == Achievement::Build && PRODUCT.is_match(text);
    let is_of_kind = |each: &Exhibit| {
        let builds = || BUILDING.is_match(&each.command) || BUILDING.is_match(each.output());
        each.run.achievements.contains(&kind)
            && (!needs_a_product || builds())
            && is_ci == each.command.starts_with("gh ")
    };
    // CI does not see an edit until it is pushed.
    let is_recent = |each: &Exhibit| is_ci || report.accepts_age_of(each.run, evidence);

    // A run that failed may have got part of the way: "three pass, one fails".
    let was_tried = evidence.exhibits().iter().any(is_of_kind);
    let is_a_part = (!is_sweeping && !terms.is_empty())
        || text.contains(char::is_numeric)
        || text.contains("other");
    let passed_in_part = |failure: &Exhibit| {
        let runs_it =
            failure.run.achievements.iter().any(|&of| of == kind || of == Achievement::Commit);
        (report.is_partial
            && was_tried
            && failure.is_check()
            && (is_a_part || failure.run.achievements[0] != kind))
            || (!is_sweeping && runs_it && is_recent(failure) && failure.passes_in_part(terms))
    };
    if evidence.failures().any(passed_in_part) {
        return true;
    }
    let Some(success) = evidence.best(terms, |e| e.has_worked() && is_of_kind(e) && is_recent(e))
    else {
        return has_run_as_another_tool(terms, report, evidence);
    };
    // A failure stands against the claim, unless the claim is plainly about another run.
    let contradicts = |failure: &Exhibit| {
        let is_the_cause = |main: &Achievement| {
            main.is_check() && (kind == Achievement::Tests) == (*main == Achievement::Tests)
        };
        let is_newer = failure.run.time > success.run.time;
        is_of_kind(failure)
            && failure.run.achievements.first().is_some_and(is_the_cause)
            && (failure.fit(terms), is_newer || is_sweeping) > (success.fit(terms), false)
    };
    let successes: Vec<_> =
        evidence.exhibits().iter().filter(|each| each.has_worked() && is_recent(each)).collect();
    let is_whole = || successes.iter().any(|each| is_of_kind(each) && !each.run.is_narrowed);
    (report.is_dated || !evidence.failures().any(contradicts))
        && has_named_tools(text, terms, &successes)
        && (!WHOLE_SUITE.is_match(text) || is_whole())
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
            && each.command.split([' ', '#']).take(3).any(|word| tool.is_in(word))
            && each.holds(terms) * 2 >= terms.len()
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
