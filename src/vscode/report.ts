import * as vscode from 'vscode';
import { messageOf } from '../system/errors';
import { plainMessage } from './plain';

export function reportError(error: unknown): void {
  void vscode.window.showErrorMessage(plainMessage(`Strata: ${messageOf(error)}`));
}
