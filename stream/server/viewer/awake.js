// Keeps the screen on while the page is in view.

export function keepAwake() {
  const hold = navigator.wakeLock ? () => navigator.wakeLock.request("screen") : silentVideo();
  let held = null;
  const renew = async () => {
    if (document.hidden || (held && !held.released)) return;
    try {
      held = await hold();
    } catch {
      showHint(); // Some browsers want a touch first, and some refuse on a low battery.
    }
  };
  document.addEventListener("visibilitychange", renew);
  document.addEventListener("click", renew);
  renew();
}

/** Over plain HTTP there is no wake lock, but a browser may stay awake for a video that plays. */
function silentVideo() {
  const canvas = Object.assign(document.createElement("canvas"), { width: 2, height: 2 });
  const context = canvas.getContext("2d");
  const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
  video.setAttribute("aria-hidden", "true");
  video.srcObject = canvas.captureStream();
  document.body.append(video);
  setInterval(() => context.fillRect(0, 0, 2, 2), 1000);
  showHint();
  return () => video.play();
}

function showHint() {
  document.getElementById("awake-hint").hidden = false;
}
