import { html, type TemplateResult } from 'lit';
import { relativePath } from '../../../src/model/format';
import type { HostAction } from '../../../src/model/panel-protocol';
import type { Session, ToolCall, ToolCallStatus } from '../../../src/model/trace';
import { link } from '../../controls';
import type { Services } from '../../core/services';

/** Each file of a tool call, as a link that opens it at its line, and the way to its diff. */
export function fileActions(
  tool: ToolCall,
  session: Session,
  services: Services,
): TemplateResult[] {
  const links = tool.files.map(({ path, line }) => {
    const label = relativePath(path, session.workspace) + (line === null ? '' : `:${line}`);
    return link(label, () => services.act({ type: 'open-file', path, line }));
  });
  const opener = openerOf(tool, session.id);
  if (opener?.action.type !== 'open-edit') return links;
  return [...links, link(opener.label, () => services.act(opener.action))];
}

export interface Opener {
  icon: string;
  label: string;
  action: HostAction;
}

/** What opening a tool call means: its diff if it changes a file, or else the file that it reads. */
export function openerOf({ id, files }: ToolCall, sessionId: string): Opener | undefined {
  if (files.some((file) => file.action === 'change')) {
    const action = { type: 'open-edit', sessionId, toolCallId: id } as const;
    return { icon: 'diff', label: 'Open diff', action };
  }
  const [file] = files;
  if (!file) return undefined;
  const action = { type: 'open-file', path: file.path, line: file.line } as const;
  return { icon: 'go-to-file', label: 'Open file', action };
}

export function missingResult(status: ToolCallStatus | undefined): TemplateResult {
  const text =
    status === 'running' ? 'No result yet' : 'No recorded call took its result to the model';
  return html`<p class="unsure">${text}</p>`;
}
