const HEADING = /^ {0,3}#{1,6}[ \t]+(\S.*)/;
const FENCE = /^ {0,3}(`{3,}|~{3,})/;
const CLOSING_HASHES = /\s#+$/;

/** A stretch of Markdown from one heading to the next, of whatever level. */
export interface Section {
  /** Undefined for what stands before the first heading. */
  heading: string | undefined;
  /** From 0. */
  line: number;
  text: string;
}

export function sectionsOf(markdown: string): Section[] {
  const sections: Section[] = [];
  let fence: string | undefined;
  for (const [line, text] of markdown
    .replace(/^\uFEFF/, '')
    .split(/(?<=\n)/)
    .entries()) {
    const title = fence ? undefined : HEADING.exec(text)?.[1];
    const heading = title?.trim().replace(CLOSING_HASHES, '').trim();
    const open = sections.at(-1);
    if (open && heading === undefined) open.text += text;
    else sections.push({ heading, line, text });

    const marks = FENCE.exec(text)?.[1];
    if (!fence) fence = marks;
    else if (marks?.startsWith(fence)) fence = undefined;
  }
  return sections;
}
