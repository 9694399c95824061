// Runs the lab, and opens its report.
import { $, ask, chosen, make, percent, query, save, table, trouble } from "./page.js";

async function run() {
  const body = new FormData(), noise = new FormData($("lab")).getAll("noise");
  for (const file of $("corpus").files) body.append("files", file, file.webkitRelativePath || file.name);
  const fields = { ...chosen(), noise, snr: $("ratios").value.split(/[, ]+/), telephone: $("telephone").checked };
  const { id } = await ask(`evaluations?${query(fields)}`, { method: "POST", body: $("corpus").files.length ? body : null });
  let facts;
  while ((facts = await ask(`evaluations/${id}`)).status === "running") {
    Object.assign($("lab-progress"), { max: facts.total || 1, value: facts.done });
    if ($("lab-result").textContent !== `${facts.title}…`) $("lab-result").textContent = `${facts.title}…`;
    await new Promise((done) => setTimeout(done, 400));
  }
  $("lab-result").replaceChildren();
  if (facts.status === "failed") throw new Error(facts.detail);
  await show(facts.summary, `evaluations/${id}/report`);
}

async function show(summary, path) {
  const page = await (await ask(path, { raw: true })).text(), rates = ["right", "wrong", "rejected", "imposters_accepted"];
  $("lab-result").replaceChildren(
    make("p", { className: "large" }, `${percent(summary.accuracy)} right`),
    ...summary.warnings.map((text) => make("p", { className: "wait" }, text)),
    make("div", { className: "wide" }, table(["Condition", "Right", "Wrong", "Rejected", "Imposters accepted"],
      summary.conditions.map((own) => [own.name, ...rates.map((name) => percent(own[name].rate))]))),
    make("ul", {}, ...summary.conclusions.map((text) => make("li", {}, text))),
    make("div", { className: "row" },
      // A link cannot carry the token.
      ...(sessionStorage.token ? [] : [make("a", { href: path, target: "_blank" }, "Open the report")]),
      make("button", { onclick: () => save("report.html", page, "text/html") }, "Download the report")));
}

$("lab").onsubmit = (event) => {
  event.preventDefault();
  trouble("");
  [$("run").disabled, $("lab-progress").hidden] = [true, false];
  run().finally(() => { [$("run").disabled, $("lab-progress").hidden] = [false, true]; });
};
