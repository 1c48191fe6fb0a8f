import { clamp } from '../core/collections';

const MARGIN_PX = 32;

/** Scrolls only the nearest `.scroll`. `scrollIntoView` would move the editor's frame as well. */
export function bringIntoView(element: Element, where: 'start' | 'center' | 'nearest'): void {
  const scroller = element.closest('.scroll');
  if (!scroller) return;
  const box = element.getBoundingClientRect();
  const top = box.top - scroller.getBoundingClientRect().top;
  const room = scroller.clientHeight - box.height;
  // Of something too tall to fit, the start is shown.
  const nearest = clamp(top, Math.min(MARGIN_PX, Math.max(0, room)), room - MARGIN_PX);
  const wanted = { start: 0, center: Math.max(0, room / 2), nearest }[where];
  scroller.scrollTop += top - wanted;
}
