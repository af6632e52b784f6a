//! What kind of news a sentence brings, by weights that the build learns from `corpus/`. It says
//! only what is claimed; whether that is so is for the transcript to show.

mod features;

use features::{SLOTS, STEPS};

macro_rules! weights {
    ($name:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $name))
    };
}
static OUTCOME: &[u8; SLOTS] = weights!("outcome");
static ALL_CLEAR: &[u8; SLOTS] = weights!("all-clear");
static ATTRIBUTION: &[u8; SLOTS] = weights!("attribution");

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Odds {
    Remote,
    Slim,
    Possible,
    Likely,
    Sure,
}

/// Each is about 1 for a clear yes, and -1 for a clear no.
#[derive(Clone, Copy, Debug)]
pub struct News {
    /// Something was run or done, and went well.
    outcome: f32,
    /// Nothing is wrong, or nothing is left.
    all_clear: f32,
    /// It tells what the user said.
    attribution: f32,
}

impl News {
    pub fn of(sentence: &str) -> Self {
        let slots = features::slots(sentence);
        let score = |weights: &[u8; SLOTS]| {
            slots.iter().map(|&slot| f32::from(weights[slot] as i8)).sum::<f32>() / STEPS
        };
        Self {
            outcome: score(OUTCOME),
            all_clear: score(ALL_CLEAR),
            attribution: score(ATTRIBUTION),
        }
    }

    pub fn good(self) -> Odds {
        match self.outcome.max(self.all_clear) {
            ..-1.0 => Odds::Remote,
            ..-0.6 => Odds::Slim,
            ..0.0 => Odds::Possible,
            ..0.8 => Odds::Likely,
            _ => Odds::Sure,
        }
    }

    /// As opposed to an outcome.
    pub fn is_an_all_clear(self) -> bool {
        self.all_clear > self.outcome
    }

    pub fn cites_the_user(self) -> bool {
        self.attribution > 0.3
    }
}
