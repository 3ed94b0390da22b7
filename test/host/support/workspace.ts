import { join } from 'node:path';
import * as vscode from 'vscode';
import { writeTree } from '../../support/files';

export const root = vscode.workspace.workspaceFolders![0].uri.fsPath;

export function createFile(name: string, content: string | Uint8Array) {
  writeTree(root, { [name]: content });
  return join(root, name);
}

export async function openNew(name: string, content: string | Uint8Array) {
  const path = createFile(name, content);
  const editor = await vscode.window.showTextDocument(vscode.Uri.file(path), { preview: false });
  return { path, editor, document: editor.document };
}

export async function closeAll() {
  while (vscode.window.tabGroups.activeTabGroup.activeTab) {
    await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
  }
}
