// What the page's own address asks for, and the server's addresses for that room.

export const asked = new URLSearchParams(location.search);
export const room = asked.get("room") || "main";
export const isOverlay = asked.get("overlay") === "1";

/** Parameters without a value are left out. */
export function roomUrl(path, parameters = {}) {
  const url = new URL(`rooms/${encodeURIComponent(room)}${path}`, location.href);
  for (const [name, value] of Object.entries({ ...parameters, token: asked.get("token") })) {
    if (value !== null && value !== undefined && value !== "") url.searchParams.set(name, value);
  }
  return url;
}
