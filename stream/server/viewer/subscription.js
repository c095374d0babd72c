// Follows the room: feeds the transcript, knows its sources, and resumes where it left off.

import { roomUrl } from "./address.js";
import { Link } from "./link.js";

export class Subscription {
  connection = "connecting"; // then "open", "dropped" or "refused"
  reason = "";
  level = null;
  epoch = null;
  sources = new Map(); // the last status of each
  heardAt = 0;
  #transcript;
  #onChange;
  #link = new Link(this);
  #wanted = null;
  #since = 0; // Every line before this one is finished and known.
  #finished = new Set(); // and so are these, further on

  constructor(transcript, onChange) {
    this.#transcript = transcript;
    this.#onChange = onChange;
  }

  /** A null level is the server's. A change brings every line again, in its new form. */
  follow(level, withWords) {
    if (this.#wanted?.level === level && this.#wanted.withWords === withWords) return;
    this.#wanted = { level, withWords };
    this.#rewind();
    this.#link.open();
  }

  url() {
    const { level, withWords } = this.#wanted;
    return roomUrl("", { level, words: withWords ? 1 : null, epoch: this.epoch, since: this.#since });
  }

  onEvent(event) {
    this.heardAt = performance.now();
    switch (event.type) {
      case "hello":
        if (event.epoch !== this.epoch) {
          this.#rewind();
          this.#transcript.begin(event.epoch);
        }
        this.#transcript.withWords = this.#wanted.withWords;
        this.sources.clear();
        Object.assign(this, { connection: "open", reason: "", epoch: event.epoch, level: event.level });
        break;
      case "status":
        this.sources.set(event.source, event);
        break;
      case "end":
        this.sources.delete(event.source);
        break;
      case "words":
        this.#transcript.reviseWords(event);
        break;
      case "gap":
        this.#transcript.addGap(event);
        break;
      case "caption":
        this.#transcript.reviseLine(event, this.sources.get(event.source)?.language);
        if (event.done && event.line >= this.#since) this.#finished.add(event.line);
        while (this.#finished.delete(this.#since)) this.#since++;
        break;
    }
    this.#onChange();
  }

  onDrop(reason) {
    Object.assign(this, { connection: "dropped", reason });
    this.#onChange();
  }

  onRefusal(reason) {
    Object.assign(this, { connection: "refused", reason });
    this.#onChange();
  }

  #rewind() {
    this.#since = 0;
    this.#finished.clear();
  }
}
