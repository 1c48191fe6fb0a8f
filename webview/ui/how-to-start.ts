import './transcript-offer';
import { html, type TemplateResult } from 'lit';
import { button } from '../controls';
import type { Services } from '../core/services';
import { emptyState } from './states';

/** What every page shows until there is a session. */
export function howToStart(iconName: string, title: string, services: Services): TemplateResult {
  const empty = emptyState(
    iconName,
    title,
    'Run a coding agent in a new terminal. Its calls, tools and cost appear here as they happen.',
    [
      button('Start Claude Code', () => services.act({ type: 'start-agent' }), 'primary'),
      button('Show Demo', () => services.act({ type: 'show-demo' })),
      button('Connect another agent', () => services.navigation.go({ view: 'connect' })),
    ],
  );
  return html`<tp-transcript-offer class="column" .empty=${empty}></tp-transcript-offer>`;
}
