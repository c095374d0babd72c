// The Speak panel: a name and a button for each device.

import { roomUrl } from "./address.js";
import { DEVICES, capture } from "./capture.js";
import { refusalOf } from "./link.js";
import { Sender } from "./sender.js";
import { showNotice } from "./status.js";

const NEEDS_HTTPS = "A browser allows this only over HTTPS, or on the computer that runs the captions.";

export function setUpSpeaking(subscription, transcript) {
  for (const [id, device] of Object.entries(DEVICES)) {
    new SpeakControl(document.getElementById(id), device, { subscription, transcript });
  }
}

class SpeakControl {
  #group;
  #device;
  #room;
  #isOpening = false;
  #recording = null;
  #sender = null;

  constructor(group, device, room) {
    this.#group = group;
    this.#device = device;
    this.#room = room;
    group.querySelector("button").addEventListener("click", () => (this.#sender ? this.#stop() : this.#start()));
    if (!device.isSupported) {
      group.disabled = true;
      this.#show(isSecureContext ? "This browser cannot do that." : NEEDS_HTTPS);
    }
  }

  async #start() {
    if (this.#isOpening) return;
    this.#isOpening = true;
    showNotice("");
    try {
      // Asked first, so that nobody grants a microphone that cannot be used.
      const refusal = await refusalOf(roomUrl("/audio"));
      if (refusal) throw new Error(refusal);
      const onEnded = () => this.#fail("The sound has stopped coming from its device.");
      this.#recording = await capture(this.#device, (chunk) => this.#sender?.put(chunk), onEnded);
    } catch (error) {
      this.#show(error.message);
      return;
    } finally {
      this.#isOpening = false;
    }
    const sender = new Sender({
      ...this.#room,
      speaker: this.#group.querySelector("input").value.trim(),
      sampleRate: this.#recording.sampleRate,
      onState: (state, reason) => sender === this.#sender && this.#onState(state, reason),
    });
    this.#sender = sender;
    this.#show("Connecting.");
  }

  #onState(state, reason) {
    if (state === "refused") return this.#fail(reason);
    this.#show(state === "sending" ? "Sending." : `Not connected. The last two minutes are kept, to send later. ${reason}`);
    showNotice(state === "dropped" && reason ? `Your sound is not being captioned yet. ${reason}` : "");
  }

  /** The panel may be closed, so the reason also goes where it is seen. */
  #fail(reason) {
    this.#stop();
    this.#show(reason);
    showNotice(`Your sound is no longer captioned. ${reason}`);
  }

  #stop() {
    this.#sender?.end();
    this.#recording?.stop();
    this.#sender = this.#recording = null;
    this.#show("");
    showNotice("");
  }

  #show(hint) {
    const isSending = Boolean(this.#sender);
    this.#group.classList.toggle("sending", isSending);
    this.#group.querySelector("input").disabled = isSending;
    this.#group.querySelector("button").textContent = isSending ? "Stop" : "Start";
    this.#group.querySelector(".hint").textContent = hint;
  }
}
