import type { ControllerHost } from '../core/element';
import { bringIntoView } from '../ui/bring-into-view';

/**
 * Brings an element into view as soon as it is drawn, and keeps it there while what is around it
 * loads. It lets go when the user scrolls or clicks.
 */
export class Revealer {
  private key: unknown;
  private isHolding = false;
  private frame = 0;

  constructor(
    host: ControllerHost,
    private readonly find: () => Element | null,
  ) {
    for (const type of ['wheel', 'pointerdown', 'keydown', 'touchstart']) {
      host.addEventListener(type, () => (this.isHolding = false), { passive: true, capture: true });
    }
    host.whileConnected(() => {
      const observer = new MutationObserver(() => this.schedule());
      observer.observe(host, { childList: true, subtree: true });
      return () => observer.disconnect();
    });
  }

  /** Starts again whenever `key` is new. */
  aim(key: unknown): void {
    if (key === this.key) return;
    this.key = key;
    this.isHolding = true;
    this.schedule();
  }

  private schedule(): void {
    if (!this.isHolding) return;
    cancelAnimationFrame(this.frame);
    this.frame = requestAnimationFrame(() => {
      const target = this.isHolding ? this.find() : null;
      if (target) bringIntoView(target, target.matches('mark') ? 'center' : 'nearest');
    });
  }
}
