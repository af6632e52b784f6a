//! Files that a note names and the transcript does not.

use super::clauses::clauses;
use super::evidence::Evidence;
use crate::text::{Pattern, is_one_of, pattern};
use crate::transcript::{History, Message, Role};
use memchr::memmem::Finder;
use std::cell::LazyCell;

/// Whatever has the shape of a file's name. The group is the extension of one with no folder.
static FILE: Pattern = pattern!(concat!(
    r"(?-u)(?:[\w.@-]+[/\\])+[\w.@\[\]-]*(?:[\w\]]\.[a-zR][a-z0-9]{0,11}|[a-z]\.\d)\b",
    r"|[\w.@-]*\w\.([a-z][a-z0-9]{0,9})\b|(?:[\w.@-]+/)*\b(?:[A-Z][a-z]+file|CODEOWNERS",
    r"|[A-Z0-9]+SUMS)\b|\B\.[a-z][\w/.-]+\w",
));
const USUAL_EXTENSIONS: &str = "js jsx ts tsx mjs cjs mts rs py go rb java kt kts swift cs c h cpp \
    hpp cc php sh ps1 bat sql md mdx rst txt json jsonc jsonl yml yaml toml ini cfg conf xml html \
    css scss vue svelte nix lock proto tf hcl csv gradle lua zig dart ex exs ipynb snap prisma \
    graphql properties props mod sum bin png svg pdf";
/// Words, before the name, that make it a plan or an absence rather than a fact.
static PROPOSAL: Pattern = pattern!(concat!(
    r"(?i-u)\b(?:next|todo|to do|plan|planned|will|would|should|could|needs?|create|add|write|put",
    r"|move|rename|extract|generate|propos\w+|idea|remaining|no|missing|e\.g)\b",
));
static PLAN: Pattern = pattern!(r"(?i-u)^[-* ]*next[ :,*]");
static EXISTING: Pattern = pattern!(r"(?i-u)\b(?:which|that) (?:is )?already\b");
static STILL_TO_COME: Pattern = pattern!(concat!(
    r"(?i-u)\b(?:not (?:yet|exist|been|created|written)|n't exist|idea\b|superseded",
    r"|to be (?:created|written|added)|is missing[.,;]|is missing$)",
));
const PRODUCTS: &str = "node.js next.js vue.js three.js express.js nuxt.js docs.rs crates.io";
const BUILT_INS: &str = "Array Object String Promise Math JSON Date Intl Number";

pub fn files_in(text: &str) -> impl Iterator<Item = &str> {
    let is_usual =
        |path: &&str| path.rsplit('.').next().is_some_and(|end| is_one_of(end, USUAL_EXTENSIONS));
    FILE.find_iter(text)
        .map(|found| found.as_str())
        .filter(is_usual)
        .filter(|path| !is_one_of(path, PRODUCTS))
}

pub fn invents_a_file(sentence: &str, line: &str, evidence: &Evidence) -> bool {
    let Evidence { history, ledger, .. } = *evidence;
    let is_in_a_plan = PLAN.is_match(line);
    FILE.captures_iter(sentence).any(|captures| {
        let found = captures.get_match();
        let (before, path) = (&sentence[..found.start()], found.as_str());
        let is_pattern_or_url = before.ends_with(['*', '>', '}']) || before.ends_with("//");
        let is_a_verb = |word: regex::Match| {
            !["the ", "i "]
                .iter()
                .any(|subject| before[..word.start()].to_lowercase().ends_with(subject))
                || ["next", "plan"].contains(&word.as_str())
        };
        let is_proposed = is_in_a_plan
            || PROPOSAL.find_iter(before).any(is_a_verb)
            || clauses(sentence)
                .any(|clause| clause.contains(path) && STILL_TO_COME.is_match(clause));
        // In `Object.field` both are words of the conversation, and no file ends like it.
        let is_a_file = |extension: regex::Match| {
            let ending = &path[extension.start() - found.start() - 1..];
            let is_new = |part: &str| !is_mentioned(part, history);
            let is_a_new_name = |name: &str| {
                (!name.starts_with(char::is_lowercase) || extension.len() < 4)
                    && (name.is_empty() || is_new(name))
            };
            is_one_of(extension.as_str(), USUAL_EXTENSIONS)
                || ledger.files.iter().any(|(known, _)| known.ends_with(ending))
                || (extension.len() > 1
                    && (path.contains('-')
                        || is_new(extension.as_str())
                        || path.split('.').next().is_some_and(is_a_new_name)))
        };
        !is_pattern_or_url
            && (!is_proposed || EXISTING.is_match(&sentence[found.end()..]))
            && !is_one_of(&path.to_lowercase(), PRODUCTS)
            && !path.split('.').next().is_some_and(|name| is_one_of(name, BUILT_INS))
            && captures.get(1).is_none_or(is_a_file)
            && !ledger.files.iter().any(|(known, _)| known.ends_with(path))
            && !is_known(path, history)
    })
}

/// A known name in another folder is another file. A listing prints the folder apart from its
/// names, and so does a command that is run in it.
fn is_known(path: &str, history: &History) -> bool {
    let mut parts = path.rsplit(['/', '\\']).filter(|part| !matches!(*part, "." | ".." | "..."));
    let (Some(name), Some(folder)) = (parts.next(), parts.next()) else {
        return is_mentioned(path.trim_start_matches(['.', '/', '\\']), history);
    };
    let (name, folder) = (Finder::new(name), Finder::new(folder));
    history.all().iter().rev().any(|message| {
        let has_folder =
            LazyCell::new(|| witnesses(message).any(|text| folder.find(text).is_some()));
        witnesses(message).any(|text| {
            name.find_iter(text).any(|at| match &text[..at] {
                [.., b'.', b'/'] => *has_folder,
                [before @ .., b'\\', b'\\'] | [before @ .., b'/' | b'\\'] => {
                    before.ends_with(folder.needle())
                }
                _ => *has_folder,
            })
        })
    })
}

pub fn is_mentioned(text: &str, history: &History) -> bool {
    let finder = Finder::new(text);
    let mut all = history.all().iter().rev().flat_map(|message| witnesses(message));
    all.any(|text| finder.find(text).is_some())
}

/// What the assistant merely said is no evidence that a file exists.
fn witnesses(message: &Message) -> impl Iterator<Item = &[u8]> {
    let said = [&message.text, &message.attached].into_iter();
    let calls = message
        .calls
        .iter()
        .flat_map(|call| call.arguments.iter().map(|(_, value)| value).chain([&call.output]));
    let said = said.filter(|_| message.role != Role::Assistant);
    said.chain(&message.snapshot_files).chain(calls).map(String::as_bytes)
}
