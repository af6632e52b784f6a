//! Whether the rendered handoff holds what the ledger says it must.

use super::{Finding, FindingKind};
use crate::esv::extract::{FileState, Ledger, Rank, paths};
use crate::esv::synthesize::layout::{Section, counted_in};
use crate::esv::synthesize::lists::PATH_BYTES;
use crate::text::{head, in_quotes, one_line};
use std::collections::HashSet;

pub fn findings(handoff: &str, ledger: &Ledger, start: usize) -> Vec<Finding> {
    let mut findings = Vec::new();
    // `missing` gives what a section's text lacks; that is fine if the section counts it.
    let mut check = |section: Section, kind, missing: &dyn Fn(&str) -> Vec<String>| {
        let text = section.find_in(handoff);
        let missing = missing(&text);
        if text.trim().is_empty() && !missing.is_empty() {
            let subject = section.heading().to_owned();
            findings.push(Finding { kind: FindingKind::MissingSection, subject });
        }
        if missing.len() > counted_in(&text) {
            findings.extend(missing.into_iter().map(|subject| Finding { kind, subject }));
        }
    };

    check(Section::Files, FindingKind::UncoveredFile, &|text| {
        let changed = ledger
            .files
            .iter()
            .filter(|(_, fact)| matches!(fact.state, FileState::Changed | FileState::Deleted));
        let is_named = |path: &str| {
            let (folder, name) = paths::split(path);
            let (folder, name) = (one_line(folder, PATH_BYTES), one_line(name, PATH_BYTES));
            text.lines().any(|line| line.contains(&folder) && line.contains(&name))
        };
        changed.filter(|(path, _)| !is_named(path)).map(|(path, _)| path.to_owned()).collect()
    });
    check(Section::Errors, FindingKind::UncoveredError, &|text| {
        let open = ledger.failures.open().iter();
        let unshown = open.filter(|failure| !text.contains(&in_quotes(&failure.evidence)));
        unshown.map(|failure| failure.what.clone()).collect()
    });
    check(Section::Words, FindingKind::UncoveredConstraint, &|text| {
        let rules = ledger.words.iter().filter(|w| w.rank == Rank::Constraint && w.at < start);
        // `str::contains` is several times slower on a long needle.
        let holds = |part: &str| memchr::memmem::find(text.as_bytes(), part.as_bytes()).is_some();
        let is_quoted = |words: &str, reference: &str| {
            words.trim().lines().all(holds) || holds(&format!("recall {reference}]"))
        };
        let mut seen = HashSet::new();
        let distinct = rules.rev().filter(|words| seen.insert(&words.text));
        let unquoted = distinct.filter(|words| !is_quoted(&words.text, &words.reference));
        unquoted.map(|words| head(&words.text, 200).to_owned()).collect()
    });
    check(Section::Goal, FindingKind::UncoveredGoal, &|text| {
        let goal = ledger.goal(start).map(|words| one_line(&words.text, 40));
        goal.filter(|goal| !text.contains(goal.trim_end_matches('…'))).into_iter().collect()
    });
    findings
}
