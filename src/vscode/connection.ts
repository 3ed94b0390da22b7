// The key and the endpoint. Neither can come from a repository.
import * as vscode from 'vscode';
import * as z from 'zod';
import { type Endpoint, endpointOf } from '../model/client';
import { saveSetting, settings } from './settings';

const SECRET = 'strata.apiKey';
const HttpUrl = z.url({ protocol: /^https?$/ });

const ENDPOINTS = [
  { label: 'Anthropic', description: 'The default, unless ANTHROPIC_BASE_URL is set', url: undefined },
  { label: 'Ollama', description: 'On this machine', url: 'http://localhost:11434' },
  { label: 'llama.cpp', description: 'On this machine', url: 'http://localhost:8080' },
  { label: 'Another address…', description: 'Anything that speaks the Messages API', url: '' },
];

export class Connection {
  /** Secret storage is a round trip away, and the agent asks before every request. */
  #key?: Thenable<string | undefined>;

  constructor(private readonly secrets: vscode.SecretStorage) {}

  async endpoint(): Promise<Endpoint | undefined> {
    const key = await (this.#key ??= this.secrets.get(SECRET));
    return endpointOf(key ?? process.env.ANTHROPIC_API_KEY, settings().baseUrl ?? process.env.ANTHROPIC_BASE_URL);
  }

  onKeyChange(listener: () => void): vscode.Disposable {
    return this.secrets.onDidChange(() => {
      this.#key = undefined;
      listener();
    });
  }

  /** Resolves to whether a key was stored. */
  async askForKey(): Promise<boolean> {
    const typed = await vscode.window.showInputBox({
      title: 'Strata: Set API Key',
      prompt: "From the Anthropic Console, or your endpoint's own. It is kept in VS Code's secret storage.",
      placeHolder: 'sk-ant-…',
      password: true,
      ignoreFocusOut: true,
      validateInput: (key) => (/^[!-~]*$/.test(key.trim()) ? null : 'A key has no spaces or special characters.'),
    });
    const key = typed?.trim();
    if (!key) return false;
    await this.secrets.store(SECRET, key);
    this.#key = undefined;
    return true;
  }

  async removeKey(): Promise<void> {
    await this.secrets.delete(SECRET);
    const fallback = process.env.ANTHROPIC_API_KEY ? ' It now uses ANTHROPIC_API_KEY.' : '';
    void vscode.window.showInformationMessage(`Strata no longer stores a key.${fallback}`);
  }

  /** Resolves to whether one was chosen. */
  async askForEndpoint(): Promise<boolean> {
    const title = 'Strata: Choose Endpoint';
    const picked = await vscode.window.showQuickPick(ENDPOINTS, { title });
    if (!picked) return false;
    let url = picked.url;
    if (url !== undefined) {
      url = await vscode.window.showInputBox({
        title,
        prompt: 'The address, without /v1. Your messages, and your key if you have set one, are sent there.',
        value: url || settings().baseUrl,
        ignoreFocusOut: true,
        validateInput: (typed) => (HttpUrl.safeParse(typed).success ? null : 'Start with http:// or https://.'),
      });
      if (url === undefined) return false;
    }
    await saveSetting('baseUrl', url);
    return true;
  }
}
