// Problems in instruction and settings files, shown on their line, with quick fixes.
import { join } from 'node:path';
import * as vscode from 'vscode';
import { unmatchedPatterns } from '../project/lint';
import type { Problem, Project, Span } from '../project/types';
import { reportError } from './report';
import { listFiles } from './ripgrep';
import type { Session } from './session';

const SEVERITIES = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  info: vscode.DiagnosticSeverity.Information,
};

const rangeOf = (span: Span) => new vscode.Range(span.line, span.column, span.endLine, span.endColumn);

function diagnosticOf({ span, message, severity }: Problem): vscode.Diagnostic {
  return Object.assign(new vscode.Diagnostic(rangeOf(span), message, SEVERITIES[severity]), { source: 'Strata' });
}

export class InstructionProblems implements vscode.CodeActionProvider {
  readonly #collection = vscode.languages.createDiagnosticCollection('strata');
  #problems: Problem[] = [];
  #checked?: { project: Project; withPatterns: boolean };

  constructor(private readonly session: Session) {}

  watch(): vscode.Disposable {
    const refresh = () => void this.#refresh().catch(reportError);
    refresh();
    return vscode.Disposable.from(
      this.#collection,
      this.session.onState(refresh),
      vscode.window.onDidChangeVisibleTextEditors(refresh),
      vscode.languages.registerCodeActionsProvider({ scheme: 'file' }, this, {
        providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
      }),
    );
  }

  provideCodeActions(document: vscode.TextDocument, range: vscode.Range): vscode.CodeAction[] {
    // The spans are those of the file on disk.
    if (document.isDirty) return [];
    return this.#problems.flatMap((problem) => {
      const { path, span, fix } = problem;
      if (!fix || path !== document.fileName || range.end.line < span.line || range.start.line > span.endLine)
        return [];
      const action = new vscode.CodeAction(fix.title, vscode.CodeActionKind.QuickFix);
      action.edit = new vscode.WorkspaceEdit();
      action.edit.replace(document.uri, rangeOf(fix.span), fix.text);
      action.diagnostics = [diagnosticOf(problem)];
      action.isPreferred = true;
      action.command = { title: 'Save', command: 'workbench.action.files.saveWithoutFormatting' };
      return action;
    });
  }

  async #refresh(): Promise<void> {
    const project = this.session.agent.project();
    // Checking patterns walks the workspace, so it waits until someone looks at a scoped rule.
    const visible = new Set(vscode.window.visibleTextEditors.map(({ document }) => document.fileName));
    const withPatterns = project.rules.some(({ path, patterns }) => patterns.length > 0 && visible.has(path));
    if (this.#checked?.project === project && this.#checked.withPatterns === withPatterns) return;

    const checked = (this.#checked = { project, withPatterns });
    const unmatched = withPatterns ? await unmatchedPatterns(project, await this.#filesOf(project)) : [];
    if (this.#checked !== checked) return;
    this.#problems = [...project.problems, ...unmatched];
    this.#collection.clear();
    this.#collection.set(this.#problems.map((problem) => [vscode.Uri.file(problem.path), [diagnosticOf(problem)]]));
  }

  /** A rule may well be about files that git ignores. */
  async #filesOf({ place }: Project): Promise<string[]> {
    const flags = ['--no-ignore', '--glob=!node_modules'];
    const list = async (root: string) =>
      (await listFiles(this.session.host.ripgrep(), root, flags)).map((file) => join(root, file));
    return (await Promise.all(place.roots.map(list))).flat();
  }
}
