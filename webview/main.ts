// One script serves the editor and the dashboard, so that the extension ships the app only once.
void ('acquireVsCodeApi' in window ? import('./hosts/editor') : import('./hosts/browser/main'));
