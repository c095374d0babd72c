// Puts the page together.

import { isOverlay } from "./address.js";
import { Announcer } from "./announcer.js";
import { keepAwake } from "./awake.js";
import { Captions } from "./captions.js";
import { setUpDisplay, showDisplay } from "./display.js";
import { setUpPanels } from "./panels.js";
import { preferences } from "./preferences.js";
import { setUpSaving } from "./saving.js";
import { Scrolling } from "./scrolling.js";
import { setUpSpeaking } from "./speaking.js";
import { showNotice, showStatus } from "./status.js";
import { Subscription } from "./subscription.js";
import { Transcript } from "./transcript.js";

// Events that belong together are drawn together: the end of a line, and the next one that takes its pending words.
const GATHER_MS = 30;
const OVERLAY_LINGER_MS = 8000;

const byId = (id) => document.getElementById(id);
const root = document.documentElement;
const transcript = new Transcript();
const subscription = new Subscription(transcript, drawSoon);
const captions = new Captions(byId("captions"));
const scrolling = new Scrolling(byId("scroller"), byId("captions"), byId("latest"));
const announcer = new Announcer(byId("announcer"));
const currentLevel = () => preferences.level ?? subscription.level;
let drawnLook = null;
let drawTimer = null;
let staleTimer = null;

function drawSoon() {
  drawTimer ??= setTimeout(draw, GATHER_MS);
}

function draw() {
  clearTimeout(drawTimer);
  drawTimer = null;
  const changes = transcript.takeChanges();
  const look = JSON.stringify([preferences, currentLevel()]);
  const isReflow = changes.isRewritten || look !== drawnLook;
  drawnLook = look;
  if (isReflow) {
    scrolling.around(() => {
      showDisplay(currentLevel());
      captions.redraw(transcript.entries, preferences.removed ? currentLevel() : null);
    }, true);
  } else if (changes.entries.size) {
    scrolling.around(() => captions.update(changes.entries), false);
  }
  announcer.add(changes.finished);
  showStatus(subscription);
  if (subscription.connection === "refused") showNotice(subscription.reason);
  if (isOverlay && changes.entries.size) {
    root.classList.remove("stale");
    clearTimeout(staleTimer);
    staleTimer = setTimeout(() => root.classList.add("stale"), OVERLAY_LINGER_MS);
  }
}

function applyPreferences() {
  drawnLook = null;
  subscription.follow(preferences.level, Boolean(preferences.removed));
  draw();
}

root.classList.toggle("overlay", isOverlay);
applyPreferences();
if (!isOverlay) {
  setUpPanels();
  setUpDisplay(applyPreferences, currentLevel);
  setUpSaving(captions, currentLevel);
  setUpSpeaking(subscription, transcript);
  keepAwake();
  byId("notice").addEventListener("click", () => showNotice(""));
  // The arrow keys scroll at once. The focus ring waits until someone moves the focus.
  byId("scroller").focus();
  document.addEventListener("keydown", ({ key, target }) => {
    if (key === "Tab") byId("scroller").classList.add("tabbed");
    if (key === "Escape") showNotice("");
    if (key === "End" && target.type !== "text") scrolling.toEnd();
  });
}
