//! Every command and tool that ran, in order with the edits: what a claim is checked against.

use super::achievements::Achievement;
use super::files::{FileFact, FileState};
use super::programs::VIEWERS;
use super::steps::Step;
use super::{Ledger, Place, paths};
use crate::text::{head, is_one_of};

const COMMAND_BYTES: usize = 600;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Worked,
    Failed,
    /// Started in the background, and no check.
    Running,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Work,
    /// It looks at something that is running.
    Probe,
    Search,
    /// It moves files about, or asks git what is there.
    Chore,
}

#[derive(Clone, Debug)]
pub struct Run {
    /// The start of one simple command, or a tool with its target.
    pub command: String,
    pub ending: Ending,
    pub achievements: Vec<Achievement>,
    pub purpose: Purpose,
    /// It names a file or a filter.
    pub is_narrowed: bool,
    /// The message that holds the output, and the call in it unless it is a notice.
    pub at: usize,
    pub call: Option<usize>,
    /// On the ledger's clock.
    pub time: usize,
}

impl Run {
    pub fn is_a_subagent(&self) -> bool {
        self.command.starts_with("subagent ")
    }
}

impl Ledger {
    pub(super) fn record_runs(&mut self, steps: &[Step], ending: Ending, place: &Place) {
        for Step { invocation, program, achievements, operation } in steps {
            let shows_no_result = is_one_of(&program.name, VIEWERS)
                || is_one_of(&program.name, "echo printf sleep sed export source");
            if invocation.is_filter || shows_no_result {
                continue;
            }
            if ending == Ending::Worked && achievements.contains(&Achievement::Commit) {
                self.files.mark_committed();
            }
            if program.replaces_sources() {
                self.sources_replaced = self.clock + 1;
            }
            let run = self.record_run(&invocation.typed, ending, place);
            run.achievements.clone_from(achievements);
            run.purpose = match program.name.as_str() {
                _ if program.searches() => Purpose::Search,
                "git" if program.is_incidental() => Purpose::Chore,
                "gh" if !achievements.iter().any(|kind| kind.is_check())
                    && !program.has_flag("issue") =>
                {
                    Purpose::Chore
                }
                name if program.only_moves_files()
                    || is_one_of(name, "which command test wc awk cut jq stat diff") =>
                {
                    Purpose::Chore
                }
                _ if operation.is_none() => Purpose::Probe,
                _ => Purpose::Work,
            };
            run.is_narrowed = operation.as_ref().is_some_and(|each| each.is_narrowed());
        }
    }

    pub(super) fn record_run(&mut self, command: &str, ending: Ending, place: &Place) -> &mut Run {
        self.clock += 1;
        let newest = self.runs.len();
        self.runs.push(Run {
            command: head(command, COMMAND_BYTES).to_owned(),
            ending,
            achievements: vec![],
            purpose: Purpose::Work,
            is_narrowed: false,
            at: place.at,
            call: place.call,
            time: self.clock,
        });
        &mut self.runs[newest]
    }

    pub fn last_success(&self, achievement: Achievement) -> Option<&Run> {
        let shows_it = |run: &&Run| run.achievements.contains(&achievement);
        self.runs.iter().filter(shows_it).rfind(|run| run.ending == Ending::Worked)
    }

    pub fn is_pushed(&self, commit: &Run) -> bool {
        self.last_success(Achievement::Push).is_some_and(|push| push.time > commit.time)
    }

    /// The project's files that were changed after the run.
    fn edits_since<'a>(&'a self, run: &'a Run) -> impl Iterator<Item = (&'a str, &'a FileFact)> {
        self.files.iter().filter(|(path, fact)| fact.edited > run.time && !paths::is_absolute(path))
    }

    pub fn has_edit_since(&self, run: &Run) -> bool {
        self.edits_since(run).next().is_some()
    }

    /// Whether the script that it ran has been changed since.
    pub fn is_of_an_old_script(&self, run: &Run) -> bool {
        let is_kept = |fact: &FileFact| fact.state == FileState::Changed;
        self.edits_since(run)
            .any(|(path, fact)| is_kept(fact) && run.command.contains(paths::split(path).1))
    }

    /// Whether a later edit, pull or switch of branch could change how the run would end.
    pub fn is_outdated(&self, run: &Run) -> bool {
        (self.sources_replaced > run.time && run.achievements.iter().all(|kind| kind.is_check()))
            || self.edits_since(run).any(|(path, fact)| {
                let was_scratch = fact.state == FileState::Deleted && fact.is_new;
                !was_scratch && bears_on(path, run)
            })
    }
}

fn bears_on(path: &str, run: &Run) -> bool {
    let name = paths::split(path).1;
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_a_setting = name.starts_with('.') || stem.ends_with(".config") || extension == "toml";
    match () {
        _ if is_one_of(extension, "md mdx rst") => {
            let reads_prose =
                ["docs", "sphinx", "markdown", "mdbook", "hugo", "jekyll", "docusaurus"];
            run.achievements.iter().any(|kind| kind.is_check())
                && run
                    .command
                    .split(' ')
                    .take(3)
                    .any(|word| reads_prose.iter().any(|tool| word.contains(tool)))
        }
        _ if is_one_of(extension, "txt log pid") => false,
        _ if path.starts_with(".github/") || is_one_of(stem, "LICENSE CHANGELOG") => false,
        _ if name.starts_with(".git") || is_one_of(stem, "lefthook .pre-commit-config") => false,
        _ if ["lint", "prettier", "ruff", "editorconfig"]
            .iter()
            .any(|tool| stem.contains(tool))
            && is_a_setting =>
        {
            run.achievements.contains(&Achievement::Lint)
        }
        _ if ["jest", "vitest", "playwright"].iter().any(|tool| stem.contains(tool))
            && is_a_setting =>
        {
            run.achievements.contains(&Achievement::Tests)
        }
        _ if stem == "Dockerfile" || stem.ends_with("compose") => run.command.contains("docker"),
        _ if run.achievements == [Achievement::Build] => {
            !is_one_of(extension, "sql yml yaml sh") && !path.contains("test")
        }
        _ => true,
    }
}
