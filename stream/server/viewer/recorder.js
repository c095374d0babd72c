// Runs on the audio thread: gathers samples into 16-bit chunks of a tenth of a second.

registerProcessor(
  "recorder",
  class extends AudioWorkletProcessor {
    #chunk = new Int16Array(Math.round(sampleRate / 10));
    #filled = 0;

    process([[samples = []]]) {
      for (const sample of samples) {
        this.#chunk[this.#filled++] = 32767 * Math.max(-1, Math.min(sample, 1));
        if (this.#filled === this.#chunk.length) {
          this.port.postMessage(this.#chunk);
          this.#filled = 0;
        }
      }
      return true;
    }
  },
);
