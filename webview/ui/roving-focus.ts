/** Moves the focus among the buttons of a chart, which is one stop in the focus order. */
export function moveAmongButtons(event: KeyboardEvent, steps: Record<string, number>): void {
  const buttons = [...(event.currentTarget as HTMLElement).querySelectorAll('button')];
  const from = buttons.indexOf(event.target as HTMLButtonElement);
  const by = { Home: -Infinity, End: Infinity, ...steps }[event.key];
  if (by === undefined || from < 0 || event.altKey) return;
  event.preventDefault();
  buttons[Math.max(0, Math.min(buttons.length - 1, from + by))]?.focus();
}
