// Draws the transcript. A speaker's lines flow as one paragraph, so that the end of a sentence moves no word.

import { LEVELS } from "./preferences.js";

const PARAGRAPH_PAUSE_S = 2;
const LONG_PARAGRAPH_LINES = 8;
const VOICE_COLOURS = 4;

export class Captions {
  blocks = []; // paragraphs and notes, as they stand on the page
  #container;
  #struckLevel = null;
  #blockOf = new Map();
  #spans = new WeakMap();
  #voices = new Map();

  constructor(container) {
    this.#container = container;
  }

  /** With a `struckLevel`, the words that it removes are shown struck through. */
  redraw(entries, struckLevel) {
    this.#struckLevel = struckLevel;
    this.blocks = [];
    this.#blockOf.clear();
    this.#container.replaceChildren();
    this.update(entries);
  }

  update(entries) {
    for (const entry of entries) {
      if (entry.note) this.#append({ note: entry.note, element: element("p", "note", entry.note) });
      else this.#drawLine(entry);
    }
  }

  #drawLine(line) {
    const [settled, pending] = this.#struckLevel && line.words ? this.#struck(line) : [[line.settled], [line.pending]];
    const isEmpty = ![...settled, ...pending].some(Boolean);
    if (!this.#spans.has(line)) this.#spans.set(line, new LineSpan(line.language));
    this.#spans.get(line).show(settled, pending);
    if (!isEmpty && !this.#blockOf.has(line)) this.#place(line);
    if (isEmpty && line.done && this.#blockOf.has(line)) this.#remove(line);
  }

  #struck({ words, settledWords }) {
    const removing = LEVELS.slice(0, LEVELS.indexOf(this.#struckLevel) + 1);
    const parts = words.map(({ text, label, removed_from }, index) => [
      index ? " " : "",
      removing.includes(removed_from) ? element("del", label, text) : text,
    ]);
    return [parts.slice(0, settledWords).flat(), parts.slice(settledWords).flat()];
  }

  #place(line) {
    const last = this.blocks.at(-1);
    const block = last?.lines && continues(last.lines, line) ? last : this.#append(this.#paragraph(line, last));
    block.lines.push(line);
    block.element.append(this.#spans.get(line).element);
    this.#blockOf.set(line, block);
  }

  #remove(line) {
    const block = this.#blockOf.get(line);
    this.#blockOf.delete(line);
    this.#spans.get(line).element.remove();
    block.lines.splice(block.lines.indexOf(line), 1);
    if (block.lines.length) return;
    block.element.remove();
    this.blocks.splice(this.blocks.lastIndexOf(block), 1);
  }

  #paragraph({ speaker }, previous) {
    const paragraph = element("p", speaker ? "voiced" : "");
    paragraph.dir = "auto";
    if (speaker) {
      if (!this.#voices.has(speaker)) this.#voices.set(speaker, this.#voices.size % VOICE_COLOURS);
      paragraph.dataset.voice = this.#voices.get(speaker);
      if (speaker !== previous?.speaker) paragraph.append(element("bdi", "speaker", speaker));
    }
    return { speaker, lines: [], element: paragraph };
  }

  #append(block) {
    this.blocks.push(block);
    this.#container.append(block.element);
    return block;
  }
}

class LineSpan {
  #settled = element("span", "settled");
  #pending = element("span", "pending");
  element = element("span", "line", this.#settled, this.#pending, " ");

  constructor(language) {
    if (language) this.element.lang = language;
    this.#pending.setAttribute("aria-hidden", "true");
  }

  show(settled, pending) {
    this.#settled.replaceChildren(...settled);
    this.#pending.replaceChildren(...pending);
  }
}

function continues(lines, line) {
  const last = lines.at(-1);
  const isLong = lines.length >= LONG_PARAGRAPH_LINES * (/[.?!]$/.test(last.settled) ? 1 : 2);
  return last.epoch === line.epoch && last.source === line.source && !isLong && line.start - last.end < PARAGRAPH_PAUSE_S;
}

/** Strings among the children become text, never markup. */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}
