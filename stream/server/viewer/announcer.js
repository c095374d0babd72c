// What a screen reader hears: each line once, when it is finished.

const BURST_MS = 250;
const MOST_AT_ONCE = 4; // A replay of the past hour is not read out.
const MOST_KEPT = 20;

export class Announcer {
  #log;
  #waiting = [];
  #timer;
  #speaker = null;

  constructor(log) {
    this.#log = log;
  }

  add(lines) {
    const spoken = lines.filter((line) => line.settled);
    if (!spoken.length) return;
    this.#waiting = [...this.#waiting, ...spoken].slice(-MOST_AT_ONCE);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#announce(), BURST_MS);
  }

  #announce() {
    for (const { speaker, settled, language } of this.#waiting.splice(0)) {
      const paragraph = document.createElement("p");
      if (language) paragraph.lang = language;
      paragraph.textContent = speaker && speaker !== this.#speaker ? `${speaker}: ${settled}` : settled;
      this.#speaker = speaker;
      this.#log.append(paragraph);
    }
    while (this.#log.children.length > MOST_KEPT) this.#log.firstChild.remove();
  }
}
