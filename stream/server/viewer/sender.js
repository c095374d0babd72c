// Sends audio to the room. It keeps what has not settled, and sends that again after a break.

import { roomUrl } from "./address.js";
import { Link } from "./link.js";

const LONGEST_KEPT_S = 120;
const LAST_WORDS_MS = 30_000;
const POLL_MS = 100;
const MOST_POLLS = 50;
const CAUGHT_UP_MS = 300;

export class Sender {
  #options;
  #link = new Link(this);
  #chunks = [];
  #keptFrom = 0; // Positions count samples from the start of the recording.
  #recorded = 0;
  #current = null; // the source that the server hears us as
  #previous = null;
  #isEnding = false;

  /** `onState` gets "sending", "dropped" or "refused", and a reason. */
  constructor({ speaker, sampleRate, subscription, transcript, onState }) {
    this.#options = { speaker, sampleRate, subscription, transcript, onState };
    this.#link.open();
  }

  put(chunk) {
    this.#chunks.push(chunk);
    this.#recorded += chunk.length;
    this.#forgetBefore(this.#recorded - LONGEST_KEPT_S * this.#options.sampleRate);
    if (this.#current?.isSending) this.#link.send(chunk);
  }

  /** The last words are still delivered, even across a short break. */
  end() {
    this.#isEnding = true;
    if (this.#current?.isSending) this.#link.send('{"type":"end"}');
    setTimeout(() => this.#link.close(), LAST_WORDS_MS);
  }

  url() {
    return roomUrl("/audio", { speaker: this.#options.speaker, sample_rate: this.#options.sampleRate });
  }

  onEvent(event) {
    if (event.type === "hello") this.#resume({ epoch: event.epoch });
    const current = this.#current;
    if (!current) return;
    current.source ??= event.source;
    if (event.type === "ack") {
      current.startTime = event.time - event.seconds;
      this.#forgetBefore(current.start + event.seconds * this.#options.sampleRate);
    } else if (event.type === "words") {
      // Acks come at intervals, and readers already hold these words.
      this.#forgetUntil(current, event.words[event.settled - event.from - 1]?.end);
    } else if (event.type === "end" && this.#isEnding && current.isSending) {
      this.#link.close();
    }
  }

  onDrop(reason) {
    if (this.#current?.isSending) this.#previous = this.#current;
    this.#current = null;
    this.#options.onState("dropped", reason);
  }

  onRefusal(reason) {
    this.#options.onState("refused", reason);
  }

  async #resume(current) {
    const previous = this.#previous;
    this.#current = current;
    if (previous?.epoch === current.epoch) {
      // The server outlived the break, and settled all that had reached it. Only the room's captions say how much.
      for (let polls = 0; polls < MOST_POLLS && !this.#hasFinished(previous); polls++) {
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      }
      if (current !== this.#current) return;
      this.#forgetUntil(previous, this.#options.transcript.finishedUntil(previous.epoch, previous.source));
    }
    Object.assign(current, { start: this.#keptFrom, isSending: true });
    for (const chunk of this.#chunks) this.#link.send(chunk);
    if (this.#isEnding) this.#link.send('{"type":"end"}');
    this.#options.onState("sending");
  }

  #hasFinished({ source }) {
    const { connection, sources, heardAt } = this.#options.subscription;
    const isCaughtUp = connection === "open" && performance.now() - heardAt > CAUGHT_UP_MS;
    return isCaughtUp && (sources.get(source)?.state ?? "no_sound") === "no_sound";
  }

  /** `time` is on the room's clock. Nothing is forgotten while it, or the source's place on that clock, is unknown. */
  #forgetUntil({ start, startTime }, time) {
    this.#forgetBefore(start + (time - startTime) * this.#options.sampleRate);
  }

  #forgetBefore(position) {
    while (this.#chunks.length && this.#keptFrom + 1 <= position) {
      const count = Math.min(Math.floor(position) - this.#keptFrom, this.#chunks[0].length);
      this.#chunks[0] = this.#chunks[0].subarray(count);
      if (!this.#chunks[0].length) this.#chunks.shift();
      this.#keptFrom += count;
    }
  }
}
