//! Failed operations, and whether a later run of the same one succeeded.

use super::Place;
use super::achievements::Achievement;
use super::operations::Operation;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum FailureStatus {
    Open,
    /// Run again, and still failing.
    Retried,
    Resolved,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    /// The command, or what else failed.
    pub what: String,
    /// The line of output that shows it.
    pub evidence: String,
    pub reference: String,
    /// The index of the message with the latest failure.
    pub at: usize,
    pub attempts: usize,
    pub status: FailureStatus,
    /// What a success would have been evidence of.
    pub blocks: Vec<Achievement>,
    /// The operations that have yet to succeed.
    #[serde(skip)]
    pub pending: Vec<Operation>,
    /// For a mistyped command or an experiment: how many more commands have to work before it is
    /// no longer counted as an error.
    #[serde(skip)]
    pub lapses_in: Option<usize>,
}

impl Failure {
    /// One success may be a mere step towards a retry; after two the work has gone another way.
    const LAPSE: usize = 2;

    pub fn new(what: String, evidence: String, pending: Vec<Operation>, place: &Place) -> Self {
        let (reference, at, status) = (place.reference.clone(), place.at, FailureStatus::Open);
        let (attempts, blocks, lapses_in) = (1, vec![], None);
        Self { what, evidence, reference, at, attempts, status, blocks, pending, lapses_in }
    }

    pub fn incidental_if(self, is_incidental: bool) -> Self {
        Self { lapses_in: is_incidental.then_some(Self::LAPSE), ..self }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Failures {
    open: Vec<Failure>,
    resolved: Vec<Failure>,
}

impl Failures {
    /// Oldest first.
    pub fn open(&self) -> &[Failure] {
        &self.open
    }

    pub fn resolved(&self) -> &[Failure] {
        &self.resolved
    }

    pub fn is_failing(&self, operation: &Operation) -> bool {
        self.open.iter().flat_map(|failure| &failure.pending).any(|each| operation.covers(each))
    }

    /// Attempts at one operation are one error, even where a later one runs only a part of it.
    pub fn add(&mut self, mut failure: Failure) {
        for earlier in &mut self.open {
            earlier.pending.retain(|before| {
                if failure.pending.iter().any(|now| now.covers(before)) {
                    return false;
                }
                let Some(part) = failure.pending.iter_mut().find(|now| before.covers(now)) else {
                    return true;
                };
                if earlier.lapses_in.is_none() {
                    (*part, failure.lapses_in) = (before.clone(), None);
                    failure.what.clone_from(&earlier.what);
                }
                false
            });
        }
        let superseded = self.open.extract_if(.., |earlier| earlier.pending.is_empty());
        if let Some(attempts) = superseded.map(|earlier| earlier.attempts).max() {
            (failure.attempts, failure.status) = (attempts + 1, FailureStatus::Retried);
        }
        self.open.push(failure);
    }

    pub fn succeed(&mut self, operation: &Operation) {
        for failure in &mut self.open {
            failure.pending.retain(|pending| !operation.covers(pending));
        }
        for mut failure in self.open.extract_if(.., |failure| failure.pending.is_empty()) {
            failure.status = FailureStatus::Resolved;
            self.resolved.push(failure);
        }
    }

    /// The operation has been started again, and may never end.
    pub fn let_lapse(&mut self, operation: &Operation) {
        let is_retried = |it: &&mut Failure| it.pending.iter().all(|each| operation.covers(each));
        self.open.iter_mut().filter(is_retried).for_each(|it| it.lapses_in = Some(Failure::LAPSE));
    }

    /// Some command has worked.
    pub fn move_on(&mut self) {
        self.open.retain_mut(|failure| {
            failure.lapses_in = failure.lapses_in.map(|left| left - 1);
            failure.lapses_in != Some(0)
        });
    }
}
