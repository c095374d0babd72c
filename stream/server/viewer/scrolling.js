// Follows the newest text, unless the reader has scrolled back.

const AT_END_PX = 4;
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

export class Scrolling {
  #scroller;
  #content;
  #button;
  #isFollowing = true;
  #top = 0;

  constructor(scroller, content, button) {
    this.#scroller = scroller;
    this.#content = content;
    this.#button = button;
    scroller.addEventListener("scroll", () => this.#notice());
    button.addEventListener("click", () => {
      this.toEnd();
      scroller.focus();
    });
    new ResizeObserver(() => this.#settle(true)).observe(scroller);
  }

  /** Runs `draw`, and keeps the reader's place. `isReflow` says that old text may change its size. */
  around(draw, isReflow) {
    this.#notice();
    const anchor = this.#isFollowing ? null : this.#lineAtTop();
    const before = anchor?.getBoundingClientRect().top;
    draw();
    const moved = anchor?.isConnected ? anchor.getBoundingClientRect().top - before : 0;
    if (Math.abs(moved) >= 1) this.#scroller.scrollTop += moved;
    this.#settle(isReflow);
  }

  toEnd() {
    this.#follow(true);
    this.#settle(true);
  }

  #settle(isReflow) {
    // The page never shrinks when pending words vanish, or all the settled text would drop by a row.
    const { style } = this.#content;
    if (isReflow) style.minHeight = "";
    style.minHeight = `${this.#content.getBoundingClientRect().height}px`;
    const distance = this.#distanceToEnd();
    if (this.#isFollowing && distance >= 1) {
      const glides = !isReflow && !reducedMotion.matches && distance < this.#scroller.clientHeight;
      this.#scroller.scrollTo({ top: this.#scroller.scrollHeight, behavior: glides ? "smooth" : "instant" });
    }
    this.#top = this.#scroller.scrollTop;
    this.#notice();
  }

  /** The page itself only ever scrolls down, so a move upwards is the reader's. */
  #notice() {
    const top = this.#scroller.scrollTop;
    if (this.#distanceToEnd() <= AT_END_PX) this.#follow(true);
    else if (top < this.#top) this.#follow(false);
    this.#top = top;
  }

  #follow(isFollowing) {
    this.#isFollowing = this.#button.hidden = isFollowing;
  }

  #distanceToEnd() {
    return this.#scroller.scrollHeight - this.#scroller.clientHeight - this.#scroller.scrollTop;
  }

  #lineAtTop() {
    const edge = this.#scroller.getBoundingClientRect().top;
    const paragraph = [...this.#content.children].findLast((child) => child.getBoundingClientRect().top <= edge);
    return [...(paragraph?.querySelectorAll(".line") ?? [])].find((line) => line.getBoundingClientRect().bottom > edge)
      ?? paragraph?.nextElementSibling?.querySelector(".line");
  }
}
