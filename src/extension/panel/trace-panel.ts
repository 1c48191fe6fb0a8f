import * as vscode from 'vscode';
import type { Connection, FromPanel, HostAction, Place, ToPanel } from '../../model/panel-protocol';
import type { AcceptedFix } from '../../model/savings';
import { chatOnFirstUse } from '../assistant/load';
import type { LaunchedTerminals } from '../capture/launched-terminals';
import { Service } from '../common/service';
import { currentWorkspace } from '../common/workspace';
import type { EngineLink, LinkState } from '../engine/link';
import { panelPage } from './page';
import { PanelRequests } from './requests';
import { tokenColours } from './token-colours';

const CONNECTIONS: Record<LinkState['kind'], Connection> = {
  connecting: 'connecting',
  up: 'up',
  stopped: 'down',
  failed: 'down',
};

/** The one editor tab that shows an engine's history. It changes when it opens or closes. */
export class TracePanel extends Service {
  private readonly actions = this.own(new vscode.EventEmitter<HostAction>());
  readonly onAction = this.actions.event;
  readonly viewType: string;
  private readonly requests: PanelRequests;
  private view: vscode.WebviewPanel | null = null;
  private isReady = false;
  private acceptedFixes: AcceptedFix[] = [];
  /** Where to go once the page is ready. */
  private destination: Place | undefined;

  constructor(
    private readonly context: vscode.ExtensionContext,
    readonly link: EngineLink,
    private readonly terminals: LaunchedTerminals,
  ) {
    super();
    this.viewType = link.isDemo ? 'tracepane.demo' : 'tracepane.panel';
    this.requests = new PanelRequests(
      link,
      (message) => this.post(message),
      chatOnFirstUse(context, link),
    );
    this.own(link.onDidChange(() => this.postConnection()));
    this.own(link.onEvent((event) => this.post({ type: 'event', event })));
    this.own(terminals.onDidChange(() => this.postFacts()));
    this.own(vscode.window.onDidChangeActiveColorTheme(() => void this.postColours()));
    // The setting that names a theme is written only after the theme has been applied.
    this.own(
      vscode.workspace.onDidChangeConfiguration((change) => {
        if (change.affectsConfiguration('workbench.colorTheme')) void this.postColours();
      }),
    );
  }

  get isOpen(): boolean {
    return this.view !== null;
  }

  show(place?: Place): void {
    this.destination = place;
    if (this.view) {
      this.view.reveal();
      this.postDestination();
      return;
    }
    const title = this.link.isDemo ? 'Tracepane Demo' : 'Tracepane';
    // A hidden page keeps its zoom and scroll position, which its saved state does not hold.
    const options = { retainContextWhenHidden: true };
    const { activeTab } = vscode.window.tabGroups.activeTabGroup;
    const hasCode = activeTab !== undefined && !(activeTab.input instanceof vscode.TabInputWebview);
    const column = hasCode ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
    this.adopt(vscode.window.createWebviewPanel(this.viewType, title, column, options));
  }

  /** Goes to `place` without taking the focus, and only if the user has not left `from`. */
  moveOn(from: Place, place: Place): void {
    if (this.destination === from) this.destination = place;
    else this.post({ type: 'go', place, from });
  }

  showAcceptedFixes(fixes: AcceptedFix[]): void {
    this.acceptedFixes = fixes;
    this.postFacts();
  }

  /** Takes a new tab, or one that VS Code restored. */
  adopt(view: vscode.WebviewPanel): void {
    // VS Code restores a background tab only when it is shown, and another may be open by then.
    this.view?.dispose();
    this.view = view;
    const dist = vscode.Uri.joinPath(this.context.extensionUri, 'dist');
    view.iconPath = vscode.Uri.joinPath(this.context.extensionUri, 'media', 'icon.png');
    view.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [dist] };
    view.webview.onDidReceiveMessage((message: FromPanel) => this.receive(message));
    view.webview.html = panelPage(view.webview.cspSource, (name) =>
      view.webview.asWebviewUri(vscode.Uri.joinPath(dist, name)).toString(),
    );
    view.onDidDispose(() => {
      this.view = null;
      this.isReady = false;
      this.requests.cancelAll();
      this.changed.fire();
    });
    this.changed.fire();
  }

  private receive(message: FromPanel): void {
    switch (message.type) {
      case 'ready':
        this.greet();
        break;
      case 'request':
        void this.requests.forward(message);
        break;
      case 'cancel':
        this.requests.cancel(message.id);
        break;
      case 'action':
        this.actions.fire(message.action);
    }
  }

  private greet(): void {
    // A page that has reloaded numbers its requests afresh.
    this.requests.cancelAll();
    this.isReady = true;
    void this.postColours();
    this.postFacts();
    this.postConnection();
    this.postDestination();
  }

  private postFacts(): void {
    const facts = { workspace: currentWorkspace(), terminalOriginIds: this.terminals.originIds };
    const { acceptedFixes, link } = this;
    this.post({
      type: 'host',
      facts: { ...facts, acceptedFixes, readOnly: link.status?.readOnly },
    });
  }

  private async postColours(): Promise<void> {
    if (this.isReady) this.post({ type: 'colours', colours: await tokenColours() });
  }

  private postConnection(): void {
    this.post({ type: 'connection', connection: CONNECTIONS[this.link.state.kind] });
  }

  private postDestination(): void {
    if (!this.isReady || !this.destination) return;
    this.post({ type: 'go', place: this.destination });
    this.destination = undefined;
  }

  private post(message: ToPanel): void {
    if (this.isReady) void this.view?.webview.postMessage(message);
  }
}
