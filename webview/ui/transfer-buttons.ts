import { nothing } from 'lit';
import type { SessionChoice } from '../../src/model/transfer';
import { iconButton } from '../controls';
import type { Services } from '../core/services';

/** `title` names what is exported: in the host's picker, and in the file's name. */
export function exportButton(
  services: Services,
  selection: SessionChoice,
  title: string,
  disabled = false,
) {
  if (services.facts.inFile) return nothing;
  const label = selection.session ? 'Export this session' : 'Export these sessions';
  return iconButton('export', label, () => services.act({ type: 'export', selection, title }), {
    disabled,
  });
}

export function importButton(services: Services) {
  if (services.readOnly) return nothing;
  const label = 'Import a .tracepane or HAR file';
  return iconButton('folder-opened', label, () => services.act({ type: 'import' }));
}
