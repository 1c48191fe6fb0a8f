import './frame.css';
import { html, nothing, render } from 'lit';
import { VERSION } from '../../../src/model/version';
import { themeButton } from './theme';

/** Makes room in a browser's page for the app, above a strip for what an editor would otherwise offer. */
export function addFrame(footerItems: unknown = nothing, offersTheme = true): void {
  const footer = document.createElement('footer');
  footer.className = 'host-footer line';
  const draw = () => {
    const name = html`<span class="grow ellipsis">Tracepane ${VERSION}</span>`;
    render(html`${name}${footerItems}${offersTheme ? themeButton(draw) : nothing}`, footer);
  };
  draw();
  document.body.append(document.createElement('tracepane-app'), footer);
}
