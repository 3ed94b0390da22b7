// The editor's problems, for the model.
import * as vscode from 'vscode';
import type { Diagnostic, Diagnostics } from '../tools/types';
import { hasTab } from './active-editor';
import { nextEvent } from './events';

const SETTLE_MS = 1000;

function problemsOf(uri: vscode.Uri, found: readonly vscode.Diagnostic[]): Diagnostic[] {
  if (uri.scheme !== 'file') return [];
  return found
    .filter(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning)
    .map(({ range, severity, message }) => ({
      path: uri.fsPath,
      line: range.start.line + 1,
      severity: severity === vscode.DiagnosticSeverity.Error ? 'error' : 'warning',
      message,
    }));
}

export const editorDiagnostics: Diagnostics = {
  current(path) {
    if (path === undefined) return vscode.languages.getDiagnostics().flatMap(([uri, found]) => problemsOf(uri, found));
    const uri = vscode.Uri.file(path);
    return problemsOf(uri, vscode.languages.getDiagnostics(uri));
  },

  async settled(path) {
    const uri = vscode.Uri.file(path);
    // Language servers check the files that have a tab, so waiting for any other only slows the edit.
    if (!hasTab(uri)) return;
    const concernsIt = ({ uris }: vscode.DiagnosticChangeEvent) => uris.some(({ fsPath }) => fsPath === uri.fsPath);
    await nextEvent(vscode.languages.onDidChangeDiagnostics, concernsIt, SETTLE_MS);
  },
};
