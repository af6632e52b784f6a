//! Deeds that only a command does, such as an install, and how to tell that command.

use super::clauses::Statement;
use super::evidence::Exhibit;
use super::terms::Terms;
use crate::esv::extract::Ending;
use crate::text::{Pattern, pattern};

/// How a note says it, and what the command's first words hold: the verb itself, if nothing else.
static ACTIVITIES: [(Pattern, &str); 7] = [
    (
        pattern!(concat!(
            r"(?-u)(?:^|\b(?:i|was|were|been|now|and) )(?:re)?installed (?:\w+(?:$|[ .,])|@)",
            r"|\b(?:re)?installed (?:fine|ok|clean|successfully|on the|in /)",
            r"|\b(?:was|were) added with|\b(?:is|are) installed[.!]?$",
        )),
        "install add sync restore get require",
    ),
    (
        pattern!(concat!(
            r"(?-u)\b(?:(?:re)?started (?:the|it|fine|clean\w*|up|on|and|with|ok)",
            r"|(?:server|app|service|stack|worker) (?:\w+ ){0,2}(?:re)?started|launched",
            r"|boot(?:s|ed)|(?:is|are) (?:now )?(?:running|listening)|(?:came|comes|is|are|back",
            r"|brings \w+ \w+) up(?:$|[.,!]| (?:and|again|on|at|now|fine|under|with|in|clean",
            r"|health))|starts(?:$|[.!]| (?:the (?:api|server|app)|fine|up|clean|now|again|and",
            r"|without)))",
        )),
        "start serve dev up listen launch nohup",
    ),
    (
        pattern!(concat!(
            r"(?-u)\bregenerated\b|^generated (?:the|an?|new|all)\b",
            r"|\b(?:codegen|generation) (?:ran|succeeded|completed)",
        )),
        "gen update migrations",
    ),
    (
        pattern!(concat!(
            r"(?-u)(?:^|\b(?:i|and|was|were|been) )(?:fetched|downloaded|pulled)\b",
            r"|^(?:\w+ ){0,2}synced\b",
        )),
        "fetch download pull sync install get curl scrap",
    ),
    (
        pattern!(r"(?-u)\b(?:backed up|(?:took|made) (?:\w+ ){0,3}(?:backup|snapshot|dump))"),
        "dump backup snapshot",
    ),
    (
        pattern!(concat!(
            r"(?-u)\b(?:created|opened|filed) (?:\w+ ){0,3}issue\b",
            r"|\bissue (?:[#\w]+ ){0,4}(?:created|filed|opened)",
        )),
        "issue",
    ),
    (
        pattern!(concat!(
            r"(?-u)(?:^|\b(?:i|and|was|were|been|is|are) )(?:rebased|amended|scraped|packaged",
            r"|uploaded|seeded|tagged|refreshed|backfilled|pruned|stashed|cloned)\b",
        )),
        "",
    ),
];

/// The same, for commands that need not name what they are done to: `kill 4711`.
static UNNAMED: [(Pattern, &str); 8] = [
    (
        pattern!(concat!(
            r"(?-u)(?:^|\b(?:i|i've|and) )(?:killed|shut|stopped (?:the|it|pid|my|both))\b",
            r"|\b(?:been|was|were) (?:shut down|killed)",
            r"|\b(?:server|stack|container)s? (?:[\w.:]+ ){0,5}stopped(?:$|[.!]| after)",
        )),
        "kill stop down pty_",
    ),
    (
        pattern!(concat!(
            r"(?-u)\b(?:requested (?:a |\w+'s )?review|(?:added|requested) as (?:a )?reviewer",
            r"|review request sent)",
        )),
        "reviewer",
    ),
    (
        pattern!(concat!(
            r"(?-u)^(?:i )?(?:(?:left|posted|added) (?:\w+ ){0,2}(?:on|to)|replied (?:on|to)",
            r"|commented on) (?:the )?(?:issue|pr|pull|#)",
        )),
        "comment review api",
    ),
    (pattern!(r"(?-u)^(?:i )?closed (?:the )?(?:issue|pr|pull|#)"), "close"),
    (pattern!(r"(?-u)\bcreated (?:\w+ ){0,2}release\b"), "release"),
    (
        pattern!(r"(?-u)^(?:i )?(?:uninstalled|rolled (?:\w+ ){0,2}(?:back|down))\b"),
        "uninstall remove rollback down revert undo",
    ),
    (
        pattern!(concat!(
            r"(?-u)^(?:i )?(?:checked|opened|watched|tapped|played|tried|verified|saw",
            r"|looked)\b(?u:.)*\b(?:browser|by hand|by eye|manually|visually|on screen",
            r"|screenshots?|real (?:device|terminal|hardware))",
        )),
        "browser playwright puppeteer screen chrom adb simctl tmux curl",
    ),
    (
        pattern!(concat!(
            r"(?-u) migrated\b|\bmigrations? (?:\w+ ){0,4}(?:applied|ran)\b",
            r"|\b(?:applied|ran) (?:\w+ ){0,3}migrations?\b",
        )),
        "migrate migration:run upgrade update push",
    ),
];

pub struct Activity<'a> {
    /// The words that claim it.
    pub verb: &'a str,
    pub names_its_object: bool,
    verb_terms: Terms,
    signs: &'static str,
}

impl<'a> Activity<'a> {
    pub fn claimed_in(statement: &Statement<'a>) -> Option<Self> {
        let unnamed = UNNAMED.iter().map(|each| (each, false));
        let mut all = unnamed.chain(ACTIVITIES.iter().map(|each| (each, true)));
        all.find_map(|((words, signs), names_its_object)| {
            let claim = statement.claims(words)?.as_str();
            // "Installed pandoc" is told from "the installed copy" by its object.
            let verb = if claim.contains("installed") { "reinstalled installed" } else { claim };
            Some(Self { verb, names_its_object, verb_terms: Terms::of(verb, ""), signs })
        })
    }

    pub fn is_done_by(&self, run: &Exhibit) -> bool {
        let words = run
            .command
            .split(' ')
            .take_while(|word| *word != "-m" || run.command.contains("python"));
        let mut words = words.filter(|word| !word.contains("://")).take(12);
        let is_a_sign = |word: &str| match self.signs {
            "" => self.verb_terms.found_in(word) > 0,
            signs => signs.split(' ').any(|sign| word.contains(sign)),
        };
        // A server is started by any command, and says so itself.
        let is_up = || run.run.ending == Ending::Running || run.output().contains("listen");
        words.any(is_a_sign) || (self.signs.contains("listen") && is_up())
    }
}
