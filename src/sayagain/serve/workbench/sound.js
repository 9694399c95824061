// The microphone, and playing.
import { $, connect, trouble } from "./page.js";

const BEFORE_S = 0.3, AFTER_MS = 250, IDLE_MS = 20000, LONGEST_S = 60;
const hearers = new Set();
let shared, opening, closing, recent = [];

export const context = () => shared ??= new AudioContext();

async function open() {
  if (!navigator.mediaDevices) throw new Error("A browser gives the microphone only to localhost, or over HTTPS.");
  const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
  const stream = await navigator.mediaDevices.getUserMedia({ audio })
    .catch((error) => { throw new Error(`The microphone cannot be used: ${error.message}`); });
  await context().resume();
  await context().audioWorklet.addModule("workbench/tap.js");
  const tap = new AudioWorkletNode(context(), "tap", { channelCount: 1, channelCountMode: "explicit", numberOfOutputs: 0 });
  const source = context().createMediaStreamSource(stream);
  source.connect(tap);
  tap.port.onmessage = ({ data }) => {
    recent = [...recent, data].slice(-Math.ceil(BEFORE_S * context().sampleRate / data.length));
    $("level").value = 1 + Math.log10(Math.max(...data) + 1e-6) / 3;
    for (const hearer of hearers) hearer(data);
  };
  return () => {
    stream.getTracks().forEach((track) => track.stop());
    source.disconnect();
    [tap.port.onmessage, recent, $("level").value] = [null, [], 0];
  };
}

/** Returns what stops it. The microphone closes soon after its last hearer stops. */
async function hear(hearer) {
  clearTimeout(closing);
  const close = await (opening ??= open().catch((error) => { opening = null; throw error; }));
  recent.forEach(hearer);
  hearers.add(hearer);
  return (waitMs = IDLE_MS) => {
    hearers.delete(hearer);
    if (!hearers.size) closing = setTimeout(() => { close(); opening = null; }, waitMs);
  };
}

const pcm = (samples) => Int16Array.from(samples, (sample) => 32767 * Math.max(-1, Math.min(1, sample)));

export function joined(chunks) {
  const samples = new Float32Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
  chunks.reduce((at, chunk) => { samples.set(chunk, at); return at + chunk.length; }, 0);
  return samples;
}

function wav(samples) {
  const rate = context().sampleRate, size = 2 * samples.length, numbers = (...values) => Uint32Array.from(values);
  return new Blob(["RIFF", numbers(36 + size), "WAVEfmt ", numbers(16, 0x10001, rate, 2 * rate, 0x100002), "data", numbers(size), pcm(samples)]);
}

/** While the button is held, or the space bar outside any field, records; then gives a WAV file. */
export function holdToSpeak(button, onRecording) {
  let held;
  const press = () => {
    if (held || button.disabled) return;
    const chunks = [];
    button.ariaPressed = "true";
    held = { chunks, stopping: hear((chunk) => chunks.length * chunk.length < LONGEST_S * context().sampleRate && chunks.push(chunk)) };
  };
  const release = async () => {
    if (!held) return;
    const { chunks, stopping } = held;
    [held, button.ariaPressed] = [null, "false"];
    const stop = await stopping;
    await new Promise((done) => setTimeout(done, AFTER_MS));
    stop();
    trouble("");
    if (chunks.length) await onRecording(wav(joined(chunks)));
  };
  const isTalkKey = (event) => button.offsetParent && (event.target === button
    ? [" ", "Enter"].includes(event.key) : event.key === " " && !event.target.closest("input, textarea, select, button, a"));
  button.ariaPressed = "false";
  button.onpointerdown = (event) => { button.setPointerCapture(event.pointerId); press(); };
  button.onpointerup = button.onpointercancel = release;
  button.oncontextmenu = (event) => event.preventDefault();
  button.onclick = (event) => { if (!event.detail) (held ? release : press)(); };  // a screen reader's click
  addEventListener("keydown", (event) => { if (isTalkKey(event)) { event.preventDefault(); press(); } });
  addEventListener("keyup", (event) => { if (isTalkKey(event)) { event.preventDefault(); release(); } });
}

/** Streams the microphone to the server's listener. Returns what stops it. */
export async function listen(fields, onEvent, onChunk = () => {}) {
  let ready = false;
  const waiting = [], stop = await hear((chunk) => {
    onChunk(chunk);
    waiting.push(pcm(chunk));
    if (ready && socket.readyState === WebSocket.OPEN) waiting.splice(0).forEach((own) => socket.send(own));
  });
  const socket = connect("listen", { ...fields, rate: context().sampleRate }, (event) => {
    ready = true;
    event.type === "error" ? trouble(event.detail) : onEvent(event);
  });
  socket.onclose = () => { stop(0); onEvent({ type: "closed" }); };
  return () => socket.close();
}

export const decoded = async (file) => context().decodeAudioData(await file.arrayBuffer());

/** Returns what stops it. */
export function play(buffers) {
  let at = context().currentTime;
  const sources = buffers.map((buffer) => {
    const source = new AudioBufferSourceNode(context(), { buffer });
    source.connect(context().destination);
    source.start(at);
    at += buffer.duration + 0.25;
    return source;
  });
  return () => sources.forEach((source) => source.stop());
}
