//! The commands that worked, as a list to run them again from.

use super::Ledger;
use super::achievements::Achievement;
use super::files::Touch;
use super::operations::Operation;
use super::programs::Program;
use super::steps::Step;
use crate::text::is_one_of;
use serde::Serialize;

pub const MAX_COMMAND_BYTES: usize = 200;
const TRIVIAL: &str = "echo sleep [ test true which command";

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct CommandFact {
    /// As typed, without redirections, filters or a leading `cd`.
    pub command: String,
    /// Relative to the project, whose root is "".
    pub folder: String,
    pub runs: usize,
    /// The index of the message with the latest run.
    pub at: usize,
    /// A test, build or lint.
    pub is_check: bool,
    /// A `grep` or `find`, whose answer is seldom needed twice.
    pub is_search: bool,
    /// The file that it prints, if that is all it does.
    pub shows: Option<String>,
    #[serde(skip)]
    operations: Vec<Operation>,
}

impl Ledger {
    /// The commands that worked, and have not failed since.
    pub fn working_commands(&self) -> impl Iterator<Item = &CommandFact> {
        let open = self.failures.open();
        let is_failing = |op: &Operation| open.iter().any(|failure| failure.pending.contains(op));
        self.commands.values().filter(move |fact| !fact.operations.iter().any(is_failing))
    }

    /// Commands joined by `&&` worked as a whole, and are listed so.
    pub(super) fn list_commands(&mut self, steps: &[Step], at: usize) {
        let sources: Vec<&Step> = steps.iter().filter(|step| !step.invocation.is_filter).collect();
        let joins = |a: &&Step, b: &&Step| {
            b.invocation.is_conditional && a.invocation.folder == b.invocation.folder
        };
        for chain in sources.chunk_by(joins) {
            if !self.list_command(chain, at) && chain.len() > 1 {
                chain.chunks(1).for_each(|single| _ = self.list_command(single, at));
            }
        }
    }

    /// Adds the chain to the commands that worked, unless it is not one to run again.
    fn list_command(&mut self, chain: &[&Step], at: usize) -> bool {
        let command = Step::typed(chain);
        let programs = || chain.iter().map(|step| &step.program);
        let is_one_off = command.len() > MAX_COMMAND_BYTES
            || command.contains('\n')
            || chain.iter().any(|step| !step.invocation.redirected_to.is_empty())
            || chain.iter().any(|step| step.achievements.contains(&Achievement::Commit))
            || programs().flat_map(Program::touches).any(|(touch, _)| touch != Touch::Read)
            || programs()
                .any(|p| p.name == "git" && matches!(p.git_operands()[..], ["tag", _, ..]))
            || programs()
                .all(|p| p.only_moves_files() || p.name.is_empty() || is_one_of(&p.name, TRIVIAL));
        if is_one_off {
            return false;
        }
        let folder = chain[0].invocation.folder.clone();
        let shows = match chain {
            [only] => only.program.touches().pop(),
            _ => None,
        };
        let shows = shows.map(|(_, path)| self.project.resolve(&folder, &path));
        let fact =
            self.commands.entry((folder.clone(), command.clone())).or_insert_with(|| CommandFact {
                command,
                folder,
                runs: 0,
                at,
                is_check: chain.iter().any(|step| step.is_check()),
                is_search: programs().any(Program::searches),
                shows,
                operations: chain.iter().filter_map(|step| step.operation.clone()).collect(),
            });
        (fact.runs, fact.at) = (fact.runs + 1, at);
        true
    }
}
