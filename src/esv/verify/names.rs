//! Notes that call the user by name: "Ana approved it".

use super::clauses::Sentence;
use super::evidence::Evidence;
use super::mentions::is_mentioned;
use crate::text::{Pattern, is_one_of, pattern};

/// A name is a word that speaks or is cited, and that the transcript has never used as an ordinary
/// word or a command.
pub fn with_names_as_the_user(sentence: &Sentence, evidence: &Evidence) -> String {
    static NAME: Pattern = pattern!(concat!(
        r"(?-u)(?:^|[,;:] |\b(?:and|but|as|since|because|that|which) )([a-z]+)",
        r"(?:'s (?:\w+ )?(?:rule|instruction|order|request|approval|permission|ok|go-ahead|wish",
        r"|decision|choice|policy|sign-off|blessing|call)| (?:\w+ly |also |already |has |had ",
        r"|is |does not |doesn't )*(?:said|says|told|asked|wants?|wanted|agree[ds]|approve[ds]",
        r"|ok'?e?d|okayed|allow(?:ed|s)|permit(?:ted|s)|authori[sz]ed|cleared|confirmed|chose",
        r"|picked|opted|prefers|requires|exempted|decided|specified|signed|requested|insist\w+",
        r"|instructed|ruled|forb[ai]d\w*|banned|vetoed|gave (?:me|the|us|his|her|perm\w+)",
        r"|waived|lifted|accept(?:ed|s)|suggested|green-?li\w+|(?:fine|ok|okay|happy) (?:with",
        r"|to|for)|mind|would (?:like|rather)))\b",
        r"|\b(?:per|(?:specified|dictated|approved|requested|confirmed|authori[sz]ed|allowed",
        r"|okayed|cleared|chosen|off) by|(?:ok|fine|agreed) with|according to) ([a-z]+)\b",
    ));
    const NO_NAMES: &str = "i it this that which we then also and the a user they he she nothing \
        never not lint git was is one two three four five both some several";
    let mut text = sentence.text.clone();
    for found in NAME.captures_iter(&sentence.text).take(3) {
        let name = found.get(1).or(found.get(2)).map_or("", |name| name.as_str());
        let is_capitalised = sentence.written.match_indices(char::is_uppercase).any(|(at, _)| {
            sentence.written.get(at..at + name.len()).is_some_and(|word| {
                word.eq_ignore_ascii_case(name) && word.ends_with(char::is_lowercase)
            })
        });
        let has_a_home = || {
            ["/home/", "/Users/"]
                .iter()
                .any(|homes| is_mentioned(&format!("{homes}{name}/"), evidence.history))
        };
        let is_a_word = is_one_of(name, NO_NAMES)
            || !is_capitalised
            || name.ends_with("ed")
            || name.ends_with("file")
            || name.len() > 12
            || is_mentioned(&format!(" {name} "), evidence.history)
            || evidence
                .exhibits()
                .iter()
                .any(|each| each.command.split([' ', '/']).take(4).any(|word| word == name));
        if !is_a_word || has_a_home() {
            text = text.replacen(&found[0], &found[0].replacen(name, "the user", 1), 1);
        }
    }
    text
}
