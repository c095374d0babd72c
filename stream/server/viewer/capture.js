// This browser's microphone, or a tab's sound, as chunks of samples.

const PROBLEMS = {
  NotAllowedError: "The browser was not given permission.",
  NotFoundError: "No microphone was found.",
  NotReadableError: "The device cannot be opened. Another program may be using it.",
};

export const DEVICES = {
  microphone: {
    isSupported: Boolean(navigator.mediaDevices?.getUserMedia),
    // Noise suppression is tuned for one near voice, and eats those across the table.
    open: () => navigator.mediaDevices.getUserMedia({ audio: { noiseSuppression: false } }),
  },
  tab: {
    isSupported: Boolean(navigator.mediaDevices?.getDisplayMedia),
    // Browsers share a tab's sound only together with its picture, which is never read.
    open: () => navigator.mediaDevices.getDisplayMedia({ video: { frameRate: 1 }, audio: true }),
  },
};

/** `onEnded` is called if the device goes away, or the user stops sharing it. */
export async function capture(device, onChunk, onEnded) {
  const context = new AudioContext();
  let stream;
  const stop = () => {
    for (const track of stream?.getTracks() ?? []) track.stop();
    context.close();
  };
  try {
    stream = await device.open();
    const [track] = stream.getAudioTracks();
    if (!track) throw new Error("No sound was shared. Choose a tab, and turn on “Share tab audio”.");
    track.addEventListener("ended", onEnded);
    await context.audioWorklet.addModule(new URL("recorder.js", import.meta.url));
    const recorder = new AudioWorkletNode(context, "recorder", { channelCount: 1, channelCountMode: "explicit" });
    recorder.port.onmessage = ({ data }) => onChunk(data);
    context.createMediaStreamSource(stream).connect(recorder).connect(context.destination);
    context.resume();
  } catch (error) {
    stop();
    throw new Error(PROBLEMS[error.name] ?? error.message);
  }
  return { sampleRate: context.sampleRate, stop };
}
