// The Display panel and its keys.

import { LEVELS, SIZES, prefer, preferences } from "./preferences.js";

const LEVEL_HINTS = {
  verbatim: "Keeps every word that was heard.",
  light: "Removes ums, stutters and repeats.",
  standard: "Also removes false starts and corrected words.",
  tidy: "Also removes “you know”, “like” and “well”.",
};
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const root = document.documentElement;
const [smaller, larger, removed] = ["smaller", "larger", "removed"].map((id) => document.getElementById(id));

/** `onChange` is called after each choice. `currentLevel` gives the level in force. */
export function setUpDisplay(onChange, currentLevel) {
  const choose = (name, value) => {
    prefer(name, value);
    onChange();
  };
  const resize = (steps) => choose("size", SIZES[SIZES.indexOf(preferences.size) + steps] ?? preferences.size);
  const keys = {
    "+": () => resize(1),
    "=": () => resize(1),
    "-": () => resize(-1),
    c: () => choose("theme", root.dataset.theme === "dark" ? "light" : "dark"),
    l: () => choose("level", LEVELS[(LEVELS.indexOf(currentLevel()) + 1) % LEVELS.length]),
    r: () => choose("removed", 1 - preferences.removed),
  };
  smaller.addEventListener("click", keys["-"]);
  larger.addEventListener("click", keys["+"]);
  removed.addEventListener("change", keys.r);
  for (const radio of document.querySelectorAll("#display [type=radio]")) {
    radio.addEventListener("change", () => choose(radio.name, radio.value));
  }
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.type === "text") return;
    keys[event.key.toLowerCase()]?.();
  });
  systemIsDark.addEventListener("change", onChange);
}

export function showDisplay(level) {
  const { size, theme } = preferences;
  root.style.setProperty("--scale", size / 100);
  root.dataset.theme = theme === "auto" ? (systemIsDark.matches ? "dark" : "light") : theme;
  removed.checked = Boolean(preferences.removed);
  for (const radio of document.querySelectorAll("#display [type=radio]")) {
    radio.checked = radio.value === { theme, level }[radio.name];
  }
  document.getElementById("level-hint").textContent = LEVEL_HINTS[level] ?? "";
}
