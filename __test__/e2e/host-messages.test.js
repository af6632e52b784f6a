// Words and results that reach the model in a message of the host's own.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { preview } from "../../native/binding.cjs";
import { until } from "../rig/wait.js";
import { handoffOf, handoffsIn, onBothHosts, PLUGIN, parts, READS_TO_CROSS } from "./support.js";

const files = {
  ...parts(READS_TO_CROSS),
  "fail.js": "console.log('Error: the disk is full'); process.exit(3)",
  "pass.js": "console.log('fine')",
  "generate.js": "require('fs').writeFileSync('generated.txt', 'new')",
  "die.js": "process.kill(process.pid, 'SIGKILL')",
};

const section = (handoff, heading) => handoff.split(`## ${heading}\n`)[1]?.split("\n## ")[0] ?? "";

async function handoffAfterReading(scene) {
  return handoffsIn(await scene.turn("Now read.", scene.reads(READS_TO_CROSS))).at(-1);
}

const inBackground = ({ name, input }) => ({
  calls: [{ name, input: { ...input, background: true } }],
});

const wasSent = (scene, text) =>
  until(() => scene.steps().some(({ prompt }) => prompt.includes(text)), text);

function onV1(test) {
  test("a comment on a line of code is the user's word", {}, async (scene) => {
    const comment = "Keep this guard as it is";
    const text = `The user made the following comment regarding line 2 of a.js: ${comment}`;
    const metadata = { opencodeComment: { path: "a.js", comment } };
    const part = { type: "text", text, synthetic: true, metadata };
    await scene.project.api("POST", `/session/${scene.id}/message`, { parts: [part] });
    assert.ok(section(await handoffAfterReading(scene), "What the user said").includes(text));
  });
}

function onV2(test) {
  test("the objective of /goal outlives the cut, also for its reviewer", {}, async (scene) => {
    const text = "Make <all> parts & pieces rhyme";
    scene.script = scene.reads(READS_TO_CROSS);
    await scene.project.api("POST", `/session/${scene.id}/command`, { name: "goal", text });
    const isReview = ({ messages }) => messages.at(-1).text.includes("<untrusted_objective>");
    const review = await until(() => scene.sides().find(isReview), "the goal's review");
    assert.equal(section(handoffOf(review), "What the user said").trim(), `- ${text}`);
  });

  test("a background command counts by how it ends", { files }, async (scene) => {
    const commands = ["node fail.js", "node pass.js", "node -e 'setTimeout(() => {}, 20000)'"];
    await scene.turn("Start them.", commands.map(scene.project.tools.shell).map(inBackground));
    await wasSent(scene, 'command="node fail.js"');
    await wasSent(scene, 'command="node pass.js"');
    await scene.project.settle(scene.id);
    const handoff = await handoffAfterReading(scene);
    assert.match(section(handoff, "Errors"), /node fail.js => "Error: the disk is full"/);
    assert.equal(section(handoff, "Commands that worked").trim(), "- node pass.js");
    assert.match(section(handoff, "Open tasks"), /^- In the background.*setTimeout.*\s*$/);
  });

  test("an editor's selection is no instruction, and does not end plan mode", {}, async (scene) => {
    await scene.turn("Plan it.", [], { agent: "plan" });
    const text = `<system-reminder>Note: The user selected #3 from "a.js". const mode = 1</system-reminder>`;
    await scene.project.api("POST", `/session/${scene.id}/synthetic`, { text, resume: false });
    const handoff = await handoffAfterReading(scene);
    assert.match(handoff, /You are in Plan mode/);
    assert.doesNotMatch(handoff, /const mode/);
  });

  test("a command that a signal ends has failed", { files }, async (scene) => {
    await scene.turn("Run it.", [{ calls: [scene.project.tools.shell("exec node die.js")] }]);
    assert.match(section(await handoffAfterReading(scene), "Errors"), /node die.js/);
  });
}

onBothHosts(
  (test, kind) => {
    ({ v1: onV1, v2: onV2 })[kind](test);

    test("a command that the user typed counts as the agent's do", { files }, async (scene) => {
      const typed = { command: "node fail.js", ...(kind === "v1" && { agent: "build" }) };
      await scene.project.api("POST", `/session/${scene.id}/shell`, typed);
      const handoff = await handoffAfterReading(scene);
      assert.match(section(handoff, "Errors"), /node fail.js => "Error: the disk is full"/);
    });

    test("a background subagent is listed with its report", {}, async (scene) => {
      const { respond } = scene.model;
      scene.model.respond = (request) =>
        request.session === scene.id ? respond(request) : { text: "There are two callers." };
      await scene.turn("Delegate.", [inBackground(scene.project.tools.subagent("Find callers."))]);
      await wasSent(scene, "There are two callers.");
      await scene.project.settle(scene.id);
      const handoff = await handoffAfterReading(scene);
      assert.match(section(handoff, "Skills and subagents"), /There are two callers/);
    });

    const config = kind === "v1" ? { snapshot: true } : { snapshots: true };
    test("a file that a script wrote is listed, in a subfolder of a repository", {}, async (scene) => {
      const { model, host } = scene;
      const project = host.project({ model, files, config, plugins: [[PLUGIN]] });
      execFileSync("git", ["init", "--quiet", path.dirname(project.dir)]);
      const id = await project.create();
      scene.script = [{ calls: [project.tools.shell("node generate.js")] }];
      await project.turn(id, "Generate it.");
      scene.script = Array.from({ length: READS_TO_CROSS }, (_, at) => ({
        calls: [project.tools.read(`part${at}.txt`)],
      }));
      await project.turn(id, "Now read.");
      const listed = /Changed on disk.*\n- generated.txt/;
      assert.match(handoffsIn(scene.steps()).at(-1), listed);
      assert.match(preview(await project.exported(id)).handoff, listed);
    });
  },
  { env: { OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS: "1" } },
);
