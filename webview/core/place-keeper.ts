import type { ControllerHost } from './element';
import type { Position } from './transport';

/** The lists whose scroll offset is kept. Details follow the selection instead. */
const LISTS = 'tp-trace-tree, main .scroll:not(tp-details *, .scroll *)';
/** Where the focus goes when its element has gone, best first. */
const FOCUS_TARGETS = ['.pane-body', '[role="treegrid"]', 'tp-conversation', '.row-opener, .hit'];
const USER_INPUT = ['wheel', 'pointerdown', 'keydown', 'touchstart'];

function nameOf(list: Element): string {
  return (list.localName.includes('-') ? list : (list.parentElement ?? list)).localName;
}

function ancestorsOf(element: Element | null): HTMLElement[] {
  return element instanceof HTMLElement ? [element, ...ancestorsOf(element.parentElement)] : [];
}

/** Brings back the scroll offsets of a place, and never lets the focus drop to the page. */
export class PlaceKeeper {
  private position: Position | undefined;
  /** The offsets that wait for their list to load. */
  private awaited = new Map<string, number>();
  private frame = 0;
  /** The element that last had the focus, and those around it. */
  private focused: HTMLElement[] = [];
  /** Holds the focus until something better has loaded. */
  private standIn: HTMLElement | undefined;

  constructor(private readonly host: ControllerHost) {
    const listening = { capture: true, passive: true };
    host.addEventListener('scroll', ({ target }) => this.noteScroll(target as Element), listening);
    host.addEventListener('focusin', ({ target }) => this.noteFocus(target as Element));
    for (const type of USER_INPUT)
      host.addEventListener(type, ({ target }) => this.noteInput(target as Element), listening);
    host.whileConnected(() => {
      const observer = new MutationObserver(() => this.restore());
      observer.observe(host, { childList: true, subtree: true, attributeFilter: ['disabled'] });
      return () => observer.disconnect();
    });
  }

  /** A scroll is reported in the next frame, which is too late if this input leaves the page. */
  private noteInput(target: Element): void {
    this.awaited.clear();
    const list = target.closest(LISTS);
    if (list) this.noteScroll(list);
  }

  private noteScroll(list: Element): void {
    if (!list.matches(LISTS) || this.awaited.has(nameOf(list))) return;
    const { navigation } = this.host.services;
    const name = nameOf(list);
    const others = Object.entries(navigation.position.tops ?? {}).filter(([key]) => key !== name);
    // At its end a live timeline follows new calls, and should again when the user comes back.
    const own = list.matches('[data-following]') ? {} : { [name]: list.scrollTop };
    navigation.notePosition({ tops: { ...Object.fromEntries(others), ...own } });
  }

  private noteFocus(element: Element): void {
    this.focused = ancestorsOf(element);
    const rowId = element.closest<HTMLElement>('[data-id]')?.dataset.id;
    if (rowId) this.host.services.navigation.notePosition({ rowId });
  }

  private restore(): void {
    const { position } = this.host.services.navigation;
    if (position !== this.position) this.awaited = new Map(Object.entries(position.tops ?? {}));
    this.position = position;
    this.restoreOffsets();
    this.restoreFocus(position);
  }

  private restoreOffsets(): void {
    if (this.awaited.size === 0) return;
    this.applyOffsets();
    // A list's parts draw one after another, and each may move the rest, until the frame is shown.
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => {
      for (const list of this.applyOffsets()) this.awaited.delete(nameOf(list));
    });
  }

  /** Gives the lists that have loaded and are where they were. */
  private applyOffsets(): Element[] {
    return [...this.host.querySelectorAll(LISTS)].filter((list) => {
      const top = this.awaited.get(nameOf(list));
      if (top === undefined) return false;
      list.scrollTop = top;
      return Math.abs(list.scrollTop - top) < 1 && !list.querySelector('.progress');
    });
  }

  private restoreFocus({ rowId }: Position): void {
    const [last] = this.focused;
    const { activeElement, body } = document;
    const hasGone = last !== undefined && (!last.isConnected || last.matches(':disabled'));
    const isLost = hasGone && (activeElement === body || activeElement === last);
    // The focus is never taken from the editor or a terminal.
    if (!(isLost || activeElement === this.standIn) || !document.hasFocus()) return;

    const around = this.focused.find((each) => each.isConnected && !each.matches(':disabled'));
    if (!around) return;
    const row = rowId
      ? [
          `[data-id="${CSS.escape(rowId)}"]:is(button), [data-id="${CSS.escape(rowId)}"] .row-opener`,
        ]
      : [];
    const candidates = [...row, ...FOCUS_TARGETS].map((each) =>
      around.querySelector<HTMLElement>(each),
    );
    const target = candidates.find(Boolean) ?? around;
    if (target === around && !around.hasAttribute('tabindex')) around.tabIndex = -1;
    this.standIn = target === around ? around : undefined;
    target.focus({ preventScroll: true });
  }
}
