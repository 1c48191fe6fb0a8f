import { property } from 'lit/decorators.js';
import { PanelElement } from '../../../core/element';
import { Size } from '../../../core/size';
import type { Trace } from '../trace';
import type { SessionView } from '../view';

function nextPaint(): Promise<void> {
  return new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
}

/** A chart of a whole session. Drawing a long one is slow, so it lets new rows show first. */
export abstract class SessionChart extends PanelElement {
  @property({ attribute: false }) view!: SessionView;
  protected readonly size = new Size(this);
  private drawn: Trace | undefined;

  protected override async scheduleUpdate(): Promise<void> {
    if (this.drawn && this.drawn !== this.view.trace) await nextPaint();
    this.drawn = this.view.trace;
    await super.scheduleUpdate();
  }
}
