// Talk to a dialog, turn by turn, and watch the path through it.
import { $, ask, connect, make, options, trouble } from "./page.js";
import { decoded, holdToSpeak, play } from "./sound.js";

let drawings, socket, hush = () => {};

function add(text, className = "") {
  $("turns").append(make("p", { className }, text));
  $("turns").scrollTop = $("turns").scrollHeight;
}

function hangUp() {
  hush();
  socket?.close();
  $("reply").hidden = true;
}

function draw() {
  hangUp();
  const svg = new DOMParser().parseFromString(drawings.find(({ name }) => name === $("dialog").value).drawing, "image/svg+xml").documentElement;
  svg.querySelector("style").textContent = svg.querySelector("style").textContent.replace(/(^|})\s*([^{}]+){/g, "$1 :where(#map) :is($2){");
  $("map").replaceChildren(svg);
  for (const id of ["turns", "outcome", "path"]) $(id).replaceChildren();
}

async function heard(step) {
  if (step.error) return trouble(step.error);
  if (step.heard) add(step.heard, "mine");
  step.lines.forEach((line) => add(line));
  for (const box of $("map").querySelectorAll("[data-step]")) {
    box.classList.toggle("been", step.path.includes(box.dataset.step));
    if (box.classList.toggle("here", step.path.at(-1) === box.dataset.step)) {
      $("map").scrollTop += box.getBoundingClientRect().top - $("map").getBoundingClientRect().top - 150;
    }
  }
  $("path").textContent = step.path.join(" → ");
  const slots = Object.entries(step.slots).map(([name, value]) => `${name}: ${value}`).join(", ");
  $("outcome").textContent = [step.waiting ? "" : `The call ended as ${step.outcome}.`, slots].join(" ");
  $("reply").hidden = !step.waiting;
  $("dialog-hold").disabled = step.waiting !== "answer";
  if (step.waiting && document.activeElement !== $("dialog-hold")) $("line").focus();
  const sounds = step.sounds.map((sound) => decoded(new Blob([Uint8Array.from(atob(sound), (letter) => letter.charCodeAt(0))])));
  hush = play(await Promise.all(sounds));
}

$("call").onclick = () => {
  draw();
  socket = connect(`dialogs/${encodeURIComponent($("dialog").value)}`, { sound: $("aloud").checked }, heard);
};
$("reply").onsubmit = (event) => {
  event.preventDefault();
  hush();
  add($("line").value || "(silence)", "mine");
  socket.send($("line").value);
  $("line").value = "";
};
$("dialog").onchange = draw;
new MutationObserver(() => hush()).observe($("dialog-hold"), { attributeFilter: ["aria-pressed"] });
holdToSpeak($("dialog-hold"), (recording) => socket.send(recording));
addEventListener("view", async ({ detail }) => {
  hangUp();
  if (detail !== "dialogs" || drawings) return;
  drawings = await ask("dialogs");
  options($("dialog"), drawings.map(({ name }) => name));
  draw();
});
