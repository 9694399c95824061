// Coler's planned experiment: track a target while entering numbers by voice, and by keyboard.
import { $, ask, chosen, colour, make, percent, save, table, trouble } from "./page.js";
import { context, listen } from "./sound.js";
import { Tracking, order, seeded } from "./tracking.js";

const DIGITS = 3, PATIENCE_S = 10, REST_S = 3;
const GRAMMAR = `intents: {Enter: {data: [{sentences: ["{n}"]}]}}\nlists: {n: {digits: {min: ${DIGITS}, max: ${DIGITS}}}}`;
const runs = [], arrows = new Set();
let pointer = 0, active = false, type = () => {};

function draw(error) {
  const pen = $("track").getContext("2d"), { width, height } = $("track");
  pen.clearRect(0, 0, width, height);
  pen.fillStyle = colour("tint");
  pen.fillRect(0.45 * width, 0, 0.1 * width, height);
  pen.fillStyle = colour("soft");
  pen.fillRect(width / 2 - 1, 0, 2, height);
  pen.fillStyle = colour("blue");
  pen.beginPath();
  pen.arc(width / 2 * (1 + Math.max(-0.97, Math.min(0.97, error))), height / 2, 22, 0, 7);
  pen.fill();
}

/** Returns what stops it. */
function noise(kind) {
  if (kind === "none") return () => {};
  const rate = context().sampleRate, buffer = new AudioBuffer({ length: 8 * rate, sampleRate: rate });
  let rumble = 0;
  buffer.copyToChannel(Float32Array.from({ length: buffer.length }, (_, i) => {
    const hiss = Math.random() - 0.5, slap = Math.sin(Math.PI * 17 * i / rate) ** 12;
    rumble += 0.03 * (hiss - rumble);
    return kind === "white" ? hiss : 3 * rumble * (0.6 + 1.5 * slap) + 0.05 * hiss;
  }), 0);
  const source = new AudioBufferSourceNode(context(), { buffer, loop: true }), gain = new GainNode(context(), { gain: 0 });
  ($("volume").oninput = () => gain.gain.setTargetAtTime(10 ** ($("volume").value / 20), context().currentTime, 0.4))();
  source.connect(gain).connect(context().destination);
  source.start();
  return () => source.stop();
}

async function run(medium, participant, seconds) {
  const random = seeded(7919 * participant + 104729 * runs.length), tracking = new Tracking(random), entries = [];
  const warmUp = Math.min(10, seconds / 3);
  let entry, due = warmUp, last = await new Promise(requestAnimationFrame);
  const finish = (entered) => {
    entries.push({ ...entry, entered, right: entered === entry.target, entry_s: tracking.time - entry.at });
    [entry, due, $("task").textContent, $("entered").textContent] = [null, tracking.time + REST_S, "Keep tracking", entered];
  };
  type = (key) => {
    if (!entry || medium !== "keyboard") return;
    entry.extra_turns += key === "Backspace";
    const typed = $("entered").textContent = key === "Backspace" ? $("entered").textContent.slice(0, -1) : $("entered").textContent + key;
    if (typed.length === DIGITS) finish(typed);
  };
  const stopListening = medium !== "voice" ? null : await listen({ grammar: "workload-digits", profile: chosen().profile, partials: false }, (event) => {
    if (event.type !== "result" || !entry) return;
    if (event.status === "accepted") return finish(event.slots.n);
    entry.extra_turns += 1;
    $("task").textContent = `Say again: ${[...entry.target].join(" ")}`;
  });
  [$("task").textContent, $("entered").textContent, $("keypad").hidden] = [`Get ready to enter by ${medium}`, "", medium !== "keyboard"];
  while (active && (tracking.time < warmUp + seconds || entry)) {
    const now = await new Promise(requestAnimationFrame), stick = pointer || arrows.has("ArrowRight") - arrows.has("ArrowLeft");
    const scored = tracking.time >= warmUp && tracking.time < warmUp + seconds;
    draw(tracking.step(Math.min((now - last) / 1000, 0.1), stick, scored, Boolean(entry)));
    last = now;
    if (entry && tracking.time - entry.at > PATIENCE_S) finish("");
    if (!entry && scored && tracking.time >= due) {
      entry = { target: Array.from({ length: DIGITS }, () => Math.floor(10 * random())).join(""), at: tracking.time, extra_turns: 0 };
      [$("task").textContent, $("entered").textContent] = [`${medium === "voice" ? "Say" : "Type"}: ${[...entry.target].join(" ")}`, ""];
    }
  }
  stopListening?.();
  const setting = { participant, medium, order: order(participant).indexOf(medium) + 1, noise: $("noise").value, noise_gain_db: $("volume").value };
  if (active) runs.push({ setting, entries, measures: tracking.measures });
}

function report() {
  const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
  const shown = (value) => (Number.isFinite(value) ? value.toFixed(2) : "-");
  const headings = ["Participant", "Medium", "Noise", "Tracking error (RMS)", "On target", "Interference", "Entries right", "Entry time, s"];
  $("findings").replaceChildren(table(headings, runs.map(({ setting, entries, measures }) => [
    String(setting.participant), setting.medium, setting.noise, shown(measures.rms_error), percent(measures.on_target), shown(measures.interference),
    `${entries.filter(({ right }) => right).length} of ${entries.length}`, shown(mean(entries.filter(({ entered }) => entered).map((own) => own.entry_s)))])));
  $("export").hidden = !runs.length;
}

$("study").onsubmit = async (event) => {
  event.preventDefault();
  trouble("");
  const participant = $("participant").valueAsNumber, quiet = noise($("noise").value);
  [active, $("begin").hidden, $("abandon").hidden] = [true, true, false];
  $("track").focus();
  try {
    await ask("grammars/workload-digits", { method: "PUT", body: GRAMMAR });
    for (const medium of order(participant)) if (active) await run(medium, participant, $("seconds").valueAsNumber);
    if (active) $("participant").stepUp();
  } finally {
    quiet();
    [$("task").textContent, $("entered").textContent, $("volume").value] = [active ? "Done" : "Stopped", "", -40];
    [active, $("begin").hidden, $("abandon").hidden, $("keypad").hidden] = [false, false, true, true];
    report();
  }
};
$("export").onclick = () => {
  const rows = runs.flatMap(({ setting, entries, measures }) => entries.map(({ at, ...entry }) => ({ ...setting, ...entry, ...measures })));
  const lines = [Object.keys(rows[0]), ...rows.map(Object.values)].map((cells) => cells.map((cell) => (Number.isNaN(cell) ? "" : cell)).join(","));
  save("workload.csv", `${lines.join("\r\n")}\r\n`, "text/csv");
};
$("abandon").onclick = () => { active = false; };
$("keypad").append(...[..."1234567890"].map((key) => make("button", { onpointerdown: () => type(key), tabIndex: -1 }, key)));
$("track").onpointerdown = $("track").onpointermove = (event) => {
  if (event.buttons) pointer = Math.max(-1, Math.min(1, 4 * event.offsetX / $("track").clientWidth - 2));
};
$("track").onpointerup = $("track").onpointerleave = () => { pointer = 0; };
addEventListener("keydown", (event) => {
  if (!active || event.target.matches("input")) return;
  if (event.key.startsWith("Arrow")) { event.preventDefault(); arrows.add(event.key); }
  if (/^(\d|Backspace)$/.test(event.key)) type(event.key);
});
addEventListener("keyup", ({ key }) => arrows.delete(key));
addEventListener("view", () => { active = false; draw(0); });
