// Tells the reader whether an empty screen means silence.

import { room } from "./address.js";

// Of several sources, the first of these states speaks for the room.
const SOURCE_STATES = { behind: "Behind", listening: "Listening", no_sound: "No sound", paused: "Paused" };
const LABELS = { ...SOURCE_STATES, connecting: "Connecting", waiting: "Waiting", disconnected: "Disconnected" };

export function showStatus(subscription) {
  const [state, detail] = describe(subscription);
  document.getElementById("bar").dataset.state = state;
  setText("state", LABELS[state]);
  setText("detail", detail);
  document.title = `${LABELS[state]} · Captions${room === "main" ? "" : ` · ${room}`}`;
}

export function showNotice(message) {
  setText("notice", message);
}

function describe({ connection, reason, sources }) {
  if (connection === "connecting") return ["connecting", ""];
  if (connection === "refused") return ["disconnected", "Ask for a new link"];
  if (connection === "dropped") return ["disconnected", `Trying again. ${reason}`];
  const all = [...sources.values()];
  const state = Object.keys(SOURCE_STATES).find((name) => all.some((source) => source.state === name));
  if (!state) return ["waiting", "No one is sending"];
  if (state === "behind") return [state, `by ${Math.round(Math.max(...all.map((source) => source.lag)))} s`];
  // After a break, a sender's old socket lingers under the same name.
  const names = all.filter((source) => source.state === state).map((source) => source.speaker);
  const others = all.filter((source) => !names.includes(source.speaker) && source.state in SOURCE_STATES);
  const described = others.map((source) => `${source.speaker ?? "A source"}: ${LABELS[source.state].toLowerCase()}`);
  return [state, described.join(", ")];
}

/** A screen reader would read the same text out again. */
function setText(id, text) {
  const element = document.getElementById(id);
  if (element.textContent !== text) element.textContent = text;
}
