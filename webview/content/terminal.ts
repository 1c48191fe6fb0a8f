import Anser from 'anser';
import type { Run } from './runs';

/* oxlint-disable no-control-regex */
/** Titles and links, which a terminal does not print. */
const SYSTEM_COMMAND = /\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b[()][\dA-Z]/g;
/* oxlint-enable no-control-regex */

const DECORATIONS: Partial<Record<Anser.DecorationName, string>> = {
  bold: 'font-weight:bold',
  dim: 'opacity:0.75',
  italic: 'font-style:italic',
  underline: 'text-decoration:underline',
  strikethrough: 'text-decoration:line-through',
};

/** A progress bar draws its line again and again, and only the last drawing stays. */
function lastDrawing(line: string): string {
  return line.split('\r').findLast((part) => part !== '') ?? '';
}

/** The sixteen named colours are the theme's. Others are exact. */
function colourOf(name: string | null, exact: string | null): string | undefined {
  if (!name) return undefined;
  if (name === 'ansi-truecolor') return `rgb(${exact})`;
  if (!name.startsWith('ansi-palette-')) return `var(--${name})`;
  const [shade] = Anser.ansiToJson(`\x1b[38;5;${name.replace(/\D/g, '')}m.`, {
    remove_empty: true,
  });
  return `rgb(${shade?.fg})`;
}

/** A command's output as a terminal would show it. */
export function terminalRuns(output: string): Run[] {
  const printed = output.replace(SYSTEM_COMMAND, '').split('\n').map(lastDrawing).join('\n');
  return Anser.ansiToJson(printed, { use_classes: true, remove_empty: true }).map((part) => {
    const [text, fill] = [
      colourOf(part.fg, part.fg_truecolor),
      colourOf(part.bg, part.bg_truecolor),
    ];
    const styles = [
      fill && `background:${fill};color:var(--background)`,
      text && `color:${text}`,
      ...part.decorations.map((name) => DECORATIONS[name]),
    ];
    return { text: part.content, style: styles.filter(Boolean).join(';') };
  });
}
