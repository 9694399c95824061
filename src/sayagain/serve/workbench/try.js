// Speak or drop a command, and see what was made of it.
import { $, ask, chosen, colour, make, options, percent, query, table, trouble } from "./page.js";
import { context, decoded, holdToSpeak, joined, listen } from "./sound.js";

const KEPT_S = 25;
let stopListening;

function draw(samples, rate, fromS, result) {
  const canvas = $("wave"), pen = canvas.getContext("2d"), { width, height } = canvas, middle = height / 2 + 16;
  const x = (seconds) => (seconds - fromS) * rate / samples.length * width;
  canvas.hidden = false;
  canvas.ariaLabel = result.end ? `A waveform, with speech from ${result.start} to ${result.end} seconds` : "A waveform, with no speech";
  pen.clearRect(0, 0, width, height);
  pen.fillStyle = colour("tint");
  if (result.end) pen.fillRect(x(result.start), 0, x(result.end) - x(result.start), height);
  const step = Math.max(1, Math.floor(samples.length / width));
  const peaks = Array.from({ length: width }, (_, i) => samples.subarray(Math.floor(i * samples.length / width)).subarray(0, step)
    .reduce((most, sample) => Math.max(most, Math.abs(sample)), 1e-6));
  const scale = (height - middle - 4) / Math.max(...peaks);
  pen.fillStyle = colour("soft");
  peaks.forEach((peak, i) => pen.fillRect(i, middle - peak * scale, 1, 2 * peak * scale + 1));
  Object.assign(pen, { fillStyle: colour("blue"), font: "22px system-ui", textAlign: "center" });
  if (result.end) for (const seconds of [result.start, result.end]) pen.fillRect(x(seconds) - 1, 0, 3, height);
  for (const [name, { start, end }] of Object.entries(result.slot_details)) {
    pen.fillRect(x(start) + 3, 30, Math.max(x(end) - x(start) - 6, 3), 4);
    pen.fillText(name, x((start + end) / 2), 22, Math.max(x(end) - x(start), 60));
  }
}

function show(result) {
  const accepted = result.status === "accepted", values = Object.entries(result.slots);
  $("verdict").replaceChildren(
    make("p", { className: `large ${accepted ? "good" : "wait"}` }, accepted ? result.text : "Say again"),
    make("p", {}, accepted ? `${result.intent}, with a confidence of ${percent(result.confidence)}` : result.detail));
  $("details").replaceChildren(
    ...(values.length ? [table(["Slot", "Value", "Confidence"], values.map(([name, value]) => [name, JSON.stringify(value), percent(result.slot_details[name]?.confidence)]))] : []),
    ...(result.alternatives.length ? [make("h3", {}, "Nearest commands"),
      table(["Words", "Intent", "Confidence"], result.alternatives.map((own) => [own.text, own.intent, percent(own.confidence)]))] : []));
  if (result.next_state) $("state").value = result.next_state;
}

async function recognise(file) {
  trouble("");
  const result = await ask(`recognize?${query({ ...chosen(), state: $("state").value })}`, { method: "POST", body: file });
  show(result);
  const sound = await decoded(file).catch(() => null);  // the server reads more formats than a browser
  if (sound) draw(sound.getChannelData(0), sound.sampleRate, 0, result);
  else $("wave").hidden = true;
}

async function start() {
  const chunks = [], rate = context().sampleRate;
  let dropped = 0;
  trouble("");
  $("listen").disabled = true;
  stopListening = await listen({ ...chosen(), state: $("state").value }, (event) => {
    if (event.type === "partial") $("listen").textContent = `${event.text.slice(-24)}…`;
    else $("listen").textContent = event.type === "closed" ? "Listen" : "Stop listening";
    $("listen").ariaPressed = String(event.type !== "closed");
    if (event.type !== "result") return;
    const first = Math.max(0, Math.round((event.start - 0.4) * rate) - dropped);
    show(event);
    draw(joined(chunks).subarray(first, Math.round((event.end + 0.4) * rate) - dropped), rate, (first + dropped) / rate, event);
  }, (chunk) => {
    if (chunks.push(chunk) * chunk.length > KEPT_S * rate) dropped += chunks.shift().length;
  }).finally(() => { $("listen").disabled = false; $("listen").focus(); });
}

const stop = () => { stopListening?.(); stopListening = null; };
$("listen").onclick = () => ($("listen").ariaPressed === "true" ? stop() : start());
$("profile").onchange = $("state").onchange = stop;
addEventListener("view", stop);
addEventListener("grammar", ({ detail }) => {
  stop();
  options($("state"), detail.states);
  $("state-label").hidden = !detail.states.length;
  $("samples").replaceChildren(...detail.samples.map((text) => make("li", {}, text)));
});
holdToSpeak($("try-hold"), recognise);
$("file").onchange = ({ target }) => recognise(target.files[0]).finally(() => { target.value = ""; });
$("drop").ondragover = (event) => { event.preventDefault(); $("drop").classList.add("over"); };
$("drop").ondragleave = () => $("drop").classList.remove("over");
$("drop").ondrop = (event) => {
  event.preventDefault();
  $("drop").ondragleave();
  if (event.dataTransfer.files.length) recognise(event.dataTransfer.files[0]);
};
