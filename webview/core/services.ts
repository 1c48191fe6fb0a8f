import { createContext } from '@lit/context';
import { Api } from '../../src/api/client';
import type { EngineEvent } from '../../src/model/api';
import type { Connection, HostAction, HostFacts, Place } from '../../src/model/panel-protocol';
import { Emitter } from './emitter';
import { Navigation } from './navigation';
import type { HostMessage, Transport } from './transport';

/** The transport, in the shapes that elements use. Each gets it by context. */
export class Services {
  readonly api: Api;
  readonly navigation: Navigation;
  readonly events = new Emitter<EngineEvent>();
  /** The engine is up, and events may have been missed. */
  readonly connected = new Emitter();
  /** `connection`, `facts` or `isAssistantShown` changed. */
  readonly changed = new Emitter();
  connection: Connection = 'connecting';
  isAssistantShown = false;
  facts: HostFacts = { workspace: null, terminalOriginIds: [] };

  constructor(private readonly transport: Transport) {
    this.api = new Api(transport.request.bind(transport));
    this.navigation = new Navigation(transport);
    transport.connect((message) => this.receive(message));
  }

  /** Controls that write, or that call out, are left off the page. */
  get readOnly(): boolean {
    return this.facts.readOnly ?? false;
  }

  showAssistant(isShown: boolean): void {
    this.isAssistantShown = isShown;
    this.changed.emit();
  }

  act(action: HostAction): void {
    this.transport.act(action);
  }

  /** Within a session the user may have chosen a tab or a row, and has still not left it. */
  private follow(from: Place, to: Place): void {
    const { view, sessionId, tab } = this.navigation.place;
    const isInSession = view === 'session' && sessionId === from.sessionId;
    if (isInSession) this.navigation.go({ ...to, tab });
    else if (this.navigation.isAt(from)) this.navigation.go(to);
  }

  private receive(message: HostMessage): void {
    switch (message.type) {
      case 'event':
        this.events.emit(message.event);
        break;
      case 'go':
        // The assistant opens beside whatever is shown.
        if (message.place.view === 'assistant') this.showAssistant(true);
        else if (message.from) this.follow(message.from, message.place);
        else this.navigation.go(message.place);
        break;
      case 'host':
        this.facts = message.facts;
        this.changed.emit();
        break;
      case 'connection':
        this.connection = message.connection;
        if (message.connection === 'up') this.connected.emit();
        this.changed.emit();
    }
  }
}

export const servicesContext = createContext<Services>(Symbol('services'));
