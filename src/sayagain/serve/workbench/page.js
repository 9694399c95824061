// What every view uses: elements, the server, and trouble. Users' text only ever becomes text nodes.
export const $ = (id) => document.getElementById(id);

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export const table = (headings, rows) => make("table", {},
  make("tr", {}, ...headings.map((text) => make("th", { scope: "col" }, text))),
  ...rows.map((cells) => make("tr", {}, ...cells.map((cell) => make("td", {}, ...[cell].flat())))));

export const percent = (share) => (share == null || Number.isNaN(share) ? "-" : `${(100 * share).toFixed(1)}%`);
export const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);
export const options = (select, names, none) => select.replaceChildren(
  ...(none ? [new Option(none, "")] : []), ...names.map((name) => new Option(name)));

export const query = (fields) => new URLSearchParams(Object.entries(fields)
  .flatMap(([name, value]) => [value].flat().filter((own) => own !== "" && own != null).map((own) => [name, own])));

export const chosen = () => ({ grammar: $("grammar").value, profile: $("profile").value });

export async function ask(path, { method = "GET", body, raw = false } = {}) {
  const headers = sessionStorage.token ? { Authorization: `Bearer ${sessionStorage.token}` } : {};
  const response = await fetch(path, { method, body, headers }).catch(() => { throw new Error("The server does not answer."); });
  if (response.status === 401) {
    $("login").showModal();
    await new Promise((done) => $("login").addEventListener("close", done, { once: true }));
    sessionStorage.token = $("token").value;
    return ask(path, { method, body, raw });
  }
  if (!response.ok) throw Object.assign(new Error((await response.json()).detail), { status: response.status });
  return raw || response.status === 204 ? response : response.json();
}

export function connect(path, fields, onMessage) {
  const address = new URL(`${path}?${query({ ...fields, token: sessionStorage.token })}`, location);
  address.protocol = address.protocol.replace("http", "ws");
  const socket = new WebSocket(address);
  socket.onmessage = ({ data }) => onMessage(JSON.parse(data));
  socket.onerror = () => trouble("The connection to the server was lost.");
  return socket;
}

export function trouble(text) { $("trouble").textContent = text; }

export function save(name, text, type) {
  make("a", { href: URL.createObjectURL(new Blob([text], { type })), download: name }).click();
}

addEventListener("unhandledrejection", (event) => {
  trouble(event.reason.message);
  if (event.reason.status) event.preventDefault();  // the server's refusal is no fault of the page
});
