// The Save panel. Text comes from the page, which outlasts the server; subtitles come from the server.

import { room, roomUrl } from "./address.js";
import { showNotice } from "./status.js";

const NOTICE_MS = 8000;

export function setUpSaving(captions, currentLevel) {
  for (const button of document.querySelectorAll("#save button")) {
    button.addEventListener("click", async () => {
      const { format } = button.dataset;
      try {
        save(format === "txt" ? new Blob([textOf(captions.blocks)]) : await subtitles(format, currentLevel()), format);
      } catch (error) {
        showNotice(error.message);
        setTimeout(() => showNotice(""), NOTICE_MS);
      }
    });
  }
}

function textOf(blocks) {
  const paragraphs = blocks.map(({ note, speaker, lines }) => {
    if (note) return `[${note}]`;
    const text = lines.map((line) => line.settled).filter(Boolean).join(" ");
    return text && speaker ? `${speaker}: ${text}` : text;
  });
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`;
}

async function subtitles(format, level) {
  const response = await fetch(roomUrl(`/transcript.${format}`, { level })).catch(() => null);
  if (!response) throw new Error("Subtitles come from the server, which does not answer. Text can still be saved.");
  if (!response.ok) throw new Error(await response.text());
  return response.blob();
}

function save(blob, format) {
  const href = URL.createObjectURL(blob);
  const localDate = new Date().toLocaleDateString("sv"); // the locale that writes 2027-01-31
  Object.assign(document.createElement("a"), { href, download: `captions-${room}-${localDate}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
