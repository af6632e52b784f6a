//! Commands that write to a file: how one went shows only when that log is read.

use super::programs::VIEWERS;
use super::runs::Ending;
use super::shell::Invocation;
use super::steps::{Step, Verdict, verdict};
use super::{Ledger, Place};
use crate::text::is_one_of;

impl Ledger {
    /// Notes which command writes to which file, or judges that command by what is read there.
    pub(super) fn follow_logs(&mut self, steps: &[Step], output: &str, place: &Place) {
        let resolve = |by: &Invocation, path: &str| self.project.resolve(&by.folder, path);
        let mut doers = steps.iter().filter(|step| step.operation.is_some()).peekable();
        if doers.peek().is_some() {
            let logs = doers.flat_map(|Step { invocation, .. }| {
                let paths = invocation.redirected_to.iter();
                paths.map(|path| (resolve(invocation, path), ((*invocation).clone(), self.clock)))
            });
            return self.logs.extend(logs);
        }
        let mut viewers = steps.iter().filter(|step| is_one_of(&step.program.name, VIEWERS));
        let writer = viewers.find_map(|step| {
            self.logs.get(&resolve(step.invocation, &step.program.touches().pop()?.1))
        });
        let Some((writer, written)) = writer.cloned() else { return };
        // A log says nothing new once its command has failed openly, or has been run again.
        let newest = self.runs.iter().rfind(|run| writer.typed.starts_with(&run.command));
        let Some(run) = newest.filter(|run| run.time <= written && run.ending != Ending::Failed)
        else {
            return;
        };
        let is_awaited = run.ending == Ending::Unknown && !self.is_outdated(run);
        let writer = writer.masked(true);
        let job = [Step::of(&writer, &self.project)];
        match verdict(&job, false, output) {
            failed @ Verdict::Failed { .. } => self.fold_verdict(failed, &job, output, place),
            Verdict::Worked if is_awaited => self.fold_success(&job, place),
            _ => {}
        }
    }
}
