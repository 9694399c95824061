// The grammar's text. An edit is served as a draft, and never changes the file.
import { $, ask, make, save } from "./page.js";

const source = $("source"), LINE_PX = 20;
let timer, edits = Promise.resolve();

function mark(fault, news = "") {
  const line = Number(/^line (\d+)/.exec(fault)?.[1]);
  source.ariaInvalid = String(Boolean(line));
  source.style.backgroundPositionY = `${8 + (line - 1) * LINE_PX}px`;
  $("gutter").replaceChildren(...source.value.split("\n", 5000).map((_, i) => (i + 1 === line ? make("b", {}, `● ${line}\n`) : `${i + 1}\n`)));
  $("gutter").scrollTop = source.scrollTop;
  Object.assign($("fault"), { textContent: fault || news, className: fault ? "bad" : "note" });
}

async function send() {
  const name = `${($("grammar").value || "my").replace(/-draft$/, "").slice(0, 58)}-draft`;
  try {
    const facts = await ask(`grammars/${name}`, { method: "PUT", body: source.value });
    if (![...$("grammar").options].some(({ value }) => value === name)) $("grammar").add(new Option(name));
    $("grammar").value = name;
    dispatchEvent(new CustomEvent("grammar", { detail: facts }));
    mark("", `No faults. This is now served as ${name}; download it to keep it.`);
  } catch (error) {
    mark(error.message);
  }
}

addEventListener("grammar", ({ detail }) => {
  if (!("text" in detail)) return;
  source.value = detail.text ?? "";
  source.placeholder = "This grammar is not one file. Type one here to try it.";
  mark(detail.fault?.replace(/^.*?:(\d+):/, "line $1:"), "Edits are tried as a draft. The file stays as it is.");
});
source.oninput = () => { clearTimeout(timer); timer = setTimeout(() => { edits = edits.then(send); }, 500); };
source.onscroll = () => { $("gutter").scrollTop = source.scrollTop; };
$("download").onclick = () => save(`${$("grammar").value || "grammar"}.yaml`, source.value, "text/plain");
