import { CLIENTS } from '.';

const FORMS = CLIENTS.flatMap(({ instructionFile }) => instructionFile ?? []);
const HEADING = new RegExp(FORMS.map(({ heading }) => heading.source).join('|'), 'gm');
const ENDINGS = FORMS.flatMap(({ ending }) => ending ?? []);

export interface InstructionFile {
  path: string;
  /** The client's own line about the file, and its tags. */
  preface: string;
  text: string;
}

/** Takes the instruction files out of a text that the client wrote. */
export function splitInstructionFiles(text: string): { files: InstructionFile[]; rest: string } {
  const headings = [...text.matchAll(HEADING)];
  const files: InstructionFile[] = [];
  let rest = text.slice(0, headings[0]?.index);
  for (const [at, heading] of headings.entries()) {
    const stretch = text.slice(heading.index, headings[at + 1]?.index);
    const endings = ENDINGS.map((ending) => stretch.indexOf(ending)).filter((found) => found > 0);
    const end = Math.min(stretch.length, ...endings);
    const own = stretch.slice(heading[0].length, end).replace(/^\s*(?:<INSTRUCTIONS>\s*)?/, '');
    const preface = stretch.slice(0, end - own.length);
    files.push({ path: heading.slice(1).find(Boolean) ?? '', preface, text: own });
    rest += stretch.slice(end);
  }
  return { files, rest };
}
