// Hands the microphone's samples to the page, 1,024 at a time.
registerProcessor("tap", class extends AudioWorkletProcessor {
  gathered = [];

  process([[samples]]) {
    if (samples) this.gathered.push(...samples);
    if (this.gathered.length >= 1024) this.port.postMessage(Float32Array.from(this.gathered.splice(0)));
    return true;
  }
});
