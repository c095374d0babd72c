// One panel is open at a time. Escape or a click elsewhere closes it.

export function setUpPanels() {
  const openPanels = () => document.querySelectorAll("details[open]");
  document.addEventListener("click", ({ target }) => {
    for (const panel of openPanels()) panel.open = panel.contains(target);
  });
  document.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    for (const panel of openPanels()) {
      panel.open = false;
      panel.querySelector("summary").focus();
    }
  });
}
