//! Reports that tests, a build or a lint passed.

use super::ci;
use super::evidence::Evidence;
use super::passing::Passing;
use super::reports::Report;
use crate::esv::extract::{Achievement, LINTERS, TEST_RUNNERS, TYPE_CHECKERS};
use crate::text::{Pattern, is_one_of, pattern};

static WENT_WELL: Pattern = pattern!(concat!(
    r"(?-u)\b(?:pass(?:es|ed|ing)?|green|succe\w+|clean(?:ly)?|ok|fine|happy|satisfied|quiet",
    r"|silent|works|worked|complete[ds]|finishe[ds]|(?:went|go|goes|sail\w+|ran|runs?|got|gets",
    r"|came|comes?) through|exit\w* (?:with )?(?:code )?(?:0|zero)|all good",
    r"|(?:is|are) (?:clear|good)|compiles|(?:they|all|both|[a-z]+s) compile|compiled",
    r"|(?:re)?built (?:the|for|with|from|and|an?|it)|^(?:re)?built|type-?checks|type-?checked",
    r"|checks out|confirms?|holds? up|held up|accept(?:s|ed))\b",
    r"|\bbuilds?(?: (?:against|now|again)\b)|\bbuilds(?:$|[.!]| (?:on|for|with|after|under",
    r"|in)\b)|\b(?:all|they) type-?check\b|\btypes check\b|\b\d+/\d+\b|\b(?:verified|valid)\b",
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
const NOUNS: &str = "tests suites specs examples builds rebuilt built compiles compiled typechecks \
    type types lint linter linting checks unit full whole entire including";
static SHARE: Pattern = pattern!(r"(?-u)\b(\d+)(?:/| of (?:the )?| out of )(\d+)\b");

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
    if ci::is_named_in(report.statement.lead) || ci::is_named_in(text) {
        return Some(ci::shows(report, evidence));
    }
    let is_a_tally = SHARE.captures(text).is_some_and(|share| share[1] != share[2]);
    let terms = &report.terms().without(NOUNS);
    let is_shown = |&kind| Passing { kind, terms, report, evidence }.is_shown();
    Some(is_a_tally || named.iter().all(is_shown) || ci::shows_for_local_code(report, evidence))
}
