//! The program behind an invocation's launchers, and whether it does more than look.

use super::shell::Invocation;
use crate::text::is_one_of;

/// An invocation without the launchers that do not change what it does.
pub struct Program<'a> {
    pub name: String,
    pub arguments: &'a [String],
    /// The one package of a workspace that it was pointed at.
    pub package: Option<&'a str>,
    /// It runs in a container, so the files that it names are not the project's.
    pub is_contained: bool,
    /// It was started by `npx` or the like.
    pub is_from_a_package: bool,
}

pub const PACKAGE_MANAGERS: &str = "npm pnpm yarn bun";
pub const VIEWERS: &str = "cat head tail less more nl bat type get-content";
const LAUNCHERS: &str =
    "sudo env cross-env time timeout nice nohup command exec npx bunx uvx fvm sail xvfb-run";
const VALUED_LAUNCHER_FLAGS: &str =
    "-f -u --with --from --env-file --package --extra --group --python";
const PROBES: &str = "ls ll dir find fd tree grep egrep rg ag awk sed cut sort uniq wc tr jq yq \
    diff cmp which where whereis command test [ stat file du df pwd echo printf true false : sleep \
    ps pgrep pkill kill lsof ss netstat date whoami id uname printenv env export set source . read \
    xargs tee od xxd hexdump basename dirname realpath readlink wait exit pg_isready journalctl \
    nvidia-smi";
const POWERSHELL_PROBES: &str = "get select where format measure sort test";
const FILE_TOOLS: &str = "mkdir touch rm rmdir mv cp ln chmod del remove-item move-item copy-item";
const GIT_PROBES: &str = "status diff log show grep blame ls-files ls-tree rev-parse cat-file \
    ls-remote check-ignore merge-base describe";

impl<'a> Program<'a> {
    pub fn of(invocation: &'a Invocation) -> Self {
        let (mut words, mut package) = (invocation.words.as_slice(), None);
        let is_contained =
            in_a_container(words).map(|inner| words = inner).is_some() || invocation.is_contained;
        loop {
            package = package.or_else(|| selected_package(words));
            match launched(words) {
                Some(rest) if !rest.is_empty() => words = rest,
                _ => break,
            }
        }
        let (name, arguments) = words.split_first().map_or(("", words), |(n, rest)| (n, rest));
        let name = name.rsplit(['/', '#']).next().unwrap_or(name).to_lowercase();
        let name = usual_name(&name).to_owned();
        let launchers = &invocation.words[..invocation.words.len() - words.len()];
        let is_from_a_package =
            launchers.iter().any(|word| is_one_of(word, "npx bunx npm pnpm yarn"));
        Self { name, arguments, package, is_contained, is_from_a_package }
    }

    pub fn has_flag(&self, flags: &str) -> bool {
        self.arguments.iter().any(|argument| is_one_of(argument, flags))
    }

    /// The arguments that are neither flags nor the values of `valued` flags.
    pub fn operands(&self, valued: &str) -> Vec<&'a str> {
        self.operands_past(&[valued])
    }

    pub fn operands_past(&self, valued: &[&str]) -> Vec<&'a str> {
        let takes_a_value =
            |word: &str| word.starts_with('-') && valued.iter().any(|flags| is_one_of(word, flags));
        let is_value = |at: usize| at > 0 && takes_a_value(&self.arguments[at - 1]);
        let words = self.arguments.iter().enumerate();
        let operands =
            words.filter(|(at, w)| !w.is_empty() && !w.starts_with('-') && !is_value(*at));
        operands.map(|(_, word)| word.as_str()).collect()
    }

    pub fn git_operands(&self) -> Vec<&'a str> {
        self.operands("-C -c -m -F -s --source")
    }

    /// It prints what is already there, so neither its exit code nor its output is a failure.
    pub fn only_looks(&self) -> bool {
        let verb_is =
            |at: usize, verbs| self.git_operands().get(at).is_some_and(|v| is_one_of(v, verbs));
        match self.name.as_str() {
            _ if self.has_flag("--help --version -version") => {
                !self.is_interpreter() || self.operands("").is_empty()
            }
            "git" if verb_is(0, "branch remote config tag") => {
                self.git_operands().len()
                    == 1 + usize::from(verb_is(0, "config") && !self.has_flag("--unset"))
                    || self.has_flag("--get --list -l get-url show")
            }
            "git" => verb_is(0, GIT_PROBES),
            "gh" => verb_is(1, "view list diff status"),
            "kubectl" | "docker" | "systemctl" => {
                self.has_flag("get describe logs ps images inspect info status is-active can-i top")
            }
            "crontab" | "ssh-add" => self.has_flag("-l"),
            "" => true,
            name => {
                is_one_of(name, VIEWERS)
                    || is_one_of(name, PROBES)
                    || name.split_once('-').is_some_and(|(v, _)| is_one_of(v, POWERSHELL_PROBES))
                    || verb_is(0, "info view show list ls search why tree outdated status devices")
            }
        }
    }

    /// It changes files that it does not name.
    pub fn replaces_sources(&self) -> bool {
        self.name == "git"
            && !self.has_flag("-b -B -c -C --")
            && self.git_operands().first().is_some_and(|verb| {
                is_one_of(verb, "pull merge rebase cherry-pick revert switch checkout apply am")
                    || (*verb == "reset" && self.has_flag("--hard"))
            })
    }

    pub fn searches(&self) -> bool {
        is_one_of(&self.name, "grep egrep rg ag find fd ls select-string")
    }

    /// The script that a shell is given to run.
    pub fn shell_script(&self) -> Option<&'a str> {
        match self.arguments {
            [flag, script] if is_one_of(&self.name, "sh bash zsh") && is_one_of(flag, "-c -lc") => {
                Some(script)
            }
            _ => None,
        }
    }

    /// Its effect is recorded under files, so the command itself is not worth listing.
    pub fn only_moves_files(&self) -> bool {
        is_one_of(&self.name, FILE_TOOLS)
    }

    pub fn is_interpreter(&self) -> bool {
        self.name.starts_with("python")
            || is_one_of(&self.name, "node bun deno tsx ts-node ruby php perl sh bash zsh pwsh")
    }

    /// It is handed its code or its query on the command line.
    pub fn is_inline_script(&self) -> bool {
        is_one_of(&self.name, "psql mysql sqlite3 duckdb redis-cli mongosh")
            || self.is_interpreter() && self.has_flag("-c -e -r -p --eval -")
    }

    fn formats(&self) -> bool {
        let is_told_to = is_one_of(&self.name, "prettier black")
            || self.operands("").iter().take(2).any(|w| {
                is_one_of(w, "format fmt") || w.ends_with("Format") || *w == "spotlessApply"
            });
        is_told_to
            && !self.arguments.iter().any(|flag| flag.contains("check") || flag.contains("verify"))
    }

    /// An experiment or a chore, which nobody comes back to once another way has worked.
    pub fn is_incidental(&self) -> bool {
        const GIT_WORK: &str = "commit push pull merge rebase cherry-pick clone";
        match self.name.as_str() {
            "git" => !self.git_operands().first().is_some_and(|verb| is_one_of(verb, GIT_WORK)),
            "curl" | "wget" | "grpcurl" | "http" => true,
            _ => self.only_moves_files() || self.is_inline_script() || self.formats(),
        }
    }
}

