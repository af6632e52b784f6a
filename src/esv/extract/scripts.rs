//! What package scripts run. A package manager prints it, and it is remembered for when `tail`
//! hides that.

use super::achievements::Achievement;
use super::operations::Operation;
use super::output::{ECHOED_BYTES, echoed_commands};
use super::paths::Project;
use super::programs::PACKAGE_MANAGERS;
use super::shell;
use super::steps::Step;
use crate::text::is_one_of;
use indexmap::IndexSet;
use std::collections::HashMap;
use std::sync::Arc;

const MAX_STEPS: usize = 30;

#[derive(Clone, Debug, Default)]
struct Script {
    lines: usize,
    operations: Arc<[Operation]>,
    achievements: IndexSet<Achievement>,
}

/// By folder and command.
#[derive(Clone, Debug, Default)]
pub struct Scripts(HashMap<(String, String), Script>);

impl Scripts {
    /// Gives each step that runs a script what that script does.
    pub fn fill_in(&mut self, steps: &mut [Step], output: &str, project: &Project) {
        let runs_a_script = |step: &&mut Step| {
            is_one_of(&step.program.name, PACKAGE_MANAGERS)
                || is_one_of(&step.program.name, "composer make")
        };
        let runners: Vec<_> = steps.iter_mut().filter(runs_a_script).collect();
        let is_alone = runners.len() == 1;
        for step in runners {
            let key = (step.invocation.folder.clone(), step.program.words().join(" "));
            let script = self.0.entry(key).or_default();
            // A run that stopped early printed only a part.
            let lines = if is_alone { printed_by(step, output) } else { vec![] };
            if lines.len() > script.lines {
                *script = Script::of(&lines, &step.invocation.folder, project);
            }
            if let Some(operation) = &mut step.operation {
                operation.script = script.operations.clone();
                step.achievements.extend(&script.achievements);
            }
        }
    }
}

fn printed_by<'a>(runner: &Step, output: &'a str) -> Vec<&'a str> {
    // `make` prints its first command bare.
    let first = output
        .lines()
        .next()
        .filter(|line| runner.program.name == "make" && line.len() <= ECHOED_BYTES);
    echoed_commands(output).chain(first).collect()
}

impl Script {
    fn of(lines: &[&str], folder: &str, project: &Project) -> Self {
        let invocations = lines.iter().flat_map(|line| shell::parse(line, project, folder));
        let (mut operations, mut achievements) = (Vec::new(), IndexSet::new());
        for invocation in invocations.take(MAX_STEPS) {
            let step = Step::of(&invocation, project);
            operations.extend(step.operation.map(Operation::in_a_script));
            achievements.extend(step.achievements);
        }
        Self { lines: lines.len(), operations: operations.into(), achievements }
    }
}
