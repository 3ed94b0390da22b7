// Reference documents: whole in the prompt while they fit a budget, and searched once they do not.
import type { Part } from '../conversation/entries';
import { knowledgeIndexPart, knowledgePart } from '../prompt/parts';
import { Estimator } from '../prompt/tokens';
import { SearchIndex, type SearchHit } from './search/index';

export interface Document {
  path: string;
  text: string;
}

export class Knowledge {
  documents: (Document & { tokens: number })[] = [];
  readonly #index = new SearchIndex();

  /** Sizes use the uncalibrated rates, so that the mode does not flip as those are learnt. */
  update(documents: readonly Document[]): void {
    for (const { path } of this.documents) if (!documents.some((kept) => kept.path === path)) this.#index.remove(path);
    for (const { path, text } of documents) this.#index.add(path, text);
    this.documents = documents.map((document) => ({ ...document, tokens: new Estimator().text(document.text) }));
  }

  mode(budget: number): 'whole' | 'retrieval' {
    return this.documents.reduce((sum, { tokens }) => sum + tokens, 0) <= budget ? 'whole' : 'retrieval';
  }

  parts(budget: number): Part[] {
    return this.mode(budget) === 'whole'
      ? this.documents.map(({ path, text }) => knowledgePart(path, text))
      : [knowledgeIndexPart(this.documents.map(({ path }) => path))];
  }

  /** A hit's id is its document's path. */
  search(query: string, limit: number): Promise<SearchHit[]> {
    return this.#index.search(query, limit);
  }

  text(path: string): string | undefined {
    return this.documents.find((document) => document.path === path)?.text;
  }
}
