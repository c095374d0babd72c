// The reader's choices. The address overrides what this browser remembers.

import { asked, isOverlay } from "./address.js";

export const LEVELS = ["verbatim", "light", "standard", "tidy"];
export const SIZES = [60, 70, 85, 100, 120, 145, 175, 210, 250]; // per cent
const CHOICES = { size: SIZES, theme: ["auto", "light", "dark"], level: LEVELS, removed: [0, 1] };
const DEFAULTS = { size: 100, theme: isOverlay ? "dark" : "auto", level: null, removed: 0 };

export const preferences = Object.fromEntries(
  Object.entries(CHOICES).map(([name, choices]) => {
    const wanted = asked.get(name) ?? storage()?.getItem(`captions.${name}`);
    return [name, choices.find((choice) => String(choice) === wanted) ?? DEFAULTS[name]];
  }),
);

export function prefer(name, value) {
  preferences[name] = value;
  storage()?.setItem(`captions.${name}`, value);
}

function storage() {
  try {
    return isOverlay ? null : localStorage;
  } catch {
    return null; // The browser is set to keep nothing.
  }
}
