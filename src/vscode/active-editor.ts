// The file that was focused last. Moving to the chat, a diff or an output panel leaves it as it was.
import * as vscode from 'vscode';
import type { ActiveEditor } from '../agent/host';

export const hasTab = (uri: vscode.Uri): boolean =>
  vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .map(({ input }) =>
      input instanceof vscode.TabInputTextDiff ? input.modified : input instanceof vscode.TabInputText && input.uri,
    )
    .some((shown) => shown && shown.toString() === uri.toString());

export function describeEditor({ document, selection }: vscode.TextEditor): ActiveEditor {
  const path = document.uri.fsPath;
  if (selection.isEmpty) return { path };
  // Whole lines are selected up to the start of the next one, which is not part of them.
  const to = selection.end.line + Math.sign(selection.end.character);
  return {
    path,
    selection: {
      from: selection.start.line + 1,
      to,
      // Every move of the caret asks for the lines, but only a send for the text, which may be megabytes.
      get text() {
        return document.getText(selection);
      },
    },
  };
}

export class LastEditor {
  #editor?: vscode.TextEditor;

  current(): ActiveEditor | undefined {
    return this.#editor && hasTab(this.#editor.document.uri) ? describeEditor(this.#editor) : undefined;
  }

  watch(onChange: () => void): vscode.Disposable {
    this.#follow(vscode.window.activeTextEditor);
    return vscode.Disposable.from(
      vscode.window.onDidChangeActiveTextEditor((editor) => {
        this.#follow(editor);
        onChange();
      }),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
        if (textEditor === this.#editor) onChange();
      }),
      vscode.window.tabGroups.onDidChangeTabs(({ opened, closed }) => {
        if (opened.length || closed.length) onChange();
      }),
    );
  }

  #follow(editor: vscode.TextEditor | undefined): void {
    if (editor?.document.uri.scheme === 'file') this.#editor = editor;
  }
}
