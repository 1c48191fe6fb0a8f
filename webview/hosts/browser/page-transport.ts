import { Api, type ApiRequest, type ApiResponse } from '../../../src/api/client';
import type { HostAction, HostFacts, Place } from '../../../src/model/panel-protocol';
import type { HostMessage, SavedState, Transport } from '../../core/transport';
import { perform, type EngineFacts } from './actions';
import { AddressBar } from './address-bar';

const STATE_KEY = 'tracepane-state';

// A page in a sandbox has no storage, and then only its address outlives a reload.

function storedState(): Partial<SavedState> {
  try {
    return JSON.parse(sessionStorage.getItem(STATE_KEY) ?? '{}') as Partial<SavedState>;
  } catch {
    return {};
  }
}

function storeState(state: Partial<SavedState>): void {
  try {
    sessionStorage.setItem(STATE_KEY, JSON.stringify(state));
  } catch {
    // See above.
  }
}

/** What every host in a browser shares: the place is in the URL, and the page answers actions. */
export abstract class PageTransport implements Transport {
  private readonly address = new AddressBar();
  private listener: (message: HostMessage) => void = () => undefined;

  constructor(
    private readonly engine: EngineFacts,
    private readonly inFile = false,
  ) {}

  readonly go = (place: Place): void => this.listener({ type: 'go', place });

  abstract request(request: ApiRequest, signal?: AbortSignal): Promise<ApiResponse>;

  /** Tells the app of the connection, and of events. */
  protected abstract listen(listener: (message: HostMessage) => void): void;

  connect(listener: (message: HostMessage) => void): void {
    this.listener = listener;
    const { engine, inFile } = this;
    const facts: HostFacts = {
      workspace: null,
      terminalOriginIds: [],
      inBrowser: true,
      inFile,
      readOnly: engine.readOnly,
      isGuest: engine.isGuest,
    };
    listener({ type: 'host', facts });
    this.address.follow(this.go);
    this.listen(listener);
  }

  act(action: HostAction): void {
    void perform(action, new Api(this.request.bind(this)), { ...this.engine, go: this.go });
  }

  loadState(): SavedState {
    return { ...storedState(), place: this.address.place };
  }

  saveState({ place, period, positions }: SavedState, moved: boolean): void {
    storeState({ period, positions });
    this.address.show(place, moved);
  }

  get isReturning(): boolean {
    return this.address.isFollowing;
  }

  back(): boolean {
    return this.address.back();
  }
}
