import { CLIENTS } from '.';
import { sectionsOf, type Section } from '../model/sections';

const FORMS = CLIENTS.flatMap(({ instructionFile }) => instructionFile ?? []);
const HEADING = new RegExp(FORMS.map(({ heading }) => heading.source).join('|'), 'gm');
const ENDINGS = FORMS.flatMap(({ ending }) => ending ?? []);

export interface InstructionFile {
  path: string;
  sections: Section[];
}

/** The client's own line about the file, and its tags, go with the first section. */
function sectionsIn(stretch: string, opening: string): Section[] {
  const body = stretch.slice(opening.length).replace(/^\s*(?:<INSTRUCTIONS>\s*)?/, '');
  const sections = sectionsOf(body);
  if (sections[0])
    sections[0].text = stretch.slice(0, stretch.length - body.length) + sections[0].text;
  return sections;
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
    const sections = sectionsIn(stretch.slice(0, end), heading[0]);
    files.push({ path: heading.slice(1).find(Boolean) ?? '', sections });
    rest += stretch.slice(end);
  }
  return { files, rest };
}
