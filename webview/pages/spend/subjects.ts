import '../../subjects/table';
import '../../subjects/what-if';
import { html } from 'lit';
import { customElement } from 'lit/decorators.js';
import { SECOND } from '../../../src/model/units';
import { Query } from '../../core/query';
import { FiguresPage } from '../../figures/figures-page';
import { spanOf } from '../../figures/period';
import { whenLoaded } from '../../ui/states';

/** The period's cost by subject, and what it would have been otherwise. */
@customElement('tp-period-subjects')
export class PeriodSubjectsElement extends FiguresPage {
  private readonly answer = new Query(this, {
    key: () => [this.place.period, this.place.workspace],
    load: async (signal) => {
      const scope = { ...spanOf(this.period.days), workspace: this.place.workspace };
      return { scope, ...(await this.services.api.get('/api/subjects', scope, signal)) };
    },
    staleOn: (event) => event.type !== 'status',
    restMs: 10 * SECOND,
  });

  protected override render() {
    return whenLoaded(this.answer, ({ scope, subjects }) => {
      return html`<tp-subject-table .subjects=${subjects}></tp-subject-table>
        <tp-what-if .scope=${scope} .subjects=${subjects}></tp-what-if>`;
    });
  }
}
