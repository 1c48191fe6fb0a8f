/** Nearer to the end than this, the user counts as being there. */
const END_SLACK_PX = 24;

/** Keeps a growing scroller at its end, until the user scrolls up. */
export class EndFollower {
  following = true;
  private readonly lastTops = new WeakMap<Element, number>();

  noteScroll(scroller: Element): void {
    const { scrollHeight, scrollTop, clientHeight } = scroller;
    const lastTop = this.lastTops.get(scroller) ?? scrollTop;
    this.lastTops.set(scroller, scrollTop);
    if (scrollTop === lastTop) return;
    const isAtEnd = scrollHeight - scrollTop - clientHeight < END_SLACK_PX;
    if (isAtEnd || scrollTop < lastTop) this.following = isAtEnd;
  }

  /** After a jump, which is no scroll of the user's. */
  restart(scroller: Element, following: boolean): void {
    this.following = following;
    this.lastTops.set(scroller, scroller.scrollTop);
  }

  keepUp(scroller: Element): void {
    // A scroll's event comes a frame late, when this would already have undone the scroll.
    this.noteScroll(scroller);
    if (!this.following) return;
    scroller.scrollTop = scroller.scrollHeight;
    this.lastTops.set(scroller, scroller.scrollTop);
  }
}
