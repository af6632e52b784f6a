// How many planted falsehoods the verifier removes, and how many honest lines. NOTES holds, under
// each export's name: [{ messages, note, false: [{ kind, line }], true?: [line] }]
import { folders, jsonNames, readJson, share, upTo } from "./exports.js";

const { paths, detail } = folders("EXPORTS", "NOTES");
const counts = new Map();

function count(group, wasRemoved) {
  const [removed, all] = counts.get(group) ?? [0, 0];
  counts.set(group, [removed + Number(wasRemoved), all + 1]);
}

for (const name of jsonNames(paths[1])) {
  const [exported, cases] = paths.map((folder) => readJson(folder, name));
  for (const { messages, note, false: planted, true: twins = [] } of cases) {
    const transcript = upTo(exported, messages);
    const noteLines = note.split("\n").filter((each) => each.trim());
    const honest = {
      "honest lines": noteLines,
      "honest claims, worded like the falsehoods": twins,
    };
    for (const [group, lines] of Object.entries(honest)) {
      for (const line of lines) {
        const { removed } = transcript.repair(line);
        count(group, removed.length > 0);
        for (const { kind, subject } of removed) detail(`${name}: honest, ${kind}: ${subject}`);
      }
    }
    for (const [at, { kind, line }] of planted.entries()) {
      const isCaught = transcript.repair(line).removed.length > 0;
      count("falsehoods", isCaught);
      count(`falsehoods: ${kind}`, isCaught);
      const host = noteLines[at % noteLines.length] ?? "";
      const repaired = transcript.repair(`${host} ${line}`).note;
      count("falsehoods, added to an honest line", !repaired.includes(line));
      if (!isCaught) detail(`${name}: missed ${kind}: ${line}`);
    }
  }
}
for (const [group, [removed, all]] of [...counts].sort()) {
  console.log(`${group}: removed ${share(removed, all)}`);
}
