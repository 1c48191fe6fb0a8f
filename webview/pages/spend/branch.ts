import './branch.css';
import { html, nothing } from 'lit';
import { customElement, property, state } from 'lit/decorators.js';
import { NONE, type Breakdown, type CallFigures, type Group } from '../../../src/model/analytics';
import type { CostedTurn, RangeCost, Work } from '../../../src/model/code';
import { NO_PROMPT, shortSha } from '../../../src/model/code-text';
import { costFigure } from '../../../src/model/figures';
import { plural } from '../../../src/model/format';
import { SECOND } from '../../../src/model/units';
import { messageOf } from '../../../src/util/errors';
import { fold } from '../../content/fold';
import { button, link } from '../../controls';
import { PanelElement } from '../../core/element';
import { Query } from '../../core/query';
import { FiguresPage, questions, section } from '../../figures/figures-page';
import { figure } from '../../ui/figures';
import { emptyState, loadingState, notice, whenLoaded } from '../../ui/states';
import type { PageDefinition } from '../page';
import { SPEND_COLUMNS } from './columns';
import { ranking } from './ranking';

/** The commits of one branch, each with the turns that it counts. */
@customElement('tp-commits')
export class CommitsElement extends PanelElement {
  @property() folder = '';
  @property() branch = '';
  @state() private copying = '';

  private readonly cost = new Query(this, {
    key: () => [this.folder, this.branch],
    load: (signal) =>
      this.services.api.get('/api/code/cost', { folder: this.folder, branch: this.branch }, signal),
    staleOn: (event) => event.type !== 'status',
    restMs: 5 * SECOND,
    yields: true,
  });

  private async copy(prompts: boolean): Promise<void> {
    const { folder, branch } = this;
    try {
      const text = await this.services.api.text('GET /api/code/summary', {
        folder,
        branch,
        prompts,
      });
      this.services.act({ type: 'copy', text });
      this.copying = 'Copied';
    } catch (error) {
      this.copying = messageOf(error);
    }
  }

  protected override render() {
    const { value, error } = this.cost;
    if (value) return this.renderCost(value);
    return error ? notice('info', messageOf(error)) : loadingState();
  }

  private renderCost(cost: RangeCost) {
    const { range, commits, uncommitted, notes } = cost;
    const rows = commits.map(({ sha, subject, sharedTurnCount, ...work }) => {
      const name = html`<span class="mono muted">${shortSha(sha)}</span> ${subject}`;
      return this.renderWork(name, work, sharedTurnCount);
    });
    const list = html`<div>
        ${rows.length > 0 ? rows : html`<p class="muted">${range} has no commits. It is new, or was merged.</p>`}
        ${uncommitted.turns.length > 0 ? this.renderWork('Uncommitted work', uncommitted) : nothing}
      </div>
      <p class="actions">
        ${button('Copy Summary for Pull Request', () => void this.copy(false))}
        ${link('Copy with prompts', () => void this.copy(true))}
        <span class="muted" role="status">${this.copying}</span>
      </p>
      <p class="muted">${notes.join(' ')}</p>`;
    return section(
      `${plural(commits.length, 'commit')} in ${range}`,
      list,
      figure(costFigure(cost)),
    );
  }

  private renderWork(name: unknown, work: Work, sharedTurnCount = 0) {
    const summary = html`<span class="grow ellipsis">${name}</span>${figure(costFigure(work))}`;
    const shared = `It also holds edits of ${plural(sharedTurnCount, 'turn')} that an earlier commit counts.`;
    const remark =
      sharedTurnCount > 0
        ? shared
        : work.turns.length === 0 && 'No recorded agent wrote any of it.';
    return fold(
      summary,
      () =>
        html`${work.turns.map((turn) => this.renderTurn(turn))}
        ${remark ? html`<p class="muted">${remark}</p>` : nothing}`,
    );
  }

  private renderTurn(turn: CostedTurn) {
    const { sessionId, turnId, prompt } = turn;
    const open = () =>
      this.services.navigation.go({ view: 'session', sessionId, turnId: turnId ?? undefined });
    return html`<div class="line">
      <span class="grow">${link(prompt || NO_PROMPT, open)}</span>${figure(costFigure(turn))}
    </div>`;
  }
}

/** What one branch cost, over all time. Where several repositories have a branch of that name, it asks which. */
@customElement('tp-branch')
export class BranchElement extends FiguresPage {
  private readonly repositories: Query<Breakdown<CallFigures>> = new Query(this, {
    key: () => [this.place.branch, this.place.repository, this.place.workspace],
    load: (signal) => {
      const { branch, repository, workspace } = this.place;
      return questions(this, { branch, repository, workspace }, signal).calls({ by: 'repository' });
    },
    staleOn: (event) => event.type !== 'status',
    restMs: 3 * SECOND,
  });

  protected override render() {
    const { navigation } = this.services;
    return whenLoaded(this.repositories, (breakdown) => {
      const [first, second] = breakdown.groups;
      if (!first) return emptyState('git-branch', 'No call was made on this branch');
      const open = (repository: string) => navigation.go({ ...this.place, repository });
      const names = { title: 'Repositories', noun: 'Repository', dimension: 'repository' } as const;
      const body = second
        ? ranking({ ...names, breakdown, columns: SPEND_COLUMNS, open })
        : this.renderRepository(first);
      return html`<div class="scroll">
        <div class="report">
          <h1 class="page-title">${this.place.branch}</h1>
          ${body}
        </div>
      </div>`;
    });
  }

  private renderRepository(group: Group<CallFigures>) {
    const { key: repository, title, sessionCount } = group;
    const { branch = '', workspace } = this.place;
    const sessions = link(plural(sessionCount, 'session'), () =>
      this.showSessions({ branch, repository, workspace }),
    );
    return html`<p>
        Calls on this branch of ${title} cost ${figure(costFigure(group))} in all, in ${sessions}.
      </p>
      ${repository === NONE ? nothing : html`<tp-commits .folder=${repository} .branch=${branch}></tp-commits>`}`;
  }
}

export const branchPage: PageDefinition = {
  view: 'branch',
  under: 'spend',
  render: (place) => html`<tp-branch class="column" .place=${place}></tp-branch>`,
};
