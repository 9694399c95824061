// Switches between the views, and keeps the choice of grammar and profile.
import { $, ask, options, trouble } from "./page.js";
import "./try.js";
import "./editor.js";
import "./enrol.js";
import "./dialogs.js";
import "./evaluate.js";
import "./workload.js";

function show() {
  const name = $(`view-${location.hash.slice(1)}`) ? location.hash.slice(1) : "try";
  for (const view of document.querySelectorAll(".view")) view.hidden = view.id !== `view-${name}`;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  $("common").hidden = name === "dialogs";
  trouble("");
  dispatchEvent(new CustomEvent("view", { detail: name }));
}

async function describe() {
  if ($("grammar").value) dispatchEvent(new CustomEvent("grammar", { detail: await ask(`grammars/${$("grammar").value}`) }));
}

options($("grammar"), (await ask("grammars")).map(({ name }) => name));
options($("profile"), await ask("profiles"), "none");
addEventListener("hashchange", show);
$("grammar").onchange = describe;
show();
await describe();
