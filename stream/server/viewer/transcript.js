// All that the page has been told, over every epoch of the room. Hearing a thing twice changes nothing.

export class Transcript {
  entries = []; // lines, and notes that stand between them
  withWords = false;
  #epoch = null;
  #isRestarted = false;
  #known = new Map(); // this epoch's entries
  #sources = new Map();
  #changes = noChanges();

  /** A new room under the old name: its lines go after ours. What was pending will never settle. */
  begin(epoch) {
    for (const { open } of this.#sources.values()) {
      if (open) this.#update(open, { pending: "", done: true, words: open.words?.slice(0, open.settledWords) });
    }
    this.#isRestarted ||= this.#known.size > 0;
    this.#epoch = epoch;
    this.#known.clear();
    this.#sources.clear();
  }

  reviseLine({ line: number, source: sourceNumber, speaker, start, end, range, settled, pending, done }, language) {
    const source = this.#source(sourceNumber);
    const line = this.#entry(number, { epoch: this.#epoch, source: sourceNumber, speaker, language });
    // Words from before the subscription stopped carrying them are whole only if their line was finished.
    const words = this.withWords ? source.wordsOf(...range) : { words: line.done ? line.words : undefined };
    if (line.done && line.settled === settled && Boolean(line.words) === Boolean(words.words)) return;
    this.#update(line, { start, end, first: range[0], settled, pending, done, ...words });
    if (!done) source.open = line;
    else if (source.open === line) source.open = null;
  }

  reviseWords({ source: sourceNumber, from, settled, words }) {
    const source = this.#source(sourceNumber);
    source.words.length = from;
    for (const word of words) source.words.push(word);
    source.settled = settled;
    // No caption follows if only removed words have changed.
    const { open } = source;
    if (open && source.words.length > open.first) this.#update(open, source.wordsOf(open.first));
  }

  addGap({ source, start, end }) {
    this.#entry(`gap ${source} ${start}`, { note: `${Math.max(Math.round(end - start), 1)} s not captioned` });
  }

  /** The room's time at the end of a source's last finished line. */
  finishedUntil(epoch, source) {
    const isLast = (line) => line.epoch === epoch && line.source === source && line.done && line.end !== null;
    return epoch === this.#epoch ? this.entries.findLast(isLast)?.end : undefined;
  }

  /** Since the last call: the entries that changed, the lines that finished, and whether old text changed. */
  takeChanges() {
    const changes = this.#changes;
    this.#changes = noChanges();
    return changes;
  }

  #update(line, fields) {
    if (line.done) this.#changes.isRewritten = true;
    else if (fields.done) this.#changes.finished.push(line);
    this.#changes.entries.add(Object.assign(line, fields));
  }

  #entry(key, fields) {
    if (!this.#known.has(key)) {
      if (this.#isRestarted) this.#append({ note: "Captions restarted" });
      this.#isRestarted = false;
      this.#known.set(key, this.#append(fields));
    }
    return this.#known.get(key);
  }

  #append(entry) {
    this.entries.push(entry);
    this.#changes.entries.add(entry);
    return entry;
  }

  #source(number) {
    if (!this.#sources.has(number)) this.#sources.set(number, new Source());
    return this.#sources.get(number);
  }
}

class Source {
  words = [];
  settled = 0;
  open = null;

  wordsOf(first, end) {
    return { words: this.words.slice(first, end), settledWords: Math.max(this.settled - first, 0) };
  }
}

function noChanges() {
  return { entries: new Set(), finished: [], isRewritten: false };
}