/// Without a version or Windows' ending, and a stand-in under the name of what it stands for.
fn usual_name(name: &str) -> &str {
    let name = name.split_once('@').map_or(name, |(name, _)| name);
    match name
        .rsplit_once('.')
        .filter(|(_, end)| is_one_of(end, "exe cmd bat"))
        .map_or(name, |it| it.0)
    {
        "gradlew" => "gradle",
        "mvnw" => "mvn",
        "podman" => "docker",
        "gmake" => "make",
        "rake" => "rails",
        name => name,
    }
}

/// What is left once the first word, if it only launches another program, is taken off.
fn launched(words: &[String]) -> Option<&[String]> {
    let (first, rest) = words.split_first()?;
    let name = usual_name(first.rsplit('/').next().unwrap_or(first));
    let after = |marks: &str, within: usize| {
        rest.iter().take(within).position(|word| is_one_of(word, marks)).map(|at| &rest[at + 1..])
    };
    match name {
        "nix" => after("run", 1).or_else(|| after("-c --command", usize::MAX)),
        "uv" | "poetry" | "pipenv" | "pdm" | "hatch" | "rustup" => after("run", 1),
        "bundle" | "mise" | "asdf" => after("exec", 1),
        "dotenv" | "dotenvx" | "doppler" | "op" | "aws-vault" => after("--", usize::MAX),
        _ if is_one_of(first, VALUED_LAUNCHER_FLAGS) => rest.get(1..),
        _ if is_one_of(name, PACKAGE_MANAGERS) && rest.first()? == "dotenv" => Some(rest),
        "sail" if rest.first().is_some_and(|task| task == "test") => None,
        "command" if rest.first().is_some_and(|flag| flag == "-v") => None,
        _ if is_one_of(name, PACKAGE_MANAGERS) => {
            after("exec dlx x", if rest.first()?.starts_with('-') { 3 } else { 1 })
        }
        "php" if rest.first()?.contains("bin/") => Some(rest),
        _ if name.starts_with("python") => after("-m", 1),
        // A launcher, or a flag, duration or variable that one was given.
        _ => (is_one_of(name, LAUNCHERS)
            || first.contains('=')
            || first.starts_with(|c: char| c == '-' || c.is_ascii_digit()))
        .then_some(rest),
    }
}

/// The command after `docker exec NAME` or `docker compose run SERVICE`.
fn in_a_container(words: &[String]) -> Option<&[String]> {
    let (_, rest) =
        words.split_first().filter(|(name, _)| is_one_of(name, "docker docker-compose podman"))?;
    let verb = rest.iter().take(2).position(|word| is_one_of(word, "exec run"))?;
    let is_name =
        |word: &String| word.starts_with(char::is_alphabetic) && !word.contains(['=', '/']);
    let container = verb + 1 + rest[verb + 1..].iter().position(is_name)?;
    Some(&rest[container + 1..]).filter(|command| !command.is_empty())
}

fn selected_package(words: &[String]) -> Option<&str> {
    let flags = match usual_name(words.first()?.rsplit('/').next()?) {
        "moon" | "nx" => {
            return words[1..]
                .iter()
                .find_map(|word| Some(word.split_once(':')?.0))
                .filter(|it| !it.is_empty());
        }
        "cargo" => "-p --package",
        "mvn" => "-pl",
        "npm" => "-w --workspace",
        "pnpm" | "bun" | "turbo" => "-F --filter",
        "yarn" => "workspace",
        _ => return None,
    };
    let own = words.split(|word| word == "--").next()?;
    own.windows(2).find(|pair| is_one_of(&pair[0], flags)).map(|pair| pair[1].as_str())
}
