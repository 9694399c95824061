// Compensatory tracking on one axis, with rate control. The paper only plans it, so this is a reconstruction.
const CYCLES = [3, 5, 7, 13, 19, 31, 47];  // in a minute
const RMS = 0.3, ON_TARGET = 0.1, GAIN = 0.9;

export function seeded(seed) {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

/** Odd participants speak first, and even ones type first. */
export const order = (participant) => (participant % 2 ? ["voice", "keyboard"] : ["keyboard", "voice"]);

export class Tracking {
  constructor(random) {
    const scale = RMS / Math.sqrt(CYCLES.reduce((sum, cycles) => sum + 0.5 / cycles ** 2, 0));
    this.waves = CYCLES.map((cycles) => ({ hz: cycles / 60, size: scale / cycles, phase: random() }));
    this.time = this.place = 0;
    this.sums = { time: 0, error: 0, drive: 0, on: 0, stick: 0, busyTime: 0, busyError: 0 };
  }

  /** Returns the error. `stick` is from -1 to 1; `busy` is whether a number is being entered. */
  step(seconds, stick, scored, busy) {
    this.time += seconds;
    this.place -= GAIN * stick * seconds;
    const drive = this.waves.reduce((sum, { hz, size, phase }) => sum + size * Math.sin(2 * Math.PI * (hz * this.time + phase)), 0);
    const error = drive - this.place;
    const added = { time: 1, error: error ** 2, drive: drive ** 2, on: Math.abs(error) < ON_TARGET, stick: stick ** 2, busyTime: busy, busyError: busy * error ** 2 };
    if (scored) for (const name in added) this.sums[name] += seconds * added[name];
    return error;
  }

  get measures() {
    const { time, error, drive, on, stick, busyTime, busyError } = this.sums;
    return {
      rms_error: Math.sqrt(error / time),
      normalised_error: error / drive,
      on_target: on / time,
      rms_stick: Math.sqrt(stick / time),
      interference: Math.sqrt(busyError / busyTime / ((error - busyError) / (time - busyTime))),
    };
  }
}
