import type { Place } from '../../../src/model/panel-protocol';
import { hashOf, placeOf } from '../../../src/model/place-link';
import type { Ms } from '../../../src/model/units';
import { HOME } from '../../core/navigation';

/** Browsers refuse to rewrite the address as often as a held arrow key moves the selection. */
const REWRITE_DELAY: Ms = 150;
/** The state of an entry that the app added, so the one before it is the app's too. */
const OWN_ENTRY = 'tracepane';

/** Keeps the app's place in the URL, so that links, reloads, Back and Forward all work. */
export class AddressBar {
  private unwritten: Place | undefined;
  private timer: number | undefined;
  isFollowing = false;

  get place(): Place {
    return placeOf(location.hash) ?? HOME;
  }

  /** `go` hears of Back, Forward and a link that was pasted in. */
  follow(go: (place: Place) => void): void {
    window.addEventListener('popstate', () => {
      this.unwritten = undefined;
      this.isFollowing = true;
      go(this.place);
      this.isFollowing = false;
    });
  }

  show(place: Place, moved: boolean): void {
    if (this.isFollowing) return;
    if (moved) {
      this.rewrite();
      history.pushState(OWN_ENTRY, '', hashOf(place));
    } else {
      this.unwritten = place;
      clearTimeout(this.timer);
      this.timer = window.setTimeout(() => this.rewrite(), REWRITE_DELAY);
    }
  }

  /** False when Back would leave the app, as it would after a deep link. */
  back(): boolean {
    if (history.state !== OWN_ENTRY) return false;
    this.rewrite();
    history.back();
    return true;
  }

  private rewrite(): void {
    if (this.unwritten) history.replaceState(history.state, '', hashOf(this.unwritten));
    this.unwritten = undefined;
  }
}
