// Prompts through the vocabulary, always for a word with the fewest takes.
import { $, ask, make, options, percent, query, table } from "./page.js";
import { decoded, holdToSpeak, play } from "./sound.js";

const CONFUSABLE = 0.85;
let path, words, word, redone;

async function refresh() {
  const { takes } = await ask(path).catch((error) => (error.status === 404 ? { takes: [] } : Promise.reject(error)));
  const wanted = $("takes").valueAsNumber, byWord = Map.groupBy(takes, ({ text }) => text.toLowerCase());
  const count = (text) => byWord.get(text.toLowerCase())?.length ?? 0;
  word = redone?.text ?? words.filter((text) => count(text) < wanted).sort((a, b) => count(a) - count(b))[0];
  $("prompt").textContent = word ? `Say: ${word}` : "Every word has its takes.";
  $("enrol-hold").disabled = !word;
  Object.assign($("enrol-progress"), { max: wanted * words.length, value: words.reduce((sum, text) => sum + Math.min(count(text), wanted), 0) });
  $("test-profile").disabled = !takes.length;
  $("take-list").replaceChildren(table(["Word", "Takes"], [...byWord.values()].map((own) => [own[0].text, own.flatMap(buttons)])));
}

function buttons(take, index) {
  const which = `take ${index + 1} of ${take.text}`;
  const hear = async () => play([await decoded(await ask(`${path}/takes/${take.id}`, { raw: true }))]);
  const redo = async () => { redone = take; await refresh(); $("enrol-hold").focus(); };
  return [make("button", { onclick: hear, ariaLabel: `Play ${which}` }, `▶ ${index + 1}`), make("button", { onclick: redo, ariaLabel: `Redo ${which}` }, "Redo")];
}

async function store(recording) {
  try {
    const done = await ask(`${path}/takes?${query({ text: word })}`, { method: "POST", body: recording });
    if (redone && done.added) await ask(`${path}/takes/${redone.id}`, { method: "DELETE" });
    const remarks = [...done.skipped, ...done.warnings].map(({ message }) => message);
    Object.assign($("remark"), { textContent: remarks.join(" ") || `Kept “${word}”.`, className: remarks.length ? "wait" : "note" });
    redone = null;
    options($("profile"), await ask("profiles"), "none");
    $("profile").value = done.profile;
  } catch (error) {
    Object.assign($("remark"), { textContent: `Once more, please: ${error.message}.`, className: "wait" });
  }
  await refresh();
}

$("enrol-form").onsubmit = async (event) => {
  event.preventDefault();
  [path, redone] = [`profiles/${$("speaker").value}`, null];
  words = [...new Set($("words").value.split("\n").map((line) => line.trim().replace(/\s+/g, " ")).filter(Boolean))];
  $("prompter").hidden = false;
  await refresh();
  $("enrol-hold").focus();
};
$("test-profile").onclick = async () => {
  const { takes, right, alike, misses } = await ask(`${path}/test`, { method: "POST" });
  const mistaken = (words) => misses.some(({ text, heard }) => text !== heard && [text, heard].every((own) => words.includes(own.toLowerCase())));
  const verdict = ({ words, likeness }) => (likeness > CONFUSABLE || mistaken(words)
    ? make("span", { className: "bad" }, "Confusable: reword one") : make("span", { className: "good" }, "Distinct"));
  $("alike").replaceChildren(make("p", {}, `With each take left out in turn, ${right} of ${takes} are right.`),
    table(["Nearest words", "Likeness", "Verdict"], alike.map((pair) => [pair.words.join(" / "), percent(pair.likeness), verdict(pair)])));
};
addEventListener("grammar", ({ detail }) => { if (detail.vocabulary) $("words").value = detail.vocabulary.join("\n"); });
holdToSpeak($("enrol-hold"), store);
