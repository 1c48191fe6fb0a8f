import { html, type TemplateResult } from 'lit';
import type { TraceTree } from './trace-tree';

const ZOOM_STEP = 1.5;
const PAN_STEP = 0.2;

interface Shortcut {
  label: string;
  /** By `KeyboardEvent.key`. */
  keys: Record<string, (tree: TraceTree) => void>;
}

const SHORTCUTS: Shortcut[] = [
  {
    label: 'Previous or next row',
    keys: { ArrowUp: (tree) => tree.step(-1), ArrowDown: (tree) => tree.step(1) },
  },
  {
    label: 'Fold or unfold',
    keys: { ArrowLeft: (tree) => tree.leave(), ArrowRight: (tree) => tree.enter() },
  },
  {
    label: 'A page up or down',
    keys: { PageUp: (tree) => tree.stepPage(-1), PageDown: (tree) => tree.stepPage(1) },
  },
  {
    label: 'First or last row',
    keys: { Home: (tree) => tree.step(-Infinity), End: (tree) => tree.step(Infinity) },
  },
  { label: 'Open a tool call’s file or diff', keys: { Enter: (tree) => tree.open() } },
  {
    label: 'Previous or next model call',
    keys: { ',': (tree) => tree.stepCall(-1), '.': (tree) => tree.stepCall(1) },
  },
  {
    label: 'Fold or unfold all',
    keys: { '[': (tree) => tree.foldAll(false), ']': (tree) => tree.foldAll(true) },
  },
  {
    label: 'Zoom in or out',
    keys: { w: (tree) => tree.zoom(1 / ZOOM_STEP), s: (tree) => tree.zoom(ZOOM_STEP) },
  },
  {
    label: 'Pan left or right',
    keys: { a: (tree) => tree.pan(-PAN_STEP), d: (tree) => tree.pan(PAN_STEP) },
  },
  { label: 'Fit the selection', keys: { f: (tree) => tree.fit() } },
  { label: 'Follow new calls', keys: { l: (tree) => tree.follow(!tree.following) } },
  { label: 'Clear the selection, then the range', keys: { Escape: (tree) => tree.clear() } },
];

const OTHER_GESTURES: [keys: string[], label: string][] = [
  [['Ctrl+F'], 'Filter. Enter and Shift+Enter step through the matches'],
  [['Drag'], 'Pick a range on a chart. Hold Shift to pan'],
  [['Ctrl+Wheel'], 'Zoom at the pointer'],
  [['Double-click'], 'Zoom to a row, or show the whole of a chart'],
  [['?'], 'Show these keys'],
];

const KEY_NAMES: Record<string, string> = {
  ArrowUp: '↑',
  ArrowDown: '↓',
  ArrowLeft: '←',
  ArrowRight: '→',
};

/** Runs the key's shortcut, and says whether it has one. */
export function runShortcut(key: string, tree: TraceTree): boolean {
  const name = key.length === 1 ? key.toLowerCase() : key;
  const action = SHORTCUTS.find(({ keys }) => Object.hasOwn(keys, name))?.keys[name];
  action?.(tree);
  return action !== undefined;
}

function keyName(key: string): string {
  return KEY_NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
}

export function shortcutList(): TemplateResult {
  const shortcuts = SHORTCUTS.map(
    ({ keys, label }) => [Object.keys(keys).map(keyName), label] as const,
  );
  const entries = [...shortcuts, ...OTHER_GESTURES].map(
    ([keys, label]) =>
      html`<dt>${keys.map((key) => html`<kbd>${key}</kbd>`)}</dt>
        <dd>${label}</dd>`,
  );
  return html`<dl>${entries}</dl>`;
}
