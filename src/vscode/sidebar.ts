import * as vscode from 'vscode';
import type { EditorApi, WebviewApi } from '../view/api';
import type { Patch } from '../view/types';
import { dispatch } from './calls';
import { COMMAND_OF_SCREEN } from './screens';
import type { Session } from './session';
import { openPage } from './webview';

export const SIDEBAR = 'strata.chat';

export class Sidebar implements vscode.WebviewViewProvider {
  #view?: vscode.WebviewView;
  /** Set once the page has had its snapshot, and so can take what follows. */
  #page?: WebviewApi;
  readonly #held: ((page: WebviewApi) => void)[] = [];
  readonly #visibility = new vscode.EventEmitter<void>();
  readonly onVisibilityChange = this.#visibility.event;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly session: Session,
    private readonly editorApi: EditorApi,
  ) {}

  get visible(): boolean {
    return this.#view?.visible ?? false;
  }

  setBadge(badge: vscode.ViewBadge | undefined): void {
    // The workbench ignores an undefined badge, and hides one that counts nothing.
    if (this.#view) this.#view.badge = badge ?? { value: 0, tooltip: '' };
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    const page = openPage(view.webview, this.extensionUri, (method, args) => {
      if (method === 'snapshot') this.#release(page);
      return dispatch([this.editorApi, this.session.agent], method, args);
    });
    this.#view = view;
    view.onDidChangeVisibility(() => this.#visibility.fire());
    view.onDidDispose(() => {
      page.dispose();
      if (this.#view === view) this.#view = this.#page = undefined;
    });
  }

  /** Any other patch is dropped while there is no page, because its snapshot will hold the result. */
  patch(patch: Patch): void {
    const command = patch.type === 'open' && COMMAND_OF_SCREEN[patch.screen];
    if (command) void vscode.commands.executeCommand(command);
    else if (patch.type === 'open' || patch.type === 'draft') this.#whenReady((page) => page.patch(patch));
    else this.#page?.patch(patch);
  }

  /** Brings the sidebar into view, and then has the page do something. */
  async reveal(then: (page: WebviewApi) => void = (page) => page.focusInput()): Promise<void> {
    await vscode.commands.executeCommand(`${SIDEBAR}.focus`);
    this.#whenReady(then);
  }

  #whenReady(action: (page: WebviewApi) => void): void {
    if (this.#page) action(this.#page);
    else this.#held.push(action);
  }

  /** The snapshot is posted within this tick, so what was held arrives after it. */
  #release(page: WebviewApi): void {
    this.#page = page;
    setImmediate(() => this.#held.splice(0).forEach((action) => action(page)));
  }
}
